//! The rule files as they are at the base branch's tip, and as they will be after the merge.

use std::collections::{BTreeMap, BTreeSet};

use crate::change::{FileSource, Oid, Repo};
use crate::checks::Origin;
use crate::checks::config::Config;
use crate::checks::discover::{CheckFile, Level};
use crate::domain::{Result, SourceFile};

/// Each by its name, or why it cannot be read.
pub(super) type Files = BTreeMap<String, Result<CheckFile>>;

/// The three commits of a merge.
pub(super) struct Commits<'a> {
    /// The base branch as it is now.
    pub tip: Level<'a>,
    pub fork: Level<'a>,
    pub head: Level<'a>,
}

/// The check files of one tree, and the warnings from the search for them.
#[derive(Default)]
pub(super) struct Tree {
    pub files: Files,
    pub warnings: Vec<String>,
}

pub(super) struct Merge {
    pub tip: Tree,
    pub merged: Tree,
}

impl<'a> Commits<'a> {
    pub fn new(repo: &'a Repo, tip: Oid, fork: Oid, head: Oid) -> Self {
        let level =
            |commit| Level { snapshot: FileSource::Commit(repo, commit), prefix: String::new(), origin: Origin::Team };
        Self { tip: level(tip), fork: level(fork), head: level(head) }
    }

    pub fn check_files(&self, folders: &BTreeSet<String>, config: &Config, size_limit: usize) -> Result<Merge> {
        let read = |level: &Level<'_>| -> Result<Tree> {
            let mut warnings = Vec::new();
            let files = Files::from_iter(level.check_files(folders, config, size_limit, &mut warnings)?);
            Ok(Tree { files, warnings })
        };
        let (tip, fork, head) = (read(&self.tip)?, read(&self.fork)?, read(&self.head)?);
        let mut merged = Tree::default();
        for name in BTreeSet::from_iter(tip.files.keys().chain(head.files.keys())) {
            let file = match [&tip, &fork, &head].map(|tree| tree.files.get(name)) {
                [tip, fork, head] if is_same(fork, head) => tip.cloned(),
                [Some(Ok(tip)), Some(Ok(fork)), Some(Ok(head))] => {
                    Some(Ok(CheckFile { source: merged_text(&tip.source, &fork.source, &head.source), ..head.clone() }))
                }
                [.., head] => head.cloned(),
            };
            merged.files.extend(file.map(|file| (name.clone(), file)));
        }
        let kept =
            tip.warnings.iter().filter(|warning| head.warnings.contains(warning) || !fork.warnings.contains(warning));
        let added =
            head.warnings.iter().filter(|warning| !fork.warnings.contains(warning) && !tip.warnings.contains(warning));
        merged.warnings = kept.chain(added).cloned().collect();
        Ok(Merge { tip, merged })
    }

    /// A configuration file at the tip, and after the merge.
    pub fn config_file(&self, path: &str, warnings: &mut Vec<String>) -> Result<[Option<SourceFile>; 2]> {
        let read = |level: &Level<'_>, warnings: &mut Vec<String>| {
            level.config_files(&[path], warnings).map(|mut files| files.pop())
        };
        let (tip, fork, head) =
            (read(&self.tip, warnings)?, read(&self.fork, &mut Vec::new())?, read(&self.head, &mut Vec::new())?);
        let merged = match (&tip, &fork, &head) {
            _ if fork == head => tip.clone(),
            (Some(tip), Some(fork), Some(head)) => Some(merged_text(tip, fork, head)),
            _ => head,
        };
        Ok([tip, merged])
    }
}

impl Merge {
    pub fn is_edited(&self, name: &str) -> bool {
        !is_same(self.tip.files.get(name), self.merged.files.get(name))
    }

    pub fn edits_any(&self) -> bool {
        self.tip.files.keys().chain(self.merged.files.keys()).any(|name| self.is_edited(name))
    }
}

fn is_same(one: Option<&Result<CheckFile>>, other: Option<&Result<CheckFile>>) -> bool {
    match (one, other) {
        (Some(Ok(one)), Some(Ok(other))) => one == other,
        (Some(Err(one)), Some(Err(other))) => one.message == other.message,
        (one, other) => one.is_none() && other.is_none(),
    }
}

/// Where the two sides conflict, the head's lines are taken. GitHub does not merge that, and the push that resolves it
/// is reviewed anew.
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
