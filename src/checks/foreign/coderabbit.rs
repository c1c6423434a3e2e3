//! `reviews.path_instructions` in `.coderabbit.yaml`.

use std::sync::Arc;

use super::{Format, each, existing, from_the_top};
use crate::checks::Check;
use crate::checks::discover::CheckFile;
use crate::domain::Result;
use crate::globs::{BadGlob, PathSet};
use crate::yaml;

pub(super) const FORMAT: Format = Format {
    name: "coderabbit",
    by_default: false,
    at_any_depth: false,
    find: |folder| Ok(each(existing(folder, &[".coderabbit.yaml", ".coderabbit.yml"])?.into_iter().take(1).collect())),
    parse,
};

fn parse(file: &CheckFile, _: &mut Vec<String>) -> Result<Vec<Check>> {
    let source = Arc::new(file.source.clone());
    let settings = yaml::documents(&source)?.into_iter().next().unwrap_or_default();
    let list = |key: &str| settings["reviews"][key].as_array().into_iter().flatten();
    let globs = |written: Vec<&str>, line: usize| {
        if let Some(extended) =
            written.iter().find(|glob| ["@(", "!(", "+(", "?(", "*("].iter().any(|group| glob.contains(group)))
        {
            return Err(source.problem(
                line,
                extended,
                format!("`{extended}` is an extended glob, which is not supported"),
                "write it with braces, as `*.{ts,tsx}`",
            ));
        }
        PathSet::new(written.into_iter().map(from_the_top).collect())
            .map_err(|bad| source.problem(line, &bad.glob, bad.message(), BadGlob::HELP))
    };
    // An exclusion wins wherever it stands.
    let mut filters: Vec<_> = list("path_filters").filter_map(|filter| filter.as_str()).collect();
    filters.sort_by_key(|filter| filter.starts_with('!'));
    let filters = globs(filters, source.line_holding("path_filters", 0))?;

    let (mut checks, mut line) = (Vec::new(), source.line_holding("path_instructions", 0));
    for entry in list("path_instructions") {
        let incomplete = || {
            source.problem(line, "", "an entry after this line lacks `path` or `instructions`", "give it both, as text")
        };
        let (path, text) = entry["path"].as_str().zip(entry["instructions"].as_str()).ok_or_else(incomplete)?;
        line = source.line_holding(path, line);
        let mut check =
            Check::new(file, &source, if path.contains(char::is_alphanumeric) { path } else { "all" }, line);
        (check.text, check.description) =
            (text.trim().into(), crate::text::squeeze(text.trim().split("\n\n").next().unwrap_or_default()));
        check.settings.paths = globs(vec![path], line)?;
        check.territory.limits.push((String::new(), filters.clone()));
        checks.push(check);
    }
    Ok(checks)
}
