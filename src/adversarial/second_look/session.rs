//! The conversation of one second look, in which a script may be tried and revised.

use super::answer::{self, Ruling};
use super::evidence;
use crate::adversarial::candidate::Candidate;
use crate::adversarial::prompt::Prompt;
use crate::adversarial::proof::{Proof, Prover, Trial};
use crate::adversarial::{Context, places};
use crate::agent::reply::{self, Claim, Form, Sameness};
use crate::agent::{Conversation, Session};
use crate::domain::{Assessment, Finding, FindingId, Fingerprint, Transcript};
use crate::model::{Failure, Model};
use crate::text;

/// The most scripts of its own that a second look may try.
const MAX_TRIALS: usize = 3;
/// What follows the result of a script that has proven nothing.
const REVISE: &str = "If the finding holds, repeat it with a revised script, or with none if no script can show it; \
    never with the same one. If this shows that it is wrong, withdraw it.";

/// A second look at `candidates[index]`.
pub(super) struct Look<'a, 'round> {
    pub context: &'a Context<'round>,
    pub model: &'a Model,
    /// None where no script is run.
    pub prover: Option<&'a Prover<'round>>,
    /// The hash of the change's code.
    pub program: &'a Fingerprint,
    pub prompt: &'a Prompt,
    pub candidates: &'a [Candidate],
    pub index: usize,
}

/// What a second look came to.
pub(super) struct Outcome {
    /// The finding, with the rating and the script that it has now.
    pub finding: Finding,
    pub refutation: Option<String>,
    pub same_cause_as: Option<FindingId>,
    /// Why the finding is neither upheld nor refuted, if it is not.
    pub doubt: Option<String>,
    pub new_claims: Vec<Claim>,
    pub transcript: Transcript,
}

impl Look<'_, '_> {
    /// Holds the conversation.
    pub fn take(&self) -> Outcome {
        let mut session = Session::new(self.model, self.context.tools.clone(), &self.context.policy.limits);
        let mut outcome = Outcome {
            finding: self.first().clone(),
            refutation: None,
            same_cause_as: None,
            doubt: None,
            new_claims: Vec::new(),
            transcript: Transcript::default(),
        };
        let failure = self.converse(&mut session, &mut outcome).err();
        if outcome.refutation.is_none()
            && outcome.same_cause_as.is_none()
            && !outcome.finding.assessment().is_some_and(|it| it.verified)
        {
            let unclear = "the second look neither repeated it nor plainly withdrew it with a reason";
            outcome.doubt =
                Some(failure.map_or(unclear.into(), |it| format!("the second look failed. {}", it.reason())));
        }
        Outcome { transcript: session.transcript, ..outcome }
    }

    /// The finding as the reviewer raised it.
    fn first(&self) -> &Finding {
        &self.candidates[self.index].finding
    }

    /// Asks until there is no new script to try, and notes each answer in `outcome`.
    fn converse(&self, session: &mut Session<'_>, outcome: &mut Outcome) -> Result<(), Failure> {
        let mut opening = evidence::opening(self.context, self.candidates, self.index)?;
        let first_script = self.first().assessment().and_then(|assessment| assessment.repro.clone());
        let first_trial = self.prover.zip(first_script.as_ref()).map(|(prover, script)| prover.trial(script));
        if let Some(trial) = &first_trial {
            opening += &report("The finding's script", trial);
            edit(&mut outcome.finding, |assessment| assessment.proven = trial.proof == Proof::Proven);
        }
        let first_passes = first_trial.is_some_and(|trial| trial.proof == Proof::Refuted);

        let mut conversation = Conversation::new(opening);
        let mut tried = Vec::from_iter(first_script.clone());
        let question = self.prompt.question(&|_, _| None);
        for _ in 0..MAX_TRIALS {
            let reply = session.ask(&question, &mut conversation)?;
            let answer = answer::read(self.context, &reply, self.candidates, self.index, self.program)?;
            outcome.new_claims = answer.new_claims;
            let (claim, repeated) = match answer.ruling {
                Ruling::Upheld(repeat) => *repeat,
                Ruling::Refuted(reason) => {
                    outcome.refutation = Some(reason);
                    break;
                }
                Ruling::Duplicate(other) => {
                    outcome.same_cause_as = Some(other);
                    break;
                }
                Ruling::Unclear => break,
            };

            let script = repeated.assessment().and_then(|assessment| assessment.repro.clone());
            // It has seen that the first script passes, and holds the script to be wrong, not the finding.
            if first_passes && script != first_script {
                edit(&mut outcome.finding, |assessment| assessment.repro = None);
            }
            let is_proven = outcome.finding.assessment().is_some_and(|assessment| assessment.proven);
            let untried = script.filter(|script| !is_proven && !tried.contains(script));
            let trial = self.prover.zip(untried).map(|(prover, script)| (prover.trial(&script), script));
            if let Some((_, script)) = trial.as_ref().filter(|(trial, _)| trial.proof == Proof::Proven) {
                edit(&mut outcome.finding, |assessment| {
                    assessment.repro = Some(script.clone());
                    assessment.proven = true;
                });
            }
            self.uphold(outcome, &claim, &repeated, is_proven || !answer::may_lower(&reply, &claim, self.first()));

            let Some((trial, script)) = trial.filter(|(trial, _)| trial.proof != Proof::Proven) else { break };
            let follow_up =
                format!("\n# Your script\n\n{}\n\n{}", text::fenced("data", &script), report("Its result", &trial));
            conversation.push_numbered(|_| follow_up.clone());
            tried.push(script);
        }
        Ok(())
    }

    /// Marks the finding as verified, with the rating and the places of the `claim` that repeats it. With
    /// `keeps_blocking`, a blocker is rated no lower.
    fn uphold(&self, outcome: &mut Outcome, claim: &Claim, repeated: &Finding, keeps_blocking: bool) {
        let Some(first) = self.first().assessment() else { return };
        let mut is_rerated = false;
        edit(&mut outcome.finding, |now| {
            now.verified = true;
            if claim.form == Form::Json {
                now.severity = claim.named_severity().unwrap_or(first.severity);
                now.category = reply::category_in(&claim.category).unwrap_or(first.category);
            }
            if keeps_blocking && first.counts_towards_threshold() {
                now.severity = first.severity;
                now.category = now.category.min(first.category);
            }
            is_rerated = now.rating() != first.rating();
            now.first_rating = is_rerated.then(|| first.rating());
        });
        let (before, now) = (&self.first().message, &repeated.message);
        outcome.finding.message = match reply::compare(before, now, "") {
            _ if !is_rerated || claim.message.trim().is_empty() => before.clone(),
            Sameness::Same => now.clone(),
            Sameness::Unknown | Sameness::Different => format!("{before} On a second look: {now}"),
        };
        for place in repeated.other_places() {
            places::add(&mut outcome.finding, place.clone());
        }
        outcome.same_cause_as = claim.same_cause_as.parse().ok();
    }
}

/// Changes a finding's assessment.
fn edit(finding: &mut Finding, change: impl FnOnce(&mut Assessment)) {
    if let Some(detail) = finding.adversarial_mut() {
        change(&mut detail.assessment);
    }
}

/// The section that says how a script ended, and what to do about that.
fn report(title: &str, trial: &Trial) -> String {
    let next = match trial.proof {
        Proof::Proven => "That shows a difference from the base. Leave `repro` empty.",
        Proof::Refuted | Proof::Inconclusive => REVISE,
    };
    format!("# {title}\n\n{}\n\n{next}\n", trial.report.trim())
}
