//! Runs a check on the base, or takes that result from the cache.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::base_copy::{self, BaseCopy};
use super::baseline::{Baseline, Hasher};
use super::checkout::Checkout;
use super::execution::{Execution, Setting};
use super::{Runner, jobs};
use crate::change::{Change, Target};
use crate::domain::{FileStatus, Result, Scope};
use crate::evaluate::Task;
use crate::sealed::SealedCache;

/// The version of the format. An entry of another version is a miss.
const CACHE_FOLDER: &str = "baselines-v3";

/// Where the checkout merges the head into a base that has moved on, the change that this merge makes.
/// Commands see the merge, so what is old is what that base has, and not what the merge base had.
pub(super) fn as_merged<'a>(change: &Change<'a>) -> Option<Change<'a>> {
    let (repo, Target::Commit(head)) = (change.repo, change.target) else { return None };
    let merge = repo.head().filter(|checked_out| *checked_out != head)?;
    let [base, merged] = repo.parents(merge).ok()?.try_into().ok()?;
    let has_moved_on = merged == head && Some(base) != change.base;
    has_moved_on.then(|| Change::between(repo, Some(base), Target::Commit(merge)).ok())?
}

impl Runner<'_> {
    /// The inner error says why it could not be run there.
    pub(super) fn baseline(
        &self,
        task: &Task<'_>,
        head: &Setting<'_>,
        on_head: &Execution,
        ignored: &[PathBuf],
        warnings: &mut Vec<String>,
    ) -> Result<Result<Baseline, String>> {
        let (repo, check, root) = (self.change.repo, task.check, task.check.territory.root_at_base());
        let merged = as_merged(self.change);
        let (Some(base), Some(commands)) = (merged.as_ref().unwrap_or(self.change).base, check.commands()) else {
            return Ok(Ok(Baseline::default()));
        };
        let old_files = task.files.iter().filter(|file| file.status() != FileStatus::Added);
        let old_files = old_files.filter(|file| check.covers(&file.path));
        let moved = merged
            .as_ref()
            .and_then(|merged| Change::between(repo, self.change.base, Target::Commit(merged.base?)).ok());
        let moved: HashMap<_, _> = moved.map(|by_base| by_base.renames()).unwrap_or_default();
        let old_names = old_files.map(|file| file.old_path.as_ref().unwrap_or(&file.path));
        let old_names: Vec<PathBuf> = old_names.map(|name| moved.get(name).unwrap_or(name).into()).collect();
        let jobs = jobs(&commands.scripts, root, &old_names);
        let has_tests = on_head.failures.iter().any(|failure| failure.has_tests);

        let runs: Vec<_> = jobs.iter().map(|(script, batches)| (&script.text, script.shell, batches)).collect();
        let formats: Vec<_> = commands.formats.iter().map(|format| format.as_str()).collect();
        let inputs = format!("{runs:?} {formats:?} {:?} {has_tests}", check.settings.reports.written());
        let (commit, shell) = (base.to_string(), self.means.shell);
        let key = [env!("CARGO_PKG_VERSION"), &commit, root, &inputs];
        let seal = |folder: &PathBuf| {
            SealedCache::new(folder.join(CACHE_FOLDER), "tiercel baseline cache", &shell.cache_secret)
        };
        let cache = shell.cache_folder.as_ref().map(seal);
        if let Some(known) = cache.as_ref().and_then(|cache| serde_json::from_str(&cache.get(&key)?).ok()) {
            return Ok(Ok(known));
        }

        let own_copy = (has_tests || !on_head.reports.is_empty()).then(|| BaseCopy::of(repo, base)).transpose()?;
        let copy = match &own_copy {
            Some(copy) => copy,
            None => self.base_copy.get_or_init(|| BaseCopy::of(repo, base)).as_ref().map_err(Clone::clone)?,
        };
        let holds_a_report = |path: &&PathBuf| {
            on_head.reports.iter().any(|report| Path::new(&check.territory.root).join(report).starts_with(path))
        };
        copy.borrow(repo, ignored.iter().filter(|path| !holds_a_report(path)), has_tests);
        let checkout = Checkout::of_base(&copy.repo, self.limits.source_file);
        if !checkout.root.join(checkout.folder_of(check)).is_dir() {
            return Ok(Ok(Baseline::default()));
        }
        tracing::info!("running {} on the merge base", check.id);
        let variables = base_copy::variables(head.variables, repo.root(), &checkout, has_tests);
        let execution = self.setting(task, &checkout, &variables, format!("{} on the merge base", check.id)).run(&jobs);
        if let Some(fault) = execution.fault {
            return Ok(Err(fault));
        }
        if execution.failures.iter().any(|failure| failure.output.is_abridged) {
            return Ok(Err("its output is too large; raise `tiercel.limits.command-output`.".into()));
        }

        let mut baseline = Baseline::of(
            &execution.failures,
            &Hasher { checkout: &checkout, head: head.checkout, renames: Vec::new() },
        );
        baseline.is_whole = jobs.iter().all(|(_, batches)| !batches.is_empty());
        if check.settings.scope == Some(Scope::New) && baseline.failures.iter().any(|failure| !failure.has_list) {
            warnings.push(format!(
                "{}: on the merge base it fails without naming a place, so all that it reports counts as new",
                check.id
            ));
        }
        if let Some(cache) = cache.filter(|_| !baseline.is_doubtful) {
            let written = serde_json::to_string(&baseline).map_err(Into::into).and_then(|json| cache.put(&key, &json));
            written.unwrap_or_else(|error| tracing::debug!("a baseline could not be cached: {error}"));
        }
        Ok(Ok(baseline))
    }
}
