//! Reads blobs on many threads at once, and of a large one only the start.

use git2::{ErrorCode, Oid, Repository};

use super::Repo;
use super::lfs::Pointer;
use super::text_change::{Hunk, hunks_of_blobs};
use crate::domain::Result;

impl Repo {
    /// The bytes of a blob.
    pub(super) fn blob(&self, id: Oid) -> Result<Vec<u8>> {
        let read = |git: &Repository| git.find_blob(id).map(|blob| blob.content().to_vec());
        match self.objects.with(read).or_else(|_| read(&self.git())) {
            // A partial clone lacks blobs, and only git can fetch them.
            Err(error) if error.code() == ErrorCode::NotFound => {
                self.run_remote_git(&["cat-file", "blob", &id.to_string()])
            }
            found => Ok(found?),
        }
    }

    /// The bytes of a blob, which may be cut one byte past `limit`. libgit2 cannot stop half-way, and git can.
    pub(super) fn blob_up_to(&self, id: Oid, limit: usize) -> Result<Vec<u8>> {
        const WORTH_A_PROCESS: usize = 16 << 20;
        let size = self.objects.with(|git| size_of(git, id)).unwrap_or(0);
        if size > limit.max(WORTH_A_PROCESS) {
            let arguments = ["-c", "core.bigFileThreshold=1m", "cat-file", "blob", &id.to_string()];
            if let Some(start) = self.first_bytes_from_git(&arguments, limit + 1) {
                return Ok(start);
            }
        }
        self.blob(id)
    }

    /// The texts of two blobs and their hunks, if both are plain UTF-8 within `limit`. It spares the hashing that a
    /// diff of other texts takes.
    pub(super) fn diff_of_plain_blobs(&self, ids: [Oid; 2], limit: usize) -> Option<([String; 2], Vec<Hunk>)> {
        let compare = |git: &Repository| {
            if size_of(git, ids[0])?.max(size_of(git, ids[1])?) > limit {
                return Ok(None);
            }
            let (old, new) = (git.find_blob(ids[0])?, git.find_blob(ids[1])?);
            let Some((old_text, new_text)) = plain_text(old.content()).zip(plain_text(new.content())) else {
                return Ok(None);
            };
            Ok(Some(([old_text, new_text], hunks_of_blobs(&old, &new)?)))
        };
        self.objects.with(compare).ok()?
    }
}

fn size_of(git: &Repository, id: Oid) -> Result<usize, git2::Error> {
    Ok(git.odb()?.read_header(id)?.0)
}

/// The text of bytes that need no decoding, and stand for nothing else.
fn plain_text(bytes: &[u8]) -> Option<String> {
    let text = encoding_rs::UTF_8.decode_without_bom_handling_and_without_replacement(bytes)?;
    let is_plain =
        !text.starts_with('\u{feff}') && memchr::memchr(0, bytes).is_none() && Pointer::parse(bytes).is_none();
    is_plain.then(|| text.into_owned())
}
