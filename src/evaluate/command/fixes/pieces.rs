//! Cuts what a formatter does to a file into the smallest pieces that can be taken or left by themselves.

use std::ops::Range;

use crate::change::{Hunk, hunks};
use crate::domain::{LineEdit, LineRange, Result};

/// How many runs of changed lines are tried together, where a diff has matched a line such as `}` out of place.
const MAX_RUNS_JOINED: usize = 30;

/// Some lines of a file, and what the formatter makes of them. Either side may be empty.
pub(super) struct Piece {
    /// Counted from 0.
    pub old: Range<usize>,
    new: Range<usize>,
}

/// A file before and after a formatter, line by line, each line with its ending.
pub(super) struct Reformatting<'a> {
    old: Vec<&'a str>,
    new: Vec<&'a str>,
    runs: Vec<Piece>,
}

impl Piece {
    /// The lines that it replaces, or else the two that it is put between.
    pub fn lines(&self) -> LineRange {
        let (start, end) = (self.old.start as u32, self.old.end as u32);
        if self.old.is_empty() {
            LineRange { start: start.max(1), end: start + 1 }
        } else {
            LineRange { start: start + 1, end }
        }
    }

    /// Cuts a piece that only deletes wherever its lines go from those that are `is_added` to others, or back.
    pub fn split_deletion(self, is_added: impl Fn(u32) -> bool) -> Vec<Self> {
        if !self.new.is_empty() {
            return vec![self];
        }
        let lines: Vec<_> = self.old.collect();
        let runs = lines.chunk_by(|one, other| is_added(*one as u32 + 1) == is_added(*other as u32 + 1));
        runs.map(|run| Self { old: run[0]..run[0] + run.len(), new: self.new.clone() }).collect()
    }

    /// One piece from its start to the end of `last`.
    fn through(&self, last: &Self) -> Self {
        Self { old: self.old.start..last.old.end, new: self.new.start..last.new.end }
    }
}

impl<'a> Reformatting<'a> {
    pub fn new(old: &'a str, new: &'a str) -> Result<Self> {
        let from_zero = |lines: Range<u32>| lines.start as usize - 1..lines.end as usize - 1;
        let run = |hunk: &Hunk| Piece { old: from_zero(hunk.removed_range()), new: from_zero(hunk.added_range()) };
        let runs = hunks(old, new)?.iter().map(run).collect();
        Ok(Self { old: old.split_inclusive('\n').collect(), new: new.split_inclusive('\n').collect(), runs })
    }

    /// Every piece, in order.
    pub fn pieces(&self) -> Vec<Piece> {
        let mut pieces = Vec::new();
        let mut runs = self.runs.as_slice();
        while let Some(first) = runs.first() {
            let same_words = runs.iter().take(MAX_RUNS_JOINED).position(|last| self.keeps_words(&first.through(last)));
            match same_words {
                Some(last) => pieces.extend(self.split_by_words(first.through(&runs[last]))),
                None if first.old.len() == first.new.len() => {
                    let pairs = first.old.clone().zip(first.new.clone());
                    pieces.extend(pairs.map(|(old, new)| Piece { old: old..old + 1, new: new..new + 1 }));
                }
                None => pieces.push(first.through(first)),
            }
            runs = &runs[same_words.unwrap_or(0) + 1..];
        }
        pieces.retain(|piece| self.old[piece.old.clone()] != self.new[piece.new.clone()]);
        self.balanced(&pieces)
    }

    /// The pieces, with each that opens a bracket joined to those up to the one that closes it.
    fn balanced(&self, mut pieces: &[Piece]) -> Vec<Piece> {
        let depth = |lines: &[&str]| -> isize {
            let step = |character| isize::from("([{".contains(character)) - isize::from(")]}".contains(character));
            lines.iter().flat_map(|line| line.chars()).map(step).sum()
        };
        let mut balanced = Vec::new();
        while let Some(first) = pieces.first() {
            let mut open = 0;
            let closes = |piece: &Piece| {
                open += depth(&self.new[piece.new.clone()]) - depth(&self.old[piece.old.clone()]);
                open == 0
            };
            let last = pieces.iter().take(MAX_RUNS_JOINED).position(closes).unwrap_or(0);
            balanced.push(first.through(&pieces[last]));
            pieces = &pieces[last + 1..];
        }
        balanced
    }

    /// The file with only these pieces made.
    pub fn with_only(&self, pieces: &[Piece]) -> String {
        let mut lines = Vec::new();
        let mut copied_to = 0;
        for piece in pieces {
            lines.extend_from_slice(&self.old[copied_to..piece.old.start]);
            lines.extend_from_slice(&self.new[piece.new.clone()]);
            copied_to = piece.old.end;
        }
        lines.extend_from_slice(&self.old[copied_to..]);
        lines.concat()
    }

    /// An edit for each piece. One that only inserts takes in the line above, or at the top the one below.
    pub fn edits(&self, path: &str, pieces: &[Piece]) -> Vec<LineEdit> {
        let edit = |piece: &Piece| {
            let new = self.new[piece.new.clone()].concat();
            let at = piece.old.start;
            Some(match (piece.old.is_empty(), at.checked_sub(1)) {
                (false, _) => LineEdit::new(path, at as u32 + 1, &self.old[piece.old.clone()].concat(), &new),
                (true, Some(above)) => {
                    LineEdit::new(path, at as u32, self.old[above], &[self.old[above], &new].concat())
                }
                (true, None) => LineEdit::new(path, 1, self.old.first()?, &(new + self.old[0])),
            })
        };
        joined(pieces).iter().filter_map(edit).collect()
    }

    /// Whether a piece only adds words, as a new or a moved import does. Another piece may depend on that.
    pub fn only_adds_words(&self, piece: &Piece) -> bool {
        let (old, new) = (&self.old[piece.old.clone()], &self.new[piece.new.clone()]);
        old.iter().all(|line| new.contains(line) || words(line).next().is_none()) && !self.keeps_words(piece)
    }

    /// Whether only a piece's layout and punctuation differ.
    fn keeps_words(&self, piece: &Piece) -> bool {
        let old = self.old[piece.old.clone()].iter().flat_map(|line| words(line));
        old.eq(self.new[piece.new.clone()].iter().flat_map(|line| words(line)))
    }

    /// Cuts a piece that keeps its words wherever a line ends after the same word on both sides. The blank lines there
    /// are a piece of their own.
    fn split_by_words(&self, whole: Piece) -> Vec<Piece> {
        let (old, new) = (&self.old[..whole.old.end], &self.new[..whole.new.end]);
        let is_blank = |line: &str| line.trim().is_empty();
        let is_only_punctuation = |line: &str| !is_blank(line) && words(line).next().is_none();
        let skip = |lines: &[&str], from: usize, wanted: &dyn Fn(&str) -> bool| {
            from + lines[from..].iter().take_while(|line| wanted(line)).count()
        };
        let mut pieces = Vec::new();
        let (mut old_at, mut new_at) = (whole.old.start, whole.new.start);
        while old_at < old.len() || new_at < new.len() {
            let (mut old_end, mut new_end) = (skip(old, old_at, &is_blank), skip(new, new_at, &is_blank));
            if (old_end, new_end) == (old_at, new_at) {
                let (mut old_words, mut new_words) = (0, 0);
                while old_words != new_words || (old_words == 0 && (old_end < old.len() || new_end < new.len())) {
                    if old_words <= new_words && old_end < old.len() {
                        old_words += words(old[old_end]).count();
                        old_end += 1;
                    } else {
                        new_words += words(new[new_end]).count();
                        new_end += 1;
                    }
                }
                old_end = skip(old, old_end, &is_only_punctuation);
                new_end = skip(new, new_end, &is_only_punctuation);
            }
            pieces.push(Piece { old: old_at..old_end, new: new_at..new_end });
            (old_at, new_at) = (old_end, new_end);
        }
        pieces
    }
}

/// The pieces, with each insertion joined to a piece that it touches, so that no two edits take in one line.
fn joined(pieces: &[Piece]) -> Vec<Piece> {
    let mut joined: Vec<Piece> = Vec::new();
    for piece in pieces {
        match joined.last_mut() {
            Some(last) if last.old.end == piece.old.start && (piece.old.is_empty() || last.old.is_empty()) => {
                (last.old.end, last.new.end) = (piece.old.end, piece.new.end);
            }
            _ => joined.push(Piece { old: piece.old.clone(), new: piece.new.clone() }),
        }
    }
    joined
}

/// The characters of a line that a formatter leaves alone: letters, digits, braces and square brackets.
pub(super) fn words(line: &str) -> impl Iterator<Item = char> {
    line.chars().filter(|character| character.is_alphanumeric() || "{}[]".contains(*character))
}
