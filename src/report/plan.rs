//! What the critic says of a plan: as JSON, at a terminal, and in a pull request's summary.

use serde_json::json;

use super::escape::{code, log_line, markdown};
use super::json::v1::PlanIssue;
use super::terminal::{self, BOLD, DIM, GREEN, RED, YELLOW};
use crate::domain::{Area, Critique, Keyword, PlanState, Priority, Recommendation, ReportedFinding, Status};
use crate::ledger::Ledger;
use crate::plan::{Criticism, Violation};
use crate::text;

pub(super) const STILL_HOLDS: &str =
    "It is accepted, but a P0 or a failed source verification holds the plan back until the plan is changed.";

/// A `failure` stands in for all the issues, since they are not all known.
pub fn json(criticism: &Criticism, is_read: bool) -> String {
    let Criticism { state, violations, findings, failure, warnings, .. } = criticism;
    let count = |wanted: fn(&Violation) -> bool| violations.iter().filter(|violation| wanted(violation)).count();
    let complies = is_read && count(Violation::fails_the_gate) == 0;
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
    }))
}

pub fn terminal(criticism: &Criticism) -> String {
    let Criticism { state, violations, findings, failure, warnings, is_examined } = criticism;
    let note = |label: &str, text: &str| format!("{YELLOW}{label}{YELLOW:#}: {}\n", log_line(text));
    // Elsewhere the warnings that matter have become issues.
    let unraised = violations.iter().filter(|violation| !violation.fails_the_gate() && !is_examined);
    let closed = |finding: &ReportedFinding| {
        let how = finding
            .resolution
            .as_ref()
            .filter(|_| finding.status == Status::Justified)
            .map_or_else(|| "addressed".into(), super::resolution);
        let id = finding.id.map(|id| format!("{id} ")).unwrap_or_default();
        format!("{DIM}{}{DIM:#}\n", log_line(&format!("{id}{how}: {}", text::clip(&finding.message, 100))))
    };
    let is_shown = |finding: &&ReportedFinding| finding.is_open() || finding.blocking;
    let mut parts = vec![
        Some(mermaid(state))
            .filter(|_| state.steps.len() > 1 && *is_examined)
            .map(|graph| format!("{DIM}{}{DIM:#}", text::fenced("mermaid", &graph)))
            .unwrap_or_default(),
        unraised.map(|violation| format!("{}\n", log_line(&violation.to_string()))).collect(),
        findings.iter().filter(|finding| !is_shown(finding)).map(closed).collect(),
    ];
    parts.extend(findings.iter().rev().filter(is_shown).map(|finding| terminal::excerpt(None, finding)));
    let notes =
        warnings.iter().map(|text| note("warning", text)).chain(state.not_judged.iter().map(|text| note("note", text)));
    parts.push(notes.chain(failure.iter().map(|text| note("P0", text))).collect());

    let skeleton = ("skeleton", if violations.iter().any(Violation::fails_the_gate) { "FAIL" } else { "PASS" });
    let areas =
        Area::GRADED.map(|area| (area.word(), if !is_examined { "not checked" } else { criticism.grade(area) }));
    parts.push(
        [skeleton]
            .iter()
            .chain(&areas)
            .map(|(name, grade)| format!("{BOLD}{:<20}{BOLD:#} {grade}\n", name.replace('_', " ")))
            .collect(),
    );
    let verdict = criticism.recommendation();
    let (style, sign) = if verdict == Recommendation::Approve { (GREEN, '✓') } else { (RED, '✗') };
    let can_be_accepted = |critique: &Critique| critique.priority == Priority::High && critique.can_be_accepted();
    let acceptable =
        findings.iter().find(|finding| finding.is_open() && finding.critique().is_some_and(can_be_accepted));
    let hint = acceptable
        .and_then(|finding| finding.id)
        .map(|id| format!("\n  {DIM}To accept an issue: tiercel ledger justify {id} \"REASON\"{DIM:#}"));
    parts.push(format!("{style}{sign} {}{style:#}{}", verdict.word(), hint.unwrap_or_default()));
    parts.iter().map(|part| part.trim_end()).filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n") + "\n"
}

/// Each plan's recommendation, and its steps as a graph.
pub(super) fn summary(ledger: &Ledger) -> impl Iterator<Item = String> {
    ledger.current_plans().flat_map(|plan| {
        let notes: String = plan.not_judged.iter().map(|note| format!(" {}", markdown(note))).collect();
        let graph = (!plan.steps.is_empty()).then(|| {
            format!("<details><summary>Steps</summary>\n\n{}\n\n</details>", text::fenced("mermaid", &mermaid(plan)))
        });
        [format!("**Plan** {}: **{}**.{notes}", code(&plan.path), ledger.recommendation(plan).word())]
            .into_iter()
            .chain(graph)
    })
}

fn mermaid(plan: &PlanState) -> String {
    // Anything but plain words becomes an entity, which Mermaid shows and does not obey.
    let inert = |character: char| {
        if character.is_alphanumeric() || " .,:/_-".contains(character) {
            character.to_string()
        } else {
            format!("#{};", u32::from(character))
        }
    };
    let mut lines = vec!["flowchart TD".to_owned()];
    for (index, step) in plan.steps.iter().enumerate() {
        lines.push(format!("  s{index}[\"{}\"]", step.title.replace('`', "").chars().map(inert).collect::<String>()));
        lines.extend(step.after.iter().map(|earlier| format!("  s{earlier} --> s{index}")));
    }
    lines.join("\n")
}
