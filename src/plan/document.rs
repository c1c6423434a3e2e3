//! A plan of any format: its steps, their items and dependencies, and what is done.

use std::collections::HashSet;
use std::ops::Range;

use super::Violation;
use crate::domain::Keyword;
use crate::markdown::{Block, BlockKind};
use crate::text::{Lines, static_regex};

/// The tool, or the convention, that a plan is written for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Format {
    #[default]
    Tugplan,
    Kiro,
    SpecKit,
    OpenSpec,
    Superpowers,
    ExecPlan,
    Cursor,
    Markdown,
}

impl Keyword for Format {
    const WORDS: &'static [(&'static str, Self)] = &[
        ("tugplan", Self::Tugplan),
        ("kiro", Self::Kiro),
        ("spec-kit", Self::SpecKit),
        ("openspec", Self::OpenSpec),
        ("superpowers", Self::Superpowers),
        ("execplan", Self::ExecPlan),
        ("cursor", Self::Cursor),
        ("markdown", Self::Markdown),
    ];
}

/// A parsed plan. Lines are counted from 1. Only a tugplan has `headings`, `anchors` and `decisions`.
#[derive(Default)]
pub struct Plan {
    pub format: Format,
    pub text: Lines,
    pub headings: Vec<Heading>,
    /// Each `{#name}`, with its line.
    pub anchors: Vec<(String, u32)>,
    pub metadata: Vec<Row>,
    pub decisions: Vec<Decision>,
    /// In the order of the file, substeps and sections too.
    pub steps: Vec<Step>,
    pub fences: Vec<Fence>,
    /// What its reader has found against its format.
    pub violations: Vec<Violation>,
    /// Whether it says that the work is over, whatever its steps say.
    pub is_over: bool,
    /// The file beside it that has the steps, where its format keeps them apart.
    pub steps_are_in: Option<&'static str>,
}

/// A heading outside the fences.
pub struct Heading {
    pub level: usize,
    pub title: String,
    pub anchor: Option<String>,
    pub line: u32,
}

/// A fenced block of code.
#[derive(Clone, Default)]
pub struct Fence {
    pub language: String,
    pub text: String,
    /// Its ticks included.
    pub lines: Range<u32>,
    pub is_closed: bool,
}

impl Fence {
    /// The block of `whole` as a fence, if it is one.
    pub fn of(block: Block, whole: &Lines) -> Option<Self> {
        let BlockKind::Fence(fence) = block.kind else { return None };
        let lines = whole.lines_of(&block.span);
        let language = fence.language.split(',').next()?.into();
        Some(Self { language, text: fence.text, lines: lines.start..lines.end + 1, is_closed: fence.closed })
    }
}

/// A row of a tugplan's metadata table.
pub struct Row {
    pub name: String,
    pub value: String,
    pub line: u32,
}

/// A decision, `D01`, or a question, `Q01`.
pub struct Decision {
    pub id: String,
    /// The word in brackets at the end of its heading.
    pub status: Option<String>,
    pub line: u32,
}

/// A step, a substep, or a section that tells more of the steps' work.
#[derive(Default)]
pub struct Step {
    /// As it is written: `2`, `2.1` or `T012`. Empty if it has none.
    pub number: String,
    /// Its name in messages, such as "Step 2".
    pub name: String,
    pub title: String,
    pub anchor: String,
    /// From its heading to the next step's, or the end of the steps.
    pub lines: Range<u32>,
    pub parent: Option<usize>,
    /// What follows the label `Depends on`.
    pub depends_on: Option<String>,
    /// What follows the label `References`.
    pub references: Option<String>,
    pub has_commit: bool,
    pub items: Vec<Item>,
    /// The steps that it depends on. A tugplan's are in `depends_on`.
    pub after: Vec<usize>,
    /// Whether it is marked as done, if it has marks. A tugplan's are on its tasks alone.
    pub ticked: Option<bool>,
    pub is_parallel: bool,
    /// Whether it is a section, such as a table of files, which has no place in the order of the steps.
    pub is_section: bool,
    /// The line of the nearest heading above it, or its own.
    pub heading_line: u32,
    /// The line of the outermost such heading, the title aside.
    pub phase_line: u32,
}

/// An item in one of a step's lists.
pub struct Item {
    pub list: List,
    /// With its continuation lines.
    pub text: String,
    pub line: u32,
    /// Whether its box is ticked, if it has one.
    pub ticked: Option<bool>,
    /// The index of the item that it is nested in.
    pub parent: Option<usize>,
    /// The last caption above it, such as `**src/main.rs:**`.
    pub caption: String,
    pub indent: usize,
}

/// The lists of a step, each under its own label.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum List {
    /// Boxes under no label are tasks.
    #[default]
    Tasks,
    Artifacts,
    Tests,
    Checkpoint,
    Rollback,
    /// Background, which orders nothing.
    Notes,
}

impl List {
    /// Whether its items order work.
    pub fn is_work(self) -> bool {
        matches!(self, Self::Tasks | Self::Artifacts)
    }
}

/// Whether a name is valid as an anchor.
pub fn is_anchor(name: &str) -> bool {
    name.starts_with(|first: char| first != '-')
        && name.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'))
}

impl Plan {
    /// Whether it is a tugplan, whose wording and order are held to more than those of other formats.
    pub fn is_tugplan(&self) -> bool {
        self.format == Format::Tugplan
    }

    /// The steps and substeps, without the sections.
    pub fn work_steps(&self) -> impl Iterator<Item = &Step> {
        self.steps.iter().filter(|step| !step.is_section)
    }

    /// The metadata row of this name, in any case, unless its value is empty.
    pub fn field(&self, name: &str) -> Option<&Row> {
        self.metadata.iter().find(|row| row.name.eq_ignore_ascii_case(name) && !row.value.is_empty())
    }

    /// The text of these lines.
    pub fn excerpt(&self, lines: &Range<u32>) -> &str {
        self.text.get(crate::domain::LineRange { start: lines.start, end: lines.end.saturating_sub(1) })
    }

    /// The lines from a heading or an anchored caption to the next heading that is no deeper.
    pub fn section(&self, line: u32) -> Range<u32> {
        let next = self.headings.partition_point(|heading| heading.line <= line);
        let level =
            self.headings[..next].last().filter(|heading| heading.line == line).map_or(6, |heading| heading.level);
        line..self.headings[next..]
            .iter()
            .find(|heading| heading.level <= level)
            .map_or(self.text.count() + 1, |heading| heading.line)
    }

    /// Whether the step at `index` is the parent of the next.
    pub fn has_substeps(&self, index: usize) -> bool {
        self.steps.get(index + 1).is_some_and(|next| next.parent == Some(index))
    }

    /// The steps that one depends on by name.
    pub fn needs(&self, step: &Step) -> Vec<usize> {
        step.dependencies()
            .into_iter()
            .filter_map(|anchor| self.steps.iter().position(|other| other.anchor == anchor))
            .chain(step.after.iter().copied())
            .collect()
    }

    /// The steps that are surely done by the end of one, itself included.
    pub fn prerequisites(&self, step: usize) -> Vec<usize> {
        let mut before = vec![step];
        let mut next = 0;
        while let Some(&current) = before.get(next) {
            let substeps = (0..step).filter(|&other| self.steps[other].parent == Some(current));
            let direct = self.needs(&self.steps[current]).into_iter().chain(self.steps[current].parent).chain(substeps);
            let new: Vec<_> = direct.filter(|other| !before.contains(other)).collect();
            before.extend(new);
            next += 1;
        }
        before
    }

    /// Whether its status is `done`, or its steps have marks and all are ticked.
    pub fn is_finished(&self) -> bool {
        let counts = |(index, step): &(usize, &Step)| match self.format {
            Format::Tugplan => step.boxes(List::Tasks).next().is_some(),
            _ => !step.is_section && (step.ticked.is_some() || !self.has_substeps(*index)),
        };
        let mut counted = self.steps.iter().enumerate().filter(counts).peekable();
        self.is_over
            || self.field("Status").is_some_and(|row| row.value.eq_ignore_ascii_case("done"))
            || (counted.peek().is_some() && counted.all(|(_, step)| step.is_done()))
    }

    /// Whether anything in it is ticked.
    pub fn has_begun(&self) -> bool {
        self.steps.iter().any(|step| step.is_done() || step.items.iter().any(|item| item.ticked == Some(true)))
    }
}

impl Step {
    /// Whether it only sums up substeps, as "Step 2 Summary" does, and is no work of its own.
    pub fn is_summary(&self) -> bool {
        self.title.eq_ignore_ascii_case("summary")
    }

    /// Whether it is marked as done, or has tasks and all are ticked.
    pub fn is_done(&self) -> bool {
        let tasks = || self.boxes(List::Tasks).filter(|_| !self.is_section);
        self.ticked.unwrap_or_else(|| tasks().next().is_some() && tasks().all(|task| task.ticked == Some(true)))
    }

    /// Whether an item is done: by its own box, or else by that of an item around it, or else with its step.
    pub fn is_item_done(&self, item: usize) -> bool {
        let mut around = std::iter::successors(Some(&self.items[item]), |item| Some(&self.items[item.parent?]));
        around.find_map(|item| item.ticked).unwrap_or_else(|| self.is_done())
    }

    /// The items of one list, nested ones included.
    pub fn items_in(&self, list: List) -> impl Iterator<Item = &Item> {
        self.items.iter().filter(move |item| item.list == list)
    }

    /// The items of one list that have a box and are not nested.
    pub fn boxes(&self, list: List) -> impl Iterator<Item = &Item> {
        self.items_in(list).filter(|item| item.ticked.is_some() && item.indent == 0)
    }

    /// The anchors in its `Depends on` line.
    pub fn dependencies(&self) -> Vec<&str> {
        anchors_cited(self.depends_on.as_deref().unwrap_or_default())
    }
}

/// The name of each `#anchor` in a text, once.
pub fn anchors_cited(text: &str) -> Vec<&str> {
    static_regex!(CITED, r"#[a-z0-9-]+");
    let mut seen = HashSet::new();
    CITED.find_iter(text).map(|found| &found.as_str()[1..]).filter(|anchor| seen.insert(*anchor)).collect()
}

/// The cycles in a graph, given the nodes that each node needs. No node is in two of them.
///
/// Follows unchecked needs until it meets a node again, or reaches one that has none, which is then checked.
pub fn cycles(needs: &[Vec<usize>]) -> Vec<Vec<usize>> {
    let mut cycles = Vec::new();
    let mut is_checked = vec![false; needs.len()];
    while let Some(first) = is_checked.iter().position(|done| !done) {
        let mut path = vec![first];
        while let Some(&next) = needs[path[path.len() - 1]].iter().find(|&&need| !is_checked[need]) {
            if let Some(start) = path.iter().position(|&node| node == next) {
                path.drain(..start);
                path.iter().for_each(|&node| is_checked[node] = true);
                cycles.push(path.clone());
                break;
            }
            path.push(next);
        }
        is_checked[path[path.len() - 1]] = true;
    }
    cycles
}
