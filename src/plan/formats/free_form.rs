//! Free-form Markdown, such as Claude Code's plans. The steps are the clearest series that the text has.

use std::ops::Range;

use super::Input;
use super::outline::{Block, Kind, Outline};
use super::steps::{OtherSections, Start, build};
use super::titles::list_under;
use super::wording::normalize;
use crate::plan::document::{List, Plan};
use crate::plan::intent::{Sentence, gives_an_order};
use crate::text::static_regex;

/// Whether a path is where a project keeps the plans of Claude Code, or plain ones of Cursor.
pub fn is_its_place(path: &str) -> bool {
    (path.contains("/.claude/plans/") || path.contains("/.cursor/plans/")) && path.ends_with(".md")
}

/// Reads the steps. The format asks nothing of them.
pub fn read(input: &Input<'_>) -> Plan {
    build(input, starts(&input.outline), OtherSections::All, Vec::new())
}

/// Where the steps start, by the first way that finds any.
pub fn starts(outline: &Outline) -> Vec<Start> {
    let is_work = work_blocks(outline);
    let start = |index| Start::at(outline, index, "Step");
    let among = |is_wanted: &dyn Fn(&Block) -> bool| -> Vec<_> {
        (0..outline.blocks.len()).filter(|index| is_work[*index] && is_wanted(&outline.blocks[*index])).collect()
    };
    let items = outline.outer_items(0..outline.blocks.len());
    let items_where = |is_wanted: &dyn Fn(&Block) -> bool| -> Vec<_> {
        let wanted = items.iter().copied().filter(|index| is_work[*index] && is_wanted(&outline.blocks[*index]));
        wanted.map(start).collect()
    };
    let named = |blocks: Vec<usize>| -> Vec<_> {
        blocks.into_iter().filter(|index| !Start::at(outline, *index, "").noun.is_empty()).map(start).collect()
    };
    let ways: [&dyn Fn() -> Vec<Start>; 8] = [
        &|| numbered_headings(outline, among(&Block::is_true_heading)),
        &|| named(among(&|block| block.level().is_some() || block.kind == Kind::Paragraph)),
        &|| under_a_heading_for_steps(outline, &is_work),
        &|| items_where(&|block| block.ticked.is_some()),
        &|| among(&|block| block.is_true_heading() && is_about_work(block)).into_iter().map(start).collect(),
        &|| items_where(&|block| matches!(block.kind, Kind::Numbered(_))),
        &|| items_where(&is_about_work),
        &|| among(&|block| block.kind == Kind::Paragraph && is_about_work(block)).into_iter().map(start).collect(),
    ];
    ways.iter().map(|way| way()).find(|starts| !starts.is_empty()).unwrap_or_default()
}

/// The steps in a section that is known to tell the work: its headings, or else its items, or else its paragraphs.
pub fn starts_in(outline: &Outline, blocks: Range<usize>) -> Vec<Start> {
    let block = |index: &usize| &outline.blocks[*index];
    let level = blocks.clone().filter_map(|index| block(&index).level()).min();
    let is_step =
        |index: &usize| block(index).level() == level && list_under(&block(index).title()) != Some(List::Notes);
    let headings = blocks.clone().filter(|index| level.is_some() && is_step(index)).collect();
    let items = outline.outer_items(blocks.clone());
    let numbered = items.iter().copied().filter(|index| matches!(block(index).kind, Kind::Numbered(_))).collect();
    let paragraphs: Vec<_> = blocks.filter(|it| block(it).kind == Kind::Paragraph && block(it).indent == 0).collect();
    // One paragraph leads in to a list, and several have lists of their own.
    let items = if paragraphs.len() > 1 { Vec::new() } else { items };
    let series: [Vec<usize>; 4] = [headings, numbered, items, paragraphs];
    let first = series.into_iter().find(|series| !series.is_empty()).unwrap_or_default();
    first.into_iter().map(|index| Start::at(outline, index, "Step")).collect()
}

/// For each block, whether it may be a step: it is not the title, and stands under no heading of background or checks.
fn work_blocks(outline: &Outline) -> Vec<bool> {
    let mut is_work = vec![true; outline.blocks.len()];
    let mut headings = outline.headings().peekable();
    if let Some((title, _)) = headings.next_if(|(index, _)| {
        outline.section(*index).end == outline.blocks.len() && outline.blocks[*index].level() == Some(1)
    }) {
        is_work[title] = false;
    }
    for (index, title) in headings {
        let Some(list) = list_under(&title).filter(|_| is_work[index]) else { continue };
        // "4. Verification" is the last of a series of steps.
        let is_step = list == List::Checkpoint && !Start::at(outline, index, "").number.is_empty();
        is_work[index] = is_step;
        for under in outline.section(index) {
            // "Phase 1" is a step wherever it stands.
            let is_named = outline.blocks[under].is_true_heading() && !Start::at(outline, under, "").noun.is_empty();
            if is_named && !is_left_for_later(&title) {
                break;
            }
            is_work[under] = false;
        }
    }
    is_work
}

/// Whether a title is of work that the plan leaves out.
fn is_left_for_later(title: &str) -> bool {
    static_regex!(LATER, r"(?i)future|later|deferred|follow-?up|scope|non-goal|next steps|alternative");
    LATER.is_match(title)
}

/// The headings such as "Phase 1" with the numbered ones under them, or else all that are numbered.
fn numbered_headings(outline: &Outline, headings: Vec<usize>) -> Vec<Start> {
    let mut starts: Vec<_> = headings.into_iter().map(|index| Start::at(outline, index, "")).collect();
    starts.retain(|start| !start.number.is_empty());
    let has_named = starts.iter().any(|start| !start.noun.is_empty());
    let mut named_until = 0;
    starts.retain_mut(|start| {
        if !start.noun.is_empty() {
            named_until = named_until.max(outline.section(start.block).end);
            return true;
        }
        start.noun = "Step".into();
        !has_named || start.block < named_until
    });
    starts
}

/// The steps in each section that is called "Implementation", "Steps" or the like.
fn under_a_heading_for_steps(outline: &Outline, is_work: &[bool]) -> Vec<Start> {
    static_regex!(
        TITLE,
        r"(?i)^(?:(?:the|proposed|planned|detailed|required|recommended|code|implementation|execution|action) )*(?:implementation|steps|plan|changes|tasks|work|to-?dos?|approach|solution|details|order|items|what to (?:do|implement|change|build)|step-by-step.*|実装\w*|変更内容|手順|实施\w*)\s*(?:[(:].*)?$"
    );
    let mut starts: Vec<Start> = Vec::new();
    let mut end = 0;
    for (index, _) in outline.headings().filter(|(index, title)| is_work[*index] && TITLE.is_match(title)) {
        if index >= end {
            end = outline.section(index).end;
            starts.extend(starts_in(outline, outline.section(index)));
        }
    }
    starts
}

/// Whether a block gives an order, or starts with a file.
fn is_about_work(block: &Block) -> bool {
    let text = normalize(&block.title(), &[]);
    gives_an_order(&text) || (block.kind != Kind::Paragraph && Sentence::read(&text).shape.starts_with('F'))
}
