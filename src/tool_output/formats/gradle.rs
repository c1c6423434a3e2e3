//! Gradle: its failed tests, Kotlin's diagnostics and its own frame. javac's lines are left to the GNU reader.

use crate::text::static_regex;
use crate::tool_output::{Diagnostic, Mention, Page, Role, Stop};

static_regex!(TEST, r"^(?<name>[^>].* > .+) FAILED$");
static_regex!(THROWN, r"at (?:[^ ]+\()?(?<path>[A-Za-z0-9_$]+\.(?:java|kt|groovy|scala)):(?<line>[0-9]+)\)?$");
static_regex!(TRACE, r"^at [^ ]+\(.*\)$");
static_regex!(
    KOTLIN,
    r"^[ew]: (?<path>.+?\.kts?):(?: \()?(?<line>[0-9]+)(?::|, )(?<column>[0-9]+)(?:\):)? (?<message>.*)"
);
static_regex!(TOTAL, r"^[0-9]+ tests? completed, ([0-9]+) failed");
// The causes that only sum up what has been listed.
static_regex!(
    SUMS_UP,
    r"^> (?:Compilation (?:failed|error)[;.] [Ss]ee |There were failing tests|Checkstyle rule violations were found|A failure occurred while executing org\.(?:jetbrains\.kotlin|gradle\.api\.plugins\.quality))"
);
static_regex!(
    FRAME_OF_GRADLE,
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

pub(super) fn read(page: &mut Page<'_, '_>) {
    if !["> Task :", "BUILD FAILED in", "FAILURE: Build"].iter().any(|sign| page.mentions(sign)) {
        return;
    }
    page.recognise("gradle");
    let tests = page.find(&TEST);
    for &at in &tests {
        let Some(found) = page.captures(at, &TEST) else { continue };
        let margin = page.indent(at);
        let lines = page.until(at + 1, |line| page.indent(line) <= margin);
        let class = found["name"].split(' ').next().unwrap_or_default().rsplit('.').next().unwrap_or_default();
        let places = lines.clone().filter_map(|line| THROWN.captures(page.text(line)));
        let own = places.map(|place| Mention::of(&place)).find(|place| place.path.starts_with(class));
        let assertion = if lines.is_empty() { "" } else { page.text(lines.start) };
        let test = Diagnostic::failed_test(&found["name"], "", own.into_iter().collect(), assertion);
        let index = page.report(at, Diagnostic { detail: page.join(lines.clone()), ..test });
        page.attach(index, lines, &TRACE);
    }
    for at in page.find(&KOTLIN) {
        page.captures(at, &KOTLIN).map(|found| page.report(at, Diagnostic::of(&found)));
    }
    for at in 0..page.len() {
        if page.text(at).starts_with("Here are the highlights") {
            page.mark(page.until(at + 1, |line| !page.text(line).starts_with("- ")), Role::Known);
        }
        // Any other cause is a failure of the build itself.
        let is_cause = at > 0 && page.text(at - 1) == "* What went wrong:";
        let cause = if page.text(at).starts_with("Execution failed for task") { at + 1 } else { at };
        if is_cause && !SUMS_UP.is_match(page.text(cause)) {
            page.stop(cause, Stop::Early);
        }
    }
    if !page.mentions("BUILD FAILED") && !page.mentions("BUILD SUCCESSFUL") {
        page.lacks_summary();
    }
    page.tally(&TOTAL, tests.len());
    page.explain_all(&SUMS_UP);
    page.explain_all(&FRAME_OF_GRADLE);
}
