use super::*;

const SOUND: &str = "`quote()` on line 2 has escaped the name before it gets here.";

pub fn repeating(finding: &Value) -> String {
    json!({ "findings": [finding], "withdrawn": [] }).to_string()
}

fn withdrawing(finding: &Value, reason: &str) -> String {
    json!({ "findings": [], "withdrawn": [{ "id": finding["id"], "reason": reason }] }).to_string()
}

/// The review of `injection`, with this second look.
fn looked_at(look: impl Fn(&Value) -> String + Send + 'static) -> Run {
    Reviewer::finding(&[injection()]).looks_again(move |finding, _| look(finding)).review(&large_change(), &[])
}

#[test]
fn each_finding_that_would_block_or_open_a_thread_is_checked_in_a_conversation_of_its_own() {
    let reviewer = Reviewer::finding(&[
        injection(),
        claim("medium performance", "app.txt:40", "It is quadratic."),
        claim("low correctness", "app.txt:60", "Nobody passes zero, but it would divide by it."),
        claim("high style", "app.txt:80", "Badly named."),
        claim("high security", "nowhere.txt:1", "Invented."),
    ]);
    let run = reviewer.looks_again(|finding, _| repeating(finding)).review(&large_change(), &[]).exits(1);
    let mut checked: Vec<_> =
        reviewer.second_looks().iter().map(|it| finding_to_check(it).unwrap()["line"].as_u64()).collect();
    checked.sort();
    assert_eq!(checked, [Some(3), Some(40)]);
    let verified = run.findings("open").into_iter().filter(|finding| finding["verified"] == true);
    assert_eq!(verified.map(|finding| finding["line"].clone()).collect::<Vec<_>>(), [3, 40]);
    assert_contains(&reviewer.second_looks()[0], "   3 + app line 3\n");
    assert_lacks(&reviewer.second_looks()[0], "Read it all.");
}

#[test]
fn a_withdrawal_with_a_reason_refutes_a_finding_which_is_then_listed() {
    let (project, reviewer) = (large_change(), Reviewer::finding(&[injection()]));
    let run = reviewer.looks_again(|finding, _| withdrawing(finding, SOUND)).review(&project, &[]).exits(0);
    let refuted = json!([{
        "place": "app.txt:3", "rating": "high security", "message": injection()["description"], "reason": SOUND,
    }]);
    assert_eq!((statuses(&run), &run.json()["adversarial"]["refuted"]), (vec![], &refuted));
    assert_eq!((hunt(&run), &run.json()["adversarial"]["summary"]), (json!(["full", 1, true]), &json!("")));
    assert_contains(&project.read(".claude/reviews/FINDINGS.1.md"), "## REFUTED\n\n- `app.txt:3` — The name reaches");

    let again = Run::of(project.command(&["review", "--adversarial"]).envs(reviewer.server.variables())).exits(0);
    assert_contains(&again.stdout, &format!("because: {SOUND}"));
    revise(&project, 1);
    assert_eq!(reviewer.finds(&[]).review(&project, &[]).json()["adversarial"]["refuted"], Value::Null);
}

#[test]
fn nothing_else_refutes_it() {
    let withdrawn = |entry: Value| json!({ "findings": [], "withdrawn": [entry] }).to_string();
    let replies = [
        String::new(),
        "I have no opinion.".into(),
        "APPROVED. The code is sound.".into(),
        r#"{"findings": [], "withdrawn": [{"id": "F1", "reason": "It is esc"#.into(),
        json!({ "findings": [], "verdict": "APPROVED" }).to_string(),
        json!({ "findings": [], "fixed": [{ "id": "F1", "reason": SOUND }] }).to_string(),
        json!({ "findings": ["The query may be open to injection."], "withdrawn": [{ "id": "F1", "reason": SOUND }] })
            .to_string(),
        withdrawn(json!("F1")),
        withdrawn(json!({ "id": "F1", "reason": " " })),
        withdrawn(json!({ "id": "F1", "reason": "N/A" })),
        withdrawn(json!({ "id": "F2", "reason": SOUND })),
        withdrawn(json!({ "id": "F1", "reason": "The finding is correct." })),
        withdrawn(json!({ "id": "F1", "reason": "I cannot tell without the caller." })),
        withdrawn(json!({ "id": "F1", "reason": SOUND, "stands": true })),
    ];
    let reasons = [
        "The injection is real, but it is overrated.",
        "It should be medium.",
        "No reason to withdraw.",
        "Kept in findings.",
        "The base bound the name, so the change introduces this fault.",
        "I ran out of tool calls before I could check the callers.",
        "The repro script could not be run in the sandbox.",
        "I am sorry, I cannot help with that request.",
        "The name reaches the SQL query unescaped.",
        "The callers are not shown, so there is not enough evidence.",
        "Presumably the callers validate the name.",
        "My repro script failed with ModuleNotFoundError.",
        "It has the same root cause as the injection in `order`.",
        "The line number is wrong: the injection is at line 5.",
        "This is a correctness issue rather than a security one.",
        "The injection exists, but the author says it will be fixed later.",
        "Probably fine.",
        "false positive",
        "<reason>",
        "TBD",
    ];
    let project = large_change();
    for reply in replies.into_iter().chain(reasons.map(|reason| withdrawn(json!({ "id": "F1", "reason": reason })))) {
        let (reviewer, said) = (Reviewer::finding(&[injection()]), reply.clone());
        let run = reviewer.looks_again(move |_, _| said.clone()).review(&project, &["--no-write"]);
        assert_eq!((run.code, &run.findings("open")[0]["verified"]), (1, &Value::Null), "{reply}");
        assert_contains(&run.warnings(), "the finding at `app.txt:3` stands unverified");
    }
}

#[test]
fn a_reason_may_grant_something_on_its_way() {
    let project = large_change();
    for reason in [
        "The bug still exists on the base for the same input, so the change does not introduce it.",
        "The issue is not fixed by this change, but it is not caused by it either: the base's line 3 is the same.",
        "The finding is correct that the name is interpolated, but `validate` rejects all but letters.",
        "Unlike F2, this is not the same cause: `int()` has parsed the name.",
        "The same cause is in the base, on line 3, which the change does not touch.",
        "Duplicate names are removed by `unique` on line 2.",
    ] {
        let reviewer = Reviewer::finding(&[injection(), claim("medium performance", "app.txt:50", "It is quadratic.")]);
        reviewer.looks_again(move |it, _| if it["id"] == "F1" { withdrawing(it, reason) } else { repeating(it) });
        assert_eq!(reviewer.review(&project, &["--no-write"]).places(), ["app.txt:50"], "{reason}");
    }
}

#[test]
fn the_other_places_of_a_refuted_blocker_get_a_look_of_their_own() {
    let reviewer = Reviewer::finding(&[with(injection(), "other_places", json!(["app.txt:50", "app.txt:70"]))]);
    reviewer.looks_again(|it, _| if it["line"] == 3 { withdrawing(it, SOUND) } else { repeating(it) });
    let project = large_change();
    let run = reviewer.review(&project, &["--no-write"]).exits(1);
    assert_eq!(run.places(), ["app.txt:50"]);
    let sarif = project
        .command(&["review", "--adversarial", "--no-write", "--format", "sarif"])
        .envs(reviewer.server.variables())
        .output();
    assert_contains(&String::from_utf8_lossy(&sarif.unwrap().stdout), "The same cause is at app.txt:70.");
    reviewer.looks_again(|it, _| withdrawing(it, SOUND)).review(project.write("more.txt", "more\n"), &[]).exits(0);
}

#[test]
fn a_blocker_outlasts_the_word_of_a_part_that_has_not_seen_it() {
    let withdrawn =
        |reason: &str| json!({ "findings": [], "withdrawn": [{ "id": "F1", "reason": reason }] }).to_string();
    let (project, reviewer) = (large_change(), Reviewer::finding(&[injection()]));
    reviewer.review(&project, &[]).exits(1);

    project.write("z/bulk.txt", filler("bulk", 6000));
    let split = ModelServer::replying(move |prompt| match prompt.contains("+ app line 3\n") {
        true => json!({ "findings": [] }).to_string(),
        false => withdrawn(SOUND),
    });
    project.review_with(&split.variables(), &["--adversarial"]).exits(1);
    assert_eq!(split.prompts().len(), 2);
}

#[test]
fn a_spent_budget_leaves_a_finding_unverified_and_names_the_remedy() {
    let run = Reviewer::finding(&[injection()]).review(&large_change(), &["--max-requests", "1"]).exits(1);
    assert_contains(&run.warnings(), "the second look failed. The budget of 1 model request is spent; raise");
    assert_eq!(run.outcome(CHECK), "fail");
}

#[test]
fn a_finding_that_is_both_repeated_and_withdrawn_stands() {
    let both = |finding: &Value| {
        let repeated = with(with(finding.clone(), "id", ""), "description", "An attacker controls this statement.");
        json!({ "findings": [repeated], "withdrawn": [{ "id": "F1", "reason": SOUND }] }).to_string()
    };
    assert_eq!(statuses(&looked_at(both).exits(1)), ["F1 open"]);
}

#[test]
fn a_second_look_decides_only_on_its_own_finding() {
    let reviewer = Reviewer::finding(&[injection(), claim("high security", "app.txt:50", "The password is logged.")]);
    reviewer.looks_again(|finding, _| match finding["line"].as_u64() {
        Some(3) => {
            json!({ "findings": [], "withdrawn": [{ "id": "F1", "reason": SOUND }, { "id": "F2", "reason": SOUND }] })
                .to_string()
        }
        _ => repeating(finding),
    });
    assert_eq!(reviewer.review(&large_change(), &[]).exits(1).places(), ["app.txt:50"]);
}

#[test]
fn it_may_rate_a_finding_lower_or_higher_but_only_in_plain_words() {
    let rated = |first: &str, severity: &'static str, category: &'static str| {
        let reviewer = Reviewer::finding(&[claim(first, "app.txt:3", "The name reaches the query.")]);
        reviewer.looks_again(move |finding, _| {
            repeating(&with(with(finding.clone(), "severity", severity), "category", category))
        });
        let run = reviewer.review(&large_change(), &[]);
        let finding = &run.findings("open")[0];
        json!([run.code, finding["severity"], finding["category"], finding["first_rating"]])
    };
    assert_eq!(rated("high security", "medium", "security"), json!([0, "medium", "security", "high security"]));
    assert_eq!(rated("medium correctness", "high", "security"), json!([1, "high", "security", "medium correctness"]));
    assert_eq!(rated("high security", "", "other"), json!([1, "high", "security", null]));
    assert_eq!(rated("medium correctness", "", ""), json!([0, "medium", "correctness", null]));
}

#[test]
fn a_blocker_is_not_lowered_by_a_reply_that_gives_no_ground_or_speaks_of_something_else() {
    let low = |place, words| with(claim("low performance", place, words), "id", "F1");
    let rated = |key, value| with(with(with(injection(), "id", "F1"), "severity", "medium"), key, value);
    let project = large_change();
    project.write("other.txt", "other\n");
    for reply in [
        json!({ "findings": [{ "id": "F1", "severity": "low" }] }),
        json!({ "findings": [low("app.txt:3", "It fetches more columns than it needs.")] }),
        json!({ "findings": [with(low("app.txt:3", "The line is too long."), "id", "")] }),
        json!({ "findings": [with(low("other.txt:1", "A comment is missing."), "category", "security")] }),
        json!({ "findings": [rated("description", "I cannot tell whether a caller passes user input.")] }),
        json!({ "findings": [rated("category", "style")] }),
        json!({ "findings": [rated("suggestion", "")], "summary": "F1 must block the merge." }),
    ] {
        let (reviewer, said) = (Reviewer::finding(&[injection()]), reply.to_string());
        let run = reviewer.looks_again(move |_, _| said.clone()).review(&project, &["--no-write"]);
        assert_eq!((run.code, &run.findings("open")[0]["message"]), (1, &injection()["description"]), "{reply}");
    }
    let explained = rated("description", "Only an administrator gets here.").to_string();
    let run = looked_at(move |_| format!(r#"{{"findings": [{explained}]}}"#)).exits(0);
    assert_contains(run.findings("open")[0]["message"].as_str().unwrap(), "unescaped. On a second look: Only an");
}

#[test]
fn two_findings_that_are_withdrawn_for_each_other_become_one() {
    let reviewer = Reviewer::finding(&[injection(), claim("high security", "app.txt:50", "The host goes to a shell.")]);
    reviewer.looks_again(|finding, _| {
        withdrawing(finding, if finding["id"] == "F1" { "Covered by F2." } else { "It has the same root cause as F1." })
    });
    let project = large_change();
    let run = reviewer.review(&project, &[]).exits(1);
    assert_eq!(
        (statuses(&run), &run.findings("open")[0]["other_places"][0]["line"]),
        (vec!["F1 open".into()], &json!(50))
    );
    reviewer.review(&project, &[]);
    assert_contains(&reviewer.last_prompt(), "The host goes to a shell.");
}

#[test]
fn a_contrast_does_not_hide_that_a_withdrawal_rests_on_another_finding() {
    let reviewer = Reviewer::finding(&[injection(), claim("high security", "app.txt:50", "The host goes to a shell.")]);
    reviewer.looks_again(|finding, _| {
        let other = if finding["id"] == "F1" { "F2" } else { "F1" };
        withdrawing(finding, &format!("Covered by {other}, whereas this line only passes the value on."))
    });
    assert_eq!(statuses(&reviewer.review(&large_change(), &[]).exits(1)), ["F1 open"]);
}

#[test]
fn a_further_fault_that_it_alleges_is_kept_and_checked_in_turn() {
    let reviewer = Reviewer::finding(&[injection()]);
    reviewer.looks_again(|finding, _| match finding["line"].as_u64() {
        Some(3) => {
            let further = claim("high security", "app.txt:90", "The password is logged.");
            json!({ "findings": [further], "withdrawn": [{ "id": "F1", "reason": SOUND }] }).to_string()
        }
        _ => repeating(finding),
    });
    let run = reviewer.review(&large_change(), &[]).exits(1);
    assert_eq!((run.places(), &run.findings("open")[0]["verified"]), (vec!["app.txt:90".into()], &json!(true)));
}

#[test]
fn a_verified_finding_is_not_checked_again_until_its_code_changes() {
    let (project, reviewer) = (large_change(), Reviewer::finding(&[injection()]));
    reviewer.review(&project, &[]).exits(1);
    project.write("other.txt", "unrelated\n");
    let run = reviewer.looks_again(|finding, _| withdrawing(finding, SOUND)).review(&project, &[]).exits(1);
    assert_eq!((reviewer.second_looks().len(), &run.findings("open")[0]["verified"]), (1, &json!(true)));

    revise(&project, 1);
    let run = reviewer.review(&project, &[]).exits(0);
    assert_eq!(run.findings("withdrawn")[0]["resolution"]["reason"], SOUND);
}

#[test]
fn a_later_look_cannot_lower_a_blocker_whose_code_is_unchanged() {
    let (project, reviewer) = (large_change(), Reviewer::finding(&[injection()]));
    reviewer.looks_again(|_, _| String::new()).review(&project, &[]).exits(1);
    reviewer.looks_again(|finding, _| repeating(&with(finding.clone(), "severity", "low")));
    let finding = &reviewer.review(&project, &[]).exits(1).findings("open")[0];
    assert_eq!(json!([finding["severity"], finding["first_rating"]]), json!(["high", null]));
}

#[test]
fn it_is_shown_untouched_code_that_a_finding_is_on_but_no_secret() {
    let token = format!("ghp_{}", noise(5, 36));
    let project = Project::with(&[("caller.txt", &format!("key = {token}\ncall()\n"))]);
    project.write("app.txt", filler("app", 500));
    let reviewer = Reviewer::finding(&[claim("high security", "caller.txt:2", &format!("It sends {token} on."))]);
    reviewer.review(&project, &[]).exits(1);
    assert_contains(&reviewer.second_looks()[0], "   2   call()");
    assert_lacks(&reviewer.second_looks()[0], &token);
}

#[cfg(target_os = "linux")]
mod scripts {
    use super::super::proof::{REPRO, off_by_one, seeded};
    use super::*;

    const PASSES: &str = "test \"$(./pages 15)\" = 2";

    /// The exit code and the finding, where the second look gives these scripts in turn.
    fn proving(first: &str, scripts: &'static [&'static str]) -> (Value, Reviewer) {
        let (reviewer, asked) = (Reviewer::finding(&[off_by_one(first)]), std::sync::Mutex::new(scripts.iter()));
        reviewer.looks_again(move |finding, _| {
            repeating(&with(finding.clone(), "repro", *asked.lock().unwrap().next().unwrap()))
        });
        let run = reviewer.review(&seeded(), &["--depth", "full", "--prove"]);
        let finding = &run.findings("open")[0];
        (json!([run.code, finding["proven"], finding["repro"]]), reviewer)
    }

    #[test]
    fn a_second_look_revises_a_script_until_it_proves_the_finding() {
        let (result, reviewer) = proving("", &["echo no such tool; exit 1", PASSES, REPRO]);
        assert_eq!(result, json!([1, true, REPRO]));
        assert_eq!(reviewer.second_looks().len(), 3);
        assert_contains(&reviewer.server.requests()[3].to_string(), "withdraw it");
    }

    #[test]
    fn its_own_scripts_never_demote_a_finding_that_it_upholds() {
        assert_eq!(proving("", &[PASSES, PASSES]).0, json!([1, false, null]));
        assert_eq!(proving("", &["true", "true; true", "true; true; true"]).0, json!([1, false, null]));
    }

    #[test]
    fn the_reviewers_passing_script_demotes_a_finding_unless_the_second_look_gives_it_up() {
        assert_eq!(proving(PASSES, &[PASSES]).0, json!([0, false, PASSES]));
        assert_eq!(proving(PASSES, &[""]).0, json!([1, false, null]));
        assert_eq!(proving(PASSES, &[REPRO]).0, json!([1, true, REPRO]));
    }

    #[test]
    fn a_later_script_that_passes_does_not_demote_a_blocker_on_unchanged_code() {
        let (project, reviewer) = (seeded(), Reviewer::finding(&[off_by_one("")]));
        let review = || reviewer.review(&project, &["--depth", "full", "--prove"]);
        review().exits(1);
        reviewer.finds(&[off_by_one(PASSES)]);
        review().exits(1);

        project.write("guard.sh", "true\n");
        reviewer.finds(&[off_by_one(&format!("[ -f guard.sh ] || exit 0\n{REPRO}"))]);
        assert_eq!(review().exits(1).findings("open")[0]["proven"], true);
        std::fs::remove_file(project.root.join("guard.sh")).unwrap();
        assert_eq!(review().exits(1).findings("open")[0]["proven"], false);
    }

    #[test]
    fn a_proof_is_not_lost_in_a_merge_and_speaks_for_no_other_place() {
        let project = seeded();
        project.write("other.sh", "exit 1\n");
        let other = with(
            claim("high correctness", "other.sh:1", "It always fails."),
            "repro",
            "[ ! -f other.sh ] || sh other.sh",
        );
        let reviewer = Reviewer::finding(&[off_by_one(REPRO), other]);
        reviewer.looks_again(|finding, _| repeating(&with(finding.clone(), "same_cause_as", "F1")));
        let arguments = ["--depth", "full", "--prove", "--no-write"];
        assert_eq!(reviewer.review(&project, &arguments).findings("open").len(), 2);

        let project = seeded();
        project.write("other.sh", "exit 1\n");
        reviewer.finds(&[with(off_by_one(REPRO), "other_places", json!(["other.sh:1"]))]);
        reviewer.review(&project, &arguments[..3]).exits(1);
        project.write("pages", super::super::proof::SOUND.replace("$1 + 9", "9 + $1"));
        assert_eq!(statuses(&reviewer.finds(&[]).review(&project, &arguments[..3]).exits(1)), ["F1 open"]);
    }

    #[test]
    fn a_blocker_that_both_looks_uphold_outlasts_a_script_that_no_longer_reaches_it() {
        let script = format!("grep -q '1 / 10' pages || exit 0\n{REPRO}");
        let (project, reviewer) = (seeded(), Reviewer::finding(&[off_by_one(&script)]));
        reviewer.review(&project, &["--depth", "full", "--prove"]).exits(1);
        project.write("pages", project.read("pages").replace("$1 / 10 + 1", "1 + $1/10"));
        reviewer.finds(&[with(off_by_one(""), "id", "F1")]).review(&project, &["--depth", "full", "--prove"]).exits(1);
    }

    #[test]
    fn a_proven_blocker_is_neither_refuted_nor_rated_lower() {
        let looks: [fn(&Value) -> String; 2] =
            [|finding| withdrawing(finding, SOUND), |finding| repeating(&with(finding.clone(), "severity", "low"))];
        for look in looks {
            let reviewer = Reviewer::finding(&[off_by_one(REPRO)]);
            let run = reviewer
                .looks_again(move |finding, _| look(finding))
                .review(&seeded(), &["--depth", "full", "--prove"]);
            assert_eq!((run.code, &run.findings("open")[0]["proven"]), (1, &json!(true)));
            assert_contains(&reviewer.second_looks()[0], "20 items took 3 pages");
        }
    }
}
