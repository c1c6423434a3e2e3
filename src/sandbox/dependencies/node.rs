//! Gives the copy each `node_modules` of the checkout, as a folder of links.
//!
//! A link to the whole folder would not do: a workspace's package would then be the checkout's, on both sides.

use std::path::{Path, PathBuf};

use crate::sandbox::boundary::{Boundary, entries, name_of};
use crate::sandbox::layout::{Layout, WORKTREE};

/// The hidden folders in `node_modules` that hold packages. Others are caches, which a tool makes anew in the copy.
const PACKAGE_STORES: [&str; 4] = [".pnpm", ".store", ".bun", ".prisma"];

/// Adds each `node_modules` among the repository's `untracked` folders.
pub(super) fn add(layout: &mut Layout, boundary: &Boundary<'_>, untracked: &[PathBuf]) {
    for modules in untracked.iter().filter(|folder| folder.ends_with("node_modules")) {
        layout.read(boundary.root.join(modules));
        for package in packages(&boundary.root.join(modules)) {
            if let (Ok(link), Some(original)) = (package.strip_prefix(&boundary.root), original(boundary, &package)) {
                layout.link(Path::new(WORKTREE).join(link), original);
            }
        }
        if modules.iter().count() == 1 {
            layout.append("PATH", Path::new(WORKTREE).join("node_modules/.bin"));
        }
    }
}

/// The packages and programs in a `node_modules`.
fn packages(modules: &Path) -> Vec<PathBuf> {
    let mut packages = Vec::new();
    for entry in entries(modules) {
        let name = name_of(&entry);
        if (name.starts_with('@') || name == ".bin") && !entry.is_symlink() {
            packages.extend(entries(&entry));
        } else if !name.starts_with('.') || PACKAGE_STORES.contains(&name.as_str()) {
            packages.push(entry);
        }
    }
    packages
}

/// What a package's link in the copy leads to: the installed package, or the copy's own code for one of the workspace.
fn original(boundary: &Boundary<'_>, package: &Path) -> Option<PathBuf> {
    let real = package.canonicalize().ok()?;
    let inside = real.strip_prefix(&boundary.root).ok()?;
    if !inside.iter().any(|name| name == "node_modules") {
        return Some(Path::new(WORKTREE).join(inside));
    }
    // pnpm copies a `file:` dependency into a folder that is named after its path: `tax@file+packages+tax`.
    let copied_from = inside.iter().find_map(|name| Some(name.to_str()?.split_once("@file+")?.1.replace('+', "/")));
    match copied_from.filter(|path| boundary.is_tracked(&Path::new(path).join("package.json"))) {
        Some(path) => Some(Path::new(WORKTREE).join(path)),
        None => Some(real),
    }
}
