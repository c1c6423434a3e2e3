//! `.continue/checks/*.md`.

use super::prose::Prose;
use super::{Format, each};

pub(super) const FORMAT: Format = Format {
    name: "continue",
    by_default: true,
    at_any_depth: false,
    find: |folder| folder.files(".continue/checks", &[".md"], false).map(each),
    parse: |file, _| Ok(vec![Prose::read(file)?.check(None, Default::default())]),
};
