//! Runs a check's scripts, and gives each failure the output of the command that failed.

use std::ffi::OsString;
use std::ops::Range;
use std::time::Instant;

use super::checkout::Checkout;
use super::failure::{Culprit, Failure, Unrun};
use super::log;
use super::output::Output;
use super::reports::Reports;
use crate::checks::{Check, Script};
use crate::domain::Limits;
use crate::evaluate::{Observer, Redactor};
use crate::process::{self, Code, Ending, Interpreter, Offsets, Program, Recording, Signal, Variables};
use crate::shell::{self, Event, Instrumented, Meant, Progress, Step, StepKind};
use crate::text::{self, constant};
use crate::tool_output::wording;

const FLOODED: &str =
    "The command was stopped, since it prints without end; quiet it, or raise `tiercel.limits.command-output`.";
/// The status of a program whose reader has gone, as after `| head`.
const BROKEN_PIPE: i32 = 141;

/// A script, and the arguments of each of its runs.
pub(super) type Job<'a> = (&'a Script, Vec<Vec<OsString>>);

/// What scripts are run with.
pub(super) struct Setting<'a> {
    pub check: &'a Check,
    pub checkout: &'a Checkout<'a>,
    pub variables: &'a Variables,
    pub limits: &'a Limits,
    pub redactor: &'a Redactor,
    pub observer: &'a dyn Observer,
    /// What the log calls the run.
    pub title: String,
}

#[derive(Default)]
pub(super) struct Execution {
    pub failures: Vec<Failure>,
    /// Why a command could not be run to its end.
    pub fault: Option<String>,
    pub warnings: Vec<String>,
    /// The report files that it wrote, from the check's folder.
    pub reports: Vec<String>,
}

impl Setting<'_> {
    pub fn run(&self, jobs: &[Job<'_>]) -> Execution {
        let folder = self.checkout.root.join(&self.check.territory.root);
        let mut reports =
            Reports::before_the_run(&self.check.settings.reports, folder.clone(), self.limits.source_file);
        let (mut execution, started) = (Execution::default(), Instant::now());
        let marker = format!("{:016x}", std::hash::BuildHasher::hash_one(&std::hash::RandomState::new(), 0));
        'all: for (index, (script, batches)) in jobs.iter().enumerate() {
            let instrumented = shell::instrument(&script.text, &marker);
            for arguments in batches {
                let mut run = Run::new(self, (index, script), &instrumented, &mut reports, &mut execution);
                let mut record = |shell| {
                    let program = Program {
                        code: Code::Script { shell, text: &instrumented.text, stops_at_failure: true },
                        arguments: arguments.clone(),
                        folder: &folder,
                        variables: self.variables,
                        input: instrumented.asks.then(String::new),
                        timeout: self.check.settings.timeout.saturating_sub(started.elapsed()),
                        output_limit: self.limits.command_output,
                    };
                    program.record(&marker, |recording, signal| run.hear(recording, &signal))
                };
                let mut recorded = record(script.shell);
                let lacks_bash = script.shell == Interpreter::Bash
                    && recorded.as_ref().is_err_and(|error| error.kind() == std::io::ErrorKind::NotFound);
                if lacks_bash {
                    recorded = record(Interpreter::Sh);
                    run.warn(0, "`bash` is not installed, so this ran under `sh`", "install it");
                }
                let goes_on = match recorded {
                    Ok((recording, ending)) => run.finish(&recording, ending),
                    Err(error) => run.give_up(format!("`sh` could not be started: {error}.")),
                };
                if !goes_on {
                    break 'all;
                }
            }
        }
        execution.reports = reports.written;
        execution
    }
}

/// One run of one script, as its signals come in.
struct Run<'a, 'r> {
    setting: &'a Setting<'a>,
    /// The script, and its index among the check's.
    script: (usize, &'a Script),
    steps: &'a [Step],
    reports: &'a mut Reports<'r>,
    execution: &'a mut Execution,
    /// The step that started last, and the folder that it runs in.
    current: (usize, String),
    /// Where each step's output starts.
    starts: Vec<Offsets>,
    /// Where the output starts that no failure has taken.
    floor: Offsets,
    /// Earlier output and reports that no failure has taken.
    spare: (Vec<Range<Offsets>>, Vec<String>),
    /// Steps within the current one that have ended, and the statuses that the shell dropped.
    dropped: Vec<(usize, i32)>,
    /// A status before `&&` that may have been only an answer.
    unheeded: Option<i32>,
    /// Whether the current step's failure has been recorded, and the script told to stop.
    is_stopped: bool,
}

impl<'a, 'r> Run<'a, 'r> {
    fn new(
        setting: &'a Setting<'a>,
        script: (usize, &'a Script),
        instrumented: &'a Instrumented,
        reports: &'a mut Reports<'r>,
        execution: &'a mut Execution,
    ) -> Self {
        Self {
            setting,
            script,
            steps: &instrumented.steps,
            reports,
            execution,
            current: (0, setting.check.territory.root.clone()),
            starts: vec![[0; 2]],
            floor: [0; 2],
            spare: Default::default(),
            dropped: Vec::new(),
            unheeded: None,
            is_stopped: false,
        }
    }

    fn hear(&mut self, recording: &Recording, signal: &Signal) -> Option<&'static str> {
        let progress = Progress::parse(&signal.text).filter(|progress| progress.step < self.steps.len())?;
        match progress.event {
            Event::Ended => self.dropped.push((progress.step, progress.status)),
            Event::Starts => {
                self.leave_step(recording, signal.at);
                self.spare.1.extend(self.reports.fresh());
                let folder = self.setting.checkout.folder(progress.folder);
                self.current = (progress.step, folder.unwrap_or_else(|| self.setting.check.territory.root.clone()));
                if self.starts.last() != Some(&signal.at) {
                    self.starts.push(signal.at);
                }
                self.is_stopped = false;
            }
            Event::Failed => {
                return Some(if self.failed(recording, signal.at, progress.status) {
                    shell::GO_ON
                } else {
                    shell::STOP
                });
            }
        }
        None
    }

    /// Returns whether the script may go on.
    fn failed(&mut self, recording: &Recording, at: Offsets, status: i32) -> bool {
        let step = &self.steps[self.current.0];
        if step.kind == StepKind::BeforeAnd && status < 126 && !self.complains(recording, at) {
            self.unheeded = Some(status);
            return false;
        }
        let failure = self.take_failure(recording, at, self.current.0, status);
        let goes_on = failure.is_plain_list() && !matches!(status, 126 | 127);
        self.is_stopped = !goes_on;
        self.record(failure, step.next.clone().filter(|_| !goes_on).map(Unrun::Command));
        goes_on
    }

    /// Deals with the statuses that the shell has passed over in the current step.
    fn leave_step(&mut self, recording: &Recording, at: Offsets) {
        let current = &self.steps[self.current.0];
        if let Some(status) = self.unheeded.take() {
            let message = format!(
                "{} exited with status {status}, and before `&&` that does not fail the check",
                self.quote(current)
            );
            self.warn(current.line, &message, "put each command on a line of its own, or write `if`");
        }
        let mut is_taken = false;
        for (index, status) in std::mem::take(&mut self.dropped) {
            let step = &self.steps[index];
            let (counts, status, help) = match step.kind {
                StepKind::Negated { searches } if status == 0 => (searches, 1, "add `|| exit 1`"),
                StepKind::Negated { searches } if matches!(status, 126 | 127) || (searches && status > 1) => {
                    (true, status, "")
                }
                StepKind::Dropped { searches, .. }
                    if matches!(status, 0 | BROKEN_PIPE) || (searches && status == 1) =>
                {
                    continue;
                }
                StepKind::Dropped { meant: Meant::Not, .. } if status < 126 => continue,
                StepKind::Dropped { meant, .. } => {
                    let is_in_doubt =
                        meant == Meant::Unclear || (meant == Meant::IfItComplains && !self.complains(recording, at));
                    (
                        !is_in_doubt || matches!(status, 126 | 127),
                        status,
                        "run it on a line of its own, or add `|| true` to it",
                    )
                }
                _ => continue,
            };
            if !counts {
                let message =
                    format!("{} exited with status {status}, and the shell does not notice", self.quote(step));
                self.warn(step.line, &message, help);
            } else if !is_taken || status >= 126 {
                is_taken = true;
                let failure = self.take_failure(recording, at, index, status);
                self.record(failure, current.hides_commands.then_some(Unrun::ItsOwnRest));
            }
        }
    }

    /// Returns whether the check's other scripts and batches should still run.
    fn finish(mut self, recording: &Recording, ending: Ending) -> bool {
        let Setting { check, observer, redactor, title, .. } = self.setting;
        let end = recording.end();
        if end != [0; 2] && !check.settings.redact {
            let title =
                format!("{title}: {}", redactor.clip(self.script.1.text.lines().next().unwrap_or_default(), 100));
            observer.command_output(&redactor.mask(&title), &mut log::pieces(recording, &self.starts, redactor));
        }
        match ending {
            Ending::Flooded => return self.give_up(FLOODED.into()),
            Ending::TimedOut => {
                let limit = jiff::SignedDuration::try_from(check.settings.timeout).unwrap_or_default();
                return self
                    .give_up(format!("The command timed out after {limit:#}; raise `timeout:` under its heading."));
            }
            Ending::Exited(status) => match status.code() {
                None => {
                    _ = self.give_up(format!(
                        "The command was ended by signal {}.",
                        process::fatal_signal(status).unwrap_or(0)
                    ))
                }
                Some(_) if self.is_stopped => {}
                Some(0) => self.leave_step(recording, end),
                Some(status) => {
                    let (step, failure) =
                        (&self.steps[self.current.0], self.take_failure(recording, end, self.current.0, status));
                    let own_rest = step.hides_commands.then_some(Unrun::ItsOwnRest);
                    self.record(failure, step.next.clone().map(Unrun::Command).or(own_rest));
                }
            },
        }
        self.warn_of_missing_programs(recording);
        self.read_spare_reports();
        true
    }

    /// A report may list errors although its command has passed.
    fn read_spare_reports(&mut self) {
        let names = [std::mem::take(&mut self.spare.1), self.reports.fresh()].concat();
        if !names.is_empty() {
            self.current.1.clone_from(&self.setting.check.territory.root);
            let failure = self.analyse(0, 0, Output::default(), &names);
            self.execution.failures.extend((!failure.found.is_empty()).then_some(failure));
        }
    }

    /// In a condition, a missing program only counts as "false".
    fn warn_of_missing_programs(&mut self, recording: &Recording) {
        constant!(MISSING, r"^(?:ba)?sh: (?:line )?([0-9]+): (\S+): (?:command )?not found$");
        if self.execution.fault.is_none() && self.steps.len() > 1 {
            let errors = Output::of(recording, &[[0; 2]..[0, recording.end()[1]]], self.setting.limits.command_output);
            for found in errors.lines.iter().filter_map(|line| MISSING.captures(line)).take(3) {
                let line = found[1].parse().map_or(0, |line: usize| line.saturating_sub(1));
                let message = format!("{} is missing, and the script went on without it", text::code(&found[2]));
                self.warn(line, &message, process::install_hint(self.setting.variables));
            }
        }
    }

    /// Where the current step's output starts.
    fn own_start(&self) -> Offsets {
        self.starts.last().map_or(self.floor, |start| [0, 1].map(|stream| start[stream].max(self.floor[stream])))
    }

    fn complains(&self, recording: &Recording, at: Offsets) -> bool {
        let output = Output::of(recording, &[self.own_start()..at], self.setting.limits.command_output);
        let reading =
            crate::tool_output::read(&output.lines.iter().map(String::as_str).collect::<Vec<_>>(), self.formats());
        !reading.diagnostics.is_empty()
            || output.lines.iter().any(|line| wording::may_report_failure(line) || wording::stop_in(line).is_some())
    }

    fn take_failure(&mut self, recording: &Recording, at: Offsets, step: usize, status: i32) -> Failure {
        // An earlier stage that was killed, or is missing, is the graver news.
        let mut dropped = std::mem::take(&mut self.dropped).into_iter().map(|(_, status)| status);
        let status = dropped.find(|status| *status >= 126 && *status != BROKEN_PIPE).unwrap_or(status);
        let (own, names, limit) = (self.own_start()..at, self.reports.fresh(), self.setting.limits.command_output);
        self.spare.0.push(std::mem::replace(&mut self.floor, at)..own.start);
        self.spare.1.retain(|spare| !names.contains(spare));
        self.unheeded = None;

        let failure = self.analyse(step, status, Output::of(recording, std::slice::from_ref(&own), limit), &names);
        let has_spare = self.spare.0.iter().any(|part| part.start != part.end) || !self.spare.1.is_empty();
        if !failure.found.is_empty() || !self.steps[step].relays || !has_spare {
            return failure;
        }
        let (parts, spare_names) = std::mem::take(&mut self.spare);
        let output = Output::of(recording, &[parts, vec![own]].concat(), limit);
        let mut relayed = self.analyse(step, status, output, &[spare_names, names].concat());
        relayed.is_relayed = true;
        relayed
    }

    fn analyse(&self, step: usize, status: i32, output: Output, reports: &[String]) -> Failure {
        // `exit 1` says less about what failed than the script does.
        let named =
            if shell::commands_in(&self.steps[step].text).is_empty() && self.steps[step].relays { 0 } else { step };
        let culprit = Culprit {
            command: self.steps[named].text.clone(),
            key: format!("{}.{step}", self.script.0),
            status,
            folder: self.current.1.clone(),
        };
        let mut reports = reports.to_vec();
        reports.sort_unstable();
        reports.dedup();
        let reports = reports.iter().filter_map(|name| self.reports.read(name)).collect();
        Failure::new(culprit, output, reports, self.formats(), self.setting.checkout)
    }

    fn formats(&self) -> &'a [crate::tool_output::Custom] {
        self.setting.check.commands().map_or(&[], |commands| &commands.formats)
    }

    fn record(&mut self, mut failure: Failure, unrun: Option<Unrun>) {
        failure.unrun = unrun;
        let Setting { check, redactor, variables, .. } = self.setting;
        let last_words = || {
            let line =
                failure.output.lines.iter().rfind(|line| !line.trim().is_empty()).filter(|_| !check.settings.redact);
            line.map(|line| format!(" ({})", text::clip(failure.output.mask(line, redactor).trim(), 200)))
                .unwrap_or_default()
        };
        match failure.culprit.status {
            127 => {
                _ = self.give_up(format!("A program is missing{}; {}.", last_words(), process::install_hint(variables)))
            }
            126 => _ = self.give_up(format!("A program could not be run{}; make it executable.", last_words())),
            _ => self.execution.failures.push(failure),
        }
    }

    /// Returns false, for "do not go on".
    fn give_up(&mut self, fault: String) -> bool {
        self.execution.fault.get_or_insert(fault);
        false
    }

    fn quote(&self, step: &Step) -> String {
        text::code(&self.setting.redactor.clip(&step.text, 80))
    }

    /// `line` is the script's own.
    fn warn(&mut self, line: usize, message: &str, help: &str) {
        let warning = self.setting.check.file.problem(self.script.1.line(line), "", message, help).to_string();
        if !self.execution.warnings.contains(&warning) {
            self.execution.warnings.push(warning);
        }
    }
}
