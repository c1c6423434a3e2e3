//! A file with its comments blanked out, so that an edit to a comment is not taken for a fix.

use crate::syntax::{self, Language, Node, Tree};
use crate::text::{Lines, static_regex};

/// Parses a file, if there is a grammar for its language.
pub fn parse(path: &str, text: &Lines) -> Option<Tree> {
    syntax::language_of(path).and_then(|language| Tree::parse(text.as_str(), language).ok())
}

/// The same text with a space for each byte of a comment. Without a `tree`, comments are found by their usual markers.
pub fn without_comments(path: &str, written: &Lines, tree: Option<&Tree>) -> Lines {
    static_regex!(COMMENT, r"(?m)(?:^|[ \t])(?:(?:#|//|--[ \t]).*|/\*(?s:.*?)\*/|<!--(?s:.*?)-->)|^[ \t]*[;%].*");
    let source = written.as_str();
    let comments: Vec<_> = if is_document(path) {
        Vec::new()
    } else if let Some(tree) = tree {
        tree.root().dfs().filter(is_comment).map(|node| node.range()).collect()
    } else {
        COMMENT.find_iter(source).map(|comment| comment.range()).collect()
    };
    let mut bytes = source.as_bytes().to_vec();
    for comment in comments {
        for byte in bytes[comment].iter_mut().filter(|byte| **byte != b'\n') {
            *byte = b' ';
        }
    }
    Lines::new(String::from_utf8_lossy(&bytes).into_owned())
}

/// Whether a node is a comment, or a Python docstring: a string that is a statement by itself.
fn is_comment(node: &Node<'_>) -> bool {
    let is_docstring = || {
        let is_statement = |parent: Node<'_>| matches!(&*parent.kind(), "expression_statement" | "block" | "module");
        *node.lang() == Language::Python && node.kind() == "string" && node.parent().is_some_and(is_statement)
    };
    node.kind().contains("comment") || is_docstring()
}

/// Whether a path is that of documentation or an image, not of code.
pub fn is_document(path: &str) -> bool {
    static_regex!(
        DOCUMENT,
        r"(?ix) \.(?:md|markdown|rst|adoc|png|jpe?g|gif)$ | (?:^|/)docs?/.*\.txt$
        | (?:^|/)(?:readme|changelog|changes|news|history|notes|todo|licen[cs]e|notice|authors|contributing)(?:\.txt)?$"
    );
    DOCUMENT.is_match(path)
}
