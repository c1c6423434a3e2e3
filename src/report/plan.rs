//! What the critic says of a plan: as JSON, at a terminal, and in a pull request's summary.

use serde_json::json;

use super::escape::{code, log_line, markdown};
use super::json::v1::PlanIssue;
use super::style::{BOLD, DIM, GREEN, RED, YELLOW};
use super::{snippet, wording};
use crate::domain::{Area, Critique, Keyword, PlanState, Priority, Recommendation, ReportedFinding, Status};
use crate::ledger::Ledger;
use crate::plan::{Criticism, Violation};
use crate::text;

/// What `tiercel plan --format json` prints. A `failure` replaces all the issues, since they are not all known.
pub fn json(criticism: &Criticism) -> String {
    let complies = !criticism.violations.iter().any(Violation::is_fatal);
    let Criticism { state, violations, findings, failure, warnings, .. } = criticism;
    let count = |wanted: fn(&Violation) -> bool| violations.iter().filter(|violation| wanted(violation)).count();
    let issues: Vec<_> = match failure {
        Some(reason) => vec![PlanIssue::of_failure(reason)],
        None => findings.iter().filter(|finding| finding.is_present()).map(PlanIssue::from).collect(),
    };
    super::json::render(&json!({
        "skeleton_compliant": complies,
        "skeleton_check": {
            "validation_passed": complies,
            "error_count": count(Violation::is_error),
            "diagnostic_count": count(Violation::is_diagnostic),
            "violations": violations.iter().map(ToString::to_string).collect::<Vec<_>>(),
        },
        "areas": serde_json::Map::from_iter(Area::GRADED.map(|area| (area.word().to_owned(), criticism.grade(area).into()))),
        "issues": issues,
        "recommendation": criticism.recommendation(),
        "addressed": findings.iter().filter(|finding| finding.status == Status::Fixed).map(PlanIssue::from).collect::<Vec<_>>(),
        "not_judged": state.not_judged,
        "graph": mermaid(state),
        "warnings": warnings,
        "format": criticism.format.map(Keyword::word),
        "steps": criticism.step_count,
    }))
}

/// What `tiercel plan` prints at a terminal. The issues come in reverse order, and then the recommendation.
pub fn terminal(criticism: &Criticism) -> String {
    let Criticism { state, violations, findings, is_examined, .. } = criticism;
    let mut parts = Vec::new();
    if !is_examined {
        // In a plan that has been examined, the warnings that matter have become issues.
        let warnings = violations.iter().filter(|violation| !violation.is_fatal());
        parts.push(warnings.map(|violation| format!("{}\n", log_line(&violation.to_string()))).collect());
    } else if state.steps.len() > 1 {
        parts.push(format!("{DIM}{}{DIM:#}", text::fenced("mermaid", &mermaid(state))));
    }
    let is_shown = |finding: &&ReportedFinding| finding.is_open() || finding.blocking;
    parts.push(findings.iter().filter(|finding| !is_shown(finding)).map(closed_line).collect());
    parts.extend(findings.iter().rev().filter(is_shown).map(|finding| snippet::render(None, finding)));
    parts.extend([notes(criticism), grades(criticism), recommendation(criticism)]);
    parts.iter().map(|part| part.trim_end()).filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n") + "\n"
}

/// The line for an issue that has been accepted or addressed.
fn closed_line(finding: &ReportedFinding) -> String {
    let how = match &finding.resolution {
        Some(resolution) if finding.status == Status::Justified => wording::resolution(resolution),
        _ => "addressed".into(),
    };
    let id = finding.id.map(|id| format!("{id} ")).unwrap_or_default();
    format!("{DIM}{}{DIM:#}\n", log_line(&format!("{id}{how}: {}", text::clip(&finding.message, 100))))
}

/// A line for each warning, each part that was not judged, and a failure.
fn notes(criticism: &Criticism) -> String {
    let note = |label: &str, text: &str| format!("{YELLOW}{label}{YELLOW:#}: {}\n", log_line(text));
    let mut notes: String = criticism.warnings.iter().map(|text| note("warning", text)).collect();
    notes.extend(criticism.state.not_judged.iter().map(|text| note("note", text)));
    if let Some(failure) = &criticism.failure {
        notes += &note("P0", failure);
    }
    notes
}

/// A line with the format, one with the grade of the skeleton, and one for each area.
fn grades(criticism: &Criticism) -> String {
    let line = |name: &str, grade: &str| format!("{BOLD}{:<20}{BOLD:#} {grade}\n", name.replace('_', " "));
    let skeleton_fails = criticism.violations.iter().any(Violation::is_fatal);
    let format = criticism.format.map_or("", Keyword::word);
    let mut lines = line("format", &format!("{format}, {}", text::count(criticism.step_count, "step")));
    lines += &line("skeleton", if skeleton_fails { "FAIL" } else { "PASS" });
    for area in Area::GRADED {
        let has_issue =
            criticism.findings.iter().any(|it| it.is_present() && it.critique().is_some_and(|it| it.area == area));
        lines +=
            &line(area.word(), if criticism.is_examined || has_issue { criticism.grade(area) } else { "not checked" });
    }
    lines
}

/// The recommendation, and how to accept the first HIGH issue that can be accepted.
fn recommendation(criticism: &Criticism) -> String {
    let verdict = criticism.recommendation();
    let (style, sign) = if verdict == Recommendation::Approve { (GREEN, '✓') } else { (RED, '✗') };
    let can_be_accepted = |critique: &Critique| critique.priority == Priority::High && critique.can_be_accepted();
    let acceptable =
        criticism.findings.iter().find(|finding| finding.is_open() && finding.critique().is_some_and(can_be_accepted));
    let hint = acceptable
        .and_then(|finding| finding.id)
        .map(|id| format!("\n  {DIM}To accept an issue: tiercel ledger justify {id} \"REASON\"{DIM:#}"));
    format!("{style}{sign} {}{style:#}{}", verdict.word(), hint.unwrap_or_default())
}

/// The paragraphs for a pull request's summary: each plan's recommendation, and its steps as a graph.
pub(super) fn summary(ledger: &Ledger) -> Vec<String> {
    let mut parts = Vec::new();
    for plan in ledger.current_plans() {
        let notes: String = plan.not_judged.iter().map(|note| format!(" {}", markdown(note))).collect();
        let format = plan.format.as_ref().map(|format| format!(" ({})", markdown(format))).unwrap_or_default();
        parts.push(format!(
            "**Plan** {}{format}: **{}**.{notes}",
            code(&plan.path),
            ledger.recommendation(plan).word()
        ));
        if !plan.steps.is_empty() {
            let graph = text::fenced("mermaid", &mermaid(plan));
            parts.push(format!("<details><summary>Steps</summary>\n\n{graph}\n\n</details>"));
        }
    }
    parts
}

/// The steps and their dependencies as a Mermaid flowchart.
fn mermaid(plan: &PlanState) -> String {
    // Anything but plain words becomes an entity, which Mermaid shows and does not obey.
    let escape = |character: char| {
        if character.is_alphanumeric() || " .,:/_-".contains(character) {
            character.to_string()
        } else {
            format!("#{};", u32::from(character))
        }
    };
    let mut lines = vec!["flowchart TD".to_owned()];
    for (index, step) in plan.steps.iter().enumerate() {
        lines.push(format!("  s{index}[\"{}\"]", step.title.replace('`', "").chars().map(escape).collect::<String>()));
        lines.extend(step.after.iter().map(|earlier| format!("  s{earlier} --> s{index}")));
    }
    lines.join("\n")
}
