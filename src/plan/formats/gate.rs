//! The rules of skeleton validation that several formats share.

use std::collections::{BTreeMap, HashMap, HashSet};

use crate::plan::Violation;
use crate::plan::document::{Plan, Step};
use crate::plan::intent::{self, Operation, has_extension};
use crate::text::{self, code, static_regex};

/// E101: no two steps have one ID. Numbers may start again at 1 under a new heading.
pub fn check_ids(plan: &mut Plan) {
    let mut lines = HashMap::new();
    let mut reported = HashSet::new();
    let mut violations = Vec::new();
    let mut heading = 0;
    for step in plan.steps.iter().filter(|step| !step.number.is_empty()) {
        let is_first = step.number == "1" || step.number == "1.1";
        if is_first && heading != step.phase_line && step.lines.start != step.phase_line {
            lines.clear();
        }
        heading = step.phase_line;
        // Only a number with a dot says which step it is part of.
        let scope = step.parent.filter(|_| step.number.bytes().all(|byte| byte.is_ascii_digit()));
        let first: &mut &Step = lines.entry((scope, &step.name)).or_insert(step);
        let is_apart = first.lines.start < step.heading_line;
        if is_apart && is_recap(plan, first) && !is_recap(plan, step) {
            *first = step;
        }
        if first.lines != step.lines && !(is_apart && is_recap(plan, step)) && reported.insert(&step.name) {
            let message = format!("{} is also on line {}; give one another ID", step.name, first.lines.start);
            violations.push(Violation { code: "E101", line: step.lines.start, message });
        }
    }
    plan.violations.extend(violations);
}

/// Whether a step stands under a heading that only goes over others.
fn is_recap(plan: &Plan, step: &Step) -> bool {
    static_regex!(
        RECAP,
        r"(?i)summary|complete|remaining|status|progress|recap|done|outstanding|next|blocked|priorit(?:y|ies):?\W*$"
    );
    static_regex!(PHASE, r"(?i)phase|story|^#+\W*[0-9]");
    let [heading, phase] = [step.heading_line, step.phase_line].map(|line| plan.text.line(line));
    let is_listed = step.lines.start != step.heading_line;
    is_listed && (RECAP.is_match(heading) && !PHASE.is_match(heading) || !PHASE.is_match(phase))
}

/// E104: parallel tasks that stand together work on different files. One violation is given for each file.
pub fn check_parallel_tasks(plan: &mut Plan) {
    let stand_together = |one: &(usize, &Step), next: &(usize, &Step)| {
        let (one, next) = (one.1, next.1);
        one.is_parallel && next.is_parallel && (one.heading_line, one.parent) == (next.heading_line, next.parent)
    };
    let only_cites = |operation: &Operation| matches!(operation, Operation::NameFile(path) if path.ends_with(".md"));
    let steps: Vec<_> = plan.steps.iter().enumerate().collect();
    let mut clashes: BTreeMap<String, Vec<usize>> = BTreeMap::new();
    for run in steps.chunk_by(stand_together).filter(|run| run.len() > 1) {
        let mut writers: BTreeMap<String, Vec<usize>> = BTreeMap::new();
        for (index, step) in run.iter().filter(|(_, step)| !step.is_done()) {
            let actions = intent::actions(plan, *index);
            let paths = actions
                .iter()
                .filter(|it| !it.is_hedged && !only_cites(&it.operation))
                .filter_map(|it| it.operation.written_file());
            for path in paths.filter(|path| has_extension(path)) {
                let others = writers.entry(path.into()).or_default();
                if !others.iter().any(|other| other == index || step.after.contains(other)) {
                    others.push(*index);
                }
            }
        }
        for (path, steps) in writers.into_iter().filter(|(_, steps)| steps.len() > 1) {
            clashes.entry(path).or_default().extend(steps);
        }
    }
    for (path, steps) in clashes {
        let names: Vec<_> = steps.iter().map(|step| plan.steps[*step].name.as_str()).collect();
        let message = format!(
            "parallel tasks work on one file, {}: {}; take the mark off them, or give each its own file",
            code(&path),
            text::clip(&names.join(", "), 200)
        );
        plan.violations.push(Violation { code: "E104", line: plan.steps[steps[1]].lines.start, message });
    }
}

/// E105, once for all the requirements or stories that are cited, each with its line, and are not in `place`.
pub fn report_unknown(plan: &mut Plan, cited: &[(String, u32)], noun: &str, place: &str) {
    let Some((_, line)) = cited.first() else { return };
    let mut seen = HashSet::new();
    let names: Vec<_> = cited.iter().map(|(name, _)| name.as_str()).filter(|name| seen.insert(*name)).collect();
    let message = format!("{place} has no {noun} {}; cite one that it has, or add it", names.join(", "));
    plan.violations.push(Violation { code: "E105", line: *line, message });
}
