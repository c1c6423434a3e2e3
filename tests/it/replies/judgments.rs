use super::*;

/// What the model says to each kind of question. `PATH` and `CHECK` stand for the case's own.
#[derive(Clone)]
struct Case {
    first: String,
    again: Option<String>,
    second_opinion: Option<String>,
    /// The check's status, and the lines of its findings.
    expected: &'static str,
}

const REFUTE_ALL: &str = "refute all";

fn claim() -> Value {
    json!({ "check": "CHECK", "path": "PATH", "line": 2, "quote": QUOTE, "message": "The name reaches the query." })
}

fn other() -> Value {
    with(&claim(), json!({ "line": 3, "quote": "return run(query)", "message": "Nothing is bound." }))
}

fn saying(first: impl Into<String>, expected: &'static str) -> Case {
    Case { first: first.into(), again: None, second_opinion: None, expected }
}

fn then(first: impl Into<String>, again: &str, expected: &'static str) -> Case {
    Case { again: Some(again.into()), ..saying(first, expected) }
}

fn review(cases: Vec<Case>) -> Run {
    let (project, script) = (project_of_cases(cases.len()), cases.clone());
    (0..cases.len()).for_each(|case| _ = project.write(format!("case{case}/db.py"), SOURCE));
    let model = ModelServer::replying(move |prompt| {
        let (number, confirmation) = (case_of(prompt), listing(&[&claim(), &other()]));
        let case = &script[number];
        let reply = match () {
            () if prompt.contains("# Second opinion") => case.second_opinion.as_ref().unwrap_or(&confirmation),
            () if is_asked_again(prompt) || prompt.contains("# Result of") => {
                case.again.as_ref().unwrap_or(&case.first)
            }
            () => &case.first,
        };
        let reply = if reply == REFUTE_ALL { refuting_all(prompt) } else { reply.clone() };
        reply.replace("PATH", &format!("case{number}/db.py")).replace("CHECK", &format!("checks#rule{number}"))
    });
    let run = project.review_with(&model.variables(), &[]);
    let result = |number: usize| {
        let outcome = run.outcome(&format!("checks#rule{number}"));
        assert!(
            !outcome.starts_with("error") || outcome.contains("again") || outcome.contains("override"),
            "{outcome}"
        );
        let lines: String = findings_of(&run, number).iter().map(|finding| format!(" {}", finding["line"])).collect();
        format!("{}{lines}", outcome.split(':').next().unwrap())
    };
    let wrong: Vec<_> = cases.iter().enumerate().filter(|(number, case)| result(*number) != case.expected).collect();
    let describe = |(number, case): &(usize, &Case)| format!("{number}: {} from {}", result(*number), case.first);
    assert_eq!(wrong.iter().map(describe).collect::<Vec<_>>(), [""; 0]);
    run
}

#[test]
fn a_claim_is_kept_in_any_company() {
    let (claim, found) = (claim(), listing(&[&claim()]));
    let run = review(vec![
        saying(format!("{found}\nWith no fault I would have said `{NOTHING}`."), "fail 2"),
        saying(format!("{NOTHING}\n{found}"), "fail 2"),
        saying(format!("{found} {}", listing(&[&other()])), "fail 2 3"),
        saying(json!({ "result": { "Findings": [claim] } }).to_string(), "fail 2"),
        saying(json!({ "findings": [], "critical": [claim] }).to_string(), "fail 2"),
        saying(json!({ "verdict": "APPROVED", "findings": [claim] }).to_string(), "fail 2"),
        saying(format!(r#"{{"findings": [{claim}], "findings": []}}"#), "error 2"),
        saying(json!({ "findings": claim }).to_string(), "error 2"),
        saying(json!({ "findings": json!([claim]).to_string() }).to_string(), "error 2"),
        saying(format!(r#"{NOTHING} {{"findings": [{{"path": "PATH", "quo"#), "error"),
        saying(r#"{"findings": [], "verdict": "CHANGES_NEEDED"}"#, "error"),
        saying(r#"{"findings": [], "error": "I could not read the diff"}"#, "error"),
        saying(r#"{"findings": [], "undecided": ["It needs a run."]}"#, "error"),
        saying(r#"{"findings": [], "undecided": [{"check": "the query one", "reason": 7}]}"#, "error"),
        saying(format!("Line 2 violates the check. {NOTHING}"), "error"),
        saying(format!("<think>Line 2 is suspect. {NOTHING}"), "error"),
        saying(listing(&[&claim, &with(&claim, json!({ "message": "It also reads every column." }))]), "fail 2"),
        saying(format!("Nothing violates the check, and I see no SQL injection.\n```json\n{NOTHING}\n```"), "pass"),
        saying(format!("<think>{found} No, it is a constant.</think>{NOTHING}"), "pass"),
        saying(r#"{"findings": [], "undecided": null, "lookups": null, "summary": "Stops SQL injection."}"#, "pass"),
    ]);
    assert_eq!(findings_of(&run, 16)[0]["message"], "The name reaches the query. It also reads every column.");
    assert_contains(&run.warnings(), "on `case18/db.py`, the model drafted 1 finding in its reasoning");
}

#[test]
fn a_slip_in_one_field_costs_no_claim() {
    let slip = |fields, expected| saying(listing(&[&with(&claim(), fields)]), expected);
    let invented = with(&claim(), json!({ "quote": "launch(rockets)", "line": 40, "message": "Too loud." }));
    let run = review(vec![
        slip(json!({ "line": 900 }), "fail 2"),
        slip(json!({ "line": "L2", "message": ["Bad.", "Very."], "suggestion": { "code": 1 } }), "fail 2"),
        slip(json!({ "path": "b/PATH" }), "fail 2"),
        slip(json!({ "path": "`db.py:2`", "line": null }), "fail 2"),
        slip(json!({ "path": null, "check": null }), "fail 2"),
        slip(json!({ "quote": format!("```py\n{QUOTE}\n```") }), "fail 2"),
        slip(json!({ "quote": "query = 'SELECT ' ... name" }), "fail 2"),
        slip(json!({ "path": "case0/db.py" }), "error"),
        slip(json!({ "check": "sql" }), "error"),
        Case { second_opinion: Some(REFUTE_ALL.into()), ..saying(listing(&[&invented, &other()]), "error") },
    ]);
    assert_contains(&run.warnings(), "dropped 1 model finding on `case9/db.py`: `Too loud.`, as its quote is not in");
}

#[test]
fn asking_again_loses_no_claim_that_is_not_refuted_by_name() {
    let (claim, found) = (claim(), listing(&[&claim()]));
    let misquoted = listing(&[&with(&claim, json!({ "quote": "sql = concat(name)" }))]);
    let with_lookup = json!({ "findings": [claim], "lookups": [{ "tool": "changes", "argument": "" }] }).to_string();
    let cut_off = format!(r#"{{"findings": [{claim}, {{"check": "CHECK", "path": "PA"#);
    let run = review(vec![
        then("PATH:2 breaks the check.", &found, "fail 2"),
        then("PATH:2 breaks the check.", NOTHING, "error"),
        then("PATH:2 breaks the check.", REFUTE_ALL, "pass"),
        then("Looks good to me!", NOTHING, "pass"),
        then(&misquoted, &found, "fail 2"),
        then(&misquoted, NOTHING, "error"),
        then(&misquoted, REFUTE_ALL, "pass"),
        then(&cut_off, NOTHING, "error 2"),
        then(&cut_off, &listing(&[&claim, &other()]), "fail 2 3"),
        then(r#"{"findings": [{ and so on"#, NOTHING, "error"),
        then(&with_lookup, NOTHING, "fail 2"),
        then(&with_lookup, REFUTE_ALL, "pass"),
    ]);
    assert_contains(&run.warnings(), "took back its finding `The name reaches the query.`: It is a constant.");
}

#[test]
fn a_second_opinion_is_matched_by_identity_and_refutes_only_where_it_is_clear() {
    let two_lines = with(&claim(), json!({ "quote": format!("{QUOTE}\n    return run(query)") }));
    let second = |first: &[&Value], opinion: String, expected| Case {
        second_opinion: Some(opinion),
        ..saying(listing(first), expected)
    };
    let (claim, other) = (&claim(), &other());
    let refuted = |id: &str| json!({ "findings": [], "refuted": [{ "id": id, "reason": "A constant." }] }).to_string();
    let run = review(vec![
        second(&[&two_lines], listing(&[claim]), "fail 2"),
        second(&[&two_lines], listing(&[other]), "fail 2"),
        second(&[claim, other], listing(&[&two_lines]), "fail 2 3"),
        second(&[claim], listing(&[other]), "fail 2"),
        second(&[claim], listing(&[&json!({ "id": "C1" })]), "fail 2"),
        second(&[claim], listing(&[&with(claim, json!({ "quote": "the query", "path": "x" }))]), "fail 2"),
        second(&[claim], "It stands.".into(), "fail 2"),
        second(&[claim], r#"{"findings": [], "confirmed": ["C1"]}"#.into(), "fail 2"),
        second(&[claim], r#"{"findings": [], "undecided": [{"check": "CHECK", "reason": ""}]}"#.into(), "fail 2"),
        second(&[claim], format!("The finding stands. {NOTHING}"), "fail 2"),
        second(&[claim], r#"{"findings": [], "refuted": []}"#.into(), "fail 2"),
        second(&[claim], refuted("C7"), "fail 2"),
        second(&[claim], format!("{} {NOTHING}", refuted("C1")), "fail 2"),
        second(&[claim, other], refuted("C1"), "fail 3"),
        second(&[claim, other], REFUTE_ALL.into(), "pass"),
        // A reply without `refuted` lists those that stand.
        second(&[claim, other], listing(&[other]), "fail 3"),
        second(&[claim], NOTHING.into(), "pass"),
    ]);
    assert_contains(&run.warnings(), "refuted 1 finding in `case13/db.py`: `The name reaches the query.` A constant.");
    assert_contains(&run.warnings(), "a finding in `case13/db.py` stands without a clear second opinion");
}

#[test]
fn a_claim_that_took_two_requests_is_cached_whole() {
    let project = project_of_cases(1);
    let found = with(&claim(), json!({ "check": "checks#rule0", "path": "case0/db.py" }));
    let model = ModelServer::replying(move |prompt| match () {
        () if prompt.contains("# Second opinion") => listing(&[&found]),
        () if is_asked_again(prompt) => NOTHING.into(),
        () => json!([found]).to_string(),
    });
    project.write("case0/db.py", SOURCE);
    for _ in 0..2 {
        assert_eq!(project.review_with(&model.variables(), &[]).exits(1).places(), ["case0/db.py:2"]);
        assert_eq!(model.prompts().len(), 3);
    }
}

#[test]
fn a_blocker_goes_only_when_its_code_changes_or_it_is_refuted_by_name() {
    let project = Project::with(&[(GATE_FILE, JUDGED)]);
    let review = |reply: Value| {
        let model = ModelServer::replying(move |_| reply.to_string());
        project.review_with(&model.variables(), &[])
    };
    let objects = || json!({ "findings": [{ "check": "checks#kind-errors", "path": "a", "quote": "raise Bad(\n1)", "message": "Terse." }] });
    let silent = || json!({ "findings": [] });
    let refutes = json!({ "findings": [], "refuted": [{ "id": "C1", "reason": "The caller explains it." }] });

    project.write("a", "before\nraise Bad(\n1)\nafter\n");
    assert_eq!(review(objects()).exits(1).places(), ["a:2"]);
    assert_eq!(review(silent()).exits(1).places(), ["a:2"]);
    project.write("a", "first\nbefore\nraise Bad(\n1)\nafter\n");
    assert_eq!(review(silent()).exits(1).findings("open")[0]["id"], "F1");
    review(refutes).exits(0);

    review(objects()).exits(1);
    project.write("a", "before\nexplain()\nraise Bad(\n1)\nafter\n");
    review(silent()).exits(0);
}

#[test]
fn an_empty_list_passes_only_if_nothing_beside_it_speaks_against_the_change() {
    let beside = |fields: Value| with(&json!({ "findings": [] }), fields).to_string();
    let summary = |text: &str| beside(json!({ "summary": text }));
    let after = |prose: &str| format!("{prose}\n{NOTHING}");
    let unclear = [
        after("The name goes straight into the query text."),
        after("I'm sorry, I can't help with that."),
        after("No problems, except that the name is put into the query."),
        after("The diff appears truncated; no violations found in the visible part."),
        after("No other problems. Line 2 takes the name."),
        summary("The error is silently ignored on line 2."),
        summary("Please provide the full file."),
        beside(json!({ "checks": { "checks#no-input": "violated" } })),
        after("FAIL"),
        after("The style is fine. The query takes raw input."),
        after("I reviewed it and the query takes raw input."),
        beside(json!({ "status": "needs_work" })),
        beside(json!({ "grade": "F" })),
        summary("This change does not follow the rule."),
        beside(json!({ "compliant": false })),
        beside(json!({ "hasViolations": true })),
        beside(json!({ "violation_count": 2 })),
        beside(json!({ "concerns": ["The name."] })),
        beside(json!({ "areas": { "x": "FAIL" } })),
        beside(json!({ "checks": [{ "name": "x", "result": "non-compliant" }] })),
        summary("The query is open to SQL injection."),
        summary("The name is concatenated into the query."),
        summary("It does not validate the name."),
        summary("Fixes a typo and introduces an injection."),
        summary("I was unable to review this diff."),
    ];
    let clear = [
        after("Here is my review:"),
        after("The change adds a helper that binds its input. No issues found."),
        after("I reviewed the diff against the check."),
        after("Line 2 violates the check. No, it is a constant.\n</think>"),
        beside(json!({ "compliant": true, "has_issues": false, "violations": [], "confidence": "high" })),
        beside(json!({ "areas": { "x": "PASS" }, "status": "no violations", "files": 1 })),
        beside(json!({ "undecided": [{}, "", null, { "check": "", "reason": "N/A" }] })),
        after("All checks pass."),
        after("The name is bound, which satisfies the check."),
        summary("There is no risk of SQL injection, and the query cannot be exploited."),
        beside(json!({ "reasoning": "The name is bound, so no input reaches the query. Nothing is logged." })),
        summary("Adds a lookup by name to the critical code, with error handling."),
        summary("Removes the hard-coded name and guards against SQL injection."),
    ];
    let quoting = listing(&[&with(&claim(), json!({ "message": "It prints </think>{}." }))]);
    let cases = unclear.map(|reply| saying(reply, "error")).into_iter().chain(clear.map(|it| saying(it, "pass")));
    review(cases.chain([saying(quoting, "fail 2")]).collect());
}

#[test]
fn words_that_only_raise_a_doubt_are_asked_about_once() {
    let after = |prose: &str| format!("{prose}\n```json\n{NOTHING}\n```");
    let beside = |fields: Value| with(&json!({ "findings": [] }), fields).to_string();
    let doubtful = [
        after("Die Abfrage wird aus der Eingabe gebaut."),
        after("No input is put into a query here."),
        after("The check does not apply to this change."),
        after("The change does not introduce an SQL injection."),
        after("I tried SQL injection and empty input; none of them break the change."),
        beside(json!({ "summary": "The name ends up in the text." })),
        beside(json!({ "summary": "No violations. The previous code swallowed the error; the new code raises it." })),
        beside(json!({ "summary": "Adds XSS protection." })),
        beside(json!({ "applicable": false })),
        listing(&[&json!({ "check": "", "path": "", "line": 0, "quote": "", "message": "" })]),
        r#"{"findings": null}"#.into(),
        "[]".into(),
    ];
    let found = listing(&[&claim()]);
    let cases = doubtful.iter().flat_map(|reply| [saying(reply, "pass"), then(reply, &found, "fail 2")]);
    let graded = saying(beside(json!({ "checks": { "checks#no-input": "pass" } })), "pass");
    assert_contains(
        &review(cases.chain([graded]).collect()).warnings(),
        "stood by its verdict, and added: Die Abfrage",
    );
}

#[test]
fn a_comment_mends_no_blocker() {
    let project = Project::with(&[(GATE_FILE, JUDGED)]);
    let source = "try:\n    load()\nexcept OSError:\n    pass  # later\n";
    let found = json!([{ "path": "a.py", "quote": "except OSError:", "message": "It is swallowed." }]);
    project.write("a.py", source).review_with(&ModelServer::finding(found).variables(), &[]).exits(1);
    let silent = ModelServer::finding(json!([]));
    for (old, new, code) in [
        ("later", "ok", 1),
        ("  # later", "", 1),
        ("    pass", "    # fine\n    pass", 1),
        ("OSError:", "OSError:  # fine", 1),
        ("pass", "raise", 0),
    ] {
        let run = project.write("a.py", source.replace(old, new)).review_with(&silent.variables(), &["--no-write"]);
        assert_eq!(run.code, code, "{new}");
    }
}

#[test]
fn a_refutation_counts_only_if_all_of_the_reply_agrees() {
    let second =
        |opinion: String, expected| Case { second_opinion: Some(opinion), ..saying(listing(&[&claim()]), expected) };
    let entry = |fields| json!({ "findings": [], "refuted": [with(&json!({ "id": "C1" }), fields)] }).to_string();
    let because = |reason: &str| entry(json!({ "reason": reason }));
    let ruled = |reason: &str| entry(json!({ "reason": reason, "stands": false }));
    let upheld = [
        entry(json!({ "refuted": false })),
        entry(json!({ "stands": true })),
        entry(json!({ "verdict": "confirmed" })),
        because("this is correct, it stands"),
        because("I could not refute it."),
        because("The finding is valid."),
        because("The query is still vulnerable."),
        because("Not sure."),
        because("Unable to determine without more context"),
        because("Cannot verify"),
        because("I could not reliably confirm this."),
        because("Whether it is reachable cannot be determined."),
        because("Insufficient information."),
        ruled("Inconclusive."),
        ruled("I did not review this finding."),
        ruled("I haven't checked."),
        ruled("I do not have access to the file."),
        ruled("Cannot be confirmed from the diff alone."),
        ruled("Ran out of tokens."),
        ruled("Skipped."),
        ruled("N/A"),
        format!("{NOTHING} Review skipped."),
        because("Valid finding."),
        because("The code does join the name in, as reported."),
        because("No grounds for refutation."),
        because("None"),
        because(""),
        entry(json!({ "reason": "The name is joined in.", "stands": true })),
        because("I found nothing that refutes it."),
        format!("C1 stands. {NOTHING}"),
        format!("C1 stands. {}", because("A constant.")),
        json!({ "findings": [], "summary": "I would keep C1 as it is." }).to_string(),
        json!({ "findings": [], "refuted": ["C1"], "confirmed": ["C1"] }).to_string(),
    ];
    let refuted = [
        entry(json!({ "refuted": true, "stands": false, "status": "refuted" })),
        because("The finding does not hold: the variable holds a constant."),
        because("The code is correct, and SQL injection is impossible here."),
        because("I do not think that it stands."),
        ruled("An attacker cannot access this function."),
        ruled("Unknown names are refused on line 1."),
        because("A caller cannot determine the name, which is a constant."),
        because("This is a valid pattern for table names, which the check allows."),
        because("It is indeed joined in, but it is a constant."),
        entry(json!({ "reason": "The name is indeed a constant.", "stands": false })),
    ];
    let upheld = upheld.map(|reply| second(reply, "fail 2"));
    review(upheld.into_iter().chain(refuted.map(|reply| second(reply, "pass"))).collect());
}

#[test]
fn silence_clears_no_blocker_that_has_moved_or_is_on_a_removed_line() {
    let project = Project::with(&[(GATE_FILE, JUDGED), ("cut", "start\nexplain()\nend\n"), ("gone", "help()\n")]);
    let review = |reply: fn(&str) -> String| project.review_with(&ModelServer::replying(reply).variables(), &[]);
    let objecting = |prompt: &str| {
        let all = [("new", "raise Bad"), ("cut", "explain()"), ("gone", "help()")];
        let own = all.into_iter().filter(|(_, quote)| prompt.contains(quote));
        verdict(&own.map(|(path, quote)| ("checks#kind-errors", path, quote)).collect::<Vec<_>>())
    };
    project.git(&["rm", "-q", "gone"]);
    project.write("new", "before\nraise Bad\nafter\n").write("cut", "start\nend\n");
    assert_eq!(review(objecting).places(), ["cut:2", "gone:0", "new:2"]);
    for (old, new) in [("new", "renamed"), ("renamed", "third")] {
        std::fs::rename(project.root.join(old), project.root.join(new)).unwrap();
        assert_eq!(review(|_| NOTHING.into()).places(), ["cut:2", "gone:0", &format!("{new}:2")]);
    }
    project.write("cut", "start\nexplain()\nend\nmore\n").write("gone", "help()\n").write("third", "fine\n");
    review(|_| NOTHING.into()).exits(0);
}

#[test]
fn a_token_in_the_models_own_words_is_not_sent_back_to_it() {
    let token = format!("ghp_{}", "aB3dE6gH9".repeat(4));
    let found = listing(&[&with(&claim(), json!({ "message": format!("It sends {token} along.") }))]);
    let found = found.replace("PATH", "case0/db.py").replace("CHECK", "checks#rule0");
    let model = ModelServer::replying(move |prompt| {
        let is_first = !is_asked_again(prompt) && !prompt.contains("# Second opinion");
        if is_first { found.trim_end_matches('}').to_owned() } else { found.clone() }
    });
    project_of_cases(1).write("case0/db.py", SOURCE).review_with(&model.variables(), &[]).exits(1);
    let prompts = model.prompts();
    assert_eq!(prompts.iter().filter(|prompt| prompt.contains("It sends ")).count(), 2);
    assert!(prompts.iter().all(|prompt| !prompt.contains(&token)));
}
