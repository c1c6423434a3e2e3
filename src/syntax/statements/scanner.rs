//! A place in a text, and the tokens that several languages share. Each step returns `None` where it is unsure.

use super::Statement;
use crate::syntax::Language;

/// How deep brackets and templates may be nested.
const MAX_DEPTH: usize = 100;

/// Reads a file once, and collects its statements.
pub(super) struct Scanner<'a> {
    pub bytes: &'a [u8],
    pub language: Language,
    /// The offset of the next byte.
    pub at: usize,
    depth: usize,
    pub statements: Vec<Statement>,
}

/// The statement that a block has got to.
#[derive(Clone, Copy)]
pub(super) struct Current {
    pub start: usize,
    pub is_first: bool,
}

impl Current {
    /// A file can do without its first statement.
    pub const OF_FILE: Self = Self { start: 0, is_first: false };
}

/// Whether a string may go on over the end of a line that has no backslash.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Extent {
    OneLine,
    AnyLines,
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a str, language: Language) -> Self {
        Self { bytes: text.as_bytes(), language, at: 0, depth: 0, statements: Vec::new() }
    }

    pub fn rest(&self) -> &'a [u8] {
        self.bytes.get(self.at..).unwrap_or_default()
    }

    pub fn peek(&self) -> Option<u8> {
        self.bytes.get(self.at).copied()
    }

    /// Takes one byte.
    pub fn take(&mut self) -> Option<u8> {
        let byte = self.peek()?;
        self.at += 1;
        Some(byte)
    }

    /// Takes `text`, if it comes next.
    pub fn eat(&mut self, text: &[u8]) -> bool {
        let is_next = self.peek() == Some(text[0]) && self.rest().starts_with(text);
        self.at += if is_next { text.len() } else { 0 };
        is_next
    }

    /// The name, keyword or number that comes next, which may be empty.
    pub fn peek_word(&self) -> &'a [u8] {
        self.rest().split(|byte| !is_word(*byte)).next().unwrap_or_default()
    }

    pub fn take_while(&mut self, wanted: impl Fn(u8) -> bool) -> &'a [u8] {
        let rest = self.rest();
        let length = rest.iter().position(|byte| !wanted(*byte)).unwrap_or(rest.len());
        self.at += length;
        &rest[..length]
    }

    /// Stops before the line's `\n`.
    pub fn skip_line(&mut self) {
        self.at += memchr::memchr(b'\n', self.rest()).unwrap_or(self.rest().len());
    }

    /// Stops after the next `end`.
    pub fn skip_past(&mut self, end: &[u8]) -> Option<()> {
        let rest = self.rest();
        let found = memchr::memchr_iter(end[end.len() - 1], rest).find(|last| rest[..=*last].ends_with(end))?;
        self.at += found + 1;
        Some(())
    }

    /// Skips what follows a backslash.
    pub fn skip_escaped(&mut self) {
        if !self.eat(b"\r\n") {
            self.at += 1;
        }
    }

    /// Skips the rest of a string that has escapes and ends in `quote`.
    pub fn skip_string(&mut self, quote: &[u8], extent: Extent) -> Option<()> {
        let stop = if extent == Extent::OneLine { b'\n' } else { quote[0] };
        loop {
            self.at += memchr::memchr3(quote[0], b'\\', stop, self.rest())?;
            if self.eat(quote) {
                return Some(());
            }
            match self.take()? {
                b'\\' => self.skip_escaped(),
                b'\n' => return None,
                _ => {}
            }
        }
    }

    /// Scans something that may hold more of its kind.
    pub fn nested(&mut self, scan: impl FnOnce(&mut Self) -> Option<()>) -> Option<()> {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return None;
        }
        scan(self)?;
        self.depth -= 1;
        Some(())
    }

    /// Ends the `current` statement at `line_start`, where the next one starts.
    pub fn start_statement(&mut self, current: &mut Current, line_start: usize) {
        self.statements.push(Statement { span: current.start..line_start, is_removable: !current.is_first });
        *current = Current { start: line_start, is_first: false };
    }

    /// Ends the last statement of a block.
    pub fn end_block(&mut self, last: Current, end: usize) {
        self.statements.push(Statement { span: last.start..end, is_removable: false });
    }
}

/// Whether a byte can be part of a name, a keyword or a number.
pub(super) fn is_word(byte: u8) -> bool {
    const WORD_BYTES: [bool; 256] = {
        let (mut table, mut byte) = ([false; 256], 0_u8);
        while byte < 128 {
            table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$';
            byte += 1;
        }
        table
    };
    WORD_BYTES[usize::from(byte)]
}

/// The bracket that closes `opening`.
pub(super) fn closing(opening: u8) -> u8 {
    match opening {
        b'(' => b')',
        b'[' => b']',
        _ => b'}',
    }
}
