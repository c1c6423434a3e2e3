//! The files that a command runs among: the head's, or a copy of the base.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use crate::change::Repo;
use crate::checks::Check;
use crate::files;
use crate::text::{self, Lines};

pub(super) struct Checkout<'a> {
    repo: &'a Repo,
    /// With symlinks followed, as a shell names it.
    pub root: PathBuf,
    /// Files that count although git may not track them yet.
    changed: Vec<String>,
    largest_file: usize,
    is_base: bool,
    by_name: OnceCell<HashMap<String, Vec<String>>>,
    real_paths: RefCell<HashMap<String, Option<String>>>,
    texts: RefCell<HashMap<String, Option<Rc<Lines>>>>,
}

impl<'a> Checkout<'a> {
    pub fn new(repo: &'a Repo, changed: Vec<String>, largest_file: usize) -> Self {
        let root = files::real_path(repo.root()).unwrap_or_else(|_| repo.root().into());
        let (by_name, real_paths, texts) = Default::default();
        Self { repo, root, changed, largest_file, is_base: false, by_name, real_paths, texts }
    }

    /// A copy of the merge base.
    pub fn of_base(repo: &'a Repo, largest_file: usize) -> Self {
        Self { is_base: true, ..Self::new(repo, Vec::new(), largest_file) }
    }

    /// The folder that a check runs in here, from the root. It may have moved between the base and the head.
    pub fn folder_of<'c>(&self, check: &'c Check) -> &'c String {
        let earlier = check.territory.root_at_base();
        if self.is_base && self.root.join(earlier).is_dir() { earlier } else { &check.territory.root }
    }

    /// The repository's own file at this path, which is absolute or starts at the root.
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
        self.by_name().get(name_of(path)).map_or(&[], Vec::as_slice)
    }

    pub fn all_files(&self) -> impl Iterator<Item = &String> {
        self.by_name().values().flatten()
    }

    fn by_name(&self) -> &HashMap<String, Vec<String>> {
        self.by_name.get_or_init(|| {
            let mut paths = [self.repo.tracked(), self.changed.clone()].concat();
            paths.sort_unstable();
            paths.dedup();
            let mut by_name: HashMap<_, Vec<_>> = HashMap::new();
            paths.into_iter().for_each(|path| by_name.entry(name_of(&path).to_owned()).or_default().push(path));
            by_name
        })
    }

    /// `None` where the file is missing or too large.
    pub fn text(&self, path: &str) -> Option<Rc<Lines>> {
        self.texts
            .borrow_mut()
            .entry(path.into())
            .or_insert_with(|| self.read(path).map(Lines::new).map(Rc::new))
            .clone()
    }

    /// The same, with nothing kept.
    pub fn read(&self, path: &str) -> Option<String> {
        let file = self.root.join(self.file(path)?);
        file.metadata().ok().filter(|metadata| metadata.len() <= self.largest_file as u64)?;
        Some(text::decode(&std::fs::read(file).ok()?))
    }

    /// A command may have changed the files.
    pub fn forget_contents(&self) {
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
    pub fn unrooted(&self, text: &str) -> String {
        let without = |text: &str, root: &Path| text.replace(&*files::with_slashes(root).to_string_lossy(), "");
        without(&without(&files::slashed(text), &self.root), self.repo.root())
    }
}

fn name_of(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}
