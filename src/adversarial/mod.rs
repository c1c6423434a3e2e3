//! A reviewer whose job is to break the change. Earlier findings are an input; the ledger says when it is over.

mod ask;
mod carry;
mod cite;
mod code;
mod depth;
mod earlier;
mod prompt;
mod proof;
mod recognise;
mod reply;
mod round;

use crate::change::Change;
use crate::checks::Policy;
use crate::domain::{
    Approval, CheckResult, Coverage, Depth, Evaluation, Finding, Fingerprint, Hunt, Kind, Outcome, Remark, Result,
    Stage, Status, Tier, Transcript,
};
use crate::evaluate::{Redactor, RepoTools, RunContext, VOUCHED};
use crate::model::NO_MODEL;
use crate::text;
use cite::Sources;

/// What a person has asked for.
#[derive(Clone, Copy, Default)]
pub struct Options {
    pub depth: Option<Depth>,
    /// Whether reproduction scripts may run.
    pub prove: bool,
}

/// When a round starts.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Cadence {
    /// While findings are open, also on code that the reviewer has seen.
    EachRun,
    /// For new code, or a new answer.
    #[default]
    EachHead,
    /// What the pull request came to stands, as in a merge queue.
    Never,
    /// Nothing is known of the pull request but that it passed.
    Vouched,
}

/// What the ledger knows.
#[derive(Default)]
pub struct History {
    pub hunt: Hunt,
    pub findings: Vec<Finding>,
    pub remarks: Vec<Remark>,
    /// How often someone has asked to go on.
    pub extensions: usize,
    /// The override of the last review, whichever head that was of.
    pub last_override: Option<Approval>,
    /// Whether an override names the head under review. Locally it names a result.
    pub overridden: bool,
}

#[derive(Default)]
pub struct AdversarialInput {
    pub options: Options,
    pub cadence: Cadence,
    pub history: History,
    /// What the change is meant to do: a label and a text for each source.
    pub criteria: Vec<(String, String)>,
}

/// What every step of a review draws on.
struct Context<'a> {
    brief: &'a AdversarialInput,
    change: &'a Change<'a>,
    /// The hash of its content.
    digest: Fingerprint,
    policy: &'a Policy,
    means: &'a RunContext<'a>,
    redactor: &'a Redactor,
    library: &'a RepoTools<'a>,
    sources: Sources<'a>,
}

enum Move {
    Skip(String),
    /// The reviewer's last word stands.
    Carry,
    Round,
    Refuse(Stage, String),
}

/// Adds the review to `evaluation`. Returns the transcript, if the reviewer was asked.
pub fn review(
    brief: &AdversarialInput,
    change: &Change<'_>,
    policy: &Policy,
    means: &RunContext<'_>,
    redactor: &Redactor,
    evaluation: &mut Evaluation,
) -> Result<Option<Transcript>> {
    let library = &RepoTools::new(change, redactor, policy.limits.source_file);
    let sources = Sources::new(change, library, redactor, policy.limits.source_file);
    let context = Context { brief, change, digest: change.digest()?, policy, means, redactor, library, sources };
    let mut hunt = brief.history.hunt.clone();
    let next = context.next_move(&mut hunt, evaluation)?;

    let mut transcript = None;
    let (stage, findings, shortfall) = match next {
        Move::Skip(reason) => (Stage::Skipped, Vec::new(), Some(Outcome::Skipped(reason))),
        Move::Refuse(stage, reason) => (stage, Vec::new(), Some(Outcome::Error(reason))),
        Move::Carry => (Stage::Reviewed, carry::standing(&context)?, None),
        Move::Round => {
            match round::run(&context, &mut hunt, transcript.insert(Transcript::default()), &mut evaluation.warnings)? {
                (findings, None) => (Stage::Reviewed, findings, None),
                (findings, Some(reason)) => {
                    (Stage::Failed, findings, Some(Outcome::Error(redactor.mask(&reason).into_owned())))
                }
            }
        }
    };
    hunt.stage = stage;
    hunt.rounds_left = policy.adversarial.max_rounds.saturating_sub(hunt.memory.spent);
    hunt.memory.change = Some(context.digest.clone());
    context.conclude(hunt, findings, shortfall, evaluation)?;
    Ok(transcript)
}

impl Context<'_> {
    /// Also brings `hunt` up to date with what people have decided since.
    fn next_move(&self, hunt: &mut Hunt, evaluation: &Evaluation) -> Result<Move> {
        let AdversarialInput { history, cadence, options, .. } = self.brief;
        let policy = &self.policy.adversarial;
        let is_same = *cadence == Cadence::Never || hunt.memory.change.as_ref() == Some(&self.digest);
        let any_open = history.findings.iter().any(|finding| finding.status == Status::Open);
        let overridden = history.overridden && (is_same || *cadence != Cadence::EachRun);
        let ended = history.last_override.clone().filter(|_| !is_same);
        let extended = history.extensions > std::mem::replace(&mut hunt.memory.extensions, history.extensions);
        if !any_open || extended || ended.is_some() {
            hunt.memory.spent = 0;
        }
        hunt.overrides.extend(ended);
        (hunt.thresholds, hunt.withdrawn) = (policy.thresholds, Vec::new());

        let size = depth::measure(self.change, self.policy.limits.source_file)?;
        if *cadence != Cadence::Never {
            // Shrinking a change must not be a way round its open findings.
            let least = if any_open { hunt.depth.max(Depth::Single) } else { Depth::Skipped };
            let by_risk = || depth::by_risk(self.change, size, policy).max(least);
            hunt.depth = if size.files == 0 { Depth::Skipped } else { options.depth.unwrap_or_else(by_risk) };
        }
        let is_seen = hunt.memory.reviewed.as_ref() == Some(&self.digest);
        let has_news = hunt.memory.heard != self.dialogue() || (any_open && (extended || *cadence == Cadence::EachRun));
        let is_capped = hunt.depth == Depth::Full && hunt.memory.spent >= policy.max_rounds;
        let capped = || {
            let rounds = text::count(policy.max_rounds as usize, "round");
            Move::Refuse(
                Stage::Capped,
                format!("Not reviewed: {rounds} have not converged. Accept that, override, or continue."),
            )
        };
        let failed = |reason: &str| Move::Refuse(Stage::Failed, reason.into());
        let is_blocked = || {
            evaluation
                .checks
                .iter()
                .any(|check| check.outcome == Outcome::Fail && evaluation.fail_on.blocks(check.tier))
        };

        Ok(match hunt.depth {
            _ if *cadence == Cadence::Vouched => Move::Skip(VOUCHED.into()),
            Depth::Skipped => Move::Skip(depth::skip_reason(size)),
            _ if overridden || *cadence == Cadence::Never => match hunt.stage {
                Stage::Reviewed if is_same => Move::Carry,
                Stage::Capped if is_same => capped(),
                _ if overridden => failed("Not reviewed: an override has ended the loop."),
                _ => failed("The pull request's adversarial review did not finish."),
            },
            depth if is_seen && (depth == Depth::Single || is_capped || !has_news) => Move::Carry,
            _ if is_capped => capped(),
            _ if self.means.models.adversarial().is_none() => failed(NO_MODEL),
            _ if self.means.fail_fast && is_blocked() => failed("Not run after an earlier blocker (--fail-fast)."),
            _ => self.means.withheld.map_or(Move::Round, failed),
        })
    }

    fn dialogue(&self) -> Option<Fingerprint> {
        let remarks: Vec<_> = self.brief.history.remarks.iter().map(|remark| remark.text.as_str()).collect();
        (!remarks.is_empty()).then(|| Fingerprint::of(&remarks))
    }

    /// `shortfall` is the outcome of a head that has not been reviewed in full.
    fn conclude(
        &self,
        hunt: Hunt,
        mut findings: Vec<Finding>,
        shortfall: Option<Outcome>,
        evaluation: &mut Evaluation,
    ) -> Result<()> {
        let coverage =
            if matches!(hunt.stage, Stage::Failed | Stage::Capped) { Coverage::Partial } else { Coverage::Full };
        findings.sort_by_key(|finding| {
            finding.assessment.as_ref().map(|of| (of.category, of.doubt.is_some(), of.severity))
        });
        for path in findings.iter().filter_map(|finding| finding.path.as_ref()) {
            evaluation.hunks.extend(self.sources.text(path)?.map(|text| (path.clone(), text.shown_lines())));
        }
        let all = || findings.iter().filter_map(|finding| finding.assessment.as_ref());
        let blocks = all().any(|one| hunt.thresholds.are_met(one, all()));
        let outcome = shortfall.unwrap_or(if blocks { Outcome::Fail } else { Outcome::Pass });
        evaluation.findings.extend(findings);
        let check = CheckResult {
            left_to: None,
            id: Hunt::check(),
            tier: Tier::Gate,
            kind: Kind::Adversarial,
            outcome,
            coverage,
            description: String::new(),
            source: "built in".into(),
        };
        evaluation.add_gate_check(check);
        (evaluation.adversarial, evaluation.usage) = (Some(hunt), self.means.models.usage());
        Ok(())
    }
}
