//! What a local change is meant to do.

use std::path::Path;

use crate::change::{Change, Entry, FileSource};
use crate::checks::{CRITERIA_FILE, missing_criteria};
use crate::domain::Result;
use crate::text;

const MOST_COMMITS: usize = 50;

/// The Markdown files at the top of an issue's folder and its criteria; with no folder, the commits' messages.
pub(super) fn read(issue: Option<&Path>, change: &Change<'_>) -> Result<Vec<(String, String)>> {
    let Some(folder) = issue else {
        let messages: Vec<_> = change.commits()?.into_iter().take(MOST_COMMITS).map(|commit| commit.message).collect();
        return Ok(Vec::from_iter(
            (!messages.is_empty()).then(|| ("The commits' messages".into(), messages.join("\n"))),
        ));
    };
    let snapshot = FileSource::Folder(folder.into());
    let mut criteria = Vec::new();
    for name in snapshot
        .names_in("")?
        .into_iter()
        .filter(|name| name.to_lowercase().ends_with(".md"))
        .chain([CRITERIA_FILE.into()])
    {
        if let Entry::File(bytes) = snapshot.get(&name)? {
            criteria.push((name, text::decode(&bytes)));
        }
    }
    if criteria.is_empty() {
        return Err(missing_criteria(folder));
    }
    Ok(criteria)
}
