//! Formatters that name whole files: Prettier, Black, ruff, and those that print a bare list, as `gofmt -l` does.

use crate::text::static_regex;
use crate::tool_output::{Diagnostic, Mention, Page, Stop};

const UNFORMATTED: &str = "this file is not formatted";

static_regex!(WARNED, r"^\[warn\] (?<path>.+\.[A-Za-z0-9]+|[^ ]+)$");
static_regex!(SUMMARY, r"^\[warn\] Code style issues found in (?:the above file|([0-9]+) files)");
static_regex!(
    ERROR,
    r"^(?:\[error\] (?<path>.+?): (?<message>[A-Za-z]*Error: .*?)(?: \((?<line>[0-9]+):(?<column>[0-9]+)\))?)$"
);
static_regex!(
    HALTED,
    r"^(?:Error occurred when checking code style|error: cannot format |[0-9]+ files? would .*fail to reformat)"
);
static_regex!(WOULD, r"^[Ww]ould reformat:? (?<path>.+)$");
static_regex!(BANNER, r"^(?:Checking formatting\.\.\.$|Oh no! |\[error\] [> ]*[0-9]* +\|)");
static_regex!(BARE_PATH, r"^[^ :]+\.[A-Za-z0-9]+$");

pub(super) fn read(page: &mut Page<'_, '_>) {
    if page.mentions("Checking formatting...") || page.mentions("Code style issues found") {
        page.recognise("prettier");
        let listed = files(page, &WARNED);
        for at in page.find(&ERROR) {
            page.captures(at, &ERROR).map(|found| page.report(at, Diagnostic::of(&found)));
        }
        if !page.tally(&SUMMARY, listed) && page.find(&HALTED).is_empty() && listed > 0 {
            page.lacks_summary();
        }
    } else if page.mentions("ould reformat") {
        // With `--diff`, the diff says more.
        if page.diagnostics().iter().any(|diagnostic| diagnostic.is_diff) {
            page.explain_all(&WOULD);
        }
        files(page, &WOULD);
    } else {
        let is_list = (0..page.len()).all(|at| page.is_blank(at) || page.matches(at, &BARE_PATH));
        for at in (0..page.len()).filter(|_| is_list) {
            if !page.is_blank(at) {
                let listed = Diagnostic::new([Mention::file(page.text(at))], "the command lists this file");
                page.report(at, Diagnostic { is_guess: true, is_diff: true, ..listed });
            }
        }
        return;
    }
    page.explain_all(&BANNER);
    page.stop_all(&HALTED, Stop::Early);
}

/// Returns how many there are.
fn files(page: &mut Page<'_, '_>, regex: &regex::Regex) -> usize {
    let lines = page.find(regex);
    for &at in &lines {
        page.captures(at, regex).map(|found| page.report(at, Diagnostic::new([Mention::of(&found)], UNFORMATTED)));
    }
    lines.len()
}
