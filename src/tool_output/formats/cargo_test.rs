//! `cargo test`, and the same harness under nextest.

use std::collections::HashMap;
use std::ops::Range;

use crate::text::static_regex;
use crate::tool_output::task_output::sum_of_groups;
use crate::tool_output::{Diagnostic, EarlyExitHint, Incomplete, Location, Role, TaskOutput};

static_regex!(
    /// The first line of a test binary, with its number of tests.
    RUNNING,
    r"^running ([0-9]+) tests?$"
);
static_regex!(
    /// Its last line, with its number of failures.
    RESULT,
    r"^test result: (?:ok|FAILED)\. [0-9]+ passed; ([0-9]+) failed;"
);
static_regex!(
    /// The heading of a failed test's captured output.
    OUTPUT,
    r"^---- (?<name>.+) stdout ----$"
);
static_regex!(
    /// The first line of a panic. The thread is named after its test.
    PANIC,
    r"^thread '(?<name>.*)' (?:\([0-9]+\) )?panicked at (?<path>.+?):(?<line>[0-9]+):(?<column>[0-9]+):$"
);
static_regex!(
    /// A doctest's name, which holds its place.
    DOCTEST,
    r"^(?<path>.+) - (?<item>.*?) ?\(line (?<line>[0-9]+)\)(?: - .*)?$"
);
static_regex!(
    /// The lines that a panic and its backtrace are made of.
    GRAMMAR,
    r"^(?:thread '.* panicked at |(?:left|right): |note: (?:run with|Some details)|stack backtrace:$|[0-9]+: [^ ]|at [^ ]+:[0-9]+)"
);
static_regex!(
    /// Cargo's line after a test binary that failed.
    RERUN,
    r"^error: (?:doc)?test failed, to rerun pass `(?<target>.*)`$"
);
static_regex!(
    /// The other lines of the harness, of cargo and of nextest.
    PROGRESS,
    r"(?x)^(?:
        test\ .+\ \.\.\.\ (?:ok|FAILED|ignored.*)$ | .+\ ---\ FAILED$ | [.iF]+(?:\ [0-9]+/[0-9]+)?$ | failures:$
      | test\ .+\ has\ been\ running\ for\ over | Running\ .*\(.*\)$ | Doc-tests\ [^\ ]+$ | all\ doctests\ ran\ in
      | error:\ [0-9]+\ targets?\ failed:$ | `(?:-p\ [^\ ]+\ )?--[a-z]+(?:\ [^\ ]+)?`$
      | (?:PASS|FAIL|SLOW|SKIP)\ \[.*s\]\  | Summary\ \[.*s\]\ [0-9]+\ tests?\ run | Nextest\ run\ ID | error:\ test\ run\ failed$ | std(?:out|err)\ ───
    )"
);

/// Reads the failed tests of each test binary, and notes where cargo may have skipped later binaries.
pub(super) fn read(output: &mut TaskOutput<'_, '_>) {
    if !output.contains("running ") || output.find(&RUNNING).is_empty() {
        return;
    }
    output.recognise("cargo");
    let starts = output.find(&RUNNING);
    let reruns = output.find(&RERUN);
    let targets: Vec<_> = reruns.iter().filter_map(|&at| output.group(at, &RERUN, "target")).collect();
    let mut targets = targets.into_iter();
    // Under `--nocapture` and nextest, a panic is printed apart from its test's name.
    let panics: HashMap<_, _> =
        (0..output.len()).filter_map(|at| Some((output.group(at, &PANIC, "name")?, at))).collect();
    let mut tests = 0_usize;
    for (&start, end) in starts.iter().zip(starts.iter().skip(1).copied().chain([output.len()])) {
        tests = tests.saturating_add(sum_of_groups(output.captures(start, &RUNNING)));
        output.mark_known(start);
        let Some(result) = (start..end).find(|&at| output.matches(at, &RESULT)) else {
            output.mark_incomplete(start, Incomplete::NoSummary);
            continue;
        };
        let claimed = sum_of_groups(output.captures(result, &RESULT));
        let target = if claimed > 0 { targets.next().unwrap_or_default() } else { "" };
        let listed = failures(output, start..result, target, &panics);
        output.check_count(&[result], claimed, listed);
    }
    let went_on = output.contains(" failed:") || reruns.len() > 1;
    for at in reruns {
        if went_on || output.text(at).contains("--doc") {
            output.mark_known(at);
        } else {
            output.add_hint(at, EarlyExitHint::TestBinaries { tests });
        }
    }
    output.mark_all_known(&PROGRESS);
}

/// Reports the tests under a binary's last `failures:`. Returns how many there are.
fn failures(output: &mut TaskOutput<'_, '_>, run: Range<usize>, target: &str, panics: &HashMap<&str, usize>) -> usize {
    let Some(list) = run.clone().rfind(|&at| output.text(at) == "failures:") else { return 0 };
    let heads: Vec<_> = (run.start..list).filter(|&at| output.matches(at, &OUTPUT)).collect();
    let mut outputs = HashMap::new();
    for (&head, end) in heads.iter().zip(heads.iter().skip(1).copied().chain([list])) {
        if let Some(name) = output.group(head, &OUTPUT, "name") {
            outputs.insert(name, head..end);
        }
    }
    let names: Vec<_> =
        (list + 1..run.end).filter(|&at| output.indent(at) > output.indent(list) && !output.is_blank(at)).collect();
    for &at in &names {
        let name = output.text(at);
        let apart = || {
            panics.get(name).map(|&start| output.unread_until(start, |line| output.is_blank(line) || line > start + 50))
        };
        let lines = outputs.remove(name).or_else(apart).unwrap_or(0..0);
        let index = output.add_diagnostic(at, failed_test(output, name, target, lines.clone()));
        output.mark(lines.clone().take(1), Role::Structured(index));
        output.attach(index, lines, &GRAMMAR);
    }
    names.len()
}

/// The diagnostic for one test, from the `lines` of its output.
fn failed_test(output: &TaskOutput<'_, '_>, name: &str, target: &str, lines: Range<usize>) -> Diagnostic {
    let panic = lines.clone().rfind(|&line| PANIC.is_match(output.text(line)));
    let after_head = panic.unwrap_or(lines.start) + 1..lines.end;
    let texts = after_head.map(|line| output.text(line)).filter(|text| !text.is_empty());
    let message = texts.take_while(|text| !text.starts_with("note: run with") && *text != "stack backtrace:");
    let assertion = match panic {
        Some(_) => message.take(4).collect::<Vec<_>>().join(" "),
        // Without a panic, the cause is the last thing that the test printed.
        None => message.last().unwrap_or_default().to_owned(),
    };

    let doctest = DOCTEST.captures(name);
    let location =
        doctest.as_ref().map(Location::of).or_else(|| Some(Location::of(&PANIC.captures(output.text(panic?))?)));
    // A doctest's line shifts, so it is no part of the name.
    let stable_name = doctest.map_or(name.into(), |found| format!("{} - {}", &found["path"], &found["item"]));
    let test = Diagnostic::failed_test(&stable_name, target, location.into_iter().collect(), &assertion);
    Diagnostic { detail: output.dedented(lines), ..test }
}
