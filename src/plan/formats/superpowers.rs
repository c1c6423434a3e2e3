//! A superpowers plan: `### Task N` headings, each with its `**Files:**`, its boxes and its commit.

use super::steps::{OtherSections, Start, build};
use super::{Input, free_form, gate};
use crate::plan::Violation;
use crate::plan::document::Plan;
use crate::text::static_regex;

/// Whether a path is where superpowers keeps its plans. Its earlier place, `docs/plans/`, is shared with others.
pub fn is_its_place(path: &str) -> bool {
    path.contains("/superpowers/plans/") && path.ends_with(".md")
}

/// Whether a text names the skill that carries it out, or has tasks with lists of files under a goal.
pub fn looks_like_it(input: &Input<'_>) -> bool {
    static_regex!(SKILL, r"superpowers:(?:executing-plans|subagent-driven-development)");
    SKILL.is_match(input.text) || (has_label(input, "Goal") && has_label(input, "Files") && !tasks(input).is_empty())
}

/// Reads the tasks, and checks their numbers and the header.
pub fn read(input: &Input<'_>) -> Plan {
    let mut starts = tasks(input);
    if starts.is_empty() {
        starts = free_form::starts(&input.outline);
    }
    let mut plan = build(input, starts, OtherSections::WithBoxesOrFiles, Vec::new());
    gate::check_ids(&mut plan);
    if !has_label(input, "Goal") {
        let message = "the header has no `**Goal:**`; say in one sentence what the plan builds".into();
        plan.violations.push(Violation { code: "W102", line: 1, message });
    }
    plan
}

/// A start for each heading of a task, the plan's title aside.
fn tasks(input: &Input<'_>) -> Vec<Start> {
    let outline = &input.outline;
    let headings = outline.headings().filter(|(index, _)| *index > 0 || outline.blocks[0].level() > Some(1));
    let headings = headings.filter(|(index, _)| outline.blocks[*index].is_true_heading());
    headings.map(|(index, _)| Start::at(outline, index, "")).filter(|it| it.noun.eq_ignore_ascii_case("task")).collect()
}

/// Whether a block starts with this label, or is a heading of this name.
fn has_label(input: &Input<'_>, label: &str) -> bool {
    let is_label =
        |title: String| title.strip_prefix(label).is_some_and(|rest| rest.is_empty() || rest.starts_with([':', '：']));
    input.outline.blocks.iter().any(|block| is_label(block.title()))
}
