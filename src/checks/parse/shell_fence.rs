//! Takes the script out of a shell fence.

use super::fence_kind::{FenceKind, language};
use crate::checks::Script;
use crate::markdown::Fence;
use crate::process::Interpreter;

/// The script in a fence, or `None` where it holds no command. With `$ ` prompts, the lines that have none are output.
pub(super) fn script_in(fence: &Fence) -> Option<Script> {
    let numbered: Vec<_> = fence.text.trim_end().lines().zip(fence.line + 1..).collect();
    let is_code = |line: &&str| !line.trim().is_empty() && !line.trim().starts_with('#');
    let is_prompted = match FenceKind::of(fence) {
        FenceKind::Session => has_prompts(fence),
        _ => fence.text.lines().find(is_code).is_some_and(|first| first.trim_start().starts_with("$ ")),
    };
    let commands = if is_prompted { prompted_lines(numbered) } else { numbered };
    let (texts, lines): (Vec<_>, Vec<_>) = commands.into_iter().unzip();
    let wants_bash = language(fence) == "bash"
        || texts.first().is_some_and(|first| first.starts_with("#!") && first.contains("bash"));
    let shell = if wants_bash { Interpreter::Bash } else { Interpreter::Sh };
    texts.iter().any(is_code).then(|| Script { text: texts.join("\n"), shell, lines, rewritten: None })
}

/// Whether any line of a fence starts with `$ `.
pub(super) fn has_prompts(fence: &Fence) -> bool {
    fence.text.lines().any(|line| line.trim_start().starts_with("$ "))
}

/// The lines behind a prompt, and those that continue them.
fn prompted_lines(numbered: Vec<(&str, usize)>) -> Vec<(&str, usize)> {
    let mut commands: Vec<(&str, usize)> = Vec::new();
    for (text, line) in numbered {
        let goes_on = |(last, above): &(&str, usize)| {
            above + 1 == line && ["\\", "&&", "|"].iter().any(|end| last.trim_end().ends_with(end))
        };
        if let Some(command) = text.trim_start().strip_prefix("$ ") {
            commands.push((command, line));
        } else if commands.last().is_some_and(goes_on) {
            commands.push((text.strip_prefix("> ").unwrap_or(text), line));
        }
    }
    commands
}
