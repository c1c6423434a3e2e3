//! What an adversarial review and a plan have stored. The files in `tests/formats/` are never edited.

use super::*;

const PLAN: (&str, &str) = (".tugtool/tugplan-a.md", "# No plan\n");

#[test]
fn a_version_2_local_ledger_its_transcript_and_its_result_open_whole() {
    let (project, reviewer) = (large_change(), Reviewer::finding(&[]));
    project
        .write(PLAN.0, PLAN.1)
        .write(".git/tiercel/ledgers/feature.json", include_str!("../../formats/v2/local-ledger.json"))
        .write(".git/tiercel/rounds/feature/1.json", include_str!("../../formats/v2/transcript.json"))
        .write("../result.json", include_str!("../../formats/v2/result.json"));
    assert_contains(&project.tiercel(&["ledger", "show", "--raw"]).stdout, "CHANGES_NEEDED");
    let (stored, run) = (
        project.tiercel(&["publish", "--dry-run", "../result.json"]).exits(1),
        reviewer.review(&project, &[]).exits(1),
    );
    assert_eq!((run.places(), hunt(&run)), (stored.places(), json!(["full", 2, false])));
    assert_contains(&reviewer.last_prompt(), "The caller escapes it.");
}

#[test]
fn a_version_2_summary_or_thread_keeps_the_reviewers_finding() {
    let (summary, thread) =
        (include_str!("../../formats/v2/summary-comment.md"), include_str!("../../formats/v2/thread-comment.md"));
    for (in_thread, body) in [(false, summary), (true, thread)] {
        let pull = World::with(&[("README.md", "hello\n")]).open_pr(&[("app.txt", &filler("app", 120)), PLAN]);
        pull.restore(in_thread.then_some(("app.txt", 3)), body);
        let reviewer = Reviewer::finding(&[]);
        let result = pull.step().env(&reviewer.server.variables()).input("adversarial", "true").run().result();
        assert_contains(&json!(result.findings("open")).to_string(), "The name reaches the SQL query unescaped.");
    }
}
