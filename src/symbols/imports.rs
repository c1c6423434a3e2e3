//! Reads the text of an import statement, in any of the languages, for the names and modules that it holds.

use super::words::{mentions, words};
use crate::syntax::Family;
use crate::text::static_regex;

/// Whether an import makes `name` visible, by a wildcard or by naming it outside the quoted path.
pub(super) fn imports_name(import: &str, name: &str) -> bool {
    import.split(['"', '\'']).step_by(2).any(|code| mentions(code, name))
        || (import.contains('*') && !import.contains(" as "))
}

/// Whether an import or a path names a module. Code may spell the `-` of a folder as `_`.
pub fn names_module(import: &str, module: &str) -> bool {
    let is_separator = |character: char| !character.is_alphanumeric() && !"_-".contains(character);
    import.split(is_separator).any(|word| word == module)
        || (module.contains('-') && words(import).any(|word| word == module.replace('-', "_")))
}

/// Whether an import or a path leads into the importing file's own package, as `crate::` and `./` do.
pub(super) fn is_relative(import: &str) -> bool {
    static_regex!(RELATIVE, r#"\b(?:crate|super|self)\b|["'](?:\.|@/|~/)|^from \."#);
    RELATIVE.is_match(import)
}

/// The path in an import of Java, Kotlin or C#: `a.b.C` from `import static a.b.C;`, or from `using D = a.b.C;`.
pub(super) fn dotted_path(import: &str) -> &str {
    let statement = import.split([';', '/', '<']).next().unwrap_or_default();
    statement.split(" as ").next().unwrap_or_default().split_whitespace().last().unwrap_or_default()
}

/// The name that other files know the one at `path` by: its stem, or its folder's name.
pub fn module_name(path: &str, family: Option<Family>) -> &str {
    let mut parts = path.rsplit('/');
    let stem = parts.next().and_then(|name| name.split('.').next()).unwrap_or_default();
    let is_its_folder = family == Some(Family::Go) || matches!(stem, "mod" | "lib" | "index" | "__init__");
    if is_its_folder { parts.find(|folder| *folder != "src").unwrap_or(stem) } else { stem }
}

/// The name that a JavaScript import gives to what its module exports as a whole.
pub fn default_import(import: &str) -> Option<&str> {
    static_regex!(DEFAULT, r"^(?:import\s+)?([\w$]+)\s*(?:,|from\b|=\s*require\([^()]*\)$)");
    Some(DEFAULT.captures(import)?.get(1)?.as_str())
}
