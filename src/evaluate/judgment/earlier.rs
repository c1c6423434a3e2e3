//! Brings back an earlier run's blockers whose code is as it was, so that silence cannot clear them.

use crate::checks::Check;
use crate::domain::{Finding, LineRange};
use crate::evaluate::Passage;
use crate::evaluate::verify::anchor_of;
use crate::model::reply::Claim;

/// The ledger knows a finding's first line only. A longer quote than this is not looked for.
const LONGEST_QUOTE: u32 = 30;

/// As claims, those of `blockers` that are on the passage's file, between the same two lines as before.
pub(super) fn claims(blockers: &[Finding], checks: &[&Check], passage: &Passage) -> Vec<Claim> {
    let text = &passage.text;
    let is_asked = |finding: &&Finding| {
        checks.iter().any(|check| check.id == finding.check)
            && finding.path.as_ref().is_some_and(|path| [&text.path, &text.base_path].contains(&path))
    };
    let claim = |finding: &Finding| {
        let anchor = |lines: LineRange| anchor_of(&finding.check, &text.new, &text.new.span_of(lines), "");
        let follows_same_line = |start: &u32| anchor(LineRange::single(*start)).around[0] == finding.anchor.around[0];
        let ends = |start: u32| {
            (start..=text.new.count().min(start + LONGEST_QUOTE - 1)).map(move |end| LineRange { start, end })
        };
        let candidates = (1..=text.new.count()).filter(follows_same_line).flat_map(ends);
        let same = candidates.filter(|lines| anchor(*lines) == finding.anchor);
        let lines = same.min_by_key(|lines| lines.start.abs_diff(finding.line.unwrap_or(1)))?;
        Some(Claim {
            check: finding.check.to_string(),
            path: text.path.clone(),
            line: lines.start,
            quote: passage.masked_lines(lines).into(),
            message: finding.message.clone(),
            is_carried: true,
            ..Claim::default()
        })
    };
    blockers.iter().filter(is_asked).filter_map(claim).collect()
}
