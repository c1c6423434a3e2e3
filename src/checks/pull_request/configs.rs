//! The configuration that judges a pull request, and the one that its merge will leave.

use super::merge::{Commits, MergedConfigFile};
use super::messages::{broken_by_the_change, broken_on_the_base};
use super::repair;
use crate::checks::Overrides;
use crate::checks::config::{Config, PROJECT_FILES};
use crate::domain::{Problem, Result, SourceFile};

/// The configuration before and after the merge.
#[derive(Default)]
pub(super) struct Configs {
    /// The base branch's, with the pull request's repair of any broken part.
    pub in_force: Config,
    pub merged: Config,
    pub edited: Vec<EditedConfig>,
    pub warnings: Vec<String>,
}

/// A file whose configuration the pull request edits.
pub(super) struct EditedConfig {
    pub path: String,
    /// Why it does not load on the base branch, if it does not.
    pub base_error: Option<Problem>,
}

impl Configs {
    /// Reads both. It fails if the merged configuration does not load.
    pub fn read(commits: &Commits<'_>, overrides: &Overrides) -> Result<Self> {
        let mut configs = Self::default();
        for path in PROJECT_FILES {
            let file = commits.config_file(path, &mut configs.warnings)?;
            configs.overlay(path, file)?;
        }
        configs.in_force.policy.imports.extend(&overrides.imports);
        configs.merged.policy.imports.extend(&overrides.imports);
        // A change may add a large file along with the limit that lets it in.
        let limit = &mut configs.in_force.policy.limits.check_file;
        *limit = configs.merged.policy.limits.check_file.max(*limit);
        Ok(configs)
    }

    /// Lays the two versions of the file at `path` over the two configurations.
    fn overlay(&mut self, path: &str, MergedConfigFile { tip, merged }: MergedConfigFile) -> Result<()> {
        let base_error = tip.as_ref().and_then(|file| Config::default().overlay(file, &mut Vec::new()).err());
        if let Some(merged) = &merged
            && let Err(problem) = self.merged.overlay(merged, &mut self.warnings)
        {
            let is_old = base_error.is_some_and(|error| error.message == problem.message);
            return Err(if is_old { broken_on_the_base(problem) } else { broken_by_the_change(problem) });
        }
        match (&tip, &base_error) {
            (Some(tip), Some(_)) => repair::overlay_valid_settings(&mut self.in_force, tip, merged.as_ref()),
            (Some(tip), None) => self.in_force.overlay(tip, &mut Vec::new())?,
            (None, _) => {}
        }
        if front_matter(tip.as_ref()) != front_matter(merged.as_ref()) {
            self.edited.push(EditedConfig { path: path.into(), base_error });
        }
        Ok(())
    }
}

/// The part of a `CLAUDE.md` that can hold configuration.
fn front_matter(file: Option<&SourceFile>) -> &str {
    let Some(file) = file else { return "" };
    crate::markdown::front_matter(file).map_or(&file.text, |(_, end)| &file.text[..end])
}
