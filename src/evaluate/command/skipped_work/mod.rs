//! Tells from the project's own files whether a tool that stops at its first failure has left work undone.
//!
//! Otherwise an old failure, which does not count, could keep a new one from ever being found.

mod cargo;
mod make;
mod package_script;
mod script;
mod tools;

use super::added_text::AddedText;
use super::checkout::Checkout;
use super::failure::Failure;
use super::invoked_script::invoked_script;
use crate::change::Change;
use crate::tool_output::EarlyExitHint;

/// The remedy for commands that another program runs one after another.
const ONE_BY_ONE: &str = "list the commands in the check, where each runs by itself";

/// Work that a failed command has left undone.
pub(super) struct SkippedWork {
    /// What was left undone and how to have it done, in words that follow the command's name.
    pub reason: String,
    /// The line of output that shows it, if one does.
    pub line: Option<usize>,
}

/// Looks for skipped work behind one failure. Each method that returns a text returns a [`SkippedWork::reason`].
pub(super) struct SkippedWorkFinder<'a> {
    pub failure: &'a Failure,
    pub checkout: &'a Checkout<'a>,
    pub change: &'a Change<'a>,
    pub added: &'a AddedText<'a>,
}

impl SkippedWorkFinder<'_> {
    /// The first work that the command has skipped, by the hints in its output or else by what it runs.
    pub fn find(&self) -> Option<SkippedWork> {
        for (hint, line) in self.failure.hints.iter().take(100) {
            if let Some(reason) = self.confirm(hint) {
                return Some(SkippedWork { reason, line: Some(*line) });
            }
        }
        let reason = self
            .in_known_tool()
            .or_else(|| self.in_package_script())
            .or_else(|| self.in_invoked_script())
            .or_else(|| self.in_head_or_tail())?;
        Some(SkippedWork { reason, line: None })
    }

    /// Checks a reader's hint against the project.
    fn confirm(&self, hint: &EarlyExitHint) -> Option<String> {
        match hint {
            EarlyExitHint::Script(script) => self.in_chain(script),
            EarlyExitHint::Recipe { file, line, target } => self.in_makefile(file, *line, target),
            EarlyExitHint::Package { name, in_library } => self.uncompiled_file(name, *in_library),
            EarlyExitHint::TestBinaries { tests } => self
                .has_more_tests(*tests)
                .then(|| "ran no more test binaries after one failed; add `--no-fail-fast`".into()),
            EarlyExitHint::Capped { code } => self.capped_issues(code),
        }
    }

    /// The text of the command that failed.
    fn command(&self) -> &str {
        &self.failure.command.text
    }

    /// The folder that it ran in, from the root.
    fn folder(&self) -> &str {
        &self.failure.command.folder
    }

    /// The text of a file in that folder. Empty where there is none.
    fn read(&self, name: &str) -> String {
        self.checkout.read(&format!("{}{name}", self.folder())).unwrap_or_default()
    }

    /// The script or makefile that the command runs.
    fn invoked_script(&self) -> Option<String> {
        invoked_script(self.checkout, self.folder(), self.command())
    }

    /// Whether the command has one of these words.
    fn has_word(&self, words: &[&str]) -> bool {
        self.command().split_whitespace().any(|word| words.contains(&word))
    }

    /// Whether a line of its output has this text in it.
    fn printed(&self, text: &str) -> bool {
        self.failure.output.lines.iter().any(|line| line.contains(text))
    }
}
