//! Reads the arguments of Rust's macros as code, where the grammar sees only tokens.
//!
//! In a view of the file, `dbg!(a.b)` is a call of a function whose name has a letter for the `!`. A pattern that
//! names a macro gets the same spelling.

use std::ops::Range;

use super::views::Wanted;
use super::{Harm, Language, Match, Rule, Tree};
use crate::text::static_regex;

/// How deep macros within macros are opened.
const DEEPEST: usize = 4;
const MARK: &str = "Z";

static_regex!(CALL, r"([a-z][a-z0-9_]*)!([(\[])");

pub(super) fn is_called_in(pattern: &str) -> bool {
    pattern.contains('!') && CALL.is_match(pattern)
}

/// A pattern as the view would spell it.
pub(super) fn as_call(pattern: &str) -> Option<String> {
    static_regex!(LIST, r"([a-z][a-z0-9_]*)!\[([^\[\];]*)\]");
    let round = LIST.replace_all(pattern, "$1!($2)");
    (is_called_in(pattern) && pattern.contains('$'))
        .then(|| CALL.replace_all(&round, format!("${{1}}{MARK}$2")).into_owned())
}

struct Call {
    /// The place of the `!`.
    mark: usize,
    arguments: Range<usize>,
    /// Whether its arguments can stand between a function's brackets.
    is_list: bool,
}

pub(super) fn matches(tree: &Tree, text: &str, rule: &Rule, wanted: Wanted<'_>) -> Vec<Match> {
    let (mut view, mut opened, mut matches) = (text.to_owned(), None::<Tree>, Vec::<Match>::new());
    for _ in 0..DEEPEST {
        let calls = calls(opened.as_ref().unwrap_or(tree), rule, wanted);
        for Call { mark, arguments, is_list } in &calls {
            // `v=[a; 2]` and `m={a}` are assignments.
            let sign = match is_list {
                true if text[..*mark].ends_with(char::is_whitespace) => " ",
                true => MARK,
                false => "=",
            };
            view.replace_range(*mark..mark + 1, sign);
            if *is_list {
                view.replace_range(arguments.start..arguments.start + 1, "(");
                view.replace_range(arguments.end - 1..arguments.end, ")");
            }
        }
        let Some(tree) = (!calls.is_empty()).then(|| Tree::parse(&view, Language::Rust).ok()).flatten() else { break };
        for mut found in tree.find(&[rule], wanted) {
            let is_shown_by = |call: &Call| {
                (call.arguments.start < found.span.start && found.span.end < call.arguments.end)
                    || (rule.names_macro && found.span.contains(&call.mark))
            };
            if calls.iter().any(is_shown_by) && matches.iter().all(|known| known.span != found.span) {
                if view[found.span.clone()] != text[found.span.clone()] {
                    found.edit = found.edit.map(|_| Err(Harm::Differs));
                }
                matches.push(found);
            }
        }
        opened = Some(tree);
    }
    matches
}

/// Each call of a macro that the rule may match, or match in.
fn calls(tree: &Tree, rule: &Rule, wanted: Wanted<'_>) -> Vec<Call> {
    let (mut calls, mut pending) = (Vec::new(), vec![tree.root()]);
    while let Some(node) = pending.pop() {
        if node.kind() != "macro_invocation" {
            pending.extend(node.children().filter(|child| wanted(&child.range())));
        } else if let (Some(mark), Some(arguments)) =
            (node.children().find(|child| child.kind() == "!"), node.children().last())
            && mark.range().len() == 1
            && (rule.names_macro || rule.may_match(&arguments.text()))
            && !node.text().starts_with("stringify")
        {
            let text = arguments.text();
            let is_array = text.starts_with('[') && text.ends_with(']');
            let is_list = (text.starts_with('(') && text.ends_with(')'))
                || (is_array && arguments.children().all(|token| token.kind() != ";"));
            calls.push(Call { mark: mark.range().start, arguments: arguments.range(), is_list });
        }
    }
    calls
}
