//! The edits that mend a finding, and how several are made in one text.

use std::collections::BTreeSet;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::LineRange;

/// Words that many edits have in common, although they have nothing to do with each other.
const KEYWORDS: [&str; 14] =
    ["as", "const", "from", "import", "in", "is", "let", "mut", "not", "require", "return", "type", "use", "var"];

/// The edits that mend a finding.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Fix {
    pub source: FixSource,
    /// By file and line. A ledger keeps none of a pattern's, and a full one none at all.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub edits: Vec<LineEdit>,
    /// Whether the edits are right only together with the check's others in the same file.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_joint: bool,
    /// Whether the tool would also edit lines that have nothing to do with the change.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub leaves_old_lines: bool,
}

/// What has worked a fix out.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum FixSource {
    Pattern,
    Command,
    /// A command in a run that anyone may have tampered with, such as a fork's. It is only ever shown as a patch.
    UntrustedCommand,
    Model,
}

/// Whole lines of a file in the head, and what replaces them. Each text has its line endings.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct LineEdit {
    pub path: String,
    /// The first of the lines, counted from 1.
    pub line: u32,
    pub old: String,
    pub new: String,
    /// The lines up to the check's next edit, where one suggestion can hold both.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub following: String,
}

impl Fix {
    /// A fix that stands by itself.
    pub fn new(source: FixSource, edits: Vec<LineEdit>) -> Self {
        Self { source, edits, is_joint: false, leaves_old_lines: false }
    }

    /// Whether it cannot be made without `other`, which is of the same check.
    pub fn needs(&self, other: &Self) -> bool {
        let is_joint = self.is_joint && other.is_joint;
        let are_tied = |own: &LineEdit, its: &LineEdit| own.path == its.path && (is_joint || own == its);
        self.edits.iter().any(|own| other.edits.iter().any(|its| are_tied(own, its)))
    }
}

impl LineEdit {
    pub fn new(path: &str, line: u32, old: &str, new: &str) -> Self {
        Self { path: path.into(), line, old: old.into(), new: new.into(), following: String::new() }
    }

    /// The lines that it replaces.
    pub fn lines(&self) -> LineRange {
        let count = self.old.split_inclusive('\n').count() as u32;
        LineRange { start: self.line, end: self.line.saturating_add(count.saturating_sub(1)) }
    }

    /// The names that it takes out of its lines.
    pub fn removed_names(&self) -> BTreeSet<&str> {
        &names_in(&self.old) - &names_in(&self.new)
    }

    /// The names that it brings into its lines.
    pub fn added_names(&self) -> BTreeSet<&str> {
        &names_in(&self.new) - &names_in(&self.old)
    }

    /// Whether two of `edits` add or remove the same name, as an import and its last use do.
    pub fn share_a_name(edits: &[Self]) -> bool {
        let mut seen = BTreeSet::new();
        edits.iter().flat_map(|edit| &edit.removed_names() | &edit.added_names()).any(|name| !seen.insert(name))
    }

    /// Whether it gives its first line, or one that is otherwise the same, another indentation.
    pub fn reindents(&self) -> bool {
        let (old, new) = (indented_lines(&self.old), indented_lines(&self.new));
        let is_moved = |line: &(&str, &str)| !new.contains(line) && new.iter().any(|(_, code)| *code == line.1);
        old.first().zip(new.first()).is_some_and(|(old, new)| old.0 != new.0) || old.iter().any(is_moved)
    }

    /// Whether one of the two re-indents, while the other writes indentation that fits the file as it was.
    pub fn differ_on_indentation(&self, other: &Self) -> bool {
        let writes_indentation = |edit: &Self| {
            edit.reindents() || indented_lines(&edit.new).iter().skip(1).any(|(indentation, _)| !indentation.is_empty())
        };
        (self.line, &self.old, &self.new) != (other.line, &other.old, &other.new)
            && ((self.reindents() && writes_indentation(other)) || (other.reindents() && writes_indentation(self)))
    }

    /// Makes one file's `edits` in `text`, which starts at `first_line`. Also says of each whether it is made: one is
    /// left out if the text does not have its old lines, or an earlier one changes the same characters in another way.
    pub fn apply_all(edits: &[&Self], text: &str, first_line: u32) -> (String, Vec<bool>) {
        let starts: Vec<_> = std::iter::once(0).chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
        let mut changes: Vec<(Range<usize>, &str, usize)> = Vec::new();
        let mut are_made = Vec::new();
        for edit in edits {
            let start = edit.line.checked_sub(first_line).and_then(|index| starts.get(index as usize));
            let Some(&start) = start.filter(|start| edit.is_at_start_of(&text[**start..])) else {
                are_made.push(false);
                continue;
            };
            let (span, new) = edit.narrowed();
            let span = start + span.start..start + span.end;
            let is_repeat = changes.iter().any(|(other, its_new, _)| *other == span && *its_new == new);
            let clashes = |(other, _, its_start): &(Range<usize>, &str, usize)| {
                (other.start < span.end && span.start < other.end) || (*other == span && *its_start == start)
            };
            let is_new = !is_repeat && !changes.iter().any(clashes);
            if is_new {
                changes.push((span, new, start));
            }
            are_made.push(is_new || is_repeat);
        }
        changes.sort_by_key(|(span, _, start)| (span.start, span.end, *start));
        let mut edited = String::new();
        let mut copied_to = 0;
        for (span, new, _) in changes {
            edited.extend([&text[copied_to..span.start], new]);
            copied_to = span.end;
        }
        (edited + &text[copied_to..], are_made)
    }

    /// Whether `text` starts with its old lines, the last of them whole.
    fn is_at_start_of(&self, text: &str) -> bool {
        text.strip_prefix(&self.old)
            .is_some_and(|rest| rest.is_empty() || self.old.is_empty() || self.old.ends_with('\n'))
    }

    /// The bytes of `old` that differ from `new`, and what stands in their place there.
    fn narrowed(&self) -> (Range<usize>, &str) {
        let Self { old, new, .. } = self;
        let bytes = |(one, other): (char, char)| (one == other).then(|| one.len_utf8());
        let prefix: usize = old.chars().zip(new.chars()).map_while(bytes).sum();
        let suffix: usize = old[prefix..].chars().rev().zip(new[prefix..].chars().rev()).map_while(bytes).sum();
        (prefix..old.len() - suffix, &new[prefix..new.len() - suffix])
    }
}

/// Each line that is not blank, as its indentation and the rest.
fn indented_lines(code: &str) -> Vec<(&str, &str)> {
    let lines = code.lines().map(|line| line.split_at(line.len() - line.trim_start().len()));
    lines.filter(|(_, rest)| !rest.is_empty()).collect()
}

/// The words of some code that may name something. One letter is more often the prefix of a string.
fn names_in(code: &str) -> BTreeSet<&str> {
    let words = code.split(|character: char| !character.is_alphanumeric() && character != '_');
    words.filter(|word| word.len() > 1 && !word.starts_with(char::is_numeric) && !KEYWORDS.contains(word)).collect()
}
