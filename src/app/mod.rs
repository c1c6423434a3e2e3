//! The use cases: a public module for each thing that a subcommand does, and the steps that they share.

mod branch_ledger;
mod criteria;
pub mod doctor;
pub mod drafting;
pub mod eval;
pub mod eval_history;
pub mod examples;
pub mod fix;
pub mod fixer;
pub mod init;
mod lapsed_approvals;
pub mod ledger;
pub mod plan;
pub mod results;
pub mod review;
mod sketches;
mod sources;
pub mod workflow;

use crate::checks::apply_exclusions;
