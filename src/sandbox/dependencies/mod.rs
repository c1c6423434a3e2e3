//! Lets a script read the project's installed dependencies, from where its tools would look for them.
//!
//! Only folders of packages are asked for, never the folder above, which holds settings and credentials. Nothing that
//! the change can write, such as a manifest or a symlink, chooses a folder.

mod caches;
mod node;
mod python;
mod ruby;

use super::boundary::Boundary;
use super::layout::Layout;

/// Adds the dependencies of every language to the layout. `changed` are the paths under review.
pub(super) fn add(layout: &mut Layout, boundary: &Boundary<'_>, changed: &[&str]) {
    let untracked = boundary.untracked_folders();
    python::add(layout, boundary, &untracked, changed);
    node::add(layout, boundary, &untracked);
    ruby::add(layout, boundary, &untracked);
    caches::add(layout, boundary);
}
