//! Recognises what is nearly a setting, and says how to write it.

use super::KEYS;
use crate::domain::{Keyword, Tier};
use crate::{globs, syntax, text};

/// A key in lower case, with `-` between its words.
pub fn normalize_key(key: &str) -> String {
    key.trim().to_lowercase().replace(['_', ' '], "-")
}

/// The setting that a normalized key is, or is a synonym or a typo for.
pub fn intended_key(key: &str) -> Option<&'static str> {
    match key {
        "glob" | "globs" | "include" | "includes" | "applyto" | "apply-to" | "applies-to" => Some("paths"),
        "depends" | "depends-on" | "after" => Some("needs"),
        "cwd" | "directory" | "workdir" | "working-directory" => Some("dir"),
        "timeout-minutes" => Some("timeout"),
        "reports" => Some("report"),
        _ => text::nearest(key, KEYS).filter(|meant| key == *meant || key.len().min(meant.len()) > 3),
    }
}

/// How to say what a line means whose key is no setting, where its value shows that it is meant as one.
pub fn help_for_unknown_key(key: &str, value: &str) -> Option<&'static str> {
    let word = value.trim_matches(['"', '\'', '`', '.']);
    match key {
        "exclude" | "excludes" | "ignore" | "ignores" | "except" | "skip" | "paths-ignore" if is_globs(value) => {
            Some("to leave files out, write `paths: !GLOB`")
        }
        "files" if is_globs(value) => Some("globs go under `paths:`"),
        "tier" | "severity" | "level" | "priority" if Tier::from_word(word).is_some() || is_severity(word) => {
            Some("the tier comes from the file's name, as in `team.gate.md`")
        }
        "blocking" if bool::from_word(word).is_some() => Some("checks block when the file's name ends in `.gate.md`"),
        "enabled" | "disable" | "disabled" if bool::from_word(word).is_some() => {
            Some("turn a check off with `checks.NAMESPACE.disable` in CLAUDE.md")
        }
        "ignore-case" | "ignorecase" | "case-insensitive" | "case-sensitive" | "nocase" | "multiline" | "dotall"
            if bool::from_word(word).is_some() =>
        {
            Some(HOW_TO_FLAG)
        }
        "case" if word.ends_with("sensitive") || word == "ignore" => Some(HOW_TO_FLAG),
        "flags" | "flag" | "regex-flags" | "options" if regex_flags(word).is_some() => Some(HOW_TO_FLAG),
        "whole-word" | "word" | "literal" | "fixed-strings" if bool::from_word(word).is_some() => {
            Some("write `\\b` around a whole word, and `\\` before a sign that is meant as it is")
        }
        "language" | "languages" | "lang" | "filetype" | "filetypes" | "extensions" if is_languages(value) => {
            Some("choose files with `paths:`, and name a pattern's language as in ```ast-grep ts")
        }
        "fail-on" => Some("put `tiercel: { fail-on: … }` in the front matter of CLAUDE.md"),
        "run" | "command" | "cmd" | "script" if !value.is_empty() => {
            Some("to run it, put it in a `sh` fence under `### Run`")
        }
        "pattern" | "regex" | "forbid" if !value.is_empty() => {
            Some("to match it, put it in a `regex` fence under `### Pattern`")
        }
        _ => None,
    }
}

/// The help for any attempt to set a flag outside the expression.
pub const HOW_TO_FLAG: &str = "put flags at the start of the expression, as in `(?i)todo`";

/// The flags of a regular expression that a word such as `i`, `/gi` or `ignore-case` stands for.
pub fn regex_flags(word: &str) -> Option<String> {
    let word =
        normalize_key(word.trim_start_matches("flags=").trim_matches(['"', '\'', '[', ']', '(', ')', '?', '/', '-']));
    if matches!(word.as_str(), "ignore-case" | "ignorecase" | "case-insensitive" | "nocase" | "re.i" | "re.ignorecase")
    {
        return Some("i".into());
    }
    let are_flags = word.chars().all(|flag| "gimsux".contains(flag) && word.matches(flag).count() == 1);
    (are_flags && !word.is_empty()).then(|| word.replace(['g', 'm', 'u'], ""))
}

/// Whether `word` is a severity in some other tool.
fn is_severity(word: &str) -> bool {
    const WORDS: &str =
        "blocking blocker error warning warn info hint note critical high medium low major minor advisory";
    WORDS.split(' ').any(|known| word.eq_ignore_ascii_case(known))
}

/// Whether `value` is a list of languages or of their file endings.
fn is_languages(value: &str) -> bool {
    let names = globs::split_list(value.trim_matches(['[', ']']));
    !names.is_empty() && names.iter().all(|name| syntax::language_named(name.trim_start_matches('.')).is_some())
}

/// Whether a value is plainly a list of globs, and no sentence.
pub fn is_globs(value: &str) -> bool {
    let items = globs::split_list(value.trim_start_matches('[').trim_end_matches(']'));
    let is_glob = |item: &String| !item.contains(' ') && !item.ends_with('.') && item.contains(['*', '/', '.']);
    !items.is_empty() && items.iter().all(is_glob)
}

/// What is wrong with a list of globs that is valid but cannot be meant, and how to fix it.
pub fn mistake_in_globs(written: &[String]) -> Option<(String, &'static str)> {
    let is_two = |glob: &&String| {
        let after_star = glob.split_once('*').map_or("", |(_, rest)| rest);
        after_star.contains([' ', ';', '|']) && after_star.contains(['*', '/'])
    };
    if let Some(glob) = written.iter().find(is_two) {
        return Some((format!("{} is read as one glob", text::code(glob)), "put commas between globs"));
    }
    let is_ending = |word: &str| !word.contains(['/', '*', '.']) && syntax::language_of(&format!("a.{word}")).is_some();
    let follows_ending = |pair: &&[String]| {
        pair[0].rsplit_once("*.").is_some_and(|(_, last)| is_ending(last)) && is_ending(pair[1].trim_start_matches('.'))
    };
    if let Some(pair) = written.windows(2).find(follows_ending) {
        let help = "write endings as in `*.{js,ts}`, and a folder with `/` after it";
        return Some((format!("{} is read as a whole name", text::code(&pair[1])), help));
    }
    let is_expression = |glob: &&String| {
        let ending = glob.rsplit_once('.').map_or("", |(_, ending)| ending);
        glob.starts_with('^')
            || glob.ends_with('$')
            || (glob.contains('(') && glob.contains('|'))
            || ending.strip_suffix('?').is_some_and(|ending| ending.len() > 2 && is_ending(ending))
    };
    if let Some(glob) = written.iter().find(is_expression) {
        let message = format!("{} is read as a glob, not as a regular expression", text::code(glob));
        return Some((message, "write a choice as in `*.{ts,tsx}`"));
    }
    let first = written.first().filter(|first| first.starts_with('!'))?;
    let message = format!("{} excludes nothing, since the last match wins", text::code(first));
    written.iter().any(|glob| !glob.starts_with('!')).then_some((message, "put it after the globs that include"))
}
