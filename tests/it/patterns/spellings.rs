//! A pattern finds code that says the same in another way, once.

use super::*;

#[test]
#[rustfmt::skip]
fn another_spelling_of_the_code_is_found_once() {
    // A file's ending, a pattern, and code in which each line that ends in a tab has to match, and no other.
    let cases = [
        ("rs", "dbg!($X)", "fn f() {\ndbg!(a);\t\ndbg!(a.b);\t\ng!(dbg!(&a));\t\ndbg!(a, b);\ndbg(a.b);\n}"),
        ("rs", "assert_eq!($A, true)", "fn f() {\nassert_eq!(a.is_ok(), true);\t\nassert_eq!(a.b, false);\n}"),
        ("rs", "assert!($X.is_ok())", "fn f() {\nassert!(g(a).is_ok());\t\nassert!(g(a).is_err());\n}"),
        ("rs", "vec![$X]", "fn f() {\nlet v = vec![a.b];\t\nlet w = vec![a, b];\n}"),
        ("py", "any($$$)", "any(x for x in y if x)\t\nany(y)\t\nall(x for x in y)"),
        ("py", "$S.join($X)", "''.join(x for x in y)\t\n''.split(x for x in y)"),
        ("py", "except Exception:", "try: f()\nexcept Exception as e: g()\t\nexcept (A, Exception): g()\t\nexcept A as e: g()"),
        ("java", "System.out.println", "class A { void f() {\nSystem.out.println(1);\t\nSystem.out.print(1);\n} }"),
        ("java", "$E.printStackTrace", "class A { void f() {\ne.printStackTrace();\t\n} }"),
        ("ts", "import { Db } from \"db\"", "import type { Db } from \"db\";\t\nimport type { A } from \"db\";"),
        ("ts", "// @ts-ignore", "// @ts-ignore because\t\n//@ts-ignore\t\n// @ts-ignore\t\n// no @ts-ignore\n// @ts-ignored"),
        ("cs", "catch (Exception) { $$$ }", "class A { void F() { try {}\ncatch(Exception e){a();}\t\ncatch(B e){a();}\n} }"),
        ("cs", "$T.Result", "class A { void F() {\nx = b()?.Result;\t\nx = b()?.Other;\n} }"),
        ("rb", "$X.html_safe", "a&.html_safe\t\na.html_safe\t\na&.other"),
        ("kt", "GlobalScope.launch($$$)", "fun f() {\nGlobalScope.launch { a() }\t\nGlobalScope.launch(b) { a() }\t\nscope.launch { a() }\n}"),
        ("tsx", "<img>", "f(<img src=\"a\"/>);\t\nf(<image />);"),
        ("tsx", "<img />", "f(<img src=\"a\"/>);\t\nf(<img />);\t"),
        ("tsx", "<img src={$S} />", "f(<img src={a} />);\t\nf(<img src={a} alt=\"b\" />);"),
        ("tsx", "<a target=\"_blank\">", "f(<a href=\"x\" target=\"_blank\">x</a>);\t\nf(<a target=\"_blank\">x</a>);\t\nf(<a target=\"_self\">x</a>);"),
        ("html", "<a target=\"_blank\">", "<a href=\"x\" target=\"_blank\">x</a>\t\n<a target=\"_blank\">x</a>\t\n<a href=\"x\">x</a>"),
        ("css", "$P: $V !important", "a{margin:0 auto !important}\t\nb{margin:0 auto}"),
        ("tf", "resource \"aws_iam_user\" $N { $$$ }", "resource \"aws_iam_user\" \"a\" {\t\nname = 1\npath = 2\n}\nresource \"b\" \"a\" {\nname = 1\n}"),
    ];
    let (project, mut checks, mut expected) = (Project::with(&[]), String::new(), Vec::new());
    for (index, (ending, text, code)) in cases.iter().enumerate() {
        let path = format!("f{index}.{ending}");
        checks += &pattern(&format!("c{index}"), &format!("paths: {path}"), &format!("ast-grep {ending}"), text);
        let lines = code.lines().zip(1..).filter(|(line, _)| line.ends_with('\t'));
        expected.extend(lines.map(|(_, number)| format!("c{index} {path}:{number}")));
        project.write(path, format!("{code}\n"));
    }
    expected.sort();
    let run = project.write(GATE_FILE, checks).review(&[]).exits(1);
    assert_eq!((found(&run), run.warnings()), (expected, String::new()));
}

#[test]
fn an_optional_chain_that_the_parser_makes_up_is_not_blanked() {
    let broken = "(shrink--1keys.map//\n          setSelectedServerKey:\"\n      .error()";
    let project = Project::with(&[(GATE_FILE, &pattern("one", "", "ast-grep tsx", "$F(1)"))]);
    project.write("a.tsx", broken).write("b.tsx", "f?.(1);\n");
    assert_eq!(project.review(&[]).exits(1).places(), ["b.tsx:1"]);
}
