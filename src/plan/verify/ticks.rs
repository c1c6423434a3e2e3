//! V6: what a task that is ticked says has to be true of the code.

use std::collections::HashMap;

use super::planned_files::{PlannedFiles, file_name};
use super::unfound_files::is_common_name;
use super::unparsed_uses::declaration;
use super::{Gap, Verification, VerifyInput, gaps};
use crate::domain::{Area, Priority};
use crate::plan::document::{Item, Plan};
use crate::plan::intent::{self, Action, Operation, Symbol, has_extension};
use crate::repo_path::RepoPath;
use crate::symbols::{DefinitionSite, is_distinctive, mentions};
use crate::text::{code, collapse_whitespace, static_regex};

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

/// Reports each ticked task whose work is not in the source.
pub(in crate::plan) fn check(input: &VerifyInput<'_>, ticks: Ticks<'_>, verification: &mut Verification) {
    let plan = input.plan;
    let mut old = done_items(ticks.before);
    let mut done = Vec::new();
    let mut newly_ticked = Vec::new();
    for (index, step) in plan.steps.iter().enumerate() {
        let is_new = |(at, item): (usize, &Item)| {
            let count = old.get_mut(&collapse_whitespace(&item.text)).filter(|count| **count > 0);
            step.is_item_done(at) && count.map(|count| *count -= 1).is_none()
        };
        let new: Vec<_> = step.items.iter().enumerate().map(is_new).collect();
        newly_ticked.extend(new.contains(&true).then_some(step));
        let actions = intent::actions(plan, index).into_iter().filter(|action| step.is_item_done(action.item));
        done.extend(actions.map(|action| (index, new[action.item], action)));
    }
    let checker = Checker { input, files: PlannedFiles::of(input.source), done: &done };
    for (position, (step, is_new, action)) in done.iter().enumerate() {
        if !(*is_new || ticks.include_old) || action.is_hedged || checker.is_excused(*step, action) {
            continue;
        }
        let Some((subject, fault)) = checker.fault(position, action, verification) else { continue };
        let priority = if *is_new { Priority::High } else { Priority::Medium };
        let name = &plan.steps[*step].name;
        let message = format!("V6: {name} has this as done, but {fault}. Do the work, correct the task or untick it.");
        verification.add_once(priority, action.line, &["ticked", subject], message);
    }
    verification.add_gaps(gaps::unknown_wording(newly_ticked.into_iter()));
}

/// How often each text stands in an item that is done.
fn done_items(plan: &Plan) -> HashMap<String, usize> {
    let mut counts = HashMap::new();
    for step in &plan.steps {
        for (_, item) in step.items.iter().enumerate().filter(|(at, _)| step.is_item_done(*at)) {
            *counts.entry(collapse_whitespace(&item.text)).or_default() += 1;
        }
    }
    counts
}

/// Holds actions that are done against the source.
struct Checker<'a> {
    input: &'a VerifyInput<'a>,
    files: PlannedFiles,
    /// Each action that is done, in order, with its step and whether its tick is new.
    done: &'a [(usize, bool, Action)],
}

impl<'a> Checker<'a> {
    /// What the action is about, and how the source contradicts it. `None` if it does not.
    fn fault(&self, position: usize, action: &'a Action, verification: &mut Verification) -> Option<(&'a str, String)> {
        static_regex!(TAKES_OUT, r"(?i)\b(?:delet|remov|clean|mov|renam|merg|consolidat|archiv|replac)");
        match &action.operation {
            Operation::CreateFile(path)
            | Operation::NameFile(path)
            | Operation::AddToFile(path)
            | Operation::ExtendFile(path) => {
                let step = &self.input.plan.steps[self.done[position].0];
                let item = &step.items[action.item];
                // A file that is only listed may be one to take out.
                let mut above =
                    std::iter::successors(item.parent, |at| step.items[*at].parent).map(|at| &step.items[at].text);
                let may_go = item.text.starts_with('`')
                    && (above.any(|text| TAKES_OUT.is_match(text))
                        || gaps::unknown_wording([step].into_iter()).is_some());
                Some((path, self.absence(&item.text, path).filter(|_| !may_go)?))
            }
            Operation::DeleteFile(path) => Some((path, self.presence(position, path)?)),
            Operation::MoveFile(from, to) if self.files.find(to).is_empty() && !to.ends_with('/') => {
                Some((from, self.presence(position, from)?))
            }
            Operation::Remove(symbol) | Operation::Rename(symbol) => {
                let place = self.remaining_definition(action, symbol, verification)?;
                Some((&symbol.name, format!("{} is still defined at {place}", symbol.written())))
            }
            _ => None,
        }
    }

    /// Whether the task, or a note under it, says that it was done otherwise or not at all.
    fn is_excused(&self, step: usize, action: &Action) -> bool {
        static_regex!(
            EXCUSE,
            r"(?i)~~|\bn/a\b|[(\[—–:*-]\s*\**(?:skipped|deferred|superseded|obsolete|dropped|cancell?ed|postponed|descoped|won't|not (?:needed|required|applicable|done)|no longer|covered (?:by|in)|(?:merged|folded|consolidated|combined) (?:into|in|with)|(?:done|implemented|kept|moved) (?:in|as|to|via|inline))\b|\binstead\b[^o]*$"
        );
        let step = &self.input.plan.steps[step];
        let root = |item: usize| {
            let mut around = std::iter::successors(Some(item), |item| step.items[*item].parent);
            around.find(|item| step.items[*item].ticked.is_some()).unwrap_or(item)
        };
        let own = root(action.item);
        (0..step.items.len()).any(|other| root(other) == own && EXCUSE.is_match(&step.items[other].text))
    }

    /// The words for a file that should be there and is not: not under a like name, nor gone again by a later task.
    fn absence(&self, task: &str, path: &str) -> Option<String> {
        static_regex!(MADE_UP, r"(?i)xxx|yyyy|nnn|timestamp|path/to");
        // A bare `result.json` further on may be one that the program writes.
        let is_created = task.find(path).is_some_and(|offset| offset < 20);
        let is_a_file =
            has_extension(path) && (is_created || path.contains('/') || super::unfound_files::is_code(path));
        let goes_again = |(_, _, other): &(usize, bool, Action)| match &other.operation {
            Operation::DeleteFile(gone) | Operation::MoveFile(gone, _) => {
                path.contains(gone.as_str()) || gone.ends_with(path)
            }
            _ => false,
        };
        let is_there = !self.files.find(path).is_empty()
            || (self.input.is_ignored)(path)
            || self.has_stand_in(path)
            || self.has_its_type(task, path);
        (is_a_file && !is_there && !MADE_UP.is_match(path) && !self.done.iter().any(goes_again))
            .then(|| format!("{} does not exist", code(path)))
    }

    /// Whether a changed file defines the type that the file is named for, or that the task makes for it.
    fn has_its_type(&self, task: &str, path: &str) -> bool {
        static_regex!(
            MADE,
            r"^(?:Create|Implement|Add|Define) (?:an? |the )?`?([A-Z]\w+)`?(?:,| (?:model|class|component|service|interface|struct|with|in)s?\b)"
        );
        let stem = file_name(path).split('.').next().unwrap_or_default();
        let capitalised = |word: &str| {
            word.chars().take(1).flat_map(char::to_uppercase).chain(word.chars().skip(1)).collect::<String>()
        };
        let named_for: String = stem.split(['_', '-']).map(capitalised).collect();
        let made = MADE.captures(task).map(|found| found[1].to_owned());
        let source = self.input.source;
        let is_changed = |site: &DefinitionSite<'_>| {
            site.definition.owner.is_none() && self.input.in_progress.paths.contains(&source.files[site.file].path)
        };
        made.into_iter().chain([named_for]).any(|name| source.definitions(&name).iter().any(is_changed))
    }

    /// Whether the work may have gone to another folder, or to a file whose name is spelt a little differently.
    fn has_stand_in(&self, path: &str) -> bool {
        let stem = |path: &str| {
            let name = file_name(path).rsplit_once('.').map_or(path, |(stem, _)| stem).to_lowercase();
            name.replace(|it: char| !it.is_alphabetic(), "").replace("spec", "test").replace("tests", "test")
        };
        let (own, folder) = (stem(path), file_name(RepoPath::new(path).parent()));
        let is_changed = |other: &String| self.input.in_progress.paths.contains(other);
        self.input.source.files.iter().map(|file| &file.path).any(|other| {
            let is_near = || file_name(RepoPath::new(other).parent()) == folder;
            let is_same_name = || stem(other) == own && !own.is_empty();
            if is_common_name(path) {
                is_near() && is_same_name() && (is_changed(other) || RepoPath::new(path).ends_with(other))
            } else {
                file_name(other) == file_name(path) || ((is_changed(other) || is_near()) && is_same_name())
            }
        })
    }

    /// The words for a file or folder that should be gone and is not, unless a later task has made it anew.
    fn presence(&self, position: usize, path: &str) -> Option<String> {
        let makes_it = |(_, _, other): &(usize, bool, Action)| match &other.operation {
            Operation::CreateFile(new) | Operation::MoveFile(_, new) => new.contains(path),
            _ => false,
        };
        let found = self.files.find(path);
        let own = self.files.history(*found.first()?).path();
        // A short path may have been another file's, which the change has deleted.
        let is_deleted = |other: &String| other.contains(path) && self.input.source.file_id(other).is_none();
        let is_exact = own == path || own.starts_with(&format!("{}/", path.trim_end_matches('/')));
        let is_clear = is_exact
            || (found.len() == 1
                && has_extension(path)
                && !is_common_name(path)
                && !self.input.in_progress.paths.iter().any(is_deleted));
        let is_back = self.done.iter().enumerate().any(|(other, done)| other != position && makes_it(done));
        // A folder may have been emptied and filled anew.
        let is_refilled = !has_extension(path)
            && found.iter().all(|id| self.input.in_progress.paths.contains(&self.input.source.files[*id].path));
        (is_clear && !is_back && !is_refilled).then(|| format!("{} is still there", code(own)))
    }

    /// Where a symbol that should be gone is defined: in the file that the task names, or else its only one.
    fn remaining_definition(
        &self,
        action: &Action,
        symbol: &Symbol,
        verification: &mut Verification,
    ) -> Option<String> {
        let source = self.input.source;
        let stated = action.file.as_ref().map(|path| self.files.find(path));
        let holders = source.files_with_word(&symbol.name).into_iter();
        let mut holders = holders.filter(|file| stated.as_ref().is_none_or(|stated| stated.contains(file)));
        if let Some((file, language)) =
            holders.find_map(|id| Some((&source.files[id], gaps::unparsed_language(&source.files[id].path)?)))
        {
            if let Some(offset) = declaration(file, &symbol.name).filter(|_| stated.is_some()) {
                return Some(file.location(offset));
            }
            let reason = format!("{language} is not parsed, so whether {} is gone was not checked.", symbol.written());
            verification.add_gaps([Gap { areas: &[Area::SourceVerification], reason }]);
        }
        let mut sites = source.definitions(&symbol.name);
        sites.retain(|site| stated.as_ref().is_none_or(|stated| stated.contains(&site.file)));
        if let Some(owner) = &symbol.owner {
            sites.retain(|site| {
                owner == site.definition.owner.as_deref().unwrap_or(source.files[site.file].module_name())
            });
        }
        let is_tied = stated.is_some() || symbol.owner.is_some();
        // With nothing to tie it to, the task may have removed a use or a namesake in the files that have changed.
        let is_named_well = (action.is_code || is_distinctive(&symbol.name))
            && (action.is_code || !mentions(&self.input.in_progress.old_text, &symbol.name));
        let [site] = sites[..] else { return None };
        (is_tied || is_named_well).then(|| source.location(site))
    }
}
