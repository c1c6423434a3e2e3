//! The page of `tiercel replay`.

use maud::{Markup, html};

use super::chart::{self, Series};
use super::page::{self, link, prose};
use crate::domain::Keyword;
use crate::replay::{Advice, CheckRecord, Fate, PastCommit, PastFinding, Replay};
use crate::report::Links;
use crate::report::replay::{busiest_first, headline, sentences};
use crate::report::wording::date;
use crate::text::short_sha;

/// The colour of each fate, in the order of `Fate::ALL`.
const COLOURS: [&str; 4] = ["good", "bad", "other", "unknown"];

/// A table of the checks, and a section for each that has something to show.
pub fn render(replay: &Replay, links: &Links) -> String {
    let records = busiest_first(replay);
    let has_section = |record: &CheckRecord| record.commits_hit + record.commits_not_evaluated > 0;
    let content = html! {
        div.wide { table.totals {
            tr {
                th { "check" } th.words { "advice" }
                @for title in ["commits stopped", "findings", "later fixed", "still there", "not evaluated"] { th { (title) } }
            }
            @for (index, it) in records.iter().enumerate() {
                tr {
                    td { (link(it.id.as_str(), has_section(it).then(|| format!("#check-{index}")))) }
                    td.words { (advice(it)) }
                    @for number in [it.commits_hit, it.findings, it.later_fixed, it.still_there, it.commits_not_evaluated] {
                        td.zero[number == 0] { (number) }
                    }
                }
            }
        } }
        @for (index, record) in records.iter().enumerate().filter(|(_, record)| has_section(record)) {
            section id={ "check-" (index) } { (section(record, replay, links)) }
        }
    };
    page::render("What the checks would have done", &headline(replay), &replay.notes, &content)
}

/// A check's advice as a badge.
fn advice(record: &CheckRecord) -> Markup {
    let colour = match record.advice {
        Advice::FitForTheGate => "good",
        Advice::AdviseOnly => "bad",
        Advice::NeverFired | Advice::NotEvaluated => "unknown",
    };
    html! { span.badge title=(record.reason) { i class=(colour) {} (record.advice.words()) } }
}

/// One check's record, chart and findings.
fn section(record: &CheckRecord, replay: &Replay, links: &Links) -> Markup {
    let times = || replay.history.iter().map(|commit| commit.time);
    let series = |(fate, colour): (Fate, _)| {
        let own = record.all_findings().filter(|(_, finding)| finding.fate == fate);
        Series { name: fate.words(), colour, times: own.map(|(commit, _)| commit.time).collect() }
    };
    let all: Vec<_> = Fate::ALL.into_iter().zip(COLOURS).map(series).collect();
    let rows = record.all_findings().map(|(commit, finding)| row(commit, finding, links));
    html! {
        h2 { (record.id.as_str()) " " (advice(record)) }
        p.small { (record.tier.word()) " · " (record.kind.word()) " · " (record.source) }
        p { (record.reason) @for sentence in sentences(record, replay.commits) { " " (prose(&sentence)) } }
        @if let Some(period) = times().min().zip(times().max()).filter(|_| record.findings > 0) {
            (chart::render(period, &all))
            (page::findings(record.findings, ["commit", "finding", "since then"], rows))
        }
    }
}

/// The cells of one finding.
fn row(commit: &PastCommit, finding: &PastFinding, links: &Links) -> [Markup; 3] {
    let sha = commit.commit.to_string();
    let commit_link = |sha: &str| link(short_sha(sha), links.commit_address(sha));
    let address = finding.path.as_ref().and_then(|path| links.line_address(&sha, path, finding.line));
    [
        html! { (commit_link(&sha)) " " span.small { (date(commit.time)) } div { (commit.subject) } },
        page::finding(finding.place().map(|place| link(&place, address)), &finding.message, finding.code.as_deref()),
        html! {
            @match (&finding.gone_in, finding.fate) {
                (Some(later), Fate::LaterFixed) => { "fixed in " (commit_link(later)) }
                (Some(later), _) => { "deleted in " (commit_link(later)) }
                (None, fate) => (fate.words()),
            }
        },
    ]
}
