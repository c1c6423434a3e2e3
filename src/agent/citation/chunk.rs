//! Holds a claim's path and quote against the one chunk of a diff that the model was shown.

use std::sync::Arc;

use super::code_search::{Quoted, copies};
use super::{CitationChecker, Match, Required, Searchable, find_quote};
use crate::agent::diff_chunk::DiffChunk;
use crate::agent::reply::Claim;
use crate::domain::LineRange;

/// Why a claim does not cite the chunk.
#[derive(Clone, Copy, PartialEq)]
pub enum BadCitation {
    /// It quotes the file, but no line of this part of the change.
    UnchangedLine,
    /// It is about another changed file, which has a request of its own.
    OtherFile,
    UnknownPath,
    UnknownQuote,
}

impl CitationChecker<'_> {
    /// Where a claim is in `chunk`, whose file it has to name. `all` are the claims of its reply.
    pub fn in_chunk(&self, claim: &Claim, all: &[Claim], chunk: &DiffChunk) -> Result<Match<Quoted>, BadCitation> {
        let found = find_quote(claim, Required::AnyPiece, chunk);
        if !self.names_file_of(claim, chunk) {
            // With a quote from here it may have the wrong path, unless another claim says the same of this file.
            let has_twin = || all.iter().any(|other| other.quote == claim.quote && self.names_file_of(other, chunk));
            let is_elsewhere = self.change.file(&claim.path).is_some() && (found.is_none() || has_twin());
            return Err(if is_elsewhere { BadCitation::OtherFile } else { BadCitation::UnknownPath });
        }
        found.ok_or_else(|| {
            let whole_file = DiffChunk::whole(Arc::clone(&chunk.text), self.redactor);
            match whole_file.find(&claim.quote, claim.line) {
                Some(_) => BadCitation::UnchangedLine,
                None => BadCitation::UnknownQuote,
            }
        })
    }

    /// Whether a claim has the path of the chunk's file, or one that can only mean it, or none.
    fn names_file_of(&self, claim: &Claim, chunk: &DiffChunk) -> bool {
        let names = [&chunk.text.path, &chunk.text.base_path];
        let is_meant = claim.path.is_empty() || names.iter().any(|name| claim.may_mean_path(name));
        names.contains(&&claim.path) || (is_meant && self.change.file(&claim.path).is_none())
    }
}

/// The places that a claim may mean, where its quote is in several and its line is on none of them.
pub fn ambiguous_places(claim: &Claim, chunk: &DiffChunk) -> Vec<LineRange> {
    let Some(found) = find_quote(claim, Required::AnyPiece, chunk) else { return Vec::new() };
    let copies = copies(chunk, &found.quote);
    let is_named = copies.iter().any(|lines| (lines.start..=lines.end).contains(&claim.line));
    if is_named || copies.len() < 2 { Vec::new() } else { copies }
}
