//! The use cases.

mod criteria;
pub mod eval;
pub mod examples;
pub mod fix;
pub mod fixer;
pub mod init;
mod lapses;
pub mod ledger;
pub mod plan;
pub mod results;
pub mod review;
mod shards;
pub mod workflow;

use std::collections::BTreeSet;

use crate::adversarial::{self, AdversarialInput};
use crate::change::{Change, Repo};
use crate::checks::{Catalog, Origin};
use crate::domain::{Evaluation, Result, Transcript};
use crate::evaluate::{self, RunContext};

/// The change as checks see it.
fn scoped<'a>(mut change: Change<'a>, catalog: &Catalog) -> Change<'a> {
    // Tiercel masks every secret that it reports, so a report that holds one is somebody else's text.
    change.review_reports_if(|text| catalog.secret_shapes.iter().any(|shape| shape.regex.is_match(text)));
    if let Some(excluded) = &catalog.policy.exclude {
        change.exclude(excluded);
    }
    change
}

/// Every source of findings; those beyond the checks go to the first shard. The transcript is of the adversarial round, if there was one.
fn examine(
    catalog: &Catalog,
    change: &Change<'_>,
    means: &RunContext<'_>,
    brief: Option<&AdversarialInput>,
    plans: &crate::plan::History,
) -> Result<(Evaluation, Option<Transcript>)> {
    let (mut evaluation, redactor) = evaluate::evaluate_and_mask(catalog, change, means)?;
    let omissions = change.omissions()?;
    evaluation.notices.extend(omissions.iter().map(|notice| redactor.mask(notice).into_owned()));
    evaluation.warnings.extend(ignored_check_files(catalog, change.repo));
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

/// A check file that git ignores works on its author's machine, and nowhere else.
fn ignored_check_files(catalog: &Catalog, repo: &Repo) -> Vec<String> {
    let on_disk = catalog.checks.iter().filter(|check| catalog.commit.is_none() && check.origin == Origin::Team);
    let names: BTreeSet<_> = on_disk.map(|check| &check.file.name).collect();
    let warning = |name: &String| {
        let rule = repo.rule_that_hides(name)?;
        Some(format!(
            "{name}: git ignores it ({rule}), so no pull request gets its checks; \
             run `git add --force {name}`, or if they are yours alone, move it to ~/.claude/checks/"
        ))
    };
    names.into_iter().filter_map(warning).collect()
}
