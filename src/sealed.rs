//! A cache on disk whose entries are sealed. One that has been edited, renamed or made under another secret is a miss.

use std::io;
use std::path::PathBuf;

use crate::domain::hash_parts;

pub struct SealedCache {
    folder: PathBuf,
    key: [u8; 32],
}

impl SealedCache {
    /// No entry can be forged without `material`. `purpose` keeps the keys of two caches apart.
    pub fn new(folder: PathBuf, purpose: &str, material: &str) -> Self {
        Self { folder, key: blake3::derive_key(purpose, material.as_bytes()) }
    }

    pub fn get(&self, key: &[&str]) -> Option<String> {
        let name = self.hash(key);
        let stored = std::fs::read_to_string(self.folder.join(&name)).ok()?;
        let (seal, value) = stored.split_once('\n')?;
        (seal == self.hash(&[&name, value])).then(|| value.to_owned())
    }

    pub fn put(&self, key: &[&str], value: &str) -> io::Result<()> {
        let name = self.hash(key);
        std::fs::create_dir_all(&self.folder)?;
        let sealed = format!("{}\n{value}", self.hash(&[&name, value]));
        crate::files::replace(&self.folder.join(name), sealed.as_bytes())
    }

    fn hash(&self, parts: &[&str]) -> String {
        hash_parts(blake3::Hasher::new_keyed(&self.key), parts)
    }
}
