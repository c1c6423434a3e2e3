//! `tiercel eval --history`, for a person.

use super::escape::log_line;
use super::style::{BOLD, DIM, GREEN, RED, YELLOW};
use crate::domain::{BlindResult, BlindReview, FileLines, PastBug, PastBugs, ReviewTotals, Usage};
use crate::text::{clip, count, short_sha};

/// The characters that are shown of a subject or a finding.
const MAX_TEXT_LENGTH: usize = 160;

/// Each case with its review, what was left out, and the totals.
pub fn render(bugs: &PastBugs) -> String {
    let mut lines: Vec<_> = bugs.cases.iter().flat_map(case).collect();
    let (cases, commits) = (count(bugs.cases.len(), "case"), count(bugs.commits, "commit"));
    lines.push(format!("{BOLD}{cases} in the last {commits}{BOLD:#}"));
    if bugs.merges > 0 {
        lines.push(format!(
            "Passed over {}; the commits that were merged count one by one.",
            count(bugs.merges, "merge")
        ));
    }
    if !bugs.left_out.is_empty() {
        lines.push("Fixes left out:".into());
        lines.extend(bugs.left_out.iter().map(|(reason, number)| format!("{number:>6}  {}", reason.describe())));
    }
    lines.extend(bugs.notices.iter().map(|notice| format!("{YELLOW}note{YELLOW:#}: {notice}")));
    lines.push(match &bugs.totals {
        Some(sums) => totals(sums),
        None if bugs.cases.is_empty() => {
            "There is nothing to score here; `tiercel eval` without `--history` has built-in cases.".into()
        }
        None => "To score a model on them, name one with `--model` or TIERCEL_MODEL.".into(),
    });
    lines.join("\n") + "\n"
}

/// The lines of one case, and a blank one.
fn case(case: &PastBug) -> Vec<String> {
    let place = |FileLines { path, lines }: &FileLines| match lines.end - lines.start {
        0 => format!("{path}:{}", lines.start),
        _ => format!("{path}:{}-{}", lines.start, lines.end),
    };
    let size = format!("{}, {}", count(case.changed_files, "file"), count(case.changed_lines, "line"));
    let mut lines = vec![
        format!("{BOLD}fix     {}{BOLD:#} {}", short_sha(&case.fix), short(&case.fix_subject)),
        format!("origin  {} {} {DIM}({size}){DIM:#}", short_sha(&case.origin), short(&case.origin_subject)),
        format!("faulty  {}", log_line(&case.faulty_lines.iter().map(place).collect::<Vec<_>>().join(", "))),
    ];
    lines.extend(case.review.iter().flat_map(review));
    lines.push(String::new());
    lines
}

/// A review's result and cost, and its findings at the faulty lines, for the reader to judge.
fn review(review: &BlindReview) -> Vec<String> {
    let comments = count(review.comments, "comment");
    let (style, label, detail) = match &review.result {
        BlindResult::Caught => (GREEN, "caught", comments),
        BlindResult::Noted => (YELLOW, "noted", comments),
        BlindResult::Missed => (RED, "missed", comments),
        BlindResult::Failed { reason } => (YELLOW, "failed", log_line(reason.trim_end_matches('.'))),
    };
    let mut lines = vec![format!("{style}{label:<8}{style:#}{detail}; {}", cost(review.usage))];
    let at_fault = review.findings.iter().filter(|finding| finding.at_fault);
    lines.extend(at_fault.map(|finding| format!("        > {}", short(&finding.message))));
    lines
}

/// How many bugs were caught, and at what cost.
fn totals(totals: &ReviewTotals) -> String {
    let ReviewTotals { caught, noted, missed, failed, comments, usage, seconds } = *totals;
    let finished = totals.finished();
    let mut lines = vec![String::new()];
    if finished > 0 {
        let each = comments as f64 / finished as f64;
        lines.push(format!("{BOLD}Caught {caught} of {finished}{BOLD:#}; {noted} only noted, {missed} missed."));
        lines.push(format!("{}, {each:.1} for each change.", count(comments, "comment")));
    }
    if failed > 0 {
        lines.push(format!("{} failed: neither caught nor missed.", count(failed, "review")));
    }
    lines.push(format!("In all: {}, {seconds:.1} s.", cost(usage)));
    lines.join("\n")
}

/// The requests and tokens, in words.
fn cost(usage: Usage) -> String {
    let requests = count(usage.model_requests, "request");
    match (usage.input_tokens, usage.output_tokens) {
        (0, 0) => format!("{requests}, no tokens reported"),
        (input, output) => format!("{requests}, {input} tokens in and {output} out"),
    }
}

/// Someone else's text, on one short line.
fn short(text: &str) -> String {
    log_line(&clip(text, MAX_TEXT_LENGTH))
}
