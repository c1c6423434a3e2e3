//! The adversarial review: what it makes of a finding, and where its loop stands.

use serde::{Deserialize, Serialize};

use super::{Anchor, Approval, CheckId, FindingId, Fingerprint, Keyword, Tier};

/// The gravest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Category {
    Security,
    Correctness,
    Performance,
    Style,
}

impl Keyword for Category {
    const WORDS: &'static [(&'static str, Self)] = &[
        ("security", Self::Security),
        ("correctness", Self::Correctness),
        ("performance", Self::Performance),
        ("style", Self::Style),
    ];
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    High,
    Medium,
    Low,
}

impl Keyword for Severity {
    const WORDS: &'static [(&'static str, Self)] =
        &[("high", Self::High), ("medium", Self::Medium), ("low", Self::Low)];
}

/// What an adversarial finding has that others do not.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Assessment {
    pub category: Category,
    pub severity: Severity,
    /// Whether its script was seen to fail on the head and pass on the base.
    pub proven: bool,
    /// Why it is advisory whatever its severity.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub doubt: Option<String>,
    /// The reviewer's reproduction script.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub repro: Option<String>,
    /// Why that script settled nothing.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unproven: Option<String>,
    pub trace: Trace,
}

/// The code as it was when the reviewer last raised a finding.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Trace {
    pub line: Option<Anchor>,
    pub file: Option<Fingerprint>,
    /// A hash of the function that holds its line, or of the lines around it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub code: Option<Fingerprint>,
    pub change: Fingerprint,
    /// A hash of the code that the whole change alters, without comments and documents.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub program: Option<Fingerprint>,
}

impl Assessment {
    /// Whether it counts towards a threshold.
    pub fn is_grave(&self) -> bool {
        self.severity == Severity::High && self.category <= Category::Correctness && self.doubt.is_none()
    }

    pub fn tier(&self) -> Tier {
        match self.category {
            _ if self.is_grave() => Tier::Gate,
            Category::Style => Tier::Polish,
            _ => Tier::Quality,
        }
    }

    /// "high security, proven".
    pub fn label(&self) -> String {
        format!("{} {}{}", self.severity.word(), self.category.word(), if self.proven { ", proven" } else { "" })
    }
}

/// How many open high findings of a category block. With none, no number does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Thresholds {
    pub security: Option<usize>,
    pub correctness: Option<usize>,
}

impl Default for Thresholds {
    fn default() -> Self {
        Self { security: Some(1), correctness: Some(2) }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Depth {
    #[default]
    Skipped,
    /// One pass for each head.
    Single,
    Full,
}

/// What a person asks for. With none, the size of the change decides.
impl Keyword for Option<Depth> {
    const WORDS: &'static [(&'static str, Self)] =
        &[("auto", None), ("single", Some(Depth::Single)), ("full", Some(Depth::Full))];
}

/// What became of the latest head.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Stage {
    #[default]
    Skipped,
    Reviewed,
    /// Not reviewed: the reviewer failed, or could not be asked.
    Failed,
    /// Not reviewed: the rounds are spent.
    Capped,
}

/// Where the adversarial review of a branch or pull request stands.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename = "Hunt", expecting = "struct Hunt")]
pub struct AdversarialState {
    pub depth: Depth,
    /// The rounds that have been finished.
    pub iteration: u32,
    /// Whether the reviewer has seen this head, and none of its findings is open.
    pub converged: bool,
    pub stage: Stage,
    /// The rounds that may still be started before a person has to choose.
    pub rounds_left: u32,
    pub thresholds: Thresholds,
    /// The reviewer's own words on the latest round.
    pub summary: String,
    pub questions: Vec<String>,
    /// The findings that the reviewer took back in the latest round.
    pub withdrawn: Vec<Withdrawal>,
    /// Each override that has ended an earlier loop.
    pub overrides: Vec<Approval>,
    pub memory: Memory,
}

/// What the next round needs to know of the last.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Memory {
    /// A hash of the latest change's content, which a commit or a clean rebase leaves alone.
    pub change: Option<Fingerprint>,
    /// The same for the last change that the reviewer saw.
    pub reviewed: Option<Fingerprint>,
    /// A hash of the answers that it has been given.
    pub heard: Option<Fingerprint>,
    /// The rounds of this loop so far.
    pub spent: u32,
    /// How many requests to go on have been granted.
    pub extensions: usize,
    pub conversation: Option<Resumable>,
}

/// An agent's conversation.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Resumable {
    pub model: String,
    pub id: String,
    /// The name of the folder that it ran in, by which an agent files its conversations.
    pub folder: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Withdrawal {
    pub fingerprint: Fingerprint,
    pub reason: String,
}

impl AdversarialState {
    pub fn check() -> CheckId {
        CheckId::short("adversarial", "review")
    }

    /// Whether no round starts until a person chooses.
    pub fn awaits_choice(&self) -> bool {
        self.depth == Depth::Full && self.rounds_left == 0 && !self.converged
    }
}

/// What a person tells the reviewer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Remark {
    pub about: Option<FindingId>,
    pub by: String,
    pub text: String,
}

/// All that came out of one round, finished or not.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Transcript {
    pub round: u32,
    pub model: String,
    /// An agent's own events, or a model's lookups: JSON, one a line.
    pub events: String,
    pub stderr: String,
    pub reply: String,
    pub files: Vec<WrittenFile>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct WrittenFile {
    pub path: String,
    pub text: String,
}
