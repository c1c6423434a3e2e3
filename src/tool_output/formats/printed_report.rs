//! A JSON or XML report that stands among a command's lines.

use std::ops::RangeInclusive;

use crate::text::static_regex;
use crate::tool_output::reports::{self, Document};
use crate::tool_output::{Diagnostic, Incomplete, Role, TaskOutput};

static_regex!(
    /// The opening tag of a report in a known XML format.
    XML_ROOT,
    r"^(?:<\?xml[^>]*>\s*)?<(checkstyle|testsuites|testsuite)[\s>/]"
);

/// Finds where each report starts and ends, and hands it to the reader of its format.
pub(super) fn read(output: &mut TaskOutput<'_, '_>) {
    let mut next = 0;
    while next < output.len() {
        let start = next;
        let Some(end) = end_of_report(output, start) else {
            next += 1;
            continue;
        };
        // Each line is tried once, so that the time stays linear.
        next = end + 1;
        let text = (start..=end).map(|line| output.untrimmed(line)).collect::<Vec<_>>().join("\n");
        let is_xml = output.text(start).starts_with('<');
        let document = if is_xml {
            reports::read_xml(text.trim_start()).ok()
        } else {
            serde_json::from_str(&text).ok().and_then(|value| reports::read_json(&value))
        };
        match document {
            Some(document) => record(output, start..=end, document),
            None if is_xml || text.contains("\"runs\"") => output.mark_incomplete(start, Incomplete::BadReport),
            None => {}
        }
    }
}

/// The last line of what may be a report, if one starts on this line.
fn end_of_report(output: &TaskOutput<'_, '_>, start: usize) -> Option<usize> {
    let text = output.text(start);
    if let Some(root) = output.captures(start, &XML_ROOT) {
        let closing = format!("</{}>", &root[1]);
        let is_empty = text.ends_with("/>") && text.matches('<').count() <= 2;
        return Some(output.unread_until(start, |line| is_empty || output.text(line).ends_with(&closing)).end);
    }
    (output.is_unread(start) && text.starts_with('{')).then(|| end_of_json(output, start))
}

/// Records a report's diagnostics and marks its lines. Text between an XML report's elements is no part of it, so it
/// stays unread.
fn record(output: &mut TaskOutput<'_, '_>, lines: RangeInclusive<usize>, document: Document) {
    let start = *lines.start();
    let holds_text = output.text(start).contains("<testsuite");
    let is_xml = output.text(start).starts_with('<');
    let own = lines.filter(|&at| !is_xml || holds_text || output.text(at).contains(['<', '>', '=']));
    output.mark(own.collect::<Vec<_>>(), Role::Known);
    if start > 0 && output.text(start - 1).starts_with("<?xml") {
        output.mark_known(start - 1);
    }
    for diagnostic in document.diagnostics {
        output.add_diagnostic(start, diagnostic);
    }
    if let Some((reason, cause)) = document.incomplete {
        output.add_diagnostic(start, Diagnostic::new([], &cause));
        output.add_incomplete(reason);
    }
}

/// The line on which the brackets that open on `start` are closed, or the last that looks like JSON.
fn end_of_json(output: &TaskOutput<'_, '_>, start: usize) -> usize {
    let mut depth = 0_i64;
    for at in start..output.len() {
        if at > start
            && !output.is_blank(at)
            && !output.text(at).starts_with(|first: char| "\"{}[],:-tfn".contains(first) || first.is_ascii_digit())
        {
            return at - 1;
        }
        let mut in_string = false;
        let mut is_escaped = false;
        for byte in output.text(at).bytes() {
            if is_escaped {
                is_escaped = false;
                continue;
            }
            match byte {
                b'\\' => is_escaped = in_string,
                b'"' => in_string = !in_string,
                b'{' | b'[' if !in_string => depth += 1,
                b'}' | b']' if !in_string => depth -= 1,
                _ => {}
            }
        }
        if depth <= 0 {
            return at;
        }
    }
    output.len() - 1
}
