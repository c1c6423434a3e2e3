//! Understands a check's shell script, so that each command in it can be accounted for.
//!
//! `sh -e` stops at the first failure, and does not notice one before `&&`, in a pipeline, after `!` or in `$(…)`.
//! So the script that runs has calls put into it, which signal each command's start and status.

mod and_or;
mod dropped;
mod flags;
mod idle;
mod instrument;
mod pitfalls;
mod programs;

use std::ops::Range;

pub use flags::Flagging;
pub use instrument::instrument;
pub use pitfalls::pitfalls;
pub use programs::{builds, commands_in, program_of};

/// The answer that lets a script go on after a failure.
pub const GO_ON: &str = "on\n";
/// The answer that leaves the script to do as it would have.
pub const AS_IT_WOULD: &str = "as is\n";

/// A script, ready to run.
pub struct Instrumented {
    pub text: String,
    /// The first stands for the whole script.
    pub steps: Vec<Step>,
    /// Whether it reads answers on its stdin.
    pub asks: bool,
}

/// One command of a script.
#[derive(Clone, Default)]
pub struct Step {
    pub text: String,
    /// In the script's bytes.
    pub span: Range<usize>,
    /// Counted from 0.
    pub line: usize,
    pub kind: StepKind,
    /// Whether its failure may only pass on what earlier commands have printed, as `exit 1` does.
    pub relays: bool,
    /// The first command of any weight that would not run if the script ended here.
    pub next: Option<String>,
    /// Whether it may end halfway through commands of its own, which are not watched.
    pub hides_commands: bool,
    /// The first command of the branch that was passed over for this one's, because a check failed.
    pub skipped: Option<String>,
    /// The text of the function that it calls, if it calls one.
    pub function: String,
    pub in_function: bool,
    pub flagging: Option<Flagging>,
    /// Whether it runs, or fails, because of a failure that was noted earlier.
    pub reads_flag: bool,
}

impl Step {
    /// Whether it is this command, perhaps with redirections or later stages.
    pub fn starts_with(&self, command: &str) -> bool {
        let rest = self
            .text
            .trim_start_matches("if ")
            .trim_start_matches(['!', ' '])
            .strip_prefix(command)
            .map(str::trim_start);
        rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(['|', '>', '<', ';']) || rest.starts_with("2>"))
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum StepKind {
    /// Its failure ends the script.
    #[default]
    Plain,
    /// It stands before `&&`, so it may be a check or only a question.
    BeforeAnd { guards_a_command: bool },
    /// It stands after `!`. With `searches`, status 1 means "not found" and a higher one is an error.
    Negated { searches: bool },
    /// The shell drops its status: an early stage of a pipeline, or the inside of `$(…)`.
    Dropped { searches: bool, meant: Meant },
}

/// How plain it is that a dropped status was meant to count.
#[derive(Clone, Copy, PartialEq)]
pub enum Meant {
    /// As in `lint | tee log`.
    Plainly,
    /// As in `test -z "$(lint)"`, where it counts if the command also reports an error.
    IfItComplains,
    Unclear,
    /// The script judges the output itself.
    Not,
}

/// What an instrumented script signals.
pub struct Progress<'a> {
    pub event: Event,
    /// The index of its step.
    pub step: usize,
    pub status: i32,
    /// Whether `-e` is on.
    pub stops_at_failure: bool,
    /// The shell's current folder.
    pub folder: &'a str,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Event {
    Starts,
    /// The script waits for [`GO_ON`] or [`AS_IT_WOULD`].
    Failed,
    /// A step has ended whose status the shell does not heed.
    Ended,
}

impl<'a> Progress<'a> {
    pub fn parse(signal: &'a str) -> Option<Self> {
        let mut words = signal.splitn(5, ' ');
        let event = match words.next()? {
            "starts" => Event::Starts,
            "failed" | "exits" => Event::Failed,
            "ended" => Event::Ended,
            _ => return None,
        };
        Some(Self {
            event,
            step: words.next()?.parse().ok()?,
            status: words.next()?.parse().ok()?,
            stops_at_failure: words.next()?.contains('e'),
            folder: words.next()?,
        })
    }
}
