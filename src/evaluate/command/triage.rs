//! Decides which of a check's diagnostics count, by its scope and by what the base has. A failure blocks until all of
//! it is explained.

use super::added_text::AddedText;
use super::baseline::{self, Baseline, OutputHasher};
use super::failure::Failure;
use super::findings::FindingBuilder;
use super::located::{self, LocatedDiagnostic, Relevance};
use super::old_ignores;
use super::skipped_work::SkippedWorkFinder;
use super::unexplained::{Disposition, Reason, UnexplainedFinder};
use crate::change::{Change, CheckoutKind, Workspace};
use crate::domain::{Result, Scope};
use crate::evaluate::{CheckOutput, RawFinding, Task};
use crate::text;

/// The most renames that are followed through a command's messages.
const MAX_RENAMES: usize = 200;

/// One check's failures on the head, on their way to becoming findings.
pub(super) struct Triage<'a> {
    builder: FindingBuilder<'a>,
    failures: &'a [Failure],
    /// The diagnostics, in the order of their failures.
    located: Vec<LocatedDiagnostic<'a>>,
    /// One for each of `located`.
    relevance: Vec<Relevance>,
    /// The indices of those that count, and that an ignore comment from the base would clear.
    under_old_ignores: Vec<usize>,
    max_file_size: usize,
}

impl<'a> Triage<'a> {
    /// Locates the diagnostics, and judges each by its place.
    pub fn new(
        task: &Task<'_>,
        builder: FindingBuilder<'a>,
        failures: &'a [Failure],
        workspace: &Workspace<'_>,
        max_file_size: usize,
    ) -> Result<Self> {
        let located = located::locate(failures, workspace, max_file_size)?;
        let relevance: Vec<_> = located.iter().map(|located| located.relevance(task, builder.change)).collect();
        let is_under_old_ignore =
            |&index: &usize| relevance[index] == Relevance::Counts && old_ignores::covers(task.check, &located[index]);
        let under_old_ignores = (0..located.len()).filter(is_under_old_ignore).collect();
        Ok(Self { builder, failures, located, relevance, under_old_ignores, max_file_size })
    }

    /// Whether the base's result would tell what is old, or what a line of an unknown tool means.
    pub fn needs_baseline(&self) -> bool {
        self.located.iter().zip(&self.relevance).any(|(LocatedDiagnostic { failure, placed, .. }, relevance)| {
            let has_unmatched_lines = !failure.unmatched_lines.is_empty();
            match relevance {
                // It may yet be justified. What tests print is theirs, and not worth a second run of them.
                Relevance::Counts => has_unmatched_lines && !failure.has_tests,
                Relevance::OutOfScope => {
                    has_unmatched_lines
                        || !placed.free_text.is_empty()
                        || failure.is_forwarded
                        || failure.command.status != 1
                }
                Relevance::CountsIfNew => true,
            }
        })
    }

    /// Whether every diagnostic counts, whatever the base has.
    pub fn all_count(&self) -> bool {
        self.relevance.iter().all(|relevance| *relevance == Relevance::Counts)
    }

    /// Whether a diagnostic that counts stands under an ignore comment that the base has too.
    pub fn has_old_ignores(&self) -> bool {
        !self.under_old_ignores.is_empty()
    }

    /// The findings of the failed tests alone, old or new.
    pub fn failed_tests(&self) -> Vec<RawFinding> {
        let tests: Vec<_> = self.located.iter().filter(|located| located.is_test()).collect();
        self.builder.of_diagnostics(&tests)
    }

    /// Marks each diagnostic under an old ignore comment that the base lacks, or warns that the base does not tell.
    pub fn check_old_ignores(&mut self, baseline: Option<&Baseline>, result: &mut CheckOutput) {
        if !self.has_old_ignores() {
            return;
        }
        let FindingBuilder { check, change, checkout, .. } = self.builder;
        let are_new = match baseline {
            Some(baseline) => old_ignores::are_new(baseline, self.failures, change, checkout, self.max_file_size),
            None => Vec::new(),
        };
        for &index in &self.under_old_ignores {
            self.located[index].is_new_under_old_ignore = are_new.get(index) == Some(&true);
        }
        if are_new.is_empty() {
            result.warnings.push(format!(
                "{}: it lists nothing on the merge base, so its old ignore comments are taken on trust",
                check.id
            ));
        }
    }

    /// Adds the findings and warnings to `result`: first the diagnostics', then those about whole commands.
    pub fn finish(self, baseline: Option<&Baseline>, result: &mut CheckOutput) {
        let FindingBuilder { change, checkout, .. } = self.builder;
        let merged = if baseline.is_some() { baseline::as_merged(change) } else { None };
        let files = merged.as_ref().unwrap_or(change).files.iter();
        let renames = files.filter_map(|file| Some((file.path.clone(), file.old_path.clone()?)));
        let hasher = OutputHasher { checkout, head: checkout, renames: renames.take(MAX_RENAMES).collect() };
        let dispositions = self.dispositions(baseline, merged.as_ref(), &hasher);
        let judged: Vec<_> = self.located.iter().zip(dispositions).collect();
        self.report_diagnostics(&judged, baseline, result);

        let added = AddedText::new(change, self.max_file_size);
        let finder = UnexplainedFinder { baseline, hasher: &hasher, added: &added };
        let mut remaining = judged.as_slice();
        for failure in self.failures {
            let count = remaining.iter().take_while(|(located, _)| std::ptr::eq(located.failure, failure)).count();
            let own: Vec<_> =
                remaining[..count].iter().map(|(located, disposition)| (located.placed, *disposition)).collect();
            remaining = &remaining[count..];
            let skipped_work = if failure.is_plain_list() {
                SkippedWorkFinder { failure, checkout, change, added: &added }.find()
            } else {
                None
            };
            if let Some(unexplained) = finder.find(failure, &own, skipped_work) {
                result.cut_short |= !matches!(unexplained.reason, Reason::ExtraLines);
                result.raw_findings.push(self.builder.of_unexplained(failure, &unexplained));
            }
            result.cut_short |= failure.not_run.is_some();
            result.raw_findings.extend(self.builder.of_not_run(failure));
            result.warnings.extend(self.unknown_format_warning(failure));
        }
    }

    /// Says of each diagnostic whether it is reported, old or out of scope.
    fn dispositions<'b>(
        &self,
        baseline: Option<&'b Baseline>,
        merged: Option<&Change<'_>>,
        hasher: &OutputHasher<'_>,
    ) -> Vec<Disposition<'b>> {
        // The same diagnostics in the same order, with their places in the merge.
        let in_merge = merged.and_then(|merged| {
            located::locate(self.failures, &Workspace::of(merged, CheckoutKind::Workflow).ok()??, self.max_file_size)
                .ok()
        });
        let on_base = match baseline {
            Some(baseline) => baseline.pair(in_merge.as_ref().unwrap_or(&self.located), hasher),
            None => vec![None; self.located.len()],
        };
        let decide = |(relevance, on_base)| match (relevance, on_base) {
            (Relevance::Counts, _) | (Relevance::CountsIfNew, None) => Disposition::Reported,
            (_, Some(free_text)) => Disposition::Old(free_text),
            (Relevance::OutOfScope, None) => Disposition::OutOfScope,
        };
        self.relevance.iter().copied().zip(on_base).map(decide).collect()
    }

    /// Adds the findings of the diagnostics that count, and the warnings about those that do not.
    fn report_diagnostics(
        &self,
        judged: &[(&LocatedDiagnostic<'_>, Disposition<'_>)],
        baseline: Option<&Baseline>,
        result: &mut CheckOutput,
    ) {
        let mut reported = Vec::new();
        for (located, disposition) in judged {
            match disposition {
                Disposition::Reported => reported.push(*located),
                Disposition::Old(_) | Disposition::OutOfScope => {
                    result.warnings.extend(self.whole_file_warning(located))
                }
            }
        }
        result.raw_findings.extend(self.builder.of_diagnostics(&reported));
        if baseline.is_some_and(Baseline::is_complete)
            && let Some((new, _)) =
                judged.iter().find(|(_, disposition)| matches!(disposition, Disposition::OutOfScope))
        {
            let place = text::code(&format!("{}:{}", new.path().map_or("", String::as_str), new.line().unwrap_or(1)));
            result.warnings.push(format!(
                "{}: it reports {place}, which is out of scope but new; `scope: new` would count it",
                self.builder.check.id
            ));
        }
    }

    /// Warns that `scope:` has no effect on a command whose output no reader understands.
    fn unknown_format_warning(&self, failure: &Failure) -> Option<String> {
        let check = self.builder.check;
        let is_unknown_format =
            failure.diagnostics.is_empty() && failure.incomplete.is_empty() && !failure.unmatched_lines.is_empty();
        if check.settings.scope.is_none() || !is_unknown_format {
            return None;
        }
        let name = self.builder.command_name(failure);
        let message = format!("{name} names no place that can be read, so `scope:` does not apply to it");
        let help = "if it lists problems, teach their form under `### Format`, or name a file with `report:`";
        Some(check.file.problem(check.line, "", message, help).to_string())
    }

    /// Warns of an old diagnostic about a whole file that the change edits. A formatter that names only files says the
    /// same of one that the change has made worse.
    fn whole_file_warning(&self, old: &LocatedDiagnostic<'_>) -> Option<String> {
        let FindingBuilder { check, change, .. } = self.builder;
        let path = old.path()?;
        let is_whole_file = old.line().is_none() && !old.is_test() && old.placed.diagnostic.variant.is_empty();
        let is_edited = change.file(path).is_some_and(|file| !file.is_pure_rename);
        if !is_whole_file || !is_edited || check.settings.scope != Some(Scope::New) {
            return None;
        }
        Some(format!(
            "{}: it fails {} as a whole, and did on the base, so the change's own lines there are not judged; use `scope: added` to count that file",
            check.id,
            text::code(path)
        ))
    }
}
