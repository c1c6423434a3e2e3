//! Pairs deleted files with added ones by git's measure of similarity.
//!
//! libgit2 has a measure of its own, which pairs other files than GitHub's diff does, and it
//! fails on the blobs that a partial clone lacks.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::ffi::OsStr;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use git2::Oid;
use rayon::prelude::*;

use super::stored::{self, blob_id};
use super::{ChangedFile, FileKind, FileVersion, Repo};
use crate::domain::Result;

/// The lowest score of a rename. Scores are thousandths of the larger file that the two have in common.
const RENAMED: usize = 500;
/// From this score on, a file that kept its base name is preferred to a more similar one.
const MOVED: usize = 750;
/// Past this many comparisons only files that keep their content or name are paired, as by git's `diff.renameLimit`.
const MOST_PAIRS: usize = 1000 * 1000;
/// How many parts of a path, from its end, may then count as its name.
const MOST_PARTS: usize = 5;
/// How many bytes of a file are compared.
const LARGEST_FILE: usize = 16 << 20;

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
            (old, new) => result.push(ChangedFile::of_shared(old, new)),
        }
    }
    for find in [identical, moved, similar] {
        for (from, to) in find(repo, &present(&deleted), &present(&added))? {
            if deleted[from].is_some() && added[to].is_some() {
                result.push(ChangedFile::of_shared(deleted[from].take(), added[to].take()));
            }
        }
    }
    result.extend(deleted.into_iter().flatten().map(|old| ChangedFile::of_shared(Some(old), None)));
    result.extend(added.into_iter().flatten().map(|new| ChangedFile::of_shared(None, Some(new))));
    Ok(result)
}

/// A file that has no partner yet, and its index among the deleted or the added files.
type Candidate = (usize, Arc<FileVersion>);

/// The files that have not been paired yet.
fn present(versions: &[Option<Arc<FileVersion>>]) -> Vec<Candidate> {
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

/// The pairs that are much alike, and have a name that no other deleted or added file has.
fn moved(repo: &Repo, deleted: &[Candidate], added: &[Candidate]) -> Result<Vec<(usize, usize)>> {
    let mut pairs = Vec::new();
    // Where there are too many to compare, files such as `index.js` are told apart by their folders.
    for parts in 1..=if deleted.len() * added.len() > MOST_PAIRS { MOST_PARTS } else { 1 } {
        let (old, new) = (by_unique_name(deleted, parts), by_unique_name(added, parts));
        pairs.extend(new.iter().filter_map(|(name, new)| old.get(name).copied().flatten().zip(*new)));
    }
    pairs.sort_unstable_by_key(|(old, new)| (new.0, old.0));
    pairs.dedup_by_key(|(_, new)| new.0);
    let if_moved = |((from, old), (to, new)): (&Candidate, &Candidate)| {
        let (old, new) = (Signature::read(repo, old)?, Signature::read(repo, new)?);
        let shared = |(piece, bytes): (&u64, &usize)| new.pieces.get(piece).map_or(0, |theirs| *theirs.min(bytes));
        Ok((old.score(&new, old.pieces.iter().map(shared).sum()) >= MOVED).then_some((*from, *to)))
    };
    pairs.into_par_iter().map(if_moved).filter_map(Result::transpose).collect()
}

/// Each file by the last `parts` of its path. `None` where several have those.
fn by_unique_name(candidates: &[Candidate], parts: usize) -> HashMap<Vec<&OsStr>, Option<&Candidate>> {
    let mut by_name = HashMap::new();
    for candidate in candidates {
        let name = candidate.1.raw_path.iter().rev().take(parts).collect();
        by_name.entry(name).and_modify(|only| *only = None).or_insert(Some(candidate));
    }
    by_name
}

/// Every pair that is similar enough, best first.
fn similar(repo: &Repo, deleted: &[Candidate], added: &[Candidate]) -> Result<Vec<(usize, usize)>> {
    if !(1..=MOST_PAIRS).contains(&(deleted.len() * added.len())) {
        return Ok(Vec::new());
    }
    let read = |(_, version): &Candidate| Signature::read(repo, version);
    let old_signatures: Vec<_> = deleted.par_iter().map(read).collect::<Result<_>>()?;
    // For each piece, the deleted files that have it, with the bytes that it accounts for there.
    let mut holders: HashMap<u64, Vec<(usize, usize)>> = HashMap::new();
    for (index, signature) in old_signatures.iter().enumerate() {
        signature.pieces.iter().for_each(|(piece, bytes)| holders.entry(*piece).or_default().push((index, *bytes)));
    }
    let old_names: Vec<_> = deleted.iter().map(|(_, old)| old.raw_path.file_name()).collect();
    let rank_sources = |candidate @ (to, new): &Candidate| -> Result<Vec<_>> {
        let (signature, name) = (read(candidate)?, new.raw_path.file_name());
        let mut shared = vec![0; deleted.len()];
        for (piece, bytes) in &signature.pieces {
            holders.get(piece).into_iter().flatten().for_each(|(index, theirs)| shared[*index] += bytes.min(theirs));
        }
        let scores = old_signatures.iter().zip(shared).map(|(old, shared)| old.score(&signature, shared));
        let similar = scores.enumerate().filter(|(_, score)| *score >= RENAMED);
        Ok(similar.map(|(index, score)| (Reverse((score, old_names[index] == name)), *to, deleted[index].0)).collect())
    };
    let mut ranked = added.par_iter().map(rank_sources).collect::<Result<Vec<_>>>()?.concat();
    ranked.par_sort_unstable();
    Ok(ranked.into_iter().map(|(_, to, from)| (from, to)).collect())
}

/// How many bytes of a file each distinct piece accounts for. A piece is a line, cut every 64 bytes.
#[derive(Default)]
struct Signature {
    size: usize,
    pieces: HashMap<u64, usize>,
}

impl Signature {
    fn read(repo: &Repo, version: &FileVersion) -> Result<Self> {
        Ok(match version.kind {
            FileKind::File => Self::of(&stored::bytes(repo, version, LARGEST_FILE)?),
            _ => Self::default(),
        })
    }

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

    /// The score of a pair that has `shared` bytes in common, from 0 to 1000.
    fn score(&self, other: &Self, shared: usize) -> usize {
        shared * 1000 / self.size.max(other.size).max(1)
    }
}
