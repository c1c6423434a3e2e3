//! What stands beside a pattern or a command, and would do nothing or too much.

use super::*;

#[test]
fn a_flag_a_slip_or_a_stray_setting_beside_a_pattern_is_named() {
    let regex = |text: &str| format!("### Pattern\n```regex\n{text}\n```");
    let cases = [
        (format!("ignore-case: true\n{}", regex("a")), 1, "`(?i)todo`"),
        (format!("{}\nflags: i", regex("a")), 5, "`(?i)todo`"),
        (regex("a\nflags: i"), 4, "`(?i)todo`"),
        (format!("severity: error\n{}", regex("a")), 1, "file's name"),
        (format!("language: ts\n{}", regex("a")), 1, "`paths:`"),
        ("### Pattern\n```regex python\na\n```".into(), 2, "`python` after `regex` is ignored"),
        (regex("time.sleep(1)"), 3, r"write `time\.sleep\(1\)`"),
        (regex(r"os\.Exit(1)"), 3, r"write `os\.Exit\(1\)`"),
        (regex("argv[0]"), 3, r"write `argv\[0\]`"),
        (regex("console.log($$$)"), 3, "ast-grep LANGUAGE"),
        (regex("print "), 3, "`[ ]`"),
        ("with: a.md and b.md".into(), 1, "read as one glob"),
        (regex("a") + "\n### Except\nTests may.", 6, "excepts nothing"),
        ("`make a` must pass.\n### Fix\nRun `make b`.".into(), 3, "`make b` is not used by `--fix`"),
        ("### Require\n```regex\na\n```\n### Fix\n```\nb\n```".into(), 6, "no match to replace"),
        (
            format!("### one\n#{}\n#### Except\n```regex\nc\n```\n### two\n#{}", regex("a"), regex("b")),
            7,
            "pattern on line 13",
        ),
        (format!("{}\n### Except\n```regex\nc\n```\n{}", regex("a"), regex("b")), 6, "pattern on line 11"),
    ];
    for ((body, line, part), read) in cases.iter().zip(read(cases.iter().map(|case| case.0.as_str()))) {
        assert_eq!(read.warned_lines(), [*line], "{body}: {read:?}");
        assert_contains(&read.warnings[0].1, part);
    }
    let sound = [
        regex("colou(r)?|gr(a|e)y|v[0-9]|eval()|a\\(b\\)"),
        regex("a") + "\n### Notes\nOld.\n### Except\nTests may.\n```regex\nb\n```",
        "### Pattern\n```ast-grep css\nall: unset\n```".into(),
        "Language: plain English.\nSeverity: depends on the caller.".into(),
    ];
    read(sound.iter().map(String::as_str)).iter().for_each(|read| assert_eq!(read.warnings, []));
}

#[test]
fn what_is_plain_is_used() {
    let rules = [
        pattern("flag", "", "regex i", "todo"),
        pattern("rule", "", "ast-grep js", "rule:\n  pattern: alert($A)"),
        pattern("short", "", "ast-grep js ts", "pattern: confirm($A)\ninside: { kind: if_statement, stopBy: end }"),
        pattern("pair", "", "ast-grep js", "pattern: $V"),
        pattern("sharp", "", "ast-grep c#", "Thread.Sleep($N)"),
        "## either\npaths: *.js\nwith: `a.md` or `b.cs`\n".into(),
    ];
    let project = Project::with(&[(GATE_FILE, &rules.concat())]);
    project.write("a.js", "// TODO\nalert(1);\nconfirm(1);\nif (confirm(1)) f();\nf({ pattern: 1 });\n");
    let run = project.write("b.cs", "Thread.Sleep(1);\n").review(&[]);
    let mut places = run.places();
    places.sort();
    assert_eq!((places.join(" "), run.warnings()), ("a.js:1 a.js:2 a.js:4 a.js:5 b.cs:1".into(), String::new()));
}

#[test]
fn comments_divide_a_fence_of_examples() {
    let rules =
        NO_TODO.to_owned() + "### Examples\n```js\n// Bad: it is never done\nf('TODO');\n\n// Good\nf();\n```\n";
    let project = Project::with(&[(GATE_FILE, &rules)]);
    assert_contains(&project.tiercel(&["test", "--check", "checks"]).exits(0).stdout, "2 of 2 examples passed");
}

#[test]
fn a_list_of_disabled_checks_is_sent_under_its_namespace() {
    let project = Project::with(&[(GATE_FILE, NO_TODO)]);
    let run = project.write("CLAUDE.md", "---\nchecks: { disable: [no-todo] }\n---\n").write("a", "TODO\n").review(&[]);
    run.refuses(&["checks: { checks: { disable: [...] } }"]);
    project.write("CLAUDE.md", "---\nchecks: { checks: { disable: [no-todo] } }\n---\n").review(&[]).exits(0);
}
