//! Check files as people write them, and an issue's criteria.

use serde_json::{Value, json};

use crate::support::*;

const CLEAN: &str = "## One\nNo chores.\n### Pattern\n```regex\nTODO\n```\n### Correct\n```\ndone\n```\n### Incorrect\n```\nTODO\n```\n## Two\n`make` must pass.\n";

fn read(content: &[u8]) -> Value {
    let project = Project::with(&[("a", "")]);
    project.write(GATE_FILE, content);
    let checks: Vec<_> = project
        .checks()
        .iter()
        .map(|check| json!([check["id"], check["kind"], check["description"], check["command"]]))
        .collect();
    let tested = project.tiercel(&["test", "--format", "json", "--check", "checks"]).exits(0);
    json!([
        checks,
        tested.json()["examples"].as_array().unwrap().iter().map(|example| &example["incorrect"]).collect::<Vec<_>>(),
        tested.stderr
    ])
}

#[test]
fn every_ordinary_spelling_gives_the_clean_files_checks() {
    let clean = read(CLEAN.as_bytes());
    assert_eq!(
        clean,
        json!([
            [["checks#one", "pattern", "No chores.", null], ["checks#two", "command", "`make` must pass.", "make"]],
            [false, true],
            ""
        ])
    );
    let labelled = |good, bad| CLEAN.replace("### Correct", good).replace("### Incorrect", bad);
    let spellings = [
        format!("---\nowner: me\n---\n# Our rules\n\nRead these first.\n\n{CLEAN}"),
        CLEAN.replace("## Two", "---\n## Two") + "---\n",
        CLEAN.replace("## One", "One\n---").replace("## Two", "\nTwo\n---"),
        CLEAN.replace("## One", "## 🚀 `one`"),
        CLEAN.replace("No chores.", "ref: docs/style.md\nNo chores."),
        labelled("### Good", "### Bad"),
        labelled("### Do", "### Don’t"),
        labelled("✅", "❌"),
        labelled("## Good", "## Bad"),
        labelled("### 1. A sub-rule\n#### Correct\n| a |\n|---|\n| b |\n", "#### Incorrect\nNot this:"),
        CLEAN.replace("```\ndone\n```", "```markdown\n## Not a check\n```js\ndone\n```\n## Nor this\n```"),
        format!("\u{feff}{}", CLEAN.replace('\n', "\r\n")),
    ];
    for spelling in spellings {
        assert_eq!(read(spelling.as_bytes()), clean, "{spelling}");
    }
    assert_eq!(read(&format!("\u{feff}{CLEAN}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()), clean);
}

#[test]
fn slips_that_would_silence_a_check_each_get_a_warning() {
    let project = Project::with(&[
        (".claude/checks/a.md", "## open\n```js\ncode\n\n## swallowed\n```js\ncode\n```\n"),
        (".claude/checks/b.gaet.md", "## 日本語\npaths: scr/**\nBe kind.\n## fine\npaths: src/deep/*.rs\nBe kind.\n"),
        ("src/deep/a.rs", ""),
    ]);
    let warnings = project.write("a", "one\n").review(&[]).exits(0).warnings();
    for warning in
        ["a.md:2: this fence is never closed", "did you mean `gate`", "`checks#日本語` (scr/**) match no file"]
    {
        assert_contains(&warnings, warning);
    }
    assert_lacks(&warnings, "checks#fine");
}

fn with_criteria(criteria: &str) -> Project {
    let project = Project::with(&[
        (QUALITY_FILE, &[NO_TODO, &command("other", "", "true")].concat()),
        ("issue/4-qa/CRITERIA.md", criteria),
    ]);
    project.write("a", "TODO\n");
    project
}

#[test]
fn criteria_add_to_the_checks_and_the_findings_go_beside_them() {
    let project = with_criteria(
        "# Criteria\n## Gate\n### Build\n- `test -f built` must pass\n- [ ] `checks#no-todo`\n## polish\n### Words\n- Errors are kind\n",
    );
    let run = project.review(&["--issue", "issue"]).exits(1);
    let blockers: Vec<_> =
        run.findings("open").iter().map(|finding| json!([finding["check"], finding["blocking"]])).collect();
    assert_eq!(blockers, [json!(["checks#no-todo", true]), json!(["criteria#build-1", true])]);
    assert_eq!(run.outcome("checks#other"), "pass");
    assert_contains(&project.read("issue/4-qa/FINDINGS.1.md"), "criteria#words");
}

#[test]
fn criteria_can_replace_the_checks_and_turn_a_tier_off() {
    let project = with_criteria(
        "---\nmode: replace\ntiers: {polish: false}\n---\n## quality\n- checks#other\n## polish\n### Words\n- Be kind\n## builds\n`true` must pass.\n",
    );
    let run = project.review(&["--issue", "issue"]).exits(0);
    assert_eq!([run.outcome("checks#other"), run.outcome("criteria#builds")], ["pass", "pass"]);
    assert_contains(&run.outcome("checks#no-todo"), "Replaced by");
    assert_contains(&run.outcome("criteria#words"), "The polish tier is off");
}

#[test]
fn an_unknown_id_or_missing_criteria_is_an_error() {
    let project = with_criteria("## gate\n- `checks#no-tood`\n");
    project.review(&["--issue", "issue"]).refuses(&["CRITERIA.md:2", "checks#no-todo"]);
    project.review(&["--issue", "elsewhere"]).refuses(&["4-qa/CRITERIA.md"]);
}

#[test]
fn a_rule_that_starts_like_a_setting_still_reaches_the_model() {
    let project = Project::with(&[(GATE_FILE, "## quiet\nImportant: never log a password.\npaths: a\n\nNor a key.\n")]);
    let model = ModelServer::replying(|_| verdict(&[]));
    project.write("a", "log(x)\n").review_with(&model.variables(), &[]).exits(0);
    assert_contains(&model.prompts()[0], "Important: never log a password.\nNor a key.");
}
