//! Reads a plan in its format, and holds it to the skeleton gate that goes with that.

use super::document::{Format, Plan};
use super::formats::Input;
use super::{Skeleton, Violation, validate};
use crate::domain::Strictness;

/// A plan's file, and how it is to be read.
#[derive(Clone, Copy)]
pub struct PlanFile<'a> {
    pub path: &'a str,
    pub text: &'a str,
    /// Its text before the change, by which new ticks are told. With none, no tick is new.
    pub before: Option<&'a str>,
    /// The format that is asked for. With none, it is recognised.
    pub format: Option<Format>,
    /// Whether it has to pass the skeleton, whatever its format.
    pub is_under_skeleton: bool,
    /// The text of the file of this name beside it.
    pub neighbour: &'a dyn Fn(&str) -> Option<String>,
}

/// A plan that has been read.
pub(super) struct Reading {
    pub plan: Plan,
    /// The same text as a tugplan, where that has passed the skeleton and only another format finds its steps.
    pub as_tugplan: Option<Plan>,
    pub violations: Vec<Violation>,
}

impl PlanFile<'_> {
    /// The format that its path or its content shows, if one does.
    pub fn recognised_format(&self) -> Option<Format> {
        Input::new(self.path, self.text, &[], self.neighbour).format()
    }

    /// Reads and validates it. `roots` are the names at the top of the repository.
    pub(super) fn read(&self, roots: &[String], skeleton: &Skeleton, level: Strictness) -> Reading {
        let input = Input::new(self.path, self.text, roots, self.neighbour);
        let format = self.format.or_else(|| input.format()).unwrap_or(Format::Markdown);
        let plan = input.read(if self.is_under_skeleton { Format::Tugplan } else { format });
        let violations = validate::validate(&plan, skeleton, level);
        let has_no_tasks = plan.steps.iter().all(|step| step.items.is_empty());
        if plan.format != format
            && (has_no_tasks || self.format.is_some())
            && !violations.iter().any(Violation::is_fatal)
        {
            let other = input.read(format);
            if other.work_steps().next().is_some() {
                return Reading { plan: other, as_tugplan: Some(plan), violations };
            }
        }
        Reading { plan, as_tugplan: None, violations }
    }

    /// The plan as it was before the change, read in the same format.
    pub(super) fn read_before(&self, roots: &[String], format: Format) -> Plan {
        Input::new(self.path, self.before.unwrap_or(self.text), roots, &|_| None).read(format)
    }
}
