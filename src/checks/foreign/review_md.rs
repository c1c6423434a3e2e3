//! `REVIEW.md`, as Claude Code Review reads it, and goose's `.agents/REVIEW.md`.

use super::prose::Prose;
use super::{Format, each, existing};

pub(super) const FORMAT: Format = Format {
    name: "review-md",
    // The name is common, and most such files are not rules.
    by_default: false,
    at_any_depth: true,
    find: |folder| existing(folder, &["REVIEW.md", ".agents/REVIEW.md"]).map(each),
    parse: |file, _| Ok(vec![Prose::read(file)?.check(None, Default::default())]),
};
