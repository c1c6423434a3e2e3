//! Parses a tugplan. The format is defined line by line, so a near miss is told from prose here.
//! Markdown only says where the fences are.

use crate::markdown;
use crate::plan::Violation;
use crate::plan::document::{Decision, Fence, Heading, Item, List, Plan, Row, Step, is_anchor};
use crate::text::{Lines, static_regex};

static_regex!(
    /// An anchor, `{#name}`.
    ANCHOR,
    r"\{#([^}]+)\}"
);
static_regex!(
    /// A heading: its marks, its title and its anchor.
    HEADING,
    r"^(#{1,6})\s+(.*?)\s*(?:\{#([^}]+)\})?\s*$"
);
static_regex!(
    /// A step's title: its number and its words.
    STEP,
    r"^Step\s+([0-9]+(?:\.[0-9]+)?):?\s*(\S.*)$"
);
static_regex!(
    /// A decision's or question's title: its ID, its words and its status.
    DECISION,
    r"^\[([DQ][0-9]+)\]\s*(.+?)\s*(?:\((\w+)\))?$"
);
static_regex!(
    /// The phase's title.
    PHASE,
    r"^Phase\s+[0-9.]+:\s*\S"
);
static_regex!(
    /// A line that is meant as a step's heading.
    NEARLY_STEP,
    r"(?i)^#{1,6}\s+step\s+[0-9]"
);
static_regex!(
    /// A line that is meant as a decision's heading.
    NEARLY_DECISION,
    r"(?i)^\s*#{1,6}\s*\[[DQ][0-9]+\]"
);
static_regex!(
    /// A line that is meant as the phase's heading.
    NEARLY_PHASE,
    r"(?i)^#{1,6}\s+phase\s+[0-9.]+:"
);
static_regex!(
    /// A line that is meant as a Commit line.
    NEARLY_COMMIT,
    r"(?i)^\*{0,2}commit\*{0,2}:"
);
static_regex!(
    /// A label in bold, and what follows it.
    LABEL,
    r"^\*\*([A-Z][a-z]+(?: on)?):\*\*\s*(.*)$"
);
static_regex!(
    /// A list item: its indentation, its box's mark and its text.
    ITEM,
    r"^(\s*)(?:[-*+]|[0-9]+\.)\s+(?:\[([ xX])\]\s*)?(\S.*)$"
);

/// Whether a path, with a `/` before it, is a tugplan's.
pub fn is_its_place(path: &str) -> bool {
    path.contains("/.tugtool/") || path.contains("/tugplan-")
}

/// Whether a text has marks that only tugplans have. A broken one has lost some, so few are enough.
pub fn looks_like_it(text: &str) -> bool {
    static_regex!(
        SURE,
        r"(?m)^#+ .*\{#(?:step-[0-9]|phase-|plan-metadata|execution-steps|design-decisions|deliverables)|^#+ Plan Metadata|^\*\*Depends on:\*\* +#[a-z]|^#+ \[[DQ][0-9]+\]|^\*\*References:\*\* .*(?:\[D[0-9]+\]|\(#[a-z])"
    );
    static_regex!(STEP_HEADING, r"(?m)^#{3,5}\s+Step\s+[0-9]");
    let labels = ["References", "Artifacts", "Tasks", "Tests", "Checkpoint", "Rollback", "Commit"];
    let count = labels.iter().filter(|label| text.contains(&format!("\n**{label}:**"))).count();
    SURE.is_match(text) || (STEP_HEADING.is_match(text) && count >= 2 && text.contains("\n**Tasks:**"))
}

/// Parses a tugplan. It never fails: what is wrong with the text is for `validate` to say.
pub fn read(text: &str) -> Plan {
    let whole = Lines::new(text.to_owned());
    let fences: Vec<_> = markdown::blocks(text, 0).into_iter().filter_map(|block| Fence::of(block, &whole)).collect();
    let mut reader = Reader::default();
    for (line, number) in text.lines().zip(1..) {
        match fences.get(fences.partition_point(|fence| fence.lines.end <= number)) {
            Some(fence) if fence.lines.contains(&number) => reader.read_fenced(line, number),
            _ => reader.read(line, number),
        }
        if reader.in_step
            && let Some(step) = reader.plan.steps.last_mut()
        {
            step.lines.end = number + 1;
        }
    }
    Plan { text: whole, fences, ..reader.plan }
}

impl List {
    /// The list that a label or a heading names.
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

/// The state of the parser between two lines.
#[derive(Default)]
struct Reader {
    plan: Plan,
    /// Whether the last step is still open.
    in_step: bool,
    /// The level of the last step's heading.
    step_level: usize,
    /// The list that the next item belongs to.
    list: List,
    /// The caption that the next item stands under.
    caption: String,
    /// Whether the line above belongs to an item.
    in_item: bool,
    metadata: MetadataTable,
}

/// Where the parser is with regard to the metadata table.
#[derive(Clone, Copy, Default, PartialEq)]
enum MetadataTable {
    #[default]
    Before,
    Inside,
    After,
}

impl Reader {
    /// Reads a line outside the fences.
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
            || self.read_step_line(line, number)
            || (in_item && self.read_continuation(line));
        if !is_understood {
            self.read_caption(line);
            self.note_near_miss(line, number);
        }
    }

    /// Records it if a line that was not understood nearly has one of the format's shapes.
    fn note_near_miss(&mut self, line: &str, number: u32) {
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
        if let Some((code, _, message)) = near_misses.iter().find(|(_, shape, _)| shape.is_match(line)) {
            self.near_miss(code, number, message);
        }
    }

    /// Records a near miss under its code.
    fn near_miss(&mut self, code: &'static str, line: u32, message: &str) {
        self.plan.violations.push(Violation { code, line, message: message.into() });
    }

    /// Reads a line inside a fence, where one of the format's headings suggests that the fence is not closed.
    fn read_fenced(&mut self, line: &str, number: u32) {
        if [&NEARLY_STEP, &NEARLY_DECISION, &NEARLY_PHASE].iter().any(|shape| shape.is_match(line)) {
            let message = "this heading is inside a code fence; close the fence above it, or reword the example";
            self.near_miss("P006", number, message);
        }
    }

    /// Reads a row of the metadata, which is the first table under its heading, or else the first of fields and values.
    /// Returns whether the line is one.
    fn read_metadata(&mut self, line: &str, number: u32) -> bool {
        let cells: Vec<_> = line.strip_prefix('|').unwrap_or_default().split('|').map(str::trim).collect();
        let [name, value, ..] = cells[..] else {
            if self.metadata == MetadataTable::Inside {
                self.metadata = MetadataTable::After;
            }
            return false;
        };
        let is_rule = name.contains('-') && name.trim_matches(['-', ':']).is_empty();
        let is_under_heading =
            self.plan.headings.last().is_some_and(|heading| heading.title.to_lowercase().contains("metadata"));
        match self.metadata {
            MetadataTable::Before if is_under_heading || (name, value) == ("Field", "Value") => {
                self.metadata = MetadataTable::Inside;
            }
            MetadataTable::Inside if !is_rule => {
                self.plan.metadata.push(Row { name: name.into(), value: value.into(), line: number });
            }
            _ => {}
        }
        self.metadata == MetadataTable::Inside
    }

    /// Reads a heading. Returns whether it is one of the format's own.
    fn read_heading(&mut self, line: &str, number: u32) -> bool {
        let Some(found) = HEADING.captures(line) else { return false };
        let level = found[1].len();
        let title = &found[2];
        let anchor = found.get(3).map(|anchor| anchor.as_str().to_owned()).filter(|anchor| is_anchor(anchor));
        self.plan.headings.push(Heading { level, title: title.into(), anchor: anchor.clone(), line: number });

        if (3..=5).contains(&level)
            && let Some(step) = STEP.captures(title)
        {
            self.open_step(Step {
                number: step[1].into(),
                name: format!("Step {}", &step[1]),
                title: step[2].into(),
                anchor: anchor.unwrap_or_else(|| format!("step-{}", step[1].replace('.', "-"))),
                lines: number..number,
                ..Step::default()
            });
            self.step_level = level;
            return true;
        }
        if let Some(list) = List::labelled(title) {
            self.list = list;
        } else if !self.plan.steps.is_empty() && (level > self.step_level || title.starts_with("Step ")) {
            self.caption = title.into();
        } else {
            self.in_step = false;
        }
        if level == 4
            && let Some(decision) = DECISION.captures(title)
        {
            let status = decision.get(3).map(|status| status.as_str().to_owned());
            self.plan.decisions.push(Decision { id: decision[1].into(), status, line: number });
            return true;
        }
        level == 2 && PHASE.is_match(title)
    }

    /// Starts a step. One with a dot in its number is a substep of the last that has none.
    fn open_step(&mut self, mut step: Step) {
        if step.number.contains('.') {
            step.parent = self.plan.steps.iter().rposition(|other| !other.number.contains('.'));
        }
        self.plan.steps.push(step);
        self.in_step = true;
        self.list = List::Tasks;
        self.caption.clear();
    }

    /// The step that the current line belongs to.
    fn current_step(&mut self) -> Option<&mut Step> {
        if self.in_step { self.plan.steps.last_mut() } else { None }
    }

    /// Reads an item or a label of the current step. Returns whether the line is one.
    fn read_step_line(&mut self, line: &str, number: u32) -> bool {
        if !self.in_step {
            return false;
        }
        if let Some(found) = ITEM.captures(line) {
            self.add_item(&found[3], number, found.get(2).map(|mark| mark.as_str() != " "), found[1].len());
            self.in_item = true;
            return true;
        }
        let Some(found) = LABEL.captures(line) else { return false };
        let label = &found[1];
        let rest = found[2].trim();
        if let Some(list) = List::labelled(label) {
            self.list = list;
            self.caption.clear();
            // The template's own hints stand in brackets.
            if !rest.is_empty() && !rest.starts_with('(') {
                self.add_item(rest, number, None, 0);
            }
            return true;
        }
        let Some(step) = self.current_step() else { return false };
        match label {
            "Depends on" => step.depends_on = Some(rest.into()),
            "References" if !rest.is_empty() => step.references = Some(rest.into()),
            "Commit" if rest.strip_prefix('`').is_some_and(|message| message.find('`') > Some(0)) => {
                step.has_commit = true
            }
            _ => return false,
        }
        true
    }

    /// Adds an item to the current list of the current step.
    fn add_item(&mut self, text: &str, line: u32, ticked: Option<bool>, indent: usize) {
        let list = self.list;
        let caption = self.caption.clone();
        let Some(step) = self.current_step() else { return };
        let above = step.items.iter().rposition(|other| other.indent < indent || other.list != list);
        let parent = above.filter(|&index| step.items[index].list == list);
        step.items.push(Item { list, text: text.trim().into(), line, ticked, parent, caption, indent });
    }

    /// Appends an indented line to the item above it. Returns whether the line is one.
    fn read_continuation(&mut self, line: &str) -> bool {
        let is_indented = line.starts_with([' ', '\t']) && !line.trim().is_empty();
        if is_indented && let Some(item) = self.current_step().and_then(|step| step.items.last_mut()) {
            item.text.extend([" ", line.trim()]);
            self.in_item = true;
        }
        self.in_item
    }

    /// Takes any other line of a step for a caption, if it is emphasised, is code or ends in a colon.
    fn read_caption(&mut self, line: &str) {
        if self.in_step && (line.starts_with(['*', '_', '`']) || line.trim_end().ends_with(':')) {
            self.caption = line.trim().into();
        }
    }
}
