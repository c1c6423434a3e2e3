//! Follows each finding's lines from commit to commit, until they are mended or deleted.

mod successor;
mod trail;

use std::collections::{HashMap, HashSet};

use successor::{Edit, Successors};
use trail::{Position, Trail};

use super::Replayer;
use super::record::{CheckRecord, Fate};
use crate::change::{Change, Content, Oid, Step, Target};
use crate::checks::Check;
use crate::domain::Result;

/// Gives each finding its fate. `steps` run from the oldest reviewed commit to the newest that there is.
pub(super) fn all<'s>(
    replayer: &Replayer<'_>,
    records: &mut [CheckRecord],
    steps: impl Iterator<Item = &'s Step>,
) -> Result<()> {
    let mut follower = Follower {
        checks: replayer.checks().collect(),
        evaluated: records.iter().map(|record| record.evaluated.iter().copied().collect()).collect(),
        size_limit: replayer.catalog.policy.limits.source_file,
        trails: HashMap::new(),
    };
    let mut raised: HashMap<Oid, Vec<Trail>> = HashMap::new();
    for (index, record) in records.iter().enumerate() {
        Trail::all_of(index, record).for_each(|(commit, trail)| raised.entry(commit).or_default().push(trail));
    }
    for step in steps {
        let new = raised.remove(&step.commit).unwrap_or_default();
        if !follower.trails.is_empty() {
            let ended = match Change::between(replayer.repo, step.parent, Target::Commit(step.commit)) {
                Ok(change) => follower.cross(&change, step.commit, &new)?,
                Err(_) => follower.take_all().map(|trail| (trail, Fate::NotFollowed)).collect(),
            };
            for (trail, fate) in ended {
                trail.end(records, fate, Some(step.commit).filter(|_| fate != Fate::NotFollowed));
            }
        }
        new.into_iter().for_each(|trail| follower.add(trail));
    }
    follower.take_all().for_each(|trail| trail.end(records, Fate::StillThere, None));
    Ok(())
}

/// The findings that are still there, by the file that they are in now.
struct Follower<'a> {
    checks: Vec<&'a Check>,
    /// For each check, the commits that it has read.
    evaluated: Vec<HashSet<Oid>>,
    size_limit: usize,
    trails: HashMap<String, Vec<Trail>>,
}

impl Follower<'_> {
    /// Goes on following a finding.
    fn add(&mut self, trail: Trail) {
        self.trails.entry(trail.at.path.clone()).or_default().push(trail);
    }

    /// Stops following every finding.
    fn take_all(&mut self) -> impl Iterator<Item = Trail> + use<> {
        std::mem::take(&mut self.trails).into_values().flatten()
    }

    /// Takes the findings across one commit, whose own are `new`. Returns those that end there.
    fn cross(&mut self, change: &Change<'_>, commit: Oid, new: &[Trail]) -> Result<Vec<(Trail, Fate)>> {
        // All are taken out first, since two files may swap their names.
        let affected: Vec<_> =
            change.files.iter().filter_map(|file| Some((file, self.trails.remove(file.base_path())?))).collect();
        let (mut ended, mut edits) = (Vec::new(), Vec::new());
        for (file, trails) in affected {
            let Content::Text(text) = change.content(file, self.size_limit)? else {
                ended.extend(trails.into_iter().map(|trail| (trail, Fate::NotFollowed)));
                continue;
            };
            let (touched, untouched): (Vec<_>, Vec<_>) = trails.into_iter().partition(|it| it.is_touched_by(&text));
            for mut trail in untouched {
                trail.at = Position { path: file.path.clone(), lines: trail.region_in(&text) };
                self.add(trail);
            }
            if !touched.is_empty() {
                edits.push(Edit { status: file.status(), text, touched });
            }
        }
        let mut successors = Successors::new(change, &edits, new, self.size_limit)?;
        let has_read = |check: usize| self.evaluated[check].contains(&commit);
        let outcomes = successors.find(&edits, &self.checks, has_read);
        for (mut trail, outcome) in edits.into_iter().flat_map(|edit| edit.touched).zip(outcomes) {
            match outcome {
                Ok(position) => {
                    trail.at = position;
                    self.add(trail);
                }
                Err(fate) => ended.push((trail, fate)),
            }
        }
        Ok(ended)
    }
}
