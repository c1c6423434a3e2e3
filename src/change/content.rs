//! Reads a changed file and works out which of its lines changed.

use std::sync::Arc;

use super::omission::{Omission, UnreadCause};
use super::reading::{self, SideContent};
use super::text_change::{Hunk, TextChange, hunks};
use super::{Change, ChangedFile, FileKind, FileVersion, Side, stored};
use crate::domain::Result;
use crate::process::lock;
use crate::text::Lines;

/// What reading a changed file gives.
pub enum Content {
    Text(TextChange),
    /// Left out by a rule that docs/coverage.md states: a binary file, a symlink, a submodule and the like.
    NotText,
    /// It may be text, but could not be read. This says why, and what to do.
    Unread(String),
}

impl Change<'_> {
    /// Reads both sides and compares them. An old side that cannot be read counts as none, so that every line is new.
    pub fn content(&self, file: &ChangedFile, limit: usize) -> Result<Content> {
        if let Some(text) = self.plain_edit(file, limit) {
            return Ok(Content::Text(text));
        }
        let new = match self.side(&file.new, limit)? {
            SideContent::Text(text) => text,
            other => return Ok(self.without_text(file, other)),
        };
        match self.side(&file.old, limit)? {
            SideContent::Text(old) => compare(file, old, new),
            _ if file.new.is_none() => Ok(Content::NotText),
            _ => compare(file, String::new(), new),
        }
    }

    /// Like `content`, for a reader of the changed lines only: a file that is just renamed never counts as unread.
    pub fn changed_text(&self, file: &ChangedFile, limit: usize) -> Result<Content> {
        self.unless_untouched(file, self.content(file, limit)?)
    }

    /// Like `changed_text`, for a check that reads what is removed, and so cannot do without the old side.
    pub fn changed_text_with_base(&self, file: &ChangedFile, limit: usize) -> Result<Content> {
        if let Some(text) = self.plain_edit(file, limit) {
            return Ok(Content::Text(text));
        }
        let content = match (self.side(&file.old, limit)?, self.side(&file.new, limit)?) {
            (old @ SideContent::Unread(UnreadCause::LargerThan(_)), _) => self.without_text(file, old),
            (SideContent::Text(old), SideContent::Text(new)) => compare(file, old, new)?,
            (_, SideContent::Text(new)) if file.new.is_some() => compare(file, String::new(), new)?,
            // A symlink or a binary file in its place removes every line.
            (SideContent::Text(old), SideContent::NotText) if file.old.is_some() => compare(file, old, String::new())?,
            (_, new) => self.without_text(file, new),
        };
        self.unless_untouched(file, content)
    }

    /// Like `content`, for an edit: the text before git converts it, so with the line endings that it has on disk.
    pub fn content_on_disk(&self, file: &ChangedFile, limit: usize) -> Result<Content> {
        let (text, version) = match (self.content(file, limit)?, &file.new) {
            (Content::Text(text), Some(version)) => (text, version),
            (content, _) => return Ok(content),
        };
        Ok(match reading::of_bytes(&version.raw_path, &stored::unconverted(self.repo, version, limit)?, limit) {
            SideContent::Text(on_disk) if on_disk == text.new.as_str() => Content::Text(text),
            SideContent::Text(on_disk) => Content::Text(text.with_new(on_disk)?),
            other => self.without_text(file, other),
        })
    }

    /// The head's text alone, which is quicker to get than what has changed. `None` where there is none to read.
    pub fn new_text(&self, file: &ChangedFile, limit: usize) -> Option<String> {
        match reading::read(self.repo, file.new.as_ref()?, limit) {
            Ok(SideContent::Text(text)) => Some(text),
            _ => None,
        }
    }

    /// Whether each side of the changed file at `path` is UTF-8 with no NUL, so that its text shows all of its bytes.
    pub fn is_plain_utf8(&self, path: &str, limit: usize) -> bool {
        let is_plain = |version: &Arc<FileVersion>| {
            let bytes = stored::unconverted(self.repo, version, limit);
            bytes.is_ok_and(|bytes| str::from_utf8(&bytes).is_ok_and(|text| !text.contains('\0')))
        };
        self.file(path).is_some_and(|file| [&file.old, &file.new].into_iter().flatten().all(is_plain))
    }

    /// One side of a regular file with every byte that git stores of it. `None` unless that is UTF-8 within `limit`.
    pub fn exact_text(&self, file: &ChangedFile, side: Side, limit: usize) -> Option<String> {
        let version = if side == Side::Head { &file.new } else { &file.old };
        let version = version.as_ref().filter(|version| version.kind == FileKind::File)?;
        let text = String::from_utf8(stored::bytes(self.repo, version, limit).ok()?).ok()?;
        (text.len() <= limit && !text.contains('\0')).then_some(text)
    }

    /// Whether a file is executable in the head.
    pub fn is_executable(&self, file: &ChangedFile) -> bool {
        file.new.as_ref().is_some_and(|version| stored::is_executable(self.repo, version))
    }

    /// Whether only its name or its mode has changed.
    pub fn keeps_content(&self, file: &ChangedFile) -> Result<bool> {
        let (Some(old), Some(new)) = (&file.old, &file.new) else { return Ok(false) };
        Ok(old.kind == new.kind && old.blob == Some(stored::blob_id(self.repo, new)?))
    }

    /// The usual case, by a quicker way: both sides are in git, and are plain UTF-8.
    fn plain_edit(&self, file: &ChangedFile, limit: usize) -> Option<TextChange> {
        let blob = |version: &Option<Arc<FileVersion>>| {
            let version = version.as_ref().filter(|version| version.kind == FileKind::File)?;
            version.blob.or(version.same_in_index)
        };
        let (texts, hunks) = self.repo.diff_of_plain_blobs([blob(&file.old)?, blob(&file.new)?], limit)?;
        Some(text_change(file, texts, hunks))
    }

    /// Makes an unread file an empty change if its content is the same on both sides.
    fn unless_untouched(&self, file: &ChangedFile, content: Content) -> Result<Content> {
        match content {
            Content::Unread(_) if self.keeps_content(file)? => compare(file, String::new(), String::new()),
            content => Ok(content),
        }
    }

    /// Reads one side of a file. A side that does not exist is empty text.
    fn side(&self, version: &Option<Arc<FileVersion>>, limit: usize) -> Result<SideContent> {
        match version {
            Some(version) => reading::read(self.repo, version, limit),
            None => Ok(SideContent::Text(String::new())),
        }
    }

    /// The `Content` for a side that gave no text. Records the omission, for the report to name.
    fn without_text(&self, file: &ChangedFile, side: SideContent) -> Content {
        let (omission, content) = match side {
            SideContent::Unread(cause) => (Omission::Unread(cause), Content::Unread(cause.reason(&file.path))),
            SideContent::Omitted(omission) => (omission, Content::NotText),
            SideContent::Text(_) | SideContent::NotText => return Content::NotText,
        };
        // A file that is only renamed has nothing new to miss, unless a check says so itself.
        if !self.keeps_content(file).unwrap_or(false) {
            lock(&self.omitted).entry(omission).or_default().insert(file.path.clone());
        }
        content
    }
}

/// Diffs the two texts of a file.
fn compare(file: &ChangedFile, old: String, new: String) -> Result<Content> {
    let hunks = hunks(&old, &new)?;
    Ok(Content::Text(text_change(file, [old, new], hunks)))
}

fn text_change(file: &ChangedFile, [old, new]: [String; 2], hunks: Vec<Hunk>) -> TextChange {
    let (old, new) = (Lines::new(old), Lines::new(new));
    TextChange { path: file.path.clone(), base_path: file.base_path().into(), old, new, hunks }
}
