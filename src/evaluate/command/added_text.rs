//! The text that the change adds, which a tool may quote.

use std::cell::OnceCell;
use std::collections::HashSet;

use aho_corasick::AhoCorasick;

use crate::change::{Change, Content};

/// Tells whether a text comes from the lines that the change adds. Those are read on first use.
pub(super) struct AddedText<'a> {
    change: &'a Change<'a>,
    max_file_size: usize,
    texts: OnceCell<Texts>,
}

/// The added lines, and the string literals in them.
#[derive(Default)]
struct Texts {
    lines: HashSet<String>,
    literals: HashSet<String>,
    /// Finds the longer pieces of the literals. It is built on first use.
    parts: OnceCell<Option<AhoCorasick>>,
}

impl<'a> AddedText<'a> {
    pub fn new(change: &'a Change<'a>, max_file_size: usize) -> Self {
        Self { change, max_file_size, texts: OnceCell::new() }
    }

    /// Gathers the added lines of every text file but shell scripts.
    fn texts(&self) -> &Texts {
        self.texts.get_or_init(|| {
            let mut texts = Texts::default();
            for file in self.change.files.iter().filter(|file| !file.path.ends_with(".sh")) {
                // A file that cannot be read explains nothing.
                let Ok(Content::Text(text)) = self.change.content(file, self.max_file_size) else { continue };
                for line in text.added_lines().map(|line| text.new.line(line).trim()) {
                    let quoted = ['"', '\'', '`'].into_iter().flat_map(|quote| line.split(quote).skip(1).step_by(2));
                    texts.literals.extend(quoted.map(|literal| literal.trim().to_owned()));
                    texts.lines.insert(line.into());
                }
            }
            texts
        })
    }

    /// Whether a line of output has text that stands between quotes in the added code, as a new test's title does.
    pub fn has_literal(&self, line: &str) -> bool {
        /// A shorter one has to be the whole line.
        const SHORTEST_PART: usize = 8;
        let Texts { literals, parts, .. } = self.texts();
        let parts = parts.get_or_init(|| {
            // The text around a placeholder is printed as it stands.
            let pieces = literals.iter().flat_map(|literal| literal.split(['%', '{', '}', '$', '\\'])).map(str::trim);
            AhoCorasick::new(pieces.filter(|piece| piece.len() >= SHORTEST_PART && piece.contains(' '))).ok()
        });
        literals.contains(line) || parts.as_ref().is_some_and(|parts| parts.is_match(line))
    }

    /// Whether an added line has this code in it.
    pub fn contains(&self, code: &str) -> bool {
        self.texts().lines.iter().any(|line| line.contains(code))
    }
}
