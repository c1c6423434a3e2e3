//! Gradle: its failed tests, Kotlin's diagnostics and its own messages. javac's lines are left to the GNU reader.

use crate::text::static_regex;
use crate::tool_output::{Diagnostic, Incomplete, Role, TaskOutput};

static_regex!(
    /// The heading of a failed test.
    TEST,
    r"^(?<name>[^>].* > .+) FAILED$"
);
static_regex!(
    /// The place at which its exception was thrown.
    THROWN,
    r"at (?:[^ ]+\()?(?<path>[A-Za-z0-9_$]+\.(?:java|kt|groovy|scala)):(?<line>[0-9]+)\)?$"
);
static_regex!(
    /// A stack frame.
    TRACE,
    r"^at [^ ]+\(.*\)$"
);
static_regex!(
    /// An error or a warning of the Kotlin compiler.
    KOTLIN,
    r"^[ew]: (?<path>.+?\.kts?):(?: \()?(?<line>[0-9]+)(?::|, )(?<column>[0-9]+)(?:\):)? (?<message>.*)"
);
static_regex!(
    /// The count of failed tests.
    TOTAL,
    r"^[0-9]+ tests? completed, ([0-9]+) failed"
);
static_regex!(
    /// The causes of a failed build that only sum up what has been listed.
    SUMS_UP,
    r"^> (?:Compilation (?:failed|error)[;.] [Ss]ee |There were failing tests|Checkstyle rule violations were found|A failure occurred while executing org\.(?:jetbrains\.kotlin|gradle\.api\.plugins\.quality))"
);
static_regex!(
    /// Gradle's banners, progress and advice.
    BOILERPLATE,
    r"(?x)^(?:
        >\ Task\ :[^\ ]*(?:\ [A-Z-]+)?$ | >\ Configure\ project | BUILD\ FAILED\ in\ [0-9] | [0-9]+\ actionable\ tasks?:
      | FAILURE:\ Build\ (?:failed\ with\ an\ exception|completed\ with\ [0-9]+\ failures)\.$ | [0-9]+:\ Task\ failed\ with\ an\ exception\.$
      | \*\ (?:What\ went\ wrong|Try):$ | Execution\ failed\ for\ task\ '[^']+'(?:\ \(.*\))?\.$ | Checkstyle\ (?:files\ with\ )?violations
      | >\ (?:Run\ with\ --|Get\ more\ help\ at|Check\ your\ code\ and\ dependencies) | \[Incubating\]\  | Configuration\ cache\ entry
      | Welcome\ to\ Gradle | Here\ are\ the\ highlights | For\ more\ (?:details\ see|on\ this,\ please\ refer\ to)\ https://docs\.gradle
      | Starting\ a\ Gradle\ Daemon | To\ honour\ the\ JVM\ settings | Daemon\ will\ be\ stopped | Consider\ enabling\ configuration\ cache
      | Deprecated\ Gradle\ features | You\ can\ use\ '--warning-mode | Reusing\ configuration\ cache | Calculating\ task\ graph
      | .*\ >\ .*\ (?:PASSED|SKIPPED|STARTED)$
    )"
);

/// Reads failed tests and Kotlin's diagnostics, and takes any other cause of failure for an early end.
pub(super) fn read(output: &mut TaskOutput<'_, '_>) {
    if !output.contains_any(&["> Task :", "BUILD FAILED in", "FAILURE: Build"]) {
        return;
    }
    output.recognise("gradle");
    let tests = failed_tests(output);
    output.add_all_diagnostics(&KOTLIN);
    for at in 0..output.len() {
        if output.text(at).starts_with("Here are the highlights") {
            output.mark(output.unread_until(at + 1, |line| !output.text(line).starts_with("- ")), Role::Known);
        }
        // Any other cause is a failure of the build itself.
        let is_cause = at > 0 && output.text(at - 1) == "* What went wrong:";
        let cause = if output.text(at).starts_with("Execution failed for task") { at + 1 } else { at };
        if is_cause && !SUMS_UP.is_match(output.text(cause)) {
            output.mark_incomplete(cause, Incomplete::StoppedEarly);
        }
    }
    if !output.contains("BUILD FAILED") && !output.contains("BUILD SUCCESSFUL") {
        output.add_incomplete(Incomplete::NoSummary);
    }
    output.check_summaries(&TOTAL, tests);
    output.mark_all_known(&SUMS_UP);
    output.mark_all_known(&BOILERPLATE);
}

/// Records the failed tests, and returns how many there are.
fn failed_tests(output: &mut TaskOutput<'_, '_>) -> usize {
    let heads = output.find(&TEST);
    for &at in &heads {
        let Some(name) = output.group(at, &TEST, "name") else { continue };
        let margin = output.indent(at);
        let lines = output.unread_until(at + 1, |line| output.indent(line) <= margin);
        let class = name.split(' ').next().unwrap_or_default().rsplit('.').next().unwrap_or_default();
        let own = output.frames(lines.clone(), &THROWN).find(|frame| frame.path.starts_with(class));
        let assertion = if lines.is_empty() { "" } else { output.text(lines.start) };
        let test = Diagnostic::failed_test(name, "", own.into_iter().collect(), assertion);
        let index = output.add_diagnostic(at, Diagnostic { detail: output.dedented(lines.clone()), ..test });
        output.attach(index, lines, &TRACE);
    }
    heads.len()
}
