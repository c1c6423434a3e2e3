//! A model's suggestion is mended where its meaning is plain, and otherwise not offered.

use super::*;

const PYTHON: (&str, &str) = ("a.py", "def f(x):\n    prepare(x)\n    bad(x)\n    finish(x)\n");
const GO: (&str, &str) = ("a.go", "package a\n\nfunc f(x int) {\n\tprepare(x)\n\tbad(x)\n}\n");
const NESTED: (&str, &str) = ("a.js", "function f(x) {\n  if (x) {\n    bad(x);\n  }\n}\n");
const YAML: (&str, &str) = ("a.yml", "steps:\n- one\n- bad(x)\n");
const CALL: (&str, &str) = ("a.py", "def f(x):\n    total = bad(x) + offset\n");
const WINDOWS: (&str, &str) = ("a.py", "def f(x):\r\n    prepare(x)\r\n    bad(x)\r\n");

/// The file, what the model suggests for the line of `bad(x)`, and what is offered.
const CASES: &[((&str, &str), &str, Option<&str>)] = &[
    (PYTHON, "good(x)", Some("    good(x)")),
    (PYTHON, "    prepare(x)\n    good(x)", Some("    good(x)")),
    (PYTHON, "prepare(x)\ngood(x)\nfinish(x)\n", Some("    good(x)")),
    (PYTHON, "def f(x):\n    prepare(x)\n    good(x)\n    finish(x)", Some("    good(x)")),
    (PYTHON, "check(x)\ngood(x)", Some("    check(x)\n    good(x)")),
    (PYTHON, "check(x)\n    good(x)", Some("    check(x)\n    good(x)")),
    (PYTHON, "if x:\n    good(x)", Some("    if x:\n        good(x)")),
    (PYTHON, "if x:\n        good(x)", Some("    if x:\n        good(x)")),
    (PYTHON, "if x:\n    finish(x)", Some("    if x:\n        finish(x)")),
    (PYTHON, "\tif x:\n\t\tgood(x)", Some("    if x:\n        good(x)")),
    (PYTHON, "```python\ngood(x)\n```", Some("    good(x)")),
    (PYTHON, "`good(x)`", Some("    good(x)")),
    (PYTHON, "```diff\n@@ -2,2 +2,2 @@\n     prepare(x)\n-    bad(x)\n+    good(x)\n```", Some("    good(x)")),
    (PYTHON, "- bad(x)\n+ good(x)", Some("    good(x)")),
    (PYTHON, "+    good(x)", Some("    good(x)")),
    (PYTHON, "   2       prepare(x)\n   3 +     good(x)", Some("    good(x)")),
    (PYTHON, "3:     check(x)\n4:     good(x)", Some("    check(x)\n    good(x)")),
    (PYTHON, "if x:\ngood(x)", None),
    (PYTHON, "  good(x)", None),
    (PYTHON, "prepare(x)", None),
    (PYTHON, "bad(x)", None),
    (PYTHON, "prepare(x, 1)\ngood(x)", None),
    (PYTHON, "check(x)\nprepare(x)\ngood(x)", None),
    (PYTHON, "def f(x, y):\n    prepare(x)\n    good(x)", None),
    (PYTHON, "-    prepare(x)\n-    bad(x)\n+    good(x)", None),
    (PYTHON, "Use this:\n```python\ngood(x)\n```", None),
    (PYTHON, "good(x)\n# ... rest unchanged", None),
    (PYTHON, "good(\"\"\"a\nb\"\"\")", None),
    (PYTHON, "good('\u{FFFD}')", None),
    (GO, "check(x)\ngood(x)", Some("\tcheck(x)\n\tgood(x)")),
    (GO, "    if x > 0 {\n        good(x)\n    }", Some("\tif x > 0 {\n\t\tgood(x)\n\t}")),
    (GO, "\tgood(x)\n}", Some("\tgood(x)")),
    (NESTED, "if (y) {\n  good(x);\n}", Some("    if (y) {\n      good(x);\n    }")),
    (NESTED, "if (x) {\n  good(x);\n}", Some("    good(x);")),
    (YAML, "- good(x)", Some("- good(x)")),
    (YAML, "-- bad(x)\n+- good(x)", Some("- good(x)")),
    (CALL, "good(x)", None),
    (CALL, "total = good(x) + offset", Some("    total = good(x) + offset")),
    (WINDOWS, "prepare(x)\r\ncheck(x)\r\ngood(x)\r\n", Some("    check(x)\n    good(x)")),
];

#[test]
fn what_is_offered_and_applied_leaves_the_lines_around_it_whole() {
    let project = project_of_cases(CASES.len());
    let path = |case: usize| format!("case{case}/{}", CASES[case].0.0);
    (0..CASES.len()).for_each(|case| _ = project.write(path(case), CASES[case].0.1));
    let model = ModelServer::replying(move |prompt| {
        let case = case_of(prompt);
        let claim = json!({ "path": path(case), "quote": "bad(x)", "message": "Bad.", "suggestion": CASES[case].1 });
        if prompt.contains("bad(x)") { listing(&[&claim]) } else { NOTHING.into() }
    });

    let findings = project.review_with(&model.variables(), &[]).exits(1).findings("open");
    assert_eq!(findings.len(), CASES.len());
    let wrong = findings.iter().zip(CASES).filter(|(finding, case)| finding["suggestion"].as_str() != case.2);
    let wrong: Vec<_> = wrong.map(|(finding, case)| format!("{:?} gave {}", case.1, finding["suggestion"])).collect();
    assert_eq!(wrong, [""; 0]);

    project.review_with(&model.variables(), &["--fix", "--apply-suggestions"]);
    for (case, ((_, source), _, offered)) in CASES.iter().enumerate() {
        let line = source.lines().find(|line| line.contains("bad(x)")).unwrap();
        let ending = if source.contains('\r') { "\r\n" } else { "\n" };
        assert_eq!(project.read(&path(case)), source.replace(line, &offered.unwrap_or(line).replace('\n', ending)));
    }
}
