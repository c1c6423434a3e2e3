//! V2 and V4 in a language that is not parsed, where a name can only be searched for. That gives no HIGH.

use super::broken_uses::{self, BrokenUse, Cause, Update};
use super::call_sites::Breaks;
use super::gaps::unparsed_language;
use super::{Simulation, Verification};
use crate::domain::Priority;
use crate::plan::intent::{Breakage, Operation};
use crate::symbols::{IndexedFile, is_distinctive, occurrences};
use crate::text::static_regex;

/// Reports the files that hold a name which the step breaks, and that no step works on.
pub(super) fn check(simulation: &Simulation<'_>, step: usize, verification: &mut Verification) {
    let source = simulation.input.source;
    for action in simulation.actions[step].iter().filter(|action| !action.is_hedged) {
        let (rule, verb, symbol) = match &action.operation {
            Operation::ChangeSignature(symbol, Breakage::Certain, _) => ("V2", "changes the signature of", symbol),
            Operation::Remove(symbol) => ("V4", "removes", symbol),
            Operation::Rename(symbol) => ("V4", "renames", symbol),
            _ => continue,
        };
        let name = symbol.name.as_str();
        let mut holders = source.files_with_word(name);
        holders.retain(|file| unparsed_language(&source.files[*file].path).is_some());
        let is_covered = simulation
            .scopes
            .iter()
            .any(|scope| scope.mentions(name) && scope.covers_every_use(|text| text.contains(name)));
        let is_defined = holders.iter().any(|file| declaration(&source.files[*file], name).is_some());
        if !is_distinctive(name) || is_covered || !is_defined {
            continue;
        }
        holders.retain(|id| {
            declaration(&source.files[*id], name).is_none()
                && simulation.scopes.iter().all(|scope| !scope.files.contains(id))
        });
        let use_in = |id: usize| {
            let places = source.files[id].location(occurrences(source.files[id].text(), name).next()?);
            Some(BrokenUse {
                file: id,
                what: "name".into(),
                places,
                breaks: Breaks::Perhaps,
                priority: Priority::Medium,
                update: Update::Never,
            })
        };
        let cause = Cause {
            rule,
            subject: name.into(),
            description: format!("{verb} {}", symbol.written()),
            line: action.line,
        };
        broken_uses::report(simulation, step, &cause, holders.into_iter().filter_map(use_in).collect(), verification);
    }
}

/// The offset at which a name follows a word that declares it.
pub(super) fn declaration(file: &IndexedFile, name: &str) -> Option<usize> {
    static_regex!(
        DECLARES,
        r"^\s*(?:[@\w()]+ )*(?:func|function|def|defp|fn|class|struct|enum|protocol|trait|const|let|var|val|void) $"
    );
    let is_declared =
        |offset: &usize| DECLARES.is_match(file.text()[..*offset].rsplit('\n').next().unwrap_or_default());
    occurrences(file.text(), name).find(is_declared)
}
