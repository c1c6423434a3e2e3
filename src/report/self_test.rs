//! `tiercel test`, `tiercel eval` and `--estimate`, for a person.

use super::escape::log_line;
use super::style::{BOLD, DIM, GREEN, RED, YELLOW};
use crate::domain::{ExampleResult, ExampleTest, Limits, Score, Scores};
use crate::evaluate::Estimate;
use crate::text::count;

/// What `tiercel test` prints: a line for each example, and how many passed.
pub fn examples(tests: &[ExampleTest]) -> String {
    if tests.is_empty() {
        return "No check has examples. Put them under `### Correct` and `### Incorrect`.\n".into();
    }
    let line = |test: &ExampleTest| {
        let kind = if test.incorrect { "Incorrect" } else { "Correct" };
        let (style, label, detail) = match &test.result {
            ExampleResult::Pass => (GREEN, "ok", format!("{kind} example")),
            ExampleResult::Fail if test.incorrect => (RED, "FAILED", "did not flag this Incorrect example".into()),
            ExampleResult::Fail => (RED, "FAILED", "flagged this Correct example".into()),
            ExampleResult::Flaky { flagged, runs } => {
                (RED, "FLIPS", format!("flagged this {kind} example in {flagged} of {runs} runs"))
            }
            ExampleResult::Skipped { reason } => (YELLOW, "not run", reason.clone()),
            ExampleResult::Error { reason } => (RED, "error", reason.clone()),
        };
        format!(
            "{style}{label:<7}{style:#} {} {DIM}{}{DIM:#}  {}\n",
            log_line(test.check.as_str()),
            log_line(&test.source),
            log_line(&detail)
        )
    };
    let passed = tests.iter().filter(|test| test.result == ExampleResult::Pass).count();
    format!(
        "{}\n{BOLD}{passed} of {} passed{BOLD:#}\n",
        tests.iter().map(line).collect::<String>(),
        count(tests.len(), "example")
    )
}

/// What `tiercel eval` prints: the scores with and without verification, side by side.
pub fn scores(scores: &Scores) -> String {
    let percent = |share: Option<f64>| share.map_or_else(|| "-".into(), |share| format!("{:.0}%", share * 100.0));
    let row = |label: &str, cell: &dyn Fn(&Score) -> String| {
        format!("{label:<16}{:>12}{:>12}\n", cell(&scores.unverified), cell(&scores.verified))
    };
    let mut parts: Vec<_> = scores
        .not_evaluated
        .iter()
        .map(|case| format!("{YELLOW}not evaluated{YELLOW:#}: {}\n", log_line(case)))
        .collect();
    parts.extend([
        format!("\n{BOLD}{:<16}{:>12}{:>12}{BOLD:#}\n", count(scores.cases, "case"), "unverified", "verified"),
        row("precision", &|score| percent(score.precision)),
        row("recall", &|score| percent(score.recall)),
        row("found", &|score| score.true_positives.to_string()),
        row("false findings", &|score| score.false_positives.to_string()),
        row("missed", &|score| score.false_negatives.to_string()),
        row("no verdict", &|score| score.errors.to_string()),
        row("requests", &|score| score.usage.model_requests.to_string()),
        row("input tokens", &|score| score.usage.input_tokens.to_string()),
        row("output tokens", &|score| score.usage.output_tokens.to_string()),
        row("seconds", &|score| format!("{:.1}", score.seconds)),
    ]);
    parts.concat()
}

/// What `--estimate` prints: the cost of a review, against its budget.
pub fn estimate(estimate: &Estimate, limits: &Limits) -> String {
    let fits = estimate.requests <= limits.model_requests && estimate.input_tokens <= limits.model_tokens;
    format!(
        "{BOLD}{} and about {}{BOLD:#}; {} more answered from the cache.\n\
         That is {} the budget of {} and {}. Lookups, second opinions and replies come on top.\n",
        count(estimate.requests, "model request"),
        count(estimate.input_tokens, "input token"),
        estimate.cached,
        if fits { "within" } else { "over" },
        count(limits.model_requests, "request"),
        count(limits.model_tokens, "token"),
    )
}
