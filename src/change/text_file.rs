//! The text of one file, with what parsing it gives.

use std::sync::OnceLock;

use crate::syntax::{self, Outline, Tree};
use crate::text::Lines;

/// A text file that is parsed when it is first asked about, and then no more.
pub struct TextFile {
    path: String,
    lines: Lines,
    syntax_tree: OnceLock<Option<Tree>>,
    outline: OnceLock<Outline>,
}

impl TextFile {
    pub fn new(path: &str, text: String) -> Self {
        Self { path: path.into(), lines: Lines::new(text), syntax_tree: OnceLock::new(), outline: OnceLock::new() }
    }

    /// The file's text, by line.
    pub fn lines(&self) -> &Lines {
        &self.lines
    }

    /// The file's syntax tree. `None` if no grammar goes with its name.
    pub fn syntax_tree(&self) -> Option<&Tree> {
        self.syntax_tree.get_or_init(|| self.parse()).as_ref()
    }

    /// What the file defines, imports and uses. Empty if no grammar goes with its name.
    pub fn outline(&self) -> &Outline {
        self.outline.get_or_init(|| match self.syntax_tree.get() {
            Some(tree) => tree.as_ref().map(Outline::of_tree).unwrap_or_default(),
            // A syntax tree is many times the size of its text, so it is not kept for an outline alone.
            None => self.parse().as_ref().map(Outline::of_tree).unwrap_or_default(),
        })
    }

    /// Parses the text in the language of its file name.
    fn parse(&self) -> Option<Tree> {
        Tree::parse(self.lines.as_str(), syntax::language_of(&self.path)?).ok()
    }
}
