//! The user's side of a session, which grows with each tool result.

use super::diff_chunk::Numbering;

/// What the model has been shown after the preamble. It is sent as one message, and is part of the cache key.
///
/// The key has it without line numbers, so that code which only moves is not asked about again.
#[derive(Clone, Default)]
pub struct Conversation {
    /// The code that it opens with, if its cached replies are to move with that code's lines.
    pub(super) code: Option<MovableCode>,
    /// All that follows, as the model sees it.
    shown: String,
    /// The same, as the cache key has it.
    pub(super) keyed: String,
    pub(super) has_used_tools: bool,
}

/// Code with line numbers.
#[derive(Clone)]
pub(super) struct MovableCode {
    shown: String,
    /// Without the numbers.
    pub keyed: String,
    pub first_line: u32,
}

impl Conversation {
    /// Opens with `text`. A cached reply is used only for the very same text.
    pub fn new(text: String) -> Self {
        Self { shown: text.clone(), keyed: text, ..Self::default() }
    }

    /// Opens with code that starts at `first_line`. A cached reply is also used once that code has moved, and its line
    /// numbers then move with it.
    pub fn about_code(first_line: u32, render: impl Fn(Numbering) -> String) -> Self {
        let code = MovableCode { shown: render(Numbering::Real), keyed: render(Numbering::Zeroed), first_line };
        Self { code: Some(code), ..Self::default() }
    }

    /// Appends text that has line numbers, such as a follow-up question.
    pub fn push_numbered(&mut self, render: impl Fn(Numbering) -> String) {
        self.shown.push_str(&render(Numbering::Real));
        self.keyed.push_str(&render(Numbering::Zeroed));
    }

    /// Whether the model has asked for anything beyond what it was shown at first.
    pub fn has_used_tools(&self) -> bool {
        self.has_used_tools
    }

    /// Appends `text` unless it is there already, and returns whether it was new.
    pub(super) fn push_once(&mut self, text: &str) -> bool {
        let is_new = !self.keyed.contains(text);
        if is_new {
            self.shown.push_str(text);
            self.keyed.push_str(text);
        }
        is_new
    }

    /// All of it, as the model sees it.
    pub(super) fn text(&self) -> String {
        let code = self.code.as_ref().map_or("", |code| &code.shown);
        [code, &self.shown].concat()
    }
}
