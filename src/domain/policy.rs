//! The settings that decide what runs and what blocks, and the limits of a run.

use serde::{Deserialize, Serialize};

/// A setting that users spell as one of a few words.
pub trait Keyword: Copy + PartialEq + 'static {
    /// Each spelling with its value. The first spelling of a value is the one that is printed.
    const WORDS: &'static [(&'static str, Self)];

    /// Parses a word, whatever its case and the space around it.
    fn from_word(word: &str) -> Option<Self> {
        let word = word.trim();
        let known = Self::WORDS.iter().find(|(known, _)| known.eq_ignore_ascii_case(word));
        known.map(|(_, value)| *value)
    }

    /// The value as users spell it.
    fn word(self) -> &'static str {
        let known = Self::WORDS.iter().find(|(_, value)| *value == self);
        known.map_or("", |(word, _)| word)
    }

    /// The help text for a word that is not one of `WORDS`.
    fn choices() -> String {
        let words: Vec<_> = Self::WORDS.iter().map(|(word, _)| format!("`{word}`")).collect();
        format!("use one of {}", words.join(", "))
    }
}

impl Keyword for bool {
    const WORDS: &'static [(&'static str, Self)] = &[("true", true), ("false", false), ("yes", true), ("no", false)];
}

/// How important a check is. The tiers run in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Tier {
    Gate,
    Quality,
    Polish,
}

impl Tier {
    /// The tiers in the order in which they run.
    pub const ALL: [Self; 3] = [Self::Gate, Self::Quality, Self::Polish];

    /// The tier's name as a heading.
    pub fn title(self) -> &'static str {
        match self {
            Self::Gate => "Gate",
            Self::Quality => "Quality",
            Self::Polish => "Polish",
        }
    }
}

impl Keyword for Tier {
    const WORDS: &'static [(&'static str, Self)] =
        &[("gate", Self::Gate), ("quality", Self::Quality), ("polish", Self::Polish)];
}

/// The last tier that runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Ceiling {
    Gate,
    Quality,
    Polish,
    #[default]
    All,
}

impl Ceiling {
    /// Whether checks of this tier run.
    pub fn admits(self, tier: Tier) -> bool {
        match self {
            Self::Gate => tier == Tier::Gate,
            Self::Quality => tier <= Tier::Quality,
            Self::Polish | Self::All => true,
        }
    }
}

impl Keyword for Ceiling {
    const WORDS: &'static [(&'static str, Self)] =
        &[("gate", Self::Gate), ("quality", Self::Quality), ("polish", Self::Polish), ("all", Self::All)];
}

/// The last tier that blocks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum FailOn {
    #[default]
    Gate,
    Quality,
    Polish,
    Never,
}

impl Keyword for FailOn {
    const WORDS: &'static [(&'static str, Self)] =
        &[("gate", Self::Gate), ("quality", Self::Quality), ("polish", Self::Polish), ("never", Self::Never)];
}

/// The part of a changed file in which a finding counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Scope {
    /// The lines that the change adds.
    #[default]
    Added,
    /// The whole file.
    File,
    /// What the change introduces, wherever it is reported.
    New,
}

impl Keyword for Scope {
    const WORDS: &'static [(&'static str, Self)] = &[("added", Self::Added), ("file", Self::File), ("new", Self::New)];
}

/// The settings for threads and justifications on a pull request.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename = "Etiquette", expecting = "struct Etiquette")]
pub struct CommentPolicy {
    /// The most threads that are open at once.
    pub max_comments: usize,
    /// Whether a pull request's author may justify its blockers.
    pub self_justify: bool,
}

impl Default for CommentPolicy {
    fn default() -> Self {
        Self { max_comments: 50, self_justify: true }
    }
}

/// The limits on what a run reads and spends. Sizes are in bytes.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub check_file: usize,
    pub plan: usize,
    pub source_file: usize,
    pub command_output: usize,
    pub model_reply: usize,
    /// The related code that one request shows besides the diff.
    pub context: usize,
    pub model_requests: usize,
    pub model_tokens: usize,
    pub model_concurrency: usize,
    /// How often a model may ask to read more of the repository.
    pub lookup_rounds: usize,
    /// The most tokens in one reply. With `None`, the provider decides.
    pub reply_tokens: Option<usize>,
}

impl Default for Limits {
    fn default() -> Self {
        const MB: usize = 1 << 20;
        Self {
            check_file: MB,
            plan: 5 * MB,
            source_file: 10 * MB,
            command_output: MB,
            model_reply: MB,
            context: 60 << 10,
            model_requests: 200,
            model_tokens: 1_000_000,
            model_concurrency: 8,
            lookup_rounds: 3,
            reply_tokens: None,
        }
    }
}

/// Where a workflow commits its FINDINGS files.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum FindingsDestination {
    #[default]
    Branch,
    #[serde(rename = "pr")]
    PullRequest,
    Off,
}

impl Keyword for FindingsDestination {
    const WORDS: &'static [(&'static str, Self)] =
        &[("branch", Self::Branch), ("pr", Self::PullRequest), ("off", Self::Off)];
}
