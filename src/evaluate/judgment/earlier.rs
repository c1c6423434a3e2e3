//! Finds an earlier run's findings again where their code is as it was, so that silence cannot clear a blocker and a
//! longer quote cannot undo a justification.

use std::sync::Arc;

use crate::change::{Change, Content, TextChange};
use crate::checks::Check;
use crate::domain::{Anchor, FileStatus, Finding, LineRange, Result, Status, TrackedFinding};
use crate::evaluate::verify::anchor_of;
use crate::evaluate::{DiffChunk, Place};
use crate::model::reply::{Claim, Sameness, compare};
use crate::source::{bare, neighbours};
use crate::text::{self, Lines};

/// The ledger knows a finding's first line only. A longer quote than this is not looked for.
const LONGEST_QUOTE: u32 = 30;

pub(super) struct Earlier<'a> {
    pub finding: &'a TrackedFinding,
    /// Whether its own file no longer has its code, which may then be in any other.
    has_left: bool,
}

enum Site {
    Head(LineRange),
    /// Lines of the base.
    Removed(LineRange),
}

impl<'a> Earlier<'a> {
    pub fn of(finding: &'a TrackedFinding, change: &Change<'_>, limit: usize) -> Result<Self> {
        let file = finding.path().and_then(|path| change.file(path));
        let has_left = match file.map(|file| change.content(file, limit)).transpose()? {
            Some(Content::Text(text)) => site(finding, &Arc::new(text)).is_none(),
            _ => file.is_none_or(|file| file.status() == FileStatus::Deleted),
        };
        Ok(Self { finding, has_left })
    }

    /// As a claim, if it is on the passage's file, between the same two lines as before.
    pub fn claim(&self, checks: &[&Check], passage: &DiffChunk) -> Option<Claim> {
        let (finding, text) = (self.finding, &passage.text);
        let is_here = self.has_left || finding.path() == Some(&text.path);
        let is_asked = is_here && checks.iter().any(|check| check.id == finding.check);
        let (line, quote) = match is_asked.then(|| site(finding, text))?? {
            Site::Head(lines) => (lines.start, passage.masked_lines(lines)),
            Site::Removed(lines) => (lines.start, passage.masked_old_lines(lines)),
        };
        Some(Claim {
            check: finding.check.to_string(),
            path: text.path.clone(),
            line,
            quote: quote.into(),
            message: finding.message.clone(),
            is_carried: true,
            ..Claim::default()
        })
    }

    /// Whether a claim that quotes `lines` says what this finding said, of no code that has come since.
    pub fn takes_in(&self, claim: &Claim, lines: &str) -> bool {
        let is_same = |known: &String| compare(known, &claim.message, lines, false) == Sameness::Same;
        self.finding.extent.as_ref().is_some_and(|extent| extent.was_near(lines) && extent.claims.iter().any(is_same))
    }
}

fn site(finding: &TrackedFinding, text: &Arc<TextChange>) -> Option<Site> {
    in_head(finding, text).map(Site::Head).or_else(|| among_removed(finding, text).map(Site::Removed))
}

fn in_head(finding: &TrackedFinding, text: &TextChange) -> Option<LineRange> {
    let under_other_comments = || {
        let anchor = finding.extent.as_ref()?.bare.as_ref().filter(|_| finding.status == Status::Open)?;
        let tree = bare::parse(&text.path, &text.new);
        lines_with(anchor, finding, &bare::without_comments(&text.path, &text.new, tree.as_ref()))
    };
    lines_with(&finding.anchor, finding, &text.new).or_else(under_other_comments)
}

fn lines_with(wanted: &Anchor, finding: &Finding, text: &Lines) -> Option<LineRange> {
    let anchor = |lines: LineRange| anchor_of(&finding.check, text, &text.span_of(lines), "");
    let follows_same_line = |start: &u32| anchor(LineRange::single(*start)).around[0] == wanted.around[0];
    let candidates = (1..=text.count()).filter(follows_same_line).flat_map(|start| from(start, text.count()));
    let same = candidates.filter(|lines| anchor(*lines) == *wanted);
    same.min_by_key(|lines| {
        (text.line(lines.start).trim().is_empty(), lines.start.abs_diff(finding.line().unwrap_or(1)))
    })
}

fn among_removed(finding: &Finding, text: &Arc<TextChange>) -> Option<LineRange> {
    text.hunks.iter().filter(|hunk| hunk.removed > 0).find_map(|hunk| {
        let span = match Place::after_removal(text, hunk.new_start) {
            Place::Span(_, span) => Some(span),
            Place::File(_) | Place::Nowhere => None,
        };
        let around = span.as_ref().map(|span| neighbours(&text.new, span)).unwrap_or_default();
        let anchor = |removed: &str| match &span {
            Some(span) => anchor_of(&finding.check, &text.new, span, removed),
            None => Anchor::of(&[finding.check.as_str(), "", removed], &around),
        };
        let last = hunk.old_start + hunk.removed - 1;
        let starts = (hunk.old_start..=last).filter(|_| Anchor::of(&[], &around).around == finding.anchor.around);
        let is_it = |lines: &LineRange| anchor(&text::squeeze(text.old.get(*lines))) == finding.anchor;
        starts.flat_map(|start| from(start, last)).find(is_it)
    })
}

/// Each run of lines from `start` that a quote may have been.
fn from(start: u32, last: u32) -> impl Iterator<Item = LineRange> {
    (start..=last.min(start + LONGEST_QUOTE - 1)).map(move |end| LineRange { start, end })
}
