//! The code outside a diff that a model is shown without asking for it.
//!
//! A `Focus` is a file's part of the diff. From it `uses`, `callers`, `modules`, `siblings`, `neighbours` and
//! `test_files` propose pieces of code with a score. `select` fills the budget with the best, and `section` writes them
//! out, with the `versions` of the dependencies. The same tree and diff always give the same text.

mod budget;
mod callers;
mod edits;
mod excerpt;
mod focus;
mod interfaces;
mod modules;
mod neighbours;
mod piece;
mod search;
mod section;
mod select;
mod siblings;
mod test_code;
mod test_files;
mod uses;
mod versions;

pub use budget::budget_for;
pub(super) use excerpt::{function_at, lines_of_definition};
pub use interfaces::{Interface, interfaces};
pub use section::Section;
pub use test_code::{is_test_path, tested_name};

use super::diff_chunk::{DiffChunk, Numbering};
use super::tools::RepoTools;
use crate::domain::{LineRange, Result};
use focus::Focus;
use piece::Piece;
use search::Search;

/// How many times smaller the context is that is tried after the whole has not fitted the model.
const SHED_FACTOR: usize = 4;

/// A kind of context.
#[derive(Clone, Copy, PartialEq)]
pub enum Need {
    /// The rest of each changed function, and the definitions that it uses.
    Definitions,
    /// The code that uses what has changed.
    Callers,
    /// Other implementations of a changed method.
    Siblings,
    Tests,
    /// The versions of the dependencies that the change uses.
    Versions,
    /// More of the changed files.
    Neighbours,
    /// The imports of the files that the whole change renames.
    Renames,
}

impl Need {
    /// Every kind.
    pub const ALL: [Self; 7] = [
        Self::Definitions,
        Self::Callers,
        Self::Siblings,
        Self::Tests,
        Self::Versions,
        Self::Neighbours,
        Self::Renames,
    ];
}

/// The context of some chunks of a diff: first within `budget` bytes, then a smaller one for a model that cannot take
/// that. Empty if there is nothing to show.
pub fn for_diff(tools: &RepoTools<'_>, chunks: &[&DiffChunk], needs: &[Need], budget: usize) -> Result<Vec<Section>> {
    if needs.is_empty() || budget == 0 {
        return Ok(Vec::new());
    }
    let focuses = Focus::of_chunks(tools, chunks);
    let Some((search, pieces)) = propose(tools, &focuses, needs)? else { return Ok(Vec::new()) };
    let versions = if needs.contains(&Need::Versions) { versions::used_by(tools, &focuses)? } else { Vec::new() };
    let within = |budget| select::within(budget, &pieces, &versions, &focuses, &search, tools.redactor);
    let whole = within(budget);
    let smaller = within(whole.bytes() / SHED_FACTOR);
    Ok([whole, smaller].into_iter().filter(|section| !section.is_empty()).collect())
}

/// For a place in the head, the definitions that its function uses and the callers of that function, as a section of a
/// prompt. The function itself is left out. Empty if there is nothing to show.
pub fn around(tools: &RepoTools<'_>, path: &str, lines: LineRange, budget_bytes: usize) -> Result<String> {
    if budget_bytes == 0 {
        return Ok(String::new());
    }
    let focuses = Vec::from_iter(Focus::of_place(tools, path, lines)?);
    let Some((search, pieces)) = propose(tools, &focuses, &[Need::Definitions, Need::Callers])? else {
        return Ok(String::new());
    };
    Ok(select::within(budget_bytes, &pieces, &[], &focuses, &search, tools.redactor).render(Numbering::Real))
}

/// The pieces of the kinds that are needed. `None` with nothing to start from, so that the tree is not indexed for
/// nothing.
fn propose<'t>(
    tools: &'t RepoTools<'_>,
    focuses: &[Focus],
    needs: &[Need],
) -> Result<Option<(Search<'t>, Vec<Piece>)>> {
    let renames = if needs.contains(&Need::Renames) { &tools.change.files[..] } else { &[] };
    if focuses.is_empty() && !renames.iter().any(|file| modules::renamed_source(file).is_some()) {
        return Ok(None);
    }
    let mut search = Search::new(tools.symbols()?);
    let mut pieces = modules::stale_imports(&mut search, renames);
    if needs.contains(&Need::Definitions) {
        pieces.extend(neighbours::changed_functions(&search, focuses));
        pieces.extend(uses::pieces(&mut search, focuses));
        pieces.extend(modules::used_exports(&mut search, focuses));
    }
    if needs.contains(&Need::Callers) {
        pieces.extend(modules::users_of_exports(&mut search, focuses));
    }
    let audience = callers::Audience { code: needs.contains(&Need::Callers), tests: needs.contains(&Need::Tests) };
    pieces.extend(callers::pieces(&mut search, focuses, audience));
    if needs.contains(&Need::Siblings) {
        pieces.extend(siblings::pieces(&mut search, focuses));
    }
    if needs.contains(&Need::Tests) {
        pieces.extend(test_files::pieces(&search, focuses));
    }
    if needs.contains(&Need::Neighbours) {
        pieces.extend(neighbours::pieces(&search, focuses));
    }
    Ok(Some((search, pieces)))
}
