//! Reads `### When`, whose patterns say where a check applies. The heading may be prose, so nothing here is an error.

use super::fence_kind::FenceKind;
use super::outline::{Part, heading_level};
use crate::checks::slug::slug;
use crate::checks::warning::Warning;
use crate::checks::{Patterns, Written};
use crate::domain::SourceFile;
use crate::markdown::{Block, BlockKind, Fence};

/// The patterns under a check's `### When`, and the fences that they are made of.
pub(super) struct Condition {
    pub patterns: Patterns,
    pub written: Vec<Written>,
}

/// Whether a block is the heading `### When`.
pub(in crate::checks) fn is_heading(block: &Block) -> bool {
    matches!(&block.kind, BlockKind::Heading { level: 3, text } if matches!(slug(text).as_str(), "when" | "only-when"))
}

/// Takes the pattern fences under `### When` out of `parts`, and compiles them. If one is faulty there is no
/// condition, so that the check applies to all of its files.
pub(super) fn take(source: &SourceFile, parts: &mut Vec<Part<'_>>, warnings: &mut Vec<Warning>) -> Option<Condition> {
    let mut fences: Vec<&Fence> = Vec::new();
    let mut is_under_when = false;
    parts.retain(|part| {
        let block = part.block;
        if heading_level(block).is_some() {
            is_under_when = is_heading(block);
        }
        match &block.kind {
            BlockKind::Fence(fence) if is_under_when && is_meant_as_pattern(fence) => fences.push(fence),
            _ => return true,
        }
        false
    });
    let line = fences.first()?.line;
    let mut placed = Vec::new();
    let compiled = Patterns::compile(source, &fences, &[], &[], None, &mut placed);
    warnings.extend(placed.into_iter().map(|warning| Warning::placed(line, warning)));
    match compiled {
        Ok(patterns) => {
            let written = fences.iter().map(|fence| Written::with_role("when", fence)).collect();
            Some(Condition { patterns: patterns?, written })
        }
        Err(mut problem) => {
            problem.message += ", so the check applies without its `### When`";
            warnings.push(Warning::from_error(problem));
            None
        }
    }
}

/// Whether a fence is opened with `regex` or `ast-grep`, or nearly so.
fn is_meant_as_pattern(fence: &Fence) -> bool {
    matches!(FenceKind::of(fence), FenceKind::Pattern | FenceKind::NearlyPattern)
}
