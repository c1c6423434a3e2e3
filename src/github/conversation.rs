//! A pull request as it is now, with everything that has been said on it.
//!
//! It is read through GraphQL, which alone tells who last edited a comment and whether a thread is resolved.

use jiff::Timestamp;
use serde::Deserialize;
use serde_json::{Value, json};

use super::client::{ApiError, ApiResult, Client};
use super::event::PullRequest;
use crate::domain::PullRequestInfo;

const WORDS: &str =
    "fragment Words on Comment { id body createdAt author { __typename login } editor { __typename login } }";
const MORE_REPLIES: &str =
    "query Replies($thread: ID!, $after: String) { node(id: $thread) { ... on PullRequestReviewThread {
    comments(first: 100, after: $after) { pageInfo { hasNextPage endCursor } nodes { fullDatabaseId ...Words } } } } }";

const REVISIONS: &str = "query Revisions($comment: ID!) { node(id: $comment) { ... on IssueComment {
    userContentEdits(first: 10) { nodes { diff editor { __typename login } } } } } }";

pub struct Conversation {
    pub pull: PullRequest,
    pub title: String,
    pub body: String,
    pub labels: Vec<String>,
    assignees: Vec<String>,
    milestone: Option<String>,
    /// When it last got another base, in seconds since 1970.
    pub retargeted_at: Option<i64>,
    pub comments: Vec<Comment>,
    pub threads: Vec<Thread>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CommentId {
    Issue(u64),
    Review(u64),
}

#[derive(Clone, PartialEq)]
pub struct Comment {
    pub id: CommentId,
    node: String,
    pub body: String,
    /// As REST spells it: an app's name ends in `[bot]`.
    pub author: String,
    /// In seconds since 1970.
    pub created_at: i64,
    /// Written with the token that this run has.
    pub own: bool,
    /// Last edited by someone other than its author.
    pub tampered: bool,
}

pub struct Thread {
    pub node: String,
    pub resolved: bool,
    /// Who resolved it, unless that was this app.
    pub resolved_by_hand: Option<String>,
    /// The one that starts it, then the replies.
    pub comments: Vec<Comment>,
}

impl Conversation {
    /// For a token that cannot read it.
    pub fn unread(pull: PullRequest) -> Self {
        Self {
            pull,
            title: String::new(),
            body: String::new(),
            labels: Vec::new(),
            assignees: Vec::new(),
            milestone: None,
            retargeted_at: None,
            comments: Vec::new(),
            threads: Vec::new(),
        }
    }

    pub fn read(client: &Client, number: u64) -> ApiResult<Self> {
        let (owner, name) = client.repository.split_once('/').unwrap_or_default();
        let query = [include_str!("conversation.graphql"), WORDS].concat();
        let (mut comments, mut threads) = (Page::default(), Page::default());
        loop {
            let cursors = (&comments.page_info.end_cursor, &threads.page_info.end_cursor);
            let variables =
                json!({ "owner": owner, "name": name, "number": number, "comments": cursors.0, "threads": cursors.1 });
            let Data { viewer, repository: RawRepository { pull_request: mut raw } } =
                client.graphql(&query, &variables)?;
            let more = comments.append(std::mem::take(&mut raw.comments))
                | threads.append(std::mem::take(&mut raw.review_threads));
            if more {
                continue;
            }
            let me = viewer.login;
            return Ok(Self {
                title: std::mem::take(&mut raw.title),
                body: std::mem::take(&mut raw.body),
                labels: each(&raw.labels, "name"),
                assignees: each(&raw.assignees, "login"),
                milestone: raw.milestone["title"].as_str().map(str::to_owned),
                retargeted_at: each(&raw.timeline_items, "createdAt")
                    .last()
                    .and_then(|time| time.parse().ok())
                    .map(Timestamp::as_second),
                pull: raw.pull(number)?,
                comments: comments
                    .nodes
                    .into_iter()
                    .map(|raw: RawComment| raw.comment(CommentId::Issue, &me))
                    .collect(),
                threads: threads
                    .nodes
                    .into_iter()
                    .map(|raw: RawThread| raw.thread(client, &me))
                    .collect::<ApiResult<_>>()?,
            });
        }
    }

    pub fn submission(&self) -> PullRequestInfo {
        let PullRequest { number, author, head_branch: branch, base_branch, from_fork, .. } = self.pull.clone();
        PullRequestInfo {
            number,
            title: self.title.clone(),
            body: self.body.clone(),
            labels: self.labels.clone(),
            assignees: self.assignees.clone(),
            milestone: self.milestone.clone(),
            author,
            branch,
            base_branch,
            from_fork,
        }
    }

    /// Every comment, with the thread that it is in.
    pub fn all_comments(&self) -> impl Iterator<Item = (&Comment, Option<&Thread>)> {
        let in_threads =
            self.threads.iter().flat_map(|thread| thread.comments.iter().map(move |comment| (comment, Some(thread))));
        self.comments.iter().map(|comment| (comment, None)).chain(in_threads)
    }
}

impl Comment {
    /// The texts that its author has given it, newest first.
    pub fn own_revisions(&self, client: &Client) -> ApiResult<Vec<String>> {
        let data: Value = client.graphql(REVISIONS, &json!({ "comment": self.node }))?;
        let edits = data["node"]["userContentEdits"]["nodes"].as_array().into_iter().flatten();
        let own = edits.filter(|edit| login(Actor::deserialize(&edit["editor"]).ok().as_ref()) == self.author);
        // Despite its name, `diff` holds the whole text.
        Ok(own.filter_map(|edit| edit["diff"].as_str().map(str::to_owned)).collect())
    }
}

impl CommentId {
    pub fn number(self) -> u64 {
        let (Self::Issue(number) | Self::Review(number)) = self;
        number
    }

    pub fn route(self) -> String {
        match self {
            Self::Issue(number) => format!("issues/comments/{number}"),
            Self::Review(number) => format!("pulls/comments/{number}"),
        }
    }
}

/// One field of every node of a connection.
fn each(connection: &Value, field: &str) -> Vec<String> {
    connection["nodes"]
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(|node| Some(node[field].as_str()?.to_owned()))
        .collect()
}

#[derive(Deserialize)]
struct Data {
    viewer: Actor,
    repository: RawRepository,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct RawRepository {
    pull_request: RawPull,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct RawPull {
    state: String,
    title: String,
    body: String,
    labels: Value,
    assignees: Value,
    milestone: Value,
    timeline_items: Value,
    head_ref_oid: String,
    head_ref_name: String,
    base_ref_oid: String,
    base_ref_name: String,
    is_cross_repository: bool,
    author: Option<Actor>,
    comments: Page<RawComment>,
    review_threads: Page<RawThread>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct RawThread {
    id: String,
    is_resolved: bool,
    resolved_by: Option<Actor>,
    comments: Page<RawComment>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct RawComment {
    id: String,
    full_database_id: String,
    body: String,
    created_at: Timestamp,
    author: Option<Actor>,
    editor: Option<Actor>,
}

#[derive(Deserialize)]
struct Actor {
    login: String,
    #[serde(rename = "__typename")]
    kind: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Page<T> {
    page_info: PageInfo,
    nodes: Vec<T>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct PageInfo {
    has_next_page: bool,
    end_cursor: Option<String>,
}

impl<T> Default for Page<T> {
    fn default() -> Self {
        Self { page_info: PageInfo::default(), nodes: Vec::new() }
    }
}

impl<T> Page<T> {
    /// Returns whether more pages follow.
    fn append(&mut self, next: Self) -> bool {
        self.nodes.extend(next.nodes);
        // An empty page has no cursor, and asking without one would start again.
        self.page_info.end_cursor = next.page_info.end_cursor.or(self.page_info.end_cursor.take());
        self.page_info.has_next_page = next.page_info.has_next_page;
        self.page_info.has_next_page
    }
}

/// GraphQL leaves `[bot]` off an app's name, which a person could then share.
fn login(actor: Option<&Actor>) -> String {
    match actor {
        Some(Actor { login, kind: Some(kind) }) if kind == "Bot" && !login.ends_with("[bot]") => {
            format!("{login}[bot]")
        }
        Some(actor) => actor.login.clone(),
        None => "ghost".into(),
    }
}

impl RawPull {
    fn pull(self, number: u64) -> ApiResult<PullRequest> {
        let commit = |sha: &str| sha.parse().map_err(|_| ApiError::refused(502, format!("`{sha}` is not a commit")));
        Ok(PullRequest {
            number,
            head: commit(&self.head_ref_oid)?,
            base: commit(&self.base_ref_oid)?,
            head_branch: self.head_ref_name,
            base_branch: self.base_ref_name,
            author: login(self.author.as_ref()),
            from_fork: self.is_cross_repository,
            open: self.state == "OPEN",
        })
    }
}

impl RawComment {
    fn comment(self, id: fn(u64) -> CommentId, me: &str) -> Comment {
        let author = login(self.author.as_ref());
        Comment {
            id: id(self.full_database_id.parse().unwrap_or(0)),
            node: self.id,
            body: self.body,
            created_at: self.created_at.as_second(),
            own: author == me,
            tampered: self.editor.is_some_and(|editor| login(Some(&editor)) != author),
            author,
        }
    }
}

impl RawThread {
    fn thread(mut self, client: &Client, me: &str) -> ApiResult<Thread> {
        while self.comments.page_info.has_next_page {
            let variables = json!({ "thread": self.id, "after": self.comments.page_info.end_cursor });
            let mut data: Value = client.graphql(&[MORE_REPLIES, WORDS].concat(), &variables)?;
            let page = serde_json::from_value(data["node"]["comments"].take());
            self.comments.append(page.map_err(|error| ApiError::refused(502, error.to_string()))?);
        }
        // Under a personal token, the person's hand cannot be told from Tiercel's.
        let by_hand = self.resolved_by.map(|actor| actor.login).filter(|login| login != me || !me.ends_with("[bot]"));
        Ok(Thread {
            node: self.id,
            resolved: self.is_resolved,
            resolved_by_hand: by_hand.filter(|_| self.is_resolved),
            comments: self.comments.nodes.into_iter().map(|raw| raw.comment(CommentId::Review, me)).collect(),
        })
    }
}
