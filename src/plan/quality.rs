//! Completeness, implementability and sequencing, as far as a rule can tell.

use super::Issue;
use super::Violation;
use super::document::{List, Plan, Step};
use super::intent::Sentence;
use super::skeleton::Skeleton;
use crate::domain::Area::{self, Completeness, Implementability, Sequencing};
use crate::domain::Priority::{self, High, Low, Medium};
use crate::text::{self, static_regex};

static_regex!(CODE, r"`[^`]*`|<!--.*?-->");
static_regex!(UNDECIDED, r"\bTBD\b|\?\?\?|(?i:\bto be (?:decided|determined)\b|\bfigure out\b|\bsomehow\b)|^TODO\b");
static_regex!(
    PLACEHOLDER,
    r"^(?:[-*]\s+(?:\[.\]\s*)?|[0-9]+\.\s+|\*\*[^*]+\*\*\s*)?<[A-Za-z0-9][^<>=/]*>\s*(?:\(.*\))?$"
);

struct Rules<'a> {
    plan: &'a Plan,
    skeleton: &'a Skeleton,
    issues: Vec<Issue>,
}

pub(super) fn assess(plan: &Plan, skeleton: &Skeleton, warnings: &[Violation]) -> Vec<Issue> {
    let mut rules = Rules { plan, skeleton, issues: Vec::new() };
    for warning in warnings {
        // The warnings on a step's parts take no account of substeps; `step` below does.
        let priority = match warning.code {
            "W001" | "W002" | "W006" | "W012" | "W013" => Medium,
            "W011" | "I001" => Low,
            _ => continue,
        };
        rules.add(priority, Completeness, warning.line, format!("{}: {}", warning.code, warning.message));
    }
    rules.sections();
    rules.decisions();
    for (index, step) in plan.steps.iter().enumerate().filter(|(_, step)| !step.is_summary()) {
        rules.order(index, step);
        if !plan.has_substeps(index) {
            rules.step(step);
        }
    }
    rules.issues
}

impl Rules<'_> {
    fn add(&mut self, priority: Priority, area: Area, line: u32, message: String) {
        self.issues.push(Issue::new(priority, area, line, message));
    }

    fn sections(&mut self) {
        let plan = self.plan;
        if plan.steps.is_empty() {
            self.add(High, Completeness, 1, "The plan has no steps; add each as `#### Step N: Title`.".into());
        }
        let says_something = |line: &str| !line.starts_with(['#', '>']) && line.contains(char::is_alphanumeric);
        for (section, line) in self.skeleton.sections.iter().filter_map(|section| Some((section, section.find(plan)?)))
        {
            let body = plan.excerpt(&plan.section(line));
            if !body.lines().any(says_something) {
                self.add(Medium, Completeness, line, format!("The section {} is empty.", section.title));
            } else if section.anchor.as_deref() == Some("deliverables")
                && !body
                    .lines()
                    .any(|line| line.starts_with(['-', '*', '|']) && !line.starts_with("**") && says_something(line))
            {
                self.add(
                    Medium,
                    Completeness,
                    line,
                    "The deliverables list no exit criteria; say how to tell that the phase is done.".into(),
                );
            }
        }
        let in_fence = |number: u32| plan.fences.iter().any(|fence| fence.lines.contains(&number));
        for number in
            (1..=plan.text.count()).filter(|&number| PLACEHOLDER.is_match(plan.text.line(number)) && !in_fence(number))
        {
            let line = plan.text.line(number).trim();
            if !["<details>", "<br>", "<hr>", "<summary>", "<p>", "<div>"].contains(&line) {
                self.add(
                    Medium,
                    Completeness,
                    number,
                    format!("The template's placeholder {} is not filled in.", text::code(line)),
                );
            }
        }
    }

    fn decisions(&mut self) {
        static_regex!(RESOLVED, r"(?m)^\*\*Resolution:\*\*\s*(?:DECIDED|DEFERRED|RESOLVED)");
        for decision in &self.plan.decisions {
            let (id, body) = (&decision.id, self.plan.excerpt(&self.plan.section(decision.line)));
            let is_open = decision.status.as_deref() == Some("OPEN") && !RESOLVED.is_match(body);
            let stated = body.lines().find_map(|line| line.strip_prefix("**Decision:**"));
            let fault = match () {
                () if is_open && id.starts_with('Q') => "is still open; decide it, or defer it with a reason",
                () if id.starts_with('Q') => continue,
                () if is_open
                    || stated.is_some_and(|stated| UNDECIDED.is_match(&CODE.replace_all(stated.trim(), ""))) =>
                {
                    "decides nothing yet"
                }
                () if !body.lines().skip(1).any(|line| line.contains(char::is_alphanumeric)) => {
                    "has a heading, but does not state the decision"
                }
                () => continue,
            };
            self.add(Medium, Completeness, decision.line, format!("[{id}] {fault}."));
        }
    }

    /// A substep may leave a part to its parent.
    fn step(&mut self, step: &Step) {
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
            self.add(priority, area, step.lines.start, format!("{} {fault}.", step.name()));
        }
        for task in step.items_in(List::Tasks) {
            if let Some(found) = UNDECIDED.find(&CODE.replace_all(&task.text, "")) {
                self.add(
                    Medium,
                    Implementability,
                    task.line,
                    format!("{} leaves something to invent: \"{}\".", step.name(), found.as_str()),
                );
            }
        }
    }

    fn order(&mut self, index: usize, step: &Step) {
        let (steps, name, line) = (&self.plan.steps, step.name(), step.lines.start);
        for later in self.plan.needs(step).into_iter().filter(|&need| need > index && steps[need].parent != Some(index))
        {
            let which =
                if index == 0 { "the first step, but depends" } else { "written before the step that it depends" };
            let message = format!(
                "{name} is {which} on{} {}; put them in order.",
                if index == 0 { "" } else { "," },
                steps[later].name()
            );
            // Further on, a coder who obeys the dependencies still gets through.
            self.add(if index == 0 { High } else { Medium }, Sequencing, line, message);
        }
        let numbers =
            |step: &Step| step.number.split('.').map(|part| part.parse().unwrap_or(u64::MAX)).collect::<Vec<_>>();
        let parent = step.parent.map(|parent| &steps[parent]);
        if step.number.contains('.') && parent.is_none_or(|parent| numbers(parent)[0] != numbers(step)[0]) {
            self.add(Medium, Sequencing, line, format!("{name} does not stand under the step that it is part of."));
        } else if let Some(before) =
            steps[..index].iter().rfind(|other| !other.is_summary()).filter(|before| numbers(before) >= numbers(step))
        {
            self.add(
                Medium,
                Sequencing,
                line,
                format!("{name} comes after {}; number the steps in order.", before.name()),
            );
        }
    }
}
