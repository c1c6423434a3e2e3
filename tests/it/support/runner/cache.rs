//! Stands in for `actions/cache`: entries that never change, found by their path and the start of their key.

use std::collections::HashMap;
use std::fs;
use std::path::Path;

#[derive(Default)]
pub struct Caches(Vec<Entry>);

struct Entry {
    key: String,
    folder: String,
    archive: Vec<u8>,
}

impl Caches {
    pub fn keys(&self) -> Vec<String> {
        self.0.iter().map(|entry| entry.key.clone()).collect()
    }

    /// Returns the key that was found.
    pub fn restore(&self, with: &HashMap<String, String>, scratch: &Path) -> Option<String> {
        let entry = self
            .0
            .iter()
            .rfind(|entry| entry.folder == with["path"] && entry.key.starts_with(&with["restore-keys"]))?;
        fs::write(scratch, &entry.archive).unwrap();
        assert!(crate::support::cleared("tar").arg("-Pxf").arg(scratch).status().unwrap().success());
        Some(entry.key.clone())
    }

    pub fn save(&mut self, with: &HashMap<String, String>) {
        let (key, folder) = (with["key"].clone(), with["path"].clone());
        assert!(key.len() <= 512 && !key.contains(','), "GitHub refuses the key {key}");
        assert!(!self.keys().contains(&key), "GitHub refuses to save {key} again");
        let packed = crate::support::cleared("tar").args(["-Pcf", "-", &folder]).output().unwrap();
        assert!(packed.status.success(), "{folder} is not there");
        self.0.push(Entry { key, folder, archive: packed.stdout });
    }
}
