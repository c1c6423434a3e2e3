//! Decides which findings share a thread, on which lines each thread stands, and what it suggests.

mod comment;
mod suggestion;

use std::collections::{BTreeMap, BTreeSet};

pub use comment::render;
use suggestion::Suggestion;

use crate::domain::{FixSource, LineEdit, LineRange, Report, ReportedFinding};

/// The most findings of one check in one file that get a thread each. A command's fix gets no more threads either.
const MAX_SEPARATE: usize = 3;

/// A thread that is to be opened.
pub struct NewThread<'a> {
    /// At least one, all of one check and one file.
    pub findings: Vec<&'a ReportedFinding>,
    pub path: &'a str,
    /// Within one hunk.
    pub lines: LineRange,
    /// Set, to a number of its own, where it only holds a further suggestion for findings that have a thread already.
    pub part: Option<usize>,
    suggestion: Option<Suggestion<'a>>,
    /// The edits of its findings that no thread suggests.
    other_edits: Vec<&'a LineEdit>,
    /// Whether its suggestion is right only together with those of other threads.
    has_siblings: bool,
}

/// The threads for the open findings that `need` one, blockers first. `hunks` are the lines that can take a comment. A
/// minor finding gets none.
pub fn plan<'a>(
    report: &'a Report,
    hunks: &BTreeMap<String, Vec<LineRange>>,
    need: impl Fn(&ReportedFinding) -> bool,
) -> Vec<NewThread<'a>> {
    let mut groups: Vec<(&str, Vec<&ReportedFinding>)> = Vec::new();
    let mut positions = BTreeMap::new();
    for finding in report.blockers().chain(report.advisories()).filter(|finding| !finding.is_minor()) {
        // A command's failure that names no file stands in each file that its fix edits.
        let mut paths: Vec<_> = finding.lines().and(finding.path()).into_iter().collect();
        paths.extend(suggestible_edits(finding).iter().map(|edit| edit.path.as_str()));
        paths.dedup();
        for path in paths {
            // Each of the reviewer's or the critic's findings is a fault of its own kind.
            let key = (&finding.check, path, (!finding.is_from_check()).then_some(groups.len()));
            let position = *positions.entry(key).or_insert(groups.len());
            groups.resize_with(groups.len().max(position + 1), || (path, Vec::new()));
            groups[position].1.push(finding);
        }
    }
    let mut threads = Vec::new();
    for (path, mut group) in groups {
        group.retain(|finding| need(finding));
        let Some(hunks) = hunks.get(path).filter(|_| !group.is_empty()) else { continue };
        let is_alike = |other: &&ReportedFinding| other.check == group[0].check && other.path() == Some(path);
        let are_many = report.findings.iter().filter(|it| it.is_present()).filter(is_alike).nth(MAX_SEPARATE).is_some();
        group.sort_by_key(|finding| finding.line());
        for findings in shares(group, are_many) {
            threads.extend(threads_of(findings, path, hunks));
        }
    }
    let mut with_thread = BTreeSet::new();
    for (index, thread) in threads.iter_mut().enumerate() {
        let new_ids = thread.findings.iter().filter(|finding| with_thread.insert(finding.id)).count();
        thread.part = (new_ids < thread.findings.len()).then_some(index);
    }
    threads
}

/// Divides the findings of one check in one file among threads. Those on one line, or with one edit, stay together.
fn shares(findings: Vec<&ReportedFinding>, are_many: bool) -> Vec<Vec<&ReportedFinding>> {
    let belong_together = |one: &ReportedFinding, other: &ReportedFinding| {
        are_many
            || one.line() == other.line()
            || one.fix().is_some_and(|fix| fix.is_joint)
            || suggestible_edits(one).iter().any(|edit| suggestible_edits(other).contains(edit))
    };
    findings.chunk_by(|one, other| belong_together(one, other)).map(<[_]>::to_vec).collect()
}

/// The thread that `findings` share, and then one for each further suggestion of a command. None if they are all
/// outside the diff.
fn threads_of<'a>(findings: Vec<&'a ReportedFinding>, path: &'a str, hunks: &[LineRange]) -> Vec<NewThread<'a>> {
    let mut edits: Vec<_> =
        findings.iter().flat_map(|finding| suggestible_edits(finding)).filter(|edit| edit.path == path).collect();
    edits.sort();
    edits.dedup();
    let mut suggestions = suggestion::join(&edits, hunks);
    let is_commands = findings.iter().filter_map(|finding| finding.fix()).all(|fix| fix.source == FixSource::Command);
    if !is_commands || suggestions.len() > MAX_SEPARATE {
        suggestions.truncate(1);
    }
    let is_suggested = |edit: &&LineEdit, all: &[Suggestion<'_>]| all.iter().any(|it| it.edits.contains(edit));
    // A part of a joint fix would do harm, as by deleting a line that is to move.
    let is_joint = findings.iter().filter_map(|finding| finding.fix()).any(|fix| fix.is_joint);
    if is_joint && !edits.iter().all(|edit| is_suggested(edit, &suggestions)) {
        suggestions.clear();
    }
    edits.retain(|edit| !is_suggested(edit, &suggestions));
    let has_siblings = is_joint && suggestions.len() > 1;

    let mut suggestions = suggestions.into_iter();
    let suggestion = suggestions.next();
    let mut places = findings.iter().filter_map(|finding| finding.lines()).chain(edits.iter().map(|edit| edit.lines()));
    let in_diff = places.find_map(|lines| hunks.iter().find_map(|hunk| hunk.intersection(lines)));
    let Some(lines) = suggestion.as_ref().map(|suggestion| suggestion.lines).or(in_diff) else { return Vec::new() };
    let further = suggestions.map(|suggestion| {
        let mends =
            |finding: &&ReportedFinding| suggestible_edits(finding).iter().any(|edit| suggestion.edits.contains(&edit));
        let findings = findings.iter().copied().filter(mends).collect();
        let lines = suggestion.lines;
        NewThread {
            findings,
            path,
            lines,
            part: None,
            suggestion: Some(suggestion),
            other_edits: Vec::new(),
            has_siblings,
        }
    });
    let further: Vec<_> = further.collect();
    let first = NewThread { findings, path, lines, part: None, suggestion, other_edits: edits, has_siblings };
    std::iter::once(first).chain(further).collect()
}

/// The edits of a finding that may be suggested.
fn suggestible_edits(finding: &ReportedFinding) -> &[LineEdit] {
    finding.fix().filter(|fix| fix.source != FixSource::UntrustedCommand).map_or(&[], |fix| &fix.edits)
}
