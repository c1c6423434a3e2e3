//! `path:line[:column]: message`, which gcc, clang, javac, go vet, flake8 and most small tools print.

use regex::Captures;

use crate::text::static_regex;
use crate::tool_output::{Diagnostic, Mention, Page, Stop, wording};

static_regex!(PLACE, r"^(?<path>.+?):(?<line>[0-9]+)(?::(?<column>[0-9]+))?(?:$|[:, )] *(?:- )?(?<message>.*))");
// Quoted source, as in `12 | text`, and the marks under it.
static_regex!(pub(super) QUOTE, r"^(?:[>+ ]*[0-9]* *[|│]|[\^~ -]+$|:::)");
static_regex!(
    CONTEXT,
    r"^(?:In file included from .*[:,]$|from [^ ]+:[0-9:]+[:,]$|[^ :]+: (?:In (?:[a-z]+ )*(?:function|constructor|destructor|instantiation|substitution)|At (?:top level|global scope)).*:$|# \[?[^ ]+\]?(?: \[[^ ]+\])?$|cc1[a-z]*: (?:all|some) warnings being treated as errors$|\*{13} Module [^ ]+$|[0-9]+ {2,}[A-Z]{1,3}[0-9]{3} |Your code has been rated at |Starting audit\.\.\.$|Audit done\.$|Note: .*(?:Recompile with|deprecated API|unchecked or unsafe))"
);
static_regex!(FRAME, r"^(?:at |from |File |thread '|Diff in )|\.rb:[0-9]+:in [`']|\.go:[0-9]+ \+0x|: \*\*\* ");
static_regex!(CODED, r"\[[A-Za-z]+[0-9]+\]$");

pub(super) fn read(page: &mut Page<'_, '_>) {
    page.explain_all(&CONTEXT);
    let mut previous = None;
    for at in 0..page.len() {
        let Some(found) = place_at(page, at) else { continue };
        let message = found.name("message").map_or("", |message| message.as_str());
        // A note explains the diagnostic above it, unless it has a rule's code, as shellcheck's do.
        let is_note = message.starts_with("note:") && !CODED.is_match(message);
        let index = match previous {
            _ if !is_note => page.report(at, diagnostic(&found, page.text(at))),
            Some(index) => index,
            None => continue,
        };
        previous = Some(index);
        page.attach(index, at..below(page, at), &QUOTE);
        // go vet checks nothing in a package that does not compile.
        if page.text(at).starts_with("vet: ") {
            page.stop(at, Stop::Early);
        }
    }
}

/// The end of what belongs to the diagnostic on this line: indented lines, and a line of source above a caret.
pub(super) fn below(page: &Page<'_, '_>, head: usize) -> usize {
    let has_caret = |at: usize| page.text(at + 1).starts_with(['^', '~']) && QUOTE.is_match(page.text(at + 1));
    let belongs = |at: usize| {
        let is_set_off = page.indent(at) > page.indent(head) && place_at(page, at).is_none();
        !page.is_blank(at) && (is_set_off || QUOTE.is_match(page.text(at)) || (at == head + 1 && has_caret(at)))
    };
    page.until(head + 1, |at| !belongs(at)).end
}

fn place_at<'a>(page: &Page<'a, '_>, at: usize) -> Option<Captures<'a>> {
    let text = page.text(at);
    let found = page.captures(at, &PLACE).filter(|_| !QUOTE.is_match(text) && !FRAME.is_match(text))?;
    // "cannot read a.py:3" is about the tool, whatever file it names.
    let lead = &found["path"];
    (!lead.contains(' ') || wording::stop_in(lead).is_none()).then_some(found)
}

fn diagnostic(found: &Captures<'_>, line: &str) -> Diagnostic {
    // Words may come first, as in `error: src/a.rs:3`, and a path may hold spaces.
    let lead = &found["path"];
    let tails = lead.rmatch_indices([' ', '(']).take(4).map(|(offset, _)| &lead[offset + 1..]);
    let mentions = std::iter::once(lead).chain(tails).map(|path| Mention::captured(path, found));
    let message = found.name("message").map_or("", |message| message.as_str());
    let message = if message.is_empty() && lead.contains(' ') { line } else { message };
    // So may a task's name, as in `web lint: a.py:3`.
    let task = lead
        .rsplit_once(": ")
        .map(|(task, _)| task)
        .filter(|task| task.contains([' ', ':']) && !wording::may_report_failure(task) && !task.contains("warn"));
    Diagnostic { is_guess: true, package: task.unwrap_or_default().into(), ..Diagnostic::new(mentions, message) }
}
