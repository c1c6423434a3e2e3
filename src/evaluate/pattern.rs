//! Matches every pattern check against the changed files, reading and parsing each file once.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;

use super::{Attempt, Place, Sighting, Task, expression, too_large};
use crate::change::{Change, ChangedFile, Content, TextChange};
use crate::checks::Patterns;
use crate::domain::{CheckId, FileStatus, Limits, Result, Scope};
use crate::syntax::{self, Edit, Tree};
use crate::text::Lines;

/// One check's view of one file.
struct Reader<'a> {
    id: &'a CheckId,
    patterns: &'a Patterns,
    scope: Scope,
    file: &'a ChangedFile,
}

struct Hit {
    span: Range<usize>,
    message: Option<String>,
    edit: Option<Edit>,
}

enum Reading {
    Sightings(Vec<Sighting>),
    Gap(String),
}

pub(super) fn run_all(tasks: &[Task<'_>], change: &Change<'_>, limits: &Limits) -> Result<BTreeMap<CheckId, Attempt>> {
    let mut attempts = BTreeMap::new();
    let mut by_path: BTreeMap<&str, Vec<Reader<'_>>> = BTreeMap::new();
    for task in tasks {
        let Some(patterns) = task.check.patterns() else { continue };
        attempts
            .insert(task.check.id.clone(), Attempt::idle("No changed file in its paths has text that it can match."));
        for file in task.files.iter().filter(|file| file.status() != FileStatus::Deleted) {
            if !patterns.expressions.is_empty() || patterns.rules.iter().any(|rule| rule.applies_to(&file.path)) {
                by_path.entry(&file.path).or_default().push(Reader {
                    id: &task.check.id,
                    patterns,
                    scope: task.scope,
                    file,
                });
            }
        }
    }
    let readings: Vec<_> =
        by_path.par_iter().map(|(path, readers)| read_file(path, readers, change, limits)).collect::<Result<_>>()?;
    for (id, reading) in readings.into_iter().flatten() {
        let attempt = attempts.entry(id.clone()).or_default();
        attempt.idle = None;
        match reading {
            Reading::Sightings(sightings) => attempt.sightings.extend(sightings),
            Reading::Gap(reason) => attempt.gaps.push(reason),
        }
    }
    Ok(attempts)
}

fn read_file<'a>(
    path: &str,
    readers: &[Reader<'a>],
    change: &Change<'_>,
    limits: &Limits,
) -> Result<Vec<(&'a CheckId, Reading)>> {
    let gap_for_all = |reason: String| readers.iter().map(|reader| (reader.id, Reading::Gap(reason.clone()))).collect();
    let file = change.file(path).unwrap_or(readers[0].file);
    let text = match change.content(file, limits.source_file)? {
        Content::Text(text) => Arc::new(text),
        Content::NotText => return Ok(Vec::new()),
        Content::TooLarge => return Ok(gap_for_all(too_large(path, limits.source_file))),
    };
    // For a check whose paths the file has just moved into, every line is new.
    let sees_all = |reader: &Reader<'_>| reader.scope == Scope::File || reader.file.status() != file.status();
    let is_added = |span: &Range<usize>| text.adds_any_of(text.new.lines_of(span));

    let mut hits: Vec<Vec<Hit>> =
        readers.iter().map(|reader| expression_hits(reader.patterns, &text, sees_all(reader))).collect();
    let applicable = |(index, reader): (usize, &Reader<'a>)| {
        reader.patterns.rules.iter().filter(|rule| rule.applies_to(path)).map(move |rule| (index, rule))
    };
    let (owners, rules): (Vec<_>, Vec<_>) = readers.iter().enumerate().flat_map(applicable).unzip();
    let whole_tree = owners.iter().any(|&owner| sees_all(&readers[owner]));
    if let Some(language) = syntax::language_of(path)
        && !rules.is_empty()
        && (whole_tree || text.added_lines().next().is_some())
    {
        let tree = match Tree::parse(text.new.as_str(), language) {
            Ok(tree) => tree,
            Err(cause) => return Ok(gap_for_all(format!("`{path}` could not be parsed: {cause}."))),
        };
        for found in tree.find(&rules, |span| whole_tree || is_added(span)) {
            hits[owners[found.rule]].push(Hit { span: found.span, message: found.message, edit: found.edit });
        }
    }

    let reading = |(reader, mut hits): (&Reader<'a>, Vec<Hit>)| {
        hits.retain(|hit| sees_all(reader) || is_added(&hit.span));
        drop_exceptions(&mut hits, reader.patterns, &text.new);
        drop_repeats(&mut hits, reader.patterns);
        (reader.id, Reading::Sightings(hits.into_iter().map(|hit| sighting(hit, &text)).collect()))
    };
    Ok(readers.iter().zip(hits).map(reading).collect())
}

fn expression_hits(patterns: &Patterns, text: &TextChange, every_line: bool) -> Vec<Hit> {
    let mut hits = Vec::new();
    for expression in &patterns.expressions {
        let found = if every_line {
            expression::matches(expression, &text.new, 1..=text.new.count())
        } else {
            expression::matches(expression, &text.new, text.added_lines())
        };
        for (span, captures) in found {
            let edit = patterns.fix.as_ref().map(|template| {
                let mut replacement = String::new();
                captures.expand(template, &mut replacement);
                Edit { span: span.clone(), text: replacement }
            });
            hits.push(Hit { span, message: None, edit });
        }
    }
    hits
}

fn drop_exceptions(hits: &mut Vec<Hit>, patterns: &Patterns, text: &Lines) {
    for exception in &patterns.exceptions {
        if hits.is_empty() {
            return;
        }
        let excepted = expression::spans(exception, text);
        hits.retain(|Hit { span, .. }| {
            let next = excepted.get(excepted.partition_point(|other| other.end <= span.start));
            next.is_none_or(|other| other.start >= span.end.max(span.start + 1))
        });
    }
}

/// Two expressions that hit the same text are one finding. Nested syntax nodes are each their own.
fn drop_repeats(hits: &mut Vec<Hit>, patterns: &Patterns) {
    hits.sort_by_key(|hit| (hit.span.start, Reverse(hit.span.end)));
    hits.dedup_by(|later, earlier| {
        later.span == earlier.span || (patterns.rules.is_empty() && later.span.start < earlier.span.end)
    });
}

fn sighting(hit: Hit, text: &Arc<TextChange>) -> Sighting {
    let lines = text.new.span_of(text.new.lines_of(&hit.span));
    let whole = text.new.as_str();
    let fits = |edit: &Edit| lines.start <= edit.span.start && edit.span.end <= lines.end;
    let apply = |edit: Edit| {
        Some([whole.get(lines.start..edit.span.start)?, &edit.text, whole.get(edit.span.end..lines.end)?].concat())
    };
    // A rewrite of a minified line would be stored once for every match on it.
    let suggestion =
        hit.edit.filter(|edit| fits(edit) && lines.len() <= super::verify::LONGEST_SUGGESTION).and_then(apply);
    Sighting { place: Place::Span(Arc::clone(text), hit.span), message: hit.message, suggestion, ..Sighting::default() }
}
