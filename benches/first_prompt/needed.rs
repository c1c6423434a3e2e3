//! The oracle: the code outside an origin's changed lines that its fix touched or used.

use std::collections::BTreeSet;
use std::ops::Range;

use crate::clone::{Case, ScratchClone};
use crate::definitions::{self, Kind};
use crate::source::{Source, family, regex};

/// How many of a function's or a constant's lines of code have to be shown.
const DEFINITION_LINES: usize = 12;
/// How many characters of a line have to be shown.
const LINE_LENGTH: usize = 100;

/// One place that the fix touched, or one name that it used.
pub struct Piece {
    label: String,
    /// Any one will do: a name may have overloads or namesakes.
    choices: Vec<Excerpt>,
}

/// Some lines of a file at the origin, with their numbers.
struct Excerpt {
    path: String,
    lines: Vec<(usize, String)>,
}

/// The lines that a hunk has on each side. An empty side starts at the line that follows.
struct Hunk {
    old: Range<usize>,
    new: Range<usize>,
}

/// One file's part of a diff.
struct FileDiff {
    old_path: Option<String>,
    new_path: String,
    hunks: Vec<Hunk>,
}

impl Piece {
    pub fn is_in(&self, prompt: &str) -> bool {
        self.choices.iter().any(|excerpt| excerpt.lacking_in(prompt).is_empty())
    }

    /// What it is, and the lines that the prompt lacks of its nearest choice.
    pub fn describe_miss(&self, prompt: &str) -> String {
        let excerpt = self.choices.iter().min_by_key(|excerpt| excerpt.lacking_in(prompt).len()).unwrap();
        let lacking = excerpt.lacking_in(prompt);
        let (number, text) = lacking[0];
        format!(
            "{}: {} of {} lines, from {}:{number}: {text}",
            self.label,
            lacking.len(),
            excerpt.lines.len(),
            excerpt.path
        )
    }
}

impl Excerpt {
    /// Those of `lines` that the origin does not change itself.
    fn outside(origin: &[FileDiff], source: &Source, lines: impl Iterator<Item = usize>) -> Self {
        let hunks = || origin.iter().filter(|file| file.new_path == source.path).flat_map(|file| &file.hunks);
        let outside = lines.filter(|line| !hunks().any(|hunk| hunk.new.contains(line)));
        let start = |line| (line, source.written(line).chars().take(LINE_LENGTH).collect());
        Self { path: source.path.clone(), lines: outside.map(start).collect() }
    }

    /// The lines that no row of the prompt shows. A row with another line's number does not count.
    fn lacking_in(&self, prompt: &str) -> Vec<&(usize, String)> {
        let shows = |row: &str, (number, text): &(usize, String)| {
            row.split_once(text.as_str()).is_some_and(|(before, after)| {
                let label = before.split(|it: char| !it.is_alphanumeric()).rfind(|word| !word.is_empty());
                let is_whole = after.trim().is_empty() || text.chars().count() == LINE_LENGTH;
                is_whole && label.is_none_or(|label| label.parse() == Ok(*number))
            })
        };
        self.lines.iter().filter(|line| !prompt.lines().any(|row| shows(row, line))).collect()
    }
}

/// All that a case's fix touched or used, outside the origin's changed lines.
pub fn pieces(clone: &ScratchClone, case: &Case) -> Vec<Piece> {
    let before_fix = format!("{}^", case.fix);
    let origin = diff(clone, &[&case.parent, &case.origin]);
    let mut pieces = Vec::new();
    let mut fixed = diff(clone, &["-w", &before_fix, &case.fix]);
    fixed.retain(|file| family(&file.new_path).is_some());
    let kinds: Vec<_> =
        fixed.iter().filter_map(|file| Some(format!("*.{}", file.new_path.rsplit_once('.')?.1))).collect();
    let mut arguments = vec!["-w", &case.origin, &before_fix, "--"];
    arguments.extend(kinds.iter().map(String::as_str));
    let since = diff(clone, &arguments);
    let paths = clone.git(&["ls-tree", "-r", "--name-only", &case.origin]);
    let mut names = BTreeSet::new();
    for file in &fixed {
        let Some(old_path) = &file.old_path else { continue };
        let (old, new) = (Source::read(clone, &before_fix, old_path), Source::read(clone, &case.fix, &file.new_path));
        let later = since.iter().find(|later| later.new_path == *old_path);
        let path_at_origin = later.map_or(Some(old_path), |later| later.old_path.as_ref());
        for line in file.hunks.iter().flat_map(|hunk| hunk.new.clone()).filter(|line| new.is_code(*line)) {
            let user = path_at_origin.unwrap_or(old_path);
            names.extend(definitions::used_on(&new, line, &paths).into_iter().map(|name| (name, user.clone())));
        }
        let Some(path) = path_at_origin else { continue };
        let source = Source::read(clone, &case.origin, path);
        for hunk in &file.hunks {
            let lines = touched(hunk, &old, &new).into_iter();
            let at_origin = lines.filter_map(|line| later.map_or(Some(line), |later| later.old_line(line)));
            pieces
                .push(Piece { label: "touched".into(), choices: vec![Excerpt::outside(&origin, &source, at_origin)] });
        }
    }
    for (name, user) in names {
        let mut choices = Vec::new();
        for (source, lines) in definitions::of(clone, &case.origin, &name, &user) {
            for (line, kind) in lines {
                let shown = if kind == Kind::Type { 1 } else { DEFINITION_LINES };
                choices.push(Excerpt::outside(&origin, &source, source.block(line).take(shown)));
            }
        }
        let label = format!("used `{name}`");
        if pieces.iter().all(|piece| piece.label != label) {
            pieces.push(Piece { label, choices });
        }
    }
    pieces.retain(|piece| !piece.choices.is_empty() && piece.choices.iter().all(|choice| !choice.lines.is_empty()));
    pieces
}

/// The old lines of code that a hunk changes, or else the nearest on each side of the code that it inserts. A new
/// definition could stand anywhere, so it touches nothing.
fn touched(hunk: &Hunk, old: &Source, new: &Source) -> Vec<usize> {
    let changed: Vec<_> = hunk.old.clone().filter(|line| old.is_code(*line)).collect();
    let is_attribute = |line: usize| new.bare(line).trim_start().starts_with(['@', '#']);
    let first = hunk.new.clone().find(|line| new.is_code(*line) && !is_attribute(*line));
    if !changed.is_empty() || first.is_none_or(|line| definitions::defined_on(new, line).is_some()) {
        return changed;
    }
    let before = (1..hunk.old.start).rfind(|line| old.is_code(*line));
    let after = (hunk.old.end..=old.last_line()).find(|line| old.is_code(*line));
    // What follows the end of a function is another one, and no neighbour.
    before.into_iter().chain(after.filter(|line| !is_start_of_definition(old, *line))).collect()
}

/// Whether a line opens a definition, or is an attribute of one.
fn is_start_of_definition(source: &Source, line: usize) -> bool {
    definitions::defined_on(source, line).is_some() || source.bare(line).trim_start().starts_with(['@', '#'])
}

impl FileDiff {
    /// The number that a new line had on the old side, unless the diff adds it.
    fn old_line(&self, line: usize) -> Option<usize> {
        match self.hunks.iter().rfind(|hunk| hunk.new.start <= line) {
            Some(hunk) => line.checked_sub(hunk.new.end).map(|distance| hunk.old.end + distance),
            None => Some(line),
        }
    }
}

/// Runs `git diff`, and reads the files that are there afterwards.
fn diff(clone: &ScratchClone, arguments: &[&str]) -> Vec<FileDiff> {
    regex!(HUNK, r"(?m)^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@");
    regex!(PATHS, r"(?m)^--- (?:a/([^\t\n]+)|/dev/null)\t?\n\+\+\+ b/([^\t\n]+)|^rename from (.+)\nrename to (.+)");
    let text = clone.git(&[&["diff", "-U0", "-M"], arguments].concat());
    let file = |part: &str| {
        let paths = PATHS.captures(part)?;
        let path = |group: usize| paths.get(group).or(paths.get(group + 2)).map(|path| path.as_str().to_owned());
        let hunk = |header: regex::Captures<'_>| {
            let number = |group: usize| header.get(group).map_or(1, |digits| digits.as_str().parse().unwrap());
            let side =
                |start: usize, length: usize| if length == 0 { start + 1..start + 1 } else { start..start + length };
            Hunk { old: side(number(1), number(2)), new: side(number(3), number(4)) }
        };
        Some(FileDiff { old_path: path(1), new_path: path(2)?, hunks: HUNK.captures_iter(part).map(hunk).collect() })
    };
    text.split("\ndiff --git ").filter_map(file).collect()
}
