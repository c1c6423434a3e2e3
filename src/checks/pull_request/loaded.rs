//! Loads all the rules of a tree, to learn what is wrong with them before and after a merge.

use super::merge::RuleFiles;
use crate::checks::builder::CatalogBuilder;
use crate::checks::config::Config;
use crate::checks::{Check, Overrides};
use crate::domain::{CheckId, FailOn, Problem, Result};

/// All the rules of one tree, loaded as far as they can be.
pub(super) struct LoadedRules {
    /// The checks that load.
    pub checks: Vec<Check>,
    /// Each of these would stop a review.
    pub errors: Vec<Problem>,
    pub warnings: Vec<String>,
    fail_on: FailOn,
}

impl LoadedRules {
    /// Loads `tree`, and goes on after each error.
    pub fn load(tree: &RuleFiles, config: &Config, overrides: &Overrides) -> Result<Self> {
        let mut builder = CatalogBuilder::with_config(config.clone())?;
        let mut errors = Vec::new();
        builder.warnings.extend(tree.warnings.iter().cloned());
        let checks = tree.parse(&mut builder.warnings, &mut errors);
        builder.add_overriding(checks);
        Ok(match builder.build_leniently(Vec::new(), overrides, &mut errors) {
            Ok(catalog) => {
                Self { checks: catalog.checks, errors, warnings: catalog.warnings, fail_on: catalog.policy.fail_on }
            }
            Err(problem) => {
                errors.push(problem);
                Self { checks: Vec::new(), errors, warnings: Vec::new(), fail_on: FailOn::default() }
            }
        })
    }

    /// The check with this ID.
    pub fn check(&self, id: &CheckId) -> Option<&Check> {
        self.checks.iter().find(|check| check.id == *id)
    }

    /// Whether a failure of `check` blocks under these rules.
    pub fn blocks(&self, check: &Check) -> bool {
        check.off.is_none() && self.fail_on.blocks(check.tier)
    }

    /// Whether it has this error, on whatever line.
    pub fn has_error(&self, error: &Problem) -> bool {
        self.errors.iter().any(|own| own.message == error.message && file_of(own) == file_of(error))
    }

    /// Whether an error points at the heading of `check`. For a check that loads, that is about its `needs:`.
    pub fn has_broken_needs(&self, check: &Check) -> bool {
        let mut places = self.errors.iter().filter_map(|error| error.place.as_ref());
        places.any(|place| (&place.file, place.line) == (&check.file.name, check.line))
    }
}

/// The name of the file that an error points at.
pub(super) fn file_of(error: &Problem) -> Option<&str> {
    error.place.as_ref().map(|place| place.file.as_str())
}
