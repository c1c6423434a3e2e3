//! Evaluates a pull request's head as far as its policy permits.

use super::fetched::Fetched;
use super::request::EvaluationRequest;
use super::reuse::EarlierResults;
use super::{result_files, stand_in};
use crate::adversarial::{AdversarialInput, Options, RoundTrigger};
use crate::app::workflow::commands::{CommandProcessor, ledger_with_decisions};
use crate::app::workflow::policy::review::{CommandBan, Commands, EvaluationPolicy};
use crate::app::workflow::state::{ReviewRun, load, stored};
use crate::change::Base;
use crate::domain::{Evaluation, Kind, Result};
use crate::github::conversation::Conversation;
use crate::github::pulls::{self, Role};
use crate::source::AdversarialHistory;

/// The start of each reason for skipping a fork's commands.
const FORK_COMMANDS: &str =
    "A fork's commands do not run in a job that can write. They come from its own `pull_request` run";

/// Why checks on the title, description or labels were not evaluated.
const UNREADABLE: &str = "The pull request could not be read; give the job `pull-requests: read`.";

/// Fetches the run's head and its base. A job that runs no commands needs no checkout.
pub fn fetch_pull_request(run: &ReviewRun<'_>, policy: &EvaluationPolicy) -> Result<Fetched> {
    let ReviewRun { job, pull, .. } = run;
    job.inputs()?;
    let repo = if policy.commands == Commands::Run { job.open_checkout() } else { job.open_or_make_checkout() };
    let base = Base::Branch { name: &pull.base_branch, earlier: Some(pull.base) };
    let fetched = Fetched::new(job, repo?, pull.head, base)?;
    // Nothing is committed to a fork, and no token is spent on an address that its author chose.
    if pull.from_fork {
        return Ok(fetched);
    }
    fetched.require_added_rules(job)?;
    fetched.look_under_findings_commits()
}

/// Evaluates the run's head.
pub fn evaluate_pull_request(
    run: &ReviewRun<'_>,
    conversation: &Conversation,
    fetched: &Fetched,
    policy: EvaluationPolicy,
) -> Result<Evaluation> {
    let request = build_request(run, conversation, fetched, policy)?;
    let has_fork_results = request.fork_results.is_some() || (run.pull.from_fork && request.command_ban.is_some());
    let forks_basis = request.fork_results.as_ref().and_then(|results| results.basis.clone());
    let mut evaluation = request.evaluate(run.job)?;
    if let Some(theirs) = &forks_basis {
        stand_in::require_inputs_of_fork(&evaluation, theirs)?;
    }
    if let Some(name) = &run.job.ended_workflow {
        stand_in::require_inputs_of_workflows(&evaluation, fetched, Some(name))?;
    } else if run.is_only_review()? {
        stand_in::require_inputs_of_workflows(&evaluation, fetched, None)?;
    }
    let has_command_result =
        evaluation.checks.iter().any(|check| check.kind == Kind::Command && check.outcome.reason().is_none());
    if has_fork_results && has_command_result {
        let notice = "The results of command checks come from the pull request's own run, which its author controls.";
        evaluation.notices.push(notice.into());
    }
    Ok(evaluation)
}

/// Gathers what the policy lets the evaluation use.
fn build_request<'a>(
    run: &ReviewRun<'_>,
    conversation: &Conversation,
    fetched: &'a Fetched,
    policy: EvaluationPolicy,
) -> Result<EvaluationRequest<'a>> {
    let ReviewRun { job, pull, .. } = run;
    let mut request = EvaluationRequest::new(fetched, run.stamp.subject.clone());
    if policy.model_needs_writer && !fetched.settings.models.is_empty() {
        request.is_unapproved_outsider = CommandProcessor::new(job, Vec::new()).role_of(&pull.author)? < Role::Writer;
    }
    request.adversarial = adversarial_input(run, conversation, fetched, &policy)?;
    (request.ledger, _) = ledger_with_decisions(job, conversation, fetched.reviewed)?;
    request.pull_request = Some(if run.can_read_conversation { Ok(conversation.info()) } else { Err(UNREADABLE) });
    match policy.commands {
        Commands::Run => {}
        Commands::Banned(ban) => request.command_ban = Some(explain(ban)),
        Commands::FromForkResults => add_fork_results(&mut request, run, conversation),
    }
    request.is_finished_later = policy.is_finished_later;
    request.reuse = policy.reuse;
    if !request.reuse.is_empty() && run.can_read_conversation && conversation.pull.head == pull.head {
        // A token that cannot read the gate can reuse no pass.
        let gate_log = load::gate_log(job, pull.head, &run.stamp.subject).unwrap_or_default();
        request.earlier_commands = gate_log.marked_commands().cloned();
        request.earlier = EarlierResults::of(job, conversation, &gate_log)?;
    }
    Ok(request)
}

/// Bans commands, and adds the results of the fork's own run in their place if those can be used.
fn add_fork_results(request: &mut EvaluationRequest<'_>, run: &ReviewRun<'_>, conversation: &Conversation) {
    match result_files::of_fork(run.job, run.pull.head, &run.stamp.subject, &conversation.info()) {
        Ok(results) => {
            request.fork_results = Some(results);
            let ban = format!("{FORK_COMMANDS}, which has left none for this check as it is now; re-run that.");
            request.command_ban = Some(ban);
        }
        Err(problem) => request.command_ban = Some(format!("{FORK_COMMANDS}, whose result cannot be used: {problem}.")),
    }
}

/// The reason that a command check gives when it has neither run nor got a result from elsewhere.
fn explain(ban: CommandBan) -> String {
    match ban {
        CommandBan::UntrustedCode => format!("{FORK_COMMANDS}, which has left no result."),
        CommandBan::HeadNotCheckedOut => {
            "The head is not checked out in a job that a comment starts; re-run the pull request's own job, or push."
                .into()
        }
        CommandBan::OnlyBaseCheckedOut => "The head is not checked out on `pull_request_target`, so no command runs; \
            review on `pull_request`, as own-toolchain.yml does."
            .into(),
        CommandBan::MergedIntoOldBase => "This run's checkout is a merge into the pull request's earlier base; \
            re-run its latest run, or close and reopen it."
            .into(),
    }
}

/// What the adversarial reviewer is told of the pull request. `None` where there is to be no adversarial review.
fn adversarial_input(
    run: &ReviewRun<'_>,
    conversation: &Conversation,
    fetched: &Fetched,
    policy: &EvaluationPolicy,
) -> Result<Option<AdversarialInput>> {
    let job = run.job;
    let stored = stored::ledger(conversation)?.unwrap_or_default();
    let options = match (fetched.settings.adversarial, &stored.adversarial) {
        (Some(options), _) => options,
        (None, Some(earlier)) if policy.continues_adversarial => {
            Options { depth: (earlier.iteration > 0).then_some(earlier.depth), prove: false }
        }
        (None, _) => return Ok(None),
    };
    let (ledger, decisions) = ledger_with_decisions(job, conversation, fetched.reviewed)?;
    let history = AdversarialHistory { last_override: stored.overridden, ..ledger.history(&decisions) };

    let mut criteria =
        vec![("The pull request".to_owned(), format!("{}\n\n{}", conversation.title, conversation.body))];
    let issues = pulls::linked_issues(&job.client, conversation.pull.number);
    for issue in job.best_effort("read the linked issues", "issues: read", issues).unwrap_or_default() {
        criteria.push(("A linked issue".into(), format!("{}\n\n{}", issue.title, issue.body)));
    }
    Ok(Some(AdversarialInput {
        options,
        round_trigger: RoundTrigger::EachHead,
        history,
        criteria,
        ..AdversarialInput::default()
    }))
}
