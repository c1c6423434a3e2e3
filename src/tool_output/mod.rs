//! Reads what linters, compilers and test runners print, and says what each line of it is.
//!
//! Every line starts as [`Role::Unread`]. A reader takes only the lines that its tool's grammar accounts for, so
//! whatever else was printed is still there to be held against the change.

mod diagnostic;
pub mod figures;
mod formats;
mod page;
mod prefixes;
pub mod wording;

pub use diagnostic::{Diagnostic, Mention};
pub use formats::Custom;
#[cfg(fuzzing)]
pub use formats::READERS;
pub use page::Page;

/// What the readers made of one output.
#[derive(Default)]
pub struct Reading {
    /// One for each line.
    pub roles: Vec<Role>,
    /// The bytes of each line that a task runner has put before it.
    pub prefixes: Vec<usize>,
    pub diagnostics: Vec<Diagnostic>,
    /// Signs that the tool did not report all that there is, each with its line if it has one.
    pub stops: Vec<(Stop, Option<usize>)>,
    pub doubts: Vec<(Doubt, usize)>,
    /// The programs whose output was recognised.
    pub programs: Vec<&'static str>,
}

/// What a line of output is. An index is that of a diagnostic.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Unread,
    /// A banner, progress, a summary, or a sign that has been recorded.
    Known,
    /// A line of a diagnostic, in its tool's own grammar.
    Part(usize),
    /// Free text within a diagnostic.
    Body(usize),
    /// Free text where the tool reports no failure, such as the title of a test that passed.
    Aside,
    /// What a test has logged.
    Log,
}

/// Why a tool's list of problems is not the whole list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stop {
    /// Only a part of the output was read.
    TooLarge,
    Crash,
    MissingInput,
    Early,
    CutList,
    NoSummary,
    BadReport,
    /// One task among several has failed, and lists nothing.
    UnlistedTask,
}

/// A sign that the tool may have stopped early. Only the project can tell.
#[derive(Clone, Debug, PartialEq)]
pub enum Doubt {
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

/// The lines of stderr follow those of stdout. `custom` are a check's own formats.
pub fn read(lines: &[&str], stderr_from: usize, custom: &[Custom]) -> Reading {
    read_with(lines, stderr_from, |page| {
        custom.iter().for_each(|format| format.read(page));
        formats::READERS.iter().for_each(|(_, read)| read(page));
    })
}

pub fn read_with(lines: &[&str], stderr_from: usize, read: impl Fn(&mut Page<'_, '_>)) -> Reading {
    let mut reading =
        Reading { roles: vec![Role::Unread; lines.len()], prefixes: vec![0; lines.len()], ..Reading::default() };
    for lane in prefixes::lanes(lines, stderr_from, &mut reading.prefixes) {
        read(&mut Page::new(lane, &mut reading));
    }
    reading
}

/// Reads a file that a tool has written. The error says why it is no report.
pub fn read_report(text: &str) -> Result<Reading, String> {
    formats::report(text)
}
