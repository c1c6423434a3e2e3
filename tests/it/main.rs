//! Every test here drives the real binary, on real git repositories, in a cleared environment.
#![allow(clippy::unwrap_used, clippy::expect_used)]

mod action;
mod adversarial;
mod commands;
mod local;
mod plan;
mod sabotage;
mod support;
mod workflow;
