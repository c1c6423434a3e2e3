//! The methods that a changed one overrides or is overridden by, and the other implementations of the same method.

use rayon::prelude::*;

use super::edits::EditKind;
use super::excerpt;
use super::focus::Focus;
use super::piece::{Piece, decay};
use super::search::Search;
use super::test_code::is_test_path;
use crate::domain::LineRange;
use crate::repo_path::RepoPath;
use crate::symbols::{DefinitionSite, FileId, is_distinctive, words};
use crate::syntax::{Definition, DefinitionKind, Outline};
use crate::text::Lines;

/// The most methods whose siblings are looked for.
const MAX_METHODS: usize = 80;
/// The most siblings that are proposed for one method.
const MAX_SIBLINGS: usize = 4;

/// A piece for each other implementation of an edited function.
pub(super) fn pieces(search: &mut Search<'_>, focuses: &[Focus]) -> Vec<Piece> {
    let mut methods = Vec::new();
    for focus in focuses {
        let kept = focus.edits.iter().filter(|edit| edit.kind != EditKind::Removed).map(|edit| &edit.definition);
        let is_code = |it: &&Definition| focus.weight_at(focus.head.lines().line_at(it.span.start)) >= 1.0;
        methods.extend(kept.filter(|it| it.kind == DefinitionKind::Function).filter(is_code).map(|it| (focus, it)));
    }
    methods.truncate(MAX_METHODS);
    let definers = |&(focus, method): &(&Focus, &Definition)| {
        let relatives = type_names(method, focus.head.outline(), focus.head.lines());
        let mut files = search.files_with(&method.name, focus);
        files.retain(|&id| !is_test_path(&search.index.files[id].path));
        files.sort_by_cached_key(|&id| !relatives.iter().any(|name| search.index.files[id].has_word(name)));
        search.likely_definers(&method.name, &files)
    };
    let mut files: Vec<_> = methods.par_iter().map(definers).collect();
    search.parse(&mut files);
    methods.iter().zip(&files).flat_map(|(&(focus, method), files)| siblings_of(search, focus, method, files)).collect()
}

/// The closest of a method's namesakes in `files`.
fn siblings_of(search: &Search<'_>, focus: &Focus, method: &Definition, files: &[FileId]) -> Vec<Piece> {
    let piece = |site: DefinitionSite<'_>| {
        let (relation, score) = relation(search, focus, method, site)?;
        let excerpt = excerpt::of_definition(&search.index.files[site.file], site.definition);
        Some(Piece { file: site.file, excerpt, reason: format!("{relation} the changed `{}`", method.name), score })
    };
    let mut pieces: Vec<_> = search.definitions_in(files, &method.name).into_iter().filter_map(piece).collect();
    pieces.sort_by(|one, other| other.score.total_cmp(&one.score));
    pieces.truncate(MAX_SIBLINGS);
    for (position, piece) in pieces.iter_mut().enumerate() {
        piece.score *= decay(position);
    }
    pieces
}

/// What another definition is to a method of the same name, and its score. `None` if they share only the name.
fn relation(
    search: &Search<'_>,
    focus: &Focus,
    method: &Definition,
    other: DefinitionSite<'_>,
) -> Option<(&'static str, f32)> {
    let file = &search.index.files[other.file];
    let is_same_file = file.path == focus.path;
    if is_same_file && other.definition.span == method.span {
        return None;
    }
    let own_types = type_names(method, focus.head.outline(), focus.head.lines());
    let other_types = type_names(other.definition, file.outline(), file.lines());
    let names_owner = |types: &[&str], of: &Definition| of.owner.as_deref().is_some_and(|owner| types.contains(&owner));
    let is_constructor = method.is_constructor() || method.name == "new";
    let is_beside = RepoPath::new(&file.path).parent() == RepoPath::new(&focus.path).parent();
    if is_same_file && other.definition.owner == method.owner {
        Some(("is an overload of", 0.5))
    } else if names_owner(&own_types, other.definition) {
        Some(("is overridden by", 0.7))
    } else if names_owner(&other_types, method) {
        Some(("overrides", 0.6))
    } else if is_constructor {
        None
    } else if own_types.iter().any(|name| other_types.contains(name)) {
        Some(("is a sibling of", 0.35))
    } else {
        (is_beside || is_distinctive(&method.name)).then_some(("has the name of", 0.2))
    }
}

/// The types in the header of the class or `impl` block that holds a method: its own, and those that it extends.
fn type_names<'a>(method: &Definition, outline: &Outline, text: &'a Lines) -> Vec<&'a str> {
    let Some(owner) = &method.owner else { return Vec::new() };
    let class =
        outline.around(method.span.start).filter(|it| it.kind == DefinitionKind::Type && it.name == *owner).last();
    let is_impl = |line: &u32| text.line(*line).trim_start().starts_with("impl");
    let first = match class {
        Some(class) => Some(excerpt::signature_lines(class, text).start),
        None => (1..text.line_at(method.span.start)).rev().find(is_impl),
    };
    let Some(first) = first else { return Vec::new() };
    // A long header goes on in the next lines.
    let goes_on = |line: &u32| {
        let next = text.line(*line).trim_start();
        text.line(line - 1).ends_with([',', '('])
            || ["extends ", "implements ", ":", ")"].iter().any(|it| next.starts_with(it))
    };
    let last = (first + 1..=text.count()).take_while(goes_on).last().unwrap_or(first);
    let header = text.get(LineRange { start: first, end: last });
    words(header).filter(|word| word.len() > 1 && word.starts_with(char::is_uppercase)).collect()
}
