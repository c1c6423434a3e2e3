use super::*;

#[test]
fn one_ends_with_a_new_base_and_can_be_given_again() {
    // With and without the run that answers it.
    for is_answered in [true, false] {
        let world = world(NO_TODO, &[]);
        branch(&world, "stack");
        let pull = world.open_pr(&[("a", "TODO\n")]);
        pull.retarget("stack").review().exits(1);
        let run = pull.write_comment("maintainer", None, &format!("/tiercel override {} {REASON}", pull.head()), None);
        if is_answered {
            run.run().exits(0);
        }
        pull.retarget("main").review().exits(1);
        assert_contains(&pull.summary().body, "The override by maintainer no longer holds");
        assert_eq!(override_head(&pull).gate(), "success");
        pull.review().exits(0);
    }
}

#[test]
fn one_does_not_cover_a_failure_that_only_the_queue_has() {
    // Given after the review, and before it.
    for is_reviewed in [true, false] {
        let pull =
            world(&[NO_TODO, &command("tests", "", "test ! -f clash")].concat(), &[]).open_pr(&[("a", "TODO\n")]);
        if is_reviewed {
            pull.review().exits(1);
        }
        override_head(&pull).review().exits(0);
        assert_eq!(pull.through_the_queue(|step| step), "success");
        pull.world.push_to_main(&[("clash", "")]);
        assert_eq!(pull.through_the_queue(|step| step), "failure");
    }
}

#[test]
fn one_does_not_cover_a_blocker_that_comes_later_on_its_commit() {
    let pull = world(&[NO_TODO, NO_WIP].concat(), &[]).open_pr(&[("a", "TODO\n")]);
    pull.review().exits(1);
    override_head(&pull).label(&["wip"]).on("labeled").run().exits(1);
    pull.delete_comment(pull.summary().id);
    pull.review().exits(1);
    assert_contains(&pull.summary().body, "there is a blocker or an error that it did not see");
    // What it did not see may be justified by itself.
    assert_contains(&pull.comment("writer", &justify("F2")).gate_text(), "success: Overridden");
}

#[test]
fn deleting_a_justification_shuts_the_gate_even_if_the_summary_has_gone() {
    let pull = world(NO_TODO, &[]).open_pr(&[("a", "TODO\n")]);
    pull.review().exits(1);
    let id = pull.comment("writer", &justify("F1")).comments().last().unwrap().id;
    pull.delete_comment(pull.summary().id);
    assert_eq!(pull.comment("outsider", "/tiercel help").gate(), "success");
    pull.delete_comment(id);
    pull.comment_event("deleted", id, false, &justify("F1"), None).run().exits(0);
    assert_contains(&pull.gate_text(), "error: A justification may have been taken back; comment /tiercel review");
}

#[test]
fn one_that_comes_before_the_review_covers_what_that_review_finds() {
    let pull = world(&[NO_TODO, NO_WIP].concat(), &[]).open_pr(&[("a", "TODO\n")]);
    override_head(&pull).review().exits(0);
    pull.review().exits(0);
    pull.label(&["wip"]).on("labeled").run().exits(1);
    assert_eq!(override_head(&pull).gate(), "success");
}

#[test]
fn a_waiver_of_a_failure_with_no_place_does_not_cover_another_on_its_commit() {
    for is_override in [false, true] {
        let script = "echo \"started as $$\"; echo \"$(cat cause 2>/dev/null || echo the mirror is down)\"; exit 1";
        let pull = world(&command("tests", "", script), &[]).open_pr(&[("a", "a\n")]);
        pull.review().exits(1);
        if is_override {
            override_head(&pull)
        } else {
            pull.comment("writer", &justify("F1"))
        };
        pull.review().exits(0);
        assert_eq!(pull.through_the_queue(|step| step), "success");
        pull.world.push_to_main(&[("cause", "the schema does not load\n")]);
        assert_eq!(pull.through_the_queue(|step| step), "failure");
        pull.on("labeled").run().exits(1);
    }
}

#[test]
fn one_with_no_summary_at_hand_covers_what_the_review_had_found() {
    for text in ["a\n", "TODO\n"] {
        let pull = world(&[NO_TODO, NO_WIP].concat(), &[]).open_pr(&[("a", text)]);
        pull.review();
        pull.summaries().iter().for_each(|summary| pull.delete_comment(summary.id));
        override_head(&pull).review().exits(0);
        assert_eq!(pull.through_the_queue(|step| step), "success");

        pull.push(&[("b", "b\n")]).review();
        pull.summaries().iter().for_each(|summary| pull.delete_comment(summary.id));
        override_head(&pull).label(&["wip"]).on("labeled").run().exits(1);
    }
}

#[test]
fn one_does_not_cover_a_rule_that_the_base_has_gained_since_the_review() {
    let pull = world(NO_TODO, &[]).open_pr(&[("a", "TODO\n")]);
    pull.review().exits(1);
    pull.world.push_to_main(&[(GATE_FILE, &[NO_TODO, "## small\nmax-lines: 0\n"].concat())]);
    pull.write_comment("maintainer", None, &format!("/tiercel override {} {REASON}", pull.head()), None).run();
    assert_eq!(pull.gate(), "failure");
    assert_eq!(override_head(&pull).gate(), "success");
}
