//! `/tiercel fix`: commits the fixes that the latest review has worked out. None of the change's code runs here.

use super::Request;
use crate::app::workflow::publish::gate;
use crate::app::workflow::state::stored;
use crate::domain::{FindingId, FixSource, Result};
use crate::evaluate::redactor_before_checks;
use crate::fix::{self, FixedFile};
use crate::github::commits::{self, File};
use crate::github::gate::GateStatus;
use crate::github::pulls::Role;
use crate::github::stamp::{self, Progress, Reviewer, Stamp};
use crate::ledger::{Entry, Selection};
use crate::report;
use crate::report::fix_reply::{AWAITS_REVIEW, FixReply, Patch, PatchCause};
use crate::report::replies::CommandReply;

/// The folder that only a token with the `workflows` permission may write to.
const WORKFLOWS: &str = ".github/workflows/";

impl Request<'_> {
    /// Commits the fixes of the findings that are meant, or gives their patch, and returns the reply. The inner `Err`
    /// is a refusal.
    pub(super) fn fix(&self, mut selection: Selection, words: &str) -> Result<Result<String, CommandReply>> {
        if let Some(refusal) = self.refusal()? {
            return Ok(Err(refusal));
        }
        // A word that names nothing may be a mistyped ID, and must not come to mean every finding.
        let rest = selection.take_checks(words, &self.ledger.known_checks(), false);
        let is_polite =
            |word: &str| ["", "all", "it", "this", "these", "them", "please", "pls", "thanks"].contains(&word);
        if selection.is_empty() && !rest.to_lowercase().split([' ', ',', '.', '!']).all(is_polite) {
            return Ok(Err(CommandReply::UnknownSelection(rest.into())));
        }
        if !Selection::mentioned_in(selection.take_joined(rest)).is_empty() {
            return Ok(Err(CommandReply::UnknownSelection(rest.into())));
        }
        let mut reply = FixReply::default();
        let entries = match self.entries_to_fix(&selection, &mut reply) {
            Ok(entries) => entries,
            Err(refusal) => return Ok(Err(refusal)),
        };
        if let Err(refusal) = self.make_fixes(&entries, &mut reply)? {
            return Ok(Err(refusal));
        }
        Ok(Ok(reply.render()))
    }

    /// Why nothing may be fixed, if that is so. A fork's author may ask for the patch, which writes nothing.
    fn refusal(&self) -> Result<Option<CommandReply>> {
        let Self { job, conversation, comment, ledger, .. } = *self;
        let pull = &conversation.pull;
        Ok(if self.role < Role::Writer && !(pull.from_fork && comment.author == pull.author) {
            Some(CommandReply::NeedsWriteAccess)
        } else if !pull.is_open {
            Some(CommandReply::Closed)
        } else if ledger.entries.is_empty() {
            Some(CommandReply::NothingOpen)
        } else if comment.created_at < ledger.head_since || !stored::is_current(job, ledger, conversation)? {
            Some(CommandReply::HeadHasMoved)
        } else {
            None
        })
    }

    /// The open findings that are meant, and any whose edits belong with theirs. Those that cannot be fixed here are
    /// noted in `reply` instead.
    fn entries_to_fix<'s>(
        &'s self,
        selection: &'s Selection,
        reply: &mut FixReply,
    ) -> Result<Vec<&'s Entry>, CommandReply> {
        let open = || self.ledger.entries.iter().filter(|entry| entry.is_open());
        let means_all = selection.is_empty() && self.thread_findings.is_empty();
        let mut entries = if means_all { open().collect() } else { self.entries(selection)? };
        entries.retain(|entry| entry.is_open());
        if entries.is_empty() {
            return Err(CommandReply::NothingOpen);
        }
        entries = self.ledger.with_tied_fixes(|entry| entries.iter().any(|meant| meant.id == entry.id));
        let held_back = self.ledger.with_fixes_held_back();

        if means_all || !selection.checks.is_empty() {
            reply.unlisted = self.ledger.unlisted.blocking + self.ledger.unlisted.advisory;
        }
        entries.retain(|entry| {
            let is_named = selection.ids.contains(&entry.id) || (selection.is_empty() && !means_all);
            let left = match entry.fix() {
                _ if held_back.contains(&entry.id) => &mut reply.held_back,
                Some(fix) if fix.source != FixSource::Pattern && fix.edits.is_empty() => &mut reply.too_large,
                Some(fix) if fix.source == FixSource::Model && !is_named => &mut reply.from_model,
                _ => return true,
            };
            left.push(entry.id);
            false
        });
        Ok(entries)
    }

    /// Works the fixed files out, commits those that may be committed, and gives the others as a patch.
    fn make_fixes(&self, entries: &[&Entry], reply: &mut FixReply) -> Result<Result<(), CommandReply>> {
        let pull = &self.conversation.pull;
        let fetched = self.fetch(pull.head)?;
        let (catalog, change) = fetched.discover()?;
        let findings: Vec<_> = entries.iter().map(|entry| &entry.finding).collect();
        let files = fix::fixed_files(&catalog, &change, &findings, &mut reply.warnings)?;
        let ids_in = |files: &[&FixedFile]| {
            let is_fixed = |position: &usize| files.iter().any(|file| file.findings.contains(position));
            (0..entries.len()).filter(is_fixed).map(|position| entries[position].id).collect::<Vec<_>>()
        };
        let fixed = ids_in(&files.iter().collect::<Vec<_>>());
        let is_commands = |entry: &Entry| catalog.checks.iter().any(|it| it.id == entry.check && it.script().is_some());
        for entry in entries {
            match (entry.fix(), fixed.contains(&entry.id)) {
                (Some(fix), true) if fix.leaves_old_lines => reply.with_old_lines.push(entry.id),
                (_, true) => reply.is_partly_by_tools |= is_commands(entry),
                (Some(fix), false) if !fix.edits.is_empty() => reply.clashing.push(entry.id),
                (_, false) => {
                    reply.unfixed.push(entry.id);
                    reply.has_local_fix |=
                        catalog.checks.iter().any(|it| it.id == entry.check && it.fix_script.is_some());
                }
            }
        }

        let is_untrusted = |file: &FixedFile| {
            let mut fixes = file.findings.iter().filter_map(|position| findings[*position].fix());
            fixes.any(|fix| fix.source == FixSource::UntrustedCommand)
        };
        let (mut shown, mut committed): (Vec<_>, Vec<_>) =
            files.iter().partition(|file| pull.from_fork || is_untrusted(file) || file.path.starts_with(WORKFLOWS));
        let mut cause = if pull.from_fork {
            PatchCause::Fork { is_untrusted: shown.iter().any(|file| is_untrusted(file)) }
        } else if shown.iter().any(|file| is_untrusted(file)) {
            PatchCause::Untrusted
        } else {
            PatchCause::WorkflowFiles
        };
        if !committed.is_empty() {
            match self.commit(&committed, &ids_in(&committed))? {
                Ok(commit) => reply.commit = Some((commit, ids_in(&committed))),
                Err(None) => return Ok(Err(CommandReply::HeadHasMoved)),
                Err(Some(refusal)) => {
                    cause = PatchCause::Refused(refusal);
                    shown.append(&mut committed);
                }
            }
        }

        let redactor = redactor_before_checks(&catalog, &self.job.secrets);
        let mut text = String::new();
        let mut in_patch = Vec::new();
        for file in shown {
            if file.patch_shows_secret(&redactor)? {
                reply.warnings.push(format!("`{}` is left out, since its patch would show a secret", file.path));
            } else {
                text += &file.patch()?;
                in_patch.push(file);
            }
        }
        reply.patch = (!text.is_empty()).then(|| Patch { text, findings: ids_in(&in_patch), cause });
        reply.warnings.iter_mut().for_each(|warning| *warning = redactor.mask(warning).into_owned());
        Ok(Ok(()))
    }

    /// Commits `files` on top of the head, and returns the commit. The inner `Err` is GitHub's refusal, or `None` if
    /// the branch has moved meanwhile.
    fn commit(&self, files: &[&FixedFile], fixed: &[FindingId]) -> Result<Result<String, Option<String>>> {
        let Self { job, conversation, comment, .. } = *self;
        let pull = &conversation.pull;
        let head = pull.head.to_string();
        let files: Vec<_> =
            files.iter().map(|it| File { path: &it.path, text: &it.new, is_executable: it.is_executable }).collect();
        let ids = report::id_ranges(fixed.iter().copied());
        let message = format!("chore: apply Tiercel's fixes\n\nFindings: {ids}\nRequested-by: {}", comment.author);
        let refusal = |error: crate::github::ApiError| {
            let problem = error.problem("commit the fixes", commits::PERMISSION);
            if commits::has_branch_moved(&error) {
                Ok(Err(None))
            } else if error.is_refusal() {
                Ok(Err(Some(format!("{}; {}", problem.message, problem.help))))
            } else {
                Err(problem)
            }
        };
        let commit = match commits::create(&job.client, Some(&head), &files, &message) {
            Ok(commit) => commit,
            Err(error) => return refusal(error),
        };
        // Before the branch moves, so that no review of the commit can be overwritten.
        if let Ok(new_head) = commit.parse() {
            let stamp = Stamp::for_new_run(stamp::subject_of(pull), Reviewer::default(), Progress::Relayed);
            gate::set(job, new_head, &GateStatus::pending(AWAITS_REVIEW), &stamp)?;
            job.gate.take_pending();
        }
        // A branch that was reset to an earlier commit would take this one as a fast-forward.
        match commits::tip_of(&job.client, &pull.head_branch) {
            Ok(tip) if tip.as_ref() != Some(&head) => return Ok(Err(None)),
            Ok(_) => {}
            Err(error) => return refusal(error),
        }
        match commits::move_branch(&job.client, &pull.head_branch, Some(&head), &commit) {
            Ok(()) => Ok(Ok(commit)),
            Err(error) => refusal(error),
        }
    }
}
