//! The result of parsing a command's output or a report file.

use super::diagnostic::Diagnostic;

/// What the readers made of one output.
#[derive(Default)]
pub struct ParsedOutput {
    /// One for each line.
    pub roles: Vec<Role>,
    /// For each line, how many bytes a task runner has put before it.
    pub prefix_lengths: Vec<usize>,
    pub diagnostics: Vec<Diagnostic>,
    /// Signs that the tool did not report all that there is, each with its line if it has one.
    pub incomplete: Vec<(Incomplete, Option<usize>)>,
    /// Signs that it may not have, each with its line.
    pub hints: Vec<(EarlyExitHint, usize)>,
    /// The programs whose output was recognised.
    pub programs: Vec<&'static str>,
}

impl ParsedOutput {
    /// The result for a report that is broken, or that says that its run was. `cause` becomes a last diagnostic.
    pub fn of_bad_report(mut diagnostics: Vec<Diagnostic>, cause: &str) -> Self {
        diagnostics.push(Diagnostic::new([], cause));
        Self { diagnostics, incomplete: vec![(Incomplete::BadReport, None)], ..Self::default() }
    }
}

/// What a line of output is. An index is that of a diagnostic.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    /// No reader has taken it, so it may report a failure of its own.
    Unread,
    /// A banner, progress, a summary, or a sign that has been recorded.
    Known,
    /// A line of a diagnostic, in its tool's own grammar.
    Structured(usize),
    /// Free text within a diagnostic.
    FreeText(usize),
    /// Free text where the tool reports no failure, such as the title of a test that passed.
    Informational,
    /// What a test has logged.
    TestLog,
}

/// Why a tool's list of problems is not the whole list. Of several reasons, the first in this order is reported.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Incomplete {
    /// Only a part of the output was read.
    TooLarge,
    Crash,
    /// A file, a module or a setting that it needs could not be read.
    MissingInput,
    StoppedEarly,
    /// It found more problems than it lists.
    TruncatedList,
    /// The summary that it always ends with is missing.
    NoSummary,
    /// Its JSON or XML report is broken, or says that the run was.
    BadReport,
    /// One task among several has failed, and lists nothing.
    UnlistedTask,
}

/// A sign that the tool may have stopped early. Only the project's own files can confirm it.
#[derive(Clone, Debug, PartialEq)]
pub enum EarlyExitHint {
    /// A package manager ran this script, which may have commands after the one that failed.
    Script(String),
    /// Make gave up on a target at this line of this file.
    Recipe { file: String, line: usize, target: String },
    /// Cargo started nothing more once this package failed to compile.
    Package { name: String, in_library: bool },
    /// Cargo ran no further test binary, after this many tests.
    TestBinaries { tests: usize },
    /// golangci-lint lists only so many like issues, unless it is told otherwise. They quote this code.
    Capped { code: String },
}
