//! `tiercel replay`, for a person, and the sentences that other reports take from it.

use super::escape::log_line;
use super::style::{BOLD, DIM, GREEN, YELLOW};
use super::wording::date;
use crate::domain::Keyword;
use crate::replay::{Advice, CheckRecord, Fate, Hit, Replay};
use crate::text::{self, count};

/// How many of a check's commits are shown, each with its first finding.
const SAMPLES: usize = 3;

/// Each check's record, the busiest first.
pub fn render(replay: &Replay) -> String {
    let mut shown = format!("{BOLD}{}{BOLD:#}\n", headline(replay));
    shown.extend(replay.notes.iter().map(|note| format!("{YELLOW}note{YELLOW:#}: {note}\n")));
    let (quiet, others): (Vec<_>, Vec<_>) =
        busiest_first(replay).into_iter().partition(|it| it.commits_hit + it.commits_not_evaluated == 0);
    shown.extend(others.iter().map(|record| section(record, replay.commits)));
    if !quiet.is_empty() {
        shown += &format!("\n{BOLD}Never fired{BOLD:#}\n");
    }
    shown.extend(quiet.iter().map(|it| format!("  {}  {DIM}{}{DIM:#}\n", log_line(it.id.as_str()), it.reason)));
    shown.extend(super::wording::usage(replay.usage).map(|usage| format!("\n{DIM}{usage}{DIM:#}\n")));
    shown
}

/// How many commits were replayed, and from when.
pub(super) fn headline(replay: &Replay) -> String {
    let times = || replay.history.iter().map(|commit| commit.time);
    let [first, last] = [times().min(), times().max()].map(|time| date(time.unwrap_or(0)));
    let partial = if replay.partial { " (partial)" } else { "" };
    format!("Replayed {}, {first} to {last}{partial}", count(replay.commits, "commit"))
}

/// The records, by how many commits each would have stopped.
pub(super) fn busiest_first(replay: &Replay) -> Vec<&CheckRecord> {
    let mut records: Vec<_> = replay.checks.iter().collect();
    records.sort_by_key(|record| std::cmp::Reverse(record.commits_hit));
    records
}

/// What a check would have done on this many commits, what became of its findings, and what it could not read.
pub(super) fn sentences(record: &CheckRecord, commits: usize) -> Vec<String> {
    let mut sentences = Vec::new();
    if record.commits_hit > 0 || record.advice != Advice::NotEvaluated {
        let evaluated = record.evaluated.len();
        let is_telling = (1..=evaluated).contains(&record.commits_hit) && evaluated < commits;
        let run = if is_telling { format!(", and was run on {evaluated}") } else { String::new() };
        sentences.push(format!("Would have stopped {} of {}{run}.", record.commits_hit, count(commits, "commit")));
    }
    let numbers = [record.later_fixed, record.still_there, record.deleted, record.not_followed];
    let fates = numbers.iter().zip(Fate::ALL).filter(|(number, _)| **number > 0);
    let fates: Vec<_> = fates.map(|(number, fate)| format!("{number} {}", fate.words())).collect();
    if !fates.is_empty() {
        sentences.push(format!("{}: {}.", count(record.findings, "finding"), fates.join(", ")));
    }
    if let Some(reason) = &record.not_evaluated_because {
        sentences.push(format!("Not evaluated on {}: {reason}", count(record.commits_not_evaluated, "commit")));
    }
    sentences
}

/// One check's advice, figures and samples.
fn section(record: &CheckRecord, commits: usize) -> String {
    let style = if record.advice == Advice::FitForTheGate { GREEN } else { YELLOW };
    let mut shown = format!(
        "\n{BOLD}{}{BOLD:#} {DIM}({}){DIM:#}: {style}{}{style:#}. {}\n",
        log_line(record.id.as_str()),
        record.tier.word(),
        record.advice.words(),
        record.reason
    );
    shown.extend(sentences(record, commits).iter().map(|sentence| format!("  {}\n", log_line(sentence))));
    shown.extend(record.hits.iter().take(SAMPLES).map(sample));
    if record.hits.len() > SAMPLES {
        let more = count(record.hits.len() - SAMPLES, "more commit");
        shown += &format!("  {DIM}… and {more}, which `--format html` lists{DIM:#}\n");
    }
    shown
}

/// A commit and its first finding.
fn sample(Hit { commit, findings }: &Hit) -> String {
    let sha = commit.commit.to_string();
    let mut shown =
        format!("  {DIM}{} {}{DIM:#} {}\n", text::short_sha(&sha), date(commit.time), log_line(&commit.subject));
    if let Some(first) = findings.first() {
        let place = first.place().map(|place| place + ": ").unwrap_or_default();
        let what = text::clip(first.code.as_ref().unwrap_or(&first.message), 100);
        let fate = match (first.fate, &first.gone_in) {
            (Fate::LaterFixed, Some(later)) => format!(" (fixed in {})", text::short_sha(later)),
            (_, Some(later)) => format!(" (deleted in {})", text::short_sha(later)),
            (Fate::StillThere, _) => " (still there)".into(),
            _ => String::new(),
        };
        shown += &format!("    {}{DIM}{fate}{DIM:#}\n", log_line(&format!("{place}{what}")));
    }
    shown
}
