//! GitHub's `::error file=…::message`, which many tools print in a workflow.

use crate::text::static_regex;
use crate::tool_output::{Diagnostic, Mention, Page, wording};

static_regex!(COMMAND, r"^::(?<level>error|warning|notice)(?: (?<properties>.*?))?::(?<message>.*)");
static_regex!(OTHER, r"^::(?:group|endgroup|debug|add-mask|add-matcher|remove-matcher|set-output)(?: [^:]*)?::");
// ruff repeats the place in the message, where it would shift.
static_regex!(REPEATED_PLACE, r"^[^ :]+:[0-9]+:[0-9]+: ");

pub(super) fn read(page: &mut Page<'_, '_>) {
    if !page.mentions("::") {
        return;
    }
    page.explain_all(&OTHER);
    for at in page.find(&COMMAND) {
        let Some(found) = page.captures(at, &COMMAND) else { continue };
        let properties = found.name("properties").map_or("", |properties| properties.as_str());
        let property = |names: &[&str]| {
            let mut pairs = properties.split(',').filter_map(|pair| pair.trim().split_once('='));
            let (_, value) = pairs.find(|(name, _)| names.iter().any(|wanted| name.eq_ignore_ascii_case(wanted)))?;
            Some(unescape(&value.replace("%3A", ":").replace("%2C", ",")))
        };
        let number = |names: &[&str]| property(names)?.parse().ok();
        let mention = property(&["file"]).map(|path| Mention {
            end_line: number(&["endLine"]),
            column: number(&["col", "column"]),
            ..Mention::line(&path, number(&["line"]))
        });
        // With no file it is a line like any other: the tool's verdict, or its last words.
        if mention.is_none() {
            continue;
        }
        let text = unescape(&found["message"]);
        let (first, more) = text.split_once('\n').unwrap_or((&text, ""));
        let first = REPEATED_PLACE.replace(first, "");
        let message = match property(&["title"]) {
            Some(title) if !title.is_empty() && !first.contains(&title) => format!("{title}: {first}"),
            _ => first.into_owned(),
        };
        page.report(
            at,
            Diagnostic {
                variant: wording::steady(more),
                detail: more.trim_matches('\n').into(),
                ..Diagnostic::new(mention, &message)
            },
        );
    }
}

fn unescape(text: &str) -> String {
    text.replace("%0D", "\r").replace("%0A", "\n").replace("%25", "%")
}
