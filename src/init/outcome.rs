//! What `tiercel init` has done, for its report.

use crate::checks::Format;

/// What was done with one file.
#[derive(Clone, Copy, PartialEq)]
pub enum FileAction {
    Wrote,
    /// It existed, and was left as it was.
    Kept,
    /// It existed, and got what it lacked.
    AddedTo,
}

/// How git was made to see a file that it ignored.
#[derive(Clone, Copy, PartialEq)]
pub enum UnignoreMethod {
    /// By an exception in `.gitignore`.
    Gitignore,
    /// By adding it to the index.
    Index,
}

/// The outcome of `tiercel init`.
pub struct InitOutcome {
    pub files: Vec<(&'static str, FileAction)>,
    /// Each file that git ignored, with the rule that did it.
    pub unignored: Vec<(&'static str, String, UnignoreMethod)>,
    /// Whether a workflow that was kept would run the tools' checks where there are no tools.
    pub lacks_native: bool,
    /// The names of the tools that got a check.
    pub tools: Vec<&'static str>,
    /// Other tools' rule formats that the repository has files in, and could turn on.
    pub importable_formats: Vec<&'static Format>,
    /// Whether the workflows still lack the Action's address.
    pub has_placeholder: bool,
}
