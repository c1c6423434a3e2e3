//! The other names by which a file may use a definition.

use crate::symbols::file::IndexedFile;
use crate::symbols::imports::{default_import, names_module};
use crate::symbols::words::occurrences;
use crate::syntax::{Definition, Family};
use crate::text::static_regex;

/// A word by which a file that never spells the definition's name can reach it: a C# attribute's short name, or the
/// module whose default export it is.
pub fn other_word<'a>(home: &'a IndexedFile, definition: &'a Definition) -> Option<&'a str> {
    short_name(home, definition).or_else(|| is_default_export(home, definition).then(|| home.module_name()))
}

/// The names that stand for the definition in `file`.
pub(super) fn in_file<'a>(file: &'a IndexedFile, home: &'a IndexedFile, definition: &'a Definition) -> Vec<&'a str> {
    static_regex!(RENAMED, r"^(?:\s+as\s+|\s*:\s*)([\w$]+)");
    let renamed = |rest: &'a str| Some(RENAMED.captures(rest)?.get(1)?.as_str());
    let (name, is_default) = (&definition.name, is_default_export(home, definition));
    let mut aliases = Vec::from_iter(short_name(home, definition));
    for import in file.imports() {
        aliases.extend(occurrences(import, name).filter_map(|at| renamed(&import[at + name.len()..])));
        if is_default && names_module(import, home.module_name()) {
            aliases.extend(default_import(import));
        }
    }
    aliases.retain(|alias| alias != name);
    aliases
}

/// `Audit` for C#'s `AuditAttribute`.
fn short_name<'a>(home: &IndexedFile, definition: &'a Definition) -> Option<&'a str> {
    definition.name.strip_suffix("Attribute").filter(|short| home.family == Some(Family::CSharp) && !short.is_empty())
}

/// Whether it is what a JavaScript module exports as a whole.
fn is_default_export(home: &IndexedFile, definition: &Definition) -> bool {
    static_regex!(
        EXPORT,
        r"(?m)^(?:export default|module\.exports\s*=)\s*(?:async\s+)?(?:function\*?\s+|class\s+)?([\w$]+)"
    );
    home.family == Some(Family::Script)
        && definition.owner.is_none()
        && EXPORT.captures_iter(home.text()).any(|found| found[1] == definition.name)
}
