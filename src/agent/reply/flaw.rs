//! What can be wrong with a reply as a whole.

use crate::model::RETRY;

/// Why a reply is no verdict.
#[derive(Clone, Copy, PartialEq)]
pub enum Flaw {
    /// It has no JSON.
    Prose { approves: bool, rejects: bool },
    /// Its JSON does not parse, or has no list of findings.
    Broken,
    /// It speaks against the change or declines to review it, and gives no finding.
    Contradiction,
    /// Its JSON is a verdict, and only the words around it raise a doubt. If it is given twice, it is accepted.
    Doubt,
    /// It lists something as undecided, which its question does not allow.
    Undecided,
    /// It asks for lookups when there are no more.
    Unfinished,
    /// It has more claims than are read.
    TooManyClaims,
}

impl Flaw {
    /// The message for the user.
    pub fn reason(self) -> String {
        let reason = match self {
            Self::Prose { .. } | Self::Broken | Self::Unfinished => {
                "The model's reply is not the JSON that was asked for."
            }
            Self::Contradiction | Self::Doubt => "The model did not approve, but gave no finding.",
            Self::Undecided => "The model left some of the review undecided.",
            Self::TooManyClaims => "The model gave more findings than can be read.",
        };
        format!("{reason} {RETRY}")
    }
}
