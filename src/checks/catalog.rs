//! The checks and settings that judge a change.

use std::path::Path;

use super::config::{self, Config};
use super::discover::{CheckFile, Level};
use super::{Check, Expression, Off, Policy, identify, parse};
use crate::change::{Oid, Snapshot};
use crate::domain::{Ceiling, FailOn, Problem, Result, SourceFile, Tier};
use crate::text;

/// What flags and Action inputs say. They win over every file.
#[derive(Clone, Default)]
pub struct Overrides {
    pub ceiling: Option<Ceiling>,
    pub fail_on: Option<FailOn>,
    /// The IDs or namespaces to run; all where empty.
    pub only: Vec<String>,
    pub max_requests: Option<usize>,
    pub max_tokens: Option<usize>,
    pub max_reply_tokens: Option<usize>,
    pub lookup_rounds: Option<usize>,
}

pub struct Catalog {
    /// In the order of their tiers.
    pub checks: Vec<Check>,
    pub policy: Policy,
    /// The commit that the rules come from, unless they come from the working tree.
    pub commit: Option<Oid>,
    /// The starter checks' secrets, which stay masked even where those checks are off or replaced.
    pub secret_shapes: Vec<Expression>,
    /// Whether `--check` has named what to run.
    pub is_selective: bool,
    pub notices: Vec<String>,
    pub warnings: Vec<String>,
}

/// A catalog being put together, one level over another.
pub(super) struct Draft {
    pub config: Config,
    pub checks: Vec<Check>,
    pub notices: Vec<String>,
    pub warnings: Vec<String>,
    secret_shapes: Vec<Expression>,
}

impl Catalog {
    /// A gate that holds one judgment. Whatever `text` says, it is never a command or a pattern.
    pub fn of_one_judgment(text: &str, overrides: &Overrides) -> Result<Self> {
        let source = SourceFile { name: "the case".into(), text: "## rule\n".into() };
        let file = CheckFile { source, namespace: "checks".into(), tier: Tier::Gate, name: String::new() };
        let mut draft = Draft { checks: parse::parse(&file, &mut Vec::new())?, ..Draft::new()? };
        draft.checks.iter_mut().for_each(|check| text.clone_into(&mut check.text));
        draft.finish(Vec::new(), overrides)
    }

    /// The configuration and the starter checks, for a command that runs none of the team's.
    pub fn settings_only(root: &Path, home: Option<&Path>, overrides: &Overrides) -> Result<Self> {
        Draft::configured(&levels(root, home))?.finish(Vec::new(), overrides)
    }

    /// The rules in a working tree, over those in the user's home folder.
    pub fn local(root: &Path, home: Option<&Path>, overrides: &Overrides) -> Result<Self> {
        let levels = levels(root, home);
        let mut draft = Draft::configured(&levels)?;
        for (level, _) in &levels {
            let mut checks = Vec::new();
            for (_, file) in level.check_files(draft.config.policy.limits.check_file, &mut draft.warnings)? {
                checks.extend(parse::parse(&file?, &mut draft.warnings)?);
            }
            identify::replace(&mut draft.checks, checks);
        }
        draft.finish(Vec::new(), overrides)
    }
}

/// Each with the paths of its configuration files.
fn levels(root: &Path, home: Option<&Path>) -> Vec<(Level<'static>, &'static [&'static str])> {
    let level = |folder: &Path, prefix| Level { snapshot: Snapshot::Folder(folder.into()), prefix };
    let user = home.filter(|home| *home != root).map(|home| (level(home, "~/"), config::USER_FILES));
    user.into_iter().chain([(level(root, ""), config::PROJECT_FILES)]).collect()
}

impl Draft {
    fn configured(levels: &[(Level<'_>, &[&str])]) -> Result<Self> {
        let mut draft = Self::new()?;
        for (level, config_paths) in levels {
            for file in level.config_files(config_paths, &mut draft.warnings)? {
                draft.config.overlay(&file, &mut draft.warnings)?;
            }
        }
        Ok(draft)
    }

    pub fn new() -> Result<Self> {
        let mut warnings = Vec::new();
        let checks = parse::parse(&CheckFile::starter(), &mut warnings)?;
        let redacting = checks.iter().filter(|check| check.settings.redact).filter_map(Check::patterns);
        let secret_shapes = redacting.flat_map(|patterns| patterns.expressions.clone()).collect();
        Ok(Self { config: Config::default(), checks, notices: Vec::new(), warnings, secret_shapes })
    }

    pub fn finish(self, proposed: Vec<Check>, overrides: &Overrides) -> Result<Catalog> {
        let Self { config, checks: established, notices, mut warnings, secret_shapes } = self;
        let mut checks = Vec::new();
        identify::enrol(&mut checks, established, &mut warnings);
        identify::enrol(&mut checks, proposed, &mut warnings);
        identify::resolve_needs(&mut checks)?;
        config.apply(&mut checks, &mut warnings);

        let mut policy = config.policy;
        policy.ceiling = overrides.ceiling.unwrap_or(policy.ceiling);
        policy.fail_on = overrides.fail_on.unwrap_or(policy.fail_on);
        let limits = &mut policy.limits;
        limits.model_requests = overrides.max_requests.unwrap_or(limits.model_requests);
        limits.model_tokens = overrides.max_tokens.unwrap_or(limits.model_tokens);
        limits.lookup_rounds = overrides.lookup_rounds.unwrap_or(limits.lookup_rounds);
        limits.reply_tokens = overrides.max_reply_tokens.or(limits.reply_tokens);
        for check in checks.iter_mut().filter(|check| !policy.ceiling.admits(check.tier)) {
            check.off.get_or_insert(Off::AboveCeiling(policy.ceiling));
        }
        select(&mut checks, &overrides.only)?;
        checks.sort_by_key(|check| check.tier);
        Ok(Catalog {
            checks,
            policy,
            commit: None,
            is_selective: !overrides.only.is_empty(),
            secret_shapes,
            notices,
            warnings,
        })
    }
}

/// Leaves on only the named checks and what they need. A check named by its ID runs even if it was off.
fn select(checks: &mut [Check], names: &[String]) -> Result<()> {
    if names.is_empty() {
        return Ok(());
    }
    let mut wanted = Vec::new();
    for name in names {
        let known = wanted.len();
        for check in checks.iter_mut().filter(|check| check.namespace == *name || check.answers_to(name)) {
            check.off.take_if(|_| check.namespace != *name);
            wanted.push(check.id.clone());
        }
        if wanted.len() == known {
            let ids = checks.iter().flat_map(|check| [check.id.as_str(), &check.slug, &check.namespace]);
            return Err(Problem::new(
                format!("--check `{name}` names no check"),
                text::suggest(name, ids, "`tiercel list` shows the IDs"),
            ));
        }
    }
    let mut next = 0;
    while let Some(id) = wanted.get(next).cloned() {
        let needs = checks.iter().filter(|check| check.id == id).flat_map(|check| &check.needs);
        let new: Vec<_> = needs.filter(|need| !wanted.contains(need)).cloned().collect();
        wanted.extend(new);
        next += 1;
    }
    for check in checks.iter_mut().filter(|check| !wanted.contains(&check.id)) {
        check.off.get_or_insert(Off::NotSelected);
    }
    Ok(())
}
