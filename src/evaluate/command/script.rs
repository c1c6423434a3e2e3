//! Runs a check's script under `sh -ec`, on its files in batches.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Instant;

use crate::checks::Check;
use crate::evaluate::Redactor;
use crate::process::{self, Code, Program, Variables};
use crate::{files, text};

/// Bytes of file names in one run: well under every system's limit.
const BATCH_SIZE: usize = if cfg!(windows) { 7_000 } else { 100_000 };

const FLOODED: &str =
    "The command was stopped, since it prints without end; quiet it, or raise `tiercel.limits.command-output`.";

pub(super) struct Script<'a> {
    pub text: &'a str,
    pub check: &'a Check,
    pub folder: PathBuf,
    pub batches: Vec<Vec<OsString>>,
    pub variables: Variables,
    pub output_limit: usize,
}

/// A batch that exited with other than 0.
pub(super) struct Failed {
    pub code: i32,
    /// Its stdout and stderr, without colours.
    pub streams: [String; 2],
    pub truncated: bool,
}

impl Script<'_> {
    /// Also returns why it stopped, if a batch could not be run to its end.
    pub fn run(&self, redactor: &Redactor) -> (Vec<Failed>, Option<String>) {
        let (mut failures, started, limit) = (Vec::new(), Instant::now(), self.check.settings.timeout);
        for files in &self.batches {
            let program = Program {
                code: Code::Script { text: self.text, stops_at_failure: true },
                arguments: files.clone(),
                folder: &self.folder,
                variables: &self.variables,
                input: None,
                timeout: limit.saturating_sub(started.elapsed()),
                output_limit: self.output_limit,
            };
            let finished = match program.run() {
                Ok(finished) => finished,
                Err(error) => return (failures, Some(format!("`sh` could not be started: {error}."))),
            };
            let streams = [&finished.stdout, &finished.stderr]
                .map(|bytes| anstream::adapter::strip_str(&String::from_utf8_lossy(bytes)).to_string());
            let last_words = || {
                let masked = redactor.mask(&streams[1]);
                let line = masked.lines().rfind(|line| !line.trim().is_empty()).filter(|_| !self.check.settings.redact);
                line.map(|line| format!(" ({})", text::clip(line.trim(), 200))).unwrap_or_default()
            };
            let fault = match finished.status.map(|status| status.code().ok_or(process::fatal_signal(status))) {
                _ if finished.flooded => FLOODED.into(),
                Some(Ok(0)) => continue,
                Some(Ok(127)) => {
                    format!("A program is missing{}; {}.", last_words(), process::install_hint(&self.variables))
                }
                Some(Ok(126)) => format!("A program could not be run{}; make it executable.", last_words()),
                Some(Ok(code)) => {
                    failures.push(Failed { code, streams, truncated: finished.truncated });
                    continue;
                }
                Some(Err(signal)) => format!("The command was ended by signal {}.", signal.unwrap_or(0)),
                None => format!(
                    "The command timed out after {:#}; raise `timeout:` under its heading.",
                    jiff::SignedDuration::try_from(limit).unwrap_or_default()
                ),
            };
            return (failures, Some(fault));
        }
        (failures, None)
    }
}

/// The names, from `root`. A script that takes no files has one empty batch.
pub(super) fn batches(script: &str, root: &str, names: impl Iterator<Item = PathBuf>) -> Vec<Vec<OsString>> {
    if !takes_files(script) {
        return vec![Vec::new()];
    }
    let mut batches: Vec<Vec<OsString>> = Vec::new();
    let mut room = 0;
    for name in names.filter_map(|name| name.strip_prefix(root).map(Path::to_path_buf).ok()) {
        // Tools read `-x` as an option and `@x` as a file of options.
        let is_risky = matches!(name.as_os_str().as_encoded_bytes().first(), Some(b'-' | b'@' | b'+'));
        let argument = files::with_slashes(&if is_risky { Path::new(".").join(name) } else { name }).into_os_string();
        if argument.len() >= room {
            batches.push(Vec::new());
            room = BATCH_SIZE;
        }
        room = room.saturating_sub(argument.len() + 1);
        batches.last_mut().into_iter().for_each(|batch| batch.push(argument.clone()));
    }
    batches
}

fn takes_files(script: &str) -> bool {
    // `for name; do` loops over the arguments without naming them.
    let words: Vec<_> = script
        .split(|character: char| character.is_whitespace() || character == ';')
        .filter(|word| !word.is_empty())
        .collect();
    ["$@", "${@", "$*", "${*"].iter().any(|spelling| script.contains(spelling))
        || words.windows(3).any(|three| three[0] == "for" && three[2] == "do")
}
