//! Reads which steps depend on which, and checks that they exist and form no cycle.

use std::collections::{BTreeMap, HashMap};

use super::outline::Outline;
use super::titles::NUMBER;
use crate::plan::Violation;
use crate::plan::document::{Plan, Step, cycles};
use crate::text::{collapse_whitespace, static_regex};

/// The most IDs that a range such as `T004-T012` stands for.
const MAX_RANGE: u32 = 200;
/// The most dependencies that are read.
const MAX_DEPENDENCIES: usize = 50_000;

/// A step, phase or story that a dependency names.
#[derive(Clone)]
pub struct Reference {
    /// Equal for all spellings of one: `t4`, `phase 2`, `us1`, `2.1`.
    key: String,
    written: String,
    /// Whether only a range has brought it in.
    is_implied: bool,
}

/// That `step` has to wait for `needs`.
pub struct Dependency {
    pub step: Reference,
    pub needs: Reference,
    pub line: u32,
}

impl Reference {
    /// The reference to an ID that is taken as it is.
    pub fn to(id: &str) -> Self {
        Self { key: id.into(), written: id.into(), is_implied: false }
    }

    /// The reference for a noun and a number. Tasks and steps are one kind.
    fn new(noun: &str, number: &str) -> Self {
        let lower = noun.to_lowercase();
        let bare = number.to_lowercase().replace('-', "");
        let key = match (lower.trim_end_matches('s'), bare.strip_prefix('t')) {
            (_, Some(digits)) if !digits.is_empty() => format!("t{}", digits.trim_start_matches('0')),
            ("" | "task" | "step", _) => bare,
            ("u" | "user story" | "story", _) => format!("us{bare}"),
            (noun, _) => format!("{noun} {bare}"),
        };
        Self { key, written: format!("{noun} {number}").trim().into(), is_implied: false }
    }

    /// The reference that means a step.
    fn of(step: &Step) -> Self {
        Self::new(step.name.strip_suffix(&step.number).unwrap_or_default().trim(), &step.number)
    }

    /// What sort of thing it is, by which a step that is missing is told from something that is no step.
    fn kind(&self) -> &str {
        &self.key[..self.key.find(|it: char| it.is_ascii_digit() || it == ' ').unwrap_or(0)]
    }
}

/// Reads the dependencies that the steps and a section about them state, and records them and their faults.
pub fn check(outline: &Outline, plan: &mut Plan) {
    let mut dependencies = Vec::new();
    let mut steps = plan.steps.iter().filter(|step| !step.is_section).peekable();
    let mut in_section = 0..0;
    for (index, block) in outline.blocks.iter().enumerate() {
        if block.level().is_some() && block.text.to_lowercase().contains("dependenc") && index >= in_section.end {
            in_section = outline.section(index);
        }
        while steps.next_if(|step| step.lines.end <= block.line).is_some() {}
        let text = collapse_whitespace(&block.text.replace(['*', '_', '`'], "").replace('|', " "));
        match steps.peek().filter(|step| step.lines.contains(&block.line)) {
            Some(step) if !step.number.is_empty() => dependencies.extend(of_step(step, &text, block.line)),
            None if in_section.contains(&index) => dependencies.extend(of_sentence(&text, block.line)),
            _ => {}
        }
        dependencies.truncate(MAX_DEPENDENCIES);
    }
    let numbered = plan.steps.iter().enumerate().filter(|(_, step)| !step.number.is_empty());
    let known: Vec<_> = numbered.map(|(index, step)| (Reference::of(step), index)).collect();
    // Where numbers start again in each phase, a number alone names no one step.
    let mut seen = HashMap::new();
    known.iter().for_each(|(reference, _)| *seen.entry(&reference.key).or_insert(0) += 1);
    dependencies
        .retain(|it| [&it.step, &it.needs].iter().all(|end| seen.get(&end.key).is_none_or(|count| *count == 1)));
    let is_step = |reference: &Reference| {
        !reference.is_implied && seen.keys().any(|key| Reference::to(key).kind() == reference.kind())
    };
    record(plan, &dependencies, &known, is_step);
}

/// Records each step's dependencies, E102 for one that `is_step` and is not `known`, and E103 for each cycle.
pub fn record(
    plan: &mut Plan,
    dependencies: &[Dependency],
    known: &[(Reference, usize)],
    is_step: impl Fn(&Reference) -> bool,
) {
    let steps: HashMap<_, _> = known.iter().map(|(reference, index)| (&reference.key, *index)).collect();
    let mut nodes = BTreeMap::new();
    let mut names = Vec::new();
    let mut needs: Vec<Vec<usize>> = Vec::new();
    let mut lines = HashMap::new();
    let mut missing = BTreeMap::new();
    for dependency in dependencies {
        let [from, to] = [&dependency.step, &dependency.needs].map(|end| {
            if !steps.contains_key(&end.key) && is_step(end) {
                missing.entry(&end.key).or_insert((dependency.line, &end.written));
            }
            *nodes.entry(&end.key).or_insert_with(|| {
                names.push(end.written.as_str());
                needs.push(Vec::new());
                names.len() - 1
            })
        });
        if from == to
            && (dependency.step.is_implied || dependency.needs.is_implied || !steps.contains_key(&dependency.step.key))
        {
            continue;
        }
        needs[from].push(to);
        lines.entry((from, to)).or_insert(dependency.line);
        if let (Some(step), Some(other)) = (steps.get(&dependency.step.key), steps.get(&dependency.needs.key)) {
            plan.steps[*step].after.push(*other);
        }
    }
    for (line, written) in missing.into_values() {
        let message = format!("a dependency names `{written}`, which is no step of this plan; correct it");
        plan.violations.push(Violation { code: "E102", line, message });
    }
    for cycle in cycles(&needs) {
        let path: Vec<_> = cycle.iter().chain(cycle.first()).map(|node| names[*node]).collect();
        let line = lines.get(&(cycle[0], cycle[1 % cycle.len()])).copied().unwrap_or(1);
        let message = format!("the dependencies form a cycle, {}; remove one", path.join(" -> "));
        plan.violations.push(Violation { code: "E103", line, message });
    }
}

static_regex!(
    /// The words before what a step needs.
    DEPENDS,
    r"(?i)\b(?<not>no |not |n't )?(?:depends? on|depends|dependenc(?:y|ies)|blocked by|prerequisites?|(?<weak>requires|after))(?<colon>:)? +"
);

/// The dependencies that a line of a step states.
fn of_step(step: &Step, text: &str, line: u32) -> Vec<Dependency> {
    let mut dependencies = Vec::new();
    let mut start = 0;
    for found in DEPENDS.captures_iter(text).filter(|found| found.name("not").is_none()) {
        let before = text[start..found.get_match().start()].trim_end();
        start = found.get_match().end();
        // In the middle of a sentence, the subject may be another step.
        if !(before.is_empty() || before.ends_with(['(', '[', ',', ';', '.', '-', '—', '|'])) {
            continue;
        }
        let is_weak = found.name("weak").is_some();
        let needs = list(&text[start..], found.name("colon").is_some() && !is_weak);
        let needs = needs.into_iter().filter(|needs| !is_weak || needs.kind() == "t");
        dependencies.extend(needs.map(|needs| Dependency { step: Reference::of(step), needs, line }));
    }
    dependencies
}

/// The dependencies in a line such as "T013 blocks T021" or "Phase 3 (US1): Depends on Phase 2".
fn of_sentence(text: &str, line: u32) -> Vec<Dependency> {
    static_regex!(
        PRECEDES,
        r"^([^,;:]*?T-?[0-9][^;:]*?)\)? (?:blocks?|(?:must (?:\w+ ){1,2})?before) (?:[a-zA-Z ]+\()?(T-?[0-9].*)"
    );
    static_regex!(SUBJECT, r"^(?:[\w &-]+\()?((?:T-?[0-9]|US[0-9]|Phase|Tasks?|Steps?|User Story|Milestone).*)");
    let subjects = |text: &str| {
        let first = Some(list(text, false)).filter(|first| !first.is_empty());
        first.or_else(|| SUBJECT.captures(text).map(|found| list(&found[1], false))).unwrap_or_default()
    };
    let (steps, needs) = if let Some(found) = DEPENDS.captures(text).filter(|found| found.name("weak").is_none()) {
        let before = &text[..found.get_match().start()];
        if found.name("not").is_some() || before.contains([';', '.']) && !before.contains("ask") {
            return Vec::new();
        }
        (subjects(before), list(&text[found.get_match().end()..], false))
    } else if let Some(found) = PRECEDES.captures(text) {
        (list(&found[2], false), subjects(&found[1]))
    } else {
        return Vec::new();
    };
    let pairs = steps.iter().flat_map(|step| needs.iter().map(move |needs| (step.clone(), needs.clone())));
    pairs.take(MAX_DEPENDENCIES).map(|(step, needs)| Dependency { step, needs, line }).collect()
}

/// The references that a text starts with. A number counts alone after a noun, or if `takes_numbers`.
fn list(text: &str, takes_numbers: bool) -> Vec<Reference> {
    static_regex!(
        ONE,
        &format!(
            r"^(?<joint>\s*(?:[-–]|\.\.|to|through)\s*|(?:\s*\([^()]*\))?,? ?(?:and|&|\+|/)? ?)(?:(?<noun>(?i:tasks?|steps?|phases?|milestones?|user story)|US) ?)?(?<number>T-?[0-9]{{1,4}}[a-z]?|{NUMBER})\b"
        )
    );
    static_regex!(OF_ANOTHER_PLAN, r"^(?:\s*\(| )(?:of|in|from) ");
    let mut references: Vec<Reference> = Vec::new();
    let mut noun = takes_numbers.then_some("");
    let mut rest = text;
    while let Some(found) = ONE.captures(rest).filter(|_| references.len() < MAX_RANGE as usize) {
        noun = found.name("noun").map(|noun| noun.as_str()).or(noun);
        let number = &found["number"];
        if noun.is_none() && !number.starts_with('T') {
            break;
        }
        let reference = Reference::new(noun.unwrap_or_default(), number);
        let is_range = matches!(found["joint"].trim(), "-" | "–" | ".." | "to" | "through");
        if let Some(first) = references.last_mut().filter(|_| is_range) {
            first.is_implied = true;
            let between = between(first, &reference);
            references.extend(between);
        }
        references.push(Reference { is_implied: is_range, ..reference });
        rest = &rest[found.get_match().end()..];
    }
    if OF_ANOTHER_PLAN.is_match(rest) { Vec::new() } else { references }
}

/// The references that lie strictly between the two ends of a range.
fn between(first: &Reference, last: &Reference) -> Vec<Reference> {
    let split = |key: &str| {
        let stem = key.trim_end_matches(|it: char| it.is_ascii_digit());
        Some((stem.to_owned(), key[stem.len()..].parse::<u32>().ok()?))
    };
    let Some(((stem, from), (other, to))) = split(&first.key).zip(split(&last.key)) else { return Vec::new() };
    let numbers = (from + 1..to.min(from + MAX_RANGE)).filter(|_| stem == other);
    let reference = |number| {
        let written = if stem == "t" { format!("T{number:03}") } else { format!("{stem}{number}") };
        Reference { key: format!("{stem}{number}"), written, is_implied: true }
    };
    numbers.map(reference).collect()
}
