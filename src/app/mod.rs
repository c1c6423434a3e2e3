//! The use cases.

pub mod eval;
pub mod examples;
pub mod ledger;
pub mod results;
pub mod review;
pub mod workflow;

use crate::change::Change;
use crate::checks::Catalog;

/// The change as checks see it.
fn scoped<'a>(mut change: Change<'a>, catalog: &Catalog) -> Change<'a> {
    if let Some(excluded) = &catalog.policy.exclude {
        change.exclude(excluded);
    }
    change
}
