//! mypy, whose notes never fail it.

use super::gnu;
use crate::text::static_regex;
use crate::tool_output::{Diagnostic, Incomplete, TaskOutput};

static_regex!(
    /// The closing line, with the count of errors.
    SUMMARY,
    r"^Found ([0-9]+) errors? in [0-9]+ files? \((?:checked [0-9]+ source files?|errors prevented further checking)\)$"
);
static_regex!(
    /// An error, with as much of a position as mypy was told to give.
    ERROR,
    r"^(?<path>[^:]+\.pyi?)(?::(?<line>[0-9]+))?(?::(?<column>[0-9]+))?(?::[0-9]+:[0-9]+)?: (?<message>error: .*)"
);
static_regex!(
    /// A note, which is never the cause of a failure.
    NOTE,
    r"^[^:]+\.pyi?(?::[0-9]+)*: note: "
);

/// Reads the errors, and checks the summary's count against them.
pub(super) fn read(output: &mut TaskOutput<'_, '_>) {
    if !output.contains("Found ") || output.find(&SUMMARY).is_empty() {
        return;
    }
    output.recognise("mypy");
    let errors = output.find(&ERROR);
    for &at in &errors {
        if let Some(found) = output.captures(at, &ERROR) {
            let index = output.add_diagnostic(at, Diagnostic::of(&found));
            // With `--pretty` the message is wrapped, and its source follows.
            let lines = output.unread_until(at + 1, |line| {
                line > at + 8 || output.matches(line, &ERROR) || output.matches(line, &NOTE)
            });
            let caret = lines.into_iter().find(|&line| output.text(line).starts_with('^'));
            output.attach(index, at..caret.map_or_else(|| gnu::below(output, at), |caret| caret + 1), &gnu::QUOTE);
        }
    }
    output.mark_all_known(&NOTE);
    for at in output.find(&SUMMARY) {
        if output.text(at).contains("prevented") {
            output.mark_incomplete(at, Incomplete::StoppedEarly);
        }
    }
    output.check_summaries(&SUMMARY, errors.len());
}
