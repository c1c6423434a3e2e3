//! What makes two diagnostics the same one.

use std::collections::HashSet;

use super::checkout::Checkout;
use super::failure::{Failure, PlacedDiagnostic, Resolved};
use crate::tool_output::wording;

/// The diagnostics that have been met so far. Tools repeat themselves.
#[derive(Default)]
pub(super) struct SeenDiagnostics(HashSet<[String; 3]>);

impl SeenDiagnostics {
    /// Remembers a diagnostic, and returns whether it is new. A test always is, since two may have one name.
    pub fn insert(&mut self, failure: &Failure, placed: &PlacedDiagnostic) -> bool {
        let diagnostic = &placed.diagnostic;
        let place = match &placed.place {
            Resolved::File { path, location, .. } => format!("{path}:{:?}:{:?}", location.line, location.column),
            _ => format!("{}{}{:?}", failure.command.folder, diagnostic.package, diagnostic.locations.first()),
        };
        placed.is_test() || self.0.insert([place, diagnostic.message.clone(), diagnostic.variant.clone()])
    }
}

/// What tells a test from every other of its check. Empty for a diagnostic that is no test.
pub(super) fn test_identity(failure: &Failure, placed: &PlacedDiagnostic, checkout: &Checkout<'_>) -> String {
    let Some(test) = &placed.diagnostic.test else { return String::new() };
    // A task's number may change from run to run.
    let package = placed.diagnostic.package.as_str();
    let package = if package.contains(char::is_alphabetic) { package } else { "" };
    let parts = [&failure.command.folder, package, &test.suite, &test.name];
    wording::normalize_test_name(&checkout.strip_root(&parts.join("\n")))
}

/// A message without its digits, which are often line numbers and so shift.
pub(super) fn without_numbers(message: &str) -> String {
    message.replace(|character: char| character.is_ascii_digit(), "")
}
