//! `path:line[:column]: message`, which gcc, clang, javac, go vet, flake8 and most small tools print.

use regex::Captures;

use crate::text::static_regex;
use crate::tool_output::{Diagnostic, Incomplete, Location, TaskOutput, wording};

static_regex!(
    /// A diagnostic's first line.
    PLACE,
    r"^(?<path>.+?):(?<line>[0-9]+)(?::(?<column>[0-9]+))?(?:$|[:, )] *(?:- )?(?<message>.*))"
);
static_regex!(
    /// Quoted source, as in `12 | text`, and the marks under it.
    pub(super) QUOTE,
    r"^(?:[>+ ]*[0-9]* *[|│]|[\^~ -]+$|:::)"
);
static_regex!(
    /// The headings and closing lines that such tools print around their diagnostics.
    CONTEXT,
    r"^(?:In file included from .*[:,]$|from [^ ]+:[0-9:]+[:,]$|[^ :]+: (?:In (?:[a-z]+ )*(?:function|constructor|destructor|instantiation|substitution)|At (?:top level|global scope)).*:$|# \[?[^ ]+\]?(?: \[[^ ]+\])?$|cc1[a-z]*: (?:all|some) warnings being treated as errors$|\*{13} Module [^ ]+$|[0-9]+ {2,}[A-Z]{1,3}[0-9]{3} |Your code has been rated at |Starting audit\.\.\.$|Audit done\.$|Note: .*(?:Recompile with|deprecated API|unchecked or unsafe))"
);
static_regex!(
    /// Stack frames and other lines that hold a `path:line` and are no diagnostic.
    FRAME,
    r"^(?:at |from |File |thread '|Diff in )|\.rb:[0-9]+:in [`']|\.go:[0-9]+ \+0x|: \*\*\* "
);
static_regex!(
    /// A message that ends in a rule's code.
    CODED,
    r"\[[A-Za-z]+[0-9]+\]$"
);

/// Reads each line that starts with a place as a diagnostic, if its file turns out to exist.
pub(super) fn read(output: &mut TaskOutput<'_, '_>) {
    output.mark_all_known(&CONTEXT);
    let mut previous = None;
    for at in 0..output.len() {
        let Some(found) = place_at(output, at) else { continue };
        let message = found.name("message").map_or("", |message| message.as_str());
        // A note explains the diagnostic above it, unless it has a rule's code, as shellcheck's do.
        let is_note = message.starts_with("note:") && !CODED.is_match(message);
        if !is_note {
            previous = Some(output.add_diagnostic(at, diagnostic(&found, output.text(at))));
        }
        let Some(index) = previous else { continue };
        output.attach(index, at..below(output, at), &QUOTE);
        // go vet checks nothing in a package that does not compile.
        if output.text(at).starts_with("vet: ") {
            output.mark_incomplete(at, Incomplete::StoppedEarly);
        }
    }
}

/// The end of what belongs to the diagnostic on this line: indented lines, and a line of source above a caret.
pub(super) fn below(output: &TaskOutput<'_, '_>, head: usize) -> usize {
    let has_caret = |at: usize| output.text(at + 1).starts_with(['^', '~']) && QUOTE.is_match(output.text(at + 1));
    let belongs = |at: usize| {
        let is_set_off = output.indent(at) > output.indent(head) && place_at(output, at).is_none();
        !output.is_blank(at) && (is_set_off || QUOTE.is_match(output.text(at)) || (at == head + 1 && has_caret(at)))
    };
    output.unread_until(head + 1, |at| !belongs(at)).end
}

/// Matches a line against [`PLACE`], unless it only quotes source or names a place in passing.
fn place_at<'a>(output: &TaskOutput<'a, '_>, at: usize) -> Option<Captures<'a>> {
    let text = output.text(at);
    let found = output.captures(at, &PLACE)?;
    if QUOTE.is_match(text) || FRAME.is_match(text) {
        return None;
    }
    // "cannot read a.py:3" is about the tool, whatever file it names.
    let lead = &found["path"];
    (!lead.contains(' ') || wording::incomplete_reason(lead).is_none()).then_some(found)
}

/// The diagnostic for a match of [`PLACE`], with each way to read its path.
fn diagnostic(found: &Captures<'_>, line: &str) -> Diagnostic {
    // Words may come first, as in `error: src/a.rs:3`, and a path may hold spaces.
    let lead = &found["path"];
    let tails = lead.rmatch_indices([' ', '(']).take(4).map(|(offset, _)| &lead[offset + 1..]);
    let locations = std::iter::once(lead).chain(tails).map(|path| Location::captured(path, found));
    let message = found.name("message").map_or("", |message| message.as_str());
    let message = if message.is_empty() && lead.contains(' ') { line } else { message };
    // So may a task's name, as in `web lint: a.py:3`.
    let task = lead
        .rsplit_once(": ")
        .map(|(task, _)| task)
        .filter(|task| task.contains([' ', ':']) && !wording::may_report_failure(task) && !task.contains("warn"));
    Diagnostic { is_guess: true, package: task.unwrap_or_default().into(), ..Diagnostic::new(locations, message) }
}
