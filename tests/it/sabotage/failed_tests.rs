//! A failed test is a finding of its own, known by its name.

use serde_json::Value;

use super::cases::{Mode, Trial, assert_none, names};
use super::programs::StandIn;
use super::tool::{Tool, Variant, borrowed};
use crate::support::{Pull, Run, World, filler};

/// The summary and the threads, as they are read: without hidden comments or Markdown's escapes.
fn shown_on(pull: &Pull) -> String {
    let summaries = pull.summaries().into_iter().map(|comment| comment.body);
    let bodies: Vec<_> = summaries.chain(pull.threads().into_iter().map(|thread| thread.body)).collect();
    regex::Regex::new(r"(?s)<!--.*?-->|\\").unwrap().replace_all(&bodies.join("\n"), "").into_owned()
}

pub fn are_shown(tool: &Tool) {
    let (tests, noise) = (tool.tests.as_ref().unwrap(), filler("other output,", 5000));
    let surroundings = [("alone", "", ""), ("after 5,000 lines", &noise, ""), ("before 5,000 lines", "", &noise)];
    let mut failures = Vec::new();
    for settings in ["", "scope: new"] {
        for (surrounding, before, after) in surroundings {
            let world = World::with(&borrowed(&tool.tree(Variant::Base, settings)));
            let pull = world.open_pr(&borrowed(&tool.tree(Variant::NewError, settings)));
            let stand_in = StandIn::install(tool, &world.clone);
            for variant in [Variant::Base, Variant::NewError] {
                let mut recording = stand_in.recording(variant);
                for text in [&mut recording.stdout, &mut recording.stderr].into_iter().filter(|text| !text.is_empty()) {
                    *text = format!("{before}{text}{after}");
                }
                stand_in.replace(variant, &recording);
            }

            let job = pull.step().env(&[("PATH", &stand_in.path)]).run().run;
            let (shown, log) = (shown_on(&pull), job.stdout + &job.stderr);
            let mut faults = Vec::new();
            for (place, text) in [("the pull request", &shown), ("the log", &log)] {
                let missing = [tests.broken, tests.assertion].into_iter().filter(|part| !text.contains(part));
                faults.extend(missing.map(|part| format!("{place} lacks {part:?}")));
            }
            if pull.gate() != "failure" {
                faults.push(format!("the gate is {}", pull.gate_text()));
            }
            if !faults.is_empty() {
                let start: String = shown.lines().take(40).map(|line| format!("  | {line}\n")).collect();
                failures.push(format!(
                    "--- {}, {settings:?}, {surrounding}: {}\n{start}",
                    tool.name,
                    faults.join("; ")
                ));
            }
        }
    }
    assert_none(&failures);
}

/// Reviews the new error with no scope, so that three tests fail. Returns the finding of each, the broken one's last.
#[track_caller]
fn three_failures(trial: &Trial) -> (Run, [Value; 3]) {
    let (run, tests) = (trial.review(&[]), trial.tool.tests.as_ref().unwrap());
    let (all, open) = ([tests.old[0], tests.old[1], tests.broken], run.findings("open"));
    let findings = all.map(|name| {
        let is_its_own = |finding: &&Value| all.iter().all(|other| names(finding, other) == (*other == name));
        let finding = open.iter().find(is_its_own).cloned();
        finding.unwrap_or_else(|| panic!("{}", trial.describe(&format!("{name:?} should have its own finding"), &run)))
    });
    assert!(open.len() == 3, "{}", trial.describe("three failed tests should be three findings", &run));
    (run, findings)
}

/// The second run has other addresses, timings and temporary paths.
pub fn keep_their_ids(tool: &Tool) {
    let (trial, _) = Trial::replayed(tool, Mode::Justified);
    let identity = |finding: Value| (finding["id"].clone(), finding["fingerprint"].clone());
    let (_, first) = three_failures(trial.commit(Variant::NewError));
    let (run, second) = three_failures(&trial);
    let is_same = first.map(identity) == second.map(identity) && run.findings("fixed").is_empty();
    assert!(is_same, "{}", trial.describe("a second run should give the same findings", &run));
}

pub fn are_waived_alone(tool: &Tool) {
    let (trial, _) = Trial::replayed(tool, Mode::Justified);
    let (_, findings) = three_failures(trial.commit(Variant::NewError));
    for (index, finding) in findings.iter().enumerate() {
        trial.justify(finding);
        let (run, rest) = (trial.review(&[]), &findings[index + 1..]);
        let open = run.findings("open");
        let is_open = |finding: &Value| open.iter().any(|other| other["id"] == finding["id"]);
        let is_right = open.len() == rest.len() && rest.iter().all(is_open) && run.code == i32::from(!rest.is_empty());
        assert!(is_right, "{}", trial.describe(&format!("only {} of 3 should be waived", index + 1), &run));
    }
}
