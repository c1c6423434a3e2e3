//! Searches the lines near a syntax error one by one.
//!
//! An error, or syntax that is newer than the grammar, makes the parser misread those lines and hides their matches.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::ops::Range;

use super::matches::{Match, SpanFilter};
use crate::syntax::tree::is_inside_literal;
use crate::syntax::{Node, Rule, Tree};

/// The matches in misread lines, each parsed by itself, beyond those already `found`. They get no edit.
pub(super) fn find(tree: &Tree, rules: &[&Rule], found: &[Match], wanted: SpanFilter<'_>) -> Vec<Match> {
    let mut matches = Vec::new();
    let line_starts = broken_line_starts(tree);
    let lines_with_a_match = lines_with_a_match(tree.source(), &line_starts, found);
    for line_start in line_starts {
        let line = tree.source()[line_start..].lines().next().unwrap_or_default();
        let code = line.trim_start();
        let end = line_start + line.len();
        let start = end - code.len();
        let is_already_found = |index: usize| lines_with_a_match.contains(&(index, line_start));
        for (index, rule) in rules.iter().enumerate() {
            let is_worth_trying = rule.can_match_single_lines() && wanted(&(start..end)) && rule.may_match(code);
            if !is_worth_trying || is_already_found(index) || is_inside_literal(&tree.root(), line_start) {
                continue;
            }
            let Ok(line_tree) = Tree::parse(code, rule.language()) else { continue };
            matches.extend(line_tree.find(&[rule], |_| true).into_iter().map(|found| Match {
                rule: index,
                span: start + found.span.start..start + found.span.end,
                message: found.message,
                edit: None,
            }));
        }
    }
    matches
}

/// The rule of each match, with the start of each of these lines that it overlaps.
fn lines_with_a_match(text: &str, line_starts: &BTreeSet<usize>, found: &[Match]) -> HashSet<(usize, usize)> {
    let ends: BTreeMap<_, _> =
        line_starts.iter().map(|&start| (start + text[start..].lines().next().map_or(0, str::len), start)).collect();
    let overlapped = |&Match { rule, ref span, .. }: &Match| {
        let span_end = span.end;
        ends.range(span.start + 1..)
            .take_while(move |(_, start)| **start < span_end)
            .map(move |(_, start)| (rule, *start))
    };
    found.iter().flat_map(overlapped).collect()
}

/// The offset of each line that the parser may have misread.
fn broken_line_starts(tree: &Tree) -> BTreeSet<usize> {
    let text = tree.source();
    let mut line_starts = BTreeSet::new();
    for span in broken_spans(tree) {
        line_starts.insert(text[..span.start].rfind('\n').map_or(0, |end| end + 1));
        line_starts.extend(text[span.clone()].match_indices('\n').map(|(offset, _)| span.start + offset + 1));
    }
    line_starts
}

/// The bytes from each syntax error to the end of the node that holds it, all of which may have been misread.
fn broken_spans(tree: &Tree) -> Vec<Range<usize>> {
    let mut spans = Vec::new();
    let mut pending = Vec::from_iter(Some(tree.root()).filter(|root| root.get_inner_node().has_error()));
    while let Some(node) = pending.pop() {
        let end = node.range().end;
        let first_error = if node.is_error() { Some(node.clone()) } else { node.children().find(Node::is_error) };
        let start = first_error.map_or(end, |error| error.range().start);
        if start < end {
            spans.push(start..end);
        }
        pending
            .extend(node.children().filter(|child| child.range().end <= start && child.get_inner_node().has_error()));
    }
    spans
}
