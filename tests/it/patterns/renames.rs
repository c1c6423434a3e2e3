//! What a rename makes new for a pattern.

use super::*;

#[test]
fn a_rename_makes_every_line_new_for_the_rules_that_it_brings_a_file_under() {
    let checks = [
        pattern("in-src", "", "ast-grep", "language: js\nfiles: [src/**]\nrule: { pattern: alert($A) }"),
        pattern("typed", "scope: new", "ast-grep ts", "eval($A)"),
        NO_TODO.into(),
    ];
    let code = |label: &str| format!("debugger;\nalert(1);\neval(1); // TODO\n/*\n{}*/\n", filler(label, 20));
    let moves = [
        ("a.txt", "a.js"),
        ("b.txt", "b.js"),
        ("c.js", "src/c.js"),
        ("d.js", "d.ts"),
        ("e.ts", "e.tsx"),
        ("f.js", "g.js"),
    ];
    let project = Project::with(&[(GATE_FILE, &checks.concat())]);
    moves.iter().for_each(|(from, _)| _ = project.write(from, code(&noise(from.as_bytes()[0].into(), 30))));
    project.commit(&[]).write("src/keep", "");
    moves.iter().for_each(|(from, to)| _ = project.git(&["mv", from, to]));
    let run = project.write("b.js", project.read("b.js") + "f();\n").review(&["--base", "HEAD"]);
    assert_eq!(
        found(&run),
        ["debugger-statements a.js:1", "debugger-statements b.js:1", "in-src src/c.js:2", "typed d.ts:3"]
    );
}

#[test]
fn a_file_too_large_to_read_is_no_error_while_it_is_only_renamed() {
    let settings = "---\ntiercel:\n  limits: { source-file: 10000 }\n---\n";
    let project =
        Project::with(&[("CLAUDE.md", settings), ("a.js", &filler("a", 2000)), ("b.txt", &filler("b", 2000))]);
    project.git(&["mv", "a.js", "c.js"]);
    project.git(&["mv", "b.txt", "data"]);
    assert_eq!(project.review(&[]).exits(0).outcome("starter#tokens"), "pass");
    project.git(&["mv", "data", "b.js"]);
    let run = project.review(&[]).exits(2);
    assert_contains(&run.outcome("starter#debugger-statements"), "error: `b.js` is larger");
    assert_eq!(run.outcome("starter#tokens"), "pass");
}
