//! The results of `tiercel test` and `tiercel eval`.

use serde::Serialize;

use super::{CheckId, LineRange, Usage};

/// One check, tested on one of its own examples.
#[derive(Serialize)]
pub struct ExampleTest {
    pub check: CheckId,
    /// The example's file and line.
    pub source: String,
    /// Whether the check should have flagged it.
    pub incorrect: bool,
    /// Whether the check is at a blocking tier.
    pub required: bool,
    #[serde(flatten)]
    pub result: ExampleResult,
}

/// Whether a check treated an example as the example's heading says.
#[derive(PartialEq, Serialize)]
#[serde(tag = "status", rename_all = "lowercase")]
pub enum ExampleResult {
    Pass,
    Fail,
    /// A model flagged the example in some runs and not in others.
    #[serde(rename = "flips")]
    Flaky {
        flagged: usize,
        runs: usize,
    },
    Skipped {
        reason: String,
    },
    Error {
        reason: String,
    },
}

/// How well a model did on the labelled cases of `tiercel eval`.
#[derive(Default, Serialize)]
pub struct Scores {
    pub cases: usize,
    /// The score of the model's first reply, taken as it is.
    pub unverified: Score,
    /// The score of what a review would report, with quotes checked and a second opinion taken.
    pub verified: Score,
    /// Each case without a usable verdict, and why.
    pub not_evaluated: Vec<String>,
}

/// Precision, recall and cost, summed over cases.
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
    /// Adds one case, with its labelled `flaws` and what the model `found`. A flaw counts once, however often it is
    /// found.
    pub fn add(&mut self, flaws: &[LineRange], found: &[LineRange], unusable: bool, usage: Usage, seconds: f64) {
        let overlaps =
            |one: &LineRange, others: &[LineRange]| others.iter().any(|other| one.intersection(*other).is_some());
        let caught = flaws.iter().filter(|flaw| overlaps(flaw, found)).count();
        self.true_positives += caught;
        self.false_negatives += flaws.len() - caught;
        self.false_positives += found.iter().filter(|finding| !overlaps(finding, flaws)).count();
        self.precision = ratio(self.true_positives, self.true_positives + self.false_positives);
        self.recall = ratio(self.true_positives, self.true_positives + self.false_negatives);
        self.errors += usize::from(unusable);
        self.usage.add(usage);
        self.seconds += seconds;
    }
}

/// `part` divided by `whole`, unless that is zero.
fn ratio(part: usize, whole: usize) -> Option<f64> {
    (whole > 0).then(|| part as f64 / whole as f64)
}
