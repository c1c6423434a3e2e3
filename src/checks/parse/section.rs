//! Cuts a check file into a section for each check, and warns of what is meant for Tiercel outside them.

use std::ops::Range;

use super::body::{self, BlockUse};
use super::normalize;
use super::outline::{Part, Role, heading_level, outline};
use super::prose::Intro;
use crate::checks::settings::lines;
use crate::checks::warning::Warning;
use crate::markdown::{Block, BlockKind};

/// A `##` heading and the text under it, which make one check.
pub(super) struct Section {
    pub title: String,
    /// The heading as it is written.
    pub heading: String,
    pub line: usize,
    /// Where the text under the heading starts and ends in the file.
    pub body: Range<usize>,
    pub body_line: usize,
}

/// Cuts `text`, from the offset `from` on, at its `##` headings. A file that has none is one check, called `name`.
pub(super) fn split(text: &str, from: usize, name: &str, warnings: &mut Vec<Warning>) -> Vec<Section> {
    let blocks = normalize::blocks(text, from);
    let groups: Vec<_> =
        blocks.chunk_by(|_, next| heading_level(next).is_none_or(|heading_level| heading_level > 2)).collect();
    if !groups.iter().any(|group| heading_level(&group[0]) == Some(2)) {
        return Vec::from_iter(whole_file(text, from, name, &blocks));
    }
    let mut sections = Vec::new();
    for (index, group) in groups.iter().enumerate() {
        let first = &group[0];
        let next = groups.get(index + 1).map(|next| &next[0]);
        let end = next.map_or(text.len(), |next| next.span.start);
        if let BlockKind::Heading { level: 2, text: title } = &first.kind {
            let heading = &text[first.span.clone()];
            sections.push(Section {
                title: title.clone(),
                heading: heading.into(),
                line: first.line,
                body: first.span.end.min(end)..end,
                body_line: first.line + heading.matches('\n').count(),
            });
            continue;
        }
        let start = text[..first.span.start].rfind('\n').map_or(0, |end| end + 1).max(from);
        warn_of_loose_text(&text[start..end], first.line, warnings);
        let heads_no_check = heading_level(first) == Some(1) && next.is_none_or(|next| heading_level(next) == Some(1));
        if heads_no_check && group.len() > 1 {
            let help = "to make a check of it, start it with `##`";
            warnings.push(Warning::new(first.line, "the text under this heading is in no check", help));
        }
    }
    sections
}

/// The one section of a file with no `##` heading: all that follows its titles. `None` where nothing does.
fn whole_file(text: &str, from: usize, name: &str, blocks: &[Block]) -> Option<Section> {
    let title_count = blocks.iter().take_while(|block| heading_level(block) == Some(1)).count();
    let last_title = blocks[..title_count].last();
    let start = last_title.map_or(from, |title| title.span.end);
    Some(Section {
        title: name.into(),
        heading: last_title.map_or("", |title| &text[title.span.clone()]).into(),
        line: blocks.get(title_count)?.line,
        body: start..text.len(),
        body_line: text[..start].matches('\n').count() + 1,
    })
}

/// Warns of each command, pattern and setting in `text`, which starts on `first_line` and belongs to no check.
pub(in crate::checks) fn warn_of_loose_text(text: &str, first_line: usize, warnings: &mut Vec<Warning>) {
    let mut blocks = normalize::blocks(text, 0);
    normalize::shift_lines(&mut blocks, first_line - 1);
    let parts = outline(text, &blocks, Role::Lead);
    let is_about_tiercel = |used: &BlockUse<'_>| matches!(used, BlockUse::BareCommand(script) | BlockUse::PossibleCommand(script) if script.text.starts_with("tiercel "));
    for line in parts.iter().flat_map(body::uses).filter(|used| !is_about_tiercel(used)).filter_map(|used| used.line())
    {
        warnings.push(Warning::new(line, "this is in no check, so it is not used", "put a `## heading` above it"));
    }
    let is_rule = |part: &&Part<'_>| {
        part.is_list_item()
            && part.intro != Intro::Illustration
            && part.paragraph.as_ref().is_some_and(|paragraph| paragraph.starts_with_a_rule())
            && body::uses(part).iter().all(|used| used.line().is_none())
    };
    if let Some(rule) = parts.iter().find(is_rule) {
        let message = "this rule is in no check, so it is not judged";
        warnings.push(Warning::new(rule.block.line, message, "put a `## heading` above it"));
    }
    for line in lines::settings_in(text) {
        let help =
            "put it under a check's `## heading`; `paths` for the whole file go between `---` lines at its very top";
        warnings.push(Warning::new(first_line + line - 1, "this setting is in no check, so it is not used", help));
    }
}
