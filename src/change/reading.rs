//! Reads one side of a changed file. It ends as text, as left out by a rule in docs/coverage.md, or as not read.

use std::collections::BTreeSet;
use std::path::Path;

use super::encoding::{self, SNIFFED};
use super::lfs::{self, Pointer};
use super::{Form, Repo, Version, stored};
use crate::domain::Result;
use crate::text;

pub(super) enum Side {
    Text(String),
    /// A binary file, a symlink or a submodule.
    NotText,
    /// It may be text to its author, so the report names it.
    Omitted(Omission),
    Unread(Obstacle),
}

/// Why a file that may be text was not read.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Omission {
    /// The filter of this name stores it in a form that is not text.
    Filtered(String),
    InLfs,
    /// git has been told not to look at it on disk.
    Overlooked,
    /// An untracked folder with a `.git` of its own.
    Nested,
    /// Unlike the others, this keeps a check from passing.
    Unread(Obstacle),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Obstacle {
    LargerThan(usize),
    NotFetchedFromLfs,
}

impl Omission {
    /// `None` where there is nothing to add to a check's reason, which names one file.
    pub fn notice(&self, paths: &BTreeSet<String>) -> Option<String> {
        const MOST_NAMES: usize = 50;
        let cause = match self {
            _ if paths.is_empty() => return None,
            Self::Filtered(filter) => format!("the filter {} stores no text", text::code(filter)),
            Self::InLfs => "the content is in Git LFS, and is large or not fetched".into(),
            Self::Overlooked => "`skip-worktree` or `assume-unchanged` keeps the edits out of a commit".into(),
            Self::Nested => "git does not add the files of another repository".into(),
            Self::Unread(_) if paths.len() == 1 => return None,
            Self::Unread(Obstacle::LargerThan(limit)) => format!("each is larger than {}", text::size(*limit)),
            Self::Unread(Obstacle::NotFetchedFromLfs) => "each is in Git LFS, and not fetched".into(),
        };
        let mut names: Vec<_> = paths.iter().take(MOST_NAMES).map(|path| text::code(path)).collect();
        if paths.len() > MOST_NAMES {
            names.push(format!("and {} more", paths.len() - MOST_NAMES));
        }
        Some(format!("Not read, since {cause}: {}.", names.join(", ")))
    }
}

impl Obstacle {
    /// Says what to do as well.
    pub fn reason(self, path: &str) -> String {
        const EXCLUDE: &str = "add it to `tiercel.exclude`, in CLAUDE.md (a pull request goes by its base branch's)";
        match self {
            Self::LargerThan(limit) => format!(
                "`{path}` is larger than {}; raise `tiercel.limits.source-file`, or {EXCLUDE}.",
                text::size(limit)
            ),
            Self::NotFetchedFromLfs => format!(
                "`{path}` is in Git LFS, and not fetched; run `git lfs fetch`, give actions/checkout `lfs: true`, or {EXCLUDE}."
            ),
        }
    }
}

pub(super) fn read(repo: &Repo, version: &Version, limit: usize) -> Result<Side> {
    if version.form != Form::File {
        return Ok(Side::NotText);
    }
    let (path, enough) = (&version.raw_path, limit.max(SNIFFED));
    let bytes = stored::bytes(repo, version, enough)?;
    if let Some(pointer) = Pointer::parse(&bytes) {
        let content = stored::read_past(&pointer.object(repo), enough);
        return Ok(match content.map(|bytes| of_bytes(path, &bytes, limit)) {
            // Large files are what LFS is for.
            Ok(Side::Unread(_)) => Side::Omitted(Omission::InLfs),
            Ok(side) => side,
            Err(_) if pointer.size <= limit && lfs::is_named_as_text(path) => Side::Unread(Obstacle::NotFetchedFromLfs),
            Err(_) => Side::Omitted(Omission::InLfs),
        });
    }
    Ok(match of_bytes(path, &bytes, limit) {
        Side::NotText => {
            stored::filter_of(repo, path)?.map_or(Side::NotText, |filter| Side::Omitted(Omission::Filtered(filter)))
        }
        side => side,
    })
}

pub(super) fn of_bytes(path: &Path, bytes: &[u8], limit: usize) -> Side {
    match encoding::text_of(path, &bytes[..bytes.len().min(limit.max(SNIFFED))]) {
        None => Side::NotText,
        Some(_) if bytes.len() > limit => Side::Unread(Obstacle::LargerThan(limit)),
        Some(text) => Side::Text(text),
    }
}
