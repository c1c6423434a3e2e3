//! Finds the step or section of a model's earlier issue again, also under another number.

use super::document::Plan;
use super::parts::{Part, without_metadata};
use super::unticked;
use crate::domain::{Finding, Fingerprint};
use crate::text::{collapse_whitespace, static_regex};

/// A plan's steps, and its sections outside the steps, by the hashes of their content.
pub(super) struct SectionIndex<'a> {
    pub parts: &'a [Part],
    sections: Vec<Section<'a>>,
}

/// A step, or the text under one heading outside the steps.
pub(super) struct Section<'a> {
    pub part: &'a Part,
    pub lines: &'a [u32],
    /// The hash of its lines `without_numbering`.
    text_hash: Fingerprint,
    /// The hash of their `gist`.
    gist_hash: Fingerprint,
}

impl<'a> SectionIndex<'a> {
    pub fn new(plan: &'a Plan, parts: &'a [Part]) -> Self {
        let mut sections = Vec::new();
        for part in parts {
            let section = |lines| Section {
                part,
                lines,
                text_hash: hash(plan, lines, without_numbering),
                gist_hash: hash(plan, lines, gist),
            };
            match part.step {
                Some(_) => sections.push(section(&part.lines)),
                None => sections.extend(part.sections(plan).map(|(lines, _)| section(lines))),
            }
        }
        Self { parts, sections }
    }

    /// The hash to record for an issue on this line. One about a commit's title needs the hash that has that title.
    pub fn hash_at(&self, plan: &Plan, line: u32) -> Option<Fingerprint> {
        let section = self.sections.iter().find(|section| section.lines.contains(&line))?;
        let hash = if is_commit_title(plan.text.line(line)) { &section.text_hash } else { &section.gist_hash };
        Some(hash.clone())
    }

    /// A finding's section, if that still says what it said when the model read it.
    pub fn unchanged_section(&self, finding: &Finding) -> Option<&Section<'a>> {
        let critique = finding.critique()?;
        let hash = critique.read_as.as_ref()?;
        let same = self.sections.iter().filter(|section| section.text_hash == *hash || section.gist_hash == *hash);
        same.min_by_key(|section| critique.judged_in.as_ref() != Some(&section.part.anchor))
    }

    /// The part of a model's finding: that of its unchanged section, or else the one with its anchor.
    pub fn part_of(&self, finding: &Finding) -> Option<&'a Part> {
        let anchor = finding.critique()?.judged_in.as_ref()?;
        match self.unchanged_section(finding) {
            Some(section) => Some(section.part),
            None => self.parts.iter().find(|part| part.anchor == *anchor),
        }
    }
}

/// A hash of the lines, each with its box unticked and then normalised.
fn hash(plan: &Plan, lines: &[u32], normalize: fn(&str) -> String) -> Fingerprint {
    let texts: Vec<_> = without_metadata(plan, lines).map(|line| normalize(&unticked(plan.text.line(line)))).collect();
    Fingerprint::of(&[&collapse_whitespace(&texts.join("\n"))])
}

/// A line without all that changes when steps are put in, taken out or moved.
fn without_numbering(line: &str) -> String {
    static_regex!(
        NUMBERING,
        r"(?i)^\W*depends on\b.*|^\s*-{3,}\s*$|\{#[^}]*\}|^\s*[0-9]+[.)]\s|\bsteps?[ -]?[0-9]+(?:(?:[.–-]|, | and | to )[0-9]+)*[a-z]?\b"
    );
    static_regex!(TITLE, r"(?i)^#|^\W*commit\b");
    let is_number = |character: char| character.is_ascii_digit() || character == '.';
    let text = NUMBERING.replace_all(line, "");
    if TITLE.is_match(line) { text.replace(is_number, "") } else { text.into_owned() }
}

/// A line without its numbering, and without what fixes no issue: the commit's title, bullets, emphasis, case and the
/// stops that end sentences.
fn gist(line: &str) -> String {
    static_regex!(STYLING, r"^\s*(?:[-*+>]\s+)?(?:\[ \])?|<!--.*?-->|\*\*|`|[.:;]\s*$");
    if is_commit_title(line) {
        return String::new();
    }
    STYLING.replace_all(&without_numbering(line), "").to_lowercase()
}

/// Whether this is a step's `Commit:` line.
fn is_commit_title(line: &str) -> bool {
    static_regex!(COMMIT, r"(?i)^\W*commit\W*:");
    COMMIT.is_match(line)
}
