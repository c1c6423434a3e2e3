//! V1 for signatures: one that a step gives as a function's present signature has to be that.

use super::parameters::Arguments;
use super::step_code::{self, ShownFunction};
use super::{Simulation, Verification};
use crate::domain::Priority;
use crate::plan::document::Item;
use crate::plan::intent::{Operation, Sentence, Symbol, Term};
use crate::symbols::{DefinitionSite, mentions, occurrences, words};
use crate::text::{self, code, static_regex};

/// Reports each signature in the step that no definition of its function has.
pub(super) fn check(simulation: &Simulation<'_>, step: usize, verification: &mut Verification) {
    let own = &simulation.input.plan.steps[step];
    let items = own.items.iter().enumerate().filter(|(at, _)| !own.is_item_done(*at));
    let in_items = items.flat_map(|(at, item)| in_item(simulation, step, at, item));
    for stated in in_items.chain(step_code::functions(simulation, step).into_iter().filter(|shown| shown.is_present)) {
        let name = &stated.symbol.name;
        let Some(arguments) = Arguments::at_start_of(&stated.text).map(Arguments::without_receiver) else { continue };
        let sites = definitions(simulation, step, &stated.symbol);
        let source = simulation.input.source;
        let lists: Vec<_> =
            sites.iter().map(|site| Arguments::of_definition(&source.files[site.file], site.definition)).collect();
        let differs =
            |real: &Option<Arguments<'_>>| real.as_ref().is_some_and(|real| !fits(&arguments, real, stated.is_present));
        let Some(Some(real)) = lists.first().filter(|_| lists.iter().all(differs)) else { continue };
        if may_have_changed(simulation, step, name) {
            continue;
        }
        let is_sure = stated.is_present && is_declaration(&arguments);
        let message = format!(
            "V1: {} gives the signature {}, but {} has {}.",
            own.name,
            code(&text::clip(&format!("{name}{}", arguments.written()), 200)),
            source.location(sites[0]),
            code(&text::clip(&format!("{name}{}", real.written()), 200))
        );
        verification.add_once(
            if is_sure { Priority::High } else { Priority::Medium },
            stated.line,
            &["signature", name],
            message,
        );
    }
}

/// The signatures in an item's code spans that are, or may be, meant as the present ones.
fn in_item(simulation: &Simulation<'_>, step: usize, at: usize, item: &Item) -> Vec<ShownFunction> {
    static_regex!(CALL, r"`[^`]*\([^`]*\)[^`]*`");
    static_regex!(
        PRESENT,
        r"(?i)\b(?:existing|current(?:ly)?|today|already|old|signature.* from|signature is|before:)(?: (?:signature|function|method|helper|is|has|reads|declared|defined|as|of|the))*:? \(?$"
    );
    static_regex!(BECOMES, r"^\s*(?:to|with|into|→|->|becomes) `");
    let mut stated = Vec::new();
    for span in CALL.find_iter(&item.text) {
        let sentence = Sentence::read(span.as_str());
        let Some(symbol) = sentence.terms.first().and_then(Term::symbol) else { continue };
        let (before, after) = (&item.text[..span.start()], &item.text[span.end()..]);
        let Some(name) = occurrences(span.as_str(), &symbol.name).last() else { continue };
        let is_object = |operation: &Operation| {
            !matches!(operation, Operation::Use(_)) && operation.changed_symbol().is_some_and(|it| it == symbol)
        };
        let mut actions = simulation.actions[step].iter().filter(|action| action.item == at);
        let action = actions.find(|action| is_object(&action.operation));
        let is_respelt = BECOMES.is_match(after) && after.contains(&format!("{}(", symbol.name));
        let is_removed = action.is_some_and(|it| matches!(it.operation, Operation::Remove(_) | Operation::Rename(_)));
        let is_present = PRESENT.is_match(before) || is_respelt || is_removed;
        // `load()` only says that `load` is a function.
        let is_empty = symbol.arguments.as_deref().is_none_or(|arguments| arguments.trim().is_empty());
        if (is_present || action.is_some()) && (!is_empty || is_respelt) {
            let text = span.as_str()[name + symbol.name.len()..].trim_end_matches('`').to_owned();
            stated.push(ShownFunction { symbol: symbol.clone(), text, line: item.line, is_present });
        }
    }
    stated
}

/// The functions that a symbol may mean: those in the step's files, or else the only one of its name.
fn definitions<'a>(simulation: &Simulation<'a>, step: usize, symbol: &Symbol) -> Vec<DefinitionSite<'a>> {
    let mut sites = simulation.input.source.definitions(&symbol.name);
    let is_type = |owner: &&String| owner.starts_with(char::is_uppercase);
    sites.retain(|site| {
        symbol.owner.as_ref().filter(is_type).is_none_or(|owner| site.definition.owner.as_ref() == Some(owner))
    });
    let is_named = |site: &DefinitionSite<'_>| simulation.scopes[step].named_files.contains(&site.file);
    if sites.iter().any(is_named) || !crate::symbols::is_distinctive(&symbol.name) {
        sites.retain(is_named);
    }
    sites
}

/// Whether the change under review, or an earlier step, may have given the function another signature.
fn may_have_changed(simulation: &Simulation<'_>, step: usize, name: &str) -> bool {
    let steps = &simulation.input.plan.steps;
    let mut earlier = (0..step).filter(|other| !steps[*other].is_section && Some(*other) != steps[step].parent);
    mentions(&simulation.input.in_progress.old_text, name)
        || earlier.any(|other| simulation.scopes[other].mentions(name))
}

/// Whether a list names parameters, and does not pass values.
fn is_declaration(stated: &Arguments<'_>) -> bool {
    static_regex!(PARAMETER, r"^[\w&*@][\w\s&*:<>\[\],?|=.']*$");
    static_regex!(VALUE, r"^(?:[0-9]|(?:true|false|null|nil|None|True|False)$|[a-z_]\w*\.\w+$)");
    stated.parts.iter().all(|part| PARAMETER.is_match(part) && !VALUE.is_match(part))
}

/// Whether a stated list may be the real one. One that is not called the present one may also add to it.
fn fits(stated: &Arguments<'_>, real: &Arguments<'_>, is_present: bool) -> bool {
    let is_in = |part: &str, list: &Arguments<'_>| {
        let head = part.split([':', '=']).next().unwrap_or(part);
        words(head).any(|word| list.position_of(word).is_some())
    };
    let count = stated.parts.len();
    let is_typed = stated.parts.iter().all(|part| part.contains([':', ' ']));
    let has_names = !is_typed || !is_declaration(stated) || stated.parts.iter().all(|part| is_in(part, real));
    let is_same = count >= real.required() && (count <= real.parts.len() || real.has_spread()) && has_names;
    let extends_it = !is_present && count > real.parts.len() && real.parts.iter().all(|part| is_in(part, stated));
    let shortens_it = !is_present && stated.parts.iter().all(|part| is_in(part, real));
    // One parameter may be an object whose fields the plan lists.
    let is_destructured = real.parts.iter().chain(&stated.parts).any(|part| part.starts_with('{'));
    stated.has_spread() || is_same || extends_it || shortens_it || is_destructured
}
