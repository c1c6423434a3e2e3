//! A file's bytes as git has them, or would after `git add`.
//!
//! Reviewing these gives one result before and after a commit, and never shows what a filter encrypts.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use git2::{AttrCheckFlags, AttrValue, ErrorCode, ObjectType, Odb, Oid};

use super::{FileKind, FileVersion, Repo};
use crate::domain::{Problem, Result};
use crate::files;

/// The bytes that git has of a version, or would store. They may be cut one byte past `limit`.
pub(super) fn bytes(repo: &Repo, version: &FileVersion, limit: usize) -> Result<Vec<u8>> {
    if version.blob.is_some() || version.kind != FileKind::File {
        return unconverted(repo, version, limit);
    }
    // This also spares a review of every file the search for each one's attributes.
    if let Some(blob) = version.same_in_index {
        return repo.blob_up_to(blob, limit);
    }
    if needs_git(repo, &version.raw_path)? {
        return version.converted.get_or_init(|| convert_with_git(repo, &version.raw_path)).clone();
    }
    let bytes = unconverted(repo, version, limit)?;
    if bytes.len() > limit || !has_crlf(&bytes) || !stores_lf(repo, &version.raw_path, &bytes)? {
        return Ok(bytes);
    }
    let stays = |&(index, byte): &(usize, &u8)| !(*byte == b'\r' && bytes.get(index + 1) == Some(&b'\n'));
    Ok(bytes.iter().enumerate().filter(stays).map(|(_, byte)| *byte).collect())
}

/// The ID that a file has as a blob, or would have.
pub(super) fn blob_id(repo: &Repo, version: &FileVersion) -> Result<Oid> {
    const HELD_IN_MEMORY: usize = 16 << 20;
    if let Some(id) = version.blob.or(version.same_in_index) {
        return Ok(id);
    }
    let (mut content, path) = (bytes(repo, version, HELD_IN_MEMORY)?, &version.raw_path);
    if content.len() > HELD_IN_MEMORY && !needs_git(repo, path)? {
        if !stores_lf(repo, path, content.trim_ascii_end())? {
            return Ok(Oid::hash_file(ObjectType::Blob, repo.root().join(path))?);
        }
        content = bytes(repo, version, usize::MAX)?;
    }
    Ok(Oid::hash_object(ObjectType::Blob, &content)?)
}

/// The blob, or the file as it is on disk. A symlink gives its target and is never followed.
pub(super) fn unconverted(repo: &Repo, version: &FileVersion, limit: usize) -> Result<Vec<u8>> {
    let path = repo.root().join(&version.raw_path);
    let from_disk = || match version.kind {
        FileKind::Symlink => Ok(fs::read_link(&path)?.into_os_string().into_encoded_bytes()),
        _ => read_up_to(&path, limit),
    };
    match (version.kind, version.blob) {
        (FileKind::Submodule, id) => Ok(id.map(|id| id.as_bytes().to_vec()).unwrap_or_default()),
        (_, Some(id)) => repo.blob_up_to(id, limit),
        (_, None) => from_disk().map_err(|error| {
            let message = format!("`{}` cannot be read: {error}", version.raw_path.display());
            Problem::new(message, "make it readable, or add it to `.gitignore`")
        }),
    }
}

/// Reads to one byte past `limit`, which tells a file that is too large.
pub(super) fn read_up_to(file: &Path, limit: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(file)?.take((limit as u64).saturating_add(1)).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Whether a version has the executable bit, in git or on disk.
pub(super) fn is_executable(repo: &Repo, version: &FileVersion) -> bool {
    match version.blob {
        Some(_) => version.executable,
        None => files::is_executable(&repo.root().join(&version.raw_path)),
    }
}

/// The name of the filter that `.gitattributes` gives a path.
pub(super) fn filter_of(repo: &Repo, path: &Path) -> Result<Option<String>> {
    let git = repo.git();
    Ok(match AttrValue::from_bytes(git.get_attr_bytes(path, "filter", AttrCheckFlags::default())?) {
        AttrValue::String(name) => Some(name.into()),
        _ => None,
    })
}

/// Whether git converts more than line endings here. libgit2 runs no filter and knows no encoding.
pub(super) fn needs_git(repo: &Repo, path: &Path) -> Result<bool> {
    let git = repo.git();
    for name in ["filter", "working-tree-encoding", "ident"] {
        let value = AttrValue::from_bytes(git.get_attr_bytes(path, name, AttrCheckFlags::default())?);
        if !matches!(value, AttrValue::Unspecified | AttrValue::False) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Has git store the file in a temporary folder, so that the repository gains no object.
fn convert_with_git(repo: &Repo, path: &Path) -> Result<Vec<u8>> {
    let objects = files::temporary_folder()?;
    let arguments = ["-c", "core.safecrlf=false", "hash-object", "-w", "--"].map(AsRef::as_ref);
    let variables = [("GIT_OBJECT_DIRECTORY", objects.path())];
    let printed = repo.run_local_git(&[&arguments[..], &[path.as_os_str()]].concat(), &variables).map_err(|cause| {
        Problem::new(
            format!("`{}` cannot be read as git would store it: {cause}", path.display()),
            "mend its filter or its line in `.gitattributes`, so that `git add` takes it",
        )
    })?;
    let store = Odb::new()?;
    store.add_disk_alternate(&objects.path().to_string_lossy())?;
    let object = store.read(String::from_utf8_lossy(&printed).trim().parse()?)?;
    Ok(object.data().to_vec())
}

/// Whether any line ends in CRLF.
fn has_crlf(bytes: &[u8]) -> bool {
    memchr::memmem::find(bytes, b"\r\n").is_some()
}

/// Whether `git add` would turn this file's CRLF into LF.
fn stores_lf(repo: &Repo, path: &Path, bytes: &[u8]) -> Result<bool> {
    let in_index = {
        let git = repo.git();
        let attribute = |name| git.get_attr_bytes(path, name, AttrCheckFlags::default()).map(AttrValue::from_bytes);
        // `input` is the one value that is no boolean.
        let autocrlf =
            git.config()?.get_bool("core.autocrlf").unwrap_or_else(|error| error.code() != ErrorCode::NotFound);
        match attribute("text")? {
            AttrValue::False => return Ok(false),
            AttrValue::String("auto") => {}
            AttrValue::Unspecified if attribute("eol")? == AttrValue::Unspecified => {
                if !autocrlf {
                    return Ok(false);
                }
            }
            _ => return Ok(true),
        }
        git.index()?.get_path(path, 0).map(|entry| entry.id)
    };
    // Where git decides for itself, it leaves alone what looks binary, and what was committed with CRLF.
    let has_lone_cr = memchr::memchr_iter(b'\r', bytes).any(|index| bytes.get(index + 1) != Some(&b'\n'));
    if has_lone_cr || bytes.contains(&0) {
        return Ok(false);
    }
    Ok(!in_index.is_some_and(|blob| repo.blob(blob).is_ok_and(|committed| has_crlf(&committed))))
}
