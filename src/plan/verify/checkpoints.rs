//! V5: a checkpoint that expects a search to find nothing has to be able to pass.

use std::ops::Range;

use super::grep::Grep;
use super::scope::names_in_code;
use super::{Gap, Simulation, Verification};
use crate::domain::{Area, Priority};
use crate::plan::document::{Item, List};
use crate::plan::intent::Sentence;
use crate::repo_path::RepoPath;
use crate::symbols::{FileId, IndexedFile};
use crate::syntax::Definition;
use crate::text::{code, static_regex};

/// How many of the remaining hits a message names.
const MOST_PLACES: usize = 3;

/// Reports each search in the step's checkpoint that is to find nothing, and would still find something.
pub(super) fn check(simulation: &Simulation<'_>, step: usize, verification: &mut Verification) {
    static_regex!(COMMAND, r"`([^`]*\b(?:[ef]?grep|rg) [^`]*)`([^`]*)");
    static_regex!(
        NOTHING,
        r"(?i)\b(?:no|zero|0) (?:\w+ )?(?:match|result|hit|output|reference|line|occurrence|file)|\b(?:nothing|empty|none)\b|\b(?:returns?|prints?|outputs?|is|gives|shows|finds) (?:0|zero)\b|\bexits? (?:with )?(?:1|non-?zero)\b"
    );
    static_regex!(
        WITH_EXCEPTIONS,
        r"(?i)\b(?:except|excluding|other than|outside|only|apart|besides|acceptable|ignoring|aside|exempt)\b"
    );
    let plan = simulation.input.plan;
    let own = &plan.steps[step];
    // Outside tugplans, a check may stand among the tasks.
    let is_check = |(at, item): &(usize, &Item)| {
        item.list == List::Checkpoint && plan.is_tugplan()
            || !plan.is_tugplan() && item.list != List::Notes && !own.is_item_done(*at)
    };
    for (at, item) in own.items.iter().enumerate().filter(is_check) {
        let next = own.items.get(at + 1).map(|next| next.text.as_str()).filter(|text| text.starts_with("Expect"));
        for found in COMMAND.captures_iter(&item.text) {
            let before = &item.text[..found.get_match().start()];
            let command = &found[1];
            let after = &found[2];
            let expects_nothing = command.starts_with('!')
                || NOTHING.is_match(after)
                || next.is_some_and(|next| NOTHING.is_match(next))
                || (after.trim().len() < 3 && NOTHING.is_match(before));
            if !expects_nothing {
                continue;
            }
            let Some(grep) = Grep::read(command) else {
                let reason = format!("The search {} is not understood, so it was not checked.", code(command));
                verification
                    .add_gaps((!plan.is_tugplan()).then_some(Gap { areas: &[Area::SourceVerification], reason }));
                continue;
            };
            let earlier =
                own.items[..at].iter().filter(|other| other.list == item.list).map(|other| other.text.as_str());
            let commands: Vec<_> = earlier.chain([before]).collect();
            let is_excluded = |id: FileId| {
                let file = &simulation.input.source.files[id];
                let is_reported = |(other, name): &(FileId, String)| *other == id && grep.matches(name);
                is_made_anew(file, command, &commands) || verification.reported_files.iter().any(is_reported)
            };
            let Some((priority, places)) = remaining_hits(simulation, step, &grep, is_excluded) else { continue };
            let facts = format!(
                "{} expects {} to find nothing, but no step up to it takes out {places}",
                simulation.step_name(step),
                code(command)
            );
            if WITH_EXCEPTIONS.is_match(after) || next.is_some_and(|next| WITH_EXCEPTIONS.is_match(next)) {
                verification.doubts.push((step, format!("{facts}.")));
            } else if !verification.leftovers.contains(&places) {
                verification.leftovers.push(places.clone());
                verification.add_once(priority, item.line, &["checkpoint", command], format!("V5: {facts}."));
            }
        }
    }
}

/// Whether one of the `commands` before a search writes the file anew, so that its present text says nothing.
fn is_made_anew(file: &IndexedFile, search: &str, commands: &[&str]) -> bool {
    static_regex!(GENERATES, r"(?i)generat|\bcodegen\b|\bgen\b|\brebuil");
    static_regex!(RUNS, r"`(?:cd \S+ && )?(?:bun|npm|npx|pnpm|yarn|node|make|just|python3?|\./\S+) [^`]*`");
    static_regex!(IS_GENERATED, r"(?i)generated|do not edit");
    let name = RepoPath::new(&file.path).file_name();
    let head = &file.text()[..file.text().floor_char_boundary(400)];
    let is_generated = || IS_GENERATED.is_match(&file.path) || IS_GENERATED.is_match(head);
    commands.iter().any(|text| {
        let is_named = text.contains(name) || search.contains(name);
        let is_written = text.contains(&format!("> {}", file.path));
        is_written
            || (GENERATES.is_match(text) && is_named)
            || ((GENERATES.is_match(text) || RUNS.is_match(text)) && is_generated())
    })
}

/// The hits that are left once the step is done, at most one a file: the highest priority, and where they are.
fn remaining_hits(
    simulation: &Simulation<'_>,
    step: usize,
    grep: &Grep,
    is_excluded: impl Fn(FileId) -> bool,
) -> Option<(Priority, String)> {
    static_regex!(SWEEPS, r"(?i)\b(?:all|each|every|remaining|any)\b");
    static_regex!(
        TAKES_OUT,
        r"(?i)\b(?:remov|delet|replac|renam|drop|migrat|convert|swap|switch|mov|chang|updat|rewrit|instead)|→|->"
    );
    let last = simulation.group_end(step);
    let scopes: Vec<_> = simulation.steps_through(step).into_iter().map(|other| &simulation.scopes[other]).collect();
    let is_every_use_covered = scopes.iter().any(|scope| {
        scope.work.iter().any(|text| grep.matches(text)) && scope.covers_every_use(|text| grep.matches(text))
    });
    // A loose plan may order a sweep in any words.
    let is_swept = |text: &String| !simulation.input.plan.is_tugplan() && SWEEPS.is_match(text) && grep.matches(text);
    let is_every_use_covered = is_every_use_covered || scopes.iter().flat_map(|scope| &scope.work).any(is_swept);
    let is_worked_on = |definition: &Definition| {
        scopes.iter().flat_map(|scope| &scope.work).any(|text| names_in_code(text, &definition.name))
    };
    let is_tugplan = simulation.input.plan.is_tugplan();
    let is_mentioned = |hit: &str| {
        let hit = hit.trim_matches(|it: char| !it.is_alphanumeric());
        scopes
            .iter()
            .flat_map(|scope| &scope.work)
            .any(|text| text.contains(hit) && TAKES_OUT.is_match(text) && !text.contains(&format!("keep `{hit}")))
    };
    let mut remaining = Vec::new();
    for (id, file) in simulation.input.source.files.iter().enumerate() {
        let Some(path) = simulation.planned.path_after(id, last).filter(|path| grep.reads(path) && !is_excluded(id))
        else {
            continue;
        };
        let work_on_file: Vec<_> =
            scopes.iter().filter(|scope| scope.files.contains(&id)).flat_map(|scope| &scope.work).collect();
        // `None` for a hit that a step will take out.
        let priority_of = |hit: &Range<usize>| {
            if file.path == simulation.input.plan_path {
                Some(Priority::Medium)
            } else if !work_on_file.is_empty() && !is_tugplan && !is_mentioned(&file.text()[hit.clone()]) {
                // A loose plan edits the file, but perhaps for another reason.
                Some(Priority::Medium)
            } else if !work_on_file.is_empty() {
                if is_every_use_covered { None } else { overlooked_prose(file, hit, &work_on_file, grep) }
            } else if file.outline().around(hit.start).any(is_worked_on) && !is_prose(file, hit) {
                (!is_tugplan && !is_mentioned(&file.text()[hit.clone()])).then_some(Priority::Medium)
            } else {
                Some(if is_every_use_covered { Priority::Medium } else { Priority::High })
            }
        };
        if let Some((priority, hit)) = grep.hits(path, file.text()).find_map(|hit| Some((priority_of(&hit)?, hit))) {
            remaining.push((priority, format!("{} at {}", describe(file, &hit), file.location(hit.start))));
        }
        if remaining.iter().filter(|(priority, _)| *priority == Priority::High).count() > MOST_PLACES {
            break;
        }
    }
    remaining.sort();
    let places: Vec<_> = remaining.iter().take(MOST_PLACES).map(|(_, place)| place.as_str()).collect();
    Some((remaining.first()?.0, places.join(", ") + if remaining.len() > MOST_PLACES { " and more" } else { "" }))
}

/// The priority of a hit in a file that `work` edits, if that work would overlook it.
///
/// The compiler leads the coder to every use, but not to a comment or a string.
fn overlooked_prose(file: &IndexedFile, hit: &Range<usize>, work: &[&String], grep: &Grep) -> Option<Priority> {
    if !is_prose(file, hit) {
        return None;
    }
    let outline = file.outline();
    let mut definitions = outline.around(hit.start).chain(documented_definition(file, hit));
    if definitions.any(|definition| work.iter().any(|task| names_in_code(task, &definition.name)))
        || work.iter().any(|task| edits_prose(task, file, hit, grep))
    {
        return None;
    }
    // Only a search for a name shows that the step is about code, and so has forgotten the prose.
    let text = file.text();
    let mut code_spans = outline.names.iter().chain(outline.definitions.iter().map(|definition| &definition.span));
    let is_name =
        code_spans.any(|span| text[span.clone()].lines().next().is_some_and(|line| line.contains(&text[hit.clone()])));
    Some(if is_name { Priority::High } else { Priority::Medium })
}

/// The definition right under a hit, with only comments and attributes between. A comment goes with that definition.
fn documented_definition<'a>(file: &'a IndexedFile, hit: &Range<usize>) -> Option<&'a Definition> {
    let next = file.outline().definitions.iter().find(|definition| definition.span.start >= hit.end)?;
    let end = file.text()[..next.span.start].rfind('\n').unwrap_or(0).max(hit.end);
    let mut between = file.text()[hit.end..end].lines().skip(1);
    between.all(|line| line.trim_start().starts_with(['/', '#', '*', '@'])).then_some(next)
}

/// Whether a task says that it edits the file's comments or strings, quotes the hit, or edits the test that holds it.
fn edits_prose(task: &str, file: &IndexedFile, hit: &Range<usize>, grep: &Grep) -> bool {
    static_regex!(
        EDITS_PROSE,
        r"(?i)\b(?:comments?|doc\w*|strings?|literals?|messages?|texts?|mentions?|references|occurrences|rewrit\w+|find-replace)\b"
    );
    static_regex!(EDITS_TESTS, r"(?i)\b(?:delete|remove|update)\b.*\btests?\b");
    let is_about_file = task.contains(RepoPath::new(&file.path).file_name()) || !Sentence::read(task).names_a_file();
    let is_in_test = file.path.contains("test")
        || file.outline().around(hit.start).any(|around| around.name.to_lowercase().contains("test"));
    let mut quotes = task.split(['`', '"']).skip(1).step_by(2);
    let quotes_it = quotes.any(|quoted| grep.matches(quoted) && quoted.contains([' ', '/', '-', '.', '"', '\'']));
    is_about_file && (EDITS_PROSE.is_match(task) || quotes_it || (is_in_test && EDITS_TESTS.is_match(task)))
}

/// Whether a hit is in a comment or a string.
fn is_prose(file: &IndexedFile, hit: &Range<usize>) -> bool {
    file.outline().comments.iter().chain(&file.outline().strings).any(|span| span.contains(&hit.start))
}

/// What a message calls the place of a hit.
fn describe(file: &IndexedFile, hit: &Range<usize>) -> &'static str {
    let holds_hit = |spans: &[Range<usize>]| spans.iter().any(|span| span.contains(&hit.start));
    if holds_hit(&file.outline().comments) {
        "the comment"
    } else if holds_hit(&file.outline().strings) {
        "the string"
    } else if file.path.contains("test") {
        "the test"
    } else {
        "the line"
    }
}
