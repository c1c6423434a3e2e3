//! Jest's default and verbose reporters.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use crate::repo_path::RepoPath;
use crate::text::static_regex;
use crate::tool_output::diagnostic::percent_decode;
use crate::tool_output::{Diagnostic, Incomplete, Location, Role, TaskOutput};

static_regex!(
    /// The heading of a test file.
    SUITE,
    r"^(?:FAIL|PASS) +(?:[^ .]+ +)?(?<file>.+?\.[a-z]+)(?: \([0-9.]+ m?s.*\))?$"
);
static_regex!(
    /// The heading of a failed test.
    BULLET,
    r"^● (?<name>.+)$"
);
static_regex!(
    /// A stack frame, with its place.
    FRAME,
    r"^at (?:.* \()?(?<path>[^()]+):(?<line>[0-9]+):(?<column>[0-9]+)\)?$"
);
static_regex!(
    /// Stack frames, quoted source and the lines of a comparison.
    GRAMMAR,
    r"^(?:at .*(?:[0-9]|\))$|[> ]*[0-9]* *\||[+-] |(?:Expected|Received)[a-z ]*:)"
);
static_regex!(
    /// The heading of what a test has logged.
    CONSOLE,
    r"^(?:● Console|console\.[a-z]+)$"
);
static_regex!(
    /// The workflow command with which the reporter for GitHub repeats a failure.
    ANNOTATION,
    r"^::error .*title=(?<title>.*?)::"
);
static_regex!(
    /// A test's outcome in the verbose list.
    TICK,
    r"^[✓✕√×○✎] "
);
static_regex!(
    /// The count of tests, and of those that failed.
    TESTS,
    r"^Tests: +(?:([0-9]+) failed, )?.*total$"
);
static_regex!(
    /// A count of test files that shows that some did not run.
    BAILED,
    r"^Test Suites: .* [0-9]+ of [0-9]+ total$"
);
static_regex!(
    /// The other closing lines.
    CLOSING,
    r"^(?:Test Suites: .* total$|Snapshots: +[0-9]|Time: +[0-9]|Ran all test suites|Summary of all failing tests$|Snapshot Summary$|› [0-9]+ snapshots? )"
);

/// Reads the failed tests, and checks the closing counts against them.
pub(super) fn read(output: &mut TaskOutput<'_, '_>) {
    let is_jest = output.contains("Test Suites: ") || (output.contains("● ") && output.contains("FAIL "));
    if !is_jest {
        return;
    }
    output.recognise("jest");
    let earlier = output.diagnostics().len();
    let reported = failed_tests(output);
    let listed = output.diagnostics().len() - earlier;

    let titles: HashSet<_> = reported.keys().filter_map(|name| Some(name.split_once(" › ")?.1)).collect();
    for at in output.find(&ANNOTATION) {
        let title = output.group(at, &ANNOTATION, "title").map(percent_decode);
        if title.is_some_and(|title| titles.contains(title.as_str())) {
            output.mark_known(at);
        }
    }
    // It reads the same where whole files were skipped.
    for at in output.find(&BAILED) {
        if !output.text(at).contains("skipped") {
            output.mark_incomplete(at, Incomplete::StoppedEarly);
        }
    }
    output.mark_all_known(&CLOSING);
    if !output.check_summaries(&TESTS, listed) {
        output.add_incomplete(Incomplete::NoSummary);
    }
}

/// Records each failed test once, however often Jest repeats it. Returns their diagnostics' indices, by name.
fn failed_tests(output: &mut TaskOutput<'_, '_>) -> HashMap<String, usize> {
    let mut file = "";
    let mut is_repeat = false;
    let mut reported = HashMap::new();
    for at in 0..output.len() {
        // The reporter for GitHub says it all again.
        if let Some(name) = output.text(at).strip_prefix("::group::Errors thrown in ") {
            file = name;
            is_repeat = true;
        } else if output.text(at) == "Summary of all failing tests" {
            is_repeat = true;
        } else if output.text(at) == "::endgroup::" || output.text(at).starts_with("Test Suites: ") {
            is_repeat = false;
        } else if let Some(name) = output.group(at, &SUITE, "file") {
            file = RepoPath::normalize(name).as_str();
            output.mark_known(at);
            titles(output, at);
        } else if output.matches(at, &CONSOLE) {
            let lines = output.indented_under(at);
            output.mark_matching(at..lines.end, &GRAMMAR, Role::Known);
            output.mark_matching(at..lines.end, &CONSOLE, Role::Known);
            output.mark(lines, Role::TestLog);
        } else if let Some(title) = output.group(at, &BULLET, "name") {
            if title == "Test suite failed to run" || file.is_empty() {
                output.mark_incomplete(at, Incomplete::StoppedEarly);
                continue;
            }
            let name = format!("{file} › {title}");
            let lines = output.indented_under(at);
            let index = match reported.get(&name) {
                Some(&index) if is_repeat => index,
                _ => output.add_diagnostic(at, failed_test(output, &name, file, lines.clone())),
            };
            reported.insert(name, index);
            output.mark([at], Role::Structured(index));
            output.attach(index, lines, &GRAMMAR);
        }
    }
    reported
}

/// The diagnostic for one test, from the `lines` under its heading.
fn failed_test(output: &TaskOutput<'_, '_>, name: &str, file: &str, lines: Range<usize>) -> Diagnostic {
    let own = output.frames(lines.clone(), &FRAME).find(|frame| frame.path.ends_with(file));
    let locations = own.into_iter().chain([Location::file(file)]).collect();
    let texts = lines.clone().map(|line| output.text(line)).filter(|text| !text.is_empty());
    let is_source = |text: &&str| text.starts_with("at ") || text.contains(" |") || text.starts_with("- Expected");
    let assertion = texts.take_while(|text| !is_source(text)).take(3).collect::<Vec<_>>().join(" ");
    Diagnostic { detail: output.dedented(lines), ..Diagnostic::failed_test(name, "", locations, &assertion) }
}

/// Marks the tree of test titles under a file's name.
fn titles(output: &mut TaskOutput<'_, '_>, suite: usize) {
    let margin = output.indent(suite);
    for at in output.unread_until(suite + 1, |at| {
        output.is_blank(at) || output.indent(at) <= margin || output.text(at).starts_with('●')
    }) {
        output.mark([at], if output.matches(at, &TICK) { Role::Known } else { Role::Informational });
    }
}
