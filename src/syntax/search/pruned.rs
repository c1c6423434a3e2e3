//! Searches a changed file without parsing the statements that its edits leave alone.
//!
//! What is parsed is the edited statements, and the frame of each block around them. Offsets stay the file's. A node
//! that a rule may match is always parsed whole, and at any doubt the caller parses the file.

use std::ops::Range;

use super::matches::{Match, SpanFilter};
use crate::syntax::statements::{self, Statement};
use crate::syntax::{Rule, Tree};

/// The matches of `rules`, which are of one language. `None` where only the whole file can tell.
pub(super) fn find(text: &str, rules: &[&Rule], edits: &[Range<usize>], wanted: SpanFilter<'_>) -> Option<Vec<Match>> {
    if edits.first() == Some(&(0..text.len())) {
        return None;
    }
    let language = rules.first()?.language();
    let statements = statements::scan(text, language)?;
    let near: String = untouched_left_out(text, statements.iter(), edits).into_iter().map(|part| &text[part]).collect();
    let may_match = |(_, rule): &(usize, &&Rule)| rule.reach.into_blocks || rule.may_match(&near);
    let (indices, rules): (Vec<_>, Vec<&Rule>) = rules.iter().enumerate().filter(may_match).unzip();
    if rules.is_empty() {
        return Some(Vec::new());
    }
    // An edit depends on what stands around its match, and is tried on the whole file anyway.
    if rules.iter().any(|rule| rule.reach.outward || rule.has_fix()) {
        return None;
    }

    let parse = |needed: &[Range<usize>]| {
        let parts = untouched_left_out(text, statements.iter().filter(|it| it.is_removable), needed);
        Tree::parse_parts(text, language, parts).ok()
    };
    let mut tree = parse(edits)?;
    let incomplete = tree.incomplete_candidates(&rules, wanted);
    if !incomplete.is_empty() {
        let mut needed = [edits, &incomplete].concat();
        needed.sort_unstable_by_key(|span| span.start);
        tree = parse(&needed)?;
    }
    let found = super::find_in_tree(&tree, &rules, wanted).ok()?;
    Some(found.into_iter().map(|found| Match { rule: indices[found.rule], ..found }).collect())
}

/// The parts of `text` that remain without the statements that no span in `needed` touches or borders on.
/// `statements` are sorted by their ends, and `needed` by their starts.
fn untouched_left_out<'s>(
    text: &str,
    statements: impl DoubleEndedIterator<Item = &'s Statement>,
    needed: &[Range<usize>],
) -> Vec<Range<usize>> {
    let furthest = |end: &mut usize, span: &Range<usize>| {
        *end = span.end.max(*end);
        Some(*end)
    };
    let furthest_ends: Vec<_> = needed.iter().scan(0, furthest).collect();
    let is_needed = |statement: &Range<usize>| {
        let starting_before = needed.partition_point(|span| span.start <= statement.end);
        furthest_ends[..starting_before].last().is_some_and(|end| statement.start <= *end)
    };
    let mut kept = Vec::new();
    let mut end = text.len();
    for Statement { span: statement, .. } in statements.rev() {
        if statement.end <= end && !is_needed(statement) {
            kept.push(statement.end..end);
            end = statement.start;
        }
    }
    kept.push(0..end);
    kept.into_iter().rev().filter(|part| !part.is_empty()).collect()
}

impl Tree {
    /// The outermost wanted nodes that a rule may match, and of which some statement has not been parsed.
    fn incomplete_candidates(&self, rules: &[&Rule], wanted: SpanFilter<'_>) -> Vec<Range<usize>> {
        let mut incomplete = Vec::new();
        let mut pending = vec![(self.root(), 0..self.source().len())];
        while let Some((node, span)) = pending.pop() {
            if self.has_all_of(&span) {
                continue;
            }
            if rules.iter().any(|rule| rule.may_match_kind(&node) && rule.may_match(&self.source()[span.clone()])) {
                incomplete.push(span);
            } else {
                pending.extend(node.children().map(|child| (child.clone(), child.range())).filter(|it| wanted(&it.1)));
            }
        }
        incomplete
    }

    /// Fails where a search of the parts that were parsed may not find what one of the file would.
    pub(super) fn require_enough_for(&self, rules: &[&Rule], wanted: SpanFilter<'_>) -> Result<(), String> {
        if self.incomplete_candidates(rules, wanted).is_empty() { Ok(()) } else { Err("too little is parsed".into()) }
    }
}
