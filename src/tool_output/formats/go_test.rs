//! `go test`, with and without `-v`.

use std::collections::{HashMap, HashSet};

use crate::text::static_regex;
use crate::tool_output::{Diagnostic, Incomplete, Location, Role, TaskOutput};

static_regex!(
    /// A test's outcome.
    RESULT,
    r"^--- (?<outcome>FAIL|PASS|SKIP): (?<name>[^ ]+) \([0-9.]+s\)$"
);
static_regex!(
    /// The line with which `-v` says whose output follows.
    RUNNING,
    r"^=== (?:RUN|CONT|NAME|PAUSE) +(?<name>[^ ]+)$"
);
static_regex!(
    /// A package's outcome, which ends its output.
    PACKAGE,
    r"^(?<outcome>FAIL|ok|\?)\s+(?<package>[^\s]+)\s+(?<rest>[0-9.]+s.*|\(cached\).*|\[.*\])$"
);
static_regex!(
    /// A line that a test has logged, with its place.
    LOGGED,
    r"^(?<path>[^ :]+\.go):(?<line>[0-9]+):(?: (?<message>.*))?$"
);
static_regex!(
    /// The last lines of a test binary.
    CLOSING,
    r"^(?:FAIL|PASS|exit status 1|coverage: .* of statements|[^\s]+\s+coverage: .*)$"
);

/// What one package has printed so far.
#[derive(Default)]
struct Package<'a> {
    /// Each failed test's name and line.
    failed: Vec<(&'a str, usize)>,
    /// The lines that each test has printed.
    output: HashMap<&'a str, Vec<usize>>,
    /// Whether the test binary has printed its closing `FAIL`.
    has_ended: bool,
}

/// Gathers each test's lines, and reports the failed tests at the end of their package.
pub(super) fn read(output: &mut TaskOutput<'_, '_>) {
    if !output.contains("--- FAIL: ") && !output.contains("FAIL\t") {
        return;
    }
    output.recognise("go");
    let mut package = Package::default();
    // The test whose output follows, and the indentation of its heading.
    let mut current = None;
    for at in 0..output.len() {
        if let Some(found) = output.captures(at, &RESULT).or_else(|| output.captures(at, &RUNNING)) {
            let name = found.name("name").map_or("", |name| name.as_str());
            current = Some((name, output.indent(at)));
            if found.name("outcome").is_some_and(|outcome| outcome.as_str() == "FAIL") {
                package.failed.push((name, at));
                package.has_ended = false;
            }
            output.mark_known(at);
        } else if let Some(found) = output.captures(at, &PACKAGE) {
            let is_whole = package.has_ended && !package.failed.is_empty();
            if &found["outcome"] == "FAIL" && !is_whole {
                output.mark_incomplete(
                    at,
                    if found["rest"].starts_with('[') { Incomplete::StoppedEarly } else { Incomplete::Crash },
                );
            }
            output.mark_known(at);
            report_package(output, std::mem::take(&mut package), &found["package"]);
            current = None;
        } else if output.matches(at, &CLOSING) {
            package.has_ended |= output.text(at) == "FAIL";
            output.mark_known(at);
        } else if output.is_unread(at)
            && let Some((name, margin)) = current
        {
            let is_panic = output.text(at).starts_with("panic: ");
            let is_example = name.starts_with("Example") && !package.failed.is_empty();
            if is_panic || is_example || output.indent(at) > margin || output.matches(at, &LOGGED) {
                package.output.entry(name).or_default().push(at);
            }
            if is_panic {
                output.mark_incomplete(at, Incomplete::Crash);
                current = None;
            }
        }
    }
    if !package.failed.is_empty() {
        output.add_incomplete(Incomplete::NoSummary);
    }
    report_package(output, package, "");
}

/// Records a package's failed tests, and marks what its other tests have printed. `path` is its import path.
fn report_package(output: &mut TaskOutput<'_, '_>, mut package: Package<'_>, path: &str) {
    let parents: HashSet<_> = package
        .failed
        .iter()
        .flat_map(|(name, _)| name.match_indices('/').take(20).map(|(end, _)| &name[..end]))
        .collect();
    for &(name, at) in &package.failed {
        let lines = package.output.remove(name).unwrap_or_default();
        // A test fails with its subtests, and is a finding only if it has something to say itself.
        if lines.is_empty() && parents.contains(name) {
            continue;
        }
        let texts: Vec<_> = lines.iter().map(|&line| output.text(line)).collect();
        let index = output.add_diagnostic(at, failed_test(name, path, &texts));
        output.mark(lines, Role::FreeText(index));
    }
    for lines in package.output.into_values() {
        output.mark_matching(lines.iter().copied(), &LOGGED, Role::Known);
        output.mark(lines, Role::Informational);
    }
}

/// The diagnostic for one test, from the lines that it has printed.
fn failed_test<'a>(name: &str, package: &str, texts: &[&'a str]) -> Diagnostic {
    // What was logged last is likelier to be the assertion than what was logged first.
    let last = texts.iter().rposition(|text| LOGGED.is_match(text) || text.starts_with("panic: ")).unwrap_or(0);
    let place = texts.get(last).and_then(|text| LOGGED.captures(text));
    let without_place = |text: &&'a str| match LOGGED.captures(text) {
        Some(found) => found.name("message").map_or("", |message| message.as_str()),
        None => *text,
    };
    let message = texts.iter().skip(last).filter(|text| !text.starts_with("Error Trace:")).take(4);
    let assertion = message.map(without_place).collect::<Vec<_>>().join(" ");
    let test = Diagnostic::failed_test(name, package, place.iter().map(Location::of).collect(), &assertion);
    Diagnostic { detail: texts.join("\n"), package: package.into(), ..test }
}
