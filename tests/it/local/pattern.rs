use serde_json::json;

use crate::support::*;

fn review(check: &str, before: &str, after: &str) -> Run {
    Project::with(&[(GATE_FILE, check), ("a.ts", before)]).write("a.ts", after).review(&[])
}

#[test]
fn a_match_counts_where_it_overlaps_an_added_line() {
    let before = "log(1);\nlog(\n  2,\n);\n";
    let after = "log(1);\nlog(\n  2,\n  3,\n);\n// log(4)\n";
    let run = review(&pattern("x", "", "ast-grep ts", "log($$$ARGS)"), before, after).exits(1);
    assert_eq!(run.places(), ["a.ts:2"]);
    assert_eq!(run.findings("open")[0]["end_line"], 5);
    assert_eq!(
        review(&pattern("x", "scope: file", "ast-grep ts", "log($$$ARGS)"), before, after).places(),
        ["a.ts:1", "a.ts:2"]
    );
    assert_eq!(review(&pattern("x", "", "regex", r"log\(\d"), before, after).places(), ["a.ts:6"]);
}

#[test]
fn an_expression_reads_line_by_line_unless_it_names_a_line_break() {
    let places = |expression, text| review(&pattern("x", "", "regex", expression), "", text).places();
    assert_eq!(places(r"\s+$", "a\n\nb \r\nc\r\n"), ["a.ts:3"]);
    assert_eq!(places(r"^\s*b$", "a\n\n  b\r\n"), ["a.ts:3"]);
    assert_eq!(places(r"a\n+b", "x\na\n\nb\n"), ["a.ts:2"]);
    assert_eq!(places(r"(?s)a.*b", "x\na\n\nb\n"), ["a.ts:2"]);
    assert_eq!(places(r"\r", "a\nb\r\n"), ["a.ts:2"]);
    assert_eq!(places(r"[^\n]\z", "a\nb"), ["a.ts:2"]);
    assert_eq!(places("foo\nfoobar", "foobar foo\n"), ["a.ts:1", "a.ts:1"]);
}

#[test]
fn an_exception_removes_the_matches_that_it_overlaps() {
    let check = pattern("x", "", "regex", "TODO") + "### Except\n```regex\nTODO\\(#\\d+\\)\n```\n";
    assert_eq!(review(&check, "", "// TODO(#1)\n// TODO(#2) TODO\n").places(), ["a.ts:2"]);
}

#[test]
fn a_fix_becomes_a_suggestion_for_the_whole_lines() {
    let suggestion = |check: String| {
        review(&check, "", "  if (x) console.log(a, b); // é\n").findings("open")[0]["suggestion"].clone()
    };
    let rewrite =
        pattern("x", "", "ast-grep ts", "console.log($$$ARGS)") + "### Fix\n```ts\nlogger.info($$$ARGS)\n```\n";
    assert_eq!(suggestion(rewrite), "  if (x) logger.info(a, b); // é");
    assert_eq!(
        suggestion(pattern("x", "", "regex", r"console\.(\w+)") + "### Fix\n```\nout.$1\n```\n"),
        "  if (x) out.log(a, b); // é"
    );
}

#[test]
fn a_whole_rule_brings_its_message_constraints_and_files() {
    let rule = "language: python\nignores: [skip.py]\nmessage: $F is unsafe\nrule: { pattern: $F($$$) }\nconstraints: { F: { regex: ^(eval|exec)$ } }\nfix: safe()";
    let project = Project::with(&[(GATE_FILE, &pattern("x", "", "ast-grep", rule))]);
    let findings =
        project.write("a.py", "print(1)\nexec(x)\n").write("skip.py", "eval(x)\n").review(&[]).findings("open");
    let seen: Vec<_> = findings
        .iter()
        .map(|finding| json!([finding["path"], finding["line"], finding["message"], finding["suggestion"]]))
        .collect();
    assert_eq!(seen, [json!(["a.py", 2, "exec is unsafe", "safe()"])]);
}

#[test]
fn each_language_matches_its_own_files_only() {
    let cases = [
        ("ts", "a.tsx", "bad($A)", "const a = <b>{bad(1)}</b>;"),
        ("js", "b.jsx", "bad($A)", "bad(1)"),
        ("python", "c.py", "bad($A)", "bad(1)"),
        ("rust", "d.rs", "$A.unwrap()", "fn f() { x.unwrap(); }"),
        ("go", "e.go", "defer $A", "package p\nfunc f() { defer g() }"),
        ("java", "f.java", "bad($A)", "class A { void f() { bad(1); } }"),
        ("ruby", "g.rb", "bad($A)", "bad(1)"),
        ("c", "h.c", "goto $A;", "void f() { goto x; }"),
    ];
    let rules: String = cases
        .iter()
        .map(|(language, _, text, _)| pattern(language, "", &format!("ast-grep {language}"), text))
        .collect();
    let project = Project::with(&[(GATE_FILE, &(rules + &pattern("unused", "", "ast-grep lua", "bad($A)")))]);
    for (_, path, _, code) in cases {
        project.write(path, code);
    }
    let run = project.review(&[]);
    assert!(
        run.findings("open").iter().map(|finding| &finding["path"]).eq(cases.map(|case| case.1)),
        "{:?}",
        run.places()
    );
    assert!(run.outcome("checks#unused").starts_with("skipped"));
}

#[test]
fn a_fingerprint_outlives_shifts_indents_and_renames_and_tells_twins_apart() {
    let project = Project::with(&[(GATE_FILE, NO_TODO), ("a", &filler("a", 30))]);
    let fingerprints = || {
        project
            .review(&[])
            .findings("open")
            .iter()
            .map(|finding| finding["fingerprint"].to_string())
            .collect::<Vec<_>>()
    };
    project.write("a", filler("a", 30) + "x TODO\nx TODO\n");
    let before = fingerprints();
    project.git(&["mv", "a", "b"]);
    project.write("b", format!("new\n{}    x  TODO\n\tx TODO\n", filler("a", 30)));
    assert_eq!(fingerprints(), before);
    assert_ne!(before[0], before[1]);
}

#[test]
fn an_ignore_comment_needs_the_id_and_a_reason_and_leaves_the_finding_listed() {
    let text = "\
// tiercel-ignore: checks#no-todo upstream marker
TODO 2
TODO 3 /* tiercel-ignore: no-todo kept for the parser */
TODO 4
TODO 5 // tiercel-ignore: checks#no-todo
TODO 6 // tiercel-ignore: checks#other a reason
TODO 7 \"// tiercel-ignore: checks#no-todo in a string\"
";
    let run = review(NO_TODO, "", text).exits(1);
    assert_eq!(run.places(), ["a.ts:4", "a.ts:5", "a.ts:6", "a.ts:7"]);
    let ignored = run.findings("justified");
    assert!(
        ignored.iter().map(|finding| &finding["resolution"]["reason"]).eq(["upstream marker", "kept for the parser"])
    );
    assert_contains(&run.warnings(), "a.ts:5: `tiercel-ignore` has no effect without a reason");
}
