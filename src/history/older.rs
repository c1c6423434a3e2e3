//! Tells a bug that is older than the commit which last wrote its lines, and only moved or reworked them.

use std::collections::BTreeSet;

use super::code::{self, Code, CodeLine};
use super::fix::Fix;
use crate::change::{Hunk, TextChange};
use crate::domain::Result;

/// How many tokens on each side of an edit tell its place.
const TOKENS_AROUND: usize = 2;
/// How many tokens on one side alone tell its place.
const TOKENS_BESIDE: usize = 4;
/// Words that any code may have, so that they say nothing of where a line comes from.
const COMMON_WORDS: &str = "if else end return let var const final new self this nil null none true false and or not";

/// A run of code that the origin deletes or replaces.
struct ReplacedCode {
    /// With those of the line on each side.
    tokens: Vec<String>,
    words: BTreeSet<String>,
}

/// Whether the code that the `origin` replaced is likely to have had the bug too.
pub(super) fn predates(fix: &Fix, origin: &[TextChange]) -> Result<bool> {
    let replaced: Vec<_> = origin.iter().flat_map(replaced_code).collect();
    Ok(would_have_applied(fix, &replaced)? || mends_only_reworked_code(fix, &replaced))
}

/// Whether the fix puts back a word that the `origin` took out, which shows that the code was right before.
pub(super) fn restores_anything(fix: &Fix, origin: &[TextChange]) -> bool {
    let replaced: BTreeSet<_> = origin.iter().flat_map(replaced_code).flat_map(|run| run.words).collect();
    word_changes(fix).iter().any(|(faulty, mended)| mended.difference(faulty).any(|word| replaced.contains(word)))
}

/// Whether one of these lines took the place of others. What is wrong with it may have been wrong with those.
pub(super) fn rewrites_any(origin: &[TextChange], lines: &[(String, u32)]) -> bool {
    let rewrites = |(path, line): &(String, u32)| {
        let holds = |hunk: &Hunk| hunk.removed > 0 && (hunk.new_start..hunk.new_start + hunk.added).contains(line);
        origin.iter().any(|text| text.path == *path && text.hunks.iter().any(holds))
    };
    lines.iter().any(rewrites)
}

/// Whether half of the fix's edits, or more, have their places in the replaced code as well.
fn would_have_applied(fix: &Fix, replaced: &[ReplacedCode]) -> Result<bool> {
    let was_there = |place: &Vec<String>| {
        !place.is_empty() && replaced.iter().any(|run| run.tokens.windows(place.len()).any(|window| window == place))
    };
    let places = edited_places(fix)?;
    Ok(2 * places.iter().filter(|place| place.iter().any(was_there)).count() >= places.len())
}

/// Whether all that the fix changes resembles replaced code, and it undoes nothing of the rework: it neither takes out
/// a word that the origin brought in, nor puts back one that the origin took out.
fn mends_only_reworked_code(fix: &Fix, replaced: &[ReplacedCode]) -> bool {
    let is_rework = |(faulty, mended): &(BTreeSet<String>, BTreeSet<String>)| {
        replaced.iter().any(|ReplacedCode { words: earlier, .. }| {
            let is_alike = 2 * faulty.intersection(earlier).count() >= faulty.len();
            let drops_new_word = faulty.difference(mended).any(|word| !earlier.contains(word));
            let restores_word = mended.difference(faulty).any(|word| earlier.contains(word));
            is_alike && !drops_new_word && !restores_word
        })
    };
    let mut changes = word_changes(fix);
    changes.retain(|(faulty, _)| !faulty.is_empty());
    !changes.is_empty() && changes.iter().all(is_rework)
}

/// The words before and after each of the fix's edits.
fn word_changes(fix: &Fix) -> Vec<(BTreeSet<String>, BTreeSet<String>)> {
    let mut changes = Vec::new();
    for file in &fix.files {
        for (old, new) in &file.edits {
            changes.push((words(&file.old.lines[old.clone()]), words(&file.new.lines[new.clone()])));
        }
    }
    changes
}

/// The names and numbers on some lines, those in strings too, in lower case.
fn words(lines: &[CodeLine]) -> BTreeSet<String> {
    let tokens = lines.iter().flat_map(|line| &line.tokens);
    let words = tokens.flat_map(|token| token.split(|it: char| !it.is_alphanumeric() && it != '_'));
    let is_telling = |word: &String| !word.is_empty() && COMMON_WORDS.split(' ').all(|common| common != word);
    words.map(str::to_lowercase).filter(is_telling).collect()
}

/// Each run of code that a change deletes or replaces.
fn replaced_code(text: &TextChange) -> Vec<ReplacedCode> {
    if text.hunks.iter().all(|hunk| hunk.removed == 0) {
        return Vec::new();
    }
    let old = Code::of(&text.base_path, &text.old).lines;
    let run = |hunk: &Hunk| {
        let first = old.partition_point(|line| line.number < hunk.old_start);
        let last = old.partition_point(|line| line.number < hunk.old_start + hunk.removed);
        (first < last).then(|| ReplacedCode {
            tokens: code::tokens(&old[first.saturating_sub(1)..old.len().min(last + 1)]),
            words: words(&old[first..last]),
        })
    };
    text.hunks.iter().filter_map(run).collect()
}

/// For each of the fix's smallest edits, the runs of old tokens that tell its place: what it replaces with the tokens
/// on both sides, with more on the left, and with more on the right.
fn edited_places(fix: &Fix) -> Result<Vec<[Vec<String>; 3]>> {
    let mut places = Vec::new();
    for file in &fix.files {
        let all = code::tokens(&file.old.lines);
        for (old, new) in &file.edits {
            let offset: usize = file.old.lines[..old.start].iter().map(|line| line.tokens.len()).sum();
            let before = code::tokens(&file.old.lines[old.clone()]);
            for (edit, _) in code::differences(&before, &code::tokens(&file.new.lines[new.clone()]))? {
                let widened = |left: usize, right: usize| {
                    all[(offset + edit.start).saturating_sub(left)..all.len().min(offset + edit.end + right)].to_vec()
                };
                places.push([
                    widened(TOKENS_AROUND, TOKENS_AROUND),
                    widened(TOKENS_BESIDE, 0),
                    widened(0, TOKENS_BESIDE),
                ]);
            }
        }
    }
    Ok(places)
}
