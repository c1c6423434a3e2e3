//! Gives a script the installed gems and `vendor/bundle`, with the copy's `lib` ahead of them.

use std::path::{Path, PathBuf};

use crate::sandbox::boundary::{Boundary, entries, name_of};
use crate::sandbox::layout::{HOME, Layout, WORKTREE};

/// The parts of a folder of gems. If that is `~/.gem`, the key for pushing gems lies beside them.
const GEM_FOLDERS: [&str; 5] = ["gems", "specifications", "extensions", "plugins", "bin"];
/// Where `gem install --user-install` puts gems, in a folder for each version of Ruby.
const USER_FOLDERS: [&str; 2] = [".gem/ruby", ".local/share/gem/ruby"];

/// Adds Ruby's gems. `untracked` are the repository's folders that may hold a bundle.
pub(super) fn add(layout: &mut Layout, boundary: &Boundary<'_>, untracked: &[PathBuf]) {
    layout.append("RUBYLIB", Path::new(WORKTREE).join("lib"));
    layout.read("/var/lib/gems");
    for name in ["GEM_HOME", "GEM_PATH"] {
        let Some(value) = boundary.variable(name) else { continue };
        for folder in std::env::split_paths(&value) {
            read_gems(layout, &folder);
        }
        layout.set(name, value);
    }
    for user_folder in USER_FOLDERS {
        for version in entries(&boundary.in_home(user_folder).unwrap_or_default()) {
            read_gems(layout, &version);
            layout.link(Path::new(HOME).join(user_folder).join(name_of(&version)), version);
        }
    }
    for folder in untracked {
        let bundle = if folder.ends_with("vendor") { folder.join("bundle") } else { folder.clone() };
        if bundle.ends_with("vendor/bundle")
            && let Some(gems) = boundary.admit(&boundary.root.join(&bundle).join("ruby"))
        {
            layout.link(Path::new(WORKTREE).join(bundle).join("ruby"), &gems);
            layout.read(gems);
            layout.set("BUNDLE_PATH", "vendor/bundle");
        }
    }
}

/// Asks for the gems in a folder.
fn read_gems(layout: &mut Layout, folder: &Path) {
    for name in GEM_FOLDERS {
        layout.read(folder.join(name));
    }
}
