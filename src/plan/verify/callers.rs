//! V2 and V4: what uses a symbol has to be dealt with by the time that the symbol changes or goes.

use std::collections::HashSet;

use rayon::prelude::*;

use super::breaking_edits::{self, BreakingEdit, EditKind};
use super::scope::names_in_code;
use super::{Simulation, Verification};
use crate::domain::Priority;
use crate::plan::intent::{Breakage, Operation};
use crate::repo_path::RepoPath;
use crate::symbols::{Confidence, FileId, IndexedFile, Reference, ReferenceFinder, mentions};
use crate::syntax::DefinitionKind;
use crate::text::{self, code, static_regex};

/// Past this many files for one symbol, the rest are not looked at.
const MOST_FILES: usize = 10;
/// How many files are parsed side by side before the count is looked at again.
const BATCH_SIZE: usize = 64;

/// Checks the users of each definition that a step breaks.
pub(super) fn check(simulation: &Simulation<'_>, step: usize, verification: &mut Verification) {
    let mut reported = HashSet::new();
    for edit in &breaking_edits::of_step(simulation, step) {
        let check = EditCheck::new(simulation, step, edit);
        if check.is_every_use_covered() {
            continue;
        }
        let finder = ReferenceFinder::new(simulation.input.source, edit.site);
        check.check_unnamed_files(&finder, &mut reported, verification);
        if edit.changes_signature() {
            check.check_postponed_calls(&finder, verification);
        }
    }
}

/// The check of one breaking edit.
struct EditCheck<'a> {
    simulation: &'a Simulation<'a>,
    step: usize,
    edit: &'a BreakingEdit<'a>,
    commit_group: Vec<usize>,
    /// The steps that may update a user: those of the same commit and, for what is removed, all earlier ones.
    updating_steps: Vec<usize>,
}

impl<'a> EditCheck<'a> {
    fn new(simulation: &'a Simulation<'a>, step: usize, edit: &'a BreakingEdit<'a>) -> Self {
        let commit_group = simulation.commit_group(step);
        let updating_steps =
            if edit.changes_signature() { commit_group.clone() } else { simulation.steps_through(step).collect() };
        Self { simulation, step, edit, commit_group, updating_steps }
    }

    /// Whether a step says that it updates all users, wherever they are.
    fn is_every_use_covered(&self) -> bool {
        let name = self.edit.name();
        self.updating_steps.iter().any(|other| {
            let scope = &self.simulation.scopes[*other];
            (self.commit_group.contains(other) || scope.mentions(name))
                && scope.covers_every_use(|text| mentions(text, name))
        })
    }

    /// Whether the file holds the definition, or is named by a step of the same commit.
    fn is_named(&self, file: FileId) -> bool {
        file == self.edit.site.file || self.simulation.any_works_on_file(&self.commit_group, file)
    }

    /// What an issue is about: the name, or the deletion that takes it along.
    fn subject(&self) -> &'a str {
        if self.edit.kind == EditKind::FileDeletion { &self.edit.description } else { self.edit.name() }
    }

    /// Reports the uses in files that the commit does not name. `reported` keeps it to one issue a subject and file.
    fn check_unnamed_files(
        &self,
        finder: &ReferenceFinder<'_>,
        reported: &mut HashSet<(String, FileId)>,
        verification: &mut Verification,
    ) {
        let last = self.simulation.group_end(self.step);
        let mut files = finder.candidate_files();
        files.retain(|&file| self.simulation.planned.path_after(file, last).is_some() && !self.is_named(file));
        let mut count = 0;
        for batch in files.chunks(BATCH_SIZE) {
            let found: Vec<_> = batch.par_iter().map(|&file| (file, finder.references_in(file))).collect();
            for (file, references) in found {
                let key = (self.subject().to_owned(), file);
                if !reported.contains(&key) && self.check_file(file, references, verification) {
                    reported.insert(key);
                    count += 1;
                }
                if count == MOST_FILES {
                    return;
                }
            }
        }
    }

    /// Records an issue or a doubt for the uses in one file. Returns whether it was an issue.
    fn check_file(&self, id: FileId, references: Vec<Reference>, verification: &mut Verification) -> bool {
        let Self { simulation, step, edit, .. } = *self;
        let file = &simulation.input.source.files[id];
        let broken = self.broken_references(file, references);
        let Some(first) = broken.first() else { return false };
        let as_sure = broken.iter().filter(|reference| reference.confidence == first.confidence);
        let places = as_sure.take(3).map(|reference| file.location(reference.offset)).collect::<Vec<_>>().join(", ");

        let works_there = |other: &usize| {
            simulation.scopes[*other].files.contains(&id)
                || broken.iter().any(|reference| self.works_on_user(*other, file, reference))
        };
        let earlier: Vec<_> = simulation.steps_through(step).filter(works_there).collect();
        let may_be_updated = !edit.changes_signature() && !earlier.is_empty();
        if may_be_updated && earlier.iter().any(|&other| simulation.scopes[other].mentions(edit.name())) {
            return false;
        }
        if may_be_updated || first.confidence == Confidence::Possible {
            let doubt = format!(
                "{} {}. That name also occurs at {places}, which it does not mention.",
                simulation.step_name(step),
                edit.description
            );
            verification.doubts.push((step, doubt));
            return false;
        }

        let later = (simulation.group_end(step) + 1..simulation.scopes.len())
            .filter(works_there)
            .min_by_key(|&other| !simulation.scopes[other].mentions(edit.name()));
        let subject = ["use", self.subject(), &file.path];
        verification.add_issue(self.priority(file, &earlier), edit.line, &subject, self.message(&places, later));
        true
    }

    /// The references that the edit breaks and that no step updates in time, the surest first.
    fn broken_references(&self, file: &IndexedFile, mut references: Vec<Reference>) -> Vec<Reference> {
        let edit = self.edit;
        let total = references.len();
        references
            .retain(|reference| !self.updating_steps.iter().any(|&other| self.works_on_user(other, file, reference)));
        // Whoever edits the callers in a file mends its import too, and an import does not mind a new signature.
        if edit.changes_signature() || references.len() < total {
            references.retain(|reference| !reference.is_import);
        }
        // A type's signature is its constructor's, so only a call breaks.
        if edit.changes_signature() && edit.site.definition.kind == DefinitionKind::Type {
            references.retain(|reference| file.text()[reference.offset + edit.name().len()..].starts_with('('));
        }
        references.sort_by_key(|reference| (reference.confidence, reference.is_import));
        references
    }

    /// Whether a step works on a function or type that holds the reference.
    fn works_on_user(&self, step: usize, file: &IndexedFile, reference: &Reference) -> bool {
        let scope = &self.simulation.scopes[step];
        file.outline()
            .around(reference.offset)
            .any(|around| around.name != self.edit.name() && scope.works_on(&around.name, &file.path))
    }

    /// High, unless the use may not break, one of the `earlier` steps may have removed it, or a note admits to it.
    fn priority(&self, file: &IndexedFile, earlier: &[usize]) -> Priority {
        static_regex!(REWRITES, r"(?i)\b(?:rewrit|remov|delet|replac)");
        let may_be_gone = earlier
            .iter()
            .flat_map(|&other| &self.simulation.scopes[other].work)
            .any(|text| REWRITES.is_match(text) && (mentions(text, self.edit.name()) || text.contains(&file.path)));
        let plan = self.simulation.input.plan;
        let mut notes = plan.excerpt(&plan.steps[self.step].lines).lines().filter(|line| line.starts_with('>'));
        let is_admitted = notes.any(|note| note.contains(RepoPath::new(&file.path).file_name()));
        if may_be_gone || is_admitted { Priority::Medium } else { self.highest_priority() }
    }

    /// The priority of a broken use for which the plan has no excuse.
    fn highest_priority(&self) -> Priority {
        if self.edit.kind == EditKind::Signature(Breakage::Possible) { Priority::Medium } else { Priority::High }
    }

    /// The message for the uses at `places`, which the step `later` updates too late, or none at all.
    fn message(&self, places: &str, later: Option<usize>) -> String {
        let (rule, usage) = match self.edit.kind {
            EditKind::Signature(_) => ("V2", "call".to_owned()),
            EditKind::Removal => ("V4", "use".to_owned()),
            EditKind::FileDeletion => ("V4", format!("use of its {}", code(self.edit.name()))),
        };
        let fault = match later {
            Some(later) => {
                format!("is not touched until {}, so the build breaks in between", self.simulation.step_name(later))
            }
            None => "belongs to no step".into(),
        };
        let step_name = self.simulation.step_name(self.step);
        format!("{rule}: {step_name} {}, but the {usage} at {places} {fault}.", self.edit.description)
    }

    /// Reports the callers in files that the commit does name, which a later step says by name that it will update.
    fn check_postponed_calls(&self, finder: &ReferenceFinder<'_>, verification: &mut Verification) {
        let Self { simulation, step, edit, .. } = *self;
        let tasks = self.later_caller_updates();
        if tasks.is_empty() {
            return;
        }
        for id in finder.candidate_files().into_iter().filter(|&file| self.is_named(file)) {
            let file = &simulation.input.source.files[id];
            for call in finder.references_in(id).iter().filter(|call| call.confidence == Confidence::Certain) {
                let Some(caller) = file.outline().around(call.offset).last() else { continue };
                let is_updated = self.commit_group.iter().any(|&other| simulation.scopes[other].mentions(&caller.name));
                if caller.name == edit.name() || is_updated {
                    continue;
                }
                if let Some((later, _)) = tasks.iter().find(|(_, text)| names_in_code(text, &caller.name)) {
                    let message = text::collapse_whitespace(&format!(
                        "V2: {} {}, but the call at {} is left to {}, so the build breaks in between.",
                        simulation.step_name(step),
                        edit.description,
                        file.location(call.offset),
                        simulation.step_name(*later)
                    ));
                    let subject = ["use", edit.name(), &file.path];
                    verification.add_issue(self.highest_priority(), edit.line, &subject, message);
                }
            }
        }
    }

    /// The later tasks that update calls of the name, each with its step, up to the next change of its signature.
    fn later_caller_updates(&self) -> Vec<(usize, &'a String)> {
        static_regex!(
            UPDATES_CALLS,
            r"(?i)\b(?:update|fix|adjust|change)\b.*\b(?:calls?|callers?|call sites?|pass|new signature)\b"
        );
        let simulation = self.simulation;
        let name = self.edit.name();
        let changes_it_again = |other: &usize| {
            simulation.actions[*other]
                .iter()
                .any(|action| matches!(&action.operation, Operation::ChangeSignature(symbol, _) if symbol.name == name))
        };
        (simulation.group_end(self.step) + 1..simulation.scopes.len())
            .take_while(|other| !changes_it_again(other))
            .flat_map(|other| simulation.scopes[other].work.iter().map(move |text| (other, text)))
            .filter(|(_, text)| mentions(text, name) && UPDATES_CALLS.is_match(text))
            .collect()
    }
}
