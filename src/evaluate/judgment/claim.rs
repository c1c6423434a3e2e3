//! Believes a model's finding only as far as its quote is really in the change.

use std::sync::Arc;

use super::suggestion;
use crate::checks::Check;
use crate::domain::{Extent, LineRange};
use crate::evaluate::{DiffChunk, Place, Quoted, RawFinding, Redactor};
use crate::model::reply::{self, Claim, Form, Sameness};
use crate::text;

/// The lines on each side of a finding that the ledger remembers.
const NEARBY: u32 = 10;

/// Why a claim is no finding.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Misfit {
    /// It quotes the file, but no line of this part of the change.
    UnchangedLine,
    /// It is about a file that has a request of its own.
    OtherFile,
    UnknownCheck,
    UnknownPath,
    UnknownQuote,
    NotJson,
}

impl Misfit {
    /// Whether it may be a true finding on this passage all the same.
    pub fn is_unclear(self) -> bool {
        !matches!(self, Self::UnchangedLine | Self::OtherFile)
    }

    pub fn reason(self) -> &'static str {
        match self {
            Self::UnchangedLine => "it quotes no changed line of this part",
            Self::OtherFile => "it is about another file",
            Self::UnknownCheck => "it names none of the checks",
            Self::UnknownPath => "it names another path",
            Self::UnknownQuote => "its quote is not in the file",
            Self::NotJson => "it is not in the JSON that was asked for",
        }
    }
}

/// Holds claims against one passage.
pub(super) struct Verifier<'a> {
    pub passage: &'a DiffChunk,
    pub checks: &'a [&'a Check],
    pub redactor: &'a Redactor,
    pub change: &'a crate::change::Change<'a>,
}

impl Verifier<'_> {
    /// The index of the check that goes by `name`. No name will do where there is only one.
    pub fn check_named(&self, name: &str) -> Option<usize> {
        let name = name.trim().trim_matches('`');
        let by_id = self.checks.iter().position(|check| check.answers_to(name));
        let loosely = |check: &&Check| check.answers_to(&name.to_lowercase()) || check.title.eq_ignore_ascii_case(name);
        let only = (name.is_empty() && self.checks.len() == 1).then_some(0);
        by_id.or_else(|| self.checks.iter().position(loosely)).or(only)
    }

    /// The index of its check, and what it found. `all` are the claims of its reply.
    pub fn verify(&self, claim: &Claim, all: &[Claim]) -> Result<(usize, RawFinding), Misfit> {
        if claim.form != Form::Json {
            return Err(Misfit::NotJson);
        }
        let raw_finding = self.raw_finding(claim);
        if !self.is_on_this_file(claim) {
            // With a quote from here it may have the wrong path, unless another claim says the same of this file.
            let has_twin = || all.iter().any(|other| other.quote == claim.quote && self.is_on_this_file(other));
            let is_elsewhere = self.change.file(&claim.path).is_some() && (raw_finding.is_none() || has_twin());
            return Err(if is_elsewhere { Misfit::OtherFile } else { Misfit::UnknownPath });
        }
        let Some(raw_finding) = raw_finding else {
            let whole = DiffChunk::whole(Arc::clone(&self.passage.text), self.redactor);
            let is_in_file = whole.find(&claim.quote, claim.line).is_some();
            return Err(if is_in_file { Misfit::UnchangedLine } else { Misfit::UnknownQuote });
        };
        Ok((self.check_named(&claim.check).ok_or(Misfit::UnknownCheck)?, raw_finding))
    }

    fn is_on_this_file(&self, claim: &Claim) -> bool {
        let names = [&self.passage.text.path, &self.passage.text.base_path];
        let is_meant = claim.path.is_empty() || names.iter().any(|name| claim.may_name(name));
        names.contains(&&claim.path) || (is_meant && self.change.file(&claim.path).is_none())
    }

    /// `None` where the quote is not in the passage.
    pub fn raw_finding(&self, claim: &Claim) -> Option<RawFinding> {
        let text = &self.passage.text;
        let (quote, quoted) = self.find(claim)?;
        let message = Some(claim.message.trim()).filter(|message| !message.is_empty()).unwrap_or("breaks this check");
        let mut raw_finding = RawFinding {
            message: Some(message.to_owned()),
            extent: Some(Extent::of_claim(message.to_owned(), self.nearby(&quoted))),
            ..RawFinding::default()
        };
        match quoted {
            Quoted::Head(span) => {
                // Where only a piece of the quote is found, the suggestion was written for other lines.
                if claim.whole_quotes().contains(&quote) {
                    raw_finding.suggestion = suggestion::vet(&claim.suggestion, &text.path, &text.new, &span);
                }
                raw_finding.place = Place::Span(Arc::clone(text), span);
            }
            Quoted::Removed { lines, next_line } => {
                let shown: Vec<_> = lines.lines().take(20).map(|line| format!("- {}", text::clip(line, 300))).collect();
                raw_finding.place = Place::after_removal(text, next_line);
                raw_finding.identity = text::squeeze(&lines);
                raw_finding.detail = Some(shown.join("\n"));
            }
        }
        Some(raw_finding)
    }

    /// The places that a claim may mean, where its quote is in several and its line is on none of them.
    pub fn rival_places(&self, claim: &Claim) -> Vec<LineRange> {
        let copies = self.find(claim).map(|(quote, _)| self.passage.copies(&quote)).unwrap_or_default();
        let is_named = copies.iter().any(|lines| (lines.start..=lines.end).contains(&claim.line));
        if is_named || copies.len() < 2 { Vec::new() } else { copies }
    }

    /// Gives each such claim the nearest place that is not spoken for, by another claim or by one of `settled`.
    pub fn spread<'c>(&self, claims: &mut [Claim], settled: impl Iterator<Item = &'c Claim>) {
        let key = |claim: &Claim| (self.check_named(&claim.check), claim.line);
        let mut taken: Vec<_> = settled.map(key).chain(claims.iter().map(key)).collect();
        for claim in claims {
            let check = self.check_named(&claim.check);
            let is_free = |lines: &LineRange| (lines.start..=lines.end).all(|line| !taken.contains(&(check, line)));
            let free = self.rival_places(claim).into_iter().filter(is_free);
            if let Some(lines) = free.min_by_key(|lines| lines.start.abs_diff(claim.line)) {
                claim.line = lines.start;
                taken.push((check, lines.start));
            }
        }
    }

    /// The whole lines that a claim quotes.
    pub fn quoted_lines(&self, claim: &Claim) -> Option<String> {
        let head = &self.passage.text.new;
        Some(match self.find(claim)?.1 {
            Quoted::Head(span) => head.get(head.lines_of(&span)).into(),
            Quoted::Removed { lines, .. } => lines,
        })
    }

    fn find(&self, claim: &Claim) -> Option<(String, Quoted)> {
        claim.quotes().into_iter().find_map(|quote| self.passage.find(&quote, claim.line).map(|found| (quote, found)))
    }

    /// The lines around a quote, or the first of those that are removed with it.
    fn nearby(&self, quoted: &Quoted) -> &str {
        let text = &self.passage.text;
        match quoted {
            Quoted::Head(span) => {
                let LineRange { start, end } = text.new.lines_of(span);
                text.new.get(LineRange { start: start.saturating_sub(NEARBY), end: end.min(start + NEARBY) + NEARBY })
            }
            Quoted::Removed { next_line, .. } => {
                let hunk = text.hunks.iter().find(|hunk| hunk.new_start == *next_line && hunk.removed > 0);
                let lines = |start, count: u32| LineRange { start, end: start + count.min(3 * NEARBY) - 1 };
                hunk.map_or("", |hunk| text.old.get(lines(hunk.old_start, hunk.removed)))
            }
        }
    }
}

/// Adds `new`. The same lines make one finding, which says all that was said of them.
pub(super) fn merge(raw_findings: &mut Vec<RawFinding>, new: RawFinding) {
    let lines = |raw_finding: &RawFinding| match &raw_finding.place {
        Place::Span(text, span) => Some(text.new.lines_of(span)),
        Place::File(_) | Place::Nowhere => None,
    };
    let Some(known) =
        raw_findings.iter_mut().find(|known| known.identity == new.identity && lines(known) == lines(&new))
    else {
        return raw_findings.push(new);
    };
    if let (Some(said), Some(more)) = (&mut known.message, &new.message)
        && (reply::shared_words(said, more, "") < reply::ALIKE
            || reply::compare(said, more, "", false) != Sameness::Same)
    {
        said.extend([" ", more]);
        known.extent.iter_mut().for_each(|extent| extent.claims.push(more.clone()));
    }
}

/// Whether two sightings of one passage have a line in common.
pub(super) fn overlap(one: &RawFinding, other: &RawFinding) -> bool {
    match (&one.place, &other.place) {
        (Place::Span(text, span), Place::Span(_, other_span)) => {
            text.new.lines_of(span).intersection(text.new.lines_of(other_span)).is_some()
        }
        _ => true,
    }
}

/// Whether one is on the line that opens a block, and the other on the block's first line.
pub(super) fn are_head_and_body(one: &RawFinding, other: &RawFinding) -> bool {
    let (Place::Span(text, span), Place::Span(_, other_span)) = (&one.place, &other.place) else { return false };
    let [one, other] = [span, other_span].map(|span| text.new.lines_of(span));
    let (head, body) = (one.min(other), one.max(other));
    let depth = |line| text.new.line(line).len() - text.new.line(line).trim_start().len();
    head.end + 1 == body.start && depth(head.end) < depth(body.start)
}
