use super::*;

#[test]
fn fixing_a_blocker_resolves_its_thread_and_bringing_it_back_reopens_it() {
    let pull = reviewed("TODO\n");
    assert_eq!((pull.gate().as_str(), pull.resolved()), ("failure", vec![false]));
    pull.push(&[("a", "done\n")]).review();
    assert_eq!((pull.gate().as_str(), pull.resolved()), ("success", vec![true]));
    pull.push(&[("a", "again\nTODO\n")]).review();
    assert_eq!((pull.gate().as_str(), pull.resolved()), ("failure", vec![false]));
    assert_contains(&pull.summary().body, "1 back (F1)");
}

#[test]
fn the_summary_reads_verdict_first() {
    let world = World::with(&[
        (GATE_FILE, NO_TODO),
        (QUALITY_FILE, &[JUDGED, &pattern("style", "", "regex", "ugly")].concat()),
    ]);
    let pull = world.open_pr(&[("src/a.txt", "TODO one\nTODO two\nugly\n")]);
    pull.review();
    pull.comment("writer", &justify("F2")).push(&[("src/a.txt", "TODO two\nugly\nTODO three\n")]).review();
    let (body, head) = (pull.summary().body, pull.head());
    let base = git(&world.bare, &["rev-parse", "main"]);
    let stable = |text: &str| text.replace(&world.github.clone_url(), "REPO").replace(&base, "BASE");
    insta::assert_snapshot!(
        stable(body.split_once('\n').unwrap().1).replace(&head, "FULL-SHA").replace(&head[..7], "SHA")
    );
    insta::assert_snapshot!("thread", stable(&pull.threads()[0].body));
}

#[test]
fn a_finding_whose_check_did_not_run_is_not_fixed() {
    let script = "test -z \"$BROKEN\" || exit 127\n! grep -Hn BAD \"$@\"";
    let pull = World::with(&[(GATE_FILE, &command("lint", "", script))]).open_pr(&[("a", "BAD\n")]);
    pull.review().exits(1);
    let run = pull.push(&[("a", "good\n")]).step().env(&[("BROKEN", "1")]).run().exits(2);
    assert_eq!((pull.gate().as_str(), pull.resolved()), ("error", vec![false]));
    assert_eq!(run.result().findings("open")[0]["stale"], true);
    assert_contains(&pull.summary().body, "open, not re-checked");
}

#[test]
fn a_check_that_the_base_retires_withdraws_its_findings() {
    let pull = reviewed("TODO\n");
    pull.world.push_to_main(&[(GATE_FILE, "")]);
    assert_eq!(pull.review().exits(0).result().findings("withdrawn").len(), 1);
    assert_eq!(pull.resolved(), [true]);
}

#[test]
fn resolving_by_hand_quiets_an_advisory_finding_and_never_a_blocker() {
    let pull = World::with(&[(GATE_FILE, NO_TODO), (QUALITY_FILE, &pattern("style", "", "regex", "ugly"))])
        .open_pr(&[("a", "TODO\nugly\n")]);
    pull.review();
    pull.threads().iter().for_each(|thread| pull.resolve(thread, "author"));
    let result = pull.push(&[("b", "more")]).review().exits(1).result();
    assert_eq!((result.places(), pull.resolved()), (vec!["a:1".into()], vec![true, true]));
    assert_eq!(result.findings("justified")[0]["resolution"]["by"], "author");
}

#[test]
fn a_fixed_finding_frees_its_thread_for_one_that_had_none() {
    let world = World::with(&[(GATE_FILE, NO_TODO), ("CLAUDE.md", "---\ntiercel: { max-comments: 2 }\n---\n")]);
    let pull = world.open_pr(&borrowed(&todo_files(4)));
    pull.review();
    pull.push(&[("f01", "done\n")]).review();
    assert_eq!(pull.resolved(), [true, false, false]);
}

#[test]
#[ignore = "slow"]
fn a_lost_or_edited_summary_is_rebuilt_from_threads_and_commands() {
    let damages: [fn(&Pull); 4] = [
        |pull| pull.delete_comment(pull.summary().id),
        |pull| edit_summary(pull, github::BOT, |body| body.replacen("\"eJ", "\"xx", 1)),
        |pull| edit_summary(pull, "author", |body| body.split_once('\n').unwrap().1.into()),
        // A ledger that really did pass, pasted in from another pull request.
        |pull| {
            let other = pull.world.open_pr(&[("z", "TODO\n")]);
            other.review();
            let passing = other.comment("writer", &justify("F1")).summary().body;
            edit_summary(pull, "author", |_| passing.clone());
        },
    ];
    for damage in damages {
        let world = World::with(&[(GATE_FILE, NO_TODO), ("CLAUDE.md", "---\ntiercel: { max-comments: 2 }\n---\n")]);
        let pull = world.open_pr(&borrowed(&todo_files(4)));
        pull.review();
        // F4 has no thread, so only the answer remembers what it was.
        pull.comment("writer", &justify("F4")).comment("writer", &justify("F1"));
        damage(&pull);
        pull.comment("writer", "/tiercel help");
        assert_eq!(pull.gate(), "failure");

        let result =
            pull.push(&[("f01", "TODO new\nTODO 1\n"), ("f04", "\n\n\n\nTODO 4\n")]).review().exits(1).result();
        let justified: Vec<_> = result
            .findings("justified")
            .iter()
            .map(|finding| format!("{} {}", finding["id"], finding["line"]))
            .collect();
        assert_eq!(justified, ["\"F1\" 2", "\"F4\" 5"]);
        assert_eq!(pull.resolved(), [true, false, false]);
        assert_contains(&pull.summary().body, "blocked by 3 findings");
    }
}

fn edit_summary(pull: &Pull, editor: &str, change: impl Fn(&str) -> String) {
    let summary = pull.summary();
    assert_ne!(change(&summary.body), summary.body);
    pull.world.github.state().edit_comment(summary.id, editor, &change(&summary.body));
}

#[test]
fn a_long_conversation_is_read_to_its_end() {
    let pull = reviewed("TODO one\nTODO two\n");
    let thread = &pull.threads()[0];
    for place in [None, Some(thread.id)] {
        (0..130).for_each(|_| _ = pull.world.github.state().add_comment(1, place, "outsider", "+1"));
    }
    assert_eq!(pull.reply(thread, "writer", &justify("")).comment("writer", &justify("F2")).gate(), "success");
}
