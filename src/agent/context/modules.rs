//! Ties that go through a module and not through a name: a default export, and the importers of a renamed file.

use super::excerpt::{self, code_lines};
use super::focus::Focus;
use super::piece::{Excerpt, Piece, decay};
use super::search::Search;
use crate::change::ChangedFile;
use crate::domain::LineRange;
use crate::symbols::{FileId, IndexedFile, default_import, module_name, names_module, words};
use crate::syntax::{self, Family};
use crate::text::static_regex;

/// The most files that are parsed for one module.
const MAX_FILES: usize = 12;
/// The most lines of a default export that are shown.
const MAX_EXPORT_LINES: u32 = 60;

/// The default exports that changed lines use.
pub(super) fn used_exports(search: &mut Search<'_>, focuses: &[Focus]) -> Vec<Piece> {
    let index = search.index;
    let mut pieces = Vec::new();
    for focus in focuses.iter().filter(|focus| focus.family == Family::Script) {
        let Some(user) = search.file_of(focus).map(|id| &index.files[id]) else { continue };
        let is_used = |name: &str| user.uses_of(name).any(|at| focus.changed.contains(&user.lines().line_at(at)));
        for (import, name) in user.imports().filter_map(|it| Some((it, default_import(it).filter(|it| is_used(it))?))) {
            let path =
                import.split(['"', '\'']).nth(1).filter(|path| path.starts_with(['.', '~']) || path.starts_with("@/"));
            let is_meant = |id: &FileId| {
                let file = &index.files[*id];
                file.family == user.family
                    && path.is_some_and(|path| module_name(path, user.family) == file.module_name())
            };
            let nearest = (0..index.files.len()).filter(is_meant).max_by_key(|&id| index.files[id].nearness(user));
            let mut files = [Vec::from_iter(nearest)];
            search.parse(&mut files);
            let Some((id, lines)) = files[0].first().and_then(|&id| Some((id, export_lines(&index.files[id])?))) else {
                continue;
            };
            let file = &index.files[id];
            let named = words(file.lines().line(lines.start)).last().filter(|_| lines.start == lines.end);
            let excerpt = match file.outline().definitions.iter().find(|it| Some(it.name.as_str()) == named) {
                Some(definition) => excerpt::of_definition(file, definition),
                None => Excerpt::new(code_lines(file, lines), vec![lines.start]),
            };
            pieces.push(Piece { file: id, excerpt, reason: format!("defines the `{name}` that is used"), score: 1.0 });
        }
    }
    pieces
}

/// The uses of each default export that the change edits.
pub(super) fn users_of_exports(search: &mut Search<'_>, focuses: &[Focus]) -> Vec<Piece> {
    let index = search.index;
    let mut pieces = Vec::new();
    for focus in focuses.iter().filter(|focus| focus.family == Family::Script) {
        let Some(home) = search.file_of(focus).map(|id| &index.files[id]) else { continue };
        if export_lines(home).is_none_or(|lines| focus.changed.range(lines.start..=lines.end).next().is_none()) {
            continue;
        }
        for (position, (id, import)) in importers(search, home.module_name(), focus.family).into_iter().enumerate() {
            let file = &index.files[id];
            let uses = default_import(import).into_iter().flat_map(|name| file.uses_of(name));
            pieces.extend(uses.filter(|at| !file.is_in_import(*at)).take(2).map(|at| Piece {
                file: id,
                excerpt: excerpt::of_place(file, file.lines().line_at(at)),
                reason: format!("may use what {} exports", focus.path),
                score: 0.7 * decay(position),
            }));
        }
    }
    pieces
}

/// The imports that still name a renamed file.
pub(super) fn stale_imports(search: &mut Search<'_>, files: &[ChangedFile]) -> Vec<Piece> {
    let mut pieces = Vec::new();
    for (old, family) in files.iter().filter_map(renamed_source).take(MAX_FILES) {
        for (position, (id, import)) in
            importers(search, module_name(old, Some(family)), family).into_iter().enumerate()
        {
            let text = search.index.files[id].lines();
            let line = text.line_at(text.as_str().find(import).unwrap_or(0));
            let (excerpt, reason) = (Excerpt::new(vec![line], Vec::new()), format!("may import the renamed {old}"));
            pieces.push(Piece { file: id, excerpt, reason, score: decay(position) });
        }
    }
    pieces
}

/// The old path of a renamed source file, and its family.
pub(super) fn renamed_source(file: &ChangedFile) -> Option<(&str, Family)> {
    let old = file.old_path.as_deref()?;
    Some((old, syntax::language_of(old).and_then(Family::of)?))
}

/// Some of the imports that name a module, each with its file.
fn importers<'a>(search: &mut Search<'a>, module: &str, family: Family) -> Vec<(FileId, &'a str)> {
    let index = search.index;
    let holders = index.files_with_word(module).into_iter().filter(|&id| index.files[id].family == Some(family));
    let may_import = |id: &FileId| {
        let is_import = |line: &str| ["import", "require", "from", "use "].iter().any(|word| line.contains(word));
        index.files[*id].text().lines().any(|line| line.contains(module) && is_import(line))
    };
    let mut files = [holders.filter(may_import).take(MAX_FILES).collect::<Vec<_>>()];
    search.parse(&mut files);
    let of_file =
        |&id: &FileId| index.files[id].imports().filter(|it| names_module(it, module)).map(move |it| (id, it));
    files[0].iter().flat_map(of_file).collect()
}

/// The lines of a module's `export default` or `module.exports =`, going by their indentation.
fn export_lines(file: &IndexedFile) -> Option<LineRange> {
    static_regex!(EXPORT, r"(?m)^(?:export default\b|module\.exports\s*=)");
    let text = file.lines();
    let start = text.line_at(EXPORT.find(file.text())?.start());
    let goes_on = |line: &u32| text.line(*line).starts_with([' ', '\t', '}', ')', ']']) || text.line(*line).is_empty();
    let rest = (start + 1..=text.count().min(start + MAX_EXPORT_LINES)).take_while(goes_on);
    Some(LineRange { start, end: rest.filter(|line| !text.line(*line).is_empty()).last().unwrap_or(start) })
}
