//! The commands of an instrumented script, with what is known of each before it runs.

use std::ops::Range;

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
    pub forwards_failure: bool,
    /// The first command that checks something and would not run if the script ended here.
    pub next: Option<String>,
    /// Whether it may end halfway through commands of its own, which are not watched.
    pub hides_commands: bool,
    /// The first command of the branch that was passed over for this one's, because a check failed.
    pub skipped: Option<String>,
    /// The text of the function that it calls, if it calls one.
    pub function: String,
    pub in_function: bool,
    /// Set where it saves a failure in a variable for later.
    pub sets_flag: Option<FlagAssignment>,
    /// Whether it runs, or fails, because of a failure that was saved earlier.
    pub reads_flag: bool,
}

impl Step {
    /// Whether it is this command, perhaps with redirections or later stages.
    pub fn starts_with(&self, command: &str) -> bool {
        let text = self.text.trim_start_matches("if ").trim_start_matches(['!', ' ']);
        let Some(rest) = text.strip_prefix(command).map(str::trim_start) else { return false };
        rest.is_empty() || rest.starts_with(['|', '>', '<', ';']) || rest.starts_with("2>")
    }
}

/// How the shell treats a step's status.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum StepKind {
    /// Its failure ends the script.
    #[default]
    Plain,
    /// It stands before `&&`, so it may be a check or only a condition.
    BeforeAnd { guards_a_command: bool },
    /// It stands after `!`. With `searches`, status 1 means "not found" and a higher one is an error.
    Negated { searches: bool },
    /// The shell drops its status: an early stage of a pipeline, or the inside of `$(…)`.
    Dropped { searches: bool, intent: Intent },
}

/// Whether the script's author meant a dropped status to count.
#[derive(Clone, Copy, PartialEq)]
pub enum Intent {
    /// Plainly so, as in `lint | tee log`.
    Counts,
    /// As in `test -z "$(lint)"`, where it counts if the command also reports an error.
    CountsWithError,
    Unclear,
    /// The script judges the output itself.
    Ignored,
}

/// A place where a script saves a failure in a variable, as in `lint || status=1`.
#[derive(Clone)]
pub struct FlagAssignment {
    /// The `if` or the list that has decided on it, in the script's bytes. What that prints is the failure's output.
    pub decision: Range<usize>,
    /// It only saves `$?`, so there is no failure where that is 0.
    pub saves_status: bool,
    /// It ends a loop, so the remaining rounds do not run.
    pub breaks: bool,
}
