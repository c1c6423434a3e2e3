//! Cuts a plan into headings, list items, paragraphs, table rows and code, each with its line.
//!
//! Plans indent and wrap more loosely than Markdown allows, so Markdown only says where the fences are.

use std::borrow::Cow;
use std::ops::Range;

use crate::markdown;
use crate::plan::document::Fence;
use crate::text::{Lines, static_regex};

/// The level of a line in bold that stands for a heading.
pub const BOLD: usize = 7;

/// The blocks of a plan, in order.
#[derive(Default)]
pub struct Outline {
    pub blocks: Vec<Block>,
    /// The fences, and the code that is only indented.
    pub fences: Vec<Fence>,
    /// The lines between the two rules of the front matter.
    pub front_matter: Range<u32>,
    /// Where a fence or an HTML comment opens that hides the rest of the file.
    pub never_closed: Option<u32>,
}

/// A heading, an item, a paragraph or the like.
pub struct Block {
    pub kind: Kind,
    pub line: u32,
    pub indent: usize,
    /// Its lines joined by spaces, without its bullet and box.
    pub text: String,
    /// Whether its box is ticked, if it has one.
    pub ticked: Option<bool>,
    /// The offset in `text` of each further line.
    breaks: Vec<usize>,
}

/// What a block is.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Heading(usize),
    Bullet,
    /// An item of an ordered list.
    Numbered(u32),
    Paragraph,
    Row,
    /// With its index among the fences.
    Code(usize),
}

impl Block {
    /// Its level, if it is a heading.
    pub fn level(&self) -> Option<usize> {
        if let Kind::Heading(level) = self.kind { Some(level) } else { None }
    }

    /// Whether it is a heading that is written as one.
    pub fn is_true_heading(&self) -> bool {
        self.level().is_some_and(|level| level < BOLD)
    }

    /// Whether it is an item of a list.
    pub fn is_item(&self) -> bool {
        matches!(self.kind, Kind::Bullet | Kind::Numbered(_))
    }

    /// The line that holds this offset of its text.
    pub fn line_at(&self, offset: usize) -> u32 {
        self.line + self.breaks.partition_point(|start| *start <= offset) as u32
    }

    /// Its words without emphasis, and without the signs and pictures before them.
    pub fn title(&self) -> String {
        let text = self.text.replace("**", "");
        text.trim_start_matches(|it: char| !it.is_alphanumeric() && !"`[.".contains(it)).trim().to_owned()
    }
}

impl Outline {
    /// Reads any text.
    pub fn of(text: &str) -> Self {
        let mut reader = Reader::default();
        reader.outline.front_matter = front_matter(text);
        let body = Lines::new(markdown::nest_fences(&visible_body(text, &reader.outline.front_matter)));
        let fences = markdown::blocks(body.as_str(), 0).into_iter().filter_map(|block| Fence::of(block, &body));
        let mut fences = fences.peekable();
        let mut number = 1;
        while number <= body.count() {
            match fences.next_if(|fence| fence.lines.start <= number) {
                Some(fence) => {
                    if !fence.is_closed && !fence.text.trim().is_empty() && fence.lines.end > body.count() {
                        reader.outline.never_closed = Some(fence.lines.start);
                    }
                    let indent = indent_of(body.line(number));
                    number = number.max(fence.lines.end);
                    reader.add_code(fence, indent);
                }
                None => {
                    reader.read(body.line(number), number);
                    number += 1;
                }
            }
        }
        reader.outline.never_closed = reader.outline.never_closed.or(reader.comment_since);
        reader.outline
    }

    /// The blocks under the heading at `index`, up to the next heading that is no deeper.
    pub fn section(&self, index: usize) -> Range<usize> {
        let level = self.blocks[index].level().unwrap_or(BOLD);
        let ends_it = |block: &Block| block.level().is_some_and(|other| other <= level);
        let length = self.blocks[index + 1..].iter().position(ends_it);
        index + 1..length.map_or(self.blocks.len(), |length| index + 1 + length)
    }

    /// The index and the title of each heading.
    pub fn headings(&self) -> impl Iterator<Item = (usize, String)> {
        let headings = self.blocks.iter().enumerate().filter(|(_, block)| block.level().is_some());
        headings.map(|(index, block)| (index, block.title()))
    }

    /// The items among these blocks that are nested in no other.
    pub fn outer_items(&self, blocks: Range<usize>) -> Vec<usize> {
        let mut outer = Vec::new();
        let mut open_indent = None;
        for index in blocks {
            let block = &self.blocks[index];
            if block.is_true_heading() {
                open_indent = None;
            } else if block.is_item() && open_indent.is_none_or(|indent| block.indent <= indent + 1) {
                open_indent = Some(block.indent);
                outer.push(index);
            }
        }
        outer
    }
}

/// The lines of the front matter, without its rules. Empty if there is none.
fn front_matter(text: &str) -> Range<u32> {
    static_regex!(KEY, r"^[\w-]+:");
    let mut lines = text.lines().zip(1..).skip_while(|(line, _)| line.trim().is_empty());
    let Some((_, opening)) = lines.next().filter(|(line, _)| line.trim_end() == "---") else { return 0..0 };
    let mut content = lines.filter(|(line, _)| !line.trim().is_empty() && !line.starts_with("# ")).peekable();
    if !content.peek().is_some_and(|(line, _)| KEY.is_match(line)) {
        return 0..0;
    }
    content.find(|(line, _)| line.trim_end() == "---").map_or(0..0, |(_, closing)| opening + 1..closing)
}

/// The text with its front matter made blank, and so is a fence around the whole plan, which ExecPlans may have.
fn visible_body(text: &str, front_matter: &Range<u32>) -> String {
    static_regex!(WRAPPER, r"^`{3,}(?:md|markdown)\s*$");
    let mut lines: Vec<_> = text.lines().collect();
    lines.iter_mut().take(front_matter.end as usize).for_each(|line| *line = "");
    let is_filled = |line: &&str| !line.trim().is_empty();
    if let (Some(first), Some(last)) = (lines.iter().position(is_filled), lines.iter().rposition(is_filled))
        && WRAPPER.is_match(lines[first])
        && lines[last].trim_end().trim_matches('`').is_empty()
    {
        (lines[first], lines[last]) = ("", "");
    }
    lines.join("\n").replace(['\u{a0}', '\u{3000}'], " ").replace(['\u{200b}', '\u{feff}'], "")
}

/// The line with its box as `[ ]` or `[x]`, however that is spaced, escaped or drawn.
fn with_plain_box(line: &str) -> Cow<'_, str> {
    static_regex!(TICKED, r"^(\s*(?:[-*+]|[0-9]+[.)])\s+)(?:\\?\[ ?[xX✓✔✅]\u{fe0f}? ?\\?\]|[✅✔☑]\u{fe0f}?)");
    static_regex!(EMPTY, r"^(\s*(?:[-*+]|[0-9]+[.)])\s+)(?:\\\[ \\?\]|☐)");
    if TICKED.is_match(line) { TICKED.replace(line, "$1[x]") } else { EMPTY.replace(line, "$1[ ]") }
}

/// The columns before a line's text.
fn indent_of(line: &str) -> usize {
    line.chars().take_while(|it| it.is_whitespace()).map(|it| if it == '\t' { 4 } else { 1 }).sum()
}

/// The state between two lines.
#[derive(Default)]
struct Reader {
    outline: Outline,
    /// Whether the line above belongs to the last block.
    is_open: bool,
    /// The indentation of the last item, while its list goes on.
    item_indent: Option<usize>,
    /// Whether the last block is indented code.
    in_indented_code: bool,
    comment_since: Option<u32>,
}

impl Reader {
    /// Reads a line outside the fences.
    fn read(&mut self, line: &str, number: u32) {
        static_regex!(HEADING, r"^(#{1,6})\s+(?:\[([ xX])\]\s)?(.*?)(?:\s+#+)?$");
        static_regex!(RULE, r"^(?:(?:[-*_] ?){3,}|={3,})$");
        static_regex!(
            ITEM,
            r"^(?:[-*+•]|([0-9]{1,6})[.)])(?:\s+|(?:\s*)(?:\[([ xX~/-]?)\](?:\\?\*\s|\s|$)\s*))(?:\[([ xX~/-]?)\](?:\\?\*\s|\s|$)\s*)?(.*)$"
        );
        static_regex!(SENTENCE, r"^[A-Z][a-z]+,? (?:[a-z]+ ){0,8}`|^[A-Z][a-z]+,?(?: [a-z]+){4}.*[.:]$");
        let indent = indent_of(line);
        let visible = self.without_comments(line, number);
        let visible = with_plain_box(&visible);
        let text = visible.trim();
        let was_open = std::mem::replace(&mut self.is_open, true);
        let is_code_depth = indent >= self.item_indent.map_or(4, |item| item + 6) && !SENTENCE.is_match(text);
        if text.is_empty() || text.starts_with('>') {
            self.is_open = false;
        } else if is_code_depth && (self.in_indented_code || (!was_open && !ITEM.is_match(text))) {
            self.add_indented_code(text, number, indent);
        } else if RULE.is_match(text) {
            self.is_open = false;
            if was_open {
                self.underline(text);
            }
        } else if let Some(found) = HEADING.captures(text) {
            let ticked = found.get(2).map(|mark| mark.as_str() != " ");
            self.add(Kind::Heading(found[1].len()), number, 0, &found[3], ticked);
            self.is_open = false;
        } else if let Some(found) = ITEM.captures(text) {
            let kind = found.get(1).and_then(|it| it.as_str().parse().ok()).map_or(Kind::Bullet, Kind::Numbered);
            let ticked = found.get(2).or(found.get(3)).map(|mark| mark.as_str().eq_ignore_ascii_case("x"));
            self.add(kind, number, indent, &found[4], ticked);
        } else if text.starts_with('|') {
            self.add(Kind::Row, number, indent, text, None);
            self.is_open = false;
        } else if !(was_open && self.continue_block(text)) {
            self.add_paragraph(text, number, indent);
        }
    }

    /// What a line shows outside HTML comments.
    fn without_comments(&mut self, line: &str, number: u32) -> String {
        static_regex!(COMMENT, r"`[^`]*`|(<!--.*?-->)");
        let mut rest = line;
        if self.comment_since.is_some() {
            let Some((_, after)) = line.split_once("-->") else { return String::new() };
            self.comment_since = None;
            rest = after;
        }
        let keep_code = |found: &regex::Captures<'_>| found.get(1).map_or(found[0].to_owned(), |_| String::new());
        let visible = COMMENT.replace_all(rest, keep_code);
        if visible.trim_start().starts_with("<!--") {
            self.comment_since = Some(number);
            return String::new();
        }
        visible.into_owned()
    }

    /// Adds a paragraph, or a heading if the line is all in bold.
    fn add_paragraph(&mut self, text: &str, number: u32, indent: usize) {
        static_regex!(IN_BOLD, r"^\*\*[^*]+\*\*:?$");
        if indent == 0 && IN_BOLD.is_match(text) {
            self.add(Kind::Heading(BOLD), number, 0, text, None);
            self.is_open = false;
        } else {
            self.add(Kind::Paragraph, number, indent, text, None);
        }
    }

    /// Appends a line to the last block, unless it starts something of its own. Returns whether it did.
    fn continue_block(&mut self, text: &str) -> bool {
        static_regex!(LABEL, r"^(?:\*\*[^*]+(?::\*\*|\*\*:|\*\*$)|[_*]?[A-Z][a-z]+(?: \w+){0,2}:(?:\s|$))");
        static_regex!(STARTS_WITH_PATH, r"^`[^` ]+[./][^` ]+`");
        let Some(last) = self.outline.blocks.last_mut().filter(|_| !self.in_indented_code) else { return false };
        let is_listed = STARTS_WITH_PATH.is_match(text)
            && (last.text.ends_with(':') || (STARTS_WITH_PATH.is_match(&last.text) && last.breaks.is_empty()));
        if is_listed || LABEL.is_match(text) {
            return false;
        }
        last.text.push(' ');
        last.breaks.push(last.text.len());
        last.text.push_str(text);
        true
    }

    /// Makes a heading of a short paragraph that has a rule right under it.
    fn underline(&mut self, rule: &str) {
        if let Some(last) = self.outline.blocks.last_mut()
            && last.kind == Kind::Paragraph
            && last.breaks.is_empty()
            && !last.text.ends_with('.')
            && !last.text.starts_with(['*', '_'])
        {
            last.kind = Kind::Heading(if rule.starts_with('=') { 1 } else { 2 });
        }
    }

    /// Adds a line of indented code, to the block of it that is open if there is one.
    fn add_indented_code(&mut self, text: &str, number: u32, indent: usize) {
        if !self.in_indented_code {
            self.add_code(Fence { lines: number..number, is_closed: true, ..Fence::default() }, indent);
        }
        if let Some(fence) = self.outline.fences.last_mut() {
            fence.text.extend([text, "\n"]);
            fence.lines.end = number + 1;
        }
        self.in_indented_code = true;
    }

    /// Adds a block of code.
    fn add_code(&mut self, fence: Fence, indent: usize) {
        self.add(Kind::Code(self.outline.fences.len()), fence.lines.start, indent, "", None);
        self.outline.fences.push(fence);
        self.is_open = false;
    }

    /// Adds a block.
    fn add(&mut self, kind: Kind, line: u32, indent: usize, text: &str, ticked: Option<bool>) {
        let block = Block { kind, line, indent, text: text.trim().into(), ticked, breaks: Vec::new() };
        if block.is_item() {
            self.item_indent = Some(indent);
        } else if indent == 0 {
            self.item_indent = None;
        }
        self.in_indented_code = false;
        self.outline.blocks.push(block);
    }
}
