//! Runs a script that nobody has vetted: with no network and no secrets, and writing only to its own folder.
//!
//! Tiercel starts a second copy of itself, which confines itself and then becomes the script. `toolchains` and
//! `dependencies/` say what the script needs of this machine, and `boundary` how much of that it may read.

mod boundary;
mod dependencies;
mod hooks;
mod layout;
#[cfg(target_os = "linux")]
mod linux;
mod toolchains;

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::process::{self, Code, Finished, Program, Variables};
use crate::text::{self, static_regex};
use boundary::Boundary;
pub use hooks::noted_errors;
pub use layout::WORKTREE;
use layout::{HOME, Layout};

/// The hidden subcommand that calls [`enter`].
pub const SUBCOMMAND: &str = "confine";

/// What a confined script may see of this machine.
pub struct Sandbox {
    layout: Layout,
    readable: Vec<PathBuf>,
}

impl Sandbox {
    /// Sets up a sandbox for the toolchains in `inherited` and the dependencies of `repository`, and tests it. An error
    /// says why there is none.
    ///
    /// `tracked` are the repository's files, of which none becomes readable, and `changed` those under review.
    pub fn new(inherited: &Variables, repository: &Path, tracked: &[&str], changed: &[&str]) -> Result<Self, String> {
        let boundary = Boundary::new(inherited, repository, tracked).map_err(|error| error.to_string())?;
        let mut layout = Layout::default();
        hooks::add(&mut layout, &boundary);
        dependencies::add(&mut layout, &boundary, changed);
        toolchains::add(&mut layout, &boundary);
        let sandbox = Self { readable: boundary.readable(layout.wanted()), layout };
        sandbox.self_test()?;
        Ok(sandbox)
    }

    /// Runs a script that does nothing, to learn whether this system can confine one.
    fn self_test(&self) -> Result<(), String> {
        let folder = crate::files::temporary_folder().map_err(|problem| problem.message)?;
        let finished = std::fs::create_dir(folder.path().join(WORKTREE))
            .and_then(|()| self.run("true", folder.path(), Duration::from_secs(30)));
        match finished {
            Ok(finished) if finished.status.is_some_and(|status| status.success()) => Ok(()),
            Ok(finished) => Err(text::collapse_whitespace(&String::from_utf8_lossy(&finished.stderr))),
            Err(error) => Err(error.to_string()),
        }
    }

    /// Runs `script` confined, under `sh -e` unless it has a `#!` line or bash's `pipefail`. It may write in `folder`,
    /// and starts in the [`WORKTREE`] there, which the caller has filled.
    pub fn run(&self, script: &str, folder: &Path, timeout: Duration) -> io::Result<Finished> {
        let shebang = script.strip_prefix("#!").and_then(|rest| rest.lines().next());
        let interpreter = shebang.unwrap_or(if script.contains("pipefail") { "bash -e" } else { "sh -e" });
        std::fs::create_dir(folder.join(HOME))?;
        self.layout.build(folder)?;
        let file = folder.join(script_path(interpreter, script));
        // A symlink of the change in its place must not be followed.
        io::Write::write_all(&mut std::fs::File::create_new(&file)?, script.as_bytes())?;

        let mut arguments: Vec<OsString> = vec![SUBCOMMAND.into(), "--write".into(), folder.into()];
        arguments.extend(self.readable.iter().flat_map(|folder| ["--read".into(), folder.into()]));
        arguments.push("--".into());
        arguments.extend(interpreter.split_whitespace().map(OsString::from));
        arguments.push(file.into());
        let name = &std::env::current_exe()?.to_string_lossy().into_owned();
        Program {
            code: Code::Named(name),
            arguments,
            folder: &folder.join(WORKTREE),
            variables: &self.layout.variables(folder),
            input: None,
            timeout,
            output_limit: 1 << 20,
        }
        .run()
    }

    /// Whether a script that runs in `folder` finds a program by this name, or by this path from its worktree.
    pub fn has_program(&self, folder: &Path, name: &str) -> bool {
        if name.contains('/') {
            return folder.join(WORKTREE).join(name).exists();
        }
        let search_path = process::variable(&self.layout.variables(folder), "PATH").unwrap_or_default();
        std::env::split_paths(&search_path).any(|programs| programs.join(name).exists())
    }
}

/// Where a script is stored. Node and Ruby look for code beside it. Node tells its two kinds of script by extension.
fn script_path(interpreter: &str, script: &str) -> PathBuf {
    static_regex!(IS_MODULE, r#"(?m)^(?:import\s*[\w{*"']|await\s|(?:const|let|var)\s[^=\n]*=\s*await\s)"#);
    let is_run_by = |name: &str| interpreter.split([' ', '/']).any(|word| word.trim() == name);
    if is_run_by("node") {
        Path::new(WORKTREE).join(if IS_MODULE.is_match(script) { ".repro.mjs" } else { ".repro.cjs" })
    } else if is_run_by("ruby") {
        Path::new(WORKTREE).join(".repro.rb")
    } else {
        "script".into()
    }
}

/// Confines this process and replaces it with `command`. It returns only to say why it could not.
pub fn enter(writable: &Path, readable: &[PathBuf], command: &[OsString]) -> String {
    #[cfg(target_os = "linux")]
    return linux::confine(writable, readable)
        .map_or_else(|error| error.to_string(), |()| process::become_program(command).to_string());
    #[cfg(not(target_os = "linux"))]
    {
        let _ = (writable, readable, command);
        "only Linux has one".into()
    }
}
