//! Gives findings the edits that mend them, once every check has run.

use std::collections::{BTreeMap, HashMap};

use super::{Task, command};
use crate::change::{Change, Side};
use crate::checks::{Catalog, Check};
use crate::domain::{CheckId, Finding, Fix, FixSource, Kind, LineEdit, LineRange, Location, Result};
use crate::redact::Redactor;
use crate::text::Lines;

/// The most bytes between two edits that one suggestion spans.
const MAX_GAP: usize = 8000;
/// The most lines by which two diffs of the same texts are taken to place one change apart.
const MAX_DRIFT: u32 = 3;

/// Adds fixes to the findings of one review.
pub(super) struct FixAttacher<'a> {
    pub catalog: &'a Catalog,
    pub change: &'a Change<'a>,
    pub redactor: &'a Redactor,
    pub findings: &'a mut [Finding],
}

impl FixAttacher<'_> {
    /// Makes an edit of each replacement that a pattern or a model has given.
    pub fn add_replacements(&mut self) {
        let mut texts = HashMap::new();
        for index in 0..self.findings.len() {
            let finding = &self.findings[index];
            let (Some(path), Some(lines), Some(code)) = (finding.path(), finding.lines(), finding.replacement()) else {
                continue;
            };
            let Some(text) = texts.entry(path.to_owned()).or_insert_with(|| self.head_text(path)) else { continue };
            let old = with_endings(text, lines);
            let ending = &old[text.get(lines).len()..];
            // A byte order mark is no part of the text that was matched.
            let mark = if lines.start == 1 && old.starts_with('\u{FEFF}') { "\u{FEFF}" } else { "" };
            let new = if code.is_empty() { mark.to_owned() } else { [mark, code, ending].concat() };
            let is_models = self.catalog.checks.iter().any(|it| it.id == finding.check && it.kind() == Kind::Judgment);
            let source = if is_models { FixSource::Model } else { FixSource::Pattern };
            let fix = Fix::new(source, vec![LineEdit::new(path, lines.start, old, &new)]);
            set_fix(&mut self.findings[index], fix);
        }
    }

    /// Runs a command check's formatter, and divides its edits among the check's findings. Returns why it could not.
    pub fn add_formatters(&mut self, runner: &command::Runner<'_>, task: &Task<'_>) -> Option<String> {
        let id = &task.check.id;
        let own: Vec<_> = self.findings.iter().filter(|finding| finding.check == *id).collect();
        if own.is_empty() {
            return None;
        }
        let has_finding = |path: &str| own.iter().any(|finding| finding.path().is_none_or(|its| its == path));
        let worked_out: Result<_> = runner.work_out_fixes(task, has_finding);
        let fixes = match worked_out.unwrap_or_else(|problem| Err(problem.message)) {
            Ok(fixes) => fixes,
            Err(reason) => return Some(format!("{id}: its fix could not be worked out: {reason}")),
        };
        self.record_causes(id, &fixes);
        for (path, mut fix) in fixes {
            // An edit would repeat the secret that shares its lines.
            let count = fix.edits.len();
            let text = self.head_text(&path).unwrap_or_default();
            let masked = Lines::new(self.redactor.mask(text.as_str()).into_owned());
            fix.edits.retain(|edit| masked.get(edit.lines()) == text.get(edit.lines()) && self.is_safe(&edit.new));
            if fix.edits.len() == count || !fix.is_joint {
                self.divide(task.check, &path, fix);
            }
        }
        None
    }

    /// Binds a finding on a whole file to the lines that the formatter would edit, so that no waiver covers later ones.
    fn record_causes(&mut self, id: &CheckId, fixes: &BTreeMap<String, Fix>) {
        for finding in self.findings.iter_mut().filter(|finding| finding.check == *id) {
            let (Location::File(path), Some(extent)) = (&finding.location, &mut finding.extent) else { continue };
            let edits = fixes.get(path).into_iter().flat_map(|fix| &fix.edits);
            extent.set_cause(edits.flat_map(|edit| edit.old.lines()));
        }
    }

    /// Gives each edit of one file to the findings on its lines, or else to the one for the whole file, or to the
    /// nearest: some formatters name only a file's first fault.
    fn divide(&mut self, check: &Check, path: &str, fix: Fix) {
        let own = || self.findings.iter().enumerate().filter(|(_, finding)| finding.check == check.id);
        let on_lines: Vec<_> = own()
            .filter(|(_, it)| it.path() == Some(path))
            .filter_map(|(index, it)| Some((index, it.lines()?)))
            .collect();
        let on_file = own().find(|(_, finding)| finding.path() == Some(path) && finding.lines().is_none());
        let on_nothing = own().find(|(_, finding)| finding.path().is_none()).filter(|_| on_lines.is_empty());
        let stand_in = on_file.or(on_nothing).map(|(index, _)| index);
        let mut shares: BTreeMap<usize, Vec<LineEdit>> = BTreeMap::new();
        for edit in &fix.edits {
            let distance = |other: LineRange| distance(edit.lines(), other);
            let mut owners: Vec<_> =
                on_lines.iter().filter(|(_, its)| distance(*its) == 0).map(|(index, _)| *index).collect();
            if owners.is_empty() {
                let nearest = on_lines.iter().min_by_key(|(_, its)| distance(*its));
                owners.extend(stand_in.or(nearest.map(|(index, _)| *index)));
            }
            for owner in owners {
                shares.entry(owner).or_default().push(edit.clone());
            }
        }
        // A printed diff mends each finding that it gave, also where it counts the changed lines in another way.
        if check.fix_script.is_none() && !fix.leaves_old_lines {
            for (index, lines) in &on_lines {
                if let Some(nearest) = fix.edits.iter().min_by_key(|edit| distance(edit.lines(), *lines))
                    && distance(nearest.lines(), *lines) <= MAX_DRIFT
                {
                    shares.entry(*index).or_insert_with(|| vec![nearest.clone()]);
                }
            }
        }
        for (index, edits) in shares {
            let finding = &mut self.findings[index];
            let mut own = finding.fix().cloned().unwrap_or(Fix::new(fix.source, Vec::new()));
            own.edits.extend(edits);
            own.is_joint |= fix.is_joint;
            own.leaves_old_lines |= fix.leaves_old_lines;
            set_fix(finding, own);
            self.add_replacement_to(index, path);
        }
    }

    /// Gives a finding whose edits all lie on its own lines the replacement that they come to.
    fn add_replacement_to(&mut self, index: usize, path: &str) {
        let finding = &self.findings[index];
        let (Some(lines), Some(fix)) = (finding.lines(), finding.fix()) else { return };
        let Some(text) = self.head_text(path) else { return };
        let edits: Vec<_> = fix.edits.iter().collect();
        let (edited, are_made) = LineEdit::apply_all(&edits, with_endings(&text, lines), lines.start);
        let edited = Lines::new(edited);
        let code = edited.get(LineRange { start: 1, end: edited.count() });
        // A replacement that is empty deletes its lines, so it cannot be one blank line.
        let is_exact = code != text.get(lines) && (edited.count() == 0 || !code.is_empty());
        if !are_made.contains(&false) && !fix.is_joint && is_exact && self.is_safe(code) {
            let code = code.to_owned();
            self.findings[index].check_detail_mut().into_iter().for_each(|it| it.replacement = Some(code.clone()));
        }
    }

    /// Notes with each edit the lines up to its check's next edit in the same hunk, so that one suggestion can hold
    /// both. Also adds the `hunks` of files that have edits.
    pub fn bridge(&mut self, hunks: &mut BTreeMap<String, Vec<LineRange>>) {
        let mut groups: BTreeMap<(String, CheckId), Vec<LineRange>> = BTreeMap::new();
        for finding in self.findings.iter() {
            for edit in finding.fix().iter().flat_map(|fix| &fix.edits) {
                groups.entry((edit.path.clone(), finding.check.clone())).or_default().push(edit.lines());
            }
        }
        let mut gaps = HashMap::new();
        for ((path, check), mut ranges) in groups {
            let (Some(shown), Some(text)) = (self.shown_lines(&path), self.head_text(&path)) else { continue };
            let masked = Lines::new(self.redactor.mask(text.as_str()).into_owned());
            ranges.sort();
            for pair in ranges.windows(2).filter(|pair| pair[0].end.saturating_add(1) < pair[1].start) {
                let gap = LineRange { start: pair[0].end + 1, end: pair[1].start - 1 };
                let is_in_one_hunk = shown.iter().any(|hunk| hunk.start <= pair[0].start && pair[1].end <= hunk.end);
                if is_in_one_hunk && text.get(gap).len() <= MAX_GAP && masked.get(gap) == text.get(gap) {
                    gaps.insert((path.clone(), check.clone(), pair[0].end), with_endings(&text, gap).to_owned());
                }
            }
            hunks.entry(path).or_insert(shown);
        }
        for finding in self.findings.iter_mut() {
            let check = finding.check.clone();
            for edit in
                finding.check_detail_mut().and_then(|it| it.fix.as_mut()).into_iter().flat_map(|it| &mut it.edits)
            {
                let key = (edit.path.clone(), check.clone(), edit.lines().end);
                edit.following = gaps.get(&key).cloned().unwrap_or_default();
            }
        }
    }

    /// The exact text of a changed file in the head, if it is UTF-8.
    fn head_text(&self, path: &str) -> Option<Lines> {
        let limit = self.catalog.policy.limits.source_file;
        self.change.exact_text(self.change.file(path)?, Side::Head, limit).map(Lines::new)
    }

    /// The lines of a changed file that its diff shows.
    fn shown_lines(&self, path: &str) -> Option<Vec<LineRange>> {
        match self.change.content(self.change.file(path)?, self.catalog.policy.limits.source_file).ok()? {
            crate::change::Content::Text(text) => Some(text.shown_lines()),
            _ => None,
        }
    }

    /// Whether a text holds no secret.
    fn is_safe(&self, text: &str) -> bool {
        self.redactor.mask(text) == text
    }
}

/// How many lines it is from one range to the other, or 0 if they overlap.
fn distance(one: LineRange, other: LineRange) -> u32 {
    other.start.saturating_sub(one.end).max(one.start.saturating_sub(other.end))
}

/// Sets the fix of a written check's finding.
fn set_fix(finding: &mut Finding, fix: Fix) {
    if let Some(detail) = finding.check_detail_mut() {
        detail.fix = Some(fix);
    }
}

/// Some lines of a text, the last with its ending too.
fn with_endings(text: &Lines, lines: LineRange) -> &str {
    let span = text.span_of(lines);
    let rest = &text.as_str()[span.end..];
    &text.as_str()[span.start..span.end + rest.find('\n').map_or(0, |at| at + 1)]
}
