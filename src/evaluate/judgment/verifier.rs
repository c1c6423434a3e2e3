//! Turns a model's claim into a finding, if it names one of the checks and its quote is really in the change.

use std::sync::Arc;

use super::suggestion;
use crate::agent::DiffChunk;
use crate::agent::citation::{BadCitation, CitationChecker, Match, Quoted, Required, ambiguous_places, find_quote};
use crate::agent::reply::{Claim, Form};
use crate::checks::Check;
use crate::domain::{Extent, LineRange};
use crate::evaluate::{Place, RawFinding};
use crate::text;

/// The lines on each side of a finding that the ledger remembers.
const NEARBY: u32 = 10;

/// Why a claim is no finding.
#[derive(Clone, Copy)]
pub(super) enum Rejection {
    NotJson,
    Citation(BadCitation),
    UnknownCheck,
}

impl Rejection {
    /// Whether the claim is plainly about something else. Any other may be a true finding on this chunk all the same.
    pub fn is_about_other_lines(self) -> bool {
        matches!(self, Self::Citation(BadCitation::UnchangedLine | BadCitation::OtherFile))
    }

    /// The reason, for the model and for a warning.
    pub fn reason(self) -> &'static str {
        match self {
            Self::NotJson => "it is not in the JSON that was asked for",
            Self::Citation(BadCitation::UnchangedLine) => "it quotes no changed line of this part",
            Self::Citation(BadCitation::OtherFile) => "it is about another file",
            Self::Citation(BadCitation::UnknownPath) => "it names another path",
            Self::Citation(BadCitation::UnknownQuote) => "its quote is not in the file",
            Self::UnknownCheck => "it names none of the checks",
        }
    }
}

/// Holds claims against one chunk and the checks that were asked about.
pub(super) struct Verifier<'a> {
    pub chunk: &'a DiffChunk,
    pub checks: &'a [&'a Check],
    pub citations: &'a CitationChecker<'a>,
}

impl Verifier<'_> {
    /// The index of the check that goes by `name`. An empty name will do where there is only one.
    pub fn check_named(&self, name: &str) -> Option<usize> {
        let name = name.trim().trim_matches('`');
        let by_id = self.checks.iter().position(|check| check.has_name(name));
        let loosely = |check: &&Check| check.has_name(&name.to_lowercase()) || check.title.eq_ignore_ascii_case(name);
        let only = (name.is_empty() && self.checks.len() == 1).then_some(0);
        by_id.or_else(|| self.checks.iter().position(loosely)).or(only)
    }

    /// The index of a claim's check, and its finding. `all` are the claims of its reply.
    pub fn verify(&self, claim: &Claim, all: &[Claim]) -> Result<(usize, RawFinding), Rejection> {
        if claim.form != Form::Json {
            return Err(Rejection::NotJson);
        }
        let found = self.citations.in_chunk(claim, all, self.chunk).map_err(Rejection::Citation)?;
        let check = self.check_named(&claim.check).ok_or(Rejection::UnknownCheck)?;
        Ok((check, self.finding_at(claim, found)))
    }

    /// A claim's finding, whatever its path and check. `None` where its quote is not in the chunk.
    pub fn raw_finding(&self, claim: &Claim) -> Option<RawFinding> {
        Some(self.finding_at(claim, find_quote(claim, Required::AnyPiece, self.chunk)?))
    }

    /// Moves each claim that may mean several places to the nearest that no other claim has, nor one of `reserved`.
    pub fn resolve_ambiguous_lines<'c>(&self, claims: &mut [Claim], reserved: impl Iterator<Item = &'c Claim>) {
        let key = |claim: &Claim| (self.check_named(&claim.check), claim.line);
        let mut taken: Vec<_> = reserved.map(key).chain(claims.iter().map(key)).collect();
        for claim in claims {
            let check = self.check_named(&claim.check);
            let is_free = |lines: &LineRange| (lines.start..=lines.end).all(|line| !taken.contains(&(check, line)));
            let free = ambiguous_places(claim, self.chunk).into_iter().filter(is_free);
            if let Some(lines) = free.min_by_key(|lines| lines.start.abs_diff(claim.line)) {
                claim.line = lines.start;
                taken.push((check, lines.start));
            }
        }
    }

    /// The whole lines that a claim quotes.
    pub fn quoted_lines(&self, claim: &Claim) -> Option<String> {
        let head = &self.chunk.text.new;
        Some(match find_quote(claim, Required::AnyPiece, self.chunk)?.position {
            Quoted::Head(span) => head.get(head.lines_of(&span)).into(),
            Quoted::Removed { lines, .. } => lines,
        })
    }

    /// The finding for a claim whose quote has been found.
    fn finding_at(&self, claim: &Claim, found: Match<Quoted>) -> RawFinding {
        let text = &self.chunk.text;
        let message = Some(claim.message.trim()).filter(|message| !message.is_empty()).unwrap_or("breaks this check");
        let mut raw_finding = RawFinding {
            message: Some(message.to_owned()),
            extent: Some(Extent::of_claim(message.to_owned(), self.nearby(&found.position))),
            ..RawFinding::default()
        };
        match found.position {
            Quoted::Head(span) => {
                // Where only a piece of the quote is found, the suggestion was written for other lines.
                if claim.whole_quotes().contains(&found.quote) {
                    raw_finding.suggestion = suggestion::validate(&claim.suggestion, &text.path, &text.new, &span);
                }
                raw_finding.place = Place::Span(Arc::clone(text), span);
            }
            Quoted::Removed { lines, next_line } => {
                let shown: Vec<_> = lines.lines().take(20).map(|line| format!("- {}", text::clip(line, 300))).collect();
                raw_finding.place = Place::after_removal(text, next_line);
                raw_finding.is_about_removal = true;
                raw_finding.identity = text::collapse_whitespace(&lines);
                raw_finding.detail = Some(shown.join("\n"));
            }
        }
        raw_finding
    }

    /// The lines around a quote, or the first of those that are removed with it.
    fn nearby(&self, quoted: &Quoted) -> &str {
        let text = &self.chunk.text;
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
