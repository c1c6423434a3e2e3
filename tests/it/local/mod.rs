//! The commands that run on a laptop.

mod architecture;
mod bad_input;
mod change;
mod change_rules;
mod command;
mod config;
mod cost;
mod discovery;
mod docs;
mod eval;
mod examples;
mod excess;
mod fix;
mod foreign;
mod handing_on;
mod inquiry;
mod judgment;
mod ledger;
mod monorepo;
mod pattern;
mod providers;
mod reports;
mod shards;
mod shortcuts;
mod starter;
mod written;
