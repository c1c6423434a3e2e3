use super::*;
use crate::support::github::Fault;

fn override_of(sha: &str) -> String {
    format!("/tiercel override {sha} production is down, incident 91")
}

#[test]
fn justifying_the_last_blocker_opens_the_gate_without_a_checkout() {
    let pull = reviewed("TODO one\nTODO two\n");
    pull.comment("writer", &justify("F1"));
    assert_eq!(pull.gate_text(), "failure: Blocked by 1 finding, 1 waived");
    pull.reply(&pull.threads()[1], "author", &justify(""));
    assert_eq!((pull.gate().as_str(), pull.resolved()), ("success", vec![true, true]));
    assert_eq!((pull.comments().iter().filter(|comment| comment.approved).count(), pull.answers().len()), (2, 0));
    assert_eq!(pull.world.github.state().check_runs[0].fields["conclusion"], "success");
    assert_contains(&pull.summary().body, "justified by writer: tracked in PROJ-482");

    pull.push(&[("a", "moved\n  TODO two\nTODO one\n")]).review().exits(0);
    assert_eq!(pull.resolved(), [true, true]);
}

#[test]
fn a_refused_command_is_answered_once_and_changes_nothing() {
    let pull = reviewed("TODO\n");
    let head = pull.head();
    let cases = [
        ("outsider", justify("F1"), "takes write access"),
        ("stranger", justify("F1"), "takes write access"),
        ("outsider", "/tiercel review".into(), "takes write access"),
        ("writer", "/tiercel justify F1 won't fix".into(), "it conflicts with a non-goal"),
        ("writer", justify(""), "name the finding"),
        ("writer", justify("F2"), "no finding F2"),
        ("writer", override_of(&head), "maintain or admin"),
        ("admin", override_of(&"0".repeat(40)), &head),
        ("admin", override_of(&head[..4]), &head),
        ("admin", format!("/tiercel override {head} n/a"), "has to say why"),
        ("writer", "/tiercel approve".into(), "no command `approve`"),
        ("outsider", "/tiercel help".into(), "| `/tiercel review` |"),
    ];
    for (count, (author, body, answer)) in cases.iter().enumerate() {
        pull.comment(author, body);
        assert_eq!((pull.gate().as_str(), pull.answers().len()), ("failure", count + 1), "{body}");
        assert_contains(&pull.answers()[count], answer);
    }
    let last = pull.comments().into_iter().rfind(|comment| comment.author == "outsider").unwrap();
    pull.comment_event("created", last.id, false, &last.body, None).run().exits(0);
    pull.comment("writer", &format!("> {}", justify("F1")));

    // "justify F2" was written before there was an F2.
    assert_eq!(pull.push(&[("a", "TODO\nTODO two\n")]).review().exits(1).outputs["blocking"], "2");
    assert_eq!(pull.answers().len(), cases.len());
}

#[test]
fn a_setting_bars_authors_from_justifying_their_own_blockers() {
    let config = "---\ntiercel: { self-justify: false }\n---\n";
    let world = World::with(&[
        (GATE_FILE, NO_TODO),
        (QUALITY_FILE, &pattern("style", "", "regex", "ugly")),
        ("CLAUDE.md", config),
    ]);
    let pull = world.open_pr(&[("a", "TODO\nugly\n")]);
    pull.review();
    pull.comment("author", &justify("F1")).comment("author", &justify("F2"));
    assert_eq!((pull.gate().as_str(), pull.resolved()), ("failure", vec![false, true]));
    assert_contains(&pull.answers()[0], "someone other than the author");
    assert_eq!(pull.comment("writer", &justify("F1")).gate(), "success");
}

#[test]
fn justifying_cannot_pass_an_errored_review_or_an_older_heads() {
    let errored = World::with(&[(GATE_FILE, &[NO_TODO, JUDGED].concat())]).open_pr(&[("a", "TODO\n")]);
    errored.review().exits(1);
    assert_eq!(errored.comment("writer", &justify("F1")).gate(), "error");

    let broken_rerun = reviewed("TODO\n");
    broken_rerun.step().input("tier", "gold").run().exits(2);
    assert_eq!(broken_rerun.comment("writer", &justify("F1")).gate(), "error");

    let moved_on = reviewed("TODO\n");
    moved_on.push(&[("b", "TODO unreviewed\n")]).comment("writer", &justify("F1"));
    assert_eq!(moved_on.gate(), "none");
    assert_contains(&moved_on.answers()[0], "when the latest commit's review has finished");
    assert_eq!(moved_on.review().exits(1).result().places(), ["b:1"]);
}

#[test]
fn a_justified_command_failure_holds_for_that_head_only() {
    let pull = World::with(&[(GATE_FILE, &command("tests", "", "false"))]).open_pr(&[("a", "a")]);
    pull.review();
    pull.comment("writer", &justify("F1")).review().exits(0);
    pull.push(&[("a", "b")]).review().exits(1);
}

#[test]
fn an_override_clears_blockers_and_errors_for_one_head() {
    let pull = World::with(&[(GATE_FILE, &[NO_TODO, JUDGED].concat())]).open_pr(&[("a", "TODO\n")]);
    for (index, (maintainer, length)) in [("maintainer", 40), ("lead", 7), ("admin", 12)].into_iter().enumerate() {
        pull.push(&[("b", &index.to_string())]).review().exits(1);
        assert_contains(&pull.summary().body, &format!("/tiercel override {} REASON", pull.head()));
        pull.comment(maintainer, &override_of(&pull.head()[..length]));
        assert_eq!(pull.gate_text(), format!("success: Overridden by {maintainer}: production is down, incident 91"));
        pull.delete_comment(pull.summary().id);
        pull.review().exits(0);
    }
    pull.push(&[("c", "never reviewed")]).comment("admin", &override_of(&pull.head()));
    assert_eq!(pull.gate(), "success");
}

#[test]
fn a_command_that_is_deleted_or_that_someone_else_edits_is_void() {
    let pull = reviewed("TODO\n");
    let body = justify("F1");
    let id = pull.comment("writer", &body).comments().last().unwrap().id;
    pull.delete_comment(id);
    pull.comment_event("deleted", id, false, &body, None).run().exits(0);
    assert_eq!((pull.gate().as_str(), pull.resolved()), ("failure", vec![false]));

    let forged = override_of(&pull.head());
    let id = pull.world.github.state().add_comment(1, None, "admin", "Looks fine");
    pull.world.github.state().edit_comment(id, "author", &forged);
    pull.comment_event("edited", id, false, &forged, None).run().exits(0);
    pull.review().exits(1);
    assert_contains(&pull.answers()[0], "someone other than its author");
}

#[test]
fn a_justification_that_races_a_review_is_not_lost() {
    for moment in ["POST check-runs", "PATCH issues/comments", "POST git/trees"] {
        let pull = reviewed("TODO\n");
        let racer = pull.push(&[("b", "more")]).clone();
        pull.world.github.inject(
            moment,
            0,
            Fault::Meanwhile(Box::new(move || _ = racer.comment("writer", &justify("F1")))),
        );
        pull.review().exits(0);
        assert_eq!((pull.gate().as_str(), pull.resolved()), ("success", vec![true]), "{moment}");
        assert_contains(&pull.summary().body, "Tiercel: passed");
    }
}

#[test]
fn a_command_whose_own_run_was_cancelled_is_applied_by_the_next_run() {
    let pull = reviewed("TODO one\nTODO two\n");
    drop(pull.write_comment("writer", None, &justify("F1"), None));
    assert_eq!(pull.comment("writer", &justify("F2")).gate(), "success");
}

#[test]
fn asking_for_a_review_runs_it_again_and_keeps_what_commands_found() {
    let world = World::with(&[(GATE_FILE, &command("lint", "", "! grep -Hn BAD \"$@\""))]);
    let (failing, clean) = (world.open_pr(&[("a", "BAD\nTODO\n")]), world.open_pr(&[("a", "fine\n")]));
    failing.review().exits(1);
    clean.review().exits(0);
    world.push_to_main(&[(".claude/checks/new.gate.md", NO_TODO)]);
    let ask = |pull: &Pull| pull.write_comment("writer", None, "/tiercel review", Some("main")).run();
    assert_eq!(ask(&failing).exits(1).result().places(), ["a:2", "a:1"]);
    assert_eq!(failing.threads().len(), 2);
    // An advisory finding makes the first of these post a ledger, which the second then borrows from.
    world.push_to_main(&[(QUALITY_FILE, &pattern("style", "", "regex", "fine"))]);
    for _ in 0..2 {
        assert_contains(&ask(&clean).exits(0).result().outcome("checks#lint"), "skipped: Not run again");
    }
    assert_contains(&ask(failing.push(&[("a", "fine\n")])).exits(2).result().outcome("checks#lint"), "not checked out");
}

#[test]
fn a_command_in_any_fence_is_a_quotation_and_one_after_inline_code_is_not() {
    let pull = reviewed("TODO\n");
    pull.comment("writer", &format!("/tiercel help\n~~~\n{}\n~~~", justify("F1")));
    assert_eq!(pull.gate(), "failure");
    pull.comment("writer", &format!("/tiercel help\r\n```x```\r\n{}", justify("F1")));
    assert_eq!(pull.gate(), "success");
}
