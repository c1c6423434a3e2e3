//! Where the repository was cloned from.

use git2::{BranchType, Oid};

use super::Repo;
use super::storage::RefStorage;

impl Repo {
    /// The address of the remote `origin`. It may hold a password.
    pub fn origin_url(&self) -> Option<String> {
        let git = self.git();
        let remote = git.find_remote("origin").ok()?;
        String::from_utf8(remote.url_bytes().to_vec()).ok()
    }

    /// Where a branch is in the clone itself, and then at each remote that it is known from.
    pub fn tips_of(&self, branch: &str) -> Vec<Oid> {
        let mut remotes = self.branch_names(BranchType::Remote);
        remotes.retain(|name| name.split_once('/').is_some_and(|(_, rest)| rest == branch));
        // Of a fork's and its upstream's, `origin` is last, and so is preferred.
        remotes.sort_by_key(|name| name.starts_with("origin/"));
        let names =
            [format!("refs/heads/{branch}")].into_iter().chain(remotes.iter().map(|it| format!("refs/remotes/{it}")));
        names.filter_map(|name| self.ref_target(&name)).collect()
    }

    /// The ref that a symbolic one, such as `refs/remotes/origin/HEAD`, stands for.
    pub fn symbolic_target(&self, name: &str) -> Option<String> {
        if self.ref_storage == RefStorage::Reftable {
            let printed = self.run_local_git(&["symbolic-ref", "--quiet", name].map(AsRef::as_ref), &[]).ok()?;
            return Some(crate::text::escape_bytes(printed.trim_ascii()));
        }
        let git = self.git();
        let reference = git.find_reference(name).ok()?;
        reference.symbolic_target_bytes().map(crate::text::escape_bytes)
    }
}
