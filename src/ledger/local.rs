//! A branch's ledger, kept under the git directory.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::marker::{VERSION, refuse_newer};
use super::{Decision, Ledger, transcripts};
use crate::change::Repo;
use crate::domain::{FindingId, Problem, ReportedFinding, Result, Status, Tag};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');

#[derive(Default, Serialize, Deserialize)]
pub struct LocalLedger {
    version: u32,
    pub ledger: Ledger,
    pub decisions: Vec<Decision>,
    /// The commit that the latest full review was measured from.
    #[serde(default)]
    pub base: String,
    /// For each entry, how many lines of the base had its text and were not reported, when it was last seen.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(super) twins_in_base: BTreeMap<FindingId, usize>,
    /// The latest step in the branch's reflog. Another branch of the same name has not taken it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    step: Option<Tag>,
    #[serde(skip)]
    file: PathBuf,
    /// Held until this is dropped, so that two runs cannot lose each other's writes.
    #[serde(skip)]
    lock: Option<File>,
}

impl LocalLedger {
    /// The checked-out branch's, also from before the branch was renamed.
    pub fn read(repo: &Repo) -> Result<Self> {
        Ok(Self::from_file(file_of(&repo.private_folder(), &Self::name(repo)))?.of_this_branch(repo))
    }

    /// An empty one, if this is of a deleted branch that had the same name.
    fn of_this_branch(self, repo: &Repo) -> Self {
        let Some(steps) = repo.branch_steps() else { return self };
        let step = steps.first().cloned();
        if self.step.as_ref().is_none_or(|known| steps.contains(known)) {
            Self { step, ..self }
        } else {
            Self { step, file: self.file, ..Self::default() }
        }
    }

    /// Another branch on which one of these findings is justified.
    pub fn branch_that_justifies(&self, findings: &[&ReportedFinding]) -> Option<String> {
        let is_among_them = |entry: &super::Entry| {
            entry.status == Status::Justified && findings.iter().any(|it| it.fingerprint == entry.fingerprint)
        };
        let files = fs::read_dir(self.file.parent()?).ok()?.flatten().map(|entry| entry.path());
        let others = files.filter(|file| *file != self.file).filter_map(|file| Self::from_file(file).ok());
        let file = others.filter(|other| other.ledger.entries.iter().any(is_among_them)).map(|it| it.file).min()?;
        Some(percent_decode_str(file.file_stem()?.to_str()?).decode_utf8().ok()?.into_owned())
    }

    /// The name of the branch that it is stored under.
    pub fn name(repo: &Repo) -> String {
        let is_stored = |name: &String| file_of(&repo.private_folder(), name).exists();
        let former = || repo.former_branch_names().into_iter().find(is_stored);
        Some(repo.branch()).filter(is_stored).or_else(former).unwrap_or_else(|| repo.branch())
    }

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

    pub fn read_for_update(repo: &Repo) -> Result<Self> {
        let (folder, branch) = (&repo.private_folder(), &repo.branch());
        let file = file_of(folder, branch);
        let acquire = || {
            let ledgers = file.parent().unwrap_or(folder);
            fs::create_dir_all(ledgers)?;
            let lock = File::create(ledgers.join("lock"))?;
            lock.lock().map(|()| lock)
        };
        let lock = acquire().map_err(|error| cannot_write(&file, &error))?;
        let name = Self::name(repo);
        if name != *branch {
            fs::rename(file_of(folder, &name), &file).map_err(|error| cannot_write(&file, &error))?;
            transcripts::rename(folder, &name, branch);
        }
        Ok(Self { lock: Some(lock), ..Self::from_file(file)?.of_this_branch(repo) })
    }

    /// Replaces the file in one step. A ledger that was read without a lock is never written.
    pub fn save(&mut self) -> Result<()> {
        let has_answers = self.decisions.iter().any(|decision| matches!(decision, Decision::Answer { .. }));
        self.version = if has_answers { 2 } else { self.ledger.version() };
        let write = || crate::files::replace(&self.file, &serde_json::to_vec_pretty(&*self)?);
        self.lock.as_ref().map_or(Ok(()), |_| write()).map_err(|error| cannot_write(&self.file, &error))
    }
}

pub(super) fn file_name_of(branch: &str) -> String {
    let name = utf8_percent_encode(branch, ESCAPED).to_string();
    if name.len() > 200 { crate::domain::Fingerprint::of(&[branch]).to_string() } else { name }
}

fn file_of(folder: &Path, branch: &str) -> PathBuf {
    folder.join("ledgers").join(format!("{}.json", file_name_of(branch)))
}

fn cannot_write(file: &Path, error: &io::Error) -> Problem {
    Problem::new(
        format!("the ledger {} cannot be written: {error}", file.display()),
        "make the git directory writable, or pass `--no-write`",
    )
}
