//! Reads a changed file and works out which of its lines changed.

use std::borrow::Cow;
use std::path::Path;

use git2::{DiffOptions, Patch};

use super::reading::{self, Obstacle, Omission, Side};
use super::{Change, ChangedFile, Version, stored};
use crate::domain::{LineRange, Result};
use crate::process::lock;
use crate::text::Lines;

/// The lines that GitHub's diff shows on each side of a change.
const CONTEXT: u32 = 3;

pub enum Content {
    Text(TextChange),
    /// Left out by a rule that docs/coverage.md states: a binary file, a symlink, a submodule and the like.
    NotText,
    /// It may be text, but could not be read. This says why, and what to do.
    Unread(String),
}

#[derive(Debug)]
pub struct TextChange {
    pub path: String,
    /// The file's name at the base, which stays the same when the change renames it.
    pub base_path: String,
    pub old: Lines,
    /// Empty for a deleted file.
    pub new: Lines,
    pub hunks: Vec<Hunk>,
}

/// A run of changed lines, without context. An empty side starts at the line that follows it.
#[derive(Clone, Copy, Debug)]
pub struct Hunk {
    pub old_start: u32,
    pub removed: u32,
    pub new_start: u32,
    pub added: u32,
}

impl Change<'_> {
    /// The head's text. An old side that cannot be read counts as none, so that every line is new.
    pub fn content(&self, file: &ChangedFile, limit: usize) -> Result<Content> {
        let new = match self.side(&file.new, limit)? {
            Side::Text(text) => text,
            other => return Ok(self.without_text(file, other)),
        };
        match self.side(&file.old, limit)? {
            Side::Text(old) => compare(file, old, new),
            _ if file.new.is_none() => Ok(Content::NotText),
            _ => compare(file, String::new(), new),
        }
    }

    /// For a reader of the changed lines only, to whom a file that is just renamed has nothing to say.
    pub fn changed_text(&self, file: &ChangedFile, limit: usize) -> Result<Content> {
        self.unless_untouched(file, self.content(file, limit)?)
    }

    /// The same for a check that reads what is removed, and so cannot do without the old side.
    pub fn both_sides(&self, file: &ChangedFile, limit: usize) -> Result<Content> {
        let content = match (self.side(&file.old, limit)?, self.side(&file.new, limit)?) {
            (old @ Side::Unread(Obstacle::LargerThan(_)), _) => self.without_text(file, old),
            (Side::Text(old), Side::Text(new)) => compare(file, old, new)?,
            (_, Side::Text(new)) if file.new.is_some() => compare(file, String::new(), new)?,
            // A symlink or a binary file in its place removes every line.
            (Side::Text(old), Side::NotText) if file.old.is_some() => compare(file, old, String::new())?,
            (_, new) => self.without_text(file, new),
        };
        self.unless_untouched(file, content)
    }

    /// For an edit to the file: its text before git converts it, so with the line endings that it has on disk.
    pub fn content_on_disk(&self, file: &ChangedFile, limit: usize) -> Result<Content> {
        let (text, version) = match (self.content(file, limit)?, &file.new) {
            (Content::Text(text), Some(version)) => (text, version),
            (content, _) => return Ok(content),
        };
        Ok(match reading::of_bytes(&version.raw_path, &stored::unconverted(self.repo, version, limit)?, limit) {
            Side::Text(on_disk) if on_disk == text.new.as_str() => Content::Text(text),
            Side::Text(on_disk) => Content::Text(text.with_new(on_disk)?),
            other => self.without_text(file, other),
        })
    }

    /// Whether the head's text has a match, which is quicker to tell than what has changed.
    pub fn holds(&self, file: &ChangedFile, expression: &regex::bytes::Regex, limit: usize) -> bool {
        let version = file.new.as_ref().filter(|_| !file.is_pure_rename);
        let side = version.and_then(|version| reading::read(self.repo, version, limit).ok());
        matches!(side, Some(Side::Text(text)) if expression.is_match(text.as_bytes()))
    }

    /// Whether only its name or its mode has changed.
    pub fn keeps_content(&self, file: &ChangedFile) -> Result<bool> {
        let (Some(old), Some(new)) = (&file.old, &file.new) else { return Ok(false) };
        Ok(old.form == new.form && old.blob == Some(stored::blob_id(self.repo, new)?))
    }

    fn unless_untouched(&self, file: &ChangedFile, content: Content) -> Result<Content> {
        match content {
            Content::Unread(_) if self.keeps_content(file)? => compare(file, String::new(), String::new()),
            content => Ok(content),
        }
    }

    fn side(&self, version: &Option<Version>, limit: usize) -> Result<Side> {
        match version {
            Some(version) => reading::read(self.repo, version, limit),
            None => Ok(Side::Text(String::new())),
        }
    }

    fn without_text(&self, file: &ChangedFile, side: Side) -> Content {
        let (omission, content) = match side {
            Side::Unread(obstacle) => (Omission::Unread(obstacle), Content::Unread(obstacle.reason(&file.path))),
            Side::Omitted(omission) => (omission, Content::NotText),
            Side::Text(_) | Side::NotText => return Content::NotText,
        };
        // A file that is only renamed has nothing new to miss, unless a check says so itself.
        if !self.keeps_content(file).unwrap_or(false) {
            lock(&self.omitted).entry(omission).or_default().insert(file.path.clone());
        }
        content
    }
}

fn compare(file: &ChangedFile, old: String, new: String) -> Result<Content> {
    Ok(Content::Text(TextChange {
        path: file.path.clone(),
        base_path: file.base_path().into(),
        hunks: hunks(&old, &new)?,
        old: Lines::new(old),
        new: Lines::new(new),
    }))
}

impl TextChange {
    pub fn unchanged(path: &str, text: String) -> Self {
        Self {
            path: path.into(),
            base_path: path.into(),
            old: Lines::default(),
            new: Lines::new(text),
            hunks: Vec::new(),
        }
    }

    pub fn adds_any_of(&self, lines: LineRange) -> bool {
        let first = self.hunks.partition_point(|hunk| hunk.new_start + hunk.added <= lines.start);
        self.hunks[first..].iter().take_while(|hunk| hunk.new_start <= lines.end).any(|hunk| hunk.added > 0)
    }

    /// The change that would undo this one.
    pub fn reversed(&self) -> Self {
        let flip = |hunk: &Hunk| Hunk {
            old_start: hunk.new_start,
            removed: hunk.added,
            new_start: hunk.old_start,
            added: hunk.removed,
        };
        let [old, new] = [&self.new, &self.old].map(|lines| Lines::new(lines.as_str().into()));
        Self {
            path: self.path.clone(),
            base_path: self.base_path.clone(),
            old,
            new,
            hunks: self.hunks.iter().map(flip).collect(),
        }
    }

    /// The same file, had it been edited to `text`.
    pub fn with_new(&self, text: String) -> Result<Self> {
        Ok(Self {
            hunks: hunks(&unix_endings(self.old.as_str()), &unix_endings(&text))?,
            new: Lines::new(text),
            old: Lines::new(self.old.as_str().into()),
            path: self.path.clone(),
            base_path: self.base_path.clone(),
        })
    }

    /// The base's line that this one is, or the lines that its hunk replaces.
    pub fn lines_in_base(&self, line: u32) -> std::ops::Range<u32> {
        let same = match self.hunks[..self.hunks.partition_point(|hunk| hunk.new_start <= line)].last() {
            Some(hunk) if line < hunk.new_start + hunk.added => return hunk.old_start..hunk.old_start + hunk.removed,
            Some(hunk) => hunk.old_start + hunk.removed + (line - hunk.new_start - hunk.added),
            None => line,
        };
        same..same + 1
    }

    /// Where the head stands in place of these lines of the base, if any of them is removed.
    pub fn line_after_removal(&self, lines: LineRange) -> Option<u32> {
        let removes = |hunk: &&Hunk| {
            hunk.removed > 0 && hunk.old_start <= lines.end && lines.start < hunk.old_start + hunk.removed
        };
        self.hunks.iter().find(removes).map(|hunk| hunk.new_start)
    }

    /// Added and deleted.
    pub fn changed_lines(&self) -> usize {
        self.hunks.iter().map(|hunk| (hunk.added + hunk.removed) as usize).sum()
    }

    pub fn added_lines(&self) -> impl Iterator<Item = u32> {
        self.hunks.iter().flat_map(|hunk| hunk.new_start..hunk.new_start + hunk.added)
    }

    /// The head's lines in each hunk of the diff as GitHub shows it.
    pub fn shown_lines(&self) -> Vec<LineRange> {
        let mut shown: Vec<LineRange> = Vec::new();
        for hunk in &self.hunks {
            let start = hunk.new_start.saturating_sub(CONTEXT).max(1);
            let end = (hunk.new_start + hunk.added + CONTEXT - 1).min(self.new.count());
            match shown.last_mut() {
                Some(last) if start <= last.end + 1 => last.end = end,
                _ if start <= end => shown.push(LineRange { start, end }),
                _ => {}
            }
        }
        shown
    }
}

pub fn unified_diff(path: &str, old: &[u8], new: &[u8]) -> Result<Vec<u8>> {
    let (path, mut options) = (Some(Path::new(path)), DiffOptions::new());
    let diff = Patch::from_buffers(old, path, new, path, Some(options.force_text(true)))?.to_buf()?;
    // That line would claim a mode, which a buffer does not have.
    Ok(diff
        .split_inclusive(|byte| *byte == b'\n')
        .filter(|line| !line.starts_with(b"index "))
        .flatten()
        .copied()
        .collect())
}

pub(super) fn unix_endings(text: &str) -> Cow<'_, str> {
    if text.contains('\r') { text.replace("\r\n", "\n").into() } else { text.into() }
}

pub(super) fn hunks(old: &str, new: &str) -> Result<Vec<Hunk>> {
    if old.is_empty() {
        let added = new.lines().count() as u32;
        return Ok(Vec::from_iter((added > 0).then_some(Hunk { old_start: 1, removed: 0, new_start: 1, added })));
    }
    let mut options = DiffOptions::new();
    // With no context at all xdiff trims the common tail first, and may then place a hunk elsewhere than git.
    options.force_text(true).indent_heuristic(true).context_lines(1);
    let patch = Patch::from_buffers(old.as_bytes(), None, new.as_bytes(), None, Some(&mut options))?;
    let mut hunks: Vec<Hunk> = Vec::new();
    for index in 0..patch.num_hunks() {
        let (header, lines) = patch.hunk(index)?;
        let (mut old_line, mut new_line) = (header.old_start().max(1), header.new_start().max(1));
        let mut run: Option<Hunk> = None;
        for line in 0..lines {
            let fresh = Hunk { old_start: old_line, removed: 0, new_start: new_line, added: 0 };
            match patch.line_in_hunk(index, line)?.origin() {
                '-' => {
                    run.get_or_insert(fresh).removed += 1;
                    old_line += 1;
                }
                '+' => {
                    run.get_or_insert(fresh).added += 1;
                    new_line += 1;
                }
                ' ' => {
                    hunks.extend(run.take());
                    (old_line, new_line) = (old_line + 1, new_line + 1);
                }
                _ => {}
            }
        }
        hunks.extend(run);
    }
    Ok(hunks)
}
