//! A MinHash sketch of a file's lines, by which the file is recognised under another name.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::identity::short_hash;

/// How many hashes a sketch keeps.
const SIZE: usize = 16;

/// A MinHash sketch of a file: the lowest hashes of its distinct lines.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Sketch(BTreeSet<u32>);

impl Sketch {
    /// Samples the lines that have a letter or a digit.
    pub fn of(text: &str) -> Self {
        let lines = text.lines().map(str::trim).filter(|line| line.contains(char::is_alphanumeric));
        Self(lines.map(short_hash).collect::<BTreeSet<_>>().into_iter().take(SIZE).collect())
    }

    /// About how much of the larger file the two have in common, in percent.
    pub fn similarity(&self, other: &Self) -> usize {
        // Nothing is known of a file's lines above the highest hash that a full sample holds.
        let limits =
            [self, other].into_iter().filter(|sketch| sketch.0.len() == SIZE).filter_map(|sketch| sketch.0.last());
        let limit = limits.min().copied().unwrap_or(u32::MAX);
        let larger = self.0.range(..=limit).count().max(other.0.range(..=limit).count());
        self.0.intersection(&other.0).count() * 100 / larger.max(1)
    }
}
