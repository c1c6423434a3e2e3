//! Warns where a pattern lets text pass that its author may have meant it to find.
//!
//! Such a doubt is raised only when it makes a difference, so that a pattern that is meant as written stays quiet.

use std::collections::HashSet;

use super::hits::Hit;
use super::matcher::FileMatcher;
use crate::change::TextChange;
use crate::checks::{Check, Subject};
use crate::domain::LineRange;
use crate::evaluate::exceptions;
use crate::syntax::{self, Region};

/// The warning for one check and one file, if any. `found` is what each check has found in the file.
pub(super) fn on_added_lines(matcher: &FileMatcher<'_>, text: &TextChange, found: &[Vec<Hit>]) -> Option<String> {
    of_a_regex(matcher, text).or_else(|| in_another_language(matcher, text, found))
}

/// The warnings for a check on a title, a label or a commit's message. Those are never a path or code, so slashes and
/// quotes around an expression are doubtful whatever the text.
pub(super) fn outside_added_lines(check: &Check) -> Vec<String> {
    if matches!(check.settings.on, Subject::Added | Subject::Removed | Subject::Paths) {
        return Vec::new();
    }
    let expressions = check.patterns().into_iter().flat_map(|patterns| &patterns.expressions);
    expressions.filter_map(|expression| Some(expression.doubt.as_ref()?.warning.clone())).collect()
}

/// Warns of the first line that an expression would match if it were written as it was probably meant.
fn of_a_regex(matcher: &FileMatcher<'_>, text: &TextChange) -> Option<String> {
    matcher.patterns.expressions.iter().find_map(|expression| {
        let doubt = expression.doubt.as_ref()?;
        let is_missed = |number: &u32| {
            let line = text.new.line(*number);
            let counts = || matcher.counts(text, &text.new.span_of(LineRange::single(*number)));
            doubt.regex.is_match(line) && !expression.regex.is_match(line) && counts()
        };
        let line = (1..=text.new.count()).find(is_missed)?;
        Some(format!("{} ({}:{line} would then match)", doubt.warning, text.path))
    })
}

/// Warns of the first place that a syntax rule would match in code whose language it does not read.
fn in_another_language(matcher: &FileMatcher<'_>, text: &TextChange, found: &[Vec<Hit>]) -> Option<String> {
    let rules = matcher.near_miss_rules(&text.path);
    if rules.is_empty() {
        return None;
    }
    let edits = text.edited_spans();
    let region = if matcher.counts_all_lines { Region::WholeFile } else { Region::Edits(&edits) };
    let mut missed = syntax::find(&rules, &text.path, text.new.as_str(), region).ok()?;
    // Another check may be this one's twin for that language.
    let found: HashSet<_> = found.iter().flatten().map(|hit| &hit.span).collect();
    missed.retain(|missed| !found.contains(&missed.span));
    exceptions::drop_excepted(&mut missed, |missed| &missed.span, matcher.patterns, &text.new);
    // A `ts` fence also makes a rule for TSX, which its author never named.
    let is_tsx = |rule: usize| rules[rule].0.language() == syntax::Language::Tsx;
    let first = missed.iter().min_by_key(|missed| (missed.span.start, is_tsx(missed.rule)))?;
    Some(format!(
        "{}: `{}` would match {}:{}, but does not read that code, as its pattern is for {}; name that code's language \
         in the fence too, use a `regex` fence, or leave the file out of its `paths`",
        matcher.check.source(),
        matcher.check.id,
        text.path,
        text.new.line_at(first.span.start),
        rules[first.rule].0.language(),
    ))
}
