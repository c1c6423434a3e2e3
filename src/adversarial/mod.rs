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

use std::collections::BTreeMap;

use crate::change::Change;
use crate::checks::Policy;
use crate::domain::{
    AdversarialState, BlockingRule, CheckResult, Coverage, Depth, Finding, Fingerprint, Kind, Outcome, Result,
    SkipReason, Stage, Status, Transcript,
};
use crate::evaluate::RepoTools;
use crate::model::NO_MODEL;
use crate::redact::Redactor;
use crate::source::{AdversarialHistory, SourceContext, SourceResult};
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

#[derive(Default)]
pub struct AdversarialInput {
    pub options: Options,
    pub cadence: Cadence,
    pub history: AdversarialHistory,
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
    source_context: &'a SourceContext<'a>,
    redactor: &'a Redactor,
    library: &'a RepoTools<'a>,
    sources: Sources<'a>,
}

enum Move {
    Skip(SkipReason),
    /// The reviewer's last word stands.
    Carry,
    Round,
    Refuse(Stage, String),
}

/// What the adversarial review hands on besides its findings.
pub struct AdversarialOutput {
    pub state: AdversarialState,
    /// The record of the round, if the reviewer was asked.
    pub transcript: Option<Transcript>,
}

/// Reviews the change, or carries over the last review of it. With `is_stopped`, `--fail-fast` has met a blocker, and
/// no round starts.
pub fn review(
    brief: &AdversarialInput,
    change: &Change<'_>,
    policy: &Policy,
    source_context: &SourceContext<'_>,
    is_stopped: bool,
) -> Result<SourceResult<AdversarialOutput>> {
    let redactor = source_context.redactor;
    let library = &RepoTools::new(change, redactor, policy.limits.source_file);
    let sources = Sources::new(change, library, redactor, policy.limits.source_file);
    let context =
        Context { brief, change, digest: change.digest()?, policy, source_context, redactor, library, sources };
    let mut state = brief.history.state.clone();
    let next = context.next_move(&mut state, is_stopped)?;

    let mut warnings = Vec::new();
    let mut transcript = None;
    let (stage, findings, shortfall) = match next {
        Move::Skip(reason) => (Stage::Skipped, Vec::new(), Some(Outcome::Skipped(reason))),
        Move::Refuse(stage, reason) => (stage, Vec::new(), Some(Outcome::Error(reason))),
        Move::Carry => (Stage::Reviewed, carry::standing(&context)?, None),
        Move::Round => {
            match round::run(&context, &mut state, transcript.insert(Transcript::default()), &mut warnings)? {
                (findings, None) => (Stage::Reviewed, findings, None),
                (findings, Some(reason)) => (Stage::Failed, findings, Some(Outcome::Error(reason))),
            }
        }
    };
    state.stage = stage;
    state.rounds_left = policy.adversarial.max_rounds.saturating_sub(state.memory.spent);
    state.memory.change = Some(context.digest.clone());
    context.conclude(AdversarialOutput { state, transcript }, findings, shortfall, warnings)
}

impl Context<'_> {
    /// Also brings `state` up to date with what people have decided since.
    fn next_move(&self, state: &mut AdversarialState, is_stopped: bool) -> Result<Move> {
        let AdversarialInput { history, cadence, options, .. } = self.brief;
        let policy = &self.policy.adversarial;
        let is_same = *cadence == Cadence::Never || state.memory.change.as_ref() == Some(&self.digest);
        let any_open = history.findings.iter().any(|finding| finding.status == Status::Open);
        let overridden = history.overridden && (is_same || *cadence != Cadence::EachRun);
        let ended = history.last_override.clone().filter(|_| !is_same);
        let extended = history.extensions > std::mem::replace(&mut state.memory.extensions, history.extensions);
        if !any_open || extended || ended.is_some() {
            state.memory.spent = 0;
        }
        state.overrides.extend(ended);
        (state.thresholds, state.withdrawn) = (policy.thresholds, Vec::new());

        let size = depth::measure(self.change, self.policy.limits.source_file)?;
        if *cadence != Cadence::Never {
            // Shrinking a change must not be a way round its open findings.
            let least = if any_open { state.depth.max(Depth::Single) } else { Depth::Skipped };
            let by_risk = || depth::by_risk(self.change, size, policy).max(least);
            state.depth = if size.files == 0 { Depth::Skipped } else { options.depth.unwrap_or_else(by_risk) };
        }
        let is_seen = state.memory.reviewed.as_ref() == Some(&self.digest);
        let has_news =
            state.memory.heard != self.dialogue() || (any_open && (extended || *cadence == Cadence::EachRun));
        let is_capped = state.depth == Depth::Full && state.memory.spent >= policy.max_rounds;
        let capped = || {
            let rounds = text::count(policy.max_rounds as usize, "round");
            Move::Refuse(
                Stage::Capped,
                format!("Not reviewed: {rounds} have not converged. Accept that, override, or continue."),
            )
        };
        let failed = |reason: &str| Move::Refuse(Stage::Failed, reason.into());

        Ok(match state.depth {
            _ if *cadence == Cadence::Vouched => Move::Skip(SkipReason::AlreadyPassed),
            Depth::Skipped => Move::Skip(SkipReason::Other(depth::skip_reason(size))),
            _ if overridden || *cadence == Cadence::Never => match state.stage {
                Stage::Reviewed if is_same => Move::Carry,
                Stage::Capped if is_same => capped(),
                _ if overridden => failed("Not reviewed: an override has ended the loop."),
                _ => failed("The pull request's adversarial review did not finish."),
            },
            depth if is_seen && (depth == Depth::Single || is_capped || !has_news) => Move::Carry,
            _ if is_capped => capped(),
            _ if self.source_context.models.adversarial().is_none() => failed(NO_MODEL),
            _ if is_stopped => failed("Not run after an earlier blocker (--fail-fast)."),
            _ => self.source_context.withheld.map_or(Move::Round, failed),
        })
    }

    fn dialogue(&self) -> Option<Fingerprint> {
        let remarks: Vec<_> = self.brief.history.remarks.iter().map(|remark| remark.text.as_str()).collect();
        (!remarks.is_empty()).then(|| Fingerprint::of(&remarks))
    }

    /// Gives the review its outcome. `shortfall` is that of a head which has not been reviewed in full.
    fn conclude(
        &self,
        output: AdversarialOutput,
        mut findings: Vec<Finding>,
        shortfall: Option<Outcome>,
        warnings: Vec<String>,
    ) -> Result<SourceResult<AdversarialOutput>> {
        let is_unfinished = matches!(output.state.stage, Stage::Failed | Stage::Capped);
        let coverage = if is_unfinished { Coverage::Partial } else { Coverage::Full };
        findings.sort_by_key(|finding| finding.assessment().map(|of| (of.category, of.doubt.is_some(), of.severity)));
        let mut hunks = BTreeMap::new();
        for path in findings.iter().filter_map(Finding::path) {
            if let Some(text) = self.sources.text(path)? {
                hunks.insert(path.to_owned(), text.shown_lines());
            }
        }
        let blocks = BlockingRule::for_every_tier(output.state.thresholds).any_blocks(&findings);
        let outcome = shortfall.unwrap_or(if blocks { Outcome::Fail } else { Outcome::Pass });
        let check = CheckResult::built_in(AdversarialState::check(), Kind::Adversarial, outcome, coverage);
        Ok(SourceResult { checks: vec![check], findings, hunks, warnings, notices: Vec::new(), state: output })
    }
}
