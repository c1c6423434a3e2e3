//! Maven: its compiler's and Checkstyle's `A.java:[3,5]`, Surefire's failed tests, and its own messages.

use std::collections::HashSet;

use crate::text::static_regex;
use crate::tool_output::{Diagnostic, Incomplete, Location, Role, TaskOutput};

static_regex!(
    /// A diagnostic of the compiler or of Checkstyle.
    PLACE,
    r"^(?:\[(?<level>ERROR|WARN(?:ING)?)\] )?(?<path>[^\[]+?\.[a-z]+):\[(?<line>[0-9]+)(?:,(?<column>[0-9]+))?\] (?<message>.*)"
);
static_regex!(
    /// A further line of one, indented after its level.
    ELABORATION,
    r"^\[(?:ERROR|WARNING)\] {2,}[^ ]"
);
static_regex!(
    /// The heading of a failed test, in Surefire's old form or its new one.
    TEST,
    r"^(?:\[ERROR\] )?(?:(?<method>[^ (]+)\((?<owner>[^ )]+\.?[A-Z][^ ]*)\)|(?<name>[^ ].*?)) +(?:-- )?Time elapsed: .*<<< (?:FAILURE|ERROR)!$"
);
static_regex!(
    /// A stack frame, with its method and its place.
    FRAME,
    r"^at (?:[^ /]+/+)?(?<method>[^ (]+)\((?<file>[^:)]+):(?<line>[0-9]+)\)$"
);
static_regex!(
    /// Any line of a stack trace.
    TRACE,
    r"^(?:at [^ ]+\(.*\)$|\.\.\. [0-9]+ more$)"
);
static_regex!(
    /// The counts of failed tests.
    TOTAL,
    r"^(?:\[ERROR\] )?Tests run: [0-9]+, Failures: ([0-9]+), Errors: ([0-9]+), Skipped: [0-9]+(?:, Flakes: [0-9]+)?$"
);
static_regex!(
    /// A failed test in the closing list.
    RECAP,
    r"^\[ERROR\] {3}(?:Run [0-9]+: )?[A-Za-z0-9_$]+[.>]"
);
static_regex!(
    /// The lines that end a build whose failure has been listed.
    ENDED,
    r"^\[ERROR\] (?:Failed to execute goal .*: (?:Compilation failure.*|There are test failures\.?|You have [0-9]+ Checkstyle violations?\.).*|COMPILATION ERROR :)$|^\[INFO\] BUILD FAILURE$"
);
static_regex!(
    /// A module that was not built.
    SKIPPED_MODULE,
    r"^\[INFO\] .* \.* ?SKIPPED$"
);
static_regex!(
    /// The compiler's count of errors.
    ERROR_COUNT,
    r"^\[INFO\] ([0-9]+) errors?$"
);
static_regex!(
    /// Maven's banners, progress and advice.
    BOILERPLATE,
    r"(?x)^(?:
        \[INFO\] | Download(?:ing|ed)\ from\  | Progress\ \( | \[WARNING\]\ (?:Using\ platform\ encoding|File\ encoding\ has|COMPILATION\ WARNING|Tests\ run:)
      | \[ERROR\](?:$|\ (?:->\ \[Help|To\ see\ the\ full\ stack|Re-run\ Maven|For\ more\ information\ about|\[Help\ [0-9]|Please\ refer\ to|See\ .*(?:for\ the\ individual|dump\ files)
          |After\ correcting|\ +mvn\ <|Failures:$|Errors:$|Tests\ run:\ .*Time\ elapsed))
    )"
);

/// Reads failed tests and diagnostics, and checks that the build got to its end.
pub(super) fn read(output: &mut TaskOutput<'_, '_>) {
    if !output.contains(":[") && !output.contains("[INFO] BUILD") && !output.contains("<<< ") {
        return;
    }
    let tests = failed_tests(output);
    // Maven lists each error twice.
    let mut distinct = HashSet::new();
    for at in output.find(&PLACE) {
        let Some(found) = output.captures(at, &PLACE) else { continue };
        let is_warning = found.name("level").is_some_and(|level| level.as_str() != "ERROR");
        if is_warning && tests > 0 {
            output.mark_known(at);
            continue;
        }
        distinct.insert(output.text(at));
        let index = output.add_diagnostic(at, Diagnostic::of(&found));
        let margin = output.indent(at);
        let goes_on = |line| {
            output.matches(line, &ELABORATION) || (output.indent(line) > margin && !output.matches(line, &PLACE))
        };
        for line in output.unread_until(at + 1, |line| !goes_on(line)) {
            output.mark(
                [line],
                if output.matches(line, &ELABORATION) { Role::Structured(index) } else { Role::FreeText(index) },
            );
        }
    }
    if !output.contains("[INFO] ") && !output.contains("[ERROR] Failed to execute goal") {
        return;
    }
    output.recognise("mvn");
    if output.find(&ENDED).is_empty() && !output.contains("BUILD SUCCESS") && tests + distinct.len() > 0 {
        output.add_incomplete(Incomplete::NoSummary);
    }
    output.mark_all_incomplete(&SKIPPED_MODULE, Incomplete::StoppedEarly);
    output.check_summaries(&ERROR_COUNT, output.diagnostics().len());
    output.check_summaries(&TOTAL, tests);
    if tests > 0 {
        output.mark_all_known(&RECAP);
    }
    output.mark_all_known(&ENDED);
    output.mark_all_known(&BOILERPLATE);
}

/// Records the failed tests, and returns how many there are.
fn failed_tests(output: &mut TaskOutput<'_, '_>) -> usize {
    let heads: Vec<_> = output.find(&TEST).into_iter().filter(|&at| !output.text(at).contains("Tests run: ")).collect();
    for &at in &heads {
        let Some(found) = output.captures(at, &TEST) else { continue };
        let name = found
            .name("name")
            .map_or_else(|| format!("{}.{}", &found["owner"], &found["method"]), |name| name.as_str().into());
        let lines = output.unread_until(at + 1, |line| {
            output.text(line).starts_with("[INFO]")
                || output.text(line).starts_with("[ERROR]")
                || output.matches(line, &TEST)
        });
        let last_frame = lines.clone().rfind(|&line| TRACE.is_match(output.text(line)));
        let lines = lines.start..last_frame.map_or(lines.start, |last| last + 1);
        let own = lines
            .clone()
            .filter_map(|line| FRAME.captures(output.text(line)))
            .find(|frame| name.starts_with(&frame["method"]));
        let location = own.map(|frame| Location::captured(&source_of(&frame["method"], &frame["file"]), &frame));
        let message = lines.clone().map(|line| output.text(line)).take_while(|text| !TRACE.is_match(text));
        let assertion = message.take(4).collect::<Vec<_>>().join(" ");
        let test = Diagnostic::failed_test(&name, "", location.into_iter().collect(), &assertion);
        let index = output.add_diagnostic(at, Diagnostic { detail: output.dedented(lines.clone()), ..test });
        output.attach(index, lines, &TRACE);
    }
    heads.len()
}

/// The source file of a stack frame: `a/b/C.java` for the method `a.b.C.m` in `C.java`.
fn source_of(method: &str, file: &str) -> String {
    let package = method.rsplitn(3, '.').nth(2);
    package.map_or_else(|| file.into(), |package| format!("{}/{file}", package.replace('.', "/")))
}
