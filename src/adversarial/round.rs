//! One round: the reviewer is asked, its claims are verified, and earlier findings are kept or let go.

use std::collections::HashSet;

use super::ask::Interview;
use super::carry::{self, Known};
use super::proof::{Proof, Prover};
use super::reply::{Claim, Reply};
use super::{Context, cite, prompt, recognise};
use crate::domain::{
    Anchor, Assessment, Depth, Finding, Fingerprint, Hunt, Result, Status, Trace, Transcript, Withdrawal,
};
use crate::model::{Failure, NO_MODEL};
use crate::text;

const MOST_CLAIMS: usize = 100;
const MOST_QUESTIONS: usize = 10;
const LONGEST_TEXT: usize = 1000;
const LONGEST_SCRIPT: usize = 20_000;
const SHOWN_STDERR_LINES: usize = 10;

/// The inner error says why the reviewer failed.
pub(super) fn run(
    context: &Context<'_>,
    hunt: &mut Hunt,
    transcript: &mut Transcript,
    warnings: &mut Vec<String>,
) -> Result<Result<Vec<Finding>, String>> {
    let Some(model) = context.means.models.adversarial() else { return Ok(Err(NO_MODEL.into())) };
    let (round, known) = (hunt.iteration + 1, carry::all(context)?);
    tracing::info!("adversarial review, round {round}: asking {}", model.name);
    let preamble = prompt::preamble(context, round, &known.iter().map(|known| &known.finding).collect::<Vec<_>>());
    let reply = Interview { context, model, preamble, transcript }.conduct(&mut hunt.memory.conversation);
    (transcript.round, transcript.model) = (round, model.name.clone());
    let Transcript { events, stderr, reply: raw, files, .. } = transcript;
    for text in [events, stderr, raw].into_iter().chain(files.iter_mut().map(|file| &mut file.text)) {
        *text = context.redactor.mask(text).into_owned();
    }
    let mut reply = match reply {
        Ok(reply) => reply,
        Err(failure) => return Ok(Err(explain(failure, &transcript.stderr))),
    };

    let mut round = Round {
        context,
        known,
        depth: hunt.depth,
        prover: Prover::new(context),
        warnings: std::mem::take(&mut reply.warnings),
    };
    let findings = round.weigh(&mut reply, &mut hunt.withdrawn)?;
    let mut said = HashSet::new();
    let new_warnings = round.warnings.iter().filter(|warning| said.insert(*warning));
    warnings.extend(new_warnings.map(|warning| format!("{}: {}", Hunt::check(), context.redactor.mask(warning))));

    hunt.summary = tidy(context, &reply.summary);
    hunt.questions = reply.questions.iter().take(MOST_QUESTIONS).map(|question| tidy(context, question)).collect();
    hunt.iteration += 1;
    hunt.memory.spent = if hunt.depth == Depth::Full { hunt.memory.spent + 1 } else { 0 };
    (hunt.memory.reviewed, hunt.memory.heard) = (Some(context.digest.clone()), context.dialogue());
    Ok(Ok(findings))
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
    prover: Prover<'a, 'run>,
    warnings: Vec<String>,
}

impl Round<'_, '_> {
    fn weigh(&mut self, reply: &mut Reply, withdrawn: &mut Vec<Withdrawal>) -> Result<Vec<Finding>> {
        let mut seen = HashSet::new();
        reply.claims.retain(|claim| {
            seen.insert((claim.file.clone(), claim.line, claim.category(), text::squeeze(&claim.description)))
        });
        reply.claims.sort_by_key(|claim| (claim.severity(), claim.category()));
        if reply.claims.len() > MOST_CLAIMS {
            self.warnings.push(format!("only the gravest {MOST_CLAIMS} of {} findings are kept", reply.claims.len()));
            reply.claims.truncate(MOST_CLAIMS);
        }
        let claims = reply
            .claims
            .iter()
            .map(|claim| Ok((self.finding(claim)?, claim.named_id())))
            .collect::<Result<Vec<_>>>()?;
        let paired = recognise::pair(&claims, &self.known);

        let mut findings = Vec::new();
        for ((claim, _), earlier) in claims.into_iter().zip(&paired) {
            let mut finding = match earlier.map(|index| &self.known[index]) {
                None => self.named(claim, &findings),
                Some(known) if known.finding.status == Status::Justified => {
                    let id = known.finding.id.map(|id| id.to_string()).unwrap_or_default();
                    self.warnings.push(format!(
                        "{id} is justified, so this is not raised again: {}",
                        text::clip(&claim.message, 200)
                    ));
                    findings.push(known.finding.afresh());
                    continue;
                }
                Some(known) => continued(claim, known),
            };
            self.prover.test(&mut finding);
            findings.push(finding);
        }

        for known in
            self.known.iter().enumerate().filter(|(index, _)| !paired.contains(&Some(*index))).map(|(_, known)| known)
        {
            match reply.withdrawn.iter().find(|(id, _)| known.finding.id == Some(*id)) {
                Some((_, reason)) if known.finding.status == Status::Open => withdrawn.push(Withdrawal {
                    fingerprint: known.finding.fingerprint.clone(),
                    reason: tidy(self.context, reason),
                }),
                _ => findings.extend(self.unmentioned(known, reply)),
            }
        }
        for finding in &mut findings {
            finding.tier = finding.assessment.as_ref().map_or(finding.tier, Assessment::tier);
        }
        Ok(findings)
    }

    /// An earlier finding that the reviewer has not raised again, unless it is fixed.
    fn unmentioned(&self, known: &Known, reply: &Reply) -> Option<Finding> {
        let mut finding = known.finding.afresh();
        let assessment = known.finding.assessment.as_ref().filter(|_| known.finding.is_standing())?;
        if known.finding.status == Status::Justified || assessment.trace.change == self.context.digest {
            return Some(finding);
        }
        // Silence on a file that nobody has touched is more likely forgetfulness than a fix.
        let is_called_fixed = known.finding.id.is_some_and(|id| reply.fixed.contains(&id));
        let looks_fixed = known.is_revised || is_called_fixed || self.depth == Depth::Single;
        match if assessment.proven { self.prover.test(&mut finding) } else { Proof::Unsettled } {
            Proof::Proven => Some(finding),
            Proof::Refuted => None,
            Proof::Unsettled => (!looks_fixed).then_some(finding),
        }
    }

    fn finding(&self, claim: &Claim) -> Result<Finding> {
        let context = self.context;
        let citation = context.sources.cite(claim)?;
        let text = citation.text.as_deref();
        let line =
            text.zip(citation.span.as_ref()).map(|(text, span)| cite::anchor(&text.new, text.new.line_at(span.start)));
        let script = claim.script().filter(|script| script.len() <= LONGEST_SCRIPT);
        let assessment = Assessment {
            category: claim.category(),
            severity: claim.severity(),
            proven: false,
            doubt: citation.doubt.map(|doubt| tidy(context, &doubt)),
            repro: script.map(|script| context.redactor.mask(&script).into_owned()),
            unproven: None,
            trace: Trace { line, file: text.map(cite::content_hash), change: context.digest.clone() },
        };
        let message = Some(tidy(context, &claim.description)).filter(|message| !message.is_empty());
        let removed = |lines: String| text::first_lines(lines.lines().map(|line| format!("- {line}")).collect(), 20);
        let unnamed = Anchor::of(&[], &Default::default());
        let mut finding = Finding {
            path: text.map(|text| text.path.clone()),
            suggestion: Some(tidy(context, &claim.suggestion)).filter(|advice| !advice.is_empty()),
            detail: citation.removed.map(|lines| tidy(context, &removed(lines))),
            ..Finding::new(
                Hunt::check(),
                assessment.tier(),
                message.unwrap_or("no description was given".into()),
                unnamed.text.clone(),
                unnamed,
            )
        };
        finding.assessment = Some(assessment);
        if let Some((text, span)) = text.zip(citation.span.as_ref()) {
            context.sources.place(&mut finding, text, span);
        }
        Ok(finding)
    }

    /// Gives a new finding an identity that no other has had. It keeps it wherever it goes.
    fn named(&self, mut finding: Finding, others: &[Finding]) -> Finding {
        let assessment = finding.assessment.as_ref();
        let line =
            assessment.and_then(|assessment| assessment.trace.line.as_ref()).map_or("", |anchor| anchor.text.as_str());
        let category = assessment.map_or("", |assessment| crate::domain::Keyword::word(assessment.category));
        let taken =
            || others.iter().chain(self.known.iter().map(|known| &known.finding)).map(|other| &other.fingerprint);
        let candidate = |occurrence: usize| {
            Fingerprint::of(&[
                finding.check.as_str(),
                finding.path.as_deref().unwrap_or_default(),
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

/// A claim that repeats an earlier finding. Asking again about the same code must not wear a blocker down.
fn continued(claim: Finding, known: &Known) -> Finding {
    let earlier = &known.finding;
    let mut finding = Finding { fingerprint: earlier.fingerprint.clone(), anchor: earlier.anchor.clone(), ..claim };
    let (Some(now), Some(before)) = (&mut finding.assessment, &earlier.assessment) else { return finding };
    if earlier.status != Status::Open {
        return finding;
    }
    if now.doubt.is_some() && before.doubt.is_none() {
        return known.finding.afresh();
    }
    if !known.is_revised && before.doubt.is_none() {
        (now.category, now.severity) = (now.category.min(before.category), now.severity.min(before.severity));
    }
    if (before.proven && !known.is_revised) || (now.repro.is_none() && (before.proven || !known.is_revised)) {
        now.repro.clone_from(&before.repro);
    }
    finding
}
