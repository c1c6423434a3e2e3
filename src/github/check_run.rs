//! The check run `tiercel`, which carries the annotations.

use http::Method;
use serde::Deserialize;
use serde_json::{Value, json};

use super::client::{ApiResult, Client};
use crate::domain::{Report, ReportedFinding, Verdict};
use crate::report;
use crate::text;

/// What a workflow has to grant for the check run to be posted.
pub const PERMISSION: &str = "checks: write";
/// The most annotations posted. They take 200 requests: a fifth of what the workflow's token may make in an hour.
pub const MAX_ANNOTATIONS: usize = 10_000;
/// The check run's name.
const NAME: &str = "tiercel";
/// The most annotations that GitHub takes in one request.
const ANNOTATIONS_PER_REQUEST: usize = 50;

/// What the check run's page shows, apart from annotations.
pub struct Page<'a> {
    pub head: &'a str,
    pub verdict: Verdict,
    pub title: &'a str,
    pub summary: &'a str,
}

/// A check run as the API lists it.
#[derive(Deserialize)]
struct CheckRun {
    id: u64,
    /// In Tiercel's own, the digest of the report.
    external_id: Option<String>,
    conclusion: Option<String>,
    output: Output,
}

/// What a listed check run shows.
#[derive(Deserialize)]
struct Output {
    title: Option<String>,
    annotations_count: usize,
}

/// Posts the report's annotations, or those that an earlier run with the same findings did not get to.
pub fn post(client: &Client, page: &Page<'_>, report: &Report) -> ApiResult<()> {
    let present = report.findings.iter().filter(|finding| finding.is_present());
    let annotations: Vec<_> = present.filter_map(|finding| annotation(report, finding)).take(MAX_ANNOTATIONS).collect();
    let digest = report.digest().to_string();
    let existing = || Ok(latest(client, page.head)?.filter(|run| run.external_id.as_ref() == Some(&digest)));
    // Each request appends its annotations, and the last completes the run.
    let request = |sent: usize| {
        let end = (sent + ANNOTATIONS_PER_REQUEST).min(annotations.len());
        let mut body = if end == annotations.len() { page.completed() } else { page.in_progress() };
        body["output"]["annotations"] = annotations[sent.min(end)..end].into();
        (body, end)
    };

    let (id, mut sent) = match existing()? {
        Some(run) if run.output.annotations_count >= annotations.len() => return page.refresh(client, &run),
        Some(run) => (run.id, run.output.annotations_count),
        None => {
            let (mut body, sent) = request(0);
            body["name"] = NAME.into();
            body["head_sha"] = page.head.into();
            body["external_id"] = digest.as_str().into();
            (client.write_once(Method::POST, "check-runs", &body, existing)?.id, sent)
        }
    };
    while sent < annotations.len() {
        let (body, end) = request(sent);
        let find = || Ok(existing()?.filter(|run| run.output.annotations_count >= end));
        client.write_once(Method::PATCH, &format!("check-runs/{id}"), &body, find)?;
        sent = end;
    }
    Ok(())
}

/// Brings the conclusion in line with a verdict that a comment has changed.
pub fn refresh(client: &Client, page: &Page<'_>) -> ApiResult<()> {
    match latest(client, page.head)? {
        Some(run) if run.conclusion.is_some() => page.refresh(client, &run),
        _ => Ok(()),
    }
}

impl Page<'_> {
    /// GitHub's word for the verdict.
    fn conclusion(&self) -> &'static str {
        if self.verdict == Verdict::Pass { "success" } else { "failure" }
    }

    /// The title on one line, within GitHub's limit.
    fn short_title(&self) -> String {
        text::clip(&text::collapse_whitespace(self.title), 200).into_owned()
    }

    /// The title and summary, as a request has them.
    fn output(&self) -> Value {
        json!({ "title": self.short_title(), "summary": self.summary })
    }

    /// The body of a request that more annotations will follow.
    fn in_progress(&self) -> Value {
        json!({ "status": "in_progress", "output": self.output() })
    }

    /// The body of a request that completes the run.
    fn completed(&self) -> Value {
        json!({ "status": "completed", "conclusion": self.conclusion(), "output": self.output() })
    }

    /// Completes `run` with this page, unless it already has this conclusion and title.
    fn refresh(&self, client: &Client, run: &CheckRun) -> ApiResult<()> {
        if run.conclusion.as_deref() == Some(self.conclusion()) && run.output.title == Some(self.short_title()) {
            return Ok(());
        }
        client.write::<Value>(Method::PATCH, &format!("check-runs/{}", run.id), &self.completed()).map(drop)
    }
}

/// The newest check run that Tiercel has made on a commit.
fn latest(client: &Client, head: &str) -> ApiResult<Option<CheckRun>> {
    /// The reply that lists a commit's check runs.
    #[derive(Deserialize)]
    struct Listing {
        check_runs: Vec<CheckRun>,
    }
    let listing: Listing =
        client.get(&format!("commits/{head}/check-runs?check_name={NAME}&filter=all&per_page=100"))?;
    // A job that is also called `tiercel` has a check run too, with an ID of another shape.
    let is_own =
        |run: &CheckRun| run.external_id.clone().is_some_and(|id| crate::domain::Fingerprint::try_from(id).is_ok());
    Ok(listing.check_runs.into_iter().filter(is_own).max_by_key(|run| run.id))
}

/// The JSON of a finding's annotation. `None` for one that has no file, or is minor.
fn annotation(report: &Report, finding: &ReportedFinding) -> Option<Value> {
    if finding.is_minor() {
        return None;
    }
    let lines = finding.lines().unwrap_or(crate::domain::LineRange::single(1));
    let level = match (finding.blocking, finding.is_open()) {
        (true, _) => "failure",
        (false, true) => "warning",
        (false, false) => "notice",
    };
    Some(json!({
        "path": finding.path()?,
        "start_line": lines.start,
        "end_line": lines.end,
        "annotation_level": level,
        "title": text::clip(finding.check.as_str(), 255),
        "message": report::annotation::render(report, finding),
    }))
}
