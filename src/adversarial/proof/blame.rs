//! Tells a mishap that the change is to blame for, such as an import that it breaks, from the script's own.

use std::path::Path;

use super::manifests::Manifest;
use super::mishap::{Kind, Mishap};
use crate::adversarial::Context;
use crate::change::{ChangedFile, TextChange};
use crate::domain::FileStatus;
use crate::repo_path::RepoPath;
use crate::syntax::{self, Language};

/// Holds mishaps against the change.
pub(super) struct Blame<'a> {
    pub context: &'a Context<'a>,
    pub manifests: &'a [Manifest],
}

impl Blame<'_> {
    /// Whether a mishap on the head is a fault of the change. When in doubt it is not.
    pub fn is_fault_of_change(&self, mishap: &Mishap) -> bool {
        let subject = mishap.subject.as_deref();
        let has_lost_file = subject.is_some_and(|subject| self.removes_file(subject));
        let has_lost_name = || subject.is_some_and(|subject| self.has_name(subject, removed_lines));
        let origin = mishap.file.as_deref().and_then(|file| self.project_file(file));
        match mishap.kind {
            Kind::Killed | Kind::NoTests => false,
            // A script of the project that is no longer executable.
            Kind::Denied => {
                subject.is_some_and(|subject| self.context.change.touches(subject.trim_start_matches("./")))
            }
            Kind::MissingFile => has_lost_file,
            // What the change newly calls from PATH may well be installed where it is meant to run.
            Kind::MissingProgram => {
                let is_project_path = subject.is_some_and(|it| it.contains('/') && !it.starts_with('/'));
                has_lost_file || (origin.is_some() && (is_project_path || has_lost_name()))
            }
            Kind::MissingModule => {
                let is_wrong_import = |(subject, origin)| !self.may_be_uninstalled(subject, origin);
                has_lost_file || subject.zip(origin).is_some_and(is_wrong_import)
            }
            Kind::Mistake => match origin {
                Some(origin) => !self.is_only_too_new_for_node(mishap, origin),
                None => has_lost_name(),
            },
        }
    }

    /// Whether a mishap on the base only means that the base lacks what the change adds.
    pub fn is_for_lack_of_change(&self, mishap: &Mishap) -> bool {
        let Some(subject) = &mishap.subject else { return false };
        let is_new = |file: &&ChangedFile| matches!(file.status(), FileStatus::Added | FileStatus::Renamed);
        let is_new_file = self.context.change.files.iter().filter(is_new).any(|file| names_file(subject, &file.path));
        is_new_file || (mishap.kind == Kind::Mistake && self.has_name(subject, added_lines))
    }

    /// The head's file that a printed path means. A tool may print it from a folder below the root.
    pub fn project_file(&self, printed: &str) -> Option<&str> {
        let change = self.context.change;
        let exact = change.tree().file(printed).ok().flatten().map(|file| file.path.as_str());
        let is_meant = |path: &&str| Path::new(printed).extension().is_some() && Path::new(path).ends_with(printed);
        exact.or_else(|| change.files.iter().map(|file| file.path.as_str()).find(is_meant))
    }

    /// Whether the change deletes or renames a file that `subject` names.
    fn removes_file(&self, subject: &str) -> bool {
        let is_gone = |file: &&ChangedFile| matches!(file.status(), FileStatus::Deleted | FileStatus::Renamed);
        self.context.change.files.iter().filter(is_gone).any(|file| names_file(subject, file.base_path()))
    }

    /// Whether the last name in `subject` is a word on these `lines` of some changed file.
    fn has_name(&self, subject: &str, lines: fn(&TextChange) -> Vec<&str>) -> bool {
        let Some(name) = words(subject).last() else { return false };
        let texts = self.context.change.files.iter().filter_map(|file| self.context.citations.text(&file.path).ok()?);
        texts.into_iter().any(|text| lines(&text).into_iter().flat_map(words).any(|word| word == name))
    }

    /// Whether a module that the file `origin` imports may be missing only here: it is a declared dependency, the
    /// change declares new ones, or a build makes it.
    fn may_be_uninstalled(&self, module: &str, origin: &str) -> bool {
        let change = self.context.change;
        if module.starts_with('.') || module.contains('/') {
            let beside = format!("./{}/{module}", RepoPath::new(origin).parent());
            // libgit2 takes any path with `.` or `..` in it for an ignored one.
            let is_ignored = |path| RepoPath::new(path).resolved().is_some_and(|path| change.repo.ignores(&path));
            if is_ignored(module) || is_ignored(&beside) {
                return true;
            }
        }
        let package = module.split(['.', '/']).next().unwrap_or_default();
        let files = change.tree().files().unwrap_or_default();
        let is_own = package.is_empty() || files.iter().any(|file| names_file(package, &file.path));
        let package = package.to_lowercase().replace('_', "-");
        let declares = |manifest: &Manifest| {
            change.touches(&manifest.path)
                || manifest.dependencies.iter().any(|name| name.to_lowercase().replace('_', "-").contains(&package))
        };
        !is_own && self.manifests.iter().any(declares)
    }

    /// Whether a syntax error only means that Node was given sound TypeScript or JSX.
    fn is_only_too_new_for_node(&self, mishap: &Mishap, origin: &str) -> bool {
        let is_compiled = matches!(syntax::language_of(origin), Some(Language::TypeScript | Language::Tsx));
        let text = self.context.citations.text(origin).ok().flatten();
        (is_compiled || origin.ends_with(".jsx"))
            && mishap.line.starts_with("SyntaxError")
            && !text.is_some_and(|text| syntax::is_broken_by(origin, "", text.new.as_str()))
    }
}

/// Whether a path or a module's name means this file, or a folder that holds it.
fn names_file(subject: &str, path: &str) -> bool {
    let parts = |name| str::split(name, ['/', '.']).filter(|part| !part.is_empty()).collect::<Vec<_>>();
    let (wanted, path) = (parts(subject), parts(path));
    !wanted.is_empty() && path.windows(wanted.len()).any(|window| window == wanted)
}

/// The names in a text.
fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|it: char| !it.is_alphanumeric() && it != '_' && it != '$').filter(|word| !word.is_empty())
}

/// The lines that a change removes from a file.
fn removed_lines(text: &TextChange) -> Vec<&str> {
    let numbers = text.hunks.iter().flat_map(|hunk| hunk.removed_range());
    numbers.map(|line| text.old.line(line)).collect()
}

/// The lines that it adds.
fn added_lines(text: &TextChange) -> Vec<&str> {
    text.added_lines().map(|line| text.new.line(line)).collect()
}
