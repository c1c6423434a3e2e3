//! The settings under `tiercel:`, which hold for a whole run.

use std::num::NonZeroUsize;

use super::adversarial::AdversarialPolicy;
use super::github::GithubPolicy;
use super::keys::{LIMIT_KEYS, POLICY_KEYS, with_parent_hint};
use super::plans::PlanPolicy;
use super::values::{must_be, size, whole_number};
use crate::checks::foreign::Format;
use crate::checks::settings::near_misses::normalize_key;
use crate::domain::{Ceiling, CommentPolicy, FailOn, Limits, Result, Scope};
use crate::globs::PathSet;
use crate::yaml::Node;

/// The settings that hold for a whole run.
#[derive(Clone, Default)]
pub struct Policy {
    /// The last tier that runs.
    pub ceiling: Ceiling,
    pub fail_on: FailOn,
    pub scope: Scope,
    /// The files that no check sees.
    pub exclude: Option<PathSet>,
    pub etiquette: CommentPolicy,
    /// Whether a model reads an outsider's change without being asked to.
    pub judge_forks: bool,
    /// The most commands that run at once. One, if it is not set.
    pub jobs: Option<NonZeroUsize>,
    pub limits: Limits,
    pub adversarial: AdversarialPolicy,
    pub plans: PlanPolicy,
    pub github: GithubPolicy,
    /// The other tools' rules that have been asked for.
    pub imports: Vec<&'static Format>,
    /// The value of `checks.beads`.
    pub beads: bool,
}

impl Policy {
    /// Whether rules in `format` are read, by default or because they are imported.
    pub(in crate::checks) fn reads(&self, format: &Format) -> bool {
        format.by_default || self.imports.contains(&format)
    }

    /// Whether `exclude:` hides `path` from the checks.
    pub(in crate::checks) fn excludes(&self, path: &str) -> bool {
        self.exclude.as_ref().is_some_and(|excluded| excluded.contains(path))
    }

    /// Applies one key under `tiercel:`.
    pub(super) fn set(&mut self, entry: &Node<'_>, warnings: &mut Vec<String>) -> Result<()> {
        match entry.key.as_str() {
            "import" => {
                let unknown =
                    |name: &str| entry.problem(format!("there is no format `{name}` to import"), Format::choices());
                let names = entry.strings().ok_or_else(|| must_be(entry, "a list", "[cursor]"))?;
                self.imports =
                    names.iter().map(|name| Format::named(name).ok_or_else(|| unknown(name))).collect::<Result<_>>()?;
            }
            "fail-on" => self.fail_on = entry.keyword()?,
            "scope" => self.scope = entry.keyword()?,
            "exclude" => self.exclude = read_exclude(entry, warnings)?,
            "max-comments" => self.etiquette.max_comments = whole_number(entry)?,
            "self-justify" => self.etiquette.self_justify = entry.keyword()?,
            "judge-forks" => self.judge_forks = entry.keyword()?,
            "jobs" => {
                let jobs = entry.scalar().and_then(|number| number.parse().ok());
                self.jobs = Some(jobs.ok_or_else(|| must_be(entry, "a whole number above 0", "4"))?);
            }
            "adversarial" => self.adversarial.overlay(entry)?,
            "plans" => self.plans.overlay(entry)?,
            "github" => self.github.overlay(entry)?,
            "limits" => overlay_limits(&mut self.limits, entry)?,
            key if POLICY_KEYS.contains(&normalize_key(key).as_str()) => {
                return Err(entry.unknown_key("tiercel", &POLICY_KEYS));
            }
            key => return Err(with_parent_hint(entry.unknown_key("tiercel", &POLICY_KEYS), key)),
        }
        Ok(())
    }
}

/// Reads `exclude:`. Here `!` takes files back out of what the globs before it exclude, so by itself it excludes
/// nothing.
fn read_exclude(entry: &Node<'_>, warnings: &mut Vec<String>) -> Result<Option<PathSet>> {
    let globs = entry.globs()?;
    if let Some(first) = globs.written().first().and_then(|glob| glob.strip_prefix('!')) {
        let help =
            format!("to exclude those files, write `{first}`; a `!` glob only takes back part of a glob before it");
        warnings.push(entry.problem(format!("`!{first}` in `exclude` has no effect"), help).to_string());
    }
    Ok(Some(globs).filter(|globs| globs.written().iter().any(|glob| !glob.starts_with('!'))))
}

/// Applies the keys under `limits:`.
fn overlay_limits(limits: &mut Limits, node: &Node<'_>) -> Result<()> {
    for entry in node.entries("limits: { source-file: 20 MB }")? {
        match entry.key.as_str() {
            "check-file" => limits.check_file = size(&entry)?,
            "plan" => limits.plan = size(&entry)?,
            "source-file" => limits.source_file = size(&entry)?,
            "command-output" => limits.command_output = size(&entry)?,
            "model-reply" => limits.model_reply = size(&entry)?,
            "context" => limits.context = size(&entry)?,
            "max-reply-tokens" => limits.reply_tokens = Some(whole_number(&entry)?),
            "lookup-rounds" => limits.lookup_rounds = whole_number(&entry)?,
            "model-concurrency" => limits.model_concurrency = whole_number(&entry)?,
            "max-requests" => limits.model_requests = whole_number(&entry)?,
            "max-tokens" => limits.model_tokens = whole_number(&entry)?,
            _ => return Err(entry.unknown_key("limits", &LIMIT_KEYS)),
        }
    }
    Ok(())
}
