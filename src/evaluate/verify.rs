//! Turns sightings into findings: evidence attached, secrets masked, identity fixed.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use super::ignore::{CommentInMerge, Comments, Directive};
use super::setting::Setting;
use super::{CheckOutput, Place, RawFinding};
use crate::change::{Change, TextChange};
use crate::checks::Check;
use crate::domain::{
    Anchor, CheckDetail, CheckId, Finding, FindingSource, Fingerprint, Ignore, Kind, LineRange, Location,
};
use crate::redact::{self, Redactor};
use crate::source::{EXCERPT_REACH, excerpt, neighbours, surroundings};
use crate::text::{self, Lines};

pub(super) const LONGEST_SUGGESTION: usize = 8000;
pub(super) const LONGEST_MESSAGE: usize = 2000;
const LONGEST_CLAIM: usize = 400;
pub(super) struct Evidence<'a> {
    redactor: &'a Redactor,
    comments: Comments<'a>,
    pub findings: Vec<Finding>,
    pub hunks: BTreeMap<String, Vec<LineRange>>,
    pub warnings: Vec<String>,
    /// The head's text of each file that has a finding, with its secrets masked; none where it has none.
    masked: HashMap<String, Option<Lines>>,
    /// How often each check, path and text has occurred so far.
    occurrences: HashMap<Fingerprint, usize>,
    /// The file of the latest finding.
    setting: Option<Setting>,
}

impl<'a> Evidence<'a> {
    pub fn new(redactor: &'a Redactor, change: &'a Change<'a>, largest_file: usize) -> Self {
        Self {
            redactor,
            comments: Comments::new(change, largest_file),
            findings: Vec::new(),
            hunks: BTreeMap::new(),
            warnings: Vec::new(),
            masked: HashMap::new(),
            occurrences: HashMap::new(),
            setting: None,
        }
    }

    /// Takes an attempt's sightings and warnings, and returns the findings that they make.
    pub fn record(&mut self, check: &Check, attempt: &mut CheckOutput) -> &[Finding] {
        self.warnings.append(&mut attempt.warnings);
        let known = self.findings.len();
        self.findings.append(&mut attempt.borrowed);
        // Twins are numbered in the order of the file, whatever order they were reported in.
        attempt.raw_findings.sort_by(|left, right| position(left).cmp(&position(right)));
        for raw_finding in attempt.raw_findings.drain(..) {
            let finding = self.finding(check, raw_finding);
            self.findings.push(finding);
        }
        &self.findings[known..]
    }

    fn finding(&mut self, check: &Check, raw_finding: RawFinding) -> Finding {
        let redactor = self.redactor;
        let may_quote = !check.settings.redact;
        let message = match &raw_finding.message {
            Some(message) if may_quote || matches!(raw_finding.place, Place::Nowhere) => {
                redactor.clip(message, LONGEST_MESSAGE)
            }
            _ if check.kind() == Kind::Pattern => "matches text that is redacted".into(),
            _ => "breaks this check; the details are redacted".into(),
        };
        let (fingerprint, anchor) = self.identify(check, &raw_finding);
        let mut extent = raw_finding.extent.clone();
        if let Some(claims) = extent.as_mut().map(|extent| &mut extent.claims) {
            *claims = claims.iter().filter(|_| may_quote).map(|claim| redactor.clip(claim, LONGEST_CLAIM)).collect();
        }
        let replacement = raw_finding.suggestion.as_ref();
        let replacement =
            replacement.filter(|text| may_quote && text.len() <= LONGEST_SUGGESTION && redactor.mask(text) == **text);
        let evidence = if may_quote { raw_finding.detail.clone() } else { None };
        let mut finding = Finding {
            particulars: particulars(&raw_finding),
            extent,
            source: FindingSource::Check(CheckDetail { replacement: replacement.cloned(), evidence }),
            ..Finding::new(check.id.clone(), check.tier, message, fingerprint, anchor)
        };
        match raw_finding.place {
            Place::Nowhere => {}
            Place::File(path) => finding.location = Location::File(path),
            Place::Span(text, span) => {
                // What is found among removed lines only borrows the line that follows them.
                if check.kind() == Kind::Command || raw_finding.identity.is_empty() {
                    self.setting.take_if(|setting| setting.path != text.path);
                    let setting = self.setting.get_or_insert_with(|| Setting::of(&text));
                    setting.describe(&mut finding.extent, check, &text.new, &span);
                }
                self.locate(&mut finding, check, &text, &span, may_quote && raw_finding.message.is_none());
                if !raw_finding.shares_line {
                    self.heed_comment(&mut finding, check, &text, &span, raw_finding.is_new);
                }
            }
        }
        match raw_finding.comment_in_merge.filter(|_| !raw_finding.shares_line) {
            Some(CommentInMerge::Gained(reason)) => {
                finding.ignore = Some(Ignore { reason: redactor.mask(&reason).into_owned(), added: false });
            }
            Some(CommentInMerge::Lost) => finding.ignore = None,
            None => {}
        }
        finding
    }

    fn locate(
        &mut self,
        finding: &mut Finding,
        check: &Check,
        text: &TextChange,
        span: &Range<usize>,
        quote_match: bool,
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

        if quote_match {
            let matched = &masked.as_str()[span.clone()];
            let first_line = matched.lines().map(str::trim).find(|line| !line.is_empty());
            finding.message = first_line.map_or_else(
                || "matches white space".into(),
                |line| format!("matches {}", text::code(&text::clip(line, 80))),
            );
        }
        // A rewrite would repeat the secret that shares its lines.
        if let FindingSource::Check(detail) = &mut finding.source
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

    fn heed_comment(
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
            Some(Directive::Valid(ignore)) => return finding.ignore = Some(ignore),
            Some(Directive::WithoutReason(line)) => {
                (line, "`tiercel-ignore` has no effect without a reason; add one after the ID")
            }
            Some(Directive::ForOtherCode(line)) => (
                line,
                "this ignore comment was written before the finding under it, and does not cover it; reword it if it still holds, or justify the finding",
            ),
        };
        self.warnings.push(format!("{}:{line}: {problem}", text.path));
    }

    fn identify(&mut self, check: &Check, raw_finding: &RawFinding) -> (Fingerprint, Anchor) {
        let (id, identity) = (check.id.as_str(), raw_finding.identity.as_str());
        let unplaced = || Anchor::of(&[id, "", identity], &Default::default());
        let (anchor, path) = match &raw_finding.place {
            _ if raw_finding.is_named => (Anchor::of_name(&[id, identity]), ""),
            Place::Nowhere => (unplaced(), ""),
            Place::File(path) => (unplaced(), path.as_str()),
            Place::Span(text, span) => (anchor_of(&check.id, &text.new, span, identity), text.base_path.as_str()),
        };
        let twins = Fingerprint::of(&[anchor.text.as_str(), path]);
        let occurrence = self.occurrences.entry(twins.clone()).or_default();
        *occurrence += 1;
        (Fingerprint::of(&[twins.as_str(), &occurrence.to_string()]), anchor)
    }
}

pub(super) fn anchor_of(check: &CheckId, text: &Lines, span: &Range<usize>, identity: &str) -> Anchor {
    let offending = text::squeeze(&text.as_str()[surroundings(text, span, u32::MAX)]);
    Anchor::of(&[check.as_str(), &offending, identity], &neighbours(text, span))
}

/// A match that is too long for its identity to hold is told apart by the whole of it.
fn particulars(raw_finding: &RawFinding) -> Option<Fingerprint> {
    let long_match = match &raw_finding.place {
        Place::Span(text, span) if span.len() > EXCERPT_REACH.1 => {
            Some(text::squeeze(&text.new.as_str()[span.clone()]))
        }
        _ => None,
    };
    let parts: Vec<_> = raw_finding.particulars.iter().chain(&long_match).map(String::as_str).collect();
    (!parts.is_empty()).then(|| Fingerprint::of(&parts))
}

fn position(raw_finding: &RawFinding) -> (&str, usize) {
    match &raw_finding.place {
        Place::Nowhere => ("", 0),
        Place::File(path) => (path, 0),
        Place::Span(text, span) => (&text.path, span.start),
    }
}
