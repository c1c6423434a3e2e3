//! Finds the check files and configuration files of one level: the user's or the project's.

use crate::change::{Entry, Snapshot};
use crate::domain::{Keyword, Problem, Result, SourceFile, Tier};
use crate::text;

const CHECKS: &str = ".claude/checks";
const SKILLS: &str = ".claude/skills";

#[derive(Clone, PartialEq, Eq)]
pub(super) struct CheckFile {
    pub source: SourceFile,
    pub namespace: String,
    pub tier: Tier,
    /// What its one check is called, if it has no headings.
    pub name: String,
}

impl CheckFile {
    pub fn starter() -> Self {
        Self { source: super::STARTER.clone(), namespace: "starter".into(), tier: Tier::Gate, name: "starter".into() }
    }
}

pub(super) struct Level<'a> {
    pub snapshot: Snapshot<'a>,
    /// Put before a path to name it for the user.
    pub prefix: &'static str,
}

/// A file by name, or why it could not be read.
pub(super) type Found<T> = (String, Result<T>);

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

    pub fn check_files(&self, size_limit: usize, warnings: &mut Vec<String>) -> Result<Vec<Found<CheckFile>>> {
        let mut files = Vec::new();
        for folder in [CHECKS, SKILLS] {
            if let Entry::Unreachable(why) = self.snapshot.get(folder)? {
                files.push((format!("{}{folder}", self.prefix), Err(self.unreachable(folder, why))));
            }
        }
        for name in self.snapshot.names_in(CHECKS)? {
            let path = format!("{CHECKS}/{name}");
            match markdown_stem(&name) {
                Some(stem) => files.extend(self.check_file(&path, "checks", stem, size_limit, warnings)?),
                None if self.snapshot.names_in(&path)?.iter().any(|name| markdown_stem(name).is_some()) => {
                    warnings.push(format!(
                        "{}{path}/ is not searched; move its check files up into {CHECKS}/",
                        self.prefix
                    ));
                }
                None => {}
            }
        }
        for skill in self.snapshot.names_in(SKILLS)? {
            let folder = format!("{SKILLS}/{skill}");
            if let Entry::Unreachable(why) = self.snapshot.get(&folder)? {
                warnings.push(format!("{}{folder} {why}, so any checks in it do not run", self.prefix));
            }
            for name in self.snapshot.names_in(&folder)? {
                let is_checks =
                    |stem: &&str| stem.split('.').next().is_some_and(|word| word.eq_ignore_ascii_case("checks"));
                if let Some(stem) = markdown_stem(&name).filter(is_checks) {
                    files.extend(self.check_file(&format!("{folder}/{name}"), &skill, stem, size_limit, warnings)?);
                }
            }
        }
        Ok(files)
    }

    fn check_file(
        &self,
        path: &str,
        namespace: &str,
        stem: &str,
        size_limit: usize,
        warnings: &mut Vec<String>,
    ) -> Result<Option<Found<CheckFile>>> {
        let shown = format!("{}{path}", self.prefix);
        let (front, last_word) = stem.rsplit_once('.').unwrap_or((stem, stem));
        let tier = Tier::from_word(last_word);
        if tier.is_none()
            && front != stem
            && let Some(meant) = text::nearest(last_word, Tier::ALL.map(Tier::word))
        {
            warnings.push(format!(
                "{shown}: `{last_word}` is no tier, so its checks are `quality`; did you mean `{meant}`?"
            ));
        }
        let read = match self.snapshot.get(path)? {
            Entry::Missing | Entry::Folder(_) => return Ok(None),
            Entry::Unreachable(why) => Err(self.unreachable(path, why)),
            Entry::File(bytes) if bytes.len() > size_limit => Err(Problem::new(
                format!("{shown} is larger than {}", text::size(size_limit)),
                "split it, or raise `tiercel.limits.check-file` in CLAUDE.md",
            )),
            Entry::File(bytes) => {
                let source = self.source(path, &bytes);
                match source.text.find('\0') {
                    Some(offset) => {
                        let line = source.text[..offset].matches('\n').count() + 1;
                        Err(source.problem(line, "", "this check file is not text", "save it as UTF-8"))
                    }
                    None => Ok(CheckFile {
                        source,
                        namespace: namespace.replace('#', "-"),
                        tier: tier.unwrap_or(Tier::Quality),
                        name: if tier.is_some() { front } else { stem }.to_owned(),
                    }),
                }
            }
        };
        Ok(Some((shown, read)))
    }

    fn source(&self, path: &str, bytes: &[u8]) -> SourceFile {
        let text = text::decode(bytes).replace("\r\n", "\n").replace('\r', "\n");
        SourceFile { name: format!("{}{path}", self.prefix), text }
    }

    fn unreachable(&self, path: &str, why: &str) -> Problem {
        Problem::new(format!("{}{path} {why}", self.prefix), "put the files themselves there, or remove it")
    }
}

fn markdown_stem(name: &str) -> Option<&str> {
    // Editors and macOS leave `.#name.md` and `._name.md` beside the real file.
    let (stem, extension) = name.rsplit_once('.').filter(|_| !name.starts_with('.'))?;
    extension.eq_ignore_ascii_case("md").then_some(stem)
}
