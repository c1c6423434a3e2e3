//! `path(line[,column]): message`, which MSVC, MSBuild, the C# compiler and tsc print.

use super::gnu;
use crate::text::static_regex;
use crate::tool_output::{Diagnostic, Page, Role, Stop};

static_regex!(
    PLACE,
    r"^(?<path>.+?)\((?<line>[0-9]+)(?:-(?<end_line>[0-9]+))?(?:,(?<column>[0-9]+)(?:-[0-9]+)?(?:,[0-9]+,[0-9]+)?)?\) ?: (?<message>.*)"
);
// tsc with `--pretty`.
static_regex!(PRETTY, r"^(?<path>.+?):(?<line>[0-9]+):(?<column>[0-9]+) - (?<message>error TS[0-9]+: .*)");
// MSBuild's form for what has no line, such as a link error.
static_regex!(UNPLACED, r"^(?:[^ :]+ ?: )?(?:fatal )?error [A-Z]+[0-9]+ ?: ");
// After bad options, a missing file or bad syntax, tsc checks no types.
static_regex!(
    TSC_HALTS,
    r"error TS(?:5[01][0-9]{2}|6046|6053|1800[23]|2688|100[2359]|11(?:09|10|27|28|31|36|46|60|61)|1434|17008):"
);
static_regex!(
    CLOSING,
    r"^(?:Build FAILED\.|Build started .*|Time Elapsed .*|Errors +Files|[0-9]+ +[^ ]+\.[cm]?[tj]sx?:[0-9]+|Done Building Project .*|[^ ]+ -> .*\.(?:dll|exe|lib)|[^ ]+\.(?:c|cc|cpp|cxx))$"
);
static_regex!(
    COUNT,
    r"^(?:([0-9]+) Error\(s\)|[0-9]+ Warning\(s\)|Found ([0-9]+) errors?(?: in .*[0-9]| in [0-9]+ files)?\.?)$"
);

pub(super) fn read(page: &mut Page<'_, '_>) {
    if !["): ", ") : ", "error TS"].iter().any(|sign| page.mentions(sign)) {
        return;
    }
    let (mut listed, mut previous) = (0, None);
    for at in 0..page.len() {
        let text = page.text(at);
        let found = page.captures(at, &PRETTY).or_else(|| page.captures(at, &PLACE));
        // `a.py:3: call f(2): wrong` is another format's.
        let found = found.filter(|found| !found["path"].contains(": ") && !gnu::QUOTE.is_match(text));
        if page.is_unread(at) && TSC_HALTS.is_match(text) && found.is_none() {
            page.stop(at, Stop::Early);
        }
        let diagnostic = match found {
            Some(found) if found["message"].starts_with("note:") || found["message"].starts_with("message :") => {
                page.mark([at], previous.map_or(Role::Unread, Role::Body));
                continue;
            }
            Some(found) => Diagnostic { is_guess: !found["message"].starts_with("error "), ..Diagnostic::of(&found) },
            None if page.matches(at, &UNPLACED) => Diagnostic::new([], text),
            None => continue,
        };
        let index = page.report(at, diagnostic);
        (listed, previous) = (listed + 1, Some(index));
        let is_next = |at| page.matches(at, &PLACE) || page.matches(at, &PRETTY) || page.matches(at, &COUNT);
        let margin = page.indent(at);
        page.attach(index, page.until(at + 1, |at| page.indent(at) <= margin || is_next(at)), &gnu::QUOTE);
        if text.contains("error TS") {
            page.recognise("tsc");
        }
        if TSC_HALTS.is_match(text) {
            page.stop(at, Stop::Early);
        }
    }
    if listed > 0 && (page.mentions("Error(s)") || page.mentions("Errors  Files") || page.mentions("Found ")) {
        page.explain_all(&CLOSING);
        page.tally(&COUNT, listed);
    }
}
