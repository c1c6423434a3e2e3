//! Reads a workflow's event once, into what it asks of Tiercel.

use serde_json::Value;

use super::conversation::CommentId;
use super::pull_request::PullRequest;
use crate::change::Oid;
use crate::domain::{Problem, Result, RunAttempt};
use crate::ledger::Command;

/// The login of Dependabot, whose runs get a read-only token.
const DEPENDABOT: &str = "dependabot[bot]";

/// What a workflow's event asks of Tiercel.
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
        /// Its commands, as it is now and as it was before an edit.
        commands: Vec<Command>,
    },
    /// A run with a read-only token has ended, and left its work to this one.
    ReadOnlyRunEnded(ReadOnlyRun),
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
    MetadataChanged,
    Other,
}

/// What a pushed commit is measured against.
pub enum PushBase {
    /// A push to another branch is measured against the default one.
    Branch(String),
    /// Where the default branch was before.
    Commit(Oid),
    /// The default branch has just been made.
    Nothing,
}

/// A fork's or Dependabot's run that has ended.
pub struct ReadOnlyRun {
    pub head: Oid,
    /// The owner of the repository that `branch` is in.
    pub owner: String,
    pub branch: String,
    /// The author of the review comment that started it, if one did.
    pub commenter: Option<String>,
    pub attempt: Option<RunAttempt>,
    /// The name of its workflow.
    pub workflow: String,
    pub was_cancelled: bool,
    pub is_dependabots: bool,
}

impl Event {
    /// Reads the payload of the event called `name`.
    pub fn parse(name: &str, payload: &Value) -> Result<Self> {
        let payload = Payload { name, action: payload["action"].as_str().unwrap_or_default(), json: payload };
        match name {
            "pull_request" | "pull_request_target" => payload.pull_request_event(),
            "issue_comment" | "pull_request_review_comment" => payload.comment(),
            "workflow_run" => payload.workflow_run(),
            "merge_group" => payload.merge_group(),
            "push" => payload.push(),
            _ => unrelated(&format!("`{name}` is not an event that Tiercel acts on")),
        }
    }
}

/// An event that calls for nothing.
fn unrelated(why: &str) -> Result<Event> {
    Ok(Event::Unrelated(why.to_owned()))
}

/// An event's JSON, with the event's name for error messages.
struct Payload<'a> {
    name: &'a str,
    action: &'a str,
    json: &'a Value,
}

impl Payload<'_> {
    /// Reads a `pull_request` or `pull_request_target` event.
    fn pull_request_event(&self) -> Result<Event> {
        if self.action == "closed" || self.json["pull_request"]["state"] == "closed" {
            return unrelated("the pull request is closed");
        }
        let pull = self.pull_request()?;
        let may_be_read_only =
            pull.from_fork || pull.author == DEPENDABOT || self.json["sender"]["login"] == DEPENDABOT;
        let cause = match self.action {
            "synchronize" => Cause::Pushed,
            "edited" | "labeled" | "unlabeled" | "assigned" | "unassigned" | "milestoned" | "demilestoned"
                if self.json["changes"]["base"].is_null() =>
            {
                Cause::MetadataChanged
            }
            _ => Cause::Other,
        };
        Ok(Event::PullRequest { pull, may_be_read_only, cause })
    }

    /// Reads an `issue_comment` or `pull_request_review_comment` event.
    fn comment(&self) -> Result<Event> {
        let is_issue_comment = self.name == "issue_comment";
        if is_issue_comment && self.json["issue"]["pull_request"].is_null() {
            return unrelated("the comment is not on a pull request");
        }
        let bodies = [&self.json["comment"]["body"], &self.json["changes"]["body"]["from"]];
        let commands: Vec<_> =
            bodies.iter().flat_map(|body| Command::all_in(body.as_str().unwrap_or_default())).collect();
        if commands.is_empty() {
            return unrelated("the comment holds no `/tiercel` command");
        }
        let id = self.number("/comment/id")?;
        let is_altered = matches!(self.action, "edited" | "deleted");
        if is_issue_comment {
            let number = self.number("/issue/number")?;
            return Ok(Event::Comment {
                number,
                comment: CommentId::Issue(id),
                may_be_read_only: false,
                is_altered,
                commands,
            });
        }
        let PullRequest { number, from_fork, .. } = self.pull_request()?;
        Ok(Event::Comment { number, comment: CommentId::Review(id), may_be_read_only: from_fork, is_altered, commands })
    }

    /// Reads a `workflow_run` event.
    fn workflow_run(&self) -> Result<Event> {
        let run = &self.json["workflow_run"];
        let was_comment = run["event"] == "pull_request_review_comment";
        let from_fork = run["head_repository"]["full_name"] != self.json["repository"]["full_name"];
        if self.action != "completed" {
            return unrelated("the run has not ended");
        }
        if run["event"] != "pull_request" && !was_comment {
            return unrelated("the run was not for a pull request");
        }
        // After a comment, GitHub names the base's repository even for a fork.
        if !from_fork && !was_comment && run["actor"]["login"] != DEPENDABOT {
            return unrelated("that run could post its own review");
        }
        if run["conclusion"] == "skipped" || run["conclusion"] == "action_required" {
            return unrelated("that run did nothing");
        }
        let repository = self.text("/workflow_run/head_repository/full_name")?;
        Ok(Event::ReadOnlyRunEnded(ReadOnlyRun {
            head: self.commit("/workflow_run/head_sha")?,
            owner: repository.split('/').next().unwrap_or_default().to_owned(),
            branch: self.text("/workflow_run/head_branch")?,
            workflow: run["name"].as_str().unwrap_or_default().to_owned(),
            is_dependabots: !from_fork && run["actor"]["login"] == DEPENDABOT,
            was_cancelled: run["conclusion"] == "cancelled",
            commenter: was_comment.then(|| run["actor"]["login"].as_str().unwrap_or_default().to_owned()),
            attempt: run["id"].as_u64().map(|id| {
                let attempt = run["run_attempt"].as_u64().and_then(|number| number.try_into().ok()).unwrap_or(1);
                RunAttempt { workflow: None, id, attempt }
            }),
        }))
    }

    /// Reads a `merge_group` event.
    fn merge_group(&self) -> Result<Event> {
        if self.action != "checks_requested" {
            return unrelated("the merge group asks for no checks");
        }
        // The queue's branch is `…/pr-NUMBER-SHA`; the payload names the pull request nowhere else.
        let branch = self.text("/merge_group/head_ref")?;
        let number = branch.rsplit_once("/pr-").and_then(|(_, rest)| rest.split('-').next()?.parse().ok());
        let number = number.ok_or_else(|| self.missing("/merge_group/head_ref"))?;
        Ok(Event::MergeGroup {
            head: self.commit("/merge_group/head_sha")?,
            base: self.commit("/merge_group/base_sha")?,
            number,
        })
    }

    /// Reads a `push` event.
    fn push(&self) -> Result<Event> {
        let reference = self.text("/ref")?;
        let head = self.commit("/after")?;
        let is_automatic = |branch: &str| branch == crate::stats::BRANCH || branch.starts_with("gh-readonly-queue/");
        let branch = match reference.strip_prefix("refs/heads/") {
            Some(branch) if !head.is_zero() && !is_automatic(branch) => branch,
            _ => return unrelated("the push is a tag, a deletion, or to the findings branch or a merge queue"),
        };
        let default_branch = self.text("/repository/default_branch")?;
        let before = self.commit("/before")?;
        let base = if default_branch != branch {
            PushBase::Branch(default_branch)
        } else if before.is_zero() {
            PushBase::Nothing
        } else {
            PushBase::Commit(before)
        };
        Ok(Event::Push { head, base })
    }

    /// The payload's `pull_request` object.
    fn pull_request(&self) -> Result<PullRequest> {
        let pull = &self.json["pull_request"];
        Ok(PullRequest {
            number: self.number("/pull_request/number")?,
            head: self.commit("/pull_request/head/sha")?,
            head_branch: self.text("/pull_request/head/ref")?,
            base: self.commit("/pull_request/base/sha")?,
            base_branch: self.text("/pull_request/base/ref")?,
            author: pull["user"]["login"].as_str().unwrap_or_default().to_owned(),
            // A deleted fork leaves `repo` null.
            from_fork: pull["head"]["repo"]["full_name"] != pull["base"]["repo"]["full_name"],
            is_open: pull["state"] != "closed",
        })
    }

    /// The string at a JSON pointer.
    fn text(&self, pointer: &str) -> Result<String> {
        self.json.pointer(pointer).and_then(Value::as_str).map(str::to_owned).ok_or_else(|| self.missing(pointer))
    }

    /// The whole number at a JSON pointer.
    fn number(&self, pointer: &str) -> Result<u64> {
        self.json.pointer(pointer).and_then(Value::as_u64).ok_or_else(|| self.missing(pointer))
    }

    /// The full SHA at a JSON pointer.
    fn commit(&self, pointer: &str) -> Result<Oid> {
        let sha = self.text(pointer)?;
        match sha.parse() {
            Ok(commit) if sha.len() == 40 => Ok(commit),
            _ => Err(self.missing(pointer)),
        }
    }

    /// The error for a field that is absent or malformed.
    fn missing(&self, pointer: &str) -> Problem {
        let field = pointer[1..].replace('/', ".");
        Problem::new(
            format!("the `{}` event has no usable `{field}`", self.name),
            "point GITHUB_EVENT_PATH at the payload that GitHub wrote",
        )
    }
}
