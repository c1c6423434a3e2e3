//! More of a changed file: the rest of a long function, the imports in use, and the definitions around the change.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use super::edits::EditKind;
use super::excerpt::{self, code_lines};
use super::focus::Focus;
use super::piece::{Excerpt, Piece, decay};
use super::search::Search;
use crate::symbols::{FileId, IndexedFile};
use crate::syntax::{Definition, DefinitionKind};

/// The lines on each side of a change that the short form of its function has.
const WINDOW: u32 = 30;
/// The most definitions that are proposed from one file.
const MAX_NEIGHBOURS: usize = 60;

/// A piece for each changed function, of which the diff may show only a part.
pub(super) fn changed_functions(search: &Search<'_>, focuses: &[Focus]) -> Vec<Piece> {
    let mut pieces = Vec::new();
    for focus in focuses {
        let Some(id) = search.file_of(focus) else { continue };
        let file = &search.index.files[id];
        for edit in focus.edits.iter().filter(|edit| edit.kind != EditKind::Removed) {
            let Definition { name, kind, span, .. } = &edit.definition;
            let lines = file.lines().lines_of(span);
            let is_near =
                |line: &u32| focus.changed.range(line.saturating_sub(WINDOW)..=line + WINDOW).next().is_some();
            let (excerpt, score) = if *kind == DefinitionKind::Type {
                (excerpt::of_definition(file, &edit.definition), 0.5)
            } else {
                let whole = code_lines(file, lines);
                let short = whole.iter().copied().filter(is_near).collect();
                (Excerpt::new(whole, short), 2.5)
            };
            let reason = format!("is more of the changed `{name}`");
            pieces.push(Piece { file: id, excerpt, reason, score: score * focus.weight_at(lines.start) });
        }
    }
    pieces
}

/// Pieces for each changed file's imports and its other definitions.
pub(super) fn pieces(search: &Search<'_>, focuses: &[Focus]) -> Vec<Piece> {
    let mut pieces = Vec::new();
    for focus in focuses {
        let Some(id) = search.file_of(focus) else { continue };
        let file = &search.index.files[id];
        let on_changed =
            file.outline().names.iter().filter(|name| focus.changed.contains(&file.lines().line_at(name.start)));
        let removed = focus.removed_names.iter().map(String::as_str);
        let used = on_changed.map(|name| &file.text()[name.clone()]).chain(removed).collect();
        pieces.push(imports(id, file, focus, &used));
        pieces.extend(definitions(id, file, focus, &used));
    }
    pieces
}

/// The imports that bring in one of the `used` names.
fn imports(id: FileId, file: &IndexedFile, focus: &Focus, used: &BTreeSet<&str>) -> Piece {
    let relevant =
        file.outline().imports.iter().filter(|import| names_in(file, import).any(|name| used.contains(name)));
    let lines: BTreeSet<_> = relevant.flat_map(|import| code_lines(file, file.lines().lines_of(import))).collect();
    let excerpt = Excerpt::new(lines.into_iter().collect(), Vec::new());
    Piece { file: id, excerpt, reason: "imports what is used".into(), score: 0.3 * focus.weight_at(1) }
}

/// The file's other definitions. One counts for more the nearer it is, and the more of the `used` names it shares that
/// few others have: those are the state and the helpers that both depend on.
fn definitions(id: FileId, file: &IndexedFile, focus: &Focus, used: &BTreeSet<&str>) -> Vec<Piece> {
    let text = file.lines();
    let mut others: Vec<_> = file.outline().definitions.iter().filter(|it| it.kind != DefinitionKind::Type).collect();
    others.retain(|it| !code_lines(file, text.lines_of(&it.span)).iter().all(|line| focus.shown.contains(line)));
    others.sort_by_cached_key(|it| distance(focus, text.lines_of(&it.span).start, text.lines_of(&it.span).end));
    let shared_by = |it: &&Definition| names_in(file, &it.span).filter(|name| used.contains(name)).collect();
    let shared: Vec<BTreeSet<_>> = others.iter().map(shared_by).collect();
    let mut users: HashMap<&str, usize> = HashMap::new();
    for name in shared.iter().flatten() {
        *users.entry(name).or_default() += 1;
    }

    let mut scored = Vec::new();
    for (position, (definition, names)) in others.into_iter().zip(&shared).enumerate() {
        let likeness: f32 = names.iter().map(|name| 1.0 / (1 + users[name]) as f32).sum();
        let score = 0.04 + 0.2 * decay(position) + 0.7 * likeness / (likeness + 1.5);
        let rarest = names.iter().min_by_key(|name| (users[*name], usize::MAX - name.len()));
        scored.push((definition, rarest, score * focus.weight_at(text.line_at(definition.span.start))));
    }
    scored.sort_by(|one, other| other.2.total_cmp(&one.2));
    let piece = |(definition, rarest, score): (&Definition, Option<&&str>, f32)| {
        let reason = rarest.map_or("is in a changed file".into(), |name| format!("also uses `{name}`"));
        Piece { file: id, excerpt: excerpt::of_definition(file, definition), reason, score }
    };
    scored.into_iter().take(MAX_NEIGHBOURS).map(piece).collect()
}

/// How many lines lie between these and the nearest that the diff shows.
fn distance(focus: &Focus, start: u32, end: u32) -> u32 {
    let above = focus.shown.range(..=end).next_back().map(|line| start.saturating_sub(*line));
    let below = focus.shown.range(start..).next().map(|line| line.saturating_sub(end));
    above.into_iter().chain(below).min().unwrap_or(0)
}

/// The names that code uses within a span of bytes.
fn names_in<'a>(file: &'a IndexedFile, span: &Range<usize>) -> impl Iterator<Item = &'a str> + use<'a> {
    let names = &file.outline().names;
    let [first, last] = [span.start, span.end].map(|offset| names.partition_point(|name| name.start < offset));
    names[first..last].iter().map(|name| &file.text()[name.clone()])
}
