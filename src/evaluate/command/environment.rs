//! The environment that commands get: the caller's, less its credentials.

use std::ffi::OsString;

use crate::change::{Change, Oid};
use crate::model;
use crate::process::{self, Variables};

/// What marks a variable as a credential anywhere in its name.
const SECRET_PARTS: [&str; 7] = ["TOKEN", "SECRET", "PASSWORD", "PASSWD", "PASSPHRASE", "CREDENTIAL", "APIKEY"];
/// What marks it so only as a whole word of its name.
const SECRET_WORDS: [&str; 6] = ["KEY", "KEYS", "PAT", "PASS", "AUTH", "JWT"];
/// The variables of GitHub's runner. Inputs hold the token, and through these files a command could set the step's
/// outputs.
const RUNNER_PREFIXES: [&str; 7] =
    ["INPUT_", "ACTIONS_", "GITHUB_OUTPUT", "GITHUB_ENV", "GITHUB_PATH", "GITHUB_STATE", "GITHUB_STEP_SUMMARY"];

/// Whether a variable is the runner's own or GitHub's, which no program that Tiercel starts for a review may have.
pub fn is_runner_variable(name: &str) -> bool {
    RUNNER_PREFIXES.iter().any(|prefix| name.starts_with(prefix))
        || matches!(name, "GITHUB_TOKEN" | "GH_TOKEN" | "TIERCEL_RULES_TOKEN")
}

/// How commands may run in this review: their environment, and what is known of the checkout.
#[derive(Clone)]
pub struct Shell {
    pub(super) variables: Variables,
    /// The checkout is a workflow's: it may be a merge of the head, and earlier steps may have edited it.
    pub in_workflow: bool,
    /// Why no command may run.
    pub forbidden: Option<String>,
    /// The pull request head that a merge queue's commit stands for.
    pub pull_request_head: Option<Oid>,
    /// Where what commands said of a merge base is kept.
    pub cache_folder: Option<std::path::PathBuf>,
    /// What seals that cache. No command is given it.
    pub(super) cache_secret: String,
}

impl Shell {
    /// Keeps what is `passed` by name, and otherwise nothing that looks like a credential or holds one of `secrets`.
    pub fn new(inherited: &Variables, passed: &[String], secrets: &[String]) -> Self {
        let is_allowed = |(name, value): &&(OsString, OsString)| {
            let value = value.to_string_lossy();
            let holds = |secret: &String| *secret == value || (secret.len() >= 8 && value.contains(secret.as_str()));
            passed.iter().any(|passed| process::is_named(name, passed))
                || !(is_sensitive(&name.to_string_lossy()) || secrets.iter().any(holds))
        };
        let variables: Variables = inherited.iter().filter(is_allowed).cloned().collect();
        let withheld = |name: &str| match process::variable(&variables, name) {
            Some(_) => None,
            None => process::variable(inherited, name),
        };
        // The seal needs a secret that outlasts a job, as GitHub's token does not.
        let mut lasting_secrets = ["TIERCEL_CACHE_KEY"].into_iter().chain(model::credential_variables());
        let cache_secret = lasting_secrets.find_map(withheld).unwrap_or_default();
        Self {
            variables,
            in_workflow: false,
            forbidden: None,
            pull_request_head: None,
            cache_folder: None,
            cache_secret,
        }
    }

    /// The variables that a program may be given.
    pub fn variables(&self) -> &Variables {
        &self.variables
    }

    /// Those variables, and the two that name the change's commits.
    pub(super) fn variables_for(&self, change: &Change<'_>) -> Variables {
        let mut variables = self.variables.clone();
        for (name, commit) in [("TIERCEL_BASE", change.base), ("TIERCEL_HEAD", change.repo.commit_under(change.target))]
        {
            variables.push((name.into(), commit.map(|id| id.to_string()).unwrap_or_default().into()));
        }
        variables
    }
}

/// Whether a variable's name suggests a credential.
fn is_sensitive(name: &str) -> bool {
    let name = name.to_uppercase();
    // These hold names of git settings, and git refuses to start if one is missing.
    !name.starts_with("GIT_CONFIG_KEY_")
        && (is_runner_variable(&name)
            || SECRET_PARTS.iter().any(|part| name.contains(part))
            || name.split(['_', '-']).any(|word| SECRET_WORDS.contains(&word)))
}
