//! The tools `read` and `read_base`.

use super::{RepoTools, naming, row};
use crate::change::RepoTree;
use crate::domain::Result;
use crate::repo_path::RepoPath;
use crate::text::{self, static_regex};

/// The most lines that are given if no last one is named.
const DEFAULT_LINES: u32 = 200;
/// The most lines of a range.
const MAX_LINES: u32 = 400;

/// The lines that a call asks for.
struct Wanted {
    path: String,
    first: u32,
    last: Option<u32>,
}

impl RepoTools<'_> {
    /// The numbered lines of a file in the head.
    pub(super) fn read(&self, argument: &str) -> Result<String> {
        let tree = self.change.tree();
        let wanted = Wanted::of(argument, tree)?;
        let is_gone = tree.file(&wanted.path)?.is_none();
        match self.change.unfiltered().iter().find(|file| is_gone && file.base_path() == wanted.path) {
            Some(file) if file.old_path.is_some() => Ok(format!("The change renames it to {}.", file.path)),
            Some(_) => Ok("The change deletes it. `read_base` gives it.".into()),
            None => self.lines_of(tree, &wanted),
        }
    }

    /// The numbered lines of a file in the base. A renamed file is known by either name.
    pub(super) fn read_base(&self, argument: &str) -> Result<String> {
        let Some(base) = &self.base else { return Ok("This review has no base: every file counts as added.".into()) };
        let mut wanted = Wanted::of(argument, base)?;
        if base.file(&wanted.path)?.is_some() {
            return self.lines_of(base, &wanted);
        }
        let Some(changed) = self.change.file(&wanted.path) else { return self.lines_of(base, &wanted) };
        let Some(old_path) = &changed.old_path else { return Ok("The change adds it.".into()) };
        wanted.path.clone_from(old_path);
        Ok(format!("It was {old_path}.\n{}", self.lines_of(base, &wanted)?))
    }

    /// The wanted lines in a tree, or why there are none.
    fn lines_of(&self, tree: &RepoTree<'_>, wanted: &Wanted) -> Result<String> {
        let Some(file) = tree.file(&wanted.path)? else { return no_such_file(tree, &wanted.path) };
        let Some(source) = tree.read(file, self.file_limit)?.into_text() else {
            return Ok("That file is not text, or is too large.".into());
        };
        let masked = self.redactor.mask_for_model(source.lines());
        let Wanted { first, last, .. } = *wanted;
        if first > masked.count() {
            return Ok(format!("The file has {}.", text::count(masked.count() as usize, "line")));
        }
        let asked = last.unwrap_or(u32::MAX).min(masked.count());
        let given = asked.min(first + if last.is_some() { MAX_LINES } else { DEFAULT_LINES } - 1);
        let mut rows: Vec<_> = (first..=given).map(|line| row(&masked, line, ' ')).collect();
        if given < asked {
            rows.push(format!("The rest is {}:{}-{asked}.", wanted.path, given + 1));
        }
        Ok(rows.join("\n"))
    }
}

impl Wanted {
    /// Reads `PATH`, `PATH:FIRST` or `PATH:FIRST-LAST`, also as GitHub writes them. A file of `tree` is taken as it is.
    fn of(argument: &str, tree: &RepoTree<'_>) -> Result<Self> {
        static_regex!(RANGE, r"^(.+?)\s*[:#]\s*L?([0-9]+)(?:\s*(?:[-–,]|\.\.)\s*L?([0-9]+)?|:([0-9]+))?$");
        let whole = RepoPath::forward_slashes(RepoPath::normalize(argument.trim()).as_str());
        let is_file = tree.file(&whole)?.is_some();
        let Some(parts) = RANGE.captures(&whole).filter(|_| !is_file) else {
            return Ok(Self { path: whole, first: 1, last: None });
        };
        let number = |group| parts.get(group).map(|digits| digits.as_str().parse().unwrap_or(u32::MAX));
        let start = number(2).unwrap_or(1).max(1);
        // After a second colon, a smaller number is a column.
        let end = number(3).or(number(4).filter(|end| *end > start)).map(|end| end.max(1));
        Ok(Self { path: parts[1].into(), first: start.min(end.unwrap_or(start)), last: end.map(|end| end.max(start)) })
    }
}

/// Says that a file is not there, and which may have been meant.
fn no_such_file(tree: &RepoTree<'_>, path: &str) -> Result<String> {
    let paths = tree.files()?.iter().map(|file| file.path.as_str());
    let folder = format!("{}/", path.trim_end_matches('/'));
    if paths.clone().any(|other| other.starts_with(&folder)) {
        return Ok("That is a folder. `list` gives its files.".into());
    }
    let name = RepoPath::new(path).file_name();
    let namesakes: Vec<_> = paths.filter(|other| RepoPath::new(other).file_name() == name).collect();
    Ok(format!("There is no such file.{}", naming(" These have its name", &namesakes).unwrap_or_default()))
}
