//! What people have decided. Decisions are the record, and statuses are worked out from them afresh.

use serde::{Deserialize, Serialize};

use super::Ledger;
use crate::domain::{Approval, FindingId, Remark, Resolution, Status};

pub const REASON_EXAMPLES: [&str; 3] = [
    "it conflicts with a non-goal: \"offline use is a stated non-goal of this service\"",
    "it is out of scope and tracked elsewhere: \"the old client goes away in PROJ-482\"",
    "the finding misreads the code, and you say how: \"this host is only reached from the test harness\"",
];

/// Words that carry no reason, however many are strung together.
const FILLER: &str = "a about accepted actually agree all am an and any anyway applicable apply are as at bad be because by can cannot \
    cant care design disagree do does doesnt dont done error expected false finding fine fix fixed fixing for good here i ignore \
    ignored ignoring im important in intended intentional irrelevant is isnt issue it its just know later leave lgtm looks matter me \
    merge minor my n na necessary need needed nit nitpick no none nope not now of ok okay on one only optional out please positive \
    problem purpose real really reason relevant scope seems skip so suggestion tbd thanks that thats the this to todo trust \
    unnecessary very way we whatever will wont wontfix works wrong yes";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Decision {
    Justify {
        id: FindingId,
        approval: Approval,
    },
    /// Someone resolved the finding's thread by hand.
    Quiet {
        id: FindingId,
        by: String,
    },
    Override {
        approval: Approval,
    },
    /// Something for the adversarial reviewer to read.
    Answer {
        remark: Remark,
    },
    /// More adversarial rounds may be started.
    Continue,
    /// The adversarial findings stand as they are, for a head that the rounds did not reach.
    Accept {
        by: String,
    },
}

impl Ledger {
    /// Replaces the effect of all earlier decisions with that of these.
    pub fn apply(&mut self, decisions: &[Decision]) {
        (self.overridden, self.accepted) = (None, None);
        for entry in &mut self.entries {
            if matches!(entry.resolution, Some(Resolution::Justification(_) | Resolution::ThreadResolved { .. })) {
                (entry.status, entry.resolution) = (Status::Open, None);
            }
        }
        for decision in decisions {
            let (id, resolution) = match decision {
                Decision::Justify { id, approval } => (id, Resolution::Justification(approval.clone())),
                Decision::Quiet { id, .. } if self.entry(*id).is_none_or(|entry| self.could_block(entry)) => continue,
                Decision::Quiet { id, by } => (id, Resolution::ThreadResolved { by: by.clone() }),
                Decision::Answer { .. } | Decision::Continue => continue,
                Decision::Accept { by } => {
                    self.accepted = Some(by.clone());
                    continue;
                }
                Decision::Override { approval } => {
                    self.overridden = Some(approval.clone());
                    continue;
                }
            };
            if let Some(entry) = self.entry_mut(*id).filter(|entry| entry.status == Status::Open) {
                (entry.status, entry.resolution) = (Status::Justified, Some(resolution));
            }
        }
        self.settle_hunt();
    }
}

/// Whether a reason has at least three words, two of which are not stock phrases.
pub fn says_something(reason: &str) -> bool {
    let lower = reason.to_lowercase().replace(['\'', '’'], "");
    // Chinese, Japanese and Thai put no spaces between words.
    if lower.chars().filter(|character| character.is_alphabetic() && *character >= '\u{0E00}').count() >= 8 {
        return true;
    }
    let words: Vec<_> =
        lower.split(|character: char| !character.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let mut telling: Vec<_> = words.iter().filter(|word| word.len() > 1 || word.parse::<u8>().is_ok()).collect();
    telling.retain(|word| !FILLER.split(' ').any(|filler| filler == **word));
    telling.sort();
    telling.dedup();
    words.len() >= 3 && telling.len() >= 2
}
