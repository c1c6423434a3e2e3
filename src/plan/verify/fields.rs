//! V3: where one type replaces another, every field that is read has to be there, or be derived.

use super::{Simulation, Verification, resolve};
use crate::domain::Priority;
use crate::plan::intent::{Action, Operation, Symbol};
use crate::symbols::{
    Confidence, DefinitionSite, FileId, IndexedFile, Qualifier, has_type, is_distinctive, mentions, words,
};
use crate::syntax::{self, DefinitionKind, Family, Outline};
use crate::text::{code, static_regex};

/// Checks each replacement of a type that the step orders.
pub(super) fn check(simulation: &Simulation<'_>, step: usize, verification: &mut Verification) {
    for action in &simulation.actions[step] {
        if let Operation::ReplaceType { old, new } = &action.operation {
            check_replacement(simulation, step, action, old, new, verification);
        }
    }
}

/// Reports each field of `old` that is read somewhere, that `new` lacks, and that the commit does not mention.
fn check_replacement(
    simulation: &Simulation<'_>,
    step: usize,
    action: &Action,
    old: &Symbol,
    new: &Symbol,
    verification: &mut Verification,
) {
    static_regex!(GETTER, r"^(?:get|is)([A-Z]\w*)$");
    let plan = simulation.input.plan;
    let site = resolve::definition_meant(simulation, step, old, None);
    let Some(site) = site.filter(|site| site.definition.kind == DefinitionKind::Type) else { return };
    // "In `a.rs`, replace …" concerns that file alone, unless that is where the type is defined.
    let stated = action.file.as_ref().map(|path| simulation.planned.ever_named(path));
    let only_in = stated.filter(|files| !files.contains(&site.file));
    let members = members_of(simulation, step, &new.name);

    for field in &simulation.input.source.files[site.file].outline().definitions {
        // Java's fields are read through getters.
        let is_getter = field.kind == DefinitionKind::Function
            && GETTER.is_match(&field.name)
            && simulation.input.source.files[site.file].path.ends_with(".java");
        if (field.kind != DefinitionKind::Field && !is_getter) || field.owner.as_ref() != Some(&old.name) {
            continue;
        }
        let property = GETTER.replace(&field.name, "$1");
        let is_it = |member: &String| *member == field.name || (is_getter && member.eq_ignore_ascii_case(&property));
        let is_kept = members.as_ref().is_some_and(|members| members.iter().any(is_it));
        let is_derived =
            |&other: &usize| words(plan.excerpt(&plan.steps[other].lines)).any(|word| is_it(&word.to_owned()));
        if is_kept || simulation.commit_group(step).iter().any(is_derived) {
            continue;
        }
        let Some((place, confidence)) = surest_read(simulation, step, site, &field.name, only_in.as_deref()) else {
            continue;
        };
        let facts = format!(
            "{} replaces {} with {}, but {place} reads {}",
            simulation.step_name(step),
            old.written(),
            new.written(),
            code(&field.name)
        );
        if confidence == Confidence::Certain && members.is_some() {
            let message =
                format!("V3: {facts}, which {} does not have and the step does not say how to derive.", new.written());
            verification.add_once(Priority::High, action.line, &["field", &old.name, &field.name], message);
        } else {
            verification.doubts.push((step, format!("{facts}, which may not be on the new type.")));
        }
    }
}

/// The members that a type has by this step, from the source, the plan's code and its tasks.
/// `None` if they are not all known.
fn members_of(simulation: &Simulation<'_>, step: usize, name: &str) -> Option<Vec<String>> {
    static_regex!(
        LISTS_FIELDS,
        r"(?i)\b(?:creat|defin|add|introduc|new)\w*\b.*\b(?:fields?|properties|attributes|with|holding|containing)\b.*`|\{.*\}"
    );
    static_regex!(
        LEAVES_OPEN,
        r"(?i)\b(?:same|all|existing|etc|other|remaining|plus|extends?|inherits?|wraps?|embeds?)\b|\.\.\.|…"
    );
    let source = simulation.input.source;
    let mut in_plan = Vec::new();
    for fence in simulation.input.plan.fences.iter().filter(|fence| mentions(&fence.text, name)) {
        let language = syntax::language_named(&fence.language);
        let Some(outline) = language.and_then(|language| Outline::of(&fence.text, language)) else { continue };
        if fence.text.contains("...") || fence.text.contains('…') {
            return None;
        }
        in_plan.push(outline);
    }
    let in_source = source.files_with_word(name).into_iter().map(|file| source.files[file].outline());

    let mut members = Vec::new();
    let mut is_defined = false;
    for definition in in_source.chain(&in_plan).flat_map(|outline| &outline.definitions) {
        if definition.name == name && definition.kind == DefinitionKind::Type {
            if definition.is_open {
                return None;
            }
            is_defined = true;
        }
        if definition.owner.as_deref() == Some(name) {
            members.push(definition.name.clone());
        }
    }
    let work = simulation.steps_through(step).into_iter().flat_map(|earlier| &simulation.scopes[earlier].work);
    for text in work.filter(|text| mentions(text, name)) {
        let lists_fields = !is_defined && LISTS_FIELDS.is_match(text) && !text.to_lowercase().contains("replac");
        if lists_fields || text.contains(&format!("{name} {{")) {
            if LEAVES_OPEN.is_match(text) {
                return None;
            }
            is_defined = true;
        }
        members.extend(words(text).map(str::to_owned));
    }
    is_defined.then_some(members)
}

/// Where a user of the type `owner` reads its field, and how sure it is that the value there is of that type.
fn surest_read(
    simulation: &Simulation<'_>,
    step: usize,
    owner: DefinitionSite<'_>,
    field: &str,
    only_in: Option<&[FileId]>,
) -> Option<(String, Confidence)> {
    let source = simulation.input.source;
    let type_name = &owner.definition.name;
    let mut reads = Vec::new();
    for id in source.files_with_word(field) {
        let file = &source.files[id];
        if only_in.is_none_or(|files| files.contains(&id))
            && file.family == source.files[owner.file].family
            && simulation.planned.path_after(id, step).is_some()
            && (file.has_word(type_name) || is_distinctive(field))
        {
            let read = |offset| Some((file.location(offset), read_at(file, offset, field, type_name)?));
            reads.extend(file.uses_of(field).filter_map(read));
        }
    }
    let (first_place, _) = reads.first()?;
    let is_of_this_type = |other: &DefinitionSite<'_>| other.definition.owner.as_ref().is_none_or(|it| it == type_name);
    if is_distinctive(field) && source.definitions(field).iter().all(is_of_this_type) {
        return Some((first_place.clone(), Confidence::Certain));
    }
    reads.into_iter().min_by_key(|(_, confidence)| *confidence)
}

/// How sure it is that the name at `offset` reads the field of this type. `None` if it is no read from outside it.
fn read_at(file: &IndexedFile, offset: usize, field: &str, type_name: &str) -> Option<Confidence> {
    let text = file.text();
    let around = || file.outline().around(offset);
    let after = text[offset + field.len()..].trim_start();
    let is_assigned = after.starts_with('=') && !after.starts_with("==");
    let is_method_call = after.starts_with('(') && file.family == Some(Family::Rust);
    let is_inside_type = around().any(|it| it.name == type_name || it.owner.as_deref() == Some(type_name));
    if is_assigned || is_method_call || is_inside_type {
        return None;
    }
    let receiver = Qualifier::before(text, offset).filter(|receiver| receiver.is_dotted)?;
    let function = around().filter(|it| it.kind == DefinitionKind::Function).last();
    let scope = function.map_or(text, |function| &text[function.span.clone()]);
    let is_declared_so = file.outline().type_of(receiver.word, offset) == Some(type_name);
    Some(Confidence::certain_if(is_declared_so || has_type(scope, receiver.word, type_name)))
}
