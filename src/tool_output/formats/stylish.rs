//! Rows of `line:column  level  message` under a path, which ESLint and stylelint print.

use crate::text::static_regex;
use crate::tool_output::{Diagnostic, Location, TaskOutput};

static_regex!(
    /// One diagnostic, with its level as ESLint's word or stylelint's sign.
    ROW,
    r"^(?:(?<line>[0-9]+):(?<column>[0-9]+) +)?(?:(?<message>(?:error|warning)  .*)|(?<sign>[✖⚠×‼ℹ])  (?<rest>.*))"
);
static_regex!(
    /// The count of problems.
    SUMMARY,
    r"^(?:[✖⚠×‼] )?([0-9]+) problems? \([0-9]+ errors?, [0-9]+ warnings?\)$"
);
static_regex!(
    /// The closing lines about fixes and about too many warnings.
    REMARK,
    r"^(?:[0-9]+ (?:errors?|warnings?)(?: and [0-9]+ warnings?)? potentially fixable|ESLint found too many warnings|Max warnings exceeded)"
);

/// Reads the rows under each path, and checks the summary's count against them.
pub(super) fn read(output: &mut TaskOutput<'_, '_>) {
    let mut listed = 0;
    let mut is_eslint = false;
    for first in output.find(&ROW) {
        let Some(heading) = first.checked_sub(1).filter(|&above| output.is_unread(first) && output.is_unread(above))
        else {
            continue;
        };
        let path = output.text(heading);
        if !path.contains(['.', '/']) || output.indent(heading) >= output.indent(first) {
            continue;
        }
        let mut previous = None;
        let margin = output.indent(heading);
        for at in output.unread_until(first, |at| output.is_blank(at) || output.indent(at) <= margin) {
            let Some(found) = output.captures(at, &ROW) else {
                // A long message goes on below.
                if let Some(index) = previous {
                    output.attach(index, at..at + 1, &super::gnu::QUOTE);
                }
                continue;
            };
            let message = match found.name("sign").map(|sign| sign.as_str()) {
                None => found["message"].to_owned(),
                Some("✖" | "×") => format!("error {}", &found["rest"]),
                Some(_) => format!("warning {}", &found["rest"]),
            };
            is_eslint = found.name("sign").is_none();
            previous = Some(output.add_diagnostic(at, Diagnostic::new([Location::captured(path, &found)], &message)));
            listed += 1;
        }
        output.mark_known(heading);
        output.recognise(if is_eslint { "eslint" } else { "stylelint" });
    }
    if listed > 0 {
        output.mark_all_known(&REMARK);
        // Other tools borrow the rows, and end in their own way.
        output.check_summaries(&SUMMARY, listed);
    }
}
