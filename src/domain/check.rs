//! A check's ID and kind, and its result in one review.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Cost, Keyword, RuleText, Tag, Tier};

/// A check's ID: `namespace#slug`, or `namespace#tier#slug` where one slug is used in two tiers.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct CheckId(String);

impl CheckId {
    /// The usual form, `namespace#slug`.
    pub fn short(namespace: &str, slug: &str) -> Self {
        Self(format!("{namespace}#{slug}"))
    }

    /// The form with a tier, for a slug that is used in two tiers.
    pub fn tiered(namespace: &str, tier: Tier, slug: &str) -> Self {
        Self(format!("{namespace}#{}#{slug}", tier.word()))
    }

    /// Whether `name` is this ID, or the same without its namespace, its tier or the part after a heading's slug.
    pub fn has_name(&self, name: &str) -> bool {
        let (namespace, _) = self.0.split_once('#').unwrap_or_default();
        let slug = self.0.rsplit('#').next().unwrap_or_default();
        let heading = slug.split("--").next().unwrap_or(slug);
        let bare = name.strip_prefix(namespace).and_then(|rest| rest.strip_prefix('#')).unwrap_or(name);
        name == self.0 || bare == slug || bare == heading
    }

    /// The ID as users write it.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for CheckId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&self.0)
    }
}

/// How a check is evaluated.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Command,
    Pattern,
    Judgment,
    Adversarial,
    Plan,
}

impl Keyword for Kind {
    const WORDS: &'static [(&'static str, Self)] = &[
        ("command", Self::Command),
        ("pattern", Self::Pattern),
        ("judgment", Self::Judgment),
        ("adversarial", Self::Adversarial),
        ("plan", Self::Plan),
    ];
}

/// Whether a check passed, failed or was not evaluated.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "StoredOutcome", into = "StoredOutcome")]
pub enum Outcome {
    Pass,
    Fail,
    /// Not evaluated, and that is harmless.
    Skipped(SkipReason),
    /// Not evaluated in full. What it did find is still reported.
    Error(ErrorReason),
}

/// Why a check was not evaluated in full, although it should have been.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ErrorReason {
    /// The check needs a model, and none is named.
    NoModel,
    /// Any reason that is only shown, in words.
    Other(String),
}

impl ErrorReason {
    /// Ledgers and result files know `NoModel` by these words, so they cannot change.
    const NO_MODEL: &str = "No model is set.";

    /// Reads a reason that a ledger or a result file holds.
    fn from_stored(text: String) -> Self {
        if text == Self::NO_MODEL { Self::NoModel } else { Self::Other(text) }
    }

    /// The reason as it is shown and stored.
    pub fn as_str(&self) -> &str {
        match self {
            Self::NoModel => Self::NO_MODEL,
            Self::Other(text) => text,
        }
    }
}

impl<T: Into<String>> From<T> for ErrorReason {
    fn from(text: T) -> Self {
        Self::Other(text.into())
    }
}

/// Why a check was not evaluated, where that is harmless.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SkipReason {
    /// An earlier review of the pull request's head passed the gate, and nothing else is known of it.
    AlreadyPassed,
    /// Any reason that is only shown, in words.
    Other(String),
}

impl SkipReason {
    /// Ledgers and result files know `AlreadyPassed` by these words, so they cannot change.
    const ALREADY_PASSED: &str = "Not run again: the pull request's head has passed the gate.";

    /// Reads a reason that a ledger or a result file holds.
    fn from_stored(text: String) -> Self {
        if text == Self::ALREADY_PASSED { Self::AlreadyPassed } else { Self::Other(text) }
    }

    /// The reason as it is shown and stored.
    pub fn as_str(&self) -> &str {
        match self {
            Self::AlreadyPassed => Self::ALREADY_PASSED,
            Self::Other(text) => text,
        }
    }
}

impl Outcome {
    /// Skipped for a reason that nothing acts on.
    pub fn skipped(reason: impl Into<String>) -> Self {
        Self::Skipped(SkipReason::Other(reason.into()))
    }

    /// Not evaluated in full, for this reason.
    pub fn error(reason: impl Into<ErrorReason>) -> Self {
        Self::Error(reason.into())
    }

    /// Masks or shortens its reason, if it has one. A reason that `edit` leaves alone keeps its type.
    pub fn edit_reason(&mut self, edit: impl FnOnce(&str) -> String) {
        let Some(reason) = self.reason() else { return };
        let edited = edit(reason);
        if edited != reason {
            *self = if self.is_error() { Self::error(edited) } else { Self::skipped(edited) };
        }
    }

    /// Why the check was not evaluated. `None` if it passed or failed.
    pub fn reason(&self) -> Option<&str> {
        match self {
            Self::Pass | Self::Fail => None,
            Self::Skipped(reason) => Some(reason.as_str()),
            Self::Error(reason) => Some(reason.as_str()),
        }
    }

    /// The outcome's name, as the JSON has it.
    pub fn word(&self) -> &'static str {
        match self {
            Self::Pass => "pass",
            Self::Fail => "fail",
            Self::Skipped(_) => "skipped",
            Self::Error(_) => "error",
        }
    }

    /// Whether the check should have been evaluated in full and was not.
    pub fn is_error(&self) -> bool {
        matches!(self, Self::Error(_))
    }
}

/// A check's outcome. `reason` is a string on every check, so that scripts can rely on it.
#[derive(Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct StoredOutcome {
    status: CheckStatus,
    /// Why the check was skipped or could not be evaluated; otherwise empty.
    reason: String,
}

/// Whether a check passed, failed, was harmlessly skipped or could not be evaluated.
#[derive(Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
enum CheckStatus {
    Pass,
    Fail,
    Skipped,
    Error,
}

impl From<Outcome> for StoredOutcome {
    fn from(outcome: Outcome) -> Self {
        let (status, reason) = match outcome {
            Outcome::Pass => (CheckStatus::Pass, String::new()),
            Outcome::Fail => (CheckStatus::Fail, String::new()),
            Outcome::Skipped(reason) => (CheckStatus::Skipped, reason.as_str().to_owned()),
            Outcome::Error(reason) => (CheckStatus::Error, reason.as_str().to_owned()),
        };
        Self { status, reason }
    }
}

impl From<StoredOutcome> for Outcome {
    fn from(stored: StoredOutcome) -> Self {
        match stored.status {
            CheckStatus::Pass => Self::Pass,
            CheckStatus::Fail => Self::Fail,
            CheckStatus::Skipped => Self::Skipped(SkipReason::from_stored(stored.reason)),
            CheckStatus::Error => Self::Error(ErrorReason::from_stored(stored.reason)),
        }
    }
}

/// How much of the change a check saw, which decides what it means that an earlier finding is missing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Coverage {
    /// The check saw all that it should, so a missing finding is fixed.
    Full,
    /// The check did not run, or not on everything, so nothing is known of a missing finding.
    Partial,
    /// The check is disabled, so a missing finding is withdrawn.
    Disabled,
}

/// The result of one check in one review.
#[derive(Clone, Debug)]
pub struct CheckResult {
    pub id: CheckId,
    pub tier: Tier,
    pub kind: Kind,
    pub outcome: Outcome,
    pub coverage: Coverage,
    /// The first paragraph of the check's text.
    pub description: String,
    /// The file and line that define the check.
    pub source: String,
    /// The group or shard whose job runs the check, where that is not this one.
    pub left_to: Option<String>,
    /// Its own words, where it has a finding.
    pub rule: Option<RuleText>,
    pub cost: Cost,
    /// A hash of its text and paths, by which a finding that was fixed is told from one that it has stopped looking for.
    pub definition: Option<Tag>,
}

impl CheckResult {
    /// The result of a gate check that no check file defines: the adversarial review, or the critique of a plan.
    pub fn built_in(id: CheckId, kind: Kind, outcome: Outcome, coverage: Coverage) -> Self {
        let source = "built in".into();
        let (description, left_to, rule, cost, definition) = Default::default();
        Self { id, tier: Tier::Gate, kind, outcome, coverage, description, source, left_to, rule, cost, definition }
    }
}
