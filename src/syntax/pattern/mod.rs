//! Code patterns such as `f($A)`: how to parse one, what is wrong with it, and which other spellings it also matches.

pub mod compiled;
mod contexts;
mod grammar;
mod interpret;
pub mod macro_calls;
mod mistakes;
mod placeholder;
mod structural_variants;
mod variants;
mod vocabulary;

pub use grammar::Grammar;
pub use interpret::interpret;
pub use mistakes::Mistake;
pub use variants::variant_rules;
pub use vocabulary::Vocabulary;
