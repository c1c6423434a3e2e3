//! A queued or pushed commit gets from its pull requests only what their reviews have seen.

use serde_json::json;

use super::*;

fn tip(world: &World) -> String {
    git(&world.bare, &["rev-parse", "main"])
}

/// Merges a pull request with this option of `git merge`.
fn land(pull: &Pull, how: &str) {
    pull.world.on_main(|clone| {
        clone.git(&["merge", "-q", how, "--no-commit", &pull.state().branch]);
        if how != "--ff-only" {
            clone.git(&["commit", "-qm", "Land it"]);
        }
    });
    let merge = tip(&pull.world);
    pull.edit(|pull| pull.merged_as = Some(merge));
}

fn push_since(world: &World, before: &str) -> Step {
    let after = tip(world);
    world.step("push", json!({ "ref": "refs/heads/main", "before": before, "after": after }), Some(&after))
}

#[test]
#[ignore = "slow"]
fn one_push_that_lands_several_pull_requests_keeps_the_waivers_and_judgments_of_each() {
    let size = "## small\nmax-lines: 1\n";
    for (how, is_split) in [("--no-ff", false), ("--squash", true)] {
        let world = World::with(&[(GATE_FILE, &[NO_TODO, JUDGED, size].concat())]);
        let model = ModelServer::finding(json!([]));
        let pulls = [("a", "TODO one\n"), ("b", "TODO two\n"), ("c", "TODO three\n"), ("d", "fine\n")]
            .map(|file| world.open_pr(&[file]));
        pulls.iter().for_each(|pull| drop(pull.step().env(&model.variables()).run()));
        pulls[0].comment("writer", &justify("F1"));
        pulls[1].comment("maintainer", &format!("/tiercel override {} {REASON}", pulls[1].head()));
        let before = tip(&world);
        let gate = || {
            let mut step = push_since(&world, &before);
            if is_split {
                let result = push_since(&world, &before).input("publish", "false").run().result_file();
                step = step.input("publish", result);
            }
            step.run();
            world.gate_of(&tip(&world))
        };
        [0, 1, 3].into_iter().for_each(|index| land(&pulls[index], how));
        assert_contains(&gate(), "success");
        land(&pulls[2], how);
        assert_contains(&gate(), "failure: Blocked by 2 findings");
    }
}

#[test]
fn a_commit_that_no_review_has_seen_is_judged_although_a_pull_request_lands_with_it() {
    for comes_first in [true, false] {
        let world = World::with(&[(GATE_FILE, &[NO_TODO, JUDGED].concat()), ("a", &filler("a", 20))]);
        let model = ModelServer::replying(|prompt| {
            verdict(if prompt.contains("raise") { &[("checks#kind-errors", "a", "raise")] } else { &[] })
        });
        let pull = world.open_pr(&[("a", &format!("{}TODO\n", filler("a", 20)))]);
        pull.step().env(&model.variables()).run().exits(1);
        pull.comment("writer", &justify("F1"));
        let before = tip(&world);
        let edit = || world.on_main(|clone| _ = clone.commit(&[("a", &format!("raise\n{}", clone.read("a")))]));
        if comes_first {
            edit();
        }
        land(&pull, "--squash");
        if !comes_first {
            edit();
        }
        let pushed = push_since(&world, &before).env(&model.variables()).run().exits(1).result();
        assert_eq!((pushed.findings("open").len(), pushed.findings("justified").len()), (1, 1));
    }
}

#[test]
#[ignore = "slow"]
fn a_pull_request_has_not_seen_the_commits_that_it_branched_from() {
    for how in ["--squash", "--no-ff", "--ff-only"] {
        let world = World::with(&[(GATE_FILE, JUDGED)]);
        let before = tip(&world);
        let fork_point = tip(world.push_to_main(&[("a", "unseen\n")]));
        let pull = world.open_pr(&[("a", "unseen\nseen\n")]);
        pull.push(&[("b", "b\n")]).step().env(&ModelServer::finding(json!([])).variables()).run().exits(0);
        land(&pull, how);
        push_since(&world, &fork_point).run().exits(0);
        assert_contains(&push_since(&world, &before).run().exits(2).result().outcome("checks#kind-errors"), "No model");
    }
}

#[test]
fn a_pushs_pass_does_not_vouch_for_a_pull_request_from_that_branch() {
    let world = World::with(&[(GATE_FILE, JUDGED)]);
    world.clone.git(&["push", "-q", "origin", "main:refs/heads/release"]);
    let model = ModelServer::replying(|prompt| {
        verdict(if prompt.contains("raise") { &[("checks#kind-errors", "a", "raise")] } else { &[] })
    });
    let before = tip(world.push_to_main(&[("a", &format!("raise\n{}", filler("a", 400)))]));
    world.push_to_main(&[("b", "fine\n")]);
    push_since(&world, &before).env(&model.variables()).run().exits(0);

    let pull = world.open_pr(&[]);
    pull.force_push(|clone| _ = clone.git(&["reset", "-q", "--hard", "main"]))
        .edit(|pull| pull.base = "release".into());
    pull.on("labeled").env(&model.variables()).run().exits(1);
}

#[test]
fn an_exemption_covers_a_push_only_if_all_of_it_has_passed() {
    let world = World::with(&[(GATE_FILE, &pattern("no-todo", "unless: label:skip", "regex", "TODO"))]);
    let open = |name: &str, text: &str, labels: &[&str]| {
        let pull = world.open_pr(&[(name, text)]);
        pull.label(labels).review();
        pull
    };
    let before = tip(&world);
    land(&open("a", "TODO one\n", &["skip"]), "--squash");
    land(&open("b", "fine\n", &[]), "--squash");
    push_since(&world, &before).run().exits(0);

    for is_direct in [true, false] {
        let (before, name) = (tip(&world), is_direct.to_string());
        if is_direct {
            world.push_to_main(&[(&name, "TODO\n")]);
        } else {
            land(&open(&name, "TODO\n", &[]), "--squash");
        }
        land(&open(&format!("{name}-clean"), "fine\n", &["skip"]), "--squash");
        assert_eq!(push_since(&world, &before).run().exits(1).result().places(), [format!("{name}:1")]);
    }
}

#[test]
fn a_rule_on_commits_reads_the_pull_requests_own_and_not_their_squash() {
    for (forbidden, code) in [("Land it", 0), ("wip", 1)] {
        let world = World::with(&[]);
        let pull = world.open_pr(&[("a", "a\n")]);
        pull.force_push(|clone| _ = clone.git(&["commit", "-q", "--amend", "-m", "wip"])).review().exits(0);
        let before = tip(world.push_to_main(&[(GATE_FILE, &pattern("subject", "on: commits", "regex", forbidden))]));
        land(&pull, "--squash");
        push_since(&world, &before).run().exits(code);
    }
}

#[test]
fn a_rule_about_the_pull_request_holds_although_part_of_it_has_landed_first() {
    let rules = "## version\npaths: src/**\nwith: /VERSION\nunless: label:internal\n\n## small\nmax-lines: 40\n";
    let world = World::with(&[(GATE_FILE, rules), ("VERSION", "1\n")]);
    let pull = world.open_pr(&[("src/a", "a\n"), ("VERSION", "2\n")]);
    pull.review().exits(0);
    world.push_to_main(&[("VERSION", "2\n")]);
    assert_eq!(pull.through_the_queue(|step| step), "success");
}
