//! Gathers what a run has to mask: the caller's secrets, and what checks with `redact: true` look for and have found.

use std::collections::{BTreeMap, BTreeSet};

use super::check_output::{CheckOutput, Place};
use crate::checks::{Catalog, Expression};
use crate::domain::CheckId;
use crate::redact::{Redactor, SecretShape, Secrets};

/// The redactor for text that no check has been run on. `known` are values such as tokens.
pub fn redactor_before_checks(catalog: &Catalog, known: &[String]) -> Redactor {
    redactor(catalog, &BTreeMap::new(), known)
}

/// The redactor that also knows the secrets which the pattern checks have `matched`.
pub(super) fn redactor(catalog: &Catalog, matched: &BTreeMap<CheckId, CheckOutput>, known: &[String]) -> Redactor {
    let gather = |proposed: bool, shapes: &[Expression], known: &[String]| {
        let mut shapes: Vec<_> = shapes.iter().map(shape_of).collect();
        let mut values: BTreeSet<&str> = known.iter().map(String::as_str).collect();
        for check in catalog.checks.iter().filter(|check| check.settings.redact && check.proposed == proposed) {
            if !check.is_built_in()
                && let Some(patterns) = check.patterns()
            {
                shapes.extend(patterns.expressions.iter().map(shape_of));
            }
            let Some(output) = matched.get(&check.id) else { continue };
            for raw_finding in &output.raw_findings {
                // Line by line, since a tool may print one line of a key.
                if let Place::Span(text, span) = &raw_finding.place {
                    values.extend(text.new.as_str()[span.clone()].lines().map(str::trim));
                }
            }
        }
        Secrets::new(shapes, values)
    };
    Redactor::new(gather(false, &catalog.secret_patterns, known), gather(true, &[], &[]))
}

/// The part of a check's expression that masking needs.
fn shape_of(expression: &Expression) -> SecretShape {
    SecretShape { regex: expression.regex.clone(), spans_lines: expression.spans_lines }
}
