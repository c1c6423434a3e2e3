//! Sparse checkouts.

use super::*;

#[test]
fn rules_and_changed_files_outside_the_checkout_still_count() {
    let project = Project::empty();
    project.symlink(".claude/skills/shared", "../../rules/shared").commit(&[
        (GATE_FILE, &format!("{NO_TODO}## kept\nfiles: deleted\n")),
        (".claude/CLAUDE.md", &config("{ exclude: [src/vendor/**] }").1),
        ("rules/shared/CHECKS.gate.md", &pattern("no-fixme", "", "regex", "FIXME")),
        ("lib/.claude/checks/lib.gate.md", &pattern("no-hack", "", "regex", "HACK")),
        ("lib/old", "TODO\n"),
        ("src/a", ""),
    ]);
    project.git(&["switch", "-qc", "feature"]);
    project.commit(&[("lib/new", "HACK\n"), ("src/a", "TODO\nFIXME\n"), ("src/vendor/b", "TODO\n")]);
    let places = |way: &[&str]| {
        let mut places = project.review(way).places();
        places.sort();
        places
    };
    project.git(&["sparse-checkout", "set", "src"]);
    for way in WAYS {
        assert_eq!(places(way), ["lib/new:1", "src/a:1", "src/a:2"], "{way:?}");
    }
    project.write("lib/old", "TODO\nTODO\n");
    assert_eq!(places(&[]), ["lib/new:1", "lib/old:2", "src/a:1", "src/a:2"]);

    project.write("lib/old", "TODO\n").git(&["checkout", "--", "."]);
    project.git(&["sparse-checkout", "reapply", "--sparse-index"]);
    assert_eq!(places(&["--head", "HEAD"]), ["lib/new:1", "src/a:1", "src/a:2"]);
}

#[test]
fn a_command_names_a_changed_file_that_is_not_checked_out() {
    let project = Project::with(&[(GATE_FILE, &command("lint", "", "! grep -Hn bad \"$@\"")), ("src/a", "")]);
    project.commit(&[("lib/b", "bad\n"), ("src/a", "good\n")]).git(&["sparse-checkout", "set", "src"]);
    for way in WAYS {
        let outcome = project.review(way).exits(2).outcome("checks#lint");
        assert_contains(&outcome, "`lib/b` is outside the sparse checkout");
        assert_contains(&outcome, "run `git sparse-checkout add lib`");
    }
    project.git(&["sparse-checkout", "add", "lib"]);
    assert_eq!(project.review(&[]).exits(1).places(), ["lib/b:1"]);
}

#[test]
fn a_command_does_not_pass_on_edits_that_git_overlooks() {
    for flag in ["skip-worktree", "assume-unchanged"] {
        let project = Project::with(&[(GATE_FILE, &command("lint", "", "! grep -Hn bad a")), ("a", "")]);
        project.commit(&[("a", "bad\n")]).git(&["update-index", &format!("--{flag}"), "a"]);
        project.write("a", "good\n");
        for way in WAYS {
            assert_contains(&project.review(way).exits(2).outcome("checks#lint"), &format!("--no-{flag}"));
        }
    }
}
