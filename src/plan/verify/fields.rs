//! V3: where one type replaces another, every field that is read has to be there, or be derived.

use super::resolve::{self, has_type, qualifier};
use super::{Outcome, Walk};
use crate::domain::Priority;
use crate::plan::intent::{Deed, is_distinctive};
use crate::plan::source::{Defined, mentions, occurrences, words};
use crate::syntax::{self, Definition, DefinitionKind, Family, Outline};
use crate::text::{code, static_regex};

pub(super) fn check(walk: &Walk<'_>, step: usize, outcome: &mut Outcome) {
    let (plan, source) = (walk.ground.plan, walk.ground.source);
    for action in &walk.actions[step] {
        let Deed::ReplaceType { old, new } = &action.deed else { continue };
        let anywhere = crate::plan::intent::Action { deed: Deed::Change(old.clone()), file: None, ..*action };
        let Some(target) = resolve::target(walk, step, old, &anywhere)
            .filter(|target| target.defined.definition.kind == DefinitionKind::Type)
        else {
            continue;
        };
        let home = &source.files[target.defined.file];
        // "In `a.rs`, replace …" concerns that file alone, unless that is where the type is defined.
        let stated = action
            .file
            .as_ref()
            .map(|path| walk.tree.ever_named(path))
            .filter(|files| !files.contains(&target.defined.file));
        let members = members_of(walk, step, &new.name);

        let fields = home
            .outline()
            .definitions
            .iter()
            .filter(|field| field.kind == DefinitionKind::Field && field.owner.as_ref() == Some(&old.name));
        for field in fields.filter(|field| members.as_ref().is_none_or(|members| !members.contains(&field.name))) {
            let is_derived = walk
                .companions(step)
                .iter()
                .any(|&other| mentions(plan.excerpt(&plan.steps[other].lines), &field.name));
            let Some((place, is_certain)) =
                first_read(walk, step, target.defined, field, stated.as_deref()).filter(|_| !is_derived)
            else {
                continue;
            };
            let facts = format!(
                "{} replaces {} with {}, but {place} reads {}",
                walk.name(step),
                old.written(),
                new.written(),
                code(&field.name)
            );
            if is_certain && members.is_some() {
                let message = format!(
                    "V3: {facts}, which {} does not have and the step does not say how to derive.",
                    new.written()
                );
                outcome.raise(Priority::High, action.line, &["field", &old.name, &field.name], message);
            } else {
                outcome.doubts.push((step, format!("{facts}, which may not be on the new type.")));
            }
        }
    }
}

/// The names that the new type has by this step, from the source, the plan's code and its tasks. `None` if they are not all known.
fn members_of(walk: &Walk<'_>, step: usize, name: &str) -> Option<Vec<String>> {
    static_regex!(
        LISTS_FIELDS,
        r"(?i)\b(?:creat|defin|add|introduc|new)\w*\b.*\b(?:fields?|properties|attributes|with|holding|containing)\b.*`|\{.*\}"
    );
    static_regex!(
        LEAVES_OPEN,
        r"(?i)\b(?:same|all|existing|etc|other|remaining|plus|extends?|inherits?|wraps?|embeds?)\b|\.\.\.|…"
    );
    let (plan, source) = (walk.ground.plan, walk.ground.source);
    let fenced = plan.fences.iter().filter(|fence| mentions(&fence.text, name));
    let fenced: Vec<_> = fenced
        .filter_map(|fence| Some((Outline::of(&fence.text, syntax::language_named(&fence.language)?)?, &fence.text)))
        .collect();
    let in_source = source
        .holding(name)
        .into_iter()
        .map(|file| &source.files[file])
        .filter(|file| file.family.is_some())
        .map(|file| file.outline());

    let (mut members, mut is_defined) = (Vec::new(), false);
    for definition in
        in_source.chain(fenced.iter().map(|(outline, _)| outline)).flat_map(|outline| &outline.definitions)
    {
        if definition.name == name && definition.kind == DefinitionKind::Type {
            is_defined = Some(true).filter(|_| !definition.is_open)?;
        }
        members.extend((definition.owner.as_deref() == Some(name)).then(|| definition.name.clone()));
    }
    if fenced.iter().any(|(_, text)| text.contains("...") || text.contains('…')) {
        return None;
    }
    for text in walk.so_far(step).flat_map(|earlier| &walk.scopes[earlier].work).filter(|text| mentions(text, name)) {
        if !is_defined && LISTS_FIELDS.is_match(text) && !text.to_lowercase().contains("replac")
            || text.contains(&format!("{name} {{"))
        {
            is_defined = Some(true).filter(|_| !LEAVES_OPEN.is_match(text))?;
        }
        members.extend(words(text).map(str::to_owned));
    }
    is_defined.then_some(members)
}

/// Where a user of the type reads the field, and whether the value there is known to be of that type.
fn first_read(
    walk: &Walk<'_>,
    step: usize,
    old: Defined<'_>,
    field: &Definition,
    within: Option<&[usize]>,
) -> Option<(String, bool)> {
    let (source, kind) = (walk.ground.source, &old.definition.name);
    let family = source.files[old.file].family;
    let is_only = || {
        source
            .definitions(&field.name, None)
            .iter()
            .all(|other| other.definition.owner.as_ref().is_none_or(|owner| owner == kind))
    };
    let mut reads = Vec::new();
    for index in
        source.holding(&field.name).into_iter().filter(|file| within.is_none_or(|within| within.contains(file)))
    {
        let file = &source.files[index];
        if file.family != family
            || walk.tree.path_after(index, step).is_none()
            || !(file.has_word(kind) || is_distinctive(&field.name))
        {
            continue;
        }
        let (text, outline) = (file.text.as_str(), file.outline());
        for offset in occurrences(text, &field.name)
            .filter(|offset| outline.names.binary_search_by_key(offset, |span| span.start).is_ok())
        {
            let after = text[offset + field.name.len()..].trim_start();
            let is_read = !(after.starts_with('=') && !after.starts_with("==")
                || after.starts_with('(') && family == Some(Family::Rust));
            let is_own =
                outline.around(offset).any(|around| around.name == *kind || around.owner.as_ref() == Some(kind));
            if let Some((receiver, true)) = qualifier(text, offset).filter(|_| is_read && !is_own) {
                let function = outline.around(offset).filter(|around| around.kind == DefinitionKind::Function).last();
                let is_typed = has_type(function.map_or(text, |function| &text[function.span.clone()]), receiver, kind);
                reads.push((file.place(offset), is_typed));
            }
        }
    }
    let is_only = !reads.is_empty() && is_distinctive(&field.name) && is_only();
    reads.into_iter().map(|(place, is_typed)| (place, is_typed || is_only)).min_by_key(|(_, is_certain)| !is_certain)
}
