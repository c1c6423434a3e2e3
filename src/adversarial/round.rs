//! One round: the reviewer is asked, its claims are verified, and earlier findings are kept or closed.

use std::collections::HashSet;

use super::candidate::{self, Candidate};
use super::matching::Raised;
use super::prompt::Prompt;
use super::proof::Prover;
use super::relocate::{self, Relocated};
use super::review::Review;
use super::second_look::SecondLooks;
use super::update::{Disposition, Updater};
use super::{Context, ask, code_hash, finding, triage};
use crate::agent::reply::Claim;
use crate::domain::{
    AdversarialState, Assessment, Depth, Finding, Fingerprint, RefutedFinding, Result, Status, Transcript, Withdrawal,
};
use crate::model::{Failure, Model};
use crate::text;

/// The most findings that are kept from a round.
const MAX_FINDINGS: usize = 100;
/// The most refuted findings that are listed.
const MAX_REFUTED: usize = 30;
/// The characters that are kept of a refuted finding's description.
const MAX_REFUTED_TEXT: usize = 300;
/// The most of the reviewer's questions that are kept.
const MAX_QUESTIONS: usize = 10;
/// The lines at the end of a program's stderr that a failure shows.
const SHOWN_STDERR_LINES: usize = 10;

/// What one round came to.
pub(super) struct RoundResult {
    pub findings: Vec<Finding>,
    pub warnings: Vec<String>,
    pub transcript: Transcript,
    /// Why the reviewer failed on some or all of the change. Such a round does not count.
    pub failure: Option<String>,
}

/// Turns one review into findings.
struct Round<'a> {
    context: &'a Context<'a>,
    previous: &'a [Relocated],
    /// The hash of the change's code.
    program: &'a Fingerprint,
    prover: &'a Prover<'a>,
    updater: Updater<'a>,
    warnings: Vec<String>,
}

/// Runs a round with `model`, and records it in `state`.
pub(super) fn run(context: &Context<'_>, model: &Model, state: &mut AdversarialState) -> Result<RoundResult> {
    let number = state.iteration + 1;
    let previous = &relocate::all(context)?;
    tracing::info!("adversarial review, round {number}: asking {}", model.name);
    let prover = &Prover::new(context);
    let briefing = prover.briefing();
    let briefing = briefing.as_deref();
    let earlier: Vec<_> = previous.iter().map(|it| &it.finding).collect();
    let prompt = Prompt::for_round(context, number, &earlier, briefing);
    let (review, mut transcript) = ask::ask(context, model, &prompt, &mut state.memory.conversation);
    let stderr = context.redactor.mask(&transcript.stderr).into_owned();

    let program = &code_hash::program_hash(context)?;
    let updater = Updater { context, prover, review: &review, depth: state.depth, program };
    let mut round = Round { context, previous, program, prover, updater, warnings: review.warnings.clone() };
    let second_looks = SecondLooks { context, model, prover, previous, program, briefing };
    let candidates = round.candidates(&review.claims, &second_looks, &mut transcript)?;
    let findings = round.findings(&review, candidates, state);
    transcript.round = number;
    transcript.model = model.name.clone();
    mask_transcript(context, &mut transcript);
    let mut seen = HashSet::new();
    let distinct = round.warnings.iter().filter(|warning| seen.insert(*warning));
    let warnings = distinct.map(|it| format!("{}: {}", AdversarialState::check(), context.redactor.mask(it))).collect();

    let failure = review.failure.clone().map(|failure| explain(failure, &stderr));
    if failure.is_none() {
        record_finished_round(context, &review, state);
        // The summary was written before the second looks, which have left nothing of what it says.
        if findings.is_empty() && !state.refuted.is_empty() {
            state.summary.clear();
        }
    }
    Ok(RoundResult { findings, warnings, transcript, failure })
}

/// Masks the secrets in every text of a transcript.
fn mask_transcript(context: &Context<'_>, transcript: &mut Transcript) {
    let Transcript { events, stderr, reply, files, .. } = transcript;
    for text in [events, stderr, reply].into_iter().chain(files.iter_mut().map(|file| &mut file.text)) {
        *text = context.redactor.mask(text).into_owned();
    }
}

/// Counts the round, and notes what the reviewer has said and seen.
fn record_finished_round(context: &Context<'_>, review: &Review, state: &mut AdversarialState) {
    state.summary = context.redact(&review.summary);
    state.questions = review.questions.iter().take(MAX_QUESTIONS).map(|question| context.redact(question)).collect();
    state.iteration += 1;
    state.memory.spent = if state.depth == Depth::Full { state.memory.spent + 1 } else { 0 };
    state.memory.reviewed = Some(context.digest.clone());
    state.memory.heard = context.remarks_hash();
}

/// The message for a failed round, with the end of the program's stderr unless that would be shown twice.
fn explain(failure: Failure, stderr: &str) -> String {
    let reason = match failure {
        Failure::Empty => {
            "The reviewer's reply was empty. Its context is most likely exhausted; a retry starts afresh.".into()
        }
        failure => failure.reason(),
    };
    let tail = text::last_lines(stderr, SHOWN_STDERR_LINES);
    if reason.contains(&tail) { reason } else { format!("{reason}\nIts stderr:\n{tail}") }
}

impl Round<'_> {
    /// Matches the claims with the ledger, and takes a second look at them. A further fault that one of those alleges
    /// gets a look too, but not one that this alleges in turn.
    fn candidates(
        &mut self,
        claims: &[Claim],
        second_looks: &SecondLooks<'_>,
        transcript: &mut Transcript,
    ) -> Result<Vec<Candidate>> {
        let mut candidates = Vec::new();
        let mut claims = claims.to_vec();
        for _ in 0..2 {
            let known = candidates.len();
            candidate::add(&mut candidates, self.distinct_findings(&claims, known)?, self.previous);
            claims = second_looks.take(&mut candidates, known, transcript, &mut self.warnings);
        }
        let unchecked = self.distinct_findings(&claims, candidates.len())?;
        candidate::add(&mut candidates, unchecked, self.previous);
        Ok(candidates)
    }

    /// The findings that stand after the review. What is refuted or withdrawn is noted in `state`.
    fn findings(&mut self, review: &Review, candidates: Vec<Candidate>, state: &mut AdversarialState) -> Vec<Finding> {
        let matches: Vec<_> = candidates.iter().map(|candidate| candidate.earlier).collect();
        let (refuted, mut standing): (Vec<_>, Vec<_>) = candidates.into_iter().partition(|it| it.refutation.is_some());
        self.record_refuted(&refuted, state);
        // Scripts run first, since a proof or a doubt decides which of two duplicates is kept.
        for Candidate { finding, earlier, .. } in &mut standing {
            match *earlier {
                None => _ = self.prover.test(finding),
                Some(index) => *finding = self.repeated_finding(finding.clone(), &self.previous[index]),
            }
        }

        let mut findings = Vec::new();
        let merged = triage::merge(standing, self.previous, state.thresholds, &mut self.warnings);
        for Candidate { finding, earlier, .. } in merged {
            findings.push(if earlier.is_some() { finding } else { self.new_finding(finding, &findings) });
        }
        // A round that did not finish says nothing of the others, which the ledger then keeps.
        if review.failure.is_none() {
            for index in (0..self.previous.len()).filter(|index| !matches.contains(&Some(*index))) {
                let previous = &self.previous[index];
                match self.updater.not_raised_again(previous) {
                    Disposition::Kept(finding, warning) => {
                        findings.push(*finding);
                        self.warnings.extend(warning);
                    }
                    Disposition::Withdrawn(reason) => state.withdrawn.push(Withdrawal {
                        fingerprint: previous.finding.fingerprint.clone(),
                        reason: self.context.redact(&reason),
                    }),
                    Disposition::Closed => {}
                }
            }
        }
        for finding in &mut findings {
            finding.tier = finding.assessment().map_or(finding.tier, Assessment::tier);
        }
        findings
    }

    /// Lists what second looks have refuted. An open finding among that is withdrawn.
    fn record_refuted(&mut self, refuted: &[Candidate], state: &mut AdversarialState) {
        state.refuted = Vec::new();
        for Candidate { finding, earlier, refutation, .. } in refuted {
            let reason = self.context.redact(refutation.as_deref().unwrap_or_default());
            state.refuted.push(RefutedFinding {
                place: finding.location_label().unwrap_or_default(),
                rating: finding.assessment().map(Assessment::rating).unwrap_or_default(),
                message: text::clip(&finding.message, MAX_REFUTED_TEXT).into_owned(),
                reason: text::clip(&reason, 2 * MAX_REFUTED_TEXT).into_owned(),
            });
            let earlier = earlier.map(|index| &self.previous[index].finding);
            if let Some(earlier) = earlier.filter(|earlier| earlier.status == Status::Open) {
                state.withdrawn.push(Withdrawal { fingerprint: earlier.fingerprint.clone(), reason });
            }
        }
        if refuted.len() > MAX_REFUTED {
            self.warnings
                .push(format!("only the gravest {MAX_REFUTED} of {} refuted findings are listed", refuted.len()));
            state.refuted.truncate(MAX_REFUTED);
        }
    }

    /// A finding for each distinct claim, the most severe first, as far as there is room beside the `known` ones.
    fn distinct_findings(&mut self, claims: &[Claim], known: usize) -> Result<Vec<Raised>> {
        let mut raised = Vec::new();
        for claim in claims {
            let finding = finding::from_claim(self.context, claim, self.program)?;
            raised.push(Raised { finding, claimed_id: claim.id.parse().ok() });
        }
        raised.sort_by_key(|raised| raised.finding.assessment().map(Assessment::rank));
        let mut seen = HashSet::new();
        raised.retain(|Raised { finding, .. }| {
            let category = finding.assessment().map(|assessment| assessment.category);
            seen.insert((
                finding.path().map(str::to_owned),
                finding.line(),
                category,
                text::collapse_whitespace(&finding.message),
            ))
        });
        if known + raised.len() > MAX_FINDINGS {
            self.warnings
                .push(format!("only the gravest {MAX_FINDINGS} of {} findings are kept", known + raised.len()));
            raised.truncate(MAX_FINDINGS.saturating_sub(known));
        }
        Ok(raised)
    }

    /// Gives a finding that repeats no earlier one its fingerprint.
    fn new_finding(&self, mut finding: Finding, others: &[Finding]) -> Finding {
        let previous = self.previous.iter().map(|previous| &*previous.finding);
        let taken: Vec<_> = others.iter().chain(previous).map(|other| &other.fingerprint).collect();
        finding::assign_fingerprint(&mut finding, &taken);
        finding
    }

    /// The finding that stands where `finding` repeats an earlier one. A justified one stays as it was.
    fn repeated_finding(&mut self, finding: Finding, previous: &Relocated) -> Finding {
        if previous.finding.status != Status::Justified {
            return self.updater.raised_again(finding, previous);
        }
        let id = previous.finding.id.map(|id| id.to_string()).unwrap_or_default();
        let words = text::clip(&finding.message, 200);
        self.warnings.push(format!("{id} is justified, so this is not raised again: {words}"));
        previous.finding.to_finding()
    }
}
