//! A script that fails for a reason of its own neither proves nor demotes. A fault of the change that looks alike does.

use super::scripts::Shows::{Nothing, Proof, Refutation};
use super::scripts::{Bench, has, on_head_only};
use super::*;

#[test]
fn in_the_shell() {
    let library = "pages() { echo $(( ($1 + 9) / 10 )); }\n";
    let bench = Bench::new(
        &[("lib.sh", library), ("run.sh", ". ./lib.sh\npages 20\n"), ("ok.sh", "true\n"), ("old.sh", "true\n")],
        &[("lib.sh", &library.replace("pages", "count")), ("ok.sh", "if true; then\n")],
    );
    std::fs::remove_file(bench.project.root.join("old.sh")).unwrap();
    let outside = bench.project.beside("outside");
    bench.check(&[
        (&on_head_only("no-such-tool"), Nothing("a program is missing")),
        (&on_head_only("no-such-tool 2>/dev/null"), Nothing("could not be started")),
        (&on_head_only("if true; then"), Nothing("does not fit")),
        (&on_head_only(&format!("echo x > {}", outside.display())), Nothing("the sandbox denies")),
        (&on_head_only("kill -9 $$"), Nothing("killed on the head")),
        (&on_head_only("timeout 0.01 sleep 60"), Nothing("killed on the head")),
        (&on_head_only("cat missing.txt"), Nothing("a file is missing")),
        ("no-such-tool || true", Nothing("a program is missing")),
        ("if no-such-tool | grep -q bad; then exit 1; fi", Nothing("a program is missing")),
        ("no-such-tool >/dev/null 2>&1 || exit 0\nexit 1", Nothing("no-such-tool")),
        ("command -v no-such-tool >/dev/null || exit 0\nexit 1", Nothing("no-such-tool")),
        ("! grep bad missing.txt", Nothing("a file is missing")),
        ("[ ! -f place0.txt ] || exit 1\nno-such-tool || true", Nothing("broke on the base")),
        ("mkfifo \"$HOME/.hooks/errors\"", Refutation),
        (&on_head_only("echo a | sed 's/a'"), Nothing("does not fit")),
        ("if echo a | grep -E '(a'; then exit 1; fi", Nothing("does not fit")),
        ("if [ allow -eq 1 ]; then exit 1; fi", Nothing("does not fit")),
        ("echo 'It needs a server; cannot reproduce here.'", Nothing("no tests ran")),
        ("(echo AssertionError; exit 1) | tail -1", Nothing("and yet exits with 0")),
        (&on_head_only("timeout 0.1 sleep 60 || exit 1"), Proof),
        ("set -euo pipefail\n[[ ! -f place0.txt ]]", Proof),
        ("sh run.sh", Proof),
        ("sh ok.sh", Proof),
        ("sh old.sh", Proof),
        (&on_head_only("echo 'expected 2, got Permission denied to the page'; exit 1"), Proof),
        ("check() { sh -n lib.sh; }\nLABEL='a b' check 2>/dev/null", Refutation),
    ]);
}

#[test]
fn in_python() {
    if !has("python3") {
        return;
    }
    let sound = "def pages(items):\n    return (items + 9) // 10\n";
    let bench = Bench::new(
        &[
            ("requirements.txt", "left-pad\n"),
            ("typo.py", ""),
            ("needs.py", ""),
            ("syntax.py", ""),
            ("named.py", sound),
        ],
        &[
            ("typo.py", "import jsno\n"),
            ("needs.py", "import left_pad\n"),
            ("syntax.py", "def broken(:\n"),
            ("named.py", &sound.replace("pages", "count")),
            ("fresh.py", "def one():\n    return 2\ndef half(n):\n    return 2 / n\n"),
        ],
    );
    let python = |code: &str| format!("python3 -c '{code}'");
    bench.check(&[
        (&on_head_only(&python("import no_such_module")), Nothing("a module is missing")),
        (&on_head_only("echo 'print(1' > check.py; python3 check.py 2>/dev/null"), Nothing("SyntaxError")),
        (&on_head_only(&python("from fresh import two")), Nothing("does not fit")),
        (&on_head_only(&python("import socket; socket.socket()")), Nothing("the sandbox denies")),
        (&python("import needs"), Nothing("left_pad")),
        (&(python("import no_such_module") + " 2>/dev/null || true"), Nothing("no_such_module")),
        (
            "#!/usr/bin/env python3\ntry:\n    import fresh\n    fresh.two()\nexcept Exception:\n    pass",
            Nothing("two"),
        ),
        ("python3 -m unittest discover -p 'none_*.py' || true", Nothing("no tests ran")),
        (&on_head_only(&python("open(\"fixture.json\")")), Nothing("FileNotFoundError")),
        (&on_head_only(&python("import fresh; print(\"x\" + fresh.one())")), Nothing("TypeError")),
        ("#!/usr/bin/env python3\ndef test_one():\n    assert False", Nothing("never called")),
        (&on_head_only(&python("import fresh; fresh.half(0)")), Proof),
        (&on_head_only(&python("raise ValueError(\"one is two\")")), Proof),
        (&python("import typo"), Proof),
        (&python("import syntax"), Proof),
        (&python("from named import pages"), Proof),
        (
            "#!/usr/bin/env python3\ntry:\n    import fresh\nexcept ImportError:\n    exit()\nassert fresh.one() == 1",
            Proof,
        ),
        ("#!/usr/bin/env python3\nimport named\nassert named.count(20) == 2", Refutation),
    ]);
}

#[test]
fn in_node() {
    if !has("node") {
        return;
    }
    let package = r#"{"dependencies": {"left-pad": "1"}}"#;
    let bench = Bench::new(
        &[("package.json", package), ("typo.js", ""), ("needs.js", ""), ("syntax.js", ""), ("typo.mjs", "")],
        &[
            ("typo.js", "require('./missing');\n"),
            ("typo.mjs", "import './missing.mjs';\n"),
            ("needs.js", "require('left-pad');\n"),
            ("syntax.js", "function broken( {\n"),
            ("fresh.js", "exports.one = () => 2;\n"),
        ],
    );
    let node = |code: &str| format!("node -e \"{code}\"");
    bench.check(&[
        (&on_head_only(&node("require('no-such-module')")), Nothing("a module is missing")),
        (&on_head_only(&node("console.log(1")), Nothing("SyntaxError")),
        (&on_head_only(&node("require('./fresh').two()")), Nothing("not a function")),
        (&node("require('./needs')"), Nothing("left-pad")),
        (&node("try { require('no-such-module') } catch {}"), Nothing("no-such-module")),
        (&(node("undefinedName") + " 2>/dev/null || true"), Nothing("undefinedName")),
        (&on_head_only(&node("const { a } = require('./fresh').default")), Nothing("TypeError")),
        (&node("console.assert(false)"), Nothing("exit code")),
        (&on_head_only(&node("require('assert').equal(require('./fresh').one(), 1)")), Proof),
        (&node("require('./typo')"), Proof),
        (&node("require('./syntax')"), Proof),
        ("#!/usr/bin/env node\nimport './typo.mjs';", Proof),
        ("#!/usr/bin/env node\nrequire('assert').equal(require('./fresh').one(), 2);", Refutation),
    ]);
}

#[test]
fn an_earlier_proof_is_not_closed_by_a_script_that_has_broken() {
    if !has("python3") {
        return;
    }
    let pages = |name: &str, sum: &str| format!("def {name}(items):\n    return {sum}\n");
    let (sound, flawed) = ("(items + 9) // 10", "items // 10 + 1");
    let bench = Bench::new(&[("app.py", &pages("pages", sound))], &[("app.py", &pages("pages", flawed))]);
    let script = "if python3 -c 'import app; print(app.pages(20))' 2>/dev/null | grep -q 3; then exit 1; fi";
    let finding = claim("high correctness", "app.py:2", "A full last page is counted twice.");
    let reviewer = Reviewer::finding(&[with(finding, "repro", script)]);
    assert_eq!(bench.review(&reviewer, &[]).exits(1).findings("open")[0]["proven"], true);

    reviewer.says(r#"{"findings": [], "fixed": ["F1"]}"#);
    bench.project.write("app.py", pages("count", flawed));
    let run = bench.review(&reviewer, &[]).exits(1);
    assert_contains(run.findings("open")[0]["unproven"].as_str().unwrap(), "has no attribute 'pages'");

    bench.project.write("app.py", pages("pages", "(9 + items) // 10"));
    assert_eq!(statuses(&bench.review(&reviewer, &[]).exits(0)), ["F1 fixed"]);
}

#[test]
fn a_proven_finding_is_fixed_by_deleting_its_file() {
    if !has("python3") {
        return;
    }
    let bench = Bench::new(&[], &[("fresh.py", "ONE = 2\n"), ("other.py", "A = 1\n")]);
    let script =
        "#!/usr/bin/env python3\ntry:\n    import fresh\nexcept ImportError:\n    exit()\nassert fresh.ONE == 1";
    let reviewer = Reviewer::finding(&[with(claim("high correctness", "fresh.py:1", "One is two."), "repro", script)]);
    assert_eq!(bench.review(&reviewer, &[]).exits(1).findings("open")[0]["proven"], true);
    std::fs::remove_file(bench.project.root.join("fresh.py")).unwrap();
    // The code may only have gone elsewhere, so silence is not enough.
    assert_eq!(statuses(&bench.review(reviewer.finds(&[]), &[]).exits(1)), ["F1 open"]);
    bench.project.write("other.py", "A = 2\n");
    assert_eq!(
        statuses(&bench.review(reviewer.says(r#"{"findings": [], "fixed": ["F1"]}"#), &[]).exits(0)),
        ["F1 fixed"]
    );
}
