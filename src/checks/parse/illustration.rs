//! Tells a replacement under `### Fix` from a fence that only shows what to do, and must not be pasted into code.

use super::code::is_among;
use super::shell::FenceKind;
use crate::checks::examples;
use crate::checks::warning::Warning;
use crate::markdown::Fence;
use crate::text::static_regex;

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
    static_regex!(REFERENCE, r"(?-u)\$[\w${&<]|\\[1-9]|\\g<");
    static_regex!(DOTS, r"(?m)(?:^|[ \t(,{\[])(?:\.\.\.|…)[ \t]*(?:$|[,)}\];]|\*/)|^[ \t]*(?://|#) ?(?:\.\.\.|…)");
    static_regex!(IMPORT, r"(?m)^(?:import|from \S+ import|use|using|require|#include) |= require\(");
    static_regex!(ARGUMENTS, r"[A-Za-z0-9_!]\([^)]+\)");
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
    let arrow = [" -> ", " → "].iter().find_map(|arrow| text.split_once(arrow));
    let shows_both =
        arrow.is_some_and(|(old, _)| any(&|pattern| pattern.text.replace(r"\b", "").replace('\\', "").trim() == old));
    let is_comparison = |line: &str| {
        examples::label_in_comment(line).is_some()
            || matches!(line.trim_matches(['/', '#', ':', ' ']).to_lowercase().as_str(), "before" | "after")
                && text.contains('\n')
    };
    if matches!(FenceKind::of(fix), FenceKind::Shell | FenceKind::Session) && !is_for_shell() {
        Some("a pattern's fix is no command")
    } else if matches!(fix.language.as_str(), "diff" | "patch") || text.lines().any(is_comparison) || shows_both {
        Some("it compares two pieces of code")
    } else if offers_a_choice(text) {
        Some("it offers a choice")
    } else if is_a_table(text, patterns) {
        Some("all its lines would be written at each match")
    } else if is_a_sentence(text.trim_start_matches(['(', '<', '[']), patterns) {
        Some("it reads as advice")
    } else if DOTS.is_match(text) && !spells("...") && text != "…" {
        Some("`...` would be written into the code")
    } else if text.contains('\n')
        && IMPORT.is_match(text)
        && !["import", "use", "using", "require", "include"].iter().any(|word| spells(word))
    {
        Some("its import would be written at each match")
    } else if !has_references && (is_introduced || invents_arguments() || only_names_a_function(text, patterns)) {
        Some("it looks like an example, and keeps nothing of the match")
    } else {
        None
    }
}

/// Alternatives, with `// or` or the like between them.
fn offers_a_choice(fix: &str) -> bool {
    static_regex!(
        OR,
        r"(?mi-u)(?:^[ \t]*or:?[ \t]*$|(?:^|[ \t])(?://|#|--|/\*)[ \t]*(?:\.\.\. ?)?(?:or|alternative(?:ly)?|option [0-9a-c])\b)"
    );
    OR.is_match(fix)
}

/// One replacement for each of several patterns, a line apiece.
fn is_a_table(fix: &str, patterns: &[&Fence]) -> bool {
    let filled = |text: &str| text.lines().filter(|line| !line.trim().is_empty()).count();
    let count: usize =
        patterns.iter().map(|fence| if fence.language == "regex" { filled(&fence.text) } else { 1 }).sum();
    let is_a_part = |line: &str| line.starts_with([' ', '\t', '#', '/', '@']) || line.ends_with([':', '{', '(', ',']);
    let are_words = fix.lines().all(|line| line.chars().all(|sign| sign.is_alphanumeric() || "_.-".contains(sign)));
    let spans_lines = patterns.iter().any(|fence| fence.language == "regex" && fence.text.contains(r"\n"));
    filled(fix) > 1 && !spans_lines && count > 1 && (are_words || (filled(fix) == count && !fix.lines().any(is_a_part)))
}

/// "Use the logger". Where the pattern is words too, so may the replacement be.
fn is_a_sentence(fix: &str, patterns: &[&Fence]) -> bool {
    const VERBS: &str = "use replace remove delete prefer call switch change move read add avoid don't do consider wrap \
        rename put run see please try drop extract convert pass load get";
    static_regex!(PHRASE, r"[A-Za-z]{2} [A-Za-z]{2}");
    let lower = fix.to_lowercase();
    let Some((first, rest)) = lower.split_once(' ').filter(|_| fix.starts_with(char::is_alphabetic)) else {
        return false;
    };
    let is_advice = (is_among(VERBS, first)
        && (fix.starts_with(char::is_uppercase) || rest.split(' ').any(|word| is_among("the a an it with to", word))))
        || rest.split([' ', ',']).any(|word| is_among("instead instead. should", word));
    let is_alike = |pattern: &&Fence| {
        pattern.text.to_lowercase().contains(first) || (pattern.language == "regex" && PHRASE.is_match(&pattern.text))
    };
    let is_code = fix.contains([';', '=', '{']) || first.contains(['(', '.']) || fix == fix.to_uppercase();
    is_advice && !is_code && !patterns.iter().any(is_alike)
}

/// `logger.info` for `console.log($$$A)`, which would drop the call or its arguments.
fn only_names_a_function(fix: &str, patterns: &[&Fence]) -> bool {
    static_regex!(NAME, r"^[A-Za-z_][A-Za-z0-9_.:!]*(\(\))?;?$");
    static_regex!(CALL, r"\([^()]*\$[^()]*\);?\s*$");
    static_regex!(NAMED_LIST, r"\(\$\$\$[A-Z]");
    const VALUES: &str = "pass true false null nil none undefined nullptr return continue break";
    let Some(name) = NAME.captures(fix) else { return false };
    let last = fix.trim_end_matches(';').rsplit(['.', ':']).next().unwrap_or(fix);
    let is_value =
        is_among(VALUES, &last.to_lowercase()) || last.starts_with(char::is_uppercase) && last == last.to_uppercase();
    let form = if name.get(1).is_some() { &NAMED_LIST } else { &CALL };
    !is_value && patterns.iter().any(|pattern| pattern.language == "ast-grep" && form.is_match(&pattern.text))
}
