//! The two texts of a changed file, and which of its lines differ.

use std::borrow::Cow;
use std::path::Path;

use git2::{Blob, DiffOptions, Patch};

use crate::domain::{LineRange, Result};
use crate::text::Lines;

/// The lines that GitHub's diff shows on each side of a change.
const CONTEXT: u32 = 3;

/// A text file before and after a change.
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

impl Hunk {
    /// The numbers of the base's lines that it removes.
    pub fn removed_range(&self) -> std::ops::Range<u32> {
        self.old_start..self.old_start + self.removed
    }

    /// The numbers of the head's lines that it adds.
    pub fn added_range(&self) -> std::ops::Range<u32> {
        self.new_start..self.new_start + self.added
    }
}

impl TextChange {
    /// A file that the change does not touch. Its old side is left empty.
    pub fn unchanged(path: &str, text: String) -> Self {
        Self {
            path: path.into(),
            base_path: path.into(),
            old: Lines::default(),
            new: Lines::new(text),
            hunks: Vec::new(),
        }
    }

    /// Whether the change adds one of these lines of the head.
    pub fn adds_any_of(&self, lines: LineRange) -> bool {
        let first = self.hunks.partition_point(|hunk| hunk.new_start + hunk.added <= lines.start);
        self.hunks[first..].iter().take_while(|hunk| hunk.new_start <= lines.end).any(|hunk| hunk.added > 0)
    }

    /// The bytes of each hunk's added lines, with their line ends. Where it adds none, that is an empty span.
    pub fn edited_spans(&self) -> Vec<std::ops::Range<usize>> {
        let span = |hunk: &Hunk| self.new.start_of(hunk.new_start)..self.new.start_of(hunk.new_start + hunk.added);
        self.hunks.iter().map(span).collect()
    }

    /// The change that would undo this one.
    pub fn reversed(&self) -> Self {
        let flip = |hunk: &Hunk| Hunk {
            old_start: hunk.new_start,
            removed: hunk.added,
            new_start: hunk.old_start,
            added: hunk.removed,
        };
        Self {
            path: self.path.clone(),
            base_path: self.base_path.clone(),
            old: Lines::new(self.new.as_str().into()),
            new: Lines::new(self.old.as_str().into()),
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
        let first = self.hunks.partition_point(|hunk| hunk.old_start + hunk.removed <= lines.start);
        let mut touching = self.hunks[first..].iter().take_while(|hunk| hunk.old_start <= lines.end);
        touching.find(|hunk| hunk.removed > 0).map(|hunk| hunk.new_start)
    }

    /// How many lines are added or deleted.
    pub fn changed_lines(&self) -> usize {
        self.hunks.iter().map(|hunk| (hunk.added + hunk.removed) as usize).sum()
    }

    /// The numbers of the added lines, in order.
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

/// A patch that turns `old` into `new`, as `git apply` takes it.
pub fn unified_diff(path: &str, old: &[u8], new: &[u8]) -> Result<Vec<u8>> {
    let path = Some(Path::new(path));
    let mut options = DiffOptions::new();
    let diff = Patch::from_buffers(old, path, new, path, Some(options.force_text(true)))?.to_buf()?;
    // That line would claim a mode, which a buffer does not have.
    Ok(diff
        .split_inclusive(|byte| *byte == b'\n')
        .filter(|line| !line.starts_with(b"index "))
        .flatten()
        .copied()
        .collect())
}

/// The text with LF for each CRLF.
pub(super) fn unix_endings(text: &str) -> Cow<'_, str> {
    if text.contains('\r') { text.replace("\r\n", "\n").into() } else { text.into() }
}

/// The runs of lines that differ between two texts, placed as git places them.
pub fn hunks(old: &str, new: &str) -> Result<Vec<Hunk>> {
    if old.is_empty() {
        let added = new.lines().count() as u32;
        let whole_file = Hunk { old_start: 1, removed: 0, new_start: 1, added };
        return Ok(if added > 0 { vec![whole_file] } else { Vec::new() });
    }
    Ok(hunks_in(&Patch::from_buffers(old.as_bytes(), None, new.as_bytes(), None, Some(&mut hunk_options()))?)?)
}

/// The same for two blobs.
pub(super) fn hunks_of_blobs(old: &Blob<'_>, new: &Blob<'_>) -> Result<Vec<Hunk>, git2::Error> {
    // With no name, no attributes are looked up.
    let name = Some(Path::new(""));
    hunks_in(&Patch::from_blobs(old, name, new, name, Some(&mut hunk_options()))?)
}

fn hunk_options() -> DiffOptions {
    let mut options = DiffOptions::new();
    // With no context at all xdiff trims the common tail first, and may then place a hunk elsewhere than git.
    options.force_text(true).indent_heuristic(true).context_lines(1);
    options
}

/// The runs of changed lines in a patch.
fn hunks_in(patch: &Patch<'_>) -> Result<Vec<Hunk>, git2::Error> {
    let mut hunks: Vec<Hunk> = Vec::new();
    for index in 0..patch.num_hunks() {
        let (header, lines) = patch.hunk(index)?;
        let mut old_line = header.old_start().max(1);
        let mut new_line = header.new_start().max(1);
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
                    old_line += 1;
                    new_line += 1;
                }
                _ => {}
            }
        }
        hunks.extend(run);
    }
    Ok(hunks)
}
