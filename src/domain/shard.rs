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
    /// The shard whose turn it is with the item at `position` of a list.
    pub fn owner_of(self, position: usize) -> Self {
        Self { index: (position % usize::from(self.count)) as u16 + 1, ..self }
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let numbers =
            text.split_once('/').and_then(|(index, count)| index.trim().parse().ok().zip(count.trim().parse().ok()));
        let shard = numbers.map(|(index, count)| Self { index, count });
        shard
            .filter(|shard| (1..=shard.count).contains(&shard.index))
            .ok_or("write I/N, with I from 1 to N, such as `2/4`")
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}/{}", self.index, self.count)
    }
}

/// Says that a result is one shard's.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct ShardMark {
    #[serde(flatten)]
    pub shard: Shard,
    /// A hash of the checks, the changed files and how they were dealt out. All shards of a review have the same.
    pub work: Fingerprint,
}
