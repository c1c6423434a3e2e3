//! `.cursor/rules/**/*.mdc`.

use super::prose::Prose;
use super::{Format, each};
use crate::checks::Off;

const UNSCOPED: &str =
    "It has neither `globs` nor `alwaysApply: true`, so Cursor does not apply it to any file by itself.";

pub(super) const FORMAT: Format = Format {
    name: "cursor",
    by_default: false,
    at_any_depth: true,
    find: |folder| folder.files(".cursor/rules", &[".mdc"], true).map(each),
    parse: |file, _| {
        let prose = Prose::read(file)?;
        let always = prose.value("alwaysApply").is_some_and(|value| value.eq_ignore_ascii_case("true"));
        let mut check =
            prose.check(None, if always { Default::default() } else { prose.globs("globs", str::to_owned)? });
        if !always && prose.list("globs").is_empty() {
            check.off = Some(Off::ByItsOwnWord(UNSCOPED.into()));
        }
        Ok(vec![check])
    },
};
