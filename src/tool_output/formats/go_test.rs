//! `go test`, with and without `-v`.

use std::collections::{HashMap, HashSet};

use crate::text::static_regex;
use crate::tool_output::{Diagnostic, Mention, Page, Role, Stop};

static_regex!(RESULT, r"^--- (?<outcome>FAIL|PASS|SKIP): (?<name>[^ ]+) \([0-9.]+s\)$");
static_regex!(RUNNING, r"^=== (?:RUN|CONT|NAME|PAUSE) +(?<name>[^ ]+)$");
static_regex!(PACKAGE, r"^(?<outcome>FAIL|ok|\?)\s+(?<package>[^\s]+)\s+(?<rest>[0-9.]+s.*|\(cached\).*|\[.*\])$");
static_regex!(LOGGED, r"^(?<path>[^ :]+\.go):(?<line>[0-9]+):(?: (?<message>.*))?$");
static_regex!(CLOSING, r"^(?:FAIL|PASS|exit status 1|coverage: .* of statements|[^\s]+\s+coverage: .*)$");

/// What one package has printed so far.
#[derive(Default)]
struct Package<'a> {
    /// Each failed test's name and line.
    failed: Vec<(&'a str, usize)>,
    output: HashMap<&'a str, Vec<usize>>,
    /// Whether the test binary has said its own last word.
    has_ended: bool,
}

pub(super) fn read(page: &mut Page<'_, '_>) {
    if !page.mentions("--- FAIL: ") && !page.mentions("FAIL\t") {
        return;
    }
    page.recognise("go");
    let (mut package, mut current) = (Package::default(), None);
    for at in 0..page.len() {
        if let Some(found) = page.captures(at, &RESULT).or_else(|| page.captures(at, &RUNNING)) {
            let name = found.name("name").map_or("", |name| name.as_str());
            current = Some((name, page.indent(at)));
            if found.name("outcome").is_some_and(|outcome| outcome.as_str() == "FAIL") {
                package.failed.push((name, at));
                package.has_ended = false;
            }
            page.explain(at);
        } else if let Some(found) = page.captures(at, &PACKAGE) {
            let is_whole = package.has_ended && !package.failed.is_empty();
            if &found["outcome"] == "FAIL" && !is_whole {
                page.stop(at, if found["rest"].starts_with('[') { Stop::Early } else { Stop::Crash });
            }
            page.explain(at);
            report(page, std::mem::take(&mut package), &found["package"]);
            current = None;
        } else if page.matches(at, &CLOSING) {
            package.has_ended |= page.text(at) == "FAIL";
            page.explain(at);
        } else if let Some((name, margin)) = current.filter(|_| page.is_unread(at)) {
            let is_panic = page.text(at).starts_with("panic: ");
            let is_example = name.starts_with("Example") && !package.failed.is_empty();
            if is_panic || is_example || page.indent(at) > margin || page.matches(at, &LOGGED) {
                package.output.entry(name).or_default().push(at);
            }
            if is_panic {
                page.stop(at, Stop::Crash);
                current = None;
            }
        }
    }
    if !package.failed.is_empty() {
        page.lacks_summary();
    }
    report(page, package, "");
}

fn report(page: &mut Page<'_, '_>, mut package: Package<'_>, path: &str) {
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
        let texts: Vec<_> = lines.iter().map(|&line| page.text(line)).collect();
        // What was logged last is likelier to be the assertion than what was logged first.
        let last = texts.iter().rposition(|text| LOGGED.is_match(text) || text.starts_with("panic: ")).unwrap_or(0);
        let place = texts.get(last).and_then(|text| LOGGED.captures(text));
        let said = texts.iter().skip(last).filter(|text| !text.starts_with("Error Trace:")).take(4);
        let assertion: Vec<_> = said
            .map(|text| {
                LOGGED
                    .captures(text)
                    .map_or(*text, |found| found.name("message").map_or("", |message| message.as_str()))
            })
            .collect();
        let test = Diagnostic::failed_test(name, path, place.iter().map(Mention::of).collect(), &assertion.join(" "));
        let index = page.report(at, Diagnostic { detail: texts.join("\n"), package: path.into(), ..test });
        page.mark(lines, Role::Body(index));
    }
    for lines in package.output.into_values() {
        page.mark(lines.iter().copied().filter(|&at| page.matches(at, &LOGGED)).collect::<Vec<_>>(), Role::Known);
        page.mark(lines, Role::Aside);
    }
}
