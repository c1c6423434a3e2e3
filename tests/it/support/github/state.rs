//! What the loopback GitHub remembers.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::time::Instant;

use git2::{Oid, Repository};
use serde_json::Value;

use super::{BOT, Fault, Reply};

#[derive(Default)]
pub struct State {
    pub bare: PathBuf,
    /// Other repositories: each one's name and git folder, and for a private one the token that can read it.
    pub neighbours: Vec<(&'static str, PathBuf, Option<&'static str>)>,
    pub enterprise: bool,
    /// Whether every conversation is locked.
    pub is_locked: bool,
    /// The address of a release of the Action, and the folder of its files.
    pub release: Option<(String, PathBuf)>,
    /// Goes up by one with everything that is made. It gives both IDs and times.
    pub clock: u64,
    pub tokens: HashMap<String, Token>,
    pub roles: HashMap<String, &'static str>,
    pub pulls: BTreeMap<u64, PullState>,
    /// By commit, oldest first.
    pub statuses: HashMap<String, Vec<Value>>,
    pub check_runs: Vec<CheckRun>,
    /// Each workflow run by its ID, as the API describes it.
    pub runs: BTreeMap<u64, Value>,
    pub comments: Vec<Comment>,
    pub threads: Vec<Thread>,
    pub reviews: Vec<Value>,
    pub protection: super::protection::Protection,
    /// Files whose patch GitHub leaves out, as it does with large ones.
    pub patchless: Vec<String>,
    pub faults: Vec<(String, usize, Fault)>,
    /// `METHOD route` of every API request.
    pub requests: Vec<String>,
    pub refusals: Vec<String>,
    /// What no run may ever do: break a rate limit, or GitHub's published description.
    pub breaches: Vec<String>,
}

#[derive(Clone)]
pub struct Token {
    pub login: String,
    /// Scopes that are only readable, and those that are not even that.
    pub read_only: Vec<&'static str>,
    pub hidden: Vec<&'static str>,
    pub cut_off: bool,
    pub requests: usize,
    pub writes: Vec<Instant>,
}

#[derive(Clone)]
pub struct PullState {
    pub author: String,
    pub branch: String,
    pub base: String,
    pub from_fork: bool,
    pub draft: bool,
    pub merged_as: Option<String>,
    pub title: String,
    /// When it last got another base.
    pub retargeted_at: Option<u64>,
    pub assignees: Vec<String>,
    pub milestone: Option<String>,
    pub labels: Vec<String>,
    pub body: String,
    /// The text of each issue that it closes.
    pub issues: Vec<String>,
}

#[derive(Default)]
pub struct CheckRun {
    pub id: u64,
    /// The latest value of each field that was sent.
    pub fields: Value,
    pub annotations: Vec<Value>,
}

#[derive(Clone, Debug)]
pub struct Comment {
    pub id: u64,
    pub pull: u64,
    /// The first comment of its thread; none in the conversation.
    pub thread: Option<u64>,
    pub author: String,
    pub editor: Option<String>,
    pub body: String,
    /// Who wrote each earlier text, oldest first.
    pub earlier: Vec<(String, String)>,
    pub approved: bool,
}

#[derive(Clone, Debug)]
pub struct Thread {
    /// That of its first comment.
    pub id: u64,
    pub pull: u64,
    pub path: String,
    pub lines: (u64, u64),
    /// As it was posted. Its first comment has any edit.
    pub body: String,
    pub resolved_by: Option<String>,
}

impl Default for Token {
    fn default() -> Self {
        Self {
            login: BOT.into(),
            read_only: Vec::new(),
            hidden: Vec::new(),
            cut_off: false,
            requests: 0,
            writes: Vec::new(),
        }
    }
}

impl Token {
    pub fn for_a_fork() -> Self {
        Self { read_only: vec!["contents", "statuses", "checks", "pull-requests"], ..Self::default() }
    }

    pub(super) fn require(&self, scope: &str, write: bool) -> Result<(), Reply> {
        let denied = self.hidden.contains(&scope) || (write && self.read_only.contains(&scope));
        if denied { Err(Reply::message(403, "Resource not accessible by integration")) } else { Ok(()) }
    }
}

impl State {
    pub(super) fn prefixes(&self) -> (&'static str, &'static str) {
        if self.enterprise { ("/api/v3", "/api/graphql") } else { ("", "/graphql") }
    }

    pub fn tick(&mut self) -> u64 {
        self.clock += 1;
        self.clock
    }

    pub(super) fn repo(&self) -> Repository {
        Repository::open_bare(&self.bare).unwrap()
    }

    pub fn commit_of(&self, revision: &str) -> Option<Oid> {
        Some(self.repo().revparse_single(revision).ok()?.peel_to_commit().ok()?.id())
    }

    /// Where a pull request's commits are kept. A fork's have no branch here.
    pub fn head_ref(&self, number: u64) -> String {
        let pull = &self.pulls[&number];
        if pull.from_fork { format!("refs/pull/{number}/head") } else { format!("refs/heads/{}", pull.branch) }
    }

    pub fn head(&self, number: u64) -> String {
        self.commit_of(&self.head_ref(number)).unwrap().to_string()
    }

    pub fn base(&self, number: u64) -> String {
        self.commit_of(&self.pulls[&number].base).unwrap().to_string()
    }

    pub fn add_thread(&mut self, pull: u64, author: &str, (path, line): (&str, u64), body: &str) -> u64 {
        let id = self.add_comment(pull, Some(self.clock + 1), author, body);
        self.threads.push(Thread {
            id,
            pull,
            path: path.into(),
            lines: (line, line),
            body: body.into(),
            resolved_by: None,
        });
        id
    }

    pub fn add_comment(&mut self, pull: u64, thread: Option<u64>, author: &str, body: &str) -> u64 {
        let id = self.tick();
        self.comments.push(Comment {
            id,
            pull,
            thread,
            author: author.into(),
            editor: None,
            body: body.into(),
            earlier: Vec::new(),
            approved: false,
        });
        id
    }

    pub fn edit_comment(&mut self, id: u64, editor: &str, body: &str) {
        let comment = self.comments.iter_mut().find(|comment| comment.id == id).unwrap();
        comment.earlier.push((comment.editor.clone().unwrap_or(comment.author.clone()), comment.body.clone()));
        (comment.editor, comment.body) = (Some(editor.into()), body.into());
    }

    pub(super) fn take_fault(&mut self, request: &str) -> Option<Fault> {
        let index = self.faults.iter().position(|(prefix, ..)| request.starts_with(prefix.as_str()))?;
        let skip = &mut self.faults[index].1;
        if *skip > 0 {
            *skip -= 1;
            return None;
        }
        Some(self.faults.remove(index).2)
    }
}

pub(super) fn time(clock: u64) -> String {
    jiff::Timestamp::from_second(1_700_000_000 + clock as i64).unwrap().to_string()
}
