//! The record that a pull request's summary shows for the checks that it adds or edits.

use super::*;

/// A base branch with these checks and `count` further commits, of which every twentieth adds a TODO.
fn world(checks: &str, count: usize) -> World {
    let world = World::with(&[(GATE_FILE, checks)]);
    let text = |number: usize| format!("{} {number}\n", if number % 20 == 1 { "TODO" } else { "fine" });
    world.on_main(|clone| (1..=count).for_each(|number| _ = clone.commit(&[("a", &text(number))])));
    world
}

#[test]
fn a_new_check_is_tried_on_fifty_commits_although_the_checkout_is_shallow() {
    let world = world("", 62);
    let ran = world.clone.beside("ran");
    let added = [NO_TODO, JUDGED, &command("run", "paths: a", &format!("touch {}", ran.display()))].concat();
    let pull = world.open_pr(&[(QUALITY_FILE, &added)]);
    pull.review().exits(0);
    let link = |back: usize| {
        let commit = git(&world.bare, &["rev-parse", &format!("main~{back}")]);
        format!("[`{}`]({}/commit/{commit})", &commit[..7], world.github.clone_url())
    };
    let line = format!(
        "\n- `checks#no-todo` would have stopped 3 of the last 50 commits: {}, {}, {}.\n\n",
        link(1),
        link(21),
        link(41)
    );
    assert_contains(&pull.summary().body, &line);
    assert!(!ran.exists());
    assert_contains(
        &pull.comment("maintainer", &format!("/tiercel override {} {REASON}", pull.head())).summary().body,
        &line,
    );

    pull.push(&[(QUALITY_FILE, JUDGED)]).review();
    assert_lacks(&pull.summary().body, "would have stopped");
}

#[test]
fn an_edited_check_is_tried_as_it_will_be_and_an_untouched_one_is_not() {
    let other = pattern("other", "", "regex", "fine") + "## labelled\non: labels\n### Pattern\n```regex\nwip\n```\n";
    let world = world(&format!("{NO_TODO}{other}"), 3);
    let edited = NO_TODO.replace("TODO", "TODO|fine 2") + &other.replace("wip", "draft");
    let pull = world.open_pr_by("outsider", &[(GATE_FILE, &edited)]);
    pull.after("pull_request").input("publish", pull.review().result_file()).run().exits(0);
    let summary = pull.summary().body;
    assert_contains(&summary, "`checks#no-todo` would have stopped 2 of the last 4 commits");
    assert_contains(&summary, "`checks#labelled` could not be evaluated on any of the last 4 commits.");
    assert_lacks(&summary, "checks#other");
}

#[test]
fn the_record_passes_from_a_job_that_cannot_post_to_the_one_that_does() {
    let pull = world("", 2).open_pr(&[(GATE_FILE, NO_TODO)]);
    let result = pull.step().input("publish", "false").run().exits(0).result_file();
    pull.step().input("publish", result).run().exits(0);
    assert_contains(&pull.summary().body, "would have stopped 1 of the last 3 commits");
}
