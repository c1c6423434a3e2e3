//! What a fix commit does to the product's code.

use std::ops::Range;

use super::code::{self, Code, CodeLine};
use super::rejection::Rejection;
use crate::change::{Change, Content, GeneratedFiles, LoggedCommit, Oid, Repo, Target};
use crate::domain::{FileStatus, LeftOut};

/// The bytes of the largest file that is read.
pub(super) const MAX_FILE_BYTES: usize = 1_000_000;
/// The most files of code that a fix may change.
const MAX_FILES: usize = 4;
/// The most lines of code that a fix may add and delete.
const MAX_LINES: usize = 40;

/// A fix's edits to code.
pub(super) struct Fix {
    /// The commit before it.
    pub parent: Oid,
    pub files: Vec<FixedFile>,
}

/// One file of code, before and after a fix.
pub(super) struct FixedFile {
    /// Its name before the fix.
    pub path: String,
    pub old: Code,
    pub new: Code,
    /// The runs of code lines that differ, on each side.
    pub edits: Vec<(Range<usize>, Range<usize>)>,
}

impl Fix {
    /// Reads the edits of a commit that has one parent.
    pub fn read(repo: &Repo, commit: &LoggedCommit) -> Result<Self, Rejection> {
        let parent = *commit.parents.first().ok_or(LeftOut::NoCode)?;
        let change = Change::between(repo, Some(parent), Target::Commit(commit.id))?;
        let mut generated = GeneratedFiles::at_base_of(&change);
        let mut sources = Vec::new();
        for file in change.files.iter().filter(|file| code::product_language(&file.path).is_some()) {
            if !generated.covers(file)? {
                sources.push(file);
            }
        }
        if sources.len() > MAX_FILES {
            return Err(LeftOut::LargeFix.into());
        }
        if sources.iter().any(|file| matches!(file.status(), FileStatus::Added | FileStatus::Deleted)) {
            return Err(LeftOut::Feature.into());
        }
        let mut files = Vec::new();
        for file in sources {
            let Content::Text(text) = change.content(file, MAX_FILE_BYTES)? else { continue };
            let (old, new) = (Code::of(&file.path, &text.old), Code::of(&file.path, &text.new));
            files.push(FixedFile { path: text.base_path, edits: old.edits(&new)?, old, new });
        }
        match files.iter().flat_map(|file| &file.edits).map(|(old, new)| old.len() + new.len()).sum() {
            0 => Err(LeftOut::NoCode.into()),
            1..=MAX_LINES => Ok(Self { parent, files }),
            _ => Err(LeftOut::LargeFix.into()),
        }
    }
}

impl FixedFile {
    /// The old lines that the fix changes or deletes, bare brackets aside.
    pub fn changed_lines(&self) -> Vec<u32> {
        let lines = self.edits.iter().flat_map(|(old, _)| &self.old.lines[old.clone()]);
        lines.filter(|line| line.is_telling()).map(|line| line.number).collect()
    }

    /// For each insertion into a function, the old lines on its two sides. The second is a bare bracket only where the
    /// function has nothing else left.
    pub fn lines_beside_insertions(&self) -> Vec<u32> {
        let sides = |old: &Range<usize>| {
            let before = self.old.lines[..old.start].iter().rfind(|line| line.is_telling())?.number;
            let is_inside = |line: &&CodeLine| self.old.is_one_function(before, line.number);
            let mut rest = self.old.lines[old.start..].iter().take_while(is_inside).peekable();
            let next = *rest.peek()?;
            Some([before, rest.find(|line| line.is_telling()).unwrap_or(next).number])
        };
        let insertions =
            self.edits.iter().filter(|(old, _)| !self.old.lines[old.clone()].iter().any(CodeLine::is_telling));
        insertions.filter_map(|(old, _)| sides(old)).flatten().collect()
    }
}
