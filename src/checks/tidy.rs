//! Reads a check file as its writer meant it, where CommonMark would not. Every byte stays where it was.

use std::ops::Range;

use super::examples::label;
use crate::domain::SourceFile;
use crate::markdown::{self, Block, BlockKind};
use crate::text::constant;

/// The text to parse in place of the file's, from `body` on.
pub(super) fn as_meant(source: &SourceFile, body: usize, warnings: &mut Vec<String>) -> String {
    let mut text = markdown::nest_fences(&source.text);
    let blocks = markdown::blocks(&text, body);
    warn_of_open_fence(source, &blocks, warnings);

    let mut blank: Vec<Range<usize>> = Vec::new();
    for (index, block) in blocks.iter().enumerate() {
        let is_last_of_its_check = blocks.get(index + 1).is_none_or(|next| text[next.span.clone()].starts_with("## "));
        let line_start = text[..block.span.start].rfind('\n').map_or(0, |end| end + 1);
        let written = text[line_start..block.span.end].trim_end();
        // A rule straight under a paragraph would make a heading of it.
        let is_rule = matches!(block.kind, BlockKind::Heading { level: 2, .. })
            && !written.starts_with('#')
            && ((is_last_of_its_check && written.ends_with("\n---"))
                || written.trim_end_matches(['-', '\n']).ends_with('.'));
        if is_rule {
            blank.extend(written.rfind('\n').map(|end| line_start + end + 1..line_start + written.len()));
        }
        if is_rule || matches!(block.kind, BlockKind::Prose(_)) {
            constant!(REFERENCE, r"(?mi)^[*_]{0,2}refs?[*_]{0,2}:.*$");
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

fn warn_of_open_fence(source: &SourceFile, blocks: &[Block], warnings: &mut Vec<String>) {
    constant!(SWALLOWED, r"(?ms)^## .*^```\w");
    for block in blocks {
        let BlockKind::Fence(fence) = &block.kind else { continue };
        // A later check's own fence may have closed it.
        let is_closed_late = source.text[block.span.clone()].trim_start().starts_with("```")
            && !source.text[block.span.clone()].starts_with("````")
            && !matches!(fence.language.as_str(), "markdown" | "md" | "mdx")
            && SWALLOWED.is_match(&fence.text);
        if !fence.closed || is_closed_late {
            let message = "this fence is never closed, so it swallows the text after it";
            warnings
                .push(source.problem(fence.line, "", message, "close it with as many ticks as open it").to_string());
        }
    }
}

/// The blocks of tidied text. `## Good` and `## Bad` head examples, and start no check.
pub(super) fn blocks(text: &str, from: usize) -> Vec<Block> {
    let mut blocks = markdown::blocks(text, from);
    for block in &mut blocks {
        if let BlockKind::Heading { level: level @ 2, text } = &mut block.kind
            && text
                .split_whitespace()
                .filter(|word| word.contains(char::is_alphabetic) && !word.to_lowercase().starts_with("example"))
                .count()
                < 2
            && label(text).is_some()
        {
            *level = 3;
        }
    }
    blocks
}
