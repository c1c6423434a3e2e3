//! V2 and V4: what uses a symbol has to be dealt with by the time that the symbol changes or goes.

use std::collections::HashSet;

use rayon::prelude::*;

use super::resolve::{self, Target, Use};
use super::scope::names_in_code;
use super::{Outcome, Walk};
use crate::domain::Priority;
use crate::plan::intent::{Breakage, Deed};
use crate::plan::source::{Defined, File, mentions};
use crate::syntax::{DefinitionKind, Family};
use crate::text::{self, code, static_regex};

/// Past this many files for one symbol, the rest are not looked at.
const MOST_FILES: usize = 10;

struct Edit<'a> {
    target: Target<'a>,
    line: u32,
    /// With none, the symbol goes.
    signature: Option<Breakage>,
    /// "removes `x`".
    deed: String,
    /// The file that it goes with, which stands for all its symbols.
    with_file: bool,
}

pub(super) fn check(walk: &Walk<'_>, step: usize, outcome: &mut Outcome) {
    module_declarations(walk, step, outcome);
    let mut raised = HashSet::new();
    for edit in edits(walk, step) {
        let (source, name) = (walk.ground.source, &edit.target.defined.definition.name);
        let companions = walk.companions(step);
        let sweeping = if edit.signature.is_some() { companions.clone() } else { walk.so_far(step).collect() };
        let is_meant = |other: usize| companions.contains(&other) || walk.scopes[other].mentions(name);
        if sweeping.iter().any(|&other| is_meant(other) && walk.scopes[other].sweeps(|text| mentions(text, name))) {
            continue;
        }
        let is_unnamed = |file: &usize| {
            walk.tree.path_after(*file, *walk.so_far(step).end()).is_some()
                && *file != edit.target.defined.file
                && !companions.iter().any(|&other| walk.scopes[other].files.contains(file))
        };
        let unnamed: Vec<_> = source.holding(name).into_iter().filter(is_unnamed).collect();
        let mut count = 0;
        for files in unnamed.chunks(64) {
            let uses: Vec<_> = files.par_iter().map(|&file| (file, edit.target.uses_in(source, file))).collect();
            for (file, uses) in uses {
                let key = (if edit.with_file { edit.deed.clone() } else { name.clone() }, file);
                if count < MOST_FILES && !raised.contains(&key) && judge(walk, step, &edit, file, uses, outcome) {
                    raised.insert(key);
                    count += 1;
                }
            }
            if count == MOST_FILES {
                break;
            }
        }
        if edit.signature.is_some() {
            left_to_later(walk, step, &edit, outcome);
        }
    }
}

fn edits<'a>(walk: &Walk<'a>, step: usize) -> Vec<Edit<'a>> {
    let (source, mut edits) = (walk.ground.source, Vec::new());
    for action in walk.actions[step].iter().filter(|action| !action.is_hedged) {
        let (symbol, signature, verb) = match &action.deed {
            Deed::ChangeSignature(symbol, breakage) => (symbol, Some(*breakage), "changes the signature of"),
            Deed::Remove(symbol) if !is_remade(walk, step, &symbol.name) => (symbol, None, "removes"),
            Deed::Rename(symbol) => (symbol, None, "renames"),
            Deed::DeleteFile(path) => {
                let files = (0..source.files.len()).filter(|&file| {
                    walk.tree.deleted_in(file) == Some(step) && source.files[file].path.contains(path.as_str())
                });
                for file in files {
                    let definitions = source.files[file].outline().definitions.iter();
                    for definition in definitions
                        .filter(|definition| definition.owner.is_none() && !is_remade(walk, step, &definition.name))
                    {
                        let is_used_elsewhere = source.holding(&definition.name).len() > 1;
                        let target = is_used_elsewhere.then(|| {
                            Target::among(
                                source,
                                Defined { file, definition },
                                source.definitions(&definition.name, None),
                            )
                        });
                        let deed = format!("deletes {}", code(&source.files[file].path));
                        edits.extend(target.map(|target| Edit {
                            target,
                            line: action.line,
                            signature: None,
                            deed,
                            with_file: true,
                        }));
                    }
                }
                continue;
            }
            _ => continue,
        };
        let Some(target) = resolve::target(walk, step, symbol, action) else { continue };
        let family = source.files[target.defined.file].family;
        let is_callable = target.defined.definition.kind != DefinitionKind::Field
            && (target.defined.definition.kind != DefinitionKind::Type || family != Some(Family::Rust));
        let is_optional =
            signature == Some(Breakage::UnlessOptional) && matches!(family, Some(Family::Script | Family::Python));
        if signature.is_none() || (is_callable && !is_optional) {
            let deed = format!(
                "{verb} {} ({})",
                symbol.written(),
                source.files[target.defined.file].place(target.defined.definition.span.start)
            );
            edits.push(Edit { target, line: action.line, signature, deed, with_file: false });
        }
    }
    edits
}

/// Whether the name lives on: moved, written anew, or kept as an alias.
fn is_remade(walk: &Walk<'_>, step: usize, name: &str) -> bool {
    let remade = regex::Regex::new(&format!(
        r"(?i:\b(?:move|add|create|define|implement|re-?export|keep))\w* (?:[\w-]+ ){{0,3}}`(?:\w+ )*{name}\b"
    ));
    let mut texts = walk
        .companions(step)
        .into_iter()
        .flat_map(|other| &walk.scopes[other].work)
        .filter(|text| mentions(text, name))
        .peekable();
    texts.peek().is_some() && remade.is_ok_and(|remade| texts.any(|text| remade.is_match(text)))
}

/// Raises the uses in one file that the step does not name. Returns whether there were any.
fn judge(
    walk: &Walk<'_>,
    step: usize,
    edit: &Edit<'_>,
    index: usize,
    mut uses: Vec<Use>,
    outcome: &mut Outcome,
) -> bool {
    let (file, definition) = (&walk.ground.source.files[index], edit.target.defined.definition);
    let name = &definition.name;
    let is_in_hand = |other: usize, found: &Use| {
        file.outline()
            .around(found.offset)
            .any(|around| around.name != *name && walk.scopes[other].works_on(&around.name, &file.path))
    };
    let (companions, so_far) = (walk.companions(step), walk.so_far(step));
    let in_hand: Vec<_> = if edit.signature.is_some() { companions.clone() } else { so_far.clone().collect() };
    let total = uses.len();
    uses.retain(|found| !in_hand.iter().any(|&other| is_in_hand(other, found)));
    // Whoever edits the callers in a file mends its import too, and an import does not mind a new signature.
    let minds_imports = edit.signature.is_none() && uses.len() == total;
    let is_constructed = |found: &Use| {
        definition.kind != DefinitionKind::Type || file.text.as_str()[found.offset + name.len()..].starts_with('(')
    };
    uses.retain(|found| (minds_imports || !found.is_import) && (edit.signature.is_none() || is_constructed(found)));
    uses.sort_by_key(|found| (!found.is_certain, found.is_import));
    let Some(first) = uses.first() else { return false };

    let places: Vec<_> = uses
        .iter()
        .filter(|found| found.is_certain == first.is_certain)
        .take(3)
        .map(|found| file.place(found.offset))
        .collect();
    let (step_name, places) = (walk.name(step), places.join(", "));
    let names_file = |other: &usize| {
        walk.scopes[*other].files.contains(&index) || uses.iter().any(|found| is_in_hand(*other, found))
    };
    let earlier: Vec<_> = so_far.clone().filter(names_file).collect();
    let is_dealt_with = edit.signature.is_none() && earlier.iter().any(|&other| walk.scopes[other].mentions(name));
    if is_dealt_with {
        return false;
    }
    if !first.is_certain || (edit.signature.is_none() && !earlier.is_empty()) {
        outcome.doubts.push((
            step,
            format!("{step_name} {}. That name also occurs at {places}, which it does not mention.", edit.deed),
        ));
        return false;
    }

    static_regex!(REWRITES, r"(?i)\b(?:rewrit|remov|delet|replac)");
    let may_be_gone = earlier.iter().any(|&other| {
        walk.scopes[other]
            .work
            .iter()
            .any(|text| REWRITES.is_match(text) && (mentions(text, name) || text.contains(&file.path)))
    });
    let plan = walk.ground.plan;
    let notes = plan.excerpt(&plan.steps[step].lines).lines().filter(|line| line.starts_with('>'));
    let is_admitted =
        notes.into_iter().any(|note| file.path.rsplit('/').next().is_some_and(|file_name| note.contains(file_name)));
    let priority = if edit.signature == Some(Breakage::Possible) || may_be_gone || is_admitted {
        Priority::Medium
    } else {
        Priority::High
    };

    let later =
        (so_far.end() + 1..plan.steps.len()).filter(names_file).min_by_key(|&other| !walk.scopes[other].mentions(name));
    let (rule, use_word) = if edit.signature.is_some() { ("V2", "call") } else { ("V4", "use") };
    let subject = if edit.with_file { format!("{use_word} of its {}", code(name)) } else { use_word.into() };
    let fault = match later {
        Some(later) => format!("is not touched until {}, so the build breaks in between", walk.name(later)),
        None => "belongs to no step".into(),
    };
    let message = format!("{rule}: {step_name} {}, but the {subject} at {places} {fault}.", edit.deed);
    outcome.raise(priority, edit.line, &["use", if edit.with_file { &edit.deed } else { name }, &file.path], message);
    true
}

/// A caller in a file that the step does name, which a later step says by name that it will bring in line.
fn left_to_later(walk: &Walk<'_>, step: usize, edit: &Edit<'_>, outcome: &mut Outcome) {
    static_regex!(
        CATCHES_UP,
        r"(?i)\b(?:update|fix|adjust|change)\b.*\b(?:calls?|callers?|call sites?|pass|new signature)\b"
    );
    let (source, name, companions) = (walk.ground.source, &edit.target.defined.definition.name, walk.companions(step));
    let changes_it = |other: &usize| {
        walk.actions[*other]
            .iter()
            .any(|action| matches!(&action.deed, Deed::ChangeSignature(symbol, _) if symbol.name == *name))
    };
    let later = (walk.so_far(step).end() + 1..walk.scopes.len()).take_while(|other| !changes_it(other));
    let tasks: Vec<_> = later
        .flat_map(|other| walk.scopes[other].work.iter().map(move |text| (other, text)))
        .filter(|(_, text)| mentions(text, name) && CATCHES_UP.is_match(text))
        .collect();
    let is_named = |file: &usize| {
        *file == edit.target.defined.file || companions.iter().any(|&other| walk.scopes[other].files.contains(file))
    };
    for index in source.holding(name).into_iter().filter(|file| !tasks.is_empty() && is_named(file)) {
        let file = &source.files[index];
        for found in edit.target.uses_in(source, index).iter().filter(|found| found.is_certain) {
            let Some(caller) = file.outline().around(found.offset).last().filter(|caller| caller.name != *name) else {
                continue;
            };
            let is_in_hand = companions.iter().any(|&other| walk.scopes[other].mentions(&caller.name));
            if let Some((later, _)) = tasks.iter().find(|(_, text)| !is_in_hand && names_in_code(text, &caller.name)) {
                let (place, later) = (file.place(found.offset), walk.name(*later));
                let message = format!(
                    "V2: {} {}, but the call at {place} is left to {later}, so the build breaks in between.",
                    walk.name(step),
                    edit.deed
                );
                let priority =
                    if edit.signature == Some(Breakage::Possible) { Priority::Medium } else { Priority::High };
                outcome.raise(priority, edit.line, &["use", name, &file.path], text::squeeze(&message));
            }
        }
    }
}

/// Rust names a module's file in its parent.
fn module_declarations(walk: &Walk<'_>, step: usize, outcome: &mut Outcome) {
    let (source, last) = (walk.ground.source, *walk.so_far(step).end());
    let line_of = |file: &File| {
        walk.actions[step]
            .iter()
            .find(|action| matches!(&action.deed, Deed::DeleteFile(path) if file.path.contains(path.as_str())))
    };
    for (_, gone) in source.files.iter().enumerate().filter(|(index, _)| walk.tree.deleted_in(*index) == Some(step)) {
        let Some((module, action)) =
            gone.path.strip_suffix("/mod.rs").or(gone.path.strip_suffix(".rs")).zip(line_of(gone))
        else {
            continue;
        };
        let (folder, name) = module.rsplit_once('/').unwrap_or(("", module));
        let is_replaced = [".rs", "/mod.rs"]
            .iter()
            .flat_map(|end| walk.tree.ever_named(&format!("{module}{end}")))
            .any(|file| walk.tree.path_after(file, last).is_some());
        for (index, parent) in
            source.holding(name).into_iter().map(|index| (index, &source.files[index])).filter(|_| !is_replaced)
        {
            let is_parent = parent
                .path
                .strip_prefix(folder)
                .is_some_and(|rest| ["mod.rs", "lib.rs", "main.rs", ".rs"].contains(&rest.trim_start_matches('/')));
            let is_in_hand = walk.so_far(step).any(|other| {
                walk.scopes[other].files.contains(&index)
                    || walk.scopes[other].work.iter().any(|text| text.contains(&format!("mod {name}")))
            });
            if let Some(offset) = parent
                .text
                .as_str()
                .find(&format!("mod {name};"))
                .filter(|_| is_parent && !is_in_hand && walk.tree.path_after(index, last).is_some())
            {
                let message = format!(
                    "V4: {} deletes {}, but not its declaration at {}.",
                    walk.name(step),
                    code(&gone.path),
                    parent.place(offset)
                );
                outcome.raise(Priority::High, action.line, &["module", &gone.path], message);
            }
        }
    }
}
