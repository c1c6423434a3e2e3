//! Decides whether the commit that a fix leads to brought the bug in, and whether one review can take it in.

use super::fix::{Fix, MAX_FILE_BYTES};
use super::rejection::Rejection;
use super::trace::Trace;
use super::{message, older};
use crate::change::{Change, Content, LoggedCommit, Repo, Target, TextChange, is_lock_file};
use crate::domain::{FileLines, LeftOut, LineRange, PastBug, TracedBy};

/// The most files that an origin may change.
const MAX_FILES: usize = 30;
/// The most lines that an origin may add and delete.
const MAX_LINES: usize = 1000;
/// The most seconds from an origin to its fix. After two years, what is called a fix is mostly a new requirement.
const MAX_AGE: i64 = 2 * 365 * 24 * 60 * 60;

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
    let undoes_rewrite = || {
        trace.traced_by == TracedBy::Blame && !message::claims_a_fix(&origin) && older::restores_anything(fix, &texts)
    };
    if is_inferred && older::rewrites_any(&texts, &trace.lines) && !undoes_rewrite() {
        return Err(LeftOut::OlderCode.into());
    }
    if is_inferred && (message::is_revert(&origin) || older::predates(fix, &texts)?) {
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
