//! What each source of findings returns, and the redaction that all of it passes.

use std::borrow::Cow;
use std::collections::BTreeMap;

use crate::domain::{CheckResult, Finding, FindingSource, LineRange};
use crate::redact::Redactor;

/// What one source made of a change. `State` is what only that source has to hand on.
#[derive(Default)]
pub struct SourceResult<State> {
    pub checks: Vec<CheckResult>,
    pub findings: Vec<Finding>,
    /// For each file with a finding, the lines of the head that its diff shows.
    pub hunks: BTreeMap<String, Vec<LineRange>>,
    pub warnings: Vec<String>,
    /// Statements about the rules, which quote neither the change nor any output.
    pub notices: Vec<String>,
    pub state: State,
}

impl<State> SourceResult<State> {
    /// Masks the secrets in its reasons, warnings and findings.
    ///
    /// A source still masks a text itself before it cuts, quotes or stores it in its state, since part of a secret has
    /// no shape to be known by. That covers excerpts, and a replacement that holds a secret is dropped.
    pub fn redacted(mut self, redactor: &Redactor) -> Self {
        let mask = |text: &mut String| {
            if let Cow::Owned(masked) = redactor.mask(text) {
                *text = masked;
            }
        };
        for check in &mut self.checks {
            check.outcome.edit_reason(|reason| redactor.mask(reason).into_owned());
        }
        self.warnings.iter_mut().chain(&mut self.notices).for_each(mask);
        for finding in &mut self.findings {
            let evidence = match &mut finding.source {
                FindingSource::Check(detail) => detail.evidence.as_mut(),
                FindingSource::Adversarial(detail) => detail.evidence.as_mut(),
                FindingSource::Plan(_) => None,
            };
            if let Some(evidence) = evidence {
                mask(evidence);
            }
            mask(&mut finding.message);
        }
        self
    }
}
