//! Warnings for what stands in or on a `regex` fence, and does not do what it seems to.

use regex::Regex;

use crate::checks::settings::near_misses::{HOW_TO_FLAG, regex_flags};
use crate::domain::SourceFile;
use crate::markdown::Fence;
use crate::text::{self, static_regex};

/// The flags after the fence's language, as in `regex i`. Any other word there gets a warning.
pub(super) fn fence_flags(file: &SourceFile, fence: &Fence, warnings: &mut Vec<String>) -> String {
    let is_for_site_generator =
        |word: &str| word.starts_with('{') || word.starts_with("title=") || word.starts_with("linenums");
    let mut flags = String::new();
    for word in fence.arguments.iter().take_while(|word| !is_for_site_generator(word)) {
        match regex_flags(word) {
            Some(own) => flags.extend(own.chars().filter(|flag| !flags.contains(*flag)).collect::<Vec<_>>()),
            None => {
                let help = format!("choose files with `paths:`, and {HOW_TO_FLAG}");
                warnings.push(
                    file.problem(fence.line, "", format!("{} after `regex` is ignored", text::code(word)), help)
                        .to_string(),
                );
            }
        }
    }
    flags
}

/// Drops the invisible space at the end of a line, unless it is escaped, or the fix puts it back or deletes the match.
pub(super) fn without_stray_space<'a>(written: &'a str, fix: Option<&str>) -> &'a str {
    let is_meant =
        written.trim_end().ends_with('\\') || fix.is_some_and(|fix| fix.is_empty() || fix.ends_with([' ', '\t']));
    if is_meant { written } else { written.trim_end() }
}

/// What is wrong with the line `written`, and how to fix it. `source` is the part that was compiled to `regex`.
pub(super) fn mistake_in_line(
    written: &str,
    source: &str,
    regex: &Regex,
    fix: Option<&str>,
) -> Option<(String, String)> {
    static_regex!(
        SETTING,
        r"(?i-u)^(?:(?:ignore[-_ ]?case|case[-_ ](?:in)?sensitive): *(?:true|false|yes|no)|flags: *[gimsx]+)$"
    );
    let shown = text::code(&text::clip(source, 60));
    if source.contains(':') && SETTING.is_match(source) {
        return Some((format!("{shown} is read as an expression"), HOW_TO_FLAG.into()));
    }
    if let Some(help) = help_for_unescaped_code(source, regex, fix) {
        return Some((format!("{shown} does not match the code that it looks like"), help));
    }
    // One space after a word or a sign may be meant, as in `var `. A run of them is an editor's.
    let may_be_meant = written.len() == source.len() + 1 && !source.ends_with('$');
    (may_be_meant || (source != written && fix.is_some())).then(|| {
        let effect = if fix.is_some() { ", and the fix is not used" } else { "" };
        (format!("the space after {shown} is not matched{effect}"), "write `[ ]` for it, or remove it".into())
    })
}

/// How to fix an expression that is plain code, whose brackets or operators are taken for regex syntax.
fn help_for_unescaped_code(source: &str, regex: &Regex, fix: Option<&str>) -> Option<String> {
    static_regex!(VARIABLE, r"\$\$\$|(?:^|[^\\])\(\$[A-Z]|^\$[A-Z]+[. ]");
    // A group with nothing to choose or repeat, a class of one index or key, or an operator between spaces.
    static_regex!(
        CODE,
        r#"(?:^|[^\\])[A-Za-z0-9_!]\([^()|\\\[*+?{]*\)(?:[^?*+{]|$)|[A-Za-z_]\[(?:[0-9a-z]|"[[:word:]-]+"|'[[:word:]-]+')\](?:[^?*+{]|$)|[A-Za-z0-9] [+*] [A-Za-z0-9]"#
    );
    if source.contains('$')
        && VARIABLE.is_match(source)
        && (source.contains("$$$") || source.contains('(') && !source.contains(r"\("))
    {
        return Some("for `$NAME` and `$$$`, open the fence with ```ast-grep LANGUAGE".into());
    }
    let uses_groups = fix.is_some_and(|fix| fix.contains(['$', '\\']));
    if uses_groups || !source.contains(['(', '[', ' ']) || source.contains(r"\(") || !CODE.is_match(source) {
        return None;
    }
    let code = source
        .trim_start_matches("(?i)")
        .trim_start_matches('^')
        .trim_end_matches('$')
        .replace(r"\b", "")
        .replace(r"\.", ".");
    if regex.is_match(&code) {
        None
    } else if code.contains(['\\', '|']) {
        Some(r"put `\` before each bracket or operator that is meant as it is".into())
    } else {
        Some(format!("write {}", text::code(&regex::escape(&code))))
    }
}
