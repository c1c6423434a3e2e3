//! Scans the languages whose blocks stand between braces: Go, Java, JavaScript, TypeScript and Rust.

use super::scanner::{Current, Extent, Scanner, closing, is_word};
use crate::syntax::Language::{Go, Java, Rust};

/// What a token says about the one after it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Token {
    Semicolon,
    /// A `}`, which may end a statement or a value.
    Brace,
    Value,
    /// A value has to follow.
    Operator,
    /// A keyword whose brackets a statement follows.
    Condition,
    Dot,
    /// It may be the end of a value or stand before one, as `++` does.
    Unclear,
}

/// What stands between two brackets.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Contents {
    File,
    Block,
    /// An expression or a list, up to this bracket.
    Other(u8),
}

/// How the first line of a block starts. Only a line that starts alike can start one of its statements.
#[derive(Clone, Copy, PartialEq)]
struct LineStart {
    indentation: usize,
    /// Whether it is a label of a `switch`, whose statements go only as a whole clause.
    is_label: bool,
}

impl Scanner<'_> {
    pub(super) fn file_with_braces(&mut self) -> Option<()> {
        if self.rest().starts_with(b"#!/") {
            self.skip_line();
        }
        self.group(Contents::File)
    }

    /// Skips code up to and including the bracket that closes it.
    pub(super) fn group(&mut self, contents: Contents) -> Option<()> {
        let of_block = Current { start: self.at, is_first: true };
        let (end, mut statement, mut first) = match contents {
            Contents::File => (None, Current::OF_FILE, Some(LineStart { indentation: 0, is_label: false })),
            Contents::Block => (Some(b'}'), of_block, None),
            Contents::Other(end) => (Some(end), of_block, None),
        };
        let mut previous = Token::Operator;
        loop {
            let line_start = self.skip_space()?;
            if self.peek() == end {
                if contents == Contents::File {
                    self.start_statement(&mut statement, self.bytes.len());
                } else if !statement.is_first {
                    self.end_block(statement, self.at);
                }
                self.at += 1;
                return Some(());
            }
            if !matches!(contents, Contents::Other(_)) && (line_start.is_some() || first.is_none()) {
                let word = self.peek_word();
                let indentation = line_start.map_or(usize::MAX, |start| self.at - start);
                let this = LineStart { indentation, is_label: matches!(word, b"case" | b"default") };
                if *first.get_or_insert(this) == this && self.is_between_statements(previous, word) {
                    self.start_statement(&mut statement, line_start?);
                }
            }
            previous = self.token(previous)?;
        }
    }

    /// Whether the `previous` token ends a statement, given that a new line starts with `word`.
    fn is_between_statements(&self, previous: Token, word: &[u8]) -> bool {
        let can_end =
            matches!(previous, Token::Semicolon | Token::Brace) || (self.language == Go && previous == Token::Value);
        let goes_on = match word {
            b"" => !matches!(self.peek(), Some(b'@' | b'#')),
            b"else" | b"catch" | b"finally" | b"while" | b"as" | b"in" | b"instanceof" | b"satisfies" | b"from"
            | b"extends" | b"implements" => true,
            _ => false,
        };
        can_end && !goes_on
    }

    /// Skips white space and comments. Returns the start of the line, if the next token is the first thing on it.
    pub(super) fn skip_space(&mut self) -> Option<Option<usize>> {
        let mut line_start = None;
        loop {
            match self.rest() {
                [b' ' | b'\t' | b'\r', ..] => _ = self.take_while(|byte| matches!(byte, b' ' | b'\t' | b'\r')),
                [b'\n', ..] => {
                    self.at += 1;
                    line_start = Some(self.at);
                }
                [b'/', b'/', ..] => self.skip_line(),
                [b'/', b'*', ..] => {
                    self.at += 2;
                    self.skip_block_comment()?;
                    line_start = None;
                }
                _ => return Some(line_start),
            }
        }
    }

    /// Skips the rest of a comment. Rust's may hold others.
    fn skip_block_comment(&mut self) -> Option<()> {
        if self.language != Rust {
            return self.skip_past(b"*/");
        }
        while !self.eat(b"*/") {
            if self.eat(b"/*") {
                self.nested(Self::skip_block_comment)?;
            } else {
                self.take()?;
            }
        }
        Some(())
    }

    /// Skips a token, or a pair of brackets with all in it.
    fn token(&mut self, previous: Token) -> Option<Token> {
        let word = self.take_while(is_word);
        if !word.is_empty() {
            return match self.language {
                Rust if matches!(word, b"r" | b"br" | b"cr") => self.skip_raw_string().map(|()| Token::Value),
                Go | Java | Rust => Some(Token::Value),
                _ => Some(Self::javascript_word(word, previous)),
            };
        }
        match (self.take()?, self.language) {
            (b';', _) => return Some(Token::Semicolon),
            (b'{', _) => return self.nested(|scanner| scanner.group(Contents::Block)).map(|()| Token::Brace),
            (opening @ (b'(' | b'['), _) => {
                self.nested(|scanner| scanner.group(Contents::Other(closing(opening))))?;
                return Some(if previous == Token::Condition { Token::Operator } else { Token::Value });
            }
            (b')' | b']' | b'}' | b'\\' | ..b' ' | 0x80.., _) | (b'`', Java | Rust) => None,
            (b'"', Java) if self.eat(b"\"\"") => self.skip_string(b"\"\"\"", Extent::AnyLines),
            (b'"', Rust) => self.skip_string(b"\"", Extent::AnyLines),
            (b'\'', Rust) if self.is_at_lifetime() => Some(()),
            (quote @ (b'"' | b'\''), _) => self.skip_string(&[quote], Extent::OneLine),
            (b'`', Go) => self.skip_past(b"`"),
            (_, Go | Java | Rust) => return Some(Token::Operator),
            (sign, _) => return self.javascript_token(sign, previous),
        }
        .map(|()| Token::Value)
    }

    /// Whether the `'` just taken starts one of Rust's lifetimes or labels, and no character.
    fn is_at_lifetime(&self) -> bool {
        matches!(self.rest(), [first, second, ..] if is_word(*first) && *second != b'\'')
    }

    /// Skips one of Rust's raw strings, if one follows its prefix.
    fn skip_raw_string(&mut self) -> Option<()> {
        let hashes = self.take_while(|byte| byte == b'#');
        if self.eat(b"\"") { self.skip_past(&[b"\"", hashes].concat()) } else { Some(()) }
    }
}
