//! `.github/copilot-instructions.md` and `.github/instructions/**/*.instructions.md`.

use super::prose::Prose;
use super::{Format, each, existing, from_the_top};
use crate::checks::Off;

const FOR_ALL: &str = ".github/copilot-instructions.md";

pub(super) const FORMAT: Format = Format {
    name: "copilot",
    by_default: false,
    at_any_depth: false,
    find: |folder| {
        Ok(each(
            [existing(folder, &[FOR_ALL])?, folder.files(".github/instructions", &[".instructions.md"], true)?]
                .concat(),
        ))
    },
    parse: |file, _| {
        let prose = Prose::read(file)?;
        let mut check = prose
            .check(file.name.strip_suffix(".instructions").map(str::to_owned), prose.globs("applyTo", from_the_top)?);
        let reason = match () {
            () if prose.list("excludeAgent").iter().any(|agent| agent == "code-review") => {
                "Its `excludeAgent` keeps it out of reviews."
            }
            () if prose.list("applyTo").is_empty() && !file.source.name.ends_with(FOR_ALL) => {
                "It has no `applyTo`, so Copilot applies it to no file."
            }
            () => return Ok(vec![check]),
        };
        check.off = Some(Off::ByItsOwnWord(reason.into()));
        Ok(vec![check])
    },
};
