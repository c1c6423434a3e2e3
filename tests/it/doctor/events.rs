//! Events, filters, conditions and concurrency groups that leave the gate waiting, and the path for forks.

use super::{Patient, example, path_of};
use crate::support::{command, pattern};

const TYPES: &str = "    types: [opened, synchronize, reopened, edited, labeled, unlabeled]\n";

#[test]
fn each_missing_type_is_named_with_the_line_to_write() {
    let patient = Patient::with("review");
    for name in ["opened", "synchronize", "reopened", "edited"] {
        let types = TYPES.replacen(&format!("{name}, "), "", 1);
        patient
            .edit("review", TYPES, &types)
            .has_fault(&[&format!("`pull_request` lacks `{name}`, so"), "    types: ["]);
    }
    patient.edit("review", TYPES, "").has_fault(&["write `types: [opened, synchronize, reopened, edited]`"]);
    patient.edit("review", "  merge_group:\n", "").has_fault(&["merge queue waits", "add the event `merge_group`"]);
}

#[test]
fn label_events_are_needed_once_a_check_reads_labels() {
    let patient = Patient::with("review");
    let without = || patient.edit("review", ", labeled, unlabeled", "");
    without().is_healthy();
    for settings in ["on: labels", "unless: label:chore"] {
        without().checks(&pattern("hold", settings, "regex", "hold")).has_fault(&["lacks `labeled`, `unlabeled`"]);
    }
    without().config("tiercel: { github: { rules: [acme/rules@v1] } }").has_fault(&["lacks `labeled`"]);
}

#[test]
fn checks_on_assignees_and_the_milestone_need_their_events() {
    let patient = Patient::with("review");
    patient.checks(&pattern("a", "on: assignees", "regex", "x")).has_fault(&["lacks `assigned`, `unassigned`"]);
    patient.checks(&pattern("a", "on: milestone", "regex", "x")).has_fault(&["lacks `milestoned`, `demilestoned`"]);
}

#[test]
fn a_filter_is_a_fault_where_it_leaves_a_change_to_the_default_branch_out() {
    let patient = Patient::with("review");
    let filtered = |filter: &str| patient.edit("review", TYPES, &format!("{TYPES}    {filter}\n"));
    for filter in ["paths: [src/**]", "paths-ignore: ['**.md']", "branches: [master]", "branches-ignore: ['ma*']"] {
        filtered(filter).has_fault(&["never gets the gate status", filter]);
    }
    for filter in
        ["paths: ['**']", "branches: [main, 'release/**']", "branches: ['**', '!gh-pages']", "branches-ignore: [x]"]
    {
        filtered(filter).is_healthy();
    }
    patient.project.git(&["update-ref", "refs/remotes/origin/develop", "HEAD"]);
    patient.project.git(&["symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/develop"]);
    filtered("branches: [main]").has_fault(&["leaves out `develop`"]);
}

#[test]
fn a_condition_is_a_fault_only_where_it_surely_skips_a_review() {
    let patient = Patient::with("review");
    let shipped = "github.event.pull_request.state != 'closed'";
    let only_if = |condition: &str| patient.edit("review", shipped, condition);
    let faults = [
        ("github.event_name == 'pull_request'", "on `merge_group`"),
        ("${{ github.event.action != 'edited' }}", "on `edited`"),
        ("github.actor != 'dependabot[bot]'", "Dependabot's pull request"),
        ("github.event.pull_request.head.repo.fork != true", "a fork's pull request"),
        ("github.event.merge_group || github.event.pull_request.head.repo.full_name == github.repository", "a fork's"),
        ("${{ !github.event.pull_request.draft }}", "lacks `ready_for_review`"),
    ];
    for (condition, fault) in faults {
        only_if(condition).has_fault(&[fault]);
    }
    only_if("false").has_faults(2, &["if: false"]);
    let harmless = [
        "github.repository == 'acme/app'",
        "vars.REVIEW != 'off' && fromJSON(vars.X)[0].y",
        "${{ !contains(github.event.pull_request.labels.*.name, 'wip') }}",
        "github.event.action != 'closed'",
        "github.event.action != 'edited' || github.event.changes.base",
    ];
    for condition in harmless {
        only_if(condition).is_healthy();
    }
    only_if("github.event.pull_request.draft == false").edit("review", "unlabeled]", "unlabeled, ready_for_review]");
    patient.is_healthy();

    let split = Patient::with("own-toolchain");
    split.edit("own-toolchain", &format!("if: {shipped}"), "if: github.event.pull_request");
    split.has_fault(&["on `merge_group`", "if: github.event.pull_request"]);
}

#[test]
fn a_workflow_for_comments_needs_both_events_and_all_their_types() {
    let patient = Patient::with("review");
    let in_thread = "  pull_request_review_comment:\n    types: [created, edited, deleted]\n";
    patient.edit("commands", in_thread, "").has_fault(&["command in a finding's thread does nothing"]);
    patient.edit("commands", ", edited, deleted]", "]").has_fault(&["edited or deleted", "types: [created]"]);
    patient.edit("commands", "    if: ", "    if: github.event.issue.pull_request && 1 # ").has_fault(&["skips every"]);
    patient.edit("commands", "    types: [created, edited, deleted]\n", "").is_healthy();
}

#[test]
fn a_group_that_two_heads_share_is_named_with_the_line_to_write() {
    let patient = Patient::with("review");
    let review = example("review");
    let good = review.lines().find(|line| line.contains("tiercel-review-")).unwrap().trim();
    let shared = [
        "tiercel-review-${{ github.event.pull_request.number || github.sha }}",
        "${{ github.workflow }}-${{ github.ref }}",
        "${{ format('{0}-x', github.head_ref || github.run_id) }}",
        "reviews",
    ];
    for group in shared {
        patient.edit("review", good, group).has_fault(&["old head cancels", &format!("write `group: {good}`")]);
    }
    for group in ["${{ github.sha }}", "${{ github.run_id }}", "${{ vars.GROUP }}"] {
        patient.edit("review", good, group).is_healthy();
    }
    patient.edit("review", good, "reviews").edit("review", "cancel-in-progress: true", "").is_healthy();
    let target = Patient::with_only(&["pull-request-target"]);
    target.edit("pull-request-target", good, "${{ github.sha }}").has_fault(&["old head cancels"]);
}

#[test]
fn forks_need_a_workflow_that_follows_the_review_by_its_real_name() {
    let patient = Patient::with("review");
    patient.remove("forks").has_fault(&["no workflow finishes it", "review.yml:", "pull_request:"]);
    patient.edit("review", "name: Tiercel\n", "name: Review\n").has_fault(&["add `Review`", "workflows: [Tiercel,"]);
    patient.edit("review", "name: Tiercel\n", "").has_fault(&["add `.github/workflows/review.yml`"]);
    patient.edit("commands", "name: Tiercel commands", "name: Bot").has_fault(&["add `Bot`", "a fork's thread"]);
    patient.edit("forks", ", completed]", "]").has_fault(&["lacks the type `completed`"]);
    patient.edit("forks", "full_name != github", "full_name == github").has_fault(&["skips a fork's run"]);
    patient.edit("forks", "[Tiercel, Tiercel commands]", "['Tiercel*']").is_healthy();
    let filtered = |filter: &str| patient.edit("forks", "    types:", &format!("    {filter}\n    types:"));
    for filter in ["branches: [main]", "branches: ['*']", "branches-ignore: ['dependabot/**']"] {
        filtered(filter).has_fault(&["the fork's own branch", filter]);
    }
    for filter in ["branches: ['**']", "branches-ignore: ['gh-readonly-queue/**']"] {
        filtered(filter).is_healthy();
    }
    let on_main = "head_branch == 'main' &&";
    patient.edit("forks", "conclusion != 'skipped' &&", on_main).has_fault(&["skips a fork's run"]);

    patient.remove("forks").write(&path_of("review"), example("pull-request-target"));
    patient
        .checks(&command("clean", "", "git diff --check"))
        .has_fault(&["`checks#clean` blocks", "pull_request_target:"]);
}
