//! Loads all the rules of a tree, to learn what is wrong with them before and after a merge.

use super::merge::Tree;
use crate::checks::catalog::Draft;
use crate::checks::config::Config;
use crate::checks::{Check, Overrides, identify, parse};
use crate::domain::{CheckId, FailOn, Problem, Result};

pub(super) struct Audit {
    /// Those that load.
    pub checks: Vec<Check>,
    /// Each of these would stop a review.
    pub faults: Vec<Problem>,
    pub warnings: Vec<String>,
    fail_on: FailOn,
}

impl Audit {
    pub fn of(tree: &Tree, config: &Config, overrides: &Overrides) -> Result<Self> {
        let mut draft = Draft::with(config.clone())?;
        let (mut checks, mut faults) = (Vec::new(), Vec::new());
        draft.warnings.extend(tree.warnings.iter().cloned());
        for (name, file) in &tree.files {
            match file {
                Ok(file) => checks.extend(parse::sound_checks(file, &mut draft.warnings, &mut faults)),
                Err(problem) => faults.push(in_file(problem.clone(), name)),
            }
        }
        identify::replace(&mut draft.checks, checks);
        let (checks, warnings, fail_on) = match draft.finish_despite(Vec::new(), overrides, &mut faults) {
            Ok(catalog) => (catalog.checks, catalog.warnings, catalog.policy.fail_on),
            Err(problem) => {
                faults.push(problem);
                Default::default()
            }
        };
        Ok(Self { checks, faults, warnings, fail_on })
    }

    pub fn check(&self, id: &CheckId) -> Option<&Check> {
        self.checks.iter().find(|check| check.id == *id)
    }

    pub fn blocks(&self, check: &Check) -> bool {
        check.off.is_none() && self.fail_on.blocks(check.tier)
    }

    /// Whether it has this fault, on whatever line.
    pub fn has(&self, fault: &Problem) -> bool {
        self.faults.iter().any(|own| own.message == fault.message && file_of(own) == file_of(fault))
    }

    /// Whether the `needs:` of a check that loads is at fault.
    pub fn faults_the_needs_of(&self, check: &Check) -> bool {
        let mut places = self.faults.iter().filter_map(|fault| fault.place.as_ref());
        places.any(|place| (&place.file, place.line) == (&check.file.name, check.line))
    }
}

pub(super) fn file_of(fault: &Problem) -> Option<&str> {
    fault.place.as_ref().map(|place| place.file.as_str())
}

/// A file that cannot be read has no line to point at, but its fault is still that file's.
fn in_file(problem: Problem, name: &str) -> Problem {
    if problem.place.is_some() {
        return problem;
    }
    crate::domain::SourceFile { name: name.into(), text: String::new() }.problem(1, "", problem.message, problem.help)
}
