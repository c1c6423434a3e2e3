//! One file for each way of showing a result. Nothing here decides anything.
//!
//! To add a format to `tiercel review --format`, write a file with a `render` function (see `rdjson.rs`), declare it
//! below, and give it a row in `FORMATS`. What it shows is in `domain/report.rs`. Text from a finding may reach a
//! workflow's log, so pass it through `escape::log` before the format's own quoting; `json::render` does as much for
//! JSON.

pub mod adversarial;
pub mod annotation;
pub mod beads;
pub mod doctor;
pub mod drafts;
pub mod escape;
pub mod explanation;
pub mod findings_file;
pub mod fix_prompt;
pub mod fix_reply;
mod format;
mod headline;
pub mod html;
pub mod init;
pub mod json;
pub mod ledger_table;
pub mod ledger_view;
mod links;
pub mod list;
pub mod past_bugs;
pub mod plan;
pub mod problem;
mod rdjson;
pub mod replay;
pub mod replies;
pub mod result_file;
mod review_of;
mod rule;
mod sarif;
pub mod self_test;
mod snippet;
pub mod stats;
pub mod store;
mod style;
pub mod summary;
pub mod terminal;
pub mod threads;
mod wording;
pub mod workflow_commands;

/// The values of `tiercel review --format`, in the order in which `--help` lists them.
pub const FORMATS: &[Format] = &[
    Format::new(Format::TERMINAL, |review| terminal::render(review.report, review.ledger, review.footer)),
    Format::new(Format::JSON, |review| json::report(review.report)),
    Format::new("sarif", |review| sarif::render(review.report)),
    Format::new("rdjson", |review| rdjson::render(review.report)),
    Format::new("markdown", |review| {
        escape::log(&summary::render(review.ledger, ReviewOf::Commit, &Links::default())) + "\n"
    }),
];

pub use format::{FinishedReview, Format};
pub use headline::{headline, is_override_headline};
pub use links::Links;
pub use review_of::ReviewOf;
pub use wording::{id_ranges, lapse};
