//! The files that a command runs among: the head's, or a copy of the base.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use crate::change::Repo;
use crate::checks::Check;
use crate::files;
use crate::repo_path::RepoPath;
use crate::text::{self, Lines};

/// The files on disk where a command runs, with caches for the look-ups that its output needs.
pub struct Checkout<'a> {
    repo: &'a Repo,
    /// The absolute path of the root, with symlinks followed, as a shell names it.
    pub root: PathBuf,
    /// Files that count although git may not track them yet.
    changed: Vec<String>,
    max_file_size: usize,
    is_base: bool,
    by_name: OnceCell<HashMap<String, Vec<String>>>,
    /// The cache of [`Self::file`].
    real_paths: RefCell<HashMap<String, Option<String>>>,
    /// The cache of [`Self::text`].
    texts: RefCell<HashMap<String, Option<Rc<Lines>>>>,
}

impl<'a> Checkout<'a> {
    /// The head's checkout. `changed` are the paths of the change.
    pub fn new(repo: &'a Repo, changed: Vec<String>, max_file_size: usize) -> Self {
        let root = files::real_path(repo.root()).unwrap_or_else(|_| repo.root().into());
        Self {
            repo,
            root,
            changed,
            max_file_size,
            is_base: false,
            by_name: OnceCell::new(),
            real_paths: RefCell::default(),
            texts: RefCell::default(),
        }
    }

    /// A copy of the merge base.
    pub fn of_base(repo: &'a Repo, max_file_size: usize) -> Self {
        Self { is_base: true, ..Self::new(repo, Vec::new(), max_file_size) }
    }

    /// The folder that a check runs in here, from the root. It may have moved between the base and the head.
    pub fn folder_of<'c>(&self, check: &'c Check) -> &'c String {
        let earlier = check.path_scope.root_at_base();
        if self.is_base && self.root.join(earlier).is_dir() { earlier } else { &check.path_scope.root }
    }

    /// Resolves a path, which is absolute or starts at the root, to one of the repository's own files.
    pub fn file(&self, path: &str) -> Option<String> {
        let find = || {
            // Resolving symlinks keeps a printed path from reaching a file outside the repository.
            let real = files::real_path_under(&self.root, path)?.to_string_lossy().into_owned();
            let is_own = !real.split('/').any(|part| part == ".git")
                && (!self.repo.ignores(&real) || self.named(&real).contains(&real));
            is_own.then_some(real)
        };
        self.real_paths.borrow_mut().entry(path.into()).or_insert_with(find).clone()
    }

    /// The files that have the same name as this one, in any folder.
    pub fn named(&self, path: &str) -> &[String] {
        self.by_name().get(RepoPath::new(path).file_name()).map_or(&[], Vec::as_slice)
    }

    /// Every tracked or changed file, in no order.
    pub fn all_files(&self) -> impl Iterator<Item = &String> {
        self.by_name().values().flatten()
    }

    /// The paths of those files by their names, listed on first use.
    fn by_name(&self) -> &HashMap<String, Vec<String>> {
        self.by_name.get_or_init(|| {
            let mut paths = [self.repo.tracked(), self.changed.clone()].concat();
            paths.sort_unstable();
            paths.dedup();
            let mut by_name: HashMap<_, Vec<_>> = HashMap::new();
            for path in paths {
                by_name.entry(RepoPath::new(&path).file_name().to_owned()).or_default().push(path);
            }
            by_name
        })
    }

    /// A file's lines, cached. `None` where it is missing or too large.
    pub fn text(&self, path: &str) -> Option<Rc<Lines>> {
        self.texts
            .borrow_mut()
            .entry(path.into())
            .or_insert_with(|| self.read(path).map(Lines::new).map(Rc::new))
            .clone()
    }

    /// A file's text, not cached. `None` where it is missing or too large.
    pub fn read(&self, path: &str) -> Option<String> {
        let file = self.root.join(self.file(path)?);
        file.metadata().ok().filter(|metadata| metadata.len() <= self.max_file_size as u64)?;
        Some(text::decode(&std::fs::read(file).ok()?))
    }

    /// Forgets the files' contents and paths, which a command may have changed.
    pub fn clear_cache(&self) {
        self.texts.take();
        self.real_paths.take();
    }

    /// A folder that a shell has named, from the root and ending in `/`. The root's own is empty.
    pub fn folder(&self, absolute: &str) -> Option<String> {
        let real = files::real_path(absolute).ok()?;
        let parts = real.strip_prefix(&self.root).ok()?.iter();
        Some(parts.map(|part| format!("{}/", part.to_string_lossy())).collect())
    }

    /// A text with the root taken out of its paths, so that the head's output and the base's compare.
    pub fn strip_root(&self, text: &str) -> String {
        let without = |text: &str, root: &Path| text.replace(&*files::with_slashes(root).to_string_lossy(), "");
        without(&without(&RepoPath::forward_slashes(text), &self.root), self.repo.root())
    }
}
