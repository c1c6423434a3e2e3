//! A branch's ledger, kept under the git directory.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::marker::{VERSION, refuse_newer};
use super::{Decision, Entry, Ledger, file_name, transcripts};
use crate::change::Repo;
use crate::domain::{FindingId, Problem, ReportedFinding, Result, Status, Tag};

/// A branch's ledger and the decisions that were given at the command line, as one file holds them.
#[derive(Default, Serialize, Deserialize)]
pub struct LocalLedger {
    version: u32,
    pub ledger: Ledger,
    pub decisions: Vec<Decision>,
    /// The commit that the latest full review was measured from.
    #[serde(default)]
    pub base: String,
    /// For each entry, how many lines of the base had its text and were not reported, when it was last seen.
    #[serde(rename = "twins_in_base", default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(super) duplicates_in_base: BTreeMap<FindingId, usize>,
    /// The latest entry of the branch's reflog, which a new branch of the same name would not have.
    #[serde(rename = "step", default, skip_serializing_if = "Option::is_none")]
    reflog_entry: Option<Tag>,
    #[serde(skip)]
    file: PathBuf,
    /// Held until this is dropped, so that two runs cannot lose each other's writes.
    #[serde(skip)]
    lock: Option<File>,
}

impl LocalLedger {
    /// Reads the checked-out branch's ledger, also from before the branch was renamed. It takes no lock, and cannot be
    /// saved.
    pub fn read(repo: &Repo) -> Result<Self> {
        Ok(Self::from_file(ledger_path(&repo.private_folder(), &Self::name(repo)))?.unless_of_deleted_branch(repo))
    }

    /// Gives an empty ledger in place of one that was left by a deleted branch of the same name.
    fn unless_of_deleted_branch(self, repo: &Repo) -> Self {
        let Some(reflog) = repo.branch_steps() else { return self };
        let reflog_entry = reflog.first().cloned();
        if self.reflog_entry.as_ref().is_none_or(|known| reflog.contains(known)) {
            Self { reflog_entry, ..self }
        } else {
            Self { reflog_entry, file: self.file, ..Self::default() }
        }
    }

    /// The name of another branch on which one of these findings is justified.
    pub fn branch_that_justifies(&self, findings: &[&ReportedFinding]) -> Option<String> {
        let justifies_one = |entry: &Entry| {
            entry.status == Status::Justified && findings.iter().any(|finding| finding.fingerprint == entry.fingerprint)
        };
        let files = fs::read_dir(self.file.parent()?).ok()?.flatten().map(|entry| entry.path());
        let others = files.filter(|file| *file != self.file).filter_map(|file| Self::from_file(file).ok());
        let justifying = others.filter(|other| other.ledger.entries.iter().any(justifies_one));
        let file = justifying.map(|other| other.file).min()?;
        file_name::to_branch(file.file_stem()?.to_str()?)
    }

    /// The name that the checked-out branch's ledger is stored under: the branch's own, or one that it had before.
    pub fn name(repo: &Repo) -> String {
        let is_stored = |name: &String| ledger_path(&repo.private_folder(), name).exists();
        let branch = repo.branch();
        if is_stored(&branch) {
            return branch;
        }
        repo.former_branch_names().into_iter().find(is_stored).unwrap_or(branch)
    }

    /// Reads a ledger's file. A missing file gives an empty ledger.
    fn from_file(file: PathBuf) -> Result<Self> {
        let damaged = |cause: &dyn std::fmt::Display| {
            Problem::new(
                format!("the ledger {} cannot be read: {cause}", file.display()),
                "move it away, and the next review starts a new one",
            )
        };
        let stored = match fs::read(&file) {
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Self::default(),
            Err(error) => return Err(damaged(&error)),
            Ok(bytes) => {
                let value: Value = serde_json::from_slice(&bytes).map_err(|error| damaged(&error))?;
                refuse_newer(
                    &format!("the ledger {}", file.display()),
                    value["version"].as_u64().unwrap_or(0),
                    VERSION,
                )?;
                serde_json::from_value(value).map_err(|error| damaged(&error))?
            }
        };
        Ok(Self { file, ..stored })
    }

    /// Locks and reads the checked-out branch's ledger. That of a renamed branch is moved to the new name.
    pub fn read_for_update(repo: &Repo) -> Result<Self> {
        let folder = &repo.private_folder();
        let branch = &repo.branch();
        let file = ledger_path(folder, branch);
        let acquire = || {
            let ledgers = file.parent().unwrap_or(folder);
            fs::create_dir_all(ledgers)?;
            let lock = File::create(ledgers.join("lock"))?;
            lock.lock().map(|()| lock)
        };
        let lock = acquire().map_err(|error| cannot_write(&file, &error))?;
        let name = Self::name(repo);
        if name != *branch {
            fs::rename(ledger_path(folder, &name), &file).map_err(|error| cannot_write(&file, &error))?;
            transcripts::rename(folder, &name, branch);
        }
        Ok(Self { lock: Some(lock), ..Self::from_file(file)?.unless_of_deleted_branch(repo) })
    }

    /// Replaces the file in one step. A ledger that was read without a lock is never written.
    pub fn save(&mut self) -> Result<()> {
        let has_answers = self.decisions.iter().any(|decision| matches!(decision, Decision::Answer { .. }));
        self.version = if has_answers { 2 } else { self.ledger.version() };
        if self.lock.is_none() {
            return Ok(());
        }
        let write = || crate::files::replace(&self.file, &serde_json::to_vec_pretty(&*self)?);
        write().map_err(|error| cannot_write(&self.file, &error))
    }
}

/// The file of a branch's ledger, under Tiercel's `folder` in the git directory.
fn ledger_path(folder: &Path, branch: &str) -> PathBuf {
    folder.join("ledgers").join(format!("{}.json", file_name::of_branch(branch)))
}

/// The problem for a ledger that cannot be locked, moved or written.
fn cannot_write(file: &Path, error: &io::Error) -> Problem {
    Problem::new(
        format!("the ledger {} cannot be written: {error}", file.display()),
        "make the git directory writable, or pass `--no-write`",
    )
}
