//! Reads places out of what compilers and linters print.

use regex::Captures;

use super::{rdjson, sarif};
use crate::text::constant;

#[derive(Default)]
pub(super) struct Diagnostic {
    /// Ways to read the path, likeliest first. The first that names a real file counts.
    pub paths: Vec<String>,
    pub line: Option<u32>,
    pub end_line: Option<u32>,
    pub column: Option<u32>,
    pub message: String,
}

// rustc and ruff: ` --> path:line:column`, under the message.
constant!(ARROW, r"^ *--> (?<path>.+?):(?<line>[0-9]+):(?<column>[0-9]+)$");
// tsc and MSBuild: `path(line,column): message`.
constant!(BRACKETS, r"^ *(?<path>.+?)\((?<line>[0-9]+),(?<column>[0-9]+)\): (?<message>.*)");
// ESLint: `  line:column  error  message`, under the path.
constant!(INDENTED, r"^ +(?<line>[0-9]+):(?<column>[0-9]+) +(?<message>(?:error|warning) .*)");
// `path:line[:column][:] message`.
constant!(COLONS, r"^[ \t]*(?<path>.+?):(?<line>[0-9]+)(?::(?<column>[0-9]+))?(?:$|[:, )] *(?:- )?(?<message>.*))");

pub(super) fn diagnostics(output: &str) -> Vec<Diagnostic> {
    let mut found = Vec::new();
    // The last line that started at the margin: a message for rustc, a path for ESLint.
    let mut heading = "";
    let mut rest = output;
    while !rest.is_empty() {
        if let Some((structured, length)) = structured(rest) {
            found.extend(structured);
            rest = &rest[length..];
            continue;
        }
        let (line, after) = rest.split_once('\n').unwrap_or((rest, ""));
        let line = line.trim_end();
        found.extend(in_line(line, heading));
        if line.starts_with(|character: char| !character.is_whitespace()) {
            heading = line;
        }
        rest = after;
    }
    found
}

/// The JSON report that `text` starts with, and its length. Package managers print lines around one.
fn structured(text: &str) -> Option<(Vec<Diagnostic>, usize)> {
    let mut documents =
        serde_json::Deserializer::from_str(Some(text).filter(|text| text.starts_with('{'))?).into_iter();
    let document = documents.next()?.ok()?;
    Some((sarif::diagnostics(&document).or_else(|| rdjson::diagnostics(&document))?, documents.byte_offset()))
}

fn in_line(line: &str, heading: &str) -> Option<Diagnostic> {
    if let Some(captures) = ARROW.captures(line) {
        // A note's place explains the error above it, and is not one itself.
        let is_aside = heading.starts_with("note:") || heading.starts_with("help:");
        return (!is_aside).then(|| diagnostic(&captures, vec![captures["path"].into()], heading));
    }
    if let Some(captures) = INDENTED.captures(line) {
        return Some(diagnostic(&captures, vec![heading.into()], &captures["message"]));
    }
    // Quoted source, as in `12 | text` or `::: other.rs:3:1`, may itself look like a place.
    if line
        .trim_start()
        .trim_start_matches(|character: char| character.is_ascii_digit() || character == ' ')
        .starts_with('|')
        || line.trim_start().starts_with(":::")
    {
        return None;
    }
    let captures = BRACKETS.captures(line).or_else(|| COLONS.captures(line))?;
    let message = captures.name("message").map_or("", |message| message.as_str());
    if message.starts_with("note:") {
        return None;
    }
    // Words may come first, as in `error: src/a.rs:3`, and a path may hold spaces.
    let lead = &captures["path"];
    let tails = lead.rmatch_indices([' ', '(']).take(4).map(|(offset, _)| &lead[offset + 1..]);
    let has_lead = lead.contains(' ');
    let paths = std::iter::once(lead).chain(tails).map(path_of_uri).collect();
    Some(diagnostic(&captures, paths, if message.is_empty() && has_lead { line } else { message }))
}

fn diagnostic(captures: &Captures<'_>, paths: Vec<String>, message: &str) -> Diagnostic {
    let number = |name| captures.name(name).map(|digits| digits.as_str().parse().unwrap_or(u32::MAX));
    Diagnostic {
        paths,
        line: number("line"),
        end_line: None,
        column: number("column"),
        message: crate::text::squeeze(message),
    }
}

pub(super) fn path_of_uri(text: &str) -> String {
    // The path of `file:///C:/x` starts at the drive.
    match text.strip_prefix(if cfg!(windows) { "file:///" } else { "file://" }) {
        Some(path) => percent_encoding::percent_decode_str(path).decode_utf8_lossy().into_owned(),
        None => text.to_owned(),
    }
}

pub(super) fn number(value: &serde_json::Value) -> Option<u32> {
    value.as_u64()?.try_into().ok()
}

pub(super) fn with_rule(rule: Option<&str>, message: &str) -> String {
    rule.map_or_else(|| message.to_owned(), |rule| format!("{rule}: {message}"))
}
