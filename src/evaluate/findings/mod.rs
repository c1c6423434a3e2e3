//! Turns raw findings into findings: evidence attached, secrets masked, identity fixed.

mod identity;

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::sync::Arc;

use identity::Fingerprinter;
pub(super) use identity::anchor_of;

use super::extent::ExtentRecorder;
use super::ignore::{CommentInMerge, CommentStatus, IgnoreComments};
use super::{CheckOutput, Place, RawFinding};
use crate::change::{Change, Content, TextChange};
use crate::checks::Check;
use crate::domain::{CheckDetail, Finding, FindingSource, Ignore, Kind, LineRange, Location};
use crate::redact::{self, Redactor};
use crate::source::excerpt;
use crate::text::{self, Lines};

/// A suggestion of more bytes than this is dropped.
pub(super) const LONGEST_SUGGESTION: usize = 8000;
/// A finding's message is cut to this length.
pub(super) const LONGEST_MESSAGE: usize = 2000;
/// Each claim in a finding's extent is cut to this length.
const LONGEST_CLAIM: usize = 400;

/// Collects the findings of a run, check by check.
pub(super) struct FindingCollector<'a> {
    redactor: &'a Redactor,
    change: &'a Change<'a>,
    /// The bytes of the largest file that is read.
    largest_file: usize,
    comments: IgnoreComments<'a>,
    pub findings: Vec<Finding>,
    /// The lines that the diff shows, of each file that has a finding on a line.
    pub hunks: BTreeMap<String, Vec<LineRange>>,
    pub warnings: Vec<String>,
    /// The head's text of each file that has a finding, with its secrets masked; none where it has none.
    masked: HashMap<String, Option<Lines>>,
    fingerprinter: Fingerprinter,
    /// For the file of the latest finding.
    extent_recorder: Option<ExtentRecorder>,
}

impl<'a> FindingCollector<'a> {
    pub fn new(redactor: &'a Redactor, change: &'a Change<'a>, largest_file: usize) -> Self {
        Self {
            redactor,
            change,
            largest_file,
            comments: IgnoreComments::new(change, largest_file),
            findings: Vec::new(),
            hunks: BTreeMap::new(),
            warnings: Vec::new(),
            masked: HashMap::new(),
            fingerprinter: Fingerprinter::default(),
            extent_recorder: None,
        }
    }

    /// Takes the raw findings and warnings out of a check's output, and returns the findings that they make.
    pub fn record(&mut self, check: &Check, output: &mut CheckOutput) -> &[Finding] {
        self.warnings.append(&mut output.warnings);
        let first_new = self.findings.len();
        // The run that found them may have been unable to open their threads.
        for path in output.reused_findings.iter().filter_map(Finding::path) {
            self.record_hunks(path);
        }
        self.findings.append(&mut output.reused_findings);
        // Identical findings are numbered in the order of the file, whatever order they were reported in.
        output.raw_findings.sort_by(|left, right| position(left).cmp(&position(right)));
        let mut read_again = None::<Arc<TextChange>>;
        for mut raw_finding in output.raw_findings.drain(..) {
            if let Place::UnreadSpan(path, span) = &raw_finding.place {
                read_again = read_again.filter(|text| text.path == *path).or_else(|| self.read(path).map(Arc::new));
                if let Some(text) = &read_again {
                    raw_finding.place = Place::Span(Arc::clone(text), span.clone());
                }
            }
            let finding = self.finding(check, raw_finding);
            self.findings.push(finding);
        }
        &self.findings[first_new..]
    }

    /// Notes which lines of a changed file can take an inline comment.
    fn record_hunks(&mut self, path: &str) {
        if !self.hunks.contains_key(path)
            && let Some(text) = self.read(path)
        {
            self.hunks.insert(path.into(), text.shown_lines());
        }
    }

    /// The changed file at `path`, if it is text.
    fn read(&self, path: &str) -> Option<TextChange> {
        match self.change.content(self.change.file(path)?, self.largest_file) {
            Ok(Content::Text(text)) => Some(text),
            _ => None,
        }
    }

    /// Builds the finding for one raw finding.
    fn finding(&mut self, check: &Check, raw_finding: RawFinding) -> Finding {
        let mut finding = self.without_location(check, &raw_finding);
        match &raw_finding.place {
            Place::Nowhere => {}
            Place::File(path) | Place::UnreadSpan(path, _) => finding.location = Location::File(path.clone()),
            Place::Span(text, span) => {
                // What is found among removed lines only borrows the line that follows them.
                if check.kind() == Kind::Command || raw_finding.identity.is_empty() {
                    self.extent_recorder.take_if(|recorder| recorder.path != text.path);
                    let recorder = self.extent_recorder.get_or_insert_with(|| ExtentRecorder::new(&text.path));
                    recorder.record(&mut finding.extent, check, &text.new, span);
                }
                let quotes_match = !check.settings.redact && raw_finding.message.is_none();
                self.locate(&mut finding, check, text, span, quotes_match);
                if !raw_finding.shares_line {
                    self.apply_ignore_comment(&mut finding, check, text, span, raw_finding.is_new);
                }
            }
        }
        if !raw_finding.shares_line
            && let Some(comment) = raw_finding.comment_in_merge
        {
            finding.ignore = match comment {
                CommentInMerge::Gained(reason) => {
                    Some(Ignore { reason: self.redactor.mask(&reason).into_owned(), added: false })
                }
                CommentInMerge::Lost => None,
            };
        }
        finding
    }

    /// A finding with its identity and its masked texts. One of a check with `redact: true` quotes no code.
    fn without_location(&mut self, check: &Check, raw_finding: &RawFinding) -> Finding {
        let redactor = self.redactor;
        let may_quote = !check.settings.redact;
        let message = match &raw_finding.message {
            Some(message) if may_quote || matches!(raw_finding.place, Place::Nowhere) => {
                redactor.clip(message, LONGEST_MESSAGE)
            }
            _ if check.kind() == Kind::Pattern => "matches text that is redacted".into(),
            _ => "breaks this check; the details are redacted".into(),
        };
        let mut extent = raw_finding.extent.clone();
        if let Some(extent) = &mut extent {
            extent.claims = if may_quote {
                extent.claims.iter().map(|claim| redactor.clip(claim, LONGEST_CLAIM)).collect()
            } else {
                Default::default()
            };
        }
        let bare = CheckDetail { is_about_removal: raw_finding.is_about_removal, ..CheckDetail::default() };
        let detail = if may_quote {
            let is_safe = |text: &&String| text.len() <= LONGEST_SUGGESTION && redactor.mask(text) == **text;
            let replacement = raw_finding.suggestion.as_ref().filter(is_safe).cloned();
            CheckDetail { replacement, evidence: raw_finding.detail.clone(), ..bare }
        } else {
            bare
        };
        let (fingerprint, anchor) = self.fingerprinter.identify(check, raw_finding);
        Finding {
            particulars: identity::particulars(raw_finding),
            extent,
            source: FindingSource::Check(detail),
            ..Finding::new(check.id.clone(), check.tier, message, fingerprint, anchor)
        }
    }

    /// Gives a finding its lines and a masked excerpt, and with `quotes_match`, a message that quotes the match.
    fn locate(
        &mut self,
        finding: &mut Finding,
        check: &Check,
        text: &TextChange,
        span: &Range<usize>,
        quotes_match: bool,
    ) {
        let lines = text.new.lines_of(span);
        let masked = self
            .masked
            .entry(text.path.clone())
            .or_insert_with(|| match self.redactor.mask(text.new.as_str()) {
                Cow::Owned(masked) => Some(Lines::new(masked)),
                Cow::Borrowed(_) => None,
            })
            .as_ref()
            .unwrap_or(&text.new);
        self.hunks.entry(text.path.clone()).or_insert_with(|| text.shown_lines());
        finding.location = Location::Lines(text.path.clone(), lines);

        if quotes_match {
            let matched = &masked.as_str()[span.clone()];
            let first_line = matched.lines().map(str::trim).find(|line| !line.is_empty());
            finding.message = first_line.map_or_else(
                || "matches white space".into(),
                |line| format!("matches {}", text::code(&text::clip(line, 80))),
            );
        }
        // A rewrite would repeat the secret that shares its lines.
        if let FindingSource::Check(detail) = &mut finding.source
            && detail.replacement.is_some()
            && masked.get(lines) != text.new.get(lines)
        {
            detail.replacement = None;
        }
        finding.excerpt = match (check.settings.redact, check.kind()) {
            (false, _) => Some(excerpt(masked, span)),
            (true, Kind::Pattern) => {
                let mut excerpt = excerpt(masked, span);
                excerpt.text =
                    redact::cover(&excerpt.text, std::iter::once(excerpt.start..excerpt.end).collect()).into_owned();
                Some(excerpt)
            }
            (true, _) => None,
        };
    }

    /// Marks a finding as ignored if a comment covers it, or warns why the comment over it does not. `is_new` says that
    /// the base lacks the finding.
    fn apply_ignore_comment(
        &mut self,
        finding: &mut Finding,
        check: &Check,
        text: &TextChange,
        span: &Range<usize>,
        is_new: bool,
    ) {
        let masked = self.masked.get(&text.path).and_then(Option::as_ref).unwrap_or(&text.new);
        let (line, problem) = match self.comments.find(check, text, masked, span, is_new) {
            None => return,
            Some(CommentStatus::Valid(ignore)) => {
                finding.ignore = Some(ignore);
                return;
            }
            Some(CommentStatus::WithoutReason(line)) => {
                (line, "`tiercel-ignore` has no effect without a reason; add one after the ID")
            }
            Some(CommentStatus::ForOtherCode(line)) => (
                line,
                "this ignore comment was written before the finding under it, and does not cover it; reword it if it still holds, or justify the finding",
            ),
        };
        self.warnings.push(format!("{}:{line}: {problem}", text.path));
    }
}

/// The path and offset by which raw findings are sorted.
fn position(raw_finding: &RawFinding) -> (&str, usize) {
    match &raw_finding.place {
        Place::Nowhere => ("", 0),
        Place::File(path) => (path, 0),
        Place::UnreadSpan(path, span) => (path, span.start),
        Place::Span(text, span) => (&text.path, span.start),
    }
}
