//! Turns a match into an edit, and refuses an edit that would break the code or change what it means.

mod captures;
mod dropped;
mod grouping;
mod render;
mod syntax_errors;
mod template;
mod validate;

pub use captures::NodeMatch;
pub use syntax_errors::is_broken_by;
pub use template::{RuleInfo, Template};
pub use validate::EditValidator;
