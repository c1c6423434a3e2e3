//! `scope: new`: what a command already said of the merge base is not the change's doing.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::places::{Located, readings, without_numbers};
use super::script::{self, Script};
use super::{Runner, output};
use crate::change::{Change, Replica, Target};
use crate::domain::{FileStatus, Result, hash_parts};
use crate::evaluate::Task;
use crate::text::{self, Lines};

/// The version of the format. An entry of another version is a miss.
const CACHE_FOLDER: &str = "baselines-v1";

/// A checkout of the merge base, made for the first command that needs it.
#[derive(Default)]
pub(super) struct Baseline(OnceCell<Result<(Replica, PathBuf)>>);

#[derive(Serialize, Deserialize)]
pub(super) struct Old {
    path: String,
    line: u32,
    message: String,
    /// The line's text, without white space.
    text: String,
}

impl Baseline {
    /// The inner error says why the command could not be run there.
    pub fn of(
        &self,
        runner: &Runner<'_>,
        task: &Task<'_>,
        head: Script<'_>,
        warnings: &mut Vec<String>,
    ) -> Result<Result<Vec<Old>, String>> {
        let (change, root) = (runner.change, &task.check.territory.root);
        let Some(base) = change.base else { return Ok(Ok(Vec::new())) };
        let old_names = task
            .files
            .iter()
            .filter(|file| file.status() != FileStatus::Added)
            .map(|file| file.old_path.as_ref().unwrap_or(&file.path).into());
        let batches = script::batches(head.text, root, old_names);
        let key = hash_parts(blake3::Hasher::new(), &[&base.to_string(), root, head.text, &format!("{batches:?}")]);
        let cached = runner.means.shell.cache_folder.as_ref().map(|folder| folder.join(CACHE_FOLDER).join(key));
        if let Some(known) = cached.as_ref().and_then(|file| serde_json::from_slice(&std::fs::read(file).ok()?).ok()) {
            return Ok(Ok(known));
        }

        let check_out = || {
            let replica = Replica::of(
                &Change::between(change.repo, None, Target::Commit(base))?,
                Replica::folder(None)?,
                Path::to_path_buf,
            )?;
            let top = crate::files::real_path(replica.check_out()?).unwrap_or_default();
            replica.borrow_ignored(change.repo)?;
            Ok((replica, top))
        };
        let (_, top) = self.0.get_or_init(check_out).as_ref().map_err(Clone::clone)?;
        let mut script = Script { folder: top.join(root), batches, ..head };
        script
            .variables
            .retain(|(name, _)| !matches!(name.to_str(), Some("GIT_DIR" | "GIT_INDEX_FILE" | "GIT_WORK_TREE")));
        if !script.folder.is_dir() {
            return Ok(Ok(Vec::new()));
        }
        tracing::info!("running {} on the merge base", task.check.id);
        let failures = match script.run(runner.redactor) {
            (_, Some(fault)) => return Ok(Err(fault)),
            (failures, _) if failures.iter().any(|failed| failed.truncated) => {
                return Ok(Err("its output is too large; raise `tiercel.limits.command-output`.".into()));
            }
            (failures, None) => failures,
        };

        let old = located(top, root, failures.iter().flat_map(|failed| &failed.streams));
        if old.is_empty() && !failures.is_empty() {
            warnings.push(format!(
                "{}: on the merge base it fails without naming a place, so all that it reports counts as new",
                task.check.id
            ));
        } else if let Some((file, folder)) = cached.as_ref().and_then(|file| Some((file, file.parent()?))) {
            let written =
                std::fs::create_dir_all(folder).and_then(|()| crate::files::replace(file, &serde_json::to_vec(&old)?));
            written.unwrap_or_else(|error| tracing::debug!("a baseline could not be cached: {error}"));
        }
        Ok(Ok(old))
    }
}

fn located<'a>(top: &Path, root: &str, streams: impl Iterator<Item = &'a String>) -> Vec<Old> {
    let (mut files, mut old, mut seen) = (HashMap::new(), Vec::new(), std::collections::HashSet::new());
    for diagnostic in streams.flat_map(|stream| output::diagnostics(stream)) {
        let inside = |path: String| Some(crate::files::real_path_under(top, path)?.to_string_lossy().into_owned());
        let Some(path) = readings(&diagnostic, root).find_map(inside) else { continue };
        let text = files
            .entry(path.clone())
            .or_insert_with(|| Lines::new(text::decode(&std::fs::read(top.join(&path)).unwrap_or_default())));
        let line = diagnostic.line.unwrap_or(0).min(text.count());
        if seen.insert((path.clone(), diagnostic.line, diagnostic.column, diagnostic.message.clone())) {
            old.push(Old { path, line, message: gist(&diagnostic.message, top), text: fingerprint(text, line) });
        }
    }
    old
}

/// Hashed, since the cache must hold no secret of the source.
fn fingerprint(text: &Lines, line: u32) -> String {
    crate::domain::Fingerprint::of(&[&if line == 0 {
        String::new()
    } else {
        text.line(line).split_whitespace().collect()
    }])
    .to_string()
}

fn gist(message: &str, top: &Path) -> String {
    crate::domain::Fingerprint::of(&[&without_numbers(
        &crate::files::slashed(message).replace(&*crate::files::with_slashes(top).to_string_lossy(), ""),
    )])
    .to_string()
}

/// Pairs each diagnostic with at most one old one: on the same line, on a like line, on the line that its own
/// replaces, or on one that has moved from another file.
pub(super) fn drop_old(located: &mut Vec<Located>, old: Vec<Old>, top: &Path) {
    let mut unpaired: HashMap<String, Vec<Old>> = HashMap::new();
    old.into_iter().for_each(|old| unpaired.entry(old.message.clone()).or_default().push(old));
    for pass in 0..4 {
        located.retain(|found| {
            let Some(candidates) = unpaired.get_mut(&gist(&found.diagnostic.message, top)) else { return true };
            let path = found.file.in_head.as_ref().map_or(&found.file.path, |text| &text.base_path);
            let place = found.in_head().map(|(text, lines)| (text, lines.start));
            let own_text = place.map(|(text, line)| fingerprint(&text.new, line));
            let is_same = |old: &Old| match (place, pass) {
                (None, _) => pass == 3 && old.path == *path,
                (Some((text, line)), 0) => {
                    old.path == *path
                        && text.lines_in_base(line) == (old.line..old.line + 1)
                        && own_text.as_ref() == Some(&old.text)
                }
                (_, 1) => old.path == *path && own_text.as_ref() == Some(&old.text),
                (Some((text, line)), 2) => old.path == *path && text.lines_in_base(line).contains(&old.line),
                // Tools put what they say of a whole file on its first line, whichever that is.
                (Some((_, 1)), _) if old.path == *path && old.line == 1 => true,
                (Some((text, line)), _) => {
                    own_text.as_ref() == Some(&old.text) && text.adds_any_of(crate::domain::LineRange::single(line))
                }
            };
            candidates.iter().position(is_same).map(|index| candidates.swap_remove(index)).is_none()
        });
    }
}
