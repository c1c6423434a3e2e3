//! Reads a check file as its writer meant it, where CommonMark would not. Every byte stays where it was.

use std::ops::Range;

use super::section::{is_subheading, level};
use crate::checks::settings::lines;
use crate::checks::warning::Warning;
use crate::domain::SourceFile;
use crate::markdown::{self, Block, BlockKind};
use crate::text::static_regex;

/// The text to parse in place of the file's, from `body` on.
pub(in crate::checks) fn as_meant(source: &SourceFile, body: usize, warnings: &mut Vec<Warning>) -> String {
    let mut text = markdown::nest_fences(&source.text);
    let blocks = markdown::blocks(&text, body);
    warn_of_unclosed(&text, &blocks, warnings);

    let mut blank: Vec<Range<usize>> = Vec::new();
    for (index, block) in blocks.iter().enumerate() {
        let is_last_of_its_check = blocks.get(index + 1).is_none_or(|next| text[next.span.clone()].starts_with("## "));
        let line_start = text[..block.span.start].rfind('\n').map_or(0, |end| end + 1);
        let written = text[line_start..block.span.end].trim_end();
        // A rule straight under a paragraph would make a heading of it.
        let is_rule = matches!(block.kind, BlockKind::Heading { level: 2, .. })
            && !written.starts_with('#')
            && ((is_last_of_its_check && written.ends_with("\n---"))
                || written.trim_end_matches(['-', '\n']).ends_with('.')
                || !lines::settings_in(written).is_empty()
                || written.contains("` must "));
        if is_rule {
            blank.extend(written.rfind('\n').map(|end| line_start + end + 1..line_start + written.len()));
        }
        if is_rule || matches!(block.kind, BlockKind::Prose(_)) {
            static_regex!(REFERENCE, r"(?mi)^[*_]{0,2}refs?[*_]{0,2}:.*$");
            let end = text[block.span.end..]
                .find('\n')
                .filter(|_| !is_rule)
                .map_or(block.span.end, |length| block.span.end + length);
            blank.extend(
                REFERENCE
                    .find_iter(&text[line_start..end])
                    .map(|found| line_start + found.start()..line_start + found.end()),
            );
        }
    }
    for span in blank {
        text.replace_range(span.clone(), &" ".repeat(span.len()));
    }
    text
}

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

/// The blocks of tidied text, without its comments. A `##` heading that starts no check is put one level down.
pub(in crate::checks) fn blocks(text: &str, from: usize) -> Vec<Block> {
    let mut blocks = markdown::blocks(text, from);
    let is_comment = |written: &str| {
        written.starts_with("<!--") && written.split_once("-->").is_none_or(|(_, after)| after.trim().is_empty())
    };
    blocks.retain(|block| !is_comment(text[block.span.clone()].trim_start()));
    for index in 0..blocks.len() {
        let BlockKind::Heading { level: 2, text: title } = &blocks[index].kind else { continue };
        let own = blocks[index + 1..].split(|block| level(block).is_some_and(|level| level <= 2)).next();
        if is_subheading(text, title, own.unwrap_or_default()) {
            blocks[index].kind = BlockKind::Heading { level: 3, text: title.clone() };
        }
    }
    blocks
}

/// For blocks that were read from a part of a file, which has so many lines above it.
pub(super) fn shift_lines(blocks: &mut [Block], lines_above: usize) {
    for block in blocks {
        block.line += lines_above;
        if let BlockKind::Fence(fence) = &mut block.kind {
            fence.line += lines_above;
        }
    }
}
