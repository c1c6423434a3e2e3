//! Tells from a check's wording what a model needs besides the diff.
//!
//! Whatever is sent is paid for, and is in the cache key. So a check gets only what it speaks of.

use crate::agent::context::Need;
use crate::text::static_regex;

/// Wording with which a check ties one file to others. Only then is the list of changed files sent unasked, since each
/// new file would change every request.
const CROSS_FILE_WORDING: [&str; 18] = [
    "comes with",
    "come with",
    "accompan",
    "alongside",
    "together with",
    "same change",
    "same commit",
    "pull request",
    "as a whole",
    "changed files",
    "changelog",
    "migration",
    "must also",
    "is also",
    "corresponding",
    "matching",
    "a test",
    "tests",
];

/// Whether checks need the list of changed files. `wording` is their text, in lower case and on one line.
pub(super) fn needs_file_list(wording: &str) -> bool {
    CROSS_FILE_WORDING.iter().any(|words| wording.contains(words))
}

/// The kinds of related code that checks need. `wording` is their text, in lower case and on one line.
pub(super) fn related_code(wording: &str) -> Vec<Need> {
    static_regex!(
        ANY,
        r"\b(?:other (?:files?|modules?|packages?)|elsewhere|(?:rest of|across) the (?:code ?base|repo\w*))\b"
    );
    static_regex!(
        DEFINITIONS,
        r"\b(?:definitions?|(?:defined|declared) (?:in|as|with)|callees?|(?:it|they) calls?|called (?:function|method)s?)\b"
    );
    static_regex!(
        CALLERS,
        r"\b(?x:callers|(?:every|each|no|any|its|a|existing)\ caller|call[\ -]sites?|usages|consumers|breaking\ changes?
        |backwards?[\ -]compatib\w+|unused\ (?:function|method|export|code)s?|dead\ code|still\ (?:used|called|imported)
        |code\ that\ (?:calls|uses))\b"
    );
    static_regex!(
        SIBLINGS,
        r"\b(?:overrid(?:es|den|ing)|(?:sub|super|base |parent )class(?:es)?|implementations|siblings?)\b"
    );
    static_regex!(
        TESTS,
        r"\b(?:(?:un)?tested|test coverage|(?:a|existing|its|their|has|have|with|by|needs?) (?:\w+ )?tests?)\b"
    );
    static_regex!(
        VERSIONS,
        r"\b(?:deprecated|(?:installed|pinned|locked|supported|minimum|library|dependency) versions?)\b"
    );
    let is_any = ANY.is_match(wording);
    let wanted = [
        (Need::Definitions, is_any || DEFINITIONS.is_match(wording)),
        (Need::Callers, is_any || CALLERS.is_match(wording)),
        (Need::Siblings, is_any || SIBLINGS.is_match(wording)),
        (Need::Tests, TESTS.is_match(wording)),
        (Need::Versions, VERSIONS.is_match(wording)),
    ];
    wanted.into_iter().filter_map(|(need, is_wanted)| is_wanted.then_some(need)).collect()
}
