//! Matches rules against a file, parsing each piece of code in it once.
//!
//! Besides the code as it stands, rules see respelt copies of it in which every byte keeps its offset: one without the
//! types that the rule does not mention, and one in which the arguments of Rust's macros are code.

mod broken_lines;
mod macros;
mod matches;
mod untyped;

use std::ops::Range;

use matches::{Match, SpanFilter};

use super::embedded::{Code, Container};
use super::{FilePart, Rule, Tree, are_related};

/// Finds the matches of `rules` whose span is `wanted`. An error says why the file could not be parsed.
pub fn find(
    rules: &[(&Rule, FilePart)],
    path: &str,
    text: &str,
    wanted: impl Fn(&Range<usize>) -> bool,
) -> Result<Vec<Match>, String> {
    let mut matches = Vec::new();
    if let Some((rule, _)) = rules.iter().find(|(_, part)| *part == FilePart::Whole) {
        let code = Code::at(rule.language(), text, 0..text.len());
        matches.extend(find_in_code(&code, rules, |_, part| part == FilePart::Whole, &wanted)?);
    }
    if rules.iter().any(|(_, part)| *part != FilePart::Whole)
        && let Some(container) = Container::of(path)
    {
        for code in container.code_in(path, text) {
            let reads = |rule: &Rule, part| match part {
                FilePart::Whole => false,
                FilePart::Embedded => rule.language() == code.language,
                FilePart::EmbeddedRelated => are_related(rule.language(), code.language),
            };
            matches.extend(find_in_code(&code, rules, reads, &wanted)?);
        }
    }
    Ok(matches)
}

/// Searches one piece of code with the rules that `reads` selects. Spans, here and in `wanted`, are the file's.
fn find_in_code(
    code: &Code<'_>,
    rules: &[(&Rule, FilePart)],
    reads: impl Fn(&Rule, FilePart) -> bool,
    wanted: SpanFilter<'_>,
) -> Result<Vec<Match>, String> {
    let is_wanted = |span: &Range<usize>| wanted(&code.span_in_file(span));
    if !is_wanted(&(0..code.text.len())) {
        return Ok(Vec::new());
    }
    let mut selected = Vec::new();
    for (index, &(rule, part)) in rules.iter().enumerate() {
        if reads(rule, part) && rule.may_match(&code.text) {
            selected.push((index, rule));
        }
    }
    // A project may give an extension to another language than its usual one, so one file may need several parses.
    selected.sort_by_key(|(_, rule)| rule.language() as usize);

    let mut matches = Vec::new();
    for same_language in selected.chunk_by(|(_, one), (_, other)| one.language() == other.language()) {
        let (indices, rules): (Vec<_>, Vec<_>) = same_language.iter().copied().unzip();
        let tree = Tree::parse(&code.text, rules[0].language())?;
        let mut found = tree.find(&rules, is_wanted);
        found.extend(find_in_respelt_copies(&tree, &rules, &found, &is_wanted));
        found.extend(broken_lines::find(&tree, &rules, &found, &is_wanted));
        matches.extend(found.into_iter().map(|found| Match {
            rule: indices[found.rule],
            span: code.span_in_file(&found.span),
            message: found.message,
            edit: found.edit.map(|edit| code.edit_in_file(edit?)),
        }));
    }
    Ok(matches)
}

/// The matches that only a respelt copy of the code shows. `found` are those in the tree itself.
fn find_in_respelt_copies(tree: &Tree, rules: &[&Rule], found: &[Match], wanted: SpanFilter<'_>) -> Vec<Match> {
    let mut matches = Vec::new();
    for (index, rule) in rules.iter().enumerate() {
        let known: Vec<_> = found.iter().filter(|found| found.rule == index).map(|found| found.span.clone()).collect();
        let mut own = untyped::find(tree, rule, &known, wanted);
        if rule.searches_macros {
            own.extend(macros::find(tree, rule, wanted));
        }
        own.retain(|found| !known.contains(&found.span));
        matches.extend(own.into_iter().map(|found| Match { rule: index, ..found }));
    }
    matches
}
