//! One task file for each finding, and the same tasks as JSON Lines for `bd import`.

use std::collections::HashSet;
use std::fs;
use std::io;
use std::path::Path;

use serde_json::json;

use super::escape::{self, code, markdown};
use super::links::Links;
use super::rule::{self, Rule};
use crate::domain::{FindingSource, Keyword, Remedy, Report, ReportedFinding, RuleText};
use crate::text::{self, static_regex};

/// The folder that holds a numbered folder of task files for each run.
pub const FOLDER: &str = "FINDINGS";
/// The file for `bd import`, beside the task files.
pub const IMPORT_FILE: &str = "beads.jsonl";
/// Ends each task file, and gives the version of its format.
const STAMP: &str = "<!-- tiercel:bead v1 -->";

/// Writes the task files and the import file into `folder`, which is new and empty.
pub fn write(report: &Report, folder: &Path) -> io::Result<()> {
    let mut lines = String::new();
    let mut taken = HashSet::new();
    for finding in report.blockers().chain(report.advisories()) {
        let title = title(finding);
        let body = body(report, finding);
        let namespace = finding.check.as_str().split('#').next().unwrap_or_default();
        let priority = finding.tier as usize + 1;
        // JSON is YAML, and no title can break out of it.
        let front_matter = format!(
            "title: {}\ntype: task\npriority: {priority}\nlabels: [{}, review]",
            json!(title),
            json!(namespace)
        );
        let file = folder.join(free_file_name(finding, &mut taken));
        fs::write(file, format!("---\n{front_matter}\n---\n\n{body}\n\n{STAMP}\n"))?;
        let bead = json!({
            "title": title,
            "description": body,
            "issue_type": "task",
            "priority": priority,
            "labels": [namespace, "review"],
            "external_ref": format!("tiercel:{}", finding.fingerprint),
        });
        lines.push_str(&format!("{bead}\n"));
    }
    fs::write(folder.join(IMPORT_FILE), lines)
}

/// A file name made from the finding's check that is not among those `taken`, whatever its case. It is added to them.
fn free_file_name(finding: &ReportedFinding, taken: &mut HashSet<String>) -> String {
    let is_unsafe = |character: char| !character.is_alphanumeric() && !"#._-".contains(character);
    let stem = finding.check.as_str().replace(is_unsafe, "-");
    let stem = &stem[..stem.floor_char_boundary(200)];
    let numbered = |number| if number == 1 { format!("{stem}.md") } else { format!("{stem}-{number}.md") };
    (1..).map(numbered).find(|name| taken.insert(name.to_lowercase())).unwrap_or_default()
}

/// A task's title. Beads takes at most 500 bytes, and `--dedup` goes by the title.
fn title(finding: &ReportedFinding) -> String {
    let place = finding.location_label().map(|place| format!(" at {place}")).unwrap_or_default();
    let title = text::collapse_whitespace(&escape::printable(&format!(
        "{}{place}: {}",
        finding.check,
        text::clip(&finding.message, 100)
    )));
    title[..title.floor_char_boundary(500)].into()
}

/// A task's description, in Markdown.
fn body(report: &Report, finding: &ReportedFinding) -> String {
    let check = report.check(&finding.check);
    // A task stays in its author's own clone, where their own Markdown can do no harm.
    let text = report.rule(&finding.check).map(|text| RuleText { from_change: false, ..text.clone() });
    let rule = Rule { id: &finding.check, text: text.as_ref(), links: &Links::default() };
    let source = check.map(|check| format!(" ({})", code(&check.source))).unwrap_or_default();
    let origin = format!("From the {} check {}{source}.", finding.tier.word(), code(finding.check.as_str()));
    let example = rule.example().map(|example| format!("Correct example:\n\n{example}"));
    let context = [Some(origin), rule.prose(), example].into_iter().flatten().collect::<Vec<_>>().join("\n\n");
    let evidence = finding.excerpt.iter().map(|excerpt| excerpt.text.as_str()).chain(finding.evidence());
    let evidence: String =
        evidence.map(|text| format!("\n\n{}", text::fenced("text", &escape::printable(text)))).collect();
    format!(
        "## Context\n\n{context}\n\n## Finding\n\n{}{evidence}\n\n## Files\n\n{}\n\n## Fix\n\n{}",
        markdown(&finding.message),
        files_section(finding),
        fix_section(finding, rule)
    )
}

/// Lists the finding's own place, and each `path:line` that its message or evidence cites.
fn files_section(finding: &ReportedFinding) -> String {
    static_regex!(PLACE, r"[\w./-]+\.\w+:[0-9]+");
    let texts = [finding.message.as_str()].into_iter().chain(finding.evidence());
    let cited = texts.flat_map(|text| PLACE.find_iter(text)).map(|place| place.as_str().to_owned());
    let mut seen = HashSet::new();
    let places = finding.location_label().into_iter().chain(cited).filter(|place| seen.insert(place.clone()));
    let items: Vec<_> = places.map(|place| format!("- {}", code(&place))).collect();
    if items.is_empty() { "It concerns the change as a whole.".into() } else { items.join("\n") }
}

/// The suggested fix, if there is one, and the command that shows when the task is done.
fn fix_section(finding: &ReportedFinding, rule: Rule<'_>) -> String {
    let remedy = if let Some(replacement) = finding.replacement() {
        format!("Replace those lines with:\n\n{}\n\n", text::fenced("text", &escape::printable(replacement)))
    } else if rule.text.is_some_and(|text| text.remedy != Remedy::Push) {
        format!("{}\n\n", rule::advice(&rule.remedies()))
    } else {
        finding.advice().map(|advice| format!("{}\n\n", markdown(advice))).unwrap_or_default()
    };
    // A local review has no pull request, and would skip the check.
    if rule.text.is_some_and(|text| text.remedy.is_on_pull_request()) {
        return format!("{remedy}It is done when the pull request's next review no longer reports it.");
    }
    let command = match finding.source {
        FindingSource::Adversarial(_) => "tiercel review --adversarial".into(),
        FindingSource::Plan(_) => "tiercel review".into(),
        FindingSource::Check(_) => format!("tiercel review --check '{}'", finding.check),
    };
    format!("{remedy}It is done when {} no longer reports it.", code(&command))
}
