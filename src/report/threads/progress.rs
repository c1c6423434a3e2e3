//! The line under a shared thread's heading that says which of its findings are left.

use crate::domain::Status;
use crate::ledger::Entry;
use crate::report::wording;

/// How that line starts.
const START: &str = "**Still open: ";
/// How it ends once a finding is waived, in a thread with a suggestion.
const SUGGESTION_IS_STALE: &str =
    " **Do not commit the suggestion below:** it also changes what is waived. Reply `/tiercel fix` instead.";

/// A thread's first comment with that line up to date, if that differs. A thread has none until it is partly done.
pub fn updated(comment: &str, entries: &[&Entry]) -> Option<String> {
    let (heading, rest) = comment.split_once("\n\n")?;
    let below_line = rest.strip_prefix(START).and_then(|rest| Some(rest.split_once("\n\n")?.1));
    let ids = |status: Status| wording::id_ranges(entries.iter().filter(|it| it.status == status).map(|it| it.id));
    let open = ids(Status::Open);
    let closed = [("Fixed", Status::Fixed), ("Waived", Status::Justified), ("Withdrawn", Status::Withdrawn)];
    let closed = closed.map(|(label, status)| (label, ids(status)));
    let closed: String =
        closed.iter().filter(|(_, ids)| !ids.is_empty()).map(|(label, ids)| format!(" {label}: {ids}.")).collect();
    // The thread's one suggestion was made for all of its findings.
    let has_waiver = entries.iter().any(|entry| entry.status == Status::Justified);
    let warning = if has_waiver && rest.contains("```suggestion") { SUGGESTION_IS_STALE } else { "" };
    let line = match (open.as_str(), below_line) {
        _ if closed.is_empty() => String::new(),
        ("", None) => String::new(),
        ("", Some(_)) => format!("{START}none.**{closed}\n\n"),
        (open, _) => format!("{START}{open}.**{closed}{warning}\n\n"),
    };
    Some(format!("{heading}\n\n{line}{}", below_line.unwrap_or(rest))).filter(|new| new != comment)
}
