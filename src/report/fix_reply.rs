//! Answers to `/tiercel fix`.

use super::escape::{code, markdown};
use super::{rule, wording};
use crate::domain::FindingId;
use crate::text::{self, count, short_sha};

/// The most bytes of a patch that a reply holds.
const MAX_PATCH: usize = 55_000;
/// The most warnings that a reply lists.
const MAX_WARNINGS: usize = 8;
/// What fixes everything in a clone.
const LOCALLY: &str = "In a clone, `tiercel review --fix` makes every check's fix, in whole files.";
/// Why a fork gets a patch.
const CANNOT_PUSH: &str = "Tiercel cannot push to a fork.";
/// The warning above edits that anyone may have tampered with.
const UNTRUSTED: &str = "A command's edits come from a run that the change's own code controls, so read them first.";

/// The gate's description on a commit of fixes, until its review starts.
pub const AWAITS_REVIEW: &str =
    "Fixes are committed; approve the waiting workflow runs, or push, to have them reviewed";

/// What a request for fixes has come to.
#[derive(Default)]
pub struct FixReply {
    /// The commit that was made, and the findings that it fixes.
    pub commit: Option<(String, Vec<FindingId>)>,
    pub patch: Option<Patch>,
    /// Whether some of those fixes are a tool's, which may mend less than it reports.
    pub is_partly_by_tools: bool,
    /// The fixed findings whose tool would also edit older lines.
    pub with_old_lines: Vec<FindingId>,
    /// The findings that were asked for, and have no fix.
    pub unfixed: Vec<FindingId>,
    /// Whether one of those is of a check with a fix script.
    pub has_local_fix: bool,
    /// Those whose fix cannot be made beside the others.
    pub clashing: Vec<FindingId>,
    /// Those whose fix would also change what is waived.
    pub held_back: Vec<FindingId>,
    /// Those whose fix the ledger has had no room for.
    pub too_large: Vec<FindingId>,
    /// Those whose fix is a model's, and has to be asked for by ID.
    pub from_model: Vec<FindingId>,
    /// How many findings have no ID, and so could not be fixed yet.
    pub unlisted: usize,
    pub warnings: Vec<String>,
}

/// Fixes that are shown and not committed.
pub struct Patch {
    pub text: String,
    pub findings: Vec<FindingId>,
    pub cause: PatchCause,
}

/// Why fixes are not committed.
pub enum PatchCause {
    /// With `is_untrusted`, some come from the fork's own run.
    Fork {
        is_untrusted: bool,
    },
    /// They come from a run that anyone may have tampered with.
    Untrusted,
    WorkflowFiles,
    /// GitHub has refused the commit, in these words.
    Refused(String),
}

impl FixReply {
    /// The reply, in Markdown.
    pub fn render(&self) -> String {
        let ids = |ids: &[FindingId]| wording::id_ranges(ids.iter().copied());
        let mut parts = Vec::new();
        if let Some((commit, fixed)) = &self.commit {
            parts.push(format!(
                "Committed the fix of {} as {}. Run `git pull` before you push.",
                ids(fixed),
                short_sha(commit)
            ));
            parts.push(
                "**Every required check, Tiercel's too, has to run again on that commit.** A commit made with the \
                 workflow's token starts none by itself: approve the waiting runs, push again, or close and reopen the \
                 pull request. With an app's token they start as usual."
                    .into(),
            );
        }
        parts.extend(self.patch.iter().flat_map(Patch::parts));
        if parts.is_empty() {
            parts.push("**Not done:** there is no fix to commit.".into());
        }
        let mut left = Vec::new();
        if !self.unfixed.is_empty() {
            let locally = if self.has_local_fix { format!(" {LOCALLY}") } else { String::new() };
            left.push(format!("No fix is ready for {}.{locally}", ids(&self.unfixed)));
        }
        let causes = [
            (&self.with_old_lines, format!("leaves older lines alone, so its check may still fail. {LOCALLY}")),
            (
                &self.clashing,
                "is left out, since it does not fit the other edits. Ask again after the next review.".into(),
            ),
            (&self.held_back, "is left out, since it would also change what is waived.".into()),
            (&self.too_large, format!("is too large to be kept on the pull request. {LOCALLY}")),
        ];
        let causes = causes.iter().filter(|(findings, _)| !findings.is_empty());
        left.extend(causes.map(|(findings, cause)| format!("The fix of {} {cause}", ids(findings))));
        if self.is_partly_by_tools {
            left.push("A tool may mend less than it reports. The next review shows what is left.".into());
        }
        if let Some(first) = self.from_model.first() {
            left.push(format!(
                "A model has suggested a fix for {}. To take one, name it: `/tiercel fix {first}`.",
                ids(&self.from_model)
            ));
        }
        if self.unlisted > 0 {
            left.push(format!(
                "The ledger had no room for {}. Ask again after the next review.",
                count(self.unlisted, "more finding")
            ));
        }
        left.extend(self.warnings.iter().take(MAX_WARNINGS).map(|warning| markdown(&text::clip(warning, 300))));
        parts.extend((!left.is_empty()).then(|| format!("- {}", left.join("\n- "))));
        parts.join("\n\n")
    }
}

impl Patch {
    /// Why it is not committed, and how to apply it.
    fn parts(&self) -> Vec<String> {
        let why = match &self.cause {
            PatchCause::Fork { is_untrusted: false } => CANNOT_PUSH.into(),
            PatchCause::Fork { is_untrusted: true } => format!("{CANNOT_PUSH} {UNTRUSTED}"),
            PatchCause::Untrusted => UNTRUSTED.into(),
            PatchCause::WorkflowFiles => "A workflow's token may not change workflow files.".into(),
            PatchCause::Refused(message) => format!("**Not done:** {}.", markdown(message)),
        };
        let findings = wording::id_ranges(self.findings.iter().copied());
        if self.text.len() > MAX_PATCH {
            return vec![format!("{why} The patch for {findings} is too large for a comment. {LOCALLY}")];
        }
        let patch = text::fenced("diff", self.text.strip_suffix('\n').unwrap_or(&self.text));
        let how = format!("{why} This patch fixes {findings}. Save it, and run {}.", code("git apply FILE"));
        vec![how, if self.text.lines().count() > 30 { rule::folded("The patch", &patch) } else { patch }]
    }
}
