//! Why a file that may be text was not read, and the words in which a report says so.

use std::collections::BTreeSet;

use crate::text;

/// Why a file that may be text was not read.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Omission {
    /// The filter of this name stores it in a form that is not text.
    Filtered(String),
    InLfs,
    /// git has been told not to look at it on disk.
    HiddenEdit,
    /// An untracked folder with a `.git` of its own.
    NestedRepository,
    /// Unlike the others, this keeps a check from passing.
    Unread(UnreadCause),
}

/// Why a file that a check needs was not read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum UnreadCause {
    LargerThan(usize),
    NotFetchedFromLfs,
}

impl Omission {
    /// A report's sentence about these files. `None` where it adds nothing to a check's reason, which names one file.
    pub fn notice(&self, paths: &BTreeSet<String>) -> Option<String> {
        const MOST_NAMES: usize = 50;
        if paths.is_empty() {
            return None;
        }
        let cause = match self {
            Self::Filtered(filter) => format!("the filter {} stores no text", text::code(filter)),
            Self::InLfs => "the content is in Git LFS, and is large or not fetched".into(),
            Self::HiddenEdit => "`skip-worktree` or `assume-unchanged` keeps the edits out of a commit".into(),
            Self::NestedRepository => "git does not add the files of another repository".into(),
            Self::Unread(_) if paths.len() == 1 => return None,
            Self::Unread(UnreadCause::LargerThan(limit)) => format!("each is larger than {}", text::size(*limit)),
            Self::Unread(UnreadCause::NotFetchedFromLfs) => "each is in Git LFS, and not fetched".into(),
        };
        let mut names: Vec<_> = paths.iter().take(MOST_NAMES).map(|path| text::code(path)).collect();
        if paths.len() > MOST_NAMES {
            names.push(format!("and {} more", paths.len() - MOST_NAMES));
        }
        Some(format!("Not read, since {cause}: {}.", names.join(", ")))
    }
}

impl UnreadCause {
    /// Says why the file at `path` was not read, and what to do.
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
