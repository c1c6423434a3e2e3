//! A file reduced to the tokens that decide what the product does: no comments, imports, tests or type hints.

use std::ops::Range;

use crate::change::{self, Hunk};
use crate::domain::{LineRange, Result};
use crate::syntax::{self, Language, Node, Tree};
use crate::text::{Lines, static_regex};

/// What stands for any text that is meant for people, so that rewording it changes nothing.
const PROSE: &str = "\"…\"";

/// The lines of a file that hold code.
#[derive(Default)]
pub(super) struct Code {
    pub lines: Vec<CodeLine>,
    /// The lines of each function, inner ones too.
    functions: Vec<LineRange>,
}

/// The tokens that start on one line.
pub(super) struct CodeLine {
    pub number: u32,
    pub tokens: Vec<String>,
}

impl CodeLine {
    /// Whether it says something of its own, as a closing bracket does not.
    pub fn is_telling(&self) -> bool {
        let is_word = |token: &String| token.contains(char::is_alphanumeric) || token == PROSE;
        self.tokens.iter().any(|token| is_word(token) && !["end", "else", "try", "begin"].contains(&token.as_str()))
    }
}

impl Code {
    /// Reads a file. One that is not the product's code has no lines.
    pub fn of(path: &str, text: &Lines) -> Self {
        let mut code = Self::default();
        let Some(tree) = product_language(path).and_then(|language| Tree::parse(text.as_str(), language).ok()) else {
            return code;
        };
        let mut pending = vec![tree.root()];
        while let Some(node) = pending.pop() {
            let kind = node.kind();
            if is_inert(&node, &kind) {
                continue;
            }
            if node.is_named() && is_function(&kind) {
                code.functions.push(text.lines_of(&node.range()));
            }
            let is_string = node.is_named()
                && kind.contains("string")
                && !node.children().any(|part| is_interpolation(&part.kind()));
            if is_string || node.is_leaf() {
                let token = if is_string { string_token(&node.text()) } else { node.text().trim().to_owned() };
                code.push(text.line_at(node.range().start), token);
            } else {
                let first = pending.len();
                pending.extend(node.children());
                pending[first..].reverse();
            }
        }
        code
    }

    /// Adds a token, unless it is one that formatters add and remove.
    fn push(&mut self, number: u32, token: String) {
        if ["", ",", ";"].contains(&token.as_str()) {
            return;
        }
        match self.lines.last_mut() {
            Some(line) if line.number == number => line.tokens.push(token),
            _ => self.lines.push(CodeLine { number, tokens: vec![token] }),
        }
    }

    /// Whether one function holds both lines.
    pub fn is_one_function(&self, first: u32, last: u32) -> bool {
        self.functions.iter().any(|function| function.start <= first && last <= function.end)
    }

    /// The runs of `lines` that differ from those of `new`, on each side. One that is only wrapped anew does not.
    pub fn edits(&self, new: &Self) -> Result<Vec<(Range<usize>, Range<usize>)>> {
        let rows = |code: &Self| code.lines.iter().map(|line| line.tokens.join(" ")).collect::<Vec<_>>();
        let mut edits = differences(&rows(self), &rows(new))?;
        edits.retain(|(before, after)| tokens(&self.lines[before.clone()]) != tokens(&new.lines[after.clone()]));
        Ok(edits)
    }
}

/// The tokens of some lines, in order.
pub(super) fn tokens(lines: &[CodeLine]) -> Vec<String> {
    lines.iter().flat_map(|line| line.tokens.clone()).collect()
}

/// The runs of items that differ between two lists, on each side.
pub(super) fn differences(old: &[String], new: &[String]) -> Result<Vec<(Range<usize>, Range<usize>)>> {
    let text = |items: &[String]| items.iter().map(|item| item.replace(['\n', '\r'], " ") + "\n").collect::<String>();
    let run = |start: u32, length: u32| start as usize - 1..(start + length) as usize - 1;
    let sides = |hunk: Hunk| (run(hunk.old_start, hunk.removed), run(hunk.new_start, hunk.added));
    Ok(change::hunks(&text(old), &text(new))?.into_iter().map(sides).collect())
}

/// The language of a file that is the product's own code, as opposed to a test, an example, a tool's setup or data.
pub(super) fn product_language(path: &str) -> Option<Language> {
    static_regex!(
        ASIDE,
        r"(?x) (?i: (?:^|/) (?: \.[^/]+ | _*(?:tests?|specs?|mocks?|examples?)_* | [^/]*[._-]tests? | testdata | testing
            | fixtures? | e2e | docs? | samples? | demos? | bench\w* | fuzz | scripts | ci | vendor | third.party
            | node_modules | dist | build | buildSrc | \w*brew | \w*formula ) /
          | (?:^|/) (?: test_[^/]* | tests?\.\w+ | conftest\.py | setup\.py | noxfile\.py | build\.\w+ ) $
          | [._-] (?: tests? | spec | config | min | d | pb | gradle ) \.\w+$ | \.(?:pyi|gemspec)$ )
        | [a-z]Tests?(?:/|\.\w+$)"
    );
    let is_data = |language: &Language| {
        matches!(language, Language::Yaml | Language::Json | Language::Html | Language::Css | Language::Markdown)
    };
    syntax::language_of(path).filter(|language| !is_data(language) && !ASIDE.is_match(path))
}

/// Whether a node has no bearing on what the product does.
fn is_inert(node: &Node<'_>, kind: &str) -> bool {
    const IMPORTS: [&str; 4] = ["use_declaration", "using_directive", "preproc_include", "package_header"];
    const TYPESCRIPT_TYPES: [&str; 7] = [
        "type_annotation",
        "type_arguments",
        "type_parameters",
        "type_alias_declaration",
        "interface_declaration",
        "function_signature",
        "ambient_declaration",
    ];
    if kind.contains("comment") || kind.starts_with("import") || IMPORTS.contains(&kind) {
        return true;
    }
    let is_under = |kinds: &[&str]| node.parent().is_some_and(|parent| kinds.contains(&&*parent.kind()));
    match node.lang() {
        Language::Python => match kind {
            "type" | "->" => true,
            ":" => is_under(&["typed_parameter", "typed_default_parameter", "assignment"]),
            "string" => is_under(&["expression_statement", "block", "module"]),
            _ => false,
        },
        Language::TypeScript | Language::Tsx => {
            let is_cast = || is_under(&["as_expression", "satisfies_expression"]) && node.prev().is_some();
            TYPESCRIPT_TYPES.contains(&kind) || ((kind == "as" || kind.contains("type")) && is_cast())
        }
        Language::Rust if kind == "mod_item" => node.field("name").is_some_and(|name| name.text().starts_with("test")),
        _ => false,
    }
}

/// Whether this kind of node is code inside a string.
fn is_interpolation(kind: &str) -> bool {
    kind.contains("interpolat") || kind == "template_substitution"
}

/// Whether this kind of node is a function's definition.
fn is_function(kind: &str) -> bool {
    static_regex!(
        FUNCTION,
        r"^(?:\w+_)?(?:function|method|constructor)(?:_(?:definition|declaration|item|expression))?$|^func_literal$"
    );
    FUNCTION.is_match(kind)
}

/// A string as a token: the same whichever quotes it has, and for all sentences and version numbers.
fn string_token(written: &str) -> String {
    static_regex!(SENTENCE, r"\pL{2,}[,.:]? \pL+[,.:]? \pL{2,}|^.v?\d+(?:\.\d+)+.$");
    if SENTENCE.is_match(written) { PROSE.into() } else { written.replace('\'', "\"") }
}
