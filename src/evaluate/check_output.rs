//! The output of one check, before its findings are masked and given fingerprints.

use std::ops::Range;
use std::sync::Arc;

use super::ignore::CommentInMerge;
use crate::change::TextChange;
use crate::domain::{Coverage, ErrorReason, Extent, Finding, LineRange, Outcome, SkipReason};
use crate::text;

/// What running one check has produced: its findings, and all that kept it from running in full.
#[derive(Default)]
pub(super) struct CheckOutput {
    pub raw_findings: Vec<RawFinding>,
    /// Why some or all of the check was not evaluated.
    pub gaps: Vec<ErrorReason>,
    /// Why the check could not run although it should have.
    pub fault: Option<String>,
    /// Why there was nothing to evaluate.
    pub idle: Option<String>,
    /// Whether it reads a part of a pull request that a local review has not been given.
    pub lacks_subject: bool,
    /// The findings that are taken over from another run.
    pub reused_findings: Vec<Finding>,
    /// Whether another run is known to have passed it, though that run's findings are unknown.
    pub already_passed: bool,
    /// It failed without listing all that is wrong, so what it did not report may still be there.
    pub cut_short: bool,
    pub warnings: Vec<String>,
    /// Its command has run, and has a fix or has printed a diff.
    pub has_formatter: bool,
}

/// A finding before its evidence is masked and it has a fingerprint.
#[derive(Default)]
pub(super) struct RawFinding {
    pub place: Place,
    /// With none, the message quotes the matched text.
    pub message: Option<String>,
    /// A replacement for the whole lines that it stands on.
    pub suggestion: Option<String>,
    /// Evidence that is not in the head, such as a command's output.
    pub detail: Option<String>,
    /// What tells it from other findings on the same text.
    pub identity: String,
    /// What else tells it from them. Unlike `identity` it is no part of the fingerprint, whose recipe is fixed.
    pub particulars: Option<String>,
    /// How much it covers, by which a later run can tell that it has grown.
    pub extent: Option<Extent>,
    /// Its place is only the line that follows the removed ones that it is about.
    pub is_about_removal: bool,
    /// Whether `identity` is the whole of it, as a test's name is, wherever it stands.
    pub is_named: bool,
    /// Other findings stand on its line for other reasons, so a `tiercel-ignore` comment there cannot mean it.
    pub shares_line: bool,
    /// The base has the line but not this finding, so a `tiercel-ignore` comment from there cannot mean it.
    pub is_new: bool,
    /// What the base has done to such a comment since the head left it.
    pub comment_in_merge: Option<CommentInMerge>,
}

/// Where a raw finding stands.
#[derive(Default)]
pub(super) enum Place {
    #[default]
    Nowhere,
    File(String),
    /// Bytes of a file in the head.
    Span(Arc<TextChange>, Range<usize>),
    /// The same, where the file's text is not held, and is read again when the finding is recorded.
    UnreadSpan(String, Range<usize>),
}

impl Place {
    /// The place of a finding about removed lines. They are not in the head, so it is the line that follows them.
    pub fn after_removal(text: &Arc<TextChange>, next_line: u32) -> Self {
        match next_line.min(text.new.count()) {
            0 => Self::File(text.path.clone()),
            line => Self::Span(Arc::clone(text), text.new.span_of(LineRange::single(line))),
        }
    }
}

impl CheckOutput {
    /// The output of a check that was not evaluated, for this reason.
    pub fn gap(reason: impl Into<ErrorReason>) -> Self {
        Self { gaps: vec![reason.into()], ..Self::default() }
    }

    /// The output of a check that had nothing to evaluate, for this reason.
    pub fn idle(reason: &str) -> Self {
        Self { idle: Some(reason.into()), ..Self::default() }
    }

    /// The check's outcome, given whether its tier `blocks` and whether it has `failed` with a finding. What was not
    /// evaluated is never a pass, and at a blocking tier it is an error.
    pub fn outcome(&self, blocks: bool, failed: bool) -> Outcome {
        if let Some(fault) = &self.fault {
            Outcome::error(fault)
        } else if let Some(reason) = self.gap_reason() {
            if blocks || failed { Outcome::Error(reason) } else { Outcome::skipped(reason.as_str()) }
        } else if failed {
            Outcome::Fail
        } else if self.already_passed {
            Outcome::Skipped(SkipReason::AlreadyPassed)
        } else if let Some(reason) = &self.idle {
            Outcome::skipped(reason.clone())
        } else {
            Outcome::Pass
        }
    }

    /// Adds the output for one more part of the change.
    pub fn absorb(&mut self, other: Self) {
        self.idle = None;
        self.raw_findings.extend(other.raw_findings);
        self.gaps.extend(other.gaps);
        self.warnings.extend(other.warnings);
    }

    /// Whether its findings are all that there are, so that an earlier one that is missing counts as fixed.
    pub fn coverage(&self) -> Coverage {
        let is_partial = self.fault.is_some() || !self.gaps.is_empty() || self.already_passed || self.cut_short;
        if is_partial {
            Coverage::Partial
        } else if self.lacks_subject && self.idle.is_some() && self.raw_findings.is_empty() {
            Coverage::Disabled
        } else {
            Coverage::Full
        }
    }

    /// The first gap, and how many others there are.
    pub fn gap_reason(&self) -> Option<ErrorReason> {
        let first = self.gaps.first()?;
        Some(match self.gaps.iter().filter(|gap| *gap != first).count() {
            0 => first.clone(),
            more => format!("{} (And {}.)", first.as_str(), text::count(more, "more reason")).into(),
        })
    }
}
