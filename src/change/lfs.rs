//! Files in Git LFS, of which a commit holds only a pointer.

use std::path::{Path, PathBuf};

use super::Repo;
use crate::syntax;
use crate::text::static_regex;

/// The most bytes that a pointer file has.
const LONGEST_POINTER: usize = 200;
/// Endings of text files, besides those of source code.
const TEXT_ENDINGS: [&str; 18] = [
    "txt",
    "csv",
    "tsv",
    "env",
    "properties",
    "ini",
    "cfg",
    "conf",
    "toml",
    "xml",
    "sql",
    "log",
    "pem",
    "key",
    "ipynb",
    "jsonl",
    "vue",
    "svelte",
];

/// What git stores in place of a file that is in LFS.
pub(super) struct Pointer {
    hash: String,
    pub size: usize,
}

impl Pointer {
    /// Reads a pointer. `None` unless these bytes are a pointer and nothing else.
    pub fn parse(bytes: &[u8]) -> Option<Self> {
        static_regex!(
            POINTER,
            r"\Aversion https://git-lfs\.github\.com/spec/v1\noid sha256:([0-9a-f]{64})\nsize ([0-9]+)\n\z"
        );
        if bytes.len() > LONGEST_POINTER || !bytes.starts_with(b"version ") {
            return None;
        }
        let found = POINTER.captures(str::from_utf8(bytes).ok()?)?;
        Some(Self { hash: found[1].into(), size: found[2].parse().ok()? })
    }

    /// Where the content is, once it has been fetched.
    pub fn object(&self, repo: &Repo) -> PathBuf {
        let git = repo.git();
        let storage = git.config().and_then(|config| config.get_path("lfs.storage")).unwrap_or_else(|_| "lfs".into());
        git.commondir().join(storage).join("objects").join(&self.hash[..2]).join(&self.hash[2..4]).join(&self.hash)
    }
}

/// Whether the file's name suggests text. Where the content is missing, the name is all there is to go by.
pub(super) fn is_named_as_text(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let has_text_ending = name.rsplit_once('.').is_some_and(|(_, ending)| TEXT_ENDINGS.contains(&ending));
    has_text_ending || syntax::language_of(&name).is_some()
}
