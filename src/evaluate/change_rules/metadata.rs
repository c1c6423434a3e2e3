//! Holds paths, commit messages and a pull request's title, description and labels to a check's expressions.

use std::ops::Range;

use super::{ChangeRules, quote, raw_finding};
use crate::checks::{Patterns, Subject};
use crate::domain::{Extent, Result};
use crate::evaluate::{Place, RawFinding, exceptions};
use crate::regex_search;
use crate::text::{self, Lines, code, static_regex};

/// One text to check, such as a title or a path.
struct Field<'a> {
    /// What a message calls it.
    name: &'a str,
    text: &'a str,
    /// What tells it from others of its kind, as its subject line does a commit.
    identity: &'a str,
    /// The file that its findings stand on, if any.
    path: Option<&'a str>,
}

impl Field<'_> {
    /// Where its findings stand.
    fn place(&self) -> Place {
        self.path.map_or(Place::Nowhere, |path| Place::File(path.into()))
    }
}

impl ChangeRules<'_> {
    /// Checks the path of each changed file.
    pub(super) fn check_paths(&mut self, patterns: &Patterns) {
        let task = self.task;
        for file in &task.files {
            let text = task.check.path_scope.within(&file.path);
            self.check_field(patterns, &Field { name: "its path", text, identity: "", path: Some(&file.path) });
        }
    }

    /// Checks the message of each commit of the change.
    pub(super) fn check_commits(&mut self, patterns: &Patterns) -> Result<()> {
        self.output.idle = Some("The change has no commits of its own.".into());
        for commit in self.change.commits()? {
            let subject = commit.message.lines().next().unwrap_or_default();
            let label = if self.task.check.settings.redact {
                text::short_sha(&commit.id).into()
            } else {
                code(&self.redactor.clip(subject, 60))
            };
            let name = &format!("the commit {label}");
            self.check_field(patterns, &Field { name, text: commit.message.trim_end(), identity: subject, path: None });
        }
        Ok(())
    }

    /// Checks a pull request's description without its HTML comments: a template's hints are not the author's words.
    pub(super) fn check_description(&mut self, patterns: &Patterns, body: &str) {
        static_regex!(HTML_COMMENT, r"(?s)<!--.*?-->");
        let visible = HTML_COMMENT.replace_all(body, "").replace("\r\n", "\n");
        self.check_pull_request_text(patterns, "the description", visible.trim());
    }

    /// Checks a text of which a pull request has one. `name` is what a message calls it.
    pub(super) fn check_pull_request_text(&mut self, patterns: &Patterns, name: &str, text: &str) {
        self.check_field(patterns, &Field { name, text, identity: "", path: None });
    }

    /// Holds one text to the expressions that it must not match, and to those that it must.
    fn check_field(&mut self, patterns: &Patterns, field: &Field<'_>) {
        self.output.idle = None;
        let lines = Lines::new(field.text.into());
        self.report_forbidden(patterns, field, &lines);
        self.report_missing(patterns, field, &lines);
    }

    /// Adds one finding for all the forbidden matches in a text, which quotes the first.
    fn report_forbidden(&mut self, patterns: &Patterns, field: &Field<'_>, lines: &Lines) {
        let Field { name, text, identity, .. } = *field;
        let settings = &self.task.check.settings;
        let mut spans: Vec<_> =
            patterns.expressions.iter().flat_map(|forbidden| regex_search::spans(forbidden, lines)).collect();
        exceptions::drop_excepted(&mut spans, |span| span, patterns, lines);
        let is_empty_match =
            text.is_empty() && patterns.expressions.iter().any(|forbidden| forbidden.regex.is_match(""));
        let Some(first) = spans.first().cloned().or(is_empty_match.then_some(0..0)) else { return };

        let matched = &text[first.clone()];
        let shown = if settings.redact || matched.is_empty() {
            "what this check forbids".into()
        } else {
            code(&text::clip(self.redactor.mask(text).get(first).unwrap_or_default(), 80))
        };
        // Of a path only the match is kept, since a rename changes the rest.
        let member = |span: &Range<usize>| match settings.on {
            Subject::Paths => &text[span.clone()],
            _ => lines.get(lines.lines_of(span)),
        };
        let extent = Extent::of_members(spans.iter().map(member));
        self.report_with_extent(field.place(), format!("{name} matches {shown}"), &[identity, matched], extent);
    }

    /// Adds a finding for each required expression that a text does not match.
    fn report_missing(&mut self, patterns: &Patterns, field: &Field<'_>, lines: &Lines) {
        let is_prose = !matches!(self.task.check.settings.on, Subject::Paths | Subject::Labels);
        for required in self.unmet(patterns, lines) {
            let message = format!("{} does not match {}", field.name, quote(&required));
            let found = raw_finding(field.place(), message, &[field.identity, &required]);
            let extent = is_prose.then(|| Extent::of_members([field.text]));
            self.output.raw_findings.push(RawFinding { extent, ..found });
        }
    }
}
