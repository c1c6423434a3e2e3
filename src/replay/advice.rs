//! Says from a check's record whether it should block merges.

use std::collections::HashSet;

use super::record::{Advice, CheckRecord, Fate};
use crate::text::count;

/// A gate may be unwanted one time in this many.
const TOLERANCE: usize = 10;

/// The advice on a check that was replayed on this many commits, and its grounds.
pub(super) fn weigh(record: &CheckRecord, commits: usize) -> (Advice, String) {
    let CheckRecord { commits_hit, commits_not_evaluated, .. } = *record;
    // A command reports an old error on each commit that has it, and one fix ends them all.
    let distinct: HashSet<_> = record.all_findings().map(|(_, it)| (&it.fingerprint, &it.gone_in, it.fate)).collect();
    let with_fate = |fate| distinct.iter().filter(|(.., its_fate)| *its_fate == fate).count();
    let (findings, later_fixed, still_there) =
        (distinct.len(), with_fate(Fate::LaterFixed), with_fate(Fate::StillThere));
    let evaluated = record.evaluated.len();
    let is_rare = commits_hit * TOLERANCE <= commits - commits_not_evaluated;
    let is_mostly_followed = (later_fixed + still_there) * 2 >= findings;
    let is_wanted = is_mostly_followed && still_there * TOLERANCE <= later_fixed + still_there;
    let label =
        if record.has_excusing_label { " No commit records its labels, which may have excused some." } else { "" };
    match commits_hit {
        _ if commits_not_evaluated > evaluated => {
            (Advice::NotEvaluated, "It could not be run on most of the commits that it applies to.".into())
        }
        0 if evaluated == 0 => (Advice::NeverFired, "It applied to none of the commits.".into()),
        0 => (Advice::NeverFired, format!("It passed the {} that it was run on.", count(evaluated, "commit"))),
        _ if is_wanted => {
            (Advice::FitForTheGate, "Unprompted, the team fixed at least nine in ten of what it finds.".into())
        }
        _ if is_rare => (Advice::FitForTheGate, "It stops at most one commit in ten.".into()),
        _ => (Advice::AdviseOnly, format!("It stops more than one commit in ten.{label}")),
    }
}
