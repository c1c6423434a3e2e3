//! Runs one script in the sandbox, on a fresh copy of the head or of the base.

use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::Duration;

use tempfile::TempDir;

use super::blame::Blame;
use super::manifests::{self, Manifest};
use super::mishap::{self, Kind, Mishap};
use super::run::{Run, name_of};
use super::silenced;
use crate::adversarial::Context;
use crate::change::{Side, TempCheckout};
use crate::domain::{Problem, Result};
use crate::process::{Finished, lock};
use crate::sandbox::{self, Sandbox, WORKTREE};
use crate::{files, text};

/// The lines at the end of a script's output that are shown.
const SHOWN_OUTPUT_LINES: usize = 20;
/// Why no script runs where nobody has asked for that.
const NOT_ALLOWED: &str = "it is run only with `--prove`, or the `prove` input";
/// How long it may take to find out what is installed.
const PROBE_TIMEOUT: Duration = Duration::from_secs(120);

/// The sandbox, and the two sides of the change to copy into it.
pub(super) struct Runner<'a> {
    context: &'a Context<'a>,
    sandbox: Sandbox,
    checkout: Mutex<TempCheckout>,
    pub manifests: Vec<Manifest>,
}

/// The folder that one script has run in. It is removed when this is dropped.
struct Scene {
    _folder: TempDir,
    /// Its real path, which is the one that programs print.
    path: PathBuf,
}

impl<'a> Runner<'a> {
    /// Makes the sandbox and the copy of the repository, or says why no script may run.
    pub fn new(context: &'a Context<'a>) -> Result<Self, String> {
        let Context { input, change, source_context, .. } = context;
        if !input.options.prove {
            return Err(NOT_ALLOWED.into());
        }
        if !source_context.may_run_code {
            return Err("a fork's code is not run in a job that can write".into());
        }
        let changed: Vec<_> = change.files.iter().flat_map(|file| file.names()).map(String::as_str).collect();
        let in_head = change.tree().files().map_err(|problem| problem.message)?.iter().map(|file| &file.path);
        let in_index = change.repo.tracked();
        let tracked: Vec<_> = in_head.chain(&in_index).map(String::as_str).chain(changed.iter().copied()).collect();
        let sandbox = Sandbox::new(source_context.variables, change.repo.root(), &tracked, &changed)
            .map_err(|why| format!("there is no sandbox here: {why}"))?;
        let checkout = TempCheckout::folder(None)
            .and_then(|folder| TempCheckout::of(change, folder, Path::to_path_buf))
            .map_err(|problem| problem.message)?;
        Ok(Self { context, sandbox, checkout: Mutex::new(checkout), manifests: manifests::around_change(context) })
    }

    /// What holds mishaps against the change.
    pub fn blame(&self) -> Blame<'_> {
        Blame { context: self.context, manifests: &self.manifests }
    }

    /// What one of Tiercel's own scripts prints on the head.
    pub fn probe(&self, script: &str) -> String {
        let finished = self.start(script, Side::Head, PROBE_TIMEOUT);
        finished.map(|(scene, finished)| scene.plain(&finished.stdout)).unwrap_or_default()
    }

    /// Runs a script on one side. An error says why it could not be started.
    pub fn run(&self, script: &str, side: Side) -> Result<Run, String> {
        tracing::info!("running a reproduction script on the {}", name_of(side));
        let (scene, Finished { status, stdout, stderr }) = self
            .start(script, side, self.context.policy.adversarial.proof_timeout)
            .map_err(|problem| format!("it could not be started: {}", problem.message))?;
        let output = scene.plain(&[stdout.trim_ascii_end(), &stderr].join(&b'\n'));

        let mut mishaps = mishap::find(&output);
        mishaps.extend(self.noted_mishaps(&scene));
        if status.is_some_and(|status| status.success()) {
            let missing =
                silenced::programs(script).into_iter().filter(|it| !self.sandbox.has_program(&scene.path, it));
            mishaps.extend(missing.map(|name| Mishap {
                kind: Kind::MissingProgram,
                line: format!("{name}: not found"),
                subject: Some(name),
                file: None,
            }));
            let idle = silenced::idle_check(script, &output);
            mishaps.extend(idle.map(|line| Mishap { kind: Kind::NoTests, line, subject: None, file: None }));
        } else if side == Side::Head && silenced::may_skip_the_base(script) {
            let is_own = |files: &[String]| files.iter().all(|file| self.blame().project_file(file).is_none());
            let crash = mishap::crash(&output, script).filter(|(_, files)| mishaps.is_empty() && is_own(files));
            mishaps.extend(crash.map(|(line, _)| Mishap { kind: Kind::Mistake, line, subject: None, file: None }));
        }
        let tail = text::last_lines(&self.context.redactor.mask(&output), SHOWN_OUTPUT_LINES);
        Ok(Run { side, status, tail, mishaps })
    }

    /// Copies a side, and runs a script there.
    fn start(&self, script: &str, side: Side, timeout: Duration) -> Result<(Scene, Finished)> {
        let broken = |error: std::io::Error| Problem::new(error.to_string(), "");
        let folder = files::temporary_folder()?;
        let path = files::real_path(folder.path()).map_err(broken)?;
        std::fs::create_dir(path.join(WORKTREE)).map_err(broken)?;
        lock(&self.checkout).export(side, &path.join(WORKTREE))?;
        let finished = self.sandbox.run(script, &path, timeout).map_err(broken)?;
        Ok((Scene { _folder: folder, path }, finished))
    }

    /// The mishaps that interpreters have noted. An error that the project's own code may have caught is its business.
    fn noted_mishaps(&self, scene: &Scene) -> Vec<Mishap> {
        let is_in_project = |file: &str| self.blame().project_file(scene.plain(file.as_bytes()).trim()).is_some();
        let mut errors = sandbox::noted_errors(&scene.path);
        errors.retain(|error| !error.seen_in.as_deref().is_some_and(is_in_project));
        errors.iter().flat_map(|error| mishap::find(&scene.plain(error.text.as_bytes()))).collect()
    }
}

impl Scene {
    /// Output without colours, and with paths as they are from the root of the copy.
    fn plain(&self, printed: &[u8]) -> String {
        let plain = anstream::adapter::strip_str(&String::from_utf8_lossy(printed)).to_string();
        // Java repeats the options that the sandbox gives it.
        let plain: String = plain.split_inclusive('\n').filter(|it| !it.starts_with("Picked up JAVA_TOOL")).collect();
        let (folder, worktree) = (self.path.display().to_string(), self.path.join(WORKTREE).display().to_string());
        plain.replace(&format!("{worktree}/./"), "").replace(&format!("{worktree}/"), "").replace(&folder, "..")
    }
}
