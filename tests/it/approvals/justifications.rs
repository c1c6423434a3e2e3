use super::*;

#[test]
fn one_for_deleting_a_file_does_not_cover_another() {
    let files = [("1.sql", "create table a;\n"), ("2.sql", "create table b;\n")];
    let pull = world("## keep\npaths: *.sql\nfiles: deleted\n", &files).open_pr(&[]);
    pull.force_push(|clone| _ = clone.git(&["rm", "-q", "1.sql"])).push(&[]).review().exits(1);
    assert_eq!(pull.comment("writer", &justify("F1")).gate(), "success");
    pull.force_push(|clone| _ = clone.git(&["rm", "-q", "2.sql"])).push(&[files[0]]);
    assert_eq!(pull.review().exits(1).result().places(), ["2.sql:0"]);
}

#[test]
fn one_for_editing_a_protected_file_covers_that_edit_and_no_other() {
    for rule in ["max-files: 0", "files: modified, deleted"] {
        let text = filler("a", 20);
        let project = project(&format!("## frozen\npaths: a\n{rule}\n"), &[("a", &text)]);
        justify_all(project.commit(&[("a", &format!("{text}two\n"))]));
        project.git(&["switch", "-q", "main"]);
        project.commit(&[("a", &format!("main's\n{text}"))]).git(&["rebase", "-q", "main", "feature"]);
        project.review(&[]).exits(0);

        justify_all(project.write("a", project.read("a") + "three\n"));
        project.review(&[]).exits(0);
        project.git(&["rm", "-qf", "a"]);
        project.review(&[]).exits(1);
    }
    let project = project("## closed\npaths: a\nfiles: added\n", &[]);
    justify_all(project.write("a", "one\n"));
    project.write("a", "two\n").review(&[]).exits(0);
}

#[test]
fn one_for_a_fixed_finding_comes_back_only_with_the_same_code() {
    let project = project(NO_TODO, &[]);
    let (first, fixed) = ("fn first\nTODO\nend first\n", "fn first\nend first\n");
    justify_all(project.write("a", first));
    for (back, code) in [(first.to_owned(), 0), (format!("{fixed}fn second\nTODO\nend second\n"), 1)] {
        project.write("a", fixed).review(&[]).exits(0);
        project.write("a", back).review(&[]).exits(code);
    }
    justify_all(&project);
    project.review(&[]).exits(0);
}

#[test]
fn one_for_a_title_or_a_description_does_not_cover_another() {
    let rules =
        "## kind\non: title\n### Require\n```regex\n^fix: \n```\n## why\non: body\n### Require\n```regex\nWhy\n```\n";
    let pull = world(&[rules, &pattern("wip", "on: title", "regex", "WIP")].concat(), &[]).open_pr(&[("a", "a")]);
    let reword = |title: &'static str, body: &'static str| {
        pull.edit(|pull| (pull.title, pull.body) = (title.into(), body.into())).on("edited").run()
    };
    reword("WIP one", "One.").exits(1);
    pull.comment("writer", &justify("F1 F2 F3"));
    reword("WIP one", "One.").exits(0);
    assert_eq!(reword("WIP two", "Two.").exits(1).outputs["blocking"], "3");
    assert_eq!(pull.comment("writer", &justify("F1 F2 F3")).gate(), "success");
}

#[test]
fn one_does_not_pass_to_a_like_file_of_the_base() {
    let settings = filler("setting", 20);
    let pull = world(NO_TODO, &[("staging", &settings), ("production", &settings)])
        .open_pr(&[("staging", &format!("{settings}TODO\n"))]);
    pull.review().exits(1);
    pull.comment("writer", &justify("F1"))
        .push(&[("staging", &settings), ("production", &format!("{settings}TODO\n"))]);
    assert_eq!(pull.review().exits(1).result().places(), ["production:21"]);
    assert_eq!(pull.resolved(), [true, false]);
}

#[test]
fn one_follows_a_file_that_the_base_renames() {
    let text = filler("old", 20);
    let pull = world(NO_TODO, &[("a", &text)]).open_pr(&[("a", &format!("{text}TODO\n"))]);
    pull.review().exits(1);
    pull.comment("writer", &justify("F1")).world.on_main(|clone| {
        clone.git(&["mv", "a", "b"]);
        clone.commit(&[]);
    });
    assert_eq!(pull.through_the_queue(|step| step), "success");
    pull.force_push(|clone| _ = clone.git(&["rebase", "-q", "main"])).review().exits(0);
}

#[test]
fn one_holds_for_the_numbers_of_its_message_but_not_its_positions() {
    let project = project(&command("audit", "", "cat ../said; exit 1"), &[]);
    let say = |text: &str| project.write("../said", format!("lock:1: {text}\n"));
    project.write("lock", "left-pad\n");
    justify_all(say("CVE-2020-1111 severity 2.1, first seen on line 3, in 12 ms"));
    say("CVE-2020-1111 severity 2.1, first seen on line 40, in 7 ms").review(&[]).exits(0);
    for graver in ["CVE-2025-9999 severity 9.8", "CVE-2020-1111 severity 9.8"] {
        say(&format!("{graver}, first seen on line 3, in 12 ms")).review(&[]).exits(1);
    }
}

#[test]
fn an_old_advisory_does_not_make_a_new_one_on_its_line_old() {
    let project = project(
        &command("audit", "scope: new", "sed 's/^/lock:1: /' said; exit 1"),
        &[("lock", "left-pad\n"), ("said", "CVE-2020-1111 has 2 paths\n")],
    );
    project.write("said", "CVE-2020-1111 has 3 paths\n").review(&[]).exits(0);
    project.write("said", "CVE-2025-9999 has 2 paths\n").review(&[]).exits(1);
}

#[test]
fn one_for_a_failure_with_no_place_holds_for_that_working_tree_only() {
    let project = project(&command("tests", "", "false"), &[]);
    justify_all(project.write("a", "one\n"));
    project.review(&[]).exits(0);
    project.write("a", "two\n").review(&[]).exits(1);
}

#[test]
fn one_for_a_size_holds_up_to_that_size() {
    let pull = world("## small\nmax-lines: 5\n", &[]).open_pr(&[("a", &filler("a", 8))]);
    pull.review().exits(1);
    pull.comment("writer", &justify("F1"));
    for lines in [6, 8] {
        pull.push(&[("a", &filler("a", lines))]).review().exits(0);
    }
    pull.push(&[("a", &filler("a", 5006))]).review().exits(1);
    assert_contains(&pull.summary().body, "The justification of F1 by writer no longer holds");
    assert_eq!(pull.comment("writer", "/tiercel help").gate(), "failure");
    assert_eq!(pull.comment("writer", &justify("F1")).gate(), "success");

    pull.delete_comment(pull.summary().id);
    pull.review().exits(0);
    pull.delete_comment(pull.summary().id);
    pull.push(&[("a", &filler("a", 5007))]).review().exits(1);
}

#[test]
fn one_that_is_written_while_the_finding_grows_is_for_what_was_shown() {
    let pull = world("## small\nmax-files: 1\n", &[]).open_pr(&[("a", "a"), ("b", "b")]);
    pull.review().exits(1);
    let racer = pull.push(&[("c", "c")]).clone();
    let justify_unseen = move || drop(racer.write_comment("writer", None, &justify("F1"), None));
    pull.world.github.inject("POST graphql", 1, Fault::Meanwhile(Box::new(justify_unseen)));
    pull.review().exits(1);
}

#[test]
fn one_for_a_label_or_a_missing_companion_does_not_cover_the_next() {
    let pull = world(&[NO_WIP, "## log\npaths: src/**\nwith: CHANGELOG.md\n"].concat(), &[]).open_pr(&[("src/a", "a")]);
    pull.label(&["wip"]).review().exits(1);
    pull.comment("writer", &justify("F1 F2")).push(&[("src/a", "more")]).review().exits(0);
    let run = pull.label(&["wip", "hold"]).push(&[("src/b", "b")]).review().exits(1);
    assert_eq!(run.outputs["blocking"], "2");
}

#[test]
fn one_for_an_advisory_finding_lapses_when_its_check_moves_to_the_gate() {
    let pull = World::with(&[(QUALITY_FILE, NO_TODO), NO_STARTERS]).open_pr(&[("a", "TODO\n")]);
    pull.review().exits(0);
    pull.reply(&pull.threads()[0], "writer", &justify(""));
    pull.world.push_to_main(&[(QUALITY_FILE, ""), (GATE_FILE, NO_TODO)]);
    assert_eq!(pull.through_the_queue(|step| step), "failure");
    pull.review().exits(1);
    assert_eq!(pull.resolved(), [false]);
    assert_eq!(pull.reply(&pull.threads()[0], "writer", &justify("")).gate(), "success");
}

#[test]
fn a_new_base_keeps_one_for_a_line_and_ends_one_for_the_whole_change() {
    let world = world(&[NO_TODO, &command("tests", "", "false")].concat(), &[]);
    branch(&world, "release");
    let pull = world.open_pr(&[("a", "TODO\n")]);
    pull.review().exits(1);
    pull.comment("writer", &justify("F1 F2"));
    assert_eq!(pull.retarget("release").review().exits(1).result().places(), ["-:0"]);
    assert_contains(&pull.summary().body, "it was given against another base branch");
    assert_eq!(pull.comment("writer", &justify("F2")).gate(), "success");
}

#[test]
fn one_for_a_long_match_holds_for_all_of_it() {
    let project = project(&pattern("block", "", "regex", "(?s)BEGIN.*END"), &[]);
    let block = |end: &str| format!("BEGIN\n{}{end}\nEND\n", filler("a", 200));
    justify_all(project.write("a", block("safe")));
    project.write("a", block("unsafe")).review(&[]).exits(1);
}
