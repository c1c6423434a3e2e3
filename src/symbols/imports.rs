//! Reads the text of an import statement, in any of the languages, for the names and modules that it holds.

use super::words::{mentions, words};
use crate::text::static_regex;

/// Whether an import makes `name` visible, by a wildcard or by naming it outside the quoted path.
pub(super) fn imports_name(import: &str, name: &str) -> bool {
    import.split(['"', '\'']).step_by(2).any(|code| mentions(code, name))
        || (import.contains('*') && !import.contains(" as "))
}

/// Whether an import or a path names a module. Code may spell the `-` of a folder as `_`.
pub(super) fn names_module(import: &str, module: &str) -> bool {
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
