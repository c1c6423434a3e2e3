//! Reads what linters, compilers and test runners print, and says what each line of it is.
//!
//! Every line starts as [`Role::Unread`]. A reader takes only the lines that its tool's grammar accounts for, so
//! whatever else was printed is still there to be held against the change.
//!
//! `formats/` has a reader for each tool's text, and says how to add one. `reports/` reads JSON and XML.

mod diagnostic;
pub mod figures;
mod formats;
mod parsed;
mod reports;
mod task_output;
mod task_prefixes;
pub mod wording;

pub use diagnostic::{Diagnostic, Location, PrintedEdit};
pub use formats::CustomFormat;
#[cfg(fuzzing)]
pub use formats::READERS;
pub use parsed::{EarlyExitHint, Incomplete, ParsedOutput, Role};
pub use reports::read_report;
pub use task_output::TaskOutput;

/// Parses a command's output with the check's `custom` formats, and then with every built-in reader.
/// `lines` holds stdout and then stderr, which starts at the index `stderr_from`.
pub fn read(lines: &[&str], stderr_from: usize, custom: &[CustomFormat]) -> ParsedOutput {
    read_with(lines, stderr_from, |output| {
        for format in custom {
            format.read(output);
        }
        for (_, read) in formats::READERS {
            read(output);
        }
    })
}

/// Splits the lines by the task that printed them, and calls `read` on each task's.
pub fn read_with(lines: &[&str], stderr_from: usize, read: impl Fn(&mut TaskOutput<'_, '_>)) -> ParsedOutput {
    let mut parsed = ParsedOutput {
        roles: vec![Role::Unread; lines.len()],
        prefix_lengths: vec![0; lines.len()],
        ..ParsedOutput::default()
    };
    for task in task_prefixes::split_by_task(lines, stderr_from, &mut parsed.prefix_lengths) {
        read(&mut TaskOutput::new(task, &mut parsed));
    }
    parsed
}
