//! Rows of `line:column  level  message` under a path, which ESLint and stylelint print.

use crate::text::static_regex;
use crate::tool_output::{Diagnostic, Mention, Page};

static_regex!(
    ROW,
    r"^(?:(?<line>[0-9]+):(?<column>[0-9]+) +)?(?:(?<message>(?:error|warning)  .*)|(?<sign>[✖⚠×‼ℹ])  (?<rest>.*))"
);
static_regex!(SUMMARY, r"^(?:[✖⚠×‼] )?([0-9]+) problems? \([0-9]+ errors?, [0-9]+ warnings?\)$");
static_regex!(
    REMARK,
    r"^(?:[0-9]+ (?:errors?|warnings?)(?: and [0-9]+ warnings?)? potentially fixable|ESLint found too many warnings|Max warnings exceeded)"
);

pub(super) fn read(page: &mut Page<'_, '_>) {
    let (mut listed, mut is_eslint) = (0, false);
    for first in page.find(&ROW) {
        let Some(heading) = first.checked_sub(1).filter(|&above| page.is_unread(first) && page.is_unread(above)) else {
            continue;
        };
        let path = page.text(heading);
        if !path.contains(['.', '/']) || page.indent(heading) >= page.indent(first) {
            continue;
        }
        let mut previous = None;
        let margin = page.indent(heading);
        for at in page.until(first, |at| page.is_blank(at) || page.indent(at) <= margin) {
            let Some(found) = page.captures(at, &ROW) else {
                // A long message goes on below.
                previous.into_iter().for_each(|index| page.attach(index, at..at + 1, &super::gnu::QUOTE));
                continue;
            };
            let message = match found.name("sign").map(|sign| sign.as_str()) {
                None => found["message"].to_owned(),
                Some("✖" | "×") => format!("error {}", &found["rest"]),
                Some(_) => format!("warning {}", &found["rest"]),
            };
            is_eslint = found.name("sign").is_none();
            previous = Some(page.report(at, Diagnostic::new([Mention::captured(path, &found)], &message)));
            listed += 1;
        }
        page.explain(heading);
        page.recognise(if is_eslint { "eslint" } else { "stylelint" });
    }
    if listed > 0 {
        page.explain_all(&REMARK);
        // Other tools borrow the rows, and end in their own way.
        page.tally(&SUMMARY, listed);
    }
}
