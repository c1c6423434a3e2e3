//! Decoding, line numbers and small pieces of wording.

use std::borrow::Cow;
use std::error::Error;
use std::ops::Range;

use crate::domain::LineRange;

/// Declares a regular expression that is part of the program, compiled when it is first used.
macro_rules! static_regex {
    ($(#[$doc:meta])* $visibility:vis $name:ident, $pattern:expr) => {
        $(#[$doc])*
        #[allow(clippy::expect_used)]
        $visibility static $name: std::sync::LazyLock<regex::Regex> =
            std::sync::LazyLock::new(|| regex::Regex::new($pattern).expect("the expression is a constant"));
    };
}
pub(crate) use static_regex;

/// Like `static_regex!`, for bytes, which need not be text. There `.` matches any byte.
macro_rules! static_bytes_regex {
    ($(#[$doc:meta])* $name:ident, $pattern:literal) => {
        $(#[$doc])*
        #[allow(clippy::expect_used)]
        static $name: std::sync::LazyLock<regex::bytes::Regex> = std::sync::LazyLock::new(|| {
            regex::bytes::Regex::new(concat!("(?s-u)", $pattern)).expect("the expression is a constant")
        });
    };
}
pub(crate) use static_bytes_regex;

/// The text with `\n` at the end of each line.
pub fn with_plain_line_ends(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

/// Reads UTF-8, or UTF-16 that has a byte order mark. Line numbers survive bad bytes.
pub fn decode(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.into_owned()
}

/// Whether the bytes start with a byte order mark of UTF-16.
pub fn is_utf16(bytes: &[u8]) -> bool {
    bytes.starts_with(&[0xFF, 0xFE]) || bytes.starts_with(&[0xFE, 0xFF])
}

/// Text that can be addressed by line, counted from 1.
#[derive(Debug, Default)]
pub struct Lines {
    text: String,
    starts: Vec<usize>,
}

impl Lines {
    pub fn new(text: String) -> Self {
        let after_breaks = memchr::memchr_iter(b'\n', text.as_bytes()).map(|offset| offset + 1);
        let mut starts: Vec<_> = std::iter::once(0).chain(after_breaks).filter(|&start| start < text.len()).collect();
        starts.shrink_to_fit();
        Self { text, starts }
    }

    /// The whole text.
    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// How many lines there are. An empty text has none.
    pub fn count(&self) -> u32 {
        self.starts.len() as u32
    }

    /// The line that holds the byte at `offset`.
    pub fn line_at(&self, offset: usize) -> u32 {
        self.starts.partition_point(|&start| start <= offset).max(1) as u32
    }

    /// The first and last line that a span of bytes touches.
    pub fn lines_of(&self, span: &Range<usize>) -> LineRange {
        let last = span.end.saturating_sub(1).max(span.start);
        LineRange { start: self.line_at(span.start), end: self.line_at(last) }
    }

    /// The offset at which a line starts. Past the last line, it is the end of the text.
    pub fn start_of(&self, line: u32) -> usize {
        self.starts.get(line.saturating_sub(1) as usize).copied().unwrap_or(self.text.len())
    }

    /// The bytes of these lines, without the last line ending.
    pub fn span_of(&self, lines: LineRange) -> Range<usize> {
        let start = self.start_of(lines.start);
        let whole = &self.text[start..self.start_of(lines.end.saturating_add(1)).max(start)];
        let bare = whole.strip_suffix('\n').map_or(whole, |rest| rest.strip_suffix('\r').unwrap_or(rest));
        start..start + bare.len()
    }

    /// The text of these lines, without the last line ending.
    pub fn get(&self, lines: LineRange) -> &str {
        &self.text[self.span_of(lines)]
    }

    /// The text of one line, without its ending. Empty past the last line.
    pub fn line(&self, line: u32) -> &str {
        self.get(LineRange::single(line))
    }
}

/// Cuts a text to at most `limit` characters, the last an ellipsis where some were cut.
pub fn clip(text: &str, limit: usize) -> Cow<'_, str> {
    if text.chars().nth(limit).is_none() {
        return text.into();
    }
    text.chars().take(limit.saturating_sub(1)).chain(['…']).collect::<String>().into()
}

/// Trims a text, and makes every run of white space one space.
pub fn collapse_whitespace(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// A number with its noun: "1 file", "2 files".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// Lists the first few names and counts the rest: "`a`, `b`, `c` and 4 more".
pub fn list_some(names: &[impl AsRef<str>]) -> String {
    const SHOWN: usize = 3;
    let shown: Vec<_> = names.iter().take(SHOWN).map(|name| code(name.as_ref())).collect();
    match names.len().saturating_sub(SHOWN) {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// A number of bytes in the largest unit that fits, rounded down: "3 KB".
pub fn size(bytes: usize) -> String {
    match bytes {
        ..1024 => count(bytes, "byte"),
        1024..1_048_576 => format!("{} KB", bytes >> 10),
        _ => format!("{} MB", bytes >> 20),
    }
}

/// The first seven digits of a commit's hash.
pub fn short_sha(sha: &str) -> &str {
    sha.get(..7).unwrap_or(sha)
}

/// The candidate that `word` is most likely a typo for.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = word.to_lowercase();
    let tolerance = (word.chars().count() / 4).clamp(1, 3);
    candidates
        .into_iter()
        .map(|candidate| (strsim::damerau_levenshtein(&word, &candidate.to_lowercase()), candidate))
        .filter(|(distance, _)| *distance <= tolerance)
        .min()
        .map(|(_, candidate)| candidate)
}

/// "did you mean …?" where a candidate is close, else `otherwise`.
pub fn suggest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>, otherwise: &str) -> String {
    nearest(word, candidates).map_or_else(|| otherwise.to_owned(), |near| format!("did you mean `{near}`?"))
}

/// The innermost cause, which is the one that says what happened.
pub fn root_cause(mut error: &dyn Error) -> String {
    while let Some(source) = error.source() {
        error = source;
    }
    error.to_string()
}

/// Makes one word of a path or name whose bytes need not be UTF-8, keeping distinct ones distinct.
pub fn escape_bytes(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(chunk.invalid().iter().map(|byte| format!("\\x{byte:02x}")));
    }
    text
}

/// A Markdown code span that no text can break out of.
pub fn code(text: &str) -> String {
    let text = text.replace(['\n', '\r'], " ");
    let ticks = "`".repeat(longest_tick_run(&text) + 1);
    let padding = if text.is_empty() || text.starts_with('`') || text.ends_with('`') { " " } else { "" };
    format!("{ticks}{padding}{text}{padding}{ticks}")
}

/// A Markdown fence that no text can break out of.
pub fn fenced(language: &str, text: &str) -> String {
    let ticks = "`".repeat(longest_tick_run(text).max(2) + 1);
    let line_end = if text.is_empty() { "" } else { "\n" };
    format!("{ticks}{language}\n{text}{line_end}{ticks}")
}

/// The most backticks that stand in a row.
fn longest_tick_run(text: &str) -> usize {
    text.split(|character| character != '`').map(str::len).max().unwrap_or(0)
}

/// The first `most` lines, and a count of the rest.
pub fn first_lines(mut lines: Vec<String>, most: usize) -> String {
    if lines.len() > most {
        let more = lines.split_off(most).len();
        lines.push(format!("and {more} more"));
    }
    lines.join("\n")
}

/// The last `most` lines of a program's output, each of a readable length.
pub fn last_lines(output: &str, most: usize) -> String {
    let lines: Vec<_> = output.trim_end().trim_start_matches('\n').lines().collect();
    lines[lines.len().saturating_sub(most)..].iter().map(|line| clip(line, 300)).collect::<Vec<_>>().join("\n")
}

/// Splits a text's first word from the rest.
pub fn split_word(text: &str) -> (&str, &str) {
    let text = text.trim_start();
    text.split_once(char::is_whitespace).unwrap_or((text, ""))
}
