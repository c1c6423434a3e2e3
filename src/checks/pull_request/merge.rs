//! The rule files as they are at the base branch's tip, and as they will be after the merge.

use std::collections::{BTreeMap, BTreeSet};

use crate::change::{FileSource, Oid, Repo};
use crate::checks::check_file::CheckFile;
use crate::checks::config::Config;
use crate::checks::discover::RuleSource;
use crate::checks::{Check, Origin, parse};
use crate::domain::{Problem, Result, SourceFile};

/// Check files by name, each with its contents or the reason why it cannot be read.
pub(super) type FilesByName = BTreeMap<String, Result<CheckFile>>;

/// The three commits of a merge.
pub(super) struct Commits<'a> {
    /// The base branch as it is now.
    pub tip: RuleSource<'a>,
    /// The merge base.
    pub fork: RuleSource<'a>,
    /// The pull request's last commit.
    pub head: RuleSource<'a>,
}

/// The check files of one tree, and the warnings from the search for them.
#[derive(Default)]
pub(super) struct RuleFiles {
    pub files: FilesByName,
    pub warnings: Vec<String>,
}

/// The check files at the base branch's tip, and as they will be after the merge.
pub(super) struct MergePreview {
    pub tip: RuleFiles,
    pub merged: RuleFiles,
}

/// A configuration file at the base branch's tip, and after the merge. `None` where there is none.
pub(super) struct MergedConfigFile {
    pub tip: Option<SourceFile>,
    pub merged: Option<SourceFile>,
}

impl<'a> Commits<'a> {
    pub fn new(repo: &'a Repo, tip: Oid, fork: Oid, head: Oid) -> Self {
        let source = |commit| RuleSource::new(FileSource::Commit(repo, commit), "", Origin::Team);
        Self { tip: source(tip), fork: source(fork), head: source(head) }
    }

    /// Reads the check files of `folders` at all three commits, and merges them.
    pub fn check_files(&self, folders: &BTreeSet<String>, config: &Config, size_limit: usize) -> Result<MergePreview> {
        let read = |source: &RuleSource<'_>| -> Result<RuleFiles> {
            let mut warnings = Vec::new();
            let files = FilesByName::from_iter(source.check_files(folders, config, size_limit, &mut warnings)?);
            Ok(RuleFiles { files, warnings })
        };
        let tip = read(&self.tip)?;
        let fork = read(&self.fork)?;
        let head = read(&self.head)?;
        let mut merged = RuleFiles::default();
        for name in BTreeSet::from_iter(tip.files.keys().chain(head.files.keys())) {
            let file = match [&tip, &fork, &head].map(|tree| tree.files.get(name)) {
                [tip, fork, head] if is_same(fork, head) => tip.cloned(),
                [Some(Ok(tip)), Some(Ok(fork)), Some(Ok(head))] => {
                    Some(Ok(CheckFile { source: merged_text(&tip.source, &fork.source, &head.source), ..head.clone() }))
                }
                [.., head] => head.cloned(),
            };
            if let Some(file) = file {
                merged.files.insert(name.clone(), file);
            }
        }
        let kept =
            tip.warnings.iter().filter(|warning| head.warnings.contains(warning) || !fork.warnings.contains(warning));
        let added =
            head.warnings.iter().filter(|warning| !fork.warnings.contains(warning) && !tip.warnings.contains(warning));
        merged.warnings = kept.chain(added).cloned().collect();
        Ok(MergePreview { tip, merged })
    }

    /// Reads the configuration file at `path` at all three commits, and merges it.
    pub fn config_file(&self, path: &str, warnings: &mut Vec<String>) -> Result<MergedConfigFile> {
        let tip = self.tip.config_file(path, warnings)?;
        let fork = self.fork.config_file(path, &mut Vec::new())?;
        let head = self.head.config_file(path, &mut Vec::new())?;
        let merged = if fork == head {
            tip.clone()
        } else if let (Some(tip), Some(fork), Some(head)) = (&tip, &fork, &head) {
            Some(merged_text(tip, fork, head))
        } else {
            head
        };
        Ok(MergedConfigFile { tip, merged })
    }
}

impl RuleFiles {
    /// The checks that load. Each file or check that does not adds to `errors`.
    pub fn parse(&self, warnings: &mut Vec<String>, errors: &mut Vec<Problem>) -> Vec<Check> {
        let mut checks = Vec::new();
        for (name, file) in &self.files {
            match file {
                Ok(file) => checks.extend(parse::parse_leniently(file, warnings, errors)),
                Err(problem) => errors.push(in_file(problem.clone(), name)),
            }
        }
        checks
    }
}

impl MergePreview {
    /// Whether the merge adds, changes or removes the file `name`.
    pub fn is_edited(&self, name: &str) -> bool {
        !is_same(self.tip.files.get(name), self.merged.files.get(name))
    }

    /// Whether the merge adds, changes or removes any check file.
    pub fn edits_any(&self) -> bool {
        self.tip.files.keys().chain(self.merged.files.keys()).any(|name| self.is_edited(name))
    }
}

/// Whether two versions of a file are equal, both missing, or unreadable for the same reason.
fn is_same(one: Option<&Result<CheckFile>>, other: Option<&Result<CheckFile>>) -> bool {
    match (one, other) {
        (Some(Ok(one)), Some(Ok(other))) => one == other,
        (Some(Err(one)), Some(Err(other))) => one.message == other.message,
        (one, other) => one.is_none() && other.is_none(),
    }
}

/// A three-way merge of one file. Where the two sides conflict, the head's lines are taken. GitHub does not merge that,
/// and the push that resolves it is reviewed anew.
fn merged_text(tip: &SourceFile, fork: &SourceFile, head: &SourceFile) -> SourceFile {
    if tip == fork {
        return head.clone();
    }
    let [fork_input, tip_input, head_input] = [fork, tip, head].map(|file| {
        let mut input = git2::MergeFileInput::new();
        input.content(file.text.as_bytes());
        input
    });
    let mut options = git2::MergeFileOptions::new();
    let merged = git2::merge_file(&fork_input, &tip_input, &head_input, Some(options.favor(git2::FileFavor::Theirs)));
    let text = merged.map_or_else(|_| head.text.clone(), |merged| crate::text::decode(merged.content()));
    SourceFile { name: head.name.clone(), text }
}

/// Gives an error with no place the first line of the file `name`, so that it still counts as that file's.
fn in_file(problem: Problem, name: &str) -> Problem {
    if problem.place.is_some() {
        return problem;
    }
    SourceFile { name: name.into(), text: String::new() }.problem(1, "", problem.message, problem.help)
}
