//! Flags and Action inputs, and how they change the policy and the choice of checks.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use super::check::{Check, DisabledReason};
use super::config::Policy;
use super::foreign::Format;
use super::needs::with_needs;
use crate::domain::{Ceiling, FailOn, Problem, Result, Shard, SourceFile, Tier};
use crate::text;

/// The settings that flags and Action inputs give. They win over every file.
#[derive(Clone, Default)]
pub struct Overrides {
    pub ceiling: Option<Ceiling>,
    pub fail_on: Option<FailOn>,
    /// The IDs or namespaces to run; all where empty.
    pub only: Vec<String>,
    /// The groups to run; all where empty.
    pub groups: Vec<String>,
    pub shard: Option<Shard>,
    pub jobs: Option<NonZeroUsize>,
    pub imports: Vec<&'static Format>,
    /// Folders of an organisation's checks.
    pub rules: Vec<PathBuf>,
    /// The folder of the issue that the change is for.
    pub issue: Option<PathBuf>,
    /// Check files that stand in for the working tree's, or are new under `.claude/checks/`.
    pub drafted: Vec<SourceFile>,
    pub max_requests: Option<usize>,
    pub max_tokens: Option<usize>,
    pub max_reply_tokens: Option<usize>,
    pub lookup_rounds: Option<usize>,
}

impl Overrides {
    /// Lays the overrides over `policy`. Only they, and no file, can stop an organisation's gate checks from blocking.
    pub(super) fn apply_to_policy(&self, policy: &mut Policy, checks: &[Check], warnings: &mut Vec<String>) {
        if policy.fail_on == FailOn::Never
            && self.fail_on.is_none()
            && checks.iter().any(|check| check.is_organisation_rule() && check.tier == Tier::Gate)
        {
            warnings.push("`fail-on: never` is ignored, since the organisation's rules have gate checks".into());
            policy.fail_on = FailOn::Gate;
        }
        policy.ceiling = self.ceiling.unwrap_or(policy.ceiling);
        policy.fail_on = self.fail_on.unwrap_or(policy.fail_on);
        policy.jobs = self.jobs.or(policy.jobs);
        let limits = &mut policy.limits;
        limits.model_requests = self.max_requests.unwrap_or(limits.model_requests);
        limits.model_tokens = self.max_tokens.unwrap_or(limits.model_tokens);
        limits.lookup_rounds = self.lookup_rounds.unwrap_or(limits.lookup_rounds);
        limits.reply_tokens = self.max_reply_tokens.or(limits.reply_tokens);
    }

    /// Fails if `groups` names a group that no check is in.
    pub(super) fn validate_groups(&self, checks: &[Check]) -> Result<()> {
        let known_groups = || checks.iter().filter_map(|check| check.settings.group.as_deref());
        match self.groups.iter().find(|group| !known_groups().any(|known| known == *group)) {
            Some(group) => Err(Problem::new(
                format!("no check is in the group `{group}`"),
                text::suggest(group, known_groups(), "put `group: NAME` under a check's heading"),
            )),
            None => Ok(()),
        }
    }

    /// Leaves on only the checks that `only` names, and what they need. A check named by its ID runs even if it was
    /// off.
    pub(super) fn select(&self, checks: &mut [Check]) -> Result<()> {
        if self.only.is_empty() {
            return Ok(());
        }
        let mut selected = Vec::new();
        for name in &self.only {
            let count_before = selected.len();
            for check in checks.iter_mut().filter(|check| check.namespace == *name || check.has_name(name)) {
                if check.namespace != *name {
                    check.off = None;
                }
                selected.push(check.id.clone());
            }
            if selected.len() == count_before {
                let ids = checks.iter().flat_map(|check| [check.id.as_str(), &check.slug, &check.namespace]);
                return Err(Problem::new(
                    format!("--check `{name}` names no check"),
                    text::suggest(name, ids, "`tiercel list` shows the IDs"),
                ));
            }
        }
        let selected = with_needs(checks, selected);
        for check in checks.iter_mut().filter(|check| !selected.contains(&check.id)) {
            check.off.get_or_insert(DisabledReason::NotSelected);
        }
        Ok(())
    }
}
