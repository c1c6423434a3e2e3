//! The skeleton gate: the format's own rules, by their codes.

use std::collections::HashMap;

use super::Violation;
use super::document::{List, Plan, Step, anchors_cited, is_anchor};
use super::skeleton::Skeleton;
use crate::domain::Strictness;
use crate::text::{self, static_regex};

static_regex!(CITED_DECISION, r"\[(D[0-9]{2,})\]");
static_regex!(STEP_IN_PROSE, r"(?i)\bstep\s+[0-9]");
const LONG_PLAN: u32 = 2000;

struct Validator<'a> {
    plan: &'a Plan,
    skeleton: &'a Skeleton,
    /// The line on which each anchor first stands.
    anchors: HashMap<&'a str, u32>,
    found: Vec<Violation>,
}

pub fn validate(plan: &Plan, skeleton: &Skeleton, level: Strictness) -> Vec<Violation> {
    let mut validator = Validator { plan, skeleton, anchors: HashMap::new(), found: plan.near_misses.clone() };
    validator.anchors();
    validator.metadata();
    validator.decisions();
    for step in &plan.steps {
        validator.dependencies(step);
        validator.references(step);
        validator.parts(step);
    }
    validator.cycles();
    if plan.text.count() >= LONG_PLAN {
        validator.add("I001", LONG_PLAN, format!("the plan has {} lines; consider splitting it", plan.text.count()));
    }
    let mut found = validator.found;
    found.retain(|violation| violation.class().1 <= level);
    found.sort_by_key(|violation| (!violation.fails_the_gate(), violation.line, violation.code));
    found
}

impl Validator<'_> {
    fn add(&mut self, code: &'static str, line: u32, message: String) {
        self.found.push(Violation { code, line, message });
    }

    fn anchors(&mut self) {
        for (name, line) in &self.plan.anchors {
            match self.anchors.get(name.as_str()) {
                // Any other character makes it no anchor at all, which P005 says.
                _ if name.starts_with('-') && is_anchor(&format!("a{name}")) => self.add(
                    "E005",
                    *line,
                    format!("the anchor `{name}` starts with `-`; start it with a letter or a digit"),
                ),
                _ if !is_anchor(name) => {}
                Some(first) => {
                    self.add("E006", *line, format!("the anchor `{name}` is also on line {first}; rename one"))
                }
                None => drop(self.anchors.insert(name, *line)),
            }
        }
        for section in self.skeleton.sections.iter().filter(|section| section.find(self.plan).is_none()) {
            let anchor =
                section.anchor.as_ref().map(|anchor| format!(" with the anchor `{{#{anchor}}}`")).unwrap_or_default();
            self.add("E001", 1, format!("the section {} is missing; add a heading{anchor}", section.title));
        }
    }

    fn metadata(&mut self) {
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

    fn decisions(&mut self) {
        let references: String = self.plan.steps.iter().filter_map(|step| step.references.as_deref()).collect();
        for decision in &self.plan.decisions {
            let (id, line, is_question) = (&decision.id, decision.line, decision.id.starts_with('Q'));
            match decision.status {
                None if is_question => self.add(
                    "W002",
                    line,
                    format!("[{id}] has no resolution; end its heading with (OPEN), (DECIDED) or (DEFERRED)"),
                ),
                None => self.add("W001", line, format!("[{id}] has no status; end its heading with (DECIDED)")),
                Some(_) => {}
            }
            let is_settled = !is_question && !matches!(decision.status.as_deref(), Some("OPEN" | "DEFERRED"));
            if is_settled && !references.contains(&format!("[{id}]")) {
                self.add(
                    "W011",
                    line,
                    format!("no step cites [{id}]; add it to the References of the step that carries it out"),
                );
            }
        }
    }

    fn dependencies(&mut self, step: &Step) {
        let (name, line, anchors) = (step.name(), step.lines.start, step.dependencies());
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

    fn references(&mut self, step: &Step) {
        static_regex!(VAGUE, r"(?i)see (?:above|below|design)|\bn/a\b");
        let (name, line) = (step.name(), step.lines.start);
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

    fn parts(&mut self, step: &Step) {
        let lacks = |list| step.boxes(list).next().is_none() && self.skeleton.asks_for_list(list);
        let parts = [
            ("W003", step.parent.is_none() && lacks(List::Checkpoint), "checkpoint items"),
            ("W004", step.parent.is_none() && lacks(List::Tests), "test items"),
            ("W009", !step.has_commit && self.skeleton.asks_for("Commit"), "Commit line"),
            ("W010", lacks(List::Tasks), "tasks"),
        ];
        for (code, _, part) in parts.into_iter().filter(|(_, is_missing, _)| *is_missing) {
            self.add(code, step.lines.start, format!("{} has no {part}", step.name()));
        }
    }

    /// Steps that need nothing unsettled are peeled off. What is left leads into a cycle.
    fn cycles(&mut self) {
        let steps = &self.plan.steps;
        let needs: Vec<_> = steps.iter().map(|step| self.plan.needs(step)).collect();
        let mut settled = vec![false; steps.len()];
        while let Some(stuck) = settled.iter().position(|done| !done) {
            let mut path = vec![stuck];
            while let Some(&next) = needs[path[path.len() - 1]].iter().find(|&&need| !settled[need]) {
                if let Some(start) = path.iter().position(|&step| step == next) {
                    path.drain(..start);
                    let names: Vec<_> =
                        path.iter().chain([&next]).map(|&step| format!("#{}", steps[step].anchor)).collect();
                    self.add(
                        "E011",
                        steps[next].lines.start,
                        format!("the dependencies form a cycle, {}; remove one", names.join(" -> ")),
                    );
                    path.iter().for_each(|&step| settled[step] = true);
                    break;
                }
                path.push(next);
            }
            settled[path[path.len() - 1]] = true;
        }
    }
}
