//! `.github/copilot-instructions.md` and `.github/instructions/**/*.instructions.md`.

use super::markdown_rule::MarkdownRule;
use super::{Depth, Format, existing, translate_glob, without_helpers};
use crate::checks::DisabledReason;

/// The file of instructions that applies to every path.
const FOR_ALL: &str = ".github/copilot-instructions.md";

/// Each file is one judgment check, for its `applyTo` globs.
pub(super) const FORMAT: Format = Format {
    name: "copilot",
    by_default: false,
    at_any_depth: false,
    find: |folder| {
        let mut files = existing(folder, &[FOR_ALL])?;
        files.extend(folder.files(".github/instructions", &[".instructions.md"], Depth::Recursive)?);
        Ok(without_helpers(files))
    },
    parse: |file, _| {
        let rule = MarkdownRule::read(file)?;
        let name = file.name.strip_suffix(".instructions").map(str::to_owned);
        let mut check = rule.check(name, rule.globs("applyTo", translate_glob)?);
        if rule.list("excludeAgent").iter().any(|agent| agent == "code-review") {
            check.off = Some(DisabledReason::ByItsOwnFile("Its `excludeAgent` keeps it out of reviews.".into()));
        } else if rule.list("applyTo").is_empty() && !file.source.name.ends_with(FOR_ALL) {
            check.off =
                Some(DisabledReason::ByItsOwnFile("It has no `applyTo`, so Copilot applies it to no file.".into()));
        }
        Ok(vec![check])
    },
};
