//! What a format of `tiercel review --format` is, and what it is given.

use crate::domain::Report;
use crate::ledger::Ledger;

/// All that a format can show.
pub struct FinishedReview<'a> {
    /// This run's checks and findings, in full.
    pub report: &'a Report,
    /// The history, with this run recorded.
    pub ledger: &'a Ledger,
    /// Hints for a person at a terminal, a line each.
    pub footer: &'a [String],
}

/// One way to print a review.
#[derive(Clone, Copy)]
pub struct Format {
    /// The word after `--format`.
    pub name: &'static str,
    /// Gives all that goes to stdout, with the final newline.
    pub render: fn(&FinishedReview<'_>) -> String,
}

impl Format {
    /// The name of the default format, the only one after which a person is asked what to do next.
    pub const TERMINAL: &str = "terminal";
    /// The name of the format that `--estimate` has too.
    pub const JSON: &str = "json";

    pub const fn new(name: &'static str, render: fn(&FinishedReview<'_>) -> String) -> Self {
        Self { name, render }
    }
}
