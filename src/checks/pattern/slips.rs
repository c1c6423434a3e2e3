//! What stands in or on a `regex` fence, and does not do what it seems to.

use regex::Regex;

use crate::checks::settings::slips::{HOW_TO_FLAG, regex_flags};
use crate::domain::SourceFile;
use crate::markdown::Fence;
use crate::text::{self, static_regex};

/// The flags after the fence's language, as in `regex i`. Any other word there gets a warning.
pub(super) fn flags_of(file: &SourceFile, fence: &Fence, warnings: &mut Vec<String>) -> String {
    let is_for_a_site =
        |word: &str| word.starts_with('{') || word.starts_with("title=") || word.starts_with("linenums");
    let mut flags = String::new();
    for word in fence.arguments.iter().take_while(|word| !is_for_a_site(word)) {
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

/// Space at the end of a line cannot be seen. It counts where it is escaped, or where the fix puts it back or deletes.
pub(super) fn without_stray_space<'a>(written: &'a str, fix: Option<&str>) -> &'a str {
    let is_meant =
        written.trim_end().ends_with('\\') || fix.is_some_and(|fix| fix.is_empty() || fix.ends_with([' ', '\t']));
    if is_meant { written } else { written.trim_end() }
}

/// What is wrong with a line, of which `source` has been compiled to `regex`, and the remedy.
pub(super) fn in_line(written: &str, source: &str, regex: &Regex, fix: Option<&str>) -> Option<(String, String)> {
    static_regex!(
        SETTING,
        r"(?i-u)^(?:(?:ignore[-_ ]?case|case[-_ ](?:in)?sensitive): *(?:true|false|yes|no)|flags: *[gimsx]+)$"
    );
    let shown = text::code(&text::clip(source, 60));
    if source.contains(':') && SETTING.is_match(source) {
        return Some((format!("{shown} is read as an expression"), HOW_TO_FLAG.into()));
    }
    if let Some(help) = for_code(source, regex, fix) {
        return Some((format!("{shown} does not match the code that it looks like"), help));
    }
    // One space after a word or a sign may be meant, as in `var `. A run of them is an editor's.
    let may_be_meant = written.len() == source.len() + 1 && !source.ends_with('$');
    (may_be_meant || (source != written && fix.is_some())).then(|| {
        let effect = if fix.is_some() { ", and the fix is not used" } else { "" };
        (format!("the space after {shown} is not matched{effect}"), "write `[ ]` for it, or remove it".into())
    })
}

/// The remedy for code whose brackets or operators an expression takes for its own.
fn for_code(source: &str, regex: &Regex, fix: Option<&str>) -> Option<String> {
    static_regex!(VARIABLE, r"\$\$\$|(?:^|[^\\])\(\$[A-Z]|^\$[A-Z]+[. ]");
    // A group with nothing to choose or repeat, a class of one index or key, or an operator between spaces.
    static_regex!(
        CODE,
        r#"(?:^|[^\\])[A-Za-z0-9_!]\([^()|\\\[*+?{]*\)(?:[^?*+{]|$)|[A-Za-z_]\[(?:[0-9a-z]|"[\w-]+"|'[\w-]+')\](?:[^?*+{]|$)|[A-Za-z0-9] [+*] [A-Za-z0-9]"#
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
    (!regex.is_match(&code)).then(|| match code.contains(['\\', '|']) {
        true => r"put `\` before each bracket or operator that is meant as it is".into(),
        false => format!("write {}", text::code(&regex::escape(&code))),
    })
}
