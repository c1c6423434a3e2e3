//! What merging the shards of one review takes beyond merging any results.

use crate::domain::{CheckResult, Coverage, Outcome, Problem, Result, Shard, ShardMark, SkipReason};

const REMEDY: &str = "pass each shard's result once, all from the same run of the workflow";

/// Each mark comes with the name of its file. Either none is a shard, or together they are one whole review.
pub(super) fn require_whole(marks: &[(String, Option<ShardMark>)]) -> Result<()> {
    let Some((first_name, first)) = marks.iter().find_map(|(name, mark)| Some((name, mark.as_ref()?))) else {
        return Ok(());
    };
    let mut seen = vec![false; usize::from(first.shard.count)];
    for (name, mark) in marks {
        let fits = |mark: &&ShardMark| mark.work == first.work && mark.shard.count == first.shard.count;
        let place = mark
            .as_ref()
            .filter(fits)
            .and_then(|mark| Some((mark.shard, seen.get_mut(usize::from(mark.shard.index).checked_sub(1)?)?)));
        match place {
            None => return Err(Problem::new(format!("{name} is no shard of the same review as {first_name}"), REMEDY)),
            Some((shard, true)) => {
                return Err(Problem::new(format!("shard {shard} is given twice, the second time in {name}"), REMEDY));
            }
            Some((_, is_seen)) => *is_seen = true,
        }
    }
    let missing = seen.iter().position(|is_seen| !is_seen).map(|position| Shard::owner_of(first.shard, position));
    missing.map_or(Ok(()), |shard| Err(Problem::new(format!("there is no result of shard {shard}"), REMEDY)))
}

/// Two shards have each seen some of a check's files, so a gap in either is a gap in the whole.
pub(super) fn join(known: &CheckResult, other: &CheckResult) -> Option<CheckResult> {
    let is_gap = |check: &CheckResult| {
        matches!(&check.outcome, Outcome::Skipped(SkipReason::Other(_)))
            && check.coverage == Coverage::Partial
            && check.left_to.is_none()
    };
    let (gap, rest) = [(known, other), (other, known)].into_iter().find(|(one, _)| is_gap(one))?;
    let outcome = match &rest.outcome {
        Outcome::Fail => Outcome::Error(gap.outcome.reason()?.to_owned()),
        Outcome::Error(_) => rest.outcome.clone(),
        _ => gap.outcome.clone(),
    };
    Some(CheckResult { outcome, ..gap.clone() })
}
