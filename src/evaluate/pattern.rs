//! Matches every pattern check against the changed files, reading and parsing each file once.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;

use super::{Attempt, Place, Sighting, Task, expression};
use crate::change::{Change, ChangedFile, Content, TextChange};
use crate::checks::{Check, Patterns, Subject};
use crate::domain::{CheckId, FileStatus, Limits, Result, Scope};
use crate::syntax::{Edit, Rule, Tree};
use crate::text::Lines;

/// One check's view of one file.
#[derive(Clone, Copy)]
pub struct Reader<'a> {
    pub check: &'a Check,
    patterns: &'a Patterns,
    scope: Scope,
    /// Whether every line counts, as in a file that has just moved into the check's paths.
    sees_all: bool,
}

pub struct Hit {
    pub span: Range<usize>,
    message: Option<String>,
    pub edit: Option<Edit>,
}

enum Reading {
    /// With the text of each match that the change removes, where the check asks what is new.
    Sightings(Vec<Sighting>, Vec<String>),
    Gap(String),
}

impl<'a> Reader<'a> {
    /// `None` unless the check has a pattern for the lines that `file` adds.
    pub fn of(check: &'a Check, file: &ChangedFile, default_scope: Scope) -> Option<Self> {
        let patterns = check.patterns().filter(|_| check.settings.on == Subject::Added)?;
        let (seen, scope) = (check.view_of(file)?, check.settings.scope.unwrap_or(default_scope));
        let reader = Self { check, patterns, scope, sees_all: scope == Scope::File || seen.status() != file.status() };
        let has_work = !patterns.expressions.is_empty() || reader.rules(&file.path).next().is_some();
        (has_work && (file.status() != FileStatus::Deleted || scope == Scope::New)).then_some(reader)
    }

    fn rules(&self, path: &str) -> impl Iterator<Item = &'a Rule> {
        let path = self.check.territory.within(path);
        self.patterns.rules.iter().filter(move |rule| rule.applies_to(path))
    }
}

pub(super) fn run_all(tasks: &[Task<'_>], change: &Change<'_>, limits: &Limits) -> Result<BTreeMap<CheckId, Attempt>> {
    let mut attempts = BTreeMap::new();
    let mut by_path: BTreeMap<&str, (&ChangedFile, Vec<Reader<'_>>)> = BTreeMap::new();
    for task in tasks.iter().filter(|task| task.check.patterns().is_some()) {
        attempts
            .insert(task.check.id.clone(), Attempt::idle("No changed file in its paths has text that it can match."));
        for file in task.files.iter().filter_map(|file| change.file(&file.path)) {
            if let Some(reader) = Reader::of(task.check, file, task.scope) {
                by_path.entry(&file.path).or_insert((file, Vec::new())).1.push(reader);
            }
        }
    }

    let readings: Vec<_> = by_path
        .par_iter()
        .map(|(_, (file, readers))| read_file(file, readers, change, limits))
        .collect::<Result<_>>()?;
    let mut removed: HashMap<(&CheckId, String), usize> = HashMap::new();
    for (id, reading) in readings.into_iter().flatten() {
        let attempt = attempts.entry(id.clone()).or_default();
        attempt.idle = None;
        match reading {
            Reading::Sightings(sightings, gone) => {
                attempt.sightings.extend(sightings);
                gone.into_iter().for_each(|text| *removed.entry((id, text)).or_default() += 1);
            }
            Reading::Gap(reason) => attempt.gaps.push(reason),
        }
    }
    // What is added in one place as it is removed in another has moved, and is not new.
    for task in tasks.iter().filter(|task| task.scope == Scope::New) {
        let mut has_moved = |sighting: &Sighting| {
            let Place::Span(text, span) = &sighting.place else { return false };
            let left = removed.get_mut(&(&task.check.id, without_layout(&text.new, span))).filter(|left| **left > 0);
            left.map(|left| *left -= 1).is_some()
        };
        attempts
            .get_mut(&task.check.id)
            .into_iter()
            .for_each(|attempt| attempt.sightings.retain(|sighting| !has_moved(sighting)));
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
    let gap_for_all =
        |reason: String| readers.iter().map(|reader| (&reader.check.id, Reading::Gap(reason.clone()))).collect();
    let mut text = match change.content(file, limits.source_file)? {
        Content::Text(text) => text,
        Content::NotText => return Ok(Vec::new()),
        Content::Unread(reason) => return Ok(gap_for_all(reason)),
    };
    let found = match hits(readers, &text) {
        Ok(found) => found,
        Err(cause) => return Ok(gap_for_all(super::unparsed(&file.path, &cause))),
    };
    let backwards = readers.iter().any(|reader| reader.scope == Scope::New).then(|| text.reversed());
    // A file with a finding is held until the end, and only its head is quoted.
    text.old = Lines::default();
    let text = Arc::new(text);
    let reading = |(reader, found): (&Reader<'a>, Vec<Hit>)| {
        let backwards = backwards.as_ref().filter(|_| reader.scope == Scope::New && !reader.sees_all);
        let gone = backwards.iter().flat_map(|old| {
            hits(&[*reader], old)
                .unwrap_or_default()
                .into_iter()
                .flatten()
                .map(|hit| without_layout(&old.new, &hit.span))
        });
        (
            &reader.check.id,
            Reading::Sightings(found.into_iter().map(|hit| sighting(hit, &text)).collect(), gone.collect()),
        )
    };
    Ok(readers.iter().zip(found).map(reading).collect())
}

/// What each reader finds on the lines that count for it. An error says why the file could not be parsed.
pub fn hits(readers: &[Reader<'_>], text: &TextChange) -> Result<Vec<Vec<Hit>>, String> {
    let is_added = |span: &Range<usize>| text.adds_any_of(text.new.lines_of(span));
    let mut hits: Vec<Vec<Hit>> =
        readers.iter().map(|reader| expression_hits(reader.patterns, text, reader.sees_all)).collect();

    let mut applicable: Vec<_> = readers
        .iter()
        .enumerate()
        .flat_map(|(index, reader)| reader.rules(&text.path).map(move |rule| (index, rule)))
        .collect();
    applicable.retain(|(_, rule)| rule.may_match(text.new.as_str()));
    // A project may give an ending to another language than its usual one.
    applicable.sort_by_key(|(_, rule)| rule.language() as usize);
    for same_language in applicable.chunk_by(|one, other| one.1.language() == other.1.language()) {
        let (owners, rules): (Vec<usize>, Vec<&Rule>) = same_language.iter().copied().unzip();
        let whole_tree = owners.iter().any(|&owner| readers[owner].sees_all);
        if whole_tree || text.added_lines().next().is_some() {
            for found in
                Tree::parse(text.new.as_str(), rules[0].language())?.find(&rules, |span| whole_tree || is_added(span))
            {
                hits[owners[found.rule]].push(Hit { span: found.span, message: found.message, edit: found.edit });
            }
        }
    }
    for (reader, hits) in readers.iter().zip(&mut hits) {
        hits.retain(|hit| reader.sees_all || is_added(&hit.span));
        expression::drop_excepted(hits, |hit| &hit.span, reader.patterns, &text.new);
        drop_repeats(hits, reader.patterns);
    }
    Ok(hits)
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
