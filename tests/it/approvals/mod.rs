//! What a justification, an override, an ignore comment or an earlier pass holds for.

mod copies;
mod ignore_comments;
mod judgments;
mod justifications;
mod lapses;
mod later_bases;
mod overlaps;
mod overrides;
mod properties;
mod stored;
mod stored_passes;
mod tools;
mod ways_out;

use serde_json::json;

use crate::support::github::Fault;
use crate::support::*;
use crate::workflow::{REASON, justify};

const NO_WIP: &str = "## no-wip\non: labels\n### Pattern\n```regex\nwip|hold\n```\n";
const NO_STARTERS: (&str, &str) = ("CLAUDE.md", "---\nchecks: { starter: { disable: true } }\n---\n");

fn world(rules: &str, files: &[(&str, &str)]) -> World {
    World::with(&[&[(GATE_FILE, rules), NO_STARTERS], files].concat())
}

fn project(rules: &str, files: &[(&str, &str)]) -> Project {
    Project::with(&[&[(GATE_FILE, rules), NO_STARTERS], files].concat())
}

/// Reviews, and justifies every open finding.
fn justify_all(project: &Project) {
    for finding in project.review(&[]).exits(1).findings("open") {
        project.tiercel(&["ledger", "justify", finding["id"].as_str().unwrap(), REASON]).exits(0);
    }
}

fn override_head(pull: &Pull) -> &Pull {
    pull.comment("maintainer", &format!("/tiercel override {} {REASON}", pull.head()))
}

/// Makes `name` a branch at the present `main`.
fn branch(world: &World, name: &str) {
    world.clone.git(&["push", "-q", "origin", &format!("main:refs/heads/{name}")]);
}

/// Every such request fails, until the faults are cleared.
fn lose(pull: &Pull, request: &str) {
    (0..100).for_each(|_| pull.world.github.inject(request, 0, Fault::Before));
}

fn content_model() -> ModelServer {
    ModelServer::finding(json!([]))
}
