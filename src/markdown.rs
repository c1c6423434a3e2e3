//! Reads Markdown into front matter and a flat list of blocks.

mod embed;

use std::ops::Range;

pub use embed::{definitions_for, embed};
use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use crate::domain::{Result, SourceFile};
use crate::yaml::Yaml;

/// A heading, a fence, a paragraph or the like, and where it stands.
#[derive(Debug)]
pub struct Block {
    pub kind: BlockKind,
    /// Counted from 1.
    pub line: usize,
    pub span: Range<usize>,
}

/// What a block is, with its content.
#[derive(Debug)]
pub enum BlockKind {
    /// Only headings outside lists and quotes.
    Heading {
        level: usize,
        text: String,
    },
    Fence(Fence),
    /// A paragraph, or the text of a list item.
    Prose(Vec<Inline>),
    /// A quote, a table, HTML or indented code: text that shows something and never orders it.
    Aside,
}

/// A fenced block of code.
#[derive(Debug)]
pub struct Fence {
    /// The first word after the opening ticks, in lower case.
    pub language: String,
    /// The words after that.
    pub arguments: Vec<String>,
    pub text: String,
    /// The line of the opening ticks.
    pub line: usize,
    /// Whether it has closing ticks.
    pub closed: bool,
}

/// A run of prose: plain text, or a code span.
#[derive(Debug)]
pub enum Inline {
    Text(String),
    Code(String),
}

/// The front matter, if there is one, and the offset at which the body starts.
pub fn front_matter(file: &SourceFile) -> Result<(Option<Yaml<'_>>, usize)> {
    let Some((span, first_line, body)) = front_matter_span(file)? else { return Ok((None, 0)) };
    Ok((Some(Yaml::parse(file, &file.text[span], first_line)?), body))
}

/// The bytes between the two rules, the line on which they start, and where the body starts.
pub fn front_matter_span(file: &SourceFile) -> Result<Option<(std::ops::Range<usize>, usize, usize)>> {
    let text = &file.text;
    let blank = text.len() - text.trim_start().len();
    let mut lines = text[blank..].split_inclusive('\n');
    let Some(opening) = lines.next().filter(|line| line.trim_end() == "---") else {
        return Ok(None);
    };
    let start = blank + opening.len();
    let first_line = file.line_at(start);
    let mut end = start;
    let mut closing = None;
    for line in lines {
        if matches!(line.trim_end(), "---" | "...") {
            closing = Some(line);
            break;
        }
        end += line.len();
    }
    let inside = &text[start..end];
    // A rule above the first heading is not front matter, though `#` also starts a YAML comment.
    let first_content = inside.lines().map(str::trim).find(|line| !line.is_empty() && !line.starts_with('#'));
    let starts_with_key =
        first_content.and_then(|line| line.split_once(':')).is_some_and(|(key, _)| !key.trim().contains(' '));
    let opening_text = inside.trim_start();
    if opening_text.starts_with("##") || (opening_text.starts_with('#') && !starts_with_key) {
        return Ok(None);
    }
    match closing {
        Some(closing) => Ok(Some((start..end, first_line, end + closing.len()))),
        None if starts_with_key => {
            Err(file.problem(first_line - 1, "", "the front matter is never closed", "end it with a line of `---`"))
        }
        None => Ok(None),
    }
}

/// The blocks of `text` from the offset `from` on.
pub fn blocks(text: &str, from: usize) -> Vec<Block> {
    let mut events = Parser::new_ext(&text[from..], Options::ENABLE_TABLES | Options::ENABLE_TASKLISTS)
        .into_offset_iter()
        .map(|(event, span)| (event, span.start + from..span.end + from));
    let mut blocks: Vec<Block> = Vec::new();
    let mut line = 1;
    // The offset up to which `line` has counted the line breaks.
    let mut counted = 0;
    let mut list_depth = 0_usize;
    let mut in_prose = false;
    while let Some((event, span)) = events.next() {
        if span.start > counted {
            line += text[counted..span.start].matches('\n').count();
            counted = span.start;
        }
        let kind = match event {
            Event::Start(tag @ Tag::Heading { level, .. }) if list_depth == 0 => {
                BlockKind::Heading { level: level as usize, text: text_until(tag.to_end(), &mut events) }
            }
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))) => {
                let content = text_until(TagEnd::CodeBlock, &mut events);
                BlockKind::Fence(fence(&info, content, &text[span.clone()], line))
            }
            Event::Start(tag @ (Tag::BlockQuote(_) | Tag::Table(_) | Tag::CodeBlock(_) | Tag::HtmlBlock)) => {
                text_until(tag.to_end(), &mut events);
                BlockKind::Aside
            }
            Event::Start(Tag::Paragraph | Tag::Item) | Event::End(TagEnd::Paragraph | TagEnd::Item) => {
                in_prose = false;
                continue;
            }
            Event::Start(Tag::List(_)) => {
                list_depth += 1;
                continue;
            }
            Event::End(TagEnd::List(_)) => {
                list_depth -= 1;
                continue;
            }
            other => {
                let inline = match other {
                    Event::Text(text) => Inline::Text(text.into_string()),
                    Event::Code(code) => Inline::Code(code.into_string()),
                    Event::SoftBreak | Event::HardBreak => Inline::Text(" ".into()),
                    _ => continue,
                };
                if in_prose && let Some(Block { kind: BlockKind::Prose(inlines), span: prose, .. }) = blocks.last_mut()
                {
                    inlines.push(inline);
                    prose.end = span.end;
                    continue;
                }
                BlockKind::Prose(vec![inline])
            }
        };
        in_prose = matches!(kind, BlockKind::Prose(_));
        blocks.push(Block { kind, line, span });
    }
    blocks
}

/// Makes a `Fence` of its info string and content. `source` is the block as it is written.
fn fence(info: &str, text: String, source: &str, line: usize) -> Fence {
    let mut words = info.split_whitespace().map(str::to_owned);
    Fence {
        language: words.next().unwrap_or_default().to_lowercase(),
        arguments: words.collect(),
        // A closed fence has two more lines than its content.
        closed: source.lines().count() >= text.lines().count() + 2,
        text,
        line,
    }
}

/// Consumes the element that has just started, and returns its plain text.
fn text_until<'a>(end: TagEnd, events: &mut impl Iterator<Item = (Event<'a>, Range<usize>)>) -> String {
    let mut text = String::new();
    let mut depth = 0_usize;
    for (event, _) in events {
        match event {
            Event::Start(tag) if tag.to_end() == end => depth += 1,
            Event::End(tag) if tag == end && depth == 0 => break,
            Event::End(tag) if tag == end => depth -= 1,
            Event::Text(part) | Event::Code(part) => text.push_str(&part),
            Event::SoftBreak | Event::HardBreak => text.push(' '),
            _ => {}
        }
    }
    text
}

/// Prose as one line, with ticks around its code.
pub fn plain(inlines: &[Inline]) -> String {
    let part = |inline: &Inline| match inline {
        Inline::Text(text) => text.clone(),
        Inline::Code(code) => format!("`{code}`"),
    };
    inlines.iter().map(part).collect()
}

/// Respells with tildes each Markdown example that holds fences of its own, so that a parser nests them.
///
/// In such an example, a fence that names a language opens another, even with as few ticks as the outer one.
pub fn nest_fences(source: &str) -> String {
    let mut text = source.to_owned();
    let mut open: Option<OpenFence> = None;
    let mut offset = 0;
    for line in source.split_inclusive('\n') {
        let bare = line.trim_start_matches(' ');
        let info = bare.trim_start_matches('`');
        let ticks = offset + line.len() - bare.len()..offset + line.len() - info.len();
        offset += line.len();
        if ticks.len() < 3 || info.contains('`') {
            continue;
        }
        let Some(outer) = &mut open else {
            let is_markdown = matches!(info.trim(), "markdown" | "md" | "mdx");
            open = Some(OpenFence { ticks, is_markdown, depth: 0, has_inner: false });
            continue;
        };
        if ticks.len() < outer.ticks.len() {
            continue;
        }
        if !info.trim().is_empty() {
            if outer.is_markdown {
                outer.depth += 1;
                outer.has_inner = true;
            }
        } else if outer.depth > 0 {
            outer.depth -= 1;
        } else {
            if outer.has_inner {
                for span in [outer.ticks.clone(), ticks] {
                    text.replace_range(span.clone(), &"~".repeat(span.len()));
                }
            }
            open = None;
        }
    }
    text
}

/// An outermost fence whose end `nest_fences` has not reached yet.
struct OpenFence {
    /// The bytes of its opening ticks.
    ticks: Range<usize>,
    is_markdown: bool,
    /// How many fences are open inside it.
    depth: usize,
    /// Whether any has been.
    has_inner: bool,
}

/// The markers of the list items in `span` that are not nested, boxes included. Any number may start a list.
pub fn bullets(text: &str, blocks: &[Block], span: Range<usize>) -> Vec<Range<usize>> {
    crate::text::static_regex!(BULLET, r"(?m)^ ?(?:[-*+]|[0-9]+[.)])[ \t]+(?:\[[ xX]\][ \t]+)?");
    let found = BULLET.find_iter(&text[..span.end]).map(|found| found.range());
    found.filter(|marker| marker.start >= span.start && !is_fenced(blocks, marker.start)).collect()
}

/// Whether an offset lies in one of the fences among `blocks`.
pub fn is_fenced(blocks: &[Block], offset: usize) -> bool {
    blocks.iter().any(|block| matches!(block.kind, BlockKind::Fence(_)) && block.span.contains(&offset))
}
