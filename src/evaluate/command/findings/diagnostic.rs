//! The finding for a diagnostic that counts.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use super::FindingBuilder;
use crate::change::TextChange;
use crate::domain::{Extent, LineRange, Scope};
use crate::evaluate::command::identity::{test_identity, without_numbers};
use crate::evaluate::command::located::LocatedDiagnostic;
use crate::evaluate::command::output::excerpt;
use crate::evaluate::{Place, RawFinding, ignore, statement};
use crate::text;
use crate::tool_output::{Role, figures, wording};

impl FindingBuilder<'_> {
    /// Makes a finding of each diagnostic.
    pub fn of_diagnostics(&self, reported: &[&LocatedDiagnostic<'_>]) -> Vec<RawFinding> {
        let mut tests_on_line: HashMap<_, usize> = HashMap::new();
        for test in reported.iter().filter(|located| located.is_test()) {
            *tests_on_line.entry((test.path(), test.line())).or_default() += 1;
        }
        let first_bare = reported.iter().position(|located| names_no_cause(located));
        let mut findings = Vec::new();
        for (index, located) in reported.iter().enumerate() {
            let mut finding = self.of_diagnostic(located);
            finding.shares_line = located.is_test() && tests_on_line[&(located.path(), located.line())] > 1;
            if first_bare == Some(index) {
                finding.detail = self.surrounding_output(located);
            }
            findings.push(finding);
        }
        findings
    }

    /// The finding for one diagnostic, taken by itself.
    fn of_diagnostic(&self, located: &LocatedDiagnostic<'_>) -> RawFinding {
        let place = match (located.in_head(), located.path()) {
            (Some((text, lines)), _) => {
                let column = located.location().and_then(|location| location.column);
                Place::Span(Arc::clone(text), marked_span(text, lines, column))
            }
            (None, Some(path)) => Place::File(path.clone()),
            (None, None) => Place::Nowhere,
        };
        let (message, identity) = self.message_and_identity(located);
        let mut finding = RawFinding {
            place,
            detail: self.detail(located),
            identity,
            is_named: located.is_test() || located.file.is_none(),
            is_new: located.is_new_under_old_ignore,
            ..RawFinding::default()
        };
        // With no message of its own, a finding gets one that tells nothing.
        if !self.check.settings.redact {
            finding.message = Some(located.failure.output.mask(&message, self.redactor));
        }
        if !located.is_test() {
            finding.particulars = Some(figures::all_in(&self.checkout.strip_root(&located.placed.diagnostic.message)));
            finding.extent = Some(extent(located));
            finding.is_new |= self.check.settings.scope == Some(Scope::New);
        }
        if let Some((file, line)) = located.file.as_ref().zip(located.line()) {
            finding.comment_in_merge = ignore::in_merge(self.check, file, line);
        }
        finding
    }

    /// A diagnostic's message for people, and the text by which it is known again in a later run.
    fn message_and_identity(&self, located: &LocatedDiagnostic<'_>) -> (String, String) {
        let diagnostic = &located.placed.diagnostic;
        let message = &diagnostic.message;
        if let Some(test) = &diagnostic.test {
            let assertion = if message.is_empty() { String::new() } else { format!(": {message}") };
            let identity = test_identity(located.failure, located.placed, self.checkout);
            return (format!("{} failed{assertion}", text::code(&test.name)), identity);
        }
        match (&located.file, located.location()) {
            (Some(_), _) if message.is_empty() => ("the command reports this line".into(), String::new()),
            (Some(_), _) => (message.clone(), without_numbers(message) + &diagnostic.variant),
            (None, Some(location)) => {
                let path = self.checkout.strip_root(&location.path);
                let line = located.line().map(|line| format!(":{line}")).unwrap_or_default();
                let place = text::code(&format!("{path}{line}"));
                (format!("{place}: {message}"), format!("{path}\n{}", wording::normalize(message)))
            }
            (None, None) => (message.clone(), self.checkout.strip_root(message)),
        }
    }

    /// An excerpt of the detail that its reader gave it, or else of its free text.
    fn detail(&self, LocatedDiagnostic { failure, placed, .. }: &LocatedDiagnostic<'_>) -> Option<String> {
        let mask = |text: &str| failure.output.mask(text, self.redactor);
        if !placed.diagnostic.detail.is_empty() {
            excerpt::cause(&placed.diagnostic.detail.lines().collect::<Vec<_>>(), &[], |_| true, mask)
        } else if !placed.free_text.is_empty() {
            excerpt::cause(&failure.output.lines, &placed.free_text, |_| false, mask)
        } else {
            None
        }
    }

    /// An excerpt of the command's whole output, for a diagnostic that says nothing of the cause.
    fn surrounding_output(&self, LocatedDiagnostic { failure, .. }: &LocatedDiagnostic<'_>) -> Option<String> {
        let mask = |line: &str| failure.output.mask(line, self.redactor);
        excerpt::cause(&failure.output.lines, &[], |at| failure.role(at) != Role::TestLog, mask)
    }
}

/// Whether a diagnostic is only a place. So is the use of a C++ template, whose error stands elsewhere.
fn names_no_cause(located: &LocatedDiagnostic<'_>) -> bool {
    let message = &located.placed.diagnostic.message;
    !located.is_test() && (message.is_empty() || message.starts_with("required from"))
}

/// How much a diagnostic covers: the rest of its statement, and the durations in its message.
fn extent(located: &LocatedDiagnostic<'_>) -> Extent {
    let rest = located.in_head().and_then(|(text, lines)| statement::rest(&text.new, lines));
    Extent::of_members(rest.as_deref()).with_times(figures::times_in(&located.placed.diagnostic.message))
}

/// The bytes that a finding marks: from the column, or else the first word, to the end of the lines.
fn marked_span(text: &TextChange, lines: LineRange, column: Option<u32>) -> Range<usize> {
    let span = text.new.span_of(lines);
    let first = text.new.line(lines.start);
    let at_column =
        column.and_then(|column| first.char_indices().nth(column.checked_sub(1)? as usize)).map(|(offset, _)| offset);
    span.start + at_column.unwrap_or(first.len() - first.trim_start().len())..span.end
}
