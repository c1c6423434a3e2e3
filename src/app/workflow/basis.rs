//! What a review is made under. An earlier result is used only where that is the same now.

use super::{Inputs, Job, cannot_read};
use crate::change::Change;
use crate::checks::{Catalog, Check, Exemption, Subject, may_hold_rules};
use crate::domain::{
    Basis, Evaluation, Keyword, KindTags, MadeUnder, Problem, PullRequestInfo, PullRequestPart, Result, ReviewInputs,
    Tag,
};
use crate::evaluate::ReuseKind;
use crate::github::pulls;

pub(super) fn of_inputs(Inputs { overrides, adversarial, .. }: &Inputs) -> ReviewInputs {
    // Each job has a workspace of its own.
    let mut folders: Vec<_> = overrides.rules.iter().filter_map(|folder| folder.file_name()?.to_str()).collect();
    folders.sort_unstable();
    ReviewInputs {
        tier: overrides.ceiling,
        fail_on: overrides.fail_on,
        rules: (!overrides.rules.is_empty()).then(|| Tag::of(&folders)),
        adversarial: adversarial.is_some(),
        prove: adversarial.is_some_and(|options| options.prove),
    }
}

pub(super) fn of(catalog: &Catalog, change: &Change<'_>, inputs: &Inputs, pull: Option<&PullRequestInfo>) -> Basis {
    let checks = catalog.checks.iter().filter(|check| check.off.is_none());
    let at_work: Vec<_> = checks.filter_map(|check| Some((check, of_check(check, catalog, change, pull)?))).collect();
    let of_kind = |kind: ReuseKind| {
        // A pass never stands in for a check that it may have been excused from.
        let lent = at_work.iter().filter(|(check, _)| kind.takes_in(check) && check.settings.unless.is_empty());
        Tag::of(&lent.map(|(_, tag)| tag.0.as_str()).collect::<Vec<_>>())
    };
    let parts_read = at_work.iter().flat_map(|(check, _)| parts_read_by(check));
    let exemptions = at_work.iter().flat_map(|(check, _)| &check.settings.unless);
    let excusing = exemptions.filter_map(|exemption| match exemption {
        Exemption::Label(label) => Some(label),
        _ => None,
    });
    Basis {
        inputs: of_inputs(inputs),
        base_branch: pull.map(|pull| pull.base_branch.clone()),
        merged_with: None,
        began: jiff::Timestamp::now().as_millisecond(),
        kinds: KindTags {
            commands: of_kind(ReuseKind::Commands),
            judgments: of_kind(ReuseKind::Judgments),
            pull_request_rules: of_kind(ReuseKind::RulesAboutThePullRequest),
        },
        pull_request: parts_read.filter_map(|part| Some((*part, of_part(*part, pull?)))).collect(),
        excusing_labels: excusing.filter_map(|label| Some((label.clone(), has_label(pull?, label)))).collect(),
        checks: at_work.iter().map(|(check, tag)| (check.id.clone(), tag.clone())).collect(),
    }
}

/// None for a check that has no changed file in its paths.
fn of_check(check: &Check, catalog: &Catalog, change: &Change<'_>, pull: Option<&PullRequestInfo>) -> Option<Tag> {
    let visible = change.files.iter().chain(change.excluded.iter().filter(|_| check.is_pinned()));
    let paths: Vec<_> = visible.filter(|file| check.view_of(file).is_some()).map(|file| file.path.as_str()).collect();
    paths.first()?;
    let file = &check.file;
    let front_matter = crate::markdown::front_matter(file).map_or("", |(_, end)| &file.text[..end]);
    let heading: Vec<_> =
        file.text.lines().take(check.text_line.saturating_sub(1)).skip(check.line.saturating_sub(1)).collect();
    let weight = if catalog.policy.fail_on.blocks(check.tier) { "blocks" } else { "advises" };
    let scope = check.settings.scope.unwrap_or(catalog.policy.scope).word();
    let (heading, paths) = (heading.join("\n"), paths.join("\0"));
    // A pattern is always tried again on the pull request's own data, but a command's result may be lent.
    let read = parts_read_by(check).iter().filter(|_| check.script().is_some());
    let read: String = read.filter_map(|part| Some(of_part(*part, pull?).0)).collect();
    Some(Tag::of(&[
        check.id.as_str(),
        check.tier.word(),
        weight,
        scope,
        front_matter,
        &heading,
        check.text.trim(),
        &paths,
        &read,
    ]))
}

fn parts_read_by(check: &Check) -> &'static [PullRequestPart] {
    use PullRequestPart::{Body, Labels, Title};
    match check.settings.on {
        Subject::Title => &[Title],
        Subject::Body => &[Body],
        Subject::Labels => &[Labels],
        _ if check.script().is_some_and(|script| script.contains("TIERCEL_CHANGE")) => &[Title, Body, Labels],
        _ => &[],
    }
}

fn has_label(pull: &PullRequestInfo, name: &str) -> bool {
    pull.labels.iter().any(|label| label.eq_ignore_ascii_case(name))
}

fn of_part(part: PullRequestPart, pull: &PullRequestInfo) -> Tag {
    match part {
        PullRequestPart::Title => Tag::of(&[&pull.title]),
        PullRequestPart::Body => Tag::of(&[&pull.body]),
        PullRequestPart::Labels => Tag::of(&pull.labels.iter().map(String::as_str).collect::<Vec<_>>()),
    }
}

/// What is no longer as a review saw it.
pub(super) enum Drift {
    Nothing,
    In(&'static str),
    /// The base branch has moved further than can be followed.
    Unknown,
}

pub(super) fn drift(job: &Job, then: &MadeUnder, pull: &PullRequestInfo) -> Result<Drift> {
    if let Some((part, _)) = then.pull_request.iter().find(|(part, tag)| **tag != of_part(**part, pull)) {
        return Ok(Drift::In(match part {
            PullRequestPart::Title => "the pull request's title",
            PullRequestPart::Body => "the pull request's description",
            PullRequestPart::Labels => "the pull request's labels",
        }));
    }
    if then.excusing_labels.iter().any(|(label, was_set)| has_label(pull, label) != *was_set) {
        return Ok(Drift::In("the pull request's labels"));
    }
    let Some(commit) = &then.rules_from else { return Ok(Drift::Nothing) };
    let changed = pulls::changed_since(&job.client, commit, &pull.base_branch).map_err(cannot_read)?;
    Ok(match () {
        () if changed.paths.iter().any(|path| may_hold_rules(path)) => Drift::In("the base branch's rules"),
        () if changed.is_whole => Drift::Nothing,
        () => Drift::Unknown,
    })
}

/// Refuses another job's results if they were made for another base branch.
pub(super) fn require_same_base(results: &Evaluation, pull: &PullRequestInfo) -> Result<()> {
    match results.basis.as_ref().and_then(|basis| basis.base_branch.as_ref()) {
        Some(then) if *then != pull.base_branch => Err(outdated("the pull request's base branch")),
        _ => Ok(()),
    }
}

/// Refuses to finish a fork's review with less of what decides whether it blocks.
pub(super) fn require_same_inputs(results: &Evaluation, own: &ReviewInputs) -> Result<()> {
    let Some(Basis { inputs: theirs, .. }) = &results.basis else { return Ok(()) };
    let lacked = match () {
        () if !own.include(&ReviewInputs { rules: theirs.rules.clone(), ..own.clone() }) => "rules",
        () if !own.include(&ReviewInputs { fail_on: theirs.fail_on.or(own.fail_on), ..own.clone() }) => "fail-on",
        () => return Ok(()),
    };
    Err(Problem::new(
        format!("the pull request's own run has the input `{lacked}`, and the job that finishes it has less"),
        "give both the same, then re-run the pull request's run",
    ))
}

/// Also if the pull request or the rules are no longer as that job saw them.
pub(super) fn require_current(job: &Job, results: &Evaluation, pull: &PullRequestInfo) -> Result<()> {
    require_same_base(results, pull)?;
    match results.made_under().map(|then| drift(job, &then, pull)).transpose()? {
        Some(Drift::In(part)) => Err(outdated(part)),
        _ => Ok(()),
    }
}

fn outdated(part: &str) -> Problem {
    Problem::new(format!("the results were made before a change to {part}"), "re-run all of the workflow's jobs")
}
