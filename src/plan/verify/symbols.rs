//! V1 for symbols: what a step changes has to be there by then.

use super::{Outcome, Walk};
use crate::domain::Priority;
use crate::plan::document::List;
use crate::plan::intent::{Action, Deed, Symbol, is_distinctive};
use crate::plan::source::{File, mentions, occurrences, words};
use crate::text::{self, code, static_regex};

pub(super) fn check(walk: &Walk<'_>, step: usize, outcome: &mut Outcome) {
    for action in walk.actions[step].iter().filter(|action| !action.is_hedged) {
        let Some(symbol) = subject(action).filter(|symbol| action.is_code || is_distinctive(&symbol.name)) else {
            continue;
        };
        let (priority, fault) = match () {
            () if let Some(by) = removed_by(walk, step, symbol, action) => {
                (Priority::High, format!("which {} has removed.", walk.name(by)))
            }
            () if is_introduced(walk, step, &symbol.name) || mentions(&walk.ground.underway.old_text, &symbol.name) => {
                continue;
            }
            () => match absence(walk, step, symbol, action) {
                Some(absence) => absence,
                None => continue,
            },
        };
        outcome.raise(
            priority,
            action.line,
            &["missing", &symbol.name],
            format!("V1: {} changes {}, {fault}", walk.name(step), symbol.written()),
        );
    }
}

fn subject(action: &Action) -> Option<&Symbol> {
    match &action.deed {
        Deed::Change(symbol)
        | Deed::Touch(symbol)
        | Deed::ChangeSignature(symbol, _)
        | Deed::Remove(symbol)
        | Deed::Rename(symbol) => Some(symbol),
        Deed::ReplaceType { old, .. } => Some(old),
        _ => None,
    }
}

/// The earlier step that took away the only definition of what this one means to edit.
fn removed_by(walk: &Walk<'_>, step: usize, symbol: &Symbol, action: &Action) -> Option<usize> {
    let edits_code = matches!(action.deed, Deed::ChangeSignature(..) | Deed::Change(_)) && action.is_code;
    if !edits_code {
        return None;
    }
    let first = walk.companions(step)[0];
    let removes = |other: &Action| matches!(&other.deed, Deed::Remove(gone) | Deed::Rename(gone) if gone.name == symbol.name && !other.is_hedged);
    let by = (0..first).find(|&earlier| {
        walk.actions[earlier]
            .iter()
            .filter(|other| removes(other))
            .any(|other| super::resolve::target(walk, earlier, symbol, other).is_some())
    })?;
    // What follows the name has to be about the thing itself, and not about a call or an import of it.
    static_regex!(
        OF_A_USE,
        r"(?i)\b(?:calls?|callers?|imports?|references?|usages?|uses|replace|with|comments?|docs?)\b"
    );
    let is_back = (by + 1..=step).any(|later| introduces(walk, later, &symbol.name));
    let is_only = walk.ground.source.definitions(&symbol.name, None).len() == 1;
    (is_only && !is_back && !OF_A_USE.is_match(walk.ground.plan.text.line(action.line))).then_some(by)
}

fn is_introduced(walk: &Walk<'_>, step: usize, name: &str) -> bool {
    walk.so_far(step).any(|earlier| introduces(walk, earlier, name))
}

/// Whether a step uses the name in a way that may bring it into being. One that it first changes, it does not.
fn introduces(walk: &Walk<'_>, step: usize, name: &str) -> bool {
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
    let (plan, actions) = (walk.ground.plan, &walk.actions[step]);
    let step = &plan.steps[step];
    let changes_it = |action: &&Action| subject(action).is_some_and(|symbol| symbol.name == name);
    let first_change = actions.iter().find(changes_it).map_or(u32::MAX, |action| action.line);
    let in_item = step.items.iter().any(|item| {
        let is_changed_here = actions.iter().filter(changes_it).any(|action| action.line == item.line);
        occurrences(&item.text, name).take(usize::from(!is_changed_here)).map(|offset| &item.text[..offset]).any(
            |before| {
                // A bare name in a list belongs to whatever the list is of.
                let is_listed = !before.contains(char::is_alphabetic) && item.list != List::Tests;
                let is_new = MAKES.is_match(before) && !OF_THIS.is_match(before);
                if item.line < first_change { is_listed || is_new } else { is_new && MAKES_THIS.is_match(before) }
            },
        )
    });
    let is_in_code = |fence: &crate::plan::document::Fence| {
        step.lines.contains(&fence.lines.start) && fence.lines.start < first_change && mentions(&fence.text, name)
    };
    in_item || plan.fences.iter().any(is_in_code)
}

/// How grave it is that the symbol is not where the step says, and the words for that.
fn absence(walk: &Walk<'_>, step: usize, symbol: &Symbol, action: &Action) -> Option<(Priority, String)> {
    let (plan, source, name) = (walk.ground.plan, walk.ground.source, &symbol.name);
    let is_there = |index: &usize| {
        let file = &source.files[*index];
        let is_prose = file.path.ends_with(".md") || file.path.ends_with(".txt");
        if is_prose {
            walk.scopes[step].files.contains(index) && file.path != walk.ground.plan_path
        } else {
            !action.is_code || is_in_code(file, name)
        }
    };
    let stated = action.file.as_ref().map(|path| walk.tree.ever_named(path)).unwrap_or_default();
    let holding = source.holding(name);
    if holding.iter().filter(|file| stated.is_empty() || stated.contains(file)).any(is_there)
        || stated.iter().any(|&file| file >= source.files.len())
    {
        return None;
    }

    // A step may build on what the plan's own specification defines, in words that name no symbol.
    let first_step = plan.steps[0].lines.start;
    let is_specified =
        step > 0 && plan.fences.iter().any(|fence| fence.lines.start < first_step && mentions(&fence.text, name));
    if let Some(elsewhere) = holding.iter().find(|file| is_there(file)) {
        let defined = source
            .definitions(name, None)
            .first()
            .map(|found| source.files[found.file].place(found.definition.span.start));
        let is_sure = action.file_is_stated
            && action.is_code
            && defined.is_some()
            && stated.iter().all(|file| !walk.scopes[..step].iter().any(|scope| scope.files.contains(file)));
        let place = defined.unwrap_or_else(|| code(&source.files[*elsewhere].path));
        let fault = format!("which is not in {} but at {place}.", code(action.file.as_deref().unwrap_or_default()));
        return action.file_is_stated.then_some((if is_sure { Priority::High } else { Priority::Medium }, fault));
    }
    let nearby = if stated.is_empty() { walk.scopes[step].named_files.iter().copied().collect() } else { stated };
    let nearby: Vec<_> = nearby.iter().filter_map(|&file| source.files.get(file)).collect();
    let hint =
        text::nearest(name, nearby.iter().flat_map(|file| words(file.text.as_str())).filter(|word| word != name))
            .and_then(|near| {
                let place =
                    nearby.iter().find_map(|file| Some(file.place(occurrences(file.text.as_str(), near).next()?)))?;
                Some(format!("; did you mean {}, at {place}?", code(near)))
            });
    let works_on_code = nearby.is_empty() || nearby.iter().any(|file| file.family.is_some());
    let priority = if (is_specified || !works_on_code) && hint.is_none() { Priority::Medium } else { Priority::High };
    Some((
        priority,
        format!("which is nowhere in the source and which no step has added{}", hint.unwrap_or(".".into())),
    ))
}

fn is_in_code(file: &File, name: &str) -> bool {
    let is_comment = |offset: usize| file.outline().comments.iter().any(|comment| comment.contains(&offset));
    occurrences(file.text.as_str(), name).any(|offset| !is_comment(offset))
}
