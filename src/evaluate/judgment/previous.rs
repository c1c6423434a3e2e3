//! Finds an earlier run's findings again where their code is as it was, so that silence cannot clear a blocker and a
//! longer quote cannot undo a justification.

use std::sync::Arc;

use crate::agent::DiffChunk;
use crate::agent::reply::{Claim, Sameness, compare};
use crate::change::{Change, Content, TextChange};
use crate::checks::Check;
use crate::domain::{Anchor, FileStatus, Finding, LineRange, Result, Status, TrackedFinding};
use crate::evaluate::Place;
use crate::evaluate::findings::anchor_of;
use crate::source::{bare, neighbours};
use crate::text::{self, Lines};

/// The most lines of a quote that is looked for. The ledger knows only a finding's first line.
const MAX_QUOTE_LINES: u32 = 30;

/// A blocker of the last review, open or justified.
pub(super) struct PreviousFinding<'a> {
    pub finding: &'a TrackedFinding,
    /// Whether its own file no longer has its code, which may then be in any other.
    has_left: bool,
}

/// Where a finding's code is now.
enum Site {
    Head(LineRange),
    /// Lines of the base.
    Removed(LineRange),
}

impl<'a> PreviousFinding<'a> {
    pub fn new(finding: &'a TrackedFinding, change: &Change<'_>, limit: usize) -> Result<Self> {
        let file = finding.path().and_then(|path| change.file(path));
        let has_left = match file.map(|file| change.content(file, limit)).transpose()? {
            Some(Content::Text(text)) => site(finding, &Arc::new(text)).is_none(),
            _ => file.is_none_or(|file| file.status() == FileStatus::Deleted),
        };
        Ok(Self { finding, has_left })
    }

    /// The finding as a claim, if its code is in the chunk's file, between the same two lines as before.
    pub fn as_claim(&self, checks: &[&Check], chunk: &DiffChunk) -> Option<Claim> {
        let finding = self.finding;
        let text = &chunk.text;
        let is_here = self.has_left || finding.path() == Some(&text.path);
        if !is_here || checks.iter().all(|check| check.id != finding.check) {
            return None;
        }
        let (line, quote) = match site(finding, text)? {
            Site::Head(lines) => (lines.start, chunk.masked_new().get(lines)),
            Site::Removed(lines) => (lines.start, chunk.masked_old().get(lines)),
        };
        Some(Claim {
            check: finding.check.to_string(),
            path: text.path.clone(),
            line,
            quote: quote.into(),
            message: finding.message.clone(),
            is_inherited: true,
            ..Claim::default()
        })
    }

    /// Whether a claim that quotes `lines` says what this finding said, of no code that has come since.
    pub fn covers(&self, claim: &Claim, lines: &str) -> bool {
        let is_same = |known: &String| compare(known, &claim.message, lines) == Sameness::Same;
        self.finding.extent.as_ref().is_some_and(|extent| extent.was_near(lines) && extent.claims.iter().any(is_same))
    }
}

/// Finds a finding's code in the head, or else among the lines that the change removes.
fn site(finding: &TrackedFinding, text: &Arc<TextChange>) -> Option<Site> {
    in_head(finding, text).map(Site::Head).or_else(|| among_removed(finding, text).map(Site::Removed))
}

/// The lines of the head that have a finding's anchor. For an open finding, comments may have changed.
fn in_head(finding: &TrackedFinding, text: &TextChange) -> Option<LineRange> {
    if let Some(lines) = lines_with(&finding.anchor, finding, &text.new) {
        return Some(lines);
    }
    if finding.status != Status::Open {
        return None;
    }
    let anchor = finding.extent.as_ref()?.bare.as_ref()?;
    let tree = bare::parse(&text.path, &text.new);
    lines_with(anchor, finding, &bare::without_comments(&text.path, &text.new, tree.as_ref()))
}

/// The lines that have the anchor `wanted`, nearest to where the finding was.
fn lines_with(wanted: &Anchor, finding: &Finding, text: &Lines) -> Option<LineRange> {
    let anchor = |lines: LineRange| anchor_of(&finding.check, text, &text.span_of(lines), "");
    let follows_same_line = |start: &u32| anchor(LineRange::single(*start)).around[0] == wanted.around[0];
    let candidates = (1..=text.count()).filter(follows_same_line).flat_map(|start| ranges_from(start, text.count()));
    let same = candidates.filter(|lines| anchor(*lines) == *wanted);
    same.min_by_key(|lines| {
        (text.line(lines.start).trim().is_empty(), lines.start.abs_diff(finding.line().unwrap_or(1)))
    })
}

/// The removed lines that have a finding's anchor.
fn among_removed(finding: &Finding, text: &Arc<TextChange>) -> Option<LineRange> {
    text.hunks.iter().filter(|hunk| hunk.removed > 0).find_map(|hunk| {
        let span = match Place::after_removal(text, hunk.new_start) {
            Place::Span(_, span) => Some(span),
            _ => None,
        };
        let around = span.as_ref().map(|span| neighbours(&text.new, span)).unwrap_or_default();
        if Anchor::of(&[], &around).around != finding.anchor.around {
            return None;
        }
        let anchor = |removed: &str| match &span {
            Some(span) => anchor_of(&finding.check, &text.new, span, removed),
            None => Anchor::of(&[finding.check.as_str(), "", removed], &around),
        };
        let last = hunk.old_start + hunk.removed - 1;
        let is_it = |lines: &LineRange| anchor(&text::collapse_whitespace(text.old.get(*lines))) == finding.anchor;
        (hunk.old_start..=last).flat_map(|start| ranges_from(start, last)).find(is_it)
    })
}

/// Each run of lines from `start` that a quote may have been.
fn ranges_from(start: u32, last: u32) -> impl Iterator<Item = LineRange> {
    (start..=last.min(start + MAX_QUOTE_LINES - 1)).map(move |end| LineRange { start, end })
}
