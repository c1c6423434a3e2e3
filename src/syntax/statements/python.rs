//! Scans Python, whose blocks go by indentation.

use super::scanner::{Current, Extent, Scanner, closing, is_word};

/// The statements of one indentation.
struct Block<'a> {
    indentation: &'a [u8],
    statement: Current,
}

/// What a logical line ends in.
#[derive(Clone, Copy, PartialEq)]
enum Ending {
    Complete,
    Colon,
    /// The grammar would take the next line for the rest of it.
    Open,
}

impl Scanner<'_> {
    pub(super) fn python_file(&mut self) -> Option<()> {
        let mut blocks = vec![Block { indentation: b"", statement: Current::OF_FILE }];
        let (mut ending, mut is_decorated) = (Ending::Complete, false);
        while let Some(line_start) = self.skip_to_code() {
            let indentation = &self.bytes[line_start..self.at];
            if ending == Ending::Colon {
                indentation.strip_prefix(blocks.last()?.indentation).filter(|deeper| !deeper.is_empty())?;
                blocks.push(Block { indentation, statement: Current { start: line_start, is_first: true } });
            } else {
                while blocks.last()?.indentation.len() > indentation.len() {
                    self.end_block(blocks.pop()?.statement, line_start);
                }
                let block = blocks.last_mut().filter(|block| block.indentation == indentation)?;
                if !is_decorated && !matches!(self.peek_word(), b"else" | b"elif" | b"except" | b"finally") {
                    self.start_statement(&mut block.statement, line_start);
                }
            }
            is_decorated = self.peek() == Some(b'@');
            ending = self.python_code(b'\n').filter(|ending| *ending != Ending::Open)?;
        }
        for block in blocks.drain(1..).rev() {
            self.end_block(block.statement, self.bytes.len());
        }
        self.start_statement(&mut blocks[0].statement, self.bytes.len());
        (ending == Ending::Complete).then_some(())
    }

    /// Skips blank lines, comments and indentation. Returns where the line with code starts, if there is one.
    fn skip_to_code(&mut self) -> Option<usize> {
        loop {
            let line_start = self.at;
            self.take_while(|byte| byte == b' ' || byte == b'\t');
            if !matches!(self.peek()?, b'#' | b'\r' | b'\n') {
                return Some(line_start);
            }
            self.skip_line();
            self.at += 1;
        }
    }

    /// Skips code up to and including `end`, which is a closing bracket or the end of a logical line.
    fn python_code(&mut self, end: u8) -> Option<Ending> {
        let mut ending = Ending::Open;
        loop {
            match self.peek() {
                None => return (end == b'\n').then_some(ending),
                Some(byte) if byte == end => {
                    self.at += 1;
                    return Some(ending);
                }
                Some(b' ' | b'\t' | b'\r' | b'\n') => self.at += 1,
                Some(b'#') => self.skip_line(),
                Some(_) => ending = self.python_token()?,
            }
        }
    }

    /// Skips a token, or a pair of brackets with all in it. Returns what a line that ends there ends in.
    fn python_token(&mut self) -> Option<Ending> {
        let word = self.take_while(is_word);
        if matches!(self.peek(), Some(b'"' | b'\'')) {
            let is_template = word.len() <= 2 && word != b"if" && word.iter().any(|letter| b"fFtT".contains(letter));
            return self.python_string(is_template).map(|()| Ending::Complete);
        }
        if !word.is_empty() {
            return Some(if wants_more(word) { Ending::Open } else { Ending::Complete });
        }
        let is_after = |scanner: &Self, text: &[u8]| scanner.bytes[..scanner.at].ends_with(text);
        Some(match self.take()? {
            opening @ (b'(' | b'[' | b'{') => {
                self.nested(|scanner| scanner.python_code(closing(opening)).map(drop))?;
                Ending::Complete
            }
            b'\\' if self.eat(b"\n") || self.eat(b"\r\n") => Ending::Open,
            b')' | b']' | b'}' | b'\\' | b'`' | ..b' ' => return None,
            b':' => Ending::Colon,
            b',' | b';' | 0x80.. => Ending::Complete,
            b'*' if is_after(self, b"import *") => Ending::Complete,
            b'.' if is_after(self, b"...") || self.bytes[..self.at - 1].last().is_some_and(u8::is_ascii_digit) => {
                Ending::Complete
            }
            _ => Ending::Open,
        })
    }

    /// Skips a string from its opening quote. A template has code between braces.
    fn python_string(&mut self, is_template: bool) -> Option<()> {
        let triple = [self.peek()?; 3];
        let (quote, extent) = if self.rest().starts_with(&triple) {
            (&triple[..], Extent::AnyLines)
        } else {
            (&triple[..1], Extent::OneLine)
        };
        self.at += quote.len();
        if !is_template {
            return self.skip_string(quote, extent);
        }
        while !self.eat(quote) {
            match self.take()? {
                b'\\' if self.peek() != Some(b'{') => self.skip_escaped(),
                b'{' if !self.eat(b"{") => self.nested(Self::replacement_field)?,
                b'\n' if extent == Extent::OneLine => return None,
                _ => {}
            }
        }
        Some(())
    }

    /// Skips the rest of a template's `{value:format}`.
    fn replacement_field(&mut self) -> Option<()> {
        while !matches!(self.peek()?, b':' | b'}') {
            match self.peek()? {
                b'#' => return None,
                b' ' | b'\t' | b'\r' | b'\n' => self.at += 1,
                _ => _ = self.python_token()?,
            }
        }
        loop {
            match self.take()? {
                b'}' => return Some(()),
                b'{' => self.nested(Self::replacement_field)?,
                b'\n' => return None,
                _ => {}
            }
        }
    }
}

/// Whether no statement can end in this word.
fn wants_more(word: &[u8]) -> bool {
    matches!(
        word,
        b"and"
            | b"or"
            | b"not"
            | b"in"
            | b"is"
            | b"if"
            | b"elif"
            | b"else"
            | b"for"
            | b"while"
            | b"with"
            | b"as"
            | b"from"
            | b"import"
            | b"def"
            | b"class"
            | b"lambda"
            | b"del"
            | b"assert"
            | b"await"
            | b"async"
            | b"global"
            | b"nonlocal"
    )
}
