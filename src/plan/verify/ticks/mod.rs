//! V6: what a task that is ticked says has to be true of the code.

mod files;
mod symbols;

use std::collections::HashMap;

use super::planned_files::PlannedFiles;
use super::unfound_files::is_code;
use super::{Verification, VerifyInput, gaps};
use crate::domain::Priority;
use crate::plan::document::{Item, Plan, Step};
use crate::plan::intent::{self, Action, Operation};
use crate::text::{collapse_whitespace, static_regex};

/// Which ticks are held against the code.
#[derive(Clone, Copy)]
pub struct Ticks<'a> {
    /// The plan before the change. What is done in that is old.
    pub before: &'a Plan,
    /// Whether old ticks are checked too. The code may have moved on since, so they give no HIGH.
    pub include_old: bool,
}

impl Ticks<'_> {
    /// Whether the plan has any that are to be checked.
    pub fn are_in(self, plan: &Plan) -> bool {
        let old = if self.include_old { HashMap::new() } else { done_items(self.before) };
        done_items(plan).iter().any(|(text, count)| old.get(text) < Some(count))
    }
}

/// An action of a task that is ticked.
struct Done<'a> {
    step: &'a Step,
    action: Action,
    /// Whether the change has ticked it.
    is_new: bool,
}

/// Reports each ticked task whose work is not in the source.
pub(in crate::plan) fn check(input: &VerifyInput<'_>, ticks: Ticks<'_>, verification: &mut Verification) {
    let plan = input.plan;
    let mut old = done_items(ticks.before);
    let mut done = Vec::new();
    let mut newly_ticked = Vec::new();
    for (index, step) in plan.steps.iter().enumerate() {
        let is_new = |(at, item): (usize, &Item)| {
            let count = old.get_mut(&gist(item)).filter(|count| **count > 0);
            step.is_item_done(at) && count.map(|count| *count -= 1).is_none()
        };
        let new: Vec<_> = step.items.iter().enumerate().map(is_new).collect();
        newly_ticked.extend(new.contains(&true).then_some(step));
        let actions = intent::actions(plan, index).into_iter().filter(|action| step.is_item_done(action.item));
        done.extend(actions.map(|action| Done { step, is_new: new[action.item], action }));
    }
    let checker = Checker { input, files: PlannedFiles::of(input.source), done: &done };
    for done in done.iter().filter(|it| (it.is_new || ticks.include_old) && !it.action.is_hedged && !it.is_excused()) {
        verification.has_checked_ticks |= done.action.operation.written_file().is_some()
            || matches!(
                done.action.operation,
                Operation::MoveFile(..) | Operation::Create(_) | Operation::Remove(_) | Operation::Rename(_)
            );
        let Some((subject, fault)) = checker.fault(done, verification) else { continue };
        // The plan may only have misnamed the file that was edited.
        let is_edit = matches!(done.action.operation, Operation::ChangeFile(_));
        let priority = if done.is_new && !is_edit { Priority::High } else { Priority::Medium };
        let name = &done.step.name;
        let message = format!("V6: {name} has this as done, but {fault}. Do the work, correct the task or untick it.");
        verification.add_once(priority, done.action.line, &["ticked", subject], message);
    }
    verification.add_gaps(gaps::unknown_wording(newly_ticked.into_iter()));
}

/// How often each gist stands in an item that is done.
fn done_items(plan: &Plan) -> HashMap<String, usize> {
    let mut counts = HashMap::new();
    for step in &plan.steps {
        for (_, item) in step.items.iter().enumerate().filter(|(at, _)| step.is_item_done(*at)) {
            *counts.entry(gist(item)).or_default() += 1;
        }
    }
    counts
}

/// What an item is known by across a change: its first word and its code, so that mending its prose ticks nothing.
fn gist(item: &Item) -> String {
    let mut code = item.text.split('`').skip(1).step_by(2).peekable();
    if code.peek().is_none() {
        return collapse_whitespace(&item.text);
    }
    item.text.split(' ').take(1).chain(code).collect::<Vec<_>>().join(" ")
}

impl Done<'_> {
    /// The item that orders it.
    fn item(&self) -> &Item {
        &self.step.items[self.action.item]
    }

    /// Whether the task, or a note under it, says that it was done otherwise or not at all.
    fn is_excused(&self) -> bool {
        static_regex!(
            EXCUSE,
            r"(?ix) ~~ | \bn/a\b | \binstead\W*$ | [(\[—–:*,-] \s* (?:
                (?: skipped | deferred | superseded | obsolete | dropped | cancell?ed | postponed | descoped ) (?: \s*[^\w\s] | $ | \ (?:to|until|for|by|as|since|because|in)\b )
              | (?: won't | not\ (?:needed|required|applicable|done) | covered\ (?:by|in) | (?:merged|folded|consolidated|combined)\ (?:into|in|with)
                  | kept\ for | (?:done|implemented|kept|moved)\ (?:in|as|to|via|inline) ) \b )"
        );
        static_regex!(REASON, r"(?i)needed|required|obsolete|superseded|moved|merged|folded|consolidated");
        let items = &self.step.items;
        let task_of = |item: usize| {
            let mut around = std::iter::successors(Some(item), |item| items[*item].parent);
            around.find(|item| items[*item].ticked.is_some()).unwrap_or(item)
        };
        let own = task_of(self.action.item);
        // That something is "not needed" is the reason for removing it.
        let is_removal = matches!(self.action.operation, Operation::DeleteFile(_) | Operation::Remove(_));
        let excuses = |text: &str| EXCUSE.find_iter(text).any(|found| !is_removal || !REASON.is_match(found.as_str()));
        (0..items.len()).any(|other| task_of(other) == own && excuses(&items[other].text))
    }
}

/// Holds actions that are done against the source.
struct Checker<'a> {
    input: &'a VerifyInput<'a>,
    files: PlannedFiles,
    /// In the order of the plan.
    done: &'a [Done<'a>],
}

impl<'a> Checker<'a> {
    /// What the action is about, and how the source contradicts it. `None` if it does not.
    fn fault(&self, done: &'a Done<'a>, verification: &mut Verification) -> Option<(&'a str, String)> {
        let action = &done.action;
        match &action.operation {
            Operation::CreateFile(path)
            | Operation::NameFile(path)
            | Operation::AddToFile(path)
            | Operation::ExtendFile(path) => Some((path, self.absence(done, path)?)),
            Operation::ChangeFile(path)
                if done.is_new
                    && is_code(path)
                    && !self.input.in_progress.paths.iter().any(|it| it.ends_with(path)) =>
            {
                Some((path, self.absence(done, path)?))
            }
            Operation::DeleteFile(path) => Some((path, self.presence(done, path)?)),
            Operation::MoveFile(from, to) if self.files.find(to).is_empty() && !to.ends_with('/') => {
                Some((from, self.presence(done, from).or_else(|| self.absence(done, to))?))
            }
            Operation::Create(symbol) if done.is_new && self.is_never_made(action, symbol) => {
                Some((&symbol.name, format!("{} is nowhere in the source", symbol.written())))
            }
            Operation::Remove(symbol) | Operation::Rename(symbol) => {
                let defined =
                    self.remaining_definition(action, symbol, verification).map(|place| format!("defined at {place}"));
                let fault =
                    defined.or_else(|| self.untouched_use(action, symbol).map(|place| format!("at {place}")))?;
                Some((&symbol.name, format!("{} is still {fault}", symbol.written())))
            }
            _ => None,
        }
    }

    /// Whether the change has added, edited or deleted the file at this path.
    fn is_changed(&self, path: &String) -> bool {
        self.input.in_progress.paths.contains(path)
    }
}
