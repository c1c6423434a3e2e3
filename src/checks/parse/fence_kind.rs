//! Tells what a fence holds: a pattern, commands or something else.

use super::code::CodeKind;
use crate::checks::word_list::is_among;
use crate::markdown::Fence;
use crate::text;

/// What a fence holds, going by the language that it names.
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
    /// Classifies a fence.
    pub fn of(fence: &Fence) -> Self {
        if matches!(fence.language.as_str(), "regex" | "ast-grep") {
            return Self::Pattern;
        }
        match language(fence) {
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

/// A fence's language, without what site generators put around it, as in `{.sh}` and `sh,ignore`.
pub(super) fn language(fence: &Fence) -> &str {
    fence.language.trim_start_matches(['{', '.']).split([',', ':', '{', '}']).next().unwrap_or_default()
}

/// Whether a fence names no language, or plain text.
pub(super) fn is_plain(fence: &Fence) -> bool {
    matches!(fence.language.as_str(), "" | "text" | "txt" | "plain" | "plaintext")
}

/// Whether a fence is for a shell, or is plain and starts with a command.
pub(super) fn holds_commands(fence: &Fence) -> bool {
    matches!(FenceKind::of(fence), FenceKind::Shell | FenceKind::Session)
        || (is_plain(fence) && starts_with_command(&fence.text))
}

/// Whether text that does not name its language starts with a command.
fn starts_with_command(text: &str) -> bool {
    let first = text.lines().map(str::trim).find(|line| !line.is_empty() && !line.starts_with('#'));
    first.is_some_and(|line| line.starts_with("$ ") || CodeKind::of(line) == CodeKind::Command)
}

/// Whether text that does not name its language has the signs of a regular expression or an ast-grep pattern.
pub(super) fn has_pattern_signs(text: &str) -> bool {
    const SIGNS: [&str; 9] = [r"\b", r"\s", r"\w", r"\d", r"\.", r"\(", "(?i)", "(?:", "$$$"];
    text.lines().count() <= 3 && (text.starts_with('^') || SIGNS.iter().any(|sign| text.contains(sign)))
}
