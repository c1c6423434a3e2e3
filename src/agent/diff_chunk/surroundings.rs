//! Chooses the unchanged lines that are shown around a file's changes.

use crate::change::{Hunk, TextChange};
use crate::domain::{LineRange, Scope};
use crate::syntax::{self, Tree};
use crate::text::Lines;

/// The lines shown on each side of a change that is in no function or class, or in a very long one.
const CONTEXT_LINES: u32 = 10;
/// The most lines of a function or class that is shown whole.
const MAX_DEFINITION_LINES: u32 = 150;

/// For each line of the head, whether it is shown: each change within the function or class that holds it.
pub(super) fn shown_lines(text: &TextChange, hunks: &[Hunk], scope: Scope) -> Vec<bool> {
    let last = text.new.count();
    let mut shown = vec![scope == Scope::File; last as usize + 1];
    let tree = syntax::language_of(&text.path).and_then(|language| Tree::parse(text.new.as_str(), language).ok());
    let mut show = |start: u32, end: u32| {
        for line in start..=end.min(last) {
            shown[line as usize] = true;
        }
    };
    for hunk in hunks {
        // A removal belongs to the line above it.
        let start = if hunk.added == 0 { hunk.new_start.saturating_sub(1).max(1) } else { hunk.new_start };
        let end = start + hunk.added.saturating_sub(1);
        let definitions = match &tree {
            Some(tree) => definitions_around(tree, &text.new, LineRange { start, end }),
            None => Vec::new(),
        };
        for definition in &definitions {
            show(definition.start, definition.start);
        }
        match definitions.last().filter(|lines| lines.end - lines.start < MAX_DEFINITION_LINES) {
            Some(lines) => show(lines.start.min(start.saturating_sub(3)), lines.end.max(end + 3)),
            None => show(start.saturating_sub(CONTEXT_LINES), end + CONTEXT_LINES),
        }
    }
    shown
}

/// The lines of each definition that holds the `changed` lines, the innermost last.
fn definitions_around(tree: &Tree, source: &Lines, changed: LineRange) -> Vec<LineRange> {
    let span = source.span_of(changed);
    let changed_text = source.get(changed);
    let code = span.end - changed_text.trim_start().len()..span.start + changed_text.trim_end().len();
    let around = tree.definitions_around(&code).into_iter().map(|span| source.lines_of(&span));
    // A definition that the change is the whole of says nothing of its surroundings.
    around.filter(|lines| lines.end - lines.start > changed.end - changed.start).collect()
}
