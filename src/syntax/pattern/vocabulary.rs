//! What a rule's patterns mention, which tells what types and modifiers the rule cares about.

use std::collections::HashSet;

use ast_grep_core::Pattern;
use ast_grep_core::matcher::PatternNode;

use super::compiled;
use crate::syntax::Node;

/// The tokens and the kinds of node in a rule's patterns.
#[derive(Default)]
pub struct Vocabulary {
    tokens: HashSet<String>,
    /// Pairs of a parent's kind and its child's.
    kinds: HashSet<(u16, u16)>,
}

impl Vocabulary {
    /// Adds all that one pattern mentions.
    pub fn add(&mut self, pattern: &Pattern) {
        self.tokens.extend(compiled::tokens(pattern).map(str::to_owned));
        for node in compiled::nodes(pattern) {
            let PatternNode::Internal { kind_id: parent, children } = node else { continue };
            for child in children {
                if let PatternNode::Internal { kind_id, .. } | PatternNode::Terminal { kind_id, .. } = child {
                    self.kinds.insert((*parent, *kind_id));
                }
            }
        }
    }

    /// Whether a pattern has a token with exactly this text.
    pub fn has_token(&self, text: &str) -> bool {
        self.tokens.contains(text)
    }

    /// Whether a pattern has a node of `child`'s kind directly under one of `parent`'s.
    pub fn has_kinds(&self, parent: &Node<'_>, child: &Node<'_>) -> bool {
        self.kinds.contains(&(parent.kind_id(), child.kind_id()))
    }
}
