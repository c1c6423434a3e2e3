//! V1 for symbols: what a step changes has to be there by then.

use super::planned_files::file_name;
use super::{Simulation, Verification, misnamed_uses, resolve};
use crate::domain::Priority;
use crate::plan::document::{Fence, Item, List};
use crate::plan::intent::{Action, Operation, Symbol};
use crate::symbols::{FileId, IndexedFile, is_distinctive, mentions, occurrences, words};
use crate::text::{self, code, static_regex};

/// Reports each symbol that the step changes although it is gone, elsewhere or nowhere.
pub(super) fn check(simulation: &Simulation<'_>, step: usize, verification: &mut Verification) {
    for action in simulation.actions[step].iter().filter(|action| !action.is_hedged) {
        let Some(symbol) = action.operation.changed_symbol() else { continue };
        // Where the file is missing, that is the cause.
        if action.file.as_ref().is_some_and(|path| verification.has_high(&["missing", file_name(path)])) {
            continue;
        }
        if let Operation::Use(_) = action.operation {
            misnamed_uses::check(simulation, step, symbol, action, verification);
        } else if (action.is_code || is_distinctive(&symbol.name))
            && let Some((priority, fault)) = fault(simulation, step, symbol, action)
        {
            let message = format!("V1: {} changes {}, {fault}", simulation.step_name(step), symbol.written());
            verification.add_once(priority, action.line, &["missing", &symbol.name], message);
        }
    }
}

/// How grave it is that the step will not find the symbol, and the words for that. `None` if it will.
fn fault(simulation: &Simulation<'_>, step: usize, symbol: &Symbol, action: &Action) -> Option<(Priority, String)> {
    if let Some(by) = removed_by(simulation, step, symbol, action) {
        // A loose plan may be going over the removal again.
        let priority =
            if simulation.input.plan.is_tugplan() || action.file_is_stated { Priority::High } else { Priority::Medium };
        return Some((priority, format!("which {} has removed.", simulation.step_name(by))));
    }
    let is_introduced =
        simulation.steps_through(step).into_iter().any(|earlier| introduces(simulation, earlier, &symbol.name));
    // A loose plan may call a file by its bare name.
    let names_a_file = || {
        !simulation.input.plan.is_tugplan()
            && simulation.input.source.files.iter().any(|file| file.module_name() == symbol.name)
    };
    if is_introduced || names_a_file() || mentions(&simulation.input.in_progress.old_text, &symbol.name) {
        return None;
    }
    absence(simulation, step, &symbol.name, action)
}

/// The earlier step that took away the only definition of what this one means to edit.
fn removed_by(simulation: &Simulation<'_>, step: usize, symbol: &Symbol, action: &Action) -> Option<usize> {
    // What follows the name has to be about the thing itself, and not about a call or an import of it.
    static_regex!(
        OF_A_USE,
        r"(?i)\b(?:calls?|callers?|imports?|references?|usages?|uses|replace|with|comments?|docs?)\b"
    );
    let edits_code =
        matches!(action.operation, Operation::ChangeSignature(..) | Operation::Change(_)) && action.is_code;
    if !edits_code {
        return None;
    }
    let removes_it = |earlier: usize, other: &Action| {
        matches!(&other.operation, Operation::Remove(gone) | Operation::Rename(gone) if gone.name == symbol.name)
            && !other.is_hedged
            && resolve::definition_meant(simulation, earlier, symbol, Some(other)).is_some()
    };
    let steps = &simulation.input.plan.steps;
    let group_start = simulation.commit_group(step).into_iter().find(|other| !steps[*other].is_section)?;
    let by = (0..group_start)
        .filter(|earlier| !steps[*earlier].is_section)
        .find(|&earlier| simulation.actions[earlier].iter().any(|other| removes_it(earlier, other)))?;
    let is_back = (by + 1..=step).any(|later| introduces(simulation, later, &symbol.name));
    let is_only = simulation.input.source.definitions(&symbol.name).len() == 1;
    (is_only && !is_back && !OF_A_USE.is_match(simulation.input.plan.text.line(action.line))).then_some(by)
}

/// Whether a step uses the name in a way that may bring it into being. One that it first changes, it does not.
fn introduces(simulation: &Simulation<'_>, step: usize, name: &str) -> bool {
    static_regex!(
        MAKES,
        r"(?i)\b(?:add|creat|new|defin|implement|introduc|writ|extract|export|declar|generat|renam|replac|with|mov|split|ha[sv]|gain|becom)\w*|→|->"
    );
    static_regex!(
        MAKES_THIS,
        r"(?i)(?:\b(?:create|define|implement|introduce|new|to|into|as|with)|→|->) (?:[\w-]+ ){0,3}`[\w .:]*$"
    );
    static_regex!(
        OF_THIS,
        r"(?i)\b(?:in|from|inside|of|calling|calls?|passes to|tests? for) (?:the )?(?:new )?`?[\w.:]*$"
    );
    let plan = simulation.input.plan;
    let actions = &simulation.actions[step];
    let step = &plan.steps[step];
    let changes_it = |action: &&Action| {
        !matches!(action.operation, Operation::Use(_))
            && action.operation.changed_symbol().is_some_and(|symbol| symbol.name == name)
    };
    let first_change = actions.iter().find(changes_it).map_or(u32::MAX, |action| action.line);
    let is_in_item = |item: &Item| {
        let Some(offset) = occurrences(&item.text, name).next() else { return false };
        if actions.iter().filter(changes_it).any(|action| action.line == item.line) {
            return false;
        }
        let before = &item.text[..offset];
        // A bare name in a list belongs to whatever the list is of.
        let is_listed = !before.contains(char::is_alphabetic) && item.list != List::Tests;
        let is_new = MAKES.is_match(before) && !OF_THIS.is_match(before);
        if item.line < first_change { is_listed || is_new } else { is_new && MAKES_THIS.is_match(before) }
    };
    let is_in_fence = |fence: &Fence| {
        step.lines.contains(&fence.lines.start) && fence.lines.start < first_change && mentions(&fence.text, name)
    };
    step.items.iter().any(is_in_item) || plan.fences.iter().any(is_in_fence)
}

/// The fault if the source does not have the name where the step says.
fn absence(simulation: &Simulation<'_>, step: usize, name: &str, action: &Action) -> Option<(Priority, String)> {
    let source = simulation.input.source;
    let is_there = |id: &FileId| {
        let file = &source.files[*id];
        if file.path.ends_with(".md") || file.path.ends_with(".txt") {
            simulation.scopes[step].files.contains(id) && file.path != simulation.input.plan_path
        } else {
            !action.is_code || is_outside_comments(file, name)
        }
    };
    let stated = action.file.as_ref().map(|path| simulation.planned.ever_named(path)).unwrap_or_default();
    let with_name = source.files_with_word(name);
    let is_in_new_file = stated.iter().any(|&file| file >= source.files.len());
    if is_in_new_file || with_name.iter().filter(|file| stated.is_empty() || stated.contains(file)).any(is_there) {
        return None;
    }
    let Some(elsewhere) = with_name.into_iter().find(is_there) else {
        return Some(nowhere(simulation, step, name, action, stated));
    };
    if !action.file_is_stated {
        return None;
    }
    let defined_at = source.definitions(name).first().map(|site| source.location(*site));
    let is_edited_earlier = |file| simulation.scopes[..step].iter().any(|scope| scope.files.contains(file));
    let is_sure = action.is_code && defined_at.is_some() && !stated.iter().any(is_edited_earlier);
    let place = defined_at.unwrap_or_else(|| code(&source.files[elsewhere].path));
    let fault = format!("which is not in {} but at {place}.", code(action.file.as_deref().unwrap_or_default()));
    Some((if is_sure { Priority::High } else { Priority::Medium }, fault))
}

/// The fault for a name that no file has. `stated` are the files that the step says it is in.
fn nowhere(
    simulation: &Simulation<'_>,
    step: usize,
    name: &str,
    action: &Action,
    stated: Vec<FileId>,
) -> (Priority, String) {
    let plan = simulation.input.plan;
    let nearby = if stated.is_empty() { simulation.scopes[step].named_files.iter().copied().collect() } else { stated };
    let nearby: Vec<_> = nearby.iter().filter_map(|&file| simulation.input.source.files.get(file)).collect();
    let hint = spelling_hint(name, &nearby);
    // A step may build on what the plan's own specification defines, in words that name no symbol.
    let first_step = plan.steps[0].lines.start;
    let is_specified =
        step > 0 && plan.fences.iter().any(|fence| fence.lines.start < first_step && mentions(&fence.text, name));
    let works_on_code = nearby.is_empty() || nearby.iter().any(|file| file.family.is_some());
    // In loose wording, a name may be a library's, or one that the sentence goes on to introduce.
    let is_loose = !plan.is_tugplan() && (!action.is_code || matches!(action.operation, Operation::Remove(_)));
    let priority =
        if (is_specified || !works_on_code || is_loose) && hint.is_none() { Priority::Medium } else { Priority::High };
    let end = hint.as_deref().unwrap_or(".");
    (priority, format!("which is nowhere in the source and which no step has added{end}"))
}

/// The end of a message that suggests a word of these files for which `name` may be a typo.
fn spelling_hint(name: &str, files: &[&IndexedFile]) -> Option<String> {
    let similar = text::nearest(name, files.iter().flat_map(|file| words(file.text())).filter(|word| *word != name))?;
    let place = files.iter().find_map(|file| Some(file.location(occurrences(file.text(), similar).next()?)))?;
    Some(format!("; did you mean {}, at {place}?", code(similar)))
}

/// Whether the file has the name anywhere but in a comment.
fn is_outside_comments(file: &IndexedFile, name: &str) -> bool {
    let is_comment = |offset: usize| file.outline().comments.iter().any(|comment| comment.contains(&offset));
    occurrences(file.text(), name).any(|offset| !is_comment(offset))
}
