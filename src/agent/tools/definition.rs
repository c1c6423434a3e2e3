//! The tool `definition`.

use super::name::{NO_NAME, Name};
use super::{MAX_LINE_LENGTH, RepoTools, naming, row};
use crate::agent::context::lines_of_definition;
use crate::domain::Result;
use crate::globs::PathSet;
use crate::symbols::{DefinitionSite, IndexedFile};
use crate::text;

/// The most definitions that are shown.
const MAX_SHOWN: usize = 6;
/// The rows after which no more are shown, and the most rows of one.
const MAX_ROWS: usize = 200;
/// The most others that get a line each.
const MAX_LISTED: usize = 30;

impl RepoTools<'_> {
    /// The likeliest definitions of a name, and the places of the others.
    pub(super) fn definition(&self, argument: &str, paths: &PathSet) -> Result<String> {
        let Some(name) = Name::of(argument) else { return Ok(NO_NAME.into()) };
        let index = self.symbols()?;
        let name = name.spelt_as_defined(index);
        let meanings = self.meanings(index, &name, Some(paths));
        let (mut rows, mut listed) = (Vec::new(), Vec::new());
        if meanings.sites.is_empty() {
            rows.push("No definition was found. It may be a dependency's, a local one, or made at run time.".into());
            rows.extend(naming("`search` finds the word in", &self.others_with(index, &name.word, paths, &[])));
        }
        if let Some(qualifier) = name.qualifier.filter(|_| meanings.ignores_qualifier) {
            rows.push(format!("None was found in `{qualifier}` itself. These have the name:"));
        }
        for (position, site) in meanings.sites.iter().enumerate().take(MAX_SHOWN + MAX_LISTED) {
            let file = &index.files[site.file];
            if position < MAX_SHOWN && rows.len() < MAX_ROWS {
                rows.extend(self.definition_rows(file, *site));
            } else {
                let line = file.lines().line_at(site.definition.name_start);
                let masked = self.redactor.mask_for_model(file.lines());
                listed.push(format!("{}:{line}: {}", file.path, text::clip(masked.line(line).trim(), MAX_LINE_LENGTH)));
            }
        }
        if !listed.is_empty() {
            rows.push(format!("Others:\n{}", listed.join("\n")));
        }
        if meanings.unparsed_files > 0 || meanings.sites.len() > MAX_SHOWN + MAX_LISTED {
            rows.push("There may be more. Narrow the call with its type's name, or with `path`.".into());
        }
        Ok(rows.join("\n"))
    }

    /// A definition under its place. Of a long type, the signatures.
    fn definition_rows(&self, file: &IndexedFile, site: DefinitionSite<'_>) -> Vec<String> {
        let masked = self.redactor.mask_for_model(file.lines());
        let span = file.lines().lines_of(&site.definition.span);
        let owner = site.definition.owner.as_ref().filter(|owner| !owner.is_empty());
        let owner = owner.map(|owner| format!(", in `{}`", self.redactor.mask(owner))).unwrap_or_default();
        let mut rows = vec![format!("{}:{}-{}{owner}", file.path, span.start, span.end)];
        let lines = lines_of_definition(file, site.definition, MAX_ROWS);
        for (line, next) in lines.iter().zip(lines.iter().skip(1).chain([&(span.end + 1)])) {
            rows.push(row(&masked, *line, ' '));
            rows.extend((line + 1 < *next).then(|| "...".into()));
        }
        rows
    }
}
