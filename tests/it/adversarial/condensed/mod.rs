//! Hunks that cannot change the meaning shrink to a line for the reviewer. All others stay whole.

mod property;

use super::*;

/// A file's name, and its text on the base and on the head. An empty text is no file.
type Edit<'a> = (&'a str, &'a str, &'a str);

fn project_of(edits: &[Edit<'_>]) -> Project {
    let base: Vec<_> = edits.iter().filter(|edit| !edit.1.is_empty()).map(|(path, old, _)| (*path, *old)).collect();
    let project = Project::with(&base);
    for (path, _, new) in edits {
        project.write(path, new);
    }
    project
}

/// The rows that the reviewer is shown of each file.
fn rows_of(edits: &[Edit<'_>]) -> Vec<Vec<String>> {
    let reviewer = Reviewer::finding(&[]);
    reviewer.review(&project_of(edits), &["--depth", "single", "--no-write"]).exits(0);
    let prompts = reviewer.server.prompts();
    let diffs: String = prompts.iter().filter_map(|prompt| Some(prompt.split_once("# The diff")?.1)).collect();
    let rows = |path: &str| {
        let section = diffs.lines().skip_while(|line| !line.starts_with(&format!("{path} (")));
        section.skip(1).take_while(|line| !line.is_empty() && !line.starts_with("```")).map(str::to_owned).collect()
    };
    edits.iter().map(|edit| rows(edit.0)).collect()
}

/// Whether one of the rows has one of these signs.
fn has_sign(rows: &[String], signs: &str) -> bool {
    rows.iter().any(|row| row.chars().nth(5).is_some_and(|sign| signs.contains(sign)))
}

/// Checks that each edit is shown only as notes with the given words.
#[track_caller]
fn assert_shrunk(words: &str, edits: &[Edit<'_>]) {
    let is_shrunk = |rows: &Vec<String>| !rows.is_empty() && rows.iter().all(|row| row == "..." || row.contains(words));
    let wrong: Vec<_> = edits.iter().zip(rows_of(edits)).filter(|(_, rows)| !is_shrunk(rows)).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

/// Checks that each edit is shown with no note.
#[track_caller]
fn assert_whole(edits: &[Edit<'_>]) {
    let is_whole = |rows: &Vec<String>| has_sign(rows, "+-") && !has_sign(rows, "~");
    let wrong: Vec<_> = edits.iter().zip(rows_of(edits)).filter(|(_, rows)| !is_whole(rows)).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn new_layout_shrinks() {
    assert_shrunk(
        "only white space changes",
        &[
            (
                "a.js",
                "function f(a) {\n  return g(a, 1);\n}\n",
                "function f(a) {\n\treturn g(\n\t\ta,\n\t\t1\n\t);\n}\n",
            ),
            (
                "a.tsx",
                "const a = (\n  <p>\n    Hi <b>you</b>\n  </p>\n);\n",
                "const a = (\n\t<p>\n\t\tHi <b>you</b>\n\t</p>\n);\n",
            ),
            ("a.py", "def f(a):\n  if a:\n    return [1,\n 2]\n", "def f(a):\n    if a:\n        return [1, 2]\n"),
            ("a.go", "package a\n\nfunc f() {\n  a:=1\n}\n", "package a\n\nfunc f() {\n\ta := 1\n}\n"),
            ("a.rs", "fn f() {\n  /* a\n   * b */\n  g(1)\n}\n", "fn f() {\n    /* a\n     * b */\n    g(\n1)\n}\n"),
            (
                "A.java",
                "class A {\n  int f() { return 1; }\n}\n",
                "class A {\n    int f() {\n        return 1;\n    }\n}\n",
            ),
            ("a.kt", "fun f() {\n  g(1)\n}\n", "fun f() {\n    g(1)\n}\n"),
            ("A.cs", "class A {\n  int F() => 1;\n}\n", "class A\n{\n    int F() => 1;\n}\n"),
            ("a.rb", "def f\n    g 1\nend\n", "def f\n  g 1\nend\n"),
            ("a.json", "{\"a\": [1, 2]}\n", "{\n  \"a\": [1, 2]\n}\n"),
        ],
    );
}

#[test]
fn white_space_that_means_something_stays() {
    assert_whole(&[
        ("dedent.py", "if a:\n    b()\n    c()\n", "if a:\n    b()\nc()\n"),
        ("stray.py", "a()\nb()\n", "a()\n  b()\n"),
        ("uneven.py", "if a:\n    b()\n    c()\n", "if a:\n    b()\n   c()\n"),
        ("wrapped.py", "a = 1 + 2\n", "a = 1 +\n2\n"),
        ("string.py", "a = '''\n  b\n'''\n", "a = '''\n    b\n'''\n"),
        ("a.yml", "a:\n  b: 1\n  c: 2\n", "a:\n  b: 1\nc: 2\n"),
        ("Makefile", "a:\n\tb\n", "a:\n    b\n"),
        ("a.sh", "cat <<END\na\nEND\n", "cat <<END\n  a\nEND\n"),
        ("a.rb", "a = <<END\nb\nEND\n", "a = <<END\n  b\nEND\n"),
        ("minus.rb", "a - 1\n", "a -1\n"),
        ("template.js", "const a = `\n  ${b}\n`;\n", "const a = `\n    ${b}\n`;\n"),
        ("regex.js", "a(/b c/);\n", "a(/b  c/);\n"),
        ("return.js", "function f() {\n  return x;\n}\n", "function f() {\n  return\n  x;\n}\n"),
        ("throw.ts", "throw x;\n", "throw\nx;\n"),
        ("comment.js", "// a\nb();\n", "// a b();\n"),
        ("space.jsx", "a(<p><b>a</b> <i>b</i></p>);\n", "a(<p><b>a</b>\n<i>b</i></p>);\n"),
        ("ignore.ts", "// @ts-ignore\na(b, c);\n", "// @ts-ignore\na(b,\n  c);\n"),
        ("first.js", "#!/usr/bin/env node\na();\n", "\n#!/usr/bin/env node\na();\n"),
        ("brace.go", "package a\n\nfunc f() {\n}\n", "package a\n\nfunc f()\n{\n}\n"),
        ("raw.go", "package a\n\nvar a = `\n b\n`\n", "package a\n\nvar a = `\n\tb\n`\n"),
        (
            "Text.java",
            "class A {\n String a = \"\"\"\n  b\n  \"\"\";\n}\n",
            "class A {\n String a = \"\"\"\n    b\n  \"\"\";\n}\n",
        ),
        ("macro.c", "#define A(b) b\n", "#define A (b) b\n"),
        ("broken.js", "function f( {\n  a();\n}\n", "function f( {\n    a();\n}\n"),
        ("guard.js", "a();\n\nb();\n\nc();\n", "if (d) {\n  a();\n\n  b();\n\n  c();\n}\n"),
    ]);
}

#[test]
fn sorted_imports_shrink() {
    assert_shrunk(
        "imports are only sorted",
        &[
            (
                "a.py",
                "import sys, os\nfrom a import c\nfrom a import b\n",
                "import os\nimport sys\n\nfrom a import b, c\n",
            ),
            ("a.ts", "import { c } from \"a\";\nimport { b } from \"a\";\n", "import { b, c } from 'a'\n"),
            ("a.go", "package a\n\nimport \"os\"\nimport \"fmt\"\n", "package a\n\nimport (\n\t\"fmt\"\n\t\"os\"\n)\n"),
            ("a.rs", "use a::c;\nuse a::b::d as e;\n", "use a::{b::d as e, c};\n"),
            ("A.java", "import b.B;\nimport a.A;\nclass C {}\n", "import a.A;\nimport b.B;\nclass C {}\n"),
            ("a.kt", "import b.B\nimport a.A\n\nclass C\n", "import a.A\nimport b.B\n\nclass C\n"),
            ("A.cs", "using B;\nusing A;\nclass C {}\n", "using A;\nusing B;\nclass C {}\n"),
        ],
    );
}

#[test]
fn imports_that_bind_or_run_something_else_stay() {
    assert_whole(&[
        ("module.py", "from a import b\n", "from c import b\n"),
        ("alias.py", "from a import b as c, d as e\n", "from a import b as e, d as c\n"),
        ("patch.py", "import patches\nimport socket\n", "import socket\nimport patches\n"),
        ("shadow.py", "from os import open\nfrom io import open\n", "from io import open\nfrom os import open\n"),
        ("star.py", "from os import *\nfrom io import *\n", "from io import *\nfrom os import *\n"),
        ("past.py", "a()\nimport os\n", "import os\na()\n"),
        ("gone.py", "import os\nimport sys\n", "import os\n"),
        ("effect.js", "import './a';\nimport b from './b';\n", "import b from './b';\nimport './a';\n"),
        ("default.js", "import a from 'a';\n", "import { a } from 'a';\n"),
        ("type.ts", "import { A } from 'a';\n", "import type { A } from 'a';\n"),
        (
            "blank.go",
            "package a\n\nimport (\n\t_ \"b\"\n\t_ \"a\"\n)\n",
            "package a\n\nimport (\n\t_ \"a\"\n\t_ \"b\"\n)\n",
        ),
        ("cfg.rs", "#[cfg(a)]\nuse b::c;\nuse d::e;\n", "#[cfg(a)]\nuse d::e;\nuse b::c;\n"),
        ("public.rs", "pub use a::b;\nuse a::c;\n", "pub use a::{b, c};\n"),
    ]);
}

/// The edit that swaps `one` and `other`, which follow `start` and come before `end`.
fn swap(path: &'static str, [start, one, other, end]: [&str; 4]) -> Edit<'static> {
    (path, [start, one, other, end].concat().leak(), [start, other, one, end].concat().leak())
}

#[test]
fn a_declaration_that_moves_among_its_kind_shrinks() {
    assert_shrunk(
        "moved unchanged",
        &[
            swap("a.js", ["", "// One.\nexport function f() {\n  a();\n}\n", "function g() {\n  b();\n}\n", ""]),
            swap("a.ts", ["class A {\n", "  f() {\n    a();\n  }\n", "  g() {\n    b();\n  }\n", "}\n"]),
            swap("a.py", ["class A:\n", "    def f(self):\n        a()\n", "    def g(self):\n        b()\n", ""]),
            swap("a.go", ["package a\n", "func f() {\n\ta()\n}\n", "func (a A) g() {\n\tb()\n}\n", ""]),
            swap("a.rs", ["", "/// One.\n#[inline]\nfn f() {\n    a();\n}\n", "struct G {\n    b: u8,\n}\n", ""]),
            swap("A.java", ["class A {\n", "  void f() { a(); }\n", "  void g() { b(); }\n", "}\n"]),
            swap("a.rb", ["class A\n", "  def f\n    a\n  end\n", "  def g\n    b\n  end\n", "end\n"]),
            swap("a.kt", ["package a\n\n", "fun f() {\n  a()\n}\n", "fun g() {\n  b()\n}\n", ""]),
        ],
    );
}

#[test]
fn a_move_that_may_change_the_meaning_stays() {
    assert_whole(&[
        swap("statement.js", ["function f() {\n", "  check();\n", "  write();\n", "}\n"]),
        swap("twice.js", ["", "function f() { a(); }\n", "function f() { b(); }\n", ""]),
        swap("constant.js", ["", "const f = () => 1;\n", "const g = f();\n", ""]),
        swap("class.js", ["class A {\n", "  f() { a(); }\n", "}\nclass B {\n", "}\n"]),
        swap("guard.js", ["if (a) {\n", "  function f() {}\n", "}\n", ""]),
        swap("use.py", ["", "def f():\n    a()\n", "f()\n", ""]),
        swap("default.py", ["", "def f():\n    a()\n", "def g(b=f):\n    b()\n", ""]),
        swap("route.py", ["", "@app.get('/a')\ndef f():\n    a()\n", "@app.get('/{b}')\ndef g():\n    b()\n", ""]),
        swap("attribute.rs", ["#[cfg(test)]\n", "fn f() { a() }\n", "fn g() { b() }\n", ""]),
        swap("variant.rs", ["enum A {\n", "    B,\n", "    C,\n", "}\n"]),
        swap("init.go", ["package a\n", "func init() { a() }\n", "func init() { b() }\n", ""]),
        swap("Field.java", ["class A {\n", "  int a = f();\n", "  int b = g();\n", "}\n"]),
        swap("private.rb", ["class A\n", "  def f\n    a\n  end\n", "  private\n", "end\n"]),
        swap("macro.rb", ["class A\n  admin_only\n", "  def f\n    a\n  end\n", "  def g\n    b\n  end\n", "end\n"]),
        swap("Advice.java", ["class A {\n", "  @Around void f() { a(); }\n", "  @Around void g() { b(); }\n", "}\n"]),
        swap("shared.py", ["", "def test_f():\n    a()\n", "def test_g():\n    b()\n", ""]),
        swap("Region.cs", ["class A {\n#if DEBUG\n", "  void F() {}\n", "#endif\n", "}\n"]),
    ]);
}

#[test]
fn a_function_that_moves_to_another_file_shrinks_if_its_names_mean_the_same() {
    let total = "def total(prices):\n    return math.fsum(prices) * RATE\n";
    let rest = "def show(prices):\n    print(total(prices))\n\n\ndef a():\n    pass\n\n\ndef b():\n    pass\n";
    let moved = |start: &str, left_behind: &str, new_start: &str| {
        let (old, new) = (format!("{start}\n{total}\n{rest}"), format!("{left_behind}\n{rest}"));
        rows_of(&[("cart.py", &old, &new), ("sums.py", "", &format!("{new_start}\n{total}"))]).concat()
    };
    let (imports, caller) = ("import math\nfrom tax import RATE\n", "from sums import total\n");
    let rows = moved(imports, caller, imports).join("\n");
    assert_contains(&rows, "~ (the base's lines 4-");
    assert_contains(&rows, "total is moved unchanged to sums.py:4)");
    assert_contains(&rows, "   4 ~ (lines 4-5: total is moved unchanged from cart.py:4)");
    assert_contains(&rows, "+ from sums import total");
    assert_lacks(&rows, "fsum");

    for (start, left_behind, new_start) in [
        (imports, caller, "import math\nfrom old_tax import RATE\n"),
        (imports, caller, "from tax import RATE\n"),
        (imports, "", imports),
        ("import math\nRATE = 1\n", caller, "import math\nRATE = 2\n"),
    ] {
        assert!(!has_sign(&moved(start, left_behind, new_start), "~"), "{start} {left_behind} {new_start}");
    }

    let (function, other) = ("func f() {\n\tg()\n}\n", "package a\n\nvar b = 1\nvar c = 2\nvar d = 3\nvar e = 4\n");
    let (old, new) = (format!("{other}{function}"), format!("package a\n\n{function}"));
    for (path, is_shrunk) in [("b.go", true), ("b_linux.go", false), ("b/b.go", false)] {
        assert_eq!(has_sign(&rows_of(&[("a.go", &old, other), (path, "", &new)]).concat(), "~"), is_shrunk, "{path}");
    }
}

#[test]
fn a_function_that_moves_stays_whole_unless_all_who_name_it_follow() {
    let (total, rest) = ("def total(prices):\n    return 1\n\n", "def a():\n    pass\n\n\ndef b():\n    pass\n");
    let (old, before, after) = (format!("{total}{rest}"), "from cart import total\n", "from sums import total\n");
    let is_shrunk = |target: &str, had: &str, user: [&str; 2]| {
        let left = format!("{after}{rest}");
        let edits = [("cart.py", &*old, &*left), (target, had, &format!("{total}{had}")), ("pay.py", user[0], user[1])];
        has_sign(&rows_of(&edits).concat(), "~")
    };
    assert!(is_shrunk("sums.py", "", [before, after]));
    assert!(!is_shrunk("sums.py", "", [before, before]), "an importer is left behind");
    assert!(!is_shrunk("sums.py", "", [before, &format!("{before}x = 1\n")]), "also in the change");
    assert!(!is_shrunk("lib/sums.py", "", [before, after]), "imports may mean something else there");
    assert!(!is_shrunk("sums.py", "def c():\n    total(1)\n", [before, after]), "it takes over a name");
    let dropped = [("cart.py", &*old, rest), ("sums.py", "", total), ("pay.py", before, after)];
    assert!(!has_sign(&rows_of(&dropped).concat(), "~"), "the old file no longer offers it");
}

#[test]
fn blank_lines_macros_and_encodings_that_matter_stay() {
    assert_whole(&[
        ("chain.rb", "a = [1]\n  .sum\n", "a = [1]\n\n  .sum\n"),
        ("quote.rs", "const A: &str = stringify!(a-b);\n", "const A: &str = stringify!(a - b);\n"),
        ("cgo.go", "package a\n\n/*\nint a;\n*/\nimport \"C\"\n", "package a\n\n/*\nint a;\n*/\n\nimport \"C\"\n"),
    ]);
    assert_whole(&[swap("main.py", ["", "import queue\n", "import email\n", ""]), ("queue.py", "", "print(1)\n")]);
    let project = Project::with(&[("a.py", "print(1)\n")]);
    let reviewer = Reviewer::finding(&[]);
    project.write("a.py", "\u{feff}print( 1 )\n".encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    reviewer.review(&project, &["--depth", "single"]);
    assert_contains(&reviewer.last_prompt(), "+ print( 1 )");
}

#[test]
fn a_real_change_among_new_layout_is_shown_with_its_function() {
    let old = "function f() {\n  a();\n\n  return 1;\n}\n\n\n\n\nfunction g() {\n  b();\n}\n";
    let new = old.replace("  a", "\ta").replace("  b", "\tb").replace("  return 1", "\treturn 2");
    let note = |line| format!("{line:>4} ~ (line {line}: only white space changes, and the syntax tree is the same)");
    let rows = rows_of(&[("a.js", old, &new)]).remove(0);
    let start =
        ["   1   function f() {", &note(2), "   2   \ta();", "   3   ", "   4 -   return 1;", "   4 + \treturn 2;"];
    assert_eq!(rows[..6], start);
    assert_eq!(rows[rows.len() - 2..], ["...", &note(11)]);
}

#[test]
fn a_shrunk_line_can_be_cited_and_a_judgment_sees_it_whole() {
    let rule = "## Layout\nIndent with two spaces.\n";
    let project = project_of(&[
        ("a.js", "function f(a) {\n  return eval(a);\n}\n", "function f(a) {\n    return eval(a);\n}\n"),
        (".claude/checks/style.gate.md", rule, rule),
    ]);
    let finding = with(claim("high security", "a.js:2", "The text is run."), "quote", "return eval(a);");
    let server = ModelServer::replying(move |prompt| {
        if prompt.contains("# The diff") { json!({ "findings": [finding] }).to_string() } else { verdict(&[]) }
    });
    let run = project.review_with(&server.variables(), &["--adversarial", "--depth", "single", "--no-write"]);
    let found = &run.findings("open")[0];
    assert_eq!(json!([found["path"], found["line"], found["doubt"]]), json!(["a.js", 2, null]));
    let prompts = server.prompts();
    assert_contains(prompts.iter().find(|it| it.contains("two spaces")).unwrap(), "2 +     return eval(a);");
    assert!(prompts.iter().any(|prompt| prompt.contains("2 ~ (line 2: only white space")));
}
