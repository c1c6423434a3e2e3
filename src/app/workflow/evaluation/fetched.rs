//! Brings in a commit and its base, and with the base the settings that it is reviewed under.

use super::settings::{Download, Settings};
use crate::app::apply_exclusions;
use crate::app::workflow::job::Job;
use crate::change::{Base, Change, Oid, Remote, Repo, Target};
use crate::checks::{Catalog, GithubPolicy};
use crate::domain::Result;

/// A commit that is ready to be evaluated.
pub struct Fetched {
    pub repo: Repo,
    pub head: Oid,
    /// Where the base is now.
    pub base_tip: Oid,
    pub merge_base: Option<Oid>,
    pub settings: Settings,
    /// The configuration before and after the change is merged.
    pub policies: (GithubPolicy, GithubPolicy),
    /// `head`, or the commit under the FINDINGS commits that end in it. The review counts as one of this.
    pub reviewed: Oid,
    /// Those commits, oldest first.
    pub findings_commits: Vec<Oid>,
}

impl Fetched {
    /// Fetches `head` and its base into `repo`.
    pub fn new(job: &Job, repo: Repo, head: Oid, base: Base<'_>) -> Result<Self> {
        let overrides = &job.inputs()?.overrides;
        let ancestry = Remote::of(&repo, job.clone_url()).fetch(head, base)?;
        let (base_tip, merge_base) = (ancestry.base_tip, ancestry.merge_base);
        let policies = GithubPolicy::around_merge(&repo, base_tip, merge_base.unwrap_or(head), head, overrides)?;
        let settings = Settings::of(job, &policies.0)?;
        Ok(Self { repo, head, base_tip, merge_base, settings, policies, reviewed: head, findings_commits: Vec::new() })
    }

    /// The base's rules, and the change that they judge.
    pub fn discover(&self) -> Result<(Catalog, Change<'_>)> {
        let &Self { ref repo, head, base_tip, merge_base, ref settings, .. } = self;
        let change = Change::between(repo, merge_base, Target::Commit(head))?;
        let catalog =
            Catalog::for_pull_request(&change, base_tip, merge_base.unwrap_or(head), head, &settings.overrides)?;
        let change = apply_exclusions(change, &catalog);
        Ok((catalog, change))
    }

    /// Counts the review as one of the last commit that is not Tiercel's own.
    pub fn look_under_findings_commits(mut self) -> Result<Self> {
        let mut reviewed = self.head;
        let mut commits = Vec::new();
        while let Some(parent) = self.repo.parent_of_findings_commit(reviewed)?
            && Some(reviewed) != self.merge_base
            && Some(parent) != self.merge_base
        {
            commits.insert(0, reviewed);
            reviewed = parent;
        }
        // A report that holds a secret is somebody else's, and is reviewed.
        if reviewed != self.head {
            let on_top = Change::between(&self.repo, Some(reviewed), Target::Commit(self.head))?;
            if apply_exclusions(on_top, &Catalog::starter()?).files.is_empty() {
                (self.reviewed, self.findings_commits) = (reviewed, commits);
            }
        }
        Ok(self)
    }

    /// The commit that the head is a FINDINGS commit on, if it is one.
    pub fn parent_of_findings(&self) -> Option<Oid> {
        let (_, earlier) = self.findings_commits.split_last()?;
        Some(earlier.last().copied().unwrap_or(self.reviewed))
    }

    /// Fails if the change names rules that cannot be fetched, since that would stop every later review.
    pub fn require_added_rules(&self, job: &Job) -> Result<()> {
        let (before, after) = &self.policies;
        let mut added = after.rules.iter().filter(|address| !before.rules.contains(address));
        added.try_for_each(|address| Download::of(job, address).map(drop))
    }
}
