//! Environment variables, as a list that is passed around instead of being read from the process.

use std::ffi::{OsStr, OsString};

/// An environment: each variable's name and value.
pub type Variables = Vec<(OsString, OsString)>;

/// Whether `variable` is `name`. On Windows, letter case does not matter.
pub fn is_named(variable: &OsStr, name: &str) -> bool {
    if cfg!(windows) { variable.eq_ignore_ascii_case(name) } else { variable == name }
}

/// A variable's trimmed value. An empty one counts as unset, as an Action's inputs that were not given are.
pub fn variable(variables: &Variables, name: &str) -> Option<String> {
    let (_, value) = variables.iter().find(|(key, _)| is_named(key, name))?;
    Some(value.to_string_lossy().trim().to_owned()).filter(|value| !value.is_empty())
}

/// What to do about a program that is missing, which depends on whether this is the Action's container.
pub fn install_hint(variables: &Variables) -> &'static str {
    if variable(variables, "TIERCEL_CONTAINER").is_some() {
        "the Action's container has only git and the shell's tools, so set `runtime: native` to use the runner's"
    } else {
        "install it, or put it on PATH"
    }
}

/// Keeps child programs from reading this process's environment and memory through `/proc`.
pub fn hide_from_children() {
    #[cfg(target_os = "linux")]
    let _ = rustix::process::set_dumpable_behavior(rustix::process::DumpableBehavior::NotDumpable);
}
