//! Follows the plan step by step against the source, by parsing and with no model.

mod callers;
mod checkpoints;
mod fields;
mod files;
mod grep;
mod resolve;
mod scope;
mod symbols;
mod tree;

use super::Issue;
use super::document::Plan;
use super::intent::{self, Action};
use super::source::Source;
use crate::domain::{Area, Priority};
use scope::Scope;
use tree::Tree;

/// What the change under review has already done, where it holds some of the work as well as the plan.
#[derive(Default)]
pub(super) struct Underway {
    pub paths: Vec<String>,
    /// The earlier text of those files.
    pub old_text: String,
}

pub(super) struct Ground<'a> {
    pub plan: &'a Plan,
    pub plan_path: &'a str,
    pub source: &'a Source,
    pub underway: &'a Underway,
    pub is_ignored: &'a (dyn Fn(&str) -> bool + Sync),
}

#[derive(Default)]
pub(super) struct Outcome {
    pub issues: Vec<Issue>,
    /// Parsed facts that the wording leaves in doubt, each with the index of its step.
    pub doubts: Vec<(usize, String)>,
}

/// The plan, once its steps have been followed through the files.
struct Walk<'a> {
    ground: &'a Ground<'a>,
    tree: Tree,
    /// One of each for every step. A step that is done has no actions.
    actions: Vec<Vec<Action>>,
    scopes: Vec<Scope>,
}

pub(super) fn verify(ground: &Ground<'_>) -> Outcome {
    let steps = &ground.plan.steps;
    let actions: Vec<_> =
        steps.iter().map(|step| if step.is_done() { Vec::new() } else { intent::actions(step) }).collect();
    let mut outcome = Outcome::default();
    let (mut tree, mut scopes) = (Tree::of(ground.source), Vec::new());
    for (index, actions) in actions.iter().enumerate() {
        let mut scope = Scope::of(ground.plan, index);
        scope.touch(&tree);
        tree.follow(ground, index, actions, &mut outcome);
        scope.touch(&tree);
        scopes.push(scope);
    }

    let walk = Walk { ground, tree, actions, scopes };
    for index in (0..steps.len()).filter(|&index| !steps[index].is_done()) {
        symbols::check(&walk, index, &mut outcome);
        callers::check(&walk, index, &mut outcome);
        fields::check(&walk, index, &mut outcome);
        checkpoints::check(&walk, index, &mut outcome);
    }
    outcome
}

impl Outcome {
    /// `subject` tells it from the step's other issues, whatever its wording and lines.
    fn raise(&mut self, priority: Priority, line: u32, subject: &[&str], message: String) {
        self.issues.push(Issue {
            subject: Some(subject.join(" ")),
            ..Issue::new(priority, Area::SourceVerification, line, message)
        });
    }
}

impl Walk<'_> {
    /// The steps that end in the same commit as this one, or lend it their words.
    fn companions(&self, index: usize) -> Vec<usize> {
        let steps = &self.ground.plan.steps;
        let committed_by = |index: usize| {
            steps[index].parent.filter(|&parent| !steps[index].has_commit && steps[parent].has_commit).unwrap_or(index)
        };
        let is_companion = |other: usize| {
            committed_by(other) == committed_by(index)
                || Some(other) == steps[index].parent
                || steps[other].parent == Some(index)
        };
        (0..steps.len()).filter(|&other| is_companion(other)).collect()
    }

    /// This step, its companions and all before it.
    fn so_far(&self, index: usize) -> std::ops::RangeInclusive<usize> {
        0..=self.companions(index).last().copied().unwrap_or(index)
    }

    fn name(&self, index: usize) -> String {
        self.ground.plan.steps[index].name()
    }
}
