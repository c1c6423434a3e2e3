//! mypy, whose notes never fail it.

use super::gnu;
use crate::text::static_regex;
use crate::tool_output::{Diagnostic, Page, Stop};

static_regex!(
    SUMMARY,
    r"^Found ([0-9]+) errors? in [0-9]+ files? \((?:checked [0-9]+ source files?|errors prevented further checking)\)$"
);
static_regex!(
    ERROR,
    r"^(?<path>[^:]+\.pyi?)(?::(?<line>[0-9]+))?(?::(?<column>[0-9]+))?(?::[0-9]+:[0-9]+)?: (?<message>error: .*)"
);
static_regex!(NOTE, r"^[^:]+\.pyi?(?::[0-9]+)*: note: ");

pub(super) fn read(page: &mut Page<'_, '_>) {
    if !page.mentions("Found ") || page.find(&SUMMARY).is_empty() {
        return;
    }
    page.recognise("mypy");
    let errors = page.find(&ERROR);
    for &at in &errors {
        if let Some(found) = page.captures(at, &ERROR) {
            let index = page.report(at, Diagnostic::of(&found));
            // With `--pretty` the message is wrapped, and its source follows.
            let lines =
                page.until(at + 1, |line| line > at + 8 || page.matches(line, &ERROR) || page.matches(line, &NOTE));
            let caret = lines.into_iter().find(|&line| page.text(line).starts_with('^'));
            page.attach(index, at..caret.map_or_else(|| gnu::below(page, at), |caret| caret + 1), &gnu::QUOTE);
        }
    }
    page.explain_all(&NOTE);
    for at in page.find(&SUMMARY) {
        if page.text(at).contains("prevented") {
            page.stop(at, Stop::Early);
        }
    }
    page.tally(&SUMMARY, errors.len());
}
