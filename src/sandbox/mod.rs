//! Runs a script that nobody has vetted: with no network and no secrets, and writing only to its own folder.
//!
//! Tiercel starts a second copy of itself, which confines itself and then becomes the script.

#[cfg(target_os = "linux")]
mod linux;

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::process::{self, Code, Finished, Program, Variables};
use crate::text;

/// The hidden subcommand that calls [`enter`].
pub const SUBCOMMAND: &str = "confine";

/// The variables that a script gets. Everything else in the environment may be a secret.
const PASSED_VARIABLES: [&str; 9] =
    ["PATH", "LANG", "LC_ALL", "TZ", "JAVA_HOME", "GOROOT", "RUSTUP_TOOLCHAIN", "PYENV_VERSION", "LD_LIBRARY_PATH"];

/// Toolchains that look for themselves in the home folder: the variable that says otherwise, and the default.
const TOOLCHAIN_HOMES: [(&str, &str); 2] = [("RUSTUP_HOME", ".rustup"), ("PYENV_ROOT", ".pyenv")];

/// What a folder on PATH needs of its neighbours. The rest of `~/.cargo` or `~/.local` holds credentials.
const BESIDE_PROGRAMS: [&str; 13] = [
    "bin",
    "lib",
    "lib64",
    "libexec",
    "include",
    "conf",
    "pkg",
    "versions",
    "version",
    "installs",
    "plugins",
    "pyenv.d",
    "pyvenv.cfg",
];

/// What a confined script may see of this machine.
pub struct Sandbox {
    variables: Variables,
    /// The user's toolchains.
    readable: Vec<PathBuf>,
}

impl Sandbox {
    /// Sets up a sandbox for the toolchains in `inherited`, and tests it. An error says why there is none.
    ///
    /// No folder that holds `repository` or the home folder becomes readable.
    pub fn new(inherited: &Variables, repository: &Path) -> Result<Self, String> {
        let get = |name| process::variable(inherited, name).map(PathBuf::from);
        let mut variables: Variables =
            PASSED_VARIABLES.iter().filter_map(|name| Some((name.into(), get(name)?.into()))).collect();
        let mut readable: Vec<_> = ["JAVA_HOME", "GOROOT"].into_iter().filter_map(get).collect();
        for (name, default) in TOOLCHAIN_HOMES {
            if let Some(folder) = get(name).or_else(|| Some(get("HOME")?.join(default)))
                && folder.is_dir()
            {
                variables.push((name.into(), folder.clone().into()));
                readable.push(folder);
            }
        }
        let private: Vec<_> =
            get("HOME").into_iter().chain([repository.into()]).flat_map(std::fs::canonicalize).collect();
        readable.extend(program_folders(&get("PATH").unwrap_or_default(), &private));
        readable = readable.iter().flat_map(std::fs::canonicalize).collect();
        readable.retain(|folder| !private.iter().any(|private| private.starts_with(folder)));

        let sandbox = Self { variables, readable };
        sandbox.self_test()?;
        Ok(sandbox)
    }

    /// Runs a script that does nothing, to learn whether this system can confine one.
    fn self_test(&self) -> Result<(), String> {
        let folder = crate::files::temporary_folder().map_err(|problem| problem.message)?;
        match self.run("true", folder.path(), folder.path(), Duration::from_secs(30)) {
            Ok(finished) if finished.status.is_some_and(|status| status.success()) => Ok(()),
            Ok(finished) => Err(text::collapse_whitespace(&String::from_utf8_lossy(&finished.stderr))),
            Err(error) => Err(error.to_string()),
        }
    }

    /// Runs `script` confined, under `sh -e` unless it has a `#!` line. It starts in `folder`, which lies in
    /// `writable`.
    pub fn run(&self, script: &str, writable: &Path, folder: &Path, timeout: Duration) -> io::Result<Finished> {
        let file = writable.join("script");
        let home = writable.join("home");
        std::fs::write(&file, script)?;
        std::fs::create_dir(&home)?;
        let shebang = script.strip_prefix("#!").and_then(|rest| rest.lines().next());
        let interpreter = shebang.unwrap_or("sh -e").split_whitespace().map(OsString::from);

        let mut arguments: Vec<OsString> = vec![SUBCOMMAND.into(), "--write".into(), writable.into()];
        arguments.extend(self.readable.iter().flat_map(|folder| ["--read".into(), folder.into()]));
        arguments.push("--".into());
        arguments.extend(interpreter);
        arguments.push(file.into());
        let own = ["HOME", "TMPDIR"].map(|name| (name.into(), home.clone().into()));
        let variables = self.variables.iter().cloned().chain(own).collect();
        let name = &std::env::current_exe()?.to_string_lossy().into_owned();
        Program {
            code: Code::Named(name),
            arguments,
            folder,
            variables: &variables,
            input: None,
            timeout,
            output_limit: 1 << 20,
        }
        .run()
    }
}

/// The absolute folders in `search_path`, with what their programs need beside them unless that is directly in a
/// `private` folder.
fn program_folders(search_path: &Path, private: &[PathBuf]) -> Vec<PathBuf> {
    let mut folders = Vec::new();
    for folder in std::env::split_paths(search_path).filter(|folder| folder.is_absolute()) {
        if let Some(prefix) = folder.parent()
            && !private.iter().any(|private| private == prefix)
        {
            folders.extend(BESIDE_PROGRAMS.map(|name| prefix.join(name)));
        }
        folders.push(folder);
    }
    folders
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
