//! Decides how much of a folder a script may read. Every folder that is asked for passes through here.
//!
//! Landlock judges a file by where it really is, so a symlink inside a readable folder leads nowhere new. The danger is
//! in the folder's own path, which the change could bend with a symlink, and in credentials that lie inside it.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};

use crate::process::{self, Variables};
use crate::text::static_regex;

/// The folders that any script may read.
const SYSTEM_FOLDERS: [&str; 9] = ["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix/store", "/proc", "/sys"];

/// The user's environment, and the places that stay closed to a script.
pub(super) struct Boundary<'a> {
    inherited: &'a Variables,
    /// The repository's real path.
    pub root: PathBuf,
    home: Option<PathBuf>,
    /// The repository's files and the folders that hold them, from its root.
    tracked: BTreeSet<&'a Path>,
}

impl<'a> Boundary<'a> {
    pub fn new(inherited: &'a Variables, repository: &Path, files: &[&'a str]) -> io::Result<Self> {
        let home = process::variable(inherited, "HOME").and_then(|home| std::fs::canonicalize(home).ok());
        let tracked = files.iter().flat_map(|file| Path::new(*file).ancestors()).chain([Path::new("")]).collect();
        Ok(Self { inherited, root: repository.canonicalize()?, home, tracked })
    }

    /// The value of one of the user's variables.
    pub fn variable(&self, name: &str) -> Option<String> {
        process::variable(self.inherited, name)
    }

    /// A path in the user's home folder.
    pub fn in_home(&self, path: &str) -> Option<PathBuf> {
        Some(self.home.as_ref()?.join(path))
    }

    /// The folder that a variable names, or else its default in the home folder.
    pub fn configured(&self, variable: &str, default: &str) -> Option<PathBuf> {
        self.variable(variable).map(PathBuf::from).or_else(|| self.in_home(default))
    }

    /// Whether a path from the repository's root is a tracked file, or holds one.
    pub fn is_tracked(&self, path: &Path) -> bool {
        self.tracked.contains(path)
    }

    /// The folders that lie among the repository's files but hold none of them, from its root. No symlink is among
    /// them.
    pub fn untracked_folders(&self) -> Vec<PathBuf> {
        let folders: BTreeSet<_> = self.tracked.iter().filter_map(|path| path.parent()).collect();
        let children = folders.into_iter().flat_map(|folder| entries(&self.root.join(folder)));
        let admitted = children.filter(|child| child.is_dir()).filter_map(|child| self.admit(&child));
        admitted.filter_map(|folder| Some(folder.strip_prefix(&self.root).ok()?.to_owned())).collect()
    }

    /// Where a path leads from the repository's root, if it passes through the repository. No symlink there is
    /// followed.
    pub fn in_repository(&self, path: &Path) -> Option<PathBuf> {
        let from_the_top = path.ancestors().collect::<Vec<_>>().into_iter().rev();
        from_the_top.into_iter().find_map(|ancestor| {
            let inside = ancestor.canonicalize().ok()?.strip_prefix(&self.root).ok()?.to_owned();
            Some(inside.iter().chain(path.strip_prefix(ancestor).ok()?).collect())
        })
    }

    /// The real path of a file or folder, if a script may read it. One in the repository has to be free of tracked
    /// files, and reached by no symlink. None may hold the repository or the home folder.
    pub fn admit(&self, path: &Path) -> Option<PathBuf> {
        if !path.is_absolute() {
            return None;
        }
        let real = path.canonicalize().ok()?;
        if let Some(inside) = self.in_repository(path)
            && (self.is_tracked(&inside) || inside.starts_with(".git") || self.root.join(&inside) != real)
        {
            return None;
        }
        (!self.holds_private(&real)).then_some(real)
    }

    /// Whether a folder is directly in the home folder or the repository, where its neighbours are the user's own.
    pub fn is_among_private_files(&self, folder: &Path) -> bool {
        let parent = folder.parent().and_then(|parent| parent.canonicalize().ok());
        parent.is_some_and(|parent| parent == self.root || Some(parent) == self.home)
    }

    /// What a script may read of the system and of `wanted`.
    pub fn readable(&self, wanted: &[PathBuf]) -> Vec<PathBuf> {
        let system = SYSTEM_FOLDERS.iter().flat_map(std::fs::canonicalize).flat_map(|it| self.without_private(it));
        let admitted = wanted.iter().filter_map(|path| self.admit(path)).flat_map(without_credentials);
        system.chain(admitted).collect::<BTreeSet<_>>().into_iter().collect()
    }

    /// Whether a real path is the repository or the home folder, or holds one of them.
    fn holds_private(&self, real: &Path) -> bool {
        self.home.iter().chain([&self.root]).any(|private| private.starts_with(real))
    }

    /// A folder, or its parts around the repository and the home folder, as for a checkout in `/usr/src`.
    fn without_private(&self, folder: PathBuf) -> Vec<PathBuf> {
        if !self.holds_private(&folder) {
            return vec![folder];
        }
        if folder == self.root || Some(&folder) == self.home.as_ref() {
            return Vec::new();
        }
        let parts = entries(&folder).into_iter().filter(|part| !part.is_symlink());
        parts.flat_map(|part| self.without_private(part)).collect()
    }
}

/// A folder, or its other entries if it has one that may hold a credential. Landlock can only allow, never deny.
fn without_credentials(folder: PathBuf) -> Vec<PathBuf> {
    static_regex!(
        MAY_HOLD_CREDENTIALS,
        r"(?ix)^(?: \.env.* | \.(?:npm|yarn|net|pypi)rc.* | \.?credentials(?:\.toml)? | pip\.conf | nuget\.config
        | settings(?:-security)?\.xml | gradle\.properties | (?:post)?activate(?:\.\w+)? | \.cache | \.modules\.yaml )$"
    );
    let is_closed = |entry: &PathBuf| MAY_HOLD_CREDENTIALS.is_match(&name_of(entry));
    let entries = entries(&folder);
    if !entries.iter().any(is_closed) {
        return vec![folder];
    }
    entries.into_iter().filter(|entry| !is_closed(entry) && !entry.is_symlink()).collect()
}

/// The paths in a folder, sorted. There are none in what cannot be listed.
pub(super) fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    paths.sort();
    paths
}

/// The last part of a path.
pub(super) fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}
