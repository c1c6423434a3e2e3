//! Divides a plan into the parts that a model is asked about, each only when it has changed.

use super::document::Plan;
use super::unticked;
use crate::agent::Halve;
use crate::domain::Fingerprint;
use crate::text::collapse_whitespace;

/// A step, or all the text outside the steps, whose anchor is empty.
pub(super) struct Part {
    pub anchor: String,
    /// The index of its step.
    pub step: Option<usize>,
    pub lines: Vec<u32>,
    /// A hash of its text, by which a later run knows that it has not changed.
    pub hash: Fingerprint,
}

/// A part is never split, since a verdict is recorded for it as a whole.
impl Halve for &Part {
    fn halves(&self) -> Option<[Self; 2]> {
        None
    }
}

impl Part {
    /// The text outside the steps, and then each step.
    pub fn all_of(plan: &Plan) -> Vec<Self> {
        let span =
            plan.steps.first().zip(plan.steps.last()).map_or(0..0, |(first, last)| first.lines.start..last.lines.end);
        let is_outside = |line: &u32| !span.contains(line) || plan.steps.iter().all(|step| !step.lines.contains(line));
        let mut parts = vec![Self::new(plan, "", None, (1..=plan.text.count()).filter(is_outside).collect())];
        for (index, step) in plan.steps.iter().enumerate() {
            parts.push(Self::new(plan, &step.anchor, Some(index), step.lines.clone().collect()));
        }
        parts
    }

    fn new(plan: &Plan, anchor: &str, step: Option<usize>, lines: Vec<u32>) -> Self {
        Self { anchor: anchor.into(), step, hash: hash(plan, &lines), lines }
    }

    /// The lines under each of its headings, and their hash.
    pub fn sections<'a>(&'a self, plan: &'a Plan) -> impl Iterator<Item = (&'a [u32], Fingerprint)> {
        self.lines.chunk_by(|_, next| !plan.text.line(*next).starts_with('#')).map(|lines| (lines, hash(plan, lines)))
    }

    /// Whether one of `parts` has its anchor.
    pub fn is_among(&self, parts: &[&Self]) -> bool {
        parts.iter().any(|part| part.anchor == self.anchor)
    }
}

/// The `lines` that are no row of the plan's metadata. That holds the date, which changes with every edit.
pub(super) fn without_metadata(plan: &Plan, lines: &[u32]) -> impl Iterator<Item = u32> {
    lines.iter().copied().filter(|line| plan.metadata.iter().all(|row| row.line != *line))
}

/// A hash of the lines, apart from metadata, white space and ticks in boxes.
fn hash(plan: &Plan, lines: &[u32]) -> Fingerprint {
    let texts: Vec<_> = without_metadata(plan, lines).map(|line| plan.text.line(line)).collect();
    Fingerprint::of(&[&collapse_whitespace(&unticked(&texts.join("\n")))])
}
