//! Chooses the fences of a check that are its patterns and their fix, and warns of the others.

use super::body::DirectiveFence;
use super::fence_kind::FenceKind;
use super::illustration;
use super::outline::{Part, Role, Spelling};
use super::prose::Intro;
use crate::checks::directive::Directive;
use crate::checks::warning::Warning;
use crate::checks::{Patterns, Written};
use crate::domain::{Result, SourceFile};
use crate::markdown::Fence;

/// Compiles the patterns among `fences`, with their fix from among `fixes`. Also returns the fences that it has used.
pub(super) fn read(
    source: &SourceFile,
    parts: &[Part<'_>],
    fences: &[DirectiveFence<'_>],
    fixes: &[DirectiveFence<'_>],
    warnings: &mut Vec<Warning>,
) -> Result<(Option<Patterns>, Vec<Written>)> {
    let mut kept = Vec::new();
    for found in fences {
        if found.spelling == Spelling::Loose
            && let Some(warning) = why_unusable(source, found)
        {
            warnings.push(warning);
        } else {
            kept.push(*found);
        }
    }
    let has_patterns = kept.iter().any(|found| found.directive != Directive::Except && is_pattern(found.fence));
    let fix = if has_patterns { choose_fix(parts, &under(Directive::Pattern, &kept), fixes, warnings) } else { None };
    let patterns = compile(source, &kept, fix, warnings)?;

    let is_pattern_heading = |part: &&Part<'_>| part.role == Role::Under(Directive::Pattern, Spelling::Exact);
    if !has_patterns && let Some(heading) = parts.iter().find(is_pattern_heading) {
        let message = "`### Pattern` has no `regex` or `ast-grep` fence, so it is read as prose";
        warnings.push(Warning::new(heading.block.line, message, "add one, or rename the heading"));
    }
    let mut used = Vec::new();
    for DirectiveFence { directive, fence, .. } in kept {
        if has_patterns && is_pattern(fence) {
            used.push(Written::new(directive, fence));
            continue;
        }
        let is_illustration =
            parts.iter().any(|part| part.block.line == fence.line && part.intro == Intro::Illustration);
        let help = if directive == Directive::Except && is_pattern(fence) {
            "add the `### Pattern` that it makes exceptions to"
        } else if has_patterns && !is_illustration {
            "to match it, open it with ```regex or ```ast-grep LANGUAGE; for an example, put `### Incorrect` above it"
        } else if directive == Directive::Require && fence.language.is_empty() {
            "to match it, open it with ```regex"
        } else {
            continue;
        };
        warnings.push(Warning::unused_fence(fence.line, help));
    }
    if let Some(fix) = fix {
        used.push(Written::new(Directive::Fix, fix));
    }
    Ok((patterns, used))
}

/// Whether a fence is opened with `regex` or `ast-grep`.
fn is_pattern(fence: &Fence) -> bool {
    FenceKind::of(fence) == FenceKind::Pattern
}

/// Those of `fences` that stand under `directive`.
fn under<'a>(directive: Directive, fences: &[DirectiveFence<'a>]) -> Vec<&'a Fence> {
    fences.iter().filter(|found| found.directive == directive).map(|found| found.fence).collect()
}

/// Compiles `fences`. Their warnings are sorted among the file's by the line of the first.
fn compile(
    source: &SourceFile,
    fences: &[DirectiveFence<'_>],
    fix: Option<&Fence>,
    warnings: &mut Vec<Warning>,
) -> Result<Option<Patterns>> {
    let patterns = under(Directive::Pattern, fences);
    let required = under(Directive::Require, fences);
    let exceptions = under(Directive::Except, fences);
    let mut placed = Vec::new();
    let compiled = Patterns::compile(source, &patterns, &required, &exceptions, fix, &mut placed);
    let line = fences.first().map_or(1, |found| found.fence.line);
    warnings.extend(placed.into_iter().map(|warning| Warning::placed(line, warning)));
    compiled
}

/// Why a fence under a loosely spelt heading cannot be used. It may be prose, so this is a warning and no error.
fn why_unusable(source: &SourceFile, found: &DirectiveFence<'_>) -> Option<Warning> {
    if found.directive == Directive::Except && found.fence.language != "regex" {
        return Some(Warning::unused_fence(found.fence.line, "`### Except` takes only `regex` fences"));
    }
    Patterns::compile(source, &[found.fence], &[], &[], None, &mut Vec::new()).err().map(Warning::from_error)
}

/// The one replacement for all the `patterns`. A fix that may belong to only some of them is not used.
fn choose_fix<'f>(
    parts: &[Part<'_>],
    patterns: &[&Fence],
    fixes: &[DirectiveFence<'f>],
    warnings: &mut Vec<Warning>,
) -> Option<&'f Fence> {
    if patterns.is_empty() {
        let message = "`### Require` has no match to replace, so this fence is not used as a fix";
        let help = "to only show it, put it under `### How to fix`";
        warnings.extend(fixes.iter().map(|found| Warning::new(found.fence.line, message, help)));
        return None;
    }
    let is_between_patterns = |fix: &Fence| {
        patterns.iter().any(|pattern| pattern.line < fix.line) && patterns.iter().any(|pattern| pattern.line > fix.line)
    };
    let first_exact = fixes.iter().find(|found| found.spelling == Spelling::Exact).map(|found| found.fence);
    let fix = first_exact.filter(|fix| !is_between_patterns(fix));
    for other in fixes.iter().filter(|found| fix.is_none_or(|fix| fix.line != found.fence.line)) {
        let help =
            "a check has one fence under `### Fix`, below all its patterns; for another fix, write another check";
        warnings.push(Warning::new(other.fence.line, "this fence is not used as a fix", help));
    }
    if let Some(warning) = illustration::warning(fix?, patterns, parts) {
        warnings.push(warning);
        return None;
    }
    fix
}
