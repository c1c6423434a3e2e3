//! A justification holds for the claim that its author read.

use super::*;

fn on_its_line(kind: &str, description: &str) -> Value {
    with(claim(kind, "app.txt:3", description), "id", "F1")
}

fn justified(first: Value) -> (Project, Reviewer) {
    let (project, reviewer) = (large_change(), Reviewer::finding(&[first]));
    reviewer.review(&project, &[]);
    project.tiercel(&["ledger", "justify", "F1", REASON]).exits(0);
    (project, reviewer)
}

/// The statuses after a round on revised code, which is not recorded.
fn after(project: &Project, reviewer: &Reviewer, label: usize, later: Value) -> (i32, usize) {
    revise(project, label);
    let run = reviewer.finds(&[later]).review(project, &["--no-write"]);
    assert_eq!(run.findings("justified").len(), 1);
    (run.code, run.findings("open").len())
}

#[test]
fn a_graver_finding_on_that_line_blocks() {
    let words = "The error text names the table.";
    let (project, reviewer) = justified(claim("low security", "app.txt:3", words));
    assert_eq!(after(&project, &reviewer, 1, injection()), (1, 1));
    assert_eq!(after(&project, &reviewer, 2, on_its_line("high security", words)), (1, 1));
    assert_eq!(after(&project, &reviewer, 3, on_its_line("low security", "A table is named in the error.")), (0, 0));

    let (project, reviewer) = justified(claim("high style", "app.txt:3", words));
    assert_eq!(after(&project, &reviewer, 1, on_its_line("high security", words)), (1, 1));
    let (project, reviewer) = justified(with(injection(), "line", 999));
    assert_eq!(after(&project, &reviewer, 1, with(injection(), "id", "F1")), (1, 1), "it was only advisory");
}

#[test]
fn another_claim_on_that_line_blocks_and_the_same_in_other_words_does_not() {
    let (project, reviewer) = justified(injection());
    let later = [
        ("The password is logged.", (1, 1)),
        ("Anyone can read the rows of another tenant.", (1, 1)),
        ("The name reaches the shell unescaped.", (1, 1)),
        ("The name reaches the SQL query unescaped, and no permission is checked.", (1, 1)),
        ("SQL injection: user input is concatenated.", (0, 0)),
        ("An unescaped name reaches the query.", (0, 0)),
    ];
    for (label, (words, expected)) in later.into_iter().enumerate() {
        assert_eq!(after(&project, &reviewer, label, on_its_line("high security", words)), expected, "{words}");
    }

    project.write("app.txt", filler("app", 120).replace("app line 3\n", "run(anything)\n"));
    reviewer.finds(&[with(injection(), "id", "F1")]).review(&project, &[]).exits(1);
}

#[test]
fn a_line_that_was_taken_out_is_not_justified_when_it_comes_back_in_other_code() {
    let (project, reviewer) = justified(injection());
    let without = filler("app", 120).replace("app line 3\n", "");
    assert_eq!(statuses(&reviewer.finds(&[]).review(project.write("app.txt", &without), &[])), ["F1 fixed"]);
    project.write("app.txt", without + "app line 3\n");
    reviewer.finds(&[with(injection(), "line", 120)]).review(&project, &[]).exits(1);
}
