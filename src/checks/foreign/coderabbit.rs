//! `reviews.path_instructions` in `.coderabbit.yaml`.

use std::sync::Arc;

use super::{Format, existing, translate_glob, without_helpers};
use crate::checks::Check;
use crate::checks::check_file::CheckFile;
use crate::domain::{Result, SourceFile};
use crate::globs::{BadGlob, PathSet};
use crate::yaml;

/// Each entry of `path_instructions` is one judgment check.
pub(super) const FORMAT: Format = Format {
    name: "coderabbit",
    by_default: false,
    at_any_depth: false,
    find: |folder| {
        Ok(without_helpers(existing(folder, &[".coderabbit.yaml", ".coderabbit.yml"])?.into_iter().take(1).collect()))
    },
    parse,
};

/// Makes a check of each entry, limited by the file's `path_filters`.
fn parse(file: &CheckFile, _: &mut Vec<String>) -> Result<Vec<Check>> {
    let source = Arc::new(file.source.clone());
    let settings = yaml::documents(&source)?.into_iter().next().unwrap_or_default();
    let list = |key: &str| settings["reviews"][key].as_array().into_iter().flatten();
    // An exclusion wins wherever it stands.
    let mut filters: Vec<_> = list("path_filters").filter_map(|filter| filter.as_str()).collect();
    filters.sort_by_key(|filter| filter.starts_with('!'));
    let filters = path_set(&source, filters, source.line_holding("path_filters", 0))?;

    let mut checks = Vec::new();
    let mut line = source.line_holding("path_instructions", 0);
    for entry in list("path_instructions") {
        let incomplete = || {
            source.problem(line, "", "an entry after this line lacks `path` or `instructions`", "give it both, as text")
        };
        let (path, text) = entry["path"].as_str().zip(entry["instructions"].as_str()).ok_or_else(incomplete)?;
        line = source.line_holding(path, line);
        let mut check =
            Check::new(file, &source, if path.contains(char::is_alphanumeric) { path } else { "all" }, line);
        check.text = text.trim().into();
        check.description = crate::text::collapse_whitespace(text.trim().split("\n\n").next().unwrap_or_default());
        check.settings.paths = path_set(&source, vec![path], line)?;
        check.path_scope.limits.push((String::new(), filters.clone()));
        checks.push(check);
    }
    Ok(checks)
}

/// Compiles the globs that are `written` on `line`.
fn path_set(source: &SourceFile, written: Vec<&str>, line: usize) -> Result<PathSet> {
    let is_extended = |glob: &&&str| ["@(", "!(", "+(", "?(", "*("].iter().any(|group| glob.contains(group));
    if let Some(extended) = written.iter().find(is_extended) {
        let message = format!("`{extended}` is an extended glob, which is not supported");
        return Err(source.problem(line, extended, message, "write it with braces, as `*.{ts,tsx}`"));
    }
    PathSet::new(written.into_iter().map(translate_glob).collect())
        .map_err(|bad| source.problem(line, &bad.glob, bad.message(), BadGlob::HELP))
}
