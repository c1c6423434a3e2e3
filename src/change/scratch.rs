//! A throwaway repository that holds one made-up change.

use std::path::Path;

use git2::{Oid, Repository, Signature, Time, build::TreeUpdateBuilder};
use tempfile::TempDir;

use super::{Change, Repo, RepoAccess, Target};
use crate::domain::{Problem, Result};

/// An empty repository in a temporary folder, in which examples are reviewed.
pub struct ScratchRepo {
    repo: Repo,
    _folder: TempDir,
}

impl ScratchRepo {
    pub fn new() -> Result<Self> {
        let folder = crate::files::temporary_folder()?;
        Repository::init(folder.path())?;
        Ok(Self { repo: Repo::open(folder.path(), RepoAccess::default())?, _folder: folder })
    }

    /// The change of one file, which is new where there is no `before`. It is never on disk under its own name.
    pub fn change(&self, path: &str, before: Option<&str>, after: &str) -> Result<Change<'_>> {
        let invalid =
            |_| Problem::new(format!("`{path}` is not a path inside a repository"), "write one such as `src/a.ts`");
        let base = before.map(|text| self.commit(path, text)).transpose().map_err(invalid)?;
        Change::between(&self.repo, base, Target::Commit(self.commit(path, after).map_err(invalid)?))
    }

    /// Makes a commit that has no parent and holds this one file.
    fn commit(&self, path: &str, text: &str) -> Result<Oid, git2::Error> {
        let git = self.repo.git();
        let empty = git.find_tree(git.treebuilder(None)?.write()?)?;
        let tree = TreeUpdateBuilder::new()
            .upsert(Path::new(path), git.blob(text.as_bytes())?, git2::FileMode::Blob)
            .create_updated(&git, &empty)?;
        let author = Signature::new("tiercel", "tiercel", &Time::new(0, 0))?;
        git.commit(None, &author, &author, "", &git.find_tree(tree)?, &[])
    }
}
