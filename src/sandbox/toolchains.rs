//! Gives a script the user's interpreters and compilers, and tells them that there is no network.

use std::path::{Path, PathBuf};

use super::boundary::Boundary;
use super::layout::{HOME, Layout, OWN_FOLDER, WORKTREE};

/// The variables that a script gets as they are. Everything else in the environment may be a secret.
const PASSED_VARIABLES: [&str; 7] =
    ["LANG", "LC_ALL", "TZ", "RUSTUP_TOOLCHAIN", "PYENV_VERSION", "RBENV_VERSION", "LD_LIBRARY_PATH"];

/// The variables that name a toolchain's folder.
const TOOLCHAIN_VARIABLES: [&str; 3] = ["JAVA_HOME", "GOROOT", "DOTNET_ROOT"];

/// Toolchains that look for themselves in the home folder: the variable that says otherwise, and the default.
const TOOLCHAIN_HOMES: [(&str, &str); 2] = [("RUSTUP_HOME", ".rustup"), ("PYENV_ROOT", ".pyenv")];

/// Programs that are often a symlink on PATH to an installation elsewhere.
const LINKED_PROGRAMS: [&str; 6] = ["python3", "node", "go", "ruby", "java", "mvn"];

/// What a folder on PATH needs of its neighbours. The rest of `~/.cargo` or `~/.local` holds credentials.
const BESIDE_PROGRAMS: &str =
    "bin boot lib lib64 libexec include conf pkg versions version installs plugins pyenv.d pyvenv.cfg";

/// What makes tools use what is installed, without waiting for a network or reporting their use.
const OFFLINE: [(&str, &str); 13] = [
    ("npm_config_offline", "true"),
    ("npm_config_update_notifier", "false"),
    ("PIP_NO_INDEX", "1"),
    ("UV_OFFLINE", "1"),
    ("UV_NO_SYNC", "1"),
    ("GOPROXY", "off"),
    ("GOSUMDB", "off"),
    ("GOTOOLCHAIN", "local"),
    ("CARGO_NET_OFFLINE", "true"),
    ("RUSTUP_AUTO_INSTALL", "0"),
    ("DOTNET_CLI_TELEMETRY_OPTOUT", "1"),
    ("DOTNET_NOLOGO", "1"),
    ("DO_NOT_TRACK", "1"),
];

/// Maven's launcher reads this file. It keeps Maven offline, away from the real settings, and content with an artifact
/// from whichever mirror those named.
const MAVEN_RC: &str = r#"set -- --offline --batch-mode -gs "$HOME/.m2/settings.xml" \
  -Daether.enhancedLocalRepository.trackingFilename=none "$@"
"#;

/// Adds the toolchains to the layout.
pub(super) fn add(layout: &mut Layout, boundary: &Boundary<'_>) {
    for name in PASSED_VARIABLES.into_iter().chain(TOOLCHAIN_VARIABLES) {
        let Some(value) = boundary.variable(name) else { continue };
        if TOOLCHAIN_VARIABLES.contains(&name) {
            layout.read(&value);
        }
        layout.set(name, value);
    }
    for (name, default) in TOOLCHAIN_HOMES {
        if let Some(folder) = boundary.configured(name, default).filter(|folder| folder.is_dir()) {
            layout.set(name, folder.to_string_lossy());
            layout.read(folder);
        }
    }
    add_search_path(layout, boundary);

    let home = format!("{OWN_FOLDER}/{HOME}");
    layout.set("HOME", &home);
    layout.set("TMPDIR", &home);
    // Java reads neither of those.
    layout.set("JAVA_TOOL_OPTIONS", format!("-Duser.home=\"{home}\" -Djava.io.tmpdir=\"{home}\" -XX:-UsePerfData"));
    for (name, value) in OFFLINE {
        layout.set(name, value);
    }
    layout.write(".config/go/telemetry/mode", "off");
    layout.write(".mavenrc", MAVEN_RC);
    layout.write(".m2/settings.xml", "<settings/>\n");
}

/// Adds the folders on PATH. One of the repository's own is replaced by the copy's.
fn add_search_path(layout: &mut Layout, boundary: &Boundary<'_>) {
    let search_path = boundary.variable("PATH").unwrap_or_else(|| "/usr/bin:/bin".into());
    let mut admitted = Vec::new();
    for folder in std::env::split_paths(&search_path) {
        if boundary.admit(&folder).is_some() {
            add_programs(layout, boundary, &folder);
            layout.append("PATH", &folder);
            admitted.push(folder);
        } else if folder.is_relative() {
            layout.append("PATH", Path::new(WORKTREE).join(folder));
        } else if let Some(inside) = boundary.in_repository(&folder) {
            layout.append("PATH", Path::new(WORKTREE).join(inside));
        }
    }
    for name in LINKED_PROGRAMS {
        let real: Option<PathBuf> = admitted.iter().find_map(|folder| folder.join(name).canonicalize().ok());
        if let Some(folder) = real.as_deref().and_then(Path::parent).filter(|folder| folder.ends_with("bin")) {
            add_programs(layout, boundary, folder);
        }
    }
}

/// Asks for a folder of programs, and for what they need beside it unless the user's own files are there.
pub(super) fn add_programs(layout: &mut Layout, boundary: &Boundary<'_>, folder: &Path) {
    layout.read(folder);
    let Some(prefix) = folder.parent().filter(|_| !boundary.is_among_private_files(folder)) else { return };
    let is_go = prefix.join("src/runtime").is_dir() && prefix.join("pkg/tool").is_dir();
    if is_go {
        layout.read(prefix);
    }
    for name in BESIDE_PROGRAMS.split(' ') {
        // In a GOPATH it is the module cache, of which `dependencies` takes only a part.
        if name != "pkg" || !prefix.join("pkg/mod").is_dir() {
            layout.read(prefix.join(name));
        }
    }
}
