//! `tiercel github` and `tiercel publish`, against the loopback GitHub.

mod commands;
mod cookbook;
mod events;
mod faults;
mod findings_commits;
mod forks;
mod formats;
mod groups;
mod histories;
mod landing;
mod lifecycle;
mod limits;
mod locked;
mod model_use;
mod result_files;
mod reused_commands;
mod review;
mod rewording;
mod rules;
mod settings;
mod text;

use crate::support::*;

pub const REASON: &str = "tracked in PROJ-482 for the next release";

/// A reviewed pull request that adds `text` as the file `a`, where a TODO blocks.
pub fn reviewed(text: &str) -> Pull {
    let pull = World::with(&[(GATE_FILE, NO_TODO)]).open_pr(&[("a", text)]);
    pull.review();
    pull
}

pub fn justify(id: &str) -> String {
    format!("/tiercel justify {id} {REASON}")
}

fn todos(count: usize) -> String {
    filler("TODO", count)
}

/// Files with a TODO each, which so get a thread each.
fn todo_files(count: usize) -> Vec<(String, String)> {
    (1..=count).map(|number| (format!("f{number:02}"), format!("TODO {number}\n"))).collect()
}

fn borrowed(files: &[(String, String)]) -> Vec<(&str, &str)> {
    files.iter().map(|(path, text)| (&**path, &**text)).collect()
}

/// The requests since the last call that changed something, the gate aside.
fn writes(world: &World) -> Vec<String> {
    let is_write = |request: &String| {
        !request.starts_with("GET") && request != "POST graphql" && !request.starts_with("POST statuses")
    };
    world.take_requests().into_iter().filter(is_write).collect()
}
