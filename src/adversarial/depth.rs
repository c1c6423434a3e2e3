//! Chooses how deeply a change is reviewed, by its size and whether it touches sensitive paths.

use crate::change::{Change, Content};
use crate::checks::{AdversarialPolicy, ChangeSize};
use crate::domain::{Depth, Result};
use crate::text::count;

/// Counts the changed files and lines. A file that cannot be read counts as endless.
pub(super) fn measure(change: &Change<'_>, file_limit: usize) -> Result<ChangeSize> {
    let mut size = ChangeSize { files: change.files.len(), lines: 0 };
    for file in &change.files {
        size.lines = size.lines.saturating_add(match change.changed_text(file, file_limit)? {
            Content::Text(text) => text.changed_lines(),
            Content::NotText => 0,
            Content::Unread(_) => usize::MAX,
        });
    }
    Ok(size)
}

/// The depth for a change of this size. One that touches a sensitive path is never skipped.
pub(super) fn by_risk(change: &Change<'_>, size: ChangeSize, policy: &AdversarialPolicy) -> Depth {
    let mut names = change.files.iter().flat_map(|file| file.names());
    let is_sensitive = policy.sensitive.as_ref().is_some_and(|paths| names.any(|name| paths.contains(name)));
    if policy.trivial.holds(size) && !is_sensitive {
        Depth::Skipped
    } else if policy.small.holds(size) {
        Depth::Single
    } else {
        Depth::Full
    }
}

/// Why a change of this size is not reviewed.
pub(super) fn skip_reason(size: ChangeSize) -> String {
    match size.files {
        0 => "Nothing has changed.".into(),
        files => format!("The change is trivial: {} and {}.", count(files, "file"), count(size.lines, "line")),
    }
}
