//! Definitions and references in a `RepoTree`: in TypeScript, JavaScript, Python, Go, Rust, Java, Kotlin, C# and Ruby.
//!
//! Build a `SymbolIndex`, and ask it for the `definitions` of a name, or for the `definitions_used_at` a place. For a
//! definition, a `ReferenceFinder` gives the references in each file that has the name, with a `Confidence`. There is
//! no type checker here, only syntax. Parsing is what takes time, so each question first narrows the files by their
//! text.

mod declarations;
mod file;
mod hierarchy;
mod imports;
mod index;
mod receiver;
mod references;
mod resolve;
mod vendored;
mod word_filter;
mod words;

pub use file::{FileId, IndexedFile};
pub use imports::{default_import, module_name, names_module};
pub use index::{DefinitionSite, SymbolIndex};
pub use receiver::{Qualifier, has_type};
pub use references::{Confidence, Reference, ReferenceFinder, other_word};
pub use vendored::{is_minified, is_vendored_or_built};
pub use words::{is_distinctive, mentions, occurrences, words};
