//! A reader for each tool's text output.
//!
//! To add one, write `NAME.rs` with a [`Reader`] called `read`, declare the module here, and give it its place in
//! [`READERS`]. Start from `mypy.rs` for a problem on each line, or from `stylish.rs` for rows under a path. What a
//! reader may call is in `../task_output.rs` and `../diagnostic.rs`. No macro declares the modules, since rustfmt would
//! skip them.

mod biome;
mod cargo_test;
mod custom;
mod diff;
mod gnu;
mod go_test;
mod golangci;
mod gradle;
mod jest;
mod maven;
mod msvc;
mod mypy;
mod prettier;
mod printed_report;
mod pytest;
mod rspec;
mod runners;
mod rustc;
mod shellcheck;
mod stylish;
mod task_failed;
mod vitest;
mod workflow_commands;

pub use custom::CustomFormat;

use super::TaskOutput;

/// Finds one tool's diagnostics in the output of a failed command.
///
/// Every reader is called on every output, whichever tool printed it, and once for each task of a task runner. It:
///
/// 1. Returns at once unless it sees a sign of its tool ([`TaskOutput::contains`]).
/// 2. Records each problem ([`TaskOutput::add_diagnostic`]), with the lines that belong to it ([`TaskOutput::attach`]).
///    It gives paths as they were printed; the caller finds the files.
/// 3. Marks the tool's banners and progress ([`TaskOutput::mark_all_known`]), and only lines whose whole meaning it
///    knows. A line that is left unread can still block the change, and one that is marked as known never can.
/// 4. Compares the tool's own count with what it listed ([`TaskOutput::check_summaries`]), and records any sign that
///    the tool stopped early ([`TaskOutput::mark_incomplete`]). Otherwise a run that died after listing only old
///    problems would pass.
///
/// The text may be anything, so a reader must not panic, and should take linear time. `fuzz/run.sh` tries that.
type Reader = fn(&mut TaskOutput<'_, '_>);

/// The readers in the order in which they run, each with its file's name, by which the fuzzer chooses one. A line goes
/// to the first reader that takes it, so those whose tools quote other text come first, and the loosest formats last.
pub const READERS: &[(&str, Reader)] = &[
    ("pytest", pytest::read),
    ("vitest", vitest::read),
    ("jest", jest::read),
    ("go_test", go_test::read),
    ("cargo_test", cargo_test::read),
    ("rspec", rspec::read),
    ("printed_report", printed_report::read),
    ("workflow_commands", workflow_commands::read),
    ("diff", diff::read),
    ("shellcheck", shellcheck::read),
    ("biome", biome::read),
    ("rustc", rustc::read),
    ("stylish", stylish::read),
    ("prettier", prettier::read),
    ("golangci", golangci::read),
    ("maven", maven::read),
    ("gradle", gradle::read),
    ("msvc", msvc::read),
    ("mypy", mypy::read),
    ("runners", runners::read),
    ("gnu", gnu::read),
    // It looks at what the others have found, so it stays last.
    ("task_failed", task_failed::read),
];
