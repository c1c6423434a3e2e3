//! Events that start no review, and so leave the gate missing or out of date.

use super::reach::{Reach, begins_review, reach};
use crate::checks::{Check, Exemption, Subject};
use crate::doctor::runs::{COMMENT_EVENTS, Event, PULL_REQUEST_EVENTS, StepRun, selects};
use crate::doctor::setup::Setup;
use crate::domain::Problem;
use crate::workflow_file::{KeyPath, Trigger};

/// The types of a pull request's event that call for a review, each with what happens without it.
const TYPES: [(&str, &str); 6] = [
    ("opened", "a new pull request gets no gate status"),
    ("synchronize", "a push to a pull request gets no gate status"),
    ("reopened", "a reopened pull request is not reviewed"),
    ("edited", "a pull request keeps its verdict after its title, description or base branch has changed"),
    ("labeled", "a check that reads labels does not see a new one"),
    ("unlabeled", "a check that reads labels does not see that one is gone"),
];
/// Likewise, the types that only the checks with some `on:` need.
const RARE_TYPES: [(Subject, &str, &str); 4] = [
    (Subject::Assignees, "assigned", "a check that reads assignees does not see a new one"),
    (Subject::Assignees, "unassigned", "a check that reads assignees does not see that one is gone"),
    (Subject::Milestone, "milestoned", "a check that reads the milestone does not see a new one"),
    (Subject::Milestone, "demilestoned", "a check that reads the milestone does not see that it is gone"),
];

/// The events, filters and conditions that keep a review from starting.
pub fn find(setup: &Setup<'_>) -> Vec<Problem> {
    let steps = setup.workflows.steps();
    let Some(first) = steps.first() else {
        return vec![Problem::new("no workflow in .github/workflows runs Tiercel", "run `tiercel init`")];
    };
    let reviews = |step: &&StepRun<'_>| begins_review(step, &steps) && pull_request_trigger(step).is_some();
    let reviewers: Vec<_> = steps.iter().filter(reviews).collect();
    let mut faults = comment_events(setup);
    let Some((main, trigger)) = reviewers.iter().find_map(|step| Some((*step, pull_request_trigger(step)?))) else {
        let is_for_more = |step: &&StepRun<'_>| step.workflow().trigger("merge_group").is_some();
        let workflow = steps.iter().find(is_for_more).unwrap_or(first).workflow();
        let help = "add the `pull_request` event to the review workflow, or run `tiercel init` to get one";
        faults.push(workflow.problem(&KeyPath::default().join("on"), "no workflow reviews pull requests", help));
        return faults;
    };
    faults.extend(pull_request_types(setup, main, trigger));
    faults.extend(merge_queue(setup, main));
    faults.extend(path_filters(&reviewers));
    faults.extend(branch_filters(setup, &reviewers));
    faults
}

/// The trigger by which a pull request starts a step's workflow.
fn pull_request_trigger<'a>(step: &StepRun<'a>) -> Option<&'a Trigger> {
    PULL_REQUEST_EVENTS.into_iter().find_map(|name| step.workflow().trigger(name))
}

/// The types that the review workflow lacks, and the conditions that skip one.
fn pull_request_types(setup: &Setup<'_>, main: &StepRun<'_>, trigger: &Trigger) -> Vec<Problem> {
    let reads_labels = setup.has_unseen_checks(main) || setup.checks_on(main).into_iter().any(reads_labels);
    let needed = TYPES.into_iter().filter(|(name, _)| reads_labels || !name.ends_with("labeled"));
    let mut needed: Vec<_> = needed.collect();
    let is_read = |subject: Subject| setup.checks_on(main).into_iter().any(|check| check.settings.on == subject);
    needed.extend(
        RARE_TYPES.into_iter().filter(|(on, ..)| is_read(*on)).map(|(_, name, consequence)| (name, consequence)),
    );
    let drafts = PULL_REQUEST_EVENTS.map(|name| Event { is_draft: true, ..Event::new(name, "synchronize") });
    let pushes = PULL_REQUEST_EVENTS.map(|name| Event::new(name, "synchronize"));
    if reach(setup, &drafts).is_skipped() && !reach(setup, &pushes).is_skipped() {
        needed.push(("ready_for_review", "a draft, which an `if` skips, gets no gate status once it is ready"));
    }

    let (mut unheard, mut skipped) = (Vec::new(), Vec::new());
    for (name, consequence) in needed {
        match reach(setup, &PULL_REQUEST_EVENTS.map(|event| Event::new(event, name))) {
            Reach::Reviewed => {}
            Reach::Unheard => unheard.push((name, consequence)),
            Reach::Skipped(workflow, at) => skipped.push((workflow, at, name, consequence)),
        }
    }
    let mut faults = Vec::new();
    if let Some((_, consequence)) = unheard.first() {
        let names: Vec<_> = unheard.iter().map(|(name, _)| *name).collect();
        let defaults = TYPES.into_iter().map(|(name, _)| name).filter(|name| trigger.has_type(name));
        let mut all = trigger.types.clone().unwrap_or_else(|| defaults.map(String::from).collect());
        all.extend(names.iter().map(|name| (*name).to_owned()));
        let message = format!("`{}` lacks `{}`, so {consequence}", trigger.event, names.join("`, `"));
        let help = format!("write `types: [{}]` under `{}:`", all.join(", "), trigger.event);
        faults.push(main.workflow().problem(&trigger.at.join("types"), message, help));
    }
    skipped.dedup_by_key(|(workflow, at, ..)| (&workflow.file.name, at.clone()));
    for (workflow, at, name, consequence) in skipped {
        let message = format!("this skips the review on `{name}`, so {consequence}");
        faults.push(workflow.problem(&at, message, "remove the condition, or let that event through"));
    }
    faults
}

/// Whether a check's result may depend on the pull request's labels.
fn reads_labels(check: &Check) -> bool {
    check.settings.on == Subject::Labels
        || check.settings.unless.iter().any(|exemption| matches!(exemption, Exemption::Label(_)))
        || check.script().is_some_and(|script| script.contains("TIERCEL_CHANGE"))
}

/// The fault of a set-up that does not review the merge queue's commits.
fn merge_queue(setup: &Setup<'_>, main: &StepRun<'_>) -> Option<Problem> {
    const WAITS: &str = "a merge queue waits for the gate for ever";
    match reach(setup, &[Event::new("merge_group", "checks_requested")]) {
        Reach::Reviewed => None,
        Reach::Unheard => {
            let message = format!("no review starts on `merge_group`, so {WAITS}");
            Some(main.workflow().problem(&KeyPath::default().join("on"), message, "add the event `merge_group`"))
        }
        Reach::Skipped(workflow, at) => {
            let help = "add `github.event_name == 'merge_group' ||` before the condition";
            Some(workflow.problem(&at, format!("this skips the review on `merge_group`, so {WAITS}"), help))
        }
    }
}

/// The filters that leave some changes without a review. Two workflows may divide the paths between them.
fn path_filters(reviewers: &[&StepRun<'_>]) -> Vec<Problem> {
    let filter_of = |step: &StepRun<'_>| {
        let trigger = pull_request_trigger(step)?;
        let takes_all = |globs: &Vec<String>| globs.last().is_some_and(|glob| glob == "**");
        let key = match (&trigger.paths, &trigger.paths_ignore) {
            (Some(globs), _) if !takes_all(globs) => "paths",
            (_, Some(globs)) if !globs.is_empty() => "paths-ignore",
            _ => return None,
        };
        Some((key, trigger.at.join(key)))
    };
    let filters: Option<Vec<_>> = reviewers.iter().map(|step| filter_of(step)).collect();
    let filters = filters.filter(|filters| filters.windows(2).all(|pair| pair[0].0 == pair[1].0)).unwrap_or_default();
    let fault = |(step, (key, at)): (&&StepRun<'_>, (&str, KeyPath))| {
        let message = format!("a pull request that `{key}` leaves out never gets the gate status, and cannot merge");
        step.workflow().problem(&at, message, format!("remove `{key}`, and give the checks `paths:` of their own"))
    };
    reviewers.iter().zip(filters).map(fault).collect()
}

/// The filters that leave out the default branch.
fn branch_filters(setup: &Setup<'_>, reviewers: &[&StepRun<'_>]) -> Vec<Problem> {
    let Some(branch) = setup.default_branch else { return Vec::new() };
    let fault = |step: &StepRun<'_>, trigger: &Trigger| {
        let key = match (&trigger.branches, &trigger.branches_ignore) {
            (Some(patterns), _) if !selects(patterns, branch) => "branches",
            (_, Some(patterns)) if selects(patterns, branch) => "branches-ignore",
            _ => return None,
        };
        let message = format!("`{key}` leaves out `{branch}`, so a change to it never gets the gate status");
        Some(step.workflow().problem(&trigger.at.join(key), message, format!("remove `{key}`, or let `{branch}` in")))
    };
    let of_pull_requests = reviewers.iter().filter_map(|step| Some(fault(step, pull_request_trigger(step)?)));
    let of_queue = reviewers.iter().filter_map(|step| Some(fault(step, step.workflow().trigger("merge_group")?)));
    // It is enough that one workflow takes the branch.
    let if_all = |faults: Option<Vec<Problem>>| faults.unwrap_or_default();
    [if_all(of_pull_requests.collect()), if_all(of_queue.collect())].concat()
}

/// The comment events that a workflow for comment commands lacks. Having no such workflow is a choice.
fn comment_events(setup: &Setup<'_>) -> Vec<Problem> {
    let steps = setup.workflows.steps();
    let listens = |step: &&StepRun<'_>| COMMENT_EVENTS.iter().any(|name| step.workflow().trigger(name).is_some());
    let Some(workflow) = steps.iter().find(listens).map(StepRun::workflow) else { return Vec::new() };
    let mut faults = Vec::new();
    for (name, place) in COMMENT_EVENTS.into_iter().zip(["the conversation", "a finding's thread"]) {
        let types = ["created", "edited", "deleted"];
        let is_unheard = |action: &'static str| matches!(reach(setup, &[Event::new(name, action)]), Reach::Unheard);
        let unheard: Vec<_> = types.iter().filter(|action| is_unheard(action)).copied().collect();
        let consequence = if unheard.contains(&"created") {
            format!("a `/tiercel` command in {place} does nothing")
        } else {
            format!("the gate stays open after a justification in {place} is taken back")
        };
        if !unheard.is_empty() {
            let at = KeyPath::default().join("on").join(name).join("types");
            let message = format!("nothing runs when a `{name}` is {}, so {consequence}", unheard.join(" or "));
            faults.push(workflow.problem(&at, message, format!("write `{name}: {{ types: [{}] }}`", types.join(", "))));
        } else if let Reach::Skipped(workflow, at) = reach(setup, &[Event::new(name, "created")]) {
            let message = format!("this skips every `{name}`, so a `/tiercel` command in {place} does nothing");
            faults.push(workflow.problem(&at, message, "remove the condition, or let that event through"));
        }
    }
    faults
}
