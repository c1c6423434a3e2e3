//! A review as people see it on GitHub, less what may differ between two runs: IDs, commits and links.

use serde_json::Value;

use crate::support::github::Thread;
use crate::support::{Pull, World, without_links};

#[derive(Clone, Debug, PartialEq)]
pub struct Seen {
    /// The gate's state, or `none`.
    pub gate: String,
    /// `CHECK PATH:LINE STATUS` of each row in the summary's ledger, or of each annotation of a commit. Sorted.
    pub findings: Vec<String>,
    /// `CHECK PATH:LINE open` or `resolved` of each review thread. Sorted.
    pub threads: Vec<String>,
}

/// A row of the summary's ledger.
pub struct Row {
    pub id: String,
    /// `CHECK PATH:LINE`.
    pub finding: String,
    /// `blocks`, `open`, `justified`, `fixed` or `withdrawn`.
    pub status: String,
}

impl Row {
    pub fn is_open(&self) -> bool {
        self.status == "blocks" || self.status == "open"
    }
}

impl Seen {
    /// A review in which each of `findings` has a thread, and all have one status.
    pub fn all(gate: &str, findings: &[&str], status: &str) -> Self {
        let each = |status| sorted(findings.iter().map(|finding| format!("{finding} {status}")));
        let threads = each(if ["blocks", "open"].contains(&status) { "open" } else { "resolved" });
        Self { gate: gate.into(), findings: each(status), threads }
    }

    #[track_caller]
    pub fn on(pull: &Pull) -> Self {
        let describe = |thread: &Thread| {
            format!("{} {}", finding_of(thread), if thread.resolved_by.is_some() { "resolved" } else { "open" })
        };
        Self {
            gate: pull.gate(),
            findings: sorted(ledger(pull).iter().map(|row| format!("{} {}", row.finding, row.status))),
            threads: sorted(pull.threads().iter().map(describe)),
        }
    }

    /// What a commit of the merge queue or of the default branch has got.
    pub fn on_commit(world: &World, commit: &str) -> Self {
        let gate = world.gate_of(commit).split(':').next().unwrap().into();
        let state = world.github.state();
        let latest = state.check_runs.iter().rfind(|run| run.fields["head_sha"] == commit);
        let describe = |annotation: &Value| {
            let [title, path, level] =
                ["title", "path", "annotation_level"].map(|key| annotation[key].as_str().unwrap());
            let check = title.split(' ').find(|word| word.contains('#')).unwrap_or(title);
            format!("{check} {path}:{} {level}", annotation["start_line"])
        };
        let findings = sorted(latest.into_iter().flat_map(|run| &run.annotations).map(describe));
        Self { gate, findings, threads: Vec::new() }
    }
}

/// The rows of the ledger, which a clean review does not post.
#[track_caller]
pub fn ledger(pull: &Pull) -> Vec<Row> {
    let row = |line: &str| {
        let cells: Vec<_> = line.strip_prefix("| F")?.split(" | ").collect();
        let status = if cells[1].contains("blocks") { "blocks" } else { cells[1].split([' ', ':', ',']).next()? };
        let finding = without_links(&format!("{} {}", cells[2], cells[3])).replace('`', "").trim().into();
        Some(Row { id: format!("F{}", cells[0]), finding, status: status.into() })
    };
    summary(pull).lines().filter_map(row).collect()
}

/// What the one summary comment shows, or nothing.
#[track_caller]
pub fn summary(pull: &Pull) -> String {
    if pull.summaries().is_empty() { String::new() } else { pull.summary().body.split_once('\n').unwrap().1.into() }
}

/// `CHECK PATH:LINE` of what a thread is about.
pub fn finding_of(thread: &Thread) -> String {
    let check = without_links(thread.body.split(" · ").nth(1).unwrap()).replace('`', "");
    format!("{check} {}:{}", thread.path, thread.lines.1)
}

pub fn sorted(items: impl Iterator<Item = String>) -> Vec<String> {
    let mut items: Vec<_> = items.collect();
    items.sort();
    items
}
