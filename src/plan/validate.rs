//! A tugplan's skeleton gate: the format's own rules, by their codes. Other formats have theirs with their readers.

use std::collections::HashMap;

use super::Violation;
use super::document::{List, Plan, Step, anchors_cited, cycles, is_anchor};
use super::skeleton::Skeleton;
use crate::domain::Strictness;
use crate::text::{self, static_regex};

static_regex!(
    /// A citation such as `[D01]`.
    CITED_DECISION,
    r"\[(D[0-9]{2,})\]"
);
static_regex!(
    /// A step that is named by its number, and not by its anchor.
    STEP_IN_PROSE,
    r"(?i)\bstep\s+[0-9]"
);
/// From this many lines on, splitting the plan is suggested.
const LONG_PLAN: u32 = 2000;

/// Applies the rules to one plan, and collects the violations.
struct Validator<'a> {
    plan: &'a Plan,
    skeleton: &'a Skeleton,
    /// The line on which each anchor first stands.
    anchors: HashMap<&'a str, u32>,
    found: Vec<Violation>,
}

/// The violations that are reported at `level`, by line, with those that fail the gate first.
pub fn validate(plan: &Plan, skeleton: &Skeleton, level: Strictness) -> Vec<Violation> {
    if !plan.is_tugplan() {
        return reported(plan.violations.clone(), level);
    }
    let mut validator = Validator { plan, skeleton, anchors: HashMap::new(), found: plan.violations.clone() };
    validator.check_anchors();
    validator.check_sections();
    validator.check_metadata();
    validator.check_decisions();
    for step in &plan.steps {
        validator.check_dependencies(step);
        validator.check_references(step);
        validator.check_parts(step);
    }
    validator.check_cycles();
    if plan.text.count() >= LONG_PLAN {
        validator.add("I001", LONG_PLAN, format!("the plan has {} lines; consider splitting it", plan.text.count()));
    }
    reported(validator.found, level)
}

/// Those of the violations that are reported at `level`, in order.
fn reported(mut found: Vec<Violation>, level: Strictness) -> Vec<Violation> {
    found.retain(|violation| violation.class().1 <= level);
    found.sort_by_key(|violation| (!violation.is_fatal(), violation.line, violation.code));
    found
}

impl Validator<'_> {
    /// Records a violation.
    fn add(&mut self, code: &'static str, line: u32, message: String) {
        self.found.push(Violation { code, line, message });
    }

    /// E005 and E006: anchors are valid and unique. Fills `anchors`, which the later rules read.
    fn check_anchors(&mut self) {
        for (name, line) in &self.plan.anchors {
            if !is_anchor(name) {
                // Any other character makes it no anchor at all, which P005 says.
                if name.starts_with('-') && is_anchor(&format!("a{name}")) {
                    let message = format!("the anchor `{name}` starts with `-`; start it with a letter or a digit");
                    self.add("E005", *line, message);
                }
            } else if let Some(first) = self.anchors.get(name.as_str()) {
                self.add("E006", *line, format!("the anchor `{name}` is also on line {first}; rename one"));
            } else {
                self.anchors.insert(name, *line);
            }
        }
    }

    /// E001: the plan has each section that the skeleton requires.
    fn check_sections(&mut self) {
        for section in self.skeleton.sections.iter().filter(|section| section.find(self.plan).is_none()) {
            let anchor =
                section.anchor.as_ref().map(|anchor| format!(" with the anchor `{{#{anchor}}}`")).unwrap_or_default();
            self.add("E001", 1, format!("the section {} is missing; add a heading{anchor}", section.title));
        }
    }

    /// E002, E003, P004 and W006: the metadata has the required fields, only known ones, and real values.
    fn check_metadata(&mut self) {
        let Self { plan, skeleton, .. } = *self;
        let line =
            plan.metadata.first().map(|row| row.line).or(self.anchors.get("plan-metadata").copied()).unwrap_or(1);
        for name in skeleton.required_fields.iter().filter(|name| plan.field(name).is_none()) {
            self.add("E002", line, format!("the metadata has no {name}; add the row `| {name} | … |`"));
        }
        if let Some(row) =
            plan.field("Status").filter(|row| !["draft", "active", "done"].contains(&row.value.to_lowercase().as_str()))
        {
            self.add("E003", row.line, format!("the Status cannot be `{}`; use draft, active or done", row.value));
        }
        for row in &plan.metadata {
            if !skeleton.known_fields.iter().any(|name| name.eq_ignore_ascii_case(&row.name)) {
                let help = text::suggest(&row.name, skeleton.known_fields.iter().map(String::as_str), "remove the row");
                self.add("P004", row.line, format!("`{}` is no metadata field; {help}", row.name));
            } else if row.value.starts_with('<') && row.value.find('>') == Some(row.value.len() - 1) {
                self.add(
                    "W006",
                    row.line,
                    format!("{} is still the placeholder `{}`; fill it in", row.name, row.value),
                );
            }
        }
    }

    /// W001, W002 and W011: each decision and question has a status, and a step cites what is decided.
    fn check_decisions(&mut self) {
        let references: String = self.plan.steps.iter().filter_map(|step| step.references.as_deref()).collect();
        for decision in &self.plan.decisions {
            let id = &decision.id;
            let line = decision.line;
            let is_question = id.starts_with('Q');
            match decision.status {
                None if is_question => self.add(
                    "W002",
                    line,
                    format!("[{id}] has no resolution; end its heading with (OPEN), (DECIDED) or (DEFERRED)"),
                ),
                None => self.add("W001", line, format!("[{id}] has no status; end its heading with (DECIDED)")),
                Some(_) => {}
            }
            let is_decided = !is_question && !matches!(decision.status.as_deref(), Some("OPEN" | "DEFERRED"));
            if is_decided && !references.contains(&format!("[{id}]")) {
                self.add(
                    "W011",
                    line,
                    format!("no step cites [{id}]; add it to the References of the step that carries it out"),
                );
            }
        }
    }

    /// E010, E017 and W007: a step names the steps that it depends on, by their anchors.
    fn check_dependencies(&mut self, step: &Step) {
        let name = &step.name;
        let line = step.lines.start;
        let anchors = step.dependencies();
        for anchor in anchors.iter().filter(|anchor| !self.plan.steps.iter().any(|other| other.anchor == **anchor)) {
            let exists = self.anchors.contains_key(anchor);
            if !exists {
                let help = text::suggest(
                    anchor,
                    self.plan.steps.iter().map(|other| other.anchor.as_str()),
                    "name a step's anchor",
                );
                self.add("E010", line, format!("{name} depends on `#{anchor}`, which does not exist; {help}"));
            }
            if exists || !anchor.contains('-') {
                self.add(
                    "E017",
                    line,
                    format!("{name} depends on `#{anchor}`, which is not a step; name one such as `#step-0`"),
                );
            }
        }
        if anchors.is_empty() && step.depends_on.as_ref().is_some_and(|text| STEP_IN_PROSE.is_match(text)) {
            self.add("E017", line, format!("{name} names its dependency in prose; write an anchor such as `#step-0`"));
        }
        if anchors.is_empty() && step.parent.is_none() && step.number != "0" && self.skeleton.asks_for("Depends on") {
            self.add(
                "W007",
                line,
                format!("{name} depends on nothing; add a Depends on line if it needs an earlier step"),
            );
        }
    }

    /// E004, E018, W012 and W013: a step cites decisions and sections that exist.
    fn check_references(&mut self, step: &Step) {
        static_regex!(VAGUE, r"(?i)see (?:above|below|design)|\bn/a\b");
        let name = &step.name;
        let line = step.lines.start;
        let Some(references) = &step.references else {
            if self.skeleton.asks_for("References") {
                self.add(
                    "E004",
                    line,
                    format!("{name} has no References line; cite the decisions and sections that it carries out"),
                );
            }
            return;
        };
        let is_vague = (VAGUE.is_match(references) && !references.contains("(#")) || STEP_IN_PROSE.is_match(references);
        if is_vague && !CITED_DECISION.is_match(references) {
            self.add(
                "E018",
                line,
                format!("the References of {name} are vague; cite decisions as [D01] and sections as (#anchor)"),
            );
        }
        for id in CITED_DECISION.captures_iter(references).map(|found| found[1].to_owned()) {
            if !self.plan.decisions.iter().any(|decision| decision.id == id) {
                self.add("W012", line, format!("{name} cites [{id}], which does not exist"));
            }
        }
        for anchor in anchors_cited(references) {
            if !self.anchors.contains_key(anchor) {
                self.add("W013", line, format!("{name} cites `#{anchor}`, which does not exist"));
            }
        }
    }

    /// W003, W004, W009 and W010: a step has the parts that the skeleton asks for.
    fn check_parts(&mut self, step: &Step) {
        let lacks = |list| step.boxes(list).next().is_none() && self.skeleton.asks_for_list(list);
        let parts = [
            ("W003", step.parent.is_none() && lacks(List::Checkpoint), "checkpoint items"),
            ("W004", step.parent.is_none() && lacks(List::Tests), "test items"),
            ("W009", !step.has_commit && self.skeleton.asks_for("Commit"), "Commit line"),
            ("W010", lacks(List::Tasks), "tasks"),
        ];
        for (code, _, part) in parts.into_iter().filter(|(_, is_missing, _)| *is_missing) {
            self.add(code, step.lines.start, format!("{} has no {part}", step.name));
        }
    }

    /// E011: the dependencies form no cycle.
    fn check_cycles(&mut self) {
        let steps = &self.plan.steps;
        let needs: Vec<_> = steps.iter().map(|step| self.plan.needs(step)).collect();
        for cycle in cycles(&needs) {
            let names: Vec<_> =
                cycle.iter().chain(cycle.first()).map(|&step| format!("#{}", steps[step].anchor)).collect();
            let message = format!("the dependencies form a cycle, {}; remove one", names.join(" -> "));
            self.add("E011", steps[cycle[0]].lines.start, message);
        }
    }
}
