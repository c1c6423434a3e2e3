use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Keyword, Tier};

/// `namespace#slug`, or `namespace#tier#slug` where one slug is used in two tiers.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct CheckId(String);

impl CheckId {
    pub fn short(namespace: &str, slug: &str) -> Self {
        Self(format!("{namespace}#{slug}"))
    }

    pub fn tiered(namespace: &str, tier: Tier, slug: &str) -> Self {
        Self(format!("{namespace}#{}#{slug}", tier.word()))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for CheckId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&self.0)
    }
}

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

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "StoredOutcome", into = "StoredOutcome")]
pub enum Outcome {
    Pass,
    Fail,
    /// Not evaluated, and that is harmless.
    Skipped(String),
    /// Not evaluated in full. What it did find is still reported.
    Error(String),
}

impl Outcome {
    pub fn reason(&self) -> Option<&str> {
        match self {
            Self::Pass | Self::Fail => None,
            Self::Skipped(reason) | Self::Error(reason) => Some(reason),
        }
    }

    pub fn word(&self) -> &'static str {
        match self {
            Self::Pass => "pass",
            Self::Fail => "fail",
            Self::Skipped(_) => "skipped",
            Self::Error(_) => "error",
        }
    }

    pub fn is_error(&self) -> bool {
        matches!(self, Self::Error(_))
    }
}

/// Scripts read `reason` as a string on every check.
#[derive(Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct StoredOutcome {
    status: CheckStatus,
    /// Why the check was skipped or could not be evaluated; otherwise empty.
    reason: String,
}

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
            Outcome::Skipped(reason) => (CheckStatus::Skipped, reason),
            Outcome::Error(reason) => (CheckStatus::Error, reason),
        };
        Self { status, reason }
    }
}

impl From<StoredOutcome> for Outcome {
    fn from(stored: StoredOutcome) -> Self {
        match stored.status {
            CheckStatus::Pass => Self::Pass,
            CheckStatus::Fail => Self::Fail,
            CheckStatus::Skipped => Self::Skipped(stored.reason),
            CheckStatus::Error => Self::Error(stored.reason),
        }
    }
}

/// What it means that a check did not report an earlier finding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Coverage {
    /// The check saw all that it should, so the finding is fixed.
    Full,
    /// It did not run, or not on everything, so nothing is known.
    Partial,
    /// It is disabled, so the finding is withdrawn.
    Disabled,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct CheckResult {
    pub id: CheckId,
    pub tier: Tier,
    pub kind: Kind,
    #[serde(flatten)]
    #[cfg_attr(test, schemars(with = "StoredOutcome"))]
    pub outcome: Outcome,
    pub coverage: Coverage,
    /// The first paragraph of the check's text.
    pub description: String,
    /// The file and line that define the check.
    pub source: String,
    /// The group or shard whose job runs the check, where that is not this one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub left_to: Option<String>,
}
