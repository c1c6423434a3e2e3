//! `.cursor/BUGBOT.md`, which covers the folder that holds its `.cursor`.

use super::prose::Prose;
use super::{Format, each, existing};

pub(super) const FORMAT: Format = Format {
    name: "bugbot",
    by_default: true,
    at_any_depth: true,
    find: |folder| existing(folder, &[".cursor/BUGBOT.md"]).map(each),
    parse: |file, _| Ok(vec![Prose::read(file)?.check(None, Default::default())]),
};
