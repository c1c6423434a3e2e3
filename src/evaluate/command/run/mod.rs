//! One run of one script. As its signals come in, each failure gets the output of the command that failed.

mod noted;
mod unclaimed;
mod unheeded;

use std::cell::RefCell;
use std::ops::Range;

use super::execution::{Execution, Setting};
use super::failure::{Culprit, Failure, Unrun};
use super::log;
use super::output::{AddedMasks, Output};
use super::reports::Reports;
use crate::checks::Script;
use crate::process::{self, Ending, Offsets, Recording, Signal};
use crate::shell::{self, Event, Instrumented, Progress, Step, StepKind};
use crate::text::{self, static_regex};
use crate::tool_output::{Custom, wording};
use noted::Noted;
use unclaimed::{Share, Unclaimed};

const FLOODED: &str =
    "The command was stopped, since it prints without end; quiet it, or raise `tiercel.limits.command-output`.";
/// The status of a program whose reader has gone, as after `| head`.
const BROKEN_PIPE: i32 = 141;

pub(super) struct Run<'a, 'r> {
    setting: &'a Setting<'a>,
    /// The script, and its index among the check's.
    script: (usize, &'a Script),
    steps: &'a [Step],
    reports: &'a mut Reports<'r>,
    execution: &'a mut Execution,
    /// How many failures the execution had before this run.
    earlier_failures: usize,
    /// The steps that have started, the current one last.
    started: Vec<Start>,
    unclaimed: Unclaimed,
    added_masks: RefCell<AddedMasks>,
    /// Steps within the current one that have ended, and the statuses that the shell dropped.
    dropped: Vec<(usize, i32)>,
    /// A status before `&&` that may have been only an answer.
    unheeded: Option<i32>,
    /// The failure that the script is noting in a variable, and those that it has noted and not yet acted on.
    noting: Option<Noted>,
    noted: Vec<Noted>,
    /// Whether the current step's failure has been recorded, and the script told to stop.
    is_stopped: bool,
}

#[derive(Clone)]
struct Start {
    step: usize,
    /// The step outside any function that has led to it.
    caller: usize,
    at: Offsets,
    /// From the root.
    folder: String,
    stops_at_failure: bool,
    /// The status of the command before it.
    previous_status: i32,
}

impl<'a, 'r> Run<'a, 'r> {
    pub fn new(
        setting: &'a Setting<'a>,
        script: (usize, &'a Script),
        instrumented: &'a Instrumented,
        reports: &'a mut Reports<'r>,
        execution: &'a mut Execution,
    ) -> Self {
        let whole = Start {
            step: 0,
            caller: 0,
            at: [0; 2],
            folder: setting.checkout.folder_of(setting.check).clone(),
            stops_at_failure: true,
            previous_status: 0,
        };
        Self {
            setting,
            script,
            steps: &instrumented.steps,
            reports,
            earlier_failures: execution.failures.len(),
            execution,
            started: vec![whole],
            unclaimed: Unclaimed::default(),
            added_masks: RefCell::default(),
            dropped: Vec::new(),
            unheeded: None,
            noting: None,
            noted: Vec::new(),
            is_stopped: false,
        }
    }

    fn current(&self) -> &Start {
        &self.started[self.started.len() - 1]
    }

    fn step(&self) -> &'a Step {
        &self.steps[self.current().step]
    }

    pub fn hear(&mut self, recording: &Recording, signal: &Signal) -> Option<&'static str> {
        let progress = Progress::parse(&signal.text).filter(|progress| progress.step < self.steps.len())?;
        match progress.event {
            // Under `set +e`, a failure is meant to go unheeded.
            Event::Ended if !self.current().stops_at_failure => {}
            Event::Ended => self.dropped.push((progress.step, progress.status)),
            Event::Starts => {
                self.start(recording, &progress, signal.at);
                return self.setting.has_reports().then_some(shell::AS_IT_WOULD);
            }
            Event::Failed => {
                let goes_on = self.failed(recording, signal.at, progress.status);
                return Some(if goes_on { shell::GO_ON } else { shell::AS_IT_WOULD });
            }
        }
        None
    }

    fn start(&mut self, recording: &Recording, progress: &Progress<'_>, at: Offsets) {
        self.leave_step(recording, at);
        self.unclaimed.earlier.reports.extend(self.reports.fresh());
        let step = &self.steps[progress.step];
        self.watch_for_noting(progress, at);
        self.started.push(Start {
            step: progress.step,
            caller: if step.in_function { self.current().caller } else { progress.step },
            at,
            folder: self.setting.checkout.folder(progress.folder).unwrap_or_else(|| self.started[0].folder.clone()),
            stops_at_failure: progress.stops_at_failure,
            previous_status: progress.status,
        });
        self.is_stopped = false;
    }

    /// Returns whether the script may go on.
    fn failed(&mut self, recording: &Recording, at: Offsets, status: i32) -> bool {
        let step = self.step();
        if let StepKind::BeforeAnd { guards_a_command } = step.kind
            && status < 126
            && !self.complains(recording, at, guards_a_command)
        {
            self.unheeded = Some(status);
            return false;
        }
        let known = self.execution.failures.len();
        self.record_current(recording, at, status, step.reads_flag);
        let recorded = &mut self.execution.failures[known..];
        // After a failed build, what comes next would find nothing to run, or an earlier build.
        let needs_its_build = |failure: &Failure| {
            let command = &failure.culprit.command;
            shell::builds(command)
                && step.next.as_ref().is_some_and(|next| shell::program_of(next) != shell::program_of(command))
        };
        self.is_stopped =
            recorded.is_empty() || recorded.iter().any(|failure| !failure.is_plain_list() || needs_its_build(failure));
        if let Some(last) = recorded.last_mut().filter(|last| self.is_stopped && last.unrun.is_none()) {
            last.unrun = step.next.clone().map(Unrun::Command);
        }
        !self.is_stopped
    }

    /// Records the current step's failure, and with `noted_too` those that the script has noted for this moment.
    fn record_current(&mut self, recording: &Recording, at: Offsets, status: i32, noted_too: bool) {
        self.finish_noting(self.current().at);
        let has_noted = noted_too && self.record_noted(recording);
        let (step, failure) = (self.step(), self.take_failure(recording, at, self.current().step, status));
        // `exit $status` only passes those on, and `exit $((status + $?))` may add one.
        let adds_one = step.text.contains("$?") && self.current().previous_status != 0;
        if !has_noted || !step.reads_flag || adds_one || !failure.found.is_empty() || !failure.stops.is_empty() {
            self.record(
                failure,
                step.skipped.clone().map(Unrun::Command).or(step.hides_commands.then_some(Unrun::ItsOwnRest)),
            );
        }
    }

    /// Returns whether the check's other scripts and batches should still run.
    pub fn finish(mut self, recording: &Recording, ending: Ending) -> bool {
        let (check, end) = (self.setting.check, recording.end());
        self.log(recording);
        let status = match ending {
            Ending::Flooded => return self.give_up(FLOODED.into()),
            Ending::TimedOut => {
                let limit = jiff::SignedDuration::try_from(check.settings.timeout).unwrap_or_default();
                return self
                    .give_up(format!("The command timed out after {limit:#}; raise `timeout:` under its heading."));
            }
            Ending::Exited(status) => status,
        };
        match status.code() {
            None => {
                _ = self
                    .give_up(format!("The command was ended by signal {}.", process::fatal_signal(status).unwrap_or(0)))
            }
            Some(0) => self.leave_step(recording, end),
            Some(_) if self.is_stopped => _ = self.record_noted(recording),
            Some(status) => {
                let next = self.step().next.clone().map(Unrun::Command);
                self.record_current(recording, end, status, true);
                if let Some(last) = self.execution.failures[self.earlier_failures..].last_mut() {
                    last.unrun = last.unrun.take().or(next);
                }
            }
        }
        self.forget_what_did_run();
        self.warn_of_missing_programs(recording);
        self.read_other_reports(recording);
        true
    }

    /// After a failure before `&&`, or within a function that is called twice, the next command may have run. And a
    /// test of a noted failure checks nothing more.
    fn forget_what_did_run(&mut self) {
        let only_reads_a_flag = |step: &&Step| step.reads_flag && shell::commands_in(&step.text).is_empty();
        let started = self.started.iter().map(|start| &self.steps[start.step]);
        let excused: Vec<_> = started.chain(self.steps.iter().filter(only_reads_a_flag)).collect();
        for Failure { unrun, culprit, .. } in &mut self.execution.failures[self.earlier_failures..] {
            let is_excused =
                |command: &String| *command != culprit.command && excused.iter().any(|step| step.starts_with(command));
            unrun.take_if(|unrun| matches!(unrun, Unrun::Command(command) if is_excused(command)));
        }
    }

    fn log(&self, recording: &Recording) {
        let Setting { check, observer, redactor, title, .. } = self.setting;
        if recording.end() != [0; 2] && !check.settings.redact {
            let title =
                format!("{title}: {}", redactor.clip(self.script.1.text.lines().next().unwrap_or_default(), 100));
            let mut starts: Vec<_> = self.started.iter().map(|start| start.at).collect();
            starts.dedup();
            observer.command_output(&redactor.mask(&title), &mut log::pieces(recording, &starts, redactor));
        }
    }

    /// A report may list errors although its command has passed.
    fn read_other_reports(&mut self, recording: &Recording) {
        let mut reports = [std::mem::take(&mut self.unclaimed.earlier.reports), self.reports.fresh()].concat();
        reports.extend(self.noted.drain(..).flat_map(|noted| noted.share.reports));
        if !reports.is_empty() {
            let failure = self.analyse(recording, &self.started[0], 0, 0, &Share { parts: Vec::new(), reports });
            self.execution.failures.extend((!failure.found.is_empty()).then_some(failure));
        }
    }

    fn output(&self, recording: &Recording, parts: &[Range<Offsets>]) -> Output {
        let added_masks = self.added_masks.borrow_mut().so_far(recording);
        Output::of(recording, parts, self.setting.limits.command_output, added_masks)
    }

    /// Whether the current step has listed a problem, or with `in_any_words` spoken of one.
    fn complains(&self, recording: &Recording, at: Offsets, in_any_words: bool) -> bool {
        let output = self.output(recording, &[self.unclaimed.within(self.current().at..at)]);
        let reading = output.read(self.formats());
        let is_complaint = |line: &String| wording::may_report_failure(line) || wording::stop_in(line).is_some();
        !reading.diagnostics.is_empty() || (in_any_words && output.lines.iter().any(is_complaint))
    }

    /// `step` is the current one, or one within it.
    fn take_failure(&mut self, recording: &Recording, at: Offsets, step: usize, status: i32) -> Failure {
        // An earlier stage that was killed, or is missing, is the graver news.
        let mut dropped = std::mem::take(&mut self.dropped).into_iter().map(|(_, status)| status);
        let status = dropped.find(|status| *status >= 126 && *status != BROKEN_PIPE).unwrap_or(status);
        self.unheeded = None;
        let start = self.current().clone();
        let own = self.unclaimed.take(start.at..at, self.reports.fresh());
        let failure = self.analyse(recording, &start, step, status, &own);
        let relays = self.steps[step].relays || !self.steps[step].function.is_empty() || !start.stops_at_failure;
        match (failure.found.is_empty() && relays).then(|| self.unclaimed.take_with(own)).flatten() {
            Some(all) => {
                let mut relayed = self.analyse(recording, &start, step, status, &all);
                relayed.is_relayed = true;
                relayed
            }
            None => failure,
        }
    }

    fn analyse(&self, recording: &Recording, start: &Start, index: usize, status: i32, share: &Share) -> Failure {
        let step = &self.steps[index];
        // `exit 1`, or a function's `"$@"`, says less about what failed than its caller or the whole script does.
        static_regex!(VAGUE, r#"^(?:exit|return|false|"\$)"#);
        let is_vague = |step: &Step| VAGUE.is_match(&step.text);
        let named =
            [step, &self.steps[start.caller]].into_iter().find(|step| !is_vague(step)).unwrap_or(&self.steps[0]);
        let culprit = Culprit {
            command: named.text.clone(),
            line: self.script.1.line(step.line),
            context: format!("{}\n{}", self.steps[start.step].text, step.function),
            key: format!("{}.{}.{index}", self.script.0, start.caller),
            status,
            folder: start.folder.clone(),
        };
        let mut reports = share.reports.clone();
        reports.sort_unstable();
        reports.dedup();
        let reports = reports.iter().filter_map(|name| self.reports.read(name)).collect();
        Failure::new(culprit, self.output(recording, &share.parts), reports, self.formats(), self.setting.checkout)
    }

    fn formats(&self) -> &'a [Custom] {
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
    pub fn give_up(&mut self, fault: String) -> bool {
        self.execution.fault.get_or_insert(fault);
        false
    }

    fn quote(&self, step: &Step) -> String {
        text::code(&self.setting.redactor.clip(&step.text, 80))
    }

    /// `line` is the script's own.
    pub fn warn(&mut self, line: usize, message: &str, help: &str) {
        let warning = self.setting.check.file.problem(self.script.1.line(line), "", message, help).to_string();
        if !self.execution.warnings.contains(&warning) {
            self.execution.warnings.push(warning);
        }
    }
}
