//! Warns where a pattern lets text pass that its author may have meant it to find.
//!
//! Such a doubt is raised only when it makes a difference, so that a pattern that is meant as written stays quiet.

use std::ops::Range;

use super::reader::{Hit, Reader};
use crate::change::TextChange;
use crate::checks::{Check, Subject};
use crate::domain::LineRange;
use crate::evaluate::expression;
use crate::syntax;

/// `found` is what each check has found in the file.
pub(super) fn on_added_lines(reader: &Reader<'_>, text: &TextChange, found: &[Vec<Hit>]) -> Option<String> {
    of_an_expression(reader, text).or_else(|| in_another_language(reader, text, found))
}

/// A title, a label or a commit's message is never a path or code, so slashes and quotes around it are doubtful anyway.
pub(super) fn outside_added_lines(check: &Check) -> Vec<String> {
    let is_prose = !matches!(check.settings.on, Subject::Added | Subject::Removed | Subject::Paths);
    let expressions = check.patterns().filter(|_| is_prose).into_iter().flat_map(|patterns| &patterns.expressions);
    expressions.filter_map(|expression| Some(expression.doubt.as_ref()?.warning.clone())).collect()
}

fn of_an_expression(reader: &Reader<'_>, text: &TextChange) -> Option<String> {
    reader.patterns.expressions.iter().find_map(|expression| {
        let doubt = expression.doubt.as_ref()?;
        let is_missed = |number: &u32| {
            let line = text.new.line(*number);
            let counts = || reader.counts(text, &text.new.span_of(LineRange::single(*number)));
            doubt.regex.is_match(line) && !expression.regex.is_match(line) && counts()
        };
        let line = (1..=text.new.count()).find(is_missed)?;
        Some(format!("{} ({}:{line} would then match)", doubt.warning, text.path))
    })
}

fn in_another_language(reader: &Reader<'_>, text: &TextChange, found: &[Vec<Hit>]) -> Option<String> {
    let rules: Vec<_> = reader.further_rules(&text.path).collect();
    let is_wanted = |span: &Range<usize>| reader.counts(text, span);
    let mut missed = syntax::find(&rules, &text.path, text.new.as_str(), is_wanted).ok()?;
    // Another check may be this one's twin for that language.
    missed.retain(|missed| is_wanted(&missed.span) && !found.iter().flatten().any(|hit| hit.span == missed.span));
    expression::drop_excepted(&mut missed, |missed| &missed.span, reader.patterns, &text.new);
    let first = missed.iter().min_by_key(|missed| missed.span.start)?;
    Some(format!(
        "{}: `{}` would match {}:{}, but does not read that code, as its pattern is for {}; name that code's language \
         in the fence too, use a `regex` fence, or leave the file out of its `paths`",
        reader.check.source(),
        reader.check.id,
        text.path,
        text.new.line_at(first.span.start),
        rules[first.rule].0.language(),
    ))
}
