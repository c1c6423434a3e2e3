//! V4 for Rust modules: a step that deletes a module's file has to delete its `mod` line too.

use super::Simulation;
use super::breaking_edits::deletion;
use super::broken_uses::{BrokenUse, Cause, Update};
use super::call_sites::Breaks;
use crate::domain::Priority;
use crate::plan::intent::{Action, Operation};
use crate::repo_path::RepoPath;
use crate::symbols::{FileId, IndexedFile};

/// Each `mod` line that is left behind by a file that the step deletes, with the order to delete that.
pub(super) fn left_behind(simulation: &Simulation<'_>, step: usize) -> Vec<(Cause, BrokenUse)> {
    let mut found = Vec::new();
    for (id, file) in simulation.input.source.files.iter().enumerate() {
        if simulation.planned.deleted_in(id) != Some(step) {
            continue;
        }
        let Some(module) = file.path.strip_suffix("/mod.rs").or(file.path.strip_suffix(".rs")) else { continue };
        let cause_in = |action: &Action| match &action.operation {
            Operation::DeleteFile(path) if file.path.contains(path.as_str()) => {
                Some(deletion(action, path, &file.path))
            }
            _ => None,
        };
        let Some(cause) = simulation.actions[step].iter().find_map(cause_in) else { continue };
        for (file, places) in stale_declarations(simulation, step, module) {
            let later =
                (step + 1..simulation.scopes.len()).find(|later| simulation.scopes[*later].files.contains(&file));
            let (what, update) = ("declaration".into(), later.map_or(Update::Never, Update::TouchedIn));
            found.push((
                cause.clone(),
                BrokenUse { file, what, places, breaks: Breaks::Surely, priority: Priority::High, update },
            ));
        }
    }
    found
}

/// Where a module is still declared after the step's commit. `module` is its path without `.rs` or `/mod.rs`.
fn stale_declarations(simulation: &Simulation<'_>, step: usize, module: &str) -> Vec<(FileId, String)> {
    let last = simulation.group_end(step);
    let exists = |file| simulation.planned.path_after(file, last).is_some();
    let is_replaced =
        [".rs", "/mod.rs"].iter().flat_map(|end| simulation.planned.ever_named(&format!("{module}{end}"))).any(exists);
    if is_replaced {
        return Vec::new();
    }
    let module = RepoPath::new(module);
    let declaration = format!("mod {}", module.file_name());
    let mut places = Vec::new();
    for id in simulation.input.source.files_with_word(module.file_name()) {
        let file = &simulation.input.source.files[id];
        let is_updated =
            simulation.steps_through(step).into_iter().map(|other| &simulation.scopes[other]).any(|scope| {
                (if simulation.input.plan.is_tugplan() { &scope.files } else { &scope.named_files }).contains(&id)
                    || scope.work.iter().any(|text| text.contains(&declaration))
            });
        if is_module_of_folder(file, module.parent())
            && !is_updated
            && exists(id)
            && let Some(offset) = file.text().find(&format!("{declaration};"))
        {
            places.push((id, file.location(offset)));
        }
    }
    places
}

/// Whether a file is one that declares the modules in `folder`.
fn is_module_of_folder(file: &IndexedFile, folder: &str) -> bool {
    let rest = file.path.strip_prefix(folder);
    rest.is_some_and(|rest| ["mod.rs", "lib.rs", "main.rs", ".rs"].contains(&rest.trim_start_matches('/')))
}
