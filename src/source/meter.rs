//! Measures the time and the tokens that checks take.

use std::time::Instant;

use crate::domain::{Cost, Usage};
use crate::model::Models;

/// A clock and the models' counters, read when some work began.
pub struct Meter<'a> {
    models: &'a Models,
    began: Instant,
    spent: Usage,
}

impl<'a> Meter<'a> {
    pub fn start(models: &'a Models) -> Self {
        Self { models, began: Instant::now(), spent: models.usage() }
    }

    /// What each of `checks` has cost, which have done the work since then together.
    pub fn share(&self, checks: usize) -> Cost {
        let (usage, parts) = (self.models.usage().since(self.spent), checks.max(1) as u64);
        Cost {
            milliseconds: (self.began.elapsed().as_micros() as u64).div_ceil(parts * 1000),
            tokens: usage.input_tokens.saturating_add(usage.output_tokens) as u64 / parts,
        }
    }
}
