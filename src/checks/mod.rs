//! Finds and parses check files and applies the configuration. Nothing here runs a check.
//!
//! `discover` finds the files, `parse` and `foreign` turn each into checks, and `builder` applies `config` to them and
//! makes a `Catalog`. `local` does that for a working tree, and `pull_request` for a pull request.

mod builder;
pub mod cases;
mod catalog;
mod check;
mod check_file;
mod config;
mod criteria;
mod directive;
mod discover;
mod example_label;
mod examples;
mod folder_moves;
mod foreign;
#[cfg(test)]
mod fuzz;
mod ids;
mod local;
mod needs;
mod overrides;
mod parse;
mod path_scope;
mod pattern;
mod precedence;
mod pull_request;
mod rule_text;
mod script;
mod settings;
mod slug;
mod unmatched;
mod warning;
mod word_list;

pub use catalog::{Catalog, apply_exclusions};
pub use check::{Check, DisabledReason, Written};
pub use check_file::{Origin, is_check_file, starter_text};
pub use config::{AdversarialPolicy, ChangeSize, DEFAULT_SKELETON, GithubPolicy, Policy, RulesAddress};
pub use criteria::{CRITERIA_FILE, missing_criteria};
pub use discover::may_hold_rules;
pub use examples::Example;
pub use foreign::{FORMATS, Format};
pub use needs::with_needs;
pub use overrides::Overrides;
pub use pattern::{Expression, Patterns, with_number};
pub use script::Script;
pub use settings::{Exemption, Settings, Subject};
