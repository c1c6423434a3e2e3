//! Finds the lines of a script whose failure nothing can notice while they run.

use super::cannot_fail;
use super::nodes::statements;
use super::programs::{commands_under, program_of};
use crate::process::Interpreter;
use crate::syntax::{Language, Node, Tree};

/// A warning about one line of a script, with its remedy.
pub struct Pitfall {
    /// Counted from 0.
    pub line: usize,
    pub message: &'static str,
    pub help: &'static str,
}

/// Lists a script's pitfalls, in the order of their lines. `shell` is what will run it.
pub fn pitfalls(script: &str, shell: Interpreter) -> Vec<Pitfall> {
    // Most scripts need no parse.
    if !["[[", "-exec", "wait", "||", "&", "if ", "$", "git diff", "staged", "pre-commit"]
        .iter()
        .any(|sign| script.contains(sign))
    {
        return Vec::new();
    }
    let Ok(tree) = Tree::parse(script, Language::Bash) else { return Vec::new() };
    let root = tree.root();
    let mut found: Vec<_> = root.dfs().filter_map(|node| pitfall(&node, &root, shell)).collect();
    found.dedup_by_key(|pitfall| (pitfall.line, pitfall.message));
    found
}

/// The pitfall at this node, if it is one.
fn pitfall<'a>(node: &Node<'a>, root: &Node<'a>, shell: Interpreter) -> Option<Pitfall> {
    let (message, help) = match (&*node.kind(), &*node.text()) {
        ("[[", _) if shell == Interpreter::Sh => {
            ("`sh` may not know `[[`, and then takes the test for false", "open the fence with ```bash")
        }
        ("command", wait) if program_of(wait) == "wait" && wait.split_whitespace().count() != 2 => {
            ("this `wait` drops the status of commands in the background", "wait for each by itself, with its `$!`")
        }
        ("list" | "if_statement", _) if tests_several(node, root) => (
            "where a group or a function is tested, `-e` is off, and only its last command counts",
            "join its commands with `&&`",
        ),
        ("command", command)
            if program_of(command) == "find" && command.contains(" -exec") && !command.contains("{} +") =>
        {
            ("`find` drops the status of a command that ends in `\\;`", "end it in `{} +`")
        }
        _ => cannot_fail::cause(node, root)?,
    };
    Some(Pitfall { line: node.start_pos().line(), message, help })
}

/// Whether what an `if`, `&&` or `||` tests is a group or a function with a check before its last command.
fn tests_several<'a>(decision: &Node<'a>, root: &Node<'a>) -> bool {
    if decision.text().ends_with("|| true") {
        return false;
    }
    let Some(mut tested) = decision.field("condition").or(decision.child(0)) else { return false };
    if tested.kind() == "negated_command"
        && let Some(inner) = tested.child(1)
    {
        tested = inner;
    }
    let name = tested.field("name").map(|name| name.text().into_owned());
    let is_it = |node: &Node<'a>| {
        node.kind() == "function_definition"
            && node.field("name").is_some_and(|own| Some(&*own.text()) == name.as_deref())
    };
    let group = root.dfs().find(is_it).and_then(|function| function.field("body")).unwrap_or(tested);
    let inside =
        if matches!(&*group.kind(), "subshell" | "compound_statement") { statements(&group) } else { Vec::new() };
    let is_ignored = |pair: &[Node<'a>]| {
        pair[0].kind() == "command"
            && commands_under(&pair[0]).next().is_some()
            && !pair[1].text().contains("$?")
            && pair[1].text() != "return"
    };
    inside.windows(2).any(is_ignored)
}
