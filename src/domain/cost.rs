//! What a check has cost.

use serde::{Deserialize, Serialize};

/// The time and the model's tokens that a check took. Checks that run as one share them evenly.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Cost {
    pub milliseconds: u64,
    pub tokens: u64,
}

impl Cost {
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
