//! Reads a plan in the tugplan format. The format is defined line by line, so a near miss is told from prose here.

use std::collections::HashSet;
use std::ops::Range;

use super::validate::Violation;
use crate::text::{Lines, constant};

constant!(ANCHOR, r"\{#([^}]+)\}");
constant!(HEADING, r"^(#{1,6})\s+(.*?)\s*(?:\{#([^}]+)\})?\s*$");
constant!(STEP, r"^Step\s+([0-9]+(?:\.[0-9]+)?):?\s*(\S.*)$");
constant!(DECISION, r"^\[([DQ][0-9]+)\]\s*(.+?)\s*(?:\((\w+)\))?$");
constant!(PHASE, r"^Phase\s+[0-9.]+:\s*\S");
constant!(NEARLY_STEP, r"(?i)^#{1,6}\s+step\s+[0-9]");
constant!(NEARLY_DECISION, r"(?i)^\s*#{1,6}\s*\[[DQ][0-9]+\]");
constant!(NEARLY_PHASE, r"(?i)^#{1,6}\s+phase\s+[0-9.]+:");
constant!(NEARLY_COMMIT, r"(?i)^\*{0,2}commit\*{0,2}:");
constant!(LABEL, r"^\*\*([A-Z][a-z]+(?: on)?):\*\*\s*(.*)$");
constant!(ITEM, r"^(\s*)(?:[-*+]|[0-9]+\.)\s+(?:\[([ xX])\]\s*)?(\S.*)$");

/// Lines are counted from 1.
#[derive(Default)]
pub struct Plan {
    pub text: Lines,
    pub headings: Vec<Heading>,
    pub anchors: Vec<(String, u32)>,
    pub metadata: Vec<Row>,
    pub decisions: Vec<Decision>,
    /// In the order of the file, substeps too.
    pub steps: Vec<Step>,
    /// The language and text of each code fence, and its first line.
    pub fences: Vec<(String, String, u32)>,
    pub near_misses: Vec<Violation>,
}

pub struct Heading {
    pub level: usize,
    pub title: String,
    pub anchor: Option<String>,
    pub line: u32,
}

pub struct Row {
    pub name: String,
    pub value: String,
    pub line: u32,
}

/// A decision, `D01`, or a question, `Q01`.
pub struct Decision {
    pub id: String,
    pub status: Option<String>,
    pub line: u32,
}

#[derive(Default)]
pub struct Step {
    pub number: String,
    pub title: String,
    pub anchor: String,
    /// From its heading to the next step's, or the end of the steps.
    pub lines: Range<u32>,
    pub parent: Option<usize>,
    /// What follows the label.
    pub depends_on: Option<String>,
    pub references: Option<String>,
    pub has_commit: bool,
    pub items: Vec<Item>,
    level: usize,
}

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

impl List {
    fn labelled(label: &str) -> Option<Self> {
        match label.trim_end_matches(':').to_lowercase().as_str() {
            "tasks" => Some(Self::Tasks),
            "artifacts" => Some(Self::Artifacts),
            "tests" => Some(Self::Tests),
            "checkpoint" | "checkpoints" => Some(Self::Checkpoint),
            "rollback" => Some(Self::Rollback),
            _ => None,
        }
    }
}

pub fn is_anchor(name: &str) -> bool {
    name.starts_with(|first: char| first != '-')
        && name.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'))
}

#[derive(Default)]
struct Reader {
    plan: Plan,
    /// The opening run of the fence that is open.
    fence: Option<String>,
    in_step: bool,
    list: List,
    caption: String,
    /// Whether the line above belongs to an item, and whether to the metadata table.
    in_item: bool,
    in_metadata: bool,
    has_metadata: bool,
}

impl Plan {
    pub fn read(text: &str) -> Self {
        let mut reader = Reader::default();
        for (line, number) in text.lines().zip(1..) {
            reader.read(line, number);
            if let Some(step) = reader.plan.steps.last_mut().filter(|_| reader.in_step) {
                step.lines.end = number + 1;
            }
        }
        Self { text: Lines::new(text.to_owned()), ..reader.plan }
    }

    pub fn field(&self, name: &str) -> Option<&Row> {
        self.metadata.iter().find(|row| row.name.eq_ignore_ascii_case(name) && !row.value.is_empty())
    }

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

    pub fn is_finished(&self) -> bool {
        let mut with_tasks = self.steps.iter().filter(|step| step.boxes(List::Tasks).next().is_some()).peekable();
        self.field("Status").is_some_and(|row| row.value.eq_ignore_ascii_case("done"))
            || (with_tasks.peek().is_some() && with_tasks.all(Step::is_done))
    }
}

impl Step {
    pub fn name(&self) -> String {
        format!("Step {}", self.number)
    }

    /// "Step 2 Summary" sums up substeps, and is no work of its own.
    pub fn is_summary(&self) -> bool {
        self.title.eq_ignore_ascii_case("summary")
    }

    pub fn is_done(&self) -> bool {
        self.boxes(List::Tasks).next().is_some() && self.boxes(List::Tasks).all(|task| task.ticked == Some(true))
    }

    pub fn items_in(&self, list: List) -> impl Iterator<Item = &Item> {
        self.items.iter().filter(move |item| item.list == list)
    }

    pub fn boxes(&self, list: List) -> impl Iterator<Item = &Item> {
        self.items_in(list).filter(|item| item.ticked.is_some() && item.indent == 0)
    }

    pub fn dependencies(&self) -> Vec<&str> {
        anchors_cited(self.depends_on.as_deref().unwrap_or_default())
    }
}

pub fn anchors_cited(text: &str) -> Vec<&str> {
    constant!(CITED, r"#[a-z0-9-]+");
    let mut seen = HashSet::new();
    CITED.find_iter(text).map(|found| &found.as_str()[1..]).filter(|anchor| seen.insert(*anchor)).collect()
}

impl Reader {
    fn read(&mut self, line: &str, number: u32) {
        if self.read_fence(line, number) {
            return;
        }
        for name in ANCHOR.captures_iter(line).map(|found| found[1].to_owned()) {
            if !is_anchor(&name) {
                self.near_miss("P005", number, &format!("`{{#{name}}}` is no anchor; use only `a-z`, `0-9` and `-`"));
            }
            self.plan.anchors.push((name, number));
        }
        let in_item = std::mem::take(&mut self.in_item);
        let is_understood = self.read_metadata(line, number)
            || self.read_heading(line, number)
            || self.read_step_line(line, number, in_item);
        let near_misses = [
            ("P001", &NEARLY_STEP, "this is nearly a step heading; write `#### Step N: Title {#step-n}`"),
            (
                "P002",
                &NEARLY_DECISION,
                "this is nearly a decision heading; write `#### [D01] Title (DECIDED) {#d01-name}`",
            ),
            ("P003", &NEARLY_PHASE, "this is nearly the phase heading; write `## Phase N.N: Title {#name}`"),
            (
                "P007",
                &NEARLY_COMMIT,
                "this is nearly a Commit line; in a step, write **Commit:** and the message in backticks",
            ),
        ];
        if let Some((code, _, message)) =
            near_misses.iter().find(|(_, shape, _)| !is_understood && shape.is_match(line))
        {
            self.near_miss(code, number, message);
        }
    }

    fn near_miss(&mut self, code: &'static str, line: u32, message: &str) {
        self.plan.near_misses.push(Violation { code, line, message: message.into() });
    }

    /// Returns whether the line belongs to a fence.
    fn read_fence(&mut self, line: &str, number: u32) -> bool {
        let bare = line.trim();
        let info = bare.trim_start_matches(if bare.starts_with('~') { '~' } else { '`' });
        let run = &bare[..bare.len() - info.len()];
        match &self.fence {
            None if run.len() >= 3 && !info.contains('`') => {
                self.fence = Some(run.into());
                self.plan.fences.push((
                    info.split([' ', ',']).next().unwrap_or_default().to_lowercase(),
                    String::new(),
                    number,
                ));
            }
            None => return false,
            Some(opening) if run.starts_with(opening.as_str()) && info.is_empty() => self.fence = None,
            Some(_) => {
                self.plan.fences.last_mut().into_iter().for_each(|(_, text, _)| text.extend([line, "\n"]));
                if [&NEARLY_STEP, &NEARLY_DECISION, &NEARLY_PHASE].iter().any(|shape| shape.is_match(line)) {
                    self.near_miss(
                        "P006",
                        number,
                        "this heading is inside a code fence; close the fence above it, or reword the example",
                    );
                }
            }
        }
        true
    }

    /// The metadata is the first table under its heading, or else the first of fields and values.
    fn read_metadata(&mut self, line: &str, number: u32) -> bool {
        let cells: Vec<_> = line.strip_prefix('|').unwrap_or_default().split('|').map(str::trim).collect();
        let [name, value, ..] = cells[..] else {
            self.in_metadata = false;
            return false;
        };
        if self.in_metadata && !name.contains("---") {
            self.plan.metadata.push(Row { name: name.into(), value: value.into(), line: number });
        }
        let is_under_heading =
            self.plan.headings.last().is_some_and(|heading| heading.title.to_lowercase().contains("metadata"));
        if !self.has_metadata && (is_under_heading || (name, value) == ("Field", "Value")) {
            (self.in_metadata, self.has_metadata) = (true, true);
        }
        self.in_metadata
    }

    /// Returns whether it is one of the format's own headings.
    fn read_heading(&mut self, line: &str, number: u32) -> bool {
        let Some(found) = HEADING.captures(line) else { return false };
        let (level, title) = (found[1].len(), &found[2]);
        let anchor = found.get(3).map(|anchor| anchor.as_str().to_owned()).filter(|anchor| is_anchor(anchor));
        self.plan.headings.push(Heading { level, title: title.into(), anchor: anchor.clone(), line: number });

        if let Some(step) = STEP.captures(title).filter(|_| (3..=5).contains(&level)) {
            let steps = &mut self.plan.steps;
            let parent = steps.iter().rposition(|other| !other.number.contains('.')).filter(|_| step[1].contains('.'));
            let anchor = anchor.unwrap_or_else(|| format!("step-{}", step[1].replace('.', "-")));
            steps.push(Step {
                number: step[1].into(),
                title: step[2].into(),
                anchor,
                lines: number..number,
                parent,
                level,
                ..Step::default()
            });
            (self.in_step, self.list, self.caption) = (true, List::Tasks, String::new());
            return true;
        }
        match List::labelled(title) {
            Some(list) => self.list = list,
            None if self.plan.steps.last().is_some_and(|step| level > step.level || title.starts_with("Step ")) => {
                self.caption = title.into()
            }
            None => self.in_step = false,
        }
        let decision = DECISION.captures(title).filter(|_| level == 4);
        let status = |found: &regex::Captures<'_>| found.get(3).map(|status| status.as_str().to_owned());
        self.plan.decisions.extend(decision.iter().map(|found| Decision {
            id: found[1].into(),
            status: status(found),
            line: number,
        }));
        decision.is_some() || (level == 2 && PHASE.is_match(title))
    }

    fn read_step_line(&mut self, line: &str, number: u32, in_item: bool) -> bool {
        let Some(step) = self.plan.steps.last_mut().filter(|_| self.in_step) else { return false };
        let mut item = |list, caption: &str, text: &str, ticked, indent| {
            let parent = step
                .items
                .iter()
                .rposition(|other| other.indent < indent || other.list != list)
                .filter(|&index| step.items[index].list == list);
            step.items.push(Item {
                list,
                text: text.trim().into(),
                line: number,
                ticked,
                parent,
                caption: caption.into(),
                indent,
            });
        };
        if let Some(found) = ITEM.captures(line) {
            item(self.list, &self.caption, &found[3], found.get(2).map(|mark| mark.as_str() != " "), found[1].len());
            self.in_item = true;
            return true;
        }
        let label = LABEL.captures(line);
        let (label, rest) = label.as_ref().map_or(("", ""), |found| (&found[1], found[2].trim()));
        match (label, List::labelled(label)) {
            (_, Some(list)) => {
                (self.list, self.caption) = (list, String::new());
                // The template's own hints stand in brackets.
                if !rest.is_empty() && !rest.starts_with('(') {
                    item(list, "", rest, None, 0);
                }
            }
            ("Depends on", _) => step.depends_on = Some(rest.into()),
            ("References", _) if !rest.is_empty() => step.references = Some(rest.into()),
            ("Commit", _) if rest.strip_prefix('`').is_some_and(|message| message.find('`') > Some(0)) => {
                step.has_commit = true
            }
            _ if in_item && line.starts_with([' ', '\t']) && !line.trim().is_empty() => {
                step.items.last_mut().into_iter().for_each(|item| item.text.extend([" ", line.trim()]));
                self.in_item = true;
            }
            _ => {
                if line.starts_with(['*', '_', '`']) || line.trim_end().ends_with(':') {
                    self.caption = line.trim().into();
                }
                return false;
            }
        }
        true
    }
}
