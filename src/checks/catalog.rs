//! The checks and settings that judge a change.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::config::{self, Config};
use super::criteria::Criteria;
use super::discover::{CheckFile, Level, folders_above};
use super::pull_request::Outlook;
use super::{Check, Expression, Format, Off, Origin, Policy, identify, parse, territory};
use crate::change::{Change, FileSource, Oid, Repo, Target};
use crate::domain::{Ceiling, FailOn, FileStatus, Problem, Result, Scope, Shard, SourceFile, Tier};
use crate::text;

/// What flags and Action inputs say. They win over every file.
#[derive(Clone, Default)]
pub struct Overrides {
    pub ceiling: Option<Ceiling>,
    pub fail_on: Option<FailOn>,
    /// The IDs or namespaces to run; all where empty.
    pub only: Vec<String>,
    /// The groups to run; all where empty.
    pub groups: Vec<String>,
    pub shard: Option<Shard>,
    pub imports: Vec<&'static Format>,
    /// Folders of an organisation's checks.
    pub rules: Vec<PathBuf>,
    /// The folder of the issue that the change is for.
    pub issue: Option<PathBuf>,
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
    pub groups: Vec<String>,
    pub shard: Option<Shard>,
    pub has_criteria: bool,
    pub outlook: Outlook,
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
        let file = CheckFile::new(
            SourceFile { name: "the case".into(), text: "## rule\n".into() },
            "checks",
            Tier::Gate,
            Origin::BuiltIn,
        );
        let mut draft = Draft { checks: parse::parse(&file, &mut Vec::new())?, ..Draft::new()? };
        draft.checks.iter_mut().for_each(|check| text.clone_into(&mut check.text));
        draft.finish(overrides)
    }

    /// The starter checks, with no configuration.
    pub fn starter() -> Result<Self> {
        Draft::new()?.finish(&Overrides::default())
    }

    /// The configuration and the starter checks, for a command that runs none of the team's.
    pub fn settings_only(root: &Path, home: Option<&Path>, overrides: &Overrides) -> Result<Self> {
        Draft::configured(&levels(FileSource::Folder(root.into()), root, home))?.finish(overrides)
    }

    /// Every rule in a working tree, over those in the user's home folder.
    pub fn whole(repo: &Repo, home: Option<&Path>, overrides: &Overrides) -> Result<Self> {
        let tree = Change::between(repo, None, Target::WorkingTree)?;
        Self::gather(&tree, &tree, home, overrides)
    }

    /// The same, less the rules of folders that `change` does not touch, which a large repository is slow to search.
    pub fn local(change: &Change<'_>, home: Option<&Path>, overrides: &Overrides) -> Result<Self> {
        let whole_tree = || Change::between(change.repo, None, Target::WorkingTree);
        // What an error misses, such as a check that another needs, may be in one of those folders.
        let catalog = Self::gather(change, change, home, overrides)
            .or_else(|_| Self::gather(change, &whole_tree()?, home, overrides))?;
        // So may a check that needs one which the change has renamed or removed.
        let mut edited =
            change.files.iter().filter(|file| file.status() != FileStatus::Added).flat_map(|file| file.names());
        if edited.any(|path| path.contains(".claude/"))
            && let Ok(draft) = Draft::of_working_tree(&whole_tree()?, home, overrides)
        {
            draft.finish(overrides)?;
        }
        Ok(catalog)
    }

    fn gather(change: &Change<'_>, searched: &Change<'_>, home: Option<&Path>, overrides: &Overrides) -> Result<Self> {
        Draft::of_working_tree(searched, home, overrides)?.finish(overrides)?.warned_of_empty_paths(change)
    }

    /// The formats that are read on request only, and that the working tree has rules in.
    pub fn formats_on_offer(repo: &Repo) -> Result<Vec<&'static Format>> {
        let levels = levels(FileSource::WorkingTree(repo), repo.root(), None);
        let policy = Draft::configured(&levels)?.config.policy;
        let folders = folders_above(&Change::between(repo, None, Target::WorkingTree)?, &policy, []);
        let found = levels.iter().flat_map(|(level, _)| level.formats_in(&folders));
        Ok(found.filter(|format| !format.by_default && !policy.imports.contains(format)).collect())
    }

    pub(super) fn warned_of_empty_paths(mut self, change: &Change<'_>) -> Result<Self> {
        territory::follow_moves(&mut self, change)?;
        super::unmatched::warn(&mut self, change)?;
        Ok(self)
    }
}

/// Each with the paths of its configuration files.
fn levels<'a>(project: FileSource<'a>, root: &Path, home: Option<&Path>) -> Vec<(Level<'a>, &'static [&'static str])> {
    let level = |snapshot, prefix: &str, origin| Level { snapshot, prefix: prefix.into(), origin };
    let home = home.filter(|home| *home != root).map(|home| FileSource::Folder(home.into()));
    let user = home.map(|home| (level(home, "~/", Origin::User), config::USER_FILES));
    user.into_iter().chain([(level(project, "", Origin::Team), config::PROJECT_FILES)]).collect()
}

impl Draft {
    pub fn new() -> Result<Self> {
        let mut warnings = Vec::new();
        let checks = parse::parse(&CheckFile::starter(), &mut warnings)?;
        let redacting = checks.iter().filter(|check| check.settings.redact).filter_map(Check::patterns);
        let secret_shapes = redacting.flat_map(|patterns| patterns.expressions.clone()).collect();
        Ok(Self { config: Config::default(), checks, notices: Vec::new(), warnings, secret_shapes })
    }

    pub fn with(config: Config) -> Result<Self> {
        Ok(Self { config, ..Self::new()? })
    }

    fn configured(levels: &[(Level<'_>, &[&str])]) -> Result<Self> {
        let mut draft = Self::new()?;
        for (level, config_paths) in levels {
            for file in level.config_files(config_paths, &mut draft.warnings)? {
                draft.config.overlay(&file, &mut draft.warnings)?;
            }
        }
        Ok(draft)
    }

    /// The user's checks, and over them those of the folders above the files of `searched`.
    fn of_working_tree(searched: &Change<'_>, home: Option<&Path>, overrides: &Overrides) -> Result<Self> {
        let levels = levels(FileSource::WorkingTree(searched.repo), searched.repo.root(), home);
        let mut draft = Self::configured(&levels)?;
        let folders = draft.folders_to_search(searched, overrides);
        for (level, _) in &levels {
            let top = BTreeSet::from([String::new()]);
            let files = level.check_files(
                if level.origin == Origin::Team { &folders } else { &top },
                &draft.config,
                draft.config.policy.limits.check_file,
                &mut draft.warnings,
            )?;
            let mut checks = Vec::new();
            for (_, file) in files {
                checks.extend(parse::parse(&file?, &mut draft.warnings)?);
            }
            identify::replace(&mut draft.checks, checks);
        }
        Ok(draft)
    }

    /// Also takes in the formats that `overrides` import.
    fn folders_to_search(&mut self, change: &Change<'_>, overrides: &Overrides) -> BTreeSet<String> {
        self.config.policy.imports.extend(&overrides.imports);
        folders_above(change, &self.config.policy, self.config.folders())
    }

    fn finish(self, overrides: &Overrides) -> Result<Catalog> {
        let mut faults = Vec::new();
        let catalog = self.finish_despite(Vec::new(), overrides, &mut faults);
        faults.into_iter().next().map_or(catalog, Err)
    }

    /// A need that cannot be met adds to `faults`, and is left out.
    pub fn finish_despite(
        mut self,
        proposed: Vec<Check>,
        overrides: &Overrides,
        faults: &mut Vec<Problem>,
    ) -> Result<Catalog> {
        let size_limit = self.config.policy.limits.check_file;
        // An organisation's checks come first, so that none of the repository's can take their IDs.
        let mut established = Vec::new();
        for folder in &overrides.rules {
            established.extend(pinned(folder, &mut self.warnings)?);
        }
        let criteria = overrides.issue.as_ref().map(|issue| Criteria::read(issue, size_limit, &mut self.warnings));
        let mut criteria = criteria.transpose()?.flatten();
        let Self { config, checks: own, notices, mut warnings, secret_shapes } = self;
        established.extend(own.into_iter().chain(criteria.iter_mut().flat_map(|criteria| criteria.checks.drain(..))));
        identify::yield_to_nearer(&mut established);

        let mut checks = Vec::new();
        for mut newcomers in [established, proposed] {
            config.set_tiers(&mut newcomers);
            identify::enrol(&mut checks, newcomers, &mut warnings);
        }
        identify::resolve_needs(&mut checks, faults);
        config.apply(&mut checks, &mut warnings);
        criteria.iter().try_for_each(|criteria| criteria.apply(&mut checks))?;

        let policy = overridden(config.policy, overrides, &checks, &mut warnings);
        for check in &mut checks {
            let ceiling = if check.is_pinned() { overrides.ceiling.unwrap_or_default() } else { policy.ceiling };
            if !ceiling.admits(check.tier) {
                check.off.get_or_insert(Off::AboveCeiling(ceiling));
            }
            if check.is_pinned() && check.script().is_none() {
                check.settings.scope.get_or_insert(Scope::Added);
            }
        }
        select(&mut checks, overrides)?;
        checks.sort_by_key(|check| check.tier);
        let (is_selective, groups) = (!overrides.only.is_empty(), overrides.groups.clone());
        Ok(Catalog {
            checks,
            policy,
            commit: None,
            secret_shapes,
            is_selective,
            groups,
            shard: overrides.shard,
            has_criteria: criteria.is_some(),
            outlook: Outlook::default(),
            notices,
            warnings,
        })
    }
}

fn overridden(mut policy: Policy, overrides: &Overrides, checks: &[Check], warnings: &mut Vec<String>) -> Policy {
    if policy.fail_on == FailOn::Never
        && overrides.fail_on.is_none()
        && checks.iter().any(|check| check.is_pinned() && check.tier == Tier::Gate)
    {
        warnings.push("`fail-on: never` is ignored, since the organisation's rules have gate checks".into());
        policy.fail_on = FailOn::Gate;
    }
    policy.ceiling = overrides.ceiling.unwrap_or(policy.ceiling);
    policy.fail_on = overrides.fail_on.unwrap_or(policy.fail_on);
    let limits = &mut policy.limits;
    limits.model_requests = overrides.max_requests.unwrap_or(limits.model_requests);
    limits.model_tokens = overrides.max_tokens.unwrap_or(limits.model_tokens);
    limits.lookup_rounds = overrides.lookup_rounds.unwrap_or(limits.lookup_rounds);
    limits.reply_tokens = overrides.max_reply_tokens.or(limits.reply_tokens);
    policy
}

/// The checks under a folder's `.claude`, or if it has none, in the folder itself.
fn pinned(folder: &Path, warnings: &mut Vec<String>) -> Result<Vec<Check>> {
    let prefix = format!("{}/", folder.file_name().unwrap_or(folder.as_os_str()).display());
    let origin = Origin::Pinned(std::path::absolute(folder).unwrap_or_else(|_| folder.into()));
    let (level, config) = (Level { snapshot: FileSource::Folder(folder.into()), prefix, origin }, Config::default());
    let size_limit = config.policy.limits.check_file;
    let mut files = level.check_files(&BTreeSet::from([String::new()]), &config, size_limit, warnings)?;
    if files.is_empty() {
        files = level.loose_files(size_limit, warnings)?;
    }
    let checks: Vec<_> = files
        .into_iter()
        .map(|(_, file)| parse::parse(&file?, warnings))
        .collect::<Result<Vec<_>>>()?
        .into_iter()
        .flatten()
        .collect();
    if checks.is_empty() {
        return Err(Problem::new(
            format!("the rules folder `{}` holds no checks", folder.display()),
            "name a folder of check files, or one with `.claude/checks`",
        ));
    }
    Ok(checks)
}

/// Leaves on only the named checks and what they need. A check named by its ID runs even if it was off.
fn select(checks: &mut [Check], Overrides { only, groups, .. }: &Overrides) -> Result<()> {
    let known_groups = || checks.iter().filter_map(|check| check.settings.group.as_deref());
    if let Some(group) = groups.iter().find(|group| !known_groups().any(|known| known == *group)) {
        return Err(Problem::new(
            format!("no check is in the group `{group}`"),
            text::suggest(group, known_groups(), "put `group: NAME` under a check's heading"),
        ));
    }
    let mut wanted = Vec::new();
    for name in only {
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
    let wanted = identify::with_needs(checks, wanted);
    for check in checks.iter_mut().filter(|check| !only.is_empty() && !wanted.contains(&check.id)) {
        check.off.get_or_insert(Off::NotSelected);
    }
    Ok(())
}
