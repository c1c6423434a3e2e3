//! V5: a checkpoint that expects a search to find nothing has to be able to pass.

use std::ops::Range;

use super::grep::Grep;
use super::scope::names_in_code;
use super::{Outcome, Walk};
use crate::domain::Priority;
use crate::plan::document::List;
use crate::plan::source::File;
use crate::text::{code, static_regex};

const MOST_PLACES: usize = 3;

pub(super) fn check(walk: &Walk<'_>, step: usize, outcome: &mut Outcome) {
    static_regex!(COMMAND, r"`([^`]*\b(?:[ef]?grep|rg) [^`]*)`([^`]*)");
    static_regex!(
        NOTHING,
        r"(?i)\b(?:no|zero|0) (?:\w+ )?(?:match|result|hit|output|reference|line|occurrence|file)|\b(?:nothing|empty|none)\b|\b(?:returns?|prints?|outputs?|is|gives|shows|finds) (?:0|zero)\b|\bexits? (?:with )?(?:1|non-?zero)\b"
    );
    static_regex!(
        WITH_EXCEPTIONS,
        r"(?i)\b(?:except|excluding|other than|outside|only|apart|besides|acceptable|ignoring|aside)\b"
    );
    for item in walk.ground.plan.steps[step].items_in(List::Checkpoint) {
        for found in COMMAND.captures_iter(&item.text) {
            let (command, before) = (&found[1], &item.text[..found.get_match().start()]);
            let expects_nothing = command.starts_with('!')
                || NOTHING.is_match(&found[2])
                || (found[2].trim().len() < 3 && NOTHING.is_match(before));
            let Some(grep) = Grep::read(command).filter(|_| expects_nothing) else { continue };
            let Some((priority, places)) = survivors(walk, step, &grep) else { continue };
            let facts = format!(
                "{} expects {} to find nothing, but no step up to it takes out {places}",
                walk.name(step),
                code(command)
            );
            if WITH_EXCEPTIONS.is_match(&found[2]) {
                outcome.doubts.push((step, format!("{facts}.")));
            } else {
                outcome.raise(priority, item.line, &["checkpoint", command], format!("V5: {facts}."));
            }
        }
    }
}

/// The hits that are left once the step is done: how sure that is, and where they are.
fn survivors(walk: &Walk<'_>, step: usize, grep: &Grep) -> Option<(Priority, String)> {
    let (scopes, last) = (&walk.scopes[walk.so_far(step)], *walk.so_far(step).end());
    let is_swept = scopes
        .iter()
        .any(|scope| scope.work.iter().any(|text| grep.matches(text)) && scope.sweeps(|text| grep.matches(text)));
    let mut left = Vec::new();
    for (index, file) in walk.ground.source.files.iter().enumerate() {
        let Some(path) = walk.tree.path_after(index, last).filter(|path| grep.reads(path)) else { continue };
        let work: Vec<_> =
            scopes.iter().filter(|scope| scope.files.contains(&index)).flat_map(|scope| &scope.work).collect();
        let is_in_hand = |hit: &Range<usize>| {
            file.outline()
                .around(hit.start)
                .any(|around| scopes.iter().flat_map(|scope| &scope.work).any(|text| names_in_code(text, &around.name)))
        };
        let survivor = grep.hits(path, file.text.as_str()).find_map(|hit| {
            let priority = match () {
                () if file.path == walk.ground.plan_path => Priority::Medium,
                () if work.is_empty() && is_in_hand(&hit) && !is_prose(file, &hit) => return None,
                () if work.is_empty() => {
                    if is_swept {
                        Priority::Medium
                    } else {
                        Priority::High
                    }
                }
                () if is_swept => return None,
                () => overlooked(file, &hit, &work, grep)?,
            };
            Some((priority, format!("{} at {}", describe(file, &hit), file.place(hit.start))))
        });
        left.extend(survivor);
        if left.iter().filter(|(priority, _)| *priority == Priority::High).count() > MOST_PLACES {
            break;
        }
    }
    left.sort();
    let places: Vec<_> = left.iter().take(MOST_PLACES).map(|(_, place)| place.as_str()).collect();
    Some((left.first()?.0, places.join(", ") + if left.len() > MOST_PLACES { " and more" } else { "" }))
}

/// In a file that a step edits, the compiler leads the coder to every use, but not to a comment or a string.
fn overlooked(file: &File, hit: &Range<usize>, work: &[&String], grep: &Grep) -> Option<Priority> {
    static_regex!(
        TIDIES,
        r"(?i)\b(?:comments?|doc\w*|strings?|literals?|messages?|texts?|mentions?|references|occurrences|rewrit\w+|find-replace)\b"
    );
    let text = file.text.as_str();
    let (outline, name) = (Some(file.outline()).filter(|_| is_prose(file, hit))?, file.path.rsplit('/').next()?);
    let is_about_it = |task: &str| task.contains(name) || !crate::plan::intent::Sentence::read(task).names_a_file();
    // A comment goes with the definition under it.
    let next = outline.definitions.iter().find(|definition| definition.span.start >= hit.end);
    let is_decoration = |line: &str| line.trim_start().starts_with(['/', '#', '*', '@']);
    let documented = next.filter(|next| {
        text[hit.end..text[..next.span.start].rfind('\n').unwrap_or(0).max(hit.end)].lines().skip(1).all(is_decoration)
    });
    let named: Vec<_> = outline
        .around(hit.start)
        .chain(documented)
        .filter(|around| work.iter().any(|task| names_in_code(task, &around.name)))
        .collect();
    static_regex!(EDITS_TESTS, r"(?i)\b(?:delete|remove|update)\b.*\btests?\b");
    let is_in_test = file.path.contains("test")
        || outline.around(hit.start).any(|around| around.name.to_lowercase().contains("test"));
    let is_quoted = |task: &str| {
        task.split(['`', '"'])
            .skip(1)
            .step_by(2)
            .any(|quoted| grep.matches(quoted) && quoted.contains([' ', '/', '-', '.', '"', '\'']))
    };
    match () {
        () if !named.is_empty()
            || work.iter().any(|task| {
                is_about_it(task)
                    && (TIDIES.is_match(task) || is_quoted(task) || (is_in_test && EDITS_TESTS.is_match(task)))
            }) =>
        {
            None
        }
        // Only a search for a name shows that the step is about code, and so has forgotten the prose.
        () if outline
            .names
            .iter()
            .chain(outline.definitions.iter().map(|definition| &definition.span))
            .any(|span| text[span.clone()].lines().next().is_some_and(|line| line.contains(&text[hit.clone()]))) =>
        {
            Some(Priority::High)
        }
        () => Some(Priority::Medium),
    }
}

fn is_prose(file: &File, hit: &Range<usize>) -> bool {
    file.outline().comments.iter().chain(&file.outline().strings).any(|span| span.contains(&hit.start))
}

fn describe(file: &File, hit: &Range<usize>) -> &'static str {
    let holds = |spans: &[Range<usize>]| spans.iter().any(|span| span.contains(&hit.start));
    match () {
        () if holds(&file.outline().comments) => "the comment",
        () if holds(&file.outline().strings) => "the string",
        () if file.path.contains("test") => "the test",
        () => "the line",
    }
}
