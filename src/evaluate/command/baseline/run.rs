//! Runs a check on the base, or takes that result from the cache.

use std::path::{Path, PathBuf};

use super::{Baseline, OutputHasher};
use crate::change::{Change, Oid, Target};
use crate::checks::Check;
use crate::domain::{FileStatus, Result, Scope};
use crate::evaluate::Task;
use crate::evaluate::command::Runner;
use crate::evaluate::command::checkout::Checkout;
use crate::evaluate::command::copy::{self, Purpose, TreeCopy};
use crate::evaluate::command::execution::{self, Execution, Executor, Job};
use crate::sealed::SealedCache;
use crate::tool_output::CustomFormat;

/// The cache's folder, which names the version of the format. An entry of another version is a miss.
const CACHE_FOLDER: &str = "baselines-v3";

/// What came of trying a check on the base.
pub enum BaseRun {
    Done(Baseline),
    /// It could not be run there to its end, for this reason.
    Failed(String),
}

/// Where the checkout merges the head into a base that has moved on, the change that this merge makes.
/// Commands see the merge, so what is old is what that base has, and not what the merge base had.
pub fn as_merged<'a>(change: &Change<'a>) -> Option<Change<'a>> {
    let Target::Commit(head) = change.target else { return None };
    let merge = change.repo.head().filter(|checked_out| *checked_out != head)?;
    let [base, merged] = change.repo.parents(merge).ok()?.try_into().ok()?;
    if merged != head || Some(base) == change.base {
        return None;
    }
    Change::between(change.repo, Some(base), Target::Commit(merge)).ok()
}

impl Runner<'_> {
    /// The check's result on the base. `on_head` is what `head` has produced, and `ignored` is what git ignores there.
    pub(in crate::evaluate::command) fn baseline(
        &self,
        task: &Task<'_>,
        head: &Executor<'_>,
        on_head: &Execution,
        ignored: &[PathBuf],
        warnings: &mut Vec<String>,
    ) -> Result<BaseRun> {
        let check = task.check;
        let merged = as_merged(self.change);
        let (Some(base), Some(commands)) = (merged.as_ref().unwrap_or(self.change).base, check.commands()) else {
            return Ok(BaseRun::Done(Baseline::default()));
        };
        let root = check.path_scope.root_at_base();
        let jobs = execution::jobs(&commands.scripts, root, &self.names_on_base(task, merged.as_ref()));
        let purpose =
            if on_head.failures.iter().any(|failure| failure.has_tests) { Purpose::Tests } else { Purpose::Lint };

        let commit = base.to_string();
        let inputs = cache_inputs(check, &commands.formats, &jobs, purpose);
        let key = [env!("CARGO_PKG_VERSION"), &commit, root, &inputs];
        let cache = self.baseline_cache();
        if let Some(cached) = cache.as_ref().and_then(|cache| serde_json::from_str(&cache.get(&key)?).ok()) {
            return Ok(BaseRun::Done(cached));
        }

        let own_copy;
        let copy = if purpose == Purpose::Tests || !on_head.reports.is_empty() {
            own_copy = TreeCopy::of(self.change.repo, base)?;
            &own_copy
        } else {
            self.shared_base_copy(base)?
        };
        let holds_a_report = |path: &&PathBuf| {
            on_head.reports.iter().any(|report| Path::new(&check.path_scope.root).join(report).starts_with(path))
        };
        copy.add_ignored(self.change.repo, ignored.iter().filter(|path| !holds_a_report(path)), purpose);
        let checkout = Checkout::of_base(&copy.repo, self.limits.source_file);
        if !checkout.root.join(checkout.folder_of(check)).is_dir() {
            return Ok(BaseRun::Done(Baseline::default()));
        }
        let baseline = match self.run_on_base(task, head, &checkout, &jobs, purpose) {
            Ok(baseline) => baseline,
            Err(reason) => return Ok(BaseRun::Failed(reason)),
        };

        if check.settings.scope == Some(Scope::New) && baseline.failures.iter().any(|failure| !failure.has_list) {
            warnings.push(format!(
                "{}: on the merge base it fails without naming a place, so all that it reports counts as new",
                check.id
            ));
        }
        if let Some(cache) = cache
            && !baseline.has_incomplete_failure
            && let Err(error) =
                serde_json::to_string(&baseline).map_err(Into::into).and_then(|json| cache.put(&key, &json))
        {
            tracing::debug!("a baseline could not be cached: {error}");
        }
        Ok(BaseRun::Done(baseline))
    }

    /// The base's names of the task's files, but for the new ones. A base that has moved on may have renamed some.
    fn names_on_base(&self, task: &Task<'_>, merged: Option<&Change<'_>>) -> Vec<PathBuf> {
        let since_merge_base = merged
            .and_then(|merged| Change::between(self.change.repo, self.change.base, Target::Commit(merged.base?)).ok());
        let renames = since_merge_base.map(|change| change.renames()).unwrap_or_default();
        let files =
            task.files.iter().filter(|file| file.status() != FileStatus::Added && task.check.covers(&file.path));
        let old_names = files.map(|file| file.old_path.as_ref().unwrap_or(&file.path));
        old_names.map(|name| renames.get(name).unwrap_or(name).into()).collect()
    }

    /// The cache of baselines, if there is a folder for it.
    fn baseline_cache(&self) -> Option<SealedCache> {
        let shell = self.context.shell;
        let folder = shell.cache_folder.as_ref()?.join(CACHE_FOLDER);
        Some(SealedCache::new(folder, "tiercel baseline cache", &shell.cache_secret))
    }

    /// The copy that checks share if they run no tests and write no reports.
    fn shared_base_copy(&self, base: Oid) -> Result<&TreeCopy> {
        self.base_copy.get_or_init(|| TreeCopy::of(self.change.repo, base)).as_ref().map_err(Clone::clone)
    }

    /// Runs the jobs in the base's `checkout`. The error says why that gave no baseline.
    fn run_on_base(
        &self,
        task: &Task<'_>,
        head: &Executor<'_>,
        checkout: &Checkout<'_>,
        jobs: &[Job<'_>],
        purpose: Purpose,
    ) -> Result<Baseline, String> {
        let title = format!("{} on the merge base", task.check.id);
        tracing::info!("running {title}");
        let variables = copy::variables(head.variables, self.change.repo.root(), checkout, purpose);
        let execution = self.executor(task, checkout, &variables, title).run(jobs);
        if let Some(fault) = execution.fault {
            return Err(fault);
        }
        if execution.failures.iter().any(|failure| failure.output.is_truncated) {
            return Err("its output is too large; raise `tiercel.limits.command-output`.".into());
        }
        let hasher = OutputHasher { checkout, head: head.checkout, renames: Vec::new() };
        let mut baseline = Baseline::of(&execution.failures, &hasher);
        baseline.ran_every_script = jobs.iter().all(|job| !job.batches.is_empty());
        Ok(baseline)
    }
}

/// All that a baseline depends on besides the commit and the folder, as a part of its key in the cache.
fn cache_inputs(check: &Check, formats: &[CustomFormat], jobs: &[Job<'_>], purpose: Purpose) -> String {
    let runs: Vec<_> = jobs.iter().map(|job| (&job.script.text, job.script.shell, &job.batches)).collect();
    let formats: Vec<_> = formats.iter().map(|format| format.as_str()).collect();
    let has_tests = purpose == Purpose::Tests;
    format!("{runs:?} {formats:?} {:?} {has_tests}", check.settings.reports.written())
}
