//! Follows the plan step by step against the source, by parsing and with no model.
//!
//! Each rule has a code, which its messages start with: V1 for what is missing, V2 for the callers of a changed
//! signature, V3 for the fields of a replaced type, V4 for the users of what is removed, and V5 for checkpoints.

mod breaking_edits;
mod callers;
mod checkpoints;
mod fields;
mod files;
mod grep;
mod missing_symbols;
mod module_declarations;
mod planned_files;
mod resolve;
mod scope;

use std::ops::RangeInclusive;

use super::Issue;
use super::document::Plan;
use super::intent::{self, Action};
use crate::domain::{Area, Priority};
use crate::symbols::{FileId, SymbolIndex};
use planned_files::PlannedFiles;
use scope::StepScope;

/// What the change under review has already done, where it holds some of the work as well as the plan.
#[derive(Default)]
pub(super) struct WorkInProgress {
    /// The files that it changes, plans aside.
    pub paths: Vec<String>,
    /// The earlier text of those files.
    pub old_text: String,
}

/// A plan, and what it is verified against.
pub(super) struct VerifyInput<'a> {
    pub plan: &'a Plan,
    pub plan_path: &'a str,
    /// The repository's files as they are before the plan.
    pub source: &'a SymbolIndex,
    pub in_progress: &'a WorkInProgress,
    /// Whether git ignores a path, so that its absence from `source` means nothing.
    pub is_ignored: &'a (dyn Fn(&str) -> bool + Sync),
}

/// What verifying a plan has found.
#[derive(Default)]
pub(super) struct Verification {
    pub issues: Vec<Issue>,
    /// Parsed facts that the wording leaves in doubt, each with the index of its step.
    pub doubts: Vec<(usize, String)>,
}

/// The plan, once the file operations of all its steps have been played through.
struct Simulation<'a> {
    input: &'a VerifyInput<'a>,
    planned: PlannedFiles,
    /// The actions of each step. A step that is done has none.
    actions: Vec<Vec<Action>>,
    /// What each step works on.
    scopes: Vec<StepScope>,
}

/// Applies every rule to each step that is not done yet.
pub(super) fn verify(input: &VerifyInput<'_>) -> Verification {
    let mut verification = Verification::default();
    let simulation = Simulation::run(input, &mut verification);
    for (index, _) in input.plan.steps.iter().enumerate().filter(|(_, step)| !step.is_done()) {
        missing_symbols::check(&simulation, index, &mut verification);
        module_declarations::check(&simulation, index, &mut verification);
        callers::check(&simulation, index, &mut verification);
        fields::check(&simulation, index, &mut verification);
        checkpoints::check(&simulation, index, &mut verification);
    }
    verification
}

impl Verification {
    /// Records an issue. `subject` tells it from the step's other issues, whatever its wording and lines.
    fn add_issue(&mut self, priority: Priority, line: u32, subject: &[&str], message: String) {
        self.issues.push(Issue {
            subject: Some(subject.join(" ")),
            ..Issue::new(priority, Area::SourceVerification, line, message)
        });
    }
}

impl<'a> Simulation<'a> {
    /// Plays the steps through in order, and records the issues with their files.
    fn run(input: &'a VerifyInput<'a>, verification: &mut Verification) -> Self {
        let mut simulation =
            Self { input, planned: PlannedFiles::of(input.source), actions: Vec::new(), scopes: Vec::new() };
        for (index, step) in input.plan.steps.iter().enumerate() {
            let actions = if step.is_done() { Vec::new() } else { intent::actions(step) };
            let mut scope = StepScope::of(input.plan, index);
            // A step may name a file by the path that it has before the step, or after.
            scope.add_files(&simulation.planned);
            files::apply(input, index, &actions, &mut simulation.planned, verification);
            scope.add_files(&simulation.planned);
            simulation.actions.push(actions);
            simulation.scopes.push(scope);
        }
        simulation
    }

    /// The steps that end in the same commit as this one, with its parent and its substeps. It is among them.
    fn commit_group(&self, index: usize) -> Vec<usize> {
        let steps = &self.input.plan.steps;
        let committed_by = |index: usize| {
            steps[index].parent.filter(|&parent| !steps[index].has_commit && steps[parent].has_commit).unwrap_or(index)
        };
        let is_in_group = |other: usize| {
            committed_by(other) == committed_by(index)
                || Some(other) == steps[index].parent
                || steps[other].parent == Some(index)
        };
        (0..steps.len()).filter(|&other| is_in_group(other)).collect()
    }

    /// The last step of this one's commit group.
    fn group_end(&self, index: usize) -> usize {
        self.commit_group(index).last().copied().unwrap_or(index)
    }

    /// All steps from the first to the end of this one's commit group.
    fn steps_through(&self, index: usize) -> RangeInclusive<usize> {
        0..=self.group_end(index)
    }

    /// Whether one of these steps works on a file.
    fn any_works_on_file(&self, steps: &[usize], file: FileId) -> bool {
        steps.iter().any(|&step| self.scopes[step].files.contains(&file))
    }

    /// A step's name in messages, such as "Step 2".
    fn step_name(&self, index: usize) -> String {
        self.input.plan.steps[index].name()
    }
}
