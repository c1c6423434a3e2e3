//! OpenSpec's `tasks.md`: numbered groups, `## 1. Name`, that hold boxes, `- [ ] 1.1 …`.

use super::outline::Outline;
use super::steps::{OtherSections, Start, build};
use super::{Input, free_form, gate};
use crate::plan::document::Plan;

/// Whether a path is where OpenSpec keeps its tasks, be the change archived or not.
pub fn is_its_place(path: &str) -> bool {
    path.contains("/openspec/changes/") && path.ends_with("/tasks.md")
}

/// Whether a text has a numbered heading whose boxes carry its number on.
pub fn looks_like_it(input: &Input<'_>) -> bool {
    let outline = &input.outline;
    outline.headings().any(|(index, _)| {
        let group = Start::at(outline, index, "");
        let first_box = outline.section(index).take(3).find(|block| outline.blocks[*block].ticked.is_some());
        let is_its_task = |task| Start::at(outline, task, "").number.starts_with(&format!("{}.", group.number));
        group.noun.is_empty() && !group.number.is_empty() && first_box.is_some_and(is_its_task)
    })
}

/// Reads the groups and their tasks, and checks their IDs.
pub fn read(input: &Input<'_>) -> Plan {
    let outline = &input.outline;
    let mut starts = groups(outline);
    let tasks = outline.outer_items(0..outline.blocks.len()).into_iter();
    let tasks =
        tasks.filter(|index| outline.blocks[*index].ticked.is_some()).map(|index| Start::at(outline, index, "Task"));
    let sections: Vec<_> = starts.iter().map(|group| outline.section(group.block)).collect();
    let is_task = |task: &Start| {
        sections.is_empty() || task.number.contains('.') || sections.iter().any(|it| it.contains(&task.block))
    };
    starts.extend(tasks.filter(is_task));
    if starts.is_empty() {
        starts = free_form::starts(outline);
    }
    let mut plan = build(input, starts, OtherSections::WithBoxesOrFiles, Vec::new());
    gate::check_ids(&mut plan);
    plan.is_over = input.path.contains("/changes/archive/");
    plan
}

/// A start for each numbered heading, or else for each heading under the title that has boxes right under it.
fn groups(outline: &Outline) -> Vec<Start> {
    let headings = outline.headings().filter(|(index, _)| outline.blocks[*index].is_true_heading());
    let (numbered, plain): (Vec<_>, Vec<_>) = headings
        .filter(|(index, _)| outline.blocks[*index].level() > Some(1))
        .map(|(index, _)| Start::at(outline, index, "Group"))
        .partition(|start| !start.number.is_empty());
    let has_boxes = |start: &Start| {
        let own = outline.blocks[start.block + 1..].iter().take_while(|block| !block.is_true_heading());
        own.into_iter().any(|block| block.ticked.is_some())
    };
    if numbered.is_empty() { plain.into_iter().filter(has_boxes).collect() } else { numbered }
}
