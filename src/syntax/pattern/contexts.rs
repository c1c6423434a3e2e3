//! The surrounding code in which a pattern is parsed, for each language. `§` marks where the pattern goes.

use crate::syntax::Language;
use crate::text;

/// The contexts that are tried for every pattern, in order, until it parses in one.
pub(super) fn usual(language: Language) -> &'static [&'static str] {
    use Language::*;
    match language {
        JavaScript | TypeScript | Tsx => &[
            "§",
            "(§)",
            "class C {\n§\n}",
            "({\n§\n})",
            "§\nclass C {}",
            "try {} §",
            "if (a) {} §",
            "switch (a) {\n§\n}",
            "class C § {}",
            "let a: §",
            "let a §",
            "§</a>",
        ],
        Python => &["§", "§\ndef f(): pass", "try:\n  pass\n§", "if a:\n  pass\n§", "f(§)", "{§}", "def f(§): pass"],
        Go => &[
            "func f() {\n§\n}",
            "§\n",
            "var a = §\n",
            "type T struct {\n§\n}",
            "type T interface {\n§\n}",
            "func f() { switch {\n§\n} }",
        ],
        Rust => {
            &["fn f() {\n§;\n}", "§", "fn f() { match a {\n§\n} }", "struct S {\n§\n}", "type T = §;", "fn f(§) {}"]
        }
        C | Cpp => &[
            "void f() {\n§;\n}",
            "§\n",
            "struct S {\n§;\n};",
            "void f() { try {} § }",
            "void f() { if (a) {} § }",
            "void f() { switch (a) {\n§\n} }",
        ],
        Java | CSharp | Dart => &[
            "class C { void f() {\n§;\n} }",
            "§",
            "§;",
            "class C {\n§\n}",
            "class C {\n§;\n}",
            "class C { void f() { a = §; } }",
            "§ class C {}",
            "class C { void f() { try {} § } }",
            "class C { void f() { switch (a) {\n§\n} } }",
            "class C { void f(§) {} }",
        ],
        Kotlin => &["fun f() {\n§\n}", "§\n", "class C {\n§\n}", "§\nclass C", "fun f() { try {} § }", "fun f(§) {}"],
        Swift => &["func f() {\n§\n}", "§\n", "class C {\n§\n}", "§\nclass C {}", "do {} §", "switch a {\n§\n}"],
        Scala => &["def f = {\n§\n}", "§\n", "§\nclass C", "a match {\n§\n}"],
        Php => {
            &["§;", "class C {\n§\n}", "class C {\n§;\n}", "[§];", "§\nclass C {}", "try {} §", "switch ($a) {\n§\n}"]
        }
        Ruby => &["§", "f(§)", "begin\n§\nend", "case a\n§\nend"],
        Solidity => &[
            "contract C { function f() {\n§;\n} }",
            "contract C { function f() {\n§\n} }",
            "contract C {\n§\n}",
            "contract C {\n§;\n}",
            "§",
            "§;",
        ],
        Zig => &["fn f() void {\n§;\n}", "fn f() void {\n§\n}", "§", "const a = §;"],
        Lua => &["§", "a = §", "a = {§}"],
        Elixir => &["§", "[§]", "case a do\n§\nend"],
        Haskell => &["f = §", "§"],
        Hcl => &["§\n", "a = §\n"],
        Nix => &["§", "{ §; }", "{ § }"],
        Css => &["§", "§;", "a { b: c § }"],
        Json => &["§", "{§}"],
        Bash | Html | Markdown | Yaml => &["§\n"],
    }
}

/// The contexts that are all tried as well for this pattern, since code of its shape stands there too.
pub(super) fn additional(pattern: &str, language: Language) -> Vec<&'static str> {
    use Language::*;
    text::static_regex!(PAIR, r#"^(?:[\w$-]+|"[^"]*"|'[^']*')\?? ?:[^:=]"#);
    text::static_regex!(TYPED_NAME, r"^[\w$]+\??: *(?:any|unknown|never|object|string|number|boolean|[A-Z])");
    text::static_regex!(NAMED_ARGUMENT, r"^[\w$-]+=[^= ]");
    text::static_regex!(TYPE, r"^[A-Za-z_][\w.:]*(?:<.*>|\[\]|\{\})?$");
    text::static_regex!(DECLARATION, r"^[^(=]*[\w>\]] +[*&]*[\w$]");
    // The plain tests spare compiling the expressions for most patterns.
    let is_pair = || pattern.contains(':') && PAIR.is_match(pattern);
    let is_named_argument = || pattern.contains('=') && NAMED_ARGUMENT.is_match(pattern);
    let is_type = || !pattern.ends_with(')') && TYPE.is_match(pattern);
    let is_declaration = || DECLARATION.is_match(pattern);
    let is_attribute = pattern.starts_with(['[', '@']);

    // Out of its place, `catch (e) {}` passes for a method and `rescue A` for a call.
    if ["catch", "finally", "else", "rescue", "when "].iter().any(|keyword| pattern.starts_with(keyword)) {
        return usual(language).to_vec();
    }
    let contexts = match language {
        JavaScript => vec![(is_pair(), "({\n§\n})"), (is_named_argument(), "<a § />")],
        TypeScript | Tsx => {
            let is_typed = pattern.contains(':') && TYPED_NAME.is_match(pattern);
            vec![
                (is_pair(), "({\n§\n})"),
                (is_named_argument() && language == Tsx, "<a § />"),
                (is_type(), "let a: §"),
                (is_typed, "let §"),
                (is_typed, "function f(§) {}"),
                (is_typed, "class C {\n§\n}"),
                (is_typed, "interface I {\n§\n}"),
            ]
        }
        Python => vec![(is_named_argument(), "f(§)"), (is_pair(), "{§}")],
        Go => vec![(true, "var a = §\n"), (is_pair(), "var a = T{§}\n"), (is_type(), "var a §\n")],
        Rust => {
            vec![(is_pair(), "struct S {\n§\n}"), (is_pair(), "const A: S = S {\n§\n};"), (is_type(), "type T = §;")]
        }
        C | Cpp => vec![(true, "int a = (§);"), (is_declaration(), "struct S {\n§;\n};"), (is_type(), "§ a;")],
        Java | CSharp | Dart => vec![
            (is_declaration(), "class C {\n§\n}"),
            (is_declaration(), "class C {\n§;\n}"),
            (is_declaration(), "§;"),
            (is_attribute, "§ class C {}"),
            (is_type(), "class C { § a; }"),
            (is_pair(), "class C { void f() { f(§); } }"),
        ],
        Kotlin => vec![(is_attribute, "§\nclass C"), (is_type(), "val a: §\n")],
        Swift => vec![(is_pair(), "f(§)")],
        Php => vec![(pattern.contains("function"), "class C {\n§\n}")],
        Lua => vec![(pattern.contains('='), "a = {§}")],
        Haskell => vec![(true, "§")],
        Hcl => vec![(true, "a = {\n§\n}\n")],
        Css => vec![(is_pair(), "a {§}"), (true, "a { b: § }"), (true, "§ {}")],
        Html => vec![(is_named_argument(), "<a §></a>")],
        Yaml => vec![(is_pair(), "{§}")],
        Bash | Elixir | Json | Markdown | Nix | Ruby | Scala | Solidity | Zig => Vec::new(),
    };
    contexts.into_iter().filter(|(applies, _)| *applies).map(|(_, context)| context).collect()
}
