//! Tries edits on a whole file: it has to parse as well as before, and the code around them has to mean the same.

use std::collections::HashMap;
use std::ops::Range;

use super::grouping;
use super::syntax_errors::{ErrorCounts, is_control_statement};
use crate::syntax::embedded::{Code, Container, Origin};
use crate::syntax::tree::{covers, is_comment};
use crate::syntax::{Edit, FixRefusal, Language, Node, Tree, language_of};

/// The bytes of each statement in a tree, and whether it is by itself the body of an `if` or a loop.
type Statements = HashMap<Range<usize>, bool>;

/// A file before any edit, parsed once so that many edits can be tried on it.
pub struct EditValidator<'a> {
    path: &'a str,
    source: &'a str,
    counts: ErrorCounts,
    /// Each piece of a programming language in it, with its bytes.
    pieces: Vec<(Range<usize>, Tree)>,
}

impl<'a> EditValidator<'a> {
    /// Parses the file and the code embedded in it.
    pub fn of(path: &'a str, source: &'a str) -> Self {
        use Language::*;
        let mut codes = Container::of(path).map(|container| container.code_in(path, source)).unwrap_or_default();
        codes.extend(language_of(path).map(|language| Code::at(language, source, 0..source.len())));
        let piece = |code: &Code<'_>| match code.origin {
            Origin::Offset(start) if !matches!(code.language, Html | Markdown | Yaml | Json) => {
                Some((start..start + code.text.len(), Tree::parse(&code.text, code.language).ok()?))
            }
            _ => None,
        };
        Self {
            path,
            source,
            counts: ErrorCounts::in_file(path, source),
            pieces: codes.iter().filter_map(piece).collect(),
        }
    }

    /// Why making all of `edits` would be unsafe, if it would. An edit that overlaps an earlier one is left out.
    pub fn refusal_of(&self, edits: &[&Edit]) -> Option<FixRefusal> {
        let mut edits = edits.to_vec();
        edits.sort_by_key(|edit| edit.span.start);
        edits.dedup_by(|later, earlier| later.span.start < earlier.span.end);
        let edited = EditedCode::new(self.source, &(0..self.source.len()), &edits);
        let after = ErrorCounts::in_file(self.path, &edited.text);
        if after.empty_bodies > self.counts.empty_bodies {
            return Some(FixRefusal::EmptiesBody);
        }
        if after.errors > self.counts.errors {
            return Some(FixRefusal::BreaksSyntax(String::new()));
        }
        self.pieces.iter().find_map(|(span, tree)| EditedCode::new(self.source, span, &edits).compare_with(tree))
    }
}

/// A piece of code with its edits made.
struct EditedCode {
    text: String,
    /// The bytes of each edit in the piece, before and after.
    spans: Vec<(Range<usize>, Range<usize>)>,
}

impl EditedCode {
    fn new(source: &str, piece: &Range<usize>, edits: &[&Edit]) -> Self {
        let mut text = String::new();
        let mut spans = Vec::new();
        let mut position = piece.start;
        for edit in edits.iter().filter(|edit| covers(piece, &edit.span)) {
            text.extend([&source[position..edit.span.start], &edit.text]);
            let old = edit.span.start - piece.start..edit.span.end - piece.start;
            spans.push((old, text.len() - edit.text.len()..text.len()));
            position = edit.span.end;
        }
        Self { text: text + &source[position..piece.end], spans }
    }

    /// Compares it with `tree`, the same code before the edits, for a change of meaning around them.
    fn compare_with(&self, tree: &Tree) -> Option<FixRefusal> {
        if self.spans.is_empty() {
            return None;
        }
        let edited = Tree::parse(&self.text, *tree.root().lang()).ok()?;
        let before = tree.root();
        let after = edited.root();
        for (old, new) in &self.spans {
            if nodes_at(&before, old.end.saturating_sub(1)).any(|node| splits_comparison_chain(&node, old)) {
                return Some(FixRefusal::Regroups);
            }
            if changes_head_of_list(&before, old, &self.text[new.clone()])
                || self.comments_out(&before, &after, old, new)
            {
                return Some(FixRefusal::AffectsFollowingCode);
            }
        }
        // Where the parser has had to guess, statements come and go.
        if before.get_inner_node().has_error() {
            return None;
        }
        let new_statements = statements(&after);
        let starts_at_a_word = |old: &Range<usize>| tree.source()[old.clone()].starts_with(char::is_alphabetic);
        if self
            .spans
            .iter()
            .any(|(old, new)| starts_at_a_word(old) && self.cuts_statement_short(&after, &new_statements, new))
        {
            return Some(FixRefusal::Regroups);
        }
        // Each statement that no edit touches has to be the same statement, in the same role.
        statements(&before).into_iter().find_map(|(span, was_body)| match new_statements.get(&self.shifted(&span)?) {
            Some(is_body) if *is_body == was_body => None,
            Some(true) => Some(FixRefusal::EmptiesBody),
            _ => Some(FixRefusal::AffectsFollowingCode),
        })
    }

    /// Whether a statement that starts before the replacement ends in it, and so loses the rest, as `if a: b()` does.
    fn cuts_statement_short(&self, after: &Node<'_>, statements: &Statements, new: &Range<usize>) -> bool {
        if !self.text[new.clone()].contains(['\n', ';']) {
            return false;
        }
        let ends = statements.keys().filter(|span| span.start < new.start && span.end < new.end).map(|span| span.end);
        // A `return` ends before a comment that the replacement starts with.
        let is_cut = |end: &usize| {
            *end > new.start
                || (self.text[*end..new.start].trim_matches(' ').is_empty()
                    && !self.text[..*end].ends_with([';', '}', '\n'])
                    && nodes_at(after, new.start).any(|node| is_comment(&node)))
        };
        ends.filter(is_cut).any(|end| statements.keys().any(|next| (end..new.end).contains(&next.start)))
    }

    /// Where these bytes stand after the edits. `None` where an edit overlaps or extends them.
    fn shifted(&self, span: &Range<usize>) -> Option<Range<usize>> {
        let earlier = self.spans.partition_point(|(old, _)| old.end <= span.start && old.start < span.start);
        if self.spans.get(earlier).is_some_and(|(old, _)| old.start <= span.end) {
            return None;
        }
        let Some((old, new)) = self.spans[..earlier].last() else { return Some(span.clone()) };
        // An edit of the space before a statement may mean to put something in front of it.
        let start = span.start - old.end + new.end;
        (old.end < span.start || self.text[new.clone()].contains(['/', '#']) || new.is_empty())
            .then(|| start..start + span.len())
    }

    /// Whether the replacement ends in a comment that runs on over code. One that is all comment is taken to intend
    /// that.
    fn comments_out(&self, before: &Node<'_>, after: &Node<'_>, old: &Range<usize>, new: &Range<usize>) -> bool {
        let comment_at = |root: &Node<'_>, offset| nodes_at(root, offset).find(is_comment).map(|node| node.range());
        let Some(comment) = comment_at(after, new.end).filter(|comment| new.contains(&comment.start)) else {
            return false;
        };
        let swallowed = &self.text[new.end..comment.end];
        let first = old.end + swallowed.len() - swallowed.trim_start().len();
        !swallowed.trim().is_empty()
            && !self.text[new.start..comment.start].trim().is_empty()
            && comment_at(before, first).is_none()
    }
}

/// The nodes that hold this byte, innermost first.
fn nodes_at<'a>(root: &Node<'a>, offset: usize) -> impl Iterator<Item = Node<'a>> {
    let innermost = root.get_inner_node().descendant_for_byte_range(offset, offset + 1);
    std::iter::successors(innermost.map(|node| root.root().adopt(node)), Node::parent)
}

/// Whether `span` takes an operator, and so one link, out of Python's `a == b == c`.
fn splits_comparison_chain(node: &Node<'_>, span: &Range<usize>) -> bool {
    grouping::is_comparison_chain(node)
        && !covers(span, &node.range())
        && node.children().any(|child| !child.is_named() && span.contains(&child.range().start))
}

/// Whether an edit of `import a` in `import a, b` changes what also governs `b`.
fn changes_head_of_list(root: &Node<'_>, span: &Range<usize>, replacement: &str) -> bool {
    let Some(comma) = nodes_at(root, span.end).next().filter(|next| next.kind() == ",") else { return false };
    let Some(list) = comma.parent().filter(|list| list.range().start >= span.start) else { return false };
    let Some(item) = comma.prev() else { return false };
    let is_bracketed = list.children().last().is_some_and(|last| matches!(&*last.kind(), ")" | "]" | "}" | ">"));
    let covers_head = item.range().start > span.start;
    if !covers_head || is_bracketed || list.kind().contains("declaration") {
        return false;
    }
    let text = root.text();
    let start = root.range().start;
    let head = text.get(span.start.saturating_sub(start)..item.range().start - start).unwrap_or_default();
    !replacement.starts_with(head) || replacement.contains('\n')
}

/// Finds the statements under `root`.
fn statements(root: &Node<'_>) -> Statements {
    let mut found = Statements::new();
    for node in root.dfs() {
        let is_control = is_control_statement(&node) && *root.lang() != Language::Bash;
        if !is_control && node.node_id() != root.node_id() && !grouping::is_block(&node) {
            continue;
        }
        // In these languages a body may be any expression.
        let takes_any = !is_control || matches!(root.lang(), Language::Kotlin | Language::Scala);
        for child in node.children() {
            if child.is_named() && !is_comment(&child) && (takes_any || child.kind().ends_with("statement")) {
                *found.entry(child.range()).or_default() |= is_control;
            }
        }
    }
    found
}
