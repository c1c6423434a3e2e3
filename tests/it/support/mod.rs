pub mod actions;
pub mod github;
mod model;
mod project;
mod reviewer;
mod runner;
mod server;
mod step;
mod world;

pub use model::{ModelServer, completion, is_strict, prompt_of, verdict};
pub use project::{Project, Run, cleared, git, has_ended, wait_until};
pub use reviewer::{Reviewer, claim, finding_to_check};
pub use runner::Runner;
pub use server::{Reply, Request, Server};
pub use step::{Finished, Step};
pub use world::{Pull, World};

pub const NO_TODO: &str = "## no-todo\nFinish it or file it.\n### Pattern\n```regex\nTODO\n```\n";
pub const JUDGED: &str = "## kind-errors\nAn error says what to do next.\n";
pub const GATE_FILE: &str = ".claude/checks/team.gate.md";
pub const QUALITY_FILE: &str = ".claude/checks/team.md";

/// A check named `name` that runs `script`. `settings` are the lines under its heading.
pub fn command(name: &str, settings: &str, script: &str) -> String {
    format!("## {name}\n{settings}\n### Run\n```sh\n{script}\n```\n")
}

pub fn pattern(name: &str, settings: &str, fence: &str, text: &str) -> String {
    format!("## {name}\n{settings}\n### Pattern\n```{fence}\n{text}\n```\n")
}

/// `count` distinct lines.
pub fn filler(label: &str, count: usize) -> String {
    (1..=count).map(|number| format!("{label} line {number}\n")).collect()
}

/// Random letters and digits, made when the test runs, so that no file here looks like a leak.
pub fn noise(seed: u64, length: usize) -> String {
    let mut random = fastrand::Rng::with_seed(seed);
    (0..length).map(|_| random.alphanumeric()).collect()
}

#[track_caller]
pub fn assert_contains(text: &str, part: &str) {
    assert!(text.contains(part), "expected {part:?} in:\n{text}");
}

#[track_caller]
pub fn assert_lacks(text: &str, part: &str) {
    assert!(!text.contains(part), "did not expect {part:?} in:\n{text}");
}

/// Markdown with only the words of each link, since its address has a port and a commit.
pub fn without_links(markdown: &str) -> String {
    regex::Regex::new(r"\[([^\]]*)\]\(http[^)]*\)").unwrap().replace_all(markdown, "$1").into_owned()
}
