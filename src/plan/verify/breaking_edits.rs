//! Lists what a step does that breaks the users of a definition.

use super::broken_uses::Cause;
use super::parameters::Arguments;
use super::{Simulation, resolve, step_code};
use crate::plan::intent::{Action, Breakage, Operation, SignatureEdit, Symbol};
use crate::symbols::{DefinitionSite, mentions, occurrences};
use crate::syntax::{Definition, DefinitionKind, Family};
use crate::text::code;

/// An edit to a definition that its users have to follow.
pub(super) struct BreakingEdit<'a> {
    pub site: DefinitionSite<'a>,
    pub kind: EditKind,
    /// The order that it follows from. All that goes with a file or a folder has the same.
    pub cause: Cause,
}

/// What happens to the definition.
#[derive(Clone, PartialEq)]
pub(super) enum EditKind {
    Signature(Breakage, SignatureEdit),
    /// It is removed or renamed.
    Removal,
    /// It goes with its file, which in messages stands for all its definitions.
    FileDeletion,
    /// It goes to another file, or its file to another path, which breaks what imports it.
    Move,
}

impl<'a> BreakingEdit<'a> {
    /// The name that is defined.
    pub fn name(&self) -> &'a str {
        &self.site.definition.name
    }

    /// Whether the definition stays, with a new signature.
    pub fn changes_signature(&self) -> bool {
        matches!(self.kind, EditKind::Signature(..))
    }
}

/// The breaking edits of a step. What it words with a hedge is left out.
pub(super) fn of_step<'a>(simulation: &Simulation<'a>, step: usize) -> Vec<BreakingEdit<'a>> {
    let mut edits = Vec::new();
    for action in simulation.actions[step].iter().filter(|action| !action.is_hedged) {
        let of_symbol = |symbol, kind, verb| of_symbol(simulation, step, action, symbol, kind, verb);
        match &action.operation {
            Operation::ChangeSignature(symbol, breakage, edit) => {
                edits.extend(of_symbol(
                    symbol,
                    EditKind::Signature(*breakage, edit.clone()),
                    "changes the signature of",
                ));
            }
            Operation::Remove(symbol) if !is_recreated(simulation, step, &symbol.name) => {
                edits.extend(of_symbol(symbol, EditKind::Removal, "removes"));
            }
            Operation::Rename(symbol) => edits.extend(of_symbol(symbol, EditKind::Removal, "renames")),
            Operation::DeleteFile(path) => edits.extend(of_deleted_files(simulation, step, action, path)),
            Operation::Move(symbol) => {
                let anywhere = Action { file: None, operation: Operation::Move(symbol.clone()), ..*action };
                edits.extend(self::of_symbol(simulation, step, &anywhere, symbol, EditKind::Move, "moves"));
            }
            Operation::MoveFile(from, _) if !simulation.input.plan.is_tugplan() => {
                edits.extend(of_moved_file(simulation, action, from))
            }
            _ => {}
        }
    }
    if !simulation.input.plan.is_tugplan() {
        let rewritten = of_code(simulation, step);
        let new: Vec<_> = rewritten.filter(|edit| edits.iter().all(|known| known.name() != edit.name())).collect();
        edits.extend(new);
        // Where the change under review has edited the definition, it may have its new signature already.
        let is_underway =
            |file: usize| simulation.input.in_progress.paths.contains(&simulation.input.source.files[file].path);
        edits.retain(|edit| !(edit.changes_signature() && is_underway(edit.site.file)));
    }
    edits
}

/// An edit for each function that the step's code gives other parameters.
fn of_code<'a>(simulation: &Simulation<'a>, step: usize) -> impl Iterator<Item = BreakingEdit<'a>> {
    step_code::functions(simulation, step).into_iter().filter_map(move |shown| {
        let site = shown.broken_definition(simulation, step)?;
        let description = format!(
            "shows a new signature for {} ({})",
            shown.symbol.written(),
            simulation.input.source.location(site)
        );
        let cause = Cause { rule: "V2", subject: shown.symbol.name, description, line: shown.line };
        Some(BreakingEdit { site, kind: EditKind::Signature(Breakage::Certain, SignatureEdit::Other), cause })
    })
}

/// The edits to one symbol. There are none if its definition is in doubt, or if a new signature breaks no caller.
fn of_symbol<'a>(
    simulation: &Simulation<'a>,
    step: usize,
    action: &Action,
    symbol: &Symbol,
    kind: EditKind,
    verb: &str,
) -> Vec<BreakingEdit<'a>> {
    let source = simulation.input.source;
    let mut sites = resolve::overrides_meant(simulation, step, symbol, action);
    // What an override leaves behind when it goes is the method that it overrode, if that has a body.
    let is_abstract =
        |site: &DefinitionSite<'_>| !source.files[site.file].text()[site.definition.span.clone()].contains(['{', '\n']);
    if matches!(action.operation, Operation::Remove(_)) && !sites.iter().any(is_abstract) {
        sites = resolve::definition_meant(simulation, step, symbol, Some(action)).into_iter().collect();
    }
    let Some(&site) = sites.first() else { return Vec::new() };
    if let EditKind::Signature(breakage, _) = kind {
        let file = &source.files[site.file];
        let is_callable = site.definition.kind != DefinitionKind::Field
            && (site.definition.kind != DefinitionKind::Type || file.family != Some(Family::Rust));
        let has_defaults = !matches!(file.family, Some(Family::Rust | Family::Go)) && !file.path.ends_with(".java");
        if !is_callable
            || is_shown_with_defaults(simulation, step, site)
            || (breakage == Breakage::UnlessOptional && has_defaults)
        {
            return Vec::new();
        }
    }
    let description = format!("{verb} {} ({})", symbol.written(), source.location(site));
    let rule = if matches!(kind, EditKind::Signature(..)) { "V2" } else { "V4" };
    let cause = Cause { rule, subject: symbol.name.clone(), description, line: action.line };
    sites.into_iter().map(|site| BreakingEdit { site, kind: kind.clone(), cause: cause.clone() }).collect()
}

/// Whether the step's code gives a function further parameters, each with a default.
fn is_shown_with_defaults(simulation: &Simulation<'_>, step: usize, site: DefinitionSite<'_>) -> bool {
    let (plan, name) = (simulation.input.plan, &site.definition.name);
    let file = &simulation.input.source.files[site.file];
    let is_its_own = |it: &&Definition| it.name == *name || (it.is_constructor() && it.owner.as_ref() == Some(name));
    let own = file.outline().definitions.iter().filter(is_its_own);
    let Some(real) = own.filter_map(|definition| Arguments::of_definition(file, definition)).next() else {
        return false;
    };
    let fences = plan.fences.iter().filter(|fence| plan.steps[step].lines.contains(&fence.lines.start));
    let after_name =
        fences.flat_map(|fence| occurrences(&fence.text, name).map(|offset| &fence.text[offset + name.len()..]));
    // A call that names an argument looks the same, but its line goes no further.
    let mut shown = after_name.filter_map(Arguments::at_start_of).map(Arguments::without_receiver);
    shown.any(|it| {
        it.parts.len() > real.parts.len()
            && it.required() <= real.parts.len()
            && it.after.trim_start().starts_with([':', '{', '-', '='])
    })
}

/// An edit for each top-level definition that goes with the files at `path`, and whose name another file holds.
fn of_deleted_files<'a>(
    simulation: &Simulation<'a>,
    step: usize,
    action: &Action,
    path: &str,
) -> Vec<BreakingEdit<'a>> {
    let source = simulation.input.source;
    let mut edits = Vec::new();
    for (id, file) in source.files.iter().enumerate() {
        if simulation.planned.deleted_in(id) != Some(step) || !file.path.contains(path) {
            continue;
        }
        for definition in &file.outline().definitions {
            // In Ruby a class is nested in modules that many files open, and in C# a class may have parts.
            let is_outermost = definition.owner.is_none()
                || (file.family == Some(Family::Ruby) && definition.kind == DefinitionKind::Type);
            let has_other_part = || {
                matches!(file.family, Some(Family::Ruby | Family::CSharp))
                    && source
                        .definitions(&definition.name)
                        .iter()
                        .any(|other| other.file != id && other.definition.owner == definition.owner)
            };
            if is_outermost
                && !is_recreated(simulation, step, &definition.name)
                && source.files_with_word(&definition.name).len() > 1
                && !has_other_part()
            {
                edits.push(BreakingEdit {
                    site: DefinitionSite { file: id, definition },
                    kind: EditKind::FileDeletion,
                    cause: deletion(action, path, &file.path),
                });
            }
        }
    }
    edits
}

/// An edit for each top-level definition of the one file of the source that a path names.
fn of_moved_file<'a>(simulation: &Simulation<'a>, action: &Action, path: &str) -> Vec<BreakingEdit<'a>> {
    let [id] = simulation.planned.ever_named(path)[..] else { return Vec::new() };
    let Some(file) = simulation.input.source.files.get(id) else { return Vec::new() };
    let cause = Cause {
        rule: "V4",
        subject: file.path.clone(),
        description: format!("moves {}", code(&file.path)),
        line: action.line,
    };
    let outermost = file.outline().definitions.iter().filter(|definition| definition.owner.is_none());
    outermost
        .map(|definition| BreakingEdit {
            site: DefinitionSite { file: id, definition },
            kind: EditKind::Move,
            cause: cause.clone(),
        })
        .collect()
}

/// The order to delete what is `written`: the file at `path`, or a folder that holds it.
pub(super) fn deletion(action: &Action, written: &str, path: &str) -> Cause {
    let subject = if path.ends_with(written) { path } else { written };
    Cause { rule: "V4", subject: subject.into(), description: format!("deletes {}", code(subject)), line: action.line }
}

/// Whether the name lives on in the same commit: moved, written anew, or kept as an alias.
fn is_recreated(simulation: &Simulation<'_>, step: usize, name: &str) -> bool {
    let work = simulation.commit_group(step).into_iter().flat_map(|other| &simulation.scopes[other].work);
    let texts: Vec<_> = work.filter(|text| mentions(text, name)).collect();
    if texts.is_empty() {
        return false;
    }
    let recreates = regex::Regex::new(&format!(
        r"(?i:\b(?:move|add|create|define|implement|re-?export|keep))\w* (?:[\w-]+ ){{0,3}}`(?:\w+ )*{name}\b"
    ));
    recreates.is_ok_and(|recreates| texts.iter().any(|text| recreates.is_match(text)))
}
