//! Writes the parts of a check. What a model or an author wrote stays inside its fence or its line.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::text::{self, code, static_regex};

/// How a model is told to write patterns.
pub(super) const PATTERN_SYNTAX: &str = include_str!("patterns.md");

/// A fence of patterns, as a model gives it.
#[derive(Clone, Default, Deserialize, Serialize, JsonSchema)]
#[serde(default)]
pub struct PatternFence {
    /// What follows the opening ticks, such as `regex` or `ast-grep py`.
    fence: String,
    text: String,
}

/// A section of patterns under this heading. With no fences it is empty.
pub(super) fn patterns(heading: &str, fences: &[PatternFence]) -> Result<String, String> {
    static_regex!(KIND, r"^(?:regex(?: i)?|ast-grep(?: [a-z+#-]+)*)$");
    let mut section = String::new();
    for PatternFence { fence, text } in fences.iter().filter(|it| !it.text.trim().is_empty()) {
        if !KIND.is_match(fence.trim()) {
            return Err(format!("{} is no kind of pattern; write `regex` or `ast-grep LANG`", code(fence)));
        }
        section += &fenced(fence.trim(), text);
    }
    Ok(if section.is_empty() { section } else { format!("### {heading}\n{section}") })
}

/// The `### Except` section for these regexes. With none it is empty.
pub(super) fn exceptions(regexes: &[String]) -> String {
    let text = regexes.join("\n");
    if text.trim().is_empty() { String::new() } else { format!("### Except\n{}", fenced("regex", &text)) }
}

/// A section of examples under this heading, each after its fence's first line. With none it is empty.
pub(super) fn examples<'a>(heading: &str, all: impl IntoIterator<Item = (String, &'a str)>) -> String {
    let fences: String = all.into_iter().map(|(info, text)| fenced(&info, text)).collect();
    if fences.is_empty() { fences } else { format!("### {heading}\n{fences}") }
}

/// The comment that says where a draft comes from.
pub(super) fn source_comment(places: &[&str]) -> String {
    format!("\n<!-- Source: {} -->\n", one_line(&places.join(", ")).replace("--", "- -"))
}

/// A word that can stand for a language after a fence's ticks.
pub(super) fn language(written: &str) -> &str {
    static_regex!(WORD, r"^[A-Za-z0-9+#]{1,20}$");
    let is_safe = WORD.is_match(written) && !written.eq_ignore_ascii_case("regex");
    if is_safe { written } else { "text" }
}

/// A text as one line, with no control character.
pub(super) fn one_line(text: &str) -> String {
    text::collapse_whitespace(text).replace(char::is_control, "")
}

/// A fence and its line ending.
fn fenced(info: &str, text: &str) -> String {
    let text = text.replace(|character: char| character.is_control() && !"\n\t".contains(character), "");
    text::fenced(info, text.trim_matches('\n')) + "\n"
}
