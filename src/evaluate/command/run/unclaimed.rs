//! The output and the reports of a run that no failure has taken yet.

use std::ops::Range;

use crate::process::Offsets;

/// Some of what a run has printed and written.
#[derive(Default)]
pub(super) struct Share {
    pub parts: Vec<Range<Offsets>>,
    pub reports: Vec<String>,
}

#[derive(Default)]
pub(super) struct Unclaimed {
    /// Where the output starts that follows the last failure's.
    floor: Offsets,
    /// What lies before that, and the reports of commands that have passed.
    pub earlier: Share,
}

impl Unclaimed {
    /// What nobody has taken of `part`.
    pub fn within(&self, part: Range<Offsets>) -> Range<Offsets> {
        [0, 1].map(|stream| part.start[stream].max(self.floor[stream]))..part.end
    }

    pub fn take(&mut self, part: Range<Offsets>, reports: Vec<String>) -> Share {
        let part = self.within(part);
        let before = std::mem::replace(&mut self.floor, part.end)..part.start;
        self.earlier.parts.extend((before.start != before.end).then_some(before));
        self.earlier.reports.retain(|name| !reports.contains(name));
        Share { parts: vec![part], reports }
    }

    /// All that came before `own`, and that too. `None` where nothing did.
    pub fn take_with(&mut self, own: Share) -> Option<Share> {
        let Share { parts, reports } = std::mem::take(&mut self.earlier);
        (!parts.is_empty() || !reports.is_empty())
            .then(|| Share { parts: [parts, own.parts].concat(), reports: [reports, own.reports].concat() })
    }
}
