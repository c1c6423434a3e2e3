//! The category and severity that a model's words give a finding.
//! A word lowers a severity only where it plainly labels the finding.

use super::negation::{denials, without_denials};
use super::words::{has_listed_word, is_listed, words};
use crate::domain::{Category, Severity};
use crate::text::static_regex;

/// The words for each category, the most severe first, as lists for `is_listed`.
const CATEGORIES: [(Category, &str); 4] = [
    (
        Category::Security,
        "security vulnerab* injection xss csrf ssrf rce traversal exploit* attacker* auth authori* authentic* \
         unauth* bypass* password* secret* credential* unescaped unsaniti*",
    ),
    (Category::Correctness, "correctness bug* logic* incorrect crash* race reliability concurrency robustness"),
    (Category::Performance, "performance perf slow quadratic efficiency"),
    (Category::Style, "style naming formatting readability maintainability documentation docs typo"),
];
/// The words for each severity, in the same form.
const SEVERITIES: [(Severity, &str); 3] = [
    (Severity::High, "high* critical severe serious block* major fatal urgent error p0 p1"),
    (Severity::Medium, "medium med moderate warning p2"),
    (Severity::Low, "low minor nit nitpick info informational trivial suggestion p3"),
];

/// The most severe category that the text names and does not deny.
pub fn category_in(text: &str) -> Option<Category> {
    most_severe(&without_denials(text), &CATEGORIES)
}

/// The severity in a field that holds nothing else, where every word counts.
pub fn severity_of_field(field: &str) -> Option<Severity> {
    if words(field).any(|word| word == "not" || word == "non") {
        return denies_severity(field).then_some(Severity::Medium);
    }
    most_severe(&without_denials(field), &SEVERITIES)
}

/// The highest severity that prose gives as a label. "Low effort" and "high-level" are none.
pub(super) fn severity_in_prose(text: &str) -> Option<Severity> {
    static_regex!(
        OTHER_SCALE,
        r"(?i)\b(?:effort|confidence|likelihood|complexity|quality|coverage|cost|fix|change)(?: to fix)?(?: is|\W)+(?:high|medium|low|minor|trivial)\b|\bcritical (?:section|path|region|code|logic|function|module|file|part)"
    );
    static_regex!(
        LABEL,
        r"(?x) \b(?:HIGH|MEDIUM|LOW|P[0-3])\b(?:[^-]|$)
        | (?i) \b(?:critical|severe|serious|blocker|nit|nitpick)\b
        | \b(?:high|major|medium|moderate|low|minor)
          (?:\s*(?:$|[.,:;)\]*|/—–])|\ -\ |\ (?:to|or)\ (?:high|medium|low)
            |[\ -](?:severity|priority|issue|problem|bug|flaw|concern|security|correctness|style|vulnerab))"
    );
    let text = without_denials(text);
    let plain = OTHER_SCALE.replace_all(&text, " ");
    let labels: Vec<_> = LABEL.find_iter(&plain).map(|label| label.as_str()).collect();
    most_severe(&labels.join(" "), &SEVERITIES)
}

/// The first row of `table` that has a word of the text.
fn most_severe<K: Copy>(text: &str, table: &[(K, &str)]) -> Option<K> {
    table.iter().find(|(_, list)| has_listed_word(text, list)).map(|(meant, _)| *meant)
}

/// Whether the text denies that something is severe, as in "not critical".
pub(super) fn denies_severity(text: &str) -> bool {
    denials(text).any(|denial| is_listed(&denial[1].to_lowercase(), "block critical severe serious high"))
}

/// Whether the text denies a fault. To deny a small one, such as "no style issues", is not to deny a severe one.
pub(super) fn denies_fault(text: &str) -> bool {
    denials(text).any(|denial| most_severe(&denial[0], &CATEGORIES) <= Some(Category::Correctness))
}
