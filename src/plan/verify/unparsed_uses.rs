//! V2 and V4 where a name can only be searched for: in a language that is not parsed, or where a macro defines it.
//! That gives no HIGH.

use super::broken_uses::{self, BrokenUse, Cause, Update};
use super::call_sites::Breaks;
use super::gaps::unparsed_language;
use super::{Simulation, Verification};
use crate::domain::Priority;
use crate::plan::intent::{Action, Breakage, Operation};
use crate::symbols::{FileId, IndexedFile, is_distinctive, names_module, occurrences};
use crate::text::{code, static_regex};

/// Reports the files that hold a name which the step breaks, and that no step works on.
pub(super) fn check(simulation: &Simulation<'_>, step: usize, verification: &mut Verification) {
    for action in simulation.actions[step].iter().filter(|action| !action.is_hedged) {
        let (rule, subject, description, places) = match &action.operation {
            Operation::ChangeSignature(symbol, Breakage::Certain, _) => (
                "V2",
                &symbol.name,
                format!("changes the signature of {}", symbol.written()),
                holders(simulation, action, &symbol.name),
            ),
            Operation::Remove(symbol) => {
                ("V4", &symbol.name, format!("removes {}", symbol.written()), holders(simulation, action, &symbol.name))
            }
            Operation::Rename(symbol) => {
                ("V4", &symbol.name, format!("renames {}", symbol.written()), holders(simulation, action, &symbol.name))
            }
            Operation::DeleteFile(path) => {
                let [id] = simulation.planned.ever_named(path)[..] else { continue };
                let Some(file) = simulation.input.source.files.get(id) else { continue };
                ("V4", &file.path, format!("deletes {}", code(&file.path)), importers(simulation, file))
            }
            _ => continue,
        };
        let is_left = |id: &FileId| {
            simulation.planned.deleted_in(*id).is_none()
                && simulation.scopes.iter().all(|scope| !scope.named_files.contains(id))
        };
        let broken = |(id, offset): (FileId, usize)| {
            let places = simulation.input.source.files[id].location(offset);
            BrokenUse {
                file: id,
                what: "name".into(),
                places,
                breaks: Breaks::Perhaps,
                priority: Priority::Medium,
                update: Update::Never,
            }
        };
        let is_covered = simulation.scopes[step].covers_every_use(|text| text.contains(subject));
        let uses = places.into_iter().filter(|(id, _)| !is_covered && is_left(id)).map(broken).collect();
        let cause = Cause { rule, subject: subject.clone(), description, line: action.line };
        broken_uses::report(simulation, step, &cause, uses, verification);
    }
}

/// Where a name of the project's own first stands in each file in which no parser can follow it.
fn holders(simulation: &Simulation<'_>, action: &Action, name: &str) -> Vec<(FileId, usize)> {
    let source = simulation.input.source;
    if !is_distinctive(name) {
        return Vec::new();
    }
    let all = source.files_with_word(name);
    let is_unparsed = |id: &FileId| unparsed_language(&source.files[*id].path).is_some();
    let is_parsed_definition = !source.definitions(name).is_empty();
    let is_declared = |id: &FileId| declaration(&source.files[*id], name).is_some();
    let stated = action.file.as_ref().map(|path| simulation.planned.ever_named(path));
    if !is_parsed_definition
        && !all.iter().any(|id| is_declared(id) && stated.as_ref().is_none_or(|it| it.contains(id)))
    {
        return Vec::new();
    }
    let is_out_of_reach =
        |id: &&FileId| is_unparsed(id) || (!is_parsed_definition && source.files[**id].family.is_some());
    let holders = all.iter().filter(is_out_of_reach).filter(|id| !is_declared(id));
    holders.filter_map(|id| Some((*id, occurrences(source.files[*id].text(), name).next()?))).collect()
}

/// Where a component that is not parsed, such as one of Svelte, imports this file.
fn importers(simulation: &Simulation<'_>, deleted: &IndexedFile) -> Vec<(FileId, usize)> {
    static_regex!(IMPORT, r#"\bfrom ['"][.$@~][^'"\n]*['"]"#);
    let files =
        simulation.input.source.files.iter().enumerate().filter(|(_, file)| unparsed_language(&file.path).is_some());
    let import_in = |file: &IndexedFile| {
        IMPORT
            .find_iter(file.text())
            .find(|import| names_module(import.as_str(), deleted.module_name()))
            .map(|it| it.start())
    };
    files.filter_map(|(id, file)| Some((id, import_in(file)?))).collect()
}

/// The offset at which a name follows a word that declares it.
pub(super) fn declaration(file: &IndexedFile, name: &str) -> Option<usize> {
    static_regex!(
        DECLARES,
        r"^\s*(?:[@\w()]+ )*(?:func|function|def|defp|fn|class|struct|enum|protocol|trait|const|static|let|var|val|void) $"
    );
    let is_declared =
        |offset: &usize| DECLARES.is_match(file.text()[..*offset].rsplit('\n').next().unwrap_or_default());
    occurrences(file.text(), name).find(is_declared)
}
