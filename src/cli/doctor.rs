//! `tiercel doctor`.

use super::{Environment, print};
use crate::app::doctor;
use crate::domain::{Result, Verdict};

/// Examines the repository, and prints what would go wrong.
pub fn run(environment: &Environment) -> Result<Verdict> {
    let repo = environment.repo()?;
    let (token, place) = environment.github(&repo);
    let (diagnosis, requirement) = doctor::run(&repo, &environment.variables, token, place);

    print(&crate::report::doctor::render(&diagnosis, &requirement))?;
    Ok(if diagnosis.faults.is_empty() { Verdict::Pass } else { Verdict::Blocked })
}
