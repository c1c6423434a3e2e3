use super::*;
use crate::support::github::{Fault, Token};

#[test]
#[ignore = "slow"]
fn a_failure_at_any_request_is_retried_and_nothing_is_posted_twice() {
    let world = World::with(&[(GATE_FILE, NO_TODO)]);
    let open = || {
        let unique = world.github.state().tick();
        world.open_pr(&[("a", &format!("{}{unique}", todos(60)))])
    };
    open().review();
    world.take_requests();
    open().review();
    for index in 0..world.take_requests().len() {
        let pull = open();
        world.github.inject("", index, Fault::After);
        pull.review().exits(1);
        assert!(world.github.state().faults.is_empty());
        let files = world.findings_files().iter().filter(|path| path.contains(&format!("pr-{}/", pull.number))).count();
        let seen = (pull.gate(), pull.threads().len(), pull.summaries().len(), pull.annotations().len(), files);
        assert_eq!(seen, ("failure".into(), 1, 1, 60, 1), "request {index}");
    }
}

#[test]
fn a_rate_limit_is_waited_out() {
    let pull = World::with(&[(GATE_FILE, NO_TODO)]).open_pr(&[("a", "TODO\n")]);
    pull.world.github.inject("POST pulls/1/reviews", 0, Fault::RateLimit);
    pull.review().exits(1);
    assert_eq!(pull.threads().len(), 1);
}

#[test]
fn an_outage_ends_the_run_and_never_leaves_a_pass() {
    let pull = World::with(&[]).open_pr(&[("a", "fine\n")]);
    (0..4).for_each(|_| pull.world.github.inject("POST git/trees", 0, Fault::Before));
    pull.review().run.refuses(&["could not commit the findings: 500", "re-run"]);
    assert_eq!(pull.gate(), "error");
    assert_eq!(pull.world.take_requests().iter().filter(|request| *request == "POST git/trees").count(), 4);

    pull.review().exits(0);
    pull.world.github.inject("POST graphql", 0, Fault::Outage);
    pull.review().exits(2);
    assert_eq!(pull.gate(), "pending");
}

#[test]
fn a_review_that_github_refuses_loses_no_finding() {
    let pull = World::with(&[(GATE_FILE, NO_TODO)]).open_pr(&[("huge", "TODO\n"), ("small", "TODO\n")]);
    pull.world.github.state().patchless.push("huge".into());
    pull.review().exits(1);
    assert_eq!(pull.threads().iter().map(|thread| &*thread.path).collect::<Vec<_>>(), ["small"]);
    assert_eq!((pull.annotations().len(), pull.gate_text().as_str()), (2, "failure: Blocked by 2 findings"));
    assert_contains(&pull.summary().body, "`huge:1`");
}

#[test]
#[ignore = "slow"]
fn a_missing_optional_permission_costs_only_its_feature() {
    let cases = [
        ("checks", false, (0, 1, 1)),
        ("pull-requests", false, (1, 0, 1)),
        ("pull-requests", true, (1, 0, 1)),
        ("contents", false, (1, 1, 0)),
    ];
    for (scope, hidden, expected) in cases {
        let pull = World::with(&[(GATE_FILE, NO_TODO)]).open_pr(&[("a", "TODO\n")]);
        let token =
            Token { read_only: vec![scope], hidden: Vec::from_iter(hidden.then_some(scope)), ..Token::default() };
        let run = pull.step().token(token.clone()).run().exits(1);
        assert_eq!(
            (pull.annotations().len(), pull.threads().len(), pull.world.findings_files().len()),
            expected,
            "{scope}"
        );
        assert_contains(&run.run.stdout, &format!("add `{scope}: write`"));
        assert_contains(&run.summary, &format!("`{scope}: write`"));
        pull.push(&[("a", "done\n")]).step().token(token).run().exits(0);
        assert_eq!(pull.gate(), "success");
    }
}

#[test]
fn a_slow_run_for_an_old_head_never_overwrites_a_newer_one() {
    let pull = World::with(&[(GATE_FILE, NO_TODO)]).open_pr(&[("a", "TODO old\n")]);
    let (old_head, slow) = (pull.head(), pull.step());
    pull.push(&[("a", "TODO new\n")]).review();
    let summary = pull.comment("writer", &justify("F1")).summary().body;
    slow.run().exits(1);
    assert_eq!((pull.gate().as_str(), pull.threads().len(), pull.summary().body), ("success", 1, summary));
    assert_eq!(pull.world.findings_files().len(), 1);
    assert_contains(&pull.world.gate_of(&old_head), "failure");
}

#[test]
#[ignore = "slow"]
fn a_push_and_its_whole_review_may_land_between_any_two_requests_of_an_older_run() {
    for (index, is_first_review) in (2..9).flat_map(|index| [(index, false), (index, true)]) {
        let pull = World::with(&[(GATE_FILE, NO_TODO)]).open_pr(&[("a", "TODO first\n")]);
        if !is_first_review {
            pull.review();
        }
        let slow = pull.push(&[("a", "TODO first\nTODO second\n")]).step();
        let racer = pull.clone();
        let overtake = move || drop(racer.push(&[("a", "TODO second\nTODO third\n")]).review());
        pull.world.github.inject("", index, Fault::Meanwhile(Box::new(overtake)));
        slow.run();
        assert_eq!(pull.gate_text(), "failure: Blocked by 2 findings", "request {index}");
        assert_contains(&pull.summary().body, &format!("/tiercel override {}", pull.head()));
        assert_eq!(pull.resolved().iter().filter(|resolved| !**resolved).count(), 2, "request {index}");
    }
}

#[test]
fn two_reviews_of_one_head_at_once_leave_each_thing_said_once() {
    let pull = World::with(&[(GATE_FILE, NO_TODO)]).open_pr(&[("a", "TODO\n")]);
    let rival = pull.step();
    pull.world.github.inject("POST pulls/1/reviews", 0, Fault::Meanwhile(Box::new(|| drop(rival.run()))));
    pull.review().exits(1);
    assert_eq!((pull.threads().len(), pull.summaries().len(), pull.annotations().len()), (1, 1, 1));
    assert_eq!(pull.world.findings_files().len(), 1);
}

#[test]
fn a_slow_comment_run_puts_back_the_newer_summary_that_it_overwrote() {
    let pull = reviewed("TODO first\n");
    let racer = pull.clone();
    let overtake = move || drop(racer.push(&[("b", "TODO second\n")]).review());
    pull.world.github.inject("PATCH issues/comments", 0, Fault::Meanwhile(Box::new(overtake)));
    assert_eq!(pull.comment("writer", &justify("F1")).gate(), "failure");
    assert_eq!(pull.comment("writer", &justify("F2")).gate(), "success");
}

#[test]
fn cancelling_the_job_settles_the_gate_and_ends_the_command() {
    let pull = World::with(&[(GATE_FILE, &command("slow", "", "echo $$ >../pid; kill -TERM $PPID; exec sleep 600"))])
        .open_pr(&[("a", "a")]);
    let run = pull.review().exits(143);
    assert_contains(&pull.gate_text(), "error: The review was cancelled");
    wait_until(|| has_ended(&run.workspace.join("../pid")));
}
