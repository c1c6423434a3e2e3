//! A Cursor plan: `todos` in the front matter, and a free-form body that tells more of the same work.

use serde_json::Value;

use super::dependencies::{self, Dependency, Reference};
use super::items::ItemReader;
use super::steps::{OtherSections, build};
use super::titles::Numbered;
use super::{Input, free_form, gate};
use crate::plan::Violation;
use crate::plan::document::{List, Plan, Step};
use crate::text::{self, code, static_regex};
use crate::yaml;

/// The statuses of a todo that has yet to be done.
const OPEN: [&str; 4] = ["pending", "in_progress", "in-progress", "error"];
/// Those of one that is done.
const DONE: [&str; 2] = ["completed", "done"];
/// Those of one that never will be.
const DROPPED: [&str; 2] = ["cancelled", "canceled"];

/// Whether a path is where Cursor keeps its plans.
pub fn is_its_place(path: &str) -> bool {
    path.contains("/.cursor/plans/") && path.ends_with(".plan.md")
}

/// Whether the front matter has `todos`.
pub fn looks_like_it(input: &Input<'_>) -> bool {
    front_matter(input).any(|(line, _)| line.starts_with("todos:"))
}

/// Reads the todos, or where there are none, the steps of the body. Checks the todos' IDs, statuses and dependencies.
pub fn read(input: &Input<'_>) -> Plan {
    let mut violations = Vec::new();
    let todos = todos(input, &mut violations);
    let steps: Vec<_> = todos.iter().enumerate().map(|(at, todo)| todo.step(input, at, &mut violations)).collect();
    let starts = if steps.is_empty() { free_form::starts(&input.outline) } else { Vec::new() };
    let mut plan = build(input, starts, OtherSections::All, steps);
    plan.violations.extend(violations);
    if todos.is_empty() {
        return plan;
    }
    tick_sections(&mut plan);
    gate::check_ids(&mut plan);
    let known: Vec<_> = todos.iter().enumerate().map(|(at, todo)| (Reference::to(&todo.text("id")), at)).collect();
    let dependencies: Vec<_> = todos.iter().flat_map(Todo::dependencies).collect();
    dependencies::record(&mut plan, &dependencies, &known, |_| true);
    plan
}

/// Marks each section of the body as done whose title is what a completed todo says, and each numbered one
/// if all are completed.
fn tick_sections(plan: &mut Plan) {
    let words = |title: &str| Numbered::of(title).map_or(title.into(), |it| it.words).to_lowercase();
    let is_completed = |step: &&Step| step.items.first().is_some_and(|item| item.ticked == Some(true));
    let done: Vec<_> = plan.work_steps().filter(is_completed).map(|todo| words(&todo.title)).collect();
    let are_all_done = done.len() == plan.work_steps().count();
    let is_done = |title: &str| done.contains(&words(title)) || (are_all_done && Numbered::of(title).is_some());
    for section in plan.steps.iter_mut().filter(|step| step.is_section && is_done(&step.title)) {
        section.ticked.get_or_insert(true);
    }
}

/// One entry of `todos`.
struct Todo {
    fields: Value,
    lines: std::ops::Range<u32>,
}

impl Todo {
    /// A field's text. Empty if it has none.
    fn text(&self, field: &str) -> String {
        match (&self.fields, field) {
            (Value::String(content), "content") => content.clone(),
            _ => scalar(&self.fields[field]),
        }
    }

    /// The step that it is, at this position. W103 for a status that Cursor does not write.
    fn step(&self, input: &Input<'_>, position: usize, violations: &mut Vec<Violation>) -> Step {
        let [id, content, status] =
            ["id", "content", "status"].map(|field| text::collapse_whitespace(&self.text(field)));
        let is = |statuses: &[&str]| statuses.contains(&status.to_lowercase().as_str());
        if !(status.is_empty() || is(&OPEN) || is(&DONE) || is(&DROPPED)) {
            let message = format!("{} is no status; use pending, in_progress, completed or cancelled", code(&status));
            violations.push(Violation { code: "W103", line: self.lines.start, message });
        }
        let mut own_lines = front_matter(input).filter(|(_, number)| self.lines.contains(number));
        let line = own_lines.find(|(line, _)| line.contains("content:")).map_or(self.lines.start, |(_, number)| number);
        let list = if is(&DROPPED) { List::Notes } else { List::Tasks };
        let mut reader = ItemReader::new(&input.outline, &input.roots, list);
        reader.add_text(&content, line, Some(is(&DONE)));
        Step {
            name: format!("Todo {}", if id.is_empty() { (position + 1).to_string() } else { code(&id) }),
            number: id,
            title: text::clip(&content, 80).into_owned(),
            lines: self.lines.clone(),
            ticked: Some(is(&DONE) || is(&DROPPED)),
            items: reader.items,
            ..Step::default()
        }
    }

    /// What it lists under `dependencies`.
    fn dependencies(&self) -> Vec<Dependency> {
        let needs = self.fields["dependencies"].as_array().into_iter().flatten().map(scalar);
        let step = Reference::to(&self.text("id"));
        needs.map(|id| Dependency { step: step.clone(), needs: Reference::to(&id), line: self.lines.start }).collect()
    }
}

/// The text of a string or a number.
fn scalar(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Number(number) => number.to_string(),
        _ => String::new(),
    }
}

/// The lines of the front matter, with their numbers.
fn front_matter<'a>(input: &'a Input<'_>) -> impl Iterator<Item = (&'a str, u32)> {
    let lines = &input.outline.front_matter;
    input.text.lines().zip(1..lines.end).filter(|(_, number)| lines.contains(number))
}

/// The todos. Each is parsed by itself, which gives it its lines, and E106 if it is no YAML.
fn todos(input: &Input<'_>, violations: &mut Vec<Violation>) -> Vec<Todo> {
    static_regex!(UNQUOTED, r#"(?m)^([\s-]*content: +)([^"'|>\s].*)$"#);
    let mut lines = front_matter(input).skip_while(|(line, _)| !line.starts_with("todos:"));
    let Some((first, first_line)) = lines.next() else {
        if let Some((_, line)) = input.text.lines().zip(1..30).find(|(line, _)| line.starts_with("todos:")) {
            let message = "the todos are in no front matter; put a line of `---` first in the file, and one after them";
            violations.push(Violation { code: "E106", line, message: message.into() });
        }
        return Vec::new();
    };
    let lines: Vec<_> = lines.take_while(|(line, _)| !line.starts_with(char::is_alphabetic)).collect();
    let dash = |line: &str| line.find(|it: char| !it.is_whitespace()).filter(|at| line[*at..].starts_with('-'));
    let column = lines.iter().find_map(|(line, _)| dash(line));
    let entries = lines.chunk_by(|_, (next, _)| column.is_none() || dash(next) != column);
    let mut entries: Vec<_> = entries.map(<[_]>::to_vec).collect();
    // A list in brackets starts on the key's own line.
    if column.is_none() {
        entries = vec![std::iter::once((&first["todos:".len()..], first_line)).chain(lines).collect()];
    }
    let mut todos = Vec::new();
    for entry in entries {
        let lines = entry[0].1..entry[entry.len() - 1].1 + 1;
        let text = entry.iter().map(|(line, _)| line.replace(['\t', '\u{a0}'], " ") + "\n").collect::<String>();
        // Cursor itself leaves colons and hashes in a todo's content unquoted.
        let quoted = UNQUOTED
            .replace(&text, |found: &regex::Captures<'_>| format!("{}'{}'", &found[1], found[2].replace('\'', "''")));

        match yaml::list(&quoted).or_else(|| yaml::list(&text)) {
            Some(values) => todos.extend(values.into_iter().map(|fields| Todo { fields, lines: lines.clone() })),
            None => {
                let message = "this todo is not valid YAML; give it an `id`, a quoted `content` and a `status`".into();
                violations.push(Violation { code: "E106", line: lines.start, message });
            }
        }
    }
    todos
}
