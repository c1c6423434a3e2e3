//! `.agents/checks/*.md`, as Amp and goose read them, and `.agents/checks/NAME/CHECK.md`.

use super::markdown_rule::MarkdownRule;
use super::{Depth, Format, without_helpers};
use crate::domain::Tier;

/// The folder of these checks.
const FOLDER: &str = ".agents/checks";

/// Each file is one judgment check. A nearer one of the same name overrides it.
pub(super) const FORMAT: Format = Format {
    name: "agents",
    by_default: true,
    at_any_depth: true,
    find: |folder| {
        let mut files = folder.files(FOLDER, &[".md"], Depth::Recursive)?;
        files.retain(|path| path.matches('/').count() == 2 || is_in_own_folder(path));
        Ok(without_helpers(files))
    },
    parse: |file, warnings| {
        let rule = MarkdownRule::read(file)?;
        rule.warn_of_tiercel_syntax(warnings);
        let mut check = rule.check(rule.value("name"), rule.globs("globs", str::to_owned)?);
        check.severity = rule.value("severity-default").map(|word| word.to_lowercase());
        check.tier = if check.severity.as_deref() == Some("low") { Tier::Polish } else { Tier::Quality };
        check.yields_to_nearer = true;
        Ok(vec![check])
    },
};

/// Whether `path` is `.agents/checks/NAME/CHECK.md`.
pub(super) fn is_in_own_folder(path: &str) -> bool {
    let inside = path.strip_prefix(FOLDER).and_then(|rest| rest.strip_prefix('/')?.split_once('/'));
    inside.is_some_and(|(_, name)| name.eq_ignore_ascii_case("check.md"))
}
