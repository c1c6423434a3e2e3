//! `tiercel learn` and `tiercel distill`, and the bench on which both try their drafts.

mod bench;
mod distill;
mod learn;

pub use bench::Bench;
pub use distill::distill;
pub use learn::learn;
