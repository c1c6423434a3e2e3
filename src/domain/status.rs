//! What has become of a finding: whether it is open, and how it was closed.

use serde::{Deserialize, Serialize};

use super::Keyword;

/// Whether a finding is open, and if not, what closed it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Open,
    Fixed,
    Justified,
    Withdrawn,
}

impl Keyword for Status {
    const WORDS: &'static [(&'static str, Self)] =
        &[("open", Self::Open), ("fixed", Self::Fixed), ("justified", Self::Justified), ("withdrawn", Self::Withdrawn)];
}

/// How a finding came to be closed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Resolution {
    /// The first reviewed commit that no longer had it.
    Commit {
        commit: String,
    },
    Justification(Approval),
    IgnoreComment {
        reason: String,
    },
    /// Someone resolved the thread of an advisory finding.
    ThreadResolved {
        by: String,
    },
    /// Its check is disabled or gone, or does not apply.
    CheckRemoved,
    /// The base has moved past the commit that had it.
    LeftChange,
    /// The adversarial reviewer took it back.
    Retracted {
        reason: String,
    },
}

/// Who gave a justification or an override, and their reason.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Approval {
    pub by: String,
    pub reason: String,
}
