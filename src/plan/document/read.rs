//! The format is defined line by line, so a near miss is told from prose here. Markdown says where the fences are.

use super::{Decision, Fence, Heading, Item, List, Plan, Row, Step, is_anchor};
use crate::markdown::{self, Block, BlockKind};
use crate::plan::Violation;
use crate::text::{Lines, static_regex};

static_regex!(ANCHOR, r"\{#([^}]+)\}");
static_regex!(HEADING, r"^(#{1,6})\s+(.*?)\s*(?:\{#([^}]+)\})?\s*$");
static_regex!(STEP, r"^Step\s+([0-9]+(?:\.[0-9]+)?):?\s*(\S.*)$");
static_regex!(DECISION, r"^\[([DQ][0-9]+)\]\s*(.+?)\s*(?:\((\w+)\))?$");
static_regex!(PHASE, r"^Phase\s+[0-9.]+:\s*\S");
static_regex!(NEARLY_STEP, r"(?i)^#{1,6}\s+step\s+[0-9]");
static_regex!(NEARLY_DECISION, r"(?i)^\s*#{1,6}\s*\[[DQ][0-9]+\]");
static_regex!(NEARLY_PHASE, r"(?i)^#{1,6}\s+phase\s+[0-9.]+:");
static_regex!(NEARLY_COMMIT, r"(?i)^\*{0,2}commit\*{0,2}:");
static_regex!(LABEL, r"^\*\*([A-Z][a-z]+(?: on)?):\*\*\s*(.*)$");
static_regex!(ITEM, r"^(\s*)(?:[-*+]|[0-9]+\.)\s+(?:\[([ xX])\]\s*)?(\S.*)$");

impl Plan {
    pub fn read(text: &str) -> Self {
        let whole = Lines::new(text.to_owned());
        let fences: Vec<_> = markdown::blocks(text, 0).into_iter().filter_map(|block| fence(block, &whole)).collect();
        let mut reader = Reader::default();
        for (line, number) in text.lines().zip(1..) {
            match fences.get(fences.partition_point(|fence| fence.lines.end <= number)) {
                Some(fence) if fence.lines.contains(&number) => reader.read_fenced(line, number),
                _ => reader.read(line, number),
            }
            if let Some(step) = reader.plan.steps.last_mut().filter(|_| reader.in_step) {
                step.lines.end = number + 1;
            }
        }
        Self { text: whole, fences, ..reader.plan }
    }
}

fn fence(block: Block, whole: &Lines) -> Option<Fence> {
    let BlockKind::Fence(fence) = block.kind else { return None };
    let (lines, language) = (whole.lines_of(&block.span), fence.language.split(',').next()?.into());
    Some(Fence { language, text: fence.text, lines: lines.start..lines.end + 1 })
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

#[derive(Default)]
struct Reader {
    plan: Plan,
    in_step: bool,
    list: List,
    caption: String,
    /// Whether the line above belongs to an item, and whether to the metadata table.
    in_item: bool,
    in_metadata: bool,
    has_metadata: bool,
}

impl Reader {
    fn read(&mut self, line: &str, number: u32) {
        // Also in a code span, as the format's own validator has it.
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

    fn read_fenced(&mut self, line: &str, number: u32) {
        if [&NEARLY_STEP, &NEARLY_DECISION, &NEARLY_PHASE].iter().any(|shape| shape.is_match(line)) {
            let message = "this heading is inside a code fence; close the fence above it, or reword the example";
            self.near_miss("P006", number, message);
        }
    }

    /// The metadata is the first table under its heading, or else the first of fields and values.
    fn read_metadata(&mut self, line: &str, number: u32) -> bool {
        let cells: Vec<_> = line.strip_prefix('|').unwrap_or_default().split('|').map(str::trim).collect();
        let [name, value, ..] = cells[..] else {
            self.in_metadata = false;
            return false;
        };
        if self.in_metadata && !(name.contains('-') && name.trim_matches(['-', ':']).is_empty()) {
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
