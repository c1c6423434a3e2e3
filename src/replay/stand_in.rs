//! Reads a pull request's title, description, number and branch out of the message of the commit that merged it.

use crate::change::{LoggedCommit, Repo};
use crate::checks::{Check, Exemption};
use crate::domain::{Keyword, PullRequestInfo, PullRequestPart, Result};
use crate::text::static_regex;

/// The pull request that a commit stands for. What its message does not tell is listed as unknown.
pub(super) fn pull_request(repo: &Repo, commit: &LoggedCommit) -> Result<PullRequestInfo> {
    static_regex!(
        /// The subject that GitHub or git gives a merge. The title, if any, follows it.
        MERGE,
        r"^Merge (?:pull request #(?<number>[0-9]{1,9}) from [^/\s]+/?(?<head>\S*)|(?:remote-tracking )?branch '(?<branch>[^']+)'.*)$"
    );
    static_regex!(SQUASH, r"^(?<title>.*\S)\s+\(#(?<number>[0-9]{1,9})\)$");
    let number_in = |found: &regex::Captures<'_>| found.name("number").and_then(|it| it.as_str().parse().ok());
    let mut pull = PullRequestInfo {
        // A bot's name in a commit is its login.
        author: commit
            .parents
            .get(1)
            .map_or(Ok(commit.author.clone()), |head| repo.logged(*head).map(|it| it.author))?,
        is_by_outsider: Some(false),
        unknown: vec![PullRequestPart::Labels, PullRequestPart::Assignees, PullRequestPart::Milestone],
        ..PullRequestInfo::default()
    };
    let (mut title, mut body) = first_line_and_rest(&commit.message);
    if let Some(found) = MERGE.captures(title) {
        pull.number = number_in(&found).unwrap_or(0);
        pull.branch = found.name("head").or(found.name("branch")).map_or("", |name| name.as_str()).into();
        if body.is_empty() || body.starts_with('#') || body.starts_with("Conflicts:") {
            pull.unknown.push(PullRequestPart::Title);
            body = "";
        } else {
            (title, body) = first_line_and_rest(body);
        }
        if body.is_empty() {
            pull.unknown.push(PullRequestPart::Body);
        }
    }
    if let Some(found) = SQUASH.captures(title).filter(|_| pull.number == 0) {
        pull.number = number_in(&found).unwrap_or(0);
        title = found.name("title").map_or(title, |title| title.as_str());
    }
    Ok(PullRequestInfo { title: title.into(), body: body.into(), ..pull })
}

/// What a check needs to know of a pull request, and a commit has not told.
pub(super) fn lack(check: &Check, pull: &PullRequestInfo) -> Option<String> {
    let on = check.settings.on;
    let what = if on.pull_request_part().is_some_and(|part| pull.unknown.contains(&part)) {
        format!("its pull request's {}", on.word())
    } else if check.requires_number() && pull.number == 0 {
        "its pull request's number".into()
    } else if check.settings.unless.contains(&Exemption::Writer) {
        "whether its author was an outsider".into()
    } else {
        return None;
    };
    Some(format!("The commit does not record {what}."))
}

/// A message's first line, and what follows it, both trimmed.
fn first_line_and_rest(message: &str) -> (&str, &str) {
    let message = message.trim();
    message.split_once('\n').map_or((message, ""), |(first, rest)| (first.trim(), rest.trim()))
}
