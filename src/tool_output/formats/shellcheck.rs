//! shellcheck's default output: a line of source, and under it a mark for each remark.

use crate::text::static_regex;
use crate::tool_output::{Diagnostic, Location, Role, TaskOutput};

static_regex!(
    /// The heading above a line of source, with its place.
    HEAD,
    r"^In (?<path>.+) line (?<line>[0-9]+):$"
);
static_regex!(
    /// A remark, which points at its column.
    MARK,
    r"^\^-*\^? (?<message>SC[0-9]+(?: \([a-z]+\))?: .*)"
);
static_regex!(
    /// The closing list of links.
    LINKS,
    r"^(?:For more information:$|https://www\.shellcheck\.net/wiki/SC[0-9]+ -- )"
);

/// Reads each remark as a diagnostic, and gives the source and the suggested fix to a line's last one.
pub(super) fn read(output: &mut TaskOutput<'_, '_>) {
    if !output.contains(" SC") {
        return;
    }
    for head in output.find(&HEAD) {
        let Some(place) = output.captures(head, &HEAD) else { continue };
        let marks = output.unread_until(head + 2, |at| !output.matches(at, &MARK));
        let mut last = None;
        for at in marks.clone() {
            let Some(found) = output.captures(at, &MARK) else { continue };
            let column = u32::try_from(output.indent(at).saturating_sub(output.indent(head)) + 1).ok();
            let location = Location { column, ..Location::of(&place) };
            last = Some(output.add_diagnostic(at, Diagnostic::new([location], &found["message"])));
        }
        let Some(index) = last else { continue };
        output.recognise("shellcheck");
        output.mark([head], Role::Structured(index));
        output.mark([head + 1], Role::FreeText(index));
        // The mended line is one line, unless the command goes on over several.
        let advice = marks.end + 1;
        if output.text(advice) == "Did you mean:" {
            let lines = output
                .unread_until(advice + 2, |at| output.is_blank(at) || !output.text(at - 1).ends_with(['\\', '|', '&']));
            output.mark(advice..advice + 2, Role::Structured(index));
            output.mark(lines, Role::FreeText(index));
        }
    }
    output.mark_all_known(&LINKS);
}
