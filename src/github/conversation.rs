//! A pull request as it is now, with everything that has been said on it.
//!
//! It is read through GraphQL, which alone tells who last edited a comment and whether a thread is resolved.

use jiff::Timestamp;
use serde::Deserialize;
use serde_json::{Value, json};

use super::client::{ApiError, ApiResult, Client};
use super::pull_request::PullRequest;
use crate::domain::PullRequestInfo;
use crate::ledger::Command;

/// The GraphQL fields that are read of every comment.
const COMMENT_FRAGMENT: &str =
    "fragment Words on Comment { id body createdAt author { __typename login } editor { __typename login } }";
/// The query for a further page of one thread's comments.
const REPLIES_QUERY: &str =
    "query Replies($thread: ID!, $after: String) { node(id: $thread) { ... on PullRequestReviewThread {
    comments(first: 100, after: $after) { pageInfo { hasNextPage endCursor } nodes { fullDatabaseId ...Words } } } } }";

/// The query for a comment's edit history.
const REVISIONS_QUERY: &str = "query Revisions($comment: ID!) { node(id: $comment) { ... on IssueComment {
    userContentEdits(first: 10) { nodes { diff editor { __typename login } } } } } }";

/// A pull request with its description, comments and review threads.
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

/// A comment's REST ID. Comments on the pull request and those in review threads are numbered apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CommentId {
    Issue(u64),
    Review(u64),
}

/// A comment on the pull request, or in one of its threads.
#[derive(Clone, PartialEq)]
pub struct Comment {
    pub id: CommentId,
    /// Its GraphQL ID.
    node: String,
    pub body: String,
    /// As REST spells it: an app's name ends in `[bot]`.
    pub author: String,
    /// In seconds since 1970.
    pub created_at: i64,
    /// Written with the token that this run has.
    pub is_own: bool,
    /// Last edited by someone other than its author.
    pub is_tampered: bool,
}

/// A review thread on some lines of the diff.
pub struct Thread {
    /// Its GraphQL ID.
    pub node: String,
    pub is_resolved: bool,
    /// Who resolved it, unless that was this app.
    pub resolved_by_hand: Option<String>,
    /// The one that starts it, then the replies.
    pub comments: Vec<Comment>,
}

impl Conversation {
    /// A conversation with nothing in it, for a token that cannot read the real one.
    pub fn empty(pull: PullRequest) -> Self {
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

    /// Reads a pull request with every page of its comments and threads.
    pub fn read(client: &Client, number: u64) -> ApiResult<Self> {
        let (owner, name) = client.repository.split_once('/').unwrap_or_default();
        let query = [include_str!("conversation.graphql"), COMMENT_FRAGMENT].concat();
        let mut comments = Page::default();
        let mut threads = Page::default();
        loop {
            let variables = json!({
                "owner": owner,
                "name": name,
                "number": number,
                "comments": comments.page_info.end_cursor,
                "threads": threads.page_info.end_cursor,
            });
            let Data { viewer, repository } = client.graphql(&query, &variables)?;
            let mut raw = repository.pull_request;
            comments.append(std::mem::take(&mut raw.comments));
            threads.append(std::mem::take(&mut raw.review_threads));
            if !comments.page_info.has_next_page && !threads.page_info.has_next_page {
                raw.comments = comments;
                raw.review_threads = threads;
                return raw.into_conversation(client, number, &viewer.login);
            }
        }
    }

    /// What checks are told about the pull request.
    pub fn info(&self) -> PullRequestInfo {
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
            ..PullRequestInfo::default()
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
    /// Its `/tiercel` commands. A bot gives none, and neither does Tiercel under a personal token.
    pub fn commands(&self) -> Vec<Command> {
        let is_bots = self.author.ends_with("[bot]") || (self.is_own && self.body.starts_with("<!-- tiercel:"));
        if is_bots { Vec::new() } else { Command::all_in(&self.body) }
    }

    /// The texts that its author has given it, newest first.
    pub fn own_revisions(&self, client: &Client) -> ApiResult<Vec<String>> {
        let data: Value = client.graphql(REVISIONS_QUERY, &json!({ "comment": self.node }))?;
        let edits = data["node"]["userContentEdits"]["nodes"].as_array().into_iter().flatten();
        let own = edits.filter(|edit| login(Actor::deserialize(&edit["editor"]).ok().as_ref()) == self.author);
        // Despite its name, `diff` holds the whole text.
        Ok(own.filter_map(|edit| edit["diff"].as_str().map(str::to_owned)).collect())
    }
}

impl CommentId {
    /// The ID without its kind.
    pub fn number(self) -> u64 {
        let (Self::Issue(number) | Self::Review(number)) = self;
        number
    }

    /// The comment's REST route, from the repository.
    pub fn route(self) -> String {
        match self {
            Self::Issue(number) => format!("issues/comments/{number}"),
            Self::Review(number) => format!("pulls/comments/{number}"),
        }
    }
}

/// One field of every node of a connection.
fn field_of_each(connection: &Value, field: &str) -> Vec<String> {
    connection["nodes"]
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(|node| Some(node[field].as_str()?.to_owned()))
        .collect()
}

/// The reply to the query in `conversation.graphql`.
#[derive(Deserialize)]
struct Data {
    viewer: Actor,
    repository: RawRepository,
}

/// GraphQL's `Repository`.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct RawRepository {
    pull_request: RawPull,
}

/// GraphQL's `PullRequest`.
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

/// GraphQL's `PullRequestReviewThread`.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct RawThread {
    id: String,
    is_resolved: bool,
    resolved_by: Option<Actor>,
    comments: Page<RawComment>,
}

/// GraphQL's `IssueComment` or `PullRequestReviewComment`.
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

/// A person or an app.
#[derive(Deserialize)]
struct Actor {
    login: String,
    #[serde(rename = "__typename")]
    kind: Option<String>,
}

/// The nodes of a GraphQL connection that have been read so far.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Page<T> {
    page_info: PageInfo,
    nodes: Vec<T>,
}

/// Where a connection's next page starts.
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
    /// Adds the next page's nodes, and moves the cursor past them.
    fn append(&mut self, next: Self) {
        self.nodes.extend(next.nodes);
        // An empty page has no cursor, and asking without one would start again.
        self.page_info.end_cursor = next.page_info.end_cursor.or(self.page_info.end_cursor.take());
        self.page_info.has_next_page = next.page_info.has_next_page;
    }
}

/// An actor's name as REST spells it. GraphQL leaves `[bot]` off an app's name, which a person could then share.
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
    /// Converts it, once it holds every page of comments and threads. `me` is the token's login.
    fn into_conversation(self, client: &Client, number: u64, me: &str) -> ApiResult<Conversation> {
        let pull = self.pull(number)?;
        let last_retarget = field_of_each(&self.timeline_items, "createdAt").pop();
        let threads = self.review_threads.nodes.into_iter().map(|raw| raw.into_thread(client, me));
        Ok(Conversation {
            pull,
            title: self.title,
            body: self.body,
            labels: field_of_each(&self.labels, "name"),
            assignees: field_of_each(&self.assignees, "login"),
            milestone: self.milestone["title"].as_str().map(str::to_owned),
            retargeted_at: last_retarget.and_then(|time| time.parse().ok()).map(Timestamp::as_second),
            comments: self.comments.nodes.into_iter().map(|raw| raw.into_comment(CommentId::Issue, me)).collect(),
            threads: threads.collect::<ApiResult<_>>()?,
        })
    }

    /// Its identity, commits and branches.
    fn pull(&self, number: u64) -> ApiResult<PullRequest> {
        let commit =
            |sha: &str| sha.parse().map_err(|_| ApiError::with_status(502, format!("`{sha}` is not a commit")));
        Ok(PullRequest {
            number,
            head: commit(&self.head_ref_oid)?,
            base: commit(&self.base_ref_oid)?,
            head_branch: self.head_ref_name.clone(),
            base_branch: self.base_ref_name.clone(),
            author: login(self.author.as_ref()),
            from_fork: self.is_cross_repository,
            is_open: self.state == "OPEN",
        })
    }
}

impl RawComment {
    /// Converts it. `id` gives the kind of comment, and `me` is the token's login.
    fn into_comment(self, id: fn(u64) -> CommentId, me: &str) -> Comment {
        let author = login(self.author.as_ref());
        Comment {
            id: id(self.full_database_id.parse().unwrap_or(0)),
            node: self.id,
            body: self.body,
            created_at: self.created_at.as_second(),
            is_own: author == me,
            is_tampered: self.editor.is_some_and(|editor| login(Some(&editor)) != author),
            author,
        }
    }
}

impl RawThread {
    /// Reads the rest of its comments, and converts it. `me` is the token's login.
    fn into_thread(mut self, client: &Client, me: &str) -> ApiResult<Thread> {
        while self.comments.page_info.has_next_page {
            let variables = json!({ "thread": self.id, "after": self.comments.page_info.end_cursor });
            let mut data: Value = client.graphql(&[REPLIES_QUERY, COMMENT_FRAGMENT].concat(), &variables)?;
            let page = serde_json::from_value(data["node"]["comments"].take());
            self.comments.append(page.map_err(|error| ApiError::with_status(502, error.to_string()))?);
        }
        // Under a personal token, what the person resolves cannot be told from what Tiercel does.
        let by_hand = self.resolved_by.map(|actor| actor.login).filter(|login| login != me || !me.ends_with("[bot]"));
        Ok(Thread {
            node: self.id,
            is_resolved: self.is_resolved,
            resolved_by_hand: if self.is_resolved { by_hand } else { None },
            comments: self.comments.nodes.into_iter().map(|raw| raw.into_comment(CommentId::Review, me)).collect(),
        })
    }
}
