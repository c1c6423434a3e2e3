//! A reviewer whose job is to break the change. Earlier findings are an input; the ledger says when it is over.

mod ask;
mod candidate;
mod code_hash;
mod depth;
mod finding;
mod matching;
mod next_step;
mod places;
mod prompt;
mod proof;
mod relocate;
mod review;
mod round;
mod second_look;
mod triage;
mod update;

use std::collections::BTreeMap;

use crate::agent::RepoTools;
use crate::agent::citation::CitationChecker;
use crate::change::Change;
use crate::checks::Policy;
use crate::domain::{
    AdversarialState, Assessment, BlockingRule, CheckResult, Coverage, Depth, Finding, Fingerprint, Kind, Outcome,
    Result, Stage, Transcript,
};
use crate::redact::Redactor;
use crate::source::{AdversarialHistory, SourceContext, SourceResult};
use crate::text;
use next_step::NextStep;

/// The characters that are kept of each text from the reviewer.
const MAX_TEXT_LENGTH: usize = 1000;

/// What a person has asked for.
#[derive(Clone, Copy, Default)]
pub struct Options {
    /// The depth to review at, whatever the change's risk.
    pub depth: Option<Depth>,
    /// Whether reproduction scripts may run.
    pub prove: bool,
}

/// When a new round starts.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum RoundTrigger {
    /// On every run while findings are open, also on code that the reviewer has seen.
    EachRun,
    /// For new code, or a new remark from a person.
    #[default]
    EachHead,
    /// Never: the pull request's last result is kept, as in a merge queue.
    Never,
    /// Never: nothing is known of the pull request but that it passed.
    AlreadyPassed,
}

/// What the adversarial review is given besides the change.
#[derive(Default)]
pub struct AdversarialInput {
    pub options: Options,
    pub round_trigger: RoundTrigger,
    pub history: AdversarialHistory,
    /// What the change is meant to do: a label and a text for each source.
    pub criteria: Vec<(String, String)>,
    /// Whether the job of every group is asked for it, so that one of them will do.
    pub is_asked_of_every_group: bool,
}

/// What the adversarial review hands on besides its findings.
pub struct AdversarialOutput {
    pub state: AdversarialState,
    /// The record of the round, if the reviewer was asked.
    pub transcript: Option<Transcript>,
}

/// What every step of a review draws on.
struct Context<'a> {
    input: &'a AdversarialInput,
    change: &'a Change<'a>,
    /// The hash of the change's content.
    digest: Fingerprint,
    policy: &'a Policy,
    source_context: &'a SourceContext<'a>,
    redactor: &'a Redactor,
    citations: CitationChecker<'a>,
    tools: RepoTools<'a>,
    /// Whether `--fail-fast` has met a blocker, so that no round starts.
    is_stopped: bool,
}

/// Reviews the change, or carries over the last review of it. With `is_stopped`, `--fail-fast` has met a blocker, and
/// no round starts.
pub fn review(
    input: &AdversarialInput,
    change: &Change<'_>,
    policy: &Policy,
    source_context: &SourceContext<'_>,
    is_stopped: bool,
) -> Result<SourceResult<AdversarialOutput>> {
    let redactor = source_context.redactor;
    let citations = CitationChecker::new(change, redactor, policy.limits.source_file);
    let tools = RepoTools::new(change, redactor, policy.limits.source_file);
    let digest = change.digest()?;
    let context = Context { input, change, digest, policy, source_context, redactor, citations, tools, is_stopped };
    let mut state = input.history.state.clone();

    let mut findings = Vec::new();
    let mut warnings = Vec::new();
    let mut transcript = None;
    let (stage, unreviewed) = match next_step::decide(&context, &mut state)? {
        NextStep::Skip(reason) => (Stage::Skipped, Some(Outcome::Skipped(reason))),
        NextStep::Refuse(stage, reason) => (stage, Some(Outcome::Error(reason))),
        NextStep::KeepPrevious => {
            findings = relocate::standing(&context)?;
            (Stage::Reviewed, None)
        }
        NextStep::RunRound(model) => {
            let round = round::run(&context, model, &mut state)?;
            findings = round.findings;
            warnings = round.warnings;
            transcript = Some(round.transcript);
            match round.failure {
                None => (Stage::Reviewed, None),
                Some(reason) => (Stage::Failed, Some(Outcome::error(reason))),
            }
        }
    };
    state.stage = stage;
    state.rounds_left = policy.adversarial.max_rounds.saturating_sub(state.memory.spent);
    state.memory.change = Some(context.digest.clone());
    context.result(AdversarialOutput { state, transcript }, findings, unreviewed, warnings)
}

impl Context<'_> {
    /// A hash of what people have said to the reviewer, if they have said anything.
    fn remarks_hash(&self) -> Option<Fingerprint> {
        let remarks: Vec<_> = self.input.history.remarks.iter().map(|remark| remark.text.as_str()).collect();
        (!remarks.is_empty()).then(|| Fingerprint::of(&remarks))
    }

    /// A text from the reviewer as it is stored: masked, trimmed and shortened.
    fn redact(&self, text: &str) -> String {
        text::clip(self.redactor.mask(text).trim(), MAX_TEXT_LENGTH).into_owned()
    }

    /// Gives the review its outcome. `unreviewed` is that of a head which has not been reviewed in full.
    fn result(
        &self,
        output: AdversarialOutput,
        mut findings: Vec<Finding>,
        unreviewed: Option<Outcome>,
        warnings: Vec<String>,
    ) -> Result<SourceResult<AdversarialOutput>> {
        let is_unfinished = matches!(output.state.stage, Stage::Failed | Stage::Capped);
        let coverage = if is_unfinished { Coverage::Partial } else { Coverage::Full };
        findings.sort_by_key(|finding| finding.assessment().map(Assessment::rank));
        let mut hunks = BTreeMap::new();
        for path in findings.iter().filter_map(Finding::path) {
            if let Some(text) = self.citations.text(path)? {
                hunks.insert(path.to_owned(), text.shown_lines());
            }
        }
        let blocks = BlockingRule::for_every_tier(output.state.thresholds).any_blocks(&findings);
        let outcome = unreviewed.unwrap_or(if blocks { Outcome::Fail } else { Outcome::Pass });
        let check = CheckResult::built_in(AdversarialState::check(), Kind::Adversarial, outcome, coverage);
        Ok(SourceResult { checks: vec![check], findings, hunks, warnings, notices: Vec::new(), state: output })
    }
}
