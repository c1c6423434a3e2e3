//! The one way to run a program: in its own process group, with a time limit and bounded output.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

mod environment;
mod pipe;
mod recording;
mod shutdown;

use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc};
use std::thread;
use std::time::Duration;

pub use environment::{Variables, hide_from_children, install_hint, is_named, variable};
use pipe::Capture;
pub use recording::{Ending, Offsets, Recording, Signal};
pub use shutdown::{on_termination, uninterrupted};
use system::Group;
#[cfg(target_os = "linux")]
pub use system::become_program;
pub use system::fatal_signal;

/// How long a program has to clean up, and how long its pipes may stay open after it.
const GRACE_PERIOD: Duration = Duration::from_secs(1);

/// What a [`Program`] runs.
#[derive(Clone, Copy)]
pub enum Code<'a> {
    /// A program on PATH.
    Named(&'a str),
    /// A script for a shell, which finds the arguments in `"$@"`.
    Script { shell: Interpreter, text: &'a str, stops_at_failure: bool },
}

/// The shell that runs a script.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Interpreter {
    Sh,
    Bash,
}

impl Interpreter {
    /// The name of its program.
    pub fn name(self) -> &'static str {
        match self {
            Self::Sh => "sh",
            Self::Bash => "bash",
        }
    }
}

impl Code<'_> {
    /// The name of the program that is started.
    pub fn program(&self) -> &str {
        match self {
            Self::Named(name) => name,
            Self::Script { shell, .. } => shell.name(),
        }
    }
}

/// A program to run, with all that it is given and its limits.
pub struct Program<'a> {
    pub code: Code<'a>,
    pub arguments: Vec<OsString>,
    pub folder: &'a Path,
    /// The whole environment: nothing is inherited.
    pub variables: &'a Variables,
    /// What it reads on stdin.
    pub input: Option<String>,
    pub timeout: Duration,
    /// Bytes kept of each stream.
    pub output_limit: usize,
}

/// How a program ended, and the start of what it printed.
pub struct Finished {
    /// `None` where it was killed, for taking too long or printing too much.
    pub status: Option<ExitStatus>,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
}

impl Program<'_> {
    /// Runs it to its end or its time limit, keeping its output in memory.
    pub fn run(self) -> io::Result<Finished> {
        let (mut child, group) = shutdown::start_tracked(&self)?;
        if let Some((mut stdin, input)) = child.stdin.take().zip(self.input) {
            // A program need not read all of it.
            thread::spawn(move || stdin.write_all(input.as_bytes()));
        }
        let stdout = Capture::start(child.stdout.take(), self.output_limit, Arc::clone(&group));
        let stderr = Capture::start(child.stderr.take(), self.output_limit, Arc::clone(&group));
        let (exit_sender, exit) = mpsc::channel();
        thread::spawn(move || exit_sender.send(child.wait()));
        let status = exit.recv_timeout(self.timeout).ok();
        if status.is_none() {
            group.ask_to_end();
            let _ = exit.recv_timeout(GRACE_PERIOD);
        }
        shutdown::kill_and_untrack(&group);

        let stdout = stdout.finish();
        let stderr = stderr.finish();
        let status = status.transpose()?;
        let is_flooded = pipe::is_flood(stdout.total_size.max(stderr.total_size), self.output_limit);
        Ok(Finished { status: if is_flooded { None } else { status }, stdout: stdout.kept, stderr: stderr.kept })
    }

    /// Reads its stdout up to the limit, and then ends it. For a program that cannot hang.
    pub fn first_bytes(self) -> io::Result<Vec<u8>> {
        let (mut child, group) = shutdown::start_tracked(&self)?;
        let mut bytes = Vec::with_capacity(self.output_limit);
        drop(child.stderr.take());
        let read = child.stdout.take().map(|pipe| pipe.take(self.output_limit as u64).read_to_end(&mut bytes));
        shutdown::kill_and_untrack(&group);
        child.wait()?;
        read.transpose().map(|_| bytes)
    }

    /// Starts `command` in this program's folder and environment, with pipes for its streams.
    fn spawn(&self, command: &mut Command) -> io::Result<Child> {
        command
            .current_dir(self.folder)
            .env_clear()
            .envs(self.variables.iter().cloned())
            .stdin(if self.input.is_some() { Stdio::piped() } else { Stdio::null() })
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
    }
}

/// Locks a mutex, poisoned or not. Nothing guarded in this crate is left half-changed by a panic.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
