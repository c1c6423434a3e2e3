//! The comment that opens a thread.

use super::NewThread;
use crate::domain::{Keyword, LineEdit, OtherPlace, Report, ReportedFinding};
use crate::ledger::{Entry, Ledger};
use crate::report::escape::{self, markdown};
use crate::report::links::Links;
use crate::report::rule::{self, Rule};
use crate::report::wording;
use crate::text::{self, count};

/// The note on an adversarial finding whose script has been run.
const PROVEN: &str = "**Proven:** its script passes on the base, and fails on the head with this output.";
/// The note on a fix that leaves out what its tool would do to the rest of the file.
const LEAVES_OLD_LINES: &str =
    "The tool would also change older lines of this file. That is left out here, and the check may ask for it too.";
/// The most findings of a shared thread that are listed before the fold.
const MAX_UNFOLDED: usize = 5;
/// The most bytes of findings that are listed with a link each. The rest are listed by ID and line.
const MAX_LIST_SIZE: usize = 9000;
/// The most characters of edits that are shown as a diff.
const MAX_DIFF: usize = 3000;

/// A thread's first comment, in Markdown and at most `room` bytes long. Parts that do not fit are left out whole.
pub fn render(report: &Report, ledger: &Ledger, links: &Links, thread: &NewThread<'_>, mut room: usize) -> String {
    let first = thread.findings[0];
    let rule = Rule { id: &first.check, text: report.rule(&first.check), links };
    let mut parts = vec![heading(rule, &thread.findings)];
    if thread.is_further {
        parts.push("The tool would change these lines too.".into());
        parts.extend(rule.prose());
    } else if thread.findings.len() > 1 {
        parts.extend(prose(report, rule));
        parts.push(list(ledger, links, &thread.findings));
    } else {
        parts.push(markdown(&first.message));
        parts.extend(assessment(first));
        parts.extend(prose(report, rule));
        // A suggestion says what a formatter's output would.
        let evidence = first.evidence().map(|it| text::fenced("text", &escape::printable(&text::clip(it, 12_000))));
        parts.extend(evidence.map(|it| if thread.suggestion.is_some() { rule::folded("Output", &it) } else { it }));
    }
    parts.extend(fix(thread));
    parts.extend(first.advice().map(|advice| format!("**Suggestion:** {}", markdown(advice))));
    if let Some(script) = first.assessment().and_then(|assessment| assessment.repro.as_ref()) {
        parts.push(rule::folded("Reproduction script", &text::fenced("sh", &escape::printable(script))));
    }
    parts.extend(rule.folded_example());
    let ignored: Vec<_> = thread.findings.iter().filter(|finding| finding.ignore.is_some()).collect();
    if !ignored.is_empty() {
        let ids = wording::id_ranges(ignored.iter().filter_map(|finding| finding.id));
        let which = if thread.findings.len() > 1 { format!("{ids}: ") } else { String::new() };
        parts.push(which + wording::IGNORE_NOT_HONOURED);
    }
    parts.extend(next_step(ledger, rule, thread));
    parts.retain(|part| room.checked_sub(part.len() + 2).map(|left| room = left).is_some());
    parts.join("\n\n")
}

/// A comment's first line: whether its findings block, what raised them, and their IDs.
fn heading(rule: Rule<'_>, findings: &[&ReportedFinding]) -> String {
    let first = findings[0];
    let impact = if findings.iter().any(|finding| finding.blocking) {
        "🛑 **Blocks the merge**".to_owned()
    } else if first.label().is_some() {
        "💬 **Advisory**".to_owned()
    } else {
        format!("💬 **Advisory** ({})", first.tier.word())
    };
    let source = first.label().unwrap_or_else(|| rule.name());
    format!("{impact} · {source} · {}", wording::id_ranges(findings.iter().filter_map(|finding| finding.id)))
}

/// The check's prose. A result file of an earlier release has only its first paragraph.
fn prose(report: &Report, rule: Rule<'_>) -> Option<String> {
    if rule.text.is_some() {
        return rule.prose();
    }
    let description = &report.check(rule.id)?.description;
    (!description.is_empty()).then(|| format!("> {}", markdown(description)))
}

/// Every finding of a shared thread, all but the first few folded away.
fn list(ledger: &Ledger, links: &Links, findings: &[&ReportedFinding]) -> String {
    let id = |finding: &ReportedFinding| finding.id.map(|id| id.to_string()).unwrap_or_default();
    let mut items = Vec::new();
    let mut size = 0;
    for finding in findings {
        let place = links.place(ledger, finding, true).unwrap_or_default();
        let item = format!("- **{}** {place} — {}", id(finding), markdown(&text::clip(&finding.message, 500)));
        size += item.len();
        if size > MAX_LIST_SIZE && !items.is_empty() {
            break;
        }
        items.push(item);
    }
    let brief = |finding: &&ReportedFinding| format!("{} (line {})", id(finding), finding.line().unwrap_or(1));
    let rest: Vec<_> = findings[items.len()..].iter().map(brief).collect();
    let shown = items.len().min(if findings.len() <= 2 * MAX_UNFOLDED { usize::MAX } else { MAX_UNFOLDED });
    if !rest.is_empty() {
        items.push(format!("- {}", rest.join(", ")));
    }
    let more = items.split_off(shown);
    let more = (!more.is_empty()).then(|| rule::folded(&format!("{} more", findings.len() - shown), &more.join("\n")));
    std::iter::once(items.join("\n")).chain(more).collect::<Vec<_>>().join("\n\n")
}

/// What the adversarial reviewer adds to its finding's message.
fn assessment(finding: &ReportedFinding) -> Vec<String> {
    let Some(assessment) = finding.assessment() else { return Vec::new() };
    let notes = [wording::second_look(assessment), wording::caveat(assessment)];
    let mut parts = Vec::from_iter(other_places(&assessment.other_places));
    parts.extend(notes.iter().flatten().map(|note| markdown(note)));
    parts.extend(assessment.proven.then(|| PROVEN.to_owned()));
    parts
}

/// The list of a finding's other places, if it has any.
fn other_places(places: &[OtherPlace]) -> Option<String> {
    let item = |place: &OtherPlace| {
        let said = place.message.as_ref().map(|message| format!(" — {}", markdown(message))).unwrap_or_default();
        format!("\n- {}{said}", escape::code(&place.label()))
    };
    (!places.is_empty()).then(|| format!("The same cause is at:{}", places.iter().map(item).collect::<String>()))
}

/// The thread's suggestion, and the edits that cannot be one.
fn fix(thread: &NewThread<'_>) -> Vec<String> {
    let first = thread.findings[0];
    let replacement = first.replacement().filter(|_| thread.findings.len() == 1);
    let mut parts = Vec::new();
    match (&thread.suggestion, replacement) {
        (Some(suggestion), _) => parts.push(suggestion.block()),
        (None, Some(code)) if first.fix().is_none() && first.lines() == Some(thread.lines) => {
            parts.push(text::fenced("suggestion", code));
        }
        (None, Some(code)) => return vec![text::fenced("text", code)],
        (None, None) => {}
    }
    if thread.has_siblings {
        parts.push("**Commit this only together with the check's other suggestions in this file.**".into());
    }
    if !thread.other_edits.is_empty() {
        let diff: String = thread.other_edits.iter().map(|edit| as_diff(edit)).collect();
        let diff = text::fenced("diff", &escape::printable(&text::clip(diff.trim_end(), MAX_DIFF)));
        parts.push(rule::folded(&format!("{} with no suggestion", count(thread.other_edits.len(), "edit")), &diff));
    }
    if !thread.is_further && thread.findings.iter().filter_map(|finding| finding.fix()).any(|it| it.leaves_old_lines) {
        parts.push(LEAVES_OLD_LINES.into());
    }
    parts
}

/// An edit as the lines of a diff.
fn as_diff(edit: &LineEdit) -> String {
    if edit.old.lines().eq(edit.new.lines()) {
        return format!("@@ line {}: only the line endings change @@\n", edit.line);
    }
    let marked = |sign: char, text: &str| text.lines().map(|line| format!("{sign}{line}\n")).collect::<String>();
    format!("@@ line {} @@\n{}{}", edit.line, marked('-', &edit.old), marked('+', &edit.new))
}

/// The small print that says what can be done about the thread. Advice with no fix needs none.
fn next_step(ledger: &Ledger, rule: Rule<'_>, thread: &NewThread<'_>) -> Option<String> {
    let findings = &thread.findings;
    let is_committable =
        |finding: &&ReportedFinding| finding.id.and_then(|id| ledger.entry(id)).is_some_and(Entry::has_fix_to_commit);
    let mut choices = Vec::new();
    if thread.suggestion.is_some() && thread.other_edits.is_empty() {
        choices.push("commit the suggestion".to_owned());
    }
    if findings.iter().any(is_committable) {
        choices.push("reply `/tiercel fix`".into());
    }
    let has_ready_fix = !choices.is_empty() && findings.iter().all(|finding| finding.fix().is_some());
    if findings.iter().any(|finding| finding.blocking && finding.critique().is_none_or(|it| it.can_be_accepted())) {
        let who = wording::who_may_justify(ledger);
        let all = if findings.len() > 1 { " to waive all that are open" } else { "" };
        choices.extend(rule.remedies().into_iter().skip(usize::from(has_ready_fix)));
        choices.push(format!("{who}reply `/tiercel justify REASON`{all}"));
    }
    (!choices.is_empty()).then(|| format!("<sub>{}</sub>", rule::advice(&choices)))
}
