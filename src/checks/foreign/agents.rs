//! `.agents/checks/*.md`, as Amp and goose read them, and `.agents/checks/NAME/CHECK.md`.

use super::prose::Prose;
use super::{Format, each};
use crate::domain::Tier;

const FOLDER: &str = ".agents/checks";

pub(super) const FORMAT: Format = Format {
    name: "agents",
    by_default: true,
    at_any_depth: true,
    find: |folder| {
        let mut files = folder.files(FOLDER, &[".md"], true)?;
        files.retain(|path| path.matches('/').count() == 2 || is_in_own_folder(path));
        Ok(each(files))
    },
    parse: |file, warnings| {
        let prose = Prose::read(file)?;
        prose.warn_of_our_syntax(warnings);
        let mut check = prose.check(prose.value("name"), prose.globs("globs", str::to_owned)?);
        check.severity = prose.value("severity-default").map(|word| word.to_lowercase());
        check.tier = if check.severity.as_deref() == Some("low") { Tier::Polish } else { Tier::Quality };
        check.yields_to_nearer = true;
        Ok(vec![check])
    },
};

pub(super) fn is_in_own_folder(path: &str) -> bool {
    let inside = path.strip_prefix(FOLDER).and_then(|rest| rest.strip_prefix('/')?.split_once('/'));
    inside.is_some_and(|(_, name)| name.eq_ignore_ascii_case("check.md"))
}
