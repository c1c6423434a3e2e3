//! The use cases: a public module for each thing that a subcommand does, and the steps that they share.

mod branch_ledger;
mod criteria;
pub mod doctor;
pub mod eval;
pub mod eval_history;
pub mod examples;
pub mod fix;
pub mod fixer;
pub mod init;
mod lapsed_approvals;
pub mod ledger;
pub mod plan;
pub mod results;
pub mod review;
mod sketches;
mod sources;
pub mod workflow;

use crate::change::Change;
use crate::checks::Catalog;

/// Leaves out of a change what checks do not see: excluded paths, and Tiercel's own reports.
fn apply_exclusions<'a>(mut change: Change<'a>, catalog: &Catalog) -> Change<'a> {
    // Tiercel masks every secret that it reports, so a report that holds one is somebody else's text.
    change.review_reports_if(|text| catalog.secret_patterns.iter().any(|shape| shape.regex.is_match(text)));
    if let Some(excluded) = &catalog.policy.exclude {
        change.exclude(excluded);
    }
    change
}
