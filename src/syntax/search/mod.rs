//! Matches rules against a file, parsing each piece of code in it once.
//!
//! Besides the code as it stands, rules see respelt copies of it in which every byte keeps its offset: one without the
//! types that the rule does not mention, and one in which the arguments of Rust's macros are code.

mod broken_lines;
mod macros;
mod matches;
mod pruned;
mod untyped;

use std::ops::Range;

use matches::{Match, SpanFilter, Spans};

use super::embedded::{Code, Container, Origin};
use super::{FilePart, Rule, Tree, are_related};

/// Where in a file matches are looked for.
#[derive(Clone, Copy)]
pub enum Region<'a> {
    WholeFile,
    /// Only those that overlap one of these runs of lines, which are in order. An empty one is where lines are gone.
    Edits(&'a [Range<usize>]),
}

impl Region<'_> {
    /// Whether a match at `span` is wanted.
    fn overlaps(self, span: &Range<usize>) -> bool {
        let Self::Edits(edits) = self else { return true };
        let later = &edits[edits.partition_point(|edit| edit.end <= span.start)..];
        later.iter().take_while(|edit| edit.start < span.end.max(span.start + 1)).any(|edit| !edit.is_empty())
    }
}

/// Finds the matches of `rules` in a region. An error says why the file could not be parsed.
pub fn find(rules: &[(&Rule, FilePart)], path: &str, text: &str, region: Region<'_>) -> Result<Vec<Match>, String> {
    let mut matches = Vec::new();
    if let Some((rule, _)) = rules.iter().find(|(_, part)| *part == FilePart::Whole) {
        let code = Code::at(rule.language(), text, 0..text.len());
        matches.extend(find_in_code(&code, rules, |_, part| part == FilePart::Whole, region)?);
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
            matches.extend(find_in_code(&code, rules, reads, region)?);
        }
    }
    Ok(matches)
}

/// Searches one piece of code with the rules that `reads` selects. Spans, here and in `region`, are the file's.
fn find_in_code(
    code: &Code<'_>,
    rules: &[(&Rule, FilePart)],
    reads: impl Fn(&Rule, FilePart) -> bool,
    region: Region<'_>,
) -> Result<Vec<Match>, String> {
    let is_wanted = |span: &Range<usize>| region.overlaps(&code.span_in_file(span));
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
        let quickly = match (region, &code.origin) {
            (Region::Edits(edits), Origin::Offset(0)) => pruned::find(&code.text, &rules, edits, &is_wanted),
            _ => None,
        };
        let found = match quickly {
            Some(found) => found,
            None => {
                tracing::debug!("parsing all {} bytes of some {}", code.text.len(), rules[0].language());
                find_in_tree(&Tree::parse(&code.text, rules[0].language())?, &rules, &is_wanted)?
            }
        };
        matches.extend(found.into_iter().map(|found| Match {
            rule: indices[found.rule],
            span: code.span_in_file(&found.span),
            message: found.message,
            edit: found.edit.map(|edit| code.edit_in_file(edit?)),
        }));
    }
    Ok(matches)
}

/// The matches in a tree, in its respelt copies and in its misread lines. It fails if too little of it is parsed.
fn find_in_tree(tree: &Tree, rules: &[&Rule], wanted: SpanFilter<'_>) -> Result<Vec<Match>, String> {
    tree.require_enough_for(rules, wanted)?;
    let mut found = Vec::new();
    // For each rule, the spans of its matches, and the nodes that it might match with fewer types.
    let mut tried = vec![(Spans::new(), Vec::new()); rules.len()];
    for (index, node) in tree.candidates(rules, wanted) {
        let (known, missed) = &mut tried[index];
        match tree.match_at(&node, rules[index], index) {
            Some(own) => {
                known.insert(own.span.clone());
                found.push(own);
            }
            None => missed.push(node),
        }
    }
    for (index, (rule, (known, missed))) in rules.iter().zip(tried).enumerate() {
        let mut own = untyped::find(tree, rule, &known, &missed, wanted)?;
        if rule.searches_macros {
            own.extend(macros::find(tree, rule, wanted)?);
        }
        own.retain(|found| !known.contains(&found.span));
        found.extend(own.into_iter().map(|found| Match { rule: index, ..found }));
    }
    found.extend(broken_lines::find(tree, rules, &found, wanted));
    Ok(found)
}
