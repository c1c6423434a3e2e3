//! Jest's default and verbose reporters.

use std::collections::{HashMap, HashSet};

use percent_encoding::percent_decode_str;

use crate::text::static_regex;
use crate::tool_output::{Diagnostic, Mention, Page, Role, Stop};

static_regex!(SUITE, r"^(?:FAIL|PASS) +(?:[^ .]+ +)?(?<file>.+?\.[a-z]+)(?: \([0-9.]+ m?s.*\))?$");
static_regex!(BULLET, r"^● (?<name>.+)$");
static_regex!(FRAME, r"^at (?:.* \()?(?<path>[^()]+):(?<line>[0-9]+):(?<column>[0-9]+)\)?$");
static_regex!(GRAMMAR, r"^(?:at .*(?:[0-9]|\))$|[> ]*[0-9]* *\||[+-] |(?:Expected|Received)[a-z ]*:)");
static_regex!(CONSOLE, r"^(?:● Console|console\.[a-z]+)$");
static_regex!(ANNOTATION, r"^::error .*title=(?<title>.*?)::");
static_regex!(TICK, r"^[✓✕√×○✎] ");
static_regex!(TESTS, r"^Tests: +(?:([0-9]+) failed, )?.*total$");
static_regex!(BAILED, r"^Test Suites: .* [0-9]+ of [0-9]+ total$");
static_regex!(
    CLOSING,
    r"^(?:Test Suites: .* total$|Snapshots: +[0-9]|Time: +[0-9]|Ran all test suites|Summary of all failing tests$|Snapshot Summary$|› [0-9]+ snapshots? )"
);

pub(super) fn read(page: &mut Page<'_, '_>) {
    let is_jest = page.mentions("Test Suites: ") || (page.mentions("● ") && page.mentions("FAIL "));
    if !is_jest {
        return;
    }
    page.recognise("jest");
    let (mut file, mut is_repeat, mut listed) = ("", false, 0);
    let mut reported = HashMap::new();
    for at in 0..page.len() {
        // The reporter for GitHub says it all again.
        if let Some(name) = page.text(at).strip_prefix("::group::Errors thrown in ") {
            (file, is_repeat) = (name, true);
        } else if page.text(at) == "::endgroup::" {
            is_repeat = false;
        } else if page.text(at) == "Summary of all failing tests" || page.text(at).starts_with("Test Suites: ") {
            is_repeat = page.text(at).starts_with("Summary");
        } else if let Some(found) = page.captures(at, &SUITE) {
            file = found.name("file").map_or("", |file| file.as_str().trim_start_matches("./"));
            page.explain(at);
            titles(page, at);
        } else if page.matches(at, &CONSOLE) {
            let lines = page.under(at);
            let is_own = |&line: &usize| page.matches(line, &GRAMMAR) || page.matches(line, &CONSOLE);
            page.mark((at..lines.end).filter(is_own).collect::<Vec<_>>(), Role::Known);
            page.mark(lines, Role::Log);
        } else if let Some(found) = page.captures(at, &BULLET) {
            if &found["name"] == "Test suite failed to run" || file.is_empty() {
                page.stop(at, Stop::Early);
                continue;
            }
            let (name, lines) = (format!("{file} › {}", &found["name"]), page.under(at));
            let index = match reported.get(&name).filter(|_| is_repeat) {
                Some(&index) => index,
                None => {
                    listed += 1;
                    let frames = lines.clone().filter_map(|line| FRAME.captures(page.text(line)));
                    let own = frames.map(|frame| Mention::of(&frame)).find(|frame| frame.path.ends_with(file));
                    let said = lines.clone().map(|line| page.text(line)).filter(|text| !text.is_empty());
                    let is_source =
                        |text: &&str| text.starts_with("at ") || text.contains(" |") || text.starts_with("- Expected");
                    let assertion = said.take_while(|text| !is_source(text)).take(3).collect::<Vec<_>>().join(" ");
                    let test = Diagnostic::failed_test(
                        &name,
                        "",
                        own.into_iter().chain([Mention::file(file)]).collect(),
                        &assertion,
                    );
                    page.report(at, Diagnostic { detail: page.join(lines.clone()), ..test })
                }
            };
            reported.insert(name, index);
            page.mark([at], Role::Part(index));
            page.attach(index, lines, &GRAMMAR);
        }
    }
    let titles: HashSet<_> = reported.keys().filter_map(|name| Some(name.split_once(" › ")?.1)).collect();
    for at in page.find(&ANNOTATION) {
        let title = page
            .captures(at, &ANNOTATION)
            .map(|found| percent_decode_str(&found["title"]).decode_utf8_lossy().into_owned());
        if title.is_some_and(|title| titles.contains(title.as_str())) {
            page.explain(at);
        }
    }
    // It reads the same where whole files were skipped.
    for at in page.find(&BAILED) {
        if !page.text(at).contains("skipped") {
            page.stop(at, Stop::Early);
        }
    }
    page.explain_all(&CLOSING);
    if !page.tally(&TESTS, listed) {
        page.lacks_summary();
    }
}

/// The tree of titles under a file's name.
fn titles(page: &mut Page<'_, '_>, suite: usize) {
    let margin = page.indent(suite);
    for at in
        page.until(suite + 1, |at| page.is_blank(at) || page.indent(at) <= margin || page.text(at).starts_with('●'))
    {
        page.mark([at], if page.matches(at, &TICK) { Role::Known } else { Role::Aside });
    }
}
