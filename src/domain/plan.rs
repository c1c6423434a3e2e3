//! The values of the plan critic: how a finding on a plan is rated, and what is recorded of each plan.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{CheckId, Fingerprint, Keyword, Tier};

/// How serious a finding on a plan is, the worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "UPPERCASE")]
pub enum Priority {
    /// A critical structural fault.
    P0,
    /// It will make the implementation fail.
    High,
    Medium,
    Low,
}

impl Keyword for Priority {
    const WORDS: &'static [(&'static str, Self)] =
        &[("P0", Self::P0), ("HIGH", Self::High), ("MEDIUM", Self::Medium), ("LOW", Self::Low)];
}

impl Priority {
    /// The tier at which a finding of this priority is reported.
    pub fn tier(self) -> Tier {
        match self {
            Self::P0 | Self::High => Tier::Gate,
            Self::Medium => Tier::Quality,
            Self::Low => Tier::Polish,
        }
    }
}

/// How much a plan's findings weigh on a pull request.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum PlanTier {
    #[default]
    Gate,
    Quality,
    Polish,
    /// They never block, whatever `fail-on` says.
    Advice,
}

impl Keyword for PlanTier {
    const WORDS: &'static [(&'static str, Self)] =
        &[("gate", Self::Gate), ("quality", Self::Quality), ("polish", Self::Polish), ("advice", Self::Advice)];
}

impl PlanTier {
    /// The tier at which the plan's check runs and is shown.
    pub fn of_check(self) -> Tier {
        match self {
            Self::Gate => Tier::Gate,
            Self::Quality | Self::Advice => Tier::Quality,
            Self::Polish => Tier::Polish,
        }
    }

    /// Whether it is the one that is not stored.
    fn is_default(&self) -> bool {
        *self == Self::default()
    }
}

/// The aspect of a plan that a finding is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Area {
    Skeleton,
    Completeness,
    Implementability,
    Sequencing,
    SourceVerification,
}

impl Area {
    /// The areas that each get a grade. The skeleton is validated separately, before them.
    pub const GRADED: [Self; 4] =
        [Self::Completeness, Self::Implementability, Self::Sequencing, Self::SourceVerification];
}

impl Keyword for Area {
    const WORDS: &'static [(&'static str, Self)] = &[
        ("skeleton", Self::Skeleton),
        ("completeness", Self::Completeness),
        ("implementability", Self::Implementability),
        ("sequencing", Self::Sequencing),
        ("source_verification", Self::SourceVerification),
    ];
}

/// The plan critic's rating of a finding, and the part of the plan that it was judged in.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Critique {
    pub priority: Priority,
    pub area: Area,
    /// For a model's finding, the anchor of the step that it was asked about; empty for the text outside the steps.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub judged_in: Option<String>,
    /// The anchor that this step had when the finding was raised, if it has changed since.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub raised_in: Option<String>,
    /// A hash of its step or section as the model read it, without the step's number.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub read_as: Option<Fingerprint>,
    /// How much its plan weighs.
    #[serde(default, skip_serializing_if = "PlanTier::is_default")]
    pub tier: PlanTier,
}

impl Critique {
    /// The rating in words, such as "HIGH source verification".
    pub fn label(&self) -> String {
        format!("{} {}", self.priority.word(), self.area.word().replace('_', " "))
    }
}

/// The critic's verdict on a plan.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Recommendation {
    Approve,
    Revise,
    Escalate,
}

impl Keyword for Recommendation {
    const WORDS: &'static [(&'static str, Self)] =
        &[("APPROVE", Self::Approve), ("REVISE", Self::Revise), ("ESCALATE", Self::Escalate)];
}

/// One plan, as the latest run saw it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct PlanState {
    pub path: String,
    /// Its format, such as `kiro`. Absent for a tugplan.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub format: Option<String>,
    /// Whether too little was checked for a recommendation.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_no_verdict: bool,
    pub steps: Vec<StepNode>,
    /// The parts that were not judged, and why.
    pub not_judged: Vec<String>,
    /// Whether the skeleton failed validation, so that the rest was not checked.
    pub is_cut_short: bool,
    /// For each step's anchor, a hash of the text that a model has read.
    pub judged: BTreeMap<String, Fingerprint>,
    /// A hash of each section outside the steps, as a model has read it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub judged_sections: Vec<Fingerprint>,
}

/// One step in a plan's dependency graph.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct StepNode {
    pub title: String,
    /// The positions of the steps that it depends on, its parent included.
    pub after: Vec<usize>,
}

impl PlanState {
    /// The ID of the built-in check that this plan's findings belong to.
    pub fn check(&self) -> CheckId {
        CheckId::short("plan", &self.path)
    }
}

/// How much the validation of a plan's skeleton reports.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Strictness {
    Lenient,
    Normal,
    #[default]
    Strict,
}

impl Keyword for Strictness {
    const WORDS: &'static [(&'static str, Self)] =
        &[("lenient", Self::Lenient), ("normal", Self::Normal), ("strict", Self::Strict)];
}
