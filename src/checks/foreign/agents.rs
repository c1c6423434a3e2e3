//! `.agents/checks/*.md`, as Amp and goose read them.

use super::prose::Prose;
use super::{Format, each};
use crate::domain::Tier;

pub(super) const FORMAT: Format = Format {
    name: "agents",
    by_default: true,
    at_any_depth: true,
    find: |folder| folder.files(".agents/checks", &[".md"], false).map(each),
    parse: |file, _| {
        let prose = Prose::read(file)?;
        let mut check = prose.check(prose.value("name"), prose.globs("globs", str::to_owned)?);
        check.severity = prose.value("severity-default").map(|word| word.to_lowercase());
        check.tier = if check.severity.as_deref() == Some("low") { Tier::Polish } else { Tier::Quality };
        check.yields_to_nearer = true;
        Ok(vec![check])
    },
};
