//! One finding at a terminal, drawn as a compiler draws a diagnostic: its source, underlined, and then notes.

use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use super::escape::{self, log, log_line};
use super::wording;
use crate::domain::{CheckResult, Keyword, ReportedFinding, Status};
use crate::text;

/// The note on a justified finding that blocks all the same.
const STILL_BLOCKS: &str =
    "It is accepted, but a P0 or a failed source verification holds the plan back until the plan is changed.";

/// Draws a finding. With its `check`, the rule is explained too.
pub(super) fn render(check: Option<&CheckResult>, finding: &ReportedFinding) -> String {
    let rating = finding.label().unwrap_or_else(|| finding.tier.word().into());
    let level = if finding.blocking { Level::ERROR } else { Level::WARNING }.with_name(rating);
    let title =
        level.primary_title(log_line(&text::collapse_whitespace(&finding.message))).id(log_line(&name(finding)));
    let mut group = Group::with_title(title);
    match (finding.path().map(log_line), finding.line(), &finding.excerpt) {
        (Some(path), Some(line), Some(excerpt)) => {
            let (source, span) = displayable(&excerpt.text, excerpt.start..excerpt.end);
            let snippet = Snippet::source(source).path(path).line_start(line as usize);
            group = group.element(snippet.annotation(AnnotationKind::Primary.span(span)));
        }
        (Some(path), Some(line), None) => group = group.element(Origin::path(path).line(line as usize)),
        (Some(path), None, _) => group = group.element(Origin::path(path)),
        (None, ..) => {}
    }
    for (label, note) in notes(check, finding) {
        group = group.element(Level::NOTE.with_name(label).message(note));
    }
    Renderer::styled().render(&[group])
}

/// The labelled notes below a finding's source, escaped.
fn notes(check: Option<&CheckResult>, finding: &ReportedFinding) -> Vec<(&'static str, String)> {
    let assessment = finding.assessment();
    let caveat = assessment.and_then(wording::caveat);
    let proof = assessment.filter(|assessment| assessment.proven).and_then(|assessment| assessment.repro.as_deref());
    let places = wording::other_places(finding, str::to_owned);
    let second_look = assessment.and_then(wording::second_look);
    let prose = check.and_then(super::rule::as_text);
    let notes = [
        ("note", places.as_deref()),
        ("note", second_look.as_deref()),
        ("note", caveat.as_deref()),
        ("note", (finding.status == Status::Justified).then_some(STILL_BLOCKS)),
        ("script", proof),
        ("output", finding.evidence()),
        ("rule", prose.as_deref()),
        ("fix", finding.suggestion().map(fix_text)),
        ("note", finding.ignore.is_some().then_some(wording::IGNORE_NOT_HONOURED)),
    ];
    notes.into_iter().filter_map(|(label, note)| Some((label, log(note?)))).collect()
}

/// A suggestion as its note shows it. Only one of several lines keeps its indentation.
fn fix_text(suggestion: &str) -> &str {
    if suggestion.trim().is_empty() {
        "remove it"
    } else if suggestion.contains('\n') {
        suggestion
    } else {
        suggestion.trim()
    }
}

/// Source made safe to print, and where `span` is in it then.
pub(super) fn displayable(source: &str, span: Range<usize>) -> (String, Range<usize>) {
    let shown = |text: &str| escape::printable(text).replace("##[", "## [");
    let offset = |offset: usize| shown(&source[..source.floor_char_boundary(offset)]).len();
    let text = shown(source);
    let start = text.floor_char_boundary(offset(span.start));
    let end = text.floor_char_boundary(offset(span.end));
    (text, start..end.max(start))
}

/// What a finding is called at a terminal: its ID if it has one, and its check unless it is on a plan.
pub(super) fn name(finding: &ReportedFinding) -> String {
    if finding.critique().is_some() {
        return finding.id.map_or_else(|| "plan".into(), |id| id.to_string());
    }
    finding.id.map_or_else(|| finding.check.to_string(), |id| format!("{id} {}", finding.check))
}
