//! For each language that is parsed in part: a sample that is hard to scan, and rules of every reach.

pub struct Language {
    pub name: &'static str,
    pub extension: &'static str,
    pub sample: &'static str,
    /// Patterns, beside `COMMON`.
    patterns: &'static [&'static str],
    /// The kinds of a call, a function, a block and a file, and then of other nodes that hold statements.
    kinds: &'static [&'static str],
}

const COMMON: [&str; 4] = ["probe($$$)", "$A.mark($B)", "$A == $A", "return $A"];

const JS_PATTERNS: &[&str] = &[
    "$A === $A",
    "$A.push($$$)",
    "const $A = $B",
    "$F(() => { $$$ })",
    "if ($A) { $$$ }",
    "function $F($$$) { $$$; probe($$$); $$$ }",
];
const JS_KINDS: &[&str] =
    &["call_expression", "function_declaration", "statement_block", "program", "switch_case", "class_body", "comment"];

pub const LANGUAGES: [Language; 7] = [
    Language {
        name: "python",
        extension: "py",
        sample: include_str!("samples/py.txt"),
        patterns: &["self.$A($$$)", "len($A)", "$A = $B", "if $A:\n  $$$", "def $F($$$):\n  $$$\n  probe($$$)\n  $$$"],
        kinds: &["call", "function_definition", "block", "module", "decorated_definition", "try_statement", "comment"],
    },
    Language {
        name: "typescript",
        extension: "ts",
        sample: include_str!("samples/ts.txt"),
        patterns: JS_PATTERNS,
        kinds: JS_KINDS,
    },
    Language {
        name: "tsx",
        extension: "tsx",
        sample: include_str!("samples/jsx.txt"),
        patterns: JS_PATTERNS,
        kinds: JS_KINDS,
    },
    Language {
        name: "javascript",
        extension: "js",
        sample: include_str!("samples/jsx.txt"),
        patterns: JS_PATTERNS,
        kinds: JS_KINDS,
    },
    Language {
        name: "go",
        extension: "go",
        sample: include_str!("samples/go.txt"),
        patterns: &["len($A)", "$A := $B", "$A != nil", "if $A { $$$ }"],
        kinds: &[
            "call_expression",
            "function_declaration",
            "statement_list",
            "source_file",
            "expression_case",
            "comment",
        ],
    },
    Language {
        name: "rust",
        extension: "rs",
        sample: include_str!("samples/rs.txt"),
        patterns: &["$A.unwrap()", "Some($A)", "let $A = $B;", "assert!($$$)", "fn $F() { $$$ }"],
        kinds: &["call_expression", "function_item", "block", "source_file", "expression_statement", "match_arm"],
    },
    Language {
        name: "java",
        extension: "java",
        sample: include_str!("samples/java.txt"),
        patterns: &["$A.add($$$)", "new $T($$$)", "$A != null", "if ($A) { $$$ }"],
        kinds: &["method_invocation", "method_declaration", "block", "program", "switch_block_statement_group"],
    },
];

impl Language {
    /// Each rule, as the fence's info and its text.
    pub fn rules(&self) -> Vec<(String, String)> {
        let [call, function, block, file, ..] = self.kinds else { unreachable!() };
        let mut rules = vec![
            format!("{{ kind: {function}, has: {{ kind: {call}, regex: '^probe', stopBy: end }} }}"),
            format!("{{ kind: {function}, not: {{ has: {{ kind: {call}, regex: '^probe', stopBy: end }} }} }}"),
            format!("{{ kind: {block}, has: {{ nthChild: 3, regex: keep }} }}"),
            format!("{{ kind: {file}, has: {{ kind: {call}, regex: '^probe', stopBy: end }} }}"),
            format!("{{ kind: {call}, regex: '^probe', inside: {{ kind: {function}, regex: mark, stopBy: end }} }}"),
            format!("{{ kind: {call}, regex: '^probe', inside: {{ follows: {{ regex: '^keep' }} }} }}"),
        ];
        rules.extend(self.kinds.iter().filter(|kind| *kind != file).map(|kind| format!("{{ kind: {kind} }}")));
        let patterns =
            COMMON.iter().chain(self.patterns).map(|code| (format!("ast-grep {}", self.name), (*code).into()));
        patterns.chain(rules.iter().map(|rule| self.whole_rule(rule))).collect()
    }

    /// A rule that never matches, but has no word and looks outward. Beside it, every file is parsed whole.
    pub fn rule_for_the_plain_way(&self) -> (String, String) {
        self.whole_rule("{ kind: identifier, inside: { kind: identifier } }")
    }

    fn whole_rule(&self, rule: &str) -> (String, String) {
        ("ast-grep".into(), format!("id: a\nlanguage: {}\nrule: {rule}", self.name))
    }
}
