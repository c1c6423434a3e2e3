use super::*;

const COMMENT: &str = "# tiercel-ignore: no-todo the parser needs this marker\n";

#[test]
fn an_old_comment_covers_its_own_line_wherever_that_goes_and_no_other() {
    let old = format!("start\n{COMMENT}TODO old\nend\n");
    let heads = [
        ("inserted", format!("start\n{COMMENT}TODO new\nTODO old\nend\n")),
        ("replaced", format!("start\n{COMMENT}TODO new\nend\n")),
        ("copied", format!("{old}{COMMENT}TODO old\n")),
        ("indented", format!("start\n  {COMMENT}  TODO old\nend\n")),
        ("moved", format!("start\nend\n{COMMENT}TODO old\n")),
    ];
    let world = world(NO_TODO, &heads.each_ref().map(|(name, _)| (*name, old.as_str())));
    let pull = world.open_pr(&heads.each_ref().map(|(name, text)| (*name, text.as_str())));
    let result = pull.review().exits(1).result();
    assert_eq!(result.places(), ["copied:6", "inserted:3", "replaced:3"]);
    assert_contains(&result.warnings(), "inserted:2: this ignore comment was written before the finding under it");

    // On a laptop the author's own comment counts, so rewording the old one is the way out.
    assert_eq!(world.clone.review(&[]).exits(1).places(), ["inserted:3", "replaced:3"]);
    let reworded = heads[1].1.replace("needs", "still needs");
    world.clone.write("inserted", &reworded).write("replaced", &reworded).review(&[]).exits(0);
}

#[test]
fn an_old_comment_does_not_cover_what_a_tool_newly_says_of_its_line() {
    let files = [("a", "x = 1 # tiercel-ignore: lint the name is the API's\n"), ("said", "a:1: short name\n")];
    let project = project(&command("lint", "scope: new", "cat said; exit 1"), &files);
    project.write("said", "a:1: short name\na:1: wrong type\n").review(&[]).exits(1);
}

#[test]
fn a_comment_works_in_a_notebook_however_its_json_is_laid_out() {
    let code = [COMMENT, "print(\"TODO 1\")\n", "a(\"TODO 2\") # tiercel-ignore: no-todo it is \"data\"\n", "TODO 3"];
    let notebook = |source| json!({ "cells": [{ "cell_type": "code", "source": source }] });
    let project = project(NO_TODO, &[]);
    project.write("lines.ipynb", format!("{:#}", notebook(json!(code))));
    project.write("string.ipynb", notebook(json!(code[..2].concat())).to_string());
    project.write("misspelt.ipynb", notebook(json!(["x = 1\n", "# tiercel-disable no-todo"])).to_string());
    let run = project.review(&[]).exits(1);
    assert_eq!((run.places(), run.findings("justified").len()), (vec!["lines.ipynb:9".to_owned()], 3));
    assert_contains(&run.warnings(), "misspelt.ipynb:1: `tiercel-disable` has no effect");
}

#[test]
fn a_misspelt_comment_on_a_changed_line_gets_a_warning() {
    let cases = [
        ("# tiercel-ignore: no-tood it has to stay", "did you mean `no-todo`?"),
        ("x // tiercel-ignore: no-todo,other it has to stay", "names `other`, which is no check"),
        ("# tiercel ignore: no-todo it has to stay", "write `tiercel-ignore: ID reason`"),
        ("# tiercel-ignore no-todo it has to stay", "`tiercel-ignore` has no effect"),
        ("/* tiercel-disable-next-line no-todo */", "`tiercel-disable-next-line` has no effect"),
        ("-- Tiercel_Ignore: no-todo it has to stay", "has no effect"),
        ("// tiercel: ignore no-todo", "has no effect"),
        ("# teircel-ignore: no-todo it has to stay", "has no effect"),
        ("# tiercel-ingore: no-todo it has to stay", "has no effect"),
        ("# tiercel-ignore: no-todo it has to stay", ""),
        ("# Tiercel ignores this file", ""),
        ("# tiercel review --staged", ""),
        ("say(\"# tiercel-disable\")", ""),
    ];
    let project = project(NO_TODO, &[("a", "# tiercel-disable\n")]);
    let added: String = cases.iter().map(|(line, _)| format!("{line}\n")).collect();
    let warnings = project.write("a", format!("# tiercel-disable\n{added}")).review(&[]).exits(0).warnings();
    for ((comment, expected), line) in [("", "")].into_iter().chain(cases).zip(1..) {
        let own = warnings.lines().find(|warning| warning.starts_with(&format!("a:{line}:"))).unwrap_or_default();
        assert!(own.contains(expected) && own.is_empty() == expected.is_empty(), "{comment}: {own}");
    }
}

#[test]
#[ignore = "slow"]
fn a_command_on_a_merge_heeds_the_comments_that_the_base_has_now() {
    let lint = command("lint", "", "! grep -Hn BAD *.c | sed 's/BAD.*/ bad call/' | grep .");
    let (text, comment) = (filler("fine", 12), "// tiercel-ignore: lint the old client needs it\n");
    let (bare, ignored) = (format!("{text}BAD();\n"), format!("{text}{comment}BAD();\n"));
    // The file at the branch point, on the base now, and the exit code.
    let cases = [(&text, &ignored, 0), (&bare, &ignored, 0), (&ignored, &bare, 1), (&text, &bare, 1)];
    for (before, now, code) in cases {
        for (name, edits_it) in [("a.c", false), ("a.c", true), ("new.c", false)] {
            let world = world(&lint, &[("a.c", if name == "a.c" { before } else { &text })]);
            let edited = format!("first\n{before}");
            let pull = world.open_pr(&[if edits_it { ("a.c", &edited) } else { ("b.c", "fine\n") }]);
            world.push_to_main(&[(name, now)]);
            assert_eq!(pull.review().run.code, code, "{name} {edits_it}: {before} -> {now}");
        }
    }
}
