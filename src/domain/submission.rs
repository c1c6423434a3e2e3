use serde::Serialize;

/// What a pull request says of itself at this moment.
#[derive(Clone, Debug, Default, Serialize)]
pub struct PullRequestInfo {
    pub number: u64,
    pub title: String,
    pub body: String,
    pub labels: Vec<String>,
    pub assignees: Vec<String>,
    pub milestone: Option<String>,
    pub author: String,
    pub branch: String,
    pub base_branch: String,
    pub from_fork: bool,
}
