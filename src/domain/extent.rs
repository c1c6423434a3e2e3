//! How far a finding reaches, for those that can grow without becoming another.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::identity::short_hash;

/// A longer list would crowd the ledger, and is known by its length alone.
const MOST_MEMBERS: usize = 200;

/// A number of lines or files, or the things that one finding is about.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Extent {
    amount: usize,
    /// A short hash of each.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    members: BTreeSet<u32>,
}

impl Extent {
    pub fn of_size(amount: usize) -> Self {
        Self { amount, members: BTreeSet::new() }
    }

    pub fn of_members<'a>(members: impl IntoIterator<Item = &'a str>) -> Self {
        let members: BTreeSet<_> = members.into_iter().map(short_hash).collect();
        if members.len() > MOST_MEMBERS {
            Self::of_size(members.len())
        } else {
            Self { amount: members.len(), members }
        }
    }

    /// Whether whoever saw this one has seen all of `other`.
    pub fn covers(&self, other: &Self) -> bool {
        other.amount <= self.amount && (self.members.is_empty() || other.members.is_subset(&self.members))
    }
}
