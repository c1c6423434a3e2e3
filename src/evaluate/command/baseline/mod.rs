//! What a check's commands said of the merge base. It holds hashes only, since the cache must keep no secret.

mod hasher;
mod pairing;
mod run;

pub(super) use hasher::OutputHasher;
use hasher::hash_source_line;
pub(super) use run::{BaseRun, as_merged};
use serde::{Deserialize, Serialize};

use super::failure::{Failure, PlacedDiagnostic, Resolved};
use super::identity::SeenDiagnostics;
use crate::domain::Fingerprint;

/// The result of a check on the merge base, in the form in which it is cached.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Baseline {
    diagnostics: Vec<OldDiagnostic>,
    pub failures: Vec<OldFailure>,
    /// False where a script takes files and all of them are new, so that it did not run on the base.
    #[serde(rename = "is_whole")]
    pub ran_every_script: bool,
    /// Whether a command failed there without a list of problems, or with one that was not whole.
    #[serde(skip)]
    pub has_incomplete_failure: bool,
}

/// One of the base's diagnostics.
#[derive(Serialize, Deserialize)]
struct OldDiagnostic {
    /// Its message, or a test's name.
    #[serde(rename = "gist")]
    message: Fingerprint,
    /// `None` for a test, and for what names no file.
    place: Option<OldPlace>,
    #[serde(rename = "body")]
    free_text: Vec<Fingerprint>,
}

/// Where such a diagnostic stands in the base.
#[derive(Serialize, Deserialize)]
struct OldPlace {
    path: String,
    /// 0 for the whole file.
    line: u32,
    /// The line's text, without white space.
    text: Fingerprint,
}

/// A command that failed on the base. The fields are those of [`Failure`] and its command.
#[derive(Serialize, Deserialize)]
pub(super) struct OldFailure {
    pub key: String,
    pub status: i32,
    /// Whether it had any diagnostic.
    pub has_list: bool,
    pub has_count: bool,
    #[serde(rename = "loose")]
    pub unmatched_lines: Vec<Fingerprint>,
}

impl Baseline {
    /// Hashes the failures of a run on the base.
    fn of(failures: &[Failure], hasher: &OutputHasher<'_>) -> Self {
        let mut baseline = Self::default();
        let mut seen = SeenDiagnostics::default();
        for failure in failures {
            let hash_lines = |lines: &[usize]| lines.iter().map(|&at| hasher.line(failure, at)).collect();
            for placed in failure.diagnostics.iter().filter(|placed| seen.insert(failure, placed)) {
                baseline.diagnostics.push(OldDiagnostic {
                    message: hasher.message(failure, placed),
                    place: OldPlace::of(placed, hasher),
                    free_text: hash_lines(&placed.free_text),
                });
            }
            baseline.has_incomplete_failure |= !failure.is_plain_list();
            baseline.failures.push(OldFailure {
                key: failure.command.key.clone(),
                status: failure.command.status,
                has_list: !failure.diagnostics.is_empty(),
                has_count: failure.has_count,
                unmatched_lines: hash_lines(&failure.unmatched_lines),
            });
        }
        baseline
    }

    /// Whether it has all that the commands would say of the base.
    pub fn is_complete(&self) -> bool {
        self.ran_every_script && !self.has_incomplete_failure
    }

    /// The failures of the command with this key. A command in a loop, or run in batches, may have several.
    pub fn failures_of(&self, key: &str) -> Vec<&OldFailure> {
        self.failures.iter().filter(|failure| failure.key == key).collect()
    }

    /// Whether the command with this key did not fail, and no failure kept it from running.
    pub fn has_passed(&self, key: &str) -> bool {
        self.ran_every_script && self.failures.iter().all(|failure| failure.key != key && failure.has_list)
    }
}

impl OldPlace {
    /// The place of one of the base's diagnostics, unless it is a test or names no file.
    fn of(placed: &PlacedDiagnostic, hasher: &OutputHasher<'_>) -> Option<Self> {
        let Resolved::File { path, location, .. } = &placed.place else { return None };
        if placed.is_test() {
            return None;
        }
        let text = hasher.checkout.text(path).unwrap_or_default();
        let line = location.line.unwrap_or(0).min(text.count());
        Some(Self { path: path.clone(), line, text: hash_source_line(&text, line) })
    }
}
