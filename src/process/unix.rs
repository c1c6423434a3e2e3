//! What differs on Unix: process groups and signals.

use std::io;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, ExitStatus};
use std::thread;

use rustix::process::{Pid, Signal, kill_process_group};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

use super::{Code, Program};

/// A program and all that it starts.
pub struct Group(Pid);

impl Group {
    /// Starts `program` in a new process group.
    pub(super) fn start(program: &Program<'_>) -> io::Result<(Child, Self)> {
        let mut command = match program.code {
            Code::Named(name) => Command::new(name),
            Code::Script { shell, text, stops_at_failure } => {
                let mut sh = Command::new(shell.name());
                sh.args([if stops_at_failure { "-ec" } else { "-c" }, text, shell.name()]);
                sh
            }
        };
        let child = program.spawn(command.args(&program.arguments).process_group(0))?;
        let group = Self(Pid::from_child(&child));
        Ok((child, group))
    }

    /// Asks its processes to end. Sending a signal fails only where the group is already gone.
    pub fn ask_to_end(&self) {
        let _ = kill_process_group(self.0, Signal::TERM);
    }

    /// Ends all its processes at once.
    pub fn kill(&self) {
        let _ = kill_process_group(self.0, Signal::KILL);
    }
}

/// Calls `act` with the first signal that tells this process to stop.
pub fn on_signal(act: fn(i32)) {
    if let Ok(mut signals) = signal_hook::iterator::Signals::new([SIGINT, SIGTERM, SIGHUP]) {
        thread::spawn(move || signals.forever().next().map(act));
    }
}

/// The signal that killed a program, if one did.
pub fn fatal_signal(status: ExitStatus) -> Option<i32> {
    status.signal()
}

/// Replaces this process with another program. It returns only if that fails.
#[cfg(target_os = "linux")]
pub fn become_program(command: &[std::ffi::OsString]) -> io::Error {
    match command {
        [name, arguments @ ..] => Command::new(name).args(arguments).exec(),
        [] => io::ErrorKind::InvalidInput.into(),
    }
}
