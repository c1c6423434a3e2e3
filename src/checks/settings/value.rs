//! Parses the value of a `key: value` line.

use crate::domain::{FileStatus, Keyword};
use crate::globs::{self, BadGlob, PathSet};
use crate::repo_path::RepoPath;

/// The text after a setting's colon.
pub(super) struct Value<'a> {
    pub key: &'a str,
    pub text: &'a str,
}

/// Why a value is refused. The caller knows its place in the file.
pub(super) struct BadValue {
    /// The part of the line to underline.
    pub culprit: String,
    pub message: String,
    pub help: String,
}

impl BadValue {
    pub fn new(culprit: &str, message: String, help: &str) -> Self {
        Self { culprit: culprit.into(), message, help: help.into() }
    }
}

impl<'a> Value<'a> {
    /// The error for a value that its key does not take.
    pub fn invalid(&self, help: &str) -> BadValue {
        let Self { key, text: value } = self;
        BadValue::new(value, format!("`{key}` cannot be `{value}`"), help)
    }

    /// The value without its quotes.
    pub fn word(&self) -> &'a str {
        self.text.trim_matches(['"', '\'', '`'])
    }

    /// One of the words that stand for a `K`.
    pub fn keyword<K: Keyword>(&self) -> Result<K, BadValue> {
        K::from_word(self.word()).ok_or_else(|| self.invalid(&K::choices()))
    }

    /// A whole number, which may have `,` or `_` between its digits.
    pub fn number(&self) -> Result<usize, BadValue> {
        self.word().replace([',', '_'], "").parse().map_err(|_| self.invalid("write a whole number, such as `500`"))
    }

    /// One or more items with commas between, in brackets or not.
    pub fn list(&self) -> Result<Vec<String>, BadValue> {
        let Self { key, text } = self;
        let bracketed = text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
        let items = globs::split_list(bracketed.unwrap_or(text));
        if items.is_empty() {
            let help = "list its items with commas between, or remove the line";
            return Err(BadValue::new("", format!("`{key}` is empty"), help));
        }
        Ok(items)
    }

    /// A list of globs, not yet compiled.
    pub fn globs(&self) -> Result<Vec<String>, BadValue> {
        self.list().map(split_at_or)
    }

    /// A list of file statuses, with commas or `|` between.
    pub fn statuses(&self) -> Result<Vec<FileStatus>, BadValue> {
        let items = self.list()?;
        let statuses = items.iter().flat_map(|item| item.split('|')).map(|word| FileStatus::from_word(word.trim()));
        statuses
            .collect::<Option<_>>()
            .ok_or_else(|| self.invalid(&format!("{}; globs go under `paths:`", FileStatus::choices())))
    }

    /// A folder inside the repository, which is empty or ends in `/`.
    pub fn folder(&self) -> Result<String, BadValue> {
        let word = self.word();
        if word.is_empty() || !RepoPath::new(word).stays_inside() {
            return Err(self.invalid("name a folder inside the repository, such as `web`"));
        }
        Ok(word.split('/').filter(|part| !matches!(*part, "" | ".")).flat_map(|part| [part, "/"]).collect())
    }
}

/// Compiles the globs of a setting.
pub(super) fn compile_globs(globs: Vec<String>) -> Result<PathSet, BadValue> {
    PathSet::new(globs).map_err(|bad| BadValue::new(&bad.glob, bad.message(), BadGlob::HELP))
}

/// Splits the items that have "or" between their globs, which is a list too.
fn split_at_or(items: Vec<String>) -> Vec<String> {
    let split = |item: String| {
        let listed = item.strip_prefix("or ").unwrap_or(&item).replace(" or ", ",").replace(" OR ", ",");
        let globs = globs::split_list(&listed);
        if globs.iter().any(|glob| glob.contains(' ')) { vec![item] } else { globs }
    };
    items.into_iter().flat_map(split).collect()
}
