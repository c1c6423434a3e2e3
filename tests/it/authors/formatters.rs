//! Real formatters, from the folder that `SABOTAGE_TOOLS` names. What they give by themselves is the oracle.

use super::*;

/// A file whose old lines are `OLD` and whose new ones are marked with `+`.
struct Case {
    path: &'static str,
    /// The command that rewrites its arguments.
    fix: &'static str,
    /// Commands that only report. One that prints a diff needs no `### Fix`.
    checks: &'static [(&'static str, Needs)],
    text: &'static str,
    /// An old line that is badly formatted, and what the tool makes of it.
    old_fault: (&'static str, &'static str),
}

#[derive(PartialEq)]
enum Needs {
    Fix,
    Nothing,
}

const PRETTIER: Case = Case {
    path: "a.js",
    fix: "prettier --write \"$@\"",
    checks: &[("prettier --check \"$@\"", Needs::Fix)],
    text: "const old = 1;\n+const wide = {alpha:'aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa',beta:'bbbbbbbbbbbbbbbbbbbbbbbbbbbbbb',c:3}\n\
        +\n+\n+function f( a ){\n+return a*2 }\nconst a = 1;\nconst b = 1;\nconst c = 1;\nconst d = 1;\nconst e = 1;\n\
        const g = 1;\nconst h = 1;\n+call(\n+  'é', x=>x\n+)\n+last( )",
    old_fault: ("const old   =   1\n", "const old = 1;\n"),
};

const GOFMT: Case = Case {
    path: "a.go",
    fix: "gofmt -w \"$@\"",
    checks: &[("test -z \"$(gofmt -l \"$@\")\"", Needs::Fix), ("! gofmt -d \"$@\" | grep ''", Needs::Nothing)],
    text: "package a\n\nvar old = 1\n+var  x=[]int{1,2}\n\ntype T struct {\n\tA int\n+\tLongName string\n\tB int\n}\n\n\
        var a = 1\nvar b = 1\nvar c = 1\nvar d = 1\n+func f( ) {\n+if x!=nil {\n+    return   \n+}\n+\n+\n+}\n",
    old_fault: ("var old   =   1\n", "var old = 1\n"),
};

const RUFF_FORMAT: Case = Case {
    path: "a.py",
    fix: "ruff format --no-cache \"$@\"",
    checks: &[
        ("ruff format --no-cache --check \"$@\"", Needs::Fix),
        ("ruff format --no-cache --diff \"$@\"", Needs::Nothing),
    ],
    text: "old = 1\n+x = {  'a':37,'b':42,\n+'c':927}\n+def f(a,):\n+  return a\na = 1\nb = 1\nc = 1\nd = 1\ne = 1\ng = 1\n\
        h = 1\ni = 1\n+y = 'é'   ",
    old_fault: ("old   =   1\n", "old = 1\n"),
};

const RUFF_LINT: Case = Case {
    path: "a.py",
    fix: "ruff check --no-cache --select F,I --fix \"$@\"",
    checks: &[
        ("ruff check --no-cache --select F,I \"$@\"", Needs::Fix),
        ("ruff check --no-cache --select F,I --diff \"$@\"", Needs::Nothing),
    ],
    text: "import os\n+import json\n+import abc\n\nprint(os, \"old\")\n+print(f\"new\", abc)\n",
    old_fault: ("print(os, f\"old\")\n", "print(os, \"old\")\n"),
};

#[test]
#[ignore = "needs the real tools"]
fn suggestions_and_commits_give_what_the_tools_give_on_the_changed_lines() {
    let path = path_with_tools();
    for case in [PRETTIER, GOFMT, RUFF_FORMAT, RUFF_LINT] {
        for (check, needs) in case.checks {
            for has_old_fault in [false, true] {
                try_case(&case, check, needs, has_old_fault, &path);
            }
        }
    }
}

#[test]
#[ignore = "needs the real tools"]
fn ruffs_rule_between_two_hunks_is_no_finding_of_its_own() {
    let old = format!("a=1\n{}b=2\n", "c = 3\n".repeat(12));
    let check = command("format", "paths: a.py\nscope: new", "ruff format --no-cache --check \"$@\"");
    let project = Project::with(&[(GATE_FILE, &check), ("a.py", &old)]);
    let review =
        |line: &str| project.write("a.py", old.clone() + line).review_with(&[("PATH", &path_with_tools())], &[]);
    review("d = 4\n").exits(0);
    assert_eq!(review("d=4\n").exits(1).findings("open").len(), 1);
}

#[test]
#[ignore = "needs the real tools"]
fn ruffs_first_unformatted_line_being_old_does_not_hide_a_new_one() {
    let old = format!("a=1\n{}", "c = 3\n".repeat(12));
    let check = command("format", "paths: a.py\nscope: added", "ruff format --no-cache --check \"$@\"");
    let project = Project::with(&[(GATE_FILE, &check), ("a.py", &old)]);
    for (line, code) in [("d = 4\n", 0), ("d=4\n", 1)] {
        project.write("a.py", old.clone() + line).review_with(&[("PATH", &path_with_tools())], &[]).exits(code);
    }
}

#[test]
#[ignore = "needs the real tools"]
fn a_waiver_of_ruffs_formatting_follows_its_lines_and_covers_no_others_in_any_output_format() {
    let (path, waived) = (path_with_tools(), format!("a=1\n{}", "c = 3\n".repeat(12)));
    for format in ["full", "concise", "github"] {
        let run = format!("ruff format --no-cache --check --output-format {format} \"$@\"");
        let check = command("format", "paths: a.py", &run) + "### Fix\n```sh\nruff format --no-cache \"$@\"\n```\n";
        let pull = World::with(&[(GATE_FILE, &check)]).open_pr(&[("a.py", &waived)]);
        let review = |text: String| pull.push(&[("a.py", &text)]).step().env(&[("PATH", &path)]).run().run.code;
        assert_eq!(review(format!("{waived}d = 4\n")), 1, "{format}");
        pull.comment("writer", &justify("F1"));
        assert_eq!(review(format!("import os\n\n{waived}")), 0, "{format}");
        assert_eq!(review(format!("{waived}d=4\n")), 1, "{format}");
    }
}

fn path_with_tools() -> String {
    let tools = std::fs::canonicalize(std::env::var("SABOTAGE_TOOLS").expect("set SABOTAGE_TOOLS")).unwrap();
    format!("{}/bin:{}", tools.display(), std::env::var("PATH").unwrap())
}

fn try_case(case: &Case, check: &str, needs: &Needs, has_old_fault: bool, path: &str) {
    let (faulty, mended) = case.old_fault;
    let as_it_was = |text: String| if has_old_fault { text.replacen(mended, faulty, 1) } else { text };
    let lines = || case.text.split_inclusive('\n');
    let base = as_it_was(lines().filter(|line| !line.starts_with('+')).collect());
    let head = as_it_was(lines().map(|line| line.strip_prefix('+').unwrap_or(line)).collect());

    let by_itself = Project::empty();
    by_itself.write(case.path, &head);
    let mut tool = cleared("sh");
    tool.args(["-c", case.fix, "sh", case.path]).env("PATH", path).env("HOME", &by_itself.home);
    Run::of(tool.current_dir(&by_itself.root)).exits(0);
    let expected = as_it_was(by_itself.read(case.path));
    assert_ne!(expected, head);

    let fix = if *needs == Needs::Fix { format!("### Fix\n```sh\n{}\n```\n", case.fix) } else { String::new() };
    let rules = command("format", &format!("paths: {}", case.path), check) + &fix;
    let pull = World::with(&[(GATE_FILE, &rules), (case.path, &base)]).open_pr(&[(case.path, &head)]);
    pull.step().env(&[("PATH", path)]).run().exits(1);
    let story = format!("{check}, old fault: {has_old_fault}\n{:#?}", pull.threads());
    assert_eq!(with_suggestions(&pull, case.path), expected, "{story}");
    pull.comment("writer", "/tiercel fix");
    assert_eq!(file_at(&pull, &pull.head(), case.path), expected, "{story}");
}
