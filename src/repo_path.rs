//! A path inside a repository, and the one place where a path that somebody wrote is normalised.
//!
//! Nothing here touches the disk. To resolve symlinks and `..`, use `files::real_path_under` or `FileSource`.

use std::path::{Component, Path};

/// A path from the repository's root, with `/` between its parts, as git spells it.
///
/// Making one checks nothing, since models, tools and plans write paths that may lead anywhere.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RepoPath<'a>(&'a str);

impl<'a> RepoPath<'a> {
    /// Takes a path as it is.
    pub fn new(path: &'a str) -> Self {
        Self(path)
    }

    /// Takes a path or a glob that somebody wrote, and drops each leading `./`.
    pub fn normalize(written: &'a str) -> Self {
        Self(written.trim_start_matches("./"))
    }

    /// Turns this system's separators into `/`. On Unix nothing changes, since a backslash may be part of a name.
    pub fn forward_slashes(written: &str) -> String {
        if cfg!(windows) { written.replace('\\', "/") } else { written.to_owned() }
    }

    /// The path as text.
    pub fn as_str(self) -> &'a str {
        self.0
    }

    /// What follows the last `/`, or the whole path.
    pub fn file_name(self) -> &'a str {
        self.0.rsplit_once('/').map_or(self.0, |(_, name)| name)
    }

    /// What precedes the last `/`. Empty for a file in the root.
    pub fn parent(self) -> &'a str {
        self.0.rsplit_once('/').map_or("", |(folder, _)| folder)
    }

    /// Each folder above the path, with the rest of the path: `("", "a/b")`, then `("a/", "b")`.
    pub fn ancestors(self) -> impl Iterator<Item = (&'a str, &'a str)> {
        let after_slashes = self.0.match_indices('/').map(|(slash, _)| slash + 1);
        std::iter::once(0).chain(after_slashes).map(move |end| self.0.split_at(end))
    }

    /// How many leading parts it has in common with another path.
    pub fn shared_parts(self, other: &str) -> usize {
        self.0.split('/').zip(other.split('/')).take_while(|(one, other)| one == other).count()
    }

    /// Whether its last parts are those of `tail`: `src/a.rs` ends with `a.rs`, and `src/data.rs` does not.
    pub fn ends_with(self, tail: &str) -> bool {
        self.0.strip_suffix(tail).is_some_and(|before| before.is_empty() || before.ends_with('/'))
    }

    /// Whether this system reads it as leading down from its folder: it has no root, no drive and no `..`.
    pub fn stays_inside(self) -> bool {
        Path::new(self.0).components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
    }

    /// The path without `.` and `..`. `None` where it leads outside the repository.
    pub fn resolved(self) -> Option<String> {
        let mut names = Vec::new();
        for part in Path::new(self.0).components() {
            match part {
                Component::Normal(name) => names.push(name.to_str()?),
                Component::ParentDir => _ = names.pop()?,
                Component::CurDir => {}
                Component::RootDir | Component::Prefix(_) => return None,
            }
        }
        Some(names.join("/"))
    }

    /// Whether git could have listed it: no part is empty, `.` or `..`.
    pub fn is_canonical(self) -> bool {
        self.0.split('/').all(|part| !matches!(part, "" | "." | ".."))
    }

    /// Whether one of its parts is `..`.
    pub fn has_parent_part(self) -> bool {
        self.0.split('/').any(|part| part == "..")
    }
}
