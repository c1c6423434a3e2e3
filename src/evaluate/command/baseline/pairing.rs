//! Pairs the head's diagnostics with the base's, to tell which are old.

use std::collections::HashMap;

use super::hasher::{OutputHasher, hash_source_line};
use super::{Baseline, OldPlace};
use crate::domain::{Fingerprint, LineRange};
use crate::evaluate::command::located::LocatedDiagnostic;

impl Baseline {
    /// Pairs each diagnostic with at most one old one: on the same line, on a like line, on the line that its own
    /// replaces, or on one that has moved from another file. Returns the free text of each one's partner.
    pub fn pair<'b>(
        &'b self,
        located: &[LocatedDiagnostic<'_>],
        hasher: &OutputHasher<'_>,
    ) -> Vec<Option<&'b [Fingerprint]>> {
        let messages: Vec<_> = located.iter().map(|new| hasher.message(new.failure, new.placed)).collect();
        let mut partners = vec![None; located.len()];
        let mut is_taken = vec![false; self.diagnostics.len()];
        for pass in [Pass::SameLine, Pass::SameText, Pass::ReplacedLine, Pass::FirstLine, Pass::Moved] {
            let mut unpaired: HashMap<_, Vec<usize>> = HashMap::new();
            for (index, old) in self.diagnostics.iter().enumerate().rev().filter(|(index, _)| !is_taken[*index]) {
                unpaired.entry((&old.message, pass.key_of_old(old.place.as_ref()))).or_default().push(index);
            }
            for (index, new) in located.iter().enumerate() {
                if partners[index].is_some() {
                    continue;
                }
                let mut keys = pass.keys_of_new(new).into_iter();
                if let Some(old) = keys.find_map(|key| unpaired.get_mut(&(&messages[index], key))?.pop()) {
                    partners[index] = Some(self.diagnostics[old].free_text.as_slice());
                    is_taken[old] = true;
                }
            }
        }
        partners
    }
}

/// The ways in which two diagnostics are the same, surest first.
#[derive(Clone, Copy, PartialEq)]
enum Pass {
    SameLine,
    SameText,
    ReplacedLine,
    /// Tools put what they say of a whole file on its first line, whichever that is, or on none.
    FirstLine,
    Moved,
}

/// The path, the line and the line's text, as far as a pass looks at them.
type Key = (Option<String>, Option<u32>, Option<Fingerprint>);

impl Pass {
    /// The key of a line with this path, number and text.
    fn key(self, path: &str, line: u32, text: &Fingerprint) -> Key {
        let path = Some(path.to_owned());
        let text = Some(text.clone());
        match self {
            Self::SameLine => (path, Some(line), text),
            Self::SameText => (path, None, text),
            Self::ReplacedLine => (path, Some(line), None),
            Self::FirstLine => (path, Some(line.max(1)), None),
            Self::Moved => (None, None, text),
        }
    }

    /// The key of one of the base's diagnostics.
    fn key_of_old(self, place: Option<&OldPlace>) -> Key {
        place.map_or((None, None, None), |place| self.key(&place.path, place.line, &place.text))
    }

    /// The keys under which one of the head's diagnostics looks for its partner, in the base's paths and lines.
    fn keys_of_new(self, new: &LocatedDiagnostic<'_>) -> Vec<Key> {
        /// The most lines of one hunk that are searched for the one that a line replaces.
        const MAX_HUNK_LINES: usize = 2000;
        let file = match &new.file {
            Some(file) if !new.is_test() => file,
            _ => return vec![(None, None, None)],
        };
        let path = file.in_head.as_ref().map_or(&file.path, |text| &text.base_path);
        let Some((text, LineRange { start: line, .. })) = new.in_head() else {
            // It has no line, or stands on one that only the file on disk has.
            return match (self, new.line()) {
                (Self::ReplacedLine, Some(line)) => vec![(Some(path.clone()), Some(line), None)],
                (Self::FirstLine, None) => vec![(Some(path.clone()), Some(1), None)],
                _ => Vec::new(),
            };
        };
        let own = hash_source_line(&text.new, line);
        let in_base = text.lines_in_base(line);
        let lines = match self {
            Self::SameLine if in_base.len() != 1 => 0..0,
            Self::SameLine | Self::ReplacedLine => in_base,
            Self::FirstLine if line != 1 => 0..0,
            Self::Moved if !text.adds_any_of(LineRange::single(line)) => 0..0,
            Self::SameText | Self::FirstLine | Self::Moved => 1..2,
        };
        lines.take(MAX_HUNK_LINES).map(|line| self.key(path, line, &own)).collect()
    }
}
