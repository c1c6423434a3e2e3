use super::*;

/// The depth of a change that adds files of these lengths.
fn depth_of(project: &Project, lengths: &[usize], arguments: &[&str]) -> String {
    for (index, length) in lengths.iter().enumerate() {
        project.write(format!("src/{index}.txt"), filler(&index.to_string(), *length));
    }
    let reviewer = Reviewer::finding(&[]);
    let depth =
        reviewer.review(project, arguments).exits(0).json()["adversarial"]["depth"].as_str().unwrap().to_owned();
    assert_eq!(reviewer.asked(), usize::from(depth != "skipped"));
    depth
}

#[test]
fn each_size_threshold_holds_on_both_sides() {
    let cases: [(&[usize], &str); 6] = [
        (&[20], "skipped"),
        (&[21], "single"),
        (&[1, 1], "single"),
        (&[40, 30, 30], "single"),
        (&[41, 30, 30], "full"),
        (&[1, 1, 1, 1], "full"),
    ];
    for (lengths, expected) in cases {
        assert_eq!(depth_of(&Project::with(&[]), lengths, &[]), expected, "{lengths:?}");
    }
}

#[test]
fn deleted_lines_count_too() {
    for (before, expected) in [(10, "skipped"), (11, "single")] {
        assert_eq!(depth_of(&Project::with(&[("src/0.txt", &filler("old", before))]), &[10], &[]), expected);
    }
}

#[test]
fn a_trivial_change_is_reported_as_skipped_and_needs_no_model() {
    let project = Project::with(&[]);
    let run = project.write("a.txt", "one\n").review(&["--adversarial"]).exits(0);
    assert_eq!(run.outcome(CHECK), "skipped: The change is trivial: 1 file and 1 line.");
    assert_eq!(hunt(&run), json!(["skipped", 0, false]));
    assert_contains(
        &project.tiercel(&["review", "--adversarial"]).stdout,
        "Adversarial review: skipped. The change is trivial",
    );
}

#[test]
fn the_flag_and_the_configuration_override_size() {
    let under = |settings: &str| {
        Project::with(&[("CLAUDE.md", &format!("---\ntiercel: {{ adversarial: {settings} }}\n---\n"))])
    };
    assert_eq!(depth_of(&Project::with(&[]), &[1], &["--depth", "full"]), "full");
    assert_eq!(depth_of(&Project::with(&[]), &[500], &["--depth", "single"]), "single");
    assert_eq!(depth_of(&under("{ never-trivial: [src/**] }"), &[1], &[]), "single");
    assert_eq!(depth_of(&under("{ never-trivial: [auth/**] }"), &[1], &[]), "skipped");
    assert_eq!(depth_of(&under("{ trivial: { lines: 30 } }"), &[30], &[]), "skipped");
    assert_eq!(depth_of(&under("{ small: { files: 1 } }"), &[1, 1], &[]), "full");
}

#[test]
fn a_small_change_gets_one_pass_for_each_head() {
    let (project, reviewer) = (Project::with(&[]), Reviewer::finding(&[injection()]));
    project.write("app.txt", filler("app", 30));
    let first = reviewer.review(&project, &[]).exits(1);
    reviewer.finds(&[]);
    let again = reviewer.review(project.commit(&[]), &[]).exits(1);
    assert_eq!((reviewer.asked(), &again.json()["findings"]), (1, &first.json()["findings"]));

    let run = reviewer.review(project.write("app.txt", filler("safe", 30)), &[]).exits(0);
    assert_eq!((reviewer.asked(), statuses(&run)), (2, vec!["F1 fixed".into()]));
}

#[test]
fn shrinking_a_change_does_not_shake_off_its_findings() {
    let (project, reviewer) = (large_change(), Reviewer::finding(&[injection()]));
    reviewer.review(&project, &[]).exits(1);
    let run = reviewer.review(project.write("app.txt", filler("app", 5)), &[]).exits(1);
    assert_eq!(hunt(&run), json!(["full", 2, false]));
}

#[test]
fn bad_settings_are_refused_with_their_line() {
    for (settings, complaint) in [
        ("{ max-rounds: 0 }", "above zero"),
        ("{ block: { style: 1 } }", "`block` has no key `style`"),
        ("{ block: { security: some } }", "or `never`"),
        ("{ trivail: {} }", "did you mean `trivial`?"),
        ("{ proof-timeout: soon }", "must be a time"),
    ] {
        configured(settings).review(&["--adversarial"]).refuses(&["CLAUDE.md:3", complaint]);
    }
}

#[test]
fn a_long_diff_is_shown_whole_in_several_requests() {
    let (project, reviewer) = (Project::with(&[]), Reviewer::finding(&[]));
    project.write("a.txt", filler("first", 5000)).write("b.txt", filler("second", 5000));
    reviewer.review(&project, &[]).exits(0);
    let prompts = reviewer.server.prompts();
    assert!(prompts.len() > 1);
    assert_eq!(prompts.concat().matches(" + ").count(), 10_000);
}
