//! The one rule that says what blocks. The verdict, the ledger and each source's outcome all ask it.

use super::{
    Area, Assessment, Critique, FailOn, Finding, FindingSource, PlanTier, Presence, Priority, Recommendation,
    Thresholds, Tier,
};

/// What a finding does to the gate, from least to most. An override is no part of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Impact {
    /// It does not block, open or not.
    Advisory,
    /// An adversarial finding that would block if more of its category were open.
    BelowThreshold,
    /// It would block if it were open, but it is justified, gone or stale.
    BlocksIfOpen,
    Blocks,
}

/// The settings that decide which findings block.
#[derive(Clone, Copy)]
pub struct BlockingRule {
    pub fail_on: FailOn,
    pub thresholds: Thresholds,
}

impl BlockingRule {
    /// The rule for a source's own outcome, which is pass or fail whatever `fail-on` says.
    pub fn for_every_tier(thresholds: Thresholds) -> Self {
        Self { fail_on: FailOn::Polish, thresholds }
    }

    /// What `finding` does to the gate. `all` are the review's findings, this one included, since an adversarial
    /// finding or one on a plan may block only beside others.
    pub fn impact<'a>(
        self,
        finding: &Finding,
        presence: Presence,
        all: impl Iterator<Item = (&'a Finding, Presence)>,
    ) -> Impact {
        match &finding.source {
            FindingSource::Check(_) => self.impact_by_tier(finding.tier, presence),
            FindingSource::Adversarial(detail) => {
                if !self.fail_on.blocks(finding.tier) || !detail.assessment.counts_towards_threshold() {
                    Impact::Advisory
                } else if self.reaches_threshold(&detail.assessment, presence, all) {
                    blocks_while_open(presence)
                } else {
                    Impact::BelowThreshold
                }
            }
            FindingSource::Plan(critique) if critique.tier == PlanTier::Advice => Impact::Advisory,
            FindingSource::Plan(critique) if !self.fail_on.blocks(critique.tier.of_check()) => Impact::Advisory,
            FindingSource::Plan(_) => finding.impact_on_its_plan(presence, all),
        }
    }

    /// The impact that a tier alone gives: that of a written check's finding, or of one that no ledger has room for.
    pub fn impact_by_tier(self, tier: Tier, presence: Presence) -> Impact {
        if self.fail_on.blocks(tier) { blocks_while_open(presence) } else { Impact::Advisory }
    }

    /// Whether any of a source's new findings blocks, before anybody has justified one.
    pub fn any_blocks(self, findings: &[Finding]) -> bool {
        let all = || findings.iter().map(|finding| (finding, Presence::Open));
        all().any(|(finding, presence)| self.impact(finding, presence, all()) == Impact::Blocks)
    }

    /// Whether enough serious findings of its category are open, if this one is counted as open.
    fn reaches_threshold<'a>(
        self,
        assessment: &Assessment,
        presence: Presence,
        all: impl Iterator<Item = (&'a Finding, Presence)>,
    ) -> bool {
        let open = all.filter(|(_, presence)| *presence == Presence::Open).filter_map(|(other, _)| other.assessment());
        let alike =
            open.filter(|other| other.counts_towards_threshold() && other.category == assessment.category).count();
        let with_this_one = alike + usize::from(presence != Presence::Open);
        self.thresholds.of(assessment.category).is_some_and(|threshold| with_this_one >= threshold)
    }
}

impl Finding {
    /// What a finding does to its plan's recommendation, whatever that does to the gate.
    fn impact_on_its_plan<'a>(
        &self,
        presence: Presence,
        mut all: impl Iterator<Item = (&'a Finding, Presence)>,
    ) -> Impact {
        let Some(critique) = self.critique() else { return Impact::Advisory };
        // A HIGH, accepted or not, fails an area of its plan, and then each MEDIUM counts too.
        let is_high = |(other, presence): (&Finding, Presence)| {
            other.check == self.check && presence != Presence::NotSeen && has_priority(other, Priority::High)
        };
        match critique.priority {
            Priority::Low => Impact::Advisory,
            Priority::Medium if !all.any(is_high) => Impact::Advisory,
            _ if presence == Presence::Justified && !critique.can_be_accepted() => Impact::Blocks,
            _ => blocks_while_open(presence),
        }
    }
}

/// The impact of a finding that is serious enough to block.
fn blocks_while_open(presence: Presence) -> Impact {
    if presence == Presence::Open { Impact::Blocks } else { Impact::BlocksIfOpen }
}

/// Whether a finding is on a plan, with this priority.
fn has_priority(finding: &Finding, priority: Priority) -> bool {
    finding.critique().is_some_and(|critique| critique.priority == priority)
}

impl FailOn {
    /// Whether checks of this tier are required, so that their findings and their errors shut the gate.
    pub fn blocks(self, tier: Tier) -> bool {
        match self {
            Self::Gate => tier == Tier::Gate,
            Self::Quality => tier <= Tier::Quality,
            Self::Polish => true,
            Self::Never => false,
        }
    }

    /// How many tiers are required, by which two settings are compared.
    pub fn tiers_blocked(self) -> usize {
        Tier::ALL.into_iter().filter(|tier| self.blocks(*tier)).count()
    }
}

impl Critique {
    /// Whether a justification stops it blocking. A P0 or a failed source verification takes a change to the plan.
    pub fn can_be_accepted(&self) -> bool {
        match self.priority {
            Priority::P0 => false,
            Priority::High => self.area != Area::SourceVerification,
            Priority::Medium | Priority::Low => true,
        }
    }
}

impl Recommendation {
    /// What one plan's findings come to: ESCALATE for a P0, REVISE for any other blocker.
    pub fn of<'a>(findings: impl Iterator<Item = (&'a Finding, Presence)> + Clone) -> Self {
        let mut recommendation = Self::Approve;
        for (finding, presence) in findings.clone() {
            if finding.impact_on_its_plan(presence, findings.clone()) != Impact::Blocks {
                continue;
            }
            if has_priority(finding, Priority::P0) {
                return Self::Escalate;
            }
            recommendation = Self::Revise;
        }
        recommendation
    }
}
