//! The tokens of JavaScript and TypeScript that depend on what stands before them, or that hold code.

use super::braces::{Contents, Token};
use super::scanner::{Scanner, is_word};
use crate::syntax::Language;

impl Scanner<'_> {
    /// What kind of token a name, a keyword or a number is.
    pub(super) fn javascript_word(word: &[u8], previous: Token) -> Token {
        match word {
            _ if previous == Token::Dot => Token::Value,
            b"if" | b"while" | b"for" | b"with" => Token::Condition,
            b"return" | b"typeof" | b"instanceof" | b"in" | b"new" | b"delete" | b"void" | b"throw" | b"case"
            | b"do" | b"else" | b"default" | b"yield" | b"await" => Token::Operator,
            b"of" => Token::Unclear,
            _ => Token::Value,
        }
    }

    /// Skips the rest of the token that starts with `sign`.
    pub(super) fn javascript_token(&mut self, sign: u8, previous: Token) -> Option<Token> {
        let starts_value = match previous {
            Token::Operator | Token::Semicolon => Some(true),
            Token::Value => Some(false),
            Token::Brace | Token::Condition | Token::Dot | Token::Unclear => None,
        };
        let may_be_tag =
            self.language != Language::TypeScript && self.peek().is_some_and(|next| is_word(next) || next == b'>');
        match sign {
            b'`' => self.skip_template().map(|()| Token::Value),
            b'/' if starts_value? => self.skip_regex().map(|()| Token::Value),
            b'<' if self.eat(b"!--") => None,
            b'<' if self.eat(b"<") => Some(Token::Operator),
            b'<' if may_be_tag && starts_value? => self.nested(Self::skip_element).map(|()| Token::Value),
            b'=' if self.eat(b">") => Some(Token::Operator),
            b'.' if !self.eat(b"..") => Some(Token::Dot),
            b'+' | b'-' if self.eat(&[sign]) => Some(Token::Unclear),
            b'!' if starts_value != Some(true) => Some(Token::Unclear),
            b'>' => Some(Token::Unclear),
            _ => Some(Token::Operator),
        }
    }

    /// Skips code up to and including a `}`.
    fn skip_inserted_code(&mut self) -> Option<()> {
        self.nested(|scanner| scanner.group(Contents::Other(b'}')))
    }

    /// Skips the rest of a template string.
    fn skip_template(&mut self) -> Option<()> {
        loop {
            match self.take()? {
                b'`' => return Some(()),
                b'\\' => self.skip_escaped(),
                b'$' if self.eat(b"{") => self.skip_inserted_code()?,
                _ => {}
            }
        }
    }

    /// Skips the rest of a regular expression.
    fn skip_regex(&mut self) -> Option<()> {
        let mut is_in_class = false;
        loop {
            match self.take()? {
                b'/' if !is_in_class => return Some(()),
                b'\\' if self.take()? != b'\n' => {}
                b'\\' | b'\n' => return None,
                b'[' => is_in_class = true,
                b']' => is_in_class = false,
                _ => {}
            }
        }
    }

    /// Skips the rest of a JSX element. Type parameters that look like a tag lack the closing one, and end the scan.
    fn skip_element(&mut self) -> Option<()> {
        let name = self.take_while(is_in_tag_name);
        if !self.skip_attributes()? {
            return Some(());
        }
        loop {
            match self.take()? {
                b'{' => self.skip_inserted_code()?,
                b'<' if self.eat(b"/") => {
                    return (self.take_while(is_in_tag_name) == name && self.eat(b">")).then_some(());
                }
                b'<' => self.nested(Self::skip_element)?,
                b'>' | b'}' => return None,
                _ => {}
            }
        }
    }

    /// Skips to the end of an opening tag. Returns whether children follow.
    fn skip_attributes(&mut self) -> Option<bool> {
        loop {
            self.skip_space()?;
            match self.take()? {
                b'>' => return Some(true),
                b'/' => return self.eat(b">").then_some(false),
                b'{' => self.skip_inserted_code()?,
                quote @ (b'"' | b'\'') => self.skip_past(&[quote])?,
                byte if byte == b'=' || is_in_tag_name(byte) => {}
                _ => return None,
            }
        }
    }
}

fn is_in_tag_name(byte: u8) -> bool {
    is_word(byte) || matches!(byte, b'.' | b':' | b'-')
}
