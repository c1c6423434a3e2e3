//! What differs on Windows: job objects, and the `sh` of Git for Windows.

use std::io::{self, Write};
use std::os::windows::io::AsRawHandle;
use std::path::PathBuf;
use std::process::{Child, Command, ExitStatus};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use signal_hook::consts::SIGINT;
use tempfile::TempPath;
use win32job::{ExtendedLimitInfo, Job};

use super::{Code, Program, lock, variable};

/// A program and all that it starts. Closing the job ends them.
pub struct Group {
    job: Mutex<Option<Job>>,
    _script: Option<TempPath>,
}

impl Group {
    /// Starts `program` in a new job.
    pub(super) fn start(program: &Program<'_>) -> io::Result<(Child, Self)> {
        let job = Job::create_with_limit_info(ExtendedLimitInfo::new().limit_kill_on_job_close())?;
        let (mut child, script) = match program.code {
            Code::Named(name) => (program.spawn(Command::new(find(program, name)?).args(&program.arguments))?, None),
            Code::Script { shell, text, stops_at_failure } => {
                let script = script_file(program, text)?;
                // The `bash` on PATH may be WSL's, so it is taken from beside Git's `sh`.
                let mut sh = Command::new(find_sh(program)?.with_file_name(format!("{}.exe", shell.name())));
                sh.args(stops_at_failure.then_some("-e")).arg(crate::files::with_slashes(&script));
                (program.spawn(&mut sh)?, Some(script))
            }
        };
        if let Err(error) = job.assign_process(child.as_raw_handle() as isize)
            && child.try_wait()?.is_none()
        {
            child.kill()?;
            return Err(error.into());
        }
        Ok((child, Self { job: Mutex::new(Some(job)), _script: script }))
    }

    /// Kills its processes, since Windows has no gentler way.
    pub fn ask_to_end(&self) {
        self.kill();
    }

    /// Ends all its processes at once.
    pub fn kill(&self) {
        lock(&self.job).take();
    }
}

/// Writes a script and its arguments to a file. Git's `sh` reads its command line by its own rules, and would expand a
/// file name such as `[id].ts`.
fn script_file(program: &Program<'_>, text: &str) -> io::Result<TempPath> {
    let quoted = program.arguments.iter().map(|word| format!(" '{}'", word.to_string_lossy().replace('\'', r"'\''")));
    let mut file = crate::files::temporary_file("")?;
    file.write_all(format!("set --{}; {text}\n", quoted.collect::<String>()).as_bytes())?;
    Ok(file.into_temp_path())
}

/// Finds a program on PATH, also as one of the `.cmd` files that npm installs, and never in the current folder.
fn find(program: &Program<'_>, name: &str) -> io::Result<PathBuf> {
    let found = which::which_in_global(name, variable(program.variables, "PATH")).ok().and_then(|mut all| all.next());
    found.ok_or_else(|| io::Error::new(io::ErrorKind::NotFound, format!("`{name}` is not on PATH")))
}

/// Finds `sh` on PATH or else near `git`, which is all that Git's installer puts on PATH.
fn find_sh(program: &Program<'_>) -> io::Result<PathBuf> {
    let beside_git = || {
        let git = find(program, "git").ok()?;
        git.ancestors().skip(2).take(2).map(|top| top.join(r"bin\sh.exe")).find(|sh| sh.is_file())
    };
    find(program, "sh")
        .ok()
        .or_else(beside_git)
        .ok_or_else(|| io::Error::other("install Git for Windows, which has one"))
}

/// Calls `act` at Ctrl-C.
pub fn on_signal(act: fn(i32)) {
    let pressed = Arc::new(AtomicBool::new(false));
    if signal_hook::flag::register(SIGINT, Arc::clone(&pressed)).is_ok() {
        thread::spawn(move || {
            while !pressed.load(Ordering::Relaxed) {
                thread::sleep(Duration::from_millis(50));
            }
            act(SIGINT);
        });
    }
}

/// Always `None`: Windows does not end programs by signals.
pub fn fatal_signal(_: ExitStatus) -> Option<i32> {
    None
}
