//! Folders that a change moves as a whole.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::Change;
use crate::domain::{FileStatus, Result};
use crate::repo_path::RepoPath;

impl Change<'_> {
    /// Where `folder` has gone, if nothing is left in it and at least half of its files have their names in one
    /// other folder. Both end in `/`, or are empty for the root.
    ///
    /// Names count, not contents: a small file that is moved and edited is no rename to git.
    pub fn destination_of(&self, folder: &str) -> Result<Option<String>> {
        let gone: HashSet<&str> = self
            .files
            .iter()
            .filter(|file| matches!(file.status(), FileStatus::Deleted | FileStatus::Renamed))
            .filter_map(|file| file.base_path().strip_prefix(folder))
            .collect();
        if gone.is_empty() || !self.empties(folder, &gone)? {
            return Ok(None);
        }
        let mut arrivals: BTreeMap<&str, usize> = BTreeMap::new();
        for file in self.files.iter().filter(|file| matches!(file.status(), FileStatus::Added | FileStatus::Renamed)) {
            for (above, _) in RepoPath::new(&file.path).ancestors().filter(|(_, rest)| gone.contains(rest)) {
                *arrivals.entry(above).or_default() += 1;
            }
        }
        let most = arrivals.values().copied().max().filter(|most| most * 2 >= gone.len());
        arrivals.retain(|_, count| Some(*count) == most);
        if arrivals.len() > 1 {
            return Ok(None);
        }
        Ok(arrivals.into_keys().next().map(str::to_owned))
    }

    /// The folder that has moved to `folder`, if one has.
    pub fn origin_of(&self, folder: &str) -> Result<Option<String>> {
        let candidates: BTreeSet<&str> = self
            .files
            .iter()
            .filter_map(|file| file.old_path.as_ref()?.strip_suffix(file.path.strip_prefix(folder)?))
            .filter(|above| above.ends_with('/'))
            .collect();
        for candidate in candidates {
            if self.destination_of(candidate)?.as_deref() == Some(folder) {
                return Ok(Some(candidate.into()));
            }
        }
        Ok(None)
    }

    /// Whether `folder` keeps and gains nothing. Its dot files do not count, since `mv web/* site` leaves them.
    fn empties(&self, folder: &str, gone: &HashSet<&str>) -> Result<bool> {
        let counts = |path: &str| path.strip_prefix(folder).is_some_and(|rest| !rest.starts_with('.'));
        let mut has_file = self.files.iter().any(|file| file.status() != FileStatus::Deleted && counts(&file.path));
        if !has_file && let Some(base) = self.base {
            self.repo.walk(base, |path, is_folder| {
                if is_folder {
                    return folder.starts_with(path) || counts(path);
                }
                has_file |= counts(path) && !gone.contains(&path[folder.len()..]);
                !has_file
            })?;
        }
        Ok(!has_file)
    }
}
