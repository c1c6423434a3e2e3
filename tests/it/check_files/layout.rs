//! Headings, labels and fences, wherever they stand and however they are spelt.

use super::*;

#[test]
fn a_directive_counts_in_any_level_case_number_and_ornament() {
    let forms = [
        "### @",
        "#### @",
        "###### @",
        "### @:",
        "### @ 2",
        "### 2. @",
        "### Step 1: @",
        "### 🚀 @",
        "### ✅ @",
        "### **@**",
    ];
    let labels = ["### @ (backend)", "###@", "**@:**", "**@**", "__@__:", "@:", "- **@:**", "Why.\n**@:**"];
    let mut cases = Vec::new();
    for form in forms.iter().chain(&labels) {
        let body = |word: &str, fence: &str| format!("Why.\n\n{}\n```{fence}\n```", form.replace('@', word));
        cases.push((body("Run", "sh\nmake a"), "make a", ""));
        cases.push((body("run", "\nmake a"), "make a", ""));
        cases.push((body("PATTERNS", "regex\nx"), "", "pattern x"));
        cases.push((body("Require", "regex\nx"), "", "require x"));
    }
    assert_read(&Vec::from_iter(cases.iter().map(|(body, run, fence)| (body.as_str(), *run, *fence, &[][..]))));
}

#[test]
fn every_fence_under_run_is_run_or_named() {
    assert_read(&[
        ("### Run\n~~~sh\na\n~~~\n### Run\n```sh\nb\n```", "a\nb", "", &[]),
        ("### Run\n1. First\n   ```sh\n   a\n   ```\n2. `make b`", "a\nmake b", "", &[]),
        ("### Run\n- `a`\n- `b`", "a\nb", "", &[]),
        ("### Run\n\n    a", "a", "", &[]),
        ("### Run\n```sh\n$ a\nout\n```", "a", "", &[]),
        ("### Run\n```console\n$ a \\\n  --b\nout\n```", "a \\\n  --b", "", &[]),
        ("### Run\n```console\na\n```", "a", "", &[]),
        ("### Run\n```{.sh}\na\n```\n```bash title=\"b\"\nb\n```", "a\nb", "", &[]),
        ("### Run\n```sh\na\n```\nOutput:\n```text\nok\n```", "a", "", &[]),
        ("### Run\n```sh\na\n```\n```console\nb\n```", "a", "", &[6]),
        ("### Run\n```sh\na\n```\n```powershell\nb\n```", "a", "", &[5]),
        ("### Run\n```sh\na\n```\n#### Backend\n```sh\nb\n```", "a", "", &[7]),
        ("### Run\n```sh\na\n```\n> ```sh\n> b\n> ```", "a", "", &[6]),
        ("Why.\n### Correct\n```js\nx\n```\n```sh\na\n```", "", "", &[7]),
        ("Why.\n### Commands\n```sh\na\n```", "", "", &[4]),
        ("Why.\n### Run (optional)\n```sh\na\n```", "", "", &[4]),
        ("Why.\n#### Run\nmake it", "", "", &[2]),
        ("Why.\n<details><summary>Run</summary>\n```sh\na\n```\n</details>", "", "", &[4]),
        ("```js\nx\n### Run\n```sh\na\n```", "", "", &[1]),
        ("Why.\n<!--\n### Run\n```sh\na\n```", "", "", &[2]),
    ]);
}

#[test]
fn every_pattern_fence_is_matched_or_named() {
    assert_read(&[
        ("### Pattern 1\n```regex\na\n```\n### Pattern 2\n```regex\nb\n```", "", "pattern a, pattern b", &[]),
        (
            "### Pattern\n#### Python\n```regex\na\n```\n### Exceptions\n```regex\nb\n```",
            "",
            "pattern a, except b",
            &[],
        ),
        ("Why.\n## Pattern\n```regex\na\n```", "", "pattern a", &[]),
        ("Why.\n\nPattern\n-------\n```regex\na\n```", "", "pattern a", &[]),
        ("### Pattern\n```regex\na\n```\nBad:\n```js\na\n```", "", "pattern a", &[]),
        ("### Pattern\n```regex\na\n```\n```js\nb\n```", "", "pattern a", &[5]),
        ("### Pattern\n```regex\na\n```\n#### Allowed\n```regex\nb\n```", "", "pattern a", &[6]),
        ("### Pattern\n```regex\na\n```\n### Notes\n```regex\nb\n```", "", "pattern a", &[6]),
        ("### Pattern\n```regex\na\n```\n`b`", "", "pattern a", &[5]),
        (
            "### Pattern\n```regex\na\n```\n### Fix\n```\nb\n```\n### Pattern 2\n```regex\nc\n```",
            "",
            "pattern a, pattern c",
            &[6],
        ),
        ("Why.\n### Except\n```regex\na\n```", "", "", &[3]),
        ("Why.\n### Incorrect\n```regex\na\n```", "", "", &[3]),
        ("Why.\n```regexp\na\n```", "", "", &[2]),
        ("Why.\n> ### Pattern\n> ```regex\n> a\n> ```", "", "", &[3]),
        ("Why.\n\n    ### Pattern\n    ```regex\n    a\n    ```", "", "", &[4]),
        // What was prose does not become an error.
        ("Why.\n#### Pattern\n```regex\n(\n```", "", "", &[4]),
        ("Why.\n**Pattern:**\n```\nTODO\n```", "", "", &[3]),
        ("Why.\n**Pattern:**\n```ts\nconst a = b;\n```", "", "", &[]),
    ]);
}

#[test]
fn an_emoji_or_a_label_as_a_name_starts_a_check_and_both_kinds_block() {
    let rules = "## first\n`true` must pass.\n## ✅ tests-pass\n`false` must pass.\n## valid\n`false` must pass.\n\
        ## ❌ no-todo\n### Pattern\n```regex\nnothing\n```\n### Pattern 2\n```regex\nTODO\n```\n## ✅\n```\ndone\n```\n";
    let project = Project::with(&[(GATE_FILE, rules)]);
    let run = project.write("a", "TODO\n").review(&[]).exits(1);
    assert_eq!(project.check_ids(), ["checks#first", "checks#tests-pass", "checks#valid", "checks#no-todo"]);
    assert_eq!((run.places(), run.warnings()), (vec!["-:0".into(), "-:0".into(), "a:1".into()], String::new()));
}

#[test]
fn what_stands_in_no_check_gets_a_warning_and_an_introduction_gets_none() {
    let rules = "# Rules\nRun them with `tiercel review`.\n\npaths: src/**\n```regex\na\n```\n`make a` must pass.\n\
        ## one\nBe kind.\n\n##two\nBe brief.\n# three\nBe right.\n";
    let warnings = Project::with(&[(GATE_FILE, rules)]).review(&[]).warnings();
    let lines: Vec<_> = warnings.lines().map(|warning| warning.split(':').nth(1).unwrap()).collect();
    assert_eq!(lines, ["4", "5", "8", "12", "14"], "{warnings}");
}

#[test]
fn an_example_outside_the_checks_paths_is_one_that_it_does_not_flag() {
    let examples = "### Correct\n```js tests/a.js\nTODO\n```\n### Incorrect\n```js src/a.js\nTODO\n```\n";
    let rules = pattern("no-todo", "paths: !tests/**", "regex", "TODO") + examples;
    let project = Project::with(&[(GATE_FILE, &rules)]);
    assert_contains(&project.tiercel(&["test"]).exits(0).stdout, "2 of 2 examples passed");
    project.write(GATE_FILE, rules.replace("src/a.js", "tests/b.js"));
    assert_contains(&project.tiercel(&["test"]).exits(1).stdout, "did not flag this Incorrect example");
}
