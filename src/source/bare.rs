//! A file without its comments, which mend no fault.

use crate::syntax::{self, Language, Node, Tree};
use crate::text::{Lines, static_regex};

pub fn parse(path: &str, text: &Lines) -> Option<Tree> {
    syntax::language_of(path).and_then(|language| Tree::parse(text.as_str(), language).ok())
}

/// The same bytes, with spaces for those of comments.
pub fn without_comments(path: &str, written: &Lines, tree: Option<&Tree>) -> Lines {
    static_regex!(COMMENT, r"(?m)(?:^|[ \t])(?:(?:#|//|--[ \t]).*|/\*(?s:.*?)\*/|<!--(?s:.*?)-->)|^[ \t]*[;%].*");
    let source = written.as_str();
    let comments: Vec<_> = match tree {
        _ if is_document(path) => Vec::new(),
        Some(tree) => tree.root().dfs().filter(is_comment).map(|node| node.range()).collect(),
        None => COMMENT.find_iter(source).map(|comment| comment.range()).collect(),
    };
    let mut bytes = source.as_bytes().to_vec();
    for comment in comments {
        bytes[comment].iter_mut().filter(|byte| **byte != b'\n').for_each(|byte| *byte = b' ');
    }
    Lines::new(String::from_utf8_lossy(&bytes).into_owned())
}

/// A string that stands by itself in Python is a docstring.
fn is_comment(node: &Node<'_>) -> bool {
    let is_docstring = || {
        let is_statement = |parent: Node<'_>| matches!(&*parent.kind(), "expression_statement" | "block" | "module");
        *node.lang() == Language::Python && node.kind() == "string" && node.parent().is_some_and(is_statement)
    };
    node.kind().contains("comment") || is_docstring()
}

pub fn is_document(path: &str) -> bool {
    static_regex!(
        DOCUMENT,
        r"(?ix) \.(?:md|markdown|rst|adoc|png|jpe?g|gif)$ | (?:^|/)docs?/.*\.txt$
        | (?:^|/)(?:readme|changelog|changes|news|history|notes|todo|licen[cs]e|notice|authors|contributing)(?:\.txt)?$"
    );
    DOCUMENT.is_match(path)
}
