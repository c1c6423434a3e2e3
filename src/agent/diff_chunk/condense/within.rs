//! Finds the hunks of one file that only change its layout, its imports or the order of its declarations.
//!
//! The text only suggests hunks. They are left out if undoing them gives the head's canonical form again, so the base
//! with just the hunks that are shown means what the head means.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::form::Form;
use super::{Parsed, Reason, Shrunk};
use crate::change::{Hunk, TextChange};
use crate::domain::LineRange;
use crate::text::{self, Lines, static_regex};

/// The bytes that are parsed to check one file's hunks. Those that are still in doubt then stay whole.
const PARSE_BUDGET: usize = 2_000_000;
/// The most hunks that git may have cut one stretch of new layout into.
const MAX_STRETCH: usize = 50;
/// The most declarations that a note names.
const MAX_NAMED: usize = 8;

/// Hunks that are left out together or not at all.
struct Candidate {
    /// Their places in the file's list.
    hunks: Vec<usize>,
    reason: Reason,
}

/// The hunks of a file that can be left out.
pub(super) fn shrink(file: &Parsed<'_>) -> Shrunk {
    let text = file.text;
    let mut free: Vec<_> = text.hunks.iter().map(|hunk| !is_near_directive(text, hunk)).collect();
    let mut candidates = layout_stretches(file, &mut free);
    candidates.extend(import_hunks(file, &mut free));
    candidates.extend(moves(file, &mut free));

    let mut accepted = Vec::new();
    let mut pending = vec![candidates.as_slice()];
    let mut parses_left = PARSE_BUDGET / (text.new.as_str().len() + 1);
    while let Some(some) = pending.pop().filter(|some| !some.is_empty() && parses_left > 0) {
        parses_left -= 1;
        let undone: HashSet<_> = accepted.iter().copied().chain(some).flat_map(|it: &Candidate| &it.hunks).collect();
        if means_the_same_without(file, &undone) {
            accepted.extend(some);
        } else if some.len() > 1 {
            let (first, second) = some.split_at(some.len() / 2);
            pending.extend([second, first]);
        }
    }
    let mut shrunk = Shrunk::default();
    for Candidate { hunks, reason } in accepted {
        for index in hunks {
            shrunk.add(&text.hunks[*index], reason);
        }
    }
    shrunk
}

/// Whether the head keeps its form when these hunks are undone.
fn means_the_same_without(file: &Parsed<'_>, undone: &HashSet<&usize>) -> bool {
    let TextChange { old, new, hunks, .. } = file.text;
    if undone.len() == hunks.len() {
        return file.old.canonical == file.new.canonical;
    }
    let mut text = String::new();
    let mut next = 1;
    for (_, hunk) in hunks.iter().enumerate().filter(|(index, _)| undone.contains(index)) {
        text.extend([with_endings(new, next..hunk.new_start), with_endings(old, hunk.removed_range())]);
        next = hunk.added_range().end;
    }
    text.push_str(with_endings(new, next..new.count() + 1));
    Form::of(&Lines::new(text), file.new.language).is_some_and(|form| form.canonical == file.new.canonical)
}

/// Some lines of a text, with their endings.
fn with_endings(text: &Lines, lines: Range<u32>) -> &str {
    let start_of = |line| text.span_of(LineRange::single(line)).start;
    &text.as_str()[start_of(lines.start)..start_of(lines.end.max(lines.start))]
}

/// Whether a hunk has or follows a comment that a tool reads by its line or its column.
fn is_near_directive(text: &TextChange, hunk: &Hunk) -> bool {
    static_regex!(
        DIRECTIVE,
        r#"(?m)^\s*#!/|coding[:=]|frozen_string_literal|//\s*(?:go:|\+build|line |export )|import "C"|@ts-|(?:dis|en)able-(?:next-)?line|noqa|nolint|type: ignore|__END__"#
    );
    let around = |lines: Range<u32>| lines.start.saturating_sub(1).max(1)..lines.end;
    let sides =
        [with_endings(&text.old, around(hunk.removed_range())), with_endings(&text.new, around(hunk.added_range()))];
    let only_above = || sides.iter().all(|side| side.lines().count() == 1);
    let is_at_top = || hunk.new_start == 1 && DIRECTIVE.is_match(text.old.line(1));
    sides.iter().any(|side| DIRECTIVE.is_match(side)) && !only_above() || is_at_top()
}

/// The runs of hunks whose two sides differ only in white space, and are as deep in the tree as they were.
fn layout_stretches(file: &Parsed<'_>, free: &mut [bool]) -> Vec<Candidate> {
    let TextChange { old, new, hunks, .. } = file.text;
    let solid = |text, lines| with_endings(text, lines).bytes().filter(|byte| !byte.is_ascii_whitespace());
    let growth: Vec<_> = hunks
        .iter()
        .map(|hunk| solid(new, hunk.added_range()).count() as i64 - solid(old, hunk.removed_range()).count() as i64)
        .collect();
    let depth = |form: &Form, mut lines: Range<u32>| {
        lines.find_map(|line| form.depths.get(line as usize).copied().filter(|depth| *depth > 0))
    };
    let mut candidates = Vec::new();
    for first in 0..hunks.len() {
        let mut balance = 0;
        let reachable = (first..hunks.len()).take(MAX_STRETCH).take_while(|last| free[*last]);
        let Some(last) = reachable.into_iter().find(|last| {
            balance += growth[*last];
            balance == 0
        }) else {
            continue;
        };
        let before = hunks[first].old_start..hunks[last].removed_range().end;
        let after = hunks[first].new_start..hunks[last].added_range().end;
        if solid(old, before.clone()).eq(solid(new, after.clone()))
            && depth(&file.old, before) == depth(&file.new, after)
        {
            free[first..=last].fill(false);
            candidates.push(Candidate { hunks: (first..=last).collect(), reason: Reason::Layout });
        }
    }
    candidates
}

/// The hunks that hold nothing but imports.
fn import_hunks(file: &Parsed<'_>, free: &mut [bool]) -> Option<Candidate> {
    let TextChange { old, new, hunks, .. } = file.text;
    let are_imports = |text: &Lines, form: &Form, mut lines: Range<u32>| {
        let is_import = |line| form.imports.iter().any(|(_, lines)| (lines.start..=lines.end).contains(&line));
        lines.all(|line| text.line(line).trim().is_empty() || is_import(line))
    };
    let holds_only_imports = |hunk: &Hunk| {
        are_imports(old, &file.old, hunk.removed_range()) && are_imports(new, &file.new, hunk.added_range())
    };
    let chosen: Vec<_> = (0..hunks.len()).filter(|index| free[*index] && holds_only_imports(&hunks[*index])).collect();
    for index in &chosen {
        free[*index] = false;
    }
    (!chosen.is_empty()).then_some(Candidate { hunks: chosen, reason: Reason::Imports })
}

/// The sets of hunks that between them add the lines that they remove.
fn moves(file: &Parsed<'_>, free: &mut [bool]) -> Vec<Candidate> {
    let TextChange { old, new, hunks, .. } = file.text;
    let lines_of = |text, lines| with_endings(text, lines).lines().map(str::trim).filter(|line| !line.is_empty());
    let all_removed: HashSet<_> = hunks.iter().flat_map(|hunk| lines_of(old, hunk.removed_range())).collect();
    let all_added: HashSet<_> = hunks.iter().flat_map(|hunk| lines_of(new, hunk.added_range())).collect();

    // Hunks that share a line with words in it get the same label.
    let mut labels: Vec<Option<usize>> = vec![None; hunks.len()];
    let mut first_with: HashMap<&str, usize> = HashMap::new();
    for (index, hunk) in hunks.iter().enumerate().filter(|(index, _)| free[*index]) {
        let lines: Vec<_> = lines_of(old, hunk.removed_range()).chain(lines_of(new, hunk.added_range())).collect();
        if !lines.iter().all(|line| all_removed.contains(line) && all_added.contains(line)) {
            continue;
        }
        let worded = lines.into_iter().filter(|line| line.contains(char::is_alphanumeric));
        let joined: HashSet<_> = worded.filter_map(|line| labels[*first_with.entry(line).or_insert(index)]).collect();
        for label in labels.iter_mut().filter(|label| label.is_some_and(|label| joined.contains(&label))) {
            *label = Some(index);
        }
        labels[index] = Some(index);
    }
    let set_of = |label| (0..hunks.len()).filter(|index| labels[*index] == Some(label)).collect::<Vec<_>>();
    let sets = (0..hunks.len()).filter(|index| labels[*index] == Some(*index)).map(set_of);
    sets.filter_map(|set| Some(Candidate { reason: describe_move(file, &set)?, hunks: set })).collect()
}

/// Names the declarations that these hunks put in a new place. `None` if there are none.
fn describe_move(file: &Parsed<'_>, set: &[usize]) -> Option<Reason> {
    let is_added = |lines: LineRange| {
        set.iter()
            .map(|index| file.text.hunks[*index].added_range())
            .any(|it| !it.is_empty() && it.start <= lines.end && lines.start < it.end)
    };
    let mut places = Vec::new();
    for now in file.new.declarations.iter().filter(|now| is_added(now.lines)) {
        if let Some(before) = file.old.declarations.iter().find(|before| before.canonical == now.canonical) {
            let name = text::collapse_whitespace(&text::clip(&now.name, 60));
            places.push(format!("{name} from line {} to {}", before.lines.start, now.lines.start));
        }
    }
    let listed = text::first_lines(places, MAX_NAMED).replace('\n', ", ");
    (!listed.is_empty()).then(|| Reason::Moved(format!("moved unchanged, within the same scope: {listed}").into()))
}
