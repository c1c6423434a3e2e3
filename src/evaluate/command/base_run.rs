//! Runs a check on the merge base, or takes that result from the cache.

use std::path::{Path, PathBuf};

use super::base_copy::{self, BaseCopy};
use super::baseline::{Baseline, Hasher};
use super::checkout::Checkout;
use super::execution::{Execution, Setting};
use super::{Runner, jobs};
use crate::domain::{FileStatus, Result, Scope, hash_parts};
use crate::evaluate::Task;

/// The version of the format. An entry of another version is a miss.
const CACHE_FOLDER: &str = "baselines-v2";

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
        let (repo, check, root) = (self.change.repo, task.check, &task.check.territory.root);
        let (Some(base), Some(commands)) = (self.change.base, check.commands()) else {
            return Ok(Ok(Baseline::default()));
        };
        let old_files = task.files.iter().filter(|file| file.status() != FileStatus::Added);
        let old_names: Vec<PathBuf> =
            old_files.map(|file| file.old_path.as_ref().unwrap_or(&file.path).into()).collect();
        let jobs = jobs(&commands.scripts, root, &old_names);
        let has_tests = on_head.failures.iter().any(|failure| failure.has_tests);

        let runs: Vec<_> = jobs.iter().map(|(script, batches)| (&script.text, script.shell, batches)).collect();
        let formats: Vec<_> = commands.formats.iter().map(|format| format.as_str()).collect();
        let inputs = format!("{runs:?} {formats:?} {:?} {has_tests}", check.settings.reports.written());
        let key = hash_parts(blake3::Hasher::new(), &[env!("CARGO_PKG_VERSION"), &base.to_string(), root, &inputs]);
        let cached = self.means.shell.cache_folder.as_ref().map(|folder| folder.join(CACHE_FOLDER).join(key));
        if let Some(known) = cached.as_ref().and_then(|file| serde_json::from_slice(&std::fs::read(file).ok()?).ok()) {
            return Ok(Ok(known));
        }

        let own_copy = (has_tests || !on_head.reports.is_empty()).then(|| BaseCopy::of(repo, base)).transpose()?;
        let copy = match &own_copy {
            Some(copy) => copy,
            None => self.base_copy.get_or_init(|| BaseCopy::of(repo, base)).as_ref().map_err(Clone::clone)?,
        };
        let holds_a_report =
            |path: &&PathBuf| on_head.reports.iter().any(|report| Path::new(root).join(report).starts_with(path));
        copy.borrow(repo, ignored.iter().filter(|path| !holds_a_report(path)), has_tests);
        let checkout = Checkout::new(&copy.repo, Vec::new(), self.limits.source_file);
        if !checkout.root.join(root).is_dir() {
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
        if let Some((file, folder)) =
            cached.as_ref().filter(|_| !baseline.is_doubtful).and_then(|file| Some((file, file.parent()?)))
        {
            let written = std::fs::create_dir_all(folder)
                .and_then(|()| crate::files::replace(file, &serde_json::to_vec(&baseline)?));
            written.unwrap_or_else(|error| tracing::debug!("a baseline could not be cached: {error}"));
        }
        Ok(Ok(baseline))
    }
}
