//! A plan in the tugplan format.

mod read;

use std::collections::HashSet;
use std::ops::Range;

use super::Violation;
use crate::text::{Lines, static_regex};

/// A parsed plan. Lines are counted from 1.
#[derive(Default)]
pub struct Plan {
    pub text: Lines,
    pub headings: Vec<Heading>,
    /// Each `{#name}`, with its line.
    pub anchors: Vec<(String, u32)>,
    pub metadata: Vec<Row>,
    pub decisions: Vec<Decision>,
    /// In the order of the file, substeps too.
    pub steps: Vec<Step>,
    pub fences: Vec<Fence>,
    /// Lines that almost have one of the format's shapes.
    pub near_misses: Vec<Violation>,
}

/// A heading outside the fences.
pub struct Heading {
    pub level: usize,
    pub title: String,
    pub anchor: Option<String>,
    pub line: u32,
}

/// A fenced block of code.
pub struct Fence {
    pub language: String,
    pub text: String,
    /// Its ticks included.
    pub lines: Range<u32>,
}

/// A row of the metadata table.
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

/// A step or a substep.
#[derive(Default)]
pub struct Step {
    /// As it is written: `2`, or `2.1` for a substep.
    pub number: String,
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
    /// The level of its heading.
    level: usize,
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
    indent: usize,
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
}

/// Whether a name is valid as an anchor.
pub fn is_anchor(name: &str) -> bool {
    name.starts_with(|first: char| first != '-')
        && name.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'))
}

impl Plan {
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

    /// Whether its status is `done`, or it has tasks and all are ticked.
    pub fn is_finished(&self) -> bool {
        let mut with_tasks = self.steps.iter().filter(|step| step.boxes(List::Tasks).next().is_some()).peekable();
        self.field("Status").is_some_and(|row| row.value.eq_ignore_ascii_case("done"))
            || (with_tasks.peek().is_some() && with_tasks.all(Step::is_done))
    }
}

impl Step {
    /// Its name in messages, such as "Step 2".
    pub fn name(&self) -> String {
        format!("Step {}", self.number)
    }

    /// Whether it only sums up substeps, as "Step 2 Summary" does, and is no work of its own.
    pub fn is_summary(&self) -> bool {
        self.title.eq_ignore_ascii_case("summary")
    }

    /// Whether it has tasks and all are ticked.
    pub fn is_done(&self) -> bool {
        self.boxes(List::Tasks).next().is_some() && self.boxes(List::Tasks).all(|task| task.ticked == Some(true))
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
