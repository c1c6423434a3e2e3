//! The subheadings that tell Tiercel what to do with the fences under them: `### Run`, `### Pattern` and so on.

use super::slug::slug;
use super::word_list::is_among;

/// A heading that tells Tiercel what to do with the fences under it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Directive {
    Run,
    Pattern,
    Require,
    Except,
    Fix,
    Format,
}

impl Directive {
    /// The directive that a heading or a label names, whatever its case, number and ornaments.
    pub fn named(title: &str) -> Option<Self> {
        const NAMES: [(Directive, &str); 6] = [
            (Directive::Run, "run run-command run-commands run-this"),
            (Directive::Pattern, "pattern patterns regex forbidden-pattern forbidden-patterns"),
            (Directive::Require, "require requires required required-pattern required-patterns must-match"),
            (Directive::Except, "except exception exceptions"),
            (Directive::Fix, "fix autofix auto-fix"),
            (Directive::Format, "format formats output-format"),
        ];
        let is_name = |word: &&str| word.chars().count() > 1 && !word.starts_with(char::is_numeric) && *word != "step";
        let name = |part: &str| slug(part).split('-').filter(is_name).collect::<Vec<_>>().join("-");
        let title = title.replace(" - ", ":").replace(" for ", ":");
        let mut parts = title.split([':', '(', '—', '–']).map(name).filter(|part| !part.is_empty());
        let first = parts.next()?;
        let (directive, _) = NAMES.into_iter().find(|(_, names)| is_among(names, &first))?;
        parts.all(|remark| !changes_meaning(&remark)).then_some(directive)
    }

    /// Its name in lower case, as `tiercel list` shows it.
    pub fn word(self) -> &'static str {
        match self {
            Self::Run => "run",
            Self::Pattern => "pattern",
            Self::Require => "require",
            Self::Except => "except",
            Self::Fix => "fix",
            Self::Format => "format",
        }
    }

    /// Whether the fences under it hold patterns.
    pub fn takes_patterns(self) -> bool {
        matches!(self, Self::Pattern | Self::Require | Self::Except)
    }

    /// The directive that a paragraph's last line names as a label: `**Run**`, `Pattern:`, `###Run`.
    pub fn labelled(written: &str) -> Option<Self> {
        let last = written.trim_end().lines().next_back()?.trim();
        let is_label = last.ends_with([':', '*', '_']) || last.trim_start_matches(['-', '*', ' ']).starts_with('#');
        let is_word = written.trim().chars().all(char::is_alphabetic);
        let says_more = last.contains(['`', ',']) || last.split_whitespace().count() > 5;
        if (is_label || is_word) && !says_more { Self::named(last) } else { None }
    }
}

/// Whether a slug has a word that may turn a directive into its opposite, or into advice.
pub(super) fn changes_meaning(slug: &str) -> bool {
    const WORDS: &str = "allow allowed except exception exceptions ignore ignored require required good correct ok \
        fix fixing optional optionally manual manually locally example examples output";
    slug.split('-').any(|word| is_among(WORDS, word))
}
