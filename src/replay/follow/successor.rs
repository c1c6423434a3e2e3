//! Says whether a finding whose lines a commit has edited lives on, and where. In doubt it does.

use std::collections::HashMap;

use super::trail::{Position, Trail};
use crate::change::{Change, Content, TextChange};
use crate::checks::Check;
use crate::domain::{FileStatus, LineRange, Result};
use crate::evaluate::matched_lines;
use crate::replay::record::Fate;
use crate::text::{self, Lines, static_regex};

/// A hunk that leaves this many lines fewer, the findings' own aside, has deleted code and not mended it.
const MOST_LINES_LOST: u32 = 10;
/// How alike two lines are, from 0 to 1, if one is the other after a move and an edit: in one file, and to another.
const LIKENESS: f64 = 0.6;
const LIKENESS_ACROSS_FILES: f64 = 0.8;
/// The most new findings that an edited one is compared with.
const MAX_COMPARED: usize = 500;

/// A changed file, with the findings whose lines it touches.
pub(super) struct Edit {
    pub status: FileStatus,
    pub text: TextChange,
    pub touched: Vec<Trail>,
}

/// Where one commit may have taken the findings that it has touched.
pub(super) struct Successors {
    /// Where it adds each touched finding's code again, by that code without white space.
    copies: HashMap<String, Vec<Position>>,
    /// Its own findings, each with the index of its check, and its first line.
    raised: Vec<(usize, Position, String)>,
    /// Where each finding was that has taken a place. Of one check's findings on one commit, only one line can.
    taken: HashMap<(usize, usize, Position), Position>,
}

impl Successors {
    /// Reads the lines that a change adds. `new` are its own findings.
    pub fn new(change: &Change<'_>, edits: &[Edit], new: &[Trail], size_limit: usize) -> Result<Self> {
        let mut successors = Self { copies: HashMap::new(), raised: Vec::new(), taken: HashMap::new() };
        let mut by_first_line: HashMap<String, Vec<(u32, String)>> = HashMap::new();
        for Edit { text, touched, .. } in edits {
            for LineRange { start, end } in touched.iter().map(|trail| trail.at.lines) {
                let wanted = (end - start, bare(text.old.get(LineRange { start, end })));
                let known = by_first_line.entry(bare(text.old.line(start))).or_default();
                known.extend((!known.contains(&wanted) && !wanted.1.is_empty()).then_some(wanted));
            }
        }
        for file in change.files.iter().filter(|it| !edits.is_empty() && it.status() != FileStatus::Deleted) {
            let Content::Text(text) = change.content(file, size_limit)? else { continue };
            for start in text.added_lines() {
                for (more, code) in by_first_line.get(&bare(text.new.line(start))).into_iter().flatten() {
                    let lines = LineRange { start, end: (start + more).min(text.new.count()) };
                    if bare(text.new.get(lines)) == *code {
                        let position = Position { path: file.path.clone(), lines };
                        successors.copies.entry(code.clone()).or_default().push(position);
                    }
                }
            }
            let own = new.iter().filter(|trail| trail.at.path == file.path);
            successors.raised.extend(own.map(|it| (it.check, it.at.clone(), first_line(&text.new, it.at.lines))));
        }
        Ok(successors)
    }

    /// For each touched finding in order, where it is now, or else its fate. `has_read` says whether the check with an
    /// index has reviewed this commit.
    pub fn find(
        &mut self,
        edits: &[Edit],
        checks: &[&Check],
        has_read: impl Fn(usize) -> bool,
    ) -> Vec<Result<Position, Fate>> {
        let touched = || edits.iter().enumerate().flat_map(|(at, edit)| edit.touched.iter().map(move |it| (at, it)));
        let mut matches = HashMap::new();
        for (index, trail) in touched() {
            let matched = || matched_lines(checks[trail.check], &edits[index].text);
            matches.entry((index, trail.check)).or_insert_with(matched);
        }
        // Those that have only moved choose first.
        let moved: Vec<_> = touched().map(|(index, trail)| self.copy_of(trail, &edits[index].text)).collect();
        let outcome = |((index, trail), moved): ((usize, &Trail), Option<Position>)| {
            let (edit, matched) = (&edits[index], matches[&(index, trail.check)].as_deref());
            if let Some(position) = moved.or_else(|| self.edited(trail, &edit.text, matched)) {
                Ok(position)
            } else if has_gone_with_its_code(trail, edit) {
                Err(Fate::Deleted)
            } else if matched.is_some() || has_read(trail.check) {
                Err(Fate::LaterFixed)
            } else {
                Err(Fate::NotFollowed)
            }
        };
        touched().zip(moved).map(outcome).collect()
    }

    /// Where the commit adds a finding's very code, in its own file if it does so there.
    fn copy_of(&mut self, trail: &Trail, text: &TextChange) -> Option<Position> {
        let mut copies = self.copies.get(&bare(text.old.get(trail.at.lines)))?.clone();
        copies.sort_by_key(|copy| copy.path != text.path);
        copies.into_iter().find(|copy| self.take(trail, copy))
    }

    /// Where a finding is after an edit: in its old place, or on a like line elsewhere. `matched` are all of a
    /// pattern's matches in the new text.
    fn edited(&mut self, trail: &Trail, text: &TextChange, matched: Option<&[LineRange]>) -> Option<Position> {
        static_regex!(SILENCER, r"(?i)tiercel-ignore|noqa|nolint|-disable|[: @-]ignore\b|allow\(|suppress");
        let region = trail.region_in(text);
        let here = |lines| Position { path: text.path.clone(), lines };
        let own = matched.into_iter().flatten().filter(|it| text.adds_any_of(**it) || overlap(**it, region));
        let mut candidates: Vec<_> = own.map(|lines| (here(*lines), first_line(&text.new, *lines))).collect();
        let raised = self.raised.iter().filter(|(check, ..)| *check == trail.check).take(MAX_COMPARED);
        candidates.extend(raised.map(|(_, position, code)| (position.clone(), code.clone())));
        if matched.is_none() {
            let silenced = (region.start..=region.end).filter(|line| SILENCER.is_match(text.new.line(*line)));
            candidates.extend(silenced.map(|line| (here(LineRange::single(line)), String::new())));
        }
        let code = first_line(&text.old, trail.at.lines);
        let rate = |(position, its_code): (Position, String)| {
            let is_in_place = position.path == text.path && overlap(position.lines, region);
            let likeness = strsim::sorensen_dice(&code, &its_code);
            let least = if position.path == text.path { LIKENESS } else { LIKENESS_ACROSS_FILES };
            (is_in_place || likeness >= least).then_some((likeness + f64::from(u8::from(is_in_place)), position))
        };
        let mut rated: Vec<_> = candidates.into_iter().filter_map(rate).collect();
        rated.sort_by(|one, other| other.0.total_cmp(&one.0));
        rated.into_iter().map(|(_, position)| position).find(|position| self.take(trail, position))
    }

    /// Gives a finding a place, unless one of the same check and commit has come there from other lines.
    fn take(&mut self, trail: &Trail, place: &Position) -> bool {
        *self.taken.entry((trail.check, trail.hit, place.clone())).or_insert_with(|| trail.at.clone()) == trail.at
    }
}

/// Whether a finding went with its file, or with a larger piece of code.
fn has_gone_with_its_code(trail: &Trail, edit: &Edit) -> bool {
    edit.status == FileStatus::Deleted
        || trail.hunks_in(&edit.text).any(|hunk| {
            let is_found = |line: &u32| edit.touched.iter().any(|it| overlap(it.at.lines, LineRange::single(*line)));
            let mut others = hunk.removed_range().filter(|line| !is_found(line));
            others.nth((hunk.added + MOST_LINES_LOST) as usize).is_some()
        })
}

/// Whether two ranges share a line. The second may be empty.
fn overlap(one: LineRange, other: LineRange) -> bool {
    one.start.max(other.start) <= one.end.min(other.end)
}

/// The start of the first of some lines.
fn first_line(text: &Lines, lines: LineRange) -> String {
    text::clip(text.line(lines.start).trim(), 200).into()
}

/// Code without its white space.
fn bare(code: &str) -> String {
    code.split_whitespace().collect()
}
