//! Vitest's default and verbose reporters, and the annotations that it adds in a workflow.

use std::collections::HashSet;
use std::ops::Range;

use regex::Captures;

use crate::text::{self, static_regex};
use crate::tool_output::diagnostic::percent_decode;
use crate::tool_output::task_output::sum_of_groups;
use crate::tool_output::{Diagnostic, Incomplete, Location, Role, TaskOutput};

static_regex!(
    /// The heading of a failed test, or with the group `whole` of a file that could not be loaded.
    FAIL,
    r"^FAIL +(?<name>(?:\|[^|]+\| +|[^ .]+ {2})?(?<file>[^>\[]+?)(?: > .*| (?<whole>\[ .* \]))?)$"
);
static_regex!(
    /// The ruled lines between failures.
    RULE,
    r"^⎯+(?:\[[0-9]+/[0-9]+\]⎯*| Failed (?:Tests|Suites) [0-9]+ ⎯+)?$"
);
static_regex!(
    /// The heading of an error outside any test.
    UNHANDLED,
    r"^⎯+ (?:Unhandled|Uncaught|Startup) "
);
static_regex!(
    /// A stack frame, with its place.
    FRAME,
    r"^❯ (?:.* )?(?<path>[^ ]+):(?<line>[0-9]+):(?<column>[0-9]+)$"
);
static_regex!(
    /// Stack frames, quoted source and the lines of a comparison.
    GRAMMAR,
    r"^(?:❯ .*:[0-9]+:[0-9]+$|[0-9]* *\||[+-] |(?:Expected|Received): )"
);
static_regex!(
    /// The count of failed tests.
    TESTS,
    r"^Tests {2}(?:([0-9]+) failed)?.*(?:\([0-9]+\)|no tests)$"
);
static_regex!(
    /// The counts of files or of tests by outcome, and their total.
    TOTALS,
    r"^(?:Test Files|Tests) {2}(?<parts>.*) \((?<total>[0-9]+)\)$"
);
static_regex!(
    /// One of those counts.
    NUMBER,
    r"([0-9]+)"
);
static_regex!(
    /// The banner, the outcomes of single tests, and the other closing lines.
    PROGRESS,
    r"^(?:RUN +v[0-9]|[✓×↓❯→] |Start at {2}|Duration {2}|Snapshots {2}|Test Files {2}|[·x-]+$|JUNIT report written)"
);
static_regex!(
    /// The heading of what a test has logged.
    CONSOLE,
    r"^std(?:out|err) \| "
);
static_regex!(
    /// The workflow command that repeats a failure.
    ANNOTATION,
    r"^::error .*title=(?<title>.*?)(?:,line=[0-9]+,column=[0-9]+)?::"
);

/// Reads the failed tests, and checks the closing counts against them.
pub(super) fn read(output: &mut TaskOutput<'_, '_>) {
    if !output.contains("⎯⎯") && !output.contains("Test Files  ") {
        return;
    }
    output.recognise("vitest");
    let names = failed_tests(output);
    let listed = names.len();
    let names: HashSet<_> = names.into_iter().collect();
    output.mark_all_incomplete(&UNHANDLED, Incomplete::Crash);
    for at in output.find(&ANNOTATION) {
        let title = output.group(at, &ANNOTATION, "title").map(percent_decode);
        // A project's name is spelt differently there. One that names no test repeats an error outside the tests.
        if title.is_some_and(|title| names.contains(&title) || title.starts_with('[') || !title.contains(" > ")) {
            output.mark_known(at);
        }
    }
    for at in output.find(&CONSOLE) {
        output.mark_known(at);
        output.mark(output.unread_until(at + 1, |next| output.is_blank(next)), Role::TestLog);
    }
    let has_summary = !output.find(&TESTS).is_empty();
    for at in output.find(&TOTALS) {
        if output.captures(at, &TOTALS).is_some_and(|totals| falls_short(&totals)) {
            output.mark_incomplete(at, Incomplete::StoppedEarly);
        }
    }
    output.check_summaries(&TESTS, listed);
    if !has_summary {
        output.add_incomplete(Incomplete::NoSummary);
    }
    output.mark_all_known(&RULE);
    output.mark_all_known(&PROGRESS);
}

/// Records the failed tests, and returns their names.
fn failed_tests(output: &mut TaskOutput<'_, '_>) -> Vec<String> {
    let mut names = Vec::new();
    for first in output.find(&FAIL) {
        // Tests that fail alike share one error.
        let heads = output.unread_until(first, |at| !output.matches(at, &FAIL));
        let lines = output.unread_until(heads.end, |at| {
            output.text(at).starts_with('⎯') || output.matches(at, &FAIL) || output.matches(at, &TOTALS)
        });
        for at in heads {
            let Some(found) = output.captures(at, &FAIL) else { continue };
            if found.name("whole").is_some() {
                output.mark_incomplete(at, Incomplete::StoppedEarly);
                continue;
            }
            let name = text::collapse_whitespace(&found["name"]);
            output.add_diagnostic(at, failed_test(output, &name, &found["file"], lines.clone()));
            names.push(name);
        }
        if !output.text(first).ends_with(" ]")
            && let Some(index) = output.diagnostics().len().checked_sub(1)
        {
            output.attach(index, lines, &GRAMMAR);
        }
    }
    names
}

/// The diagnostic for one test, from the first `lines` of its error.
fn failed_test(output: &TaskOutput<'_, '_>, name: &str, file: &str, lines: Range<usize>) -> Diagnostic {
    let lines = lines.start..lines.end.min(lines.start + 400);
    let own = output.frames(lines.clone(), &FRAME).find(|frame| frame.path.ends_with(file));
    let locations = own.into_iter().chain([Location::file(file)]).collect();
    let assertion = lines.clone().map(|at| output.text(at)).find(|text| !text.is_empty()).unwrap_or_default();
    Diagnostic { detail: output.dedented(lines), ..Diagnostic::failed_test(name, "", locations, assertion) }
}

/// Whether the counts in a match of [`TOTALS`] come to less than its total, as they do after `--bail`.
fn falls_short(totals: &Captures<'_>) -> bool {
    let counted = sum_of_groups(NUMBER.captures_iter(&totals["parts"]));
    totals["total"].parse().is_ok_and(|total: usize| counted < total)
}
