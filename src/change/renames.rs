//! Pairs deleted files with added ones by git's measure of similarity.
//!
//! libgit2 has a measure of its own, which pairs other files than GitHub's diff does, and it
//! fails on the blobs that a partial clone lacks.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use git2::Oid;
use rayon::prelude::*;

use super::stored::{self, blob_id};
use super::{ChangedFile, FileKind, FileVersion, Repo};
use crate::domain::Result;

/// The lowest score of a rename. Scores are thousandths of the larger file that the two have in common.
const RENAMED: usize = 500;
/// From this score on, a file that kept its base name is preferred to a more similar one.
const MOVED: usize = 750;
/// Past this many comparisons only identical files are paired, as with git's `diff.renameLimit`.
const MOST_PAIRS: usize = 1000 * 1000;
/// How many bytes of a file on disk are compared.
const LARGEST_FILE: usize = 64 << 20;

/// Joins each deleted file with the added one that it has become: identical ones first, then similar ones.
pub(super) fn pair(repo: &Repo, files: Vec<ChangedFile>) -> Result<Vec<ChangedFile>> {
    if !files.iter().any(|file| file.new.is_none()) || !files.iter().any(|file| file.old.is_none()) {
        return Ok(files);
    }
    let mut result = Vec::new();
    let mut deleted = Vec::new();
    let mut added = Vec::new();
    for file in files {
        match (file.old, file.new) {
            (Some(old), None) => deleted.push(Some(old)),
            (None, Some(new)) => added.push(Some(new)),
            (old, new) => result.push(ChangedFile::new(old, new)),
        }
    }
    for find in [identical, similar] {
        for (from, to) in find(repo, &present(&deleted), &present(&added))? {
            if deleted[from].is_some() && added[to].is_some() {
                result.push(ChangedFile::new(deleted[from].take(), added[to].take()));
            }
        }
    }
    result.extend(deleted.into_iter().flatten().map(|old| ChangedFile::new(Some(old), None)));
    result.extend(added.into_iter().flatten().map(|new| ChangedFile::new(None, Some(new))));
    Ok(result)
}

/// A file that has no partner yet, and its index among the deleted or the added files.
type Candidate = (usize, FileVersion);

/// The files that have not been paired yet.
fn present(versions: &[Option<FileVersion>]) -> Vec<Candidate> {
    versions.iter().enumerate().filter_map(|(index, version)| Some((index, version.clone()?))).collect()
}

/// Whether the two have the same name, their folders aside.
fn same_name(old: &FileVersion, new: &FileVersion) -> bool {
    old.raw_path.file_name() == new.raw_path.file_name()
}

/// The indices of the pairs with the same content. Of several, one with the same name is preferred.
fn identical(repo: &Repo, deleted: &[Candidate], added: &[Candidate]) -> Result<Vec<(usize, usize)>> {
    let mut by_blob: HashMap<Option<Oid>, Vec<&Candidate>> = HashMap::new();
    for candidate in deleted {
        by_blob.entry(candidate.1.blob).or_default().push(candidate);
    }
    let mut pairs = Vec::new();
    for (to, new) in added {
        let blob = blob_id(repo, new)?;
        let Some(copies) = by_blob.get_mut(&Some(blob)) else { continue };
        let fitting = copies.iter().enumerate().filter(|(_, (_, old))| old.kind == new.kind);
        if let Some((position, _)) = fitting.min_by_key(|(_, (_, old))| !same_name(old, new)) {
            pairs.push((copies.remove(position).0, *to));
        }
    }
    Ok(pairs)
}

/// Every pair that is similar enough, best first.
fn similar(repo: &Repo, deleted: &[Candidate], added: &[Candidate]) -> Result<Vec<(usize, usize)>> {
    if !(1..=MOST_PAIRS).contains(&(deleted.len() * added.len())) {
        return Ok(Vec::new());
    }
    let signatures = |candidates: &[Candidate]| -> Result<Vec<Signature>> {
        let signature = |(_, version): &Candidate| match version.kind {
            FileKind::File => Ok(Signature::of(&stored::bytes(repo, version, LARGEST_FILE)?)),
            _ => Ok(Signature::default()),
        };
        candidates.par_iter().map(signature).collect()
    };
    let old_signatures = signatures(deleted)?;
    let new_signatures = signatures(added)?;
    let is_only = |side: &[Candidate], version| side.iter().filter(|(_, other)| same_name(other, version)).count() == 1;
    let mut ranked = Vec::new();
    for ((to, new), new_signature) in added.iter().zip(&new_signatures) {
        for ((from, old), old_signature) in deleted.iter().zip(&old_signatures) {
            let score = old_signature.similarity(new_signature);
            if score >= RENAMED {
                let kept_name = same_name(old, new);
                let moved = kept_name && score >= MOVED && is_only(deleted, old) && is_only(added, new);
                ranked.push((Reverse((moved, score, kept_name)), *to, *from));
            }
        }
    }
    ranked.sort_unstable();
    Ok(ranked.into_iter().map(|(_, to, from)| (from, to)).collect())
}

/// How many bytes of a file each distinct piece accounts for. A piece is a line, cut every 64 bytes.
#[derive(Default)]
struct Signature {
    size: usize,
    pieces: HashMap<u64, usize>,
}

impl Signature {
    /// Counts the pieces of a file, with CRLF taken for LF.
    fn of(bytes: &[u8]) -> Self {
        let mut pieces = HashMap::new();
        for line in bytes.split_inclusive(|&byte| byte == b'\n') {
            let unix = line.strip_suffix(b"\r\n").map(|bare| [bare, b"\n"].concat());
            for piece in unix.as_deref().unwrap_or(line).chunks(64) {
                let mut hasher = DefaultHasher::new();
                piece.hash(&mut hasher);
                *pieces.entry(hasher.finish()).or_default() += piece.len();
            }
        }
        Self { size: bytes.len(), pieces }
    }

    /// The score of a pair, from 0 to 1000. It is 0 where the sizes alone rule out a rename.
    fn similarity(&self, other: &Self) -> usize {
        let smaller = self.size.min(other.size);
        let larger = self.size.max(other.size);
        if smaller == 0 || smaller * 1000 < larger * RENAMED {
            return 0;
        }
        let shared = |(piece, bytes): (&u64, &usize)| other.pieces.get(piece).map_or(0, |theirs| *theirs.min(bytes));
        self.pieces.iter().map(shared).sum::<usize>() * 1000 / larger
    }
}
