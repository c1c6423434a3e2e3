//! Searches the arguments of Rust's macros as code, where the grammar sees only tokens.
//!
//! In a respelt copy of the file, `dbg!(a.b)` is a call of a function whose name has a letter for the `!`. A pattern
//! that calls a macro gets the same spelling, in `pattern/macro_calls.rs`.

use std::ops::Range;

use super::matches::{Match, SpanFilter, Spans};
use crate::syntax::pattern::macro_calls::BANG_LETTER;
use crate::syntax::{Node, Rule, Tree};

/// How deep macros within macros are searched.
const MAX_DEPTH: usize = 4;

/// The matches that show once macro calls are respelt. Each round respells one more level of them.
pub(super) fn find(tree: &Tree, rule: &Rule, wanted: SpanFilter<'_>) -> Result<Vec<Match>, String> {
    let text = tree.source();
    let mut respelt = text.to_owned();
    let mut previous_tree = None::<Tree>;
    let mut matches = Vec::new();
    let mut known = Spans::new();
    for _ in 0..MAX_DEPTH {
        let calls = relevant_calls(previous_tree.as_ref().unwrap_or(tree), rule, wanted);
        if calls.is_empty() {
            break;
        }
        for call in &calls {
            call.respell(text, &mut respelt);
        }
        let respelt_tree = tree.parse_copy(&respelt)?;
        respelt_tree.require_enough_for(&[rule], wanted)?;
        for mut found in respelt_tree.find(&[rule], wanted) {
            let first = calls.partition_point(|call| call.arguments.end <= found.span.start);
            let mut overlapping = calls[first..].iter().take_while(|call| call.bang < found.span.end);
            if overlapping.any(|call| call.reveals(&found.span, rule)) && known.insert(found.span.clone()) {
                if respelt[found.span.clone()] != text[found.span.clone()] {
                    found.refuse_edit();
                }
                matches.push(found);
            }
        }
        previous_tree = Some(respelt_tree);
    }
    Ok(matches)
}

/// Each outermost call of a macro that the rule may match, or match in, in order.
fn relevant_calls(tree: &Tree, rule: &Rule, wanted: SpanFilter<'_>) -> Vec<MacroCall> {
    let mut calls = Vec::new();
    let mut pending = vec![tree.root()];
    while let Some(node) = pending.pop() {
        if node.kind() != "macro_invocation" {
            pending.extend(node.children().filter(|child| wanted(&child.range())));
        } else if let Some(call) = MacroCall::if_relevant(&node, rule) {
            calls.push(call);
        }
    }
    calls.sort_unstable_by_key(|call| call.bang);
    calls
}

/// Where one call of a macro stands in the code.
struct MacroCall {
    /// The offset of the `!`.
    bang: usize,
    /// Its arguments, with their brackets.
    arguments: Range<usize>,
    /// Whether its arguments can stand between a function's brackets.
    is_list: bool,
}

impl MacroCall {
    /// Reads a `macro_invocation` node, unless the rule cannot match there. What `stringify!` gets is text.
    fn if_relevant(node: &Node<'_>, rule: &Rule) -> Option<Self> {
        let bang = node.children().find(|child| child.kind() == "!")?.range();
        let arguments = node.children().last()?;
        let text = arguments.text();
        let may_match = rule.calls_macro || rule.may_match(&text);
        if bang.len() != 1 || !may_match || node.text().starts_with("stringify") {
            return None;
        }
        let is_array = text.starts_with('[') && text.ends_with(']');
        let is_list = (text.starts_with('(') && text.ends_with(')'))
            || (is_array && arguments.children().all(|token| token.kind() != ";"));
        Some(Self { bang: bang.start, arguments: arguments.range(), is_list })
    }

    /// Turns it into a function call in `respelt`, or else into an assignment: `v=[a; 2]`, `m={a}`.
    fn respell(&self, original: &str, respelt: &mut String) {
        let bang = self.bang..self.bang + 1;
        if !self.is_list {
            respelt.replace_range(bang, "=");
            return;
        }
        let follows_space = original[..self.bang].ends_with(char::is_whitespace);
        respelt.replace_range(bang, if follows_space { " " } else { BANG_LETTER });
        respelt.replace_range(self.arguments.start..self.arguments.start + 1, "(");
        respelt.replace_range(self.arguments.end - 1..self.arguments.end, ")");
    }

    /// Whether a match at `span` is owed to this call's respelling: it is inside the arguments, or holds the call.
    fn reveals(&self, span: &Range<usize>, rule: &Rule) -> bool {
        let is_inside = self.arguments.start < span.start && span.end < self.arguments.end;
        is_inside || (rule.calls_macro && span.contains(&self.bang))
    }
}
