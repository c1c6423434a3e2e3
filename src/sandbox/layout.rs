//! What each script is given: variables, settings files, and links to what is installed. It is worked out once, and
//! built anew in each script's own folder.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use crate::files;
use crate::process::Variables;

/// The name of the copy of the code in a script's folder.
pub const WORKTREE: &str = "worktree";
/// The name of its home folder there.
pub(super) const HOME: &str = "home";
/// Stands for the script's folder in a variable's value. No real value can hold this character.
pub(super) const OWN_FOLDER: &str = "\0";

/// The plan for a script's folder and environment. A relative path is in that folder.
#[derive(Default)]
pub(super) struct Layout {
    /// The paths on this machine that a script needs to read.
    wanted: Vec<PathBuf>,
    values: BTreeMap<&'static str, String>,
    /// The variables that list paths, such as `PATH`.
    lists: BTreeMap<&'static str, Vec<PathBuf>>,
    /// Each symlink, and where it leads.
    links: Vec<(PathBuf, PathBuf)>,
    /// Each file in the home folder, and its text.
    files: Vec<(&'static str, &'static str)>,
}

impl Layout {
    /// Asks for a path to be readable.
    pub fn read(&mut self, path: impl Into<PathBuf>) {
        self.wanted.push(path.into());
    }

    /// Sets a variable.
    pub fn set(&mut self, name: &'static str, value: impl Into<String>) {
        self.values.insert(name, value.into());
    }

    /// Adds a path to the end of a variable.
    pub fn append(&mut self, name: &'static str, path: impl Into<PathBuf>) {
        let (list, path) = (self.lists.entry(name).or_default(), path.into());
        if !list.contains(&path) {
            list.push(path);
        }
    }

    /// Makes `link` a symlink to `original`.
    pub fn link(&mut self, link: impl Into<PathBuf>, original: impl Into<PathBuf>) {
        self.links.push((link.into(), original.into()));
    }

    /// Puts a file into the home folder.
    pub fn write(&mut self, path: &'static str, text: &'static str) {
        self.files.push((path, text));
    }

    /// The paths that have been asked for.
    pub fn wanted(&self) -> &[PathBuf] {
        &self.wanted
    }

    /// The whole environment of a script that runs in `folder`.
    pub fn variables(&self, folder: &Path) -> Variables {
        let own = folder.to_string_lossy();
        let values = self.values.iter().map(|(name, value)| (name.into(), value.replace(OWN_FOLDER, &own).into()));
        let lists = self.lists.iter().filter_map(|(name, paths)| {
            Some((name.into(), std::env::join_paths(paths.iter().map(|path| folder.join(path))).ok()?))
        });
        values.chain(lists).collect()
    }

    /// Makes the files and links in `folder`. Where the copy of the code has something in a link's place, that stays.
    pub fn build(&self, folder: &Path) -> io::Result<()> {
        for (path, text) in &self.files {
            let path = Path::new(HOME).join(path);
            if make_parents(folder, &path)? {
                std::fs::write(folder.join(path), text)?;
            }
        }
        for (link, original) in &self.links {
            if make_parents(folder, link)? && folder.join(link).symlink_metadata().is_err() {
                files::symlink(&folder.join(original), &folder.join(link))?;
            }
        }
        Ok(())
    }
}

/// Makes the folders above `path`, and says whether it could. This process is not confined, so it follows no symlink.
fn make_parents(folder: &Path, path: &Path) -> io::Result<bool> {
    let mut parent = folder.to_owned();
    for name in path.parent().into_iter().flatten() {
        parent.push(name);
        match parent.symlink_metadata() {
            Ok(metadata) if metadata.is_dir() => {}
            Ok(_) => return Ok(false),
            Err(_) => std::fs::create_dir(&parent)?,
        }
    }
    Ok(true)
}
