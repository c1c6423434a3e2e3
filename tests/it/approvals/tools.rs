//! What an approval of a tool's finding holds for.

use super::*;

/// The files that have an open finding.
fn open_files(run: &Run) -> Vec<String> {
    let mut files: Vec<_> = run.places().iter().map(|place| place.split(':').next().unwrap().to_owned()).collect();
    files.sort();
    files
}

#[test]
fn a_number_that_matters_ends_a_justification_and_a_position_or_jitter_does_not() {
    let cases = [
        ("took 120ms, budget 100ms", "took 9000ms, budget 100ms", false),
        ("startup is 1.5s", "startup is 40.5s", false),
        ("too slow (120 ms)", "too slow (900 ms)", false),
        ("opens port 8080", "opens port 22", false),
        ("binds 0.0.0.0:8080", "binds 0.0.0.0:22", false),
        ("calls db.internal:5432", "calls db.internal:23", false),
        ("calls http://example.sh:80", "calls http://example.sh:81", false),
        ("publishes 8080:80", "publishes 22:22", false),
        ("lines 10-12 are not covered", "lines 10-900 are not covered", false),
        ("duplicate of b.go:3-9", "duplicate of b.go:3-90", false),
        ("too many lines: 510", "too many lines: 9000", false),
        ("mode is 0x1a4", "mode is 0x1ff", false),
        ("took 120ms, budget 100ms", "took 124ms, budget 100ms", true),
        ("took 120ms, budget 100ms", "took 101ms, budget 100ms", true),
        ("is unused (2 ms)", "is unused (90 ms)", true),
        ("lines 10-12 are not covered", "lines 20-22 are not covered", true),
        ("declared at src/b.py:3:4", "declared at src/b.py:30:8", true),
        ("at 0x7f00aa10, pid 41, 10:00:01", "at 0x7f11aa99, pid 77, 11:30:07", true),
    ];
    let project = project(&command("audit", "", "cat ../said; exit 1"), &[]);
    let say = |side: usize| {
        let line =
            |(number, case): (usize, &(&str, &str, bool))| format!("f{number:02}:1: {}\n", [case.0, case.1][side]);
        project.write("../said", cases.iter().enumerate().map(line).collect::<String>())
    };
    (0..cases.len()).for_each(|number| _ = project.write(format!("f{number:02}"), "text\n"));
    justify_all(say(0));
    let lapsed: Vec<_> = (0..cases.len()).filter(|&it| !cases[it].2).map(|number| format!("f{number:02}")).collect();
    assert_eq!(open_files(&say(1).review(&[])), lapsed);
}

#[test]
fn an_approval_covers_the_whole_statement_and_not_the_block_that_it_opens() {
    let cases = [
        ("a.py", "run(\n    'ls',\n    shell=OLD,\n)\n", false),
        ("b.js", "const run = {\n  shell: OLD,\n};\n", false),
        ("c.js", "run()\n  .shell(OLD);\n", false),
        ("d.sh", "run \\\n  --shell OLD\n", false),
        ("e.py", "run('''\nSELECT OLD\n''')\n", false),
        ("f.py", "run(\n    'ls',\n    DROPPED,\n)\n", false),
        ("g.py", "run(')')\nnext(OLD)\n", true),
        ("h.py", "def run(a):\n    return OLD\n", true),
        ("i.js", "function run(a) {\n  return OLD;\n}\n", true),
        ("j.go", "func run(a int) error {\n\treturn OLD\n}\n", true),
    ];
    let rule = command("lint", "", "grep -n 'run' *.* | sed 's/\\(:[0-9]*\\):.*/\\1: risky/'; exit 1");
    let lapsed: Vec<_> = cases.iter().filter(|case| !case.2).map(|case| case.0).collect();
    for comment in ["", "# tiercel-ignore: lint the input is a constant\n"] {
        let project = Project::empty();
        cases.iter().for_each(|(name, text, _)| _ = project.write(name, format!("{comment}{text}")));
        project.commit(&[(GATE_FILE, &rule), NO_STARTERS]).git(&["switch", "-qc", "feature"]);
        project.write("other", "x\n");
        if comment.is_empty() {
            justify_all(&project);
        }
        project.review(&[]).exits(0);
        for (name, text, _) in cases {
            project.write(name, format!("\n{comment}{}", text.replace("OLD", "NEW").replace("    DROPPED,\n", "")));
        }
        assert_eq!(open_files(&project.review(&[])), lapsed, "{comment}");
    }
}

#[test]
fn an_old_comment_covers_only_what_the_tool_said_of_the_base_under_any_scope() {
    let line = "x = 1 # tiercel-ignore: lint the name is the API's\n";
    for scope in ["", "scope: file"] {
        let project =
            project(&command("lint", scope, "cat said; exit 1"), &[("a", line), ("said", "a:1: short name\n")]);
        project.write("a", format!("\n{line}")).write("said", "a:2: short name\n").review(&[]).exits(0);
        let run = project.write("said", "a:2: short name\na:2: wrong type\n").review(&[]).exits(1);
        assert_eq!((run.findings("open").len(), &run.findings("open")[0]["message"]), (1, &json!("wrong type")));
        project.write("a", format!("\n{}", line.replace("name is", "name and type are"))).review(&[]).exits(0);
    }

    let project = project(&command("lint", "", "cat ../said; exit 1"), &[("a", line)]);
    let run = project.write("../said", "a:1: short name\n").write("b", "x\n").review(&[]).exits(0);
    assert_contains(&run.warnings(), "its old ignore comments are taken on trust");
}
