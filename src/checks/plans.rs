//! The settings under `tiercel.plans`.

use super::config::must_be;
use crate::domain::{Result, Strictness};
use crate::globs::PathSet;
use crate::yaml::Node;

pub const DEFAULT_SKELETON: &str = ".tugtool/tugplan-skeleton.md";

#[derive(Clone, Default)]
pub struct PlanPolicy {
    paths: Option<PathSet>,
    pub skeleton: Option<String>,
    pub level: Strictness,
}

impl PlanPolicy {
    pub fn covers(&self, path: &str) -> bool {
        let name = || path.strip_prefix(".tugtool/tugplan-")?.strip_suffix(".md");
        let by_default = || {
            name().is_some_and(|name| {
                !name.contains('/') && name != "skeleton" && !name.starts_with("implementation-log")
            })
        };
        let is_listed = |paths: &PathSet| !paths.written().is_empty() && paths.contains(path);
        self.skeleton.as_deref().unwrap_or(DEFAULT_SKELETON) != path
            && self.paths.as_ref().map_or_else(by_default, is_listed)
    }

    pub(super) fn overlay(&mut self, node: &Node<'_>) -> Result<()> {
        for entry in node.entries("plans: { paths: [\"plans/*.md\"] }")? {
            match entry.key.as_str() {
                "paths" => self.paths = Some(entry.globs()?),
                "skeleton" => {
                    self.skeleton = Some(entry.scalar().ok_or_else(|| must_be(&entry, "a path", "plans/TEMPLATE.md"))?)
                }
                "level" => self.level = entry.keyword()?,
                _ => return Err(entry.unknown_key("plans", &["paths", "skeleton", "level"])),
            }
        }
        Ok(())
    }
}
