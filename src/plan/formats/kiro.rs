//! Kiro's `tasks.md`: numbered boxes, whose `_Requirements:_` lines point into `requirements.md`.

use std::collections::BTreeSet;

use super::outline::{Kind, Outline};
use super::steps::{OtherSections, Start, build};
use super::titles::Numbered;
use super::{Input, free_form, gate};
use crate::plan::Violation;
use crate::plan::document::Plan;
use crate::symbols::occurrences;
use crate::text::{code, static_regex};

/// The file beside the tasks that has the requirements.
const REQUIREMENTS: &str = "requirements.md";

static_regex!(
    /// A line that cites requirements, and what it cites.
    CITES,
    r"(?i)^[_*]*(?:validates: )?(?:requirements?|requisitos?|要件|需求)[_*]*[:：]?[_*]*\s+([^(]*)"
);

/// Whether a path is where Kiro keeps its tasks.
pub fn is_its_place(path: &str) -> bool {
    path.contains("/.kiro/specs/") && path.ends_with("/tasks.md")
}

/// Whether a text has numbered boxes that cite requirements.
pub fn looks_like_it(input: &Input<'_>) -> bool {
    let cites = |text: &str| text.starts_with(['_', '*']) && CITES.is_match(text);
    input.outline.blocks.iter().any(|block| cites(&block.text)) && !numbered_boxes(&input.outline).is_empty()
}

/// Reads the tasks, and checks their IDs, their requirements and those marked `(P)`.
pub fn read(input: &Input<'_>) -> Plan {
    let mut starts = numbered_boxes(&input.outline);
    let mut headings = free_form::starts(&input.outline);
    if starts.len() * 3 <= headings.len() {
        starts = headings;
    } else if starts.iter().all(|start| start.number.contains('.')) {
        // The whole numbers are then those of headings.
        headings.retain(|start| input.outline.blocks[start.block].is_true_heading() && !start.number.is_empty());
        starts.extend(headings);
    }
    for start in &mut starts {
        if let Some(words) = start.words.strip_prefix("(P)") {
            (start.words, start.is_parallel) = (words.trim().into(), true);
        }
    }
    let mut plan = build(input, starts, OtherSections::WithBoxesOrFiles, Vec::new());
    gate::check_ids(&mut plan);
    gate::check_parallel_tasks(&mut plan);
    check_requirements(input, &mut plan);
    plan
}

/// A start for each box that has a number.
fn numbered_boxes(outline: &Outline) -> Vec<Start> {
    let boxes = (0..outline.blocks.len()).filter(|index| outline.blocks[*index].ticked.is_some());
    let is_task = |start: &Start| {
        let block = &outline.blocks[start.block];
        // "3 retries are made" is no task.
        let has_dot = start.number.contains('.') || block.title().starts_with(&format!("{}.", start.number));
        !start.number.is_empty() && (has_dot || block.indent == 0)
    };
    boxes.map(|index| Start::at(outline, index, "Task")).filter(is_task).collect()
}

/// E105: each requirement that is cited by its number exists. W101 if that cannot be told.
fn check_requirements(input: &Input<'_>, plan: &mut Plan) {
    static_regex!(NUMBERS, r"^(?:[\s,;&–-]|and\b)*([0-9]{1,3}(?:\.[0-9]{1,3})*)(?:[\s,;_*.–-]|$)");
    let mut cited = Vec::new();
    for block in &input.outline.blocks {
        let Some(found) = CITES.captures(&block.text) else { continue };
        let mut rest = &found[1];
        while let Some(number) = NUMBERS.captures(rest).and_then(|found| found.get(1)) {
            cited.push((number.as_str().to_owned(), block.line));
            rest = &rest[number.end()..];
        }
    }
    let Some((_, first_line)) = cited.first() else { return };
    let text = (input.neighbour)(REQUIREMENTS).unwrap_or_default();
    let known = requirements(&text);
    if known.is_empty() {
        let message =
            format!("no `{REQUIREMENTS}` with numbered requirements is beside it, so none that it cites is checked");
        return plan.violations.push(Violation { code: "W101", line: *first_line, message });
    }
    let is_spelt_out =
        |number: &str| number.contains('.') && occurrences(&text, number).any(|at| starts_its_line(&text, at));
    cited.retain(|(number, _)| !known.contains(number) && !is_spelt_out(number));
    gate::report_unknown(plan, &cited, "requirement", &code(REQUIREMENTS));
}

/// Whether at most a bullet and a short label stand before this offset on its line.
fn starts_its_line(text: &str, offset: usize) -> bool {
    text[..offset].rsplit('\n').next().unwrap_or_default().chars().filter(|it| it.is_alphabetic()).count() < 12
}

/// The number of each requirement, and `N.M` for each of its acceptance criteria.
fn requirements(text: &str) -> BTreeSet<String> {
    static_regex!(NAMED, r"^\p{L}+(?: \p{L}+)?[ -]?([0-9]+(?:\.[0-9]+)*)\b");
    let outline = Outline::of(text);
    let mut known = BTreeSet::new();
    for (index, title) in outline.headings() {
        let named = NAMED.captures(&title).map(|found| found[1].to_owned());
        let Some(number) = named.or_else(|| Numbered::of(&title).map(|it| it.number)) else { continue };
        let number = number.trim_start_matches(|it: char| it == '0' || it.is_alphabetic());
        let items = outline.outer_items(outline.section(index));
        let written = items.iter().filter_map(|item| match outline.blocks[*item].kind {
            Kind::Numbered(number) => Some(number as usize),
            _ => None,
        });
        // A list may number each item 1, or have bullets.
        let count = if written.clone().next().is_some() { written.clone().count() } else { items.len() };
        known.extend(written.chain(1..=count).map(|criterion| format!("{number}.{criterion}")));
        known.insert(number.to_owned());
    }
    known
}
