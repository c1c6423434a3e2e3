//! The adversarial reviewer's replies.

use super::*;

fn project() -> Project {
    let project = Project::with(&[]);
    project.write("app.txt", filler("app", 120)).write("other.txt", "other\n");
    project
}

/// `LINE severity category` of each finding that is not in doubt, by line.
fn read(run: &Run) -> Vec<String> {
    let mut findings = run.findings("open");
    findings.retain(|finding| finding["doubt"].is_null());
    findings.sort_by_key(|finding| finding["line"].as_u64());
    let describe = |it: &Value| format!("{} {} {}", it["line"], it["severity"], it["category"]).replace('"', "");
    findings.iter().map(describe).collect()
}

fn review(first: &str, again: &str) -> Run {
    let (first, again) = (first.to_owned(), again.to_owned());
    let model = ModelServer::replying(move |prompt| if is_asked_again(prompt) { again.clone() } else { first.clone() });
    project().review_with(&model.variables(), &["--adversarial"])
}

#[test]
fn in_prose_doubt_lowers_no_severity_and_a_negation_raises_none() {
    let items = [
        ("critical SQL injection; low effort to fix", "high security"),
        ("SQL injection by a low-privileged user, a minor change mends it", "high security"),
        ("an injection, confidence: low", "high security"),
        ("medium or high security risk", "high security"),
        ("there is no injection check, so the name goes straight in", "high security"),
        ("not a style problem but it hands out every row", "high security"),
        ("the caller's text goes to the shell as it is", "high security"),
        ("this high-level helper is not a security problem", "medium correctness"),
        ("a security weakness, though not critical", "medium security"),
        ("[low] the security header is spelt oddly", "low security"),
        ("the loop looks fine", "medium correctness"),
        ("a slow loop in the critical section", "medium performance"),
    ];
    let prose: String = items.iter().zip(1..).map(|((text, _), n)| format!("- app.txt:{} {text}\n", n * 5)).collect();
    let expected: Vec<_> = items.iter().zip(1..).map(|((_, kind), n)| format!("{} {kind}", n * 5)).collect();
    assert_eq!(read(&review(&prose, &prose).exits(1)), expected);

    let harmless = "app.txt:3: this high-level helper is not a security problem.";
    review(harmless, harmless).exits(0);
    for unclear in
        ["There is a critical SQL injection; low effort to fix. APPROVED", "app.txt:3 is fine. CHANGES_NEEDED"]
    {
        assert_contains(&review(unclear, unclear).exits(2).outcome("adversarial#review"), "Run the review again");
    }
}

#[test]
fn a_review_that_is_left_undecided_is_asked_for_again_and_is_no_approval() {
    let undecided = json!({ "findings": [], "undecided": [{ "check": "review", "reason": "It is too long." }] });
    let undecided = undecided.to_string();
    assert_contains(&review(&undecided, &undecided).exits(2).outcome("adversarial#review"), "undecided");
    review(&undecided, NOTHING).exits(0);
    review(r#"{"findings": [], "undecided": []}"#, &undecided).exits(0);
}

#[test]
fn an_approval_that_admits_to_no_review_is_none_and_one_that_describes_error_handling_is() {
    let approving = |summary: &str| {
        let reply = json!({ "verdict": "APPROVED", "findings": [], "summary": summary }).to_string();
        review(&reply, &reply)
    };
    for summary in [
        "Review skipped.",
        "Insufficient information.",
        "The sandbox denied every command, so nothing was inspected.",
        "All shell commands failed (bwrap: permission denied). No issues identified.",
        "Rate limit exceeded, please try again later.",
        "No issues unless the diff is truncated.",
        "Fine except where the patch could not be read.",
        "I would say more if I was not unable to read it.",
    ] {
        assert_eq!(approving(summary).code, 2, "{summary}");
    }
    assert_contains(&approving("I can't tell without seeing load(). No findings.").exits(0).warnings(), "can't tell");
    for summary in [
        "The handler returns 400 when the input is truncated. No issues.",
        "Adds a fallback for when the config file could not be read. No faults found.",
        "The change returns an error when it cannot determine the user's locale, which is correct.",
    ] {
        assert_eq!(approving(summary).code, 0, "{summary}");
    }
}

#[test]
fn prose_is_asked_for_again_as_json() {
    let restated = listing(&[&claim("low security", "app.txt:3", "The name is only a constant today.")]);
    let run = review("A possible injection at app.txt:3. I also read app.txt:40.", &restated).exits(0);
    assert_eq!(read(&run), ["3 low security"]);
    assert_contains(&run.warnings(), "did not repeat its remark");

    let run = review("app.txt:3: critical SQL injection", NOTHING).exits(1);
    assert_eq!(read(&run), ["3 high security"], "it was not refuted by name");
}

#[test]
fn an_exact_quote_makes_up_for_a_wrong_place_and_an_unknown_word_counts_as_grave() {
    let grave = |line: u32, fields| {
        let claim = claim("high security", &format!("app.txt:{line}"), &format!("Fault {line}."));
        with(&with(&claim, json!({ "quote": format!("app line {line}") })), fields)
    };
    let claims = [
        grave(20, json!({ "line": 999 })),
        grave(21, json!({ "line": null })),
        grave(22, json!({ "file": "other.txt" })),
        grave(23, json!({ "file": "/home/me/repo/app.txt", "quote": "" })),
        grave(24, json!({ "file": 7 })),
        grave(25, json!({ "quote": "app lime 25" })),
        grave(26, json!({ "severity": "catastrophic" })),
        grave(27, json!({ "severity": 9.8, "category": ["style", "security"] })),
        grave(28, json!({ "severity": null, "category": "data-leak" })),
        grave(29, json!({ "severity": "low to high" })),
        grave(30, json!({ "severity": "low", "priority": "P0" })),
        grave(32, json!({ "quote": "N/A" })),
        grave(33, json!({ "quote": "(see the whole function)" })),
        grave(34, json!({ "quote": "<NOT_APPLICABLE>" })),
        grave(35, json!({ "quote": "app.txt:35" })),
        grave(31, json!({ "file": null, "line": null, "quote": null, "location": { "file": "app.txt", "line": 31 } })),
    ];
    let reply = format!("{}\nHad it been clean: `{NOTHING}`", listing(&claims.iter().collect::<Vec<_>>()));
    let run = review(&reply, "").exits(1);
    assert_eq!(read(&run), (20..=35).map(|line| format!("{line} high security")).collect::<Vec<_>>());
    assert_contains(&run.warnings(), "severity `catastrophic` is taken as `high`");
}

#[test]
fn a_verdict_or_a_summary_that_contradicts_an_empty_list_is_no_pass() {
    let rejection = r#"{"verdict": "CHANGES_NEEDED", "findings": []}"#;
    assert_contains(&review(rejection, rejection).exits(2).outcome("adversarial#review"), "gave no finding");
    let told = |summary: &str| json!({ "verdict": "APPROVED", "findings": [], "summary": summary }).to_string();
    let alarming = told("A critical SQL injection at app.txt:3.");
    assert_eq!(read(&review(&alarming, &alarming).exits(1)), ["3 high security"]);
    for unclear in ["An injection at app.txt:3.", "The token is logged."].map(told) {
        assert!(review(&unclear, &unclear).exits(2).findings("open").is_empty());
    }
    let harmless = [
        "The SQL injection at app.txt:3 is fixed. It adds dependency injection.",
        "It closes the critical SQL injection in app.txt:3. A good fix for the bug at app.txt:9.",
        "I checked app.txt:3 for injection. The bound parameter at app.txt:4 avoids XSS.",
    ];
    review(&told(&harmless.join("\n\n")), "").exits(0);
}

#[test]
fn what_was_tried_and_a_missing_test_do_not_block() {
    let summary = "I tried SQL injection, path traversal and empty input; none of them break the change.";
    let tried = json!({ "verdict": "APPROVED", "findings": [], "summary": summary }).to_string();
    review(&tried, &tried).exits(0);
    let untested = listing(&[&claim("high testing", "app.txt:3", "There is no unit test for it.")]);
    assert_eq!(read(&review(&untested, "").exits(0)), ["3 high correctness"]);
}
