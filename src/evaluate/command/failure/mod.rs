//! One failed command, with each line of its output accounted for. It knows nothing of the change.

mod classify;
mod command;
mod duplicates;
mod resolve;

use std::collections::BTreeSet;

pub use command::FailedCommand;
use resolve::PathResolver;
pub use resolve::Resolved;

use super::checkout::Checkout;
use super::output::Output;
use crate::tool_output::{CustomFormat, Diagnostic, EarlyExitHint, Incomplete, ParsedOutput, Role};

/// A failed command, its output, and what that output says. Lines are indices into `output.lines`.
pub struct Failure {
    pub command: FailedCommand,
    pub output: Output,
    pub diagnostics: Vec<PlacedDiagnostic>,
    /// Signs that it did not report all that there is, each with its line if it has one.
    pub incomplete: Vec<(Incomplete, Option<usize>)>,
    /// Signs that it may not have, each with its line.
    pub hints: Vec<(EarlyExitHint, usize)>,
    /// The programs whose output was recognised.
    pub programs: Vec<&'static str>,
    /// The lines that belong to no diagnostic and are not known to be harmless.
    pub unmatched_lines: Vec<usize>,
    /// Whether a summary of an unknown tool was among its lines.
    pub has_count: bool,
    /// Whether it printed or reported a failed test.
    pub has_tests: bool,
    /// How many files its diagnostics are in.
    pub file_count: usize,
    /// The command itself printed nothing of use, and its output is that of earlier ones.
    pub is_forwarded: bool,
    /// What its failure kept from running.
    pub not_run: Option<NotRun>,
    roles: Vec<Role>,
    prefix_lengths: Vec<usize>,
}

/// What a failure kept from running.
pub enum NotRun {
    Command(String),
    /// Perhaps the rest of the function, group or loop that failed.
    InnerCommands,
}

/// A diagnostic, and the repository's file that it is about.
pub struct PlacedDiagnostic {
    pub diagnostic: Diagnostic,
    pub place: Resolved,
    /// Its lines of free text, less the source that they quote.
    pub free_text: Vec<usize>,
}

impl PlacedDiagnostic {
    /// Whether it is a failed test.
    pub fn is_test(&self) -> bool {
        self.diagnostic.test.is_some()
    }

    /// Whether it only had the form of a diagnostic, and names no file of the repository.
    fn is_false_guess(&self) -> bool {
        self.diagnostic.is_guess && matches!(self.place, Resolved::Nowhere)
    }
}

impl Failure {
    /// Parses a command's output, adds what its `reports` list, and classifies every line.
    pub fn new(
        command: FailedCommand,
        output: Output,
        reports: Vec<Result<ParsedOutput, String>>,
        formats: &[CustomFormat],
        checkout: &Checkout<'_>,
    ) -> Self {
        let mut parsed = output.parse(formats);
        let printed = parsed.diagnostics.len();
        for report in reports {
            let report = report.unwrap_or_else(|cause| ParsedOutput::of_bad_report(Vec::new(), &cause));
            parsed.incomplete.extend(report.incomplete);
            let counts = |diagnostic: &Diagnostic| command.status != 0 || !diagnostic.is_minor;
            parsed.diagnostics.extend(report.diagnostics.into_iter().filter(counts));
        }

        parsed.diagnostics.iter_mut().for_each(Diagnostic::widen_if_for_whole_file);
        checkout.clear_cache();
        let resolver = PathResolver::new(checkout, &command, &parsed);
        let ParsedOutput { diagnostics, roles, prefix_lengths, incomplete, hints, programs } = parsed;
        let place =
            |diagnostic| PlacedDiagnostic { place: resolver.resolve(&diagnostic), diagnostic, free_text: Vec::new() };
        let diagnostics: Vec<_> = diagnostics.into_iter().map(place).collect();
        let files = files_of(&diagnostics, &resolver);
        let mut failure = Self {
            command,
            output,
            has_tests: diagnostics.iter().any(PlacedDiagnostic::is_test),
            diagnostics,
            incomplete,
            hints,
            programs,
            roles,
            prefix_lengths,
            unmatched_lines: Vec::new(),
            has_count: false,
            file_count: files.len(),
            is_forwarded: false,
            not_run: None,
        };

        let texts: Vec<_> = files.iter().filter_map(|path| checkout.text(path)).collect();
        let source_lines = texts.iter().flat_map(|text| text.as_str().lines()).map(str::trim).collect();
        failure.classify_lines(&source_lines);
        failure.merge_repeats();
        failure.prefer_reports(printed);
        failure.check_counts();
        failure.check_status();
        if failure.output.is_truncated {
            failure.incomplete.push((Incomplete::TooLarge, None));
        }
        failure
    }

    /// A line without its task's prefix and its indentation.
    pub fn line(&self, at: usize) -> &str {
        self.output.lines[at][self.prefix_lengths[at]..].trim()
    }

    /// What the readers made of a line.
    pub fn role(&self, at: usize) -> Role {
        self.roles[at]
    }

    /// Whether it is a complete list of problems, which need not keep the script's other commands from running.
    pub fn is_plain_list(&self) -> bool {
        !self.diagnostics.is_empty() && self.incomplete.is_empty()
    }
}

/// The files whose source the output may quote: each diagnostic's own, and those in a failed test's stack frames.
fn files_of(diagnostics: &[PlacedDiagnostic], resolver: &PathResolver<'_>) -> BTreeSet<String> {
    let mut files = BTreeSet::new();
    for PlacedDiagnostic { diagnostic, place, .. } in diagnostics {
        if let Resolved::File { path, .. } = place {
            files.insert(path.clone());
        }
        if diagnostic.test.is_none() {
            continue;
        }
        for frame in &diagnostic.locations {
            if let Resolved::File { path, .. } = resolver.resolve_location(frame, diagnostic) {
                files.insert(path);
            }
        }
    }
    files
}
