//! The steps and their dependencies, for the report's diagram.

use super::document::Plan;
use crate::domain::StepNode;
use crate::redact::Redactor;

/// The most steps that the graph of a plan shows.
const MAX_STEPS: usize = 100;

/// A node for each step. Outside tugplans, a step that names no dependency follows the one before it.
pub(super) fn of(plan: &Plan, redactor: &Redactor) -> Vec<StepNode> {
    let steps = &plan.steps;
    let mut shown: Vec<_> = (0..steps.len()).filter(|index| !steps[*index].is_section).collect();
    if shown.len() > MAX_STEPS && !plan.is_tugplan() {
        shown.retain(|index| steps[*index].parent.is_none());
    }
    shown.truncate(MAX_STEPS);
    let node = |(position, index): (usize, &usize)| {
        let step = &steps[*index];
        let mut after = plan.needs(step);
        let is_before =
            |other: &&usize| steps[**other].parent == step.parent && !(step.is_parallel && steps[**other].is_parallel);
        let previous = shown[..position].iter().rfind(is_before).filter(|_| after.is_empty() && !plan.is_tugplan());
        after.extend(previous.copied().or(step.parent));
        StepNode {
            title: redactor.clip(&format!("{}: {}", step.name, step.title), 60),
            after: after.iter().filter_map(|other| shown.binary_search(other).ok()).collect(),
        }
    };
    shown.iter().enumerate().map(node).collect()
}
