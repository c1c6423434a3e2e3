//! A syntax pattern matches the code that it looks like, or is refused.

use super::*;

/// For each file ending: the file, with `§` for a case's code. Then each case: a pattern, and code in which each line
/// that ends in a tab has to match once, and no other line at all.
type Cases = (&'static str, &'static str, &'static [(&'static str, &'static str)]);

#[rustfmt::skip]
const CASES: &[Cases] = &[
    ("go", "package p\nfunc f() {\n§\n}\n", &[
        ("fmt.Println($$$ARGS)", "fmt.Println(a, 1)\t\nfmt.Println()\t\nfmt.Print(a)"),
        ("time.Sleep($D)", "time.Sleep(2 * time.Second)\t\ngo func() { time.Sleep(d) }()\t\ntime.After(d)"),
        ("panic($E)", "panic(err)\t\nrecover()"),
        ("os.Exit(1)", "os.Exit(1)\t\nos.Exit(0)"),
        ("context.TODO()", "g(context.TODO())\t"),
        ("$DB.Query($Q + $R)", "rows, _ := db.Query(\"a\" + b)\t\ndb.Query(a)"),
        ("errors.New(fmt.Sprintf($$$))", "return errors.New(fmt.Sprintf(\"a\", b))\t"),
        ("fmt.Println($A);", "fmt.Println(a)\t"),
        ("_ = $F($$$)", "_ = g(1)\t\na = g(1)"),
        ("$A, _ := $B", "a, _ := g()\t\na, b := g()"),
        ("if err != nil { return nil }", "if err != nil { return nil }\t\nif err != nil { return err }"),
        ("InsecureSkipVerify: true", "c := &tls.Config{InsecureSkipVerify: true}\t\nd := T{InsecureSkipVerify: false}"),
        ("sync.Mutex", "var m sync.Mutex\t"),
        ("interface{}", "var m interface{}\t"),
        ("[]byte($S)", "g([]byte(s))\t"),
        ("defer $A.Close()", "defer f.Close()\t"),
    ]),
    ("go", "package p\n§\n", &[
        ("func init() { $$$ }", "func init() { g() }\t\nfunc other() { g() }"),
        ("func ($R $T) String() string { $$$ }", "func (a A) String() string { return \"\" }\t"),
        ("import \"unsafe\"", "import \"unsafe\"\t"),
    ]),
    ("c", "void f() {\n§\n}\n", &[
        ("free($P)", "free(p);\t\nfree(a->b);\t\nother(p);"),
        ("printf($$$ARGS)", "printf(\"%d\", 1);\t\nif (printf(s)) g();\t"),
        ("gets($B);", "gets(buffer);\t"),
        ("strcpy($A, $B)", "strcpy(a, \"b\");\t"),
        ("goto $L", "goto out;\t"),
        ("return NULL", "return NULL;\t\nreturn 0;"),
        ("char $B[$N]", "char b[10];\t"),
        ("$A = malloc($N)", "p = malloc(4);\t"),
    ]),
    ("cpp", "§\n", &[
        ("printf($$$)", "void f() { printf(\"a\"); }\t"),
        ("std::move($A)", "void f() { g(std::move(a)); }\t"),
        ("using namespace std", "using namespace std;\t"),
        ("delete $P", "void f() { delete p; }\t"),
        ("std::auto_ptr<$T>", "std::auto_ptr<int> p;\t"),
        ("std::cout << $A", "void f() { std::cout << 1; }\t"),
        ("catch (...) { $$$ }", "void f() { try { g(); } catch (...) { h(); } }\t"),
    ]),
    ("java", "class A {\n§\n}\n", &[
        ("System.out.println($$$ARGS)", "void f() { System.out.println(1); }\t"),
        ("$E.printStackTrace()", "void f() { e.printStackTrace(); }\t"),
        ("throw new RuntimeException($$$)", "void f() { throw new RuntimeException(e); }\t"),
        ("return null", "Object f() { return null; }\t"),
        ("@Autowired", "@Autowired B b;\t\n@Inject C c;"),
        ("@SuppressWarnings($$$)", "@SuppressWarnings(\"a\") void f() {}\t"),
        ("public $T $F;", "public int a;\t\nprivate int b;"),
        ("public static $T $F = $V", "public static int a = 1;\t"),
        ("public void finalize() { $$$ }", "public void finalize() { g(); }\t"),
        ("catch (Exception $E) {}", "void f() { try { g(); } catch (Exception e) {} }\t\nvoid g() { try { g(); } catch (Exception e) { h(); } }"),
        ("new Date()", "Object a = new Date();\t"),
        ("Vector<$T>", "Vector<String> a;\t"),
    ]),
    ("cs", "class A {\n§\n}\n", &[
        ("Console.WriteLine($$$)", "void F() { Console.WriteLine(1); }\t"),
        ("Thread.Sleep($N);", "void F() { Thread.Sleep(1); }\t"),
        ("$T.Result", "int F() { return task.Result; }\t"),
        ("async void $M($$$) { $$$ }", "async void F(int a) { G(); }\t\nasync Task H() { G(); }"),
        ("[Obsolete]", "[Obsolete] void F() {}\t"),
        ("throw $E", "void F() { throw e; }\t"),
        ("DateTime.Now", "object a = DateTime.Now;\t"),
        ("public $T $P { get; set; }", "public int P { get; set; }\t"),
    ]),
    ("js", "§\n", &[
        ("console.log($$$)", "console.log(1);\t\nconsole.info(1)"),
        ("alert($A);", "alert(1);\t\nalert(2)\t"),
        ("debugger", "debugger;\t"),
        ("var $A = $B", "var a = 1;\t\nlet b = 1;"),
        ("rejectUnauthorized: false", "f({ rejectUnauthorized: false });\t\nf({ rejectUnauthorized: true });"),
        ("\"mode\": $M", "f({ \"mode\": 1 });\t"),
        ("componentWillMount() { $$$ }", "class A { componentWillMount() { f(); } }\t"),
        ("catch ($E) {}", "try { f(); } catch (e) {}\t\ntry { f(); } catch (e) { g(); }"),
        ("dangerouslySetInnerHTML={$V}", "f(<a dangerouslySetInnerHTML={b} />);\t"),
        ("case $A: break;", "switch (a) { case 1: break; }\t"),
        ("await $A", "async function f() { await g(); }\t"),
    ]),
    ("ts", "§\n", &[
        ("$A as any", "f(a as any);\t"),
        ("any", "let a: any;\t\nlet b: string;"),
        ("$NAME: any", "function f(a: any) {}\t\ninterface I { b: any }\t\nclass C { c: any; }\t\nlet d: any = 1;\t\nlet e: string;"),
        ("password: $V", "f({ password: 1 });\t\ninterface I { password: string }"),
        ("@Input()", "class C { @Input() a = 1; }\t"),
        ("private $A = $B", "class C { private a = 1; }\t"),
        ("Array<$T>", "let a: Array<string>;\t"),
        ("run($A)", "run(1);\t\ninterface I { run(a): void }"),
    ]),
    ("py", "§\n", &[
        ("print($$$)", "print(1)\t\npprint(1)"),
        ("verify=False", "get(url, verify=False)\t\nget(url, verify=True)"),
        ("DEBUG = True", "DEBUG = True\t\nf(DEBUG=True)"),
        ("@pytest.mark.skip", "@pytest.mark.skip\t\ndef f(): pass"),
        ("@app.route($$$)", "@app.route('/')\t\ndef f(): pass"),
        ("except: pass", "try: f()\nexcept: pass\t"),
        ("except $E:\n    pass", "try: f()\nexcept A:\t\n  pass"),
        ("\"debug\": True", "a = {\"debug\": True}\t"),
        ("except:", "try: f()\nexcept:\t\n  g()\ntry: f()\nexcept A:\n  g()"),
        ("$F($$$, shell=True, $$$)", "f(a, shell=True)\t\nf(shell=True, b=1)\t\nf(shell=True)\t\nf(a, shell=False)"),
        ("from $M import *", "from a import *\t"),
    ]),
    ("rs", "§\n", &[
        ("$A.unwrap()", "fn f() { a.unwrap(); }\t"),
        ("dbg!($$$)", "fn f() { g(dbg!(a)); }\t\nfn g() { dbg!(a); }\t"),
        ("let _ = $A", "fn f() { let _ = g(); }\t"),
        ("unsafe { $$$ }", "fn f() { unsafe { g() } }\t"),
        ("#[allow($$$)]", "#[allow(dead_code)] fn f() {}\t"),
        ("_ => $A", "fn f() { match a { _ => g() } }\t"),
        ("Box<dyn $T>", "fn f(a: Box<dyn A>) {}\t"),
        ("std::process::exit($C)", "fn f() { std::process::exit(1) }\t"),
    ]),
    ("php", "<?php\n§\n", &[
        ("var_dump($$$)", "var_dump($a);\t\nprint_r($a);"),
        ("<?php eval($A);", "eval($a);\t"),
        ("echo $A", "echo $a;\t"),
        ("$_GET[$K]", "f($_GET['a']);\t\nf($other['a']);"),
        ("$DB->query($Q)", "$db->query($a);\t"),
        ("$Db->run()", "$Db->run();\t\n$other->run();"),
        ("public function __destruct() { $$$ }", "class A { public function __destruct() { f(); } }\t"),
        ("'debug' => true", "f(['debug' => true]);\t"),
        ("die($$$)", "die('a');\t"),
    ]),
    ("php", "§\n", &[("var_dump($$$)", "<p>Hello</p>\n<?php var_dump($a); ?>\t\n<p>Bye</p>")]),
    ("css", "§\n", &[
        ("color: $C", "a { color: red; }\t\nb { color: #fff }\t\nc { background: red; }"),
        ("float: left;", "a { float: left; }\t\nb { float: left }\t\nc { float: none; }"),
        ("$P: $V !important", "a { color: red !important; }\t\nb { color: red; }"),
        ("!important", "a { color: red !important; }\t"),
        ("rgb($$$)", "a { color: rgb(1, 2, 3); }\t"),
        (".legacy", ".legacy { color: red; }\t"),
        ("@import $A", "@import 'a.css';\t"),
    ]),
    ("json", "{\n§\n\"z\": 0}\n", &[
        ("\"private\": false", "\"private\": false,\t\n\"other\": false,"),
        ("\"lodash\": $V", "\"lodash\": \"1\",\t\n\"a\": { \"lodash\": 2 },\t"),
        ("$K: \"latest\",", "\"a\": \"latest\",\t\n\"b\": \"1\","),
        ("\"$K\": \"*\"", "\"a\": \"*\",\t"),
        ("{ \"a\": $V }", "\"b\": { \"a\": [1] },\t"),
    ]),
    ("yml", "§\n", &[
        ("privileged: true", "a:\n  privileged: true\t\nb: { privileged: true }\t\nprivileged: false"),
        ("image: $I", "- image: a\t"),
    ]),
    ("rb", "§\n", &[
        ("puts $A", "puts a\t"),
        ("verify: false", "get(a, verify: false)\t"),
        ("rescue Exception", "begin\n  f\nrescue Exception\t\nend"),
        ("$A.html_safe", "f(a.html_safe)\t"),
    ]),
    ("kt", "§\n", &[
        ("println($$$)", "fun f() { println(1) }\t"),
        ("$A!!", "val b = a!!\t"),
        ("@Suppress($$$)", "@Suppress(\"a\")\t\nclass A"),
        ("lateinit var $A: $T", "class A {\n  lateinit var a: B\t\n}"),
    ]),
    ("swift", "§\n", &[("print($$$)", "func f() { print(1) }\t"), ("try! $A", "let a = try! f()\t")]),
    ("scala", "§\n", &[("println($$$)", "object A { def f = println(1) }\t"), ("$A.get", "val b = a.get\t")]),
    ("dart", "§\n", &[("print($A)", "void f() { print(1); }\t"), ("debugPrint($$$);", "void f() { debugPrint('a'); }\t")]),
    ("lua", "§\n", &[("print($$$A)", "print(1, 2)\t"), ("os.execute($C)", "local a = os.execute(c)\t"), ("local $A = nil", "local a = nil\t")]),
    ("ex", "§\n", &[("IO.inspect($$$)", "IO.inspect(a)\t"), ("async: false", "use A, async: false\t")]),
    ("hs", "§\n", &[("unsafePerformIO $A", "a = unsafePerformIO b\t"), ("import Debug.Trace", "import Debug.Trace\t")]),
    ("tf", "§\n", &[("acl = \"public\"", "a \"b\" {\n  acl = \"public\"\t\n}"), ("file($P)", "a = file(\"b\")\t")]),
    ("nix", "§\n", &[("doCheck = false", "{ doCheck = false; }\t"), ("builtins.trace $A", "builtins.trace a b\t")]),
    ("sol", "contract A {\n§\n}\n", &[("tx.origin", "function f() { g(tx.origin); }\t"), ("selfdestruct($A)", "function f() { selfdestruct(a); }\t")]),
    ("zig", "§\n", &[("std.debug.print($$$)", "fn f() void { std.debug.print(\"a\", .{}); }\t"), ("@panic($A)", "fn f() void { @panic(\"a\"); }\t")]),
    ("sh", "§\n", &[("eval $A", "eval a\t"), ("rm -rf $$$", "rm -rf a b\t\nrm a")]),
    ("html", "§\n", &[("<font>$$$</font>", "<p><font>a</font></p>\t"), ("target=\"_blank\"", "<a target=\"_blank\">a</a>\t")]),
    // Code with more in it than the pattern mentions, or in another spelling.
    ("go", "package p\n§\n", &[
        ("import \"unsafe\"", "import (\n  \"fmt\"\n  \"unsafe\"\t\n  u \"unsafe\"\t\n)\nimport _ \"unsafe\"\t\nimport (\"unsafe\")\t\nvar a = \"unsafe\""),
        ("var $A = $B", "var a int = 1\t\nvar b int"),
        ("import . $P", "import . \"a\"\t\nimport (\n  . \"b\"\t\n  \"c\"\n)"),
    ]),
    ("ts", "§\n", &[
        ("axios.get($$$)", "axios.get<User>(a);\t\naxios.get(f<A>(b));\t\naxios.put<User>(a);"),
        ("var $X = $Y", "var a: number = 1;\t\nvar b = 1;\t\nlet c: number = 1;"),
        ("catch ($E) {}", "try { f(); } catch (e: unknown) {}\t\ntry { f(); } catch (e: unknown) { g(); }"),
        ("function $F($$$) {}", "function f<T>(a: T): void {}\t"),
        ("new Map<string, $V>()", "new Map<string, A>();\t\nnew Map<number, A>();\nnew Map();"),
        ("$A.then($B)", "a?.then(b);\t\na?.catch(b);"),
        ("@Input", "class C { @Input() a = 1; }\t"),
        ("import { a } from 'm'", "import { b, a } from 'm';\t\nimport d, { a, c } from 'm';\t\nimport { b } from 'm';\nimport { a } from 'n';"),
    ]),
    ("tsx", "§\n", &[("dangerouslySetInnerHTML", "f(<a dangerouslySetInnerHTML={b} />);\t\nf(<a href={b} />);")]),
    ("rs", "§\n", &[
        ("$X.unwrap()", "fn f() {\nprintln!(\"{}\", a.unwrap());\t\nlet v = vec![a.unwrap(); 2];\t\nassert_eq!(vec![format!(\"{}\", a.unwrap())], b);\t\nprintln!(\"a.unwrap()\");\n}"),
        ("dbg!($$$)", "fn f() { println!(\"{}\", dbg!(a)); }\t"),
        ("$A.parse()", "fn f() { a.parse::<u8>(); }\t"),
        ("let $A = todo!();", "fn f() { let a: u8 = todo!(); }\t"),
        ("use std::fs;", "use std::{fs, io};\t\nuse std::{io, fs};\t\nuse std::{io, env};"),
    ]),
    ("py", "§\n", &[
        ("from typing import List", "from typing import Dict, List\t\nfrom typing import (Any, List as L, Set)\t\nfrom typing import Dict\nfrom a import List"),
        ("import pdb", "import os, pdb\t\nimport pdb as p\t\nimport os"),
        ("def $F($$$, $A=[], $$$)", "def f(a, b=[]): pass\t\ndef g(b=[], c=1): pass\t\ndef h(b: list = []) -> int: pass\t\ndef i(a, b=1): pass"),
        ("def $F($$$, $A=[], $$$): $$$", "def f(a, b=[]): pass\t\ndef g(b=[]): pass\t\ndef i(a): pass"),
        ("@pytest.mark.skip", "@pytest.mark.skip(reason='a')\t\ndef f(): pass"),
    ]),
    ("rb", "§\n", &[
        ("sleep 5", "sleep(5)\t\nsleep 5\t\nsleep(6)"),
        ("sleep(5)", "sleep 5\t\nsleep(5)\t\nsleep 6"),
        ("wait($N)", "wait 5\t\nwait(5)\t\nwait 5, 6\nwait(5, 6)"),
    ]),
    ("java", "class A {\n§\n}\n", &[
        ("@Disabled", "@Disabled(\"x\") void f() {}\t\n@Disabled void g() {}\t\n@Test(a = 1) void h() {}"),
        ("static void $F() { $$$ }", "@A public static void f() throws E { g(); }\t\npublic void g() { g(); }"),
    ]),
    ("cs", "class A {\n§\n}\n", &[
        ("async void $M($$$) { $$$ }", "public async void F() { G(); }\t\n[A] private static async void H() { G(); }\t\npublic void I() { G(); }"),
        ("[Obsolete]", "[B, Obsolete(\"a\")] void F() {}\t\n[Obsolete] void G() {}\t\n[B] void H() {}"),
        ("public $T $F;", "public static int a;\t\nprivate static int b;"),
    ]),
    ("php", "<?php\n§\n", &[("function $F($$$) { $$$ }", "class A { public static function f(): int { return 1; } }\t")]),
    ("md", "§\n", &[("# Draft", "# Draft\t\n# Final")]),
];

#[test]
fn a_pattern_matches_the_code_that_it_looks_like_in_every_language() {
    let (mut checks, mut files, mut expected) = (String::new(), Vec::new(), Vec::new());
    for (ending, frame, cases) in CASES {
        for (text, code) in *cases {
            let (name, language) = (format!("p{}", files.len()), if *ending == "tf" { "hcl" } else { ending });
            let (path, code) = (format!("{name}.{ending}"), frame.replace('§', code));
            checks += &pattern(&name, &format!("paths: {path}"), &format!("ast-grep {language}"), text);
            let lines = code.lines().zip(1..).filter(|(line, _)| line.ends_with('\t'));
            expected.extend(lines.map(|(_, number)| (format!("{name} {path}:{number}"), *text)));
            files.push((path, code.replace("\t\n", "\n")));
        }
    }
    let project =
        Project::with(&[(GATE_FILE, &checks), ("CLAUDE.md", "---\nchecks: { starter: { disable: true } }\n---\n")]);
    files.iter().for_each(|(path, code)| _ = project.write(path, code));
    let run = project.review(&[]).exits(1);
    let mut unexpected = found(&run);
    expected.retain(|(place, _)| {
        unexpected.iter().position(|found| found == place).map(|at| unexpected.remove(at)).is_none()
    });
    assert_eq!((expected, unexpected, run.warnings()), (vec![], vec![], String::new()));
}

#[test]
fn a_rule_that_is_strict_or_has_a_not_matches_only_what_is_written() {
    let rule = |name, rule: &str| pattern(name, "", "ast-grep", &format!("language: ts\nrule: {rule}"));
    let checks = rule("strict", "{ pattern: { context: get($A), strictness: smart } }")
        + &rule("untyped", "{ pattern: get($A), not: { has: { kind: type_arguments } } }");
    let run = Project::with(&[(GATE_FILE, &checks)]).write("a.ts", "get(a);\nget<A>(a);\n").review(&[]);
    assert_eq!(found(&run), ["strict a.ts:1", "untyped a.ts:1"]);
}

#[test]
fn a_pattern_gets_its_readings_anywhere_in_a_rule_fenced_or_imported() {
    let rule = "id: sleeps\nlanguage: go\nseverity: error\nfiles: [\"src/*.go\"]\nignores: [\"src/*_test.go\"]\n\
        utils: { sleep: { pattern: { context: time.Sleep($D) } } }\n\
        rule:\n  any: [matches: sleep, pattern: os.Exit($D)]\n  not: { inside: { pattern: t.Cleanup($F), stopBy: end } }\n\
        constraints: { D: { not: { pattern: time.Duration($N) } } }";
    let project = Project::with(&[
        (GATE_FILE, &pattern("fenced", "", "ast-grep", rule)),
        ("CLAUDE.md", "---\ntiercel: { import: [ast-grep] }\n---\n"),
        ("sgconfig.yml", "ruleDirs: [rules]"),
        ("rules/a.yml", rule),
    ]);
    let code = "package p\nfunc f() {\ntime.Sleep(d)\nos.Exit(1)\ntime.Sleep(time.Duration(n))\nt.Cleanup(func() { os.Exit(1) })\n}\n";
    for path in ["a.go", "src/a.go", "src/deep/a.go", "src/deep/a_test.go"] {
        project.write(path, code);
    }
    let places = ["src/a.go:3", "src/a.go:4", "src/deep/a.go:3", "src/deep/a.go:4"];
    let expected = ["fenced", "sleeps"].map(|check| places.map(|place| format!("{check} {place}")));
    assert_eq!(found(&project.review(&[])), expected.concat());
}

#[test]
fn a_pattern_that_can_never_match_is_refused_and_a_doubtful_one_gets_a_warning() {
    let project = Project::with(&[]);
    let review = |fence: &str, text: &str| project.write(GATE_FILE, pattern("a", "", fence, text)).review(&[]);
    for (fence, text, line, cause) in [
        ("ast-grep py", "get_$NAME()", 5, "`$NAME` is part of a longer name"),
        ("ast-grep go", "fmt.Print$F($$$)", 5, "`$F` is part of a longer name"),
        ("ast-grep go", "a()\nb()", 5, "does not parse as one piece of Go"),
        ("ast-grep py", "print($x)", 5, "`$x` is no variable"),
        ("ast-grep js", "eval(...)", 5, "`...` is no wildcard"),
        ("ast-grep", "language: rust\nrule:\n  pattern: log(\"user $ID\")", 7, "`$ID` is part of a longer"),
    ] {
        review(fence, text).refuses(&[&format!("team.gate.md:{line}"), cause]);
    }
    let checks = [
        pattern("a", "", "ast-grep js", "use$HOOK()"),
        pattern("b", "", "ast-grep js", "log($$$args)"),
        pattern("c", "", "ast-grep py", "eval(...)"),
        pattern("d", "", "ast-grep", "language: py\nrule:\n  any:\n    - pattern: a()\n    - pattern: get_$NAME()"),
    ];
    let run = project.write(GATE_FILE, checks.concat()).write("a.py", "a()\n").review(&[]).exits(1);
    for (line, cause) in [(5, "`$HOOK` is part"), (11, "`$$$args` is no"), (17, "`...` is no"), (27, "`$NAME` is part")]
    {
        assert_contains(
            &run.warnings(),
            &format!("team.gate.md:{line}: this ast-grep pattern may never match: {cause}"),
        );
    }
    assert_eq!(found(&run), ["d a.py:1"]);
}

#[test]
fn code_that_a_rule_does_not_read_is_named_only_where_it_would_match() {
    let checks = [
        pattern("js-only", "", "ast-grep js", "alert($A)"),
        pattern("in-vue", "", "ast-grep js", "prompt($A)"),
        pattern("named", "paths: \"*.{py,star}\"", "ast-grep py", "print($A)"),
        pattern("quiet", "", "ast-grep js", "confirm($A)"),
        pattern("twin-js", "", "ast-grep js", "eval($A)"),
        pattern("twin-ts", "", "ast-grep ts", "eval($A)"),
    ];
    let project = Project::with(&[(GATE_FILE, &checks.concat()), ("a.ts", "confirm(1);\n")]);
    project
        .write("a.ts", "confirm(1);\nalert(1);\neval(1);\n")
        .write("b.star", "print(1)\n")
        .write("c.txt", "confirm(1)\n");
    let run = project.write("d.vue", "<script lang=\"ts\">\nprompt(1)\n</script>\n").review(&[]);
    assert_eq!(found(&run), ["twin-ts a.ts:3"]);
    assert_eq!(run.warnings().lines().count(), 3, "{}", run.warnings());
    for part in ["js-only` would match a.ts:2", "named` would match b.star:1", "in-vue` would match d.vue:2"] {
        assert_contains(&run.warnings(), part);
    }
}

#[test]
fn a_syntax_error_hides_no_added_line() {
    let checks = pattern("call", "", "ast-grep py js go", "run($A)");
    let project = Project::with(&[(GATE_FILE, &checks)]);
    project.write("a.py", "def f(:\n    x = [1,\n    run(1)\n    breakpoint()\n");
    project.write("b.js", "class { (( => \nrun(1);\ndebugger;\n/*\nrun(2);\n*/\n");
    project.write("c.go", "package p\nfunc f( {\n\trun(1)\n}\n");
    let expected =
        ["call a.py:3", "call b.js:2", "call c.go:3", "debugger-statements a.py:4", "debugger-statements b.js:3"];
    assert_eq!(found(&project.review(&[])), expected);
}

#[test]
fn the_warning_for_a_related_language_names_the_one_in_the_fence() {
    let project = Project::with(&[(GATE_FILE, &pattern("typed", "", "ast-grep ts", "alert($A)"))]);
    assert_contains(&project.write("a.js", "alert(1);\n").review(&[]).warnings(), "its pattern is for TypeScript;");
}
