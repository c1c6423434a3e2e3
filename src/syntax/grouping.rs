//! Whether code still belongs together after an edit. `$A * 2` parses with `a + b` for `$A`, but means something else.

use std::ops::Range;

use super::{Edit, Language, Node, Tree};

/// A longer statement is not parsed again for each match in it.
const LONGEST_STATEMENT: usize = 20_000;

/// Whether the replacement for `node`, or one of `pieces` of its text, would be split between the nodes around it.
pub(super) fn is_regrouped(node: &Node<'_>, source: &str, edit: &Edit, pieces: &[Range<usize>]) -> bool {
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
    let pieces = pieces.iter().cloned().chain(std::iter::once(0..edit.text.len()));
    let pieces: Vec<_> = pieces.map(|piece| trimmed(before.len() + piece.start..before.len() + piece.end)).collect();
    let crosses = |one: &Range<usize>, other: &Range<usize>| {
        one.start < other.start && other.start < one.end && one.end < other.end
    };
    let mut spans = root.dfs().map(|node| trimmed(node.range()));
    spans.any(|span| pieces.iter().any(|piece| crosses(&span, piece) || crosses(piece, &span)))
}

/// Whether deleting `span` would leave an `if`, a loop or a Python block without its body.
pub(super) fn is_a_whole_body(node: &Node<'_>, span: &Range<usize>) -> bool {
    const OWNERS: [&str; 6] = ["if_", "else_", "for_", "foreach_", "while_", "do_"];
    let deleted = std::iter::once(node.clone()).chain(node.ancestors()).take_while(|node| node.range() == *span);
    deleted.last().is_some_and(|deleted| {
        let is_owned =
            deleted.parent().is_some_and(|parent| OWNERS.iter().any(|owner| parent.kind().starts_with(owner)));
        (is_owned && deleted.kind().ends_with("statement"))
            || (*node.lang() == Language::Python && deleted.kind() == "block")
    })
}

/// The node around `node` that stands directly in a block, or at the top of the file.
fn statement_around<'a>(node: &Node<'a>) -> Node<'a> {
    const BLOCKS: [&str; 5] = ["block", "body", "statement_list", "statements", "compound_statement"];
    let is_block = |node: &Node<'_>| node.parent().is_none() || BLOCKS.iter().any(|kind| node.kind().ends_with(kind));
    node.ancestors().take_while(|ancestor| !is_block(ancestor)).last().unwrap_or_else(|| node.clone())
}
