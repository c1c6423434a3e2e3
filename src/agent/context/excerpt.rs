//! Chooses the lines that stand for a definition, or for a place in one.

use super::piece::Excerpt;
use crate::domain::LineRange;
use crate::symbols::{IndexedFile, occurrences};
use crate::syntax::{Definition, DefinitionKind, Outline};
use crate::text::Lines;

/// The most lines of a definition that are shown. A longer type is shown by its members' signatures.
const MAX_DEFINITION_LINES: usize = 60;
/// The most lines of a function that is shown whole for one place in it.
const MAX_CALLER_LINES: usize = 30;
/// The lines on each side of a place, in the long form and in the short one.
const WINDOWS: [u32; 2] = [8, 1];
/// The most lines of a signature.
const MAX_SIGNATURE_LINES: u32 = 8;
/// The lines that are kept of a long comment or string.
const COMMENT_LINES: u32 = 4;

/// A definition under the start of its comment, or else its signature.
pub(super) fn of_definition(file: &IndexedFile, definition: &Definition) -> Excerpt {
    let text = file.lines();
    let span = text.lines_of(&definition.span);
    let short = code_lines(file, signature_lines(definition, text));
    let mut body = code_lines(file, span);
    if definition.kind == DefinitionKind::Type && body.len() > MAX_DEFINITION_LINES / 2 {
        body = outline_of_type(file, definition);
    }
    body.truncate(MAX_DEFINITION_LINES);
    under_its_type(file, Excerpt::new([heading_lines(text, span.start), body].concat(), short), span.start)
}

/// Up to `most` lines of a definition for a model that has asked for it, under the start of its comment.
pub fn lines_of_definition(file: &IndexedFile, definition: &Definition, most: usize) -> Vec<u32> {
    let span = file.lines().lines_of(&definition.span);
    let mut body: Vec<_> = (span.start..=span.end).collect();
    if definition.kind == DefinitionKind::Type && body.len() > most / 2 {
        body = outline_of_type(file, definition);
    }
    body.truncate(most);
    [heading_lines(file.lines(), span.start), body].concat()
}

/// A type's signature, and the first line of each member's.
fn outline_of_type(file: &IndexedFile, definition: &Definition) -> Vec<u32> {
    let text = file.lines();
    let members = file.outline().definitions.iter().filter(|member| {
        member.owner.as_ref() == Some(&definition.name) && definition.span.contains(&member.span.start)
    });
    let own = code_lines(file, signature_lines(definition, text));
    sorted(members.map(|member| signature_lines(member, text).start).chain(own).collect())
}

/// The function that holds a line if it is short, or else its signature and the lines nearby.
pub(super) fn of_place(file: &IndexedFile, line: u32) -> Excerpt {
    let text = file.lines();
    let function = function_at(file.outline(), text, line);
    let bounds = function.map_or(LineRange { start: 1, end: text.count() }, |it| text.lines_of(&it.span));
    let signature = function.map(|function| signature_lines(function, text).start);
    let [wide, narrow] = WINDOWS.map(|reach| {
        let window =
            LineRange { start: line.saturating_sub(reach).max(bounds.start), end: bounds.end.min(line + reach) };
        sorted(code_lines(file, window).into_iter().chain(signature).chain([line]).collect())
    });
    let body = function.map(|_| code_lines(file, bounds)).filter(|body| body.len() <= MAX_CALLER_LINES);
    under_its_type(file, Excerpt::new(body.unwrap_or(wide), narrow), line)
}

/// An excerpt with the line that opens the type around `line`, which says whose member it is and what that extends.
fn under_its_type(file: &IndexedFile, excerpt: Excerpt, line: u32) -> Excerpt {
    let text = file.lines();
    let around = file.outline().around(text.span_of(LineRange::single(line)).start);
    let its_type = around.filter(|definition| definition.kind == DefinitionKind::Type).last();
    let opening = its_type.map(|it| text.line_at(it.name_start)).filter(|opening| *opening < line);
    let [whole, short] = [excerpt.whole, excerpt.short].map(|lines| sorted(lines.into_iter().chain(opening).collect()));
    Excerpt { whole, short, type_line: opening }
}

/// The innermost function that holds a line, or else the value, which in JavaScript is often a function.
pub fn function_at<'a>(outline: &'a Outline, text: &Lines, line: u32) -> Option<&'a Definition> {
    let holds =
        |definition: &Definition| text.lines_of(&definition.span).intersection(LineRange::single(line)).is_some();
    let innermost = |kind| outline.definitions.iter().rfind(|definition| definition.kind == kind && holds(definition));
    [DefinitionKind::Function, DefinitionKind::Value, DefinitionKind::Field].into_iter().find_map(innermost)
}

/// The lines from a definition's name to the end of its parameters.
pub(super) fn signature_lines(definition: &Definition, text: &Lines) -> LineRange {
    let source = text.as_str().get(definition.span.clone()).unwrap_or_default();
    let start = text.line_at(definition.span.start + occurrences(source, &definition.name).next().unwrap_or(0));
    let last = text.lines_of(&definition.span).end.min(start + MAX_SIGNATURE_LINES - 1);
    let is_closed = |end: &u32| {
        let so_far = text.get(LineRange { start, end: *end });
        so_far.matches('(').count() <= so_far.matches(')').count()
    };
    LineRange { start, end: (start..=last).find(is_closed).unwrap_or(start) }
}

/// These lines without the blank ones, and without all but the start of each long comment or string.
pub(super) fn code_lines(file: &IndexedFile, lines: LineRange) -> Vec<u32> {
    let (text, outline) = (file.lines(), file.outline());
    let is_deep_in = |spans: &[std::ops::Range<usize>], line: u32| {
        let start = text.span_of(LineRange::single(line)).start;
        let span = spans.get(spans.partition_point(|span| span.end <= start)).map(|span| text.lines_of(span));
        span.is_some_and(|span| span.start + COMMENT_LINES <= line && line < span.end)
    };
    let is_code = |&line: &u32| {
        !text.line(line).trim().is_empty()
            && !is_deep_in(&outline.comments, line)
            && !is_deep_in(&outline.strings, line)
    };
    (lines.start.max(1)..=lines.end.min(text.count())).filter(is_code).collect()
}

/// The attributes directly above a line, and the start of the comment there.
fn heading_lines(text: &Lines, below: u32) -> Vec<u32> {
    let starts_with =
        |line: u32, marks: &[&str]| marks.iter().any(|mark| text.line(line).trim_start().starts_with(mark));
    let is_attribute = |line: u32| starts_with(line, &["@", "#["]);
    let above = (1..below).rev().take_while(|&line| is_attribute(line) || starts_with(line, &["//", "/*", "*", "#"]));
    let first = above.last().unwrap_or(below);
    let has_words = |line: &u32| text.line(*line).contains(char::is_alphanumeric);
    (first..below).filter(|&line| line < first + COMMENT_LINES || is_attribute(line)).filter(has_words).collect()
}

/// The lines in order, each once.
fn sorted(mut lines: Vec<u32>) -> Vec<u32> {
    lines.sort_unstable();
    lines.dedup();
    lines
}
