//! `.cursor/BUGBOT.md`, which covers the folder that holds its `.cursor`.

use super::markdown_rule::MarkdownRule;
use super::{Format, existing, without_helpers};

/// The whole file is one judgment check.
pub(super) const FORMAT: Format = Format {
    name: "bugbot",
    by_default: true,
    at_any_depth: true,
    find: |folder| existing(folder, &[".cursor/BUGBOT.md"]).map(without_helpers),
    parse: |file, _| Ok(vec![MarkdownRule::read(file)?.check(None, Default::default())]),
};
