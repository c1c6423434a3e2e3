//! Completeness, implementability and sequencing in a tugplan, as far as a rule can tell.

use super::Issue;
use super::Violation;
use super::document::{List, Plan, Step};
use super::intent::Sentence;
use super::skeleton::Skeleton;
use crate::domain::Area::{self, Completeness, Implementability, Sequencing};
use crate::domain::Priority::{self, High, Low, Medium};
use crate::text::{self, static_regex};

static_regex!(
    /// A code span or an HTML comment, whose words do not count.
    pub(super) CODE,
    r"`[^`]*`|<!--.*?-->"
);
static_regex!(
    /// Words that put a decision off.
    pub(super) UNDECIDED,
    r"\bTBD\b|\?\?\?|(?i:\bto be (?:decided|determined)\b|\bfigure out\b|\bsomehow\b)|^TODO\b"
);
static_regex!(
    /// A line that holds nothing but a `<placeholder>`, after a bullet or a label.
    PLACEHOLDER,
    r"^(?:[-*]\s+(?:\[.\]\s*)?|[0-9]+\.\s+|\*\*[^*]+\*\*\s*)?<[A-Za-z0-9][^<>=/]*>\s*(?:\(.*\))?$"
);

/// Applies the rules to one plan, and collects their issues.
struct Rules<'a> {
    plan: &'a Plan,
    skeleton: &'a Skeleton,
    issues: Vec<Issue>,
}

/// The issues that rules find in a tugplan. Some of the validator's `warnings` become issues too.
pub(super) fn assess(plan: &Plan, skeleton: &Skeleton, warnings: &[Violation]) -> Vec<Issue> {
    let mut issues = assess_text(plan, skeleton, warnings);
    let mut rules = Rules { plan, skeleton, issues: Vec::new() };
    if plan.steps.is_empty() {
        rules.add(High, Completeness, 1, "The plan has no steps; add each as `#### Step N: Title`.".into());
    }
    for (index, step) in plan.steps.iter().enumerate().filter(|(_, step)| !step.is_summary()) {
        rules.check_dependency_order(index, step);
        rules.check_numbering(index, step);
        if !plan.has_substeps(index) {
            rules.check_parts(step);
        }
    }
    issues.extend(rules.issues);
    issues
}

/// Those of the issues that are not about steps.
pub(super) fn assess_text(plan: &Plan, skeleton: &Skeleton, warnings: &[Violation]) -> Vec<Issue> {
    let mut rules = Rules { plan, skeleton, issues: Vec::new() };
    for warning in warnings {
        // The warnings on a step's parts take no account of substeps; `check_parts` below does.
        let priority = match warning.code {
            "W001" | "W002" | "W006" | "W012" | "W013" => Medium,
            "W011" | "I001" => Low,
            _ => continue,
        };
        rules.add(priority, Completeness, warning.line, format!("{}: {}", warning.code, warning.message));
    }
    rules.check_sections();
    rules.check_placeholders();
    rules.check_decisions();
    rules.issues
}

impl Rules<'_> {
    /// Records an issue.
    fn add(&mut self, priority: Priority, area: Area, line: u32, message: String) {
        self.issues.push(Issue::new(priority, area, line, message));
    }

    /// Reports an empty section, and deliverables with no list.
    fn check_sections(&mut self) {
        let plan = self.plan;
        let says_something = |line: &str| !line.starts_with(['#', '>']) && line.contains(char::is_alphanumeric);
        let is_item = |line: &str| line.starts_with(['-', '*', '|']) && !line.starts_with("**") && says_something(line);
        for section in &self.skeleton.sections {
            let Some(line) = section.find(plan) else { continue };
            let body = plan.excerpt(&plan.section(line));
            if !body.lines().any(says_something) {
                self.add(Medium, Completeness, line, format!("The section {} is empty.", section.title));
            } else if section.anchor.as_deref() == Some("deliverables") && !body.lines().any(is_item) {
                let message = "The deliverables list no exit criteria; say how to tell that the phase is done.";
                self.add(Medium, Completeness, line, message.into());
            }
        }
    }

    /// Reports each line that is still a `<placeholder>` of the template.
    fn check_placeholders(&mut self) {
        const HTML: [&str; 6] = ["<details>", "<br>", "<hr>", "<summary>", "<p>", "<div>"];
        let plan = self.plan;
        let in_fence = |number: u32| plan.fences.iter().any(|fence| fence.lines.contains(&number));
        for number in 1..=plan.text.count() {
            let line = plan.text.line(number);
            if PLACEHOLDER.is_match(line) && !in_fence(number) && !HTML.contains(&line.trim()) {
                let message = format!("The template's placeholder {} is not filled in.", text::code(line.trim()));
                self.add(Medium, Completeness, number, message);
            }
        }
    }

    /// Reports open questions, and decisions that decide nothing.
    fn check_decisions(&mut self) {
        static_regex!(RESOLVED, r"(?m)^\*\*Resolution:\*\*\s*(?:DECIDED|DEFERRED|RESOLVED)");
        for decision in &self.plan.decisions {
            let id = &decision.id;
            let body = self.plan.excerpt(&self.plan.section(decision.line));
            let is_open = decision.status.as_deref() == Some("OPEN") && !RESOLVED.is_match(body);
            let stated = body.lines().find_map(|line| line.strip_prefix("**Decision:**"));
            let is_undecided = stated.is_some_and(|stated| UNDECIDED.is_match(&CODE.replace_all(stated.trim(), "")));
            let is_empty = !body.lines().skip(1).any(|line| line.contains(char::is_alphanumeric));
            let fault = if id.starts_with('Q') {
                is_open.then_some("is still open; decide it, or defer it with a reason")
            } else if is_open || is_undecided {
                Some("decides nothing yet")
            } else {
                is_empty.then_some("has a heading, but does not state the decision")
            };
            if let Some(fault) = fault {
                self.add(Medium, Completeness, decision.line, format!("[{id}] {fault}."));
            }
        }
    }

    /// Reports the parts that a step lacks, and tasks that leave something open.
    /// A substep may leave a part to its parent.
    fn check_parts(&mut self, step: &Step) {
        let family = || [step].into_iter().chain(step.parent.map(|parent| &self.plan.steps[parent]));
        let lacks =
            |list| self.skeleton.asks_for_list(list) && family().all(|step| step.items_in(list).next().is_none());
        let names_a_file = family().flat_map(|step| &step.items).any(|item| Sentence::read(&item.text).names_a_file());
        let parts = [
            (lacks(List::Tasks), if lacks(List::Artifacts) { High } else { Medium }, Completeness, "has no tasks"),
            (lacks(List::Checkpoint), Medium, Completeness, "has no checkpoint, so nothing says when it is done"),
            (
                self.skeleton.asks_for("Commit") && !family().any(|step| step.has_commit),
                Low,
                Completeness,
                "has no Commit line",
            ),
            (lacks(List::Artifacts) && !names_a_file, Medium, Implementability, "names no file to work on"),
            (lacks(List::Tests), Medium, Implementability, "has no tests"),
            (lacks(List::Rollback), Low, Implementability, "does not say how to roll it back"),
        ];
        for (_, priority, area, fault) in parts.into_iter().filter(|(is_missing, ..)| *is_missing) {
            self.add(priority, area, step.lines.start, format!("{} {fault}.", step.name));
        }
        for task in step.items_in(List::Tasks) {
            if let Some(found) = UNDECIDED.find(&CODE.replace_all(&task.text, "")) {
                self.add(
                    Medium,
                    Implementability,
                    task.line,
                    format!("{} leaves something to invent: \"{}\".", step.name, found.as_str()),
                );
            }
        }
    }

    /// Reports a step that depends on a later one, its own substeps aside.
    fn check_dependency_order(&mut self, index: usize, step: &Step) {
        let steps = &self.plan.steps;
        let name = &step.name;
        for later in self.plan.needs(step).into_iter().filter(|&need| need > index && steps[need].parent != Some(index))
        {
            let (priority, fault) = if index == 0 {
                (High, "the first step, but depends on")
            } else {
                // Further on, a coder who obeys the dependencies still gets through.
                (Medium, "written before the step that it depends on,")
            };
            let message = format!("{name} is {fault} {}; put them in order.", steps[later].name);
            self.add(priority, Sequencing, step.lines.start, message);
        }
    }

    /// Reports a substep under the wrong step, and a number that is not higher than the one before it.
    fn check_numbering(&mut self, index: usize, step: &Step) {
        let steps = &self.plan.steps;
        let name = &step.name;
        let line = step.lines.start;
        let numbers =
            |step: &Step| step.number.split('.').map(|part| part.parse().unwrap_or(u64::MAX)).collect::<Vec<_>>();
        let parent = step.parent.map(|parent| &steps[parent]);
        let previous = steps[..index].iter().rfind(|other| !other.is_summary());
        if step.number.contains('.') && parent.is_none_or(|parent| numbers(parent)[0] != numbers(step)[0]) {
            self.add(Medium, Sequencing, line, format!("{name} does not stand under the step that it is part of."));
        } else if let Some(previous) = previous.filter(|previous| numbers(previous) >= numbers(step)) {
            let message = format!("{name} comes after {}; number the steps in order.", previous.name);
            self.add(Medium, Sequencing, line, message);
        }
    }
}
