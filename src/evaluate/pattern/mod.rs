//! Matches every pattern check against the changed files, reading and parsing each file once.

mod hits;
mod matcher;
mod near_miss;
mod validate_edits;

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::sync::Arc;

use hits::{Hit, unvalidated_hits};
pub use hits::{hits, matched_lines};
pub use matcher::FileMatcher;
use rayon::prelude::*;

use super::findings::LONGEST_SUGGESTION;
use super::{CheckOutput, Place, RawFinding, Task};
use crate::change::{Change, ChangedFile, Content, TextChange};
use crate::domain::{CheckId, Limits, Result, Scope};
use crate::syntax::{Edit, edit};
use crate::text::Lines;

/// How many near misses are named for each check. One example shows what to mend.
const MAX_WARNINGS: usize = 1;

/// What one check makes of one file.
enum FileResult {
    Searched {
        raw_findings: Vec<RawFinding>,
        /// The text of each match that the change removes, under `scope: new`.
        removed: Vec<String>,
    },
    /// Why the file could not be searched.
    Gap(String),
    Warning(String),
}

/// How often the change removes a match of each check, by the match's text without white space.
type RemovedMatches<'a> = HashMap<(&'a CheckId, String), usize>;

/// Runs the pattern checks among `tasks` on the lines that the change adds.
pub(super) fn run_all(
    tasks: &[Task<'_>],
    change: &Change<'_>,
    limits: &Limits,
) -> Result<BTreeMap<CheckId, CheckOutput>> {
    let mut outputs = BTreeMap::new();
    let mut by_path: BTreeMap<&str, (&ChangedFile, Vec<FileMatcher<'_>>)> = BTreeMap::new();
    for task in tasks.iter().filter(|task| task.check.patterns().is_some()) {
        let mut output = CheckOutput::idle("No changed file in its paths has text that it can match.");
        output.warnings = near_miss::outside_added_lines(task.check);
        for file in task.files.iter().filter_map(|file| change.file(&file.path)) {
            let Some(matcher) = FileMatcher::of(task.check, file, task.scope) else { continue };
            if matcher.wants_text_of(file) {
                by_path.entry(&file.path).or_insert((file, Vec::new())).1.push(matcher);
            } else if matcher.reads(&file.path, "") {
                // A file that is only renamed adds no line.
                output.idle = None;
            }
        }
        outputs.insert(task.check.id.clone(), output);
    }

    let results: Vec<_> = by_path
        .par_iter()
        .map(|(_, (file, matchers))| search_file(file, matchers, change, limits))
        .collect::<Result<_>>()?;
    let mut removed = RemovedMatches::new();
    for (id, result) in results.into_iter().flatten() {
        add_result(outputs.entry(id.clone()).or_default(), id, result, &mut removed);
    }
    for task in tasks.iter().filter(|task| task.scope == Scope::New) {
        if let Some(output) = outputs.get_mut(&task.check.id) {
            drop_moved(output, &task.check.id, &mut removed);
        }
    }
    Ok(outputs)
}

/// Adds one file's result to the output of the check `id`.
fn add_result<'a>(output: &mut CheckOutput, id: &'a CheckId, result: FileResult, all_removed: &mut RemovedMatches<'a>) {
    match result {
        FileResult::Searched { raw_findings, removed } => {
            output.idle = None;
            output.raw_findings.extend(raw_findings);
            for text in removed {
                *all_removed.entry((id, text)).or_default() += 1;
            }
        }
        FileResult::Gap(reason) => {
            output.idle = None;
            output.gaps.push(reason.into());
        }
        FileResult::Warning(warning) if output.warnings.len() < MAX_WARNINGS => output.warnings.push(warning),
        FileResult::Warning(_) => {}
    }
}

/// Drops one finding for each match with the same text that is removed elsewhere: it has moved, and is not new.
fn drop_moved<'a>(output: &mut CheckOutput, id: &'a CheckId, removed: &mut RemovedMatches<'a>) {
    output.raw_findings.retain(|raw_finding| {
        let Place::Span(text, span) = &raw_finding.place else { return true };
        match removed.get_mut(&(id, without_white_space(&text.new, span))) {
            Some(count) if *count > 0 => {
                *count -= 1;
                false
            }
            _ => true,
        }
    });
}

/// The lines of a match without any white space, by which it is recognised after a move.
fn without_white_space(text: &Lines, span: &Range<usize>) -> String {
    text.get(text.lines_of(span)).split_whitespace().collect()
}

/// Reads one file, and runs all of `matchers` on it.
fn search_file<'a>(
    file: &ChangedFile,
    matchers: &[FileMatcher<'a>],
    change: &Change<'_>,
    limits: &Limits,
) -> Result<Vec<(&'a CheckId, FileResult)>> {
    let gap_for_all = |reason: String| {
        let affected = matchers.iter().filter(|matcher| matcher.needs_text_of(file));
        affected.map(|matcher| (&matcher.check.id, FileResult::Gap(reason.clone()))).collect()
    };
    let needs_old_lines = file.old_path.is_some() || matchers.iter().any(|matcher| matcher.counts_all_lines);
    let limit = limits.source_file;
    let content = if needs_old_lines { change.content(file, limit) } else { change.changed_text(file, limit) };
    let mut text = match content? {
        Content::Text(text) => text,
        Content::NotText => return Ok(Vec::new()),
        Content::Unread(reason) => return Ok(gap_for_all(reason)),
    };
    let found = match hits(matchers, &text) {
        Ok(found) => found,
        Err(cause) => return Ok(gap_for_all(super::unparsed(&file.path, &cause))),
    };
    let mut results = Vec::new();
    for matcher in matchers {
        if let Some(warning) = near_miss::on_added_lines(matcher, &text, &found) {
            results.push((&matcher.check.id, FileResult::Warning(warning)));
        }
    }

    let removed = removed_matches(matchers, &text);
    // A file with a finding is held until the end, and only its head is quoted.
    text.old = Lines::default();
    let text = Arc::new(text);
    for ((matcher, found), removed) in matchers.iter().zip(found).zip(removed) {
        if matcher.reads(&text.path, text.new.as_str()) || !removed.is_empty() {
            let raw_findings = found.into_iter().map(|hit| raw_finding(hit, &text)).collect();
            results.push((&matcher.check.id, FileResult::Searched { raw_findings, removed }));
        }
    }
    Ok(results)
}

/// For each matcher, the text of the matches that the change removes. They are the hits of the reversed change.
fn removed_matches(matchers: &[FileMatcher<'_>], text: &TextChange) -> Vec<Vec<String>> {
    if !matchers.iter().any(FileMatcher::offsets_removed_matches) {
        return vec![Vec::new(); matchers.len()];
    }
    let mut reversed = text.reversed();
    std::mem::swap(&mut reversed.path, &mut reversed.base_path);
    let removed_for = |matcher: &FileMatcher<'_>| {
        if !matcher.offsets_removed_matches() {
            return Vec::new();
        }
        let found = unvalidated_hits(&[*matcher], &reversed).unwrap_or_default();
        found.into_iter().flatten().map(|hit| without_white_space(&reversed.new, &hit.span)).collect()
    };
    matchers.iter().map(removed_for).collect()
}

/// The finding that a hit makes.
fn raw_finding(hit: Hit, text: &Arc<TextChange>) -> RawFinding {
    let suggestion = match &hit.edit {
        Some(Ok(edit)) => suggestion(edit, &hit.span, &text.new),
        _ => None,
    };
    RawFinding {
        place: Place::Span(Arc::clone(text), hit.span),
        message: hit.message,
        suggestion,
        ..RawFinding::default()
    }
}

/// The lines of the match at `span` with `edit` made in them, where that can be offered as a suggestion.
fn suggestion(edit: &Edit, span: &Range<usize>, text: &Lines) -> Option<String> {
    let source = text.as_str();
    let lines = text.span_of(text.lines_of(span));
    // A rewrite of a minified line would be stored once for every match on it.
    if lines.len() > LONGEST_SUGGESTION {
        return None;
    }
    // A suggestion replaces whole lines, and is UTF-8.
    let fits_lines = lines.start <= edit.span.start && edit.span.end <= lines.end;
    if !fits_lines || edit::is_in_legacy_encoding(&source[lines.clone()]) {
        return None;
    }
    Some([source.get(lines.start..edit.span.start)?, &edit.text, source.get(edit.span.end..lines.end)?].concat())
}
