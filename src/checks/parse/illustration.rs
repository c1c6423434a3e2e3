//! Tells a replacement under `### Fix` from a fence that only shows what to do, and must not be pasted into code.

use super::fence_kind::FenceKind;
use super::outline::Part;
use crate::checks::example_label::label_in_comment;
use crate::checks::warning::Warning;
use crate::checks::word_list::is_among;
use crate::markdown::Fence;
use crate::text::static_regex;

/// The word after a fence's language that says it is a replacement, whatever it looks like.
const CONFIRMATION: &str = "replacement";

/// The warning for a `fix` that looks like an illustration. `patterns` are the fences whose matches it would replace,
/// and `parts` the blocks of its check.
pub(super) fn warning(fix: &Fence, patterns: &[&Fence], parts: &[Part<'_>]) -> Option<Warning> {
    let is_confirmed = fix.language == CONFIRMATION || fix.arguments.iter().any(|word| word == CONFIRMATION);
    if is_confirmed || fix.text.trim().is_empty() {
        return None;
    }
    let message = format!("this fence is not used as a fix, since {}", reason(fix, patterns, parts)?);
    let language = if fix.language.is_empty() { "text" } else { &fix.language };
    let help = format!(
        "write only what replaces the match; for advice, write `### How to fix`; \
         to use it as it is, open it with ```{language} {CONFIRMATION}"
    );
    Some(Warning::new(fix.line, message, help))
}

/// Why `fix` is taken for an illustration, if it is.
fn reason(fix: &Fence, patterns: &[&Fence], parts: &[Part<'_>]) -> Option<&'static str> {
    static_regex!(REFERENCE, r"(?-u)\$[\w${&<]|\\[1-9]|\\g<");
    static_regex!(DOTS, r"(?m)(?:^|[ \t(,{\[])(?:\.\.\.|…)[ \t]*(?:$|[,)}\];]|\*/)|^[ \t]*(?://|#) ?(?:\.\.\.|…)");
    let text = fix.text.trim();
    if matches!(FenceKind::of(fix), FenceKind::Shell | FenceKind::Session) && !replaces_shell_code(text, patterns) {
        Some("a pattern's fix is no command")
    } else if matches!(fix.language.as_str(), "diff" | "patch") || shows_before_and_after(text, patterns) {
        Some("it compares two pieces of code")
    } else if offers_a_choice(text) {
        Some("it offers a choice")
    } else if is_a_table(text, patterns) {
        Some("all its lines would be written at each match")
    } else if is_a_sentence(text.trim_start_matches(['(', '<', '[']), patterns) {
        Some("it reads as advice")
    } else if DOTS.is_match(text) && !any_mentions(patterns, "...") && text != "…" {
        Some("`...` would be written into the code")
    } else if adds_an_import(text, patterns) {
        Some("its import would be written at each match")
    } else if !REFERENCE.is_match(&fix.text)
        && (is_introduced_as_example(fix, parts)
            || invents_arguments(text, patterns)
            || only_names_a_function(text, patterns))
    {
        Some("it looks like an example, and keeps nothing of the match")
    } else {
        None
    }
}

/// Whether any of `patterns` holds `word`, once its backslashes are gone.
fn any_mentions(patterns: &[&Fence], word: &str) -> bool {
    patterns.iter().any(|pattern| pattern.text.replace('\\', "").contains(word))
}

/// Whether the patterns match shell code, for which a shell fence is a real replacement.
fn replaces_shell_code(fix: &str, patterns: &[&Fence]) -> bool {
    let is_for_shell = |pattern: &&Fence| {
        pattern.arguments.iter().any(|word| matches!(word.as_str(), "sh" | "bash"))
            || pattern.text.contains("language: bash")
    };
    let program = fix.split_whitespace().next().unwrap_or_default();
    let has_regex = patterns.iter().any(|pattern| pattern.language == "regex");
    let rewrites_a_match =
        any_mentions(patterns, program) || fix.starts_with("#!") || (fix.contains("$1") && !fix.contains("$@"));
    patterns.iter().any(is_for_shell) || (has_regex && rewrites_a_match)
}

/// Whether `fix` holds both the old code and the new, under comments such as `// Before` or around an arrow.
fn shows_before_and_after(fix: &str, patterns: &[&Fence]) -> bool {
    let is_label = |line: &str| {
        let word = line.trim_matches(['/', '#', ':', ' ']).to_lowercase();
        label_in_comment(line).is_some() || (matches!(word.as_str(), "before" | "after") && fix.contains('\n'))
    };
    let is_a_pattern =
        |code: &str| patterns.iter().any(|pattern| pattern.text.replace(r"\b", "").replace('\\', "").trim() == code);
    let around_arrow = [" -> ", " → "].iter().find_map(|arrow| fix.split_once(arrow));
    fix.lines().any(is_label) || around_arrow.is_some_and(|(old, _)| is_a_pattern(old))
}

/// Whether `fix` has an import among its lines, though the patterns are not about imports.
fn adds_an_import(fix: &str, patterns: &[&Fence]) -> bool {
    static_regex!(IMPORT, r"(?m)^(?:import|from \S+ import|use|using|require|#include) |= require\(");
    fix.contains('\n')
        && IMPORT.is_match(fix)
        && !["import", "use", "using", "require", "include"].iter().any(|word| any_mentions(patterns, word))
}

/// Whether words such as "For example:" stand above `fix`.
fn is_introduced_as_example(fix: &Fence, parts: &[Part<'_>]) -> bool {
    let above = parts.iter().rfind(|part| part.block.line < fix.line);
    above.and_then(|above| above.paragraph.as_ref()).is_some_and(|above| above.illustrates())
}

/// Whether `fix` has arguments of its own that would take the place of those matched, or stand in front of them.
fn invents_arguments(fix: &str, patterns: &[&Fence]) -> bool {
    static_regex!(ARGUMENTS, r"[A-Za-z0-9_!]\([^)]+\)");
    let takes_any_arguments = |pattern: &&Fence| match pattern.language.as_str() {
        "regex" => {
            !pattern.text.contains(r"\)") || [".*", ".+", "]*", "]+"].iter().any(|any| pattern.text.contains(any))
        }
        _ => pattern.text.contains('$'),
    };
    ARGUMENTS.is_match(fix) && patterns.iter().any(takes_any_arguments)
}

/// Whether `fix` lists alternatives, with `// or` or the like between them.
fn offers_a_choice(fix: &str) -> bool {
    static_regex!(
        OR,
        r"(?mi-u)(?:^[ \t]*or:?[ \t]*$|(?:^|[ \t])(?://|#|--|/\*)[ \t]*(?:\.\.\. ?)?(?:or|alternative(?:ly)?|option [0-9a-c])\b)"
    );
    OR.is_match(fix)
}

/// Whether `fix` has one replacement for each of several patterns, a line apiece.
fn is_a_table(fix: &str, patterns: &[&Fence]) -> bool {
    let filled = |text: &str| text.lines().filter(|line| !line.trim().is_empty()).count();
    let count: usize =
        patterns.iter().map(|fence| if fence.language == "regex" { filled(&fence.text) } else { 1 }).sum();
    let is_a_part = |line: &str| line.starts_with([' ', '\t', '#', '/', '@']) || line.ends_with([':', '{', '(', ',']);
    let are_words = fix.lines().all(|line| line.chars().all(|sign| sign.is_alphanumeric() || "_.-".contains(sign)));
    let spans_lines = patterns.iter().any(|fence| fence.language == "regex" && fence.text.contains(r"\n"));
    filled(fix) > 1 && !spans_lines && count > 1 && (are_words || (filled(fix) == count && !fix.lines().any(is_a_part)))
}

/// Whether `fix` is advice such as "Use the logger". Where the pattern is words too, so may the replacement be.
fn is_a_sentence(fix: &str, patterns: &[&Fence]) -> bool {
    const VERBS: &str = "use replace remove delete prefer call switch change move read add avoid don't do consider wrap \
        rename put run see please try drop extract convert pass load get";
    static_regex!(PHRASE, r"[A-Za-z]{2} [A-Za-z]{2}");
    let lower = fix.to_lowercase();
    if !fix.starts_with(char::is_alphabetic) {
        return false;
    }
    let Some((first, rest)) = lower.split_once(' ') else { return false };
    let is_advice = (is_among(VERBS, first)
        && (fix.starts_with(char::is_uppercase) || rest.split(' ').any(|word| is_among("the a an it with to", word))))
        || rest.split([' ', ',']).any(|word| is_among("instead instead. should", word));
    let is_alike = |pattern: &&Fence| {
        pattern.text.to_lowercase().contains(first) || (pattern.language == "regex" && PHRASE.is_match(&pattern.text))
    };
    let is_code = fix.contains([';', '=', '{']) || first.contains(['(', '.']) || fix == fix.to_uppercase();
    is_advice && !is_code && !patterns.iter().any(is_alike)
}

/// Whether `fix` is like `logger.info` for `console.log($$$A)`, which would drop the call or its arguments.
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
