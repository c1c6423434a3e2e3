//! What a check has cost, and what it would have done on a branch's history.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{CheckId, Usage};

/// The time and the model's tokens that a check took. Checks that run as one share them evenly.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Cost {
    pub milliseconds: u64,
    pub tokens: u64,
}

/// What a check that a pull request adds or edits would have done on the base branch's last commits.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct TrackRecord {
    pub check: CheckId,
    pub commits: usize,
    pub commits_hit: usize,
    pub commits_not_evaluated: usize,
    /// The latest of the commits that it would have stopped.
    pub samples: Vec<String>,
    /// Whether the branch has more commits that should have been tried.
    pub is_partial: bool,
}

impl Cost {
    /// One of `parts` even shares of some work.
    pub fn share(time: Duration, usage: Usage, parts: usize) -> Self {
        let parts = parts.max(1) as u64;
        let tokens = usage.input_tokens.saturating_add(usage.output_tokens) as u64;
        Self { milliseconds: (time.as_micros() as u64).div_ceil(parts * 1000), tokens: tokens / parts }
    }

    /// Adds `other` to it.
    pub fn add(&mut self, other: Self) {
        self.milliseconds = self.milliseconds.saturating_add(other.milliseconds);
        self.tokens = self.tokens.saturating_add(other.tokens);
    }

    /// Whether nothing was measured.
    pub fn is_zero(&self) -> bool {
        *self == Self::default()
    }
}
