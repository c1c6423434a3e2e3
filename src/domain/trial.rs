//! The results of `tiercel test` and `tiercel eval`.

use serde::Serialize;

use super::{CheckId, LineRange, Usage};

/// One check on one of its own examples.
#[derive(Serialize)]
pub struct Trial {
    pub check: CheckId,
    /// The example's file and line.
    pub source: String,
    /// Whether the check should have flagged it.
    pub incorrect: bool,
    /// Whether the check is at a blocking tier.
    pub required: bool,
    #[serde(flatten)]
    pub result: TrialResult,
}

#[derive(PartialEq, Serialize)]
#[serde(tag = "status", rename_all = "lowercase")]
pub enum TrialResult {
    Pass,
    Fail,
    Flips { flagged: usize, runs: usize },
    Skipped { reason: String },
    Error { reason: String },
}

#[derive(Default, Serialize)]
pub struct Scores {
    pub cases: usize,
    /// The model's first reply, believed as it is.
    pub unverified: Score,
    /// What a review would report: quotes checked, and a second opinion taken.
    pub verified: Score,
    /// Each case without a usable verdict, and why.
    pub not_evaluated: Vec<String>,
}

#[derive(Default, Serialize)]
pub struct Score {
    pub true_positives: usize,
    pub false_positives: usize,
    pub false_negatives: usize,
    /// None until there is something to divide by.
    pub precision: Option<f64>,
    pub recall: Option<f64>,
    /// Cases without a usable verdict. Their flaws count as missed.
    pub errors: usize,
    pub usage: Usage,
    pub seconds: f64,
}

impl Score {
    /// A flaw counts once, however often it is found.
    pub fn add(&mut self, flaws: &[LineRange], found: &[LineRange], unusable: bool, usage: Usage, seconds: f64) {
        let touches =
            |one: &LineRange, others: &[LineRange]| others.iter().any(|other| one.intersection(*other).is_some());
        let caught = flaws.iter().filter(|flaw| touches(flaw, found)).count();
        self.true_positives += caught;
        self.false_negatives += flaws.len() - caught;
        self.false_positives += found.iter().filter(|finding| !touches(finding, flaws)).count();
        let share_of = |others: usize| {
            Some(self.true_positives + others).filter(|all| *all > 0).map(|all| self.true_positives as f64 / all as f64)
        };
        (self.precision, self.recall) = (share_of(self.false_positives), share_of(self.false_negatives));
        self.errors += usize::from(unusable);
        self.usage.add(usage);
        self.seconds += seconds;
    }
}
