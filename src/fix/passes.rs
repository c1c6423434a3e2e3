//! Rewrites one file in memory until no pattern has more to fix, so that a second `--fix` has nothing to do.

use std::collections::HashSet;
use std::ops::Range;

use crate::change::TextChange;
use crate::domain::{CheckId, Finding, Result};
use crate::evaluate::{FileMatcher, hits, unvalidated_hits};
use crate::syntax::{Edit, FixRefusal};

/// Each pass fixes one level of nested matches, so this is enough for calls that are nested this deep.
const MAX_PASSES: usize = 12;
/// How many refused fixes are named for one file.
const MAX_REFUSALS_SHOWN: usize = 5;

/// How rewriting a file ended.
enum Outcome {
    /// Nothing is left to fix.
    Stable(Rewritten),
    /// The fixes of these checks match again without end.
    Endless(Vec<CheckId>),
}

/// A file's text with its fixes made.
pub(super) struct Rewritten {
    pub text: String,
    /// How many edits made it.
    pub edits: usize,
}

/// A match that is no open finding, such as one that is justified, and so is not fixed.
#[derive(PartialEq, Eq, Hash)]
struct ExemptMatch {
    /// The index of its matcher.
    matcher: usize,
    /// Where it starts in the text of the current pass.
    start: usize,
}

/// What one pass over the text has found to do.
#[derive(Default)]
struct Pass {
    edits: Vec<Edit>,
    /// The checks that those edits come from.
    active_checks: Vec<CheckId>,
    /// A warning for each fix that is refused.
    refusals: Vec<String>,
}

/// Makes all the fixes of one file in memory, but those of a check whose fix would match again without end.
pub(super) fn run_all(
    mut matchers: Vec<FileMatcher<'_>>,
    text: &TextChange,
    open: &[&Finding],
    first_edits: &[Edit],
    warnings: &mut Vec<String>,
) -> Result<Rewritten> {
    loop {
        let endless = match run(&matchers, text, open, first_edits.to_vec(), warnings)? {
            Outcome::Stable(rewritten) => return Ok(rewritten),
            Outcome::Endless(checks) => checks,
        };
        for id in &endless {
            warnings.push(format!("{id}: its fix never comes to rest in {}, so it is not applied", text.path));
        }
        matchers.retain(|matcher| !endless.contains(&matcher.check.id));
    }
}

/// Makes `first_edits` and the fixes of the `open` findings, and then those of whatever matches anew.
fn run(
    matchers: &[FileMatcher<'_>],
    original: &TextChange,
    open: &[&Finding],
    mut first_edits: Vec<Edit>,
    warnings: &mut Vec<String>,
) -> Result<Outcome> {
    let max_length = original.new.as_str().len() * 16 + (1 << 16);
    let mut exempt = exempt_matches(matchers, original, open);
    let mut current = None::<TextChange>;
    let mut edit_count = 0;
    let mut active_checks = Vec::new();
    for _ in 0..MAX_PASSES {
        let text = current.as_ref().unwrap_or(original);
        let pass = Pass::over(text, matchers, &exempt);
        let mut edits = std::mem::take(&mut first_edits);
        edits.extend(pass.edits);
        if edits.is_empty() {
            warnings.extend(pass.refusals.into_iter().take(MAX_REFUSALS_SHOWN));
            return Ok(Outcome::Stable(Rewritten { text: text.new.as_str().into(), edits: edit_count }));
        }
        active_checks = pass.active_checks;
        let rewritten = apply(text.new.as_str(), edits, &mut exempt);
        if rewritten.text.len() > max_length && !active_checks.is_empty() {
            break;
        }
        edit_count += rewritten.edits;
        current = Some(original.with_new(rewritten.text)?);
    }
    Ok(Outcome::Endless(active_checks))
}

/// The matches in the unedited text on whose line their check has no open finding.
fn exempt_matches(matchers: &[FileMatcher<'_>], text: &TextChange, open: &[&Finding]) -> Vec<ExemptMatch> {
    let open: HashSet<_> = open.iter().map(|finding| (&finding.check, finding.line())).collect();
    let mut exempt = Vec::new();
    for (index, found) in unvalidated_hits(matchers, text).unwrap_or_default().into_iter().enumerate() {
        let id = &matchers[index].check.id;
        for hit in found {
            let line = text.new.line_at(hit.span.start);
            if !open.contains(&(id, Some(line))) {
                exempt.push(ExemptMatch { matcher: index, start: hit.span.start });
            }
        }
    }
    exempt
}

impl Pass {
    /// Collects the fixes of all matches in `text` but the `exempt` ones. A fix that changes nothing is left out.
    fn over(text: &TextChange, matchers: &[FileMatcher<'_>], exempt: &[ExemptMatch]) -> Self {
        let mut pass = Self::default();
        let exempt: HashSet<_> = exempt.iter().collect();
        for (index, found) in hits(matchers, text).unwrap_or_default().into_iter().enumerate() {
            let id = &matchers[index].check.id;
            let edits_before = pass.edits.len();
            for hit in found {
                if exempt.contains(&ExemptMatch { matcher: index, start: hit.span.start }) {
                    continue;
                }
                match hit.edit {
                    Some(Ok(edit)) if text.new.as_str()[edit.span.clone()] != edit.text => pass.edits.push(edit),
                    Some(Err(refusal)) => {
                        pass.refusals.push(not_applied(&text.path, text.new.line_at(hit.span.start), id, &refusal));
                    }
                    _ => {}
                }
            }
            if pass.edits.len() > edits_before {
                pass.active_checks.push(id.clone());
            }
        }
        pass
    }
}

/// Makes `edits`, and shifts the `exempt` matches along with their text.
///
/// An edit that overlaps an earlier one is skipped. If it is still called for, the next pass finds it again.
fn apply(text: &str, mut edits: Vec<Edit>, exempt: &mut [ExemptMatch]) -> Rewritten {
    edits.sort_by_key(|edit| edit.span.start);
    let mut rewritten = String::new();
    let mut copied_to = 0;
    // The old span of each edit that is made, and where its replacement ends.
    let mut applied = Vec::<(Range<usize>, usize)>::new();
    for edit in edits {
        let repeats_last = applied.last().is_some_and(|(last, _)| *last == edit.span);
        if edit.span.start < copied_to || repeats_last {
            continue;
        }
        rewritten.push_str(&text[copied_to..edit.span.start]);
        rewritten.push_str(&edit.text);
        copied_to = edit.span.end;
        applied.push((edit.span, rewritten.len()));
    }
    rewritten.push_str(&text[copied_to..]);
    for ExemptMatch { start, .. } in exempt {
        if let Some((span, new_end)) = applied[..applied.partition_point(|(span, _)| span.end <= *start)].last() {
            *start = *start - span.end + new_end;
        }
    }
    Rewritten { text: rewritten, edits: applied.len() }
}

/// The warning for a fix that is refused.
pub(super) fn not_applied(path: &str, line: u32, check: &CheckId, refusal: &FixRefusal) -> String {
    format!("{path}:{line}: the fix of `{check}` is not applied, since {}; mend it by hand", refusal.reason())
}
