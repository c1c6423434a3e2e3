//! The report for a person at a terminal. What blocks comes last, where the eye lands.

use std::collections::BTreeMap;
use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use anstyle::{AnsiColor, Style};

use super::escape::{log, log_line};
use crate::domain::{CheckResult, Coverage, Keyword, Outcome, Report, ReportedFinding, Status, Tier, Verdict};
use crate::ledger::Ledger;
use crate::text::{self, count};

const SHOWN_PER_CHECK: usize = 20;
pub(super) const BOLD: Style = Style::new().bold();
pub(super) const DIM: Style = Style::new().dimmed();
pub(super) const RED: Style = AnsiColor::Red.on_default().bold();
pub(super) const YELLOW: Style = AnsiColor::Yellow.on_default().bold();
pub(super) const GREEN: Style = AnsiColor::Green.on_default().bold();

/// `footer` lines follow the verdict.
pub fn render(report: &Report, ledger: &Ledger, footer: &[String]) -> String {
    let lapses: Vec<_> = ledger.lapses.iter().map(super::lapse).collect();
    let remarks = report
        .notices
        .iter()
        .chain(&lapses)
        .map(|notice| ("notice", notice))
        .chain(report.warnings.iter().map(|warning| ("warning", warning)));
    let mut parts = vec![
        remarks
            .map(|(kind, remark)| format!("{YELLOW}{kind}{YELLOW:#}: {}", log_line(remark)))
            .collect::<Vec<_>>()
            .join("\n"),
    ];
    parts.push(closed(report));
    parts.push(not_run(report));
    let mut advisories: Vec<_> = report.advisories().collect();
    advisories.sort_by_key(|finding| std::cmp::Reverse(finding.tier));
    for findings in [advisories, report.blockers().collect()] {
        for same_check in findings.chunk_by(|one, other| one.check == other.check) {
            parts.extend(
                same_check
                    .iter()
                    .take(SHOWN_PER_CHECK)
                    .enumerate()
                    .map(|(index, finding)| excerpt(report.check(&finding.check).filter(|_| index == 0), finding)),
            );
            if let Some(hidden) = same_check.get(SHOWN_PER_CHECK) {
                let more = same_check.len() - SHOWN_PER_CHECK;
                parts.push(format!(
                    "{DIM}… and {more} more from {}; `--format json` lists them all{DIM:#}",
                    log_line(hidden.check.as_str())
                ));
            }
        }
    }
    parts.push(super::adversarial::terminal(ledger));
    parts.push(Tier::ALL.into_iter().filter_map(|tier| tally(report, tier)).collect::<Vec<_>>().join("\n"));

    let (style, sign) = match report.verdict {
        Verdict::Pass => (GREEN, '✓'),
        Verdict::Blocked => (RED, '✗'),
        Verdict::Error => (RED, '!'),
    };
    let footer: String = super::usage(report.usage)
        .iter()
        .chain(footer)
        .map(|line| format!("\n  {DIM}{}{DIM:#}", log_line(line)))
        .collect();
    parts.push(format!("{style}{sign} {}{style:#}{footer}", log_line(&super::headline(ledger))));
    parts.retain(|part| !part.is_empty());
    parts.join("\n\n") + "\n"
}

/// With its `check`, the rule is explained too.
pub(super) fn excerpt(check: Option<&CheckResult>, finding: &ReportedFinding) -> String {
    let assessment = finding.assessment();
    let weight = finding.label().unwrap_or_else(|| finding.tier.word().into());
    let level = if finding.blocking { Level::ERROR } else { Level::WARNING }.with_name(weight);
    let title = level.primary_title(log_line(&text::squeeze(&finding.message))).id(log_line(&name(finding)));
    let mut group = Group::with_title(title);
    let path = finding.path().map(log_line);
    match (path, finding.line(), &finding.excerpt) {
        (Some(path), Some(line), Some(excerpt)) => {
            let (source, span) = displayable(&excerpt.text, excerpt.start..excerpt.end);
            group = group.element(
                Snippet::source(source)
                    .path(path)
                    .line_start(line as usize)
                    .annotation(AnnotationKind::Primary.span(span)),
            );
        }
        (Some(path), Some(line), None) => group = group.element(Origin::path(path).line(line as usize)),
        (Some(path), None, _) => group = group.element(Origin::path(path)),
        (None, ..) => {}
    }
    let description = check.map(|check| &check.description).filter(|text| !text.is_empty());
    let caveat = assessment.and_then(super::adversarial::caveat);
    let notes = [
        ("note", caveat.as_deref()),
        ("note", (finding.status == Status::Justified).then_some(super::plan::STILL_HOLDS)),
        (
            "script",
            assessment.filter(|assessment| assessment.proven).and_then(|assessment| assessment.repro.as_deref()),
        ),
        ("output", finding.evidence()),
        ("rule", description.map(String::as_str)),
        (
            "fix",
            finding.suggestion().map(|code| {
                if code.trim().is_empty() {
                    "remove it"
                } else if code.contains('\n') {
                    code
                } else {
                    code.trim()
                }
            }),
        ),
        ("note", finding.ignore.as_ref().map(|_| super::IGNORE_NOT_HONOURED)),
    ];
    for (label, note) in notes {
        group = group.elements(note.map(|note| Level::NOTE.with_name(label).message(log(note))));
    }
    Renderer::styled().render(&[group])
}

/// Source made safe to print, and where `span` is in it then.
pub(super) fn displayable(source: &str, span: Range<usize>) -> (String, Range<usize>) {
    let shown = |text: &str| super::escape::printable(text).replace("##[", "## [");
    let offset = |offset: usize| shown(&source[..source.floor_char_boundary(offset)]).len();
    let text = shown(source);
    let (start, end) = (text.floor_char_boundary(offset(span.start)), text.floor_char_boundary(offset(span.end)));
    (text, start..end.max(start))
}

fn name(finding: &ReportedFinding) -> String {
    if finding.critique().is_some() {
        return finding.id.map_or_else(|| "plan".into(), |id| id.to_string());
    }
    finding.id.map_or_else(|| finding.check.to_string(), |id| format!("{id} {}", finding.check))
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
        for finding in findings.iter().take(SHOWN_PER_CHECK) {
            let place = finding.location_label().map(|place| format!(" {place}")).unwrap_or_default();
            let how = finding
                .resolution
                .as_ref()
                .filter(|_| finding.status != Status::Fixed)
                .map_or_else(|| "fixed".into(), super::resolution);
            let caveat = finding.ignore.as_ref().filter(|ignore| {
                ignore.added
                    && report.fail_on.blocks(finding.tier)
                    && report.rules_from.is_none()
                    && finding.status == Status::Justified
            });
            lines.push(format!("{DIM}{}{DIM:#}", log_line(&format!("{}{place}: {how}", name(finding)))));
            lines.extend(caveat.map(|_| format!("  {}", super::IGNORE_NOT_HONOURED)));
        }
        lines.extend(
            findings
                .get(SHOWN_PER_CHECK)
                .map(|_| format!("{DIM}… and {} more{DIM:#}", findings.len() - SHOWN_PER_CHECK)),
        );
    }
    lines.join("\n")
}

/// Checks that should have run and did not, grouped by reason. Those with nothing to do are only counted.
fn not_run(report: &Report) -> String {
    let mut by_reason: BTreeMap<(bool, &str), Vec<&str>> = BTreeMap::new();
    let is_unfinished = |check: &&CheckResult| check.coverage == Coverage::Partial && check.outcome.reason().is_some();
    for check in report.checks.iter().filter(is_unfinished) {
        by_reason
            .entry((check.outcome.is_error(), check.outcome.reason().unwrap_or_default()))
            .or_default()
            .push(check.id.as_str());
    }
    let line = |((is_error, reason), ids): ((bool, &str), Vec<&str>)| {
        let (style, label) = if is_error { (RED, "error") } else { (YELLOW, "not run") };
        format!(
            "{style}{label}{style:#}: {}\n  {}",
            log_line(&text::name_some(&ids).replace('`', "")),
            log(reason).replace('\n', "\n  ")
        )
    };
    by_reason.into_iter().map(line).collect::<Vec<_>>().join("\n")
}

fn tally(report: &Report, tier: Tier) -> Option<String> {
    let checks: Vec<&CheckResult> = report.checks.iter().filter(|check| check.tier == tier).collect();
    let number = |wanted: fn(&Outcome) -> bool| checks.iter().filter(|check| wanted(&check.outcome)).count();
    let trouble = if report.fail_on.blocks(tier) { RED } else { YELLOW };
    let counts = [
        (number(|outcome| *outcome == Outcome::Fail), "failed", trouble),
        (number(Outcome::is_error), "in error", trouble),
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
