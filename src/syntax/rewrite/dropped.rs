//! Finds code that a fix would silently delete. Matching skips comments, and keywords such as `async`.

use ast_grep_core::Pattern;
use ast_grep_core::matcher::PatternNode;
use ast_grep_core::meta_var::MetaVariable;

use super::captures::{Capture, NodeMatch};
use crate::syntax::Edit;
use crate::syntax::pattern::compiled;
use crate::syntax::tree::{covers, is_comment};

/// The text of a comment or a token in the match that neither `pattern`, a variable nor `edit` accounts for.
pub(super) fn dropped_text(found: &NodeMatch<'_>, pattern: Option<&Pattern>, edit: &Edit) -> Option<String> {
    if is_comment(found) {
        return None;
    }
    let captures = Capture::all(found);
    let is_wildcard = |node: &PatternNode| {
        matches!(node, PatternNode::MetaVar { meta_var: MetaVariable::Multiple | MetaVariable::Dropped(_) })
    };
    // Only a pattern that names all that it matches tells which tokens it has skipped.
    let names_all = pattern.is_some_and(|pattern| !compiled::nodes(pattern).any(is_wildcard));
    let is_in_pattern =
        |text: &str| pattern.is_some_and(|pattern| compiled::tokens(pattern).any(|token| token == text));

    let mut pending: Vec<_> = found.children().collect();
    while let Some(node) = pending.pop() {
        let span = node.range();
        if span.start >= edit.span.end || captures.iter().any(|capture| covers(&capture.span(), &span)) {
            continue;
        }
        let text = node.text();
        let matters = is_comment(&node) || (names_all && node.is_leaf() && !matches!(text.trim(), "" | "," | ";"));
        if !matters {
            pending.extend(node.children());
        } else if !is_in_pattern(&text) && !edit.text.contains(text.trim()) {
            return Some(text.into_owned());
        }
    }
    None
}
