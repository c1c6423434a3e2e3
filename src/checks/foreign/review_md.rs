//! `REVIEW.md`, as Claude Code Review reads it, and goose's `.agents/REVIEW.md`.

use super::markdown_rule::MarkdownRule;
use super::{Format, existing, without_helpers};

/// The whole file is one judgment check.
pub(super) const FORMAT: Format = Format {
    name: "review-md",
    // The name is common, and most such files are not rules.
    by_default: false,
    at_any_depth: true,
    find: |folder| existing(folder, &["REVIEW.md", ".agents/REVIEW.md"]).map(without_helpers),
    parse: |file, _| Ok(vec![MarkdownRule::read(file)?.check(None, Default::default())]),
};
