//! The use cases.

mod criteria;
pub mod eval;
pub mod examples;
pub mod fix;
pub mod fixer;
pub mod init;
pub mod ledger;
pub mod plan;
pub mod results;
pub mod review;
mod shards;
pub mod workflow;

use crate::adversarial::{self, Brief};
use crate::change::Change;
use crate::checks::Catalog;
use crate::domain::{Evaluation, Result, Transcript};
use crate::evaluate::{self, Means};

/// The change as checks see it.
fn scoped<'a>(mut change: Change<'a>, catalog: &Catalog) -> Change<'a> {
    if let Some(excluded) = &catalog.policy.exclude {
        change.exclude(excluded);
    }
    change
}

/// Every source of findings; those beyond the checks go to the first shard. The transcript is of the adversarial round, if there was one.
fn examine(
    catalog: &Catalog,
    change: &Change<'_>,
    means: &Means<'_>,
    brief: Option<&Brief>,
    plans: &crate::plan::History,
) -> Result<(Evaluation, Option<Transcript>)> {
    let (mut evaluation, redactor) = evaluate::evaluate_and_mask(catalog, change, means)?;
    if catalog.shard.is_some_and(|shard| shard.index > 1) {
        return Ok((evaluation, None));
    }
    // Plans are in no group, so they go with the first.
    let first_other = evaluation.checks.iter().filter_map(|check| check.left_to.as_ref()).min();
    if catalog.groups.is_empty() || first_other.is_none_or(|other| catalog.groups.iter().any(|own| own < other)) {
        crate::plan::review_changed(catalog, change, means, &redactor, plans, &mut evaluation)?;
    }
    let hunt = |brief| adversarial::review(brief, change, &catalog.policy, means, &redactor, &mut evaluation);
    let transcript = brief.map(hunt).transpose()?.flatten();
    Ok((evaluation, transcript))
}
