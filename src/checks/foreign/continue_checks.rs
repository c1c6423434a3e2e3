//! `.continue/checks/*.md`.

use super::markdown_rule::MarkdownRule;
use super::{Depth, Format, without_helpers};

/// Each file is one judgment check, for all paths.
pub(super) const FORMAT: Format = Format {
    name: "continue",
    by_default: true,
    at_any_depth: false,
    find: |folder| folder.files(".continue/checks", &[".md"], Depth::Flat).map(without_helpers),
    parse: |file, warnings| {
        let rule = MarkdownRule::read(file)?;
        rule.warn_of_tiercel_syntax(warnings);
        Ok(vec![rule.check(None, Default::default())])
    },
};
