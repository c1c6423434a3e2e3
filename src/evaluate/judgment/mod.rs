//! Has a model read the change. Checks that share a file share a request.

mod claim;
mod earlier;
mod inquiry;
mod prompt;
mod second_opinion;
mod suggestion;

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use super::redact::Redactor;
use super::{CheckOutput, DiffChunk, Observer, RepoTools, RunContext, Task};
use crate::change::{Change, ChangedFile, Content, Generated};
use crate::checks::{Check, Policy};
use crate::domain::{FileStatus, Keyword, Result, Scope};
use crate::model::{Model, NO_MODEL, estimated_tokens};
use crate::process::lock;
use earlier::Earlier;
use inquiry::Inquiry;

/// What every request of a run draws on.
pub(super) struct Context<'a> {
    change: &'a Change<'a>,
    policy: &'a Policy,
    redactor: &'a Redactor,
    observer: &'a dyn Observer,
    library: RepoTools<'a>,
}

/// One passage, and the checks that ask about it.
struct Request<'a> {
    /// The index of each check's task.
    tasks: Vec<usize>,
    checks: Vec<&'a Check>,
    preamble: Arc<str>,
    file: &'a ChangedFile,
    passage: DiffChunk,
    /// The blockers of the last review.
    blockers: Arc<[Earlier<'a>]>,
    /// The model, or why there is none.
    model: Result<&'a Model, &'a str>,
}

/// What first questions would cost.
#[derive(Default, serde::Serialize)]
pub struct Estimate {
    pub requests: usize,
    pub input_tokens: usize,
    /// Questions whose answer is in the cache, and which are not counted above.
    pub cached: usize,
}

impl<'a> Context<'a> {
    pub fn new(change: &'a Change<'a>, policy: &'a Policy, redactor: &'a Redactor, observer: &'a dyn Observer) -> Self {
        Self {
            change,
            policy,
            redactor,
            observer,
            library: RepoTools::new(change, redactor, policy.limits.source_file),
        }
    }

    /// One attempt for each task, in order.
    pub fn run(&self, tasks: &[Task<'_>], run_context: &RunContext<'_>) -> Result<Vec<CheckOutput>> {
        let (requests, mut attempts) = self.plan(tasks, run_context)?;
        let (done, total) = (AtomicUsize::new(0), requests.iter().filter(|request| request.model.is_ok()).count());
        let answer = |request: &Request<'_>| {
            let model = match request.model {
                Ok(model) => model,
                Err(reason) => return request.tasks.iter().map(|_| CheckOutput::gap(reason)).collect(),
            };
            self.observer.progress(done.load(Ordering::Relaxed), total);
            let attempts = Inquiry { context: self, request, passage: &request.passage }.run(model);
            self.observer.progress(done.fetch_add(1, Ordering::Relaxed) + 1, total);
            attempts
        };
        // A tier finishes before the next begins, so that the budget goes to the gate first, second opinions included.
        for same_tier in requests.chunk_by(|one, other| one.checks[0].tier == other.checks[0].tier) {
            for (request, answers) in
                same_tier.iter().zip(in_parallel(same_tier, self.policy.limits.model_concurrency, answer))
            {
                request.tasks.iter().zip(answers).for_each(|(&task, answer)| attempts[task].absorb(answer));
            }
        }
        Ok(attempts)
    }

    pub fn estimate(&self, tasks: &[Task<'_>], run_context: &RunContext<'_>, estimate: &mut Estimate) -> Result<()> {
        for request in &self.plan(tasks, run_context)?.0 {
            match (Inquiry { context: self, request, passage: &request.passage }).unanswered(request.model.ok()) {
                None => estimate.cached += 1,
                Some(question) => {
                    estimate.requests += 1;
                    estimate.input_tokens += estimated_tokens(&question);
                }
            }
        }
        Ok(())
    }

    /// The requests, by the earliest tier that each serves, and what is known of each task without them.
    fn plan<'t>(
        &self,
        tasks: &'t [Task<'_>],
        run_context: &RunContext<'t>,
    ) -> Result<(Vec<Request<'t>>, Vec<CheckOutput>)> {
        let limit = self.policy.limits.source_file;
        let mut attempts: Vec<_> = tasks
            .iter()
            .map(|_| CheckOutput::idle("No changed file in its paths has written text to judge."))
            .collect();
        let judged =
            run_context.blockers.iter().filter(|finding| tasks.iter().any(|task| task.check.id == finding.check));
        let blockers: Arc<[_]> =
            judged.map(|finding| Earlier::of(finding, self.change, limit)).collect::<Result<_>>()?;
        let mut generated = Generated::at_base_of(self.change);
        let (mut requests, mut preambles) = (Vec::new(), BTreeMap::new());
        for ((.., scope), (file, askers)) in readers(tasks, run_context) {
            if generated.covers(file)? {
                continue;
            }
            let read = if scope == Scope::File { Change::content } else { Change::changed_text };
            let text = match read(self.change, file, limit)? {
                Content::Text(text) => Arc::new(text),
                Content::NotText => continue,
                Content::Unread(reason) => {
                    askers.iter().for_each(|&task| attempts[task].gaps.push(reason.clone()));
                    continue;
                }
            };
            let checks: Vec<_> = askers.iter().map(|&task| tasks[task].check).collect();
            let preamble: &Arc<str> =
                preambles.entry(askers.clone()).or_insert_with(|| prompt::preamble(&checks, &self.library).into());
            let model = run_context
                .models
                .for_tier(checks[0].tier)
                .ok_or(NO_MODEL)
                .and_then(|model| run_context.withheld.map_or(Ok(model), Err));
            for passage in DiffChunk::split(text, scope, self.redactor) {
                requests.push(Request {
                    tasks: askers.clone(),
                    checks: checks.clone(),
                    preamble: Arc::clone(preamble),
                    file,
                    passage,
                    blockers: Arc::clone(&blockers),
                    model,
                });
            }
        }
        requests.sort_by_key(|request| request.checks[0].tier);
        Ok((requests, attempts))
    }
}

type Readers<'a> = BTreeMap<(&'a str, Option<&'a str>, &'static str, Scope), (&'a ChangedFile, Vec<usize>)>;

/// The tasks that show one model one file in the same way. They come in the order of their tiers.
fn readers<'a>(tasks: &'a [Task<'_>], run_context: &RunContext<'a>) -> Readers<'a> {
    let mut readers = Readers::new();
    for (index, task) in tasks.iter().enumerate() {
        let model = run_context.models.for_tier(task.check.tier).map(|model| model.name.as_str());
        for file in &task.files {
            let scope = if file.status() == FileStatus::Added { Scope::Added } else { task.scope };
            readers.entry((&file.path, model, file.status().word(), scope)).or_insert((file, Vec::new())).1.push(index);
        }
    }
    readers
}

/// Starts the items in order, `width` at a time. The work is waiting, so it takes threads of its own.
fn in_parallel<I: Sync, O: Send>(items: &[I], width: usize, work: impl Fn(&I) -> O + Sync) -> impl Iterator<Item = O> {
    let (next, results) = (AtomicUsize::new(0), Mutex::new(BTreeMap::new()));
    let worker = || {
        while let Some((index, item)) =
            Some(next.fetch_add(1, Ordering::Relaxed)).and_then(|index| Some((index, items.get(index)?)))
        {
            let result = work(item);
            lock(&results).insert(index, result);
        }
    };
    std::thread::scope(|scope| (0..width.clamp(1, 64).min(items.len())).for_each(|_| drop(scope.spawn(worker))));
    std::mem::take(&mut *lock(&results)).into_values()
}
