//! Fills a budget with the pieces that are worth most for their size.
//!
//! A piece's short form and its whole compete apart, so that under pressure a piece shrinks before it goes.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::focus::Focus;
use super::piece::Piece;
use super::search::Search;
use super::section::{self, FileSection, Row, Section};
use crate::redact::Redactor;
use crate::symbols::FileId;
use crate::text::{self, Lines};

/// The part of a piece's worth that its short form has.
const SHORT_SHARE: f32 = 0.35;
/// The bytes that are added to each size before sizes are compared, so that crumbs do not crowd out the rest.
const SIZE_OFFSET: f32 = 300.0;
/// The part of the budget that versions may take, and likewise the names of what is left out: one in this many.
const NOTES_SHARE: usize = 10;
/// The most bytes for the names of what is left out.
const MAX_LEFT_OUT_BYTES: usize = 1000;
/// The least score of a piece that is named when it is left out.
const WORTH_NAMING: f32 = 0.3;

/// One of the pieces that show the same lines, with the score of them all.
struct Ranked<'a> {
    piece: &'a Piece,
    score: f32,
}

/// The lines that have been chosen so far.
struct Selection<'a> {
    search: &'a Search<'a>,
    /// The lines that the model has from the diff.
    in_diff: HashSet<(FileId, u32)>,
    /// Each chosen line, with the position of its piece in the ranking.
    chosen: BTreeMap<FileId, BTreeMap<u32, usize>>,
    /// The positions of the pieces that have a chosen line.
    introduced: HashSet<usize>,
    room: usize,
}

/// The best section of at most `budget` bytes.
pub(super) fn within(
    budget: usize,
    pieces: &[Piece],
    versions: &[String],
    focuses: &[Focus],
    search: &Search<'_>,
    redactor: &Redactor,
) -> Section {
    let versions = section::first_within(budget / NOTES_SHARE, versions.iter().cloned(), String::len);
    let left_out_bytes = MAX_LEFT_OUT_BYTES.min(budget / NOTES_SHARE);
    let notes_bytes = versions.iter().map(|line| line.len() + 1).sum::<usize>() + left_out_bytes;
    let mut selection = Selection::new(search, focuses, budget.saturating_sub(section::FRAME_BYTES + notes_bytes));
    let ranked = rank(pieces);
    selection.fill(&ranked);

    let mask = |text: &str| redactor.mask_for_model(&Lines::new(text.into())).as_str().to_owned();
    let left_out = ranked.iter().filter(|it| it.score >= WORTH_NAMING).filter_map(|Ranked { piece, .. }| {
        let line = piece.excerpt.first_line()?;
        (!selection.has(piece.file, line))
            .then(|| (search.index.files[piece.file].path.clone(), line, mask(&piece.reason)))
    });
    let size = |(path, _, reason): &(String, u32, String)| path.len() + reason.len() + section::ROW_BYTES;
    Section {
        left_out: section::first_within(left_out_bytes, left_out, size),
        files: selection.files(&ranked, redactor, mask),
        versions: versions.iter().map(|line| mask(line)).collect(),
    }
}

/// The pieces by their scores, the best first. Code that is there for several reasons counts for more.
fn rank(pieces: &[Piece]) -> Vec<Ranked<'_>> {
    let mut pieces: Vec<_> = pieces.iter().collect();
    pieces.sort_by(|one, other| other.score.total_cmp(&one.score));
    let mut ranked: Vec<Ranked<'_>> = Vec::new();
    let mut positions = HashMap::new();
    for piece in pieces {
        let position = *positions.entry((piece.file, piece.excerpt.whole.last())).or_insert(ranked.len());
        match ranked.get_mut(position) {
            Some(known) => known.score += piece.score / 2.0,
            None => ranked.push(Ranked { piece, score: piece.score }),
        }
    }
    ranked.sort_by(|one, other| other.score.total_cmp(&one.score));
    ranked
}

impl<'a> Selection<'a> {
    /// Nothing chosen yet, and `room` bytes to fill.
    fn new(search: &'a Search<'a>, focuses: &[Focus], room: usize) -> Self {
        let mut in_diff = HashSet::new();
        for focus in focuses {
            in_diff
                .extend(search.file_of(focus).iter().flat_map(|&file| focus.shown.iter().map(move |&it| (file, it))));
        }
        Self { search, in_diff, chosen: BTreeMap::new(), introduced: HashSet::new(), room }
    }

    /// Takes each form of each piece that still fits, the best for its size first.
    fn fill(&mut self, ranked: &[Ranked<'_>]) {
        let mut forms = Vec::new();
        for (position, Ranked { piece, score }) in ranked.iter().enumerate() {
            for (lines, share) in [(&piece.excerpt.whole, 1.0), (&piece.excerpt.short, SHORT_SHARE)] {
                let size = self.size(piece.file, &self.new_lines(piece.file, lines));
                forms.push((score * share / (size as f32 + SIZE_OFFSET).sqrt(), position, lines));
            }
        }
        forms.sort_by(|one, other| other.0.total_cmp(&one.0));
        for (_, position, lines) in forms {
            self.take(position, ranked[position].piece, lines);
        }
    }

    /// Takes these lines of a piece, if they fit.
    fn take(&mut self, position: usize, piece: &Piece, lines: &[u32]) {
        let lines = self.new_lines(piece.file, lines);
        let mut size = self.size(piece.file, &lines);
        if !self.introduced.contains(&position) {
            size += piece.reason.len() + section::ROW_BYTES;
        }
        if !self.chosen.contains_key(&piece.file) {
            size += self.search.index.files[piece.file].path.len() + section::ROW_BYTES;
        }
        if lines.is_empty() || size > self.room {
            return;
        }
        self.room -= size;
        self.introduced.insert(position);
        self.chosen.entry(piece.file).or_default().extend(lines.into_iter().map(|line| (line, position)));
    }

    /// Whether the model has a line, from the diff or from what is chosen.
    fn has(&self, file: FileId, line: u32) -> bool {
        self.in_diff.contains(&(file, line)) || self.chosen.get(&file).is_some_and(|lines| lines.contains_key(&line))
    }

    /// Those of `lines` that the model does not have yet.
    fn new_lines(&self, file: FileId, lines: &[u32]) -> Vec<u32> {
        lines.iter().copied().filter(|&line| !self.has(file, line)).collect()
    }

    /// The bytes that these lines take as rows, with the marks for the gaps after them.
    fn size(&self, file: FileId, lines: &[u32]) -> usize {
        let text = self.search.index.files[file].lines();
        let row = |&line: &u32| text::clip(text.line(line), section::MAX_LINE_LENGTH).len() + section::ROW_BYTES;
        let runs = lines.chunk_by(|one, next| !skips_code(text, *one, *next)).count();
        lines.iter().map(row).sum::<usize>() + runs * section::GAP.len()
    }

    /// The chosen lines, masked, with the file of the best piece first. `mask` masks a reason.
    fn files(&self, ranked: &[Ranked<'_>], redactor: &Redactor, mask: impl Fn(&str) -> String) -> Vec<FileSection> {
        let mut chosen: Vec<_> = self.chosen.iter().collect();
        chosen.sort_by_key(|(_, lines)| lines.values().min());
        let mut introduced = HashSet::new();
        let mut files = Vec::new();
        for (&id, lines) in chosen {
            let file = &self.search.index.files[id];
            let masked = redactor.mask_for_model(file.lines());
            let following = lines.keys().skip(1).copied().chain([masked.count() + 1]);
            let row = |((&line, &position), next): ((&u32, &usize), u32)| Row {
                reason: (ranked[position].piece.excerpt.type_line != Some(line) && introduced.insert(position))
                    .then(|| mask(&ranked[position].piece.reason)),
                line,
                text: text::clip(masked.line(line), section::MAX_LINE_LENGTH).into_owned(),
                is_before_gap: skips_code(&masked, line, next),
            };
            files.push(FileSection { path: file.path.clone(), rows: lines.iter().zip(following).map(row).collect() });
        }
        files
    }
}

/// Whether there is anything but white space between two lines.
fn skips_code(text: &Lines, line: u32, next: u32) -> bool {
    (line + 1..next).any(|between| !text.line(between).trim().is_empty())
}
