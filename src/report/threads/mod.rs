//! Decides which findings share a thread, on which lines each thread stands, and what it suggests.

mod comment;
pub mod progress;
mod suggestion;

use std::collections::{BTreeMap, BTreeSet};

pub use comment::render;
use suggestion::Suggestion;

use crate::domain::{Finding, FindingId, FixSource, LineEdit, LineRange, Report, ReportedFinding, Status, Tag};

/// The most findings of one check in one file that get a thread each.
const MAX_SEPARATE: usize = 3;
/// The most suggestions that a command's fix gets in one file. A larger fix gets only its first.
const MAX_SUGGESTIONS: usize = 10;

/// The lines of each file that can take an inline comment.
pub type Hunks = BTreeMap<String, Vec<LineRange>>;

/// A thread that is to be opened.
pub struct NewThread<'a> {
    /// At least one, all of one check and one file.
    pub findings: Vec<&'a ReportedFinding>,
    pub path: &'a str,
    /// Within one hunk.
    pub lines: LineRange,
    /// Whether it only holds a further suggestion for findings that have a thread already.
    pub is_further: bool,
    /// For a command's suggestion, a hash that outlives a shift of its lines.
    pub suggested: Option<Tag>,
    suggestion: Option<Suggestion<'a>>,
    /// The edits of its findings that no thread suggests.
    other_edits: Vec<&'a LineEdit>,
    /// Whether its suggestion is right only together with those of other threads.
    has_siblings: bool,
}

/// Up to `limit` threads: for the open findings that `need` one, and for what a command now suggests in place of or
/// beside the suggestions that are `posted`.
pub fn plan<'a>(
    report: &'a Report,
    hunks: &Hunks,
    need: impl Fn(&ReportedFinding) -> bool,
    posted: &BTreeSet<(FindingId, Tag)>,
    limit: usize,
) -> Vec<NewThread<'a>> {
    let with_suggestion: BTreeSet<_> = posted.iter().map(|(id, _)| Some(*id)).collect();
    let is_news = |thread: &NewThread<'_>| {
        let mut ids = thread.findings.iter().filter_map(|finding| finding.id);
        thread.suggested.as_ref().is_some_and(|tag| !ids.any(|id| posted.contains(&(id, tag.clone()))))
    };
    let fresh = threads_for(report, hunks, |finding| with_suggestion.contains(&finding.id)).into_iter().filter(is_news);
    let mut threads = threads_for(report, hunks, need);
    threads.extend(fresh.map(|thread| NewThread { is_further: true, other_edits: Vec::new(), ..thread }));
    // A further suggestion can wait, unless others are wrong without it.
    threads.sort_by_key(|thread| thread.is_further && !thread.has_siblings);
    let left_out = threads.split_off(limit.min(threads.len()));
    if let Some(next) = left_out.first().filter(|next| next.has_siblings) {
        threads.retain(|thread| thread.path != next.path || thread.findings[0].check != next.findings[0].check);
    }
    threads
}

/// The threads of the open findings that are `wanted`, blockers first. A minor finding gets none.
fn threads_for<'a>(report: &'a Report, hunks: &Hunks, wanted: impl Fn(&ReportedFinding) -> bool) -> Vec<NewThread<'a>> {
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
    for (path, mut group) in groups.into_iter().filter(|(_, group)| group.iter().any(|finding| wanted(finding))) {
        // A suggestion must not make the fix of a finding that is waived, or half of a fix that is joint.
        let is_alike = |other: &&ReportedFinding| other.check == group[0].check && other.path() == Some(path);
        let alike: Vec<_> = report.findings.iter().filter(|it| it.is_present()).filter(is_alike).collect();
        let is_barred = |it: &ReportedFinding| {
            it.status == Status::Justified || (!wanted(it) && it.fix().is_some_and(|fix| fix.is_joint))
        };
        let findings: Vec<_> = alike.iter().map(|it| &it.finding).collect();
        let are_barred = Finding::with_tied_fixes(&findings, |index| is_barred(alike[index]));
        let barred: BTreeSet<_> = alike.iter().zip(are_barred).filter(|it| it.1).map(|(it, _)| it.id).collect();
        group.retain(|finding| wanted(finding));
        let Some(hunks) = hunks.get(path) else { continue };
        group.sort_by_key(|finding| finding.line());
        for findings in shares(group, alike.len() > MAX_SEPARATE) {
            threads.extend(threads_of(findings, path, hunks, &barred));
        }
    }
    let mut with_thread = BTreeSet::new();
    for thread in &mut threads {
        let new_ids = thread.findings.iter().filter(|finding| with_thread.insert(finding.id)).count();
        thread.is_further = new_ids < thread.findings.len();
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
/// outside the diff. The fixes of the `barred` findings are not suggested.
fn threads_of<'a>(
    findings: Vec<&'a ReportedFinding>,
    path: &'a str,
    hunks: &[LineRange],
    barred: &BTreeSet<Option<FindingId>>,
) -> Vec<NewThread<'a>> {
    let edits_of = |findings: &mut dyn Iterator<Item = &&'a ReportedFinding>| {
        let edits = findings.flat_map(|finding| suggestible_edits(finding)).filter(|edit| edit.path == path);
        Vec::from_iter(edits.collect::<BTreeSet<_>>())
    };
    let mut edits = edits_of(&mut findings.iter());
    let mut suggestions =
        suggestion::join(&edits_of(&mut findings.iter().filter(|it| !barred.contains(&it.id))), hunks);
    let is_commands = findings.iter().filter_map(|finding| finding.fix()).all(|fix| fix.source == FixSource::Command);
    if !is_commands || suggestions.len() > MAX_SUGGESTIONS {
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

    let mut places = findings.iter().filter_map(|finding| finding.lines()).chain(edits.iter().map(|edit| edit.lines()));
    let in_diff = places.find_map(|lines| hunks.iter().find_map(|hunk| hunk.intersection(lines)));
    let thread = |findings, lines, suggested, suggestion| {
        let other_edits = Vec::new();
        NewThread { findings, path, lines, is_further: false, suggested, suggestion, other_edits, has_siblings }
    };
    let mut threads = Vec::new();
    for (tag, suggestion) in suggestion::tags(&suggestions).into_iter().zip(suggestions) {
        let mends = |it: &&ReportedFinding| suggestible_edits(it).iter().any(|edit| suggestion.edits.contains(&edit));
        let mended = findings.iter().copied().filter(mends).collect();
        threads.push(thread(mended, suggestion.lines, is_commands.then_some(tag), Some(suggestion)));
    }
    if threads.is_empty() {
        threads.extend(in_diff.map(|lines| thread(Vec::new(), lines, None, None)));
    }
    if let Some(first) = threads.first_mut() {
        (first.findings, first.other_edits) = (findings, edits);
    }
    threads
}

/// The edits of a finding that may be suggested.
fn suggestible_edits(finding: &ReportedFinding) -> &[LineEdit] {
    finding.fix().filter(|fix| fix.source != FixSource::UntrustedCommand).map_or(&[], |fix| &fix.edits)
}
