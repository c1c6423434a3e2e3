//! The page of `tiercel stats`.

use maud::{Markup, html};

use super::chart::{self, Series};
use super::page::{self, MAX_ROWS, link, prose};
use crate::report::Links;
use crate::report::stats::{COLUMNS, figures, headline, waivers};
use crate::report::wording::date;
use crate::stats::{CheckStats, Fate, RaisedFinding, Stats};
use crate::text::count;

/// The colour of each fate, in the order of `Fate::ALL`.
const COLOURS: [&str; 6] = ["good", "bad", "worse", "other", "unknown", "open"];

/// A table of the checks, and a section for each that has raised something.
pub fn render(stats: &Stats, links: &Links) -> String {
    let times = || stats.checks.iter().flat_map(|check| &check.findings).map(|raised| raised.finding.raised_at);
    let period = times().min().zip(times().max()).unwrap_or_default();
    let content = html! {
        div.wide { table.totals {
            tr { th { "check" } @for title in COLUMNS { th { (title) } } }
            @for (index, check) in stats.checks.iter().enumerate() {
                tr {
                    td { (link(check.id.as_str(), (check.raised > 0).then(|| format!("#check-{index}")))) (mark(check)) }
                    @for figure in figures(check) { td.zero[figure == "0"] { (figure) } }
                }
            }
        } }
        @for (index, check) in stats.checks.iter().enumerate().filter(|(_, check)| check.raised > 0) {
            section id={ "check-" (index) } { (section(check, period, links)) }
        }
    };
    page::render("What the checks have done", &headline(stats), &stats.notes, &content)
}

/// The badge of a check that is often waived.
fn mark(check: &CheckStats) -> Markup {
    html! { @if check.often_waived { " " span.badge { i.bad {} "often waived" } } }
}

/// One check's chart, reasons and findings.
fn section(check: &CheckStats, period: (i64, i64), links: &Links) -> Markup {
    let series = |(fate, colour): (Fate, _)| {
        let times = check.with_fate(fate).map(|raised| raised.finding.raised_at).collect();
        Series { name: fate.words(), colour, times }
    };
    let all: Vec<_> = Fate::ALL.into_iter().zip(COLOURS).map(series).collect();
    html! {
        h2 { (check.id.as_str()) (mark(check)) }
        p { "On " (count(check.pull_requests, "pull request")) ": " (waivers(check)) "." }
        (chart::render(period, &all))
        @if !check.reasons.is_empty() {
            details open[check.reasons.len() <= 10] {
                summary { "Why it was waived" }
                ul { @for it in check.reasons.iter().take(MAX_ROWS) { li { (it.count) " × " (prose(&it.reason)) } } }
            }
        }
        (page::findings(check.raised, ["pull request", "finding", "outcome"], check.findings.iter().map(|it| row(it, links))))
    }
}

/// The cells of one finding.
fn row(RaisedFinding { pull_request, finding }: &RaisedFinding, links: &Links) -> [Markup; 3] {
    [
        html! {
            (link(&format!("#{pull_request}"), links.pull_address(*pull_request)))
            " " span.small { (date(finding.raised_at)) }
        },
        page::finding(finding.place().map(|place| html! { (place) }), &finding.message, finding.code.as_deref()),
        html! {
            (finding.fate.words())
            @if let Some(by) = &finding.by { " by " (by) }
            @if let Some(reason) = &finding.reason { div.small { (prose(reason)) } }
        },
    ]
}
