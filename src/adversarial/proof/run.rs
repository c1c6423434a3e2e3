//! How a script ended on one side of the change.

use std::process::ExitStatus;

use super::mishap::Mishap;
use crate::change::Side;
use crate::text;

/// One run of a script that ended by itself, or was stopped.
#[derive(Clone)]
pub(super) struct Run {
    pub side: Side,
    /// `None` where it was stopped, for taking too long or printing too much.
    pub status: Option<ExitStatus>,
    /// The last lines of both streams: masked, and without colours or temporary paths.
    pub tail: String,
    /// What seems to have broken, printed or not.
    pub mishaps: Vec<Mishap>,
}

impl Run {
    /// The end of its output and its status, as a finding shows them.
    pub fn evidence(&self) -> String {
        format!("{}\n({})", self.tail, self.ending()).trim_start().to_owned()
    }

    /// The same for a model.
    pub fn report(&self) -> String {
        let start = format!("On the {}, the script ended with {}", name_of(self.side), self.ending());
        if self.tail.is_empty() {
            return format!("{start}, and printed nothing.");
        }
        format!("{start}. The end of its output:\n{}", text::fenced("data", &self.tail))
    }

    /// How it ended: "exit status: 1".
    fn ending(&self) -> String {
        self.status.map_or_else(|| "a time-out, or too much output".into(), |status| status.to_string())
    }
}

/// The word for a side.
pub(super) fn name_of(side: Side) -> &'static str {
    if side == Side::Head { "head" } else { "base" }
}
