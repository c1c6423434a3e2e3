//! On a laptop, an approval neither lapses nor gets lost in silence.

use super::*;

fn notices(run: &Run) -> String {
    run.json()["notices"].to_string()
}

#[test]
fn each_lapse_is_explained_once_in_every_format() {
    let project = project(&format!("{NO_TODO}## small\nmax-lines: 1\n"), &[]);
    justify_all(project.write("a", "TODO one\nmore\n"));
    let run = project.write("a", "TODO two\nmore\nmore\n").review(&[]).exits(1);
    assert_contains(&notices(&run), "The justification of F1 by the local user does not cover F3");
    assert_contains(&notices(&run), "The justification of F2 by the local user no longer holds");
    assert_eq!(project.tiercel(&["review"]).stdout.matches("The justification of").count(), 2);

    project.tiercel(&["ledger", "override", REASON]).exits(0);
    let run = project.write("b", "TODO three\n").review(&[]).exits(1);
    assert_contains(&notices(&run), "The override by the local user no longer holds");
}

#[test]
fn the_ledger_follows_a_renamed_branch_and_not_a_copy() {
    let project = project(NO_TODO, &[]);
    justify_all(project.write("a", "TODO\n"));
    project.git(&["branch", "-m", "second"]);
    project.git(&["branch", "-m", "team/third"]);
    project.review(&["--no-write"]).exits(0);
    project.review(&[]).exits(0);
    assert_contains(&project.tiercel(&["ledger", "show"]).stdout, REASON);
    for other in [["branch", "-c", "copy"], ["branch", "-f", "feature"]] {
        project.git(&other);
        project.git(&["switch", "-q", other[2]]);
        project.review(&[]).exits(1);
    }
}

#[test]
fn a_justification_follows_a_file_that_the_base_renames() {
    let text = filler("old", 20);
    for update in ["rebase", "merge"] {
        let project = project(NO_TODO, &[("a", &text)]);
        justify_all(project.commit(&[("a", &format!("{text}TODO\n"))]));
        project.git(&["switch", "-q", "main"]);
        project.git(&["mv", "a", "b"]);
        project.commit(&[]).git(&["switch", "-q", "feature"]);
        project.git(&[update, "-q", "main"]);
        assert_eq!(project.review(&[]).exits(0).findings("justified")[0]["path"], "b");
    }
}
