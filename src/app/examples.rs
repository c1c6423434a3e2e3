//! Runs each pattern and judgment check against its own examples.

use crate::change::{Change, ScratchRepo};
use crate::checks::{Catalog, Check, Example, Settings, Subject, with_number};
use crate::domain::{Coverage, ExampleResult, ExampleTest, Kind, Outcome, PullRequestInfo, Result};
use crate::evaluate::RunContext;
use crate::globs::PathSet;
use crate::{fix, syntax, text};

/// Tries every example of every enabled check but commands. A judgment is asked `repeat` times about each.
pub fn run(mut catalog: Catalog, run_context: &RunContext<'_>, repeat: usize) -> Result<Vec<ExampleTest>> {
    let scratch = ScratchRepo::new()?;
    let mut trials = Vec::new();
    for check in std::mem::take(&mut catalog.checks) {
        if check.off.is_none() && check.kind() != Kind::Command {
            let runs = if check.kind() == Kind::Judgment { repeat } else { 1 };
            trials.extend(try_check(check, runs, &mut catalog, &scratch, run_context)?);
        }
    }
    Ok(trials)
}

/// Tries each of one check's examples `runs` times, with that check alone in `catalog`.
fn try_check(
    check: Check,
    runs: usize,
    catalog: &mut Catalog,
    scratch: &ScratchRepo,
    run_context: &RunContext<'_>,
) -> Result<Vec<ExampleTest>> {
    let examples = check.examples();
    // A review would pass over a file outside the check's paths.
    let runs_for = |example: &Example| if check.covers_example(example) { runs } else { 0 };
    let cases: Vec<_> =
        examples.iter().map(|example| (example, path_for(&check, example), runs_for(example))).collect();
    let whole_text = check.text.clone();
    let reads_removed_lines = check.settings.on == Subject::Removed;
    let takes_number = check.requires_number();
    catalog.checks = vec![without_conditions(check)];

    let mut trials = Vec::new();
    for (example, path, runs) in cases {
        // The example is cut from the rule, since a model that is shown it has only to recognise it.
        catalog.checks[0].text = [&whole_text[..example.span.start], &whole_text[example.span.end..]].concat();
        let text = if takes_number { with_number(&example.text, 1) } else { example.text.clone() };
        let change = if reads_removed_lines {
            scratch.change(&path, Some(&text), "\n")?
        } else {
            scratch.change(&path, None, &text)?
        };
        let pull = as_pull_request(&text);
        let run_context = &RunContext { pull_request: Some(Ok(&pull)), ..*run_context };
        let outcomes = (0..runs).map(|_| run_once(catalog, &change, run_context)).collect::<Result<Vec<_>>>()?;
        let check = &catalog.checks[0];
        trials.push(ExampleTest {
            check: check.id.clone(),
            source: format!("{}:{}", check.file.name, example.line),
            incorrect: example.is_incorrect,
            required: catalog.policy.fail_on.blocks(check.tier),
            result: trial_result(example, &outcomes),
        });
    }
    Ok(trials)
}

/// The check without whatever could keep it from running on an example: paths, needs, size limits and exemptions.
fn without_conditions(mut check: Check) -> Check {
    check.namespace_paths = Default::default();
    check.needs = Default::default();
    check.path_scope = Default::default();
    check.settings = Settings {
        paths: PathSet::default(),
        files: Vec::new(),
        with: None,
        max_lines: None,
        max_files: None,
        max_commits: None,
        unless: Vec::new(),
        ..check.settings
    };
    check.take_any_number();
    // A commit's message and a path are held to the patterns just as a description is.
    if matches!(check.settings.on, Subject::Commits | Subject::Paths) {
        check.settings.on = Subject::Body;
    }
    check
}

/// A pull request that has the example as each of the parts that a rule can read.
fn as_pull_request(example: &str) -> PullRequestInfo {
    let text = example.trim();
    let items = || text.split([',', '\n']).map(str::trim).filter(|item| !item.is_empty()).map(str::to_owned).collect();
    PullRequestInfo {
        title: text.to_owned(),
        body: text.to_owned(),
        labels: items(),
        assignees: items(),
        milestone: Some(text.to_owned()),
        ..PullRequestInfo::default()
    }
}

/// Runs the catalog's one check. A pattern that finds what it should is still wrong if its fix breaks the example.
fn run_once(catalog: &Catalog, change: &Change<'_>, run_context: &RunContext<'_>) -> Result<Outcome> {
    let (mut evaluation, _) = super::sources::run_checks(catalog, change, run_context)?;
    let result = evaluation.checks.remove(0);
    // An example that `### When` does not match is one that a review would let through.
    let is_passed_over = catalog.checks[0].condition.is_some()
        && matches!(result.outcome, Outcome::Skipped(_))
        && result.coverage == Coverage::Full;
    let outcome = if is_passed_over { Outcome::Pass } else { result.outcome };
    let fault =
        |replacement: String| format!("Its fix gives {}, which does not parse.", text::code(replacement.trim()));
    Ok(fix::breaking_replacement(&catalog.checks[0], change)?.map(fault).map_or(outcome, Outcome::error))
}

/// Compares the outcomes of an example's runs with what the example expects.
fn trial_result(example: &Example, outcomes: &[Outcome]) -> ExampleResult {
    let flagged = outcomes.iter().filter(|outcome| **outcome == Outcome::Fail).count();
    match outcomes.iter().find(|outcome| outcome.reason().is_some()) {
        Some(Outcome::Skipped(reason)) => ExampleResult::Skipped { reason: reason.as_str().to_owned() },
        Some(outcome) => ExampleResult::Error { reason: outcome.reason().unwrap_or_default().to_owned() },
        None if (1..outcomes.len()).contains(&flagged) => ExampleResult::Flaky { flagged, runs: outcomes.len() },
        None if (flagged > 0) == example.is_incorrect => ExampleResult::Pass,
        None => ExampleResult::Fail,
    }
}

/// A file name under which the check's patterns apply, and by which a model can tell the language.
fn path_for(check: &Check, example: &Example) -> String {
    let named = syntax::language_named(&example.language).map(syntax::extension_of);
    let patterns = check.patterns().into_iter().chain(check.condition.as_deref());
    let rules: Vec<_> = patterns.flat_map(|patterns| patterns.rules.iter().chain(&patterns.required_rules)).collect();
    let fits = |extension: &&str| {
        rules.is_empty() || rules.iter().any(|rule| syntax::extension_of(rule.language()) == *extension)
    };
    let extension = named.filter(fits).or_else(|| rules.first().map(|rule| syntax::extension_of(rule.language())));
    example.path.clone().unwrap_or_else(|| format!("src/sample.{}", extension.unwrap_or("txt")))
}
