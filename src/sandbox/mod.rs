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

/// Everything else in the environment may be a secret.
const VARIABLES: [&str; 9] =
    ["PATH", "LANG", "LC_ALL", "TZ", "JAVA_HOME", "GOROOT", "RUSTUP_TOOLCHAIN", "PYENV_VERSION", "LD_LIBRARY_PATH"];

/// Toolchains that look for themselves in the home folder: the variable that says otherwise, and the default.
const HOMES: [(&str, &str); 2] = [("RUSTUP_HOME", ".rustup"), ("PYENV_ROOT", ".pyenv")];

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

pub struct Sandbox {
    variables: Variables,
    /// The user's toolchains.
    readable: Vec<PathBuf>,
}

impl Sandbox {
    /// Nothing that holds `repository` or the home folder becomes readable. An error says why there is no sandbox.
    pub fn new(inherited: &Variables, repository: &Path) -> Result<Self, String> {
        let get = |name| process::variable(inherited, name).map(PathBuf::from);
        let mut variables: Variables =
            VARIABLES.iter().filter_map(|name| Some((name.into(), get(name)?.into()))).collect();
        let mut readable: Vec<_> = ["JAVA_HOME", "GOROOT"].into_iter().filter_map(get).collect();
        for (name, default) in HOMES {
            let folder = get(name).or_else(|| Some(get("HOME")?.join(default))).filter(|folder| folder.is_dir());
            variables.extend(folder.clone().map(|folder| (name.into(), folder.into())));
            readable.extend(folder);
        }
        let private: Vec<_> =
            get("HOME").into_iter().chain([repository.into()]).flat_map(std::fs::canonicalize).collect();
        for folder in std::env::split_paths(&get("PATH").unwrap_or_default()).filter(|folder| folder.is_absolute()) {
            let prefix = folder.parent().filter(|prefix| !private.iter().any(|private| private == prefix));
            readable.extend(prefix.iter().flat_map(|prefix| BESIDE_PROGRAMS.map(|name| prefix.join(name))));
            readable.push(folder);
        }
        readable = readable.iter().flat_map(std::fs::canonicalize).collect();
        readable.retain(|folder| !private.iter().any(|private| private.starts_with(folder)));

        let sandbox = Self { variables, readable };
        let folder = crate::files::temporary_folder().map_err(|problem| problem.message)?;
        match sandbox.run("true", folder.path(), folder.path(), Duration::from_secs(30)) {
            Ok(finished) if finished.status.is_some_and(|status| status.success()) => Ok(sandbox),
            Ok(finished) => Err(text::squeeze(&String::from_utf8_lossy(&finished.stderr))),
            Err(error) => Err(error.to_string()),
        }
    }

    /// `folder`, where it starts, lies in `writable`.
    pub fn run(&self, script: &str, writable: &Path, folder: &Path, timeout: Duration) -> io::Result<Finished> {
        let (file, home) = (writable.join("script"), writable.join("home"));
        std::fs::write(&file, script)?;
        std::fs::create_dir(&home)?;
        let named = script.strip_prefix("#!").and_then(|rest| rest.lines().next());
        let interpreter = named.unwrap_or("sh -e").split_whitespace().map(OsString::from);

        let mut arguments: Vec<OsString> = vec![SUBCOMMAND.into(), "--write".into(), writable.into()];
        arguments.extend(self.readable.iter().flat_map(|folder| ["--read".into(), folder.into()]));
        arguments.extend(["--".into()].into_iter().chain(interpreter).chain([file.into()]));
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
