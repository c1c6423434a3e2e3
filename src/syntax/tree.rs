//! A parsed piece of code, and the questions about its nodes that do not depend on a rule.

use std::ops::Range;

use ast_grep_core::AstGrep;
use ast_grep_core::tree_sitter::{LanguageExt, StrDoc};
use tree_sitter::{Parser, Point};

use super::Language;

/// A node of a [`Tree`].
pub type Node<'a> = ast_grep_core::Node<'a, StrDoc<Language>>;

/// A syntax tree, with the text that it was parsed from.
pub struct Tree {
    parsed: AstGrep<StrDoc<Language>>,
    /// The only bytes that the parser has seen, in order. `None` where it has seen all.
    parts: Option<Vec<Range<usize>>>,
}

impl Tree {
    /// Parses `text`. A syntax error is not a failure: it becomes an error node in the tree.
    pub fn parse(text: &str, language: Language) -> Result<Self, String> {
        Ok(Self { parsed: AstGrep::try_new(text, language)?, parts: None })
    }

    /// Parses only these runs of whole lines, as if the rest were not there. Here a syntax error is a failure, since
    /// how the parser recovers depends on all of the text.
    pub(super) fn parse_parts(text: &str, language: Language, parts: Vec<Range<usize>>) -> Result<Self, String> {
        let (mut offset, mut row) = (0, 0);
        let mut point_at = |next: usize| {
            row += memchr::memchr_iter(b'\n', &text.as_bytes()[offset..next]).count();
            offset = next;
            Point { row, column: next - text[..next].rfind('\n').map_or(0, |end| end + 1) }
        };
        let range = |&Range { start, end }: &Range<usize>| tree_sitter::Range {
            start_byte: start,
            end_byte: end,
            start_point: point_at(start),
            end_point: point_at(end),
        };
        let mut parser = Parser::new();
        parser.set_language(&language.get_ts_language()).map_err(|error| error.to_string())?;
        parser.set_included_ranges(&parts.iter().map(range).collect::<Vec<_>>()).map_err(|error| error.to_string())?;
        let tree = parser.parse(text, None).filter(|tree| !tree.root_node().has_error()).ok_or("a syntax error")?;
        Ok(Self { parsed: AstGrep::doc(StrDoc { src: text.into(), lang: language, tree }), parts: Some(parts) })
    }

    /// Parses as much of a respelt copy of its text, in which every byte has kept its offset.
    pub(super) fn parse_copy(&self, copy: &str) -> Result<Self, String> {
        let language = *self.parsed.lang();
        self.parts.clone().map_or_else(|| Self::parse(copy, language), |parts| Self::parse_parts(copy, language, parts))
    }

    /// Whether the parser has seen every byte of `span`.
    pub(super) fn has_all_of(&self, span: &Range<usize>) -> bool {
        self.parts.as_ref().is_none_or(|parts| {
            parts[..parts.partition_point(|part| part.start <= span.start)]
                .last()
                .is_some_and(|part| covers(part, span))
        })
    }

    /// The node that holds all others.
    pub fn root(&self) -> Node<'_> {
        self.parsed.root()
    }

    /// The text that was parsed.
    pub(super) fn source(&self) -> &str {
        self.parsed.source()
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
