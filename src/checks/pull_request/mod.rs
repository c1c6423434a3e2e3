//! The rules for a pull request: the base branch's, and the checks that it adds. It weakens none.
//!
//! Where it edits rules, they are also loaded as they will be after the merge, so that it cannot leave them broken.
//! Where the base branch's are broken, only the broken parts give way to the pull request's repair.

mod audit;
mod merge;
mod outlook;
mod repair;

use std::collections::BTreeSet;

use super::catalog::Draft;
use super::config::{self, Config};
use super::discover::{folders_above, folders_with_rules};
use super::{Catalog, Check, Overrides, identify, parse};
use crate::change::{Change, Oid};
use crate::domain::{Problem, Result, SourceFile};
use crate::text;
use audit::{Audit, file_of};
use merge::{Commits, Files, Merge};
pub use outlook::{Outlook, may_hold_rules};

impl Catalog {
    /// `change` runs from `fork` to `head`; `base_tip` is where the base branch is now.
    pub fn for_pull_request(
        change: &Change<'_>,
        base_tip: Oid,
        fork: Oid,
        head: Oid,
        overrides: &Overrides,
    ) -> Result<Self> {
        let commits = Commits::new(change.repo, base_tip, fork, head);
        let configs = Configs::read(&commits, overrides)?;
        let mut catalog = Rules { change, base_tip, commits, configs, overrides }.in_force()?;
        catalog.notices.extend(touched_machinery(change, &catalog.checks));
        Self { commit: Some(base_tip), ..catalog }.warned_of_empty_paths(change)
    }
}

#[derive(Default)]
struct Configs {
    in_force: Config,
    merged: Config,
    /// The files whose configuration the pull request edits, and why each is broken on the base branch, if it is.
    edited: Vec<(String, Option<Problem>)>,
    warnings: Vec<String>,
}

impl Configs {
    fn read(commits: &Commits<'_>, overrides: &Overrides) -> Result<Self> {
        let mut configs = Self::default();
        for path in config::PROJECT_FILES {
            let [tip, merged] = commits.config_file(path, &mut configs.warnings)?;
            let is_edited = front_matter(tip.as_ref()) != front_matter(merged.as_ref());
            let fault = tip.iter().find_map(|file| Config::default().overlay(file, &mut Vec::new()).err());
            if let Some(Err(problem)) = merged.as_ref().map(|file| configs.merged.overlay(file, &mut configs.warnings))
            {
                let is_old = fault.is_some_and(|fault| fault.message == problem.message);
                return Err(if is_old { broken_on_the_base(problem) } else { broken_by_the_change(problem) });
            }
            match (&tip, &fault) {
                (Some(tip), Some(_)) => repair::overlay_sound_settings(&mut configs.in_force, tip, merged.as_ref()),
                (Some(tip), None) => configs.in_force.overlay(tip, &mut Vec::new())?,
                (None, _) => {}
            }
            configs.edited.extend(is_edited.then(|| ((*path).to_owned(), fault)));
        }
        configs.in_force.policy.imports.extend(&overrides.imports);
        configs.merged.policy.imports.extend(&overrides.imports);
        // A change may add a large file along with the limit that lets it in.
        let limit = &mut configs.in_force.policy.limits.check_file;
        *limit = configs.merged.policy.limits.check_file.max(*limit);
        Ok(configs)
    }
}

/// The part of a `CLAUDE.md` that can hold configuration.
fn front_matter(file: Option<&SourceFile>) -> &str {
    let Some(file) = file else { return "" };
    crate::markdown::front_matter(file).map_or(&file.text, |(_, end)| &file.text[..end])
}

fn broken_by_the_change(problem: Problem) -> Problem {
    Problem {
        message: format!("after this change is merged, the rules will not load: {}", problem.message),
        help: format!(
            "{} Mend it in this change; if that line is not on your branch, merge the base branch in first",
            sentence(&problem.help)
        ),
        ..problem
    }
}

fn broken_on_the_base(problem: Problem) -> Problem {
    let help = format!(
        "{} This is broken on the base branch; a pull request that repairs it can pass",
        sentence(&problem.help)
    );
    Problem { help, ..problem }
}

fn sentence(words: &str) -> String {
    if words.ends_with('?') { words.into() } else { format!("{words}.") }
}

struct Rules<'a> {
    change: &'a Change<'a>,
    base_tip: Oid,
    commits: Commits<'a>,
    configs: Configs,
    overrides: &'a Overrides,
}

impl Rules<'_> {
    fn in_force(&self) -> Result<Catalog> {
        let config = &self.configs.in_force;
        let near = self.read(&folders_above(self.change, &config.policy, config.folders()), config)?;
        if !self.are_edited(&near)? {
            let mut faults = Vec::new();
            let catalog = self.catalog(&near, None, &mut faults);
            if catalog.is_ok() && faults.is_empty() {
                return catalog;
            }
        }

        // A check may need one in a folder that the change does not touch, or be needed there.
        let whole = self.read_all(config)?;
        let before = Audit::of(&whole.tip, config, self.overrides)?;
        let after = Audit::of(&self.read_all(&self.configs.merged)?.merged, &self.configs.merged, self.overrides)?;
        if let Some(fault) = after.faults.iter().find(|fault| !before.has(fault)) {
            return Err(broken_by_the_change(fault.clone()));
        }
        let is_elsewhere = |name: &str| whole.tip.files.contains_key(name) && !near.tip.files.contains_key(name);
        if let Some(fault) = after.faults.iter().find(|fault| !file_of(fault).is_some_and(is_elsewhere)) {
            // One with no place is in the workflow's inputs, or in the organisation's rules.
            return Err(if fault.place.is_some() { broken_on_the_base(fault.clone()) } else { fault.clone() });
        }

        // What is left of the faults is repaired by the change, or lies where it changes nothing.
        let (audits, mut faults) = (Some([&before, &after]), Vec::new());
        let mut catalog = match self.catalog(&near, audits, &mut faults) {
            Ok(catalog) if faults.is_empty() => catalog,
            _ => self.catalog(&whole, audits, &mut Vec::new())?,
        };
        catalog.outlook = Outlook::of(&before, &after, self.change);
        let repaired = before.faults.iter().filter(|fault| !after.has(fault));
        catalog.notices.extend(repaired.map(repair_notice));
        let left = after.faults.iter().map(|fault| broken_on_the_base(fault.clone()).to_string());
        catalog.warnings.retain(|warning| after.warnings.contains(warning) || !before.warnings.contains(warning));
        let new = after
            .warnings
            .iter()
            .filter(|warning| !before.warnings.contains(warning) && !catalog.warnings.contains(warning));
        catalog.warnings.extend(new.cloned().chain(left).collect::<Vec<_>>());
        Ok(catalog)
    }

    fn read(&self, folders: &BTreeSet<String>, config: &Config) -> Result<Merge> {
        self.commits.check_files(folders, config, config.policy.limits.check_file)
    }

    fn read_all(&self, config: &Config) -> Result<Merge> {
        self.read(&self.all_folders(config)?, config)
    }

    fn all_folders(&self, config: &Config) -> Result<BTreeSet<String>> {
        let at_the_tip = folders_with_rules(self.change.repo, self.base_tip, &config.policy)?;
        Ok(folders_above(self.change, &config.policy, at_the_tip.into_iter().chain(config.folders())))
    }

    /// Through a symlink, a Markdown file may be the rules of a folder that is not above it.
    fn are_edited(&self, near: &Merge) -> Result<bool> {
        let mut paths = self.change.files.iter().flat_map(|file| file.names());
        Ok(!self.configs.edited.is_empty()
            || near.edits_any()
            || (paths.any(|path| path.to_lowercase().ends_with(".md"))
                && self.read_all(&self.configs.in_force)?.edits_any()))
    }

    /// The base branch's checks that load, and those that the pull request adds or repairs.
    fn catalog(&self, merge: &Merge, audits: Option<[&Audit; 2]>, faults: &mut Vec<Problem>) -> Result<Catalog> {
        let mut draft = Draft::with(self.configs.in_force.clone())?;
        draft.warnings.extend(self.configs.warnings.iter().chain(&merge.merged.warnings).cloned());
        let mut established =
            self.established(merge, &mut draft.warnings, if audits.is_some() { None } else { Some(faults) })?;
        let (proposed, mut edited) = proposed(merge, &established);
        if let Some([before, after]) = audits {
            Self::take_repairs(&mut established, before, after);
        }
        identify::replace(&mut draft.checks, established);

        for (path, fault) in &self.configs.edited {
            draft.notices.extend(fault.as_ref().map(repair_notice));
            edited.extend(fault.is_none().then(|| path.clone()));
        }
        if !edited.is_empty() {
            draft.notices.push(format!(
                "This pull request edits or removes rules in {}. That takes effect after the merge: this review used the base branch's.",
                text::name_some(&edited)
            ));
        }
        draft.finish_despite(proposed, self.overrides, faults)
    }

    /// The base branch's checks. Without `faults` to report to, all that can be read of a broken file is kept.
    fn established(
        &self,
        merge: &Merge,
        warnings: &mut Vec<String>,
        faults: Option<&mut Vec<Problem>>,
    ) -> Result<Vec<Check>> {
        let config = &self.configs.in_force;
        let mut at_any_size = Files::new();
        if faults.is_none() && merge.tip.files.values().any(Result::is_err) {
            at_any_size.extend(self.commits.tip.check_files(
                &self.all_folders(config)?,
                config,
                usize::MAX,
                &mut Vec::new(),
            )?);
        }
        let (mut checks, mut found) = (Vec::new(), Vec::new());
        for (name, file) in &merge.tip.files {
            let repaired =
                merge.merged.files.get(name).and_then(|file| file.as_ref().ok()).filter(|_| faults.is_none());
            match at_any_size.get(name).unwrap_or(file) {
                Ok(file) => {
                    let mended = repaired.and_then(|repaired| repair::with_repaired_front_matter(file, repaired));
                    checks.extend(parse::sound_checks(mended.as_ref().unwrap_or(file), warnings, &mut found));
                }
                Err(problem) => found.push(problem.clone()),
            }
        }
        if let Some(faults) = faults {
            faults.append(&mut found);
        }
        Ok(checks)
    }

    /// Takes from the pull request the two things without which a sound check of the base's could not run: `needs:`
    /// in place of broken ones, and its `group:`, since the workflow that names the groups is the pull request's.
    fn take_repairs(established: &mut Vec<Check>, before: &Audit, after: &Audit) {
        let is_kept = |group: &String| after.checks.iter().any(|check| check.settings.group.as_ref() == Some(group));
        established.retain_mut(|check| {
            let merged =
                after.checks.iter().find(|other| (&other.namespace, &other.slug) == (&check.namespace, &check.slug));
            check.settings.group = match merged {
                Some(merged) => merged.settings.group.clone(),
                None => check.settings.group.take().filter(is_kept),
            };
            if !before.faults_the_needs_of(check) {
                return true;
            }
            check.settings.needs = merged.map(|merged| merged.settings.needs.clone()).unwrap_or_default();
            // A command may be unable to pass without what it needed.
            merged.is_some() || check.script().is_none()
        });
    }
}

fn repair_notice(fault: &Problem) -> String {
    format!(
        "The base branch's rules are broken ({}), so for that part this review used the pull request's repair of it.",
        fault.headline()
    )
}

/// The checks that the pull request adds, and the files in which it changes others.
fn proposed(merge: &Merge, established: &[Check]) -> (Vec<Check>, Vec<String>) {
    let edited_files = merge.merged.files.iter().filter(|(name, _)| merge.is_edited(name));
    let mut after: Vec<_> = edited_files
        .filter_map(|(_, file)| file.as_ref().ok())
        .flat_map(|file| parse::sound_checks(file, &mut Vec::new(), &mut Vec::new()))
        .collect();
    let mut before: Vec<_> = established.iter().filter(|check| merge.is_edited(&check.file.name)).collect();
    let same_name = |one: &Check, other: &Check| {
        (&one.namespace, one.tier, &one.slug) == (&other.namespace, other.tier, &other.slug)
    };
    let identical =
        |one: &Check, other: &Check| same_name(one, other) && one.text == other.text && one.settings == other.settings;

    before.retain(|old| after.iter().position(|new| identical(old, new)).map(|index| after.remove(index)).is_none());
    let mut edited = Vec::new();
    for old in before {
        // The new wording of an edited check waits for the merge.
        if let Some(index) = after.iter().position(|new| same_name(old, new)) {
            after.remove(index);
        }
        if !edited.contains(&old.file.name) {
            edited.push(old.file.name.clone());
        }
    }
    after.retain(|new| !established.iter().any(|established| identical(established, new)));
    after.iter_mut().for_each(|check| check.proposed = true);
    (after, edited)
}

/// What a pull request can still change about its own review.
fn touched_machinery(change: &Change<'_>, checks: &[Check]) -> Vec<String> {
    let paths = || change.files.iter().flat_map(|file| file.names());
    let is_called = |path: &&String| {
        let mut words = checks
            .iter()
            .filter(|check| !check.proposed)
            .filter_map(|check| Some((&check.territory.root, check.script()?)))
            .flat_map(|(root, script)| {
                script
                    .split(|character: char| character.is_whitespace() || ";&|()'\"=".contains(character))
                    .map(move |word| (root, word))
            });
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
