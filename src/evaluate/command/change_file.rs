//! The JSON file that `TIERCEL_CHANGE` names.

use rayon::prelude::*;
use serde_json::{Value, json};
use tempfile::{NamedTempFile, TempPath};

use crate::change::{Change, ChangedFile, Content};
use crate::domain::{Limits, PullRequestInfo, Result};

/// Describes the change's `files`, its commits and its pull request in a temporary file.
pub(super) fn write(
    change: &Change<'_>,
    files: &[ChangedFile],
    pull_request: Option<&PullRequestInfo>,
    limits: &Limits,
) -> Result<TempPath> {
    let describe = |file: &ChangedFile| {
        let (added, deleted) = match change.changed_text(file, limits.source_file)? {
            Content::Text(text) => {
                (Some(text.added_lines().count()), Some(text.changed_lines() - text.added_lines().count()))
            }
            Content::NotText | Content::Unread(_) => (None, None),
        };
        Ok(
            json!({ "path": file.path, "status": file.status(), "old_path": file.old_path, "added": added, "deleted": deleted }),
        )
    };
    let commits: Vec<_> =
        change.commits()?.into_iter().map(|commit| json!({ "sha": commit.id, "message": commit.message })).collect();
    let description = json!({
        "schema": 1,
        "base": change.base.map(|commit| commit.to_string()),
        "head": change.repo.commit_under(change.target).map(|commit| commit.to_string()),
        "files": files.par_iter().map(describe).collect::<Result<Vec<Value>>>()?,
        "commits": commits,
        "pull_request": pull_request,
    });
    let file = crate::files::temporary_file(".json").map(NamedTempFile::into_temp_path);
    file.and_then(|file| std::fs::write(&file, description.to_string()).map(|()| file))
        .map_err(crate::files::no_temporary_room)
}
