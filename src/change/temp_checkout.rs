//! A throwaway copy of a change, for programs that must not come near the real repository or its credentials.

use std::collections::{BTreeMap, HashMap};
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use git2::build::CheckoutBuilder;
use git2::{DiffOptions, Index, IndexEntry, IndexTime, Oid, Repository, RepositoryInitOptions, Signature, Time};
use tempfile::TempDir;

use super::{Change, FileKind, FileVersion, Target, diff, reports, stored};
use crate::domain::{Problem, Result, WrittenFile};
use crate::{files, text};

/// How many of the files that a program wrote are reported.
const MOST_WRITTEN_FILES: usize = 50;
/// How many bytes of each are read.
const LARGEST_WRITTEN_FILE: u64 = 100_000;

/// The code before a change, or after it.
#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    Base,
    Head,
}

/// A repository of two commits, the base and the head, with nothing of the original's configuration.
pub struct TempCheckout {
    git: Repository,
    /// The trees of the base and the head.
    trees: [Oid; 2],
    folder: TempDir,
}

impl TempCheckout {
    /// Copies a change into `folder`. `rename` gives each file the path that it has in the copy.
    pub fn of(change: &Change<'_>, folder: TempDir, rename: fn(&Path) -> PathBuf) -> Result<Self> {
        let mut options = RepositoryInitOptions::new();
        let git = Repository::init_opts(folder.path(), options.external_template(false).initial_head("head"))?;
        let mut copier = Copier { change, git: &git, rename, copied: HashMap::new() };
        let trees = [copier.tree(change.base.map(Target::Commit))?, copier.tree(Some(change.target))?];
        {
            let author = Signature::new("tiercel", "tiercel", &Time::new(0, 0))?;
            let base = git.commit(Some("refs/heads/base"), &author, &author, "base", &git.find_tree(trees[0])?, &[])?;
            git.commit(Some("HEAD"), &author, &author, "head", &git.find_tree(trees[1])?, &[&git.find_commit(base)?])?;
        }
        Ok(Self { git, trees, folder })
    }

    /// Puts the head into the copy's own folder.
    pub fn check_out(&self) -> Result<&Path> {
        self.git.checkout_head(Some(CheckoutBuilder::new().force()))?;
        Ok(self.folder.path())
    }

    /// Gives files of the checked-out head these texts, and commits that, so that git there shows only later edits.
    pub fn replace(&self, texts: &BTreeMap<String, String>) -> Result<()> {
        let mut index = self.git.index()?;
        index.read(true)?;
        for (path, text) in texts {
            // An earlier run in the copy may have put a symlink on the way.
            let real = files::real_path_under(self.folder.path(), path).filter(|real| real == Path::new(path));
            let written = real.map(|real| std::fs::write(self.folder.path().join(real), text));
            if !matches!(written, Some(Ok(()))) {
                return Err(Problem::new(
                    format!("`{path}` cannot be written in a copy"),
                    "have the fix edit it in place",
                ));
            }
            index.add_path(Path::new(path))?;
        }
        index.write()?;
        let author = Signature::new("tiercel", "tiercel", &Time::new(0, 0))?;
        let (tree, parent) = (self.git.find_tree(index.write_tree()?)?, self.git.head()?.peel_to_commit()?);
        self.git.commit(Some("HEAD"), &author, &author, "head", &tree, &[&parent])?;
        Ok(())
    }

    /// Puts the files of one side into an empty folder.
    pub fn export(&self, side: Side, folder: &Path) -> Result<()> {
        let [base, head] = self.trees;
        let tree = self.git.find_tree(if side == Side::Head { head } else { base })?;
        let mut options = CheckoutBuilder::new();
        Ok(self.git.checkout_tree(tree.as_object(), Some(options.force().update_index(false).target_dir(folder)))?)
    }

    /// The first of the files that have been added or changed since the checkout, less what git ignores.
    pub fn written(&self) -> Result<Vec<WrittenFile>> {
        let mut options = DiffOptions::new();
        options.include_untracked(true).recurse_untracked_dirs(true);
        let edits = self.git.diff_tree_to_workdir(Some(&self.git.find_tree(self.trees[1])?), Some(&mut options))?;
        let root = self.folder.path();
        let read = |path: &Path| {
            // A symlink may lead to what the program itself could not read.
            files::real_path_under(root, path).filter(|real| real == path)?;
            let mut bytes = Vec::new();
            File::open(root.join(path)).ok()?.take(LARGEST_WRITTEN_FILE).read_to_end(&mut bytes).ok()?;
            let text = if bytes.contains(&0) { "(not text)".into() } else { text::decode(&bytes) };
            Some(WrittenFile { path: path.to_string_lossy().into_owned(), text })
        };
        Ok(edits.deltas().filter_map(|delta| read(delta.new_file().path()?)).take(MOST_WRITTEN_FILES).collect())
    }

    /// Makes a temporary folder for a copy, called `name` if that is free.
    pub fn folder(name: Option<&str>) -> Result<TempDir> {
        let named = name.and_then(|name| files::private_folder().prefix(name).rand_bytes(0).tempdir().ok());
        named.map_or_else(files::temporary_folder, Ok)
    }
}

/// Copies trees from the real repository into the temporary one.
struct Copier<'a> {
    change: &'a Change<'a>,
    git: &'a Repository,
    rename: fn(&Path) -> PathBuf,
    /// The original's blobs to the copy's.
    copied: HashMap<Oid, Oid>,
}

impl Copier<'_> {
    /// Copies one side, without submodules and Tiercel's own reports. `None` gives an empty tree.
    fn tree(&mut self, side: Option<Target>) -> Result<Oid> {
        let repo = self.change.repo;
        let versions = side.map(|target| diff::all_files(repo, target)).transpose()?.unwrap_or_default();
        repo.fetch_blobs(&versions);
        let mut index = Index::new()?;
        for version in &versions {
            if version.kind != FileKind::Submodule && !reports::is_report(repo, version, reports::default_folder()) {
                // The index refuses a path that would leave the folder or enter `.git`.
                index.add(&self.entry(version)?)?;
            }
        }
        Ok(index.write_tree_to(self.git)?)
    }

    /// Copies a file's blob, and makes the index entry that names it.
    fn entry(&mut self, version: &FileVersion) -> Result<IndexEntry> {
        let repo = self.change.repo;
        let id = match version.blob.and_then(|blob| self.copied.get(&blob)) {
            Some(id) => *id,
            None => self.git.blob(&stored::bytes(repo, version, usize::MAX)?)?,
        };
        if let Some(blob) = version.blob {
            self.copied.insert(blob, id);
        }
        let mode = match (version.kind, stored::is_executable(repo, version)) {
            (FileKind::Symlink, _) => 0o120_000,
            (_, true) => 0o100_755,
            (_, false) => 0o100_644,
        };
        let path = files::with_slashes(&(self.rename)(&version.raw_path)).into_os_string().into_encoded_bytes();
        let never = IndexTime::new(0, 0);
        Ok(IndexEntry {
            ctime: never,
            mtime: never,
            dev: 0,
            ino: 0,
            mode,
            uid: 0,
            gid: 0,
            file_size: 0,
            id,
            flags: 0,
            flags_extended: 0,
            path,
        })
    }
}
