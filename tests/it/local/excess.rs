//! Input that is far too large or too deep, under a cap on memory and processor time.

use crate::support::*;

fn capped(project: &Project) -> Run {
    let script = "ulimit -d 1000000 && ulimit -t 60 && exec \"$0\" review --format json";
    Run::of(
        cleared("sh")
            .args(["-c", script, env!("CARGO_BIN_EXE_tiercel")])
            .current_dir(&project.root)
            .env("HOME", &project.home),
    )
}

#[test]
fn a_five_megabyte_line_and_a_million_lines_are_reviewed_and_a_larger_file_is_named() {
    let project = Project::with(&[(GATE_FILE, NO_TODO)]);
    project
        .write("line.js", "a(1);".repeat(1 << 20) + "TODO")
        .write("lines.py", "x = 1\n".repeat(1_000_000) + "TODO\n");
    let run = capped(project.write("more", "y\n".repeat(6 << 20))).exits(1);
    assert_eq!(run.places(), ["line.js:1", "lines.py:1000001"]);
    assert_contains(&run.outcome("checks#no-todo"), "`more` is larger than 10 MB");
}

#[test]
#[ignore = "slow"]
fn aliases_that_expand_without_end_are_refused_wherever_yaml_is_read() {
    let level = |number: usize| format!("a{number}: &a{number} [{}]\n", vec![format!("*a{}", number - 1); 9].join(","));
    let bomb = format!("a0: &a0 [x]\n{}", (1..30).map(level).collect::<String>());
    let front_matter = format!("---\n{bomb}---\n## a\nb\n");
    let in_a_rule = pattern(
        "a",
        "",
        "ast-grep",
        &format!("language: js\nrule: {{ pattern: a }}\nmetadata:\n  {}", bomb.replace('\n', "\n  ")),
    );
    for (path, text) in
        [("CLAUDE.md", &front_matter), (GATE_FILE, &front_matter), (GATE_FILE, &in_a_rule), (".coderabbit.yaml", &bomb)]
    {
        let project =
            Project::with(&[(".claude/CLAUDE.md", "---\ntiercel: { import: coderabbit }\n---\n"), (path, text)]);
        capped(&project).refuses(&[path]);
    }
}

#[test]
fn markdown_and_code_nested_ten_thousand_deep_are_read() {
    let deep = [">".repeat(10_000), "- ".repeat(10_000), "*a **b ".repeat(5000), "[".repeat(10_000)].join(" a\n\n");
    let project = Project::with(&[(GATE_FILE, &(pattern("deep", &deep, "ast-grep js", "eval($A)")))]);
    project.write("a.js", format!("{}eval(1){}", "(".repeat(10_000), ")".repeat(10_000)));
    assert_eq!(capped(&project).exits(1).places(), ["a.js:1"]);
}

#[test]
fn a_command_that_prints_for_ever_is_stopped() {
    let project = Project::with(&[(GATE_FILE, &command("a", "", "yes || true"))]);
    assert_contains(&capped(project.write("a", "")).exits(2).outcome("checks#a"), "prints without end");
}
