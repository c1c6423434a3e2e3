//! Fills in a [`Template`] for one match, with the indentation and layout of the code around it.

use std::ops::Range;

use ast_grep_core::matcher::MatcherExt;
use ast_grep_core::{Matcher, Pattern};

use super::captures::{Capture, NodeMatch};
use super::dropped::dropped_text;
use super::grouping::{self, CopiedNode};
use super::template::{Part, Template};
use crate::syntax::Node;
use crate::syntax::edit::{self, Edit, EditBuilder, FixRefusal};
use crate::syntax::tree::{is_comment, is_inside_literal};
use crate::text;

impl Template {
    /// The edit for one match. `expanded` is the span that the rule's `expandStart` and `expandEnd` give, if any.
    pub fn edit(
        &self,
        found: &NodeMatch<'_>,
        source: &str,
        expanded: Option<Range<usize>>,
    ) -> Result<Edit, FixRefusal> {
        let node = found.get_node();
        let pattern = self.patterns.iter().find(|pattern| pattern.match_node(node.clone()).is_some());
        let (mut edit, copied) = self.render(found, source)?;
        if edit.text.trim().is_empty() {
            edit.span = expanded.unwrap_or_else(|| span_to_delete(node, pattern, source));
            return Ok(edit);
        }
        edit.span = expanded.unwrap_or_else(|| matched_span(node, pattern));
        self.adjust_for_terminator(&mut edit, source);
        if let Some(lost) = dropped_text(found, pattern, &edit) {
            return Err(FixRefusal::DropsText(lost));
        }
        if grouping::is_regrouped(node, source, &edit, &copied) {
            return Err(FixRefusal::Regroups);
        }
        Ok(edit)
    }

    /// Moves the end of an edit so that a statement keeps its `;`, and no `;` or `,` is doubled.
    fn adjust_for_terminator(&self, edit: &mut Edit, source: &str) {
        let old = &source[edit.span.clone()];
        let following = &source[edit.span.end..];
        let is_doubled = |end: char| edit.text.ends_with(end) && following.starts_with(end) && !old.ends_with(end);
        if self.keeps_terminator && old.ends_with(';') && !edit.text.trim_end().ends_with([';', '}']) {
            edit.span.end -= 1;
        } else if is_doubled(';') || is_doubled(',') {
            edit.span.end += 1;
        }
    }

    /// Writes the replacement. Also returns each single node that was copied into it.
    fn render<'a>(&self, found: &NodeMatch<'a>, source: &str) -> Result<(Edit, Vec<CopiedNode<'a>>), FixRefusal> {
        let start = found.range().start;
        let indentation =
            |spaces| edit::indented_like(source, edit::indentation_at(source, start), spaces, self.indentation_step);
        let mut builder = EditBuilder::new(source, found.range());
        let mut copied = Vec::new();
        let mut spaces = 0;
        let mut skips_comma = false;
        for (index, part) in self.parts.iter().enumerate() {
            match part {
                Part::Text(text) if skips_comma => {
                    builder.write(text.strip_prefix(',').map_or(text, str::trim_start));
                    skips_comma = false;
                }
                Part::Text(text) => builder.write(text),
                Part::LineBreak(next) => {
                    builder.break_line();
                    builder.write(&next.map(indentation).unwrap_or_default());
                    spaces = next.unwrap_or_default();
                }
                Part::Variable { name, may_be_empty } => {
                    if let Some(mut capture) = Capture::named(found, name) {
                        // The fix's own comma takes the place of the one that ends a list.
                        if capture.last.text() == "," && self.is_before_comma(index) {
                            capture.last = capture.last.prev().unwrap_or(capture.last);
                        }
                        let piece = self.span_to_copy(index, &capture, source);
                        let is_one_node = piece == capture.first.range();
                        let written_from = builder.length();
                        copy_indented(&mut builder, found, source, piece, || indentation(spaces));
                        if is_one_node {
                            copied.push(CopiedNode { span: written_from..builder.length(), node: capture.first });
                        }
                    } else if let Some(bytes) = found.get_env().get_transformed(name) {
                        let text = String::from_utf8_lossy(bytes);
                        write_transformed(&mut builder, found, source, &text, || indentation(spaces))?;
                    } else if *may_be_empty {
                        skips_comma = self.drops_comma_if_empty(index);
                    } else {
                        return Err(FixRefusal::UnboundVariable(name.clone()));
                    }
                }
            }
        }
        Ok((builder.finish(), copied))
    }

    /// Whether a comma follows the variable at this index.
    fn is_before_comma(&self, index: usize) -> bool {
        matches!(&self.parts[index + 1], Part::Text(next) if next.starts_with(','))
    }

    /// Whether an empty list at this index takes the comma after it along. That of `($$$A, b)` may make a tuple.
    fn drops_comma_if_empty(&self, index: usize) -> bool {
        text::static_regex!(OPENING, r"(?:[A-Za-z0-9_!>]\(|[\[{,]) *$");
        matches!(&self.parts[index - 1], Part::Text(before) if OPENING.is_match(before))
    }

    /// The bytes to copy for the variable at this index. Between the same brackets as before, a block of lines keeps
    /// the line breaks around it.
    fn span_to_copy(&self, index: usize, capture: &Capture<'_>, source: &str) -> Range<usize> {
        let span = capture.span();
        let (Part::Text(opening), Part::Text(closing)) = (&self.parts[index - 1], &self.parts[index + 1]) else {
            return span;
        };
        let before = source[..span.start].trim_end();
        let after = source[span.end..].trim_start();
        let with_space = before.len()..source.len() - after.len();
        let stays_between = |(open, close): (char, char)| {
            opening.ends_with(open) && before.ends_with(open) && closing.starts_with(close) && after.starts_with(close)
        };
        let has_line_break = source[span.start..with_space.end].contains('\n');
        if has_line_break && [('(', ')'), ('[', ']'), ('{', '}')].into_iter().any(stays_between) {
            with_space
        } else if is_comment(&capture.last) && !closing.is_empty() {
            // What follows a comment on its line would become part of it.
            span.start..with_space.end
        } else {
            span
        }
    }
}

/// Copies code to a line of another indentation. Lines that start inside a string or a comment stay as they are.
fn copy_indented(
    builder: &mut EditBuilder<'_>,
    found: &NodeMatch<'_>,
    source: &str,
    piece: Range<usize>,
    indentation: impl Fn() -> String,
) {
    if !source[piece.clone()].contains('\n') {
        return builder.copy(piece);
    }
    let old = edit::indentation_at(source, piece.start);
    let new = indentation();
    if old == new {
        return builder.copy(piece);
    }
    let root = found.get_node().root().root();
    let mut copied_to = piece.start;
    for (offset, _) in source[piece.clone()].match_indices('\n') {
        let line_start = piece.start + offset + 1;
        let line = &source[line_start..piece.end];
        if line.starts_with(old) && !line.starts_with(['\r', '\n']) && !is_inside_literal(&root, line_start) {
            builder.copy(copied_to..line_start);
            builder.write(&new);
            copied_to = line_start + old.len();
        }
    }
    builder.copy(copied_to..piece.end);
}

/// Writes the result of a rule's `transform`. ast-grep has taken the spaces of the match's line off each of its lines,
/// inside strings too, so an indented match with a string of several lines is refused.
fn write_transformed(
    builder: &mut EditBuilder<'_>,
    found: &NodeMatch<'_>,
    source: &str,
    text: &str,
    indentation: impl Fn() -> String,
) -> Result<(), FixRefusal> {
    if !text.contains('\n') {
        builder.write(text);
        return Ok(());
    }
    let node = found.get_node();
    let start = found.range().start;
    let old = edit::indentation_at(source, start);
    let new = indentation();
    let is_indented = !old.is_empty() || !new.is_empty();
    if is_indented && node.text().match_indices('\n').any(|(offset, _)| is_inside_literal(node, start + offset + 1)) {
        return Err(FixRefusal::ReindentsLiteral);
    }
    builder.write(&text.replace(&format!("\n{}", old.trim_start_matches(' ')), &format!("\n{new}")));
    Ok(())
}

/// The part of `node` that `pattern` describes. A node may go on after that, as with an `else`, and that part stays.
fn matched_span(node: &Node<'_>, pattern: Option<&Pattern>) -> Range<usize> {
    let whole = node.range();
    match pattern.and_then(|pattern| pattern.get_match_len(node.clone())) {
        Some(length) => whole.start..whole.start + length,
        None => whole,
    }
}

/// What an empty fix deletes: the matched part, and the statement's `;` if nothing else would be left of it.
fn span_to_delete(node: &Node<'_>, pattern: Option<&Pattern>, source: &str) -> Range<usize> {
    let whole = node.range();
    let matched = matched_span(node, pattern);
    if source[matched.end..whole.end].trim() == ";" { whole } else { matched }
}
