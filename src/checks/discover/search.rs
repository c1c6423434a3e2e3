//! Finds the check files of one folder.

use super::file_names::{markdown_stem, tier_mistake};
use super::{CHECKS_FOLDER, FoundFile, RuleSource, SKILLS_FOLDER};
use crate::change::Entry;
use crate::checks::check_file::{CheckFile, Origin};
use crate::checks::foreign::{self, Depth, Folder, Format, Location};
use crate::domain::{Keyword, Result, SourceFile, Tier};

/// How deeply a folder of another tool's rules is searched. Symlinks can make a folder endless.
const MAX_RULES_DEPTH: usize = 8;

/// One folder of a source, while it is searched. The paths that its methods take start from that folder.
pub(super) struct FolderSearch<'a> {
    pub source: &'a RuleSource<'a>,
    /// The folder, which is empty or ends in `/`.
    pub root: &'a str,
    pub size_limit: usize,
}

impl FolderSearch<'_> {
    /// What is at `path`.
    pub fn entry(&self, path: &str) -> Result<Entry> {
        self.source.tree.get(&format!("{}{path}", self.root))
    }

    /// The names in the folder at `path`.
    pub fn names_in(&self, path: &str) -> Result<Vec<String>> {
        self.source.tree.names_in(&format!("{}{path}", self.root))
    }

    /// `path` as messages name it.
    pub fn display_path(&self, path: &str) -> String {
        format!("{}{}{path}", self.source.prefix, self.root)
    }

    /// The check files in Tiercel's own format, under `.claude/checks` and `.claude/skills`.
    pub fn own_files(&self, warnings: &mut Vec<String>) -> Result<Vec<FoundFile>> {
        let mut files = Vec::new();
        if !self.root.is_empty() && matches!(self.entry(".claude")?, Entry::Missing) {
            return Ok(files);
        }
        for folder in [CHECKS_FOLDER, SKILLS_FOLDER] {
            let why = match self.entry(folder)? {
                Entry::Unreachable(why) => why,
                // As a symlink is checked out where git may not make one.
                Entry::File(_) if cfg!(windows) => "is a file, where a folder or a symlink to one belongs",
                _ => continue,
            };
            files.push((
                self.display_path(folder),
                Err(self.source.unreachable_error(&format!("{}{folder}", self.root), why)),
            ));
        }
        for name in self.names_in(CHECKS_FOLDER)? {
            if let Some(stem) = markdown_stem(&name) {
                files.extend(self.own_file(&format!("{CHECKS_FOLDER}/{name}"), "checks", stem, warnings));
            }
        }
        for skill in self.names_in(SKILLS_FOLDER)? {
            let folder = format!("{SKILLS_FOLDER}/{skill}");
            if let Entry::Unreachable(why) = self.entry(&folder)? {
                warnings.push(format!("{} {why}, so any checks in it do not run", self.display_path(&folder)));
            }
            for name in self.names_in(&folder)? {
                let is_checks =
                    |stem: &&str| stem.split('.').next().is_some_and(|word| word.eq_ignore_ascii_case("checks"));
                if let Some(stem) = markdown_stem(&name).filter(is_checks) {
                    files.extend(self.own_file(&format!("{folder}/{name}"), &skill, stem, warnings));
                }
            }
        }
        Ok(files)
    }

    /// Reads one check file in Tiercel's own format. `stem` is its name without the ending, and gives its tier.
    pub fn own_file(&self, path: &str, namespace: &str, stem: &str, warnings: &mut Vec<String>) -> Option<FoundFile> {
        if let Some(mistake) = tier_mistake(stem) {
            warnings.push(format!("{}: {mistake}", self.display_path(path)));
        }
        let (front, last_word) = stem.rsplit_once('.').unwrap_or((stem, stem));
        let (name, tier) = match Tier::from_word(last_word) {
            Some(tier) => (front, tier),
            None => (stem, Tier::Quality),
        };
        let text = self.read(path).transpose()?;
        let file = text.map(|text| self.check_file(text, namespace, name, tier, self.source.origin.clone()));
        Some((self.display_path(path), file))
    }

    /// The files of rules in another tool's `format`.
    pub fn foreign_files(&self, format: &'static Format) -> Vec<FoundFile> {
        let load = |Location { path, helpers }: &Location| {
            let Some(source) = self.read(path)? else { return Ok(None) };
            let name = foreign::name_of(path);
            let helpers = helpers.iter().filter_map(|helper| self.read(helper).transpose()).collect::<Result<_>>()?;
            Ok(Some(CheckFile {
                helpers,
                ..self.check_file(source, format.name, name, Tier::Quality, Origin::Foreign(format))
            }))
        };
        match (format.find)(self) {
            Ok(found) => found
                .iter()
                .filter_map(|location| Some((self.display_path(&location.path), load(location).transpose()?)))
                .collect(),
            Err(problem) => {
                let name =
                    problem.place.as_ref().map_or_else(|| self.display_path(format.name), |place| place.file.clone());
                vec![(name, Err(problem))]
            }
        }
    }

    /// A check file that applies to this folder, whose namespace starts with the folder's path.
    fn check_file(&self, source: SourceFile, namespace: &str, name: &str, tier: Tier, origin: Origin) -> CheckFile {
        let namespace = format!("{}{namespace}", self.root).replace('#', "-");
        CheckFile { name: name.into(), root: self.root.into(), ..CheckFile::new(source, &namespace, tier, origin) }
    }
}

impl Folder for FolderSearch<'_> {
    fn has(&self, path: &str) -> Result<bool> {
        Ok(matches!(self.entry(path)?, Entry::File(_)))
    }

    fn files(&self, path: &str, endings: &[&str], depth: Depth) -> Result<Vec<String>> {
        let max_depth = if depth == Depth::Recursive { MAX_RULES_DEPTH } else { 0 };
        let mut files = Vec::new();
        let mut pending = vec![(path.to_owned(), 0)];
        while let Some((folder, depth)) = pending.pop() {
            for name in self.names_in(&folder)?.iter().filter(|name| !name.starts_with('.')) {
                if endings.iter().any(|ending| name.to_lowercase().ends_with(ending)) {
                    files.push(format!("{folder}/{name}"));
                } else if depth < max_depth {
                    pending.push((format!("{folder}/{name}"), depth + 1));
                }
            }
        }
        files.sort();
        Ok(files)
    }

    fn read(&self, path: &str) -> Result<Option<SourceFile>> {
        self.source.text_file(&format!("{}{path}", self.root), self.size_limit)
    }
}
