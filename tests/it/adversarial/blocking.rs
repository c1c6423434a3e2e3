use super::*;

fn exit_code(project: &Project, kinds: &[&str]) -> i32 {
    let claims = kinds.iter().zip(1..).map(|(kind, index)| claim(kind, &format!("app.txt:{}", index * 10), "A fault."));
    Reviewer::finding(&claims.collect::<Vec<_>>()).review(project, &["--no-write"]).code
}

#[test]
fn each_blocking_threshold_holds_on_both_sides() {
    let cases: [(&[&str], i32); 8] = [
        (&["high security"], 1),
        (&["medium security", "medium security", "low security"], 0),
        (&["high correctness"], 0),
        (&["high correctness", "high correctness"], 1),
        (&["high correctness", "medium correctness", "medium security"], 0),
        (&["high performance"; 3], 0),
        (&["high style"; 3], 0),
        (&[], 0),
    ];
    let project = large_change();
    for (kinds, expected) in cases {
        assert_eq!(exit_code(&project, kinds), expected, "{kinds:?}");
    }
}

#[test]
fn thresholds_can_be_configured() {
    let project = configured("{ block: { security: 2, correctness: 1 } }");
    assert_eq!(exit_code(&project, &["high security"]), 0);
    assert_eq!(exit_code(&project, &["high security"; 2]), 1);
    assert_eq!(exit_code(&project, &["high correctness"]), 1);
    assert_eq!(exit_code(&configured("{ block: { correctness: never } }"), &["high correctness"; 5]), 0);
}

#[test]
fn the_verdict_comes_from_the_findings_and_not_from_the_reviewers_word() {
    let reviewer = Reviewer::finding(&[]);
    reviewer.says(&json!({ "verdict": "APPROVED", "findings": [injection()], "summary": "" }).to_string());
    let run = reviewer.review(&large_change(), &[]).exits(1);
    let finding = &run.findings("open")[0];
    let fields = ["id", "category", "severity", "proven", "blocking", "path", "line"].map(|key| &finding[key]);
    assert_eq!(json!(fields), json!(["F1", "security", "high", false, true, "app.txt", 3]));
    assert_eq!(run.outcome(CHECK), "fail");

    reviewer.finds(&[claim("high style", "app.txt:3", "Badly named.")]);
    let run = reviewer.review(&large_change(), &["--fail-on", "polish"]).exits(0);
    assert_eq!((run.outcome(CHECK), hunt(&run)), ("pass".into(), json!(["full", 1, false])));
}

#[test]
fn justifying_one_of_two_correctness_findings_opens_the_gate() {
    let project = large_change();
    let reviewer = Reviewer::finding(&[
        claim("high correctness", "app.txt:3", "Off by one."),
        claim("high correctness", "app.txt:4", "Off by one."),
    ]);
    reviewer.review(&project, &[]).exits(1);
    assert_contains(
        &project.tiercel(&["ledger", "justify", "F1", REASON]).exits(0).stdout,
        "Passed, 1 waived, with 1 advisory",
    );
    assert_eq!(statuses(&reviewer.review(&project, &[]).exits(0)), ["F1 justified", "F2 open"]);
}

#[test]
fn a_finding_that_cites_nothing_real_is_advisory() {
    for (claim, doubt) in [
        (with(injection(), "file", Value::Null), "it names no file"),
        (with(injection(), "line", Value::Null), "it names no line"),
        (with(injection(), "file", "gone.txt"), "there is no text file `gone.txt`"),
        (with(injection(), "file", "../home/x"), "there is no text file `../home/x`"),
        (with(injection(), "line", 121), "`app.txt` has no line 121"),
        (with(injection(), "quote", "eval(input)"), "its quote is not in `app.txt`"),
    ] {
        // Each case has its own cache, since a server may get the port of an earlier one.
        let run = Reviewer::finding(&[claim]).review(&large_change(), &["--no-write"]).exits(0);
        assert_eq!(run.findings("open")[0]["doubt"], doubt);
    }
}

#[test]
fn a_finding_may_be_on_untouched_or_removed_code_and_takes_its_line_from_its_quote() {
    let project = Project::with(&[("caller.txt", "call()\n"), ("app.txt", "start\ncheck_auth()\nend\n")]);
    project.write("app.txt", format!("start\nend\n{}", filler("app", 120)));
    let reviewer = Reviewer::finding(&[
        with(claim("high security", "app.txt:2", "The check is gone."), "quote", "check_auth()"),
        with(claim("high security", "./app.txt:1", "Wrong line."), "quote", "app  line 120"),
        claim("high security", "caller.txt:1", "It now breaks."),
    ]);
    let run = reviewer.review(&project, &[]).exits(1);
    assert_eq!(run.places(), ["app.txt:2", "app.txt:122", "caller.txt:1"]);
    assert_eq!(run.findings("open")[0]["detail"], "- check_auth()");
}

#[test]
fn prose_is_read_for_places_and_categories_with_a_warning() {
    let reviewer = Reviewer::finding(&[]);
    reviewer.says(
        "I read it at 10:30.\n\n## Security\n1. Critical: the token is logged at `app.txt:7`,\n   where anyone reads it.\n\n\
         ## Other\n- app.txt:9 has a minor style problem.\n- A performance worry in app.txt line 11.",
    );
    let run = reviewer.review(&large_change(), &[]).exits(1);
    let read: Vec<_> = run
        .findings("open")
        .iter()
        .map(|finding| json!([finding["line"], finding["category"], finding["severity"]]))
        .collect();
    assert_eq!(json!(read), json!([[7, "security", "high"], [11, "performance", "medium"], [9, "style", "low"]]));
    assert_contains(&run.warnings(), "replied in prose, not JSON; 3 findings");
    assert_contains(
        &reviewer.says("APPROVED. Nothing to add.").review(&large_change(), &[]).exits(0).warnings(),
        "prose",
    );
}

#[test]
fn a_reply_is_taken_when_it_is_fenced_or_spelt_oddly() {
    let odd = json!({ "findings": [{ "id": 1, "category": "Vulnerability", "severity": "CRITICAL", "file": "app.txt", "line": "3-4", "description": "Bad." }] });
    let reviewer = Reviewer::finding(&[]);
    let run = reviewer.says(&format!("Thinking.\n```json\n{odd}\n```")).review(&large_change(), &[]).exits(1);
    assert_contains(&run.warnings(), "severity `CRITICAL` is taken as `high`");
}

#[test]
fn the_reviewer_gets_the_criteria_and_lookups_but_no_secret() {
    let (project, token) = (large_change(), format!("ghp_{}", noise(3, 36)));
    project.commit(&[("issue/README.md", "Refunds must be idempotent.\n"), ("lib.txt", &format!("helper {token}\n"))]);
    let server = ModelServer::replying(|prompt| match prompt.contains("# Result of a lookup") {
        false => json!({ "findings": [], "lookups": [{ "tool": "read", "argument": "lib.txt" }] }).to_string(),
        true => json!({ "findings": [] }).to_string(),
    });
    project.review_with(&server.variables(), &["--adversarial", "--issue", "issue"]);
    let prompt = server.prompts().pop().unwrap();
    assert_contains(&prompt, "# Acceptance criteria\n\n```data\nREADME.md:\nRefunds must be idempotent.");
    assert_contains(&prompt, "read lib.txt\n   1   helper ****");
    assert_lacks(&prompt, &token);
    assert_contains(&project.tiercel(&["ledger", "show", "--raw"]).stdout, r#"{"type":"lookup","tool":"read""#);
    project.review(&["--adversarial", "--issue", "nowhere"]).refuses(&["nowhere"]);
}
