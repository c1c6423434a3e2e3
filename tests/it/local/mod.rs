//! The commands that run on a laptop.

mod bad_input;
mod change;
mod command;
mod config;
mod cost;
mod discovery;
mod docs;
mod eval;
mod examples;
mod inquiry;
mod judgment;
mod ledger;
mod pattern;
mod providers;
mod reports;
mod starter;
