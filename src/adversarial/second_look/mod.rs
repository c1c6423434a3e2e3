//! A second look at each finding that would block or open a thread, in a conversation of its own.
//!
//! It upholds the finding, perhaps with another rating or a script that proves it, or refutes it with a reason. Silence
//! and a failure change nothing.

mod answer;
mod evidence;
mod session;

use super::Context;
use super::candidate::Candidate;
use super::matching::is_more_severe;
use super::prompt::Prompt;
use super::proof::Prover;
use super::relocate::Relocated;
use crate::agent::parallel;
use crate::agent::reply::Claim;
use crate::domain::{Finding, Fingerprint, Keyword, Status, Transcript};
use crate::model::Model;
use crate::text;
use session::Look;

/// Takes the second looks of one round.
pub(super) struct SecondLooks<'a> {
    pub context: &'a Context<'a>,
    pub model: &'a Model,
    pub prover: &'a Prover<'a>,
    pub previous: &'a [Relocated],
    /// The hash of the change's code.
    pub program: &'a Fingerprint,
    /// What a script can use, if scripts are run.
    pub briefing: Option<&'a str>,
}

impl SecondLooks<'_> {
    /// Looks again at the candidates from `first` on that need it. Returns the further faults that the replies allege.
    pub fn take(
        &self,
        candidates: &mut [Candidate],
        first: usize,
        transcript: &mut Transcript,
        warnings: &mut Vec<String>,
    ) -> Vec<Claim> {
        let due: Vec<_> = (first..candidates.len()).filter(|&index| self.is_due(&mut candidates[index])).collect();
        if due.is_empty() {
            return Vec::new();
        }
        tracing::info!("adversarial review: a second look at {}", text::count(due.len(), "finding"));
        let prompt = Prompt::for_second_look(self.context, candidates.len() > 1, self.briefing);
        let look = |&index: &usize| {
            let Self { context, model, prover, program, briefing, .. } = *self;
            let prover = briefing.map(|_| prover);
            Look { context, model, prover, program, prompt: &prompt, candidates, index }.take()
        };
        let outcomes = parallel::map(&due, self.context.policy.limits.model_concurrency, look);

        let mut new_claims = Vec::new();
        for (index, outcome) in due.into_iter().zip(outcomes) {
            let candidate = &mut candidates[index];
            let place = text::code(&outcome.finding.location_label().unwrap_or_default());
            transcript.events.push_str(&outcome.transcript.events);
            transcript.stderr.push_str(&outcome.transcript.stderr);
            transcript.reply.push_str(&format!("\nThe second look at {place}:\n{}", outcome.transcript.reply));
            candidate.finding = outcome.finding;
            candidate.same_cause_as = outcome.same_cause_as;
            candidate.refutation = outcome.refutation;
            warnings.extend(outcome.doubt.map(|why| format!("the finding at {place} stands unverified: {why}")));
            if let Some(reason) = candidate.refutation.clone().filter(|_| self.is_proven(candidate)) {
                let reason = text::clip(&reason, 200);
                warnings
                    .push(format!("the finding at {place} stands, since it is proven. A second look said: {reason}"));
                candidate.refutation = None;
            }
            new_claims.extend(outcome.new_claims);
            if first == 0 && candidate.refutation.is_some() && candidate.earlier.is_none() {
                new_claims.extend(claim_at_other_places(&candidate.finding));
            }
        }
        new_claims
    }

    /// Whether a candidate needs a second look. One that has had it, on the same code, is marked as it was then.
    fn is_due(&self, candidate: &mut Candidate) -> bool {
        let finding = &mut candidate.finding;
        let earlier = candidate.earlier.map(|index| &self.previous[index]);
        if finding.is_minor()
            || finding.assessment().is_none_or(|assessment| assessment.doubt.is_some())
            || earlier.is_some_and(|earlier| earlier.finding.status == Status::Justified)
        {
            return false;
        }
        let is_settled = |earlier: &&Relocated| {
            earlier.finding.status == Status::Open
                && !earlier.is_code_revised
                && !is_more_severe(finding, &earlier.finding)
        };
        let before = earlier.filter(is_settled).and_then(|earlier| earlier.finding.assessment());
        let Some((before, now)) = before.filter(|before| before.verified).zip(finding.adversarial_mut()) else {
            return true;
        };
        now.assessment.verified = true;
        now.assessment.first_rating = before.first_rating.clone();
        false
    }

    /// Whether a script has proven the candidate, or the open finding that it repeats.
    fn is_proven(&self, candidate: &Candidate) -> bool {
        let earlier =
            candidate.earlier.map(|index| &self.previous[index].finding).filter(|it| it.status == Status::Open);
        let is_proven = |finding: &Finding| finding.assessment().is_some_and(|assessment| assessment.proven);
        is_proven(&candidate.finding) || earlier.is_some_and(|earlier| is_proven(earlier))
    }
}

/// A refuted blocker as a claim about its other places, where it may hold all the same.
fn claim_at_other_places(finding: &Finding) -> Option<Claim> {
    let assessment = finding.assessment().filter(|assessment| assessment.counts_towards_threshold())?;
    let (first, rest) = finding.other_places().split_first()?;
    Some(Claim {
        path: first.path.clone(),
        line: first.line,
        message: finding.message.clone(),
        category: assessment.category.word().into(),
        severity: assessment.severity.word().into(),
        other_places: rest.iter().map(|place| (place.path.clone(), place.line)).collect(),
        ..Claim::default()
    })
}
