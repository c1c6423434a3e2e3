//! Cuts a check file into a section for each check, and warns of what is meant for Tiercel outside them.

use std::ops::Range;

use super::body::{self, Use};
use super::orders::Intro;
use super::outline::{Directive, Part, Role, outline};
use super::shell::FenceKind;
use super::{slug, tidy};
use crate::checks::examples;
use crate::checks::settings::lines;
use crate::checks::warning::Warning;
use crate::markdown::{Block, BlockKind};

pub(super) struct Section {
    pub title: String,
    /// The heading as it is written.
    pub heading: String,
    pub line: usize,
    /// Where the text under the heading starts and ends in the file.
    pub body: Range<usize>,
    pub body_line: usize,
}

/// A file with no `##` heading is one check, called `name`.
pub(super) fn split(text: &str, from: usize, name: &str, warnings: &mut Vec<Warning>) -> Vec<Section> {
    let blocks = tidy::blocks(text, from);
    let groups: Vec<_> = blocks.chunk_by(|_, next| level(next).is_none_or(|level| level > 2)).collect();
    if !groups.iter().any(|group| level(&group[0]) == Some(2)) {
        let titles = blocks.iter().take_while(|block| level(block) == Some(1)).count();
        let start = blocks[..titles].last().map_or(from, |title| title.span.end);
        let heading = blocks[..titles].last().map_or("", |title| &text[title.span.clone()]);
        let whole = |first: &Block| Section {
            title: name.into(),
            heading: heading.into(),
            line: first.line,
            body: start..text.len(),
            body_line: text[..start].matches('\n').count() + 1,
        };
        return Vec::from_iter(blocks.get(titles).map(whole));
    }
    let mut sections = Vec::new();
    for (index, group) in groups.iter().enumerate() {
        let (first, next) = (&group[0], groups.get(index + 1).map(|next| &next[0]));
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
        let heads_no_check = level(first) == Some(1) && next.is_none_or(|next| level(next) == Some(1));
        if heads_no_check && group.len() > 1 {
            let help = "to make a check of it, start it with `##`";
            warnings.push(Warning::new(first.line, "the text under this heading is in no check", help));
        }
    }
    sections
}

/// Warns of each command, pattern and setting in `text`, which starts on `first_line` and belongs to no check.
pub(in crate::checks) fn warn_of_loose_text(text: &str, first_line: usize, warnings: &mut Vec<Warning>) {
    let mut blocks = tidy::blocks(text, 0);
    tidy::shift_lines(&mut blocks, first_line - 1);
    let parts = outline(text, &blocks, Role::Lead);
    let is_about_tiercel =
        |used: &Use<'_>| matches!(used, Use::Bare(script) | Use::Doubt(script) if script.text.starts_with("tiercel "));
    for line in parts.iter().flat_map(body::uses).filter(|used| !is_about_tiercel(used)).filter_map(|used| used.line())
    {
        warnings.push(Warning::new(line, "this is in no check, so it is not used", "put a `## heading` above it"));
    }
    let is_rule = |part: &&Part<'_>| {
        part.is_list_item()
            && part.intro != Intro::Mention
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

/// Whether a `##` heading only carries on the check above, as `## Bad` and `## Pattern` do. `own` are its blocks.
pub(super) fn is_subheading(text: &str, title: &str, own: &[Block]) -> bool {
    let has_fence = |wanted: fn(FenceKind) -> bool| {
        own.iter().any(|block| matches!(&block.kind, BlockKind::Fence(fence) if wanted(FenceKind::of(fence))))
    };
    let name = slug(title);
    if Directive::named(title).is_some_and(Directive::takes_patterns) && name.split('-').count() < 3 {
        let has_directive = own.iter().any(is_directive);
        return !has_directive && has_fence(|kind| kind == FenceKind::Pattern);
    }
    let words: Vec<_> =
        name.split('-').filter(|word| word.contains(char::is_alphabetic) && !word.starts_with("example")).collect();
    let is_label = match words[..] {
        [] => true,
        [word] => examples::label(word).is_some(),
        _ => false,
    };
    // `## valid` may as well be a check's name, which shows in what comes first under it.
    let is_a_check = || {
        let lead = own.split(|block| matches!(block.kind, BlockKind::Fence(_))).next().unwrap_or_default();
        let orders =
            || outline(text, lead, Role::Lead).iter().flat_map(body::uses).any(|used| matches!(used, Use::Order(_)));
        let has_settings =
            || lead.first().is_some_and(|first| !lines::settings_in(&text[first.span.clone()]).is_empty());
        lead.iter().any(is_directive) || has_settings() || orders()
    };
    is_label && examples::label(title).is_some() && !is_a_check()
}

fn is_directive(block: &Block) -> bool {
    matches!(&block.kind, BlockKind::Heading { text, .. } if Directive::named(text).is_some_and(|named| matches!(named, Directive::Run | Directive::Pattern | Directive::Require)))
}

pub(super) fn level(block: &Block) -> Option<usize> {
    match block.kind {
        BlockKind::Heading { level, .. } => Some(level),
        _ => None,
    }
}
