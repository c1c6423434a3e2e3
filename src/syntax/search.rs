//! Matches rules against a file, parsing each piece of code in it once.

use std::collections::BTreeSet;
use std::ops::Range;

use super::embedded::{Code, Container};
use super::{Match, Node, Rule, Tree, are_related, is_inside_literal, views};

/// Which part of a file a rule reads.
#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    Whole,
    /// The code in its language that the file holds, such as a page's scripts.
    Embedded,
    /// The code in a related language that the file holds.
    EmbeddedRelative,
}

/// The matches whose span is `wanted`. An error says why the file could not be parsed.
pub fn find(
    rules: &[(&Rule, Reach)],
    path: &str,
    text: &str,
    wanted: impl Fn(&Range<usize>) -> bool,
) -> Result<Vec<Match>, String> {
    let mut matches = Vec::new();
    let mut search = |code: &Code<'_>, reads: &dyn Fn(&Rule, Reach) -> bool| -> Result<(), String> {
        let is_wanted = |span: &Range<usize>| wanted(&code.span_in_file(span));
        if !is_wanted(&(0..code.text.len())) {
            return Ok(());
        }
        let mut chosen: Vec<_> =
            rules.iter().enumerate().map(|(index, (rule, reach))| (index, *rule, *reach)).collect();
        chosen.retain(|(_, rule, reach)| reads(rule, *reach) && rule.may_match(&code.text));
        // A project may give an ending to another language than its usual one.
        chosen.sort_by_key(|(_, rule, _)| rule.language() as usize);
        for same_language in chosen.chunk_by(|one, other| one.1.language() == other.1.language()) {
            let rules: Vec<_> = same_language.iter().map(|(_, rule, _)| *rule).collect();
            let tree = Tree::parse(&code.text, rules[0].language())?;
            let mut found = tree.find(&rules, is_wanted);
            found.extend(views::further_matches(&tree, &code.text, &rules, &found, &is_wanted));
            found.extend(find_in_broken_lines(&tree, &code.text, &rules, &found, is_wanted));
            matches.extend(found.into_iter().map(|found| Match {
                rule: same_language[found.rule].0,
                span: code.span_in_file(&found.span),
                message: found.message,
                edit: found.edit.map(|edit| code.edit_in_file(edit?)),
            }));
        }
        Ok(())
    };

    if let Some((rule, _)) = rules.iter().find(|(_, reach)| *reach == Reach::Whole) {
        search(&Code::at(rule.language(), text, 0..text.len()), &|_, reach| reach == Reach::Whole)?;
    }
    if let Some(container) = Container::of(path).filter(|_| rules.iter().any(|(_, reach)| *reach != Reach::Whole)) {
        for code in container.code_in(path, text) {
            search(&code, &|rule, reach| match reach {
                Reach::Whole => false,
                Reach::Embedded => rule.language() == code.language,
                Reach::EmbeddedRelative => are_related(rule.language(), code.language),
            })?;
        }
    }
    Ok(matches)
}

/// A syntax error, or syntax that is newer than the grammar, hides the lines near it. Each is parsed by itself.
fn find_in_broken_lines(
    tree: &Tree,
    text: &str,
    rules: &[&Rule],
    found: &[Match],
    wanted: impl Fn(&Range<usize>) -> bool,
) -> Vec<Match> {
    let mut line_starts = BTreeSet::new();
    for span in broken_spans(tree) {
        line_starts.insert(text[..span.start].rfind('\n').map_or(0, |end| end + 1));
        line_starts.extend(text[span.clone()].match_indices('\n').map(|(offset, _)| span.start + offset + 1));
    }

    let mut matches = Vec::new();
    for line_start in line_starts {
        let line = text[line_start..].lines().next().unwrap_or_default();
        let (code, end) = (line.trim_start(), line_start + line.len());
        let start = end - code.len();
        let is_missed = |index: usize| {
            !found.iter().any(|found| found.rule == index && found.span.start < end && start < found.span.end)
        };
        for (index, rule) in rules.iter().enumerate() {
            let is_worth_trying = rule.can_judge_one_line() && wanted(&(start..end)) && rule.may_match(code);
            if !is_worth_trying || !is_missed(index) || is_inside_literal(&tree.root(), line_start) {
                continue;
            }
            let alone = Tree::parse(code, rule.language()).map(|alone| alone.find(&[rule], |_| true));
            matches.extend(alone.into_iter().flatten().map(|found| Match {
                rule: index,
                span: start + found.span.start..start + found.span.end,
                message: found.message,
                edit: None,
            }));
        }
    }
    matches
}

/// From each syntax error to the end of the node that holds it, since the parser may have misread all of that.
fn broken_spans(tree: &Tree) -> Vec<Range<usize>> {
    let (mut spans, mut pending) = (Vec::new(), vec![tree.root()]);
    while let Some(node) = pending.pop() {
        let first_error = if node.is_error() { Some(node.clone()) } else { node.children().find(Node::is_error) };
        let start = first_error.map_or(node.range().end, |error| error.range().start);
        spans.extend(Some(start..node.range().end).filter(|span| !span.is_empty()));
        pending
            .extend(node.children().filter(|child| child.range().end <= start && child.get_inner_node().has_error()));
    }
    spans
}
