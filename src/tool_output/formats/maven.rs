//! Maven: its compiler's and Checkstyle's `A.java:[3,5]`, Surefire's failed tests, and its own frame.

use std::collections::HashSet;

use crate::text::static_regex;
use crate::tool_output::{Diagnostic, Mention, Page, Role, Stop};

static_regex!(
    PLACE,
    r"^(?:\[(?<level>ERROR|WARN(?:ING)?)\] )?(?<path>[^\[]+?\.[a-z]+):\[(?<line>[0-9]+)(?:,(?<column>[0-9]+))?\] (?<message>.*)"
);
static_regex!(ELABORATION, r"^\[(?:ERROR|WARNING)\] {2,}[^ ]");
static_regex!(
    TEST,
    r"^(?:\[ERROR\] )?(?:(?<method>[^ (]+)\((?<owner>[^ )]+\.?[A-Z][^ ]*)\)|(?<name>[^ ].*?)) +(?:-- )?Time elapsed: .*<<< (?:FAILURE|ERROR)!$"
);
static_regex!(FRAME, r"^at (?:[^ /]+/+)?(?<method>[^ (]+)\((?<file>[^:)]+):(?<line>[0-9]+)\)$");
static_regex!(TRACE, r"^(?:at [^ ]+\(.*\)$|\.\.\. [0-9]+ more$)");
static_regex!(
    TOTAL,
    r"^(?:\[ERROR\] )?Tests run: [0-9]+, Failures: ([0-9]+), Errors: ([0-9]+), Skipped: [0-9]+(?:, Flakes: [0-9]+)?$"
);
static_regex!(RECAP, r"^\[ERROR\] {3}(?:Run [0-9]+: )?[A-Za-z0-9_$]+[.>]");
static_regex!(
    ENDED,
    r"^\[ERROR\] (?:Failed to execute goal .*: (?:Compilation failure.*|There are test failures\.?|You have [0-9]+ Checkstyle violations?\.).*|COMPILATION ERROR :)$|^\[INFO\] BUILD FAILURE$"
);
static_regex!(SKIPPED_MODULE, r"^\[INFO\] .* \.* ?SKIPPED$");
static_regex!(ERROR_COUNT, r"^\[INFO\] ([0-9]+) errors?$");
static_regex!(
    FRAME_OF_MAVEN,
    r"(?x)^(?:
        \[INFO\] | Download(?:ing|ed)\ from\  | Progress\ \( | \[WARNING\]\ (?:Using\ platform\ encoding|File\ encoding\ has|COMPILATION\ WARNING|Tests\ run:)
      | \[ERROR\](?:$|\ (?:->\ \[Help|To\ see\ the\ full\ stack|Re-run\ Maven|For\ more\ information\ about|\[Help\ [0-9]|Please\ refer\ to|See\ .*(?:for\ the\ individual|dump\ files)
          |After\ correcting|\ +mvn\ <|Failures:$|Errors:$|Tests\ run:\ .*Time\ elapsed))
    )"
);

pub(super) fn read(page: &mut Page<'_, '_>) {
    if !page.mentions(":[") && !page.mentions("[INFO] BUILD") && !page.mentions("<<< ") {
        return;
    }
    let tests = failed_tests(page);
    // Maven lists each error twice.
    let mut distinct = HashSet::new();
    for at in page.find(&PLACE) {
        let Some(found) = page.captures(at, &PLACE) else { continue };
        let is_warning = found.name("level").is_some_and(|level| level.as_str() != "ERROR");
        if is_warning && tests > 0 {
            page.explain(at);
            continue;
        }
        distinct.insert(page.text(at));
        let index = page.report(at, Diagnostic::of(&found));
        let margin = page.indent(at);
        let goes_on =
            |line| page.matches(line, &ELABORATION) || (page.indent(line) > margin && !page.matches(line, &PLACE));
        for line in page.until(at + 1, |line| !goes_on(line)) {
            page.mark([line], if page.matches(line, &ELABORATION) { Role::Part(index) } else { Role::Body(index) });
        }
    }
    if !page.mentions("[INFO] ") && !page.mentions("[ERROR] Failed to execute goal") {
        return;
    }
    page.recognise("mvn");
    if page.find(&ENDED).is_empty() && !page.mentions("BUILD SUCCESS") && tests + distinct.len() > 0 {
        page.lacks_summary();
    }
    page.stop_all(&SKIPPED_MODULE, Stop::Early);
    page.tally(&ERROR_COUNT, page.diagnostics().len());
    page.tally(&TOTAL, tests);
    if tests > 0 {
        page.explain_all(&RECAP);
    }
    page.explain_all(&ENDED);
    page.explain_all(&FRAME_OF_MAVEN);
}

/// Returns how many there are.
fn failed_tests(page: &mut Page<'_, '_>) -> usize {
    let heads: Vec<_> = page.find(&TEST).into_iter().filter(|&at| !page.text(at).contains("Tests run: ")).collect();
    for &at in &heads {
        let Some(found) = page.captures(at, &TEST) else { continue };
        let name = found
            .name("name")
            .map_or_else(|| format!("{}.{}", &found["owner"], &found["method"]), |name| name.as_str().into());
        let lines = page.until(at + 1, |line| {
            page.text(line).starts_with("[INFO]") || page.text(line).starts_with("[ERROR]") || page.matches(line, &TEST)
        });
        let lines = lines.start
            ..lines.clone().rfind(|&line| TRACE.is_match(page.text(line))).map_or(lines.start, |last| last + 1);
        let own = lines
            .clone()
            .filter_map(|line| FRAME.captures(page.text(line)))
            .find(|frame| name.starts_with(&frame["method"]));
        let mention = own.map(|frame| Mention::captured(&source_of(&frame["method"], &frame["file"]), &frame));
        let said = lines.clone().map(|line| page.text(line)).take_while(|text| !TRACE.is_match(text)).take(4);
        let test =
            Diagnostic::failed_test(&name, "", mention.into_iter().collect(), &said.collect::<Vec<_>>().join(" "));
        let index = page.report(at, Diagnostic { detail: page.join(lines.clone()), ..test });
        page.attach(index, lines, &TRACE);
    }
    heads.len()
}

/// `a/b/C.java` for the method `a.b.C.m` in `C.java`.
fn source_of(method: &str, file: &str) -> String {
    let package = method.rsplitn(3, '.').nth(2);
    package.map_or_else(|| file.into(), |package| format!("{}/{file}", package.replace('.', "/")))
}
