//! The rules for a pull request: the base branch's, and the checks that it adds. It weakens none.

use std::collections::BTreeMap;

use super::catalog::Draft;
use super::config::{self, Config};
use super::discover::{CheckFile, Level};
use super::{Catalog, Check, Origin, Overrides, identify, parse};
use crate::change::{Change, Oid, Snapshot, Target};
use crate::domain::{Result, SourceFile};
use crate::text;

/// One thing at the three commits that matter.
struct Sides<T> {
    /// The base branch as it is now.
    tip: T,
    fork: T,
    head: T,
}

type Files = BTreeMap<String, Result<CheckFile>>;

impl Catalog {
    /// `change` runs from `fork` to `head`; `base_tip` is where the base branch is now.
    pub fn for_pull_request(
        change: &Change<'_>,
        base_tip: Oid,
        fork: Oid,
        head: Oid,
        overrides: &Overrides,
    ) -> Result<Self> {
        let gather = |searched: &Change<'_>| {
            Self::from_commits(change, searched, &Sides { tip: base_tip, fork, head }, overrides)
        };
        // What an error misses, such as a check that another needs, may be in a folder that the change does not touch.
        gather(change).or_else(|_| {
            let mut searched = Change::between(change.repo, None, Target::Commit(base_tip))?;
            searched.files.extend(change.files.iter().cloned());
            gather(&searched)
        })
    }

    fn from_commits(
        change: &Change<'_>,
        searched: &Change<'_>,
        commits: &Sides<Oid>,
        overrides: &Overrides,
    ) -> Result<Self> {
        let Sides { tip: base_tip, fork, head } = *commits;
        let level = |commit| Level {
            snapshot: Snapshot::Commit(change.repo, commit),
            prefix: String::new(),
            origin: Origin::Team,
        };
        let levels = Sides { tip: level(base_tip), fork: level(fork), head: level(head) };
        let mut draft = Draft::new()?;
        let (mut edited, head_limit) = configure(&mut draft, &levels)?;

        let folders = draft.folders_to_search(searched, overrides);
        let size_limit = draft.config.policy.limits.check_file.max(head_limit);
        let mut read = |level: &Level<'_>, is_heard: bool| -> Result<Files> {
            let known = draft.warnings.len();
            let files =
                Files::from_iter(level.check_files(&folders, &draft.config, size_limit, &mut draft.warnings)?);
            draft.warnings.truncate(if is_heard { usize::MAX } else { known });
            Ok(files)
        };
        let files =
            Sides { head: read(&levels.head, true)?, tip: read(&levels.tip, true)?, fork: read(&levels.fork, false)? };
        let established = established(&mut draft, &files)?;
        identify::replace(&mut draft.checks, established);
        let proposed = proposed(&mut draft, &files, &mut edited)?;

        if !edited.is_empty() {
            draft.notices.push(format!(
                "This pull request edits or removes rules in {}. That takes effect after the merge: this review used the base branch's.",
                text::name_some(&edited)
            ));
        }
        draft.notices.extend(touched_machinery(change, &draft.checks));
        Self { commit: Some(base_tip), ..draft.finish(proposed, overrides)? }.warned_of_empty_paths(change)
    }
}

/// Returns the files whose configuration the pull request edits, and the head's limit on check files.
fn configure(draft: &mut Draft, levels: &Sides<Level<'_>>) -> Result<(Vec<String>, usize)> {
    let mut edited = Vec::new();
    let mut after_merge = Config::default();
    for path in config::PROJECT_FILES {
        let read = |level: &Level<'_>, warnings: &mut Vec<String>| {
            level.config_files(&[path], warnings).map(|mut files| files.pop())
        };
        let tip = read(&levels.tip, &mut draft.warnings)?;
        let (fork, head) = (read(&levels.fork, &mut Vec::new())?, read(&levels.head, &mut Vec::new())?);
        let touched = front_matter(fork.as_ref()) != front_matter(head.as_ref());
        if touched {
            // Merging a broken file would stop every later review.
            head.iter().try_for_each(|file| after_merge.overlay(file, &mut Vec::new()))?;
        }
        let fault = tip.iter().find_map(|file| Config::default().overlay(file, &mut Vec::new()).err());
        let in_force = match fault {
            Some(problem) if touched => {
                draft.notices.push(repair_notice(path, &problem.headline()));
                head
            }
            _ => {
                edited.extend(touched.then(|| (*path).to_owned()));
                tip
            }
        };
        in_force.iter().try_for_each(|file| draft.config.overlay(file, &mut draft.warnings))?;
    }
    Ok((edited, after_merge.policy.limits.check_file))
}

/// The part of a `CLAUDE.md` that can hold configuration.
fn front_matter(file: Option<&SourceFile>) -> &str {
    let Some(file) = file else { return "" };
    crate::markdown::front_matter(file).map_or(&file.text, |(_, end)| &file.text[..end])
}

fn repair_notice(name: &str, fault: &str) -> String {
    format!("`{name}` is broken on the base branch ({fault}), so this review used the pull request's repair of it.")
}

fn is_touched(files: &Sides<Files>, name: &str) -> bool {
    let state = |files: &'_ Files| files.get(name).map(|file| file.as_ref().ok().cloned());
    state(&files.fork) != state(&files.head)
}

fn parse_found(file: &Result<CheckFile>, warnings: &mut Vec<String>) -> Result<Vec<Check>> {
    parse::parse(file.as_ref().map_err(Clone::clone)?, warnings)
}

/// The base branch's checks. A file that is broken there gives way to the pull request's repair.
fn established(draft: &mut Draft, files: &Sides<Files>) -> Result<Vec<Check>> {
    let mut checks = Vec::new();
    for (name, file) in &files.tip {
        match parse_found(file, &mut draft.warnings) {
            Ok(parsed) => checks.extend(parsed),
            Err(problem) if is_touched(files, name) => {
                draft.notices.push(repair_notice(name, &problem.headline()));
                let repaired = files.head.get(name).map(|file| parse_found(file, &mut draft.warnings));
                checks.extend(repaired.transpose()?.unwrap_or_default());
            }
            Err(problem) => return Err(problem),
        }
    }
    Ok(checks)
}

/// The checks that the pull request adds. Names in `edited` the files in which it changes others.
fn proposed(draft: &mut Draft, files: &Sides<Files>, edited: &mut Vec<String>) -> Result<Vec<Check>> {
    let (mut before, mut after) = (Vec::new(), Vec::new());
    for (_, file) in files.fork.iter().filter(|(name, _)| is_touched(files, name)) {
        before.extend(parse_found(file, &mut Vec::new()).unwrap_or_default());
    }
    for (_, file) in files.head.iter().filter(|(name, _)| is_touched(files, name)) {
        after.extend(parse_found(file, &mut draft.warnings)?);
    }
    let same_name = |one: &Check, other: &Check| {
        (&one.namespace, one.tier, &one.slug) == (&other.namespace, other.tier, &other.slug)
    };
    let identical =
        |one: &Check, other: &Check| same_name(one, other) && one.text == other.text && one.settings == other.settings;

    before.retain(|old| after.iter().position(|new| identical(old, new)).map(|index| after.remove(index)).is_none());
    for old in &before {
        // The new wording of an edited check waits for the merge.
        if let Some(index) = after.iter().position(|new| same_name(old, new)) {
            after.remove(index);
        }
        if !edited.contains(&old.file.name) {
            edited.push(old.file.name.clone());
        }
    }
    after.retain(|new| !draft.checks.iter().any(|established| identical(established, new)));
    after.iter_mut().for_each(|check| check.proposed = true);
    Ok(after)
}

/// What a pull request can still change about its own review.
fn touched_machinery(change: &Change<'_>, checks: &[Check]) -> Vec<String> {
    let paths = || change.files.iter().flat_map(|file| file.names());
    let is_called = |path: &&String| {
        let mut words = checks.iter().filter_map(|check| Some((&check.territory.root, check.script()?))).flat_map(
            |(root, script)| {
                script
                    .split(|character: char| character.is_whitespace() || ";&|()'\"=".contains(character))
                    .map(move |word| (root, word))
            },
        );
        words.any(|(root, word)| path.strip_prefix(root) == Some(word.trim_start_matches("./")))
    };
    let workflows: Vec<_> =
        paths().filter(|path| path.starts_with(".github/workflows/") || path.starts_with(".github/actions/")).collect();
    let scripts: Vec<_> = paths().filter(is_called).collect();
    [(workflows, "which can change how it is reviewed"), (scripts, "which a command check uses")]
        .into_iter()
        .filter(|(paths, _)| !paths.is_empty())
        .map(|(paths, why)| format!("This pull request edits {}, {why}.", text::name_some(&paths)))
        .collect()
}
