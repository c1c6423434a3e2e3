//! Every test here drives the real binary, on real git repositories, in a cleared environment.
#![allow(clippy::unwrap_used, clippy::expect_used)]

mod action;
mod adversarial;
mod approvals;
mod authors;
mod check_files;
mod commands;
mod coverage;
mod doctor;
mod init;
mod local;
mod patterns;
mod plan;
mod providers;
mod records;
mod replies;
mod sabotage;
mod shipped;
mod support;
mod workflow;
