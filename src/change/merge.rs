//! What git knows of a merge that has not been committed yet.

use git2::Oid;

use super::Repo;

impl Repo {
    /// The latest commit of `branch` that the merge under way brings in, if `HEAD` does not have it already.
    pub(super) fn incoming_merge_commit(&self, branch: Oid) -> Option<Oid> {
        let head = self.head()?;
        let mut merged = Vec::new();
        let note = |commit: &Oid| {
            merged.push(*commit);
            true
        };
        self.git().mergehead_foreach(note).ok()?;
        let mut shared = merged.into_iter().filter_map(|commit| self.merge_base(branch, commit).ok()?);
        shared.find(|&commit| self.merge_base(commit, head).is_ok_and(|common| common != Some(commit)))
    }
}
