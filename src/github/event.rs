//! Reads a workflow's event once, into what it asks of Tiercel.

use serde_json::Value;

use super::conversation::CommentId;
use crate::change::Oid;
use crate::domain::{Problem, Result};
use crate::ledger::Command;

const DEPENDABOT: &str = "dependabot[bot]";

pub enum Event {
    PullRequest {
        pull: PullRequest,
        /// GitHub gives forks and Dependabot a token that cannot write.
        may_be_read_only: bool,
        cause: Cause,
    },
    Comment {
        number: u64,
        comment: CommentId,
        may_be_read_only: bool,
        /// Whether it was edited or deleted, and so may have taken an approval back.
        is_altered: bool,
    },
    /// A run with a read-only token has ended, and left its work to this one.
    ReadOnlyRunEnded {
        head: Oid,
        owner: String,
        branch: String,
        was_comment: bool,
    },
    MergeGroup {
        head: Oid,
        base: Oid,
        number: u64,
    },
    Push {
        head: Oid,
        base: PushBase,
    },
    /// Nothing to review, and why.
    Unrelated(String),
}

/// What has happened to a pull request.
#[derive(Clone, Copy, PartialEq)]
pub enum Cause {
    Pushed,
    /// Its title, description, labels or the like have changed, and its code has not.
    Reworded,
    Other,
}

pub enum PushBase {
    /// A push to another branch is measured against the default one.
    Branch(String),
    /// Where the default branch was before.
    Commit(Oid),
    /// The default branch has just been made.
    Nothing,
}

#[derive(Clone, Debug, PartialEq)]
pub struct PullRequest {
    pub number: u64,
    pub head: Oid,
    pub head_branch: String,
    pub base: Oid,
    pub base_branch: String,
    pub author: String,
    pub from_fork: bool,
    pub open: bool,
}

impl Event {
    pub fn parse(name: &str, payload: &Value) -> Result<Self> {
        let fields = Fields { name, payload };
        let action = payload["action"].as_str().unwrap_or_default();
        let unrelated = |why: &str| Ok(Self::Unrelated(why.to_owned()));
        match name {
            "pull_request" | "pull_request_target" if action == "closed" => unrelated("the pull request is closed"),
            "pull_request" | "pull_request_target" => {
                let pull = fields.pull_request()?;
                let may_be_read_only = pull.from_fork
                    || [&pull.author, payload["sender"]["login"].as_str().unwrap_or_default()].contains(&DEPENDABOT);
                let cause = match action {
                    "synchronize" => Cause::Pushed,
                    "edited" | "labeled" | "unlabeled" | "assigned" | "unassigned" | "milestoned" | "demilestoned"
                        if payload["changes"]["base"].is_null() =>
                    {
                        Cause::Reworded
                    }
                    _ => Cause::Other,
                };
                Ok(Self::PullRequest { pull, may_be_read_only, cause })
            }
            "issue_comment" if payload["issue"]["pull_request"].is_null() => {
                unrelated("the comment is not on a pull request")
            }
            "issue_comment" | "pull_request_review_comment" => {
                let bodies = [&payload["comment"]["body"], &payload["changes"]["body"]["from"]];
                if bodies.iter().all(|body| Command::all_in(body.as_str().unwrap_or_default()).is_empty()) {
                    return unrelated("the comment holds no `/tiercel` command");
                }
                let (id, is_altered) = (fields.number("/comment/id")?, matches!(action, "edited" | "deleted"));
                Ok(if name == "issue_comment" {
                    Self::Comment {
                        number: fields.number("/issue/number")?,
                        comment: CommentId::Issue(id),
                        may_be_read_only: false,
                        is_altered,
                    }
                } else {
                    let pull = fields.pull_request()?;
                    Self::Comment {
                        number: pull.number,
                        comment: CommentId::Review(id),
                        may_be_read_only: pull.from_fork,
                        is_altered,
                    }
                })
            }
            "workflow_run" => fields.workflow_run(action),
            "merge_group" if action != "checks_requested" => unrelated("the merge group asks for no checks"),
            "merge_group" => {
                // The queue's branch is `…/pr-NUMBER-SHA`; the payload names the pull request nowhere else.
                let branch = fields.text("/merge_group/head_ref")?;
                let number = branch.rsplit_once("/pr-").and_then(|(_, rest)| rest.split('-').next()?.parse().ok());
                let number = number.ok_or_else(|| fields.lacks("/merge_group/head_ref"))?;
                Ok(Self::MergeGroup {
                    head: fields.commit("/merge_group/head_sha")?,
                    base: fields.commit("/merge_group/base_sha")?,
                    number,
                })
            }
            "push" => fields.push(),
            _ => unrelated(&format!("`{name}` is not an event that Tiercel acts on")),
        }
    }
}

struct Fields<'a> {
    name: &'a str,
    payload: &'a Value,
}

impl Fields<'_> {
    fn pull_request(&self) -> Result<PullRequest> {
        let pull = &self.payload["pull_request"];
        Ok(PullRequest {
            number: self.number("/pull_request/number")?,
            head: self.commit("/pull_request/head/sha")?,
            head_branch: self.text("/pull_request/head/ref")?,
            base: self.commit("/pull_request/base/sha")?,
            base_branch: self.text("/pull_request/base/ref")?,
            author: pull["user"]["login"].as_str().unwrap_or_default().to_owned(),
            // A deleted fork leaves `repo` null.
            from_fork: pull["head"]["repo"]["full_name"] != pull["base"]["repo"]["full_name"],
            open: pull["state"] != "closed",
        })
    }

    fn workflow_run(&self, action: &str) -> Result<Event> {
        let run = &self.payload["workflow_run"];
        let was_comment = run["event"] == "pull_request_review_comment";
        let from_fork = run["head_repository"]["full_name"] != self.payload["repository"]["full_name"];
        let why_not = match () {
            () if action != "completed" => "the run has not ended",
            () if run["event"] != "pull_request" && !was_comment => "the run was not for a pull request",
            () if !from_fork && run["actor"]["login"] != DEPENDABOT => "that run could post its own review",
            () if run["conclusion"] == "skipped" || run["conclusion"] == "action_required" => "that run did nothing",
            () => {
                let repository = self.text("/workflow_run/head_repository/full_name")?;
                return Ok(Event::ReadOnlyRunEnded {
                    head: self.commit("/workflow_run/head_sha")?,
                    owner: repository.split('/').next().unwrap_or_default().to_owned(),
                    branch: self.text("/workflow_run/head_branch")?,
                    was_comment,
                });
            }
        };
        Ok(Event::Unrelated(why_not.into()))
    }

    fn push(&self) -> Result<Event> {
        let (pushed, head) = (self.text("/ref")?, self.commit("/after")?);
        let is_own =
            |branch: &&str| *branch == super::findings_commit::BRANCH || branch.starts_with("gh-readonly-queue/");
        let Some(branch) = pushed.strip_prefix("refs/heads/").filter(|branch| !head.is_zero() && !is_own(branch))
        else {
            return Ok(Event::Unrelated(
                "the push is a tag, a deletion, or to the findings branch or a merge queue".into(),
            ));
        };
        let base = match (self.text("/repository/default_branch")?, self.commit("/before")?) {
            (default, _) if default != branch => PushBase::Branch(default),
            (_, before) if before.is_zero() => PushBase::Nothing,
            (_, before) => PushBase::Commit(before),
        };
        Ok(Event::Push { head, base })
    }

    fn text(&self, pointer: &str) -> Result<String> {
        self.payload.pointer(pointer).and_then(Value::as_str).map(str::to_owned).ok_or_else(|| self.lacks(pointer))
    }

    fn number(&self, pointer: &str) -> Result<u64> {
        self.payload.pointer(pointer).and_then(Value::as_u64).ok_or_else(|| self.lacks(pointer))
    }

    fn commit(&self, pointer: &str) -> Result<Oid> {
        Some(self.text(pointer)?)
            .filter(|sha| sha.len() == 40)
            .and_then(|sha| sha.parse().ok())
            .ok_or_else(|| self.lacks(pointer))
    }

    fn lacks(&self, pointer: &str) -> Problem {
        let field = pointer[1..].replace('/', ".");
        Problem::new(
            format!("the `{}` event has no usable `{field}`", self.name),
            "point GITHUB_EVENT_PATH at the payload that GitHub wrote",
        )
    }
}
