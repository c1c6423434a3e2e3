//! `FINDINGS.N.md`: one run's checks and findings, as a file to keep in the repository.

use super::escape::{self, markdown};
use super::links::Links;
use super::rule::Rule;
use super::{adversarial, wording};
use crate::domain::{CheckResult, Keyword, Outcome, Report, ReportedFinding, Status, Tier};
use crate::text;

/// Ends the file, and gives the version of its format.
const STAMP: &str = "<!-- tiercel:findings v1 -->";

/// The whole file, for the run with this `number`.
pub fn render(report: &Report, number: u64, links: &Links) -> String {
    let date = jiff::Timestamp::now().strftime("%Y-%m-%d");
    let mut sections = vec![format!("# Review Findings — Run {number}\n\nDate: {date}. Tier: {}.", report.tier.word())];
    if let Some(approval) = &report.overridden {
        sections.push(format!("## OVERRIDDEN\n\nBy {}: {}", markdown(&approval.by), markdown(&approval.reason)));
    }

    let with_rule = |check: &CheckResult, wanted| Some(items(report, check, "FINDING", wanted)? + &rule(check, links));
    let failing = |check: &CheckResult| with_rule(check, |finding| finding.is_open() && !is_advisory(finding));
    let advisory = |check: &CheckResult| with_rule(check, |finding| finding.is_open() && is_advisory(finding));
    let justified =
        |check: &CheckResult| items(report, check, "JUSTIFIED", |finding| finding.status == Status::Justified);
    let passing = |check: &CheckResult| {
        let passes = check.outcome == Outcome::Pass && report.open_findings().all(|finding| finding.check != check.id);
        passes.then(|| " — Pass.".to_owned())
    };
    let not_run = |check: &CheckResult| check.outcome.reason().map(|reason| format!(" — {}", markdown(reason)));
    sections.extend(section(report, "FAILING", failing));
    // At the gate tier, advice comes from the adversarial reviewer and the plan critic, and is no part of the gate.
    sections.extend(section(report, "ADVISORY", advisory).map(|section| section.replacen("\n\n### Gate\n", "\n", 1)));
    sections.extend(section(report, "JUSTIFIED", justified));
    let refuted = report.adversarial.iter().flat_map(|adversarial| &adversarial.refuted);
    let refuted: String = refuted.map(|refuted| format!("\n{}", adversarial::refuted_item(refuted))).collect();
    if !refuted.is_empty() {
        sections.push(format!("## REFUTED\n{refuted}"));
    }
    sections.extend(section(report, "PASSING", passing));
    sections.extend(section(report, "NOT RUN", not_run));

    let warnings: String =
        report.notices.iter().chain(&report.warnings).map(|warning| format!("\n- {}", markdown(warning))).collect();
    if !warnings.is_empty() {
        sections.push(format!("## WARNINGS\n{warnings}"));
    }
    format!("{}\n\n{STAMP}\n", sections.join("\n\n---\n\n"))
}

/// Whether a finding would not block even without an override.
fn is_advisory(finding: &ReportedFinding) -> bool {
    !finding.blocking && !finding.is_overridden
}

/// A check's prose and example, to follow its findings within its item of a list.
fn rule(check: &CheckResult, links: &Links) -> String {
    let rule = Rule { id: &check.id, text: check.rule.as_ref(), links };
    let indented = |part: String| {
        part.lines().map(|line| format!("\n  {line}").trim_end_matches(' ').to_owned()).collect::<String>()
    };
    let parts: Vec<_> = rule.prose().into_iter().chain(rule.folded_example()).collect();
    if parts.is_empty() { String::new() } else { format!("\n{}\n", indented(parts.join("\n\n"))) }
}

/// Lists by tier the checks for which `describe` has a text. `None` where it has none for any.
fn section(report: &Report, title: &str, describe: impl Fn(&CheckResult) -> Option<String>) -> Option<String> {
    let line = |check: &CheckResult| Some(format!("- **{}**{}", markdown(check.id.as_str()), describe(check)?));
    let mut body = String::new();
    for tier in Tier::ALL {
        let lines: Vec<_> = report.checks.iter().filter(|check| check.tier == tier).filter_map(line).collect();
        if !lines.is_empty() {
            body += &format!("\n\n### {}\n\n{}", tier.title(), lines.join("\n").trim_end());
        }
    }
    (!body.is_empty()).then(|| format!("## {title}{body}"))
}

/// A nested list of those of a check's findings that are `wanted`, if there are any.
fn items(report: &Report, check: &CheckResult, label: &str, wanted: fn(&ReportedFinding) -> bool) -> Option<String> {
    let own = report.findings.iter().filter(|finding| finding.check == check.id && wanted(finding));
    let items: String = own.map(|finding| item(label, finding)).collect();
    (!items.is_empty()).then_some(items)
}

/// One finding as an item of a nested list, with its evidence below it.
fn item(label: &str, finding: &ReportedFinding) -> String {
    let place = finding.location_label().map(|place| format!("{} — ", escape::code(&place))).unwrap_or_default();
    let how = finding
        .resolution
        .as_ref()
        .map(|resolution| format!(" ({})", markdown(&wording::resolution(resolution))))
        .unwrap_or_default();
    let output = finding.evidence().map(|detail| text::fenced("text", &escape::printable(detail))).unwrap_or_default();
    let output: String = output.lines().map(|line| format!("\n    {line}")).collect();
    let places = wording::other_places(finding, escape::code).map(|places| format!(" {places}")).unwrap_or_default();
    let kind = finding.label().map(|label| format!(" ({label})")).unwrap_or_default();
    format!("\n  - {label}: {place}{}{kind}{places}{how}{output}", markdown(&finding.message))
}
