//! The line under a shared thread's heading that says which of its findings are left.

use crate::domain::Status;
use crate::ledger::Entry;
use crate::report::wording;

/// How that line starts.
const START: &str = "**Still open: ";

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
    let line = match (open.as_str(), below_line) {
        _ if closed.is_empty() => String::new(),
        ("", None) => String::new(),
        ("", Some(_)) => format!("{START}none.**{closed}\n\n"),
        (open, _) => format!("{START}{open}.**{closed}\n\n"),
    };
    Some(format!("{heading}\n\n{line}{}", below_line.unwrap_or(rest))).filter(|new| new != comment)
}
