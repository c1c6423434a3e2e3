//! Understands a check's shell script, so that each command in it can be accounted for.
//!
//! `sh -e` stops at the first failure, and does not notice one before `&&`, in a pipeline, after `!` or in `$(…)`.
//! So the script that runs has calls put into it, which signal each command's start and status. What even those
//! cannot notice is a pitfall, and gets a warning.

mod cannot_fail;
mod instrument;
mod nodes;
mod pitfalls;
mod programs;
mod signal;
mod step;

pub use instrument::{Instrumented, Pauses, instrument};
pub use pitfalls::pitfalls;
pub use programs::{builds, commands_in, program_of};
pub use signal::{CONTINUE, Event, NO_OVERRIDE, StepSignal};
pub use step::{Intent, Step, StepKind};
