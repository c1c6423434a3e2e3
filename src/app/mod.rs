//! The use cases.

pub mod ledger;
pub mod results;
pub mod review;
pub mod workflow;

use crate::change::Change;
use crate::checks::Catalog;
use crate::domain::{Evaluation, Result};
use crate::evaluate::{self, Means};

const NO_MODEL: &str = "No model is set.";

/// Scope, evaluate and verify: the part that every review shares.
fn evaluate(catalog: &Catalog, mut change: Change<'_>, means: &Means<'_>) -> Result<Evaluation> {
    if let Some(excluded) = &catalog.policy.exclude {
        change.exclude(excluded);
    }
    evaluate::evaluate(catalog, &change, means)
}
