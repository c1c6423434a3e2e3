//! Joins the edits of findings into suggestions, each of which GitHub applies to one run of lines in one hunk.

use std::collections::BTreeMap;

use crate::domain::{LineEdit, LineRange, Tag};
use crate::text;

/// The most bytes in one suggestion. With a thread's marker and its other text, it still fits a comment.
const MAX_SIZE: usize = 12_000;

/// Some lines of the head, and what replaces them.
pub struct Suggestion<'a> {
    pub lines: LineRange,
    /// Those lines as they are, with their endings.
    old: String,
    text: String,
    /// The edits that it makes.
    pub edits: Vec<&'a LineEdit>,
}

impl Suggestion<'_> {
    /// The block that GitHub offers to commit. An empty one deletes its lines, and one blank line leaves one.
    pub fn block(&self) -> String {
        let text = self.text.replace("\r\n", "\n");
        // GitHub leaves a file's last line without an ending, unless a blank line follows it here.
        let ends_the_file = !self.old.ends_with('\n');
        match text.strip_suffix('\n').filter(|_| !ends_the_file).unwrap_or(&text) {
            "" if !text.is_empty() => "```suggestion\n\n```".into(),
            code => text::fenced("suggestion", code),
        }
    }
}

/// A hash for each of one file's suggestions. Those that are alike are told apart by their order.
pub fn tags(suggestions: &[Suggestion<'_>]) -> Vec<Tag> {
    let tag = |(index, own): (usize, &Suggestion<'_>)| {
        let earlier = suggestions[..index].iter().filter(|other| other.old == own.old).count();
        Tag::of(&[own.edits.first().map_or("", |edit| &edit.path), &own.old, &own.text, &earlier.to_string()])
    };
    suggestions.iter().enumerate().map(tag).collect()
}

/// As few suggestions as make those of `edits` that lie within `hunks`. The edits are of one file, and sorted.
pub fn join<'a>(edits: &[&'a LineEdit], hunks: &[LineRange]) -> Vec<Suggestion<'a>> {
    let mut known = BTreeMap::new();
    for edit in edits {
        let lines = edit.old.split_inclusive('\n').chain(edit.following.split_inclusive('\n'));
        known.extend((edit.line..=u32::MAX).zip(lines));
    }
    let text_of = |lines: LineRange| {
        let text = (lines.start..=lines.end).map(|line| known.get(&line).copied()).collect::<Option<String>>()?;
        hunks.iter().any(|hunk| hunk.intersection(lines) == Some(lines)).then_some(text)
    };
    let mut runs: Vec<(LineRange, Vec<&LineEdit>)> = Vec::new();
    for &edit in edits.iter().filter(|edit| text_of(edit.lines()).is_some() && edit.new.len() <= MAX_SIZE) {
        if let Some((lines, members)) = runs.last_mut() {
            let longer = LineRange { start: lines.start, end: lines.end.max(edit.lines().end) };
            let growth: usize = members.iter().chain([&edit]).map(|it| it.new.len().saturating_sub(it.old.len())).sum();
            if text_of(longer).is_some_and(|text| text.len() + growth <= MAX_SIZE) {
                *lines = longer;
                members.push(edit);
                continue;
            }
        }
        runs.push((edit.lines(), vec![edit]));
    }
    let suggestion = |(lines, members): (LineRange, Vec<&'a LineEdit>)| {
        let old = text_of(lines)?;
        let (text, are_made) = LineEdit::apply_all(&members, &old, lines.start);
        let edits = members.into_iter().zip(are_made).filter(|(_, is_made)| *is_made).map(|(edit, _)| edit).collect();
        // A suggestion has no way to change only how lines end.
        let is_visible = old.lines().ne(text.lines()) || (text.ends_with('\n') && !old.ends_with('\n'));
        is_visible.then_some(Suggestion { lines, old, text, edits })
    };
    runs.into_iter().filter_map(suggestion).collect()
}
