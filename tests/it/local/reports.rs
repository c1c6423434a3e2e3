use serde_json::{Value, json};

use crate::support::*;

fn project() -> Project {
    let logger =
        pattern("use-the-logger", "Console output never reaches our log store.", "ast-grep ts", "console.log($$$A)");
    let project = Project::with(&[
        (GATE_FILE, &[NO_TODO, &command("types-pass", "", "true")].concat()),
        (QUALITY_FILE, &[&logger, "### Fix\n```ts\nlogger.info($$$A)\n```\n", JUDGED].concat()),
        (
            "CLAUDE.md",
            "---\nchecks: { tier: quality, starter: { disable: [tokens, private-keys, focused-tests, conflict-markers] } }\n---\n",
        ),
    ]);
    project.write("src/api.ts", "// TODO: retry\nconsole.log(x);\n");
    project
}

#[test]
fn the_terminal_report_ends_with_the_blockers_and_a_tally() {
    insta::assert_snapshot!(project().tiercel(&["review"]).exits(1).stdout);
}

#[test]
fn colour_is_for_those_who_want_it() {
    let project = project();
    let is_coloured = |variables: &[(&str, &str)]| {
        Run::of(project.command(&["review"]).envs(variables.iter().copied())).stdout.contains('\x1b')
    };
    assert!(is_coloured(&[("CLICOLOR_FORCE", "1")]));
    assert!(!is_coloured(&[("CLICOLOR_FORCE", "1"), ("NO_COLOR", "1")]));
    assert!(!is_coloured(&[]));
}

#[test]
fn the_findings_file_has_the_documented_shape() {
    let project = project();
    project.review(&[]);
    let text = project.read(".claude/reviews/FINDINGS.1.md");
    let date = text.split("Date: ").nth(1).unwrap().split('.').next().unwrap();
    assert!(date.parse::<jiff::civil::Date>().is_ok());
    insta::assert_snapshot!(text.replace(date, "DATE"));
}

#[test]
fn each_run_writes_the_next_file_and_never_reviews_an_earlier_one() {
    let project = project();
    project.review(&["--no-write"]);
    assert!(!project.root.join(".claude/reviews").exists() && !project.root.join(".git/tiercel").exists());

    project.write(".claude/reviews/FINDINGS.9.md", "mine");
    for moved in ["first", "second"] {
        assert_eq!(project.review(&[]).places(), ["src/api.ts:1", "src/api.ts:2"]);
        assert_eq!(project.review(&["--output-dir", "out"]).places(), ["src/api.ts:1", "src/api.ts:2"]);
        std::fs::rename(project.root.join("out"), project.beside(moved)).unwrap();
    }
    assert_eq!(project.read(".claude/reviews/FINDINGS.9.md"), "mine");
    assert!(project.read(".claude/reviews/FINDINGS.11.md").starts_with("# Review Findings — Run 11\n"));
    project.review(&["--output-dir", "out"]);
    assert_eq!(project.review(&["--output-dir", "out"]).places().len(), 2);
}

#[test]
fn the_json_has_the_fixed_fields_and_fits_the_published_schema() {
    let project = project();
    let result = project.review(&[]).exits(1).json();
    let schema: Value = serde_json::from_str(include_str!("../../../schema/result.v1.json")).unwrap();
    jsonschema::validate(&schema, &result).unwrap();

    let pick = |value: &Value, fields: &str| {
        fields.split(' ').map(|field| value.get(field).expect(field).clone()).collect::<Value>()
    };
    let head = project.git(&["rev-parse", "HEAD"]);
    assert_eq!(pick(&result, "schema verdict base head warnings"), json!([1, "blocked", head, head, []]));
    assert_eq!(
        pick(&result["checks"][5], "id tier kind status reason"),
        json!(["checks#no-todo", "gate", "pattern", "fail", ""])
    );
    assert_eq!(
        pick(&result["findings"][0], "check tier path line end_line message suggestion blocking status"),
        json!(["checks#no-todo", "gate", "src/api.ts", 1, 1, "matches `TODO`", null, true, "open"])
    );
}

#[test]
fn text_from_a_diff_cannot_drive_the_terminal_or_a_runner() {
    let project = Project::with(&[(GATE_FILE, &[NO_TODO, &command("x", "", "cat *.txt; false")].concat())]);
    project
        .write("a\n::error::x.txt", "TODO \x1b]0;title\x07 ##[error]x\n::add-mask::y\n")
        .write("long", "é".repeat(50_000) + "TODO");
    let refusal = project.tiercel(&["review", "--format", "none"]).stderr;
    let formats = refusal.split_once("possible values: ").unwrap().1.split_once(']').unwrap().0;
    assert_contains(formats, "markdown");
    for format in formats.split(", ") {
        let output =
            Run::of(project.command(&["review", "--format", format]).env("CLICOLOR_FORCE", "1")).exits(1).stdout;
        assert!(!output.contains("\x1b]") && !output.contains("##["), "{output}");
        assert!(output.lines().all(|line| !line.trim_start().starts_with("::") && line.len() < 2000), "{output}");
    }
}

#[test]
fn a_deleted_file_that_is_only_named_like_a_report_is_reviewed() {
    let project = Project::with(&[(GATE_FILE, "## kept\nfiles: deleted\n"), ("audit/FINDINGS.1.md", "x\n")]);
    project.git(&["rm", "-rq", "audit"]);
    assert_eq!(project.review(&[]).exits(1).places(), ["audit/FINDINGS.1.md:0"]);
}

#[test]
fn where_no_check_runs_the_terminal_says_why() {
    let project = Project::with(&[(GATE_FILE, &pattern("narrow", "paths: src/**", "regex", "TODO")), ("src/a", "")]);
    project.write("b", "TODO\n");
    let reason = "not run: checks#narrow\n  No changed file is in its paths.";
    assert_contains(&project.tiercel(&["review", "--check", "checks#narrow"]).exits(0).stdout, reason);
    assert!(!project.tiercel(&["review"]).exits(0).stdout.contains(reason));
}

#[test]
fn only_a_change_is_said_to_add_an_ignore_comment() {
    let project = Project::with(&[(GATE_FILE, NO_TODO)]);
    project.write("a.sh", "TODO # tiercel-ignore: checks#no-todo the ticket PROJ-482 tracks it\n");
    let says_so = |arguments: &[&str]| project.tiercel(arguments).stdout.contains("This change adds the comment");
    assert!(says_so(&["review"]));
    assert!(!says_so(&["review", "--all"]));
}
