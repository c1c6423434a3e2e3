//! Which branch is checked out, and what it was called before.

use git2::BranchType;

use super::Repo;
use crate::domain::Tag;
use crate::text;

impl Repo {
    /// The checked-out branch, also before its first commit; `HEAD` where none is.
    pub fn branch(&self) -> String {
        let rebased = self.rebased_branch();
        let git = self.git();
        let target =
            git.find_reference("HEAD").ok().and_then(|head| head.symbolic_target_bytes().map(text::escape_bytes));
        target.or(rebased).map_or_else(|| "HEAD".into(), |name| name.trim_start_matches("refs/heads/").to_owned())
    }

    /// The names that the checked-out branch has had and no other has taken, the latest first.
    pub fn former_branch_names(&self) -> Vec<String> {
        let mut name = self.branch();
        let mut names = Vec::new();
        let git = self.git();
        let Ok(log) = git.reflog(&format!("refs/heads/{name}")) else { return names };
        for message in log.iter().filter_map(|entry| entry.message_bytes().map(text::escape_bytes)) {
            let old = message.strip_prefix("Branch: renamed refs/heads/");
            if let Some(old) = old.and_then(|rest| rest.strip_suffix(&format!(" to refs/heads/{name}"))) {
                name = old.to_owned();
                if git.find_branch(old, BranchType::Local).is_err() {
                    names.push(name.clone());
                }
            }
        }
        names
    }

    /// The ref of the branch that a rebase under way will move.
    pub fn rebased_branch(&self) -> Option<String> {
        let git = self.git();
        let read = |folder: &str| std::fs::read(git.path().join(folder).join("head-name")).ok();
        let name = text::escape_bytes(read("rebase-merge").or_else(|| read("rebase-apply"))?.trim_ascii());
        name.starts_with("refs/heads/").then_some(name)
    }

    /// A name for each step that the checked-out branch has taken, the latest first. None unless its reflog goes back
    /// to its creation.
    pub fn branch_steps(&self) -> Option<Vec<Tag>> {
        let name = format!("refs/heads/{}", self.branch());
        let log = self.git().reflog(&name).ok()?;
        let step = |entry: git2::ReflogEntry<'_>| {
            let message = entry.message_bytes().map(text::escape_bytes).unwrap_or_default();
            Tag::of(&[&entry.id_new().to_string(), &entry.committer().when().seconds().to_string(), &message])
        };
        let is_whole = log.iter().next_back()?.id_old().is_zero();
        is_whole.then(|| log.iter().map(step).collect())
    }
}
