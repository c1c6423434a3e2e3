//! Finds the check files and configuration files of one level: the user's, the project's or an organisation's.

mod misplaced;

use std::collections::BTreeSet;

use super::config::Config;
use super::foreign::{self, FORMATS, Folder, Format, Location};
use super::{Origin, Policy};
use crate::change::{Change, Entry, FileSource, Oid, Repo};
use crate::domain::{Keyword, Problem, Result, SourceFile, Tier};
use crate::text;

const CHECKS: &str = ".claude/checks";
const SKILLS: &str = ".claude/skills";
/// Symlinks can make a folder endless.
const DEEPEST_RULES: usize = 8;

#[derive(Clone, PartialEq)]
pub(super) struct CheckFile {
    pub source: SourceFile,
    pub namespace: String,
    pub tier: Tier,
    /// What its one check is called, if it has no headings.
    pub name: String,
    /// The folder that it holds for, which is empty or ends in `/`.
    pub root: String,
    pub origin: Origin,
    pub helpers: Vec<SourceFile>,
}

impl CheckFile {
    pub fn new(source: SourceFile, namespace: &str, tier: Tier, origin: Origin) -> Self {
        Self {
            source,
            namespace: namespace.into(),
            tier,
            name: namespace.into(),
            root: String::new(),
            origin,
            helpers: Vec::new(),
        }
    }

    pub fn starter() -> Self {
        Self::new(super::STARTER.clone(), "starter", Tier::Gate, Origin::BuiltIn)
    }
}

pub(super) struct Level<'a> {
    pub snapshot: FileSource<'a>,
    /// Put before a path to name it for the user.
    pub prefix: String,
    pub origin: Origin,
}

/// A file by name, or why it could not be read.
pub(super) type Found = (String, Result<CheckFile>);

/// The folders whose rules can bear on a change: those above its files. The root is always one.
pub(super) fn folders_above(
    change: &Change<'_>,
    policy: &Policy,
    more: impl IntoIterator<Item = String>,
) -> BTreeSet<String> {
    let paths = change.files.iter().flat_map(|file| file.names());
    let paths = paths.filter(|path| policy.exclude.as_ref().is_none_or(|excluded| !excluded.contains(path)));
    let above = |path: &'_ str| path.match_indices('/').map(|(slash, _)| path[..=slash].to_owned()).collect::<Vec<_>>();
    let is_ours = |folder: &String| !folder.split('/').any(|name| matches!(name, "node_modules" | ".claude"));
    paths.flat_map(|path| above(path)).filter(is_ours).chain(more).chain([String::new()]).collect()
}

/// The folders of a commit that may have rules of their own, found in one walk.
pub(super) fn folders_with_rules(repo: &Repo, commit: Oid, policy: &Policy) -> Result<BTreeSet<String>> {
    let mut folders = BTreeSet::new();
    repo.walk(commit, |path, is_folder| {
        let bare = path.trim_end_matches('/');
        let (folder, name) = bare.split_at(bare.rfind('/').map_or(0, |slash| slash + 1));
        let is_excluded =
            || policy.exclude.as_ref().is_some_and(|excluded| excluded.contains(&format!("{folder}file")));
        if (name == ".claude" || foreign::TOP_NAMES.contains(&name)) && !is_excluded() {
            folders.insert(folder.to_owned());
        }
        !is_folder || !matches!(name, "node_modules" | ".claude")
    })?;
    Ok(folders)
}

/// One folder of a level, while it is searched.
struct Search<'a> {
    level: &'a Level<'a>,
    root: &'a str,
    size_limit: usize,
}

impl Level<'_> {
    /// Those of `paths` that exist.
    pub fn config_files(&self, paths: &[&str], warnings: &mut Vec<String>) -> Result<Vec<SourceFile>> {
        let mut files = Vec::new();
        for path in paths {
            match self.snapshot.get(path)? {
                Entry::File(bytes) => files.push(self.source(path, &bytes)),
                Entry::Unreachable(why) => {
                    warnings.push(format!("{}{path} {why}, so it configures nothing", self.prefix))
                }
                Entry::Missing | Entry::Folder(_) => {}
            }
        }
        Ok(files)
    }

    /// Only a project has other tools' rules.
    pub fn check_files(
        &self,
        folders: &BTreeSet<String>,
        config: &Config,
        size_limit: usize,
        warnings: &mut Vec<String>,
    ) -> Result<Vec<Found>> {
        let mut files = Vec::new();
        for root in folders {
            let search = Search { level: self, root, size_limit };
            let first = files.len();
            files.extend(search.own_files(warnings)?);
            let is_wanted = |format: &&&Format| {
                (format.by_default || config.policy.imports.contains(format))
                    && (format.at_any_depth || root.is_empty())
            };
            for format in FORMATS.iter().filter(is_wanted).filter(|_| self.origin == Origin::Team) {
                // Rules that nobody has asked Tiercel to read, and that block nothing, do not stop a review.
                let is_unasked = format.by_default && !config.sets_a_tier();
                for (name, file) in search.foreign_files(format) {
                    let trial = || file.clone().and_then(|file| super::parse::parse(&file, &mut Vec::new())).err();
                    match is_unasked.then(trial).flatten() {
                        Some(problem) => warnings.push(format!("{problem} (the file is left out)")),
                        None => files.push((name, file)),
                    }
                }
            }
            let read: Vec<_> = files[first..].iter().map(|(name, _)| name.as_str()).collect();
            if let Err(problem) = search.warn_of_misplaced(&read, warnings) {
                warnings.push(problem.to_string());
            }
        }
        Ok(files)
    }

    /// The check files that stand directly in the level's folder.
    pub fn loose_files(&self, size_limit: usize, warnings: &mut Vec<String>) -> Result<Vec<Found>> {
        let search = Search { level: self, root: "", size_limit };
        let names = self.snapshot.names_in("")?;
        let is_rules = |stem: &&str| {
            !["readme", "claude", "agents", "changelog", "contributing", "license", "security"]
                .contains(&stem.to_lowercase().as_str())
        };
        let found = names
            .iter()
            .filter_map(|name| Some(search.own_file(name, "checks", markdown_stem(name).filter(is_rules)?, warnings)));
        Ok(found.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
    }

    /// The formats that have rules in these folders.
    pub fn formats_in(&self, folders: &BTreeSet<String>) -> Vec<&'static Format> {
        let has_rules = |format: &&Format| {
            let searches = folders.iter().filter(|root| format.at_any_depth || root.is_empty()).map(|root| Search {
                level: self,
                root,
                size_limit: usize::MAX,
            });
            searches.into_iter().any(|search| (format.find)(&search).is_ok_and(|found| !found.is_empty()))
        };
        FORMATS.into_iter().filter(has_rules).collect()
    }

    /// `None` where there is no such file.
    pub fn text_file(&self, path: &str, size_limit: usize) -> Result<Option<SourceFile>> {
        match self.snapshot.get(path)? {
            Entry::Missing | Entry::Folder(_) => Ok(None),
            Entry::Unreachable(why) => Err(self.unreachable(path, why)),
            Entry::File(bytes) if bytes.len() > size_limit => Err(Problem::new(
                format!("{}{path} is larger than {}", self.prefix, text::size(size_limit)),
                "split it, or raise `tiercel.limits.check-file` in CLAUDE.md",
            )),
            Entry::File(bytes) => {
                let source = self.source(path, &bytes);
                match source.text.find('\0').map(|offset| source.line_at(offset)) {
                    Some(line) => Err(source.problem(line, "", "this check file is not text", "save it as UTF-8")),
                    None => Ok(Some(source)),
                }
            }
        }
    }

    fn source(&self, path: &str, bytes: &[u8]) -> SourceFile {
        let text = text::decode(bytes).replace("\r\n", "\n").replace('\r', "\n");
        SourceFile { name: format!("{}{path}", self.prefix), text }
    }

    fn unreachable(&self, path: &str, why: &str) -> Problem {
        Problem::new(format!("{}{path} {why}", self.prefix), "put the files themselves there, or remove it")
    }
}

impl Search<'_> {
    fn entry(&self, path: &str) -> Result<Entry> {
        self.level.snapshot.get(&format!("{}{path}", self.root))
    }

    fn names_in(&self, path: &str) -> Result<Vec<String>> {
        self.level.snapshot.names_in(&format!("{}{path}", self.root))
    }

    fn shown(&self, path: &str) -> String {
        format!("{}{}{path}", self.level.prefix, self.root)
    }

    fn own_files(&self, warnings: &mut Vec<String>) -> Result<Vec<Found>> {
        let mut files = Vec::new();
        if !self.root.is_empty() && matches!(self.entry(".claude")?, Entry::Missing) {
            return Ok(files);
        }
        for folder in [CHECKS, SKILLS] {
            let why = match self.entry(folder)? {
                Entry::Unreachable(why) => why,
                // As a symlink is checked out where git may not make one.
                Entry::File(_) if cfg!(windows) => "is a file, where a folder or a symlink to one belongs",
                _ => continue,
            };
            files.push((self.shown(folder), Err(self.level.unreachable(&format!("{}{folder}", self.root), why))));
        }
        for name in self.names_in(CHECKS)? {
            if let Some(stem) = markdown_stem(&name) {
                files.extend(self.own_file(&format!("{CHECKS}/{name}"), "checks", stem, warnings)?);
            }
        }
        for skill in self.names_in(SKILLS)? {
            let folder = format!("{SKILLS}/{skill}");
            if let Entry::Unreachable(why) = self.entry(&folder)? {
                warnings.push(format!("{} {why}, so any checks in it do not run", self.shown(&folder)));
            }
            for name in self.names_in(&folder)? {
                let is_checks =
                    |stem: &&str| stem.split('.').next().is_some_and(|word| word.eq_ignore_ascii_case("checks"));
                if let Some(stem) = markdown_stem(&name).filter(is_checks) {
                    files.extend(self.own_file(&format!("{folder}/{name}"), &skill, stem, warnings)?);
                }
            }
        }
        Ok(files)
    }

    fn own_file(&self, path: &str, namespace: &str, stem: &str, warnings: &mut Vec<String>) -> Result<Option<Found>> {
        let (front, last_word) = stem.rsplit_once('.').unwrap_or((stem, stem));
        let tier = Tier::from_word(last_word);
        warnings.extend(misplaced::tier_slip(stem).map(|slip| format!("{}: {slip}", self.shown(path))));
        let name = if tier.is_some() { front } else { stem };
        let file =
            |source| self.check_file(source, namespace, name, tier.unwrap_or(Tier::Quality), self.level.origin.clone());
        Ok(self.read(path).transpose().map(|source| (self.shown(path), source.map(file))))
    }

    fn foreign_files(&self, format: &'static Format) -> Vec<Found> {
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
                .filter_map(|location| Some((self.shown(&location.path), load(location).transpose()?)))
                .collect(),
            Err(problem) => vec![(
                problem.place.as_ref().map_or_else(|| self.shown(format.name), |place| place.file.clone()),
                Err(problem),
            )],
        }
    }

    fn check_file(&self, source: SourceFile, namespace: &str, name: &str, tier: Tier, origin: Origin) -> CheckFile {
        let namespace = format!("{}{namespace}", self.root).replace('#', "-");
        CheckFile { name: name.into(), root: self.root.into(), ..CheckFile::new(source, &namespace, tier, origin) }
    }
}

impl Folder for Search<'_> {
    fn has(&self, path: &str) -> Result<bool> {
        Ok(matches!(self.entry(path)?, Entry::File(_)))
    }

    fn files(&self, path: &str, endings: &[&str], deep: bool) -> Result<Vec<String>> {
        let (mut files, mut pending) = (Vec::new(), vec![(path.to_owned(), 0)]);
        while let Some((folder, depth)) = pending.pop() {
            for name in self.names_in(&folder)?.iter().filter(|name| !name.starts_with('.')) {
                match endings.iter().any(|ending| name.to_lowercase().ends_with(ending)) {
                    true => files.push(format!("{folder}/{name}")),
                    false if deep && depth < DEEPEST_RULES => pending.push((format!("{folder}/{name}"), depth + 1)),
                    false => {}
                }
            }
        }
        files.sort();
        Ok(files)
    }

    fn read(&self, path: &str) -> Result<Option<SourceFile>> {
        self.level.text_file(&format!("{}{path}", self.root), self.size_limit)
    }
}

fn markdown_stem(name: &str) -> Option<&str> {
    // Editors and macOS leave `.#name.md` and `._name.md` beside the real file.
    let (stem, extension) = name.rsplit_once('.').filter(|_| !name.starts_with('.'))?;
    (extension.eq_ignore_ascii_case("md") || extension.eq_ignore_ascii_case("markdown")).then_some(stem)
}
