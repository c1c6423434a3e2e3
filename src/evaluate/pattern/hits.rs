//! Finds where the patterns of several checks match in one file, which is parsed once for all of them.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::ops::Range;

use super::matcher::FileMatcher;
use super::validate_edits;
use crate::change::TextChange;
use crate::checks::{self, Check, Patterns};
use crate::domain::LineRange;
use crate::evaluate::exceptions;
use crate::regex_search::{self, Unescaped};
use crate::syntax::{self, Edit, FixRefusal, Region};

/// One match of a check's regular expression or syntax rule.
pub struct Hit {
    pub span: Range<usize>,
    /// A syntax rule's own message.
    pub(super) message: Option<String>,
    /// The edit that fixes it, or why there can be none. `None` where the check has no fix.
    pub edit: Option<Result<Edit, FixRefusal>>,
}

/// Each matcher's hits on the lines that count for it, with unsafe edits refused. An error says why the file could not
/// be parsed.
pub fn hits(matchers: &[FileMatcher<'_>], text: &TextChange) -> Result<Vec<Vec<Hit>>, String> {
    let mut hits = unvalidated_hits(matchers, text)?;
    let edits = hits.iter_mut().flatten().filter_map(|hit| hit.edit.as_mut());
    validate_edits::refuse_unsafe(edits.collect(), &text.path, text.new.as_str());
    Ok(hits)
}

/// The lines of each of a check's matches in the head's text, old or new. `None` if it has no pattern for this file.
pub fn matched_lines(check: &Check, text: &TextChange) -> Option<Vec<LineRange>> {
    let matcher = FileMatcher::for_all_lines(check).filter(|it| it.reads(&text.path, text.new.as_str()))?;
    let hits = unvalidated_hits(&[matcher], text).ok()?;
    Some(hits.iter().flatten().map(|hit| text.new.lines_of(&hit.span)).collect())
}

/// `hits` without trying the edits on the file, for a caller that needs only the spans.
pub fn unvalidated_hits(matchers: &[FileMatcher<'_>], text: &TextChange) -> Result<Vec<Vec<Hit>>, String> {
    let mut hits: Vec<_> = matchers.iter().map(|matcher| regex_hits(matcher, text)).collect();
    add_escaped_secrets(&mut hits, matchers, text);
    add_syntax_hits(&mut hits, matchers, text)?;
    for (matcher, hits) in matchers.iter().zip(&mut hits) {
        exceptions::drop_excepted(hits, |hit| &hit.span, matcher.patterns, &text.new);
        drop_repeats(hits, matcher.patterns);
        // A rewrite there would change what another check looks for.
        if checks::is_check_file(&text.path) {
            for hit in hits {
                hit.edit = None;
            }
        }
    }
    Ok(hits)
}

/// The hits of one check's regular expressions.
fn regex_hits(matcher: &FileMatcher<'_>, text: &TextChange) -> Vec<Hit> {
    let mut hits = Vec::new();
    for expression in &matcher.patterns.expressions {
        let found = if matcher.counts_all_lines {
            regex_search::matches(expression, &text.new, 1..=text.new.count())
        } else {
            regex_search::matches(expression, &text.new, text.added_lines())
        };
        for (span, captures) in found.into_iter().filter(|(span, _)| matcher.counts(text, span)) {
            let fix = expression.fix.as_ref().filter(|fix| fix.suits(&text.path));
            let edit = fix.map(|fix| Ok(fix.edit(text.new.as_str(), span.clone(), &captures)));
            hits.push(Hit { span, message: None, edit });
        }
    }
    hits
}

/// Adds, for the checks that look for secrets, those that follow an escape such as `\n` in a JSON string.
fn add_escaped_secrets(hits: &mut [Vec<Hit>], matchers: &[FileMatcher<'_>], text: &TextChange) {
    let is_for_secrets = |matcher: &FileMatcher<'_>| matcher.check.settings.redact;
    if !matchers.iter().any(is_for_secrets) {
        return;
    }
    let Some(unescaped) = Unescaped::of(text.new.as_str()) else { return };
    for (matcher, hits) in matchers.iter().zip(hits).filter(|(matcher, _)| is_for_secrets(matcher)) {
        let spans = matcher.patterns.expressions.iter().flat_map(|expression| unescaped.spans(expression));
        hits.extend(spans.filter(|span| matcher.counts(text, span)).map(|span| Hit {
            span,
            message: None,
            edit: None,
        }));
    }
}

/// Adds the hits of every check's syntax rules. One that exists only because the file was renamed counts on any line.
fn add_syntax_hits(hits: &mut [Vec<Hit>], matchers: &[FileMatcher<'_>], text: &TextChange) -> Result<(), String> {
    let before_rename: Vec<_> =
        matchers.iter().map(|matcher| spans_before_rename(matcher, text)).collect::<Result<_, _>>()?;
    let mut rules = Vec::new();
    let mut owners = Vec::new();
    for (owner, matcher) in matchers.iter().enumerate() {
        for rule in matcher.rules(&text.path) {
            rules.push(rule);
            owners.push(owner);
        }
    }
    let needs_whole_file =
        owners.iter().any(|&owner| matchers[owner].counts_all_lines || before_rename[owner].is_some());
    let edits = text.edited_spans();
    let region = if needs_whole_file { Region::WholeFile } else { Region::Edits(&edits) };
    for found in syntax::find(&rules, &text.path, text.new.as_str(), region)? {
        let owner = owners[found.rule];
        let is_due_to_rename = before_rename[owner].as_ref().is_some_and(|before| !before.contains(&found.span));
        if is_due_to_rename || matchers[owner].counts(text, &found.span) {
            hits[owner].push(Hit { span: found.span, message: found.message, edit: found.edit });
        }
    }
    Ok(())
}

/// The matches that a file would have had under its old name. `None` unless a rename brings it under a new rule.
fn spans_before_rename(matcher: &FileMatcher<'_>, text: &TextChange) -> Result<Option<HashSet<Range<usize>>>, String> {
    if text.base_path == text.path || matcher.rules_gained(&text.base_path, &text.path).next().is_none() {
        return Ok(None);
    }
    let rules: Vec<_> = matcher.rules(&text.base_path).collect();
    let found = syntax::find(&rules, &text.base_path, text.new.as_str(), Region::WholeFile)?;
    Ok(Some(found.into_iter().map(|found| found.span).collect()))
}

/// Sorts the hits, and merges those of two expressions on the same text. Nested syntax nodes are each their own.
fn drop_repeats(hits: &mut Vec<Hit>, patterns: &Patterns) {
    hits.sort_by_key(|hit| (hit.span.start, Reverse(hit.span.end)));
    hits.dedup_by(|later, earlier| {
        later.span == earlier.span || (patterns.rules.is_empty() && later.span.start < earlier.span.end)
    });
}
