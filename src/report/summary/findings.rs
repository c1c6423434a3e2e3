//! The open findings in a summary, each under the words of its check.

use super::room::{MAX_LISTED, MAX_SIZE, Room, first_that_fit, folded};
use crate::domain::{Assessment, Impact};
use crate::ledger::{Entry, Ledger};
use crate::report::escape::{code, markdown, printable};
use crate::report::links::Links;
use crate::report::rule::{self, Rule};
use crate::report::wording;
use crate::text::{self, count};

/// The length to which a finding's message is clipped.
pub const MAX_MESSAGE: usize = 300;
/// The fewest findings that are listed of a check, however many checks there are.
const MIN_LISTED: usize = 3;

/// Lists findings, within the room that a summary has for them.
pub struct FindingLists<'a> {
    ledger: &'a Ledger,
    links: &'a Links,
    room: Room,
    room_for_output: Room,
}

/// The open findings that are not minor and either block or do not, check by check.
pub fn by_check(ledger: &Ledger, blocking: bool) -> Vec<Vec<&Entry>> {
    let is_listed = |entry: &&Entry| {
        if ledger.impact(entry) == Impact::Blocks {
            blocking
        } else {
            !blocking && entry.is_open() && !entry.is_minor()
        }
    };
    let mut groups: Vec<Vec<&Entry>> = Vec::new();
    for entry in ledger.entries.iter().filter(is_listed) {
        match groups.iter_mut().find(|group| group[0].check == entry.check) {
            Some(group) => group.push(entry),
            None => groups.push(vec![entry]),
        }
    }
    groups
}

impl<'a> FindingLists<'a> {
    pub fn new(ledger: &'a Ledger, links: &'a Links) -> Self {
        Self { ledger, links, room: Room(MAX_SIZE * 3 / 4), room_for_output: Room(MAX_SIZE * 2 / 5) }
    }

    /// A part for each check whose findings block, or else advise, and then one that counts what has no room.
    pub fn open(&mut self, blocking: bool) -> Vec<String> {
        let groups = by_check(self.ledger, blocking);
        let most = (MAX_LISTED / groups.len().max(1)).max(MIN_LISTED);
        let unlisted = self.ledger.unlisted;
        let mut left_out = if blocking { unlisted.blocking } else { unlisted.advisory };
        let mut parts = Vec::new();
        for group in groups {
            let part = self.of_check(&group, blocking, most);
            if self.room.take(part.len()) {
                parts.push(part);
            } else {
                left_out += group.len();
            }
        }
        if left_out > 0 {
            let kind = if blocking { "more blocker" } else { "more advisory finding" };
            parts.push(format!("… and {}, in {}.", count(left_out, kind), findings_file(self.ledger, self.links)));
        }
        parts
    }

    /// Leaves at most this many bytes for the lists that are still to come.
    pub fn keep_within(&mut self, size: usize) {
        self.room.0 = self.room.0.min(size);
    }

    /// The collapsed list of nits and latent hazards, the gravest first.
    pub fn minor(&mut self) -> Option<String> {
        let mut entries: Vec<_> = self.ledger.entries.iter().filter(|it| it.is_open() && it.is_minor()).collect();
        entries.sort_by_key(|entry| entry.assessment().map(Assessment::rank));
        let label = format!("{}: nits and latent hazards", count(entries.len(), "minor finding"));
        folded(&label, first_that_fit(entries.into_iter().map(|entry| self.item(entry)).collect()))
    }

    /// One check's name and prose, the first `most` of its findings, and its example.
    fn of_check(&mut self, entries: &[&Entry], blocking: bool, most: usize) -> String {
        let id = &entries[0].check;
        let rule = Rule { id, text: self.ledger.rules.get(id), links: self.links };
        let mut heading = format!("{} {}", if blocking { "🛑" } else { "💬" }, rule.name());
        if entries.len() > 1 {
            heading += &format!(" · {}", count(entries.len(), "finding"));
        }
        if !blocking {
            heading += " · advisory";
        }
        if entries[0].is_from_check() && rule.text.is_some_and(|text| text.has_remedy_of_its_own()) {
            heading += &format!(" · {}", rule::one_of(&rule.remedies()));
        }

        let mut listed = entries.to_vec();
        // A finding that has no line has no thread either, so it must not be left out here.
        listed.sort_by_key(|entry| (entry.line().is_some(), entry.path().is_some() || entry.evidence().is_none()));
        listed.truncate(most);
        listed.sort_by_key(|entry| entry.id);
        let mut items: Vec<_> = listed.into_iter().map(|entry| self.item(entry)).collect();
        if entries.len() > most {
            let place = self.links.findings_file(self.ledger).map(|link| format!(", in {link}")).unwrap_or_default();
            items.push(format!("- … and {} more{place}", entries.len() - most));
        }
        let parts = [Some(heading), rule.prose(), Some(items.join("\n")), rule.folded_example()];
        parts.into_iter().flatten().collect::<Vec<_>>().join("\n\n")
    }

    /// One open finding, with its command's output if there is room for that.
    fn item(&mut self, entry: &Entry) -> String {
        let place = self.links.place(self.ledger, entry, true).map(|place| format!(" {place}")).unwrap_or_default();
        let label = entry.label().map(|label| format!(" ({label})")).unwrap_or_default();
        let message = markdown(&text::clip(&entry.message, MAX_MESSAGE));
        let mut item = format!("- **{}**{place} — {message}{label}", entry.id);
        let rerating = entry.assessment().filter(|it| it.first_rating.is_some()).and_then(wording::second_look);
        for note in wording::other_places(entry, code).into_iter().chain(rerating.map(|note| markdown(&note))) {
            item += &format!(" {note}");
        }
        if let Some(output) = output(entry)
            && self.room_for_output.take(output.len())
        {
            item += &output;
        }
        item
    }
}

/// What a summary calls the file that lists every finding.
pub fn findings_file(ledger: &Ledger, links: &Links) -> String {
    links.findings_file(ledger).unwrap_or_else(|| "the FINDINGS file".into())
}

/// What a command printed of a finding, as a part of its list item.
fn output(entry: &Entry) -> Option<String> {
    if !entry.is_from_check() {
        return None;
    }
    let fence = text::fenced("text", &printable(entry.evidence()?));
    // The message of a finding in a file says what matters, so its output is collapsed.
    let shown = if entry.path().is_some() { rule::folded("Output", &fence) } else { fence };
    Some(format!("\n\n  {}\n", shown.replace('\n', "\n  ")))
}
