//! Finds the lines of a check's text that have the shape of a setting, whatever their key.

use std::ops::Range;

use super::near_misses;
use crate::markdown::{self, BlockKind};
use crate::text::static_regex;

/// A `key: value` line in any spelling, with the lines that continue it.
pub(super) struct Entry<'a> {
    /// As it is written, without bold, italics or ticks.
    pub key: &'a str,
    pub value: String,
    /// Counted from 1 within the text.
    pub line: usize,
    pub span: Range<usize>,
    /// Whether it is plain `key: value`, with no markup.
    pub is_bare: bool,
    pub is_bullet: bool,
    pub place: Place,
}

/// Where a line stands in its check, from the most to the least likely place for a setting.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Place {
    /// Under the heading, with only bare `key: value` lines above it.
    Top,
    /// The same, but some line above is in bold or in a list.
    NearTop,
    /// After prose, above the first subheading.
    Lead,
    /// Under a subheading or a line that ends in a colon, or in a quote or indented code.
    Elsewhere,
}

impl Place {
    /// The place after a line that is not a setting.
    fn after_other_line(self, line: &str) -> Self {
        if line.is_empty() {
            self
        } else if matches!(line, "---" | "+++") {
            self.max(Self::NearTop)
        } else if line.starts_with('#') {
            Self::Elsewhere
        } else if line.split_once(':').is_some_and(|(key, _)| !key.contains(' ')) {
            self
        } else {
            self.max(Self::Lead)
        }
    }
}

/// One line that has the shape of a setting, taken apart.
struct SettingLine<'a> {
    /// The spaces and quote marks that it starts with.
    margin: &'a str,
    is_bullet: bool,
    is_emphasised: bool,
    key: &'a str,
    /// Whether a plain `:` follows the key, and not `=` or the like.
    has_colon: bool,
    value: &'a str,
}

impl<'a> SettingLine<'a> {
    /// `None` where `line` has another shape.
    fn parse(line: &'a str) -> Option<Self> {
        static_regex!(
            SETTING,
            r"^([ \t>]*)((?:[-*+]|[0-9]+[.)])[ \t]+)?(\*\*|__|\*|_|`)?([A-Za-z][A-Za-z_-]*?(?: [A-Za-z]+?)?)(\*\*|__|\*|_|`)?[ \t]*([:=：])(.*)$"
        );
        let groups = SETTING.captures(line.trim_end())?;
        let [margin, bullet, opening_mark, key, closing_mark, separator, value] =
            [1, 2, 3, 4, 5, 6, 7].map(|group| groups.get(group).map_or("", |found| found.as_str()));
        let mut value = value.trim();
        if !opening_mark.is_empty() && closing_mark.is_empty() {
            // `**paths:** a` and `**paths: a**`.
            value = value.strip_prefix(opening_mark).or_else(|| value.strip_suffix(opening_mark)).unwrap_or(value);
        }
        Some(Self {
            margin,
            is_bullet: !bullet.is_empty(),
            is_emphasised: !opening_mark.is_empty(),
            key,
            has_colon: separator == ":",
            value: without_comment(value),
        })
    }

    /// Whether it stands in a block quote.
    fn is_quoted(&self) -> bool {
        self.margin.contains('>')
    }

    /// Whether it is a one-word key and a colon, outside any list or quote.
    fn has_plain_shape(&self) -> bool {
        !self.is_bullet && !self.is_quoted() && !self.key.contains(' ') && self.has_colon
    }

    /// Whether its key is like a setting's, so that the lines below may continue its value.
    fn may_continue(&self) -> bool {
        let key = near_misses::normalize_key(self.key);
        near_misses::intended_key(&key).is_some() || near_misses::help_for_unknown_key(&key, "*").is_some()
    }
}

/// Every line outside fences and comments that has the shape of a setting.
pub(super) fn entries(text: &str) -> Vec<Entry<'_>> {
    let blocks = markdown::blocks(text, 0);
    let is_comment = |span: &Range<usize>| text[span.clone()].trim_start().starts_with("<!--");
    let mut hidden =
        blocks.iter().filter(|block| matches!(block.kind, BlockKind::Fence(_)) || is_comment(&block.span)).peekable();
    let lines: Vec<_> = text.split_inclusive('\n').collect();
    let mut entries = Vec::new();
    let mut lines_read = 0;
    let mut end = 0;
    let mut place = Place::Top;
    // Whether a line above ends in a colon, and so makes this one an item of its own.
    let mut is_introduced = false;
    while let Some(line) = lines.get(lines_read) {
        let start = end;
        end += line.len();
        lines_read += 1;
        let number = lines_read;

        while hidden.next_if(|block| block.span.end <= start).is_some() {}
        if let Some(block) = hidden.peek().filter(|block| block.span.start < end) {
            place = place.max(if is_comment(&block.span) { Place::NearTop } else { Place::Lead });
            is_introduced = false;
            continue;
        }
        let Some(setting) = SettingLine::parse(line) else {
            let line = line.trim();
            place = place.after_other_line(line);
            if !line.is_empty() {
                is_introduced = line.ends_with(':');
            }
            continue;
        };

        let mut value = setting.value.to_owned();
        if setting.may_continue() {
            let indent = if setting.is_bullet { setting.margin.len() + 1 } else { 0 };
            let more = continuation(&mut value, &lines[lines_read..], indent);
            end += lines[lines_read..lines_read + more].iter().map(|line| line.len()).sum::<usize>();
            lines_read += more;
        }
        if !setting.has_plain_shape() {
            place = place.max(Place::NearTop);
        }
        let is_aside = setting.is_quoted() || (place >= Place::Lead && (is_introduced || setting.margin.len() > 3));
        is_introduced = value.is_empty() || (is_introduced && setting.is_bullet);
        entries.push(Entry {
            key: setting.key,
            value,
            line: number,
            span: start..end,
            is_bare: setting.has_plain_shape() && !setting.is_emphasised,
            is_bullet: setting.is_bullet,
            place: if is_aside { Place::Elsewhere } else { place },
        });
    }
    entries
}

/// A value without a `#` or HTML comment after it.
fn without_comment(value: &str) -> &str {
    [" # ", " <!--"].iter().fold(value, |value, mark| value.split(mark).next().unwrap_or(value)).trim()
}

/// Adds to `value` the list under it, or the lines that it wraps onto. Returns how many of `lines` that takes.
fn continuation(value: &mut String, lines: &[&str], indent: usize) -> usize {
    let mut taken = 0;
    if value.is_empty() {
        let blank = lines.iter().take_while(|line| line.trim().is_empty()).count();
        for line in lines[blank..].iter().take_while(|line| line.len() - line.trim_start().len() >= indent) {
            let Some(item) = ["- ", "* ", "+ "].iter().find_map(|marker| line.trim_start().strip_prefix(marker)) else {
                break;
            };
            value.extend([without_comment(item), ","]);
            taken += 1;
        }
        return if taken == 0 { 0 } else { blank + taken };
    }
    let is_open = |value: &str| value.ends_with(',') || (value.starts_with('[') && !value.contains(']'));
    let is_items =
        |line: &&&str| line.trim() == "]" || near_misses::is_globs(line.trim()) || line.starts_with([' ', '\t']);
    while is_open(value)
        && let Some(line) = lines.get(taken).filter(is_items)
    {
        value.push_str(without_comment(line));
        taken += 1;
    }
    taken
}
