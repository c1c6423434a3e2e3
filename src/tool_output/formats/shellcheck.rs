//! shellcheck's default output: a line of source, and under it a mark for each remark.

use crate::text::static_regex;
use crate::tool_output::{Diagnostic, Mention, Page, Role};

static_regex!(HEAD, r"^In (?<path>.+) line (?<line>[0-9]+):$");
static_regex!(MARK, r"^\^-*\^? (?<message>SC[0-9]+(?: \([a-z]+\))?: .*)");
static_regex!(LINKS, r"^(?:For more information:$|https://www\.shellcheck\.net/wiki/SC[0-9]+ -- )");

pub(super) fn read(page: &mut Page<'_, '_>) {
    if !page.mentions(" SC") {
        return;
    }
    for head in page.find(&HEAD) {
        let Some(place) = page.captures(head, &HEAD) else { continue };
        let marks = page.until(head + 2, |at| !page.matches(at, &MARK));
        let mut last = None;
        for at in marks.clone() {
            let Some(found) = page.captures(at, &MARK) else { continue };
            let column = u32::try_from(page.indent(at).saturating_sub(page.indent(head)) + 1).ok();
            last =
                Some(page.report(at, Diagnostic::new([Mention { column, ..Mention::of(&place) }], &found["message"])));
        }
        let Some(index) = last else { continue };
        page.recognise("shellcheck");
        page.mark([head], Role::Part(index));
        page.mark([head + 1], Role::Body(index));
        // The mended line is one line, unless the command goes on over several.
        let advice = marks.end + 1;
        if page.text(advice) == "Did you mean:" {
            let lines =
                page.until(advice + 2, |at| page.is_blank(at) || !page.text(at - 1).ends_with(['\\', '|', '&']));
            page.mark(advice..advice + 2, Role::Part(index));
            page.mark(lines, Role::Body(index));
        }
    }
    page.explain_all(&LINKS);
}
