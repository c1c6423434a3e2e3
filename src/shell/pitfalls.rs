//! Lines whose failure nothing can notice while they run.

use super::programs::program_of;
use crate::process::Interpreter;
use crate::syntax::{Language, Node, Tree};

pub struct Pitfall {
    /// Counted from 0.
    pub line: usize,
    pub message: &'static str,
    pub help: &'static str,
}

pub fn pitfalls(script: &str, shell: Interpreter) -> Vec<Pitfall> {
    // Most scripts need no parse.
    if !["[[", "-exec", "wait"].iter().any(|sign| script.contains(sign)) {
        return Vec::new();
    }
    let Ok(tree) = Tree::parse(script, Language::Bash) else { return Vec::new() };
    let pitfall = |node: Node<'_>| {
        let (message, help) = match (&*node.kind(), &*node.text()) {
            ("[[", _) if shell == Interpreter::Sh => {
                ("`sh` may not know `[[`, and then takes the test for false", "open the fence with ```bash")
            }
            ("command", "wait") => {
                ("a bare `wait` drops the status of the commands in the background", "wait for each by its `$!`")
            }
            ("command", command)
                if program_of(command) == "find" && command.contains(" -exec") && !command.contains("{} +") =>
            {
                ("`find` drops the status of a command that ends in `\\;`", "end it in `{} +`")
            }
            _ => return None,
        };
        Some(Pitfall { line: node.start_pos().line(), message, help })
    };
    tree.root().dfs().filter_map(pitfall).collect()
}
