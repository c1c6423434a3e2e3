//! The report for a person at a terminal. What blocks comes last, where the eye lands.

use std::collections::BTreeMap;

use super::escape::{log, log_line};
use super::style::{BOLD, DIM, GREEN, RED, YELLOW};
use super::{adversarial, headline, snippet, wording};
use crate::domain::{CheckResult, Coverage, Outcome, Report, ReportedFinding, Status, Tier, Verdict};
use crate::ledger::Ledger;
use crate::text::{self, count};

/// The most findings that are shown of one check, and the most closed ones of each kind.
const MAX_SHOWN: usize = 20;

/// The whole report. The lines of `footer` follow the verdict.
pub fn render(report: &Report, ledger: &Ledger, footer: &[String]) -> String {
    let mut parts = vec![notices_and_warnings(report, ledger), closed(report), not_run(report)];
    let (minor, mut advisories): (Vec<_>, Vec<_>) = report.advisories().partition(|finding| finding.is_minor());
    parts.push(minor_findings(&minor));
    advisories.sort_by_key(|finding| std::cmp::Reverse(finding.tier));
    for findings in [advisories, report.blockers().collect()] {
        for same_check in findings.chunk_by(|one, other| one.check == other.check) {
            parts.extend(findings_of_check(report, same_check));
        }
    }
    parts.push(adversarial::terminal(ledger));
    parts.push(Tier::ALL.into_iter().filter_map(|tier| tier_counts(report, tier)).collect::<Vec<_>>().join("\n"));
    parts.push(verdict_and_footer(report, ledger, footer));
    parts.retain(|part| !part.is_empty());
    parts.join("\n\n") + "\n"
}

/// A line for each notice, each approval that has lapsed and each warning.
fn notices_and_warnings(report: &Report, ledger: &Ledger) -> String {
    let line = |kind: &str, text: &str| format!("{YELLOW}{kind}{YELLOW:#}: {}", log_line(text));
    let mut lines: Vec<_> = report.notices.iter().map(|notice| line("notice", notice)).collect();
    lines.extend(ledger.lapses.iter().map(|lapse| line("notice", &wording::lapse(lapse))));
    lines.extend(report.warnings.iter().map(|warning| line("warning", warning)));
    lines.join("\n")
}

/// A line for each nit and latent hazard.
fn minor_findings(findings: &[&ReportedFinding]) -> String {
    let line = |finding: &&ReportedFinding| {
        let id = finding.id.map(|id| id.to_string());
        let rerating = finding.assessment().and_then(wording::second_look);
        let places = wording::other_places(finding, str::to_owned);
        let words = [id, finding.location_label(), Some(text::collapse_whitespace(&finding.message)), places, rerating];
        format!("{DIM}minor:{DIM:#} {}", log_line(&words.into_iter().flatten().collect::<Vec<_>>().join(" ")))
    };
    text::first_lines(findings.iter().map(line).collect(), MAX_SHOWN)
}

/// The first findings of one check, and a count of the rest. Its rule is explained once, with the first.
fn findings_of_check(report: &Report, findings: &[&ReportedFinding]) -> Vec<String> {
    let mut parts = Vec::new();
    for (index, finding) in findings.iter().take(MAX_SHOWN).enumerate() {
        let check = if index == 0 { report.check(&finding.check) } else { None };
        parts.push(snippet::render(check, finding));
    }
    if let Some(hidden) = findings.get(MAX_SHOWN) {
        let more = findings.len() - MAX_SHOWN;
        let check = log_line(hidden.check.as_str());
        parts.push(format!("{DIM}… and {more} more from {check}; `--format json` lists them all{DIM:#}"));
    }
    parts
}

/// The headline, and below it what was spent on models and the lines of `footer`.
fn verdict_and_footer(report: &Report, ledger: &Ledger, footer: &[String]) -> String {
    let (style, sign) = match report.verdict {
        Verdict::Pass => (GREEN, '✓'),
        Verdict::Blocked => (RED, '✗'),
        Verdict::Error => (RED, '!'),
    };
    let usage = wording::usage(report.usage);
    let footer: String = usage.iter().chain(footer).map(|line| format!("\n  {DIM}{}{DIM:#}", log_line(line))).collect();
    format!("{style}{sign} {}{style:#}{footer}", log_line(&headline(ledger)))
}

/// Findings that are not open: justified, or gone since the last run.
fn closed(report: &Report) -> String {
    let (justified, gone): (Vec<_>, Vec<_>) = report
        .findings
        .iter()
        .filter(|finding| finding.resolution.is_some())
        .partition(|finding| finding.status == Status::Justified);
    let mut lines = Vec::new();
    for findings in [gone, justified] {
        lines.extend(findings.iter().take(MAX_SHOWN).map(|finding| closed_finding(report, finding)));
        if findings.len() > MAX_SHOWN {
            lines.push(format!("{DIM}… and {} more{DIM:#}", findings.len() - MAX_SHOWN));
        }
    }
    lines.join("\n")
}

/// How one finding was closed, with a note where a pull request would not honour its `tiercel-ignore` comment.
fn closed_finding(report: &Report, finding: &ReportedFinding) -> String {
    let place = finding.location_label().map(|place| format!(" {place}")).unwrap_or_default();
    let how = match &finding.resolution {
        Some(resolution) if finding.status != Status::Fixed => wording::resolution(resolution),
        _ => "fixed".into(),
    };
    let line = format!("{DIM}{}{DIM:#}", log_line(&format!("{}{place}: {how}", snippet::name(finding))));
    let would_block_pull_request = finding.ignore.as_ref().is_some_and(|ignore| ignore.added)
        && report.fail_on.blocks(finding.tier)
        && report.rules_from.is_none()
        // Without a base, as under `--all`, every comment counts as added.
        && !report.base.is_empty()
        && finding.status == Status::Justified;
    if would_block_pull_request { format!("{line}\n  {}", wording::IGNORE_NOT_HONOURED) } else { line }
}

/// Checks that should have run and did not, grouped by reason. Those with nothing to do are only counted, unless
/// no check at all has run on the change.
fn not_run(report: &Report) -> String {
    let is_skipped = |check: &CheckResult| matches!(check.outcome, Outcome::Skipped(_));
    let shows_all = !report.files.is_empty() && report.checks.iter().all(is_skipped);
    let mut by_reason: BTreeMap<(bool, &str), Vec<&str>> = BTreeMap::new();
    for check in report.checks.iter().filter(|check| shows_all || check.coverage == Coverage::Partial) {
        if let Some(reason) = check.outcome.reason() {
            by_reason.entry((check.outcome.is_error(), reason)).or_default().push(check.id.as_str());
        }
    }
    let line = |((is_error, reason), ids): ((bool, &str), Vec<&str>)| {
        let (style, label) = if is_error { (RED, "error") } else { (YELLOW, "not run") };
        format!(
            "{style}{label}{style:#}: {}\n  {}",
            log_line(&text::list_some(&ids).replace('`', "")),
            log(reason).replace('\n', "\n  ")
        )
    };
    by_reason.into_iter().map(line).collect::<Vec<_>>().join("\n")
}

/// How many of a tier's checks had each outcome. `None` for a tier without checks.
fn tier_counts(report: &Report, tier: Tier) -> Option<String> {
    let checks: Vec<&CheckResult> = report.checks.iter().filter(|check| check.tier == tier).collect();
    let number = |wanted: fn(&Outcome) -> bool| checks.iter().filter(|check| wanted(&check.outcome)).count();
    let failure_style = if report.fail_on.blocks(tier) { RED } else { YELLOW };
    let counts = [
        (number(|outcome| *outcome == Outcome::Fail), "failed", failure_style),
        (number(Outcome::is_error), "in error", failure_style),
        (number(|outcome| *outcome == Outcome::Pass), "passed", GREEN),
        (number(|outcome| matches!(outcome, Outcome::Skipped(_))), "skipped", DIM),
    ];
    let counts: Vec<_> = counts
        .iter()
        .filter(|(number, ..)| *number > 0)
        .map(|(number, word, style)| format!("{style}{number} {word}{style:#}"))
        .collect();
    let findings = match report.open_findings().filter(|finding| finding.tier == tier).count() {
        0 => String::new(),
        number => format!("  ({})", count(number, "open finding")),
    };
    (!checks.is_empty()).then(|| format!("{BOLD}{:<8}{BOLD:#} {}{findings}", tier.title(), counts.join(", ")))
}
