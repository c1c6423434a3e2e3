//! One round: the reviewer is asked, its claims are verified, and earlier findings are kept or let go.

use std::collections::HashSet;

use super::ask::Interview;
use super::carry::{self, Known};
use super::code::{self, Code};
use super::earlier::{self, Fate};
use super::proof::Prover;
use super::reply::{self, Review};
use super::{Context, cite, prompt, recognise};
use crate::domain::{
    AdversarialDetail, AdversarialState, Anchor, Assessment, Depth, Finding, FindingId, FindingSource, Fingerprint,
    Location, Result, Status, Trace, Transcript, Withdrawal,
};
use crate::model::reply::Claim;
use crate::model::{Failure, NO_MODEL};
use crate::text;

const MOST_CLAIMS: usize = 100;
const MOST_QUESTIONS: usize = 10;
const LONGEST_TEXT: usize = 1000;
const LONGEST_SCRIPT: usize = 20_000;
const SHOWN_STDERR_LINES: usize = 10;

/// The findings, and why the reviewer failed on some or all of the change. Such a round does not count.
pub(super) fn run(
    context: &Context<'_>,
    state: &mut AdversarialState,
    transcript: &mut Transcript,
    warnings: &mut Vec<String>,
) -> Result<(Vec<Finding>, Option<String>)> {
    let Some(model) = context.source_context.models.adversarial() else {
        return Ok((Vec::new(), Some(NO_MODEL.into())));
    };
    let (round, known) = (state.iteration + 1, carry::all(context)?);
    tracing::info!("adversarial review, round {round}: asking {}", model.name);
    let preamble = prompt::preamble(context, round, &known.iter().map(|known| &known.finding).collect::<Vec<_>>());
    let mut review = Interview { context, model, preamble, transcript }.conduct(&mut state.memory.conversation);
    (transcript.round, transcript.model) = (round, model.name.clone());
    let Transcript { events, stderr, reply: raw, files, .. } = transcript;
    for text in [events, stderr, raw].into_iter().chain(files.iter_mut().map(|file| &mut file.text)) {
        *text = context.redactor.mask(text).into_owned();
    }

    let mut round = Round {
        context,
        known,
        depth: state.depth,
        program: code::program_hash(context)?,
        prover: Prover::new(context),
        warnings: std::mem::take(&mut review.warnings),
    };
    let findings = round.weigh(&review, &mut state.withdrawn)?;
    let mut said = HashSet::new();
    let new_warnings = round.warnings.iter().filter(|warning| said.insert(*warning));
    warnings.extend(
        new_warnings.map(|warning| format!("{}: {}", AdversarialState::check(), context.redactor.mask(warning))),
    );
    if let Some(failure) = review.failure {
        return Ok((findings, Some(explain(failure, &transcript.stderr))));
    }

    state.summary = tidy(context, &review.summary);
    state.questions = review.questions.iter().take(MOST_QUESTIONS).map(|question| tidy(context, question)).collect();
    state.iteration += 1;
    state.memory.spent = if state.depth == Depth::Full { state.memory.spent + 1 } else { 0 };
    (state.memory.reviewed, state.memory.heard) = (Some(context.digest.clone()), context.dialogue());
    Ok((findings, None))
}

fn explain(failure: Failure, stderr: &str) -> String {
    let mut reason = match failure {
        Failure::Empty => {
            "The reviewer's reply was empty. Its context is most likely exhausted; a retry starts afresh.".into()
        }
        failure => failure.reason(),
    };
    let tail = text::last_lines(stderr, SHOWN_STDERR_LINES);
    if !reason.contains(&tail) {
        reason = format!("{reason}\nIts stderr:\n{tail}");
    }
    reason
}

fn tidy(context: &Context<'_>, text: &str) -> String {
    text::clip(context.redactor.mask(text).trim(), LONGEST_TEXT).into_owned()
}

struct Round<'a, 'run> {
    context: &'a Context<'run>,
    known: Vec<Known>,
    depth: Depth,
    /// The hash of the change's code.
    program: Fingerprint,
    prover: Prover<'a, 'run>,
    warnings: Vec<String>,
}

impl Round<'_, '_> {
    fn weigh(&mut self, review: &Review, withdrawn: &mut Vec<Withdrawal>) -> Result<Vec<Finding>> {
        let claims = self.cited(&review.claims)?;
        let paired = recognise::pair(&claims, &self.known);

        let mut findings = Vec::new();
        for ((claim, _), earlier) in claims.into_iter().zip(&paired) {
            findings.push(match earlier.map(|index| &self.known[index]) {
                None => {
                    let mut finding = self.named(claim, &findings);
                    self.prover.test(&mut finding);
                    finding
                }
                Some(known) if known.finding.status == Status::Justified => {
                    let id = known.finding.id.map(|id| id.to_string()).unwrap_or_default();
                    let words = text::clip(&claim.message, 200);
                    self.warnings.push(format!("{id} is justified, so this is not raised again: {words}"));
                    known.finding.to_finding()
                }
                Some(known) => earlier::continued(&self.prover, claim, known),
            });
        }

        // A round that did not finish says nothing of the others, which the ledger then keeps.
        let is_unmentioned = |index: &usize| review.failure.is_none() && !paired.contains(&Some(*index));
        for known in (0..self.known.len()).filter(is_unmentioned).map(|index| &self.known[index]) {
            match earlier::fate(self.context, &self.prover, known, review, self.depth, &self.program) {
                Fate::Stays(finding, warning) => {
                    findings.push(*finding);
                    self.warnings.extend(warning);
                }
                Fate::Withdrawn(reason) => withdrawn.push(Withdrawal {
                    fingerprint: known.finding.fingerprint.clone(),
                    reason: tidy(self.context, &reason),
                }),
                Fate::Gone => {}
            }
        }
        for finding in &mut findings {
            finding.tier = finding.assessment().map_or(finding.tier, Assessment::tier);
        }
        Ok(findings)
    }

    /// Each claim once, the gravest first, with the ID that it gives itself.
    fn cited(&mut self, claims: &[Claim]) -> Result<Vec<(Finding, Option<FindingId>)>> {
        let mut cited =
            claims.iter().map(|claim| Ok((self.finding(claim)?, claim.id.parse().ok()))).collect::<Result<Vec<_>>>()?;
        cited.sort_by_key(|(finding, _)| finding.assessment().map(|it| (!it.is_grave(), it.severity, it.category)));
        let mut seen = HashSet::new();
        cited.retain(|(finding, _)| {
            let category = finding.assessment().map(|assessment| assessment.category);
            seen.insert((finding.path().map(str::to_owned), finding.line(), category, text::squeeze(&finding.message)))
        });
        if cited.len() > MOST_CLAIMS {
            self.warnings.push(format!("only the gravest {MOST_CLAIMS} of {} findings are kept", cited.len()));
            cited.truncate(MOST_CLAIMS);
        }
        Ok(cited)
    }

    fn finding(&self, claim: &Claim) -> Result<Finding> {
        let context = self.context;
        let citation = context.sources.cite(claim)?;
        let text = citation.text.as_deref();
        let place = text.zip(citation.span.as_ref()).map(|(text, span)| (text, text.new.line_at(span.start)));
        let script = reply::script(claim).filter(|script| script.len() <= LONGEST_SCRIPT);
        let assessment = Assessment {
            category: reply::category(claim),
            severity: reply::severity(claim),
            proven: false,
            doubt: citation.doubt.map(|doubt| tidy(context, &doubt)),
            repro: script.map(|script| context.redactor.mask(&script).into_owned()),
            unproven: None,
            trace: Trace {
                line: place.map(|(text, line)| cite::anchor(&text.new, line)),
                file: text.map(cite::content_hash),
                code: text.zip(citation.span.as_ref()).map(|(text, span)| Code::of(text).hash_for(span)),
                change: context.digest.clone(),
                program: Some(self.program.clone()),
            },
        };
        let message = Some(tidy(context, &claim.message)).filter(|message| !message.is_empty());
        let removed = |lines: String| text::first_lines(lines.lines().map(|line| format!("- {line}")).collect(), 20);
        let unnamed = Anchor::of(&[], &Default::default());
        let tier = assessment.tier();
        let detail = AdversarialDetail {
            assessment,
            advice: Some(tidy(context, &claim.suggestion)).filter(|advice| !advice.is_empty()),
            evidence: citation.removed.map(|lines| tidy(context, &removed(lines))),
        };
        let mut finding = Finding {
            location: text.map_or(Location::Nowhere, |text| Location::File(text.path.clone())),
            source: FindingSource::Adversarial(Box::new(detail)),
            ..Finding::new(
                AdversarialState::check(),
                tier,
                message.unwrap_or("no description was given".into()),
                unnamed.text.clone(),
                unnamed,
            )
        };
        if let Some((text, span)) = text.zip(citation.span.as_ref()) {
            context.sources.place(&mut finding, text, span);
        }
        Ok(finding)
    }

    /// Gives a new finding an identity that no other has had. It keeps it wherever it goes.
    fn named(&self, mut finding: Finding, others: &[Finding]) -> Finding {
        let assessment = finding.assessment();
        let line =
            assessment.and_then(|assessment| assessment.trace.line.as_ref()).map_or("", |anchor| anchor.text.as_str());
        let category = assessment.map_or("", |assessment| crate::domain::Keyword::word(assessment.category));
        let taken =
            || others.iter().chain(self.known.iter().map(|known| &*known.finding)).map(|other| &other.fingerprint);
        let candidate = |occurrence: usize| {
            Fingerprint::of(&[
                finding.check.as_str(),
                finding.path().unwrap_or_default(),
                line,
                category,
                &occurrence.to_string(),
            ])
        };
        let fingerprint = (1..).map(candidate).find(|candidate| taken().all(|other| other != candidate));
        finding.fingerprint = fingerprint.unwrap_or(finding.fingerprint);
        finding.anchor.text = finding.fingerprint.clone();
        finding
    }
}
