//! The tool `references`.

use rayon::prelude::*;

use super::name::{NO_NAME, Name};
use super::{MAX_LINE_LENGTH, RepoTools, naming};
use crate::agent::context::{function_at, is_test_path};
use crate::domain::Result;
use crate::globs::PathSet;
use crate::symbols::{Confidence, FileId, IndexedFile, ReferenceFinder, occurrences};
use crate::text;

/// The most uses that are given.
const MAX_USES: usize = 60;
/// The most files that are parsed.
const MAX_FILES: usize = 120;
/// The most definitions that uses are traced to.
const MAX_DEFINITIONS: usize = 8;

/// A line of code that uses a name.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Use {
    link: Link,
    is_in_test: bool,
    file: FileId,
    line: u32,
}

/// What ties a use to the definitions. Syntax can mislead, so even the weakest is given.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Link {
    Traced(Confidence),
    NameOnly,
}

impl RepoTools<'_> {
    /// The uses of a name in the code at `paths`, the surest first.
    pub(super) fn references(&self, argument: &str, paths: &PathSet) -> Result<String> {
        let Some(name) = Name::of(argument) else { return Ok(NO_NAME.into()) };
        let index = self.symbols()?;
        let name = name.spelt_as_defined(index);
        // Ruby calls `status=` as `status = 1`.
        let word = name.word.trim_end_matches('=');
        let sites = self.meanings(index, &name, None).sites;
        let sites = &sites[..sites.len().min(MAX_DEFINITIONS)];
        let finders: Vec<_> = sites.iter().map(|site| ReferenceFinder::new(index, *site)).collect();

        let mut is_taken = vec![false; index.files.len()];
        let likely = finders.iter().flat_map(ReferenceFinder::candidate_files);
        let mut files: Vec<_> = likely.chain(index.files_with_word(word)).collect();
        files.retain(|&id| index.files[id].family.is_some() && paths.contains(&index.files[id].path));
        files.retain(|&id| !std::mem::replace(&mut is_taken[id], true));
        let unsearched = files.split_off(files.len().min(MAX_FILES)).len();
        let in_file = |&id: &FileId| uses_in(&index.files[id], id, word, &finders);
        let mut uses: Vec<_> = files.par_iter().flat_map_iter(in_file).collect();
        uses.sort();

        let place = |file: &IndexedFile, offset| format!("{}:{}", file.path, file.lines().line_at(offset));
        let defined: Vec<_> = sites.iter().map(|it| place(&index.files[it.file], it.definition.name_start)).collect();
        let mut rows = vec![naming("Defined at", &defined).unwrap_or("No definition was found.".into())];
        for group in uses[..uses.len().min(MAX_USES)].chunk_by(|one, other| one.link == other.link) {
            rows.push(group[0].link.heading(!sites.is_empty()).into());
            rows.extend(
                group
                    .chunk_by(|one, other| one.file == other.file)
                    .flat_map(|uses| self.use_rows(&index.files[uses[0].file], uses)),
            );
        }
        if uses.is_empty() {
            rows.push("No use was found in code. Implicit, dynamic and outside callers do not show.".into());
        }
        if uses.len() > MAX_USES || unsearched > 0 {
            rows.push(format!(
                "Left out: {}, and {} with the word. Narrow the call with `path`.",
                text::count(uses.len().saturating_sub(MAX_USES), "more use"),
                text::count(unsearched, "more file")
            ));
        }
        // A definition is no use, so its file is named only if the word is there again.
        let is_once = |id: &FileId| occurrences(index.files[*id].text(), word).count() == 1;
        let known = uses.iter().map(|it| it.file).chain(sites.iter().map(|it| it.file).filter(is_once));
        let known: Vec<_> = known.map(|id| index.files[id].path.as_str()).collect();
        rows.extend(naming("`search` finds the word also in", &self.others_with(index, word, paths, &known)));
        Ok(rows.join("\n"))
    }

    /// A row for each use in one file: its place, its function and its line.
    fn use_rows(&self, file: &IndexedFile, uses: &[Use]) -> Vec<String> {
        let masked = self.redactor.mask_for_model(file.lines());
        let row = |&Use { line, .. }: &Use| {
            let function = function_at(file.outline(), file.lines(), line);
            let function = function.map(|it| format!(" in `{}`", self.redactor.mask(&it.name))).unwrap_or_default();
            format!("{}:{line}{function}: {}", file.path, text::clip(masked.line(line).trim(), MAX_LINE_LENGTH))
        };
        uses.iter().map(row).collect()
    }
}

impl Link {
    /// What the uses with this link stand under.
    fn heading(self, is_defined: bool) -> &'static str {
        match self {
            Self::Traced(Confidence::Certain) => "Uses:",
            Self::Traced(Confidence::Possible) => "Possible uses:",
            Self::NameOnly if is_defined => "The same name, which may mean something else:",
            Self::NameOnly => "Uses of the name:",
        }
    }
}

/// The lines of a file that use `word`, or what one of `finders` looks for, each by its surest link.
fn uses_in(file: &IndexedFile, id: FileId, word: &str, finders: &[ReferenceFinder<'_>]) -> Vec<Use> {
    let traced = finders.iter().flat_map(|finder| finder.references_in(id));
    let traced = traced.map(|reference| (reference.offset, Link::Traced(reference.confidence)));
    let all = traced.chain(file.uses_of(word).map(|offset| (offset, Link::NameOnly)));
    let mut lines: Vec<_> = all.map(|(offset, link)| (file.lines().line_at(offset), link)).collect();
    lines.sort();
    lines.dedup_by_key(|(line, _)| *line);
    let is_in_test = is_test_path(&file.path);
    lines.into_iter().map(|(line, link)| Use { link, is_in_test, file: id, line }).collect()
}
