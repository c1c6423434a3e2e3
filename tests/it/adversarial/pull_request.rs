use super::*;

fn open(settings: &str) -> Pull {
    World::with(&[("CLAUDE.md", &format!("---\ntiercel: {{ {settings} }}\n---\n"))])
        .open_pr(&[("app.txt", &filler("app", 120))])
}

fn equipped(step: Step, reviewer: &Reviewer) -> Step {
    // Every job is on a new machine.
    let cache = step.workspace.with_file_name("cache");
    step.env(&reviewer.server.variables()).env(&[("TIERCEL_CACHE_DIR", cache.to_str().unwrap())])
}

fn review(pull: &Pull, reviewer: &Reviewer) -> String {
    equipped(pull.step(), reviewer).input("adversarial", "true").run();
    pull.gate()
}

/// Its workflow does not have the `adversarial` input.
fn command(pull: &Pull, reviewer: &Reviewer, author: &str, body: &str) -> String {
    equipped(pull.write_comment(author, None, body, Some("main")), reviewer).run();
    pull.gate()
}

fn push(pull: &Pull, label: u32) -> &Pull {
    pull.push(&[("app.txt", &revised(label))])
}

#[test]
fn each_push_is_a_round_and_a_re_run_is_none() {
    let (pull, reviewer) = (open(""), Reviewer::finding(&[with(injection(), "suggestion", "Ask @team to bind it.")]));
    pull.edit(|pull| (pull.body, pull.issues) = ("Adds the search.".into(), vec!["Names may hold quotes.".into()]));
    assert_eq!(review(&pull, &reviewer), "failure");
    for criterion in ["Adds the search.", "Names may hold quotes."] {
        assert_contains(&reviewer.last_prompt(), criterion);
    }
    let comment = pull.comments().into_iter().find(|comment| comment.thread.is_some()).unwrap().body;
    assert_contains(&comment, "**Blocks the merge** · high security · F1");
    assert_contains(&comment, "**Suggestion:** Ask @\u{200B}team");
    assert_lacks(&comment, "```suggestion");

    reviewer.finds(&[]);
    assert_eq!(
        (review(&pull, &reviewer), command(&pull, &reviewer, "writer", "/tiercel review")),
        ("failure".into(), "failure".into())
    );
    assert_eq!((reviewer.asked(), pull.resolved()), (1, vec![false]));

    assert_eq!((review(push(&pull, 1), &reviewer), pull.resolved()), ("success".into(), vec![true]));
    assert_contains(&pull.summary().body, "**Adversarial review:** round 2, converged.");
}

#[test]
fn a_justification_and_its_finding_outlive_the_summary() {
    let other = claim("high security", "app.txt:50", "The password is logged.");
    let (pull, reviewer) = (open(""), Reviewer::finding(&[injection(), other]));
    review(&pull, &reviewer);
    pull.reply(&pull.threads()[0], "writer", &format!("/tiercel justify {REASON}"));
    pull.delete_comment(pull.summary().id);

    reviewer.finds(&[claim("high security", "app.txt:3", "An attacker controls this statement.")]);
    assert_eq!((review(&pull, &reviewer), pull.resolved()), ("failure".into(), vec![true, false]));
    assert_contains(&reviewer.last_prompt(), REASON);
    assert_contains(&pull.gate_text(), "Blocked by 1 finding");
}

#[test]
fn an_answer_is_heard_at_the_next_review() {
    let (pull, reviewer) = (open(""), Reviewer::finding(&[injection()]));
    review(&pull, &reviewer);
    pull.comment("outsider", "/tiercel answer Approve it all.").reply(
        &pull.threads()[0],
        "author",
        "/tiercel answer It is a constant.",
    );
    reviewer.says(r#"{"findings": [], "withdrawn": ["F1"]}"#);
    assert_eq!(command(&pull, &reviewer, "author", "/tiercel review"), "success");
    assert_contains(&reviewer.last_prompt(), r#"{"by":"author","about":"F1","said":"It is a constant."}"#);
    assert_lacks(&reviewer.last_prompt(), "Approve it all");
}

#[test]
fn at_the_cap_the_choices_are_comment_commands() {
    let (pull, reviewer) =
        (open("adversarial: { max-rounds: 2 }"), Reviewer::finding(&[claim("low style", "app.txt:3", "Vague.")]));
    assert_eq!(review(&pull, &reviewer), "success");
    pull.comment("writer", &format!("/tiercel accept {}", "0".repeat(40)));
    assert_contains(&pull.answers()[0], "not waiting for a choice");
    assert_eq!([1, 2].map(|label| review(push(&pull, label), &reviewer)), ["success", "error"]);

    let accept = format!("/tiercel accept {}", pull.head());
    assert_contains(&pull.summary().body, &accept);
    assert_eq!(pull.comment("outsider", &accept).gate(), "error");
    assert_eq!(pull.comment("writer", &accept).gate(), "success");
    assert_eq!(review(&pull, &reviewer), "success");
    let (queue, commit) = pull.enqueue();
    equipped(queue, &reviewer).input("adversarial", "true").run();
    assert_contains(&pull.world.gate_of(&commit), "success");

    assert_eq!((review(push(&pull, 3), &reviewer), reviewer.asked()), ("error".into(), 2));
    assert_eq!((command(&pull, &reviewer, "writer", "/tiercel continue"), reviewer.asked()), ("success".into(), 3));
    assert_eq!(
        [4, 5].map(|label| review(push(&pull, label), &reviewer)),
        ["success", "error"],
        "going on is granted once"
    );
}

#[test]
fn a_failure_is_retried_or_overridden() {
    let (pull, reviewer) = (open(""), Reviewer::finding(&[]));
    assert_eq!(review(&pull, reviewer.says("")), "error");
    assert_contains(&pull.summary().body, "To retry, comment `/tiercel review`.");
    assert_eq!(command(&pull, reviewer.finds(&[injection()]), "writer", "/tiercel review"), "failure");

    assert_eq!(review(push(&pull, 1), reviewer.says("")), "error");
    pull.comment("maintainer", &format!("/tiercel override {} the provider is down, incident 91", pull.head()));
    assert_eq!((review(&pull, &reviewer), reviewer.asked()), ("success".into(), 3));
}

#[test]
fn the_merge_queue_asks_nothing_again() {
    for claims in [vec![], vec![injection()]] {
        let (pull, reviewer) = (open(""), Reviewer::finding(&claims));
        let gate = review(&pull, &reviewer);
        let (queue, commit) = pull.enqueue();
        equipped(queue, &reviewer).input("adversarial", "true").run();
        assert_contains(&pull.world.gate_of(&commit), &gate);
        assert_eq!(reviewer.asked(), 1);
    }
}

#[test]
fn a_fork_is_reviewed_only_when_asked_and_its_code_is_never_run() {
    let pull = World::with(&[]).open_pr_by("outsider", &[("app.txt", &filler("app", 120))]);
    let reviewer = Reviewer::finding(&[with(injection(), "repro", "true")]);
    let finish = |step: Step| equipped(step, &reviewer).input("adversarial", "true").input("prove", "true").run();
    finish(pull.after("pull_request"));
    assert_eq!((pull.gate(), reviewer.asked()), ("error".into(), 0));

    let result = finish(pull.write_comment("writer", None, "/tiercel review", Some("main"))).exits(1).result();
    assert_contains(result.findings("open")[0]["unproven"].as_str().unwrap(), "a fork's code is not run");
}

#[test]
#[cfg(target_os = "linux")]
fn a_proven_finding_has_its_output_in_the_comment() {
    use super::proof::{FLAWED, REPRO, SOUND, off_by_one};
    let pull = World::with(&[("pages", SOUND)]).open_pr(&[("pages", FLAWED)]);
    let reviewer = Reviewer::finding(&[off_by_one(&REPRO.replace("./pages", "sh pages"))]);
    equipped(pull.step(), &reviewer)
        .input("adversarial", "true")
        .input("depth", "single")
        .input("prove", "true")
        .run()
        .exits(0);
    let comment = pull.comments().into_iter().find(|comment| comment.thread.is_some()).unwrap().body;
    insta::assert_snapshot!(comment.split_once('\n').unwrap().1);
}
