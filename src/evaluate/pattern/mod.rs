//! Matches every pattern check against the changed files, reading and parsing each file once.

mod near_miss;
mod reader;
mod vet;

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;
use reader::Hit;
pub use reader::Reader;

use super::{CheckOutput, Place, RawFinding, Task};
use crate::change::{Change, ChangedFile, Content, TextChange};
use crate::domain::{CheckId, Limits, Result, Scope};
use crate::syntax::{Edit, edit};
use crate::text::Lines;

/// For each check. One example shows what to mend.
const MOST_WARNINGS: usize = 1;

/// What one check makes of one file.
enum Reading {
    /// With the text of each match that the change removes, where the check asks what is new.
    Sightings(Vec<RawFinding>, Vec<String>),
    Gap(String),
    Warning(String),
}

pub(super) fn run_all(
    tasks: &[Task<'_>],
    change: &Change<'_>,
    limits: &Limits,
) -> Result<BTreeMap<CheckId, CheckOutput>> {
    let mut attempts = BTreeMap::new();
    let mut by_path: BTreeMap<&str, (&ChangedFile, Vec<Reader<'_>>)> = BTreeMap::new();
    for task in tasks.iter().filter(|task| task.check.patterns().is_some()) {
        let mut attempt = CheckOutput::idle("No changed file in its paths has text that it can match.");
        attempt.warnings = near_miss::outside_added_lines(task.check);
        for file in task.files.iter().filter_map(|file| change.file(&file.path)) {
            let Some(reader) = Reader::of(task.check, file, task.scope) else { continue };
            if reader.wants_text_of(file) {
                by_path.entry(&file.path).or_insert((file, Vec::new())).1.push(reader);
            } else if reader.reads(&file.path, "") {
                // A file that is only renamed adds no line.
                attempt.idle = None;
            }
        }
        attempts.insert(task.check.id.clone(), attempt);
    }

    let readings: Vec<_> = by_path
        .par_iter()
        .map(|(_, (file, readers))| read_file(file, readers, change, limits))
        .collect::<Result<_>>()?;
    let mut removed: HashMap<(&CheckId, String), usize> = HashMap::new();
    for (id, reading) in readings.into_iter().flatten() {
        let attempt = attempts.entry(id.clone()).or_default();
        match reading {
            Reading::Sightings(raw_findings, gone) => {
                attempt.idle = None;
                attempt.raw_findings.extend(raw_findings);
                gone.into_iter().for_each(|text| *removed.entry((id, text)).or_default() += 1);
            }
            Reading::Gap(reason) => {
                attempt.idle = None;
                attempt.gaps.push(reason);
            }
            Reading::Warning(warning) if attempt.warnings.len() < MOST_WARNINGS => attempt.warnings.push(warning),
            Reading::Warning(_) => {}
        }
    }
    // What is added in one place as it is removed in another has moved, and is not new.
    for task in tasks.iter().filter(|task| task.scope == Scope::New) {
        let mut has_moved = |raw_finding: &RawFinding| {
            let Place::Span(text, span) = &raw_finding.place else { return false };
            let left = removed.get_mut(&(&task.check.id, without_layout(&text.new, span))).filter(|left| **left > 0);
            left.map(|left| *left -= 1).is_some()
        };
        attempts
            .get_mut(&task.check.id)
            .into_iter()
            .for_each(|attempt| attempt.raw_findings.retain(|raw_finding| !has_moved(raw_finding)));
    }
    Ok(attempts)
}

fn without_layout(text: &Lines, span: &Range<usize>) -> String {
    text.get(text.lines_of(span)).split_whitespace().collect()
}

fn read_file<'a>(
    file: &ChangedFile,
    readers: &[Reader<'a>],
    change: &Change<'_>,
    limits: &Limits,
) -> Result<Vec<(&'a CheckId, Reading)>> {
    let gap_for_all = |reason: String| {
        let hindered = readers.iter().filter(|reader| reader.needs_text_of(file));
        hindered.map(|reader| (&reader.check.id, Reading::Gap(reason.clone()))).collect()
    };
    let needs_old_lines = file.old_path.is_some() || readers.iter().any(|reader| reader.sees_all);
    let limit = limits.source_file;
    let content = if needs_old_lines { change.content(file, limit) } else { change.changed_text(file, limit) };
    let mut text = match content? {
        Content::Text(text) => text,
        Content::NotText => return Ok(Vec::new()),
        Content::Unread(reason) => return Ok(gap_for_all(reason)),
    };
    let found = match hits(readers, &text) {
        Ok(found) => found,
        Err(cause) => return Ok(gap_for_all(super::unparsed(&file.path, &cause))),
    };
    let mut readings = Vec::new();
    for reader in readers {
        let warning = near_miss::on_added_lines(reader, &text, &found);
        readings.extend(warning.map(|warning| (&reader.check.id, Reading::Warning(warning))));
    }

    let backwards = readers.iter().any(Reader::asks_what_is_new).then(|| {
        let mut backwards = text.reversed();
        std::mem::swap(&mut backwards.path, &mut backwards.base_path);
        backwards
    });
    // A file with a finding is held until the end, and only its head is quoted.
    text.old = Lines::default();
    let text = Arc::new(text);
    for (reader, found) in readers.iter().zip(found) {
        let gone = |old: &TextChange| -> Vec<_> {
            let found = reader::matches(&[*reader], old).unwrap_or_default();
            found.into_iter().flatten().map(|hit| without_layout(&old.new, &hit.span)).collect()
        };
        let gone = backwards.as_ref().filter(|_| reader.asks_what_is_new()).map(gone).unwrap_or_default();
        if reader.reads(&text.path, text.new.as_str()) || !gone.is_empty() {
            let raw_findings = found.into_iter().map(|hit| raw_finding(hit, &text)).collect();
            readings.push((&reader.check.id, Reading::Sightings(raw_findings, gone)));
        }
    }
    Ok(readings)
}

/// What each reader finds on the lines that count for it, with the edits that would do harm marked so. An error says
/// why the file could not be parsed.
pub fn hits(readers: &[Reader<'_>], text: &TextChange) -> Result<Vec<Vec<Hit>>, String> {
    let mut hits = reader::matches(readers, text)?;
    let edits = hits.iter_mut().flatten().filter_map(|hit| hit.edit.as_mut());
    vet::mark_harmful(edits.collect(), &text.path, text.new.as_str());
    Ok(hits)
}

fn raw_finding(hit: Hit, text: &Arc<TextChange>) -> RawFinding {
    let lines = text.new.span_of(text.new.lines_of(&hit.span));
    let whole = text.new.as_str();
    let fits = |edit: &Edit| lines.start <= edit.span.start && edit.span.end <= lines.end;
    let apply = |edit: Edit| {
        Some([whole.get(lines.start..edit.span.start)?, &edit.text, whole.get(edit.span.end..lines.end)?].concat())
    };
    // A rewrite of a minified line would be stored once for every match on it.
    let is_short = lines.len() <= super::verify::LONGEST_SUGGESTION;
    // A suggestion is UTF-8, and replaces whole lines.
    let is_safe = |edit: &Edit| is_short && fits(edit) && !edit::is_in_legacy_encoding(&whole[lines.clone()]);
    let suggestion = hit.edit.and_then(Result::ok).filter(is_safe).and_then(apply);
    RawFinding {
        place: Place::Span(Arc::clone(text), hit.span),
        message: hit.message,
        suggestion,
        ..RawFinding::default()
    }
}
