//! Reads a changed file and works out which of its lines changed.

use std::borrow::Cow;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use git2::{AttrCheckFlags, AttrValue, DiffOptions, ErrorCode, ObjectType, Oid, Patch};

use super::{Change, ChangedFile, Form, Repo, Version};
use crate::domain::{LineRange, Problem, Result};
use crate::syntax;
use crate::text::{self, Lines};

/// As many bytes as git reads to tell binary from text.
const SNIFFED: usize = 8000;
/// The lines that GitHub's diff shows on each side of a change.
const CONTEXT: u32 = 3;

pub enum Content {
    Text(TextChange),
    /// A binary file, a symlink or a submodule.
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
    /// An old side that is too large counts as none.
    pub fn content(&self, file: &ChangedFile, limit: usize) -> Result<Content> {
        self.compare(file, limit, || self.side(&file.old, limit))
    }

    /// For a check that reads what is removed, and so cannot do without the old side.
    pub fn both_sides(&self, file: &ChangedFile, limit: usize) -> Result<Content> {
        match self.side(&file.old, limit)? {
            Side::TooLarge => Ok(too_large(file, limit)),
            old => self.compare(file, limit, || Ok(old)),
        }
    }

    fn side(&self, version: &Option<Version>, limit: usize) -> Result<Side> {
        match version {
            Some(version) => read_text(self.repo, version, limit),
            None => Ok(Side::Text(String::new())),
        }
    }

    fn compare(&self, file: &ChangedFile, limit: usize, old: impl FnOnce() -> Result<Side>) -> Result<Content> {
        let new = match self.side(&file.new, limit)? {
            Side::Text(text) => text,
            Side::NotText => return Ok(Content::NotText),
            Side::TooLarge => return Ok(too_large(file, limit)),
        };
        let old = match old()? {
            Side::Text(text) => text,
            _ if file.new.is_none() => return Ok(Content::NotText),
            _ => String::new(),
        };
        // With `core.autocrlf`, the working tree has line endings that no commit has.
        let on_disk = file.new.as_ref().is_some_and(|version| version.blob.is_none());
        let hunks = if on_disk { hunks(&unix_endings(&old), &unix_endings(&new)) } else { hunks(&old, &new) }?;
        Ok(Content::Text(TextChange {
            path: file.path.clone(),
            base_path: file.old_path.as_ref().unwrap_or(&file.path).clone(),
            old: Lines::new(old),
            new: Lines::new(new),
            hunks,
        }))
    }
}

fn too_large(file: &ChangedFile, limit: usize) -> Content {
    let size = text::size(limit);
    Content::Unread(format!(
        "`{}` is larger than {size}; exclude it, or raise `tiercel.limits.source-file`.",
        file.path
    ))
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

pub fn unified_diff(path: &str, old: &str, new: &str) -> Result<String> {
    let (path, mut options) = (Some(Path::new(path)), DiffOptions::new());
    let mut patch = Patch::from_buffers(old.as_bytes(), path, new.as_bytes(), path, Some(options.force_text(true)))?;
    let diff = String::from_utf8_lossy(&patch.to_buf()?).into_owned();
    // That line would claim a mode, which a buffer does not have.
    Ok(diff.split_inclusive('\n').filter(|line| !line.starts_with("index ")).collect())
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

pub(super) enum Side {
    Text(String),
    NotText,
    TooLarge,
}

pub(super) fn read_text(repo: &Repo, version: &Version, limit: usize) -> Result<Side> {
    if version.form != Form::File {
        return Ok(Side::NotText);
    }
    let bytes = read_bytes(repo, version, limit.max(SNIFFED))?;
    Ok(if is_binary(&version.raw_path, &bytes) {
        Side::NotText
    } else if bytes.len() > limit {
        Side::TooLarge
    } else {
        Side::Text(text::decode(&bytes))
    })
}

/// A file on disk is read to one byte past `limit`. A symlink gives its target and is never followed.
pub(super) fn read_bytes(repo: &Repo, version: &Version, limit: usize) -> Result<Vec<u8>> {
    let path = repo.root().join(&version.raw_path);
    let from_disk = || -> io::Result<Vec<u8>> {
        if version.form == Form::Symlink {
            return Ok(fs::read_link(&path)?.into_os_string().into_encoded_bytes());
        }
        let mut bytes = Vec::new();
        File::open(&path)?.take((limit as u64).saturating_add(1)).read_to_end(&mut bytes)?;
        Ok(bytes)
    };
    match (version.form, version.blob) {
        (Form::Submodule, id) => Ok(id.map(|id| id.as_bytes().to_vec()).unwrap_or_default()),
        (_, Some(id)) => repo.blob(id),
        (_, None) => from_disk().map_err(|error| {
            let message = format!("`{}` cannot be read: {error}", version.raw_path.display());
            Problem::new(message, "make it readable, or add it to `.gitignore`")
        }),
    }
}

/// A file's bytes as git has them, or would: with the line endings that a checkout has converted put back.
pub(super) fn as_stored(repo: &Repo, version: &Version) -> Result<Vec<u8>> {
    let bytes = read_bytes(repo, version, usize::MAX)?;
    if version.blob.is_some() || version.form != Form::File || bytes.contains(&0) || !bytes.contains(&b'\r') {
        return Ok(bytes);
    }
    let git = repo.git();
    let attribute =
        |name| git.get_attr_bytes(&version.raw_path, name, AttrCheckFlags::default()).map(AttrValue::from_bytes);
    let is_converted = match attribute("text")? {
        AttrValue::False => false,
        AttrValue::Unspecified => {
            let config = git.config()?;
            // `input` is the one value that is no boolean.
            let by_config =
                config.get_bool("core.autocrlf").unwrap_or_else(|error| error.code() != ErrorCode::NotFound);
            by_config || attribute("eol")? != AttrValue::Unspecified
        }
        _ => true,
    };
    // git leaves alone a file that was committed with its carriage returns.
    if !is_converted || git.odb()?.exists(Oid::hash_object(ObjectType::Blob, &bytes)?) {
        return Ok(bytes);
    }
    let stays = |&(index, byte): &(usize, &u8)| !(*byte == b'\r' && bytes.get(index + 1) == Some(&b'\n'));
    Ok(bytes.iter().enumerate().filter(stays).map(|(_, byte)| *byte).collect())
}

/// The ID that a file has as a blob, or would have.
pub(super) fn blob_id(repo: &Repo, version: &Version) -> Result<Oid> {
    let on_disk = || Ok(Oid::hash_object(ObjectType::Blob, &as_stored(repo, version)?)?);
    version.blob.map_or_else(on_disk, Ok)
}

/// Decided from content, since a change can mark its own files binary in `.gitattributes`.
fn is_binary(path: &Path, bytes: &[u8]) -> bool {
    // One NUL in a comment must not hide a source file from every check.
    let is_source = || path.to_str().and_then(syntax::language_of).is_some() && str::from_utf8(bytes).is_ok();
    bytes[..bytes.len().min(SNIFFED)].contains(&0) && !text::is_utf16(bytes) && !is_source()
}
