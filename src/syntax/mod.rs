//! Parses code and matches ast-grep rules against it.

mod clues;
mod contexts;
mod document;
pub mod edit;
mod embedded;
mod faults;
mod grammar;
mod grouping;
mod macros;
mod neighbours;
mod notebook;
mod outline;
mod readings;
mod rule;
mod search;
mod shapes;
mod template;
mod utilities;
mod variants;
mod views;

use std::ops::Range;
use std::path::Path;

use ast_grep_core::matcher::MatcherExt;
use ast_grep_core::tree_sitter::StrDoc;
use ast_grep_core::{AstGrep, Language as _, Matcher};
pub use ast_grep_language::SupportLang as Language;

pub use edit::{Edit, Harm};
pub use neighbours::Original;
pub use outline::{Definition, DefinitionKind, Family, Outline};
pub use rule::{BadRule, Flaw, Rule};
pub use search::{Reach, find};

pub type Node<'a> = ast_grep_core::Node<'a, StrDoc<Language>>;

pub fn language_of(path: &str) -> Option<Language> {
    Language::from_path(path).or_else(|| match ending_of(path)?.as_str() {
        "pyw" => Some(Language::Python),
        "rake" | "ru" => Some(Language::Ruby),
        "hxx" => Some(Language::Cpp),
        ending => Language::from_path(format!("a.{ending}")),
    })
}

/// What follows the last dot in a file's name, in lower case.
pub fn ending_of(path: &str) -> Option<String> {
    Some(Path::new(path).extension()?.to_str()?.to_ascii_lowercase())
}

/// Whether two different languages have most of their syntax in common.
pub fn are_related(one: Language, other: Language) -> bool {
    const FAMILIES: [&[Language]; 2] =
        [&[Language::JavaScript, Language::TypeScript, Language::Tsx], &[Language::C, Language::Cpp]];
    one != other && FAMILIES.iter().any(|family| family.contains(&one) && family.contains(&other))
}

pub fn language_named(name: &str) -> Option<Language> {
    match name.to_ascii_lowercase().as_str() {
        "sh" | "shell" => Some(Language::Bash),
        "c#" | "c-sharp" | "c_sharp" => Some(Language::CSharp),
        "terraform" | "tf" => Some(Language::Hcl),
        _ => name.parse().ok(),
    }
}

/// Whether code in `language`, or in one like it, may stand in the file at `path`.
pub fn may_hold(path: &str, language: Language) -> bool {
    language_of(path).is_none_or(|own| own == language || are_related(own, language))
        || embedded::Container::of(path).is_some_and(|container| container.may_hold(path, language))
}

/// An ending that gives a file this language.
pub fn extension_of(language: Language) -> &'static str {
    const ENDINGS: &str =
        "sh c cpp cs css dart ex go hs tf html java js json kt lua md nix php py rb rs scala sol swift ts tsx yml zig";
    ENDINGS.split(' ').find(|ending| language_of(&format!("a.{ending}")) == Some(language)).unwrap_or("txt")
}

pub fn language_names() -> Vec<String> {
    Language::all_langs().iter().map(|language| language.to_string().to_lowercase()).collect()
}

/// Whether an edit has given the file more syntax errors than it had.
pub fn is_broken_by(path: &str, before: &str, after: &str) -> bool {
    faults::in_file(path, after).is_worse_than(&faults::in_file(path, before))
}

/// Whether this byte is inside a string, a comment or another token under `root`, where white space is content.
fn is_inside_literal(root: &Node<'_>, offset: usize) -> bool {
    const LITERALS: [&str; 8] =
        ["string", "comment", "heredoc", "nowdoc", "text_block", "sigil", "charlist", "quasiquote"];
    let holds = |node: &Node<'_>| node.range().start < offset && offset < node.range().end;
    let is_literal = |node: Node<'_>| node.is_leaf() || LITERALS.iter().any(|word| node.kind().contains(word));
    // A YAML string takes its meaning from how far it is indented under its key, and has to move with that.
    *root.lang() != Language::Yaml
        && std::iter::successors(Some(root.clone()).filter(holds), |node| node.children().find(holds)).any(is_literal)
}

pub struct Match {
    /// The index of the rule that matched.
    pub rule: usize,
    pub span: Range<usize>,
    pub message: Option<String>,
    /// `None` where the rule has no fix.
    pub edit: Option<Result<Edit, Harm>>,
}

pub struct Tree(AstGrep<StrDoc<Language>>);

impl Tree {
    pub fn root(&self) -> Node<'_> {
        self.0.root()
    }

    pub fn parse(text: &str, language: Language) -> Result<Self, String> {
        AstGrep::try_new(text, language).map(Self)
    }

    /// Walks the tree once for all rules, entering only the nodes whose span is `wanted`.
    pub fn find(&self, rules: &[&Rule], wanted: impl Fn(&Range<usize>) -> bool) -> Vec<Match> {
        let kinds: Vec<_> = rules.iter().map(|rule| rule.config.matcher.potential_kinds()).collect();
        let mut matches = Vec::new();
        let mut pending = vec![self.0.root()];
        while let Some(node) = pending.pop() {
            for (index, rule) in rules.iter().enumerate() {
                let config = &rule.config;
                if kinds[index].as_ref().is_some_and(|kinds| !kinds.contains(node.kind_id().into())) {
                    continue;
                }
                let Some(found) = config.matcher.match_node(node.clone()) else { continue };
                matches.push(Match {
                    rule: index,
                    span: found.range(),
                    message: (!config.message.is_empty()).then(|| config.get_message(&found)),
                    edit: rule.edit(&found, self.0.source()),
                });
            }
            pending.extend(node.children().filter(|child| wanted(&child.range())));
        }
        matches
    }

    /// The bytes of each function, class or the like that holds all of `span`, outermost first.
    pub fn definitions_around(&self, span: &Range<usize>) -> Vec<Range<usize>> {
        const DEFINITIONS: [&str; 8] =
            ["function", "method", "constructor", "class", "impl_item", "struct", "interface", "trait"];
        const PARTS: [&str; 6] = ["body", "call", "invocation", "type", "parameters", "declarator"];
        let is_definition = |kind: &str| {
            DEFINITIONS.iter().any(|word| kind.contains(word)) && !PARTS.iter().any(|word| kind.ends_with(word))
        };
        let holds = |range: Range<usize>| range.start <= span.start && span.end <= range.end;
        let path =
            std::iter::successors(Some(self.0.root()), |node| node.children().find(|child| holds(child.range())));
        path.filter(|node| node.is_named() && is_definition(&node.kind())).map(|node| node.range()).collect()
    }
}
