//! Tells a replacement under `### Fix` from a fence that only shows what to do, and must not be pasted into code.

use super::shell::FenceKind;
use crate::checks::examples;
use crate::checks::warning::Warning;
use crate::markdown::Fence;
use crate::text::constant;

/// The word after a fence's language that says it is a replacement, whatever it looks like.
const CONFIRMATION: &str = "replacement";

/// `is_introduced` says that words such as "For example:" stand above it.
pub(super) fn doubt(fix: &Fence, patterns: &[&Fence], is_introduced: bool) -> Option<Warning> {
    let is_confirmed = fix.language == CONFIRMATION || fix.arguments.iter().any(|word| word == CONFIRMATION);
    if is_confirmed || fix.text.trim().is_empty() {
        return None;
    }
    let message = format!("this fence is not used as a fix, since {}", sign(fix, patterns, is_introduced)?);
    let language = if fix.language.is_empty() { "text" } else { &fix.language };
    let help = format!(
        "write only what replaces the match; for advice, write `### How to fix`; \
         to use it as it is, open it with ```{language} {CONFIRMATION}"
    );
    Some(Warning::new(fix.line, message, help))
}

fn sign(fix: &Fence, patterns: &[&Fence], is_introduced: bool) -> Option<&'static str> {
    constant!(REFERENCE, r"(?-u)\$[\w${&<]|\\[1-9]|\\g<");
    constant!(DOTS, r"(?m)(?:^|[ \t(,{\[])(?:\.\.\.|…)[ \t]*(?:$|[,)}\];]|\*/)|^[ \t]*(?://|#) ?(?:\.\.\.|…)");
    constant!(IMPORT, r"(?m)^(?:import|from \S+ import|use|using|require|#include) |= require\(");
    constant!(ARGUMENTS, r"[A-Za-z0-9_!]\([^)]+\)");
    let (text, has_references) = (fix.text.trim(), REFERENCE.is_match(&fix.text));
    let any = |holds: &dyn Fn(&Fence) -> bool| patterns.iter().any(|pattern| holds(pattern));
    let spells = |word: &str| any(&|pattern| pattern.text.replace('\\', "").contains(word));
    let is_for_shell = || {
        let names_shell = |word: &String| matches!(word.as_str(), "sh" | "bash");
        let program = text.split_whitespace().next().unwrap_or_default();
        any(&|pattern| pattern.arguments.iter().any(names_shell) || pattern.text.contains("language: bash"))
            || any(&|pattern| pattern.language == "regex")
                && (spells(program) || text.starts_with("#!") || (text.contains("$1") && !text.contains("$@")))
    };
    // Its own arguments would take the place of those that were matched, or stand in front of them.
    let invents_arguments = || {
        let is_open = |pattern: &Fence| match pattern.language.as_str() {
            "regex" => {
                !pattern.text.contains(r"\)") || [".*", ".+", "]*", "]+"].iter().any(|any| pattern.text.contains(any))
            }
            _ => pattern.text.contains('$'),
        };
        ARGUMENTS.is_match(text) && any(&is_open)
    };
    let is_comparison = |line: &str| {
        examples::label_in_comment(line).is_some()
            || matches!(line.trim_matches(['/', '#', ':', ' ']).to_lowercase().as_str(), "before" | "after")
                && text.contains('\n')
    };
    if matches!(FenceKind::of(fix), FenceKind::Shell | FenceKind::Session) && !is_for_shell() {
        Some("a pattern's fix is no command")
    } else if matches!(fix.language.as_str(), "diff" | "patch") || text.lines().any(is_comparison) {
        Some("it compares two pieces of code")
    } else if DOTS.is_match(text) && !spells("...") && text != "…" {
        Some("`...` would be written into the code")
    } else if text.contains('\n')
        && IMPORT.is_match(text)
        && !["import", "use", "using", "require", "include"].iter().any(|word| spells(word))
    {
        Some("its import would be written at each match")
    } else if !has_references && (is_introduced || invents_arguments()) {
        Some("it looks like an example, and keeps nothing of the match")
    } else {
        None
    }
}
