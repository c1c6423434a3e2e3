//! A regular expression in another tool's spelling is used, or gets a warning.

use super::*;

/// Each case is an expression, and the text of a file that only its check reads.
fn review(cases: &[(&str, &str)]) -> Run {
    let check = |(index, (text, _)): (usize, &(&str, &str))| {
        pattern(&format!("r{index:02}"), &format!("paths: f{index}"), "regex", text)
    };
    let project = Project::with(&[(GATE_FILE, &cases.iter().enumerate().map(check).collect::<String>())]);
    cases.iter().enumerate().for_each(|(index, (_, text))| _ = project.write(format!("f{index}"), text));
    project.review(&[])
}

#[test]
fn where_the_meaning_is_plain_it_is_used() {
    let cases = [
        ("/todo/i", "a\nTODO\n"),
        (r"/console\.log\(/g", "a\nconsole.log(1)\n"),
        ("/^import/", "a import\nimport a\n"),
        (r#""\bTODO\b""#, "a\nTODO\n"),
        (r"r'print\('", "a\nprint(1)\n"),
        ("`^a$`", "ab\na\n"),
        (r"$_GET\[", "a\nf($_GET['a'])\n"),
        (r"a[^\n]*\nb", "c\r\nab\r\nb\r\n"),
        ("/tmp/", "a\ncd /tmp/a\n"),
        ("/src/ui", "src\n/src/ui\n"),
        ("\"latest\"", "a\n\"a\": \"latest\"\n"),
        (r#""[a-z]+""#, "a\n\"a\"\n"),
        (r"[$a]b$", "ab \n$b\n"),
        (r"/\*.*\*/", "* a *\n/* a */\n"),
    ];
    let run = review(&cases);
    let expected: Vec<_> = (0..cases.len()).map(|index| format!("r{index:02} f{index}:2")).collect();
    assert_eq!((found(&run), run.warnings()), (expected, String::new()));
}

#[test]
fn a_doubt_is_raised_where_it_makes_a_difference() {
    let cases = [
        ("/debugger/", "debugger;\n"),
        ("'TODO'", "// TODO\n"),
        (r"\\bTODO\\b", "// TODO\n"),
        (r"TODO\|FIXME", "// FIXME\n"),
        ("TODO  # file a ticket", "// TODO\n"),
        (r"^\+.*log", "log(1)\n"),
        ("debugger | log", "log(1)\n"),
        (r"a\.\(log\|warn\)", "a.log(1)\n"),
        (r"\/tmp/", "tmp\n"),
    ];
    let warnings = review(&cases).exits(0).warnings();
    assert_eq!(warnings.lines().count(), 8, "{warnings}");
    for (index, meant) in
        ["debugger", "TODO", r"\bTODO\b", "TODO|FIXME", "TODO", "^.*log", "debugger|log", r"a\.(log|warn)"]
            .iter()
            .enumerate()
    {
        let warning = warnings.lines().find(|line| line.contains(&format!("team.gate.md:{}:", index * 6 + 5))).unwrap();
        assert_contains(warning, &format!("write `{meant}`"));
        assert_contains(warning, &format!("f{index}:1 would then match"));
    }
}

#[test]
fn slashes_around_an_expression_for_a_commits_message_are_always_doubtful() {
    let project = Project::with(&[(GATE_FILE, &pattern("a", "on: commits", "regex", "/WIP/"))]);
    let warnings = project.commit(&[("a", "")]).review(&[]).exits(0).warnings();
    assert_contains(&warnings, "team.gate.md:5: the slashes are matched as written; write `WIP`");
}
