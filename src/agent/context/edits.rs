//! Works out which definitions a diff adds, changes or removes.

use std::collections::{BTreeSet, HashMap};

use super::excerpt::signature_lines;
use crate::syntax::{Definition, DefinitionKind, Outline};
use crate::text::{self, Lines};

/// A definition that a change touches.
pub(super) struct Edit {
    /// As it is in the head, or was in the base if it is removed.
    pub definition: Definition,
    pub kind: EditKind,
}

/// What a change does to a definition.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum EditKind {
    Added,
    /// It keeps its signature.
    Body,
    Signature,
    /// It is gone from its file, or has another name now.
    Removed,
}

/// One side of a file's diff.
pub(super) struct Side<'a> {
    pub outline: &'a Outline,
    pub text: &'a Lines,
    /// The lines that the other side does not have.
    pub changed: &'a BTreeSet<u32>,
}

impl Edit {
    pub fn new(definition: &Definition, kind: EditKind) -> Self {
        Self { definition: definition.clone(), kind }
    }
}

/// The edits that turn `base` into `head`, each once.
pub(super) fn between(base: &Side<'_>, head: &Side<'_>) -> Vec<Edit> {
    let (in_base, in_head) = (by_name(base.outline), by_name(head.outline));
    let mut edits = Vec::new();
    let mut changed = touched(head.outline, head.text, head.changed);
    for old in touched(base.outline, base.text, base.changed) {
        match in_head.get(&key(old)) {
            None => edits.push(Edit::new(old, EditKind::Removed)),
            Some(_) if changed.iter().any(|known| key(known) == key(old)) => {}
            Some(overloads) => {
                let same = overloads.iter().find(|new| signature(new, head.text) == signature(old, base.text));
                changed.extend(same.or(overloads.first()));
            }
        }
    }
    for new in changed {
        let is_same = |old: &&Definition| signature(old, base.text) == signature(new, head.text);
        let kind = match in_base.get(&key(new)) {
            None => EditKind::Added,
            Some(overloads) if overloads.iter().any(is_same) => EditKind::Body,
            Some(_) => EditKind::Signature,
        };
        edits.push(Edit::new(new, kind));
    }
    edits
}

/// The definitions that hold one of `lines`. A line in a method does not count for the method's type.
pub(super) fn touched<'a>(outline: &'a Outline, text: &Lines, lines: &BTreeSet<u32>) -> Vec<&'a Definition> {
    let held_by = |definition: &Definition, lines: &BTreeSet<u32>| -> Vec<u32> {
        let span = text.lines_of(&definition.span);
        lines.range(span.start..=span.end).copied().collect()
    };
    let mut outside_functions: BTreeSet<_> =
        lines.iter().copied().filter(|&line| text.line(line).contains(char::is_alphanumeric)).collect();
    for function in outline.definitions.iter().filter(|definition| definition.kind == DefinitionKind::Function) {
        for line in held_by(function, lines) {
            outside_functions.remove(&line);
        }
    }
    let is_touched = |definition: &&Definition| {
        let lines = if definition.kind == DefinitionKind::Type { &outside_functions } else { lines };
        !held_by(definition, lines).is_empty()
    };
    outline.definitions.iter().filter(is_touched).collect()
}

/// What a definition is known by on both sides.
type Key<'a> = (Option<&'a str>, &'a str);

/// A definition's owner and name.
fn key(definition: &Definition) -> Key<'_> {
    (definition.owner.as_deref(), &definition.name)
}

/// A file's definitions by their keys, which overloads share.
fn by_name(outline: &Outline) -> HashMap<Key<'_>, Vec<&Definition>> {
    let mut definitions: HashMap<_, Vec<_>> = HashMap::new();
    for definition in &outline.definitions {
        definitions.entry(key(definition)).or_default().push(definition);
    }
    definitions
}

/// A definition's signature on one line.
fn signature(definition: &Definition, text: &Lines) -> String {
    text::collapse_whitespace(text.get(signature_lines(definition, text)))
}
