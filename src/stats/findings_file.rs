//! Reads a FINDINGS file as a record. It has no IDs, code or costs, and no decision that came after its review.

use std::collections::{BTreeMap, HashMap};

use super::record::{CheckRun, Fate, Record, RecordedFinding};
use crate::domain::{CheckId, Cost, Fingerprint};
use crate::markdown::{self, BlockKind, Inline};
use crate::text::static_regex;

/// How a file of the one version that there is ends.
const STAMP: &str = "<!-- tiercel:findings v1 -->";
/// How the reason starts for a skipped check that has nothing left to find.
const NO_FILES: &str = "No changed ";

/// The record that a file comes to. `None` if it is of another format.
pub(super) fn read(text: &str) -> Option<Record> {
    static_regex!(DATE, r"(?m)^Date: ([0-9-]{10})\.");
    static_regex!(CHECK, r"^- \*\*(.+?)\*\*(?: — (.*))?$");
    static_regex!(FINDING, r"^  - (?:FINDING|JUSTIFIED): (.*)$");
    let day: jiff::civil::Date = DATE.captures(text.trim_end().strip_suffix(STAMP)?)?[1].parse().ok()?;
    let time = day.to_zoned_datetime(jiff::tz::TimeZone::UTC).ok()?.timestamp().as_second();

    let mut record = Record { time, ..Record::default() };
    let (mut section, mut is_gate, mut check) = ("", false, CheckId::default());
    let mut are_whole = BTreeMap::new();
    let mut overridden = None;
    for line in text.lines() {
        if let Some(title) = line.strip_prefix("## ") {
            section = title;
        } else if let Some(tier) = line.strip_prefix("### ") {
            is_gate = tier == "Gate";
        } else if let Some(approval) = line.strip_prefix("By ").filter(|_| section == "OVERRIDDEN") {
            overridden = unescaped(approval).1.split_once(": ").map(|(by, why)| (by.to_owned(), why.to_owned()));
        } else if let Some(found) = CHECK.captures(line) {
            let id = unescaped(&found[1]).1;
            check = id.split_once('#').map(|(namespace, slug)| CheckId::short(namespace, slug))?;
            let is_whole =
                section != "NOT RUN" || found.get(2).is_some_and(|reason| reason.as_str().starts_with(NO_FILES));
            *are_whole.entry(check.clone()).or_insert(true) &= is_whole;
        } else if let Some(found) = FINDING.captures(line) {
            let mut finding = finding(&check, &found[1], section == "JUSTIFIED", time);
            if let Some((by, reason)) = overridden.clone().filter(|_| section == "FAILING" && is_gate) {
                (finding.fate, finding.by, finding.reason) = (Fate::Overridden, Some(by), Some(reason));
            }
            record.findings.push(finding);
        }
    }
    number_repeats(&mut record.findings);
    record.checks = are_whole
        .into_iter()
        .map(|(id, is_whole)| CheckRun { id, is_whole, cost: Cost::default(), definition: None })
        .collect();
    Some(record)
}

/// The finding of one item, known by its check, file and message.
fn finding(check: &CheckId, item: &str, is_justified: bool, time: i64) -> RecordedFinding {
    static_regex!(
        CLOSED,
        r" \((?:justified by (?<by>[^:]+): (?<reason>.*)|ignored in the code: (?<comment>.*)|resolved by (?<resolver>\S+))\)$"
    );
    let (place, whole) = unescaped(item);
    let closed = CLOSED.captures(&whole).filter(|_| is_justified);
    let part = |name| Some(closed.as_ref()?.name(name)?.as_str().to_owned());
    let message = whole[..closed.as_ref().map_or(whole.len(), |found| found.get_match().start())].to_owned();
    let with_line = place.as_deref().and_then(|place| place.rsplit_once(':'));
    let with_line = with_line.and_then(|(path, line)| Some((path.to_owned(), line.parse().ok()?)));
    let (path, line) = with_line.map_or((place, None), |(path, line)| (Some(path), Some(line)));
    let fate = match (is_justified, part("resolver")) {
        (false, _) => Fate::Open,
        (true, Some(_)) => Fate::Dismissed,
        (true, None) => Fate::Waived,
    };
    RecordedFinding {
        id: None,
        fingerprint: Fingerprint::of(&[check.as_str(), path.as_deref().unwrap_or_default(), &message]),
        check: check.clone(),
        path,
        line,
        message,
        code: None,
        raised_at: time,
        fate,
        by: part("by").or(part("resolver")),
        reason: part("reason").or(part("comment")),
    }
}

/// Tells findings that read alike apart, by their order.
fn number_repeats(findings: &mut [RecordedFinding]) {
    let mut seen = HashMap::new();
    for finding in findings {
        let number = seen.entry(finding.fingerprint.clone()).and_modify(|it| *it += 1).or_insert(1);
        finding.fingerprint = Fingerprint::of(&[finding.fingerprint.as_str(), &number.to_string()]);
    }
}

/// The place that one line of Markdown starts with, if any, and the rest of its text.
fn unescaped(line: &str) -> (Option<String>, String) {
    let blocks = markdown::blocks(line, 0);
    let Some(BlockKind::Prose(inlines)) = blocks.first().map(|block| &block.kind) else { return (None, line.into()) };
    let plain = |inlines| markdown::plain(inlines).replace('\u{200B}', "");
    match &inlines[..] {
        [Inline::Code(place), rest @ ..] if let Some(text) = plain(rest).strip_prefix(" — ") => {
            (Some(place.clone()), text.into())
        }
        all => (None, plain(all)),
    }
}
