//! Completeness, implementability and sequencing in the formats besides tugplan, which ask little of a step.

use super::document::Plan;
use super::quality::{CODE, UNDECIDED};
use super::{Issue, Violation};
use crate::domain::Area::{Completeness, Implementability, Sequencing};
use crate::domain::Priority::{Low, Medium};
use crate::text::static_regex;

/// The issues that rules find in such a plan. The warnings of its own gate become issues too.
pub(super) fn assess(plan: &Plan, warnings: &[Violation]) -> Vec<Issue> {
    static_regex!(
        PLACEHOLDER,
        r"NEEDS CLARIFICATION|\bTXXX\b|\[(?:Entity[0-9]?|Service|FEATURE NAME|language|framework|endpoint|Component Name)\]"
    );
    let mut issues = Vec::new();
    for warning in warnings.iter().filter(|warning| matches!(warning.code, "W102" | "W103")) {
        let message = format!("{}: {}", warning.code, warning.message);
        issues.push(Issue::new(if warning.code == "W102" { Low } else { Medium }, Completeness, warning.line, message));
    }
    for (index, step) in plan.steps.iter().enumerate().filter(|(_, step)| !step.is_done()) {
        let name = &step.name;
        for (_, item) in
            step.items.iter().enumerate().filter(|(at, item)| item.list.is_work() && !step.is_item_done(*at))
        {
            let prose = CODE.replace_all(&item.text, "");
            if let Some(found) = PLACEHOLDER.find(&prose) {
                let message = format!("{name} still has the template's \"{}\"; fill it in.", found.as_str());
                issues.push(Issue::new(Medium, Completeness, item.line, message));
            } else if let Some(found) = UNDECIDED.find(&prose) {
                let message = format!("{name} leaves something to invent: \"{}\".", found.as_str());
                issues.push(Issue::new(Medium, Implementability, item.line, message));
            }
        }
        if !step.is_section && step.title.trim().is_empty() && step.lines.len() < 3 && !plan.has_substeps(index) {
            issues.push(Issue::new(Medium, Completeness, step.lines.start, format!("{name} does not say what to do.")));
        }
        if let Some(later) =
            step.after.iter().find(|other| **other > index && plan.steps[**other].parent != Some(index))
        {
            let message = format!(
                "{name} is written before the step that it depends on, {}; put them in order.",
                plan.steps[*later].name
            );
            issues.push(Issue::new(Medium, Sequencing, step.lines.start, message));
        }
    }
    issues
}
