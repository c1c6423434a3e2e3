//! Who has waived which findings, and why.

use super::room::{MAX_LISTED, first_that_fit, folded};
use crate::domain::Resolution;
use crate::ledger::{Entry, Ledger};
use crate::report::escape::{code, markdown};
use crate::report::links::Links;
use crate::report::rule::Rule;
use crate::report::wording;
use crate::text::count;
use crate::verdict;

/// A line for each reason that was given, the author's own first. Only those beyond the first few are folded away.
pub fn render(ledger: &Ledger, links: &Links) -> Option<String> {
    let mut groups: Vec<Vec<&Entry>> = Vec::new();
    for entry in verdict::waived(ledger) {
        match groups.iter_mut().find(|group| group[0].resolution == entry.resolution && group[0].check == entry.check) {
            Some(group) => group.push(entry),
            None => groups.push(vec![entry]),
        }
    }
    if groups.is_empty() {
        return None;
    }
    groups.sort_by_key(|group| !is_authors_own(ledger, group[0]));
    let own: usize = groups.iter().filter(|group| is_authors_own(ledger, group[0])).map(Vec::len).sum();
    let heading = match own {
        0 => "**Waived:**".into(),
        own => format!("**Waived**, {} by the author:", count(own, "finding")),
    };
    let mut lines: Vec<_> = groups.iter().map(|group| line(ledger, links, group)).collect();
    let more = lines.split_off(lines.len().min(MAX_LISTED));
    let more = folded(&count(more.len(), "more waiver"), first_that_fit(more));
    Some([format!("{heading}\n{}", lines.join("\n"))].into_iter().chain(more).collect::<Vec<_>>().join("\n\n"))
}

/// Whether the pull request's author has waived a finding, in a comment or in the change itself.
fn is_authors_own(ledger: &Ledger, entry: &Entry) -> bool {
    match &entry.resolution {
        Some(Resolution::Justification(approval)) => ledger.is_author(&approval.by),
        _ => !ledger.author.is_empty() && entry.ignore.as_ref().is_some_and(|ignore| ignore.added),
    }
}

/// The findings of one check that one reason has waived.
fn line(ledger: &Ledger, links: &Links, entries: &[&Entry]) -> String {
    let first = entries[0];
    let ids = wording::id_ranges(entries.iter().map(|entry| entry.id));
    let rule = Rule { id: &first.check, text: ledger.rules.get(&first.check), links };
    let place = if entries.len() == 1 { links.place(ledger, first, true) } else { None };
    let place = place.map(|place| format!(" at {place}")).unwrap_or_default();
    let own = if is_authors_own(ledger, first) { " **(the author)**" } else { "" };
    let how = match &first.resolution {
        Some(Resolution::Justification(approval)) => {
            format!("by {}{own}: {}", code(&approval.by), markdown(&approval.reason))
        }
        Some(Resolution::IgnoreComment { reason }) => format!("by a comment in the code{own}: {}", markdown(reason)),
        _ => String::new(),
    };
    format!("- **{ids}** of {}{place}, {how}", rule.name())
}
