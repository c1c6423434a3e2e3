//! The `key: value` lines directly under a check's heading.

use std::time::Duration;

use crate::domain::{Keyword, Problem, Result, Scope, SourceFile};
use crate::globs::{self, BadGlob, PathSet};
use crate::text;

const KEYS: [&str; 5] = ["paths", "needs", "scope", "timeout", "redact"];
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10 * 60);

#[derive(Clone, PartialEq)]
pub struct Settings {
    pub paths: PathSet,
    pub needs: Vec<String>,
    pub scope: Option<Scope>,
    pub timeout: Duration,
    pub redact: bool,
}

impl Settings {
    pub(super) fn with_paths(paths: PathSet) -> Self {
        Self { paths, needs: Vec::new(), scope: None, timeout: DEFAULT_TIMEOUT, redact: false }
    }

    /// Applies the settings at the top of `body`, which starts on `first_line` of `file`.
    /// Returns how many bytes of `body` they take.
    pub(super) fn read(
        &mut self,
        file: &SourceFile,
        body: &str,
        first_line: usize,
        warnings: &mut Vec<String>,
    ) -> Result<usize> {
        let mut lines = body.split_inclusive('\n').zip(first_line..).peekable();
        let (mut offset, mut taken) = (0, 0);
        while let Some((line, number)) = lines.next() {
            offset += line.len();
            if line.trim().is_empty() {
                continue;
            }
            let Some((key, value)) = line.split_once(':').filter(|(key, _)| !key.trim().contains(' ')) else { break };
            let key = key.trim();
            if !KEYS.contains(&key) {
                if let Some(meant) = text::nearest(key, KEYS) {
                    warnings
                        .push(format!("{}:{number}: `{key}:` is read as prose; did you mean `{meant}:`?", file.name));
                }
                continue;
            }
            let mut value = value.trim().to_owned();
            if value.is_empty() {
                while let Some((item, _)) = lines.next_if(|(line, _)| line.trim_start().starts_with("- ")) {
                    offset += item.len();
                    value.extend([item.trim()[1..].trim(), ","]);
                }
            }
            self.set(key, &value, |culprit, message, help| file.problem(number, culprit, message, help))?;
            taken = offset;
        }
        Ok(taken)
    }

    fn set(&mut self, key: &str, value: &str, problem: impl Fn(&str, String, String) -> Problem) -> Result<()> {
        let invalid = |help: String| problem(value, format!("`{key}` cannot be `{value}`"), help);
        let word = value.trim_matches(['"', '\'', '`']);
        let list = || {
            let bracketed = value.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
            let items = globs::split_list(bracketed.unwrap_or(value));
            let empty = || {
                problem(
                    "",
                    format!("`{key}` is empty"),
                    "list its items with commas between, or remove the line".into(),
                )
            };
            if items.is_empty() { Err(empty()) } else { Ok(items) }
        };
        match key {
            "paths" => {
                let mut written = list()?;
                // Exclusions alone refine the file's paths; anything else replaces them.
                if written.iter().all(|glob| glob.starts_with('!')) {
                    written.splice(0..0, self.paths.written().iter().cloned());
                }
                self.paths =
                    PathSet::new(written).map_err(|bad| problem(&bad.glob, bad.message(), BadGlob::HELP.into()))?;
            }
            "needs" => self.needs.extend(list()?),
            "scope" => self.scope = Some(Scope::from_word(word).ok_or_else(|| invalid(Scope::choices()))?),
            "redact" => self.redact = bool::from_word(word).ok_or_else(|| invalid(bool::choices()))?,
            _ => {
                self.timeout =
                    duration(word).ok_or_else(|| invalid("write a time such as `90s`, `5m` or `1h`".into()))?
            }
        }
        Ok(())
    }
}

/// A bare number is seconds.
pub(super) fn duration(text: &str) -> Option<Duration> {
    let spelt = if text.bytes().all(|byte| byte.is_ascii_digit()) { format!("{text}s") } else { text.to_owned() };
    let duration: jiff::SignedDuration = spelt.parse().ok()?;
    Duration::try_from(duration).ok().filter(|duration| !duration.is_zero())
}
