//! Decides whether a run starts a new round of the adversarial review.

use super::{AdversarialInput, Context, RoundTrigger, depth};
use crate::checks::ChangeSize;
use crate::domain::{AdversarialState, Depth, ErrorReason, Result, SkipReason, Stage, Status};
use crate::model::Model;
use crate::text;

/// What a run does about the adversarial review.
pub(super) enum NextStep<'a> {
    Skip(SkipReason),
    /// No round runs; the previous round's findings are kept.
    KeepPrevious,
    RunRound(&'a Model),
    /// A round is needed and cannot run, which is an error with this reason.
    Refuse(Stage, ErrorReason),
}

/// How this run stands to the last one.
struct Situation {
    /// Whether the change is the one that the last run had.
    is_same_change: bool,
    has_open_findings: bool,
    /// Whether someone has asked for more rounds since.
    is_extended: bool,
}

/// Brings `state` up to date with the change and with what people have decided since, and picks the next step.
pub(super) fn decide<'a>(context: &Context<'a>, state: &mut AdversarialState) -> Result<NextStep<'a>> {
    let AdversarialInput { history, round_trigger, .. } = context.input;
    let situation = Situation {
        is_same_change: *round_trigger == RoundTrigger::Never || state.memory.change.as_ref() == Some(&context.digest),
        has_open_findings: history.findings.iter().any(|finding| finding.status == Status::Open),
        is_extended: history.extensions > state.memory.extensions,
    };
    let size = depth::measure(context.change, context.policy.limits.source_file)?;
    update_state(context, &situation, size, state);

    if *round_trigger == RoundTrigger::AlreadyPassed {
        return Ok(NextStep::Skip(SkipReason::AlreadyPassed));
    }
    if state.depth == Depth::Skipped {
        return Ok(NextStep::Skip(SkipReason::Other(depth::skip_reason(size))));
    }
    let is_overridden = history.overridden && (situation.is_same_change || *round_trigger != RoundTrigger::EachRun);
    if is_overridden || *round_trigger == RoundTrigger::Never {
        return Ok(match state.stage {
            Stage::Reviewed if situation.is_same_change => NextStep::KeepPrevious,
            Stage::Capped if situation.is_same_change => capped(context),
            _ if is_overridden => failed("Not reviewed: an override has ended the loop."),
            _ => failed("The pull request's adversarial review did not finish."),
        });
    }
    Ok(round_if_due(context, &situation, state))
}

/// Records new overrides and extensions, restarts the count of rounds where the loop has ended, and sets the depth.
fn update_state(context: &Context<'_>, situation: &Situation, size: ChangeSize, state: &mut AdversarialState) {
    let AdversarialInput { history, round_trigger, options, .. } = context.input;
    let policy = &context.policy.adversarial;
    state.memory.extensions = history.extensions;
    state.thresholds = policy.thresholds;
    state.withdrawn = Vec::new();
    if !situation.is_same_change {
        state.refuted = Vec::new();
    }
    if !situation.has_open_findings || situation.is_extended {
        state.memory.spent = 0;
    }
    if let Some(ended) = &history.last_override
        && !situation.is_same_change
    {
        state.overrides.push(ended.clone());
        state.memory.spent = 0;
    }
    if *round_trigger != RoundTrigger::Never {
        // Shrinking a change must not be a way round its open findings.
        let least = if situation.has_open_findings { state.depth.max(Depth::Single) } else { Depth::Skipped };
        let by_risk = || depth::by_risk(context.change, size, policy).max(least);
        state.depth = if size.files == 0 { Depth::Skipped } else { options.depth.unwrap_or_else(by_risk) };
    }
}

/// A round, unless the reviewer has seen all that there is to see, or cannot be asked.
fn round_if_due<'a>(context: &Context<'a>, situation: &Situation, state: &AdversarialState) -> NextStep<'a> {
    let is_reviewed = state.memory.reviewed.as_ref() == Some(&context.digest);
    let is_asked_again = situation.is_extended || context.input.round_trigger == RoundTrigger::EachRun;
    let has_news = state.memory.heard != context.remarks_hash() || (situation.has_open_findings && is_asked_again);
    let is_capped = state.depth == Depth::Full && state.memory.spent >= context.policy.adversarial.max_rounds;
    if is_reviewed && (state.depth == Depth::Single || is_capped || !has_news) {
        return NextStep::KeepPrevious;
    }
    if is_capped {
        return capped(context);
    }
    let Some(model) = context.source_context.models.adversarial() else { return failed(ErrorReason::NoModel) };
    if context.is_stopped {
        return failed("Not run after an earlier blocker (--fail-fast).");
    }
    context.source_context.withheld.map_or(NextStep::RunRound(model), failed)
}

/// The refusal when the loop has used up its rounds.
fn capped<'a>(context: &Context<'_>) -> NextStep<'a> {
    let rounds = text::count(context.policy.adversarial.max_rounds as usize, "round");
    let reason = format!("Not reviewed: {rounds} have not converged. Accept that, override, or continue.");
    NextStep::Refuse(Stage::Capped, reason.into())
}

/// A refusal for any other reason.
fn failed<'a>(reason: impl Into<ErrorReason>) -> NextStep<'a> {
    NextStep::Refuse(Stage::Failed, reason.into())
}
