use super::*;

#[test]
fn a_finding_is_fixed_only_once_the_reviewer_has_seen_revised_code() {
    let (project, reviewer) = (large_change(), Reviewer::finding(&[injection()]));
    reviewer.review(&project, &[]).exits(1);

    reviewer.says(r#"{"verdict": "APPROVED", "findings": [], "fixed": ["F1"]}"#);
    assert_eq!(statuses(&reviewer.review(&project, &[]).exits(1)), ["F1 open"], "the code is the same");
    let elsewhere = reviewer.finds(&[]).review(project.write("other.txt", "x\n"), &[]).exits(1);
    assert_eq!(statuses(&elsewhere), ["F1 open"], "its file is the same");

    revise(&project, 1);
    project.review(&[]).exits(0);
    assert_contains(&project.tiercel(&["ledger", "show"]).stdout, "open (not re-checked)");
    let run = reviewer.review(&project, &[]).exits(0);
    assert_eq!((statuses(&run), hunt(&run)), (vec!["F1 fixed".into()], json!(["full", 4, true])));
    assert_eq!(hunt(&reviewer.review(&project, &[]).exits(0)), json!(["full", 4, true]), "it is over");
}

#[test]
fn a_fix_in_another_file_counts_when_the_reviewer_says_so() {
    let (project, reviewer) = (large_change(), Reviewer::finding(&[injection()]));
    reviewer.review(&project, &[]).exits(1);
    reviewer.says(r#"{"findings": [], "fixed": ["F1"]}"#);
    assert_eq!(statuses(&reviewer.review(project.write("caller.txt", "escape\n"), &[]).exits(0)), ["F1 fixed"]);
}

#[test]
fn a_justified_finding_is_not_raised_again_in_new_words_or_under_another_id() {
    let (project, reviewer) = (large_change(), Reviewer::finding(&[injection()]));
    reviewer.review(&project, &[]).exits(1);
    project.tiercel(&["ledger", "justify", "F1", REASON]).exits(0);

    project.git(&["add", "-A"]);
    project.git(&["mv", "app.txt", "moved.txt"]);
    project.write("moved.txt", filler("new", 10) + &filler("app", 120));
    reviewer.finds(&[with(
        claim("high security", "moved.txt:13", "An attacker controls this statement."),
        "id",
        "SEC-9",
    )]);
    let run = reviewer.review(&project, &[]).exits(0);
    assert_eq!((statuses(&run), hunt(&run)), (vec!["F1 justified".into()], json!(["full", 2, true])));
    assert_contains(&reviewer.last_prompt(), REASON);
    assert_contains(&run.warnings(), "F1 is justified, so this is not raised again: An attacker");
}

#[test]
fn a_justification_excuses_no_other_finding_that_borrows_its_id_or_line() {
    let others = [
        with(claim("high security", "app.txt:90", "The password is logged."), "id", "F1"),
        claim("high security", "app.txt:4", "The name reaches the SQL query unescaped."),
        with(claim("high correctness", "app.txt:3", "It drops the last row."), "id", "F1"),
    ];
    for other in others {
        let (project, reviewer) = (large_change(), Reviewer::finding(&[injection()]));
        reviewer.review(&project, &[]).exits(1);
        project.tiercel(&["ledger", "justify", "F1", REASON]).exits(0);
        revise(&project, 1);
        assert_eq!(statuses(&reviewer.finds(&[other]).review(&project, &[])), ["F1 justified", "F2 open"]);
    }
}

#[test]
fn asking_again_does_not_wear_a_blocker_down() {
    let (project, reviewer) = (large_change(), Reviewer::finding(&[injection()]));
    reviewer.review(&project, &[]).exits(1);
    for weaker in
        [with(injection(), "severity", "low"), with(injection(), "line", 999), with(injection(), "category", "style")]
    {
        assert_eq!(statuses(&reviewer.finds(&[with(weaker, "id", "F1")]).review(&project, &[]).exits(1)), ["F1 open"]);
    }
}

#[test]
fn an_answer_goes_back_to_the_reviewer_who_may_withdraw() {
    let (project, reviewer) = (large_change(), Reviewer::finding(&[]));
    reviewer.says(&json!({ "findings": [injection()], "questions": ["Who calls this?"] }).to_string());
    assert_eq!(reviewer.review(&project, &[]).exits(1).json()["adversarial"]["questions"][0], "Who calls this?");
    project.tiercel(&["ledger", "answer", "F1", "Only the migration, with a constant."]).exits(0);
    project.tiercel(&["ledger", "answer", "F7", "What?"]).refuses(&["no finding F7"]);

    reviewer.says(r#"{"findings": [], "withdrawn": [{"id": "F1", "reason": "The name is a constant."}]}"#);
    let run = reviewer.review(&project, &[]).exits(0);
    assert_contains(&reviewer.last_prompt(), r#""asked":"Who calls this?""#);
    assert_contains(&reviewer.last_prompt(), r#""about":"F1","said":"Only the migration, with a constant.""#);
    assert_eq!(run.findings("withdrawn")[0]["resolution"]["reason"], "The name is a constant.");
    assert_eq!(hunt(&run), json!(["full", 2, true]));
}

#[test]
fn each_round_prints_the_totals_the_table_and_the_news() {
    let project = large_change();
    let reviewer = Reviewer::finding(&[injection(), claim("low style", "app.txt:40", "A vague name.")]);
    reviewer.review(&project, &[]);
    revise(&project, 1);
    reviewer.finds(&[injection(), claim("medium performance", "app.txt:80", "It reads the file in a loop.")]);
    let run = Run::of(project.command(&["review", "--adversarial"]).envs(reviewer.server.variables())).exits(1);
    let head = project.git(&["rev-parse", "--short=7", "HEAD"]);
    insta::assert_snapshot!(run.stdout.replace(&head, "SHA"));
}

/// Five rounds that each find the blocker.
fn capped(claims: &[Value]) -> (Project, Reviewer) {
    let (project, reviewer) = (large_change(), Reviewer::finding(claims));
    for round in 1..=5 {
        revise(&project, round);
        assert_eq!(hunt(&reviewer.review(&project, &[])), json!(["full", round, false]));
        if round == 4 {
            project.tiercel(&["ledger", "continue"]).refuses(&["not waiting for a choice"]);
        }
    }
    (project, reviewer)
}

#[test]
fn after_five_rounds_none_starts_until_a_person_goes_on() {
    let (project, reviewer) = capped(&[injection()]);
    reviewer.review(&project, &[]).exits(1);
    revise(&project, 6);
    let run = reviewer.finds(&[]).review(&project, &[]).exits(2);
    assert_contains(&run.outcome(CHECK), "error: Not reviewed: 5 rounds have not converged");
    assert_eq!(reviewer.asked(), 5);
    assert_contains(&project.tiercel(&["ledger", "show"]).stdout, "To go on: tiercel ledger continue");

    project.tiercel(&["ledger", "continue"]).exits(0);
    assert_eq!(hunt(&reviewer.review(&project, &[]).exits(0)), json!(["full", 6, true]));
}

#[test]
fn accepting_lets_the_findings_stand_for_that_code_only() {
    for (finding, code) in [(injection(), 1), (claim("low style", "app.txt:3", "A vague name."), 0)] {
        let (project, reviewer) = capped(&[finding]);
        revise(&project, 6);
        reviewer.review(&project, &[]).exits(2);
        project.tiercel(&["ledger", "accept"]).exits(0);
        let run = reviewer.review(&project, &[]).exits(code);
        assert_contains(&run.outcome(CHECK), "skipped: Not reviewed: the local user has accepted");
        assert_eq!(run.findings("open")[0]["blocking"], code == 1);

        revise(&project, 7);
        reviewer.review(&project, &[]).exits(2);
        assert_eq!(reviewer.asked(), 5);
    }
}

#[test]
fn an_override_ends_the_loop_at_once_and_is_recorded() {
    let (project, reviewer) = (large_change(), Reviewer::finding(&[injection()]));
    reviewer.review(&project, &[]).exits(1);
    project.tiercel(&["ledger", "override", "production is down, incident 91"]).exits(0);
    assert_eq!(reviewer.review(&project, &[]).exits(0).json()["override"]["reason"], "production is down, incident 91");
    assert_eq!(reviewer.asked(), 1);

    revise(&project, 1);
    let state = reviewer.review(&project, &[]).exits(1).json()["adversarial"].take();
    assert_eq!(
        json!([state["overrides"][0]["reason"], state["rounds_left"]]),
        json!(["production is down, incident 91", 4])
    );
}

/// Runs the review on a pseudo-terminal, and types `keys` at it.
fn at_a_terminal(project: &Project, reviewer: &Reviewer, keys: &str) -> Run {
    let line =
        format!("printf '{keys}' | script -qec '{} review --adversarial' /dev/null", env!("CARGO_BIN_EXE_tiercel"));
    let mut command = cleared("sh");
    command.args(["-c", &line]).current_dir(&project.root).env("HOME", &project.home).env("NO_COLOR", "1");
    Run::of(command.envs(reviewer.server.variables()))
}

#[test]
#[cfg(target_os = "linux")]
fn a_terminal_gets_the_choices_as_prompts() {
    let (project, reviewer) = (large_change(), Reviewer::finding(&[injection()]));
    let run = at_a_terminal(&project, &reviewer, r"s\nc\no\nn/a\no\nproduction is down, incident 91\n").exits(0);
    assert_eq!(reviewer.asked(), 2);
    for shown in ["[c]ontinue", "F1 open  high security", "`n/a` gives no reason", "Overridden by"] {
        assert_contains(&run.stdout, shown);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_terminal_is_asked_whether_to_review_a_trivial_change() {
    let (project, reviewer) = (Project::with(&[("README.md", "hello\n")]), Reviewer::finding(&[injection()]));
    project.write("app.txt", filler("app", 5));
    for keys in [r"\n", r"n\n"] {
        assert_contains(&at_a_terminal(&project, &reviewer, keys).exits(0).stdout, "Review it anyway? [y/N]");
    }
    assert_lacks(&project.review_with(&reviewer.server.variables(), &["--adversarial"]).exits(0).stderr, "anyway");
    assert_eq!(reviewer.asked(), 0);

    let run = at_a_terminal(&project, &reviewer, r"y\n").exits(1);
    assert_eq!((reviewer.asked(), run.stdout.matches("anyway").count()), (1, 1));
}
