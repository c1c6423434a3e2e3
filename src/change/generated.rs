//! Tells which files nobody wrote: lock files, and what the base's `.gitattributes` marks.

use std::borrow::Cow;
use std::collections::HashMap;

use globset::{GlobBuilder, GlobMatcher};

use super::{Change, ChangedFile, Entry, FileSource};
use crate::domain::Result;
use crate::repo_path::RepoPath;
use crate::text;

/// The attributes that mark a file as not written by hand.
const ATTRIBUTES: [&str; 2] = ["linguist-generated", "linguist-vendored"];
/// The lock files whose names do not end in `.lock` or `.lockfile`.
const LOCK_FILES: [&str; 8] = [
    "package-lock.json",
    "npm-shrinkwrap.json",
    "pnpm-lock.yaml",
    "packages.lock.json",
    "go.sum",
    "go.work.sum",
    ".terraform.lock.hcl",
    "Package.resolved",
];

/// Tells generated and vendored files from the others, reading each `.gitattributes` once.
pub struct GeneratedFiles<'a> {
    base: Option<FileSource<'a>>,
    by_folder: HashMap<String, Vec<AttributeRule>>,
}

/// What one line of `.gitattributes` says of one attribute.
struct AttributeRule {
    glob: GlobMatcher,
    /// An index into `ATTRIBUTES`.
    attribute: usize,
    set: bool,
}

impl<'a> GeneratedFiles<'a> {
    /// Goes by the base's attributes, so that a change cannot excuse its own files.
    pub fn at_base_of(change: &Change<'a>) -> Self {
        let base = change.base.or_else(|| change.repo.commit_under(change.target));
        Self { base: base.map(|commit| FileSource::Commit(change.repo, commit)), by_folder: HashMap::new() }
    }

    /// Whether the file is generated under all its names: a rename into a generated folder excuses nothing.
    pub fn covers(&mut self, file: &ChangedFile) -> Result<bool> {
        file.names().try_fold(true, |all, name| Ok(all && self.includes(name)?))
    }

    /// The file as a reviewer sees it. One renamed out of the generated ones was never judged, so it counts as added.
    pub fn as_written<'f>(&mut self, file: Cow<'f, ChangedFile>) -> Result<Cow<'f, ChangedFile>> {
        let comes_out = file.old_path.is_some() && self.includes(file.base_path())? && !self.includes(&file.path)?;
        Ok(if comes_out { Cow::Owned(file.as_added()) } else { file })
    }

    /// Whether the path is a lock file's, or the last rule for one of the attributes sets it.
    fn includes(&mut self, path: &str) -> Result<bool> {
        if is_lock_file(path) {
            return Ok(true);
        }
        let path = RepoPath::new(path);
        let mut is_set = [false; ATTRIBUTES.len()];
        for (folder, rest) in path.ancestors() {
            for rule in self.rules_in(folder)?.iter().filter(|rule| rule.glob.is_match(rest)) {
                is_set[rule.attribute] = rule.set;
            }
        }
        Ok(is_set.contains(&true))
    }

    /// The rules of the `.gitattributes` in `folder`, which is empty or ends in `/`.
    fn rules_in(&mut self, folder: &str) -> Result<&[AttributeRule]> {
        if !self.by_folder.contains_key(folder) {
            let entry = self.base.as_ref().map(|base| base.get(&format!("{folder}.gitattributes"))).transpose()?;
            let rules_in = match entry {
                Some(Entry::File(bytes)) => text::decode(&bytes).lines().flat_map(parse_line).collect(),
                _ => Vec::new(),
            };
            self.by_folder.insert(folder.to_owned(), rules_in);
        }
        Ok(&self.by_folder[folder])
    }
}

/// Whether the path is that of a package manager's lock file.
pub fn is_lock_file(path: &str) -> bool {
    let path = RepoPath::new(path);
    let name = path.file_name();
    LOCK_FILES.contains(&name) || name.ends_with(".lock") || name.ends_with(".lockfile")
}

/// The rules that one line of `.gitattributes` gives for `ATTRIBUTES`.
fn parse_line(line: &str) -> Vec<AttributeRule> {
    let mut words = line.split_whitespace();
    let Some(pattern) = words.next().filter(|pattern| !pattern.starts_with('#')) else {
        return Vec::new();
    };
    let rooted =
        if pattern.contains('/') { pattern.trim_start_matches('/').to_owned() } else { format!("**/{pattern}") };
    let rule = |word: &str| {
        let (name, value) = word.split_once('=').unwrap_or((word, "true"));
        let attribute = ATTRIBUTES.iter().position(|known| *known == name.trim_start_matches(['-', '!']))?;
        let glob =
            GlobBuilder::new(&rooted).literal_separator(true).backslash_escape(true).build().ok()?.compile_matcher();
        Some(AttributeRule { glob, attribute, set: !name.starts_with(['-', '!']) && value != "false" })
    };
    words.filter_map(rule).collect()
}
