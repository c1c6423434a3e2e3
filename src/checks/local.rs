//! Loads the catalog for a run outside a pull request: from the working tree and the user's home folder.

use std::path::Path;

use super::builder::CatalogBuilder;
use super::catalog::Catalog;
use super::check_file::{CheckFile, Origin};
use super::config::Config;
use super::discover::{FoundFile, RuleSource, folders_above, root_folder_only};
use super::foreign::Format;
use super::overrides::Overrides;
use super::{folder_moves, parse, unmatched};
use crate::change::{Change, FileSource, Repo, Target};
use crate::domain::{FileStatus, Keyword, Result, SourceFile, Tier};

impl Catalog {
    /// A gate that holds one judgment. Whatever `text` says, it is never a command or a pattern.
    pub fn of_one_judgment(text: &str, overrides: &Overrides) -> Result<Self> {
        let source = SourceFile { name: "the case".into(), text: "## rule\n".into() };
        let file = CheckFile::new(source, "checks", Tier::Gate, Origin::BuiltIn);
        let mut builder = CatalogBuilder::new()?;
        builder.checks = parse::parse(&file, &mut Vec::new())?;
        for check in &mut builder.checks {
            check.text = text.to_owned();
        }
        builder.build(overrides)
    }

    /// The starter checks, with no configuration.
    pub fn starter() -> Result<Self> {
        CatalogBuilder::new()?.build(&Overrides::default())
    }

    /// The configuration and the starter checks, for a command that runs none of the team's.
    pub fn settings_only(root: &Path, home: Option<&Path>, overrides: &Overrides) -> Result<Self> {
        let mut builder = CatalogBuilder::new()?;
        builder.config =
            read_config(&rule_sources(FileSource::Folder(root.into()), root, home), &mut builder.warnings)?;
        builder.build(overrides)
    }

    /// Every rule in a working tree, over those in the user's home folder.
    pub fn whole(repo: &Repo, home: Option<&Path>, overrides: &Overrides) -> Result<Self> {
        let tree = whole_tree(repo)?;
        load(&tree, &tree, home, overrides)
    }

    /// Like `whole`, less the rules of folders that `change` does not touch, which are slow to find in a large tree.
    pub fn local(change: &Change<'_>, home: Option<&Path>, overrides: &Overrides) -> Result<Self> {
        // What an error misses, such as a check that another needs, may be in one of those folders.
        let catalog = load(change, change, home, overrides)
            .or_else(|_| load(change, &whole_tree(change.repo)?, home, overrides))?;
        // So may a check that needs one which the change has renamed or removed.
        let mut edited =
            change.files.iter().filter(|file| file.status() != FileStatus::Added).flat_map(|file| file.names());
        if edited.any(|path| path.contains(".claude/"))
            && let Ok(builder) = read_rules(&whole_tree(change.repo)?, home, overrides)
        {
            builder.build(overrides)?;
        }
        Ok(catalog)
    }

    /// The formats that are read on request only, and that the working tree has rules in.
    pub fn importable_formats(repo: &Repo) -> Result<Vec<&'static Format>> {
        let sources = rule_sources(FileSource::WorkingTree(repo), repo.root(), None);
        let policy = read_config(&sources, &mut Vec::new())?.policy;
        let folders = folders_above(&whole_tree(repo)?, &policy, []);
        let found = sources.iter().flat_map(|source| source.formats_in(&folders));
        Ok(found.filter(|format| !policy.reads(format)).collect())
    }
}

/// The working tree as a change that adds every file.
fn whole_tree(repo: &Repo) -> Result<Change<'_>> {
    Change::between(repo, None, Target::WorkingTree)
}

/// The catalog for `change`, with the rules of the folders above the files of `searched`.
fn load(change: &Change<'_>, searched: &Change<'_>, home: Option<&Path>, overrides: &Overrides) -> Result<Catalog> {
    let mut catalog = read_rules(searched, home, overrides)?.build(overrides)?;
    folder_moves::follow(&mut catalog, change)?;
    unmatched::warn(&mut catalog, change)?;
    Ok(catalog)
}

/// The user's home folder, unless it is the project's `root`, and then the project. The later one wins.
fn rule_sources<'a>(project: FileSource<'a>, root: &Path, home: Option<&Path>) -> Vec<RuleSource<'a>> {
    let mut sources = Vec::new();
    if let Some(home) = home.filter(|home| *home != root) {
        sources.push(RuleSource::new(FileSource::Folder(home.into()), "~/", Origin::User));
    }
    sources.push(RuleSource::new(project, "", Origin::Team));
    sources
}

/// The configuration of `sources`.
fn read_config(sources: &[RuleSource<'_>], warnings: &mut Vec<String>) -> Result<Config> {
    let mut config = Config::default();
    for source in sources {
        for file in source.config_files(warnings)? {
            config.overlay(&file, warnings)?;
        }
    }
    Ok(config)
}

/// A builder with the user's checks, and over them those of the folders above the files of `searched`.
fn read_rules(searched: &Change<'_>, home: Option<&Path>, overrides: &Overrides) -> Result<CatalogBuilder> {
    let sources = rule_sources(FileSource::WorkingTree(searched.repo), searched.repo.root(), home);
    let mut warnings = Vec::new();
    let mut config = read_config(&sources, &mut warnings)?;
    config.policy.imports.extend(&overrides.imports);
    let project_folders = folders_above(searched, &config.policy, config.folders());
    let checks_of = |source: &RuleSource<'_>| {
        let folders = if source.origin == Origin::Team { &project_folders } else { &root_folder_only() };
        let mut files = source.check_files(folders, &config, config.policy.limits.check_file, &mut warnings)?;
        if source.origin == Origin::Team {
            overrides.drafted.iter().for_each(|drafted| put_in_place(drafted, &mut files));
        }
        parse::parse_all(files, &mut warnings)
    };
    let (starter, layers) =
        rayon::join(CatalogBuilder::new, || sources.iter().map(checks_of).collect::<Result<Vec<_>>>());
    let mut builder = starter?;
    builder.config = config;
    builder.warnings.extend(warnings);
    layers?.into_iter().for_each(|checks| builder.add_overriding(checks));
    Ok(builder)
}

/// Gives one of `files` a drafted text, or adds the file if it is new.
fn put_in_place(drafted: &SourceFile, files: &mut Vec<FoundFile>) {
    match files.iter_mut().find(|(name, _)| *name == drafted.name) {
        Some((_, Ok(file))) => file.source = drafted.clone(),
        Some((_, Err(_))) => {}
        None => {
            let tier = drafted.name.rsplit('.').nth(1).and_then(Tier::from_word).unwrap_or(Tier::Quality);
            files.push((drafted.name.clone(), Ok(CheckFile::new(drafted.clone(), "checks", tier, Origin::Team))));
        }
    }
}
