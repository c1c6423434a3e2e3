//! GitHub's `::error file=…::message`, which many tools print in a workflow.

use crate::text::static_regex;
use crate::tool_output::{Diagnostic, Location, TaskOutput, wording};

static_regex!(
    /// An annotation, with its properties and its message.
    COMMAND,
    r"^::(?<level>error|warning|notice)(?: (?<properties>.*?))?::(?<message>.*)"
);
static_regex!(
    /// The workflow commands that report nothing.
    OTHER,
    r"^::(?:group|endgroup|debug|add-mask|add-matcher|remove-matcher|set-output)(?: [^:]*)?::"
);
static_regex!(
    /// A place at the start of a message. ruff repeats it there, where it would shift.
    REPEATED_PLACE,
    r"^[^ :]+:[0-9]+:[0-9]+: "
);

/// Reads each annotation that names a file as a diagnostic.
pub(super) fn read(output: &mut TaskOutput<'_, '_>) {
    if !output.contains("::") {
        return;
    }
    output.mark_all_known(&OTHER);
    for at in output.find(&COMMAND) {
        let Some(found) = output.captures(at, &COMMAND) else { continue };
        let properties = found.name("properties").map_or("", |properties| properties.as_str());
        let property = |names: &[&str]| {
            let mut pairs = properties.split(',').filter_map(|pair| pair.trim().split_once('='));
            let (_, value) = pairs.find(|(name, _)| names.iter().any(|wanted| name.eq_ignore_ascii_case(wanted)))?;
            Some(unescape(&value.replace("%3A", ":").replace("%2C", ",")))
        };
        let number = |names: &[&str]| property(names)?.parse().ok();
        // With no file it is a line like any other: the tool's verdict, or its last words.
        let Some(path) = property(&["file"]) else { continue };
        let location = Location {
            end_line: number(&["endLine"]),
            column: number(&["col", "column"]),
            ..Location::line(&path, number(&["line"]))
        };
        let text = unescape(&found["message"]);
        let (first, more) = text.split_once('\n').unwrap_or((&text, ""));
        let first = REPEATED_PLACE.replace(first, "");
        let message = match property(&["title"]) {
            Some(title) if !title.is_empty() && !first.contains(&title) => format!("{title}: {first}"),
            _ => first.into_owned(),
        };
        output.add_diagnostic(
            at,
            Diagnostic {
                variant: wording::normalize(more),
                detail: more.trim_matches('\n').into(),
                ..Diagnostic::new([location], &message)
            },
        );
    }
}

/// Decodes the escapes of a workflow command's message.
fn unescape(text: &str) -> String {
    text.replace("%0D", "\r").replace("%0A", "\n").replace("%25", "%")
}
