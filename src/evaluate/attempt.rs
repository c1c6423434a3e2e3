//! What one check came to, before its findings are masked and given fingerprints.

use std::ops::Range;
use std::sync::Arc;

use super::ignore::CommentInMerge;
use crate::change::TextChange;
use crate::domain::{Coverage, Extent, Finding, LineRange, Outcome, SkipReason};
use crate::text;

/// What running one check came to.
#[derive(Default)]
pub(super) struct CheckOutput {
    pub raw_findings: Vec<RawFinding>,
    /// Why some or all of the check was not evaluated.
    pub gaps: Vec<String>,
    /// Why the check could not run although it should have.
    pub fault: Option<String>,
    /// Why there was nothing to evaluate.
    pub idle: Option<String>,
    /// What another run found.
    pub borrowed: Vec<Finding>,
    /// Whether that run's findings are unknown, though it is known to have passed.
    pub vouched: bool,
    /// It failed without listing all that is wrong, so what it did not report may still be there.
    pub cut_short: bool,
    pub warnings: Vec<String>,
}

/// A finding before its evidence is masked and it has a fingerprint.
#[derive(Default)]
pub(super) struct RawFinding {
    pub place: Place,
    /// With none, the message quotes the matched text.
    pub message: Option<String>,
    pub suggestion: Option<String>,
    pub detail: Option<String>,
    /// What tells it from other findings on the same text.
    pub identity: String,
    /// What else tells it from them. Unlike `identity` it is no part of the fingerprint, whose recipe is fixed.
    pub particulars: Option<String>,
    pub extent: Option<Extent>,
    /// Whether `identity` is the whole of it, as a test's name is, wherever it stands.
    pub is_named: bool,
    /// Other findings stand on its line for other reasons, so a `tiercel-ignore` comment there cannot mean it.
    pub shares_line: bool,
    /// The base has the line but not this finding, so a `tiercel-ignore` comment from there cannot mean it.
    pub is_new: bool,
    /// What the base has done to such a comment since the head left it.
    pub comment_in_merge: Option<CommentInMerge>,
}

#[derive(Default)]
pub(super) enum Place {
    #[default]
    Nowhere,
    File(String),
    /// Bytes of a file in the head.
    Span(Arc<TextChange>, Range<usize>),
}

impl Place {
    /// What is removed has no line, so its finding stands on the one that follows the gap.
    pub fn after_removal(text: &Arc<TextChange>, next_line: u32) -> Self {
        match next_line.min(text.new.count()) {
            0 => Self::File(text.path.clone()),
            line => Self::Span(Arc::clone(text), text.new.span_of(LineRange::single(line))),
        }
    }
}

impl CheckOutput {
    pub fn gap(reason: impl Into<String>) -> Self {
        Self { gaps: vec![reason.into()], ..Self::default() }
    }

    pub fn idle(reason: &str) -> Self {
        Self { idle: Some(reason.into()), ..Self::default() }
    }

    /// What was not evaluated is never a pass, and at a blocking tier it is an error.
    pub fn outcome(&self, blocks: bool, failed: bool) -> Outcome {
        match (&self.fault, self.gap_reason(), &self.idle) {
            (Some(fault), ..) => Outcome::Error(fault.clone()),
            (_, Some(reason), _) if blocks || failed => Outcome::Error(reason),
            (_, Some(reason), _) => Outcome::skipped(reason),
            _ if failed => Outcome::Fail,
            _ if self.vouched => Outcome::Skipped(SkipReason::AlreadyPassed),
            (.., Some(idle)) => Outcome::skipped(idle.clone()),
            _ => Outcome::Pass,
        }
    }

    /// Adds what one more part of the change came to.
    pub fn absorb(&mut self, other: Self) {
        self.idle = None;
        self.raw_findings.extend(other.raw_findings);
        self.gaps.extend(other.gaps);
        self.warnings.extend(other.warnings);
    }

    pub fn coverage(&self) -> Coverage {
        let is_partial = self.fault.is_some() || !self.gaps.is_empty() || self.vouched || self.cut_short;
        if is_partial { Coverage::Partial } else { Coverage::Full }
    }

    pub fn gap_reason(&self) -> Option<String> {
        let first = self.gaps.first()?;
        Some(match self.gaps.iter().filter(|gap| *gap != first).count() {
            0 => first.clone(),
            more => format!("{first} (And {}.)", text::count(more, "more reason")),
        })
    }
}
