//! What becomes of the checks once a pull request is merged.

use super::audit::Audit;
use crate::change::Change;
use crate::checks::config::PROJECT_FILES;
use crate::checks::{Check, foreign};
use crate::domain::{CheckId, Kind, Tier};

/// Beside `foreign::TOP_NAMES`, the names under which rules are kept.
const RULE_NAMES: [&str; 6] =
    [".claude", ".continue", ".coderabbit.yaml", ".coderabbit.yml", "copilot-instructions.md", "instructions"];

#[derive(Default)]
pub struct Outlook {
    /// The checks that it edits or ends, and those that need them.
    pub superseded: Vec<CheckId>,
    /// Whether it changes nothing but rules and workflows.
    pub is_only_rules: bool,
    /// Those that will block, and do not now.
    pub blocking_judgments: Vec<BlockingJudgment>,
}

pub struct BlockingJudgment {
    pub id: CheckId,
    pub tier: Tier,
    pub is_new: bool,
}

/// Goes by the name alone.
pub fn may_hold_rules(path: &str) -> bool {
    let is_rules = |name: &str| RULE_NAMES.contains(&name) || foreign::TOP_NAMES.contains(&name);
    PROJECT_FILES.contains(&path) || (path.split('/').any(is_rules) && !path.starts_with(crate::domain::REVIEWS_FOLDER))
}

impl Outlook {
    pub(super) fn of(before: &Audit, after: &Audit, change: &Change<'_>) -> Self {
        let blocks_as_judgment = |audit: &Audit, check: &Check| audit.blocks(check) && check.kind() == Kind::Judgment;
        let blocking_judgments =
            after.checks.iter().filter(|check| blocks_as_judgment(after, check)).filter_map(|check| {
                let earlier = before.check(&check.id);
                let judgment = BlockingJudgment { id: check.id.clone(), tier: check.tier, is_new: earlier.is_none() };
                (!earlier.is_some_and(|earlier| blocks_as_judgment(before, earlier))).then_some(judgment)
            });
        let is_machinery = |path: &String| {
            let is_read = |audit: &Audit| audit.checks.iter().any(|check| check.file.name == *path);
            is_read(before)
                || is_read(after)
                || PROJECT_FILES.contains(&path.as_str())
                || path.starts_with(".github/workflows/")
                || (path.ends_with(".md") && path.split('/').any(|name| name == ".claude"))
        };
        Self {
            superseded: superseded(before, after),
            is_only_rules: change.files.iter().flat_map(|file| file.names()).all(is_machinery),
            blocking_judgments: blocking_judgments.collect(),
        }
    }
}

fn superseded(before: &Audit, after: &Audit) -> Vec<CheckId> {
    let stays = |old: &Check| {
        after.check(&old.id).is_some_and(|new| {
            after.blocks(new) == before.blocks(old)
                && (&new.text, &new.settings, &new.namespace_paths) == (&old.text, &old.settings, &old.namespace_paths)
        })
    };
    let replaced: Vec<_> = before.checks.iter().filter(|old| !stays(old)).map(|old| &old.id).collect();
    let needs_one = |check: &&Check| {
        crate::checks::with_needs(&before.checks, vec![check.id.clone()]).iter().any(|need| replaced.contains(&need))
    };
    before.checks.iter().filter(needs_one).map(|check| check.id.clone()).collect()
}
