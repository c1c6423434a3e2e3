//! `--format html`: one page that needs no other file and has no script. Maud escapes all text in it.

mod chart;
mod page;
mod replay;
mod stats;

pub use replay::render as replay;
pub use stats::render as stats;
