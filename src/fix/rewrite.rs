//! Rewrites one file in memory until no pattern has more to fix, so that a second `--fix` has nothing to do.

use std::ops::Range;

use super::Mender;
use crate::change::{ChangedFile, TextChange};
use crate::domain::{CheckId, Kind, ReportedFinding, Result};
use crate::evaluate::{Reader, hits};
use crate::syntax::{Edit, Harm, edit};

/// Enough for calls that are nested this deep.
const MOST_PASSES: usize = 12;
/// How many fixes that would do harm are named for one file.
const MOST_WITHHELD: usize = 5;

/// Returns the new text, and how many edits made it.
pub(super) fn to_a_standstill(
    mender: &Mender<'_>,
    file: &ChangedFile,
    text: TextChange,
    warnings: &mut Vec<String>,
) -> Result<(String, usize)> {
    let Mender { catalog, report, .. } = mender;
    let open: Vec<_> = report.open_findings().filter(|finding| finding.path() == Some(&file.path)).collect();
    let has_run = |id: &CheckId| report.check(id).is_some_and(|result| result.outcome.reason().is_none());
    let mut readers: Vec<_> = catalog
        .checks
        .iter()
        .filter(|check| has_run(&check.id))
        .filter_map(|check| Reader::of(check, file, catalog.policy.scope))
        .collect();

    let is_suggested = |finding: &&&ReportedFinding| {
        mender.with_suggestions && report.check(&finding.check).is_some_and(|check| check.kind == Kind::Judgment)
    };
    let (source, mut suggestions) = (text.new.as_str(), Vec::new());
    for finding in open.iter().filter(is_suggested) {
        let Some((lines, code)) = finding.lines().zip(finding.replacement()) else { continue };
        let edit = Edit::written(source, text.new.span_of(lines), code);
        if edit::is_in_legacy_encoding(source) && !edit.keeps_legacy_characters(source) {
            warnings.push(not_applied(&file.path, lines.start, &finding.check, &Harm::Encoding));
        } else {
            suggestions.push(edit);
        }
    }
    loop {
        match Passes::new(&readers, &text, &open).run(suggestions.clone(), warnings)? {
            Ok(done) => return Ok(done),
            Err(restless) => {
                warnings.extend(
                    restless
                        .iter()
                        .map(|id| format!("{id}: its fix never comes to rest in {}, so it is not applied", file.path)),
                );
                readers.retain(|reader| !restless.contains(&reader.check.id));
            }
        }
    }
}

struct Passes<'a> {
    readers: &'a [Reader<'a>],
    original: &'a TextChange,
    /// Where each reader has a match that is no open finding, such as one that is justified.
    spared: Vec<(usize, usize)>,
}

impl<'a> Passes<'a> {
    fn new(readers: &'a [Reader<'a>], original: &'a TextChange, open: &[&ReportedFinding]) -> Self {
        let mut spared = Vec::new();
        for (index, found) in hits(readers, original).unwrap_or_default().into_iter().enumerate() {
            let is_open = |start: usize| {
                open.iter().any(|finding| {
                    finding.check == readers[index].check.id && finding.line() == Some(original.new.line_at(start))
                })
            };
            spared.extend(found.iter().filter(|hit| !is_open(hit.span.start)).map(|hit| (index, hit.span.start)));
        }
        Self { readers, original, spared }
    }

    /// The inner error names the checks whose fixes match again without end.
    fn run(
        mut self,
        mut edits: Vec<Edit>,
        warnings: &mut Vec<String>,
    ) -> Result<Result<(String, usize), Vec<CheckId>>> {
        let (mut current, mut count, mut busy) = (None::<TextChange>, 0, Vec::new());
        let room = self.original.new.as_str().len() * 16 + (1 << 16);
        for _ in 0..MOST_PASSES {
            let text = current.as_ref().unwrap_or(self.original);
            let mut withheld = Vec::new();
            busy.clear();
            for (index, found) in hits(self.readers, text).unwrap_or_default().into_iter().enumerate() {
                let (id, known) = (&self.readers[index].check.id, edits.len());
                for hit in found.into_iter().filter(|hit| !self.spared.contains(&(index, hit.span.start))) {
                    match hit.edit {
                        Some(Ok(edit)) if text.new.as_str()[edit.span.clone()] != edit.text => edits.push(edit),
                        Some(Err(harm)) => {
                            withheld.push(not_applied(&text.path, text.new.line_at(hit.span.start), id, &harm))
                        }
                        _ => {}
                    }
                }
                busy.extend((edits.len() > known).then(|| id.clone()));
            }
            if edits.is_empty() {
                warnings.extend(withheld.into_iter().take(MOST_WITHHELD));
                return Ok(Ok((text.new.as_str().into(), count)));
            }
            let (rewritten, applied) = self.apply(text.new.as_str(), std::mem::take(&mut edits));
            if rewritten.len() > room && !busy.is_empty() {
                break;
            }
            (current, count) = (Some(self.original.with_new(rewritten)?), count + applied);
        }
        Ok(Err(busy))
    }

    /// An edit that overlaps an earlier one is skipped. If it is still called for, the next pass finds it again.
    fn apply(&mut self, text: &str, mut edits: Vec<Edit>) -> (String, usize) {
        edits.sort_by_key(|edit| edit.span.start);
        let (mut rewritten, mut done, mut moves) = (String::new(), None, Vec::<(Range<usize>, usize)>::new());
        for edit in &edits {
            if done.is_none_or(|done| edit.span.start >= done)
                && moves.last().is_none_or(|(last, _)| *last != edit.span)
            {
                rewritten.extend([&text[done.unwrap_or(0)..edit.span.start], &edit.text]);
                moves.push((edit.span.clone(), rewritten.len()));
                done = Some(edit.span.end);
            }
        }
        rewritten.push_str(&text[done.unwrap_or(0)..]);
        for (_, start) in &mut self.spared {
            if let Some((span, new_end)) = moves.iter().rfind(|(span, _)| span.end <= *start) {
                *start = *start - span.end + new_end;
            }
        }
        (rewritten, moves.len())
    }
}

fn not_applied(path: &str, line: u32, check: &CheckId, harm: &Harm) -> String {
    format!("{path}:{line}: the fix of `{check}` is not applied, since {}; mend it by hand", harm.reason())
}
