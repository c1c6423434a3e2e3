//! Reads what a local change is meant to do, for the adversarial reviewer to hold it to.

use std::path::Path;

use crate::change::{Change, Entry, FileSource};
use crate::checks::{CRITERIA_FILE, missing_criteria};
use crate::domain::Result;
use crate::text;

/// The most commit messages that are read.
const MAX_COMMITS: usize = 50;

/// Returns titled texts: the Markdown files at the top of an issue's folder and its criteria, or with no folder the
/// commits' messages.
pub(super) fn read(issue: Option<&Path>, change: &Change<'_>) -> Result<Vec<(String, String)>> {
    let Some(folder) = issue else {
        let messages: Vec<_> = change.commits()?.into_iter().take(MAX_COMMITS).map(|commit| commit.message).collect();
        if messages.is_empty() {
            return Ok(Vec::new());
        }
        return Ok(vec![("The commits' messages".into(), messages.join("\n"))]);
    };
    let files = FileSource::Folder(folder.into());
    let mut criteria = Vec::new();
    let markdown = files.names_in("")?.into_iter().filter(|name| name.to_lowercase().ends_with(".md"));
    for name in markdown.chain([CRITERIA_FILE.into()]) {
        if let Entry::File(bytes) = files.get(&name)? {
            criteria.push((name, text::decode(&bytes)));
        }
    }
    if criteria.is_empty() {
        return Err(missing_criteria(folder));
    }
    Ok(criteria)
}
