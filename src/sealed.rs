//! A tamper-proof cache on disk. Each entry is sealed with a keyed hash, so one that has been edited, renamed or
//! written under another secret is a miss.

use std::io;
use std::path::PathBuf;

use crate::domain::hash_parts;

/// A folder with a file for each entry: the seal on its first line, then the value.
pub struct SealedCache {
    folder: PathBuf,
    key: [u8; 32],
}

impl SealedCache {
    /// No entry can be forged without `secret`. `purpose` keeps the keys of two caches apart.
    pub fn new(folder: PathBuf, purpose: &str, secret: &str) -> Self {
        Self { folder, key: blake3::derive_key(purpose, secret.as_bytes()) }
    }

    /// The value stored under `key`, if its seal is intact.
    pub fn get(&self, key: &[&str]) -> Option<String> {
        let name = self.hash(key);
        let stored = std::fs::read_to_string(self.folder.join(&name)).ok()?;
        let (seal, value) = stored.split_once('\n')?;
        (seal == self.hash(&[&name, value])).then(|| value.to_owned())
    }

    /// Stores `value` under `key`, atomically.
    pub fn put(&self, key: &[&str], value: &str) -> io::Result<()> {
        let name = self.hash(key);
        std::fs::create_dir_all(&self.folder)?;
        let sealed = format!("{}\n{value}", self.hash(&[&name, value]));
        crate::files::replace(&self.folder.join(name), sealed.as_bytes())
    }

    /// The keyed hash of `parts`, which serves for both file names and seals.
    fn hash(&self, parts: &[&str]) -> String {
        hash_parts(blake3::Hasher::new_keyed(&self.key), parts)
    }
}
