//! What a fence holds, and the script in a shell fence.

use super::code::{Code, is_among};
use crate::checks::Script;
use crate::markdown::Fence;
use crate::process::Interpreter;
use crate::text;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum FenceKind {
    /// `regex` or `ast-grep`.
    Pattern,
    /// `regexp`, `sg` and the like.
    NearlyPattern,
    Shell,
    /// Commands behind a prompt, among their output.
    Session,
    /// It names no language.
    Bare,
    Other,
}

impl FenceKind {
    pub fn of(fence: &Fence) -> Self {
        match language(fence) {
            _ if matches!(fence.language.as_str(), "regex" | "ast-grep") => Self::Pattern,
            "" => Self::Bare,
            "sh" | "bash" | "shell" | "zsh" | "shellscript" | "shell-script" => Self::Shell,
            "console" | "terminal" | "shell-session" | "sh-session" | "shellsession" => Self::Session,
            name if is_among("re sg grep pcre", name) || text::nearest(name, ["regex", "ast-grep"]).is_some() => {
                Self::NearlyPattern
            }
            _ => Self::Other,
        }
    }
}

/// Without what site generators put around it, as in `{.sh}` and `sh,ignore`.
fn language(fence: &Fence) -> &str {
    fence.language.trim_start_matches(['{', '.']).split([',', ':', '{', '}']).next().unwrap_or_default()
}

/// `None` where the fence holds no command. With `$ ` prompts, the lines that have none are output.
pub(super) fn script_in(fence: &Fence) -> Option<Script> {
    let numbered: Vec<_> = fence.text.trim_end().lines().zip(fence.line + 1..).collect();
    let is_code = |line: &&str| !line.trim().is_empty() && !line.trim().starts_with('#');
    let is_prompted = match FenceKind::of(fence) {
        FenceKind::Session => has_prompts(fence),
        _ => fence.text.lines().find(is_code).is_some_and(|first| first.trim_start().starts_with("$ ")),
    };
    let (texts, lines): (Vec<_>, Vec<_>) = if is_prompted { typed(numbered) } else { numbered }.into_iter().unzip();
    let wants_bash = language(fence) == "bash"
        || texts.first().is_some_and(|first| first.starts_with("#!") && first.contains("bash"));
    let shell = if wants_bash { Interpreter::Bash } else { Interpreter::Sh };
    texts.iter().any(is_code).then(|| Script { text: texts.join("\n"), shell, lines, meant: None })
}

pub(super) fn has_prompts(fence: &Fence) -> bool {
    fence.text.lines().any(|line| line.trim_start().starts_with("$ "))
}

/// The lines behind a prompt, and those that continue them.
fn typed(numbered: Vec<(&str, usize)>) -> Vec<(&str, usize)> {
    let mut typed: Vec<(&str, usize)> = Vec::new();
    for (text, line) in numbered {
        let goes_on = |(last, above): &(&str, usize)| {
            above + 1 == line && ["\\", "&&", "|"].iter().any(|end| last.trim_end().ends_with(end))
        };
        if let Some(command) = text.trim_start().strip_prefix("$ ") {
            typed.push((command, line));
        } else if typed.last().is_some_and(goes_on) {
            typed.push((text.strip_prefix("> ").unwrap_or(text), line));
        }
    }
    typed
}

pub(super) fn is_plain(fence: &Fence) -> bool {
    matches!(fence.language.as_str(), "" | "text" | "txt" | "plain" | "plaintext")
}

pub(super) fn holds_commands(fence: &Fence) -> bool {
    matches!(FenceKind::of(fence), FenceKind::Shell | FenceKind::Session)
        || (is_plain(fence) && starts_with_command(&fence.text))
}

/// Whether text that does not name its language starts with a command.
fn starts_with_command(text: &str) -> bool {
    let first = text.lines().map(str::trim).find(|line| !line.is_empty() && !line.starts_with('#'));
    first.is_some_and(|line| line.starts_with("$ ") || Code::of(line) == Code::Command)
}

/// Whether text that does not name its language has the signs of a regular expression or an ast-grep pattern.
pub(super) fn has_pattern_signs(text: &str) -> bool {
    const SIGNS: [&str; 9] = [r"\b", r"\s", r"\w", r"\d", r"\.", r"\(", "(?i)", "(?:", "$$$"];
    text.lines().count() <= 3 && (text.starts_with('^') || SIGNS.iter().any(|sign| text.contains(sign)))
}
