//! Makes Markdown from one file fit to stand inside another document, such as a comment.

use std::collections::HashMap;
use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, LinkType, Options, Parser, Tag, TagEnd};

use crate::text::static_regex;

static_regex!(
    /// A comment, a tag that GitHub renders, or any other opening bracket.
    HTML,
    r"(?is)<!--.*?-->|<(?<closes>/)?(?<name>a|b|br|code|details|em|i|img|kbd|strong|sub|summary|sup)(?:\s[^<>]*|/)?>|<"
);
static_regex!(
    /// The first line of an alert, which has to stay a line of its own.
    ALERT,
    r"^[> ]+\[![A-Z]+\]$"
);

/// Gives a link's address as the other document needs it, or `None` to keep only its text. The flag is for an image.
pub type Resolve<'a> = &'a dyn Fn(&str, bool) -> Option<String>;

/// The same Markdown, with every link written inline and resolved, headings in bold, and wrapped lines joined. It has
/// no HTML that is left open, no HTML comment, and no block that GitHub would offer to commit.
pub fn embed(text: &str, resolve: Resolve<'_>) -> String {
    let parser = Parser::new_ext(text, Options::ENABLE_TABLES).into_offset_iter();
    let definitions = parser.reference_definitions().iter();
    let mut edits: Vec<_> = definitions.map(|(_, definition)| (definition.span.clone(), String::new())).collect();
    let events: Vec<_> = parser.collect();
    let mut html = Vec::new();
    for (index, (event, span)) in events.iter().enumerate() {
        let inside = |end: TagEnd| inner_span(&events[index..], end);
        match event {
            Event::Start(tag @ (Tag::Link { link_type, dest_url, .. } | Tag::Image { link_type, dest_url, .. })) => {
                let address = resolve(dest_url, matches!(tag, Tag::Image { .. }));
                let is_inline = matches!(link_type, LinkType::Inline | LinkType::Autolink | LinkType::Email);
                if *link_type == LinkType::Email || (is_inline && address.as_deref() == Some(dest_url)) {
                    continue;
                }
                match (inside(tag.to_end()), address) {
                    (Some(words), Some(address)) => edits.push((words.end..link_end(text, span), link_tail(&address))),
                    (Some(words), None) => edits.extend(replace_around(span, &words, "", "")),
                    (None, Some(address)) if text[span.clone()].starts_with('!') => {
                        edits.push((span.clone(), format!("![{}", link_tail(&address))));
                    }
                    (None, _) => edits.push((span.clone(), String::new())),
                }
            }
            Event::Start(tag @ Tag::Heading { .. }) => {
                edits.extend(
                    inside(tag.to_end()).into_iter().flat_map(|it| replace_around(span, &it, "\n**", "**\n\n")),
                );
            }
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info)))
                if info.to_lowercase().starts_with("suggestion") =>
            {
                let first_line = text[span.clone()].lines().next().unwrap_or_default();
                let ticks = first_line.len() - first_line.trim_start_matches(['`', '~']).len();
                edits.push((span.start + ticks..span.start + first_line.len(), "text".into()));
            }
            Event::Start(Tag::HtmlBlock) | Event::InlineHtml(_) => html.push(span.clone()),
            Event::SoftBreak if !ALERT.is_match(text[..span.start].rsplit('\n').next().unwrap_or_default()) => {
                let rest = &text[span.end..];
                let margin = rest.len() - rest.trim_start_matches([' ', '\t', '>']).len();
                edits.push((span.start..span.end + margin, " ".into()));
            }
            _ => {}
        }
    }
    edits.extend(html_edits(text, &html));
    edits.sort_by_key(|(span, _)| span.start);
    let mut embedded = String::new();
    let mut copied_to = 0;
    for (span, new) in edits {
        if span.start >= copied_to {
            embedded.extend([&text[copied_to..span.start], &new]);
            copied_to = span.end;
        }
    }
    (embedded + &text[copied_to..]).trim_matches('\n').trim_end().into()
}

/// The definitions in `file` of the links that `text` may refer to, as they are written.
pub fn definitions_for(text: &str, file: &str) -> Vec<String> {
    if !text.contains('[') {
        return Vec::new();
    }
    let lower = text.to_lowercase();
    let parser = Parser::new(file);
    let is_missing = |label: &str| {
        let mention = format!("[{}]", label.to_lowercase());
        lower.contains(&mention) && !lower.contains(&format!("{mention}:"))
    };
    let missing = parser.reference_definitions().iter().filter(|(label, _)| is_missing(label));
    let mut definitions: Vec<_> = missing.map(|(_, definition)| file[definition.span.clone()].to_owned()).collect();
    definitions.sort();
    definitions
}

/// The bytes inside the element that `events` starts with. `None` if it is empty.
fn inner_span(events: &[(Event<'_>, Range<usize>)], end: TagEnd) -> Option<Range<usize>> {
    let inner = || events[1..].iter().take_while(|(event, _)| *event != Event::End(end)).map(|(_, span)| span);
    Some(inner().map(|span| span.start).min()?..inner().map(|span| span.end).max()?)
}

/// The edits that replace what stands before and after `inner` within `outer`.
fn replace_around(
    outer: &Range<usize>,
    inner: &Range<usize>,
    before: &str,
    after: &str,
) -> [(Range<usize>, String); 2] {
    [(outer.start..inner.start, before.into()), (inner.end..outer.end, after.into())]
}

/// Where a link ends. The parser leaves the `[]` of `[label][]` out of its span.
fn link_end(text: &str, span: &Range<usize>) -> usize {
    span.end + if text[span.end..].starts_with("[]") { 2 } else { 0 }
}

/// What follows a link's words.
fn link_tail(address: &str) -> String {
    format!("]({})", address.replace(' ', "%20").replace('(', "%28").replace(')', "%29"))
}

/// Drops the comments in these `spans` of HTML, and makes text of each tag that is unknown or is not closed.
fn html_edits(text: &str, spans: &[Range<usize>]) -> Vec<(Range<usize>, String)> {
    let found = || spans.iter().flat_map(|span| HTML.captures_iter(&text[span.clone()]).map(|tag| (span.start, tag)));
    // For each name, how many are open, or `None` once one was closed too often.
    let mut open: HashMap<String, Option<usize>> = HashMap::new();
    for (_, tag) in found() {
        let name = tag.name("name").map(|name| name.as_str().to_lowercase());
        if let Some(name) = name.filter(|name| name != "br" && name != "img") {
            let count = open.entry(name).or_insert(Some(0));
            *count =
                count.and_then(|count| count.checked_add_signed(if tag.name("closes").is_some() { -1 } else { 1 }));
        }
    }
    let is_balanced = |name: &str| open.get(&name.to_lowercase()).is_none_or(|count| *count == Some(0));
    let edit = |(offset, tag): (usize, regex::Captures<'_>)| {
        let whole = tag.get_match();
        let start = offset + whole.start();
        match tag.name("name") {
            Some(name) if is_balanced(name.as_str()) => None,
            None if whole.len() > 1 => Some((start..offset + whole.end(), String::new())),
            _ => Some((start..start + 1, "&lt;".into())),
        }
    };
    found().filter_map(edit).collect()
}
