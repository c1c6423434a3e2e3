//! Biome's default output: a ruled heading for each diagnostic, and its text indented below.

use crate::text::static_regex;
use crate::tool_output::{Diagnostic, Incomplete, Location, Role, TaskOutput};

static_regex!(
    /// A diagnostic's heading: its place, its rule and a ruled line.
    HEAD,
    r"^(?:(?<path>.+?)(?::(?<line>[0-9]+):(?<column>[0-9]+))? )??(?<rule>[a-z][A-Za-z0-9/]*)(?: +[A-Z]{5,})* +━{3,}$"
);
static_regex!(
    /// The line with its message, after a sign of its level.
    MESSAGE,
    r"^[×✖!⚠iℹ] (.*)"
);
static_regex!(
    /// Quoted source and advice within a diagnostic.
    FRAME,
    r"^(?:[>0-9· ]*│|[×✖!⚠iℹ] |- )"
);
static_regex!(
    /// Biome's word that it has left diagnostics out.
    CUT,
    r"^(?:The number of diagnostics exceeds|Diagnostics not shown: )"
);
static_regex!(
    /// The closing lines, which a complete run always has.
    CHECKED,
    r"^(?:(?:Checked|Formatted) [0-9]+ files? in |Skipped [0-9]+ suggested fixes|If you wish to apply the suggested)"
);
static_regex!(
    /// The count of diagnostics of one level.
    COUNT,
    r"^Found ([0-9]+) (?:errors?|warnings?|infos?)\.$"
);
static_regex!(
    /// A closing message that is laid out like a diagnostic.
    VERDICT,
    r"^[×✖] (?:Some (?:errors|warnings) were emitted while|No fixes)"
);

/// Reads each heading's block as a diagnostic, a closing message, or an error of Biome's own.
pub(super) fn read(output: &mut TaskOutput<'_, '_>) {
    if !output.contains("━━━") {
        return;
    }
    let mut listed = 0;
    for head in output.find(&HEAD) {
        let Some(found) = output.captures(head, &HEAD) else { continue };
        let lines = output.indented_under(head);
        let Some(first) = lines.clone().find(|&at| MESSAGE.is_match(output.text(at))) else { continue };
        output.recognise("biome");
        let rule = &found["rule"];
        if VERDICT.is_match(output.text(first)) {
            output.mark([head, first], Role::Known);
        } else if rule.starts_with("internalError")
            || matches!(rule, "configuration" | "deserialize" | "project") && is_error(output.text(first))
        {
            output.mark_incomplete(first, Incomplete::MissingInput);
            output.mark_known(head);
        } else {
            let message = output.text(first).split_once(' ').unwrap_or_default().1;
            let location = found.name("path").map(|_| Location::of(&found));
            let mut diagnostic = Diagnostic::new(location, &format!("{rule}: {message}"));
            if rule == "format" {
                diagnostic.detail = output.dedented(first + 1..lines.end);
                let edits = lines.clone().filter_map(|at| output.text(at).split_once("│ ")).map(|(_, edit)| edit);
                diagnostic.variant = super::diff::edits(edits);
            }
            let index = output.add_diagnostic(head, diagnostic);
            output.attach(index, lines, &FRAME);
            listed += 1;
        }
    }
    if listed > 0 {
        output.mark_all_incomplete(&CUT, Incomplete::TruncatedList);
        if output.find(&CHECKED).is_empty() {
            output.add_incomplete(Incomplete::NoSummary);
        }
        output.mark_all_known(&CHECKED);
        output.check_summaries(&COUNT, listed);
    }
}

/// Whether a message has the sign of an error.
fn is_error(message: &str) -> bool {
    message.starts_with(['×', '✖'])
}
