//! A Codex ExecPlan: the work is told in "Plan of Work" and "Concrete Steps", and ticked off under "Progress".

use std::collections::HashMap;
use std::ops::Range;

use super::outline::{Kind, Outline};
use super::steps::{OtherSections, Start, build};
use super::titles::Numbered;
use super::{Input, free_form, gate};
use crate::plan::Violation;
use crate::plan::document::Plan;
use crate::text::static_regex;

/// The sections that every ExecPlan must have and keep up to date, each with the word that it is found by.
const LIVING_SECTIONS: [(&str, &str); 4] = [
    ("Progress", "progress"),
    ("Surprises & Discoveries", "surprises"),
    ("Decision Log", "decision log"),
    ("Outcomes & Retrospective", "outcomes"),
];

/// Whether a path is in a folder that is named for ExecPlans.
pub fn is_its_place(path: &str) -> bool {
    static_regex!(PLACE, r"(?i)/exec[-_]?plans?/.*\.md$|exec[-_]?plan[^/]*\.md$");
    PLACE.is_match(path)
}

/// Whether a text has most of an ExecPlan's sections.
pub fn looks_like_it(input: &Input<'_>) -> bool {
    let words = LIVING_SECTIONS.iter().map(|(_, word)| *word).chain(["plan of work", "concrete steps"]);
    words.filter(|word| section(&input.outline, word).is_some()).count() >= 3
}

/// Reads the steps, and checks the sections.
pub fn read(input: &Input<'_>) -> Plan {
    static_regex!(
        IS_WORK,
        r"(?i)^\W*(?:\([^)]*\)\W*)?(?:implement|add|remov|updat|refactor|wir|r[au]n|mov|renam|migrat)"
    );
    static_regex!(TIMESTAMP, r"^\(?[0-9]{4}-[0-9]{2}-[0-9]{2}[0-9 :TZ+-]*(?:[A-Z]{3,4}\b)?\)?:?\s*");
    let outline = &input.outline;
    let mut plan = build(input, starts(outline), OtherSections::All, Vec::new());
    for item in plan.steps.iter_mut().flat_map(|step| &mut step.items).filter(|item| item.ticked.is_some()) {
        item.text = TIMESTAMP.replace(&item.text, "").into_owned();
    }
    tick_milestones(&mut plan);
    if plan.work_steps().all(|step| step.name.starts_with("Milestone")) {
        gate::check_ids(&mut plan);
    }
    for (title, _) in LIVING_SECTIONS.iter().filter(|(_, word)| section(outline, word).is_none()) {
        let message = format!("the section {title} is missing; an ExecPlan keeps one up to date");
        plan.violations.push(Violation { code: "W102", line: 1, message });
    }
    // A new plan has often ticked off nothing but its own writing.
    let progress = &outline.blocks[section(outline, "progress").unwrap_or_default()];
    plan.is_over = progress.iter().all(|block| block.ticked != Some(false))
        && progress.iter().any(|block| block.ticked.is_some() && IS_WORK.is_match(&block.text));
    plan
}

/// Marks each milestone or step as done whose boxes under "Progress", such as "Milestone 2: …", are all ticked.
fn tick_milestones(plan: &mut Plan) {
    let mut ticks = HashMap::new();
    for item in plan.steps.iter().filter(|step| step.is_section).flat_map(|step| &step.items) {
        if let Some((Numbered { noun, number, .. }, ticked)) = Numbered::of(&item.text).zip(item.ticked) {
            *ticks.entry(format!("{noun} {number}")).or_insert(true) &= ticked;
        }
    }
    for step in plan.steps.iter_mut().filter(|step| step.ticked.is_none()) {
        let of_title =
            Numbered::of(&step.title).filter(|_| step.is_section).map(|it| format!("{} {}", it.noun, it.number));
        step.ticked = ticks.get(of_title.as_ref().unwrap_or(&step.name)).copied();
    }
}

/// The numbered items of "Concrete Steps". Where it only lists commands: the milestones, or else what "Plan of Work"
/// has, be that numbered items or paragraphs.
fn starts(outline: &Outline) -> Vec<Start> {
    let start = |index| Start::at(outline, index, "Step");
    let numbered = |blocks: Range<usize>| -> Vec<_> {
        let is_numbered = |index: &usize| matches!(outline.blocks[*index].kind, Kind::Numbered(_));
        let has_headings = outline.blocks[blocks.clone()].iter().any(|block| block.is_true_heading());
        if has_headings {
            return blocks.filter(|index| outline.blocks[*index].is_true_heading()).map(start).collect();
        }
        outline.outer_items(blocks).into_iter().filter(is_numbered).map(start).collect()
    };
    let work = section(outline, "plan of work").unwrap_or_default();
    let milestones = || {
        let outside_progress = outline.headings().map(|(index, _)| start(index));
        outside_progress.filter(|start| start.noun.eq_ignore_ascii_case("milestone")).collect()
    };
    let told = || free_form::starts_in(outline, work.clone());
    let ways: [&dyn Fn() -> Vec<Start>; 4] =
        [&|| numbered(section(outline, "concrete steps").unwrap_or_default()), &milestones, &told, &|| {
            free_form::starts(outline)
        }];
    ways.iter().map(|way| way()).find(|starts| !starts.is_empty()).unwrap_or_default()
}

/// The blocks of the first section whose title starts with these words.
fn section(outline: &Outline, words: &str) -> Option<Range<usize>> {
    let starts_so =
        |title: &str| title.trim_start_matches(|it: char| !it.is_alphabetic()).to_lowercase().starts_with(words);
    outline.headings().find(|(_, title)| starts_so(title)).map(|(index, _)| outline.section(index))
}
