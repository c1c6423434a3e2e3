//! How far a finding reaches, for those that can grow or change without becoming another.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::identity::{Anchor, short_hash};

/// A longer list would crowd the ledger, and is known by its length alone.
const MOST_MEMBERS: usize = 200;
/// A measured time differs from run to run, so it may grow by one part in this many.
const JITTER: u64 = 10;

/// A number of lines or files, or the things that one finding is about.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Extent {
    amount: usize,
    /// A short hash of each.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    members: BTreeSet<u32>,
    /// The durations in a tool's message, in millionths of their units.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    times: Vec<u64>,
    /// What a model has said of its lines.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub claims: Vec<String>,
    /// A short hash of each line around a model's finding.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    nearby: BTreeSet<u16>,
    /// A short hash of the first line of the function or class that holds it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub within: Option<u32>,
    /// The anchor of a model's finding, in its file without the comments.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub bare: Option<Anchor>,
}

impl Extent {
    pub fn of_size(amount: usize) -> Self {
        Self { amount, ..Self::default() }
    }

    pub fn of_members<'a>(members: impl IntoIterator<Item = &'a str>) -> Self {
        let members: BTreeSet<_> = members.into_iter().map(short_hash).collect();
        if members.len() > MOST_MEMBERS {
            Self::of_size(members.len())
        } else {
            Self { amount: members.len(), members, ..Self::default() }
        }
    }

    /// For a model's finding, which stands among the lines of `nearby`.
    pub fn of_claim(claim: String, nearby: &str) -> Self {
        Self { claims: vec![claim], nearby: line_hashes(nearby).collect(), ..Self::default() }
    }

    pub fn with_times(self, times: Vec<u64>) -> Self {
        Self { times, ..self }
    }

    /// Whether whoever saw this one has seen all of `other`, its claims aside.
    pub fn covers(&self, other: &Self) -> bool {
        other.amount <= self.amount
            && (self.members.is_empty() || other.members.is_subset(&self.members))
            && other.times.iter().zip(&self.times).all(|(now, then)| *now <= then.saturating_add(then / JITTER))
    }

    /// Whether each of these lines stood around the finding.
    pub fn was_near(&self, lines: &str) -> bool {
        line_hashes(lines).all(|line| self.nearby.contains(&line))
    }

    /// The part that is the same in every run on one head, if there is any.
    pub fn steady(&self) -> Option<Self> {
        (self.amount > 0).then(|| Self { amount: self.amount, members: self.members.clone(), ..Self::default() })
    }
}

fn line_hashes(text: &str) -> impl Iterator<Item = u16> {
    text.lines().map(str::trim).filter(|line| !line.is_empty()).map(|line| short_hash(line) as u16)
}
