//! Works out what a review is made under. An earlier result is reused only where that is the same now.

use crate::app::workflow::job::Job;
use crate::app::workflow::state::drift::{has_label, part_tag};
use crate::change::Change;
use crate::checks::{Catalog, Check, Exemption, Subject};
use crate::domain::{Basis, Keyword, KindTags, PullRequestInfo, PullRequestPart, Result, Tag};
use crate::evaluate::ReuseKind;

/// As much of the basis of a review that begins now as the rules and the pull request decide.
pub fn of(catalog: &Catalog, change: &Change<'_>, pull: Option<&PullRequestInfo>) -> Basis {
    let enabled = catalog.checks.iter().filter(|check| check.off.is_none());
    let active: Vec<_> = enabled.filter_map(|check| Some((check, check_tag(check, catalog, change, pull)?))).collect();
    let kind_tag = |kind: ReuseKind| {
        let reusable = active.iter().filter(|(check, _)| kind.includes(check) && kind.is_covered_by_a_pass(check));
        let mut parts = Vec::new();
        for (check, tag) in reusable {
            parts.push(tag.0.as_str());
            // A pass that a label has excused from the check holds only while that is set.
            let is_set = |label: &String| pull.is_some_and(|pull| has_label(pull, label));
            parts.extend(excusing_labels_of(check).map(|label| if is_set(label) { "set" } else { "unset" }));
        }
        Tag::of(&parts)
    };
    let parts_read = active.iter().flat_map(|(check, _)| parts_read_by(check));
    let excusing_labels = active.iter().flat_map(|(check, _)| excusing_labels_of(check));
    Basis {
        base_branch: pull.map(|pull| pull.base_branch.clone()),
        began: jiff::Timestamp::now().as_millisecond(),
        kinds: KindTags {
            commands: kind_tag(ReuseKind::Commands),
            judgments: kind_tag(ReuseKind::Judgments),
            pull_request_rules: kind_tag(ReuseKind::PullRequestRules),
        },
        pull_request: parts_read.filter_map(|part| Some((*part, part_tag(*part, pull?)))).collect(),
        excusing_labels: excusing_labels.filter_map(|label| Some((label.clone(), has_label(pull?, label)))).collect(),
        checks: active.iter().map(|(check, tag)| (check.id.clone(), tag.clone())).collect(),
        ..Basis::default()
    }
}

/// A hash of the commands with `reuse: true` that have work, of the merge that they see, and of the job that runs them.
/// `None` where there are none, or where the workflow may give them something else after a label or an edit.
pub fn marked_commands(job: &Job, catalog: &Catalog, basis: &Basis) -> Result<Option<Tag>> {
    let marked = catalog.checks.iter().filter(|check| check.is_reusable());
    let mut parts: Vec<_> = marked.filter_map(|check| Some(basis.checks.get(&check.id)?.0.as_str())).collect();
    if parts.is_empty() || job.inputs()?.workflow_reads_metadata {
        return Ok(None);
    }
    // The jobs of a divided review have one result, and only their workflow in common.
    let is_divided = catalog.shard.is_some() || !catalog.groups.is_empty();
    let place =
        if is_divided { job.attempt.as_ref().and_then(|run| run.workflow.as_ref()) } else { Some(&job.workflow) };
    let limits = format!("{} {}", catalog.policy.limits.command_output, catalog.policy.limits.source_file);
    let merged_with = basis.merged_with.as_deref().unwrap_or_default();
    parts.extend([place.map_or("", |tag| &tag.0), merged_with, &limits, env!("CARGO_PKG_VERSION")]);
    Ok(Some(Tag::of(&parts)))
}

/// The labels that would exempt a change from a check.
fn excusing_labels_of(check: &Check) -> impl Iterator<Item = &String> {
    check.settings.unless.iter().filter_map(|exemption| match exemption {
        Exemption::Label(label) => Some(label),
        _ => None,
    })
}

/// A hash of a check's definition and of what it is given. `None` for one that has no changed file in its paths.
fn check_tag(check: &Check, catalog: &Catalog, change: &Change<'_>, pull: Option<&PullRequestInfo>) -> Option<Tag> {
    let mut files: Vec<_> = change.files.iter().collect();
    if check.is_organisation_rule() {
        files.extend(&change.excluded);
    }
    let paths: Vec<_> =
        files.into_iter().filter(|file| check.view_of(file).is_some()).map(|file| file.path.as_str()).collect();
    if paths.is_empty() {
        return None;
    }
    let file = &check.file;
    let front_matter = crate::markdown::front_matter(file).map_or("", |(_, end)| &file.text[..end]);
    let heading: Vec<_> =
        file.text.lines().take(check.text_line.saturating_sub(1)).skip(check.line.saturating_sub(1)).collect();
    let effect = if catalog.policy.fail_on.blocks(check.tier) { "blocks" } else { "advises" };
    let scope = check.settings.scope.unwrap_or(catalog.policy.scope).word();
    // A pattern is always tried again on the pull request's own data, but a command's result may be reused.
    let parts_read: String = match pull {
        Some(pull) if check.script().is_some() => {
            parts_read_by(check).iter().map(|part| part_tag(*part, pull).0).collect()
        }
        _ => String::new(),
    };
    Some(Tag::of(&[
        check.id.as_str(),
        check.tier.word(),
        effect,
        scope,
        front_matter,
        &heading.join("\n"),
        // A Windows runner checks an organisation's rules out with its own line ends.
        &check.text.trim().replace("\r\n", "\n"),
        &paths.join("\0"),
        &parts_read,
    ]))
}

/// The parts of a pull request that a check's outcome may depend on.
fn parts_read_by(check: &Check) -> &'static [PullRequestPart] {
    use PullRequestPart::{Assignees, Body, Labels, Milestone, Title};
    match check.settings.on {
        Subject::Title => &[Title],
        Subject::Body => &[Body],
        Subject::Labels => &[Labels],
        Subject::Assignees => &[Assignees],
        Subject::Milestone => &[Milestone],
        _ if check.script().is_some_and(|script| script.contains("TIERCEL_CHANGE")) => &[Title, Body, Labels],
        _ => &[],
    }
}
