//! Scores a model on labelled changes, as it first answers and after verification.

use std::sync::Mutex;
use std::time::Instant;

use crate::change::Scratch;
use crate::checks::cases::Case;
use crate::checks::{Catalog, Overrides};
use crate::domain::{LineRange, Problem, Result, Score, Scores, Usage};
use crate::evaluate::{Observer, RunContext};
use crate::model::Models;
use crate::process::lock;
use crate::text;

/// Notes what the model first said of a case, and what that had cost.
struct Witness<'a> {
    case: &'a Case,
    models: &'a Models,
    first: Mutex<Option<(Vec<LineRange>, Usage, Instant)>>,
}

impl Observer for Witness<'_> {
    fn first_reply(&self, claims: &[(u32, &str)]) {
        // A claim counts as being on a flaw if either its line or its quote says so.
        let place = |&(line, quote): &(u32, &str)| {
            let is_quoted = |flaw: &&LineRange| {
                !quote.trim().is_empty() && text::squeeze(self.case.after.get(**flaw)).contains(&text::squeeze(quote))
            };
            self.case.flaws.iter().find(is_quoted).copied().unwrap_or(LineRange::single(line))
        };
        lock(&self.first).get_or_insert((claims.iter().map(place).collect(), self.models.usage(), Instant::now()));
    }
}

pub fn score(cases: &[Case], overrides: &Overrides, run_context: &RunContext<'_>) -> Result<Scores> {
    if run_context.models.for_tier(crate::domain::Tier::Gate).is_none() {
        return Err(Problem::new("there is no model to score", "name one with `--model` or TIERCEL_MODEL"));
    }
    let (scratch, mut scores) = (Scratch::new()?, Scores::default());
    for (index, case) in cases.iter().enumerate() {
        run_context.observer.progress(index, cases.len());
        let catalog = Catalog::of_one_judgment(&case.check, overrides)?;
        let change = scratch.change(&case.path, case.before.as_deref(), case.after.as_str())?;
        let witness = Witness { case, models: run_context.models, first: Mutex::default() };
        let (spent_before, started) = (run_context.models.usage(), Instant::now());
        let (evaluation, _) =
            super::sources::run_checks(&catalog, &change, &RunContext { observer: &witness, ..*run_context })?;
        let (spent, ended) = (run_context.models.usage(), Instant::now());

        let add = |score: &mut Score, found: &[LineRange], unusable: bool, spent: Usage, ended: Instant| {
            score.add(
                &case.flaws,
                found,
                unusable,
                spent.since(spent_before),
                ended.duration_since(started).as_secs_f64(),
            );
        };
        let reason = evaluation.checks[0].outcome.reason();
        match lock(&witness.first).take() {
            Some((claims, spent, ended)) => add(&mut scores.unverified, &claims, false, spent, ended),
            None => add(&mut scores.unverified, &[], true, spent, ended),
        }
        let found: Vec<_> =
            evaluation.findings.iter().map(|finding| finding.lines().unwrap_or(LineRange::single(0))).collect();
        add(&mut scores.verified, &found, reason.is_some(), spent, ended);
        scores.cases += 1;
        scores.not_evaluated.extend(reason.map(|reason| format!("{}: {reason}", case.name)));
    }
    run_context.observer.progress(cases.len(), cases.len());
    Ok(scores)
}
