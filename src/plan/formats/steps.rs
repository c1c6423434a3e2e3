//! Builds a plan from the blocks at which a reader has found its steps to start.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use super::items::ItemReader;
use super::outline::{BOLD, Block, Outline};
use super::titles::{Numbered, list_under, says_done};
use super::{Input, dependencies};
use crate::plan::Violation;
use crate::plan::document::{Format, Item, List, Plan, Step};
use crate::text::{self, Lines, static_regex};

/// Where a step starts, and what its first block says.
pub struct Start {
    /// The index of that block.
    pub block: usize,
    /// "Task", "Phase" or the like. Empty for an ID that needs none.
    pub noun: String,
    /// Its number or ID as it is written. Empty if it has none.
    pub number: String,
    /// The rest of the block's text.
    pub words: String,
    pub is_parallel: bool,
}

/// Which of the sections outside the steps order work too.
#[derive(Clone, Copy)]
pub enum OtherSections {
    /// Those that have boxes, or list files.
    WithBoxesOrFiles,
    /// All that are not background.
    All,
}

impl Start {
    /// The step that starts at a block, with the number that the block has. `noun` is for one that has no other.
    pub fn at(outline: &Outline, index: usize, noun: &str) -> Self {
        let block = &outline.blocks[index];
        let numbered = Numbered::of(&block.title()).unwrap_or_else(|| Numbered {
            noun: String::new(),
            number: if let super::outline::Kind::Numbered(number) = block.kind {
                number.to_string()
            } else {
                String::new()
            },
            words: block.text.clone(),
        });
        let noun = if numbered.noun.is_empty() { noun.into() } else { numbered.noun };
        Self { block: index, noun, number: numbered.number, words: numbered.words, is_parallel: false }
    }
}

/// The plan whose steps begin at `starts`, after those that the reader has made itself.
pub fn build(input: &Input<'_>, mut starts: Vec<Start>, others: OtherSections, own_steps: Vec<Step>) -> Plan {
    let outline = &input.outline;
    starts.sort_by_key(|start| start.block);
    let starts: BTreeMap<_, _> = starts.iter().map(|start| (start.block, start)).collect();
    let mut builder = Builder { input, steps: own_steps, open: Vec::new(), headings: Vec::new() };
    let mut index = 0;
    while index < outline.blocks.len() {
        let next_start = starts.range(index + 1..).next().map_or(outline.blocks.len(), |(block, _)| *block);
        let start = starts.get(&index);
        // A step that is a heading holds the deeper ones. Any heading ends an item or a section.
        let level = start.and(outline.blocks[index].level()).unwrap_or(BOLD - 1);
        let ends_it = |other: &usize| outline.blocks[*other].level().is_some_and(|other| other <= level);
        let blocks = index..(index + 1..next_start).find(ends_it).unwrap_or(next_start);
        index = blocks.end;
        builder.enter(&outline.blocks[blocks.start]);
        match start {
            Some(start) => builder.add_step(start, blocks),
            None => builder.add_section(blocks, others),
        }
    }
    let mut plan = Plan {
        // A reader's own gate has to read it as a loose plan. `Input::read` then names the format.
        format: Format::Markdown,
        text: Lines::new(input.text.to_owned()),
        steps: builder.steps,
        fences: outline.fences.clone(),

        ..Plan::default()
    };
    finish_steps(&mut plan, is_called_done(input));
    dependencies::check(outline, &mut plan);
    if let Some(line) = outline.never_closed {
        let message = "what opens here is never closed, so the rest of the plan is not read; close it".into();
        plan.violations.push(Violation { code: "E100", line, message });
    }
    plan
}

/// The state between two steps.
struct Builder<'a> {
    input: &'a Input<'a>,
    steps: Vec<Step>,
    /// The steps that the next may be part of, each with its first block.
    open: Vec<(usize, &'a Block)>,
    /// The headings above the next block.
    headings: Vec<&'a Block>,
}

impl<'a> Builder<'a> {
    /// Notes that a step or a section starts at this block.
    fn enter(&mut self, block: &'a Block) {
        if let Some(level) = block.level() {
            self.headings.retain(|above| above.level() < Some(level));
            self.open.retain(|(_, above)| above.level().is_some_and(|above| above < level));
            self.headings.push(block);
        }
    }

    /// Adds the step that these blocks make.
    fn add_step(&mut self, start: &Start, blocks: Range<usize>) {
        let block = &self.input.outline.blocks[start.block];
        let holds_it = |(step, above): &(usize, &Block)| {
            let number = &self.steps[*step].number;
            let is_numbered_under = start.number.strip_prefix(number).is_some_and(|rest| rest.starts_with('.'));
            above.level().is_some() || above.indent + 1 < block.indent || is_numbered_under
        };
        self.open.truncate(self.open.iter().rposition(holds_it).map_or(0, |last| last + 1));
        let parent = self.open.last().map(|(step, _)| *step);
        let position = self.steps.iter().filter(|other| !other.is_section && other.parent == parent).count() + 1;
        let title = text::clip(&start.words.replace("**", ""), 80).into_owned();
        let name = match (start.number.as_str(), parent) {
            ("", Some(parent)) => format!("{}, item {position}", self.steps[parent].name),
            ("", None) => format!("{} {position}", start.noun),
            (number, _) => format!("{} {number}", start.noun).trim().to_owned(),
        };
        let is_marked = block.level().is_some() && says_done(&block.text);
        self.open.push((self.steps.len(), block));
        self.steps.push(Step {
            number: start.number.clone(),
            name,
            title,
            parent,
            ticked: block.ticked.or(is_marked.then_some(true)),
            is_parallel: start.is_parallel,
            heading_line: self.headings.last().map_or(0, |heading| heading.line),
            phase_line: self.headings.iter().find(|it| it.level() > Some(1)).map_or(0, |heading| heading.line),
            ..self.read(blocks, Some(&start.words), List::Tasks)
        });
    }

    /// Adds a section that is no step, if it orders work or checks it.
    fn add_section(&mut self, blocks: Range<usize>, others: OtherSections) {
        static_regex!(ABOUT_FILES, r"(?i)\bfiles?\b|^T-?[0-9]+");
        let all = &self.input.outline.blocks[blocks.clone()];
        let is_title = |heading: &&&Block| heading.line == self.input.outline.blocks[0].line;
        let titles: Vec<_> = self.headings.iter().skip_while(is_title).map(|heading| heading.title()).collect();
        let list = titles.iter().find_map(|title| list_under(title)).unwrap_or(List::Tasks);
        let is_work = matches!(others, OtherSections::All)
            || all.iter().any(|block| block.ticked.is_some())
            || titles.iter().any(|title| ABOUT_FILES.is_match(title));
        let list = if is_work || list == List::Checkpoint { list } else { List::Notes };
        if list == List::Notes || all.iter().all(Block::is_true_heading) {
            return;
        }
        let title = titles.last().map(|title| text::clip(title, 60).into_owned());
        let name = title.as_ref().map_or("The opening text".into(), |title| format!("The section \"{title}\""));
        // The plan's own title orders nothing.
        let blocks = blocks.start + usize::from(title.is_none() && all[0].is_true_heading())..blocks.end;
        let section = Step { name, is_section: true, ..self.read(blocks, None, list) };
        self.steps.push(Step { title: title.unwrap_or_default(), ..section });
    }

    /// A step with the lines and items of these blocks. `words` stand in for the text of the first.
    fn read(&self, blocks: Range<usize>, words: Option<&str>, list: List) -> Step {
        let Input { outline, roots, .. } = self.input;
        let mut reader = ItemReader::new(outline, roots, list);
        for index in blocks.clone() {
            reader.read(index, words.filter(|_| index == blocks.start).unwrap_or(&outline.blocks[index].text));
        }
        let end = outline.blocks.get(blocks.end).map_or(self.input.line_count + 1, |next| next.line);
        Step { lines: outline.blocks[blocks.start].line..end, items: reader.items, ..Step::default() }
    }
}

/// Gives each step an anchor of its own, and notes whether it ends in a commit and whether it is done.
/// A step with no box is done if its own status says so, or that of the step around it, or the plan's.
fn finish_steps(plan: &mut Plan, is_plan_done: bool) {
    static_regex!(COMMITS, r"(?im)\bgit commit\b|^[\W0-9]*(?:step [0-9]+\W+)?commit\b");
    let mut counts = HashMap::new();
    for index in 0..plan.steps.len() {
        let has_commit = COMMITS.is_match(plan.excerpt(&plan.steps[index].lines));
        let is_in_done_step = plan.steps[index].parent.is_some_and(|parent| plan.steps[parent].ticked == Some(true));
        let is_called_done = plan.excerpt(&plan.steps[index].lines).lines().any(|line| STATUS_DONE.is_match(line));
        let step = &mut plan.steps[index];
        let slug = step.name.to_lowercase().replace(|it: char| !it.is_alphanumeric(), "-");
        let count = counts.entry(slug.clone()).and_modify(|count| *count += 1).or_insert(1);
        step.anchor = if *count == 1 { slug } else { format!("{slug}--{count}") };
        step.has_commit = has_commit && !step.is_section;
        // The box for the commit cannot be ticked in that commit.
        let counts = |item: &&Item| item.list != List::Notes && !item.text.starts_with("Commit");
        let boxes = || step.items.iter().filter(counts).filter_map(|item| item.ticked);
        let of_boxes = boxes().next().map(|_| boxes().all(|ticked| ticked)).filter(|_| !step.is_section);
        step.ticked = step
            .ticked
            .or(of_boxes)
            .or((is_in_done_step || ((is_plan_done || is_called_done) && !step.is_section)).then_some(true));
    }
}

static_regex!(
    /// A line that gives a status of done.
    STATUS_DONE,
    r"(?i)^\s*(?:> |- )?\**status\**:\**\W*(?:done|completed?|implemented|shipped)\b"
);

/// Whether the plan's own status, in its front matter or its first lines, says that it is done.
fn is_called_done(input: &Input<'_>) -> bool {
    let Outline { front_matter, blocks, .. } = &input.outline;
    let mut headings = blocks.iter().filter(|block| block.level() > Some(1));
    let end = headings.next().map_or(0, |heading| heading.line).max(front_matter.end);
    input.text.lines().zip(1..end).any(|(line, _)| !line.starts_with(' ') && STATUS_DONE.is_match(line))
}
