//! Finds the check files and configuration files of one source: the user's, the project's or an organisation's.

mod file_names;
mod folders;
mod misplaced;
mod search;

use std::collections::BTreeSet;

pub use folders::may_hold_rules;
pub(super) use folders::{folders_above, folders_with_rules, root_folder_only};

use super::check_file::{CheckFile, Origin};
use super::config::{Config, PROJECT_FILES, USER_FILES};
use super::foreign::{FORMATS, Format};
use super::parse;
use crate::change::{Entry, FileSource};
use crate::domain::{Problem, Result, SourceFile};
use crate::text;
use file_names::markdown_stem;
use search::FolderSearch;

/// The folder of check files.
const CHECKS_FOLDER: &str = ".claude/checks";
/// The folder of skills, each of which may hold a `CHECKS.md`.
const SKILLS_FOLDER: &str = ".claude/skills";

/// A tree of files that rules are read from: a commit, the working tree, or a folder outside the repository.
pub(super) struct RuleSource<'a> {
    tree: FileSource<'a>,
    /// Put before a path to name it for the user.
    prefix: String,
    pub origin: Origin,
}

/// The name of a check file, and the file or the reason why it could not be read.
pub(super) type FoundFile = (String, Result<CheckFile>);

impl<'a> RuleSource<'a> {
    /// The rules in `tree`. Messages put `prefix` before its paths.
    pub fn new(tree: FileSource<'a>, prefix: &str, origin: Origin) -> Self {
        Self { tree, prefix: prefix.into(), origin }
    }

    /// Its configuration files, in the order in which they apply.
    pub fn config_files(&self, warnings: &mut Vec<String>) -> Result<Vec<SourceFile>> {
        let paths = if self.origin == Origin::User { USER_FILES } else { PROJECT_FILES };
        paths.iter().filter_map(|path| self.config_file(path, warnings).transpose()).collect()
    }

    /// The configuration file at `path`, if there is one that can be read.
    pub fn config_file(&self, path: &str, warnings: &mut Vec<String>) -> Result<Option<SourceFile>> {
        match self.tree.get(path)? {
            Entry::File(bytes) => return Ok(Some(self.decode(path, &bytes))),
            Entry::Unreachable(why) => warnings.push(format!("{}{path} {why}, so it configures nothing", self.prefix)),
            Entry::Missing | Entry::Folder(_) => {}
        }
        Ok(None)
    }

    /// The check files of `folders`. Only a project has other tools' rules.
    pub fn check_files(
        &self,
        folders: &BTreeSet<String>,
        config: &Config,
        size_limit: usize,
        warnings: &mut Vec<String>,
    ) -> Result<Vec<FoundFile>> {
        let mut files = Vec::new();
        for root in folders {
            let search = FolderSearch { source: self, root, size_limit };
            let first = files.len();
            files.extend(search.own_files(warnings)?);
            if self.origin == Origin::Team {
                files.extend(foreign_files(&search, config, warnings));
            }
            let read: Vec<_> = files[first..].iter().map(|(name, _)| name.as_str()).collect();
            if let Err(problem) = search.warn_of_misplaced(&read, warnings) {
                warnings.push(problem.to_string());
            }
        }
        Ok(files)
    }

    /// The Markdown files that stand directly in its folder, less those that every repository has.
    pub fn top_level_files(&self, size_limit: usize, warnings: &mut Vec<String>) -> Result<Vec<FoundFile>> {
        const NOT_CHECKS: [&str; 7] =
            ["readme", "claude", "agents", "changelog", "contributing", "license", "security"];
        let search = FolderSearch { source: self, root: "", size_limit };
        let mut files = Vec::new();
        for name in self.tree.names_in("")? {
            if let Some(stem) = markdown_stem(&name).filter(|stem| !NOT_CHECKS.contains(&stem.to_lowercase().as_str()))
            {
                files.extend(search.own_file(&name, "checks", stem, warnings));
            }
        }
        Ok(files)
    }

    /// The formats that have rules in these folders.
    pub fn formats_in(&self, folders: &BTreeSet<String>) -> Vec<&'static Format> {
        let has_rules = |format: &&Format| {
            folders.iter().filter(|root| format.is_read_in(root)).any(|root| {
                let search = FolderSearch { source: self, root, size_limit: usize::MAX };
                (format.find)(&search).is_ok_and(|found| !found.is_empty())
            })
        };
        FORMATS.into_iter().filter(has_rules).collect()
    }

    /// Reads a text file of at most `size_limit` bytes. `None` where there is no such file.
    pub fn text_file(&self, path: &str, size_limit: usize) -> Result<Option<SourceFile>> {
        match self.tree.get(path)? {
            Entry::Missing | Entry::Folder(_) => Ok(None),
            Entry::Unreachable(why) => Err(self.unreachable_error(path, why)),
            Entry::File(bytes) if bytes.len() > size_limit => Err(Problem::new(
                format!("{}{path} is larger than {}", self.prefix, text::size(size_limit)),
                "split it, or raise `tiercel.limits.check-file` in CLAUDE.md",
            )),
            Entry::File(bytes) => {
                let source = self.decode(path, &bytes);
                match source.text.find('\0').map(|offset| source.line_at(offset)) {
                    Some(line) => Err(source.problem(line, "", "this check file is not text", "save it as UTF-8")),
                    None => Ok(Some(source)),
                }
            }
        }
    }

    /// A file's bytes as text, with `\n` for every kind of line break.
    fn decode(&self, path: &str, bytes: &[u8]) -> SourceFile {
        let text = text::with_plain_line_ends(&text::decode(bytes));
        SourceFile { name: format!("{}{path}", self.prefix), text }
    }

    /// The error for a path that cannot be followed, such as a symlink out of the tree.
    fn unreachable_error(&self, path: &str, why: &str) -> Problem {
        Problem::new(format!("{}{path} {why}", self.prefix), "put the files themselves there, or remove it")
    }
}

/// The files in those of the other tools' formats that `config` has Tiercel read.
fn foreign_files(search: &FolderSearch<'_>, config: &Config, warnings: &mut Vec<String>) -> Vec<FoundFile> {
    let mut files = Vec::new();
    for format in FORMATS.into_iter().filter(|format| config.policy.reads(format) && format.is_read_in(search.root)) {
        // Rules that nobody has asked Tiercel to read, and that block nothing, do not stop a review.
        let is_optional = format.by_default && !config.sets_a_tier();
        for (name, file) in search.foreign_files(format) {
            if is_optional && let Err(problem) = file.clone().and_then(|file| parse::parse(&file, &mut Vec::new())) {
                warnings.push(format!("{problem} (the file is left out)"));
            } else {
                files.push((name, file));
            }
        }
    }
    files
}
