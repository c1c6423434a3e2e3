//! golangci-lint's default output.

use std::collections::HashMap;

use super::gnu;
use crate::text::static_regex;
use crate::tool_output::{Diagnostic, Doubt, Page, Stop};

/// Unless it is told otherwise it lists no more issues with one text, and from one linter, and does not say so.
const MOST_ALIKE: usize = 3;
const MOST_OF_A_LINTER: usize = 50;

static_regex!(
    ISSUE,
    r"^(?<path>[^:]+\.(?:go|mod)):(?<line>[0-9]+)(?::(?<column>[0-9]+))?: (?<message>.* \((?<linter>[a-z][a-z0-9_]+)\))$"
);
static_regex!(SUMMARY, r"^([0-9]+) issues?:$");
static_regex!(BY_LINTER, r"^\* [a-z0-9_]+: [0-9]+$");
static_regex!(HALTED, r"^(?:level=error |ERRO )|\(typecheck\)$|^\* typecheck: ");

pub(super) fn read(page: &mut Page<'_, '_>) {
    if !page.mentions(".go:") || page.find(&ISSUE).is_empty() {
        return;
    }
    page.recognise("golangci-lint");
    let halts = page.find(&HALTED);
    let issues = page.find(&ISSUE);
    let (mut alike, mut by_linter) = (HashMap::new(), HashMap::new());
    for &at in &issues {
        let Some(found) = page.captures(at, &ISSUE) else { continue };
        let index = page.report(at, Diagnostic::of(&found));
        page.attach(index, at..gnu::below(page, at), &gnu::QUOTE);
        alike.entry(found["message"].to_owned()).or_insert((at, 0)).1 += 1;
        by_linter.entry(found["linter"].to_owned()).or_insert((at, 0)).1 += 1;
    }
    let alike = alike.iter().filter(|(_, (_, count))| *count == MOST_ALIKE);
    let mut capped: Vec<_> =
        alike.map(|(message, (at, _))| (*at, message.split('`').nth(1).unwrap_or_default())).collect();
    capped.extend(by_linter.values().filter(|(_, count)| *count == MOST_OF_A_LINTER).map(|(at, _)| (*at, "")));
    capped.sort_unstable();
    for (at, code) in capped {
        page.doubt(at, Doubt::Capped { code: code.into() });
    }
    halts.into_iter().for_each(|at| page.stop(at, Stop::Early));
    page.explain_all(&BY_LINTER);
    page.tally(&SUMMARY, issues.len());
}
