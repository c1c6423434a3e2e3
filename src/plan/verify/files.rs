//! V1 for files: applies what each step creates, moves and deletes, and reports what is not there as it says.

use super::planned_files::{FileHistory, PlannedFiles, file_name};
use super::unfound_files::Unfound;
use super::{Verification, VerifyInput};
use crate::domain::{Area, Priority};
use crate::plan::Issue;
use crate::plan::document::List;
use crate::plan::intent::{Action, Operation, has_extension};
use crate::repo_path::RepoPath;
use crate::text::{code, static_regex};

/// Applies the file operations of one step to `planned`, and records its issues.
pub(super) fn apply(
    input: &VerifyInput<'_>,
    step: usize,
    all_actions: &[Vec<Action>],
    planned: &mut PlannedFiles,
    verification: &mut Verification,
) {
    let actions = &all_actions[step];
    let mut run = StepRun { input, step, actions, all_actions, planned, verification };
    let missing = run.check_before();
    run.create_and_move(&missing);
    for (action, path) in missing {
        if action.is_hedged || !run.planned.find(path).is_empty() || run.may_be_absent(path) {
            continue;
        }
        if input.plan.is_tugplan() { run.report_missing(action, path) } else { run.report_unfound(action, path) }
    }
    // Where a section only tells what a step does, the step says when.
    let is_left_to_a_step = |path: &String| {
        let in_steps = all_actions.iter().zip(&input.plan.steps).filter(|(_, step)| !step.is_section);
        let mut operations = in_steps.flat_map(|(actions, _)| actions).map(|action| &action.operation);
        input.plan.steps[step].is_section
            && operations.any(|it| matches!(it, Operation::DeleteFile(other) if other == path))
    };
    for action in actions {
        if let Operation::DeleteFile(path) = &action.operation
            && (input.plan.is_tugplan() || !action.is_hedged)
            && !is_left_to_a_step(path)
        {
            planned.delete(step, path);
        }
    }
}

/// One step, while its file operations are applied.
struct StepRun<'a> {
    input: &'a VerifyInput<'a>,
    step: usize,
    actions: &'a [Action],
    /// Those of every step.
    all_actions: &'a [Vec<Action>],
    planned: &'a mut PlannedFiles,
    verification: &'a mut Verification,
}

impl<'a> StepRun<'a> {
    /// The step's name in messages.
    fn step_name(&self) -> String {
        self.input.plan.steps[self.step].name.clone()
    }

    /// Holds the actions against the files as the step finds them. Returns those whose file is not there.
    fn check_before(&mut self) -> Vec<(&'a Action, &'a str)> {
        let mut missing = Vec::new();
        for action in self.actions {
            match &action.operation {
                Operation::ChangeFile(path)
                | Operation::DeleteFile(path)
                | Operation::MoveFile(path, _)
                | Operation::MentionFile(path)
                    if self.planned.find(path).is_empty() =>
                {
                    missing.push((action, path.as_str()))
                }
                Operation::ChangeFile(path) => self.check_dependency(action, path),
                Operation::CreateFile(path) => self.check_is_new(action, path),
                _ => {}
            }
        }
        missing
    }

    /// Reports a file that is to be created although the source has it.
    fn check_is_new(&mut self, action: &Action, path: &String) {
        if has_extension(path)
            && !action.is_hedged
            && !self.input.in_progress.paths.contains(path)
            && !self.deletes_or_moves(path)
            && self.planned.is_original(path)
            && path != self.input.plan_path
            && !(self.input.plan.steps[self.step].ticked.is_none()
                && !self.input.plan.is_tugplan()
                && self.input.plan.has_begun())
        {
            let message = format!("V1: {} creates {}, which already exists.", self.step_name(), code(path));
            self.verification.add_once(Priority::Medium, action.line, &["exists", path], message);
        }
    }

    /// Reports an edit to a new file by a step that does not depend on the one that creates it.
    ///
    /// Steps are carried out in any order that their dependencies allow.
    fn check_dependency(&mut self, action: &Action, path: &str) {
        let plan = self.input.plan;
        let [file] = self.planned.find(path)[..] else { return };
        let Some(creator) = self.planned.history(file).created_in() else { return };
        if !plan.prerequisites(self.step).contains(&creator) && plan.steps.iter().any(|step| step.depends_on.is_some())
        {
            let message = format!(
                "{} changes {}, but does not depend on {}, which creates it.",
                self.step_name(),
                code(file_name(path)),
                plan.steps[creator].name
            );
            self.verification.issues.push(Issue::new(Priority::Medium, Area::Sequencing, action.line, message));
        }
    }

    /// Moves files, and adds those that the step creates or that it names although they are not there.
    fn create_and_move(&mut self, missing: &[(&Action, &str)]) {
        let is_missing_artifact = |path: &str| {
            self.input.plan.is_tugplan()
                && missing
                    .iter()
                    .any(|(other, name)| other.list == List::Artifacts && file_name(name) == file_name(path))
        };
        for action in self.actions {
            match &action.operation {
                Operation::MoveFile(from, to) => self.planned.relocate(self.step, from, to),
                Operation::CreateFile(path) => {
                    let found = self.planned.find(path);
                    let exists = found.iter().any(|&file| self.planned.history(file).path() == path);
                    if !exists && (path.contains('/') || found.is_empty()) {
                        self.planned.add(Some(self.step), path);
                    }
                }
                Operation::AddToFile(path) if is_missing_artifact(path) => {}
                Operation::NameFile(path) | Operation::AddToFile(path) | Operation::ExtendFile(path)
                    if self.planned.find(path).is_empty() && !self.is_taken_for_old(path, missing) =>
                {
                    if self.input.plan.is_tugplan() {
                        self.check_spelling(action, path);
                    } else if !action.is_hedged && !self.may_be_absent(path) {
                        self.report_unfound(action, path);
                    }
                    // A section has no place in the order, so it brings into being only what it calls new.
                    if self.input.plan.steps[self.step].is_section {
                        continue;
                    }
                    self.planned.add(Some(self.step), path);
                }
                _ => {}
            }
        }
    }

    /// Whether the step expects the file to be there already, so that naming it does not create it.
    fn is_taken_for_old(&self, path: &str, missing: &[(&Action, &str)]) -> bool {
        let is_needed = |(action, other): &(&Action, &str)| {
            *other == path && !matches!(action.operation, Operation::MentionFile(_))
        };
        missing.iter().any(is_needed) && (self.planned.similar(path).is_some() || !self.fills(path))
    }

    /// Reports an artifact that is not said to be new, and is named much like an old file.
    fn check_spelling(&mut self, action: &Action, path: &str) {
        let name = file_name(path);
        let creates_it =
            |other: &Action| matches!(&other.operation, Operation::CreateFile(new) if file_name(new) == name);
        if action.list != List::Artifacts || self.actions.iter().any(creates_it) {
            return;
        }
        if let Some(similar) = self.planned.similar(path).filter(|similar| file_name(similar) != name) {
            let message = format!(
                "V1: {} lists {}, which does not exist and is not said to be new; did you mean {}?",
                self.step_name(),
                code(path),
                code(similar)
            );
            self.verification.add_once(Priority::Medium, action.line, &["missing", name], message);
        }
    }

    /// Whether the change under review has already dealt with a path, or git ignores it.
    fn may_be_absent(&self, path: &str) -> bool {
        let is_underway = |changed: &String| RepoPath::new(changed).ends_with(path) || changed.starts_with(path);
        self.input.in_progress.paths.iter().any(is_underway) || (self.input.is_ignored)(path)
    }

    /// Reports a path of a loosely written plan that leads to no file, if that is a fault.
    fn report_unfound(&mut self, action: &Action, path: &str) {
        let Self { input, step, all_actions: actions, .. } = *self;
        if let Some((priority, cause)) = (Unfound { input, planned: self.planned, actions, step, action, path }).fault()
        {
            self.add_missing(priority, action, path, &cause);
        }
    }

    /// Records the issue for a missing file. `cause` ends its message.
    fn add_missing(&mut self, priority: Priority, action: &Action, path: &str, cause: &str) {
        let verb = match action.operation {
            Operation::DeleteFile(_) => "deletes",
            Operation::MoveFile(..) => "moves",
            Operation::ChangeFile(_) => "changes",
            Operation::ExtendFile(_) | Operation::AddToFile(_) => "adds to",
            _ => "names",
        };
        let message = format!("V1: {} {verb} {}, {cause}", self.step_name(), code(path));
        self.verification.add_once(priority, action.line, &["missing", file_name(path)], message);
    }

    /// Reports a file that a tugplan changes, moves or deletes and that is not there, unless there is a good reason.
    fn report_missing(&mut self, action: &Action, path: &str) {
        let former = self.planned.ever_named(path).first().map(|&file| self.planned.history(file));
        if former.is_some_and(|history| history.last_step() == Some(self.step))
            || (!has_extension(path) && !path.ends_with('/'))
        {
            return;
        }
        let similar = self.planned.similar(path);
        let is_doubtful =
            if former.is_some() { is_bare_name_in_task(action, path) } else { self.may_exist(action, path, similar) };
        let priority = if is_doubtful { Priority::Medium } else { Priority::High };
        let cause = self.why_missing(path, former, similar);
        self.add_missing(priority, action, path, &cause);
    }

    /// The end of the message about a missing file. `former` is the file that once had this path.
    fn why_missing(&self, path: &str, former: Option<&FileHistory>, similar: Option<&str>) -> String {
        let steps = &self.input.plan.steps;
        if let Some(history) = former
            && let Some(by) = history.last_step()
        {
            return match history.deleted_in {
                Some(_) => format!("which {} has deleted.", steps[by].name),
                None => format!("which {} has moved to {}.", steps[by].name, code(history.path())),
            };
        }
        if let Some(later) = (self.step + 1..steps.len()).find(|later| self.is_created_by(*later, path)) {
            return format!("which does not exist until {} creates it.", steps[later].name);
        }
        match similar {
            Some(similar) => format!("which does not exist; did you mean {}?", code(similar)),
            None => "which does not exist.".into(),
        }
    }

    /// Whether another step creates the file, or moves one to its path.
    fn is_created_by(&self, step: usize, path: &str) -> bool {
        let creates_it = |action: &Action| match &action.operation {
            Operation::CreateFile(new) | Operation::MoveFile(_, new) => {
                RepoPath::new(new).ends_with(path) || RepoPath::new(path).ends_with(new)
            }
            _ => false,
        };
        self.all_actions[step].iter().any(creates_it)
    }

    /// Whether a file that was never seen may have been made or moved in words that were not understood.
    fn may_exist(&self, action: &Action, path: &str, similar: Option<&str>) -> bool {
        static_regex!(
            MOVES_FILES,
            r"(?i)\b(?:mv|mov(?:e|ed|ing)|renam(?:e|ed|ing)|relocate\w*)\b.*\b(?:files?|director\w+|folders?|crates?|packages?|table)\b|\bgit mv\b"
        );
        let plan = self.input.plan;
        let first_line = plan.steps[0].lines.start;
        let own_lines = &plan.steps[self.step].lines;
        let is_mentioned_earlier = plan.excerpt(&(first_line..own_lines.start)).contains(file_name(path));
        let may_have_moved = MOVES_FILES.is_match(plan.excerpt(&(first_line..own_lines.end)))
            && similar.is_none_or(|similar| file_name(similar) == file_name(path));
        let is_called_renamed =
            ["formerly", "renamed from", "(was "].iter().any(|words| plan.text.line(action.line).contains(words));
        may_have_moved
            || is_called_renamed
            || (similar.is_none() && (is_mentioned_earlier || is_bare_name_in_task(action, path)))
    }

    /// Whether a task of the step puts anything into the file.
    fn fills(&self, path: &str) -> bool {
        self.actions.iter().filter(|action| action.list == List::Tasks).any(|action| match &action.operation {
            Operation::CreateFile(own) | Operation::NameFile(own) | Operation::AddToFile(own) => {
                file_name(own) == file_name(path)
            }
            _ => false,
        })
    }

    /// Whether the step deletes the file or moves it away.
    fn deletes_or_moves(&self, path: &str) -> bool {
        self.actions.iter().any(|action| match &action.operation {
            Operation::DeleteFile(gone) | Operation::MoveFile(gone, _) => gone == path,
            _ => false,
        })
    }
}

/// Whether a task names the file without its folder, which leaves open which file it means.
fn is_bare_name_in_task(action: &Action, path: &str) -> bool {
    action.list == List::Tasks && !path.contains('/')
}
