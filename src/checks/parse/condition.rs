//! Reads `### When`, whose patterns say where a check applies. The heading may be prose, so nothing here is an error.

use super::fence_kind::FenceKind;
use super::outline::{Part, heading_level};
use crate::checks::slug::slug;
use crate::checks::warning::Warning;
use crate::checks::{Patterns, Written};
use crate::domain::SourceFile;
use crate::markdown::{Block, BlockKind, Fence, Inline};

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
    warnings.extend(parts.windows(2).filter_map(|pair| near_miss(&pair[0], &pair[1])));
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

/// The warning for a `part` that looks meant as a condition, straight under the heading or the label `above`.
fn near_miss(above: &Part<'_>, part: &Part<'_>) -> Option<Warning> {
    let is_label = above.written.len() < 20 && matches!(slug(above.written).as_str(), "when" | "only-when");
    let is_missed = match &part.block.kind {
        BlockKind::Fence(fence) if is_heading(above.block) => !is_meant_as_pattern(fence),
        BlockKind::Fence(fence) => is_label && is_meant_as_pattern(fence),
        BlockKind::Prose(inlines) => is_heading(above.block) && matches!(inlines[..], [Inline::Code(_)]),
        _ => false,
    };
    let help = "to make it one, put it in a `regex` or `ast-grep` fence under `### When`";
    is_missed.then(|| Warning::new(part.block.line, "this is no condition, so the check applies to every edit", help))
}

/// Whether a fence is opened with `regex` or `ast-grep`, or nearly so.
fn is_meant_as_pattern(fence: &Fence) -> bool {
    matches!(FenceKind::of(fence), FenceKind::Pattern | FenceKind::NearlyPattern)
}
