//! `.continue/checks/*.md`.

use super::prose::Prose;
use super::{Format, each};

pub(super) const FORMAT: Format = Format {
    name: "continue",
    by_default: true,
    at_any_depth: false,
    find: |folder| folder.files(".continue/checks", &[".md"], false).map(each),
    parse: |file, warnings| {
        let prose = Prose::read(file)?;
        prose.warn_of_our_syntax(warnings);
        Ok(vec![prose.check(None, Default::default())])
    },
};
