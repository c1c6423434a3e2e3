//! The settings of one namespace under `checks:`, and how they change its checks.

use std::collections::BTreeMap;

use super::keys::NAMESPACE_KEYS;
use crate::checks::{Check, DisabledReason, Origin};
use crate::domain::{Result, Tier};
use crate::globs::PathSet;
use crate::text;
use crate::yaml::Node;

/// The severities that other tools give their rules, which `tier:` may map to tiers.
const SEVERITIES: [&str; 8] = ["critical", "high", "medium", "low", "error", "warning", "info", "hint"];

/// What the configuration says of one namespace.
#[derive(Clone, Default)]
pub(super) struct Namespace {
    /// `file:line` of its latest mention.
    pub written_at: String,
    paths: PathSet,
    /// `disable:` for all its checks.
    whole: Option<Switch>,
    /// `disable:` for single checks, by name.
    checks: BTreeMap<String, Switch>,
    /// The tier of all its checks.
    tier: Option<Tier>,
    /// Tiers by a check's name, or by the severity that another tool gives it.
    tiers: BTreeMap<String, Tier>,
}

/// One value of `disable:`, with its `file:line`.
#[derive(Clone)]
struct Switch {
    disabled: bool,
    written_at: String,
}

impl Namespace {
    /// Applies the keys under the namespace's name.
    pub fn overlay(&mut self, node: &Node<'_>) -> Result<()> {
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

    /// Applies `disable:`, which is a boolean, a list of checks, or a boolean for each check.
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

    /// Whether it gives any check a tier.
    pub fn sets_a_tier(&self) -> bool {
        self.tier.is_some() || !self.tiers.is_empty()
    }

    /// The tier that it gives `check`: by name, else by severity, else that of the whole namespace.
    pub fn tier_for(&self, check: &Check) -> Option<Tier> {
        let keys = [Some(check.slug.as_str()), Some(check.heading_slug()), check.severity.as_deref()];
        keys.into_iter().flatten().find_map(|key| self.tiers.get(key)).copied().or(self.tier)
    }

    /// Gives `check` the namespace's paths, and turns it on or off. An organisation's check is left as it is.
    pub fn apply(&self, check: &mut Check, warnings: &mut Vec<String>) {
        let own_switch = self.checks.iter().rfind(|(key, _)| is_named(check, key)).map(|(_, switch)| switch);
        let switch = own_switch.or(self.whole.as_ref());
        if check.is_organisation_rule() {
            if let Some(switch) = switch.filter(|switch| switch.disabled) {
                warnings.push(format!("{}: `{}` is the organisation's, so it stays on", switch.written_at, check.id));
            }
            return;
        }
        if !self.paths.written().is_empty() {
            check.namespace_paths = self.paths.clone();
        }
        if let Some(switch) = switch {
            check.off = switch.disabled.then(|| DisabledReason::Disabled(switch.written_at.clone()));
        }
    }

    /// Warns of each name under `tier:` or `disable:` that none of `members`, the checks of namespace `name`, has.
    pub fn warn_of_unknown_checks(&self, name: &str, members: &[&mut Check], warnings: &mut Vec<String>) {
        for key in self.tiers.keys() {
            if !SEVERITIES.contains(&key.as_str()) && !members.iter().any(|check| check.slug == *key) {
                warnings.push(format!(
                    "{}: `{name}` has no check or severity `{key}`; `tiercel list` shows its checks",
                    self.written_at
                ));
            }
        }
        for (key, switch) in &self.checks {
            if !members.iter().any(|check| is_named(check, key)) {
                let slugs = members.iter().map(|check| check.slug.as_str());
                let help = text::suggest(key, slugs, "`tiercel list` shows its checks");
                warnings.push(format!("{}: `{name}` has no check `{key}`; {help}", switch.written_at));
            }
        }
    }
}

/// Whether `check` is in `namespace`. A format's name stands for its rules in every folder.
pub(super) fn is_in(check: &Check, namespace: &str) -> bool {
    check.namespace == namespace || matches!(check.origin, Origin::Foreign(format) if format.name == namespace)
}

/// Whether `key` names `check`. Under a namespace, a check may also be named `tier#slug`.
fn is_named(check: &Check, key: &str) -> bool {
    check.has_name(key) || check.has_name(&format!("{}#{key}", check.namespace))
}
