//! Scores a model on a repository's past bugs, by reviewing the commit that brought each one in.

use std::path::Path;
use std::time::Instant;

use super::{apply_exclusions, criteria, sources};
use crate::adversarial::{self, AdversarialInput, Options};
use crate::change::{Change, Repo, RepoAccess, Target, TempCheckout};
use crate::checks::{Catalog, Overrides};
use crate::domain::{
    BlindFinding, BlindResult, BlindReview, Depth, FileLines, Finding, LineRange, PastBug, PastBugs, Result,
    ReviewTotals,
};
use crate::evaluate::RunContext;
use crate::history;
use crate::source::SourceContext;

/// How many lines from a faulty one a finding may be, and still count as being about it.
const NEARBY_LINES: u32 = 3;

/// Finds up to `wanted` past bugs and, if there is a model, has it review their origins.
pub fn score(
    repo: &Repo,
    wanted: usize,
    home: Option<&Path>,
    overrides: &Overrides,
    run_context: &RunContext<'_>,
) -> Result<PastBugs> {
    let mut bugs = history::past_bugs(repo, wanted)?;
    if run_context.models.adversarial().is_none() || bugs.cases.is_empty() {
        return Ok(bugs);
    }
    // Only the settings: none of the repository's checks is loaded, so none of its commands can run.
    let mut catalog = Catalog::settings_only(repo.root(), home, overrides)?;
    let count = bugs.cases.len();
    let limits = &mut catalog.policy.limits;
    limits.model_requests = overrides.max_requests.unwrap_or(limits.model_requests.saturating_mul(count));
    limits.model_tokens = overrides.max_tokens.unwrap_or(limits.model_tokens.saturating_mul(count));

    let mut totals = ReviewTotals::default();
    for (index, case) in bugs.cases.iter_mut().enumerate() {
        run_context.observer.progress(index, count);
        let review = score_case(repo, case, &catalog, &RunContext { observer: &(), ..*run_context });
        totals.add(&review);
        case.review = Some(review);
    }
    run_context.observer.progress(count, count);
    bugs.totals = Some(totals);
    Ok(bugs)
}

/// Reviews one origin, and holds the findings against the faulty lines.
fn score_case(repo: &Repo, case: &PastBug, catalog: &Catalog, run_context: &RunContext<'_>) -> BlindReview {
    let (started, spent) = (Instant::now(), run_context.models.usage());
    let (findings, failure) =
        review_blind(repo, case, catalog, run_context).unwrap_or_else(|problem| (Vec::new(), Some(problem.message)));
    let findings: Vec<_> = findings.iter().filter_map(|finding| rate(finding, &case.faulty_lines)).collect();
    let result = match failure {
        Some(reason) => BlindResult::Failed { reason },
        None if findings.iter().any(|finding| finding.at_fault && finding.comment) => BlindResult::Caught,
        None if findings.iter().any(|finding| finding.at_fault) => BlindResult::Noted,
        None => BlindResult::Missed,
    };
    BlindReview {
        result,
        comments: findings.iter().filter(|finding| finding.comment).count(),
        findings,
        usage: run_context.models.usage().since(spent),
        seconds: started.elapsed().as_secs_f64(),
    }
}

/// Runs one adversarial round on an origin. Returns its findings and, if it did not finish, why.
///
/// It runs in a repository that holds only the origin and its parent, so nothing later is there to be read.
fn review_blind(
    repo: &Repo,
    case: &PastBug,
    catalog: &Catalog,
    run_context: &RunContext<'_>,
) -> Result<(Vec<Finding>, Option<String>)> {
    let original = Change::between(repo, Some(case.parent.parse()?), Target::Commit(case.origin.parse()?))?;
    let checkout = TempCheckout::of(&original, TempCheckout::folder(None)?, Path::to_path_buf)?;
    let copy = Repo::open(checkout.check_out()?, RepoAccess::default())?;
    let (base, head) = (copy.resolve("base", "the base")?, copy.resolve("HEAD", "the head")?);
    let change = apply_exclusions(Change::between(&copy, Some(base), Target::Commit(head))?, catalog);
    if case.faulty_lines.iter().all(|fault| change.excluded.iter().any(|file| file.path == fault.path)) {
        return Ok((Vec::new(), Some("`exclude` hides the faulty lines; narrow it to score this case.".into())));
    }

    let (_, redactor) = sources::run_checks(catalog, &change, run_context)?;
    let input = AdversarialInput {
        options: Options { depth: Some(Depth::Single), ..Options::default() },
        criteria: criteria::read(None, &original)?,
        ..AdversarialInput::default()
    };
    let context = SourceContext {
        models: run_context.models,
        withheld: None,
        redactor: &redactor,
        variables: run_context.shell.variables(),
        may_run_code: true,
    };
    let result = adversarial::review(&input, &change, &catalog.policy, &context, false)?.redacted(&redactor);
    let failure = result.checks.iter().find_map(|check| check.outcome.reason()).map(|reason| reason.to_string());
    for warning in &result.warnings {
        tracing::warn!("{:.7}: {warning}", case.origin);
    }
    Ok((result.findings, failure))
}

/// Says of a finding whether it is a comment, and whether it is at one of the `faulty` lines.
fn rate(finding: &Finding, faulty: &[FileLines]) -> Option<BlindFinding> {
    let assessment = finding.assessment()?;
    let is_near = |fault: &FileLines| {
        let LineRange { start, end } = fault.lines;
        let nearby = LineRange { start: start.saturating_sub(NEARBY_LINES), end: end + NEARBY_LINES };
        let others = finding.other_places().iter().map(|place| (place.path.as_str(), LineRange::single(place.line)));
        let mut places = finding.path().zip(finding.lines()).into_iter().chain(others);
        places.any(|(path, lines)| path == fault.path && lines.intersection(nearby).is_some())
    };
    Some(BlindFinding {
        path: finding.path().map(str::to_owned),
        line: finding.line(),
        category: assessment.category,
        severity: assessment.severity,
        message: finding.message.clone(),
        comment: !assessment.is_minor(),
        at_fault: faulty.iter().any(is_near),
    })
}
