//! Finds JSON and XML reports, in a file or among a command's lines, and hands each to its format.

use serde_json::Value;

use super::{checkstyle, junit, rdjson, sarif};
use crate::text::static_regex;
use crate::tool_output::{Diagnostic, Page, Reading, Role, Stop};

static_regex!(XML_ROOT, r"^(?:<\?xml[^>]*>\s*)?<(checkstyle|testsuites|testsuite)[\s>/]");

static_regex!(TAG, r#"(?s)<!\[CDATA\[.*?\]\]>|<!--.*?-->|<[^?<>"'](?:[^<>"']|"[^<"]*"|'[^<']*')*>"#);

const DEEPEST_ELEMENT: usize = 100;

/// What one report holds.
#[derive(Default)]
pub(super) struct Document {
    pub diagnostics: Vec<Diagnostic>,
    /// What the report itself says of the run having gone wrong.
    pub stop: Option<(Stop, String)>,
}

/// The error says why the text is no report.
pub fn report(text: &str) -> Result<Reading, String> {
    let text = text.trim_start();
    let document = if text.starts_with('<') {
        xml(text)?
    } else {
        let mut all = Document::default();
        for value in serde_json::Deserializer::from_str(text).into_iter() {
            let one = json(&value.map_err(|error| error.to_string())?).ok_or("it is neither SARIF nor rdjson")?;
            all.diagnostics.extend(one.diagnostics);
            all.stop = all.stop.or(one.stop);
        }
        all
    };
    match document.stop {
        _ if text.is_empty() => Err("it is empty".into()),
        Some((_, cause)) => Ok(Reading {
            diagnostics: document.diagnostics.into_iter().chain([Diagnostic::new([], &cause)]).collect(),
            stops: vec![(Stop::BadReport, None)],
            ..Reading::default()
        }),
        None => Ok(Reading { diagnostics: document.diagnostics, ..Reading::default() }),
    }
}

pub(super) fn read(page: &mut Page<'_, '_>) {
    let mut at = 0;
    while at < page.len() {
        let (text, start) = (page.text(at), at);
        at += 1;
        let end = match XML_ROOT.captures(text) {
            _ if !page.is_unread(start) => continue,
            Some(root) => {
                let closing = format!("</{}>", &root[1]);
                let is_empty = text.ends_with("/>") && text.matches('<').count() <= 2;
                page.until(start, |line| is_empty || page.text(line).ends_with(&closing)).end
            }
            None if text.starts_with('{') => end_of_json(page, start),
            None => continue,
        };
        // Each line is tried once, so that the time stays linear.
        at = end + 1;
        let whole = (start..=end).map(|line| page.whole(line)).collect::<Vec<_>>().join("\n");
        let document = if text.starts_with('<') {
            xml(whole.trim_start()).ok()
        } else {
            serde_json::from_str(&whole).ok().and_then(|value| json(&value))
        };
        match document {
            Some(document) => take(page, start..=end, document),
            None if text.starts_with('<') || whole.contains("\"runs\"") => page.stop(start, Stop::BadReport),
            None => {}
        }
    }
}

/// Text between an XML report's elements is no part of it, so it stays unread.
fn take(page: &mut Page<'_, '_>, lines: std::ops::RangeInclusive<usize>, document: Document) {
    let start = *lines.start();
    let holds_text = page.text(start).contains("<testsuite");
    let is_xml = page.text(start).starts_with('<');
    let own = lines.filter(|&at| !is_xml || holds_text || page.text(at).contains(['<', '>', '=']));
    page.mark(own.collect::<Vec<_>>(), Role::Known);
    if start > 0 && page.text(start - 1).starts_with("<?xml") {
        page.explain(start - 1);
    }
    for diagnostic in document.diagnostics {
        page.report(start, diagnostic);
    }
    if let Some((stop, cause)) = document.stop {
        page.report(start, Diagnostic::new([], &cause));
        page.stop(usize::MAX, stop);
    }
}

/// The line on which the brackets that open on `start` are closed, or the last that looks like JSON.
fn end_of_json(page: &Page<'_, '_>, start: usize) -> usize {
    let mut depth = 0_i64;
    for at in start..page.len() {
        if at > start
            && !page.is_blank(at)
            && !page.text(at).starts_with(|first: char| "\"{}[],:-tfn".contains(first) || first.is_ascii_digit())
        {
            return at - 1;
        }
        let (mut in_string, mut is_escaped) = (false, false);
        for byte in page.text(at).bytes() {
            match byte {
                _ if is_escaped => is_escaped = false,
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
    page.len() - 1
}

fn json(value: &Value) -> Option<Document> {
    sarif::read(value).or_else(|| rdjson::read(value))
}

fn xml(text: &str) -> Result<Document, String> {
    // The parser recurses.
    let mut depth = 0_usize;
    for tag in TAG.find_iter(text).map(|tag| tag.as_str()).filter(|tag| !tag.starts_with("<!") && !tag.ends_with("/>"))
    {
        depth = if tag.starts_with("</") { depth.saturating_sub(1) } else { depth + 1 };
        if depth > DEEPEST_ELEMENT {
            return Err("its elements are nested too deeply".into());
        }
    }
    let tree = roxmltree::Document::parse(text).map_err(|error| error.to_string())?;
    let root = tree.root_element();
    match root.tag_name().name() {
        "checkstyle" => Ok(checkstyle::read(root)),
        "testsuites" | "testsuite" => Ok(junit::read(root)),
        other => Err(format!("`<{other}>` is the root of neither Checkstyle nor JUnit XML")),
    }
}

pub(super) fn number(value: &Value) -> Option<u32> {
    value.as_u64()?.try_into().ok()
}
