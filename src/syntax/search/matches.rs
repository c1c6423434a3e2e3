//! Matches rules against one syntax tree, exactly as it stands.

use std::collections::HashSet;
use std::ops::Range;
use std::rc::Rc;

use ast_grep_core::matcher::MatcherExt;

use crate::syntax::{Edit, FixRefusal, Node, Rule, Tree};

/// Says whether a span of the code is of interest, so that the rest need not be searched.
pub(super) type SpanFilter<'a> = &'a dyn Fn(&Range<usize>) -> bool;

/// The spans of some matches.
pub(super) type Spans = HashSet<Range<usize>>;

/// A place where a rule matches.
pub struct Match {
    /// The index of the rule that matched.
    pub rule: usize,
    pub span: Range<usize>,
    /// The rule's own message, with its variables filled in.
    pub message: Option<String>,
    /// The edit that fixes it, or why there can be none. `None` where the rule has no fix.
    pub edit: Option<Result<Edit, FixRefusal>>,
}

impl Match {
    /// Withdraws its edit, for a match that was found in a respelt copy of the code.
    pub(super) fn refuse_edit(&mut self) {
        if let Some(edit) = &mut self.edit {
            *edit = Err(FixRefusal::SpellingDiffers);
        }
    }
}

impl Tree {
    /// The matches of `rules` whose span is `wanted`.
    pub fn find(&self, rules: &[&Rule], wanted: impl Fn(&Range<usize>) -> bool) -> Vec<Match> {
        self.candidates(rules, &wanted)
            .iter()
            .filter_map(|(index, node)| self.match_at(node, rules[*index], *index))
            .collect()
    }

    /// Each wanted node that has a rule's kind and words, with that rule's index. It enters no node without them.
    pub(super) fn candidates(&self, rules: &[&Rule], wanted: SpanFilter<'_>) -> Vec<(usize, Node<'_>)> {
        let mut candidates = Vec::new();
        let mut pending = vec![(self.root(), Rc::from_iter(0..rules.len()), usize::MAX)];
        while let Some((node, mut active, mut searched)) = pending.pop() {
            let has_words = |index: &usize| rules[*index].may_match(&self.source()[node.range()]);
            // Only where the text has shrunk by a part, so that a long chain is not searched at every link.
            if node.range().len() < searched - searched / 4 {
                (active, searched) = (active.iter().copied().filter(has_words).collect(), node.range().len());
            }
            let active: Rc<[usize]> = active;
            // With a type, Python's parameters are nodes of other kinds.
            let has_kind = |index: &usize| rules[*index].may_match_kind(&node) || node.kind().starts_with("typed_");
            candidates
                .extend(active.iter().copied().filter(has_kind).filter(has_words).map(|index| (index, node.clone())));
            if !active.is_empty() {
                let children = node.children().filter(|child| wanted(&child.range()));
                pending.extend(children.map(|child| (child, Rc::clone(&active), searched)));
            }
        }
        candidates
    }

    /// The match of a rule, which has this `index`, at one node.
    pub(super) fn match_at(&self, node: &Node<'_>, rule: &Rule, index: usize) -> Option<Match> {
        let config = &rule.config;
        let found = config.matcher.match_node(node.clone())?;
        Some(Match {
            rule: index,
            span: found.range(),
            message: (!config.message.is_empty()).then(|| config.get_message(&found)),
            edit: rule.edit(&found, self.source()),
        })
    }
}
