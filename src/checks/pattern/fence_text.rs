//! The text of a fence, and places in it.

use crate::markdown::Fence;

/// A fence's text without its last line break.
pub(super) fn text_of(fence: &Fence) -> &str {
    let text = fence.text.strip_suffix('\n').unwrap_or(&fence.text);
    text.strip_suffix('\r').unwrap_or(text)
}

/// The line of the fence on which `text` starts, or else the fence's first.
pub(super) fn line_in(fence: &Fence, text: &str) -> usize {
    let start = text.trim().lines().next().unwrap_or_default();
    fence.line + 1 + fence.text.lines().position(|line| line.contains(start)).unwrap_or(0)
}
