//! Runs a finding's reproduction script on the head and on the base.
//!
//! `runner` makes one run, `mishap` finds what broke in it, `blame` says whose fault that is, and `experiment` draws
//! the conclusion. `briefing` tells a model beforehand what will run.

mod blame;
mod briefing;
mod experiment;
mod manifests;
mod mishap;
mod run;
mod runner;
mod silenced;

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock};

use super::Context;
use crate::domain::{AdversarialDetail, Finding};
use crate::process::lock;
use crate::text;
use experiment::{Conclusion, Experiment};
use run::Run;
use runner::Runner;

/// The most scripts that are run in one round, revisions included.
const MAX_SCRIPTS: usize = 60;

/// Runs the reproduction scripts of one round. Threads can share it.
pub(super) struct Prover<'a> {
    context: &'a Context<'a>,
    /// Made when it is first needed. An error says why no script can run.
    runner: OnceLock<Result<Runner<'a>, String>>,
    briefing: OnceLock<Option<String>>,
    /// What each script has shown. A thread that brings a script which is running waits for that run.
    experiments: Mutex<HashMap<String, Arc<OnceLock<Experiment>>>>,
}

/// What running a finding's script has shown.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Proof {
    /// The script fails on the head and passes on the base.
    Proven,
    /// The script passes on the head.
    Refuted,
    /// There is no script, it could not run, it broke, or it fails on both sides.
    Inconclusive,
}

/// The result of trying a script out.
pub(super) struct Trial {
    pub proof: Proof,
    /// For a model: how the script ended on each side, and what follows. Its output is masked and fenced.
    pub report: String,
}

impl<'a> Prover<'a> {
    pub fn new(context: &'a Context<'a>) -> Self {
        Self { context, runner: OnceLock::new(), briefing: OnceLock::new(), experiments: Mutex::default() }
    }

    /// A section for a prompt that says what works in the sandbox. `None` if no script will run.
    pub fn briefing(&self) -> Option<String> {
        self.briefing.get_or_init(|| Some(briefing::write(self.context, self.runner().ok()?))).clone()
    }

    /// Runs a script without changing any finding.
    pub fn trial(&self, script: &str) -> Trial {
        let Experiment { runs, conclusion } = self.experiment(script);
        let (proof, meaning) = match conclusion {
            Conclusion::Proven(_) => (Proof::Proven, "It fails on the head alone, which proves the finding.".into()),
            Conclusion::Refuted => {
                (Proof::Refuted, "It passes on the head: either the finding is wrong, or the script misses it.".into())
            }
            Conclusion::PassedBroken(reason, _) | Conclusion::Inconclusive(reason) => {
                (Proof::Inconclusive, format!("That proves nothing, because:\n{}", text::fenced("data", &reason)))
            }
        };
        let paragraphs: Vec<_> = runs.iter().map(Run::report).chain([meaning]).collect();
        Trial { proof, report: paragraphs.join("\n\n") }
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
        let was_there_when_proven = |line: &String| evidence.as_ref().is_some_and(|shown| shown.contains(line));
        let conclusion = match self.experiment(&script).conclusion {
            // Errors that did not keep the script from failing then have not broken it now.
            Conclusion::PassedBroken(_, lines) if assessment.proven && lines.iter().all(was_there_when_proven) => {
                Conclusion::Refuted
            }
            conclusion => conclusion,
        };
        match conclusion {
            Conclusion::Proven(output) => {
                assessment.proven = true;
                *evidence = Some(output);
                Proof::Proven
            }
            Conclusion::Refuted => {
                if std::mem::take(&mut assessment.proven) {
                    *evidence = None;
                }
                assessment.doubt = Some("its reproduction script passes on the head".into());
                Proof::Refuted
            }
            Conclusion::PassedBroken(reason, _) | Conclusion::Inconclusive(reason) => {
                assessment.unproven = Some(reason);
                Proof::Inconclusive
            }
        }
    }

    /// What a script shows. It is run only the first time that it is asked about.
    fn experiment(&self, script: &str) -> Experiment {
        let runner = match self.runner() {
            Ok(runner) => runner,
            Err(reason) => return Experiment::not_run(reason),
        };
        let script = script.trim();
        let slot = {
            let mut experiments = lock(&self.experiments);
            if experiments.len() >= MAX_SCRIPTS && !experiments.contains_key(script) {
                return Experiment::not_run(format!("only {MAX_SCRIPTS} are run in a round"));
            }
            Arc::clone(experiments.entry(script.to_owned()).or_default())
        };
        slot.get_or_init(|| Experiment::of(script, runner, self.context.redactor)).clone()
    }

    /// What runs the scripts, or why none may run.
    fn runner(&self) -> Result<&Runner<'a>, String> {
        self.runner.get_or_init(|| Runner::new(self.context)).as_ref().map_err(Clone::clone)
    }
}
