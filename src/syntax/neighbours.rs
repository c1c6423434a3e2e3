//! Tries edits on a whole file: it has to parse as well as before, and the code around them has to mean the same.

use std::collections::HashMap;
use std::ops::Range;

use super::embedded::{Code, Container, Origin};
use super::faults::{self, Faults};
use super::{Edit, Harm, Language, Node, Tree, grouping, language_of};

/// A file before any edit.
pub struct Original<'a> {
    path: &'a str,
    source: &'a str,
    faults: Faults,
    /// Each piece of a programming language in it, with its bytes.
    pieces: Vec<(Range<usize>, Tree)>,
}

impl<'a> Original<'a> {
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
        Self { path, source, faults: faults::in_file(path, source), pieces: codes.iter().filter_map(piece).collect() }
    }

    /// What making all of `edits` would do. An edit that overlaps an earlier one is left out.
    pub fn harm_of(&self, edits: &[&Edit]) -> Option<Harm> {
        let mut edits = edits.to_vec();
        edits.sort_by_key(|edit| edit.span.start);
        edits.dedup_by(|later, earlier| later.span.start < earlier.span.end);
        let after = faults::in_file(self.path, &Edited::new(self.source, &(0..self.source.len()), &edits).text);
        if after.hollows > self.faults.hollows {
            return Some(Harm::EmptiesBody);
        }
        if after.errors > self.faults.errors {
            return Some(Harm::BreaksSyntax(String::new()));
        }
        self.pieces.iter().find_map(|(span, tree)| Edited::new(self.source, span, &edits).harm_to(tree))
    }
}

/// A piece of code with its edits made.
struct Edited {
    text: String,
    /// The bytes of each edit in the piece, before and after.
    spans: Vec<(Range<usize>, Range<usize>)>,
}

impl Edited {
    fn new(source: &str, piece: &Range<usize>, edits: &[&Edit]) -> Self {
        let (mut text, mut spans, mut done) = (String::new(), Vec::new(), piece.start);
        for edit in edits.iter().filter(|edit| piece.start <= edit.span.start && edit.span.end <= piece.end) {
            text.extend([&source[done..edit.span.start], &edit.text]);
            let old = edit.span.start - piece.start..edit.span.end - piece.start;
            spans.push((old, text.len() - edit.text.len()..text.len()));
            done = edit.span.end;
        }
        Self { text: text + &source[done..piece.end], spans }
    }

    fn harm_to(&self, tree: &Tree) -> Option<Harm> {
        if self.spans.is_empty() {
            return None;
        }
        let edited = Tree::parse(&self.text, *tree.root().lang()).ok()?;
        let (before, after) = (tree.root(), edited.root());
        for (old, new) in &self.spans {
            if path_to(&before, old.end.saturating_sub(1)).any(|node| splits_a_chain(&node, old)) {
                return Some(Harm::Regroups);
            }
            if changes_head_of_list(&before, old, &self.text[new.clone()])
                || self.comments_out(&before, &after, old, new)
            {
                return Some(Harm::TakesInNeighbours);
            }
        }
        // Where the parser has had to guess, statements come and go.
        if before.get_inner_node().has_error() {
            return None;
        }
        let now = statements(&after);
        let starts_at_a_word = |old: &Range<usize>| tree.0.source()[old.clone()].starts_with(char::is_alphabetic);
        if self.spans.iter().any(|(old, new)| starts_at_a_word(old) && self.ends_a_statement(&after, &now, new)) {
            return Some(Harm::Regroups);
        }
        let mut untouched =
            statements(&before).into_iter().filter_map(|(span, is_body)| Some((self.moved(&span)?, is_body)));
        untouched.find_map(|(span, was_body)| match now.get(&span) {
            Some(is_body) if *is_body == was_body => None,
            Some(true) => Some(Harm::EmptiesBody),
            _ => Some(Harm::TakesInNeighbours),
        })
    }

    /// Whether a statement that starts before the replacement ends in it, and so loses the rest, as `if a: b()` does.
    fn ends_a_statement(&self, after: &Node<'_>, statements: &HashMap<Range<usize>, bool>, new: &Range<usize>) -> bool {
        if !self.text[new.clone()].contains(['\n', ';']) {
            return false;
        }
        let ends = statements.keys().filter(|span| span.start < new.start && span.end < new.end).map(|span| span.end);
        // A `return` ends before a comment that the replacement starts with.
        let is_cut = |end: &usize| {
            *end > new.start
                || (self.text[*end..new.start].trim_matches(' ').is_empty()
                    && !self.text[..*end].ends_with([';', '}', '\n'])
                    && path_to(after, new.start).any(|node| node.kind().contains("comment")))
        };
        ends.filter(is_cut).any(|end| statements.keys().any(|next| (end..new.end).contains(&next.start)))
    }

    /// Where these bytes now stand. `None` where an edit overlaps or extends them.
    fn moved(&self, span: &Range<usize>) -> Option<Range<usize>> {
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

    /// Whether the replacement ends in a comment that runs on over code. One that is all comment means to.
    fn comments_out(&self, before: &Node<'_>, after: &Node<'_>, old: &Range<usize>, new: &Range<usize>) -> bool {
        let comment_at = |root: &Node<'_>, offset| {
            path_to(root, offset).find(|node| node.kind().contains("comment")).map(|node| node.range())
        };
        let Some(comment) = comment_at(after, new.end).filter(|comment| new.contains(&comment.start)) else {
            return false;
        };
        let taken = &self.text[new.end..comment.end];
        let first = old.end + taken.len() - taken.trim_start().len();
        !taken.trim().is_empty()
            && !self.text[new.start..comment.start].trim().is_empty()
            && comment_at(before, first).is_none()
    }
}

/// The nodes that hold this byte, innermost first.
fn path_to<'a>(root: &Node<'a>, offset: usize) -> impl Iterator<Item = Node<'a>> {
    let innermost = root.get_inner_node().descendant_for_byte_range(offset, offset + 1);
    std::iter::successors(innermost.map(|node| root.root().adopt(node)), Node::parent)
}

/// Whether `span` takes an operator, and so one link, out of Python's `a == b == c`.
fn splits_a_chain(node: &Node<'_>, span: &Range<usize>) -> bool {
    grouping::is_a_chain(node)
        && !(span.start <= node.range().start && node.range().end <= span.end)
        && node.children().any(|child| !child.is_named() && span.contains(&child.range().start))
}

/// Whether an edit of `import a` in `import a, b` changes what also governs `b`.
fn changes_head_of_list(root: &Node<'_>, span: &Range<usize>, replacement: &str) -> bool {
    let Some(comma) = path_to(root, span.end).next().filter(|next| next.kind() == ",") else { return false };
    let (Some(list), Some(item)) = (comma.parent(), comma.prev()) else { return false };
    let is_bracketed = list.children().last().is_some_and(|last| matches!(&*last.kind(), ")" | "]" | "}" | ">"));
    let is_whole = list.range().start >= span.start && item.range().start > span.start;
    if !is_whole || is_bracketed || list.kind().contains("declaration") {
        return false;
    }
    let (text, start) = (root.text(), root.range().start);
    let head = text.get(span.start.saturating_sub(start)..item.range().start - start).unwrap_or_default();
    !replacement.starts_with(head) || replacement.contains('\n')
}

/// The bytes of each statement, and whether it is by itself the body of an `if` or a loop.
fn statements(root: &Node<'_>) -> HashMap<Range<usize>, bool> {
    let mut found = HashMap::new();
    for node in root.dfs() {
        let is_owner = faults::owns_a_body(&node) && *root.lang() != Language::Bash;
        if is_owner || node.node_id() == root.node_id() || grouping::is_a_block(&node) {
            // In these languages a body may be any expression.
            let takes_any = !is_owner || matches!(root.lang(), Language::Kotlin | Language::Scala);
            let is_statement = |child: &Node<'_>| {
                child.is_named()
                    && !child.kind().contains("comment")
                    && (takes_any || child.kind().ends_with("statement"))
            };
            node.children().filter(is_statement).for_each(|child| *found.entry(child.range()).or_default() |= is_owner);
        }
    }
    found
}
