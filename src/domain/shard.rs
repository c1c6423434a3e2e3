//! The parts into which a review is split to run in several jobs.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::Fingerprint;

/// One of several parts of a review, counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Shard {
    pub index: u16,
    pub count: u16,
}

impl Shard {
    /// The shard that gets the item at `position` of a list, when items are assigned in turn.
    pub fn owner_of(self, position: usize) -> Self {
        Self { index: (position % usize::from(self.count)) as u16 + 1, ..self }
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const HELP: &str = "write I/N, with I from 1 to N, such as `2/4`";
        let (index, count) = text.split_once('/').ok_or(HELP)?;
        let index = index.trim().parse().map_err(|_| HELP)?;
        let count = count.trim().parse().map_err(|_| HELP)?;
        if (1..=count).contains(&index) { Ok(Self { index, count }) } else { Err(HELP) }
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}/{}", self.index, self.count)
    }
}

/// Marks a result as that of one shard.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct ShardMark {
    #[serde(flatten)]
    pub shard: Shard,
    /// A hash of the checks, the changed files and their assignment to shards. All shards of a review have the same.
    pub work: Fingerprint,
}
