//! Rules about the change itself: its title, labels, commits, paths and size, and what has to be in it.

mod causes;
mod contents;
mod files;
mod metadata;

use super::{CheckOutput, Place, RawFinding, RunContext, Task};
use crate::change::{Change, ChangedFile, Content, TextChange};
use crate::checks::{Expression, Patterns, Subject};
use crate::domain::{Extent, Keyword, Limits, Result};
use crate::redact::Redactor;
use crate::regex_search;
use crate::text::{self, Lines, code};

/// Applies all of one pattern check but its search of added lines, which `pattern/` has done.
pub(super) struct ChangeRules<'a> {
    pub task: &'a Task<'a>,
    pub change: &'a Change<'a>,
    pub limits: &'a Limits,
    pub redactor: &'a Redactor,
    /// The pull request's number, or why it could not be read.
    pub number: Option<Result<u64, &'a str>>,
    /// The check's output so far.
    pub output: CheckOutput,
}

impl ChangeRules<'_> {
    /// Adds to what the check's patterns have found on added lines, and returns the whole output.
    pub fn apply(mut self, run_context: &RunContext<'_>) -> Result<CheckOutput> {
        let check = self.task.check;
        let Some(patterns) = check.patterns() else { return Ok(self.output) };
        match (check.settings.on, run_context.pull_request) {
            (Subject::Added, _) => self.check_required_content(patterns)?,
            (Subject::Removed, _) => self.check_removed_lines(patterns)?,
            (Subject::Paths, _) => self.check_paths(patterns),
            (Subject::Commits, _) => self.check_commits(patterns)?,
            (_, None) => self.lack("there is no pull request", run_context),
            (_, Some(Err(reason))) => self.output.gaps.push(reason.into()),
            (on, Some(Ok(pull))) if on.pull_request_part().is_some_and(|part| pull.unknown.contains(&part)) => {
                self.lack(&format!("this review is given no {}", on.word()), run_context);
            }
            (Subject::Title, Some(Ok(pull))) => self.check_pull_request_text(patterns, "the title", &pull.title),
            (Subject::Body, Some(Ok(pull))) => self.check_description(patterns, &pull.body),
            (Subject::Labels, Some(Ok(pull))) => {
                self.check_pull_request_text(patterns, "the list of labels", &pull.labels.join("\n"));
            }
            (Subject::Assignees, Some(Ok(pull))) => {
                self.check_pull_request_text(patterns, "the list of assignees", &pull.assignees.join("\n"));
            }
            (Subject::Milestone, Some(Ok(pull))) => {
                self.check_pull_request_text(patterns, "the milestone", pull.milestone.as_deref().unwrap_or_default());
            }
        }
        self.check_companions()?;
        self.check_file_count()?;
        self.check_line_count()?;
        self.check_commit_count()?;
        self.record_causes()?;
        if check.requires_number() {
            match self.number {
                Some(Ok(1..)) => {}
                Some(Err(reason)) => self.output.gaps.push(reason.into()),
                Some(Ok(0)) | None => self.lack("there is no pull request's number", run_context),
            }
        }
        Ok(self.output)
    }

    /// Records that the part of a pull request which the check reads is not there.
    fn lack(&mut self, cause: &str, run_context: &RunContext<'_>) {
        self.output.idle = Some(format!("Not applicable: {cause}."));
        self.output.lacks_subject = !run_context.shell.in_workflow;
    }

    /// The required expressions that `text` does not match. One that has `{{number}}` needs that to be known.
    fn unmet(&self, patterns: &Patterns, text: &Lines) -> Vec<String> {
        let unmet = |required: &Expression| {
            if !required.has_number {
                return (!is_met(required, text)).then(|| required.regex.as_str().to_owned());
            }
            let number = self.number?.ok().filter(|number| *number > 0)?;
            match required.with_number(number) {
                Some((numbered, shown)) => (!is_met(&numbered, text)).then_some(shown),
                None => Some(required.regex.as_str().to_owned()),
            }
        };
        patterns.required.iter().filter_map(unmet).collect()
    }

    /// Adds a finding. `identity` tells it from the check's others.
    fn report(&mut self, place: Place, message: String, identity: &[&str]) {
        self.output.raw_findings.push(raw_finding(place, message, identity));
    }

    /// Adds a finding that can grow, with how much it covers now.
    fn report_with_extent(&mut self, place: Place, message: String, identity: &[&str], extent: Extent) {
        self.output.raw_findings.push(RawFinding { extent: Some(extent), ..raw_finding(place, message, identity) });
    }

    /// A file's text, if it has any. A file that could not be read is recorded as a gap.
    fn text_or_gap(&mut self, content: Content) -> Option<TextChange> {
        match content {
            Content::Text(text) => Some(text),
            Content::NotText => None,
            Content::Unread(reason) => {
                self.output.gaps.push(reason.into());
                None
            }
        }
    }

    /// Reads a file in both the base and the head, in the same way.
    fn read_both_sides(&mut self, file: &ChangedFile) -> Result<Option<TextChange>> {
        Ok(self.text_or_gap(self.change.changed_text_with_base(file, self.limits.source_file)?))
    }
}

/// A finding with its own message, told from the check's others by the parts of `identity`.
fn raw_finding(place: Place, message: String, identity: &[&str]) -> RawFinding {
    RawFinding { place, message: Some(message), identity: identity.join("\n"), ..RawFinding::default() }
}

/// Whether a required expression matches somewhere in `text`, which may be empty.
fn is_met(required: &Expression, text: &Lines) -> bool {
    !regex_search::spans(required, text).is_empty() || (text.count() == 0 && required.regex.is_match(""))
}

/// An expression as a message quotes it.
fn quote(expression: &str) -> String {
    code(&text::clip(expression, 120))
}
