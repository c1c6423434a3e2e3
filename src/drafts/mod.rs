//! Drafts changes to the check files, for `tiercel learn` and `tiercel distill`. It writes no file.
//!
//! `waivers` and `conventions` propose drafts, `distil` asks for a judgment's pattern, and `agreement` holds that
//! against history. Each proposal goes through `EditedFiles`, and is then loaded and tested like any check.

pub mod agreement;
pub mod conventions;
pub mod distil;
mod edited_files;
mod exclusion;
mod sections;
pub mod waivers;

pub use edited_files::{EditedFiles, own_file};
use serde::Serialize;

use crate::domain::CheckId;
use crate::replay::CheckRecord;

/// What a run has drafted. It is `--format json` too, so no field may be renamed or removed.
#[derive(Default, Serialize)]
pub struct Drafts {
    /// How many commits the drafts were replayed on.
    pub commits: usize,
    pub drafts: Vec<Draft>,
    pub refused: Vec<Refusal>,
    /// What could not be read or tried.
    pub notes: Vec<String>,
    /// All the drafts, as `git apply` takes them.
    pub patch: String,
}

/// One change to one check.
#[derive(Serialize)]
pub struct Draft {
    pub check: CheckId,
    pub kind: DraftKind,
    pub summary: String,
    pub sources: Vec<Citation>,
    pub examples_passed: usize,
    /// A judgment's are not tried without a model.
    pub examples_not_run: usize,
    /// What the check would have done with the patch applied.
    pub replay: Option<CheckRecord>,
}

/// What a draft does to a check.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum DraftKind {
    Exclusion,
    CorrectExample,
    NewCheck,
    Pattern,
    When,
}

/// Where a draft comes from, and the words there.
#[derive(Clone, Serialize)]
pub struct Citation {
    pub place: String,
    pub quote: String,
}

/// A proposal that is not offered, and why.
#[derive(Serialize)]
pub struct Refusal {
    pub check: String,
    pub reason: String,
}

impl Draft {
    /// One that has not been tested or replayed yet.
    pub fn new(check: CheckId, kind: DraftKind, summary: String, sources: Vec<Citation>) -> Self {
        Self { check, kind, summary, sources, examples_passed: 0, examples_not_run: 0, replay: None }
    }
}
