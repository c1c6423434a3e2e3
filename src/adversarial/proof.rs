//! Runs a finding's reproduction script on the head and on the base.

use std::cell::{Cell, OnceCell};

use super::Context;
use crate::change::TempCheckout;
use crate::domain::{AdversarialDetail, Finding, Problem, Result};
use crate::process::Finished;
use crate::sandbox::Sandbox;
use crate::{files, text};

const MOST_SCRIPTS: usize = 20;
const SHOWN_OUTPUT_LINES: usize = 20;
const NOT_ALLOWED: &str = "it is run only with `--prove`, or the `prove` input";

pub(super) struct Prover<'a, 'run> {
    context: &'a Context<'run>,
    /// Made for the first script. An error says why none can run.
    bench: OnceCell<Result<(Sandbox, TempCheckout), String>>,
    tried: Cell<usize>,
}

#[derive(PartialEq)]
pub(super) enum Proof {
    Proven,
    /// The script passes on the head.
    Refuted,
    Unsettled,
}

enum Ending {
    Passed,
    /// With its output.
    Failed(String),
}

impl<'a, 'run> Prover<'a, 'run> {
    pub fn new(context: &'a Context<'run>) -> Self {
        Self { context, bench: OnceCell::new(), tried: Cell::new(0) }
    }

    /// Notes the result on the finding. An earlier proof stands until its script is seen to pass.
    pub fn test(&self, finding: &mut Finding) -> Proof {
        let Some(AdversarialDetail { assessment, evidence, .. }) = finding.adversarial_mut() else {
            return Proof::Unsettled;
        };
        if assessment.doubt.is_some() {
            return Proof::Unsettled;
        }
        let Some(script) = assessment.repro.clone() else { return Proof::Unsettled };
        assessment.unproven = None;
        let on_both = || match self.run(&script, true)? {
            Ending::Passed => Ok(None),
            Ending::Failed(output) => match self.run(&script, false)? {
                Ending::Passed => Ok(Some(output)),
                Ending::Failed(_) => Err("it fails on the base as well".to_owned()),
            },
        };
        let result = match self.tried.replace(self.tried.get() + 1) {
            MOST_SCRIPTS.. if self.context.brief.options.prove => {
                Err(format!("only {MOST_SCRIPTS} are run in a round"))
            }
            _ => on_both(),
        };
        match result {
            Ok(Some(output)) => {
                assessment.proven = true;
                *evidence = Some(output);
                Proof::Proven
            }
            Ok(None) => {
                if std::mem::take(&mut assessment.proven) {
                    *evidence = None;
                }
                assessment.doubt = Some("its reproduction script passes on the head".into());
                Proof::Refuted
            }
            Err(reason) => {
                assessment.unproven = Some(reason);
                Proof::Unsettled
            }
        }
    }

    fn run(&self, script: &str, on_head: bool) -> Result<Ending, String> {
        let (sandbox, replica) = self.bench.get_or_init(|| self.set_up()).as_ref().map_err(Clone::clone)?;
        let side = if on_head { "head" } else { "base" };
        tracing::info!("running a reproduction script on the {side}");
        let timeout = self.context.policy.adversarial.proof_timeout;
        let attempt = || -> Result<Finished> {
            let folder = files::temporary_folder()?;
            let worktree = folder.path().join("worktree");
            let broken = |error: std::io::Error| Problem::new(error.to_string(), "");
            std::fs::create_dir(&worktree).map_err(broken)?;
            replica.export(on_head, &worktree)?;
            let mut finished = sandbox.run(script, folder.path(), &worktree, timeout).map_err(broken)?;
            let output = [finished.stdout.trim_ascii_end(), &finished.stderr].join(&b'\n');
            finished.stdout = String::from_utf8_lossy(&output).replace(&format!("{}/", worktree.display()), "").into();
            Ok(finished)
        };
        let finished = attempt().map_err(|problem| format!("it could not be started: {}", problem.message))?;
        let status = finished
            .status
            .ok_or_else(|| format!("it timed out on the {side}; raise `tiercel.adversarial.proof-timeout`"))?;
        if status.success() {
            return Ok(Ending::Passed);
        }
        let plain = anstream::adapter::strip_str(&String::from_utf8_lossy(&finished.stdout)).to_string();
        let tail = text::last_lines(&self.context.redactor.mask(&plain), SHOWN_OUTPUT_LINES);
        Ok(Ending::Failed(format!("{tail}\n({status})").trim_start().to_owned()))
    }

    fn set_up(&self) -> Result<(Sandbox, TempCheckout), String> {
        let Context { brief, change, source_context, .. } = self.context;
        if !brief.options.prove {
            return Err(NOT_ALLOWED.into());
        }
        if !source_context.may_run_code {
            return Err("a fork's code is not run in a job that can write".into());
        }
        let sandbox = Sandbox::new(source_context.variables, change.repo.root())
            .map_err(|why| format!("there is no sandbox here: {why}"))?;
        let replica = TempCheckout::folder(None)
            .and_then(|folder| TempCheckout::of(change, folder, std::path::Path::to_path_buf));
        Ok((sandbox, replica.map_err(|problem| problem.message)?))
    }
}
