//! RSpec's progress and documentation formats.

use crate::text::static_regex;
use crate::tool_output::{Diagnostic, Mention, Page, Role, Stop};

static_regex!(
    SUMMARY,
    r"^[0-9]+ examples?, ([0-9]+) failures?(?:, [0-9]+ pending)?(?:, [0-9]+ errors? occurred outside of examples)?$"
);
static_regex!(NUMBERED, r"^[0-9]+\) (?<name>.+)$");
static_regex!(RERUN, r"^rspec '?(?<path>.+?)(?::(?<line>[0-9]+)|(?<id>\[[0-9:]+\]))'? # ");
static_regex!(FRAME, r"^# (?<path>.+?):(?<line>[0-9]+)(?::in .*)?$");
static_regex!(GRAMMAR, r"^(?:# .+:[0-9]+|Failure/Error:|(?:expected|got): |[+-]|@@ )");
static_regex!(HALTED, r"^An error occurred (?:while loading|in an? `)|errors? occurred outside of examples$");
static_regex!(
    PROGRESS,
    r"^(?:[.F*]+$|Failures:$|Failed examples:$|Pending: \(|Finished in [0-9]|Randomized with seed [0-9]+$|Run options: )|\((?:FAILED - [0-9]+|PENDING: .*)\)$"
);

pub(super) fn read(page: &mut Page<'_, '_>) {
    if !page.mentions("Failure/Error:") && !page.mentions("Failed examples:") {
        return;
    }
    page.recognise("rspec");
    let mut reruns = page.find(&RERUN).into_iter();
    let is_documented = page.mentions("(FAILED - ");
    let (mut listed, mut titles_from) = (0, 0);
    for section in 0..page.len() {
        let is_pending = page.text(section).starts_with("Pending: (");
        if page.matches(section, &SUMMARY) {
            titles_from = section;
        }
        if !page.is_unread(section) || !(is_pending || page.text(section) == "Failures:") {
            continue;
        }
        if is_documented {
            titles(page, titles_from..section, page.indent(section));
        }
        titles_from = section;
        let margin = page.indent(section);
        let whole =
            page.until(section + 1, |at| page.text(at).starts_with("Finished in ") || page.text(at) == "Failures:");
        for at in whole.filter(|&at| page.indent(at) == margin + 2).collect::<Vec<_>>() {
            let Some(found) = page.captures(at, &NUMBERED) else { continue };
            let lines = page.under(at);
            if is_pending {
                let is_own = |&line: &usize| line == at || page.text(line).starts_with("# ");
                page.mark((at..lines.end).filter(is_own).collect::<Vec<_>>(), Role::Known);
                page.mark(lines, Role::Aside);
                continue;
            }
            let rerun = reruns.next();
            let example = rerun.and_then(|line| page.captures(line, &RERUN)).map(|found| Mention::of(&found));
            // Shared examples may have one name and one line, and then RSpec gives their positions.
            let id = rerun.and_then(|line| Some(page.captures(line, &RERUN)?.name("id")?.as_str())).unwrap_or_default();
            let file = example.as_ref().map_or("", |example| example.path.as_str()).to_owned();
            let frames = lines.clone().filter_map(|line| FRAME.captures(page.text(line)));
            let own = frames.map(|frame| Mention::of(&frame)).find(|frame| frame.path == file);
            let said = lines.clone().map(|line| page.text(line)).filter(|text| !text.is_empty());
            let assertion = said.take_while(|text| !text.starts_with("# ") && !text.starts_with("(compared")).take(4);
            let assertion = assertion.collect::<Vec<_>>().join(" ").replacen("Failure/Error: ", "", 1);
            let test = Diagnostic::failed_test(
                &found["name"],
                &format!("{file}{id}"),
                own.into_iter().chain(example).collect(),
                &assertion,
            );
            let index = page.report(at, Diagnostic { detail: page.join(lines.clone()), ..test });
            page.attach(index, lines, &GRAMMAR);
            page.mark(rerun, Role::Part(index));
            listed += 1;
        }
    }
    // An example that ends the process is counted, and gets no mark.
    let marks = |at| page.text(at).bytes().take_while(|mark| b".F*".contains(mark)).count();
    let progress = page.until(0, |at| page.text(at) == "Failures:" || page.text(at).starts_with("Pending: ("));
    let marked: usize = progress.map(marks).sum();
    if let [summary] = page.find(&SUMMARY)[..]
        && !is_documented
        && marked >= listed
        && page.text(summary).split(' ').next().and_then(|count| count.parse().ok()) > Some(marked)
    {
        page.stop(usize::MAX, Stop::Early);
    }
    let has_summary = !page.find(&SUMMARY).is_empty();
    page.stop_all(&HALTED, Stop::Early);
    page.tally(&SUMMARY, listed);
    if !has_summary {
        page.lacks_summary();
    }
    page.explain_all(&PROGRESS);
}

/// The tree of groups and examples.
fn titles(page: &mut Page<'_, '_>, lines: std::ops::Range<usize>, margin: usize) {
    for at in lines {
        let is_title = page.indent(at) > margin || page.indent(at + 1) > margin;
        if is_title && !page.matches(at, &PROGRESS) {
            page.mark([at], Role::Aside);
        }
    }
}
