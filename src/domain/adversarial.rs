//! The values of the adversarial review: how a finding is rated, and the state of the loop of rounds.

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};

use super::{Anchor, Approval, CheckId, FindingId, Fingerprint, Keyword, Tier};

/// The kind of fault that an adversarial finding alleges, the most serious first.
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

/// How much harm an adversarial finding would do, the worst first.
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

/// The adversarial reviewer's rating of a finding, and how well it is supported.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Assessment {
    pub category: Category,
    pub severity: Severity,
    /// Whether its script was seen to fail on the head and pass on the base.
    pub proven: bool,
    /// Whether a second look has upheld it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub verified: bool,
    /// The reviewer's own rating, such as "high security", where a second look has changed it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub first_rating: Option<String>,
    /// Where else its cause shows.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub other_places: Vec<OtherPlace>,
    /// Why the finding is only advisory, whatever its severity.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub doubt: Option<String>,
    /// The reviewer's reproduction script.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub repro: Option<String>,
    /// Why that script proved nothing.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unproven: Option<String>,
    pub trace: CodeHashes,
}

/// A further line that has the cause of a finding.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct OtherPlace {
    pub path: String,
    pub line: u32,
    /// Recognises the line in a later commit.
    pub anchor: Anchor,
    /// What the reviewer said of it, where that was a finding of its own in other words.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
}

impl OtherPlace {
    /// `path:line`.
    pub fn label(&self) -> String {
        format!("{}:{}", self.path, self.line)
    }
}

/// Hashes of the code as it was when the reviewer last raised a finding, to tell whether it has changed since.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename = "Trace", expecting = "struct Trace")]
pub struct CodeHashes {
    /// The anchor of the finding's line.
    pub line: Option<Anchor>,
    /// A hash of its file.
    pub file: Option<Fingerprint>,
    /// A hash of the function that holds its line, or of the lines around it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub code: Option<Fingerprint>,
    /// A hash of the whole change.
    pub change: Fingerprint,
    /// A hash of the code that the whole change alters, without comments and documents.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub program: Option<Fingerprint>,
}

impl Assessment {
    /// Whether it counts towards a threshold: high, about security or correctness, and not in doubt.
    pub fn counts_towards_threshold(&self) -> bool {
        self.severity == Severity::High && self.category <= Category::Correctness && self.doubt.is_none()
    }

    /// Whether it is a nit or a latent hazard, which opens no thread.
    pub fn is_minor(&self) -> bool {
        self.severity == Severity::Low || self.category == Category::Style
    }

    /// The tier at which the finding is reported.
    pub fn tier(&self) -> Tier {
        if self.counts_towards_threshold() {
            Tier::Gate
        } else if self.category == Category::Style {
            Tier::Polish
        } else {
            Tier::Quality
        }
    }

    /// A key that sorts the gravest first: what counts towards a threshold, what opens a thread, and then the rest.
    /// Within each, the category's weight times the severity's decides.
    pub fn rank(&self) -> impl Ord + use<> {
        let weight = match self.category {
            Category::Security => 45,
            Category::Correctness => 35,
            Category::Performance => 15,
            Category::Style => 5,
        };
        let harm = match self.severity {
            Severity::High => 3,
            Severity::Medium => 2,
            Severity::Low => 1,
        };
        let group = (!self.counts_towards_threshold(), self.is_minor(), self.doubt.is_some());
        (group, Reverse(weight * harm), !self.proven, !self.verified)
    }

    /// The severity and the category, such as "high security".
    pub fn rating(&self) -> String {
        format!("{} {}", self.severity.word(), self.category.word())
    }

    /// The rating, and whether it is proven.
    pub fn label(&self) -> String {
        format!("{}{}", self.rating(), if self.proven { ", proven" } else { "" })
    }
}

/// How many open high findings of a category it takes to block. Without a number, that category never blocks.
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

impl Thresholds {
    /// The number for a category.
    pub fn of(self, category: Category) -> Option<usize> {
        match category {
            Category::Security => self.security,
            Category::Correctness => self.correctness,
            Category::Performance | Category::Style => None,
        }
    }
}

/// How thorough the adversarial review is: skipped, a single pass, or rounds until it converges.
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

/// The depth that a user asks for. `None` lets the size of the change decide.
impl Keyword for Option<Depth> {
    const WORDS: &'static [(&'static str, Self)] =
        &[("auto", None), ("single", Some(Depth::Single)), ("full", Some(Depth::Full))];
}

/// Whether the adversarial reviewer has reviewed the latest head, and if not, why.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Stage {
    #[default]
    Skipped,
    Reviewed,
    /// Not reviewed: the reviewer failed, or could not be asked.
    Failed,
    /// Not reviewed: the limit on rounds has been reached.
    Capped,
}

/// The state of the adversarial review of a branch or pull request.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename = "Hunt", expecting = "struct Hunt")]
pub struct AdversarialState {
    pub depth: Depth,
    /// How many rounds have finished.
    pub iteration: u32,
    /// Whether the reviewer has seen this head, and none of its findings is open.
    pub converged: bool,
    pub stage: Stage,
    /// How many rounds may still start before a person has to accept, override or continue.
    pub rounds_left: u32,
    pub thresholds: Thresholds,
    /// The reviewer's summary of the latest round.
    pub summary: String,
    /// What the reviewer asked the author in the latest round.
    pub questions: Vec<String>,
    /// The findings that the reviewer took back in the latest round.
    pub withdrawn: Vec<Withdrawal>,
    /// What a second look refuted in the latest round.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub refuted: Vec<RefutedFinding>,
    /// Each override that has ended an earlier loop.
    pub overrides: Vec<Approval>,
    pub memory: Memory,
}

/// What one round records for the next.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Memory {
    /// A hash of the latest change's content, which a commit or a clean rebase leaves alone.
    pub change: Option<Fingerprint>,
    /// The same hash for the last change that the reviewer saw.
    pub reviewed: Option<Fingerprint>,
    /// A hash of the answers that people have given the reviewer.
    pub heard: Option<Fingerprint>,
    /// How many rounds this loop has used.
    pub spent: u32,
    /// How many `continue` commands have been granted.
    pub extensions: usize,
    pub conversation: Option<AgentConversation>,
}

/// A conversation with an agent that a later round can resume.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename = "Resumable", expecting = "struct Resumable")]
pub struct AgentConversation {
    pub model: String,
    pub id: String,
    /// The name of the folder that it ran in, under which the agent stores its conversations.
    pub folder: String,
}

/// A finding that the reviewer has taken back, and why.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Withdrawal {
    pub fingerprint: Fingerprint,
    pub reason: String,
}

/// A finding that a second look has refuted.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct RefutedFinding {
    /// `path:line`, or the path alone.
    pub place: String,
    /// Such as "high security".
    pub rating: String,
    pub message: String,
    pub reason: String,
}

impl AdversarialState {
    /// The ID of the built-in check that adversarial findings belong to.
    pub fn check() -> CheckId {
        CheckId::short("adversarial", "review")
    }

    /// Whether the rounds are used up without converging, so that a person has to accept, override or continue.
    pub fn awaits_choice(&self) -> bool {
        self.depth == Depth::Full && self.rounds_left == 0 && !self.converged
    }
}

/// A message from a person to the adversarial reviewer, given with the `answer` command.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Remark {
    pub about: Option<FindingId>,
    pub by: String,
    pub text: String,
}

/// The raw output of one round, finished or not.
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

/// A file that an agent wrote during a round.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct WrittenFile {
    pub path: String,
    pub text: String,
}
