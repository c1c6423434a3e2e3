//! Why a fix did not become a case.

use crate::domain::{LeftOut, Problem};

/// A reason to leave one fix out, or a problem that ends the search.
pub(super) enum Rejection {
    LeftOut(LeftOut),
    Problem(Problem),
}

impl From<LeftOut> for Rejection {
    fn from(reason: LeftOut) -> Self {
        Self::LeftOut(reason)
    }
}

impl From<Problem> for Rejection {
    fn from(problem: Problem) -> Self {
        Self::Problem(problem)
    }
}
