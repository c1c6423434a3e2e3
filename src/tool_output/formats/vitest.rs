//! Vitest's default and verbose reporters, and the annotations that it adds in a workflow.

use std::collections::HashMap;

use crate::text::static_regex;
use crate::tool_output::page::numbers;
use crate::tool_output::{Diagnostic, Mention, Page, Role, Stop};

static_regex!(FAIL, r"^FAIL +(?<name>(?:\|[^|]+\| +|[^ .]+ {2})?(?<file>[^>\[]+?)(?: > .*| (?<whole>\[ .* \]))?)$");
static_regex!(RULE, r"^⎯+(?:\[[0-9]+/[0-9]+\]⎯*| Failed (?:Tests|Suites) [0-9]+ ⎯+)?$");
static_regex!(UNHANDLED, r"^⎯+ (?:Unhandled|Uncaught|Startup) ");
static_regex!(FRAME, r"^❯ (?:.* )?(?<path>[^ ]+):(?<line>[0-9]+):(?<column>[0-9]+)$");
static_regex!(GRAMMAR, r"^(?:❯ .*:[0-9]+:[0-9]+$|[0-9]* *\||[+-] |(?:Expected|Received): )");
static_regex!(TESTS, r"^Tests {2}(?:([0-9]+) failed)?.*(?:\([0-9]+\)|no tests)$");
static_regex!(TOTALS, r"^(?:Test Files|Tests) {2}(?<parts>.*) \((?<total>[0-9]+)\)$");
static_regex!(NUMBER, r"([0-9]+)");
static_regex!(
    PROGRESS,
    r"^(?:RUN +v[0-9]|[✓×↓❯→] |Start at {2}|Duration {2}|Snapshots {2}|Test Files {2}|[·x-]+$|JUNIT report written)"
);
static_regex!(CONSOLE, r"^std(?:out|err) \| ");
static_regex!(ANNOTATION, r"^::error .*title=(?<title>.*?)(?:,line=[0-9]+,column=[0-9]+)?::");

pub(super) fn read(page: &mut Page<'_, '_>) {
    if !page.mentions("⎯⎯") && !page.mentions("Test Files  ") {
        return;
    }
    page.recognise("vitest");
    let mut reported: HashMap<String, usize> = HashMap::new();
    let mut listed = 0;
    for first in page.find(&FAIL) {
        // Tests that fail alike share one error.
        let heads = page.until(first, |at| !page.matches(at, &FAIL));
        let lines = page.until(heads.end, |at| {
            page.text(at).starts_with('⎯') || page.matches(at, &FAIL) || page.matches(at, &TOTALS)
        });
        for at in heads {
            let Some(found) = page.captures(at, &FAIL) else { continue };
            if found.name("whole").is_some() {
                page.stop(at, Stop::Early);
                continue;
            }
            let (name, file) = (crate::text::squeeze(&found["name"]), &found["file"]);
            let first_lines = lines.start..lines.end.min(lines.start + 400);
            let frames = first_lines.clone().filter_map(|at| FRAME.captures(page.text(at)));
            let own = frames.map(|frame| Mention::of(&frame)).find(|frame| frame.path.ends_with(file));
            let assertion =
                first_lines.clone().map(|at| page.text(at)).find(|text| !text.is_empty()).unwrap_or_default();
            let test =
                Diagnostic::failed_test(&name, "", own.into_iter().chain([Mention::file(file)]).collect(), assertion);
            let detail = page.join(first_lines);
            let index = page.report(at, Diagnostic { detail, ..test });
            reported.insert(name, index);
            listed += 1;
        }
        if let Some(index) = page.diagnostics().len().checked_sub(1).filter(|_| !page.text(first).ends_with(" ]")) {
            page.attach(index, lines, &GRAMMAR);
        }
    }
    page.stop_all(&UNHANDLED, Stop::Crash);
    for at in page.find(&ANNOTATION) {
        let title = page
            .captures(at, &ANNOTATION)
            .map(|found| percent_encoding::percent_decode_str(&found["title"]).decode_utf8_lossy().into_owned());
        // A project's name is spelt differently there. One that names no test goes with a stop.
        if title.is_some_and(|title| reported.contains_key(&title) || title.starts_with('[') || !title.contains(" > "))
        {
            page.explain(at);
        }
    }
    for at in page.find(&CONSOLE) {
        page.explain(at);
        page.mark(page.until(at + 1, |next| page.is_blank(next)), Role::Log);
    }
    // After `--bail`, the parts come to less than the whole.
    let falls_short = |found: regex::Captures<'_>| {
        let counted =
            NUMBER.captures_iter(&found["parts"]).flat_map(|part| numbers(&part)).fold(0, usize::saturating_add);
        found["total"].parse().is_ok_and(|total: usize| counted < total)
    };
    let has_summary = !page.find(&TESTS).is_empty();
    for at in page.find(&TOTALS) {
        if page.captures(at, &TOTALS).is_some_and(falls_short) {
            page.stop(at, Stop::Early);
        }
    }
    page.tally(&TESTS, listed);
    if !has_summary {
        page.lacks_summary();
    }
    page.explain_all(&RULE);
    page.explain_all(&PROGRESS);
}
