//! The one way to run a program: in its own process group, with a time limit and bounded output.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

mod recording;

use std::ffi::{OsStr, OsString};
use std::io::{self, Read, Write};
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::{Arc, Mutex, MutexGuard, Once, PoisonError, mpsc};
use std::thread;
use std::time::Duration;

pub use recording::{Ending, Offsets, Recording, Signal};
use system::Group;
#[cfg(target_os = "linux")]
pub use system::become_program;
pub use system::fatal_signal;

/// How long a program has to clean up, and how long its pipes may stay open after it.
const GRACE: Duration = Duration::from_secs(1);

/// A program that prints this many times what is kept of it is taken to print for ever.
const FLOOD: usize = 256;

static RUNNING: Mutex<Vec<Arc<Group>>> = Mutex::new(Vec::new());
static LAST_WORDS: Mutex<Option<Box<dyn FnOnce() + Send>>> = Mutex::new(None);

pub type Variables = Vec<(OsString, OsString)>;

pub fn is_named(variable: &OsStr, name: &str) -> bool {
    if cfg!(windows) { variable.eq_ignore_ascii_case(name) } else { variable == name }
}

/// An empty variable counts as unset, as an Action's inputs that were not given are.
pub fn variable(variables: &Variables, name: &str) -> Option<String> {
    let (_, value) = variables.iter().find(|(key, _)| is_named(key, name))?;
    Some(value.to_string_lossy().trim().to_owned()).filter(|value| !value.is_empty())
}

/// What to do about a program that is missing.
pub fn install_hint(variables: &Variables) -> &'static str {
    match variable(variables, "TIERCEL_CONTAINER") {
        Some(_) => {
            "the Action's container has only git and the shell's tools, so set `runtime: native` to use the runner's"
        }
        None => "install it, or put it on PATH",
    }
}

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
    pub fn name(self) -> &'static str {
        match self {
            Self::Sh => "sh",
            Self::Bash => "bash",
        }
    }
}

impl Code<'_> {
    pub fn program(&self) -> &str {
        match self {
            Self::Named(name) => name,
            Self::Script { shell, .. } => shell.name(),
        }
    }
}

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

pub struct Finished {
    /// `None` after a time-out or a flood.
    pub status: Option<ExitStatus>,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
}

impl Program<'_> {
    pub fn run(self) -> io::Result<Finished> {
        let (mut child, group) = self.start()?;
        if let Some((mut pipe, input)) = child.stdin.take().zip(self.input) {
            // A program need not read all of it.
            thread::spawn(move || pipe.write_all(input.as_bytes()));
        }
        let stdout = Capture::start(child.stdout.take(), self.output_limit, Arc::clone(&group));
        let stderr = Capture::start(child.stderr.take(), self.output_limit, Arc::clone(&group));
        let (exited, exit) = mpsc::channel();
        thread::spawn(move || exited.send(child.wait()));
        let status = exit.recv_timeout(self.timeout).ok();
        if status.is_none() {
            group.ask_to_end();
            let _ = exit.recv_timeout(GRACE);
        }
        end(&group);

        let ((stdout, stdout_size), (stderr, stderr_size)) = (stdout.finish(), stderr.finish());
        let flooded = is_flood(stdout_size.max(stderr_size), self.output_limit);
        Ok(Finished { status: status.transpose()?.filter(|_| !flooded), stdout, stderr })
    }

    fn start(&self) -> io::Result<(Child, Arc<Group>)> {
        watch_signals();
        let mut running = lock(&RUNNING);
        let (child, group) = Group::start(self)?;
        let group = Arc::new(group);
        running.push(Arc::clone(&group));
        Ok((child, group))
    }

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

/// Also after a clean exit: what a program left in the background must not outlive it.
fn end(group: &Arc<Group>) {
    group.kill();
    lock(&RUNNING).retain(|other| !Arc::ptr_eq(other, group));
}

/// Calls `take` with each piece of a pipe, until the pipe is closed or `take` returns false.
fn drain(mut pipe: impl Read, mut take: impl FnMut(&[u8]) -> bool) {
    let mut buffer = vec![0; 64 * 1024];
    loop {
        match pipe.read(&mut buffer) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Ok(length @ 1..) if take(&buffer[..length]) => {}
            _ => return,
        }
    }
}

/// Runs `last_words` if this process is told to stop.
pub fn on_termination(last_words: impl FnOnce() + Send + 'static) {
    *lock(&LAST_WORDS) = Some(Box::new(last_words));
    watch_signals();
}

/// Does `work` to its end even if this process is told to stop meanwhile. It must be short, and start no program.
pub fn uninterrupted<T>(work: impl FnOnce() -> T) -> T {
    watch_signals();
    let _running = lock(&RUNNING);
    work()
}

/// Keeps child programs from reading this process's environment and memory through `/proc`.
pub fn hide_from_children() {
    #[cfg(target_os = "linux")]
    let _ = rustix::process::set_dumpable_behavior(rustix::process::DumpableBehavior::NotDumpable);
}

/// A child in its own group does not get the terminal's Ctrl-C, so it is ended from here.
fn watch_signals() {
    static STARTED: Once = Once::new();
    STARTED.call_once(|| {
        system::on_signal(|number| {
            // Held until the exit, so that no killed program is reported and no new one starts.
            let running = lock(&RUNNING);
            running.iter().for_each(|group| group.kill());
            if let Some(last_words) = lock(&LAST_WORDS).take() {
                last_words();
            }
            crate::files::remove_temporary_files();
            std::process::exit(128 + number);
        });
    });
}

/// Nothing guarded in this crate is left half-changed by a panic.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn is_flood(size: usize, limit: usize) -> bool {
    size > limit.max(1 << 20).saturating_mul(FLOOD)
}

/// Drains a pipe, keeping its first bytes.
struct Capture {
    /// With the size of all that has come.
    kept: Arc<Mutex<(Vec<u8>, usize)>>,
    closed: mpsc::Receiver<()>,
}

impl Capture {
    fn start(pipe: Option<impl Read + Send + 'static>, limit: usize, group: Arc<Group>) -> Self {
        let kept = Arc::new(Mutex::new((Vec::new(), 0)));
        let (open, closed) = mpsc::channel();
        let shared = Arc::clone(&kept);
        thread::spawn(move || {
            let (_open, Some(pipe)) = (open, pipe) else { return };
            drain(pipe, |piece| {
                let (bytes, size) = &mut *lock(&shared);
                let room = limit - bytes.len();
                bytes.extend_from_slice(&piece[..piece.len().min(room)]);
                *size += piece.len();
                if is_flood(*size, limit) {
                    group.kill();
                }
                !is_flood(*size, limit)
            });
        });
        Self { kept, closed }
    }

    fn finish(self) -> (Vec<u8>, usize) {
        // A daemon that left the group may hold the pipe open for ever.
        let _ = self.closed.recv_timeout(GRACE);
        std::mem::take(&mut *lock(&self.kept))
    }
}
