//! Loads the checks that judge a pull request, and refuses one that would leave the rules broken.

use std::collections::BTreeSet;

use super::check_edits::{self, CheckEdits};
use super::configs::{Configs, EditedConfig};
use super::loaded::{LoadedRules, file_of};
use super::merge::{Commits, FilesByName, MergePreview};
use super::messages::{broken_by_the_change, broken_on_the_base, repair_notice};
use super::{effects, repair};
use crate::change::{Change, Oid};
use crate::checks::builder::CatalogBuilder;
use crate::checks::config::Config;
use crate::checks::discover::{folders_above, folders_with_rules};
use crate::checks::{Catalog, Check, Overrides, parse};
use crate::domain::{Problem, Result};
use crate::text;

/// All that the rules of one pull request are loaded from.
pub(super) struct Loader<'a> {
    pub change: &'a Change<'a>,
    pub base_tip: Oid,
    pub commits: Commits<'a>,
    pub configs: Configs,
    pub overrides: &'a Overrides,
}

/// What to do about rules that are broken on the base branch.
#[derive(Clone, Copy)]
enum BrokenRules<'a> {
    /// Report them as errors.
    Report,
    /// Keep all that can be read of them, and take the rest from the pull request's repair.
    Repair { before: &'a LoadedRules, after: &'a LoadedRules },
}

impl Loader<'_> {
    /// The catalog that is in force. Only the folders above the change are read, unless rules are edited or broken.
    pub fn load(&self) -> Result<Catalog> {
        let config = &self.configs.in_force;
        let near = self.read(&folders_above(self.change, &config.policy, config.folders()), config)?;
        if !self.edits_rules(&near)?
            && let Some(catalog) = self.catalog_without_errors(&near, BrokenRules::Report)
        {
            return Ok(catalog);
        }

        // A check may need one in a folder that the change does not touch, or be needed there.
        let whole = self.read_all(config)?;
        let before = LoadedRules::load(&whole.tip, config, self.overrides)?;
        let merged_files = self.read_all(&self.configs.merged)?.merged;
        let after = LoadedRules::load(&merged_files, &self.configs.merged, self.overrides)?;
        if let Some(error) = after.errors.iter().find(|error| !before.has_error(error)) {
            return Err(broken_by_the_change(error.clone()));
        }
        let is_elsewhere = |name: &str| whole.tip.files.contains_key(name) && !near.tip.files.contains_key(name);
        if let Some(error) = after.errors.iter().find(|error| !file_of(error).is_some_and(is_elsewhere)) {
            // One with no place is in the workflow's inputs, or in the organisation's rules.
            return Err(if error.place.is_some() { broken_on_the_base(error.clone()) } else { error.clone() });
        }

        // What is left of the errors is repaired by the change, or lies where it changes nothing.
        let repair = BrokenRules::Repair { before: &before, after: &after };
        let mut catalog = match self.catalog_without_errors(&near, repair) {
            Some(catalog) => catalog,
            None => self.catalog(&whole, repair, &mut Vec::new())?,
        };
        catalog.merge_effects = effects::compare(&before, &after, self.change);
        report_differences(&mut catalog, &before, &after);
        catalog.merge_effects.revised = effects::revised(&before, after, &self.configs.merged.policy, &catalog);
        Ok(catalog)
    }

    /// The check files of `folders`, before and after the merge.
    fn read(&self, folders: &BTreeSet<String>, config: &Config) -> Result<MergePreview> {
        self.commits.check_files(folders, config, config.policy.limits.check_file)
    }

    /// The check files of the whole repository, before and after the merge.
    fn read_all(&self, config: &Config) -> Result<MergePreview> {
        self.read(&self.all_folders(config)?, config)
    }

    /// Every folder that may have rules, at the tip or in the change.
    fn all_folders(&self, config: &Config) -> Result<BTreeSet<String>> {
        let at_the_tip = folders_with_rules(self.change.repo, self.base_tip, &config.policy)?;
        Ok(folders_above(self.change, &config.policy, at_the_tip.into_iter().chain(config.folders())))
    }

    /// Whether the pull request edits any rules. Through a symlink, a Markdown file may be the rules of a folder that
    /// is not above it.
    fn edits_rules(&self, near: &MergePreview) -> Result<bool> {
        let mut paths = self.change.files.iter().flat_map(|file| file.names());
        Ok(!self.configs.edited.is_empty()
            || near.edits_any()
            || (paths.any(|path| path.to_lowercase().ends_with(".md"))
                && self.read_all(&self.configs.in_force)?.edits_any()))
    }

    /// The catalog of `merge`, if it loads without any error.
    fn catalog_without_errors(&self, merge: &MergePreview, broken: BrokenRules<'_>) -> Option<Catalog> {
        let mut errors = Vec::new();
        let catalog = self.catalog(merge, broken, &mut errors).ok()?;
        errors.is_empty().then_some(catalog)
    }

    /// The base branch's checks that load, and those that the pull request adds or repairs.
    fn catalog(&self, merge: &MergePreview, broken: BrokenRules<'_>, errors: &mut Vec<Problem>) -> Result<Catalog> {
        let mut builder = CatalogBuilder::with_config(self.configs.in_force.clone())?;
        builder.warnings.extend(self.configs.warnings.iter().chain(&merge.merged.warnings).cloned());
        let mut established = match broken {
            BrokenRules::Report => merge.tip.parse(&mut builder.warnings, errors),
            BrokenRules::Repair { .. } => self.salvage_base_checks(merge, &mut builder.warnings)?,
        };
        let CheckEdits { proposed, mut edited_files } = check_edits::compare(merge, &established);
        if let BrokenRules::Repair { before, after } = broken {
            take_repairs(&mut established, before, after);
        }
        builder.add_overriding(established);

        for EditedConfig { path, base_error } in &self.configs.edited {
            match base_error {
                Some(error) => builder.notices.push(repair_notice(error)),
                None => edited_files.push(path.clone()),
            }
        }
        if !edited_files.is_empty() {
            builder.notices.push(format!(
                "This pull request edits or removes rules in {}. That takes effect after the merge: this review used the base branch's.",
                text::list_some(&edited_files)
            ));
        }
        builder.build_leniently(proposed, self.overrides, errors)
    }

    /// All that can be read of the base branch's checks, even in a file that is too large or has broken front matter.
    fn salvage_base_checks(&self, merge: &MergePreview, warnings: &mut Vec<String>) -> Result<Vec<Check>> {
        let config = &self.configs.in_force;
        let mut at_any_size = FilesByName::new();
        if merge.tip.files.values().any(Result::is_err) {
            let folders = self.all_folders(config)?;
            at_any_size.extend(self.commits.tip.check_files(&folders, config, usize::MAX, &mut Vec::new())?);
        }
        let mut checks = Vec::new();
        for (name, file) in &merge.tip.files {
            let Ok(file) = at_any_size.get(name).unwrap_or(file) else { continue };
            let repaired = match merge.merged.files.get(name) {
                Some(Ok(merged)) => repair::with_repaired_front_matter(file, merged),
                _ => None,
            };
            checks.extend(parse::parse_leniently(repaired.as_ref().unwrap_or(file), warnings, &mut Vec::new()));
        }
        Ok(checks)
    }
}

/// Takes from the pull request the two things without which a valid check of the base's could not run: `needs:` in
/// place of broken ones, and its `group:`, since the workflow that names the groups is the pull request's.
fn take_repairs(established: &mut Vec<Check>, before: &LoadedRules, after: &LoadedRules) {
    let is_kept = |group: &String| after.checks.iter().any(|check| check.settings.group.as_ref() == Some(group));
    established.retain_mut(|check| {
        let merged =
            after.checks.iter().find(|other| (&other.namespace, &other.slug) == (&check.namespace, &check.slug));
        check.settings.group = match merged {
            Some(merged) => merged.settings.group.clone(),
            None => check.settings.group.take().filter(is_kept),
        };
        if !before.has_broken_needs(check) {
            return true;
        }
        check.settings.needs = merged.map(|merged| merged.settings.needs.clone()).unwrap_or_default();
        // A command may be unable to pass without what it needed.
        merged.is_some() || check.script().is_none()
    });
}

/// Adds a notice for each error that the merge repairs, and makes the warnings those that hold after it.
fn report_differences(catalog: &mut Catalog, before: &LoadedRules, after: &LoadedRules) {
    let repaired = before.errors.iter().filter(|error| !after.has_error(error));
    catalog.notices.extend(repaired.map(repair_notice));

    catalog.warnings.retain(|warning| after.warnings.contains(warning) || !before.warnings.contains(warning));
    let is_new = |warning: &&String| !before.warnings.contains(warning) && !catalog.warnings.contains(warning);
    let new_warnings: Vec<_> = after.warnings.iter().filter(is_new).cloned().collect();
    catalog.warnings.extend(new_warnings);
    catalog.warnings.extend(after.errors.iter().map(|error| broken_on_the_base(error.clone()).to_string()));
}
