//! Whether code still belongs together after an edit. `$A * 2` parses with `a + b` for `$A`, but means something else.

use std::ops::Range;

use crate::syntax::tree::covers;
use crate::syntax::{Edit, Language, Node, Tree};

/// A statement of more bytes than this is not parsed again for each match in it.
const MAX_STATEMENT_LENGTH: usize = 20_000;

/// Of a list of more bytes than this, only the edited item and its neighbours are.
const LONG_LIST: usize = 300;

/// A node that a fix copies into its replacement.
pub(super) struct CopiedNode<'a> {
    /// Where the copy stands in the replacement.
    pub span: Range<usize>,
    pub node: Node<'a>,
}

/// Whether the replacement for `node`, or a node copied into it, would be split between the nodes around it.
pub(super) fn is_regrouped(node: &Node<'_>, source: &str, edit: &Edit, copied: &[CopiedNode<'_>]) -> bool {
    if copied.iter().any(|copy| leaves_its_list(copy, &edit.text)) {
        return true;
    }
    let Some([before, after]) = statement_around(node, source, &edit.span) else { return false };
    let code = [&before, edit.text.as_str(), &after].concat();
    let Ok(tree) = Tree::parse(&code, *node.lang()) else { return false };
    // Some statements do not parse by themselves, and then their tree says nothing.
    if tree.root().dfs().any(|node| node.is_error()) {
        return false;
    }

    // Each of these was one node, and has to stay in one piece: the copies, and the replacement as a whole.
    let mut units: Vec<_> = copied.iter().map(|copy| (copy.span.clone(), copy.node.kind())).collect();
    units.push((0..edit.text.len(), node.kind()));
    units.into_iter().any(|(span, old_kind)| {
        let span = before.len() + span.start..before.len() + span.end;
        becomes_block(&tree, span.start, &old_kind) || is_split(&tree, &trimmed(&code, span))
    })
}

/// Whether a value now opens a block at `start`, as `{` does at the start of a statement or of an arrow's body.
fn becomes_block(tree: &Tree, start: usize, old_kind: &str) -> bool {
    let was_value = old_kind == "object" || old_kind.ends_with("expression");
    was_value && tree.root().dfs().any(|node| node.kind() == "statement_block" && node.range().start == start)
}

/// Whether `unit` has become several operands of a longer chain of comparisons, or a node overlaps only a part of it.
fn is_split(tree: &Tree, unit: &Range<usize>) -> bool {
    let crosses = |one: &Range<usize>, other: &Range<usize>| {
        one.start < other.start && other.start < one.end && one.end < other.end
    };
    let absorbs_unit = |chain: &Node<'_>| {
        let operands = chain.children().filter(|child| child.is_named() && unit.contains(&child.range().start));
        covers(&chain.range(), unit) && chain.range() != *unit && operands.count() > 1
    };
    tree.root().dfs().any(|node| {
        let span = trimmed(tree.source(), node.range());
        crosses(&span, unit) || crosses(unit, &span) || (is_comparison_chain(&node) && absorbs_unit(&node))
    })
}

/// `span` without the white space around it and the `;` at its end.
fn trimmed(code: &str, span: Range<usize>) -> Range<usize> {
    let text = code[span.clone()].trim_end_matches([';', ' ', '\t', '\r', '\n']);
    span.start + (text.len() - text.trim_start().len())..span.start + text.len()
}

/// Whether `*a`, `...a` or `a=1`, which is no value, is copied to where it is not a whole item of a list.
fn leaves_its_list(CopiedNode { span, node }: &CopiedNode<'_>, replacement: &str) -> bool {
    const ITEMS: [&str; 6] = ["splat", "spread", "variadic", "keyword_argument", "block_argument", "named_argument"];
    let before = replacement[..span.start].trim_end();
    let after = replacement[span.end..].trim_start();
    // Ruby's calls need no brackets.
    let is_bare_call = *node.lang() == Language::Ruby && before.ends_with(char::is_alphanumeric);
    let is_item = (before.ends_with(['(', '[', '{', ',']) || is_bare_call)
        && (after.is_empty() || after.starts_with([')', ']', '}', ',']));
    let is_whole = before.is_empty() && after.is_empty();
    ITEMS.iter().any(|kind| node.kind().contains(kind)) && !is_item && !is_whole
}

/// Whether `node` is Python's `a == b == c`, which is one node and means `a == b and b == c`.
pub(super) fn is_comparison_chain(node: &Node<'_>) -> bool {
    node.kind() == "comparison_operator" && node.children().filter(Node::is_named).count() > 2
}

/// Whether `node` is a list of statements.
pub(super) fn is_block(node: &Node<'_>) -> bool {
    const BLOCKS: [&str; 6] = ["block", "body", "statement_list", "statements", "compound_statement", "body_statement"];
    BLOCKS.iter().any(|kind| node.kind().ends_with(kind))
}

/// The code before and after `edited` in the statement around `node`, less the far items of each long list. `None`
/// where that is too long, or the edit reaches beyond it.
fn statement_around(node: &Node<'_>, source: &str, edited: &Range<usize>) -> Option<[String; 2]> {
    let is_inside = |ancestor: &Node<'_>| ancestor.parent().is_some() && !is_block(ancestor);
    let mut inner = node.range();
    // The parts that are kept, from the inside out.
    let (mut before, mut after) = (Vec::new(), Vec::new());
    let mut kept = edited.clone();
    for ancestor in node.ancestors().take_while(is_inside) {
        let outer = ancestor.range();
        if let Some(near) = near_items(&ancestor, &inner, source).filter(|near| covers(near, &kept)) {
            before.extend([&source[near.start..kept.start], &source[outer.start..=outer.start]]);
            after.extend([&source[kept.end..near.end], "\n", &source[outer.end - 1..outer.end]]);
            kept = outer.clone();
        }
        inner = outer;
    }
    before.push(source.get(inner.start..kept.start)?);
    after.push(source.get(kept.end..inner.end)?);
    before.reverse();
    let length: usize = before.iter().chain(&after).map(|part| part.len()).sum();
    (length + edited.len() <= MAX_STATEMENT_LENGTH).then(|| [before.concat(), after.concat()])
}

/// The bytes of `item` with the items before and after it, which a fix may run into. `None` unless `list` is a long
/// list between brackets.
fn near_items(list: &Node<'_>, item: &Range<usize>, source: &str) -> Option<Range<usize>> {
    let (span, text) = (list.range(), list.text());
    let is_bracketed = text.starts_with(['(', '[', '{']) && text.ends_with([')', ']', '}']);
    if span.len() <= LONG_LIST || !is_bracketed || item.start == span.start || item.end == span.end {
        return None;
    }
    let (before, after) = (source[span.start + 1..item.start].trim_end(), source[item.end..span.end - 1].trim_start());
    let child_at = |offset: usize| list.get_inner_node().first_child_for_byte(offset).map(|child| child.byte_range());
    let start = match before {
        "" => item.start,
        _ => child_at(span.start + before.strip_suffix(',')?.trim_end().len())?.start.max(span.start + 1),
    };
    let end = match after {
        "" => item.end,
        _ => child_at(span.end - 1 - after.strip_prefix(',')?.trim_start().len())?.end.min(span.end - 1),
    };
    Some(start..end)
}
