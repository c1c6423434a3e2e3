//! `path(line[,column]): message`, which MSVC, MSBuild, the C# compiler and tsc print.

use super::gnu;
use crate::text::static_regex;
use crate::tool_output::{Diagnostic, Incomplete, Role, TaskOutput};

static_regex!(
    /// A diagnostic's first line.
    PLACE,
    r"^(?<path>.+?)\((?<line>[0-9]+)(?:-(?<end_line>[0-9]+))?(?:,(?<column>[0-9]+)(?:-[0-9]+)?(?:,[0-9]+,[0-9]+)?)?\) ?: (?<message>.*)"
);
static_regex!(
    /// The same from tsc with `--pretty`.
    PRETTY,
    r"^(?<path>.+?):(?<line>[0-9]+):(?<column>[0-9]+) - (?<message>error TS[0-9]+: .*)"
);
static_regex!(
    /// MSBuild's form for what has no line, such as a link error.
    UNPLACED,
    r"^(?:[^ :]+ ?: )?(?:fatal )?error [A-Z]+[0-9]+ ?: "
);
static_regex!(
    /// The errors after which tsc checks no types: bad options, a missing file or bad syntax.
    TSC_HALTS,
    r"error TS(?:5[01][0-9]{2}|6046|6053|1800[23]|2688|100[2359]|11(?:09|10|27|28|31|36|46|60|61)|1434|17008):"
);
static_regex!(
    /// The progress and closing lines of MSBuild and tsc.
    CLOSING,
    r"^(?:Build FAILED\.|Build started .*|Time Elapsed .*|Errors +Files|[0-9]+ +[^ ]+\.[cm]?[tj]sx?:[0-9]+|Done Building Project .*|[^ ]+ -> .*\.(?:dll|exe|lib)|[^ ]+\.(?:c|cc|cpp|cxx))$"
);
static_regex!(
    /// Their counts of errors and warnings.
    COUNT,
    r"^(?:([0-9]+) Error\(s\)|[0-9]+ Warning\(s\)|Found ([0-9]+) errors?(?: in .*[0-9]| in [0-9]+ files)?\.?)$"
);

/// Reads each diagnostic with its notes, and checks the closing count against them.
pub(super) fn read(output: &mut TaskOutput<'_, '_>) {
    if !output.contains_any(&["): ", ") : ", "error TS"]) {
        return;
    }
    let mut listed = 0;
    let mut previous = None;
    for at in 0..output.len() {
        let text = output.text(at);
        let found = output.captures(at, &PRETTY).or_else(|| output.captures(at, &PLACE));
        // `a.py:3: call f(2): wrong` is another format's.
        let found = found.filter(|found| !found["path"].contains(": ") && !gnu::QUOTE.is_match(text));
        if output.is_unread(at) && TSC_HALTS.is_match(text) && found.is_none() {
            output.mark_incomplete(at, Incomplete::StoppedEarly);
        }
        let diagnostic = match found {
            Some(found) if found["message"].starts_with("note:") || found["message"].starts_with("message :") => {
                output.mark([at], previous.map_or(Role::Unread, Role::FreeText));
                continue;
            }
            Some(found) => Diagnostic { is_guess: !found["message"].starts_with("error "), ..Diagnostic::of(&found) },
            None if output.matches(at, &UNPLACED) => Diagnostic::new([], text),
            None => continue,
        };
        let index = output.add_diagnostic(at, diagnostic);
        listed += 1;
        previous = Some(index);
        let is_next = |at| output.matches(at, &PLACE) || output.matches(at, &PRETTY) || output.matches(at, &COUNT);
        let margin = output.indent(at);
        output.attach(index, output.unread_until(at + 1, |at| output.indent(at) <= margin || is_next(at)), &gnu::QUOTE);
        if text.contains("error TS") {
            output.recognise("tsc");
        }
        if TSC_HALTS.is_match(text) {
            output.mark_incomplete(at, Incomplete::StoppedEarly);
        }
    }
    if listed > 0 && output.contains_any(&["Error(s)", "Errors  Files", "Found "]) {
        output.mark_all_known(&CLOSING);
        output.check_summaries(&COUNT, listed);
    }
}
