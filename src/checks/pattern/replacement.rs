//! The fix of a regular expression.

use std::ops::Range;

use regex::{Captures, Regex};

use crate::syntax::edit::{self, Edit, EditBuilder};
use crate::syntax::{self, Language};
use crate::text;

/// A parsed `### Fix` fence, ready to be filled in with the groups of a match.
#[derive(Clone)]
pub struct Replacement {
    parts: Vec<Part>,
    /// How many spaces make one level of its indentation. `None` where it indents its later lines in full.
    step: Option<usize>,
    /// The language that its fence names.
    language: Option<Language>,
}

/// A piece of a replacement.
#[derive(Clone)]
enum Part {
    Text(String),
    Group(usize),
    /// A line break, with the number of spaces that start the next line. `None` where that line is blank.
    LineBreak(Option<usize>),
}

impl Replacement {
    /// Parses `fix` for the matches of `regex`. The error is a reference to a group that `regex` does not have.
    pub(super) fn new(fix: &str, regex: &Regex, language: Option<Language>) -> Result<Self, String> {
        let starts_at_margin = |line: &str| !line.is_empty() && !line.starts_with([' ', '\t']);
        let is_relative =
            fix.lines().skip(1).any(starts_at_margin) || fix.lines().next().is_some_and(|first| first.ends_with(':'));
        Ok(Self { parts: parse_parts(fix, regex)?, step: is_relative.then(|| edit::indentation_step(fix)), language })
    }

    /// Whether the file at `path` may hold code in its language.
    pub fn suits(&self, path: &str) -> bool {
        self.language.is_none_or(|language| syntax::may_hold(path, language))
    }

    /// The edit for the match at `span` of `source`.
    pub fn edit(&self, source: &str, span: Range<usize>, captures: &Captures<'_>) -> Edit {
        let offset = span.start - captures.get_match().start();
        // A match that takes in its line's indentation, or several lines, leaves indenting to its groups.
        let matched = &source[span.clone()];
        let keeps_own_indentation = matched.starts_with([' ', '\t']) || matched.contains('\n');
        let step = if keeps_own_indentation { None } else { self.step };
        let mut builder = EditBuilder::new(source, span.clone());
        for (index, part) in self.parts.iter().enumerate() {
            match part {
                Part::Text(text) => builder.write(text),
                Part::Group(group) => {
                    if let Some(found) = captures.get(*group) {
                        builder.copy(offset + found.start()..offset + found.end());
                    }
                }
                Part::LineBreak(spaces) => {
                    builder.break_line();
                    let ends_file_line = self.is_last(index) && source[span.end..].starts_with(['\r', '\n']);
                    let spaces = if ends_file_line { None } else { *spaces };
                    let indentation = match (spaces, step) {
                        (Some(spaces), Some(step)) => {
                            edit::indented_like(source, edit::indentation_at(source, span.start), spaces, step)
                        }
                        (spaces, _) => " ".repeat(spaces.unwrap_or_default()),
                    };
                    builder.write(&indentation);
                }
            }
        }
        builder.finish()
    }

    /// Whether nothing is written after the part of this index.
    fn is_last(&self, index: usize) -> bool {
        matches!(&self.parts[index + 1..], [Part::Text(rest)] if rest.is_empty())
    }
}

/// Splits `fix` into text, line breaks and references to the groups of `regex`. The error is an unknown reference.
fn parse_parts(fix: &str, regex: &Regex) -> Result<Vec<Part>, String> {
    text::static_regex!(PIECE, r"(?-u)\r?\n *|\\\\|\$\$|\$&|\$\{(\w+)\}|\$<(\w+)>|\\g<(\w+)>|\$(\w+)|\\([1-9])");
    text::static_regex!(DOLLAR_REFERENCE, r"\$\{?[0-9]");
    let mut parts = Vec::new();
    let mut done = 0;
    for found in PIECE.captures_iter(fix) {
        let piece = found.get_match();
        let written = piece.as_str();
        let mut end = piece.end();
        let part = if let Some((_, spaces)) = written.split_once('\n') {
            let is_blank = fix[end..].starts_with(['\r', '\n']);
            Part::LineBreak((!is_blank).then_some(spaces.len()))
        } else if written == "$$" {
            Part::Text("$".into())
        } else if written == "$&" {
            Part::Group(0)
        } else if let Some(name) = found.get(1).or(found.get(2)).or(found.get(3)) {
            Part::Group(group_named(regex, name.as_str()).ok_or(written)?)
        } else if let Some(word) = found.get(4) {
            match group_starting(regex, word.as_str()) {
                Some((group, length)) => {
                    end = word.start() + length;
                    Part::Group(group)
                }
                // The code's own variable, which the expression spells too.
                None if regex.as_str().contains(&format!(r"\{written}")) => continue,
                None => return Err(written.into()),
            }
        } else {
            // `\1` is sed's spelling, unless the fix shows that its author knows this one.
            match found.get(5).and_then(|number| group_named(regex, number.as_str())) {
                Some(group) if !DOLLAR_REFERENCE.is_match(fix) => Part::Group(group),
                _ => continue,
            }
        };
        parts.extend([Part::Text(fix[done..piece.start()].into()), part]);
        done = end;
    }
    parts.push(Part::Text(fix[done..].into()));
    Ok(parts)
}

/// The index of the group that has this name or number.
fn group_named(regex: &Regex, name: &str) -> Option<usize> {
    match name.parse() {
        Ok(number) => (number < regex.captures_len()).then_some(number),
        Err(_) => regex.capture_names().position(|known| known == Some(name)),
    }
}

/// The group that `word` starts with, and its name's length. In `$1Async` and `$nameAsync` a new word plainly follows.
fn group_starting(regex: &Regex, word: &str) -> Option<(usize, usize)> {
    let digits = word.bytes().take_while(u8::is_ascii_digit).count();
    let starts_a_word = |length: &usize| match word[*length..].chars().next() {
        None => true,
        Some(_) if digits > 0 => *length == digits,
        Some(next) => next == '_' || (next.is_ascii_uppercase() && word[..*length].ends_with(char::is_lowercase)),
    };
    (1..=word.len()).rev().filter(starts_a_word).find_map(|length| Some((group_named(regex, &word[..length])?, length)))
}
