//! Biome's default output: a ruled heading for each diagnostic, and its text indented below.

use crate::text::static_regex;
use crate::tool_output::{Diagnostic, Mention, Page, Role, Stop};

static_regex!(
    HEAD,
    r"^(?:(?<path>.+?)(?::(?<line>[0-9]+):(?<column>[0-9]+))? )??(?<rule>[a-z][A-Za-z0-9/]*)(?: +[A-Z]{5,})* +━{3,}$"
);
static_regex!(MESSAGE, r"^[×✖!⚠iℹ] (.*)");
static_regex!(FRAME, r"^(?:[>0-9· ]*│|[×✖!⚠iℹ] |- )");
static_regex!(CUT, r"^(?:The number of diagnostics exceeds|Diagnostics not shown: )");
static_regex!(
    CHECKED,
    r"^(?:(?:Checked|Formatted) [0-9]+ files? in |Skipped [0-9]+ suggested fixes|If you wish to apply the suggested)"
);
static_regex!(COUNT, r"^Found ([0-9]+) (?:errors?|warnings?|infos?)\.$");
static_regex!(VERDICT, r"^[×✖] (?:Some (?:errors|warnings) were emitted while|No fixes)");

pub(super) fn read(page: &mut Page<'_, '_>) {
    if !page.mentions("━━━") {
        return;
    }
    let mut listed = 0;
    for head in page.find(&HEAD) {
        let Some(found) = page.captures(head, &HEAD) else { continue };
        let lines = page.under(head);
        let Some(first) = lines.clone().find(|&at| MESSAGE.is_match(page.text(at))) else { continue };
        page.recognise("biome");
        let rule = &found["rule"];
        if VERDICT.is_match(page.text(first)) {
            page.mark([head, first], Role::Known);
        } else if rule.starts_with("internalError")
            || matches!(rule, "configuration" | "deserialize" | "project") && is_error(page.text(first))
        {
            page.stop(first, Stop::MissingInput);
            page.explain(head);
        } else {
            let said = page.text(first).split_once(' ').unwrap_or_default().1;
            let mention = found.name("path").map(|_| Mention::of(&found));
            let mut diagnostic = Diagnostic::new(mention, &format!("{rule}: {said}"));
            if rule == "format" {
                diagnostic.detail = page.join(first + 1..lines.end);
                let edits = lines.clone().filter_map(|at| page.text(at).split_once("│ ")).map(|(_, edit)| edit);
                diagnostic.variant = super::diff::edits(edits);
            }
            let index = page.report(head, diagnostic);
            page.attach(index, lines, &FRAME);
            listed += 1;
        }
    }
    if listed > 0 {
        page.stop_all(&CUT, Stop::CutList);
        if page.find(&CHECKED).is_empty() {
            page.lacks_summary();
        }
        page.explain_all(&CHECKED);
        page.tally(&COUNT, listed);
    }
}

fn is_error(message: &str) -> bool {
    message.starts_with(['×', '✖'])
}
