//! Decides whether prose requires a command to be run. A command that is only mentioned never is.

mod caveats;
mod detect;
mod intro;
mod qualifiers;
mod rules;
mod script;
mod unquoted;
pub(super) mod wording;

pub(super) use intro::Intro;
pub(super) use qualifiers::Qualifier;

use crate::markdown::Inline;
use crate::text;
use wording::{is_illustration, is_remedy};

/// How surely prose asks for a command to be run.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Certainty {
    /// "`make` must pass."
    Required,
    /// "Run `make`.", which may as well be advice.
    Imperative,
    /// It speaks of running or passing, in words that leave the meaning open.
    Ambiguous,
}

/// A paragraph of prose, prepared for matching: each code span stands in its sentence as its number in ticks.
pub(super) struct Paragraph<'a> {
    /// In lower case, without their full stops.
    sentences: Vec<String>,
    /// The text of each code span, by its number.
    codes: Vec<&'a str>,
}

impl<'a> Paragraph<'a> {
    /// Splits a paragraph into sentences.
    pub fn new(inlines: &'a [Inline]) -> Self {
        let mut prose = String::new();
        let mut codes = Vec::new();
        for inline in inlines {
            match inline {
                Inline::Text(text) => prose.push_str(&text.to_lowercase().replace('`', "").replace('’', "'")),
                Inline::Code(code) if code == "0" => prose.push('0'),
                Inline::Code(code) => {
                    prose.push_str(&format!("`{}`", codes.len()));
                    codes.push(code.strip_prefix("$ ").unwrap_or(code));
                }
            }
        }
        let prose = text::collapse_whitespace(&prose)
            .replace("e.g. ", "e.g, ")
            .replace("; so must ", " and so must ")
            .replace("; ", ". ")
            .replace("! ", ". ");
        let is_ornament = |sign: char| !sign.is_alphanumeric() && !"`❌✗✘🚫".contains(sign);
        let bare = |sentence: &str| sentence.trim_start_matches(is_ornament).trim_end_matches(['.', '!']).to_owned();
        let sentences = prose.split(". ").map(|sentence| script::with_folder_last(bare(sentence), &codes)).collect();
        Self { sentences, codes }
    }

    /// Whether it is a single sentence.
    pub fn is_one_sentence(&self) -> bool {
        self.sentences.len() == 1
    }

    /// Its one code span, if it has no words beside that.
    pub fn lone_code(&self) -> Option<&'a str> {
        (self.sentences == ["`0`"]).then(|| self.codes[0])
    }

    /// Whether it tells how to fix or look into a failure.
    pub fn is_advice(&self) -> bool {
        self.sentences.iter().any(|sentence| is_remedy(sentence))
    }

    /// Whether it ends by saying that an illustration follows.
    pub fn illustrates(&self) -> bool {
        self.sentences.last().is_some_and(|last| is_illustration(last))
    }

    /// The text of its code spans.
    pub fn codes(&self) -> &[&'a str] {
        &self.codes
    }

    /// The numbers of the code spans in a part of a sentence.
    fn spans(&self, words: &str) -> Vec<usize> {
        words.split('`').skip(1).step_by(2).filter_map(|number| number.parse().ok()).collect()
    }
}
