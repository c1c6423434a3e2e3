//! The commands that run on a laptop.

mod bad_input;
mod change;
mod command;
mod config;
mod discovery;
mod docs;
mod judgment;
mod ledger;
mod pattern;
mod reports;
mod starter;
