//! A message above ` --> path:line:column`, which rustc, clippy and ruff print, and what cargo prints around it.

use std::ops::Range;

use crate::text::static_regex;
use crate::tool_output::{Diagnostic, EarlyExitHint, Location, Role, TaskOutput};

static_regex!(
    /// The line with a diagnostic's place, under its message.
    ARROW,
    r"^--> (?<path>.+?):(?:cell [0-9]+:)?(?<line>[0-9]+):(?<column>[0-9]+)$"
);
static_regex!(
    /// Quoted source, marks, notes and help, and the rule that ruff draws between two hunks.
    SNIPPET,
    r"^(?:[0-9]* *[|+~-](?: |$)|-{80}$|\.\.\.|:::|--> |= (?:note|help|warning): |(?:note|help|info): |For more information about)"
);
static_regex!(
    /// Cargo's progress and closing lines.
    CARGO,
    r"^(?:(?:Compiling|Checking|Downloading|Downloaded|Updating|Locking|Adding|Blocking|Fresh|Documenting) [^ ]+ v?[0-9]|Blocking waiting for file lock |Finished .* target\(s\) in |warning: `.*` \(.*\) generated [0-9]+ warning|warning: build failed, waiting for other jobs|warning: [0-9]+ warnings? emitted|For more information about (?:this|an) error|Some errors have detailed explanations)"
);
static_regex!(
    /// Cargo's line about a package that failed to compile.
    NOT_COMPILED,
    r"^error: could not compile `(?<package>[^`]+)`(?: \((?<target>[^)]+)\))? due to (?:(?<count>[0-9]+) )?previous error"
);
static_regex!(
    /// rustc's count of errors.
    ABORTING,
    r"^error: aborting due to ([0-9]+) previous error"
);
static_regex!(
    /// ruff's count of errors, or of those that remain after its fixes.
    RUFF_COUNT,
    r"^Found (?:([0-9]+) errors?|[0-9]+ errors? \([0-9]+ fixed, ([0-9]+) remaining\))\.$"
);
static_regex!(
    /// ruff's closing lines about fixes.
    RUFF_FIXES,
    r"^(?:\[\*\] [0-9]+ fixable with |No fixes available \(|[0-9]+ unsafe fix(?:es)? available with |[0-9]+ files? would be reformatted)"
);
static_regex!(
    /// ruff's line under a diff. It counts errors, of which one run of changed lines may mend several.
    RUFF_WOULD_FIX,
    r"^Would fix [0-9]+ errors?(?: \([0-9]+ additional fix(?:es)? available with `--unsafe-fixes`\))?\.$"
);
static_regex!(
    /// ruff's list of what it has fixed.
    RUFF_FIXED,
    r"^(?:Fixed [0-9]+ errors?:$|- \S.*\.(?:pyi?|ipynb|toml):$|[0-9]+ × [A-Za-z][A-Za-z0-9-]*(?: \([a-z0-9-]+\))?$)"
);

/// Reads the diagnostics, and notes each package after which cargo may have stopped.
pub(super) fn read(output: &mut TaskOutput<'_, '_>) {
    if output.contains_any(&["fixable with", "No fixes available", "--unsafe-fixes", "would be reformatted"]) {
        output.mark_all_known(&RUFF_FIXES);
    }
    if output.contains("Would fix ") && output.diagnostics().iter().any(|diagnostic| diagnostic.is_diff) {
        output.mark_all_known(&RUFF_WOULD_FIX);
    }
    if output.contains(" fixed, ") {
        static_regex!(CONCISE, r"^\S.*:[0-9]+:[0-9]+: ");
        output.mark_all_known(&RUFF_FIXED);
        let listed = output.find(&CONCISE).len();
        if listed > 0 {
            output.check_summaries(&RUFF_COUNT, listed);
        }
    }
    if !output.contains("--> ") && !output.contains("target(s)") {
        return;
    }
    // Warnings from the build of tests are not what failed.
    let ran_tests = output.diagnostics().iter().any(|diagnostic| diagnostic.test.is_some());
    let mut listed = 0;
    output.mark_all_known(&CARGO);
    for at in output.find(&ARROW) {
        let Some(found) = output.captures(at, &ARROW) else { continue };
        let Some(head) = at.checked_sub(1).filter(|&head| output.is_unread(head) && !output.is_blank(head)) else {
            continue;
        };
        let lines = snippet(output, head);
        let message = output.text(head);
        if ran_tests && message.starts_with("warning") {
            output.mark_matching(lines.clone(), &SNIPPET, Role::Known);
            output.mark(head..lines.end, Role::Informational);
            continue;
        }
        let mut diagnostic = Diagnostic::new([Location::of(&found)], message);
        if message.starts_with("unformatted:") {
            diagnostic.is_diff = true;
            diagnostic.detail = output.dedented(at + 1..lines.end);
            diagnostic.variant = super::diff::edits(
                (at + 1..lines.end).map(|line| output.text(line).trim_start_matches(char::is_numeric).trim()),
            );
        }
        let index = output.add_diagnostic(head, diagnostic);
        output.attach(index, lines, &SNIPPET);
        listed += 1;
        output.recognise(if message.starts_with("error") || message.starts_with("warning") { "cargo" } else { "ruff" });
    }
    for at in output.find(&NOT_COMPILED) {
        let Some(found) = output.captures(at, &NOT_COMPILED) else { continue };
        let in_library = found.name("target").is_none_or(|target| matches!(target.as_str(), "lib" | "build script"));
        // Its count is not held against the list: cargo lists once what two targets both report.
        output.add_hint(at, EarlyExitHint::Package { name: found["package"].into(), in_library });
    }
    if listed > 0 {
        output.check_summaries(&ABORTING, listed);
        output.check_summaries(&RUFF_COUNT, listed);
    }
}

/// The lines that belong to the message on the line `head`, from its arrow on.
fn snippet(output: &TaskOutput<'_, '_>, head: usize) -> Range<usize> {
    let margin = output.indent(head);
    output.unread_until(head + 1, |line| {
        let may_start_another = output.matches(line + 1, &ARROW) || output.indent(line) <= margin;
        output.is_blank(line) || (may_start_another && !SNIPPET.is_match(output.text(line)))
    })
}
