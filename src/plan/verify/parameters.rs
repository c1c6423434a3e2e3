//! Reads the parameters of a definition and the arguments of a call, from their text.

use crate::symbols::{IndexedFile, words};
use crate::syntax::{Definition, Family};
use crate::text::{collapse_whitespace, static_regex};

/// The bytes in which a list's end is sought.
const MAX_LENGTH: usize = 4000;

/// What stands between a pair of round brackets.
pub(super) struct Arguments<'a> {
    /// Its parts between the commas.
    pub parts: Vec<&'a str>,
    /// The text after the closing bracket.
    pub after: &'a str,
}

impl<'a> Arguments<'a> {
    /// The list that a text starts with, after any type arguments. `None` if it starts with none, or that never ends.
    pub fn at_start_of(text: &'a str) -> Option<Self> {
        static_regex!(OPENING, r"^(?:(?:::)?<[^()\n]*>|\[[^()\n]*\])?\s?\(");
        let list = &text[OPENING.find(text)?.end()..];
        let mut parts = Vec::new();
        let (mut start, mut depth, mut angles) = (0, 0_usize, 0_usize);
        let mut quote = None;
        let mut previous = ' ';
        for (offset, character) in list.char_indices().take_while(|(offset, _)| *offset < MAX_LENGTH) {
            match character {
                _ if quote.is_some() => quote = quote.filter(|open| *open != character || previous == '\\'),
                // Not a lifetime.
                '"' | '`' | '\'' if character != '\'' || !"&<".contains(previous) => quote = Some(character),
                '(' | '[' | '{' => depth += 1,
                '<' if previous.is_alphanumeric() => angles += 1,
                '>' if !"-=".contains(previous) => angles = angles.saturating_sub(1),
                ',' | ')' if depth == 0 && (angles == 0 || character == ')') => {
                    parts.extend(Some(list[start..offset].trim()).filter(|part| !part.is_empty()));
                    start = offset + 1;
                    if character == ')' {
                        return Some(Self { parts, after: &list[start..] });
                    }
                }
                ')' | ']' | '}' => depth = depth.saturating_sub(1),
                _ => {}
            }
            previous = character;
        }
        None
    }

    /// The parameters of a function, without its receiver.
    pub fn of_definition(file: &'a IndexedFile, definition: &Definition) -> Option<Self> {
        static_regex!(ASSIGNED, r"^\s*=\s*(?:async\s*)?(?:function\s*)?");
        let text = file.text().get(definition.name_start + definition.name.len()..definition.span.end)?;
        let text = &text[ASSIGNED.find(text).map_or(0, |found| found.end())..];
        let has_no_brackets = file.family == Some(Family::Ruby) && text.starts_with(['\n', '\r', ';']);
        let bare = || has_no_brackets.then_some(Self { parts: Vec::new(), after: "" });
        Self::at_start_of(text).or_else(bare).map(Self::without_receiver)
    }

    /// The list without `self` and the like, and without Python's marks for how arguments are passed.
    pub fn without_receiver(mut self) -> Self {
        static_regex!(RECEIVER, r"^(?:(?:&(?:'\w+ )?)?(?:mut )?self\b.*|cls|this[ :].*|[*/])$");
        self.parts.retain(|part| !RECEIVER.is_match(part));
        self
    }

    /// The position of the parameter with this name.
    pub fn position_of(&self, name: &str) -> Option<usize> {
        self.parts
            .iter()
            .position(|part| words(part).any(|word| word.trim_start_matches('_') == name.trim_start_matches('_')))
    }

    /// How many of the parameters a call has to give.
    pub fn required(&self) -> usize {
        static_regex!(OPTIONAL, r"[^=!<>]=[^=>]|\?:|^[*&]{1,2}\w+(?:$|:)|\.\.\.|^(?:params|vararg) ");
        self.parts.iter().filter(|part| !OPTIONAL.is_match(part)).count()
    }

    /// Whether one of its parts stands for any number of others.
    pub fn has_spread(&self) -> bool {
        self.parts.iter().any(|part| {
            part.starts_with('*')
                || part.contains("...")
                || part.contains('…')
                || part.starts_with("params ")
                || part.starts_with("vararg ")
        })
    }

    /// The list on one line, with its brackets.
    pub fn written(&self) -> String {
        collapse_whitespace(&format!("({})", self.parts.join(", ")))
    }
}
