//! What a check's file says to the author of a change, as comments and reports show it.

use serde::{Deserialize, Serialize};

/// A check's own words.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct RuleText {
    /// Its Markdown, without settings, patterns, scripts and examples.
    pub prose: String,
    /// Its Correct examples, in Markdown.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub example: String,
    /// Whether the change under review may have written these words, which are then shown as plain text.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub from_change: bool,
    /// None for a check that is built in, personal, or from a folder.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<RuleFile>,
    pub remedy: Remedy,
    /// The labels that would exempt the change from it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub excusing_labels: Vec<String>,
}

/// Where a check is written.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct RuleFile {
    /// `OWNER/NAME`, for an organisation's check.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub repository: Option<String>,
    pub commit: String,
    pub path: String,
    pub line: usize,
}

/// What an author does to mend a check's finding.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Remedy {
    #[default]
    Push,
    EditTitle,
    EditBody,
    ChangeLabels,
    Assign,
    SetMilestone,
    Reword,
    Squash,
    Split,
}

impl RuleText {
    /// Whether something other than a pushed fix mends its findings.
    pub fn has_remedy_of_its_own(&self) -> bool {
        self.remedy != Remedy::Push || !self.excusing_labels.is_empty()
    }
}

impl Remedy {
    /// Whether it is an edit of the pull request itself, not of its commits.
    pub fn is_on_pull_request(self) -> bool {
        matches!(self, Self::EditTitle | Self::EditBody | Self::ChangeLabels | Self::Assign | Self::SetMilestone)
    }
}
