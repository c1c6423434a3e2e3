//! Reads one side of a changed file. It ends as text, as left out by a rule in docs/coverage.md, or as not read.

use std::path::Path;

use super::encoding::{self, SNIFF_LENGTH};
use super::lfs::{self, Pointer};
use super::omission::{Omission, UnreadCause};
use super::{FileKind, FileVersion, Repo, stored};
use crate::domain::Result;

/// What reading one version of a file gives.
pub(super) enum SideContent {
    Text(String),
    /// A binary file, a symlink or a submodule.
    NotText,
    /// It may be text to its author, so the report names it.
    Omitted(Omission),
    Unread(UnreadCause),
}

/// Reads a version of at most `limit` bytes as git stores it, or from Git LFS.
pub(super) fn read(repo: &Repo, version: &FileVersion, limit: usize) -> Result<SideContent> {
    if version.kind != FileKind::File {
        return Ok(SideContent::NotText);
    }
    let path = &version.raw_path;
    let enough = limit.max(SNIFF_LENGTH);
    let bytes = stored::bytes(repo, version, enough)?;
    if let Some(pointer) = Pointer::parse(&bytes) {
        let content = stored::read_up_to(&pointer.object(repo), enough);
        return Ok(match content.map(|bytes| of_bytes(path, &bytes, limit)) {
            // Large files are what LFS is for.
            Ok(SideContent::Unread(_)) => SideContent::Omitted(Omission::InLfs),
            Ok(side) => side,
            Err(_) if pointer.size <= limit && lfs::is_named_as_text(path) => {
                SideContent::Unread(UnreadCause::NotFetchedFromLfs)
            }
            Err(_) => SideContent::Omitted(Omission::InLfs),
        });
    }
    Ok(match of_bytes(path, &bytes, limit) {
        SideContent::NotText => stored::filter_of(repo, path)?
            .map_or(SideContent::NotText, |filter| SideContent::Omitted(Omission::Filtered(filter))),
        side => side,
    })
}

/// Decodes a file's bytes. A binary file is not text, however large it is.
pub(super) fn of_bytes(path: &Path, bytes: &[u8], limit: usize) -> SideContent {
    match encoding::text_of(path, &bytes[..bytes.len().min(limit.max(SNIFF_LENGTH))]) {
        None => SideContent::NotText,
        Some(_) if bytes.len() > limit => SideContent::Unread(UnreadCause::LargerThan(limit)),
        Some(text) => SideContent::Text(text),
    }
}
