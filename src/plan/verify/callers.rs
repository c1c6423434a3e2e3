//! V2 and V4: what uses a symbol has to be dealt with by the time that the symbol changes or goes.

use rayon::prelude::*;

use super::breaking_edits::{self, BreakingEdit, EditKind};
use super::broken_uses::{self, BrokenUse, Update};
use super::call_sites::{self, Breaks};
use super::scope::{self, names_in_code};
use super::unfound_files::is_test;
use super::{Simulation, Verification, module_declarations};
use crate::domain::Priority;
use crate::plan::intent::{Breakage, Operation};
use crate::repo_path::RepoPath;
use crate::symbols::{Confidence, FileId, IndexedFile, Reference, ReferenceFinder, mentions};
use crate::syntax::DefinitionKind;
use crate::text::static_regex;

/// How many files are parsed side by side before the count is looked at again.
const BATCH_SIZE: usize = 64;

/// Checks the users of each definition that a step breaks. Each of the step's orders gives at most one issue.
pub(super) fn check(simulation: &Simulation<'_>, step: usize, verification: &mut Verification) {
    let edits = breaking_edits::of_step(simulation, step);
    let mut declarations = module_declarations::left_behind(simulation, step);
    for edits in edits.chunk_by(|one, next| one.cause == next.cause) {
        let mut uses = Vec::new();
        for edit in edits {
            let check = EditCheck::new(simulation, step, edit);
            if !check.is_every_use_covered() {
                let finder = ReferenceFinder::new(simulation.input.source, edit.site);
                check.check_unnamed_files(&finder, &mut uses, verification);
                if edit.changes_signature() {
                    check.check_postponed_calls(&finder, &mut uses);
                }
            }
        }
        uses.extend(declarations.extract_if(.., |(cause, _)| *cause == edits[0].cause).map(|(_, it)| it));
        broken_uses::report(simulation, step, &edits[0].cause, uses, verification);
    }
    for (cause, declaration) in declarations {
        broken_uses::report(simulation, step, &cause, vec![declaration], verification);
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
        let is_own_commit = edit.changes_signature() && simulation.has_to_build(step);
        let updating_steps = if is_own_commit { commit_group.clone() } else { simulation.steps_through(step) };
        Self { simulation, step, edit, commit_group, updating_steps }
    }

    /// Whether a step says that it updates all users, wherever they are.
    fn is_every_use_covered(&self) -> bool {
        let name = self.edit.name();
        let covers = |other: &usize| {
            let scope = &self.simulation.scopes[*other];
            let is_close = if self.simulation.has_to_build(self.step) {
                self.commit_group.contains(other)
            } else {
                self.simulation.input.groups[*other] == self.simulation.input.groups[self.step]
            };
            (is_close || scope.mentions(name)) && scope.covers_every_use(|text| mentions(text, name))
        };
        if self.simulation.has_to_build(self.step) {
            self.updating_steps.iter().any(covers)
        } else {
            (0..self.simulation.scopes.len()).any(|other| covers(&other))
        }
    }

    /// Whether the file holds the definition, or is named by a step of the same commit. In a loose plan, a folder
    /// counts only where the name is mentioned with it.
    fn is_named(&self, file: FileId) -> bool {
        let names_it = |other: &usize| {
            let scope = &self.simulation.scopes[*other];
            let is_beside_name = |text: &String| mentions(text, self.edit.name()) && scope::names_a_folder(text);
            let takes_folders = || self.simulation.input.plan.is_tugplan() || scope.work.iter().any(is_beside_name);
            scope.named_files.contains(&file) || (scope.files.contains(&file) && takes_folders())
        };
        file == self.edit.site.file || self.commit_group.iter().any(names_it)
    }

    /// Adds the uses in files that the commit does not name, at most one entry a file.
    fn check_unnamed_files(
        &self,
        finder: &ReferenceFinder<'_>,
        uses: &mut Vec<BrokenUse>,
        verification: &mut Verification,
    ) {
        let last = self.simulation.group_end(self.step);
        let mut files = finder.candidate_files();
        files.retain(|&file| self.simulation.planned.path_after(file, last).is_some() && !self.is_named(file));
        files.retain(|file| uses.iter().all(|known| known.file != *file));
        for batch in files.chunks(BATCH_SIZE) {
            if uses.iter().filter(|known| known.breaks == Breaks::Surely).count() >= broken_uses::MOST_FILES {
                return;
            }
            let found: Vec<_> = batch.par_iter().map(|&file| (file, finder.references_in(file))).collect();
            uses.extend(
                found.into_iter().filter_map(|(file, references)| self.check_file(file, references, verification)),
            );
        }
    }

    /// The uses in one file that the plan overlooks. Where that is in doubt, it records the doubt instead.
    fn check_file(&self, id: FileId, references: Vec<Reference>, verification: &mut Verification) -> Option<BrokenUse> {
        let Self { simulation, step, edit, .. } = *self;
        let file = &simulation.input.source.files[id];
        let broken = self.broken_references(file, references);
        let (breaks, first) = broken.first()?;
        let as_sure =
            broken.iter().filter(|(other, reference)| (other, reference.confidence) == (breaks, first.confidence));
        let mut places: Vec<_> = as_sure.take(3).map(|(_, it)| file.location(it.offset)).collect();
        places.dedup();
        let places = places.join(", ");

        let works_there = |other: &usize| {
            simulation.scopes[*other].files.contains(&id)
                || broken.iter().any(|(_, reference)| self.works_on_user(*other, file, reference))
        };
        let through = simulation.steps_through(step);
        let earlier: Vec<_> = through.iter().copied().filter(works_there).collect();
        let is_needed_now = edit.changes_signature() && simulation.has_to_build(step);
        let may_be_updated = !earlier.is_empty() && !is_needed_now;
        let is_tugplan = simulation.input.plan.is_tugplan();
        let sees_to_it = |other: &usize| {
            let scope = &simulation.scopes[*other];
            scope.mentions(edit.name()) && (is_tugplan || scope.named_files.contains(&id))
        };
        if may_be_updated && earlier.iter().any(sees_to_it) {
            return None;
        }
        // A call that only a type checker could place is likely the function's, if no other has its name.
        let is_unique = || simulation.input.source.definitions(edit.name()).len() == 1;
        // In Ruby, a `?` or a `!` makes a name distinctive.
        let is_certain = first.confidence == Confidence::Certain || (edit.name().ends_with(['?', '!']) && is_unique());
        let is_likely = || !is_tugplan && edit.changes_signature() && is_unique();
        if (may_be_updated && is_tugplan) || !(is_certain || is_likely()) {
            let doubt = format!(
                "{} {}. That name also occurs at {places}, which it does not mention.",
                simulation.step_name(step),
                edit.cause.description
            );
            verification.doubts.push((step, doubt));
            return None;
        }

        let later = (0..simulation.scopes.len()).filter(|other| !through.contains(other)).filter(works_there);
        let later = later.min_by_key(|&other| !simulation.scopes[other].mentions(edit.name()));
        let what = match edit.kind {
            EditKind::Signature(..) => "call".to_owned(),
            EditKind::Removal => "use".to_owned(),
            EditKind::Move => "import".to_owned(),
            EditKind::FileDeletion => format!("use of its {}", crate::text::code(edit.name())),
        };
        let priority = if *breaks == Breaks::Surely && is_certain && !may_be_updated {
            self.priority(file, &earlier)
        } else {
            Priority::Medium
        };
        Some(BrokenUse {
            file: id,
            what,
            places,
            breaks: if is_certain { *breaks } else { Breaks::Perhaps.max(*breaks) },
            priority,
            update: later
                .map(Update::TouchedIn)
                .or(earlier.last().copied().filter(|_| may_be_updated).map(Update::PassedOverIn))
                .unwrap_or(Update::Never),
        })
    }

    /// The references that the edit may break and that no step updates in time, the surest first.
    fn broken_references(&self, file: &IndexedFile, mut references: Vec<Reference>) -> Vec<(Breaks, Reference)> {
        let edit = self.edit;
        let total = references.len();
        references
            .retain(|reference| !self.updating_steps.iter().any(|&other| self.works_on_user(other, file, reference)));
        // Whoever edits the callers in a file mends its import too, and an import does not mind a new signature.
        if edit.changes_signature() || references.len() < total {
            references.retain(|reference| !reference.is_import);
        }
        if edit.kind == EditKind::Move {
            references.retain(|reference| reference.is_import);
        }
        // A type's signature is its constructor's, so only a call breaks.
        if edit.changes_signature() && edit.site.definition.kind == DefinitionKind::Type {
            let is_call = |after: &str| after.starts_with('(') || after.starts_with(".new");
            references.retain(|it| file.text().get(it.offset + edit.name().len()..).is_some_and(is_call));
        }
        let mut rated: Vec<_> =
            references.into_iter().map(|reference| (self.breaks(file, &reference), reference)).collect();
        rated.sort_by_key(|(breaks, reference)| (reference.confidence, *breaks, reference.is_import));
        rated
    }

    /// Whether the edit breaks one reference.
    fn breaks(&self, file: &IndexedFile, reference: &Reference) -> Breaks {
        let EditKind::Signature(_, edit) = &self.edit.kind else { return Breaks::Surely };
        call_sites::breaks(self.simulation.input.source, self.edit.site, edit, file, reference)
    }

    /// Whether a step works on a function or type that holds the reference.
    fn works_on_user(&self, step: usize, file: &IndexedFile, reference: &Reference) -> bool {
        let scope = &self.simulation.scopes[step];
        file.outline()
            .around(reference.offset)
            .any(|around| around.name != self.edit.name() && scope.works_on(&around.name, &file.path))
    }

    /// High, unless the use may not break, one of the `earlier` steps may have removed it, or the plan admits to it.
    fn priority(&self, file: &IndexedFile, earlier: &[usize]) -> Priority {
        static_regex!(REWRITES, r"(?i)\b(?:rewrit|remov|delet|replac)");
        static_regex!(
            EDITS_TESTS,
            r"(?i)\b(?:updat|fix|adjust|adapt|migrat|remov|delet|rewrit)\w* .{0,40}\b(?:tests?|specs?)\b"
        );
        let may_be_gone = earlier
            .iter()
            .flat_map(|&other| &self.simulation.scopes[other].work)
            .any(|text| REWRITES.is_match(text) && (mentions(text, self.edit.name()) || text.contains(&file.path)));
        let plan = self.simulation.input.plan;
        let mut notes = plan.excerpt(&plan.steps[self.step].lines).lines().filter(|line| line.starts_with('>'));
        let name = RepoPath::new(&file.path).file_name();
        let is_admitted = notes.any(|note| note.contains(name));
        // A loose plan takes it as read that tests follow the code.

        let is_known = !plan.is_tugplan()
            && is_test(&file.path)
            && (!self.simulation.has_to_build(self.step) || EDITS_TESTS.is_match(plan.text.as_str()));
        // Or that it updates all users, in a step that does not say of what.
        let is_swept = !self.simulation.has_to_build(self.step)
            && self.simulation.scopes.iter().any(|scope| scope.covers_every_use(|_| false));
        if may_be_gone || is_admitted || is_known || is_swept { Priority::Medium } else { self.highest_priority() }
    }

    /// The priority of a broken use for which the plan has no excuse. Whoever moves a file expects to mend imports.
    fn highest_priority(&self) -> Priority {
        if matches!(self.edit.kind, EditKind::Signature(Breakage::Possible, _) | EditKind::Move) {
            Priority::Medium
        } else {
            Priority::High
        }
    }

    /// Adds the calls in files that the commit does name, which a later step says by name that it will update.
    fn check_postponed_calls(&self, finder: &ReferenceFinder<'_>, uses: &mut Vec<BrokenUse>) {
        let Self { simulation, edit, .. } = *self;
        let tasks = self.later_caller_updates();
        if tasks.is_empty() {
            return;
        }
        for id in finder.candidate_files().into_iter().filter(|&file| self.is_named(file)) {
            let file = &simulation.input.source.files[id];
            let postponed = |call: &Reference| {
                let caller = file.outline().around(call.offset).last()?;
                let is_updated = self.commit_group.iter().any(|&other| simulation.scopes[other].mentions(&caller.name));
                if call.confidence != Confidence::Certain || caller.name == edit.name() || is_updated {
                    return None;
                }
                let (later, _) = tasks.iter().find(|(_, text)| names_in_code(text, &caller.name))?;
                let breaks = self.breaks(file, call);
                Some(BrokenUse {
                    file: id,
                    what: "call".into(),
                    places: file.location(call.offset),
                    breaks,
                    priority: if breaks == Breaks::Surely { self.highest_priority() } else { Priority::Medium },
                    update: Update::LeftTo(*later),
                })
            };
            uses.extend(finder.references_in(id).iter().filter_map(postponed).min_by_key(|it| it.breaks));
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
            simulation.actions[*other].iter().any(
                |action| matches!(&action.operation, Operation::ChangeSignature(symbol, ..) if symbol.name == name),
            )
        };
        (simulation.group_end(self.step) + 1..simulation.scopes.len())
            .take_while(|other| !changes_it_again(other))
            .flat_map(|other| simulation.scopes[other].work.iter().map(move |text| (other, text)))
            .filter(|(_, text)| mentions(text, name) && UPDATES_CALLS.is_match(text))
            .collect()
    }
}
