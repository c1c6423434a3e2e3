//! An error as the terminal shows it: what, where, and what to do.

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use super::{escape, snippet};
use crate::domain::Problem;

/// Draws a problem, with the line that it points at if it has one.
pub fn render(problem: &Problem) -> String {
    let mut group = Group::with_title(Level::ERROR.primary_title(escape::log_line(&problem.message)));
    if let Some(place) = &problem.place {
        let (source, span) = snippet::displayable(&place.text, place.span.clone());
        let snippet = Snippet::source(source).path(escape::log_line(&place.file)).line_start(place.line);
        group = group.element(snippet.annotation(AnnotationKind::Primary.span(span)));
    }
    Renderer::styled().render(&[group.element(Level::HELP.message(escape::log_line(&problem.help)))])
}
