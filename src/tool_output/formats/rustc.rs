//! A message above ` --> path:line:column`, which rustc, clippy and ruff print, and what cargo prints around it.

use crate::text::static_regex;
use crate::tool_output::{Diagnostic, Doubt, Mention, Page, Role};

static_regex!(ARROW, r"^--> (?<path>.+?):(?:cell [0-9]+:)?(?<line>[0-9]+):(?<column>[0-9]+)$");
static_regex!(
    SNIPPET,
    r"^(?:[0-9]* *[|+~-](?: |$)|\.\.\.|:::|--> |= (?:note|help|warning): |(?:note|help|info): |For more information about)"
);
static_regex!(
    CARGO,
    r"^(?:(?:Compiling|Checking|Downloading|Downloaded|Updating|Locking|Adding|Blocking|Fresh|Documenting) [^ ]+ v?[0-9]|Finished .* target\(s\) in |warning: `.*` \(.*\) generated [0-9]+ warning|warning: build failed, waiting for other jobs|warning: [0-9]+ warnings? emitted|For more information about (?:this|an) error|Some errors have detailed explanations)"
);
static_regex!(
    NOT_COMPILED,
    r"^error: could not compile `(?<package>[^`]+)`(?: \((?<target>[^)]+)\))? due to (?:(?<count>[0-9]+) )?previous error"
);
static_regex!(ABORTING, r"^error: aborting due to ([0-9]+) previous error");
static_regex!(RUFF_COUNT, r"^Found (?:([0-9]+) errors?|[0-9]+ errors? \([0-9]+ fixed, ([0-9]+) remaining\))\.$");
static_regex!(RUFF_FIXES, r"^(?:\[\*\] [0-9]+ fixable with |No fixes available \(|[0-9]+ files? would be reformatted)");

pub(super) fn read(page: &mut Page<'_, '_>) {
    if page.mentions("fixable with") || page.mentions("No fixes available") || page.mentions("would be reformatted") {
        page.explain_all(&RUFF_FIXES);
    }
    if !page.mentions("--> ") && !page.mentions("target(s)") {
        return;
    }
    // Warnings from the build of tests are not what failed.
    let ran_tests = page.diagnostics().iter().any(|diagnostic| diagnostic.test.is_some());
    let mut listed = 0;
    page.explain_all(&CARGO);
    for at in page.find(&ARROW) {
        let Some(found) = page.captures(at, &ARROW) else { continue };
        let Some(head) = at.checked_sub(1).filter(|&head| page.is_unread(head) && !page.is_blank(head)) else {
            continue;
        };
        let margin = page.indent(head);
        let is_outside = |line| {
            let is_next = page.matches(line + 1, &ARROW) && !SNIPPET.is_match(page.text(line));
            page.is_blank(line) || is_next || (page.indent(line) <= margin && !SNIPPET.is_match(page.text(line)))
        };
        let lines = page.until(at, is_outside);
        let message = page.text(head);
        if ran_tests && message.starts_with("warning") {
            page.mark(lines.clone().filter(|&line| SNIPPET.is_match(page.text(line))).collect::<Vec<_>>(), Role::Known);
            page.mark(head..lines.end, Role::Aside);
            page.mark([head], Role::Known);
            continue;
        }
        let mut diagnostic = Diagnostic::new([Mention::of(&found)], message);
        if message.starts_with("unformatted:") {
            diagnostic.detail = page.join(at + 1..lines.end);
            diagnostic.variant = super::diff::edits(
                lines.clone().map(|line| page.text(line).trim_start_matches(char::is_numeric).trim()),
            );
        }
        let index = page.report(head, diagnostic);
        page.attach(index, lines, &SNIPPET);
        listed += 1;
        page.recognise(if message.starts_with("error") || message.starts_with("warning") { "cargo" } else { "ruff" });
    }
    for at in page.find(&NOT_COMPILED) {
        let Some(found) = page.captures(at, &NOT_COMPILED) else { continue };
        let in_library = found.name("target").is_none_or(|target| matches!(target.as_str(), "lib" | "build script"));
        // Its count is not held against the list: cargo lists once what two targets both report.
        page.doubt(at, Doubt::Package { name: found["package"].into(), in_library });
    }
    if listed > 0 {
        page.tally(&ABORTING, listed);
        page.tally(&RUFF_COUNT, listed);
    }
}
