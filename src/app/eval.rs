//! Scores a model on labelled changes, as it first answers and after verification.

use std::sync::Mutex;
use std::time::Instant;

use crate::change::{Change, ScratchRepo};
use crate::checks::cases::Case;
use crate::checks::{Catalog, Overrides};
use crate::domain::{LineRange, Problem, Result, Score, Scores, Tier, Usage};
use crate::evaluate::{Observer, RunContext};
use crate::model::Models;
use crate::process::lock;
use crate::text;

/// Where a model put its findings on a case, and what it had used by then.
struct Sample {
    places: Vec<LineRange>,
    usage: Usage,
    time: Instant,
}

impl Sample {
    /// Takes the usage and the time as they are now.
    fn now(places: Vec<LineRange>, models: &Models) -> Self {
        Self { places, usage: models.usage(), time: Instant::now() }
    }
}

/// Records the model's first reply to a case, before verification.
struct FirstReplyRecorder<'a> {
    case: &'a Case,
    models: &'a Models,
    first: Mutex<Option<Sample>>,
}

impl Observer for FirstReplyRecorder<'_> {
    fn first_reply(&self, claims: &[(u32, &str)]) {
        // A claim counts as being on a flaw if either its line or its quote says so.
        let place = |&(line, quote): &(u32, &str)| {
            let is_quoted = |flaw: &&LineRange| {
                !quote.trim().is_empty()
                    && text::collapse_whitespace(self.case.after.get(**flaw))
                        .contains(&text::collapse_whitespace(quote))
            };
            self.case.flaws.iter().find(is_quoted).copied().unwrap_or(LineRange::single(line))
        };
        lock(&self.first).get_or_insert(Sample::now(claims.iter().map(place).collect(), self.models));
    }
}

/// Runs the gate tier's model on every case, and adds up its scores.
pub fn score(cases: &[Case], overrides: &Overrides, run_context: &RunContext<'_>) -> Result<Scores> {
    if run_context.models.for_tier(Tier::Gate).is_none() {
        return Err(Problem::new("there is no model to score", "name one with `--model` or TIERCEL_MODEL"));
    }
    let scratch = ScratchRepo::new()?;
    let mut scores = Scores::default();
    for (index, case) in cases.iter().enumerate() {
        run_context.observer.progress(index, cases.len());
        let catalog = Catalog::of_one_judgment(&case.check, overrides)?;
        let change = scratch.change(&case.path, case.before.as_deref(), case.after.as_str())?;
        score_case(case, &catalog, &change, run_context, &mut scores)?;
    }
    run_context.observer.progress(cases.len(), cases.len());
    Ok(scores)
}

/// Runs one case's judgment, and adds its first reply and its verified findings to `scores`.
fn score_case(
    case: &Case,
    catalog: &Catalog,
    change: &Change<'_>,
    run_context: &RunContext<'_>,
    scores: &mut Scores,
) -> Result<()> {
    let models = run_context.models;
    let recorder = FirstReplyRecorder { case, models, first: Mutex::default() };
    let start = Sample::now(Vec::new(), models);
    let (evaluation, _) =
        super::sources::run_checks(catalog, change, &RunContext { observer: &recorder, ..*run_context })?;
    let places = evaluation.findings.iter().map(|finding| finding.lines().unwrap_or(LineRange::single(0)));
    let verified = Sample::now(places.collect(), models);

    let add = |score: &mut Score, sample: &Sample, is_unusable: bool| {
        let seconds = sample.time.duration_since(start.time).as_secs_f64();
        score.add(&case.flaws, &sample.places, is_unusable, sample.usage.since(start.usage), seconds);
    };
    match lock(&recorder.first).take() {
        Some(first) => add(&mut scores.unverified, &first, false),
        None => add(&mut scores.unverified, &Sample { places: Vec::new(), ..verified }, true),
    }
    let failure = evaluation.checks[0].outcome.reason();
    add(&mut scores.verified, &verified, failure.is_some());
    scores.cases += 1;
    if let Some(reason) = failure {
        scores.not_evaluated.push(format!("{}: {reason}", case.name));
    }
    Ok(())
}
