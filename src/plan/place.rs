//! Finds the step or section of a model's earlier issue again, also under another number.

use super::document::Plan;
use super::opinion::{self, Part};
use super::unticked;
use crate::domain::{Finding, Fingerprint};
use crate::text::{squeeze, static_regex};

static_regex!(COMMIT, r"(?i)^\W*commit\W*:");

/// Each step, and each section outside the steps, with its lines and two hashes: of its text, and of its gist.
pub(super) struct Places<'a> {
    parts: &'a [Part],
    all: Vec<(&'a Part, &'a [u32], [Fingerprint; 2])>,
}

impl<'a> Places<'a> {
    pub fn of(plan: &'a Plan, parts: &'a [Part]) -> Self {
        let own = |part: &'a Part| {
            let sections = match part.step {
                Some(_) => vec![part.lines.as_slice()],
                None => opinion::sections(plan, part).map(|(lines, _)| lines).collect(),
            };
            sections
                .into_iter()
                .map(move |lines| (part, lines, [false, true].map(|is_gist| hash(plan, lines, is_gist))))
        };
        Self { parts, all: parts.iter().flat_map(own).collect() }
    }

    /// For an issue on this line. One about a commit's title needs the hash that has it.
    pub fn hash_at(&self, plan: &Plan, line: u32) -> Option<Fingerprint> {
        self.all
            .iter()
            .find(|(_, lines, _)| lines.contains(&line))
            .map(|(.., [text, gist])| if COMMIT.is_match(plan.text.line(line)) { text } else { gist })
            .cloned()
    }

    /// A finding's part and the lines of its step or section, if that says what it said when the model read it.
    pub fn as_read(&self, finding: &Finding) -> Option<(&'a Part, &'a [u32])> {
        let critique = finding.critique()?;
        let same =
            self.all.iter().filter(|(.., hashes)| critique.read_as.as_ref().is_some_and(|it| hashes.contains(it)));
        let (part, lines, _) = same.min_by_key(|(part, ..)| critique.judged_in.as_ref() != Some(&part.anchor))?;
        Some((part, lines))
    }

    /// That part, or else the one with its anchor.
    pub fn part_of(&self, finding: &Finding) -> Option<&'a Part> {
        let anchor = finding.critique()?.judged_in.as_ref()?;
        self.as_read(finding).map(|(part, _)| part).or_else(|| self.parts.iter().find(|part| part.anchor == *anchor))
    }
}

/// Without all that changes when steps are put in, taken out or moved. The gist also lacks what mends no issue:
/// the commit's title, bullets, emphasis, case and the stops that end sentences.
fn hash(plan: &Plan, lines: &[u32], is_gist: bool) -> Fingerprint {
    static_regex!(
        NUMBERING,
        r"(?i)^\W*depends on\b.*|^\s*-{3,}\s*$|\{#[^}]*\}|^\s*[0-9]+[.)]\s|\bsteps?[ -]?[0-9]+(?:(?:[.–-]|, | and | to )[0-9]+)*[a-z]?\b"
    );
    static_regex!(TITLE, r"(?i)^#|^\W*commit\b");
    static_regex!(LOOKS, r"^\s*(?:[-*+>]\s+)?(?:\[ \])?|<!--.*?-->|\*\*|`|[.:;]\s*$");
    let plain = |&line: &u32| {
        let written = unticked(plan.text.line(line));
        let is_number = |character: char| character.is_ascii_digit() || character == '.';
        let text = NUMBERING.replace_all(&written, "");
        let text = if TITLE.is_match(&written) { text.replace(is_number, "") } else { text.into_owned() };
        match is_gist {
            true if COMMIT.is_match(&written) => String::new(),
            true => LOOKS.replace_all(&text, "").to_lowercase(),
            false => text,
        }
    };
    let telling = lines.iter().filter(|line| plan.metadata.iter().all(|row| row.line != **line));
    Fingerprint::of(&[&squeeze(&telling.map(plain).collect::<Vec<_>>().join("\n"))])
}
