//! A prompt and its schema hold only what applies.

use super::*;

/// Which of these fields the instructions of the last review speak of, and which its schema has.
fn mentioned(reviewer: &Reviewer, fields: &[&'static str]) -> [Vec<&'static str>; 2] {
    let request = reviewer.server.requests().into_iter().rfind(|it| finding_to_check(prompt_of(it)).is_none()).unwrap();
    let within = |text: String, quote: char| {
        fields.iter().copied().filter(|field| text.contains(&format!("{quote}{field}{quote}"))).collect()
    };
    [within(request["messages"][0].to_string(), '`'), within(request["response_format"].to_string(), '"')]
}

#[test]
fn the_ledger_is_explained_only_once_there_is_one() {
    let (project, reviewer) = (large_change(), Reviewer::finding(&[injection()]));
    let fields = ["id", "withdrawn", "fixed", "repro", "same_cause_as", "severity"];
    reviewer.review(&project, &[]);
    assert_eq!(mentioned(&reviewer, &fields), [["severity"]; 2]);
    reviewer.review(&project, &[]);
    assert_eq!(mentioned(&reviewer, &fields), [["id", "withdrawn", "fixed", "severity"]; 2]);
}

#[test]
#[cfg(target_os = "linux")]
fn a_script_is_asked_for_where_it_would_be_run() {
    let reviewer = Reviewer::finding(&[]);
    reviewer.review(&large_change(), &["--prove"]);
    assert_eq!(mentioned(&reviewer, &["repro"]), [["repro"]; 2]);
}
