//! The settings under `tiercel.plans`.

use super::values::must_be;
use crate::domain::{PlanTier, Result, Strictness};
use crate::globs::PathSet;
use crate::yaml::Node;

/// The template that plans are compared with, unless `skeleton:` names another.
pub const DEFAULT_SKELETON: &str = ".tugtool/tugplan-skeleton.md";

/// Which files are plans, and how strictly they are checked.
#[derive(Clone, Default)]
pub struct PlanPolicy {
    /// `None` stands for the default: `.tugtool/tugplan-*.md`, and the usual places of the other formats.
    paths: Option<PathSet>,
    pub skeleton: Option<String>,
    pub level: Strictness,
    /// The tier of the plans that no skeleton binds.
    pub tier: Option<PlanTier>,
}

impl PlanPolicy {
    /// Whether the file at `path` is named as a plan, or is where tugplans are. The template never is.
    pub fn covers(&self, path: &str) -> bool {
        if self.skeleton.as_deref().unwrap_or(DEFAULT_SKELETON) == path {
            return false;
        }
        match &self.paths {
            Some(paths) => !paths.written().is_empty() && paths.contains(path),
            None => is_default_plan_path(path),
        }
    }

    /// Whether the file at `path` is a plan if the other formats usually keep theirs there.
    pub fn looks_in_usual_places(&self, path: &str) -> bool {
        self.paths.is_none() && self.skeleton.as_deref() != Some(path)
    }

    /// Applies the keys under `plans:`.
    pub(super) fn overlay(&mut self, node: &Node<'_>) -> Result<()> {
        for entry in node.entries("plans: { paths: [\"plans/*.md\"] }")? {
            match entry.key.as_str() {
                "paths" => self.paths = Some(entry.globs()?),
                "skeleton" => {
                    self.skeleton = Some(entry.scalar().ok_or_else(|| must_be(&entry, "a path", "plans/TEMPLATE.md"))?)
                }
                "level" => self.level = entry.keyword()?,
                "tier" => self.tier = Some(entry.keyword()?),
                _ => return Err(entry.unknown_key("plans", &["paths", "skeleton", "level", "tier"])),
            }
        }
        Ok(())
    }
}

/// Whether `path` is a plan where the configuration names no paths.
fn is_default_plan_path(path: &str) -> bool {
    let name = path.strip_prefix(".tugtool/tugplan-").and_then(|rest| rest.strip_suffix(".md"));
    name.is_some_and(|name| !name.contains('/') && name != "skeleton" && !name.starts_with("implementation-log"))
}
