//! Works out which chunks of the change a model is shown, and for which checks.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::Runner;
use super::previous::PreviousFinding;
use super::prompt::Preamble;
use crate::agent::DiffChunk;
use crate::change::{Change, ChangedFile, Content, GeneratedFiles};
use crate::checks::Check;
use crate::domain::{ErrorReason, FileStatus, Keyword, Result, Scope, Tier};
use crate::evaluate::{CheckOutput, RunContext, Task};
use crate::model::Model;

/// One chunk of a file's diff, and the checks that ask about it.
pub(super) struct ChunkRequest<'a> {
    /// The index of each check's task.
    pub tasks: Vec<usize>,
    /// In the order of their tiers.
    pub checks: Vec<&'a Check>,
    pub preamble: Arc<Preamble>,
    pub file: &'a ChangedFile,
    pub chunk: DiffChunk,
    /// The blockers of the last review.
    pub blockers: Arc<[PreviousFinding<'a>]>,
    /// The model, or why there is none.
    pub model: Result<&'a Model, ErrorReason>,
}

/// The tasks that show one model one file in the same way.
struct FileGroup<'a> {
    file: &'a ChangedFile,
    scope: Scope,
    /// Their indices, in the order of their tiers.
    tasks: Vec<usize>,
}

impl ChunkRequest<'_> {
    /// The earliest tier that it serves.
    pub fn tier(&self) -> Tier {
        self.checks[0].tier
    }

    /// For each check, an output that says why the chunk was not evaluated.
    pub fn gaps(&self, reason: &ErrorReason) -> Vec<CheckOutput> {
        self.checks.iter().map(|_| CheckOutput::gap(reason.clone())).collect()
    }
}

/// The requests, sorted by tier, and what is known of each task without them.
pub(super) fn plan<'t>(
    runner: &Runner<'_>,
    tasks: &'t [Task<'_>],
    run_context: &RunContext<'t>,
) -> Result<(Vec<ChunkRequest<'t>>, Vec<CheckOutput>)> {
    let Runner { change, policy, redactor, .. } = *runner;
    let limit = policy.limits.source_file;
    let mut outputs: Vec<_> =
        tasks.iter().map(|_| CheckOutput::idle("No changed file in its paths has written text to judge.")).collect();
    let judged = run_context.blockers.iter().filter(|finding| tasks.iter().any(|task| task.check.id == finding.check));
    let blockers: Arc<[_]> =
        judged.map(|finding| PreviousFinding::new(finding, change, limit)).collect::<Result<_>>()?;
    let mut generated = GeneratedFiles::at_base_of(change);
    let mut preambles = BTreeMap::new();
    let mut requests = Vec::new();
    for group in group_by_file(tasks, run_context) {
        if generated.covers(group.file)? {
            continue;
        }
        let read = if group.scope == Scope::File { Change::content } else { Change::changed_text };
        let text = match read(change, group.file, limit)? {
            Content::Text(text) => Arc::new(text),
            Content::NotText => continue,
            Content::Unread(reason) => {
                for &task in &group.tasks {
                    outputs[task].gaps.push(reason.clone().into());
                }
                continue;
            }
        };
        let checks: Vec<_> = group.tasks.iter().map(|&task| tasks[task].check).collect();
        let preamble = preambles.entry(group.tasks.clone()).or_insert_with(|| Arc::new(Preamble::new(&checks, change)));
        for chunk in DiffChunk::split(text, group.scope, redactor) {
            requests.push(ChunkRequest {
                tasks: group.tasks.clone(),
                checks: checks.clone(),
                preamble: Arc::clone(preamble),
                file: group.file,
                chunk,
                blockers: Arc::clone(&blockers),
                model: model_for(checks[0].tier, run_context),
            });
        }
    }
    requests.sort_by_key(ChunkRequest::tier);
    Ok((requests, outputs))
}

/// Groups the tasks by file, model and scope, in the order of the files' paths.
fn group_by_file<'a>(tasks: &'a [Task<'_>], run_context: &RunContext<'a>) -> Vec<FileGroup<'a>> {
    let mut groups = BTreeMap::new();
    for (index, task) in tasks.iter().enumerate() {
        let model = run_context.models.for_tier(task.check.tier).map(|model| model.name.as_str());
        for file in &task.files {
            let scope = if file.status() == FileStatus::Added { Scope::Added } else { task.scope };
            let key = (file.path.as_str(), model, file.status().word(), scope);
            groups.entry(key).or_insert(FileGroup { file, scope, tasks: Vec::new() }).tasks.push(index);
        }
    }
    groups.into_values().collect()
}

/// The model to ask for a tier, or why none can be.
fn model_for<'a>(tier: Tier, run_context: &RunContext<'a>) -> Result<&'a Model, ErrorReason> {
    let model = run_context.models.for_tier(tier).ok_or(ErrorReason::NoModel)?;
    match run_context.withheld {
        Some(reason) => Err(reason.into()),
        None => Ok(model),
    }
}
