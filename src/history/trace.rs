//! Follows the lines that a fix mends back to the commit that wrote them.

use super::fix::{Fix, FixedFile, MAX_FILE_BYTES};
use super::rejection::Rejection;
use crate::change::{BlamedLine, Change, Content, Oid, Repo, Target};
use crate::domain::{LeftOut, Result, TracedBy};

/// The commit that a fix leads to.
pub(super) struct Trace {
    pub origin: Oid,
    pub traced_by: TracedBy,
    /// The faulty lines: each one's path and number in the origin.
    pub lines: Vec<(String, u32)>,
}

/// Finds a fix's one origin. The one that its message has `named` wins over blame.
pub(super) fn to_origin(repo: &Repo, fix: &Fix, named: Option<Oid>) -> Result<Trace, Rejection> {
    let changed = blame(repo, fix, FixedFile::changed_lines)?;
    let (origin, traced_by) = match (named, sole_commit(&changed)) {
        (Some(origin), _) => (Some(origin), TracedBy::Message),
        (None, Some(origin)) => (Some(origin), TracedBy::Blame),
        (None, None) if changed.is_empty() => (None, TracedBy::Neighbours),
        (None, None) => return Err(LeftOut::SeveralOrigins.into()),
    };
    let beside = blame(repo, fix, FixedFile::lines_beside_insertions)?;
    let origin = origin.or_else(|| sole_commit(&beside)).ok_or(LeftOut::UnclearInsertion)?;
    let own = changed.into_iter().chain(beside).filter(|line| line.commit == origin);
    let mut lines: Vec<_> = own.map(|line| (line.original_path, line.original_line)).collect();
    if lines.is_empty() {
        lines = untouched_since(repo, fix, origin)?;
    }
    if lines.is_empty() {
        return Err(LeftOut::SeveralOrigins.into());
    }
    lines.sort();
    Ok(Trace { origin, traced_by, lines })
}

/// Blames the chosen lines of each file, as it was before the fix.
fn blame(repo: &Repo, fix: &Fix, choose: fn(&FixedFile) -> Vec<u32>) -> Result<Vec<BlamedLine>> {
    let mut blamed = Vec::new();
    for file in &fix.files {
        blamed.extend(repo.blame(fix.parent, &file.path, &choose(file))?);
    }
    Ok(blamed)
}

/// The commit that wrote all of these lines, if one did.
fn sole_commit(lines: &[BlamedLine]) -> Option<Oid> {
    lines.first().map(|line| line.commit).filter(|commit| lines.iter().all(|line| line.commit == *commit))
}

/// The mended lines that the origin already had, with their places there. A commit can break code that it leaves alone.
fn untouched_since(repo: &Repo, fix: &Fix, origin: Oid) -> Result<Vec<(String, u32)>> {
    let since = Change::between(repo, Some(origin), Target::Commit(fix.parent))?;
    let mut places = Vec::new();
    for file in &fix.files {
        let lines = file.changed_lines().into_iter().chain(file.lines_beside_insertions());
        match since.file(&file.path).map(|changed| since.content(changed, MAX_FILE_BYTES)).transpose()? {
            None => places.extend(lines.map(|line| (file.path.clone(), line))),
            Some(Content::Text(text)) => {
                let kept = lines.filter(|line| !text.added_lines().any(|added| added == *line));
                places.extend(kept.map(|line| (text.base_path.clone(), text.lines_in_base(line).start)));
            }
            Some(Content::NotText | Content::Unread(_)) => {}
        }
    }
    Ok(places)
}
