//! Follows the plan step by step against the source, by parsing and with no model.
//!
//! Each rule has a code, which its messages start with: V1 for what is missing, V2 for the callers of a changed
//! signature, V3 for the fields of a replaced type, V4 for the users of what is removed, V5 for checkpoints, and V6 for
//! ticks.

mod breaking_edits;
mod broken_uses;
mod call_sites;
mod callers;
mod checkpoints;
mod fields;
mod files;
mod gaps;
mod grep;
mod line_ranges;
mod misnamed_uses;
mod missing_symbols;
mod module_declarations;
mod parameters;
mod planned_files;
mod resolve;
mod scope;
mod stated_signatures;
mod step_code;
pub mod ticks;
mod unfound_files;
mod unparsed_uses;

pub use gaps::Gap;

use super::Issue;
use super::document::{Format, Plan};
use super::intent::{self, Action};
use crate::change::{Change, Content};
use crate::domain::{Area, FileStatus, Priority, Result};
use crate::symbols::{FileId, SymbolIndex};
use planned_files::PlannedFiles;
use scope::StepScope;

/// What the change under review has already done, where it holds some of the work as well as the plan.
#[derive(Default)]
pub(super) struct WorkInProgress {
    /// The files that it changes, plans aside.
    pub paths: Vec<String>,
    /// Those of them that are new.
    pub added: Vec<String>,
    /// The earlier text of those files.
    pub old_text: String,
}

impl WorkInProgress {
    /// What a change does in the files that are no plans. Files over `limit` bytes are not read.
    pub fn of(change: &Change<'_>, limit: usize, is_plan: impl Fn(&str) -> bool) -> Result<Self> {
        let mut in_progress = Self::default();
        for file in change.files.iter().filter(|file| !is_plan(&file.path)) {
            in_progress.paths.extend(file.names().cloned());
            in_progress.added.extend((file.status() == FileStatus::Added).then(|| file.path.clone()));
            if let Content::Text(text) = change.content(file, limit)? {
                in_progress.old_text.push_str(text.old.as_str());
            }
        }
        Ok(in_progress)
    }
}

/// A plan, and what it is verified against.
pub(super) struct VerifyInput<'a> {
    pub plan: &'a Plan,
    pub plan_path: &'a str,
    /// What `groups_of` gives for the plan.
    pub groups: &'a [usize],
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
    pub gaps: Vec<Gap>,
    /// Whether some ticked task has said something that could be held against the source.
    pub has_checked_ticks: bool,
    /// The places that a search is reported to find. Another that finds the same has the same cause.
    leftovers: Vec<String>,
    /// The files whose uses of a name an issue reports already.
    reported_files: Vec<(FileId, String)>,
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
pub(super) fn verify(input: &VerifyInput<'_>, verification: &mut Verification) {
    let simulation = Simulation::run(input, verification);
    for (index, _) in input.plan.steps.iter().enumerate().filter(|(_, step)| !step.is_done()) {
        missing_symbols::check(&simulation, index, verification);
        stated_signatures::check(&simulation, index, verification);
        line_ranges::check(&simulation, index, verification);
        callers::check(&simulation, index, verification);
        if !input.plan.is_tugplan() {
            unparsed_uses::check(&simulation, index, verification);
        }
        fields::check(&simulation, index, verification);
        checkpoints::check(&simulation, index, verification);
    }
    verification.add_gaps(gaps::find(&simulation));
}

/// For each step, the first of those that make one piece of work with it, and so may mend what it breaks.
///
/// That is the nearest step around it that commits. Where none does, it is a tugplan's step itself, spec-kit's phase,
/// and elsewhere the outermost step.
pub(super) fn groups_of(plan: &Plan) -> Vec<usize> {
    let steps = &plan.steps;
    let group = |index: usize| {
        let around = || std::iter::successors(Some(index), |index| steps[*index].parent);
        let is_same_phase =
            |other: &usize| !steps[*other].is_section && steps[*other].phase_line == steps[index].phase_line;
        let uncommitted = || match plan.format {
            Format::Tugplan => None,
            Format::SpecKit => (0..index).find(is_same_phase),
            _ => around().last(),
        };
        around().find(|other| steps[*other].has_commit).or_else(uncommitted).unwrap_or(index)
    };
    (0..steps.len()).map(group).collect()
}

impl Verification {
    /// Records an issue. `subject` says what it is about, whatever its wording and lines. Of several issues about one
    /// subject, which have one cause, the first of the gravest is kept.
    fn add_once(&mut self, priority: Priority, line: u32, subject: &[&str], message: String) {
        let issue =
            Issue { subject: Some(subject.join(" ")), ..Issue::new(priority, Area::SourceVerification, line, message) };
        match self.issues.iter_mut().find(|known| known.subject == issue.subject) {
            Some(known) if known.priority > priority => *known = issue,
            Some(_) => {}
            None => self.issues.push(issue),
        }
    }

    /// Whether a HIGH about this subject is recorded.
    fn has_high(&self, subject: &[&str]) -> bool {
        let subject = Some(subject.join(" "));
        self.issues.iter().any(|known| known.subject == subject && known.priority == Priority::High)
    }

    /// Records the gaps that are not known yet.
    fn add_gaps(&mut self, gaps: impl IntoIterator<Item = Gap>) {
        for gap in gaps {
            if self.gaps.iter().all(|known| known.reason != gap.reason) {
                self.gaps.push(gap);
            }
        }
    }
}

impl<'a> Simulation<'a> {
    /// Plays the steps through in order, and records the issues with their files.
    fn run(input: &'a VerifyInput<'a>, verification: &mut Verification) -> Self {
        let plan = input.plan;
        let open_actions = |index: usize| {
            let step = &plan.steps[index];
            let mut actions = if step.is_done() { Vec::new() } else { intent::actions(plan, index) };
            actions.retain(|action| plan.is_tugplan() || !step.is_item_done(action.item));
            actions
        };
        let actions: Vec<_> = (0..plan.steps.len()).map(open_actions).collect();
        let mut planned = PlannedFiles::of(input.source);
        let mut scopes = Vec::new();
        for index in 0..plan.steps.len() {
            let mut scope = StepScope::of(plan, index);
            // A step may name a file by the path that it has before the step, or after.
            scope.add_files(&planned);
            files::apply(input, index, &actions, &mut planned, verification);
            scope.add_files(&planned);
            scopes.push(scope);
        }
        Self { input, planned, actions, scopes }
    }

    /// Whether the build has to pass after a step's group, as it has where that ends in a commit.
    fn has_to_build(&self, index: usize) -> bool {
        self.input.plan.is_tugplan() || self.input.plan.steps[self.input.groups[index]].has_commit
    }

    /// The steps of this one's group, with its parent and its substeps. It is among them. A section goes with every
    /// step that does not commit, and every step with a section.
    fn commit_group(&self, index: usize) -> Vec<usize> {
        let (steps, groups) = (&self.input.plan.steps, self.input.groups);
        let is_in_group = |other: usize| {
            groups[other] == groups[index]
                || Some(other) == steps[index].parent
                || steps[other].parent == Some(index)
                || steps[index].is_section
                || (steps[other].is_section && !self.has_to_build(index))
        };
        (0..steps.len()).filter(|&other| is_in_group(other)).collect()
    }

    /// The last step of this one's commit group.
    fn group_end(&self, index: usize) -> usize {
        let steps = &self.input.plan.steps;
        let mut group = self.commit_group(index).into_iter();
        group.rfind(|other| steps[index].is_section || !steps[*other].is_section).unwrap_or(index)
    }

    /// All steps from the first to the end of this one's commit group, and the sections that go with it.
    fn steps_through(&self, index: usize) -> Vec<usize> {
        let (steps, end) = (&self.input.plan.steps, self.group_end(index));
        let counts = |other: &usize| if steps[*other].is_section { !self.has_to_build(index) } else { *other <= end };
        (0..steps.len()).filter(counts).collect()
    }

    /// A step's name in messages, such as "Step 2".
    fn step_name(&self, index: usize) -> String {
        self.input.plan.steps[index].name.clone()
    }
}
