//! What stands beside a pattern or a command, and would do nothing or too much.

use super::*;

#[test]
fn a_flag_a_slip_or_a_stray_setting_beside_a_pattern_is_named() {
    let regex = |text: &str| format!("### Pattern\n```regex\n{text}\n```");
    let run = |script: &str| format!("### Run\n```sh\n{script}\n```");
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
        ("### Pattern (case-insensitive)\n```regex\nA\n```".into(), 1, "`(?i)todo`"),
        (regex("zzz") + "\n### No console.log\nNever call console.log.", 6, "no model judges"),
        (run("make a") + "\n### Rules\n- Never use console.log in src.", 6, "no model judges"),
        (run("make a") + "\nThere must be no console.log.", 5, "no model judges"),
        (run("make a") + "\nThen `npm test`.", 5, "`npm test` is not run"),
        (run("make a") + "\nand `npm run build`", 5, "`npm run build` is not run"),
        ("`make a` must succeed and print `OK`.".into(), 1, "\"and print `OK`\" is not checked"),
        (run("for f in $CHANGED_FILES; do eslint $f; done"), 3, "sets this variable"),
        (run("! grep -n console.log $1"), 3, "`$1` is empty"),
        (run("git diff --cached --name-only | xargs -r eslint"), 3, "not yet committed"),
        (run("if grep -rn TODO src; then echo bad; fi"), 3, "only prints a message"),
        (run("npm test || echo failed"), 3, "only prints a message"),
        (run("npm test &\nmake a"), 3, "nothing waits"),
        ("paths: *.ts,js".into(), 1, "`js` is read as a whole name"),
        ("paths: *.ts, *.tsx?".into(), 1, "not as a regular expression"),
        ("paths: src/*.ts\n### Pattern\n```ast-grep py\nf()\n```".into(), 0, "hold no such file"),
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
        run("! grep -r console.log src") + "\nThere must be no console.log. It must not be skipped.",
        run("make a") + "\nThere must be no errors.\n### Why\nUsers must never see a crash.",
        run(
            "npm start &\nfiles=$(ls)\nf() { lint $1 $files $CONFIG_FILE; }\ngit add -A\ngit diff --cached --exit-code",
        ),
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

#[test]
fn settings_in_another_tools_file_and_checks_among_the_sources_are_named() {
    let files = [
        ("pyproject.toml", "[project]\n[tool.tiercel]\nfail-on = 'quality'\n"),
        ("package.json", "{ \"tiercel\": { \"fail-on\": \"quality\" } }"),
        (".claude/checks/config.yml", "fail-on: quality\n"),
        ("src/CHECKS.gate.md", NO_TODO),
        ("Cargo.toml", "[dependencies.tiercel]\n"),
        (".claude/checks/lint.yml", "rules: {}\n"),
    ];
    let warnings = Project::with(&files).write("src/a", "a\n").review(&[]).warnings();
    assert_eq!(files.map(|(path, _)| warnings.contains(path)), [true, true, true, true, false, false], "{warnings}");
}
