//! A merge that is not committed yet.

use super::*;

#[test]
fn what_a_merge_brings_in_from_the_base_is_not_reviewed_and_its_resolution_is() {
    let text = filler("shared", 20);
    let project = Project::with(&[(GATE_FILE, NO_TODO), ("shared", &text)]);
    project.commit(&[("shared", &format!("{text}ours\n"))]).git(&["switch", "-q", "main"]);
    project.commit(&[("theirs", "TODO on main\n"), ("shared", &format!("TODO on main\n{text}"))]);
    project.git(&["switch", "-q", "feature"]);
    project.git(&["merge", "-q", "--no-commit", "main"]);
    let ways: [&[&str]; 3] = [&["--staged"], &[], &["--staged", "--base", "main"]];
    ways.iter().for_each(|way| _ = project.review(way).exits(0));

    project.write("shared", project.read("shared") + "TODO of the merge\n").git(&["add", "-A"]);
    ways.iter().for_each(|way| assert_eq!(project.review(way).places(), ["shared:23"]));

    project.commit(&[]).git(&["switch", "-q", "main"]);
    project.git(&["merge", "-q", "--no-commit", "--no-ff", "feature"]);
    assert_eq!(project.review(&["--staged"]).places(), ["shared:23"], "a branch's own lines are not the base's");
}
