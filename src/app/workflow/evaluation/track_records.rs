//! Replays the checks that a pull request adds or edits on its base branch. The result is shown, and decides nothing.

use std::time::{Duration, Instant};

use super::fetched::Fetched;
use crate::app::workflow::job::Job;
use crate::change::{Remote, Stretch};
use crate::checks::Catalog;
use crate::domain::{Result, TrackRecord};
use crate::evaluate::RunContext;
use crate::model::Models;
use crate::replay::{DEFAULT_COMMITS, Replayer};

/// How long a review waits for the replay.
const TIME_LIMIT: Duration = Duration::from_secs(60);

/// The record of each of the `revised` checks. If there can be none, the job gets a warning.
pub fn of(job: &Job, fetched: &Fetched, revised: &Catalog) -> Vec<TrackRecord> {
    replay(job, fetched, revised).unwrap_or_else(|problem| {
        job.warn(format!("the new checks could not be tried on the base branch: {problem}"));
        Vec::new()
    })
}

/// Fetches the last commits if the checkout lacks them, and replays them with no command and no model.
fn replay(job: &Job, Fetched { repo, base_tip, .. }: &Fetched, revised: &Catalog) -> Result<Vec<TrackRecord>> {
    let stretch = Stretch::last(DEFAULT_COMMITS, *base_tip);
    let mut history = repo.first_parents(stretch)?;
    // What cannot be fetched makes the record a partial one.
    if history.is_cut && Remote::of(repo, job.clone_url()).deepen(*base_tip, DEFAULT_COMMITS).is_ok() {
        history = repo.first_parents(stretch)?;
    }
    let no_models = Models::default();
    let run_context = RunContext::new(&job.shell, &no_models, &job.secrets);
    let deadline = Some(Instant::now() + TIME_LIMIT);
    Ok(Replayer { deadline, ..Replayer::new(repo, revised, &run_context) }.review_all(&history)?.track_records())
}
