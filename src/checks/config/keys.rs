//! The keys of the configuration, and where one belongs that stands at the wrong depth.

use crate::checks::settings::near_misses::normalize_key;
use crate::domain::Problem;

/// The keys under `tiercel:`.
pub(super) const POLICY_KEYS: [&str; 12] = [
    "import",
    "github",
    "adversarial",
    "plans",
    "fail-on",
    "scope",
    "exclude",
    "max-comments",
    "self-justify",
    "judge-forks",
    "jobs",
    "limits",
];

/// The keys under `tiercel.limits`.
pub(super) const LIMIT_KEYS: [&str; 11] = [
    "check-file",
    "plan",
    "source-file",
    "command-output",
    "model-reply",
    "context",
    "max-requests",
    "max-tokens",
    "max-reply-tokens",
    "lookup-rounds",
    "model-concurrency",
];

/// The keys under `tiercel.github`.
pub(super) const GITHUB_KEYS: [&str; 6] = ["model", "adversarial", "depth", "prove", "commit-findings", "rules"];

/// The keys under a namespace in `checks:`.
pub(super) const NAMESPACE_KEYS: [&str; 3] = ["paths", "disable", "tier"];

/// The key under which `key` belongs, if it is one of Tiercel's.
pub(super) fn parent_of(key: &str) -> Option<&'static str> {
    match normalize_key(key).as_str() {
        "tier" | "beads" => Some("checks"),
        key if POLICY_KEYS.contains(&key) => Some("tiercel"),
        key if LIMIT_KEYS.contains(&key) => Some("tiercel.limits"),
        _ => None,
    }
}

/// Where `key` is a setting that belongs under another parent, makes the help of `problem` say so.
pub(super) fn with_parent_hint(problem: Problem, key: &str) -> Problem {
    match parent_of(key) {
        Some(parent) => Problem { help: format!("`{key}` goes under `{parent}`"), ..problem },
        None if GITHUB_KEYS.contains(&key) => {
            Problem { help: format!("`{key}` goes under `tiercel.github`"), ..problem }
        }
        None if key == "tiercel" => Problem { help: "`tiercel:` goes at the start of its line".into(), ..problem },
        None if NAMESPACE_KEYS.contains(&key) => {
            let help = format!(
                "`{key}` goes under a namespace, as in `checks: {{ checks: {{ {key}: [...] }} }}` for .claude/checks/; \
                 `tiercel list` shows each ID as `namespace#name`"
            );
            Problem { help, ..problem }
        }
        None => problem,
    }
}
