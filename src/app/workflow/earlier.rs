//! What the earlier reviews of a pull request's head can lend to this one.

use super::gate_log::GateLog;
use super::{Job, history};
use crate::domain::{Basis, CheckId, Coverage, Outcome, Presence, Result, SkipReason, Tag};
use crate::evaluate::{ReuseKind, ReusedResults};
use crate::github::conversation::Conversation;
use crate::github::stamp::Voucher;
use crate::ledger::{CheckState, Ledger, Unlisted};

#[derive(Default)]
pub(super) enum Earlier {
    #[default]
    Nothing,
    Ledger(Box<Ledger>),
    /// A clean review leaves no ledger. Each of these says whether it had an adversarial review.
    Passes(Vec<(Voucher, bool)>),
}

/// The review that is to borrow.
pub(super) struct Borrower<'a> {
    pub basis: &'a Basis,
    /// None for a commit that merges the head, and so has a base of its own.
    pub merge_base: Option<&'a str>,
}

impl Earlier {
    /// `log` is that of the pull request's head.
    pub fn read(job: &Job, conversation: &Conversation, log: &GateLog) -> Result<Self> {
        Ok(match history::stored_ledger(conversation)? {
            Some(ledger) if log.agrees_with(&ledger) && history::is_current(job, &ledger, conversation)? => {
                Self::Ledger(Box::new(ledger))
            }
            _ => {
                let passes = log.vouchers().into_iter();
                Self::Passes(
                    passes.map(|(stamp, voucher)| (voucher.clone(), stamp.reviewer.inputs.adversarial)).collect(),
                )
            }
        })
    }

    pub fn lend(&self, kind: ReuseKind, borrower: &Borrower<'_>) -> ReusedResults {
        let mut loan = ReusedResults::empty(kind);
        match self {
            Self::Nothing => {}
            Self::Ledger(ledger) => {
                loan.outcomes = ledger.checks.iter().filter_map(|check| borrower.take(check, ledger)).collect();
                let present = ledger.entries.iter().filter(|entry| entry.presence() != Presence::NotSeen);
                loan.findings = present.map(|entry| entry.finding.clone()).collect();
                loan.truncated = ledger.unlisted != Unlisted::default();
            }
            Self::Passes(passes) => {
                let wanted = kind.tag_in(&borrower.basis.kinds);
                loan.passed =
                    passes.iter().any(|(pass, _)| borrower.has_base_of(pass) && kind.tag_in(&pass.kinds) == wanted);
            }
        }
        loan
    }

    /// Whether all that is known of the adversarial review is that it passed.
    pub fn vouches_for_adversary(&self, borrower: &Borrower<'_>) -> bool {
        match self {
            Self::Nothing => false,
            Self::Ledger(ledger) => {
                ledger.checks.iter().any(|check| {
                    check.kind == crate::domain::Kind::Adversarial
                        && check.outcome == Outcome::Skipped(SkipReason::AlreadyPassed)
                }) && borrower.merge_base.is_none_or(|base| base == ledger.merge_base)
            }
            Self::Passes(passes) => passes.iter().any(|(pass, had_one)| *had_one && borrower.has_base_of(pass)),
        }
    }
}

impl Borrower<'_> {
    fn has_base_of(&self, pass: &Voucher) -> bool {
        self.merge_base.is_none_or(|base| Tag::of(&[base]) == pass.merge_base)
    }

    fn take(&self, check: &CheckState, ledger: &Ledger) -> Option<(CheckId, (Outcome, Coverage))> {
        let holds = if ledger.merge_base.is_empty() {
            // A ledger that does not say what it was made under can keep the gate shut, and no more.
            matches!(check.outcome, Outcome::Fail | Outcome::Error(_))
        } else {
            self.merge_base.is_none_or(|base| base == ledger.merge_base)
                && check.basis.as_ref() == self.basis.checks.get(&check.id)
        };
        holds.then(|| (check.id.clone(), (check.outcome.clone(), check.coverage)))
    }
}
