//! Matches every pattern check against the changed files, reading and parsing each file once.

mod hits;
mod matcher;
mod near_miss;
mod validate_edits;

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::sync::Arc;

use hits::Hit;
pub use hits::{hits, matched_lines, unvalidated_hits};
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

/// Is shown each file that is read.
type OnRead<'a> = &'a (dyn Fn(&TextChange) + Sync);

/// How many files are searched before their results are merged, and of how many the text is held.
const FILES_AT_ONCE: usize = 1000;

/// Runs the pattern checks among `tasks` on the lines that the change adds.
pub(super) fn run_all(
    tasks: &[Task<'_>],
    change: &Change<'_>,
    limits: &Limits,
    on_read: OnRead<'_>,
) -> Result<BTreeMap<CheckId, CheckOutput>> {
    let tasks: Vec<_> = tasks.iter().filter(|task| task.check.patterns().is_some()).collect();
    let idle = |task: &&Task<'_>| {
        let output = CheckOutput::idle("No changed file in its paths has text that it can match.");
        (task.check.id.clone(), CheckOutput { warnings: near_miss::outside_added_lines(task.check), ..output })
    };
    let mut outputs: BTreeMap<_, _> = tasks.iter().map(idle).collect();
    let mut by_path: BTreeMap<&str, Vec<&Task<'_>>> = BTreeMap::new();
    for task in &tasks {
        task.files.iter().for_each(|file| by_path.entry(&file.path).or_default().push(task));
    }
    let files: Vec<_> = by_path.into_iter().filter_map(|(path, tasks)| Some((change.file(path)?, tasks))).collect();

    let mut removed = RemovedMatches::new();
    for (round, files) in files.chunks(FILES_AT_ONCE).enumerate() {
        let search = Search { change, limits, on_read, holds_texts: round == 0 };
        let results = files.par_iter().map(|(file, tasks)| search.check_file(file, tasks));
        for (id, result) in results.collect::<Result<Vec<_>>>()?.into_iter().flatten() {
            if let Some(output) = outputs.get_mut(id) {
                add_result(output, id, result, &mut removed);
            }
        }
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

/// What the search of each file needs.
struct Search<'s> {
    change: &'s Change<'s>,
    limits: &'s Limits,
    on_read: OnRead<'s>,
    /// Whether a file with a finding stays in memory even if git has its text.
    holds_texts: bool,
}

impl Search<'_> {
    /// What each of `tasks` makes of one file.
    fn check_file<'a>(&self, file: &ChangedFile, tasks: &[&Task<'a>]) -> Result<Vec<(&'a CheckId, FileResult)>> {
        let matchers = tasks.iter().filter_map(|task| FileMatcher::of(task.check, file, task.scope));
        let (readers, others): (Vec<_>, Vec<_>) = matchers.partition(|matcher| matcher.wants_text_of(file));
        let mut results = if readers.is_empty() { Vec::new() } else { self.search_file(file, &readers)? };
        // A file that is only renamed adds no line.
        for matcher in others.iter().filter(|matcher| matcher.reads(&file.path, "")) {
            results.push((&matcher.check.id, FileResult::Searched { raw_findings: Vec::new(), removed: Vec::new() }));
        }
        Ok(results)
    }

    /// Reads one file, and runs all of `matchers` on it.
    fn search_file<'a>(
        &self,
        file: &ChangedFile,
        matchers: &[FileMatcher<'a>],
    ) -> Result<Vec<(&'a CheckId, FileResult)>> {
        let Self { change, limits, on_read, .. } = self;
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
        on_read(&text);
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
        // A file with a finding may be held until the end, and only its head is quoted.
        text.old = Lines::default();
        let text = Arc::new(text);
        for ((matcher, found), removed) in matchers.iter().zip(found).zip(removed) {
            if matcher.reads(&text.path, text.new.as_str()) || !removed.is_empty() {
                // Secrets and moved matches are worked out from the text, before any finding is recorded.
                let is_needed = matcher.check.settings.redact || matcher.scope == Scope::New;
                let is_held = self.holds_texts || is_needed || !file.is_stored();
                let raw_findings = found.into_iter().map(|hit| raw_finding(hit, &text, is_held)).collect();
                results.push((&matcher.check.id, FileResult::Searched { raw_findings, removed }));
            }
        }
        Ok(results)
    }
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
fn raw_finding(hit: Hit, text: &Arc<TextChange>, is_held: bool) -> RawFinding {
    let suggestion = match &hit.edit {
        Some(Ok(edit)) => suggestion(edit, &hit.span, &text.new),
        _ => None,
    };
    RawFinding {
        place: if is_held {
            Place::Span(Arc::clone(text), hit.span)
        } else {
            Place::UnreadSpan(text.path.clone(), hit.span)
        },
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
