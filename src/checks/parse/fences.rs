//! Chooses the fences of a check that are its patterns and their fix, and warns of the others.

use super::illustration;
use super::method::{Directed, Reader};
use super::orders::Intro;
use super::outline::{Directive, Part, Role, Spelling};
use super::shell::FenceKind;
use crate::checks::warning::Warning;
use crate::checks::{Patterns, Written};
use crate::domain::Result;
use crate::markdown::Fence;

impl Reader<'_> {
    pub(super) fn patterns(
        &mut self,
        parts: &[Part<'_>],
        fences: &[Directed<'_>],
        fixes: &[Directed<'_>],
    ) -> Result<(Option<Patterns>, Vec<Written>)> {
        let mut kept = Vec::new();
        for (under, spelling, fence) in fences.iter().copied() {
            match (spelling == Spelling::Loose).then(|| self.fault_in(under, fence)).flatten() {
                Some(warning) => self.warnings.push(warning),
                None => kept.push((under, fence)),
            }
        }
        let is_pattern = |fence: &Fence| FenceKind::of(fence) == FenceKind::Pattern;
        let has_patterns = kept.iter().any(|(under, fence)| *under != Directive::Except && is_pattern(fence));
        let fix = if has_patterns { self.fix_fence(parts, &kept, fixes) } else { None };
        let patterns = self.compile(&kept, fix)?;

        let (used, stray): (Vec<_>, Vec<_>) =
            kept.into_iter().partition(|(_, fence)| has_patterns && is_pattern(fence));
        let is_pattern_heading = |part: &&Part<'_>| part.role == Role::Under(Directive::Pattern, Spelling::Exact);
        if let Some(heading) = parts.iter().find(is_pattern_heading).filter(|_| !has_patterns) {
            let message = "`### Pattern` has no `regex` or `ast-grep` fence, so it is read as prose";
            self.warnings.push(Warning::new(heading.block.line, message, "add one, or rename the heading"));
        }
        for (under, fence) in stray {
            let is_introduced = parts.iter().any(|part| part.block.line == fence.line && part.intro == Intro::Mention);
            let help = match under {
                Directive::Except if is_pattern(fence) => "add the `### Pattern` that it makes exceptions to",
                _ if has_patterns && !is_introduced => {
                    "to match it, open it with ```regex or ```ast-grep LANGUAGE; for an example, put `### Incorrect` above it"
                }
                Directive::Require if fence.language.is_empty() => "to match it, open it with ```regex",
                _ => continue,
            };
            self.warnings.push(Warning::new(fence.line, "this fence is read as prose", help));
        }
        let used = used.into_iter().chain(fix.map(|fence| (Directive::Fix, fence)));
        Ok((patterns, used.map(|(under, fence)| Written::new(under.word(), fence)).collect()))
    }

    fn compile(&mut self, fences: &[(Directive, &Fence)], fix: Option<&Fence>) -> Result<Option<Patterns>> {
        let under =
            |wanted| Vec::from_iter(fences.iter().filter(|(under, _)| *under == wanted).map(|(_, fence)| *fence));
        let (patterns, required, exceptions) =
            (under(Directive::Pattern), under(Directive::Require), under(Directive::Except));
        let mut warnings = Vec::new();
        let compiled = Patterns::compile(self.source, &patterns, &required, &exceptions, fix, &mut warnings);
        let line = fences.first().map_or(1, |(_, fence)| fence.line);
        self.warnings.extend(warnings.into_iter().map(|warning| Warning::placed(line, warning)));
        compiled
    }

    /// Why a fence under a loosely spelt heading cannot be used.
    fn fault_in(&self, under: Directive, fence: &Fence) -> Option<Warning> {
        if under == Directive::Except && fence.language != "regex" {
            return Some(Warning::new(
                fence.line,
                "this fence is read as prose",
                "`### Except` takes only `regex` fences",
            ));
        }
        let mut trial = Reader { warnings: &mut Vec::new(), ..*self };
        trial.compile(&[(Directive::Pattern, fence)], None).err().map(Warning::instead_of)
    }

    /// The one replacement for all the patterns. A fix that may belong to only some of them is not used.
    fn fix_fence<'f>(
        &mut self,
        parts: &[Part<'_>],
        patterns: &[(Directive, &Fence)],
        fixes: &[Directed<'f>],
    ) -> Option<&'f Fence> {
        let fix = fixes.iter().find(|(_, spelling, _)| *spelling == Spelling::Exact).map(|(.., fence)| *fence);
        let lines = || patterns.iter().filter(|(under, _)| *under == Directive::Pattern).map(|(_, fence)| fence.line);
        if lines().next().is_none() {
            let (message, help) = (
                "`### Require` has no match to replace, so this fence is not used as a fix",
                "to only show it, put it under `### How to fix`",
            );
            self.warnings.extend(fixes.iter().map(|(.., fence)| Warning::new(fence.line, message, help)));
            return None;
        }
        let is_between =
            fix.is_some_and(|fix| lines().any(|line| line < fix.line) && lines().any(|line| line > fix.line));
        let fix = fix.filter(|_| !is_between);
        for (.., fence) in fixes.iter().filter(|(.., fence)| fix.is_none_or(|fix| fix.line != fence.line)) {
            let help =
                "a check has one fence under `### Fix`, below all its patterns; for another fix, write another check";
            self.warnings.push(Warning::new(fence.line, "this fence is not used as a fix", help));
        }
        let is_illustrated = |fix: &Fence| {
            let above = parts.iter().rfind(|part| part.block.line < fix.line);
            above.and_then(|above| above.paragraph.as_ref()).is_some_and(|above| above.illustrates())
        };
        let matched =
            Vec::from_iter(patterns.iter().filter(|(under, _)| *under == Directive::Pattern).map(|(_, fence)| *fence));
        let doubt = fix.and_then(|fix| illustration::doubt(fix, &matched, is_illustrated(fix)));
        let fix = fix.filter(|_| doubt.is_none());
        self.warnings.extend(doubt);
        fix
    }
}
