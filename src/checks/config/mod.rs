//! The `checks` and `tiercel` keys in the front matter of `CLAUDE.md`.

mod misplaced;

use std::collections::BTreeMap;

pub(super) use misplaced::warn_of_unread;

use super::plans::PlanPolicy;
use super::settings::slips;
use super::{Check, Format, HuntPolicy, Off, Origin};
use crate::domain::{Ceiling, Etiquette, FailOn, Limits, Problem, Result, Scope, SourceFile, Tier};
use crate::globs::PathSet;
use crate::markdown::{self, BlockKind};
use crate::text;
use crate::yaml::{Node, Yaml};

pub(super) const USER_FILES: &[&str] = &[".claude/CLAUDE.md"];
/// The later one wins.
pub(super) const PROJECT_FILES: &[&str] = &[".claude/CLAUDE.md", "CLAUDE.md"];

const POLICY_KEYS: [&str; 10] = [
    "import",
    "adversarial",
    "plans",
    "fail-on",
    "scope",
    "exclude",
    "max-comments",
    "self-justify",
    "judge-forks",
    "limits",
];
const LIMIT_KEYS: [&str; 10] = [
    "check-file",
    "plan",
    "source-file",
    "command-output",
    "model-reply",
    "max-requests",
    "max-tokens",
    "max-reply-tokens",
    "lookup-rounds",
    "model-concurrency",
];
const NAMESPACE_KEYS: [&str; 3] = ["paths", "disable", "tier"];

/// The settings that hold for a whole run.
#[derive(Clone, Default)]
pub struct Policy {
    pub ceiling: Ceiling,
    pub fail_on: FailOn,
    pub scope: Scope,
    pub exclude: Option<PathSet>,
    pub etiquette: Etiquette,
    /// Whether a model reads an outsider's change without being asked to.
    pub judge_forks: bool,
    pub limits: Limits,
    pub adversarial: HuntPolicy,
    pub plans: PlanPolicy,
    /// The other tools' rules that have been asked for.
    pub imports: Vec<&'static Format>,
    pub beads: bool,
}

#[derive(Clone, Default)]
pub(super) struct Config {
    pub policy: Policy,
    namespaces: BTreeMap<String, Namespace>,
}

#[derive(Clone, Default)]
struct Namespace {
    /// `file:line` of its latest mention.
    written_at: String,
    paths: PathSet,
    whole: Option<Switch>,
    checks: BTreeMap<String, Switch>,
    tier: Option<Tier>,
    /// By a check's name, or by the severity that another tool gives it.
    tiers: BTreeMap<String, Tier>,
}

#[derive(Clone)]
struct Switch {
    disabled: bool,
    written_at: String,
}

impl Config {
    /// Lays one file over what has been read so far, key by key.
    pub fn overlay(&mut self, file: &SourceFile, warnings: &mut Vec<String>) -> Result<()> {
        let (yaml, body) = markdown::front_matter(file)?;
        let has_ours = yaml.as_ref().is_some_and(|yaml| has_our_keys(&yaml.root()));
        // Beside real configuration, what a fence holds is taken for documentation.
        let mut below = file.clone();
        for block in markdown::blocks(&file.text, body)
            .iter()
            .filter(|block| has_ours && matches!(block.kind, BlockKind::Fence(_)))
        {
            below.text.replace_range(block.span.clone(), &file.text[block.span.clone()].replace(':', " "));
        }
        warn_of_unread(&below, body, "put it between two `---` lines at the very top of the file", warnings);
        yaml.map_or(Ok(()), |yaml| self.overlay_yaml(&yaml, warnings))
    }

    pub fn overlay_yaml(&mut self, yaml: &Yaml<'_>, warnings: &mut Vec<String>) -> Result<()> {
        let root = yaml.root();
        for entry in root.entries("").unwrap_or_default() {
            match entry.key.as_str() {
                "checks" => {
                    entry.entries("checks: { tier: quality }")?.iter().try_for_each(|one| self.set_under_checks(one))?
                }
                "tiercel" => entry
                    .entries("tiercel: { fail-on: gate }")?
                    .iter()
                    .try_for_each(|one| self.set_policy(one, warnings))?,
                other => {
                    let help = misplaced::at_the_top(&entry, has_our_keys(&root));
                    warnings.extend(help.map(|help| entry.problem(format!("`{other}` is ignored"), help).to_string()));
                }
            }
        }
        Ok(())
    }

    fn set_under_checks(&mut self, entry: &Node<'_>) -> Result<()> {
        match entry.key.as_str() {
            "tier" => self.policy.ceiling = entry.keyword()?,
            "beads" => self.policy.beads = entry.keyword()?,
            name => {
                let read = self.namespaces.entry(name.to_owned()).or_default().overlay(entry);
                return read.map_err(|problem| moved_to_its_parent(problem, name));
            }
        }
        Ok(())
    }

    fn set_policy(&mut self, entry: &Node<'_>, warnings: &mut Vec<String>) -> Result<()> {
        let policy = &mut self.policy;
        match entry.key.as_str() {
            "import" => {
                let unknown =
                    |name: &str| entry.problem(format!("there is no format `{name}` to import"), Format::choices());
                let names = entry.strings().ok_or_else(|| must_be(entry, "a list", "[cursor]"))?;
                policy.imports =
                    names.iter().map(|name| Format::named(name).ok_or_else(|| unknown(name))).collect::<Result<_>>()?;
            }
            "fail-on" => policy.fail_on = entry.keyword()?,
            "scope" => policy.scope = entry.keyword()?,
            "exclude" => policy.exclude = excluded(entry, warnings)?,
            "max-comments" => policy.etiquette.max_comments = whole_number(entry)?,
            "self-justify" => policy.etiquette.self_justify = entry.keyword()?,
            "judge-forks" => policy.judge_forks = entry.keyword()?,
            "adversarial" => policy.adversarial.overlay(entry)?,
            "plans" => policy.plans.overlay(entry)?,
            "limits" => overlay_limits(&mut policy.limits, entry)?,
            key if POLICY_KEYS.contains(&slips::normalized(key).as_str()) => {
                return Err(entry.unknown_key("tiercel", &POLICY_KEYS));
            }
            key => return Err(moved_to_its_parent(entry.unknown_key("tiercel", &POLICY_KEYS), key)),
        }
        Ok(())
    }

    /// The folders of the namespaces that it names.
    pub fn folders(&self) -> Vec<String> {
        let is_inside = |name: &&String| !name.split('/').any(str::is_empty) && crate::files::stays_inside(name);
        self.namespaces.keys().filter(is_inside).filter_map(|name| Some(name[..=name.rfind('/')?].to_owned())).collect()
    }

    pub fn sets_a_tier(&self) -> bool {
        self.namespaces.values().any(|namespace| namespace.tier.is_some() || !namespace.tiers.is_empty())
    }

    /// What is said of one folder's rules comes after what is said of their whole format.
    fn general_first(&self) -> Vec<(&String, &Namespace)> {
        let mut all: Vec<_> = self.namespaces.iter().collect();
        all.sort_by_key(|(name, _)| name.contains('/'));
        all
    }

    pub fn set_tiers(&self, checks: &mut [Check]) {
        for (name, namespace) in self.general_first() {
            for check in checks.iter_mut().filter(|check| is_in(check, name) && !check.is_pinned()) {
                let own = [Some(check.slug.as_str()), Some(check.heading_slug()), check.severity.as_deref()]
                    .into_iter()
                    .flatten()
                    .find_map(|key| namespace.tiers.get(key));
                check.tier = own.copied().or(namespace.tier).unwrap_or(check.tier);
            }
        }
    }

    /// Gives each check its namespace's paths, and turns off those that are disabled.
    pub fn apply(&self, checks: &mut [Check], warnings: &mut Vec<String>) {
        for (name, namespace) in self.general_first() {
            if !checks.iter().any(|check| is_in(check, name)) {
                let format = Format::named(name.rsplit('/').next().unwrap_or(name));
                if let Some(format) =
                    format.filter(|format| !format.by_default && !self.policy.imports.contains(format))
                {
                    let help = format!("add `{}` to `tiercel.import`", format.name);
                    warnings.push(format!("{}: the rules of `{name}` are not read; {help}", namespace.written_at));
                } else if !Format::named(name).is_some_and(|format| format.at_any_depth) {
                    // A format's rules may lie in a folder that the change does not touch.
                    let known = checks.iter().map(|check| check.namespace.as_str());
                    let help = text::suggest(name, known, "`tiercel list` shows the namespaces");
                    warnings.push(format!("{}: no check is in the namespace `{name}`; {help}", namespace.written_at));
                }
                continue;
            }
            let mut members: Vec<_> = checks.iter_mut().filter(|check| is_in(check, name)).collect();
            for check in &mut members {
                let own = namespace.checks.iter().rfind(|(key, _)| is_named(check, key)).map(|(_, switch)| switch);
                let switch = own.or(namespace.whole.as_ref());
                if check.is_pinned() {
                    let refused = switch.filter(|switch| switch.disabled);
                    warnings.extend(refused.map(|switch| {
                        format!("{}: `{}` is the organisation's, so it stays on", switch.written_at, check.id)
                    }));
                    continue;
                }
                if !namespace.paths.written().is_empty() {
                    check.namespace_paths = namespace.paths.clone();
                }
                if let Some(switch) = switch {
                    check.off = switch.disabled.then(|| Off::Disabled(switch.written_at.clone()));
                }
            }
            const SEVERITIES: [&str; 8] = ["critical", "high", "medium", "low", "error", "warning", "info", "hint"];
            for key in namespace
                .tiers
                .keys()
                .filter(|key| !SEVERITIES.contains(&key.as_str()) && !members.iter().any(|check| check.slug == **key))
            {
                warnings.push(format!(
                    "{}: `{name}` has no check or severity `{key}`; `tiercel list` shows its checks",
                    namespace.written_at
                ));
            }
            for (key, switch) in
                namespace.checks.iter().filter(|(key, _)| !members.iter().any(|check| is_named(check, key)))
            {
                let help = text::suggest(
                    key,
                    members.iter().map(|check| check.slug.as_str()),
                    "`tiercel list` shows its checks",
                );
                warnings.push(format!("{}: `{name}` has no check `{key}`; {help}", switch.written_at));
            }
        }
    }
}

fn has_our_keys(root: &Node<'_>) -> bool {
    root.entries("").is_ok_and(|entries| entries.iter().any(|entry| matches!(entry.key.as_str(), "checks" | "tiercel")))
}

/// Where `key` is a setting under another parent, that is the remedy.
fn moved_to_its_parent(problem: Problem, key: &str) -> Problem {
    match misplaced::parent_of(key) {
        Some(parent) => Problem { help: format!("`{key}` goes under `{parent}`"), ..problem },
        None if matches!(key, "tiercel") => {
            Problem { help: "`tiercel:` goes at the start of its line".into(), ..problem }
        }
        None if NAMESPACE_KEYS.contains(&key) => {
            let help = format!(
                "`{key}` goes under a namespace, as in `checks: {{ checks: {{ {key}: [...] }} }}` for .claude/checks/; \
                 `tiercel list` shows each ID as `namespace#name`"
            );
            Problem { help, ..problem }
        }
        None => problem,
    }
}

/// Here `!` takes files back out of what the globs before it exclude, so by itself it excludes nothing.
fn excluded(entry: &Node<'_>, warnings: &mut Vec<String>) -> Result<Option<PathSet>> {
    let globs = entry.globs()?;
    if let Some(first) = globs.written().first().and_then(|glob| glob.strip_prefix('!')) {
        let help =
            format!("to exclude those files, write `{first}`; a `!` glob only takes back part of a glob before it");
        warnings.push(entry.problem(format!("`!{first}` in `exclude` has no effect"), help).to_string());
    }
    Ok(Some(globs).filter(|globs| globs.written().iter().any(|glob| !glob.starts_with('!'))))
}

/// A format's name stands for its rules in every folder.
fn is_in(check: &Check, namespace: &str) -> bool {
    check.namespace == namespace || matches!(check.origin, Origin::Foreign(format) if format.name == namespace)
}

/// Under a namespace, a check may also be named `tier#slug`.
fn is_named(check: &Check, key: &str) -> bool {
    check.answers_to(key) || check.answers_to(&format!("{}#{key}", check.namespace))
}

impl Namespace {
    fn overlay(&mut self, node: &Node<'_>) -> Result<()> {
        self.written_at = node.place();
        for entry in node.entries(&format!("{}: {{ disable: true }}", node.key))? {
            match entry.key.as_str() {
                "paths" => self.paths = entry.globs()?,
                "disable" => self.overlay_disable(&entry)?,
                "tier" if entry.is_map() => {
                    for one in entry.entries("")? {
                        self.tiers.insert(one.key.to_lowercase(), one.keyword()?);
                    }
                }
                "tier" => self.tier = Some(entry.keyword()?),
                _ => return Err(entry.unknown_key(&node.key, &NAMESPACE_KEYS)),
            }
        }
        Ok(())
    }

    fn overlay_disable(&mut self, node: &Node<'_>) -> Result<()> {
        let switch = |node: &Node<'_>, disabled| Switch { disabled, written_at: node.place() };
        if node.is_map() {
            for entry in node.entries("")? {
                self.checks.insert(entry.key.clone(), switch(&entry, entry.keyword()?));
            }
        } else if let Ok(disabled) = node.keyword() {
            self.whole = Some(switch(node, disabled));
            self.checks.clear();
        } else {
            let help = "write `disable: true`, or `disable: { some-check: true }`";
            let slugs = node.strings().ok_or_else(|| node.problem("`disable` names no checks", help))?;
            self.checks.extend(slugs.into_iter().map(|slug| (slug, switch(node, true))));
        }
        Ok(())
    }
}

fn overlay_limits(limits: &mut Limits, node: &Node<'_>) -> Result<()> {
    for entry in node.entries("limits: { source-file: 20 MB }")? {
        match entry.key.as_str() {
            "check-file" => limits.check_file = size(&entry)?,
            "plan" => limits.plan = size(&entry)?,
            "source-file" => limits.source_file = size(&entry)?,
            "command-output" => limits.command_output = size(&entry)?,
            "model-reply" => limits.model_reply = size(&entry)?,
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

pub(super) fn whole_number(node: &Node<'_>) -> Result<usize> {
    node.scalar().and_then(|number| number.parse().ok()).ok_or_else(|| must_be(node, "a whole number", "50"))
}

fn size(node: &Node<'_>) -> Result<usize> {
    let written = node.scalar().unwrap_or_default().to_lowercase();
    let (number, unit) =
        written.split_at(written.find(|character: char| !character.is_ascii_digit()).unwrap_or(written.len()));
    let power = ["", "kb", "mb", "gb"].iter().position(|known| *known == unit.trim());
    let bytes = power.and_then(|power| number.parse::<usize>().ok()?.checked_mul(1 << (10 * power)));
    bytes.ok_or_else(|| must_be(node, "a size in bytes, KB, MB or GB", "20 MB"))
}

pub(super) fn must_be(node: &Node<'_>, what: &str, example: &str) -> Problem {
    node.problem(format!("`{}` must be {what}", node.key), format!("write, for example, `{}: {example}`", node.key))
}
