//! GitHub spec-kit's `tasks.md`: a line for each task, such as `- [ ] T012 [P] [US1] Create … in src/a.py`.

use std::collections::BTreeSet;

use super::outline::{Block, Outline};
use super::steps::{OtherSections, Start, build};
use super::{Input, free_form, gate};
use crate::plan::Violation;
use crate::plan::document::Plan;
use crate::text::static_regex;

/// The file beside the tasks that has the user stories.
const SPEC: &str = "spec.md";

static_regex!(
    /// A task: its ID, its marks and its words.
    TASK,
    r"^(?:Task )?(?<early>\[P\] *)?\[?(?<id>(?:[A-Z]{1,5}-)?T-?[0-9]{1,4}(?:[a-zA-Z]|\.[0-9]+|-[a-zA-Z0-9]{1,8})?)\b\]?[:.]?\s*(?:[—–-] )?(?<marks>(?:\[[^\]]{1,30}\][:\s]+)*)(?<words>.*)$"
);

/// Whether a path is where spec-kit keeps its tasks.
pub fn is_its_place(path: &str) -> bool {
    static_regex!(PLACE, r"/specs/[0-9]{3,}[^/]*/tasks\.md$");
    PLACE.is_match(path)
}

/// Whether a text has boxes with IDs such as `T001`, or is the `plan.md` that goes with them.
pub fn looks_like_it(input: &Input<'_>) -> bool {
    let tasks = tasks(&input.outline);
    tasks.iter().any(|start| start.number.len() > 3) || is_companion(&input.outline)
}

/// Whether a text is `plan.md`, which gives the technical context and has no steps.
fn is_companion(outline: &Outline) -> bool {
    let has = |wanted: &str| outline.headings().any(|(_, title)| title.starts_with(wanted));
    has("Technical Context") && has("Constitution Check")
}

/// Reads the tasks, and checks their IDs, their stories and requirements, and those marked `[P]`.
pub fn read(input: &Input<'_>) -> Plan {
    let mut starts = tasks(&input.outline);
    if starts.is_empty() && is_companion(&input.outline) {
        let plan = build(input, starts, OtherSections::WithBoxesOrFiles, Vec::new());
        return Plan { steps: Vec::new(), steps_are_in: Some("tasks.md"), ..plan };
    }
    if starts.is_empty() {
        starts = free_form::starts(&input.outline);
    }
    let stories = cited_stories(&input.outline, &starts);
    let mut plan = build(input, starts, OtherSections::WithBoxesOrFiles, Vec::new());
    gate::check_ids(&mut plan);
    gate::check_parallel_tasks(&mut plan);
    check_stories(input, &stories, &mut plan);
    check_requirements(input, &mut plan);
    plan
}

/// A start for each task: the boxes with an ID, or else the headings with one.
fn tasks(outline: &Outline) -> Vec<Start> {
    let among = |is_wanted: fn(&Block) -> bool| {
        let blocks = outline.blocks.iter().enumerate().filter(|(_, block)| is_wanted(block));
        let start = |(index, block): (usize, &Block)| {
            let title = block.title();
            let found = TASK.captures(&title)?;
            // "T001-T005 are done" sums up others.
            if found["id"].matches('T').count() > 1 && found["id"].starts_with("T0")
                || found["words"].starts_with(['-', '–', ',', '.'])
            {
                return None;
            }
            let is_parallel = found.name("early").is_some() || found["marks"].contains("[P]");
            let (number, words) = (found["id"].to_owned(), found["words"].to_owned());
            Some(Start { block: index, noun: String::new(), number, words, is_parallel })
        };
        blocks.filter_map(start).collect::<Vec<_>>()
    };
    let boxes = among(|block| block.ticked.is_some());
    if boxes.is_empty() { among(|block| block.level().is_some()) } else { boxes }
}

/// The number of each story that a task is marked with, and that task's line.
fn cited_stories(outline: &Outline, starts: &[Start]) -> Vec<(String, u32)> {
    static_regex!(STORY, r"\bUS-?0*([0-9]+)\b");
    let mut cited = Vec::new();
    for block in starts.iter().map(|start| &outline.blocks[start.block]) {
        if let Some(task) = TASK.captures(&block.title()) {
            cited.extend(STORY.captures_iter(&task["marks"]).map(|story| (story[1].to_owned(), block.line)));
        }
    }
    cited
}

/// E105: each story that a task is marked with exists. Without `spec.md`, the plan's own headings say which do.
fn check_stories(input: &Input<'_>, cited: &[(String, u32)], plan: &mut Plan) {
    static_regex!(
        STORY,
        r"(?im)^[#*\s|\[-]*(?:(?:phase [0-9]+|[0-9.]+)\W+)?(?:user story|story|US|用户故事|ユーザーストーリー|historia de usuario|história de usuário)[ -]?0*([0-9]+)"
    );
    let stories = |text: &str| STORY.captures_iter(text).map(|found| found[1].to_owned()).collect::<BTreeSet<_>>();
    let Some((_, first_line)) = cited.first() else { return };
    let mut known = stories(&(input.neighbour)(SPEC).unwrap_or_default());
    let mut place = format!("`{SPEC}`");
    if known.is_empty() {
        let message =
            format!("no {place} with numbered user stories is beside it, so they are sought in the plan alone");
        plan.violations.push(Violation { code: "W101", line: *first_line, message });
        (known, place) = (stories(input.text), "this plan".into());
    }
    let unknown = cited.iter().filter(|(story, _)| !known.is_empty() && !known.contains(story));
    let unknown: Vec<_> = unknown.map(|(story, line)| (format!("US{story}"), *line)).collect();
    gate::report_unknown(plan, &unknown, "user story", &place);
}

/// E105: each requirement that a task cites, such as `FR-003`, is in `spec.md`, if that has any of its kind.
fn check_requirements(input: &Input<'_>, plan: &mut Plan) {
    static_regex!(CITED, r"\b(FR|NFR|SC)-0*([0-9]+)(-[0-9]+)?");
    let key = |found: &regex::Captures<'_>| (found[1].to_owned(), found[2].to_owned(), found.get(3).is_some());
    let known: BTreeSet<_> =
        CITED.captures_iter(&(input.neighbour)(SPEC).unwrap_or_default()).map(|it| key(&it)).collect();
    let mut unknown = Vec::new();
    for line in plan.work_steps().flat_map(|step| step.lines.clone()) {
        // One with a second number belongs to a scheme of its own, or to another feature.
        let is_unknown = |found: &regex::Captures<'_>| {
            found.get(3).is_none()
                && known.iter().any(|(kind, _, is_long)| *kind == found[1] && !is_long)
                && !known.contains(&key(found))
        };
        unknown.extend(
            CITED.captures_iter(plan.text.line(line)).filter(is_unknown).map(|found| (found[0].to_owned(), line)),
        );
    }
    gate::report_unknown(plan, &unknown, "requirement", &format!("`{SPEC}`"));
}
