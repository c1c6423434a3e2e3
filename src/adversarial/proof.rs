//! Runs a finding's reproduction script on the head and on the base.

use std::cell::{Cell, OnceCell};

use super::Context;
use crate::change::{Side, TempCheckout};
use crate::domain::{AdversarialDetail, Finding, Problem, Result};
use crate::process::Finished;
use crate::sandbox::Sandbox;
use crate::{files, text};

/// The most scripts that are run in one round.
const MAX_SCRIPTS: usize = 20;
/// The lines at the end of a failed script's output that are kept as evidence.
const SHOWN_OUTPUT_LINES: usize = 20;
/// Why no script runs where nobody has asked for that.
const NOT_ALLOWED: &str = "it is run only with `--prove`, or the `prove` input";

/// Runs the reproduction scripts of one round.
pub(super) struct Prover<'a> {
    context: &'a Context<'a>,
    /// Made for the first script. An error says why none can run.
    environment: OnceCell<Result<(Sandbox, TempCheckout), String>>,
    /// How many scripts have been tried.
    tried: Cell<usize>,
}

/// What running a finding's script has shown.
#[derive(PartialEq)]
pub(super) enum Proof {
    /// The script fails on the head and passes on the base.
    Proven,
    /// The script passes on the head.
    Refuted,
    /// There is no script, it could not run, or it fails on both sides.
    Inconclusive,
}

/// How one run of a script ended.
enum Ending {
    Passed,
    /// With its output.
    Failed(String),
}

impl<'a> Prover<'a> {
    pub fn new(context: &'a Context<'a>) -> Self {
        Self { context, environment: OnceCell::new(), tried: Cell::new(0) }
    }

    /// Runs a finding's script and notes the result on it. An earlier proof stands until its script is seen to pass.
    pub fn test(&self, finding: &mut Finding) -> Proof {
        let Some(AdversarialDetail { assessment, evidence, .. }) = finding.adversarial_mut() else {
            return Proof::Inconclusive;
        };
        if assessment.doubt.is_some() {
            return Proof::Inconclusive;
        }
        let Some(script) = assessment.repro.clone() else { return Proof::Inconclusive };
        assessment.unproven = None;
        match self.run_on_both_sides(&script) {
            Ok(Ending::Failed(output)) => {
                assessment.proven = true;
                *evidence = Some(output);
                Proof::Proven
            }
            Ok(Ending::Passed) => {
                if std::mem::take(&mut assessment.proven) {
                    *evidence = None;
                }
                assessment.doubt = Some("its reproduction script passes on the head".into());
                Proof::Refuted
            }
            Err(reason) => {
                assessment.unproven = Some(reason);
                Proof::Inconclusive
            }
        }
    }

    /// How a script ends on the head. An error says why that shows nothing, as when it fails on the base too.
    fn run_on_both_sides(&self, script: &str) -> Result<Ending, String> {
        let tried_before = self.tried.replace(self.tried.get() + 1);
        if tried_before >= MAX_SCRIPTS && self.context.input.options.prove {
            return Err(format!("only {MAX_SCRIPTS} are run in a round"));
        }
        let on_head = self.run(script, Side::Head)?;
        if matches!(on_head, Ending::Failed(_)) && matches!(self.run(script, Side::Base)?, Ending::Failed(_)) {
            return Err("it fails on the base as well".to_owned());
        }
        Ok(on_head)
    }

    /// Runs a script in the sandbox, on a fresh copy of one side.
    fn run(&self, script: &str, side: Side) -> Result<Ending, String> {
        let (sandbox, checkout) = self.environment.get_or_init(|| self.set_up()).as_ref().map_err(Clone::clone)?;
        let side_name = if side == Side::Head { "head" } else { "base" };
        tracing::info!("running a reproduction script on the {side_name}");
        let timeout = self.context.policy.adversarial.proof_timeout;
        let attempt = || -> Result<Finished> {
            let folder = files::temporary_folder()?;
            let worktree = folder.path().join("worktree");
            let broken = |error: std::io::Error| Problem::new(error.to_string(), "");
            std::fs::create_dir(&worktree).map_err(broken)?;
            checkout.export(side, &worktree)?;
            let mut finished = sandbox.run(script, folder.path(), &worktree, timeout).map_err(broken)?;
            let output = [finished.stdout.trim_ascii_end(), &finished.stderr].join(&b'\n');
            finished.stdout = String::from_utf8_lossy(&output).replace(&format!("{}/", worktree.display()), "").into();
            Ok(finished)
        };
        let finished = attempt().map_err(|problem| format!("it could not be started: {}", problem.message))?;
        let status = finished
            .status
            .ok_or_else(|| format!("it timed out on the {side_name}; raise `tiercel.adversarial.proof-timeout`"))?;
        if status.success() {
            return Ok(Ending::Passed);
        }
        let plain = anstream::adapter::strip_str(&String::from_utf8_lossy(&finished.stdout)).to_string();
        let tail = text::last_lines(&self.context.redactor.mask(&plain), SHOWN_OUTPUT_LINES);
        Ok(Ending::Failed(format!("{tail}\n({status})").trim_start().to_owned()))
    }

    /// Makes the sandbox and the copy of the repository, or says why no script may run.
    fn set_up(&self) -> Result<(Sandbox, TempCheckout), String> {
        let Context { input, change, source_context, .. } = self.context;
        if !input.options.prove {
            return Err(NOT_ALLOWED.into());
        }
        if !source_context.may_run_code {
            return Err("a fork's code is not run in a job that can write".into());
        }
        let sandbox = Sandbox::new(source_context.variables, change.repo.root())
            .map_err(|why| format!("there is no sandbox here: {why}"))?;
        let checkout = TempCheckout::folder(None)
            .and_then(|folder| TempCheckout::of(change, folder, std::path::Path::to_path_buf));
        Ok((sandbox, checkout.map_err(|problem| problem.message)?))
    }
}
