//! Matches rules against one syntax tree, exactly as it stands.

use std::ops::Range;

use ast_grep_core::Matcher;
use ast_grep_core::matcher::MatcherExt;

use crate::syntax::{Edit, FixRefusal, Rule, Tree};

/// Says whether a span of the code is of interest, so that the rest need not be searched.
pub(super) type SpanFilter<'a> = &'a dyn Fn(&Range<usize>) -> bool;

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
    /// Walks the tree once for all rules, entering only the nodes whose span is `wanted`.
    pub fn find(&self, rules: &[&Rule], wanted: impl Fn(&Range<usize>) -> bool) -> Vec<Match> {
        let kinds: Vec<_> = rules.iter().map(|rule| rule.config.matcher.potential_kinds()).collect();
        let mut matches = Vec::new();
        let mut pending = vec![self.root()];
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
                    edit: rule.edit(&found, self.source()),
                });
            }
            pending.extend(node.children().filter(|child| wanted(&child.range())));
        }
        matches
    }
}
