//! Posts inline comments as one review.

use std::collections::BTreeMap;

use http::Method;
use serde::Deserialize;
use serde_json::{Value, json};

use super::client::{ApiResult, Client};
use super::comments;
use crate::domain::LineRange;

/// A comment that starts a thread on some lines.
pub struct InlineComment {
    pub path: String,
    /// In the head, within one hunk.
    pub lines: LineRange,
    pub body: String,
}

/// Posts a review of `head`. It is all or nothing: one comment off GitHub's diff, and GitHub answers 422.
pub fn post(client: &Client, number: u64, head: &str, body: &str, comments: &[InlineComment]) -> ApiResult<()> {
    let describe = |InlineComment { path, lines, body }: &InlineComment| {
        let mut comment = json!({ "path": path, "line": lines.end, "side": "RIGHT", "body": body });
        if lines.start < lines.end {
            comment["start_line"] = lines.start.into();
            comment["start_side"] = "RIGHT".into();
        }
        comment
    };
    let described: Vec<_> = comments.iter().map(describe).collect();
    let review = json!({ "commit_id": head, "event": "COMMENT", "body": body, "comments": described });
    let first = comments.first().map_or("", |comment| &comment.body);
    let find = || Ok(comments::find_own(client, number, first)?.map(|_| Value::Null));
    client.write_once(Method::POST, &format!("pulls/{number}/reviews"), &review, find).map(drop)
}

/// The head's lines in each hunk of GitHub's own diff. It leaves out files that it finds too large.
pub fn commentable_lines(client: &Client, number: u64) -> ApiResult<BTreeMap<String, Vec<LineRange>>> {
    /// One file of the diff.
    #[derive(Deserialize)]
    struct File {
        filename: String,
        patch: Option<String>,
    }
    let files: Vec<File> = client.list(&format!("pulls/{number}/files"))?;
    Ok(files
        .into_iter()
        .map(|file| (file.filename, file.patch.unwrap_or_default().lines().filter_map(hunk_lines).collect()))
        .collect())
}

/// The new side's lines that a hunk header names. `None` for any other line, and for a hunk with no new lines.
fn hunk_lines(line: &str) -> Option<LineRange> {
    let new_side = line.strip_prefix("@@ -")?.split(' ').nth(1)?.strip_prefix('+')?;
    let (start, length) = new_side.split_once(',').unwrap_or((new_side, "1"));
    let start: u32 = start.parse().ok()?;
    let length: u32 = length.parse().ok()?;
    Some(LineRange { start, end: start.checked_add(length.checked_sub(1)?)? })
}
