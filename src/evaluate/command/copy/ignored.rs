//! Gives a copy what git ignores in the head. A run there may write to it, so it is copied if it can be.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use crate::files;
use crate::text::static_regex;

static_regex!(
    /// The names of caches, which a copy does without.
    CACHE,
    r"(?i)^target$|cache|\.tsbuildinfo$|^\.gradle$"
);
static_regex!(
    /// The names of build products, with which the base's tests would try the head's code.
    BUILT,
    r"^(?:build|dist|out|obj|lib|\.next|[^.]*\.(?:o|a|obj|class|out|exe|test))$"
);
/// The most bytes of a file or folder that is copied.
const MAX_COPIED_BYTES: u64 = 200 << 20;
/// The most entries of a folder that is copied.
const MAX_COPIED_ENTRIES: usize = 20_000;

/// Whether this is the name of a cache.
pub(super) fn is_cache(name: &str) -> bool {
    CACHE.is_match(name)
}

/// Whether this is the name of a build product.
pub(super) fn is_built(name: &str) -> bool {
    BUILT.is_match(name)
}

/// Copies a file or folder. Installed packages, symlinks and what is too large are linked instead. A build product is
/// never linked, but left out.
pub(super) fn copy_or_link(original: &Path, in_copy: &Path) -> io::Result<()> {
    let name = original.file_name().unwrap_or_default().to_string_lossy();
    let holds_packages = ["node_modules", "vendor"].contains(&&*name) || original.join("pyvenv.cfg").exists();
    let entries = if holds_packages || original.is_symlink() { None } else { entries_if_small(original) };
    match entries {
        Some(entries) => entries.iter().try_for_each(|entry| copy_entry(entry, original, in_copy)),
        None if is_built(&name) => Ok(()),
        None => files::symlink(original, in_copy),
    }
}

/// A file, or a folder and all in it. `None` where that is too much to copy, or cannot be listed.
fn entries_if_small(original: &Path) -> Option<Vec<DirEntry>> {
    let entries: Vec<_> = WalkDir::new(original).into_iter().take(MAX_COPIED_ENTRIES + 1).collect();
    let entries: Vec<_> = entries.into_iter().collect::<Result<_, _>>().ok()?;
    let bytes: u64 = entries.iter().filter_map(|entry| entry.metadata().ok()).map(|metadata| metadata.len()).sum();
    (entries.len() <= MAX_COPIED_ENTRIES && bytes <= MAX_COPIED_BYTES).then_some(entries)
}

/// Copies one entry under `original`. A file keeps its time, or `make` would take it for built from the base.
fn copy_entry(entry: &DirEntry, original: &Path, in_copy: &Path) -> io::Result<()> {
    let from = entry.path();
    let inside = from.strip_prefix(original).map_err(io::Error::other)?;
    let to: PathBuf = in_copy.components().chain(inside.components()).collect();
    if entry.file_type().is_dir() {
        fs::create_dir(to)
    } else if entry.path_is_symlink() {
        files::symlink(&fs::read_link(from)?, &to)
    } else if from.is_file() {
        let mut copy = File::create(&to)?;
        io::copy(&mut File::open(from)?, &mut copy)?;
        let metadata = from.metadata()?;
        copy.set_modified(metadata.modified()?)?;
        copy.set_permissions(metadata.permissions())
    } else {
        // A socket or a pipe cannot be copied.
        files::symlink(from, &to)
    }
}
