//! Verdicts on disk, by the content of their question.

use std::io;
use std::path::{Path, PathBuf};

use super::Provider;
use crate::domain::hash_parts;

/// The version of the format. An entry of another version is a miss.
const FOLDER: &str = "verdicts-v1";

pub(super) struct Cache {
    folder: PathBuf,
    /// Made from the model, its address and its secret. Without the secret no entry can be forged.
    key: [u8; 32],
}

impl Cache {
    pub fn new(folder: &Path, model: &str, provider: &dyn Provider) -> Self {
        let material = [model, &provider.address(), provider.secret().unwrap_or_default()].join("\0");
        Self { folder: folder.join(FOLDER), key: blake3::derive_key("tiercel verdict cache", material.as_bytes()) }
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
