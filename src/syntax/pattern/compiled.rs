//! Compiles one pattern with ast-grep, and looks inside the result.

use ast_grep_core::Pattern;
use ast_grep_core::matcher::PatternNode;
use serde_json::Value;

use super::grammar::Grammar;
use crate::syntax::Language;

/// The kind that tree-sitter gives to what it cannot parse.
const ERROR_KIND: u16 = u16::MAX;

/// Compiles the value of a rule's `pattern` key. `None` where that fails, or where it sets its own `strictness`.
pub fn compile(pattern: &Value, language: Language) -> Option<Pattern> {
    if !pattern["strictness"].is_null() {
        return None;
    }
    let code = pattern.as_str().or(pattern["context"].as_str())?;
    match pattern["selector"].as_str() {
        Some(selector) => Pattern::contextual(code, selector, Grammar(language)).ok(),
        None => Pattern::try_new(code, Grammar(language)).ok(),
    }
}

/// A pattern's root and all the nodes under it.
pub fn nodes(pattern: &Pattern) -> impl Iterator<Item = &PatternNode> {
    let mut pending = vec![&pattern.node];
    std::iter::from_fn(move || {
        let node = pending.pop()?;
        if let PatternNode::Internal { children, .. } = node {
            pending.extend(children);
        }
        Some(node)
    })
}

/// The text of each token in a pattern, its variables aside.
pub fn tokens(pattern: &Pattern) -> impl Iterator<Item = &str> {
    nodes(pattern).filter_map(|node| match node {
        PatternNode::Terminal { text, .. } => Some(text.as_str()),
        _ => None,
    })
}

/// Whether any part of a pattern, at any depth, did not parse.
pub(super) fn has_error_node(pattern: &Pattern) -> bool {
    nodes(pattern).any(|node| {
        matches!(
            node,
            PatternNode::Internal { kind_id: ERROR_KIND, .. } | PatternNode::Terminal { kind_id: ERROR_KIND, .. }
        )
    })
}
