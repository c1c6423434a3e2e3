//! Runs judgment checks: a model reads the change. Checks that share a file share a request.

mod chunk_review;
mod needs;
mod overlap;
mod previous;
mod prompt;
mod requests;
mod second_opinion;
mod suggestion;
mod verifier;

use std::sync::atomic::{AtomicUsize, Ordering};

use super::{CheckOutput, Observer, RunContext, Task};
use crate::agent::citation::CitationChecker;
use crate::agent::context::{self, Section};
use crate::agent::{RepoTools, Session, parallel, shed_then_split};
use crate::change::Change;
use crate::checks::Policy;
use crate::domain::Result;
use crate::model::{Failure, Model};
use crate::redact::Redactor;
use chunk_review::ChunkReview;
use requests::ChunkRequest;

/// Runs the judgment checks of one change.
pub(super) struct Runner<'a> {
    change: &'a Change<'a>,
    policy: &'a Policy,
    redactor: &'a Redactor,
    observer: &'a dyn Observer,
    citations: CitationChecker<'a>,
    tools: RepoTools<'a>,
}

/// What the first request about each chunk would cost.
#[derive(Default, serde::Serialize)]
pub struct Estimate {
    pub requests: usize,
    pub input_tokens: usize,
    /// Requests whose reply is in the cache, and which are not counted above.
    pub cached: usize,
}

impl<'a> Runner<'a> {
    pub fn new(change: &'a Change<'a>, policy: &'a Policy, redactor: &'a Redactor, observer: &'a dyn Observer) -> Self {
        let citations = CitationChecker::new(change, redactor, policy.limits.source_file);
        let tools = RepoTools::new(change, redactor, policy.limits.source_file);
        Self { change, policy, redactor, observer, citations, tools }
    }

    /// Asks the models, and returns one output for each task, in order.
    pub fn run(&self, tasks: &[Task<'_>], run_context: &RunContext<'_>) -> Result<Vec<CheckOutput>> {
        let (requests, mut outputs) = requests::plan(self, tasks, run_context)?;
        let total = requests.iter().filter(|request| request.model.is_ok()).count();
        let done = AtomicUsize::new(0);
        let answer = |request: &ChunkRequest<'_>| {
            let model = match &request.model {
                Ok(model) => model,
                Err(reason) => return vec![request.gaps(reason)],
            };
            self.observer.progress(done.load(Ordering::Relaxed), total);
            let parts = self.ask(model, request);
            self.observer.progress(done.fetch_add(1, Ordering::Relaxed) + 1, total);
            parts
        };
        // A tier finishes before the next begins, so that the budget goes to the gate first, second opinions included.
        for same_tier in requests.chunk_by(|one, other| one.tier() == other.tier()) {
            let answers = parallel::map(same_tier, self.policy.limits.model_concurrency, answer);
            for (request, parts) in same_tier.iter().zip(answers) {
                for (&task, output) in parts.into_iter().flat_map(|part| request.tasks.iter().zip(part)) {
                    outputs[task].absorb(output);
                }
            }
        }
        Ok(outputs)
    }

    /// Adds what `run` would first ask to `estimate`. No model is asked.
    pub fn estimate(&self, tasks: &[Task<'_>], run_context: &RunContext<'_>, estimate: &mut Estimate) -> Result<()> {
        let (requests, _) = requests::plan(self, tasks, run_context)?;
        for request in &requests {
            let related = self.related_code(request)?;
            match ChunkReview::new(self, request, &request.chunk, related.first()).estimate_tokens() {
                None => estimate.cached += 1,
                Some(tokens) => {
                    estimate.requests += 1;
                    estimate.input_tokens += tokens;
                }
            }
        }
        Ok(())
    }

    /// Reviews a request's chunk, in parts if it is too long for the model. Each part has an output for each check.
    fn ask(&self, model: &Model, request: &ChunkRequest<'_>) -> Vec<Vec<CheckOutput>> {
        let related = match self.related_code(request) {
            Ok(related) => related,
            Err(problem) => return vec![request.gaps(&Failure::from(problem).reason().into())],
        };
        let mut session = Session::new(model, self.tools.clone(), &self.policy.limits);
        let parts = shed_then_split(request.chunk.clone(), &related, |chunk, related| {
            ChunkReview::new(self, request, chunk, related).run(&mut session)
        });
        parts.into_iter().map(|part| part.unwrap_or_else(|failure| request.gaps(&failure.reason().into()))).collect()
    }

    /// The code outside a request's chunk that its checks need, in each size that may be tried.
    fn related_code(&self, request: &ChunkRequest<'_>) -> Result<Vec<Section>> {
        let chunks = [&request.chunk];
        let budget = context::budget_for(&chunks, prompt::INSTRUCTIONS.len(), self.policy.limits.context);
        context::for_diff(&self.tools, &chunks, &request.preamble.needs, budget)
    }
}
