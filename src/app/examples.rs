//! Runs each pattern and judgment check against its own examples.

use crate::change::{Change, Scratch};
use crate::checks::{Catalog, Check, Example, Settings, Subject};
use crate::domain::{Kind, Outcome, PullRequestInfo, Result, Trial, TrialResult};
use crate::evaluate::RunContext;
use crate::globs::PathSet;
use crate::{fix, syntax, text};

/// A judgment is asked `repeat` times about each example.
pub fn run(mut catalog: Catalog, run_context: &RunContext<'_>, repeat: usize) -> Result<Vec<Trial>> {
    let scratch = Scratch::new()?;
    let mut trials = Vec::new();
    for mut check in std::mem::take(&mut catalog.checks)
        .into_iter()
        .filter(|check| check.off.is_none() && check.kind() != Kind::Command)
    {
        let (examples, whole_text) = (check.examples(), check.text.clone());
        let paths: Vec<_> = examples.iter().map(|example| path_for(&check, example)).collect();
        let are_covered: Vec<_> = examples.iter().map(|example| is_covered(&check, example)).collect();
        let rounds = if check.kind() == Kind::Judgment { repeat } else { 1 };
        (check.namespace_paths, check.needs, check.territory) = Default::default();
        let on = check.settings.on;
        check.settings = Settings {
            paths: PathSet::default(),
            files: Vec::new(),
            with: None,
            max_lines: None,
            max_files: None,
            unless: Vec::new(),
            ..check.settings
        };
        // A commit's message and a path are held to the patterns just as a description is.
        if matches!(on, Subject::Commits | Subject::Paths) {
            check.settings.on = Subject::Body;
        }
        catalog.checks = vec![check];
        for ((example, path), is_covered) in examples.iter().zip(paths).zip(are_covered) {
            // A model that is shown the example has only to recognise it.
            catalog.checks[0].text = [&whole_text[..example.span.start], &whole_text[example.span.end..]].concat();
            let change = if on == Subject::Removed {
                scratch.change(&path, Some(&example.text), "\n")
            } else {
                scratch.change(&path, None, &example.text)
            }?;
            let (text, labels) =
                (example.text.trim().to_owned(), example.text.split([',', '\n']).map(|label| label.trim().to_owned()));
            let pull = PullRequestInfo {
                title: text.clone(),
                body: text,
                labels: labels.filter(|label| !label.is_empty()).collect(),
                ..PullRequestInfo::default()
            };
            let run_context = &RunContext { pull_request: Some(Ok(&pull)), ..*run_context };
            // A review would pass over a file outside the check's paths.
            let rounds = if is_covered { rounds } else { 0 };
            let outcomes = (0..rounds).map(|_| outcome(&catalog, &change, run_context));
            let check = &catalog.checks[0];
            trials.push(Trial {
                check: check.id.clone(),
                source: format!("{}:{}", check.file.name, example.line),
                incorrect: example.is_incorrect,
                required: catalog.policy.fail_on.blocks(check.tier),
                result: result(example, &outcomes.collect::<Result<Vec<_>>>()?),
            });
        }
    }
    Ok(trials)
}

/// Whether the check would see the path that an example gives, from the repository's root or from its own folder.
/// A bare file name may only be there for its ending, so it counts as outside only for a Correct example.
fn is_covered(check: &Check, example: &Example) -> bool {
    let Some(path) = example.path.as_ref().filter(|path| path.contains('/') || !example.is_incorrect) else {
        return true;
    };
    let path = path.trim_start_matches("./");
    check.covers(path) || check.covers(&format!("{}{path}", check.territory.root))
}

/// A pattern that finds what it should is still wrong if its fix breaks the example.
fn outcome(catalog: &Catalog, change: &Change<'_>, run_context: &RunContext<'_>) -> Result<Outcome> {
    let (mut evaluation, _) = super::sources::run_checks(catalog, change, run_context)?;
    let outcome = evaluation.checks.remove(0).outcome;
    let fault =
        |replacement: String| format!("Its fix gives {}, which does not parse.", text::code(replacement.trim()));
    Ok(fix::breaking_replacement(&catalog.checks[0], change)?.map(fault).map_or(outcome, Outcome::Error))
}

fn result(example: &Example, outcomes: &[Outcome]) -> TrialResult {
    let flagged = outcomes.iter().filter(|outcome| **outcome == Outcome::Fail).count();
    match outcomes.iter().find(|outcome| outcome.reason().is_some()) {
        Some(Outcome::Skipped(reason)) => TrialResult::Skipped { reason: reason.as_str().to_owned() },
        Some(outcome) => TrialResult::Error { reason: outcome.reason().unwrap_or_default().to_owned() },
        None if (1..outcomes.len()).contains(&flagged) => TrialResult::Flips { flagged, runs: outcomes.len() },
        None if (flagged > 0) == example.is_incorrect => TrialResult::Pass,
        None => TrialResult::Fail,
    }
}

/// A file name under which the check's patterns apply, and by which a model can tell the language.
fn path_for(check: &Check, example: &Example) -> String {
    let named = syntax::language_named(&example.language).map(syntax::extension_of);
    let rules: Vec<_> =
        check.patterns().iter().flat_map(|patterns| patterns.rules.iter().chain(&patterns.required_rules)).collect();
    let fits = |extension: &&str| {
        rules.is_empty() || rules.iter().any(|rule| syntax::extension_of(rule.language()) == *extension)
    };
    let extension = named.filter(fits).or_else(|| rules.first().map(|rule| syntax::extension_of(rule.language())));
    example.path.clone().unwrap_or_else(|| format!("src/sample.{}", extension.unwrap_or("txt")))
}
