//! Finds what has changed since a review without a push: the title, description, labels or the base's rules.

use crate::app::workflow::job::{Job, cannot_read};
use crate::checks::may_hold_rules;
use crate::domain::{FetchedRules, PullRequestInfo, PullRequestPart, Result, Tag, VolatileBasis};
use crate::github::pulls;

/// What is no longer as a review saw it.
#[derive(PartialEq)]
pub enum Drift {
    Nothing,
    /// Names the thing that has changed, for a message.
    In(&'static str),
    /// The base branch has moved further than can be followed.
    Unknown,
    /// The organisation's rules cannot be fetched, so they may have moved.
    RulesOutOfReach,
}

/// Compares what a review was made under with the pull request and its base branch as they are now.
pub fn since(job: &Job, volatile_basis: &VolatileBasis, pull: &PullRequestInfo) -> Result<Drift> {
    if let Some((part, _)) = volatile_basis.pull_request.iter().find(|(part, tag)| **tag != part_tag(**part, pull)) {
        return Ok(Drift::In(match part {
            PullRequestPart::Title => "the pull request's title",
            PullRequestPart::Body => "the pull request's description",
            PullRequestPart::Labels => "the pull request's labels",
            PullRequestPart::Assignees => "the pull request's assignees",
            PullRequestPart::Milestone => "the pull request's milestone",
        }));
    }
    if volatile_basis.excusing_labels.iter().any(|(label, was_set)| has_label(pull, label) != *was_set) {
        return Ok(Drift::In("the pull request's labels"));
    }
    for FetchedRules { repository, revision, commit } in &volatile_basis.fetched_rules {
        match job.download(repository, revision) {
            Ok((_, now)) if now != *commit => return Ok(Drift::In("the organisation's rules")),
            Ok(_) => {}
            Err(_) => return Ok(Drift::RulesOutOfReach),
        }
    }
    let Some(commit) = &volatile_basis.rules_from else { return Ok(Drift::Nothing) };
    let changed = pulls::changed_since(&job.client, commit, &pull.base_branch).map_err(cannot_read)?;
    Ok(if changed.paths.iter().any(|path| may_hold_rules(path) || volatile_basis.skeleton.as_ref() == Some(path)) {
        Drift::In("the base branch's rules")
    } else if changed.lacks_commit {
        Drift::In("the base branch's history")
    } else if changed.is_complete {
        Drift::Nothing
    } else {
        Drift::Unknown
    })
}

/// Whether the pull request has a label, in any case.
pub fn has_label(pull: &PullRequestInfo, name: &str) -> bool {
    pull.labels.iter().any(|label| label.eq_ignore_ascii_case(name))
}

/// The hash of one part of a pull request.
pub fn part_tag(part: PullRequestPart, pull: &PullRequestInfo) -> Tag {
    match part {
        PullRequestPart::Title => Tag::of(&[&pull.title]),
        PullRequestPart::Body => Tag::of(&[&pull.body]),
        PullRequestPart::Labels => Tag::of(&pull.labels.iter().map(String::as_str).collect::<Vec<_>>()),
        PullRequestPart::Assignees => Tag::of(&[&pull.assignees.join("\n")]),
        PullRequestPart::Milestone => Tag::of(&[pull.milestone.as_deref().unwrap_or_default()]),
    }
}
