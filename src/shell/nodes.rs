//! Small questions about the nodes of a script's syntax tree.

use super::programs::commands_under;
use crate::syntax::Node;

/// Whether a node is a statement, as against a comment or punctuation.
pub(super) fn is_statement(node: &Node<'_>) -> bool {
    node.is_named() && node.kind() != "comment"
}

/// The statements directly under a node.
pub(super) fn statements<'a>(node: &Node<'a>) -> Vec<Node<'a>> {
    node.children().filter(is_statement).collect()
}

/// The text of the first command under a node that checks something. Defining a function runs none.
pub(super) fn first_command(node: &Node<'_>) -> Option<String> {
    if node.kind() == "function_definition" {
        return None;
    }
    commands_under(node).next().map(|command| command.text().into_owned())
}

/// Like [`first_command`], or else the node's first test, which may fail the script too.
pub(super) fn first_check(node: &Node<'_>) -> Option<String> {
    if node.kind() == "function_definition" {
        return None;
    }
    let is_test = |part: &Node<'_>| {
        part.kind() == "test_command" || (part.kind() == "command" && part.text().starts_with("test "))
    };
    first_command(node).or_else(|| Some(node.dfs().find(is_test)?.text().into_owned()))
}

/// Whether a node sets a variable or leaves its block, as `exit` and `continue` do.
pub(super) fn jumps(node: &Node<'_>) -> bool {
    let is_jump = |name: &str| matches!(name, "exit" | "return" | "continue" | "break" | "false");
    matches!(&*node.kind(), "variable_assignment" | "declaration_command")
        || node.dfs().any(|part| part.kind() == "command_name" && is_jump(&part.text()))
}

/// Whether a node is an `exit` that may fail the script.
pub(super) fn exits(node: &Node<'_>) -> bool {
    node.kind() == "command" && node.text().starts_with("exit") && node.text() != "exit 0"
}
