//! V1 for line numbers: the lines that a step names have to be in the file, and hold what it says that they hold.

use std::ops::RangeInclusive;

use super::{Simulation, Verification, resolve};
use crate::domain::Priority;
use crate::plan::document::{Item, List};
use crate::plan::intent::{Sentence, Term, has_extension};
use crate::symbols::{FileId, IndexedFile, is_distinctive, occurrences};
use crate::text::{code, static_regex};

/// By how many lines a number may be off, since plans round them and code drifts.
const SLACK: u32 = 15;

/// Lines of one file, as an item names them.
struct Citation {
    path: String,
    ranges: Vec<RangeInclusive<u32>>,
    /// Whether the item leaves no doubt that they are this file's.
    is_clear: bool,
}

/// Reports the line numbers in a step that do not fit the source.
pub(super) fn check(simulation: &Simulation<'_>, step: usize, verification: &mut Verification) {
    let own = &simulation.input.plan.steps[step];
    for (at, item) in own
        .items
        .iter()
        .enumerate()
        .filter(|(at, item)| (item.list.is_work() || item.list == List::Notes) && !own.is_item_done(*at))
    {
        let around = std::iter::successors(item.parent, |at| own.items[*at].parent).map(|at| &own.items[at]);
        let of_symbol = || file_of_symbols(simulation, step, at);
        let citations = citations(item, around, of_symbol);
        for (position, citation) in citations.iter().enumerate() {
            let mut named = simulation.planned.ever_named(&citation.path);
            if named.len() > 1 {
                named.retain(|id| simulation.scopes[step].named_files.contains(id));
            }
            let [id] = named[..] else { continue };
            let Some(file) = simulation.input.source.files.get(id).filter(|file| !file.text().is_empty()) else {
                continue;
            };
            if simulation.input.in_progress.paths.contains(&file.path)
                || is_edited_earlier(simulation, step, id, citation)
            {
                continue;
            }
            let fault = past_the_end(file, citation).or_else(|| {
                elsewhere(file, citation, item)
                    .filter(|_| position == 0 && citations.iter().all(|other| other.path == citation.path))
            });
            if let Some((priority, fault)) = fault {
                let message = format!("V1: {} names {} of {}, {fault}.", own.name, citation.words(), code(&file.path));
                verification.add_once(priority, item.line, &["lines", &file.path], message);
            }
        }
    }
}

/// The file that defines the first symbol which the item at `at` works on, or else its step or a step around that.
fn file_of_symbols(simulation: &Simulation<'_>, step: usize, at: usize) -> Option<String> {
    let steps = &simulation.input.plan.steps;
    let own = simulation.actions[step].iter().filter(|action| action.item == at);
    let around = std::iter::successors(Some(step), |step| steps[*step].parent);
    let of_titles = around.flat_map(|step| simulation.actions[step].iter().filter(|action| action.item == 0));
    let symbols = own.chain(of_titles).filter_map(|action| action.operation.changed_symbol());
    let mut sites = symbols.filter_map(|symbol| resolve::definition_meant(simulation, step, symbol, None));
    let named = &simulation.scopes[step].named_files;
    let site = sites.find(|site| named.is_empty() || named.contains(&site.file))?;
    Some(simulation.input.source.files[site.file].path.clone())
}

/// Whether an earlier step may have changed the file by as much as the numbers are off.
fn is_edited_earlier(simulation: &Simulation<'_>, step: usize, file: FileId, citation: &Citation) -> bool {
    let steps = &simulation.input.plan.steps;
    let length = simulation.input.source.files[file].lines().count();
    let editors = (0..step).filter(|other| {
        !steps[*other].is_section
            && Some(*other) != steps[step].parent
            && simulation.actions[*other]
                .iter()
                .filter_map(|it| it.operation.written_file())
                .any(|path| simulation.planned.ever_named(path).contains(&file))
    });
    let growth: u32 = editors.map(|other| 100 + steps[other].lines.len() as u32).sum();
    growth > 0 && !steps[step].is_section && citation.ranges.iter().all(|range| *range.start() <= length + growth)
}

/// The fault if lines lie beyond the file's end. It is grave where a whole range does.
fn past_the_end(file: &IndexedFile, citation: &Citation) -> Option<(Priority, String)> {
    let length = file.lines().count();
    let is_beyond = |line: &u32| *line > length + SLACK;
    let priority = if citation.is_clear && citation.ranges.iter().any(|range| is_beyond(range.start())) {
        Priority::High
    } else {
        Priority::Medium
    };
    let is_off = citation.ranges.iter().any(|range| is_beyond(range.end()) || *range.start() > length + 2);
    is_off.then(|| (priority, format!("which has only {length} lines")))
}

/// The fault if the file has names that the item mentions, and none of them at the lines.
fn elsewhere(file: &IndexedFile, citation: &Citation, item: &Item) -> Option<(Priority, String)> {
    static_regex!(
        CODE,
        r"(?:`(?<code>[^`]+)`|\b(?<bare>[A-Z]\w+)(?: method| function))(?<kind> method| function| class)?"
    );
    let is_near = |first: u32, last: u32| {
        citation.ranges.iter().any(|range| first <= range.end() + SLACK && *range.start() <= last + SLACK)
    };
    let mut misplaced = None;
    for span in CODE.captures_iter(&item.text) {
        let is_called_a_definition = span.name("kind").or(span.name("bare")).is_some();
        let Some(written) = span.name("code").or(span.name("bare")).map(|it| it.as_str()) else { continue };
        let sentence = Sentence::read(&format!("`{written}`"));
        let name = match sentence.terms.first() {
            Some(Term::Symbol(symbol)) => symbol.name.as_str(),
            Some(Term::Code) => written,
            _ => continue,
        };
        let definitions = file.outline().definitions.iter().filter(|definition| definition.name == name);
        let spans: Vec<_> = definitions.map(|definition| file.lines().lines_of(&definition.span)).collect();
        let lines: Vec<_> = occurrences(file.text(), name).map(|offset| file.lines().line_at(offset)).collect();
        if spans.iter().any(|span| is_near(span.start, span.end))
            || (lines.iter().any(|line| is_near(*line, *line)) && (spans.is_empty() || !is_called_a_definition))
        {
            return None;
        }
        let line = spans.first().map(|span| span.start).or(lines.first().copied().filter(|_| is_distinctive(name)));
        misplaced = misplaced.or(line.map(|line| format!("but {} is at line {line}", code(name))));
    }
    misplaced.map(|fault| (Priority::Medium, fault))
}

/// The lines that an item names: after a path, as in `a.rs:10-20`, or in words. Those are of the path beside
/// them, or of the one file that it or an item `around` it names, or else that `of_symbol` gives.
fn citations<'a>(
    item: &'a Item,
    around: impl Iterator<Item = &'a Item>,
    of_symbol: impl FnOnce() -> Option<String>,
) -> Vec<Citation> {
    static_regex!(AFTER_PATH, r"`([^`: ]+):([0-9][0-9,-]*)`");
    static_regex!(
        IN_WORDS,
        r"(?i)(?:\blines? ~?|\bL)([0-9]+(?:(?: ?[-–] ?| to | through |, |,? and )~?L?[0-9]+\b)*)\b"
    );
    static_regex!(PATH, r"`([^`: ]+)`");
    let cite = |path: &str, numbers: &str| Citation {
        path: path.into(),
        ranges: ranges(numbers),
        is_clear: item.list.is_work(),
    };
    let after_paths = AFTER_PATH.captures_iter(&item.text).filter(|found| has_extension(&found[1]));
    let mut citations: Vec<_> = after_paths.map(|found| cite(&found[1], &found[2])).collect();
    let files = |text: &str| {
        let mut paths: Vec<_> =
            PATH.captures_iter(text).map(|found| found[1].to_owned()).filter(|it| has_extension(it)).collect();
        paths.dedup();
        paths
    };
    let last_file =
        |text: &str| PATH.captures_iter(text).map(|found| found[1].to_owned()).filter(|it| has_extension(it)).last();
    let only_file = |text: &str| {
        Some(files(text)).filter(|paths| !paths.is_empty()).map(|paths| (paths.len() == 1).then(|| paths[0].clone()))
    };
    let mut texts = std::iter::once(item).chain(around).map(|it| &it.text).chain([&item.caption]);
    let of_item = IN_WORDS
        .is_match(&item.text)
        .then(|| texts.find_map(|text| only_file(text)).unwrap_or_else(of_symbol))
        .flatten();
    for found in IN_WORDS.captures_iter(&item.text).filter(|_| !AFTER_PATH.is_match(&item.text)) {
        let (before, after) = (&item.text[..found.get_match().start()], &item.text[found.get_match().end()..]);
        let is_of_next =
            [" of `", " in `", " from `"].iter().any(|words| after.trim_start_matches(')').starts_with(words));
        let beside = if is_of_next { files(after).into_iter().next() } else { last_file(before) };
        // A path with an ending that is not known may be the one that is meant.
        let has_other_path =
            PATH.captures_iter(&item.text).any(|found| found[1].contains('/') && found[1].contains('.'));
        let Some(path) = beside.or_else(|| of_item.clone().filter(|_| !has_other_path)) else { continue };
        citations
            .push(Citation { is_clear: files(&item.text).len() == 1 && item.list.is_work(), ..cite(&path, &found[1]) });
    }
    citations.retain(|citation| !citation.ranges.is_empty());
    citations
}

/// The ranges in a text such as `10-20, 31`.
fn ranges(numbers: &str) -> Vec<RangeInclusive<u32>> {
    static_regex!(RANGE, r"([0-9]{1,6})(?:(?: ?[-–] ?| to | through )~?L?([0-9]{1,6}))?");
    let range = |found: regex::Captures<'_>| {
        let first: u32 = found[1].parse().ok()?;
        Some(first..=found.get(2).and_then(|last| last.as_str().parse().ok()).unwrap_or(first).max(first))
    };
    RANGE.captures_iter(numbers).filter_map(range).collect()
}

impl Citation {
    /// Its lines in a message.
    fn words(&self) -> String {
        let words = |range: &RangeInclusive<u32>| match (range.start(), range.end()) {
            (first, last) if first == last => first.to_string(),
            (first, last) => format!("{first}-{last}"),
        };
        let noun = if matches!(&self.ranges[..], [one] if one.start() == one.end()) { "line" } else { "lines" };
        format!("{noun} {}", self.ranges.iter().map(words).collect::<Vec<_>>().join(", "))
    }
}
