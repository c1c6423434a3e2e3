//! Walks a branch's own line of commits, on which a merge stands for all that it brought in.

use std::collections::HashSet;

use git2::Oid;

use super::Repo;
use crate::domain::Result;

/// Which of a branch's first-parent commits are wanted.
#[derive(Clone, Copy)]
pub struct Stretch {
    pub tip: Oid,
    /// It and its ancestors are left out.
    pub after: Option<Oid>,
    pub last: Option<usize>,
    /// In seconds since 1970.
    pub since: Option<i64>,
}

/// A commit, and the first parent that its change is measured from.
#[derive(Clone, Copy)]
pub struct Step {
    /// `None` for a root commit.
    pub parent: Option<Oid>,
    pub commit: Oid,
}

/// The commits of a stretch, the newest first.
pub struct FirstParents {
    pub steps: Vec<Step>,
    /// Whether a shallow clone ends before the stretch does.
    pub is_cut: bool,
}

impl Stretch {
    /// The last commits up to `tip`.
    pub fn last(count: usize, tip: Oid) -> Self {
        Self { tip, after: None, last: Some(count), since: None }
    }
}

impl Repo {
    /// Lists a stretch. A commit whose parent a shallow clone lacks has no change to read, and is left out.
    pub fn first_parents(&self, stretch: Stretch) -> Result<FirstParents> {
        let in_range = stretch.after.map(|after| self.only_in(stretch.tip, after)).transpose()?;
        let mut walked = FirstParents { steps: Vec::new(), is_cut: false };
        let mut next = Some(stretch.tip);
        while let Some(commit) = next
            && stretch.last.is_none_or(|last| walked.steps.len() < last)
            && in_range.as_ref().is_none_or(|in_range| in_range.contains(&commit))
        {
            let time = self.git().find_commit(commit)?.time().seconds();
            if stretch.since.is_some_and(|since| time < since) {
                break;
            }
            next = self.parents(commit)?.first().copied();
            if next.is_some_and(|parent| self.git().find_commit(parent).is_err()) {
                walked.is_cut = true;
                break;
            }
            walked.steps.push(Step { parent: next, commit });
        }
        Ok(walked)
    }

    /// The commits that `tip` has and `other` has not.
    fn only_in(&self, tip: Oid, other: Oid) -> Result<HashSet<Oid>> {
        let git = self.git();
        let mut walk = git.revwalk()?;
        walk.push(tip)?;
        walk.hide(other)?;
        Ok(walk.collect::<Result<_, _>>()?)
    }
}
