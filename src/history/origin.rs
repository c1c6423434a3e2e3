//! Decides whether the commit that a fix leads to brought the bug in, and whether one review can take it in.

use super::code::{self, Code};
use super::fix::{Fix, MAX_FILE_BYTES};
use super::message;
use super::rejection::Rejection;
use super::trace::Trace;
use crate::change::{Change, Content, Hunk, LoggedCommit, Repo, Target, TextChange, is_lock_file};
use crate::domain::{FileLines, LeftOut, LineRange, PastBug, Result, TracedBy};

/// The most files that an origin may change.
const MAX_FILES: usize = 30;
/// The most lines that an origin may add and delete.
const MAX_LINES: usize = 1000;
/// The most seconds from an origin to its fix. After two years, what is called a fix is mostly a new requirement.
const MAX_AGE: i64 = 2 * 365 * 24 * 60 * 60;
/// How many tokens on each side of an edit tell its place.
const TOKENS_AROUND: usize = 2;
/// How many tokens on one side alone tell its place.
const TOKENS_BESIDE: usize = 4;

/// Makes the case of a traced fix, unless its origin is doubtful.
pub(super) fn examine(repo: &Repo, commit: &LoggedCommit, fix: &Fix, trace: &Trace) -> Result<PastBug, Rejection> {
    let origin = repo.logged(trace.origin)?;
    let parent = match origin.parents[..] {
        [parent] => parent,
        [] if repo.parents(origin.id)?.is_empty() => return Err(LeftOut::RootOrigin.into()),
        [] => return Err(LeftOut::ShallowOrigin.into()),
        _ => return Err(LeftOut::MergeOrigin.into()),
    };
    let is_inferred = trace.traced_by != TracedBy::Message;
    if is_inferred && commit.time.saturating_sub(origin.time) > MAX_AGE {
        return Err(LeftOut::OldOrigin.into());
    }
    let change = Change::between(repo, Some(parent), Target::Commit(origin.id))?;
    if change.files.len() > MAX_FILES || message::is_import(&origin) {
        return Err(LeftOut::LargeOrigin.into());
    }
    let mut texts = Vec::new();
    for file in change.files.iter().filter(|file| !is_lock_file(&file.path)) {
        match change.changed_text(file, MAX_FILE_BYTES)? {
            Content::Text(text) => texts.push(text),
            Content::NotText => {}
            Content::Unread(_) => return Err(LeftOut::LargeOrigin.into()),
        }
    }
    let changed_lines = texts.iter().map(TextChange::changed_lines).sum();
    if changed_lines > MAX_LINES {
        return Err(LeftOut::LargeOrigin.into());
    }
    if trace.traced_by == TracedBy::Neighbours && !message::has_fix_in_subject(commit) {
        return Err(LeftOut::Feature.into());
    }
    if trace.traced_by == TracedBy::Neighbours && rewrites_any(&texts, &trace.lines) {
        return Err(LeftOut::OlderCode.into());
    }
    if is_inferred && (message::is_revert(&origin) || mends_older_code(fix, &texts)?) {
        return Err(LeftOut::OlderCode.into());
    }
    Ok(PastBug {
        fix: commit.id.to_string(),
        fix_subject: commit.subject().into(),
        origin: origin.id.to_string(),
        origin_subject: origin.subject().into(),
        parent: parent.to_string(),
        traced_by: trace.traced_by,
        changed_files: change.files.len(),
        changed_lines,
        faulty_lines: ranges(&trace.lines),
        review: None,
    })
}

/// Whether one of these lines took the place of others. What is missing beside it may have been missing before.
fn rewrites_any(origin: &[TextChange], lines: &[(String, u32)]) -> bool {
    let rewrites = |(path, line): &(String, u32)| {
        let holds = |hunk: &Hunk| hunk.removed > 0 && (hunk.new_start..hunk.new_start + hunk.added).contains(line);
        origin.iter().any(|text| text.path == *path && text.hunks.iter().any(holds))
    };
    lines.iter().any(rewrites)
}

/// Whether most of the fix's edits would have applied to the code that the origin replaced. The origin then only moved
/// the bug, or changed something else on its line.
fn mends_older_code(fix: &Fix, origin: &[TextChange]) -> Result<bool> {
    let replaced: Vec<_> = origin.iter().flat_map(replaced_code).collect();
    let was_there = |tokens: &Vec<String>| {
        !tokens.is_empty() && replaced.iter().any(|run| run.windows(tokens.len()).any(|window| window == tokens))
    };
    let places = edited_places(fix)?;
    Ok(2 * places.iter().filter(|place| place.iter().any(was_there)).count() >= places.len())
}

/// The tokens of each run of code that a change deletes or replaces, with the line on each side.
fn replaced_code(text: &TextChange) -> Vec<Vec<String>> {
    if text.hunks.iter().all(|hunk| hunk.removed == 0) {
        return Vec::new();
    }
    let old = Code::of(&text.base_path, &text.old).lines;
    let run = |start: u32, end: u32| {
        let first = old.partition_point(|line| line.number < start);
        let last = old.partition_point(|line| line.number < end);
        (first < last).then(|| code::tokens(&old[first.saturating_sub(1)..old.len().min(last + 1)]))
    };
    text.hunks.iter().filter_map(|hunk| run(hunk.old_start, hunk.old_start + hunk.removed)).collect()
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

/// Joins sorted lines into ranges.
fn ranges(lines: &[(String, u32)]) -> Vec<FileLines> {
    let mut ranges: Vec<FileLines> = Vec::new();
    for (path, line) in lines {
        match ranges.last_mut() {
            Some(last) if last.path == *path && *line <= last.lines.end + 1 => last.lines.end = *line,
            _ => ranges.push(FileLines { path: path.clone(), lines: LineRange::single(*line) }),
        }
    }
    ranges
}
