//! The frame of a page, and the parts that both pages have.

use maud::{DOCTYPE, Markup, PreEscaped, html};

use crate::report::escape;
use crate::text::count;

/// The most findings that are listed for one check.
pub(super) const MAX_ROWS: usize = 300;

/// The whole page.
pub(super) fn render(title: &str, headline: &str, notes: &[String], content: &Markup) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'";
                title { (title) }
                style { (PreEscaped(include_str!("page.css"))) }
            }
            body {
                h1 { (title) }
                p.lead { (headline) }
                @for note in notes { p.note { (prose(note)) } }
                (content)
            }
        }
    };
    escape::log(&page.into_string()) + "\n"
}

/// A text whose code spans are shown as code.
pub(super) fn prose(text: &str) -> Markup {
    let has_pairs = text.matches('`').count().is_multiple_of(2) && !text.contains("``");
    html! {
        @if has_pairs {
            @for (index, part) in text.split('`').enumerate() {
                @if index.is_multiple_of(2) { (part) } @else { code { (part) } }
            }
        } @else { (text) }
    }
}

/// A label, as a link if there is an address.
pub(super) fn link(label: &str, address: Option<String>) -> Markup {
    html! { @if let Some(address) = address { a href=(address) { (label) } } @else { (label) } }
}

/// A finding's place, message and code.
pub(super) fn finding(place: Option<Markup>, message: &str, code: Option<&str>) -> Markup {
    html! {
        @if let Some(place) = place { div.place { (place) } }
        div { (prose(message)) }
        @if let Some(code) = code { pre { (code) } }
    }
}

/// The folded table of a check's findings, of which there are `total`.
pub(super) fn findings(total: usize, headings: [&str; 3], rows: impl Iterator<Item = [Markup; 3]>) -> Markup {
    html! {
        details open[total <= 5] {
            summary { (count(total, "finding")) }
            table.findings {
                tr { @for heading in headings { th { (heading) } } }
                @for row in rows.take(MAX_ROWS) { tr { @for cell in row { td { (cell) } } } }
            }
            @if total > MAX_ROWS {
                p.note { "These are the latest " (MAX_ROWS) ". " code { "--format json" } " has all." }
            }
        }
    }
}
