//! Holds a change to the rules against what this workflow can evaluate.

use crate::checks::Catalog;
use crate::domain::{Evaluation, Outcome, Problem, Result};
use crate::model::Models;

const NEEDS_A_MODEL: &str = "give the workflow a model first, or keep the check at a tier that only advises";

/// A check that cannot be evaluated does not block the change that does nothing but replace it.
pub(super) fn excuse_repairs(evaluation: &mut Evaluation, catalog: &Catalog) {
    for check in evaluation.checks.iter_mut().filter(|check| catalog.outlook.superseded.contains(&check.id)) {
        let Outcome::Error(reason) = &check.outcome else { continue };
        let consequence = if catalog.outlook.is_only_rules {
            check.outcome = Outcome::skipped(reason.clone());
            "That does not block a pull request which edits only rules and replaces it."
        } else {
            "Keep what that version needs until this pull request is merged, or edit the rules in one of their own."
        };
        let id = &check.id;
        evaluation.notices.push(format!("`{id}` could not be evaluated as the base branch has it. {consequence}"));
    }
}

/// A judgment that blocks with no model to ask would shut the gate of every later change in its paths.
pub(super) fn require_models(evaluation: &mut Evaluation, catalog: &Catalog, models: &Models) -> Result<()> {
    for judgment in catalog.outlook.blocking_judgments.iter().filter(|one| models.for_tier(one.tier).is_none()) {
        let message =
            format!("after this change is merged, `{}` will block, and this job has no model to judge it", judgment.id);
        let problem = Problem::new(message, NEEDS_A_MODEL);
        if !judgment.is_new {
            return Err(problem);
        }
        evaluation.warnings.push(problem.to_string());
    }
    Ok(())
}
