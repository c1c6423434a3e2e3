//! The output and the reports of a run that no failure has taken yet.

use std::ops::Range;

use crate::process::Offsets;

/// Some of what a run has printed and written.
#[derive(Default)]
pub(super) struct OutputShare {
    pub parts: Vec<Range<Offsets>>,
    pub reports: Vec<String>,
}

/// Hands out a run's output and reports, so that each part goes to one failure at most.
#[derive(Default)]
pub(super) struct Unassigned {
    /// Where the output starts that follows the last failure's.
    taken_up_to: Offsets,
    /// What lies before that, and the reports of commands that have passed.
    pub earlier: OutputShare,
}

impl Unassigned {
    /// The end of `part` that no failure has taken.
    pub fn within(&self, part: Range<Offsets>) -> Range<Offsets> {
        [0, 1].map(|stream| part.start[stream].max(self.taken_up_to[stream]))..part.end
    }

    /// Takes what is left of `part`, and these reports. What is passed over stays for [`Self::take_earlier_with`].
    pub fn take(&mut self, part: Range<Offsets>, reports: Vec<String>) -> OutputShare {
        let part = self.within(part);
        let before = std::mem::replace(&mut self.taken_up_to, part.end)..part.start;
        if before.start != before.end {
            self.earlier.parts.push(before);
        }
        self.earlier.reports.retain(|name| !reports.contains(name));
        OutputShare { parts: vec![part], reports }
    }

    /// Takes all that came before `own`, and joins the two. `None` where nothing did.
    pub fn take_earlier_with(&mut self, own: OutputShare) -> Option<OutputShare> {
        let OutputShare { parts, reports } = std::mem::take(&mut self.earlier);
        (!parts.is_empty() || !reports.is_empty())
            .then(|| OutputShare { parts: [parts, own.parts].concat(), reports: [reports, own.reports].concat() })
    }
}
