//! Tiercel reviews a change against checks written in Markdown.
//!
//! The interface is the command line, the Action and the JSON result; see the README.
//! `ARCHITECTURE.md` explains the modules.
#![cfg_attr(not(test), warn(unused_crate_dependencies))]

mod adversarial;
mod agent;
mod app;
mod change;
mod checks;
mod cli;
mod doctor;
mod domain;
mod drafts;
mod evaluate;
mod files;
mod fix;
mod github;
mod globs;
mod history;
mod http;
mod init;
mod ledger;
mod markdown;
mod model;
mod plan;
mod process;
mod redact;
mod regex_search;
mod replay;
mod repo_path;
mod report;
mod sandbox;
mod sealed;
mod shell;
mod source;
mod stats;
mod symbols;
mod syntax;
mod text;
mod tool_output;
mod verdict;
mod workflow_file;
mod yaml;

// Only the binary chooses an allocator.
use mimalloc as _;

/// Runs the command line with this process's arguments and environment.
pub fn run() -> std::process::ExitCode {
    cli::run()
}
