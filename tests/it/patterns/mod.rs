//! A pattern matches what its author meant, and its fix does no harm.

mod embedded;
mod expressions;
mod fixes;
mod pruned;
mod random_fixes;
mod readings;
mod renames;
mod spellings;

use crate::support::*;

/// A check with one pattern fence and a fix.
fn rewrite(name: &str, settings: &str, fence: &str, from: &str, to: &str) -> String {
    format!("{}### Fix\n```\n{to}\n```\n", pattern(name, settings, fence, from))
}

/// `check path:line` for each open finding, without the check's namespace, sorted.
fn found(run: &Run) -> Vec<String> {
    let findings = run.findings("open");
    let checks = findings.iter().map(|finding| finding["check"].as_str().unwrap().split_once('#').unwrap().1);
    let mut found: Vec<_> = checks.zip(run.places()).map(|(check, place)| format!("{check} {place}")).collect();
    found.sort();
    found
}
