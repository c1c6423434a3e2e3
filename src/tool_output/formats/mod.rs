//! A reader for each format.

mod biome;
mod cargo_test;
mod checkstyle;
mod custom;
mod diff;
mod documents;
mod gnu;
mod go_test;
mod golangci;
mod gradle;
mod jest;
mod junit;
mod maven;
mod msvc;
mod mypy;
mod prettier;
mod pytest;
mod rdjson;
mod rspec;
mod runners;
mod rustc;
mod sarif;
mod shellcheck;
mod stylish;
mod vitest;
mod workflow_commands;

pub use custom::Custom;
pub(super) use documents::report;

use super::Page;

type Reader = fn(&mut Page<'_, '_>);

/// A line goes to the first reader that takes it. So those whose tools quote other text come first, and the loosest
/// formats last.
pub const READERS: &[(&str, Reader)] = &[
    ("pytest", pytest::read),
    ("vitest", vitest::read),
    ("jest", jest::read),
    ("go_test", go_test::read),
    ("cargo_test", cargo_test::read),
    ("rspec", rspec::read),
    ("documents", documents::read),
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
    ("runners", runners::read_verdicts),
];
