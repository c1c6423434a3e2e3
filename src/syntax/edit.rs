//! A replacement for a piece of a file that keeps its line endings, indentation and encoding, and the reasons for
//! which one is refused.

use std::ops::Range;

use crate::text;

/// What a byte that is not UTF-8 is read as.
const INVALID_BYTE: char = char::REPLACEMENT_CHARACTER;

/// Replaces the bytes at `span` with `text`.
#[derive(Clone)]
pub struct Edit {
    pub span: Range<usize>,
    pub text: String,
    /// Whether the invalid bytes in `text` are known to stand in the order that they had.
    keeps_order: bool,
}

/// Why a match is not fixed.
#[derive(Clone)]
pub enum FixRefusal {
    /// The fix would lose this text, which the pattern skips.
    DropsText(String),
    /// The fix uses the variable of this name, which the match leaves without a value.
    UnboundVariable(String),
    /// Indenting the fix would change a string or a comment of several lines.
    ReindentsLiteral,
    /// The code would group differently, for lack of parentheses or braces.
    Regroups,
    /// An `if`, a loop or a function would lose its body.
    EmptiesBody,
    /// The code after the match would change its meaning.
    AffectsFollowingCode,
    /// The code has a type, a modifier or another spelling that the pattern has not.
    SpellingDiffers,
    /// The match takes several lines of a notebook's cell.
    SpansCellLines,
    /// The edit cannot be written in the file's legacy encoding.
    Encoding,
    /// The file would not parse with this replacement.
    BreaksSyntax(String),
}

impl FixRefusal {
    /// The explanation that the user is given.
    pub fn reason(&self) -> String {
        match self {
            Self::DropsText(lost) if lost.bytes().all(|byte| byte.is_ascii_lowercase()) => {
                format!("it would drop `{lost}`")
            }
            Self::DropsText(_) => "it would drop a comment, or code that the pattern does not name".into(),
            Self::UnboundVariable(name) => format!("this match gives `${name}` no value"),
            Self::ReindentsLiteral => "it would change a string or comment of several lines".into(),
            Self::Regroups => "the code around it would group differently, for lack of parentheses or braces".into(),
            Self::EmptiesBody => "it would leave a statement without its body".into(),
            Self::AffectsFollowingCode => "it would change the meaning of the code that follows the match".into(),
            Self::SpellingDiffers => "the code is written otherwise than the pattern, and would lose a part".into(),
            Self::SpansCellLines => "the match takes several lines of a notebook's cell".into(),
            Self::Encoding => "it cannot be written in the file's encoding".into(),
            Self::BreaksSyntax(_) => "the file would not parse once fixed".into(),
        }
    }
}

impl Edit {
    /// Replaces `span` of `source` with `text`, which gets the line ending that is used there.
    pub fn written(source: &str, span: Range<usize>, text: &str) -> Self {
        let text = text.replace("\r\n", "\n").replace('\n', line_ending_at(source, span.start));
        Self { span, keeps_order: text.matches(INVALID_BYTE).count() < 2, text }
    }

    /// Whether it leaves whole every character of a `source` that is in a legacy encoding, and adds only ASCII.
    pub fn keeps_legacy_characters(&self, source: &str) -> bool {
        // In Shift-JIS, GBK and Big5, a character's last byte may read as ASCII. In ISO-2022-JP, all of them do.
        text::static_regex!(CHARACTERS, r"[^\x00-\x7F]+[0-9@-~]?|\x1B\$[^\x1B\n]*");
        let start = line_start(source, self.span.start);
        let end = source[self.span.end..].find('\n').map_or(source.len(), |length| self.span.end + length);
        let after = [&source[start..self.span.start], &self.text, &source[self.span.end..end]].concat();
        let characters = |text| CHARACTERS.find_iter(text).map(|found| found.as_str());
        self.keeps_order && characters(&source[start..end]).eq(characters(&after))
    }
}

/// Whether `source` was read from bytes that are neither UTF-8 nor UTF-16.
pub fn is_in_legacy_encoding(source: &str) -> bool {
    source.contains(INVALID_BYTE) || source.contains("\x1B$B")
}

/// Puts a replacement together from a fix's own text and from pieces of the file.
pub struct EditBuilder<'a> {
    source: &'a str,
    edit: Edit,
    /// The end of the last piece that was copied with an invalid byte in it.
    last_invalid_end: usize,
}

impl<'a> EditBuilder<'a> {
    pub fn new(source: &'a str, span: Range<usize>) -> Self {
        Self { source, edit: Edit { span, text: String::new(), keeps_order: true }, last_invalid_end: 0 }
    }

    /// Adds text as it is.
    pub fn write(&mut self, text: &str) {
        self.edit.keeps_order &= !text.contains(INVALID_BYTE);
        self.edit.text.push_str(text);
    }

    /// Ends the line as the file does at this place.
    pub fn break_line(&mut self) {
        self.edit.text.push_str(line_ending_at(self.source, self.edit.span.start));
    }

    /// Adds these bytes of the file.
    pub fn copy(&mut self, piece: Range<usize>) {
        let text = &self.source[piece.clone()];
        if text.contains(INVALID_BYTE) {
            self.edit.keeps_order &= self.last_invalid_end <= piece.start;
            self.last_invalid_end = piece.end;
        }
        self.edit.text.push_str(text);
    }

    /// How many bytes have been added.
    pub(super) fn length(&self) -> usize {
        self.edit.text.len()
    }

    /// The edit that has been put together.
    pub fn finish(self) -> Edit {
        self.edit
    }
}

/// The offset at which this byte's line starts.
fn line_start(source: &str, offset: usize) -> usize {
    source[..offset].rfind('\n').map_or(0, |end| end + 1)
}

/// The white space that starts the line of this byte.
pub fn indentation_at(source: &str, offset: usize) -> &str {
    let line = &source[line_start(source, offset)..];
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

/// The ending of this byte's line, or of the line before where it has none.
fn line_ending_at(source: &str, offset: usize) -> &'static str {
    let end = source[offset..].find('\n').map(|length| offset + length).or_else(|| source.rfind('\n'));
    if end.is_some_and(|end| source[..end].ends_with('\r')) { "\r\n" } else { "\n" }
}

/// The indentation for a line of a fix that has `spaces` of its own and goes under `line_indentation`. Where the file
/// indents with tabs, each `step` of spaces becomes a tab.
pub fn indented_like(source: &str, line_indentation: &str, spaces: usize, step: usize) -> String {
    let first_indented = || source.lines().find(|line| line.starts_with('\t') || line.starts_with("  "));
    let example = if line_indentation.is_empty() { first_indented().unwrap_or_default() } else { line_indentation };
    let own = if example.starts_with('\t') {
        "\t".repeat(spaces / step) + &" ".repeat(spaces % step)
    } else {
        " ".repeat(spaces)
    };
    format!("{line_indentation}{own}")
}

/// How many spaces make one level of indentation in a fix.
pub fn indentation_step(fix: &str) -> usize {
    let spaces = fix.lines().map(|line| line.len() - line.trim_start_matches(' ').len());
    spaces.filter(|spaces| *spaces > 1).min().unwrap_or(4)
}
