//! Turns parsed checks and their configuration into a catalog.

use std::path::Path;

use super::catalog::Catalog;
use super::check::{Check, DisabledReason};
use super::check_file::{CheckFile, Origin};
use super::config::{Config, Policy};
use super::criteria::Criteria;
use super::discover::{RuleSource, root_folder_only};
use super::overrides::Overrides;
use super::pattern::Expression;
use super::{ids, needs, parse, precedence};
use crate::change::FileSource;
use crate::domain::{Problem, Result, Scope};

/// A catalog being put together, one source of rules over another. It starts with the starter checks.
pub(super) struct CatalogBuilder {
    pub config: Config,
    pub checks: Vec<Check>,
    pub notices: Vec<String>,
    pub warnings: Vec<String>,
    secret_patterns: Vec<Expression>,
}

impl CatalogBuilder {
    /// A builder with the default configuration.
    pub fn new() -> Result<Self> {
        Self::with_config(Config::default())
    }

    /// A builder with a configuration that has been read already.
    pub fn with_config(config: Config) -> Result<Self> {
        let mut warnings = Vec::new();
        let checks = parse::parse(&CheckFile::starter(), &mut warnings)?;
        let redacting = checks.iter().filter(|check| check.settings.redact).filter_map(Check::patterns);
        let secret_patterns = redacting.flat_map(|patterns| patterns.expressions.clone()).collect();
        Ok(Self { config, checks, notices: Vec::new(), warnings, secret_patterns })
    }

    /// Adds the checks of one source, in place of the earlier ones that have the same short ID.
    pub fn add_overriding(&mut self, checks: Vec<Check>) {
        precedence::override_by_name(&mut self.checks, checks);
    }

    /// Makes the catalog, or fails with the first error.
    pub fn build(self, overrides: &Overrides) -> Result<Catalog> {
        let mut errors = Vec::new();
        let catalog = self.build_leniently(Vec::new(), overrides, &mut errors);
        errors.into_iter().next().map_or(catalog, Err)
    }

    /// Makes the catalog, with the checks that a pull request has `proposed`. A `needs:` entry that cannot be met adds
    /// to `errors`, and is left out.
    pub fn build_leniently(
        self,
        proposed: Vec<Check>,
        overrides: &Overrides,
        errors: &mut Vec<Problem>,
    ) -> Result<Catalog> {
        let Self { config, checks: own_checks, notices, mut warnings, secret_patterns } = self;
        // An organisation's checks come first, so that none of the repository's can take their IDs.
        let mut established = Vec::new();
        for folder in &overrides.rules {
            established.extend(organisation_checks(folder, &mut warnings)?);
        }
        established.extend(own_checks);
        let mut criteria = match &overrides.issue {
            Some(issue) => Criteria::read(issue, config.policy.limits.check_file, &mut warnings)?,
            None => None,
        };
        if let Some(criteria) = &mut criteria {
            established.append(&mut criteria.checks);
        }
        precedence::yield_to_nearer(&mut established);

        let mut checks = Vec::new();
        for mut batch in [established, proposed] {
            config.set_tiers(&mut batch);
            ids::append_with_ids(&mut checks, batch, &mut warnings);
        }
        needs::resolve(&mut checks, errors);
        config.apply(&mut checks, &mut warnings);
        if let Some(criteria) = &criteria {
            criteria.apply(&mut checks)?;
        }

        let mut policy = config.policy;
        overrides.apply_to_policy(&mut policy, &checks, &mut warnings);
        apply_policy(&mut checks, &policy, overrides);
        overrides.validate_groups(&checks)?;
        overrides.select(&mut checks)?;
        checks.sort_by_key(|check| check.tier);
        Ok(Catalog {
            is_selective: !overrides.only.is_empty(),
            groups: overrides.groups.clone(),
            shard: overrides.shard,
            has_criteria: criteria.is_some(),
            notices,
            warnings,
            ..Catalog::of(checks, policy, secret_patterns)
        })
    }
}

/// Turns off the checks above the tier ceiling. An organisation's take neither ceiling nor scope from the repository.
fn apply_policy(checks: &mut [Check], policy: &Policy, overrides: &Overrides) {
    for check in checks {
        let ceiling = if check.is_organisation_rule() { overrides.ceiling.unwrap_or_default() } else { policy.ceiling };
        if !ceiling.admits(check.tier) {
            check.off.get_or_insert(DisabledReason::AboveCeiling(ceiling));
        }
        if check.is_organisation_rule() && check.script().is_none() {
            check.settings.scope.get_or_insert(Scope::Added);
        }
    }
}

/// The checks under the `.claude` of an organisation's folder, or if it has none, in the folder itself.
fn organisation_checks(folder: &Path, warnings: &mut Vec<String>) -> Result<Vec<Check>> {
    let prefix = format!("{}/", folder.file_name().unwrap_or(folder.as_os_str()).display());
    let origin = Origin::Pinned(std::path::absolute(folder).unwrap_or_else(|_| folder.into()));
    let source = RuleSource::new(FileSource::Folder(folder.into()), &prefix, origin);
    let config = Config::default();
    let size_limit = config.policy.limits.check_file;
    let mut files = source.check_files(&root_folder_only(), &config, size_limit, warnings)?;
    if files.is_empty() {
        files = source.top_level_files(size_limit, warnings)?;
    }
    let checks = parse::parse_all(files, warnings)?;
    if checks.is_empty() {
        return Err(Problem::new(
            format!("the rules folder `{}` holds no checks", folder.display()),
            "name a folder of check files, or one with `.claude/checks`",
        ));
    }
    Ok(checks)
}
