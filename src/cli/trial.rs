//! The flags that stand in for a pull request, so that rules about one can be tried locally.

use crate::change::Repo;
use crate::domain::{PullRequestInfo, PullRequestPart};

/// What `tiercel review` is told of a pull request that need not exist.
#[derive(clap::Args)]
#[group(id = "trial")]
#[command(next_help_heading = "Try rules about a pull request")]
pub struct Arguments {
    /// The pull request's title
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    title: Option<String>,
    /// Its description
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    body: Option<String>,
    /// One of its labels, or '' for none; may be repeated
    #[arg(long = "label", value_name = "NAME", value_delimiter = ',')]
    labels: Vec<String>,
    /// Its number
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    number: Option<u64>,
    /// Its author has no write access
    #[arg(long)]
    outsider: bool,
}

impl Arguments {
    /// The pull request that the flags describe. `None` where none is given.
    pub fn pull_request(&self, repo: &Repo) -> Option<PullRequestInfo> {
        let given = [
            (PullRequestPart::Title, self.title.is_some()),
            (PullRequestPart::Body, self.body.is_some()),
            (PullRequestPart::Labels, !self.labels.is_empty()),
        ];
        let mut unknown: Vec<_> = given.iter().filter(|(_, is_given)| !is_given).map(|(part, _)| *part).collect();
        if unknown.len() == given.len() && self.number.is_none() && !self.outsider {
            return None;
        }
        unknown.extend([PullRequestPart::Assignees, PullRequestPart::Milestone]);
        let labels = self.labels.iter().map(|label| label.trim()).filter(|label| !label.is_empty());
        Some(PullRequestInfo {
            number: self.number.unwrap_or(0),
            title: self.title.clone().unwrap_or_default(),
            body: self.body.clone().unwrap_or_default(),
            labels: labels.map(str::to_owned).collect(),
            branch: repo.branch(),
            is_by_outsider: Some(self.outsider),
            unknown,
            ..PullRequestInfo::default()
        })
    }
}
