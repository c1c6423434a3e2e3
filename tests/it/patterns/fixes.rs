//! A fix does what its author meant, or nothing.

use std::fs;
use std::process::Stdio;

use serde_json::json;

use super::*;

/// A file's ending, a fence, its pattern and fix, and the file before and after.
type Case<'a> = (&'a str, &'a str, &'a str, &'a str, &'a [u8], &'a [u8]);

/// Returns the review before the fix, and the run that fixes.
#[track_caller]
fn assert_fixes(cases: &[Case<'_>]) -> (Run, Run) {
    let path = |index: usize| format!("f{index}.{}", cases[index].0);
    let check = |(index, (_, fence, from, to, ..)): (usize, &Case<'_>)| {
        rewrite(&format!("c{index}"), &format!("paths: {}", path(index)), fence, from, to)
    };
    let project = Project::with(&[(GATE_FILE, &cases.iter().enumerate().map(check).collect::<String>())]);
    cases.iter().enumerate().for_each(|(index, case)| _ = project.write(path(index), case.4));
    let runs = (project.review(&[]).exits(1), project.review(&["--fix"]));
    let shown = |bytes: &[u8]| bytes.escape_ascii().to_string();
    let results = cases
        .iter()
        .enumerate()
        .map(|(index, case)| (case.2, shown(&fs::read(project.root.join(path(index))).unwrap()), shown(case.5)));
    let wrong: Vec<_> = results.filter(|(_, got, wanted)| got != wanted).collect();
    assert!(wrong.is_empty(), "{wrong:#?}\n{}", runs.1.stderr);
    runs
}

fn suggestions(run: &Run) -> Vec<String> {
    run.findings("open").iter().filter_map(|finding| Some(finding["suggestion"].as_str()?.to_owned())).collect()
}

#[test]
#[rustfmt::skip]
fn a_variable_whose_meaning_is_plain_is_filled_in() {
    let (review, _) = assert_fixes(&[
        ("js", "regex", r"(\w+)Sync\(", "$1Async(", b"readFileSync(p);\n", b"readFileAsync(p);\n"),
        ("js", "regex", r"(?<name>\w+)Sync\(", "$nameAsync(", b"readSync(p);\n", b"readAsync(p);\n"),
        ("txt", "regex", r"old (\w+)", r"new \1 $$", b"old a\n", b"new a $\n"),
        ("txt", "regex", r"^old$", "[$&]", b"old\n", b"[old]\n"),
        ("php", "regex", r"\$this->old\(", "$this->new(", b"<?php $this->old();\n", b"<?php $this->new();\n"),
        ("js", "ast-grep js", "sync.$F($A)", "$FAsync($A)", b"sync.read(p);\n", b"readAsync(p);\n"),
        ("js", "ast-grep js", "console.log($$$)", "logger.info($$$)", b"console.log(a, b);\n", b"logger.info(a, b);\n"),
        ("go", "ast-grep go", "fmt.Println($$$A)", "log.Print($$$A)", b"package p\nfunc f() { fmt.Println(a) }\n", b"package p\nfunc f() { log.Print(a) }\n"),
        ("php", "ast-grep php", "$_GET[$K]", "$_POST[$K]", b"<?php f($_GET['a']);\n", b"<?php f($_POST['a']);\n"),
    ]);
    assert_eq!((suggestions(&review)[0].as_str(), review.warnings().as_str()), ("readFileAsync(p);", ""));
}

#[test]
#[rustfmt::skip]
fn a_fix_with_an_unknown_variable_is_neither_applied_nor_offered() {
    let cases: [(Case<'_>, &str); 7] = [
        (("txt", "regex", "(a)", "$2", b"a\n", b"a\n"), "$2"),
        (("txt", "regex", "(a)", "$10", b"a\n", b"a\n"), "$10"),
        (("txt", "regex", "(?<name>a)", "${nmae}", b"a\n", b"a\n"), "${nmae}"),
        (("js", "ast-grep js", "f($A)", "g($ARGS)", b"f(1);\n", b"f(1);\n"), "$ARGS"),
        (("js", "ast-grep js", "f($A)", "g($1)", b"f(1);\n", b"f(1);\n"), "$1"),
        (("js", "ast-grep js", "f($A)", "g($a)", b"f(1);\n", b"f(1);\n"), "$a"),
        (("js", "ast-grep js", "f($A)", "g($$$)", b"f(1);\n", b"f(1);\n"), "$$$"),
    ];
    let (review, _) = assert_fixes(&cases.map(|(case, _)| case));
    assert_eq!((review.places().len(), suggestions(&review)), (cases.len(), vec![]));
    for (index, (_, unknown)) in cases.iter().enumerate() {
        let (place, warnings) = (format!("team.gate.md:{}:", index * 10 + 9), review.warnings());
        assert_contains(warnings.lines().find(|line| line.contains(&place)).expect(&warnings), &format!("`{unknown}`"));
    }
}

#[test]
#[rustfmt::skip]
fn strings_comments_tabs_and_line_endings_come_through_whole() {
    let guard = "if ok:\n    log($A)";
    let (review, _) = assert_fixes(&[
        ("py", "ast-grep py", "print($A)", "log($A)", b"def f():\n    print('''a\nb\n      c''')\n", b"def f():\n    log('''a\nb\n      c''')\n"),
        ("py", "ast-grep py", "print($A)", guard, b"def f():\n    print(['''a\n    b''',\n      1])\n", b"def f():\n    if ok:\n        log(['''a\n    b''',\n          1])\n"),
        ("py", "ast-grep py", "print($A)", guard, b"def f():\r\n\tprint(1)\r\n", b"def f():\r\n\tif ok:\r\n\t\tlog(1)\r\n"),
        ("py", "regex", r"print\((\w)\)", "if ok:\n    log($1)", b"def f():\n\tprint(1)\n", b"def f():\n\tif ok:\n\t\tlog(1)\n"),
        ("py", "regex", r"print\((\w)\)", "a($1)\nb($1)", b"def f():\n  print(1)\n", b"def f():\n  a(1)\n  b(1)\n"),
        ("js", "ast-grep js", "f($$$A)", "g($$$A)", b"  f(\n    a, // why\n    `b\n`, // last\n  );\n", b"  g(\n    a, // why\n    `b\n`, // last\n  );\n"),
        ("js", "ast-grep js", "f($A)", "g(`a\nb`, $A)", b"  f(1);\n", b"  g(`a\nb`, 1);\n"),
        ("js", "ast-grep js", "f($A)", "g(\n  $A)", b"a;\r\nf(`b\nc\r\n`);\n", b"a;\r\ng(\n  `b\nc\r\n`);\n"),
        ("js", "ast-grep js", "var $A = $B", "let $A = $B", b"var a = 1, b = 2;\nvar c = 3;\n", b"let a = 1, b = 2;\nlet c = 3;\n"),
        ("js", "ast-grep js", "if ($A == null) $B", "if ($A === null) $B", b"if (a == null) b(); else c();\n", b"if (a === null) b(); else c();\n"),
        ("js", "ast-grep js", "f($A)", "g($A);", b"f(1);\n", b"g(1);\n"),
        ("java", "ast-grep java", "return null", "return none()", b"class A { B f() { return null; } }\n", b"class A { B f() { return none(); } }\n"),
        ("py", "ast-grep py", "except:", "except Exception:", b"try: f()\nexcept:  # why\n  g()\n", b"try: f()\nexcept Exception:  # why\n  g()\n"),
        ("css", "ast-grep css", "color: red", "color: blue", b"a { color: red !important; top: 0 }\n", b"a { color: blue !important; top: 0 }\n"),
        ("txt", "regex", r"TODO[^\n]*", "done", b"TODO a\r\nb\r\n", b"done\r\nb\r\n"),
    ]);
    assert_eq!(suggestions(&review)[0], "    log('''a\nb\n      c''')");
}

#[test]
#[rustfmt::skip]
fn a_fix_that_would_do_harm_is_withheld_and_the_others_are_made() {
    let either = "language: js\nrule: { any: [pattern: f($A), pattern: 'f($A, $B)'] }";
    let transform = "language: py\nrule: { pattern: print($A) }\ntransform: { B: { replace: { source: $A, replace: x, by: y } } }";
    let (review, fix) = assert_fixes(&[
        ("txt", "regex", r"\\", "/", b"\x95\x5c\na\\b \x95\x5c\n", b"\x95\x5c\na/b \x95\x5c\n"),
        ("txt", "regex", "=", ":", b"\x1b$BI=\x1b(B\n", b"\x1b$BI=\x1b(B\n"),
        ("txt", "regex", r"(\S+) and (\S+)", "$2 or $1", b"a\xe9 and b\xe8\n", b"a\xe9 and b\xe8\n"),
        ("txt", "regex", r"say (\S+)", "tell $1", b"say \x93\xfa\x96\x7b\n", b"tell \x93\xfa\x96\x7b\n"),
        ("txt", "regex", "e'", "\u{e9}", b"\xe8\ne'\n", b"\xe8\ne'\n"),
        ("js", "ast-grep js", "f($A)", "g($A)", b"f(/* why */ 1);\n", b"f(/* why */ 1);\n"),
        ("js", "ast-grep js", "function $F() { $$$B }", "const $F = () => { $$$B }", b"async function a() { b(); }\n", b"async function a() { b(); }\n"),
        ("js", "ast-grep", either, "g($A, $B)", b"f(1);\n", b"f(1);\n"),
        ("py", "ast-grep", transform, "log($B)", b"if a:\n  print('''x\n  b\nc''')\n", b"if a:\n  print('''x\n  b\nc''')\n"),
        ("java", "ast-grep java", "f($$$A)", "g(0, $$$A)", b"class A { { f();\nf(1); } }\n", b"class A { { f();\ng(0, 1); } }\n"),
        ("js", "ast-grep js", "double($A)", "$A * 2", b"double(a + b);\nc = double(a.b);\n", b"double(a + b);\nc = a.b * 2;\n"),
        ("py", "ast-grep py", "empty($A)", "len($A) == 0", b"a = empty(b) + 1\nif empty(c): pass\n", b"a = empty(b) + 1\nif len(c) == 0: pass\n"),
        ("js", "ast-grep js", "f($A);", "g($A); h();", b"if (a) f(1);\n", b"if (a) f(1);\n"),
        ("js", "ast-grep js", "log($A);", "", b"if (a) log(1);\nb(); log(2);\n", b"if (a) log(1);\nb(); \n"),
        ("py", "ast-grep py", "print($A)", "", b"def f():\n  print(1)\n", b"def f():\n  print(1)\n"),
    ]);
    let mut offered = suggestions(&review);
    offered.sort();
    assert_eq!(offered, ["b(); ", "c = a.b * 2;", "g(0, 1); } }", "if len(c) == 0: pass"]);
    for (place, reason) in [("f0.txt:1", "encoding"), ("f5.js:1", "comment"), ("f6.js:1", "`async`"), ("f7.js:1", "`$B` no value"), ("f8.py:2", "string"), ("f9.java:1", "would not parse"), ("f10.js:1", "parentheses"), ("f13.js:1", "body")] {
        assert_contains(fix.stderr.lines().find(|line| line.contains(place)).expect(&fix.stderr), reason);
    }
}

#[test]
#[rustfmt::skip]
fn a_fix_leaves_a_body_a_valid_file_and_its_neighbours_as_they_were() {
    let kept = |ending, fence, from, to, code: &'static str| (ending, fence, from, to, code.as_bytes(), code.as_bytes());
    assert_fixes(&[
        ("py", "ast-grep py", "print($A)", "", b"def f():\n  print(1)\n  print(2)\ng()\n", b"def f():\n  \n  print(2)\ng()\n"),
        kept("py", "regex", r"print\(.*\)", "", "if a:\n  print(1)\nb()\n"),
        kept("py", "regex", r"^ *print\(.*\)\n", "", "if a:\n  print(1)\nb()\n"),
        kept("py", "ast-grep py", "print($A)", "# print($A)", "if a:\n  print(1)\n"),
        kept("js", "ast-grep js", "log($A)", "", "if (a) log(1);\nb();\n"),
        kept("js", "regex", r"log\(.*\);", "", "if (a) log(1);\nb();\n"),
        kept("java", "regex", r"log\(1\)", "", "class A { { while (a) log(1); } }\n"),
        kept("kt", "ast-grep kt", "println($A)", "", "fun f() {\n  if (a) println(1)\n  b()\n}\n"),
        kept("sh", "regex", "echo a", "", "if a; then\n  echo a\nfi\n"),
        ("js", "regex", r"log\(.*\);", "", b"if (a) { log(1); }\nb();\n", b"if (a) {  }\nb();\n"),
        ("py", "ast-grep py", "$A == None", "not $A", b"x = a == None == b\ny = a == None\n", b"x = a == None == b\ny = not a\n"),
        kept("py", "regex", r"(\w+) == None", "is_none($1)", "x = a == None == b\n"),
        kept("py", "ast-grep py", "empty($A)", "len($A) == 0", "x = empty(a) == b\n"),
        kept("py", "ast-grep py", "eq($A, $B)", "$A == $B", "x = eq(a < b, c)\n"),
        ("py", "ast-grep py", "$A < $B and $B < $C", "$A < $B < $C", b"x = a < b and b < c\n", b"x = a < b < c\n"),
        ("js", "ast-grep js", "clone($A)", "{...$A}", b"f(() => clone(a));\nb = clone(a);\n", b"f(() => clone(a));\nb = {...a};\n"),
        kept("js", "ast-grep js", "id($A)", "$A", "f(() => id({ a: 1 }));\n"),
        ("js", "ast-grep js", "pow($A, $B)", "$A ** $B", b"x = pow(-a, 2);\ny = pow(a, 2);\n", b"x = pow(-a, 2);\ny = a ** 2;\n"),
        kept("js", "ast-grep js", "$A || $B.c", "$A ?? $B.c", "x = a && b || d.c;\n"),
        kept("js", "ast-grep js", "read($A)", "await load($A)", "function f() { read(a); }\n"),
        ("py", "ast-grep py", "get($$$A)", "fetch($$$A, timeout=5)", b"get(a, timeout=1)\nget(a)\n", b"get(a, timeout=1)\nfetch(a, timeout=5)\n"),
        ("py", "ast-grep py", "import mock", "from unittest import mock", b"import mock, os\nimport os, mock\nimport mock\n", b"import mock, os\nimport os, mock\nfrom unittest import mock\n"),
        kept("py", "regex", "^import mock", "from unittest import mock", "import mock, os\n"),
        ("js", "ast-grep js", "f($A);", "g($A); // why", b"f(1); h();\nf(2);\n", b"f(1); h();\ng(2); // why\n"),
        kept("js", "regex", r"old\(\)", "now() // why", "x = [old(), b\n];\n"),
        ("js", "regex", r"^log\(", "// $0", b"log(1);\nlog(2); h();\n", b"// log(1);\nlog(2); h();\n"),
        ("js", "regex", "var ", "let ", b"var variable;\n", b"let variable;\n"),
        kept("js", "regex", "var ", "let", "var variable;\n"),
        kept("ts", "ast-grep ts", "get($$$A)", "load($$$A)", "get<User>(a);\n"),
        kept("go", "ast-grep go", "import \"a\"", "import \"b\"", "package p\nimport (\n\"a\"\n\"c\"\n)\n"),
        ("rs", "ast-grep rs", "$A.old()", "$A.new()", b"fn f() { g!(a.old()); }\n", b"fn f() { g!(a.new()); }\n"),
    ]);
}

#[test]
#[rustfmt::skip]
fn a_fix_leaves_each_list_and_statement_well_formed() {
    let kept = |ending, fence, from, to, code: &'static str| (ending, fence, from, to, code.as_bytes(), code.as_bytes());
    assert_fixes(&[
        ("js", "ast-grep js", "f($$$A)", "g($$$A, c)", b"f(\na,\nb,\n);\nf();\n", b"g(a,\nb, c);\ng(c);\n"),
        ("js", "ast-grep js", "f({ $$$A })", "g({ $$$A, c: 1 })", b"f({\na: 1,\n});\n", b"g({ a: 1, c: 1 });\n"),
        ("rs", "ast-grep rs", "f!($$$A)", "g!($$$A, c)", b"fn a() { f!(\n\"a\",\n); }\n", b"fn a() { g!(\"a\", c); }\n"),
        kept("js", "ast-grep js", "f($$$A)", "g($$$A, c)", "f(a, // why\n);\n"),
        kept("js", "regex", r"f\((.*)\)", "g($1, c)", "f();\nf(a,);\n"),
        kept("js", "regex", "old", "", "a = [b, old, c];\n"),
        ("js", "ast-grep js", "const $A = $B[1]", "const [, $A] = $B", b"const a = b[1];\n", b"const [, a] = b;\n"),
        ("py", "ast-grep py", "print($$$A)", "log($$$A)\nflush()", b"if x: print(2)\nif y:\n  print(3)\n", b"if x: print(2)\nif y:\n  log(3)\n  flush()\n"),
        kept("py", "regex", r"print\((.)\)", "log($1)\nflush()", "for a in b: print(2)\n"),
        kept("py", "ast-grep py", "join($A, $B)", "Path($A) / $B", "z = join(a, *b)\n"),
        ("py", "ast-grep py", "print($A)", "log($A)", b"print(*a)\n", b"log(*a)\n"),
        ("js", "regex", r"console\.log", "// why\nlog", b"function f() {\nconsole.log(1);\nreturn console.log(2);\n}\n", b"function f() {\n// why\nlog(1);\nreturn console.log(2);\n}\n"),
    ]);
}

#[test]
fn an_illustration_or_a_fix_for_another_language_is_not_written_into_code() {
    let (log, print) = ("```ast-grep js\nlog($$$A)\n```", "```ast-grep py\nlog($$$A)\n```");
    // The patterns, the fix, what `log(1)` becomes in JavaScript and in Python, and a part of the warning.
    let cases = [
        (log, "```js\ninfo(...)\n```", "log(1)", "log(1)", "`...` would be written"),
        (log, "```js\ninfo('hello', user)\n```", "log(1)", "log(1)", "looks like an example"),
        (log, "For example:\n```js\ninfo\n```", "log(1)", "log(1)", "looks like an example"),
        (log, "```sh\nnpx eslint --fix\n```", "log(1)", "log(1)", "no command"),
        (log, "```js\n// Before\nlog($$$A)\n// After\ninfo($$$A)\n```", "log(1)", "log(1)", "compares"),
        (log, "```js\nimport info from 'a'\ninfo($$$A)\n```", "log(1)", "log(1)", "its import"),
        (log, "```js\ninfo($$$A)\n// or\ndebug($$$A)\n```", "log(1)", "log(1)", "a choice"),
        (log, "```js\nlogger.info\n```", "log(1)", "log(1)", "looks like an example"),
        ("```regex\nlog\nwarn\n```", "```\ninfo\nnotice\n```", "log(1)", "log(1)", "all its lines"),
        ("```regex\nlog\n```", "```\nUse the API\n```", "log(1)", "log(1)", "reads as advice"),
        (log, "```py\ninfo($$$A)\n```", "log(1)", "log(1)", "no pattern is for `py`"),
        ("```regex\nlog\nwarn\n```", "```\ninfo\n```", "info(1)", "info(1)", ""),
        (log, "```js replacement\ninfo('hello')\n```", "info('hello')", "log(1)", ""),
        (&format!("{log}\n{print}"), "```ts\ninfo($$$A)\n```", "info(1)", "log(1)", ""),
        ("```regex\nlog\n```", "```python\ninfo\n```", "log(1)", "info(1)", ""),
    ];
    let project = Project::with(&[]);
    for (index, (patterns, fix, ..)) in cases.iter().enumerate() {
        let check = format!("## c{index}\npaths: f{index}.*\n### Pattern\n{patterns}\n### Fix\n{fix}\n");
        project.write(format!(".claude/checks/{index}.gate.md"), check);
        project.write(format!("f{index}.js"), "log(1)").write(format!("f{index}.py"), "log(1)");
    }
    let warnings = project.review(&["--fix"]).warnings();
    for (index, (_, fix, script, python, part)) in cases.iter().enumerate() {
        assert_eq!(
            [project.read(&format!("f{index}.js")), project.read(&format!("f{index}.py"))],
            [*script, *python],
            "{fix}"
        );
        let own: String = warnings.lines().filter(|line| line.contains(&format!("/{index}.gate.md"))).collect();
        assert!(own.contains(part) && own.is_empty() == part.is_empty(), "{fix}: {own}");
    }
}

#[test]
fn a_check_passes_over_its_own_file_and_rewrites_no_other_checks() {
    let rules = rewrite("a", "", "regex", "old", "new") + "### Incorrect\n```\nold\n```\n";
    let other = pattern("b", "", "regex", "older");
    let project = Project::with(&[]);
    let run = project.write(GATE_FILE, &rules).write(QUALITY_FILE, &other).write("a", "old\n").review(&["--fix"]);
    assert_eq!(
        [project.read(GATE_FILE), project.read(QUALITY_FILE), project.read("a")],
        [rules, other, "new\n".into()]
    );
    assert_eq!(found(&run), [format!("a {QUALITY_FILE}:5")]);
}

#[test]
fn git_applies_the_preview_in_any_encoding() {
    let utf16 = |text: &str| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    let cases = [
        ("latin1", b"\xe9 old\n\xe8\n".to_vec(), b"\xe9 new\n\xe8\n".to_vec()),
        ("utf16", utf16("é\nold\n"), utf16("é\nnew\n")),
    ];
    let project = Project::with(&[(GATE_FILE, &rewrite("a", "", "regex", "old", "new"))]);
    cases.iter().for_each(|(name, before, _)| _ = project.write(name, before));
    project
        .write("../patch", project.command(&["review", "--diff"]).output().unwrap().stdout)
        .git(&["apply", "../patch"]);
    cases.iter().for_each(|(name, _, after)| assert_eq!(fs::read(project.root.join(name)).unwrap(), *after, "{name}"));
}

#[test]
fn a_models_suggestion_keeps_its_lines_ending_and_the_files_encoding() {
    let claim = |path: &str, code: &str| json!({ "check": "checks#kind-errors", "path": path, "quote": "raise", "message": "Terse.", "suggestion": code });
    let model = ModelServer::finding(json!([claim("mixed", "one\ntwo"), claim("latin1", "é")]));
    let project = Project::with(&[(GATE_FILE, JUDGED)]);
    project.write("mixed", "a\nraise\r\nb\n").write("latin1", b"\xe9\nraise\n");
    project.review_with(&model.variables(), &["--fix", "--apply-suggestions"]);
    assert_eq!(project.read("mixed"), "a\none\r\ntwo\r\nb\n");
    assert_eq!(fs::read(project.root.join("latin1")).unwrap(), b"\xe9\nraise\n");
}

#[test]
fn nothing_is_fixed_in_the_middle_of_a_merge_or_a_rebase() {
    let project = Project::with(&[(GATE_FILE, &rewrite("a", "", "regex", "old", "new")), ("both", "base\n")]);
    project.commit(&[("both", "ours\n")]).git(&["switch", "-q", "main"]);
    project.commit(&[("both", "theirs\n"), ("from-main", "old\n")]).git(&["switch", "-q", "feature"]);
    for operation in ["merge", "rebase"] {
        let identity = ["-c", "user.name=A", "-c", "user.email=a@example.com"];
        let stopped = cleared("git").current_dir(&project.root).args(identity).args([operation, "main"]).output();
        assert!(!stopped.unwrap().status.success());
        project.write("both", "old\n").git(&["add", "both"]);
        let run = project.review(&["--fix", "--no-write"]).exits(1);
        assert_contains(&run.stderr, &format!("a {operation} is in progress"));
        assert_eq!([project.read("both"), project.read("from-main")], ["old\n", "old\n"]);
        project.git(&[operation, "--abort"]);
    }
}

#[test]
fn an_interrupted_fix_leaves_each_file_whole_and_no_temporary_one() {
    let waits = command("waits", "", "test -f \"$TIERCEL_CHANGE\"; exit 1")
        + "### Fix\n```sh\ntouch ../waiting; sleep 30\n```\n";
    let project = Project::with(&[(GATE_FILE, &(rewrite("a", "", "regex", "old", "new") + &waits))]);
    let (temporary, paths) = (project.beside("tmp"), Vec::from_iter((0..200).map(|index| format!("src/{index:03}"))));
    fs::create_dir(&temporary).unwrap();
    // First among the rewrites, then in the fix command.
    let moments: [&dyn Fn() -> bool; 2] =
        [&|| project.read(&paths[0]) == "new\n", &|| project.beside("waiting").exists()];
    for has_come in moments {
        paths.iter().for_each(|path| _ = project.write(path, "old\n"));
        let _ = fs::remove_file(project.beside("waiting"));
        let mut child =
            project.command(&["review", "--fix"]).env("TMPDIR", &temporary).stderr(Stdio::null()).spawn().unwrap();
        wait_until(has_come);
        cleared("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
        assert_eq!(child.wait().unwrap().code(), Some(130));
        assert!(paths.iter().all(|path| ["old\n", "new\n"].contains(&project.read(path).as_str())));
        let count = |folder: &std::path::Path| fs::read_dir(folder).unwrap().count();
        assert_eq!((count(&project.root.join("src")), count(&temporary)), (paths.len(), 0));
    }
}

#[test]
fn a_checkout_with_converted_line_endings_is_fixed_in_its_own() {
    let project = Project::with(&[(GATE_FILE, &rewrite("a", "", "regex", "old", "new\nline")), ("a", "old\n")]);
    project.git(&["config", "core.autocrlf", "true"]);
    project.write("a", "old\r\nx old\r\n").review(&["--fix"]).exits(0);
    assert_eq!(project.read("a"), "old\r\nx new\r\nline\r\n");
}
