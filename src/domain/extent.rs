//! The size and content of a finding that can grow or change and still be the same finding. A justification holds only
//! for the extent that its author saw.

use std::collections::{BTreeSet, HashMap};

use serde::{Deserialize, Serialize};

use super::identity::{Anchor, short_hash};

/// The most members that are listed. A longer list would crowd the ledger, so only its length is kept.
const MAX_MEMBERS: usize = 200;
/// A measured time differs from run to run, so it may grow by one part in this many.
const TIME_TOLERANCE_DIVISOR: u64 = 10;

/// The size and content of a finding, recorded to tell whether it has grown since it was justified.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Extent {
    /// A number of lines or files, or of the things that the finding is about.
    amount: usize,
    /// A short hash of each of those things.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    members: BTreeSet<u32>,
    /// The durations in a tool's message, in millionths of their units.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    times: Vec<u64>,
    /// What a model has alleged about the finding's lines.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub claims: Vec<String>,
    /// A short hash of each line around a model's finding.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    nearby: BTreeSet<u16>,
    /// A short hash of the first line of the function or class that holds the finding.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub within: Option<u32>,
    /// The anchor of a model's finding, computed with the file's comments removed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub bare: Option<Anchor>,
    /// The lines or files that have brought about a finding which does not stand on them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    cause: Option<Box<Extent>>,
}

impl Extent {
    /// The extent of a finding about a number of lines or files.
    pub fn of_size(amount: usize) -> Self {
        Self { amount, ..Self::default() }
    }

    /// The extent of a finding about a set of things, such as paths.
    pub fn of_members<'a>(members: impl IntoIterator<Item = &'a str>) -> Self {
        let members: BTreeSet<_> = members.into_iter().map(short_hash).collect();
        if members.len() > MAX_MEMBERS {
            Self::of_size(members.len())
        } else {
            Self { amount: members.len(), members, ..Self::default() }
        }
    }

    /// The extent of a model's finding. `nearby` is the text around it.
    pub fn of_claim(claim: String, nearby: &str) -> Self {
        Self { claims: vec![claim], nearby: line_hashes(nearby).collect(), ..Self::default() }
    }

    /// Adds the durations that a tool's message names.
    pub fn with_times(self, times: Vec<u64>) -> Self {
        Self { times, ..self }
    }

    /// Records what has brought the finding about. A line that is there twice counts twice.
    pub fn set_cause<'a>(&mut self, lines: impl IntoIterator<Item = &'a str>) {
        let mut seen = HashMap::new();
        let numbered = |line: &'a str| format!("{} {line}", seen.entry(line).and_modify(|it| *it += 1).or_insert(1));
        let lines: Vec<_> = lines.into_iter().map(str::trim).map(numbered).collect();
        self.cause = Some(Box::new(Self::of_members(lines.iter().map(String::as_str))));
    }

    /// Whether `other` is no larger than this and has no new member. Claims are not compared.
    pub fn covers(&self, other: &Self) -> bool {
        other.amount <= self.amount
            && (self.members.is_empty() || other.members.is_subset(&self.members))
            && self.cause.as_ref().zip(other.cause.as_ref()).is_none_or(|(then, now)| then.covers(now))
            && other
                .times
                .iter()
                .zip(&self.times)
                .all(|(now, then)| *now <= then.saturating_add(then / TIME_TOLERANCE_DIVISOR))
    }

    /// Whether each of these lines was among those around the finding.
    pub fn was_near(&self, lines: &str) -> bool {
        line_hashes(lines).all(|line| self.nearby.contains(&line))
    }

    /// The part that is the same in every run on one head, if there is any.
    pub fn deterministic_part(&self) -> Option<Self> {
        (self.amount > 0).then(|| Self { amount: self.amount, members: self.members.clone(), ..Self::default() })
    }
}

/// A short hash of each line that is not blank, without its indentation.
fn line_hashes(text: &str) -> impl Iterator<Item = u16> {
    text.lines().map(str::trim).filter(|line| !line.is_empty()).map(|line| short_hash(line) as u16)
}
