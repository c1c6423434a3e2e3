//! Runs a script on both sides, and works out what that shows.

use super::mishap::{Kind, Mishap};
use super::run::{Run, name_of};
use super::runner::Runner;
use super::silenced;
use crate::change::Side;
use crate::process;
use crate::redact::Redactor;

const SIGKILL: i32 = 9;
const SIGTERM: i32 = 15;
/// The signals by which a program is ended from outside. A crash is its own doing.
const KILLING_SIGNALS: [i32; 2] = [SIGKILL, SIGTERM];
/// What a shell adds to a signal's number to make an exit code.
const SIGNAL_OFFSET: i32 = 128;
/// The exit code of `timeout` when the time is up.
const TIMED_OUT: i32 = 124;
/// The exit codes for a program that could not be started, or was not found.
const NOT_STARTED: [i32; 2] = [126, 127];

/// One script's runs, and what they show.
#[derive(Clone)]
pub(super) struct Experiment {
    pub runs: Vec<Run>,
    pub conclusion: Conclusion,
}

/// What a script has shown.
#[derive(Clone)]
pub(super) enum Conclusion {
    /// It fails on the head alone, with this evidence.
    Proven(String),
    /// It passes on the head.
    Refuted,
    /// It exits with 0 on the head, but something broke on the way: the reason, and the masked lines that tell of it.
    PassedBroken(String, Vec<String>),
    /// With the reason.
    Inconclusive(String),
}

impl Experiment {
    /// Runs `script` on the head, and on the base if it fails there.
    pub fn of(script: &str, runner: &Runner<'_>, redactor: &Redactor) -> Self {
        let mut runs = Vec::new();
        let conclusion = conclude(script, runner, redactor, &mut runs).unwrap_or_else(Conclusion::Inconclusive);
        Self { runs, conclusion }
    }

    /// The experiment for a script that is not run.
    pub fn not_run(reason: String) -> Self {
        Self { runs: Vec::new(), conclusion: Conclusion::Inconclusive(reason) }
    }
}

/// Runs a script on the sides that it takes, and adds those runs to `runs`. An error says why they show nothing.
fn conclude(script: &str, runner: &Runner<'_>, redactor: &Redactor, runs: &mut Vec<Run>) -> Result<Conclusion, String> {
    let explain = |side, mishap: &Mishap| {
        format!(
            "it broke on the {}, where {}: {}",
            name_of(side),
            mishap.kind.describe(),
            redactor.clip(&mishap.line, 200)
        )
    };
    let mut head = runner.run(script, Side::Head)?;
    runs.push(head.clone());
    let has_hung = silenced::expects_a_hang(script) && head.status.and_then(process::fatal_signal) == Some(SIGTERM);
    if has_hung {
        head.mishaps.retain(|mishap| mishap.kind != Kind::Killed);
    } else if has_passed(&head)? {
        let lines = head.mishaps.iter().map(|mishap| redactor.mask(&mishap.line).into_owned()).collect();
        let broken = head.mishaps.first().map(|mishap| Conclusion::PassedBroken(explain(Side::Head, mishap), lines));
        return Ok(broken.unwrap_or(Conclusion::Refuted));
    }
    let base = runner.run(script, Side::Base)?;
    runs.push(base.clone());
    if !has_passed(&base)? {
        return Err("it fails on the base as well".into());
    }

    let blame = runner.blame();
    let on_head = only_in(&head, &base);
    // Errors in code follow from one another, so the first one decides. What the machine does to a script always
    // counts.
    let deciding = on_head.iter().enumerate().filter(|(index, it)| *index == 0 || is_from_outside(it));
    if let Some((_, own)) = deciding.into_iter().find(|(_, mishap)| !blame.is_fault_of_change(mishap)) {
        return Err(explain(Side::Head, own));
    }
    if on_head.is_empty() && head.status.and_then(|it| it.code()).is_some_and(|code| NOT_STARTED.contains(&code)) {
        return Err("it broke on the head, where a program could not be started".into());
    }
    if let Some(own) = only_in(&base, &head).into_iter().find(|mishap| !blame.is_for_lack_of_change(mishap)) {
        return Err(explain(Side::Base, own));
    }
    Ok(Conclusion::Proven(head.evidence()))
}

/// Whether a script exited with 0. An error says that it did not end by itself.
fn has_passed(run: &Run) -> Result<bool, String> {
    let side = name_of(run.side);
    let Some(status) = run.status else {
        return Err(format!("it timed out on the {side}; raise `tiercel.adversarial.proof-timeout`"));
    };
    let signal = process::fatal_signal(status).or(status.code().map(|code| code - SIGNAL_OFFSET));
    if status.code() == Some(TIMED_OUT) || signal.is_some_and(|signal| KILLING_SIGNALS.contains(&signal)) {
        return Err(format!("it was killed on the {side}"));
    }
    Ok(status.success())
}

/// The mishaps of `run` that can explain how it differs from the `other`. What both print is noise, unless it means
/// that a part of the script ran on neither side.
fn only_in<'a>(run: &'a Run, other: &Run) -> Vec<&'a Mishap> {
    let is_noise = |mishap: &Mishap| {
        !matches!(mishap.kind, Kind::MissingProgram | Kind::NoTests)
            && other.mishaps.iter().any(|it| it.line == mishap.line)
    };
    run.mishaps.iter().filter(|mishap| !is_noise(mishap)).collect()
}

/// Whether a mishap comes from the machine, not from code.
fn is_from_outside(mishap: &Mishap) -> bool {
    matches!(mishap.kind, Kind::Denied | Kind::Killed | Kind::MissingProgram)
}
