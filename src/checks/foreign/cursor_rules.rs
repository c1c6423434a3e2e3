//! `.cursor/rules/**/*.mdc`.

use super::markdown_rule::MarkdownRule;
use super::{Depth, Format, without_helpers};
use crate::checks::DisabledReason;

/// Why a rule that applies to no file is off.
const UNSCOPED: &str =
    "It has neither `globs` nor `alwaysApply: true`, so Cursor does not apply it to any file by itself.";

/// Each file is one judgment check, for its `globs`, or with `alwaysApply` for all paths.
pub(super) const FORMAT: Format = Format {
    name: "cursor",
    by_default: false,
    at_any_depth: true,
    find: |folder| folder.files(".cursor/rules", &[".mdc"], Depth::Recursive).map(without_helpers),
    parse: |file, _| {
        let rule = MarkdownRule::read(file)?;
        let always = rule.value("alwaysApply").is_some_and(|value| value.eq_ignore_ascii_case("true"));
        let mut check = rule.check(None, if always { Default::default() } else { rule.globs("globs", str::to_owned)? });
        if !always && rule.list("globs").is_empty() {
            check.off = Some(DisabledReason::ByItsOwnFile(UNSCOPED.into()));
        }
        Ok(vec![check])
    },
};
