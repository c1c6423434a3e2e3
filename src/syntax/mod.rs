//! Parses code and matches ast-grep rules against it.
//!
//! `pattern/` works out how to parse a code pattern, `rule/` compiles rules from patterns, `search/` matches rules
//! against a file, and `rewrite/` turns a match into a safe edit. `embedded/` finds code inside other kinds of file, and
//! `statements/` what need not be parsed.

pub mod edit;
mod embedded;
mod language;
mod outline;
mod pattern;
mod rewrite;
mod rule;
mod search;
mod statements;
mod tree;

pub use edit::{Edit, FixRefusal};
pub use embedded::may_hold;
pub use language::{
    Language, are_related, depends_on_indentation, extension_of, file_extension, language_named, language_names,
    language_of,
};
pub use outline::{Definition, DefinitionKind, Family, Outline};
pub use rewrite::{EditValidator, is_broken_by};
pub use rule::{FilePart, Flaw, Rule, RuleError};
pub use search::{Region, find};
pub use tree::{Node, Tree};
