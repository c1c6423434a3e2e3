//! One task file for each finding, and the same tasks as JSON Lines for `bd import`.

use std::collections::HashSet;
use std::fs;
use std::io;
use std::path::Path;

use serde_json::json;

use super::escape::{self, code, markdown};
use crate::domain::{Keyword, Report, ReportedFinding};
use crate::text::{self, static_regex};

pub const FOLDER: &str = "FINDINGS";
pub const IMPORT_FILE: &str = "beads.jsonl";
const STAMP: &str = "<!-- tiercel:bead v1 -->";

/// `folder` is new and empty.
pub fn write(report: &Report, folder: &Path) -> io::Result<()> {
    let (mut lines, mut taken) = (String::new(), HashSet::new());
    for finding in report.blockers().chain(report.advisories()) {
        let stem = finding
            .check
            .as_str()
            .replace(|character: char| !character.is_alphanumeric() && !"#._-".contains(character), "-");
        let stem = &stem[..stem.floor_char_boundary(200)];
        let numbered = |number| if number == 1 { format!("{stem}.md") } else { format!("{stem}-{number}.md") };
        let name = (1..).map(numbered).find(|name| taken.insert(name.to_lowercase())).unwrap_or_default();

        let (title, body) = (title(finding), body(report, finding));
        let labels = [finding.check.as_str().split('#').next().unwrap_or_default(), "review"];
        let priority = finding.tier as usize + 1;
        // JSON is YAML, and no title can break out of it.
        let front_matter = format!(
            "title: {}\ntype: task\npriority: {priority}\nlabels: [{}, review]",
            json!(title),
            json!(labels[0])
        );
        fs::write(folder.join(name), format!("---\n{front_matter}\n---\n\n{body}\n\n{STAMP}\n"))?;
        let reference = format!("tiercel:{}", finding.fingerprint);
        let bead = json!({ "title": title, "description": body, "issue_type": "task", "priority": priority, "labels": labels, "external_ref": reference });
        lines.push_str(&format!("{bead}\n"));
    }
    fs::write(folder.join(IMPORT_FILE), lines)
}

/// Beads takes 500 bytes, and `--dedup` goes by the title.
fn title(finding: &ReportedFinding) -> String {
    let place = finding.location_label().map(|place| format!(" at {place}")).unwrap_or_default();
    let title =
        text::squeeze(&escape::printable(&format!("{}{place}: {}", finding.check, text::clip(&finding.message, 100))));
    title[..title.floor_char_boundary(500)].into()
}

fn body(report: &Report, finding: &ReportedFinding) -> String {
    static_regex!(PLACE, r"[\w./-]+\.\w+:[0-9]+");
    let check = report.check(&finding.check);
    let rule =
        check.map(|check| format!(" {} ({})", markdown(&check.description), code(&check.source))).unwrap_or_default();
    let context = format!("From the {} check {}.{rule}", finding.tier.word(), code(finding.check.as_str()));
    let evidence = finding.excerpt.iter().map(|excerpt| excerpt.text.as_str()).chain(finding.evidence());
    let evidence: String =
        evidence.map(|text| format!("\n\n{}", text::fenced("text", &escape::printable(text)))).collect();

    let cited = [finding.message.as_str()]
        .into_iter()
        .chain(finding.evidence())
        .flat_map(|text| PLACE.find_iter(text))
        .map(|place| place.as_str().to_owned());
    let mut seen = HashSet::new();
    let places: Vec<_> = finding
        .location_label()
        .into_iter()
        .chain(cited)
        .filter(|place| seen.insert(place.clone()))
        .map(|place| format!("- {}", code(&place)))
        .collect();
    let files = if places.is_empty() { "It concerns the change as a whole.".into() } else { places.join("\n") };

    let remedy = match (finding.replacement(), finding.advice()) {
        (Some(code), _) => {
            format!("Replace those lines with:\n\n{}\n\n", text::fenced("text", &escape::printable(code)))
        }
        (None, advice) => advice.iter().map(|advice| format!("{}\n\n", markdown(advice))).collect(),
    };
    let command = if finding.assessment().is_some() {
        "--adversarial".into()
    } else if finding.critique().is_some() {
        String::new()
    } else {
        format!("--check '{}'", finding.check)
    };
    let done = format!("It is done when {} no longer reports it.", code(format!("tiercel review {command}").trim()));
    format!(
        "## Context\n\n{context}\n\n## Finding\n\n{}{evidence}\n\n## Files\n\n{files}\n\n## Fix\n\n{remedy}{done}",
        markdown(&finding.message)
    )
}
