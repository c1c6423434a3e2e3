//! Reads a check file as its writer meant it, where CommonMark would not. Every byte stays where it was.

use std::ops::Range;

use super::body::{self, BlockUse};
use super::fence_kind::FenceKind;
use super::outline::{Role, heading_level, outline};
use crate::checks::directive::Directive;
use crate::checks::example_label::label_in;
use crate::checks::settings::lines;
use crate::checks::slug::slug;
use crate::checks::warning::Warning;
use crate::domain::SourceFile;
use crate::markdown::{self, Block, BlockKind};
use crate::text::static_regex;

/// The text to parse in place of the file's, whose body starts at `body_start`. Fences inside fences are nested, and
/// `ref:` lines and the rules that would make false headings are blanked out.
pub(in crate::checks) fn text(source: &SourceFile, body_start: usize, warnings: &mut Vec<Warning>) -> String {
    static_regex!(REFERENCE, r"(?mi)^[*_]{0,2}refs?[*_]{0,2}:.*$");
    let mut text = markdown::nest_fences(&source.text);
    let blocks = markdown::blocks(&text, body_start);
    warn_of_unclosed(&text, &blocks, warnings);

    let mut to_blank: Vec<Range<usize>> = Vec::new();
    for (index, block) in blocks.iter().enumerate() {
        let start = text[..block.span.start].rfind('\n').map_or(0, |end| end + 1);
        let written = text[start..block.span.end].trim_end();
        let end = if is_paragraph_above_rule(&text, block, written, blocks.get(index + 1)) {
            if let Some(last_break) = written.rfind('\n') {
                to_blank.push(start + last_break + 1..start + written.len());
            }
            block.span.end
        } else if matches!(block.kind, BlockKind::Prose(_)) {
            block.span.end + text[block.span.end..].find('\n').unwrap_or(0)
        } else {
            continue;
        };
        to_blank.extend(REFERENCE.find_iter(&text[start..end]).map(|found| start + found.start()..start + found.end()));
    }
    for span in to_blank {
        text.replace_range(span.clone(), &" ".repeat(span.len()));
    }
    text
}

/// Whether `block` is a paragraph with `---` straight under it, which CommonMark takes for a heading. `written` is its
/// lines in `text`.
fn is_paragraph_above_rule(text: &str, block: &Block, written: &str, next: Option<&Block>) -> bool {
    let is_last_of_its_check = next.is_none_or(|next| text[next.span.clone()].starts_with("## "));
    heading_level(block) == Some(2)
        && !written.starts_with('#')
        && ((is_last_of_its_check && written.ends_with("\n---"))
            || written.trim_end_matches(['-', '\n']).ends_with('.')
            || !lines::settings_in(written).is_empty()
            || written.contains("` must "))
}

/// Warns of each comment and fence that is never closed.
fn warn_of_unclosed(text: &str, blocks: &[Block], warnings: &mut Vec<Warning>) {
    for block in blocks {
        let written = text[block.span.clone()].trim_start();
        if written.starts_with("<!--") && !written.contains("-->") {
            let message = "this comment is never closed, so it hides the text after it";
            warnings.push(Warning::new(block.line, message, "close it with `-->`"));
        }
        let BlockKind::Fence(fence) = &block.kind else { continue };
        // Its closing ticks may belong to a later fence, whose opening ones it has swallowed.
        let ticks = &written[..written.len() - written.trim_start_matches(['`', '~']).len()];
        let opens_another = |line: &str| {
            let info = line.trim_start().strip_prefix(ticks).map(|info| info.trim_start_matches(['`', '~', ' ']));
            info.is_some_and(|info| info.starts_with(char::is_alphabetic) && !info.contains('`'))
        };
        if !fence.closed || fence.text.lines().any(opens_another) {
            let message = "this fence is never closed, so it swallows the text after it";
            warnings.push(Warning::new(fence.line, message, "close it with as many ticks as open it"));
        }
    }
}

/// The blocks of normalized text, without its comments. A `##` heading that starts no check is put one level down.
pub(in crate::checks) fn blocks(text: &str, from: usize) -> Vec<Block> {
    let mut blocks = markdown::blocks(text, from);
    let is_comment = |written: &str| {
        written.starts_with("<!--") && written.split_once("-->").is_none_or(|(_, after)| after.trim().is_empty())
    };
    blocks.retain(|block| !is_comment(text[block.span.clone()].trim_start()));
    for index in 0..blocks.len() {
        let BlockKind::Heading { level: 2, text: title } = &blocks[index].kind else { continue };
        let own = blocks[index + 1..].split(|block| heading_level(block).is_some_and(|level| level <= 2)).next();
        if is_subheading(text, title, own.unwrap_or_default()) {
            blocks[index].kind = BlockKind::Heading { level: 3, text: title.clone() };
        }
    }
    blocks
}

/// Renumbers blocks that were read from a part of a file, which has so many lines above it.
pub(super) fn shift_lines(blocks: &mut [Block], lines_above: usize) {
    for block in blocks {
        block.line += lines_above;
        if let BlockKind::Fence(fence) = &mut block.kind {
            fence.line += lines_above;
        }
    }
}

/// Whether a `##` heading only continues the check above, as `## Bad` and `## Pattern` do. `own` are the blocks under
/// it.
fn is_subheading(text: &str, title: &str, own: &[Block]) -> bool {
    let has_fence = |wanted: fn(FenceKind) -> bool| {
        own.iter().any(|block| matches!(&block.kind, BlockKind::Fence(fence) if wanted(FenceKind::of(fence))))
    };
    let name = slug(title);
    if Directive::named(title).is_some_and(Directive::takes_patterns) && name.split('-').count() < 3 {
        let has_directive = own.iter().any(is_method_heading);
        return !has_directive && has_fence(|kind| kind == FenceKind::Pattern);
    }
    let words: Vec<_> =
        name.split('-').filter(|word| word.contains(char::is_alphabetic) && !word.starts_with("example")).collect();
    let is_label = match words[..] {
        [] => true,
        [word] => label_in(word).is_some(),
        _ => false,
    };
    // `## valid` may as well be a check's name, which shows in what comes first under it.
    let is_a_check = || {
        let lead = own.split(|block| matches!(block.kind, BlockKind::Fence(_))).next().unwrap_or_default();
        let requires_a_command = || {
            outline(text, lead, Role::Lead)
                .iter()
                .flat_map(body::uses)
                .any(|used| matches!(used, BlockUse::RequiredCommand(_)))
        };
        let has_settings =
            || lead.first().is_some_and(|first| !lines::settings_in(&text[first.span.clone()]).is_empty());
        lead.iter().any(is_method_heading) || has_settings() || requires_a_command()
    };
    is_label && label_in(title).is_some() && !is_a_check()
}

/// Whether a block is a heading that gives a check its method.
fn is_method_heading(block: &Block) -> bool {
    let BlockKind::Heading { text, .. } = &block.kind else { return false };
    matches!(Directive::named(text), Some(Directive::Run | Directive::Pattern | Directive::Require))
}
