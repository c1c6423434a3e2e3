//! golangci-lint's default output.

use std::collections::HashMap;

use super::gnu;
use crate::text::static_regex;
use crate::tool_output::{Diagnostic, EarlyExitHint, Incomplete, TaskOutput};

/// Unless it is told otherwise, it lists no more issues with one text than this, and does not say so.
const MAX_SAME_ISSUES: usize = 3;
/// The same limit for the issues of one linter.
const MAX_ISSUES_PER_LINTER: usize = 50;

static_regex!(
    /// An issue, which ends in its linter's name.
    ISSUE,
    r"^(?<path>[^:]+\.(?:go|mod)):(?<line>[0-9]+)(?::(?<column>[0-9]+))?: (?<message>.* \((?<linter>[a-z][a-z0-9_]+)\))$"
);
static_regex!(
    /// The count of issues.
    SUMMARY,
    r"^([0-9]+) issues?:$"
);
static_regex!(
    /// The count of one linter's issues.
    BY_LINTER,
    r"^\* [a-z0-9_]+: [0-9]+$"
);
static_regex!(
    /// An error of its own, or code that does not compile and so is not linted.
    HALTED,
    r"^(?:level=error |ERRO )|\(typecheck\)$|^\* typecheck: "
);

/// Reads the issues, and notes each group that has just reached one of the limits.
pub(super) fn read(output: &mut TaskOutput<'_, '_>) {
    if !output.contains(".go:") || output.find(&ISSUE).is_empty() {
        return;
    }
    output.recognise("golangci-lint");
    let halts = output.find(&HALTED);
    let issues = output.find(&ISSUE);
    // For each message and each linter: the line of its first issue, and how many it has.
    let mut alike = HashMap::new();
    let mut by_linter = HashMap::new();
    for &at in &issues {
        let Some(found) = output.captures(at, &ISSUE) else { continue };
        let index = output.add_diagnostic(at, Diagnostic::of(&found));
        output.attach(index, at..gnu::below(output, at), &gnu::QUOTE);
        alike.entry(found["message"].to_owned()).or_insert((at, 0)).1 += 1;
        by_linter.entry(found["linter"].to_owned()).or_insert((at, 0)).1 += 1;
    }
    let alike = alike.iter().filter(|(_, (_, count))| *count == MAX_SAME_ISSUES);
    let mut capped: Vec<_> =
        alike.map(|(message, (at, _))| (*at, message.split('`').nth(1).unwrap_or_default())).collect();
    capped.extend(by_linter.values().filter(|(_, count)| *count == MAX_ISSUES_PER_LINTER).map(|(at, _)| (*at, "")));
    capped.sort_unstable();
    for (at, code) in capped {
        output.add_hint(at, EarlyExitHint::Capped { code: code.into() });
    }
    for at in halts {
        output.mark_incomplete(at, Incomplete::StoppedEarly);
    }
    output.mark_all_known(&BY_LINTER);
    output.check_summaries(&SUMMARY, issues.len());
}
