//! The contract of the three sources of findings (`evaluate/`, `adversarial/` and `plan/`), and the tools they share.

pub mod bare;
mod context;
mod excerpt;
mod history;
mod meter;
mod result;

pub use context::SourceContext;
pub use excerpt::{EXCERPT_REACH, excerpt, neighbours, surroundings};
pub use history::{AdversarialHistory, PlanHistory};
pub use meter::Meter;
pub use result::SourceResult;
