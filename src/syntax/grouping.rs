//! Whether code still belongs together after an edit. `$A * 2` parses with `a + b` for `$A`, but means something else.

use std::ops::Range;

use super::{Edit, Language, Node, Tree};

/// A longer statement is not parsed again for each match in it.
const LONGEST_STATEMENT: usize = 20_000;

/// A node that a fix copies, after its place in the replacement.
pub(super) type Moved<'a> = (Range<usize>, Node<'a>);

/// Whether the replacement for `node`, or one of `pieces` of its text, would be split between the nodes around it.
pub(super) fn is_regrouped(node: &Node<'_>, source: &str, edit: &Edit, pieces: &[Moved<'_>]) -> bool {
    if pieces.iter().any(|piece| leaves_its_list(piece, &edit.text)) {
        return true;
    }
    let statement = statement_around(node).range();
    if statement.len() > LONGEST_STATEMENT || edit.span.start < statement.start || edit.span.end > statement.end {
        return false;
    }
    let before = &source[statement.start..edit.span.start];
    let code = [before, &edit.text, &source[edit.span.end..statement.end]].concat();
    let Ok(tree) = Tree::parse(&code, *node.lang()) else { return false };
    // Some statements do not parse by themselves, and then their tree says nothing.
    let root = tree.root();
    if root.dfs().any(|node| node.is_error()) {
        return false;
    }
    let trimmed = |span: Range<usize>| {
        let text = code[span.clone()].trim_end_matches([';', ' ', '\t', '\r', '\n']);
        span.start + (text.len() - text.trim_start().len())..span.start + text.len()
    };
    // At the start of a statement or of an arrow's body, `{` opens a block and no object.
    let mut values = pieces.iter().map(|(piece, node)| (piece.start, node.kind())).chain([(0, node.kind())]);
    let opens_block = |start| root.dfs().any(|node| node.kind() == "statement_block" && node.range().start == start);
    if values
        .any(|(start, kind)| (kind == "object" || kind.ends_with("expression")) && opens_block(before.len() + start))
    {
        return true;
    }
    let pieces = pieces.iter().map(|(piece, _)| piece.clone()).chain(std::iter::once(0..edit.text.len()));
    let pieces: Vec<_> = pieces.map(|piece| trimmed(before.len() + piece.start..before.len() + piece.end)).collect();
    let crosses = |one: &Range<usize>, other: &Range<usize>| {
        one.start < other.start && other.start < one.end && one.end < other.end
    };
    let is_link = |chain: &Node<'_>, piece: &Range<usize>| {
        let whole = chain.range();
        let is_part = whole.start <= piece.start && piece.end <= whole.end && whole != *piece;
        is_part && chain.children().filter(|child| child.is_named() && piece.contains(&child.range().start)).count() > 1
    };
    if root.dfs().filter(is_a_chain).any(|chain| pieces.iter().any(|piece| is_link(&chain, piece))) {
        return true;
    }
    let mut spans = root.dfs().map(|node| trimmed(node.range()));
    spans.any(|span| pieces.iter().any(|piece| crosses(&span, piece) || crosses(piece, &span)))
}

/// Whether `*a`, `...a` or `a=1`, which is no value, is copied to where it is not a whole item of a list.
fn leaves_its_list((place, node): &Moved<'_>, replacement: &str) -> bool {
    const ITEMS: [&str; 6] = ["splat", "spread", "variadic", "keyword_argument", "block_argument", "named_argument"];
    let (before, after) = (replacement[..place.start].trim_end(), replacement[place.end..].trim_start());
    // Ruby's calls need no brackets.
    let is_bare_call = *node.lang() == Language::Ruby && before.ends_with(char::is_alphanumeric);
    let is_item = (before.ends_with(['(', '[', '{', ',']) || is_bare_call)
        && (after.is_empty() || after.starts_with([')', ']', '}', ',']));
    let is_whole = before.is_empty() && after.is_empty();
    ITEMS.iter().any(|kind| node.kind().contains(kind)) && !is_item && !is_whole
}

/// Python's `a == b == c`, which is one node and means `a == b and b == c`.
pub(super) fn is_a_chain(node: &Node<'_>) -> bool {
    node.kind() == "comparison_operator" && node.children().filter(Node::is_named).count() > 2
}

pub(super) fn is_a_block(node: &Node<'_>) -> bool {
    const BLOCKS: [&str; 6] = ["block", "body", "statement_list", "statements", "compound_statement", "body_statement"];
    BLOCKS.iter().any(|kind| node.kind().ends_with(kind))
}

/// The node around `node` that stands directly in a block, or at the top of the file.
fn statement_around<'a>(node: &Node<'a>) -> Node<'a> {
    let is_inside = |ancestor: &Node<'_>| ancestor.parent().is_some() && !is_a_block(ancestor);
    node.ancestors().take_while(is_inside).last().unwrap_or_else(|| node.clone())
}
