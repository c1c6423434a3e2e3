//! Definitions and references in the Rust, TypeScript, JavaScript, Python and Go files of a `RepoTree`.
//!
//! Build a `SymbolIndex`, and ask it for the `definitions` of a name. For one of those, a `ReferenceFinder` gives the
//! references in each file that has the name, with a `Confidence`. There is no type checker here, only syntax.

mod imports;
mod index;
mod receiver;
mod references;
mod words;

pub use index::{DefinitionSite, FileId, IndexedFile, SymbolIndex};
pub use receiver::{Qualifier, has_type};
pub use references::{Confidence, Reference, ReferenceFinder};
pub use words::{is_distinctive, mentions, occurrences, words};
