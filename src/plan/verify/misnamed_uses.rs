//! V1 for a name that a loose plan only uses. It may be a library's, or new, so it is reported only where the project
//! has a definition much like it, and never as HIGH.

use super::planned_files::file_name;
use super::{Simulation, Verification, gaps};
use crate::domain::Priority;
use crate::plan::intent::{Action, Symbol};
use crate::symbols::{is_distinctive, mentions, occurrences};
use crate::syntax::DefinitionKind;
use crate::text::{code, static_regex};

/// The least `likeness` of a name that may be meant.
const LIKENESS: f64 = 0.6;
/// The same, in a file that the very sentence names.
const LIKENESS_IN_ITS_FILE: f64 = 0.5;

/// Reports the symbol if it is nowhere, the plan does not make it, and the plan's files define one much like it.
pub(super) fn check(
    simulation: &Simulation<'_>,
    step: usize,
    symbol: &Symbol,
    action: &Action,
    verification: &mut Verification,
) {
    let (source, name) = (simulation.input.source, symbol.name.as_str());
    let is_in_source = || source.files_with_word(name).iter().any(|id| !source.files[*id].path.ends_with(".md"));
    if !is_distinctive(name)
        || is_in_source()
        || mentions(&simulation.input.in_progress.old_text, name)
        || may_be_made(simulation, name)
        || gaps::unknown_wording(simulation.input.plan.steps[step..=step].iter()).is_some()
    {
        return;
    }
    let own = &simulation.scopes[step].named_files;
    let mut files: Vec<_> = if own.is_empty() {
        simulation.scopes.iter().flat_map(|scope| &scope.named_files).collect()
    } else {
        own.iter().collect()
    };
    files.sort_unstable();
    let files = files.into_iter().filter_map(|id| source.files.get(*id));
    let definitions = files.flat_map(|file| file.outline().definitions.iter().map(move |it| (file, it)));
    let is_of_its_case = |other: &str| other.starts_with(char::is_uppercase) == name.starts_with(char::is_uppercase);
    let definitions = definitions.filter(|(_, it)| it.kind != DefinitionKind::Field && is_of_its_case(&it.name));
    let text = &simulation.input.plan.steps[step].items[action.item].text;
    let least_in = |path: &str| if text.contains(file_name(path)) { LIKENESS_IN_ITS_FILE } else { LIKENESS };
    let rated = definitions.map(|(file, it)| (likeness(name, &it.name), file, it));
    let Some((_, file, like)) =
        rated.filter(|(likeness, file, _)| *likeness >= least_in(&file.path)).max_by(|a, b| a.0.total_cmp(&b.0))
    else {
        return;
    };
    // A line that has both names means two things by them.
    if !mentions(text, &like.name) {
        let message = format!(
            "V1: {} uses {}, which is nowhere in the source and which no step adds; did you mean {}, at {}?",
            simulation.step_name(step),
            symbol.written(),
            code(&like.name),
            file.location(like.name_start)
        );
        verification.add_once(Priority::Medium, action.line, &["missing", name], message);
    }
}

/// The share of the pairs of letters, or of the words, that two names have in common, whichever is greater.
fn likeness(name: &str, other: &str) -> f64 {
    static_regex!(WORD, r"[A-Z]+[a-z0-9]*|[a-z0-9]+");
    let [own, others] =
        [name, other].map(|name| WORD.find_iter(name).map(|word| word.as_str().to_lowercase()).collect::<Vec<_>>());
    let shared = own.iter().filter(|word| others.contains(word)).count();
    strsim::sorensen_dice(name, other).max(shared as f64 / own.len().max(others.len()).max(1) as f64)
}

/// Whether the plan has the name in code, first in a list's item, or after a word that may make it.
fn may_be_made(simulation: &Simulation<'_>, name: &str) -> bool {
    static_regex!(
        MAKES,
        r"(?i)\b(?:add|creat|new|defin|implement|introduc|writ|extract|declar|expos|produc|renam|test|return|with|to|as|interface|function|type|class|struct|def|fn|func|const)\w*\b|→|->|^[\W0-9]*$|[^\x00-\u{2FFF}]"
    );
    static_regex!(
        IN_PLACE,
        r"(?i)\b(?:in|inside|within|of|from|after|before) (?:the )?`?[\w.#:]*$|, (?:function|method) `$"
    );
    static_regex!(EDITS, r"(?i)^[^ ]*(?: (?:to|now|will|adds)\b|: (?:add|update|remove|if|also|save|use|pass)\b)");
    let plan = simulation.input.plan;
    occurrences(plan.text.as_str(), name).any(|offset| {
        let line = plan.text.line_at(offset);
        let before = plan.text.as_str()[..offset].rsplit(['\n', '|']).next().unwrap_or_default();
        let before = before.rsplit(". ").next().unwrap_or_default();
        let is_edited = !before.contains(char::is_alphabetic) && EDITS.is_match(&plan.text.as_str()[offset..]);
        plan.fences.iter().any(|fence| fence.lines.contains(&line))
            || (MAKES.is_match(before) && !IN_PLACE.is_match(before) && !is_edited)
    })
}
