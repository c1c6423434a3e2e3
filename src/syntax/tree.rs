//! A parsed piece of code, and the questions about its nodes that do not depend on a rule.

use std::ops::Range;

use ast_grep_core::AstGrep;
use ast_grep_core::tree_sitter::StrDoc;

use super::Language;

/// A node of a [`Tree`].
pub type Node<'a> = ast_grep_core::Node<'a, StrDoc<Language>>;

/// A syntax tree, with the text that it was parsed from.
pub struct Tree(pub(super) AstGrep<StrDoc<Language>>);

impl Tree {
    /// Parses `text`. A syntax error is not a failure: it becomes an error node in the tree.
    pub fn parse(text: &str, language: Language) -> Result<Self, String> {
        AstGrep::try_new(text, language).map(Self)
    }

    /// The node that holds all others.
    pub fn root(&self) -> Node<'_> {
        self.0.root()
    }

    /// The text that was parsed.
    pub(super) fn source(&self) -> &str {
        self.0.source()
    }

    /// The bytes of each function, class or the like that holds all of `span`, outermost first.
    pub fn definitions_around(&self, span: &Range<usize>) -> Vec<Range<usize>> {
        const DEFINITIONS: [&str; 8] =
            ["function", "method", "constructor", "class", "impl_item", "struct", "interface", "trait"];
        const PARTS: [&str; 6] = ["body", "call", "invocation", "type", "parameters", "declarator"];
        let is_definition = |kind: &str| {
            DEFINITIONS.iter().any(|word| kind.contains(word)) && !PARTS.iter().any(|word| kind.ends_with(word))
        };
        let path =
            std::iter::successors(Some(self.root()), |node| node.children().find(|child| covers(&child.range(), span)));
        path.filter(|node| node.is_named() && is_definition(&node.kind())).map(|node| node.range()).collect()
    }
}

/// Whether all of `inner` lies within `outer`.
pub(super) fn covers(outer: &Range<usize>, inner: &Range<usize>) -> bool {
    outer.start <= inner.start && inner.end <= outer.end
}

/// Whether `node` is a comment. Grammars call them `comment`, `line_comment`, `multiline_comment` and so on.
pub(super) fn is_comment(node: &Node<'_>) -> bool {
    node.kind().contains("comment")
}

/// Whether this byte is inside a string, a comment or another token under `root`, where white space is content.
pub(super) fn is_inside_literal(root: &Node<'_>, offset: usize) -> bool {
    const LITERALS: [&str; 8] =
        ["string", "comment", "heredoc", "nowdoc", "text_block", "sigil", "charlist", "quasiquote"];
    // A YAML string takes its meaning from how far it is indented under its key, and has to move with that.
    if *root.lang() == Language::Yaml {
        return false;
    }
    let holds = |node: &Node<'_>| node.range().start < offset && offset < node.range().end;
    let is_literal = |node: Node<'_>| node.is_leaf() || LITERALS.iter().any(|word| node.kind().contains(word));
    std::iter::successors(Some(root.clone()).filter(holds), |node| node.children().find(holds)).any(is_literal)
}
