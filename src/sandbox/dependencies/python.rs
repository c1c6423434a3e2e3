//! Gives a script the project's virtual environment and the user's packages, with the copy's own code ahead of both.
//!
//! `hooks/sitecustomize.py` points editable installs at the copy.

use std::path::{Path, PathBuf};

use crate::sandbox::boundary::{Boundary, entries, name_of};
use crate::sandbox::layout::{HOME, Layout, WORKTREE};
use crate::sandbox::toolchains;

/// The files that mark the root of a Python project.
const PROJECT_FILES: [&str; 3] = ["pyproject.toml", "setup.py", "setup.cfg"];

/// Adds Python's packages. `untracked` are the repository's folders that may be virtual environments.
pub(super) fn add(layout: &mut Layout, boundary: &Boundary<'_>, untracked: &[PathBuf], changed: &[&str]) {
    let holds_a_change = |folder: &Path| changed.iter().any(|path| Path::new(path).starts_with(folder));
    if let Some(active) = boundary.variable("VIRTUAL_ENV") {
        add_environment(layout, boundary, Path::new(&active));
    }
    let mut own: Vec<_> = untracked.iter().filter(|it| boundary.root.join(it).join("pyvenv.cfg").is_file()).collect();
    // The first one on PATH is used, so that is the one nearest to the change.
    own.sort_by_key(|it| (!it.parent().is_some_and(holds_a_change), std::cmp::Reverse(it.iter().count())));
    for folder in own {
        add_environment(layout, boundary, &boundary.root.join(folder));
        layout.link(Path::new(WORKTREE).join(folder), boundary.root.join(folder));
    }

    let user_base = boundary.configured("PYTHONUSERBASE", ".local").unwrap_or_default();
    for version in entries(&user_base.join("lib")).iter().filter(|it| name_of(it).starts_with("python")) {
        if let Some(packages) = boundary.admit(&version.join("site-packages")) {
            layout.link(Path::new(HOME).join(".local/lib").join(name_of(version)).join("site-packages"), &packages);
            layout.read(packages);
        }
    }

    let is_project = |folder: &&Path| PROJECT_FILES.iter().any(|name| boundary.is_tracked(&folder.join(name)));
    let projects = changed.iter().flat_map(|path| Path::new(path).ancestors()).filter(is_project);
    for project in projects.chain([Path::new("")]) {
        let sources = project.join("src");
        if boundary.is_tracked(&sources) && !boundary.is_tracked(&sources.join("__init__.py")) {
            layout.append("PYTHONPATH", Path::new(WORKTREE).join(sources));
        }
        layout.append("PYTHONPATH", Path::new(WORKTREE).join(project));
    }
}

/// Adds a virtual environment, and the Python that it was made from.
fn add_environment(layout: &mut Layout, boundary: &Boundary<'_>, folder: &Path) {
    let Some(folder) = boundary.admit(folder) else { return };
    for name in ["bin", "lib", "lib64", "pyvenv.cfg"] {
        layout.read(folder.join(name));
    }
    layout.append("PATH", folder.join("bin"));

    let interpreter = folder.join("bin/python").canonicalize().unwrap_or_default();
    let has_standard_library = |programs: &&Path| {
        entries(&programs.with_file_name("lib")).iter().any(|version| version.join("os.py").is_file())
    };
    if let Some(programs) = interpreter.parent().filter(has_standard_library) {
        toolchains::add_programs(layout, boundary, programs);
    }
}
