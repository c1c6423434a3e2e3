//! `FINDINGS.N.md`.

use super::escape::{self, markdown};
use crate::domain::{CheckResult, Keyword, Outcome, Report, ReportedFinding, Status, Tier};
use crate::text;

const STAMP: &str = "<!-- tiercel:findings v1 -->";

pub fn render(report: &Report, number: u64) -> String {
    let date = jiff::Timestamp::now().strftime("%Y-%m-%d");
    let mut sections = vec![format!("# Review Findings — Run {number}\n\nDate: {date}. Tier: {}.", report.tier.word())];
    sections.extend(
        report
            .overridden
            .iter()
            .map(|approval| format!("## OVERRIDDEN\n\nBy {}: {}", markdown(&approval.by), markdown(&approval.reason))),
    );

    let with_findings = |label: &'static str, wanted: fn(&ReportedFinding) -> bool| {
        move |check: &CheckResult| {
            let own = report.findings.iter().filter(|finding| finding.check == check.id && wanted(finding));
            Some(own.map(|finding| item(label, finding)).collect::<String>()).filter(|items| !items.is_empty())
        }
    };
    let by_tier = |title: &str, describe: &dyn Fn(&CheckResult) -> Option<String>| {
        let tier_section = |tier: Tier| {
            let checks = report.checks.iter().filter(|check| check.tier == tier);
            let items: Vec<_> = checks
                .filter_map(|check| Some(format!("- **{}**{}", markdown(check.id.as_str()), describe(check)?)))
                .collect();
            (!items.is_empty()).then(|| format!("\n\n### {}\n\n{}", tier.title(), items.join("\n")))
        };
        Some(Tier::ALL.into_iter().filter_map(tier_section).collect::<String>())
            .filter(|body| !body.is_empty())
            .map(|body| format!("## {title}{body}"))
    };
    sections.extend(by_tier("FAILING", &with_findings("FINDING", |finding| finding.is_open())));
    sections.extend(by_tier("JUSTIFIED", &with_findings("JUSTIFIED", |finding| finding.status == Status::Justified)));
    sections.extend(by_tier("PASSING", &|check| {
        (check.outcome == Outcome::Pass && report.open_findings().all(|finding| finding.check != check.id))
            .then(|| " — Pass.".into())
    }));
    sections
        .extend(by_tier("NOT RUN", &|check| check.outcome.reason().map(|reason| format!(" — {}", markdown(reason)))));

    let remarks: String =
        report.notices.iter().chain(&report.warnings).map(|remark| format!("\n- {}", markdown(remark))).collect();
    sections.extend((!remarks.is_empty()).then(|| format!("## WARNINGS\n{remarks}")));
    format!("{}\n\n{STAMP}\n", sections.join("\n\n---\n\n"))
}

fn item(label: &str, finding: &ReportedFinding) -> String {
    let place = finding.location_label().map(|place| format!("{} — ", escape::code(&place))).unwrap_or_default();
    let how = finding
        .resolution
        .as_ref()
        .map(|resolution| format!(" ({})", markdown(&super::resolution(resolution))))
        .unwrap_or_default();
    let output = finding.evidence().map(|detail| text::fenced("text", &escape::printable(detail))).unwrap_or_default();
    let output: String = output.lines().map(|line| format!("\n    {line}")).collect();
    let kind = finding.label().map(|label| format!(" ({label})")).unwrap_or_default();
    format!("\n  - {label}: {place}{}{kind}{how}{output}", markdown(&finding.message))
}
