//! A pass vouches only for the rules and the base that it was earned on.

use super::*;

#[test]
fn a_rule_that_the_base_gains_is_not_vouched_for_by_a_label_or_in_the_queue() {
    for (rule, gate) in [("## small\nmax-lines: 1\n", "failure"), ("## polite\nAn error is polite.\n", "error")] {
        let pull = world(JUDGED, &[]).open_pr(&[("a", "one\ntwo\n")]);
        pull.step().env(&content_model().variables()).run().exits(0);
        pull.world.push_to_main(&[(GATE_FILE, &[JUDGED, rule].concat())]);
        assert_eq!(pull.through_the_queue(|step| step), gate);
        pull.on("labeled").run();
        assert_eq!(pull.gate(), gate);
    }
}

#[test]
fn a_command_is_not_vouched_for_once_the_base_has_changed_it() {
    let pull = world(&command("tests", "", "true"), &[]).open_pr(&[("a", "a\n")]);
    pull.review().exits(0);
    pull.world.push_to_main(&[(GATE_FILE, &command("tests", "", "false"))]);
    pull.write_comment("writer", None, "/tiercel review", Some("main")).run().exits(2);
    pull.review().exits(1);
}

#[test]
fn a_pass_that_was_waived_or_made_for_a_push_vouches_for_nothing() {
    let world = world(JUDGED, &[]);
    let waived = world.open_pr(&[("a", "one\n")]);
    waived.review().exits(2);
    let id = override_head(&waived).comments().iter().find(|comment| comment.author == "maintainer").unwrap().id;
    [id, waived.summary().id].into_iter().for_each(|id| waived.delete_comment(id));
    waived.on("labeled").run().exits(2);

    let pushed = world.open_pr(&[("b", "one\n")]);
    let pulls = std::mem::take(&mut world.github.state().pulls);
    let head = world.clone.git(&["rev-parse", "feature/2"]);
    let push = json!({ "ref": "refs/heads/feature/2", "before": "0".repeat(40), "after": head });
    world.step("push", push, Some(&head)).env(&content_model().variables()).run().exits(0);
    world.github.state().pulls = pulls;
    assert_eq!(pushed.gate(), "success");
    pushed.on("labeled").run().exits(2);
}

#[test]
fn a_baseline_that_a_check_has_edited_or_planted_is_not_used() {
    let lint = command("lint", "scope: new", "echo run >> \"$RUNS\"; ! grep -Hn BAD a");
    let project = project(&lint, &[("a", "BAD old\n")]);
    let (cache, runs) = (project.beside("cache"), project.beside("runs"));
    let review = |key: &str, arguments: &[&str]| {
        let variables = [
            ("TIERCEL_CACHE_DIR", cache.to_str().unwrap()),
            ("RUNS", runs.to_str().unwrap()),
            ("TIERCEL_CACHE_KEY", key),
        ];
        project.review_with(&variables, arguments)
    };
    let entries =
        || Vec::from_iter(std::fs::read_dir(cache.join("baselines-v3")).unwrap().map(|entry| entry.unwrap().path()));
    project.commit(&[("a", "BAD old\nBAD new\n")]);
    review("secret", &[]).exits(1);
    review("secret", &[]).exits(1);
    assert_eq!(project.read("../runs").lines().count(), 3, "the base is run once");

    // The entry for a base that already has the new line, under the name of the real base's.
    let real = entries().remove(0);
    project.write("b", "b");
    review("secret", &["--base", "HEAD"]).exits(0);
    let planted = std::fs::read_to_string(entries().iter().find(|entry| **entry != real).unwrap()).unwrap();
    let seal = std::fs::read_to_string(&real).unwrap().lines().next().unwrap().to_owned();
    for forged in [planted.clone(), format!("{seal}\n{}", planted.split_once('\n').unwrap().1)] {
        std::fs::write(&real, forged).unwrap();
        review("secret", &[]).exits(1);
    }
    review("another", &[]).exits(1);
    assert_eq!(entries().len(), 3);
}
