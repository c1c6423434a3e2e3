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
