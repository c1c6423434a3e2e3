//! Finds the phrases in which a model denies a fault, so that their words are not read as naming one.

use regex::{Captures, Regex};

use super::location::without_locations;
use crate::text::static_regex;

/// Each phrase that denies a fault. Its first group is the word that is denied.
pub(super) fn denials(text: &str) -> impl Iterator<Item = Captures<'_>> {
    denial().captures_iter(text).filter(|phrase| !says_guard_is_missing(phrase))
}

/// The text without its denials, its locations, and harmless terms that sound like faults.
pub(super) fn without_denials(text: &str) -> String {
    static_regex!(HARMLESS, r"(?i)\b(?:dependency|constructor) injection");
    let replacement = |phrase: &Captures<'_>| if says_guard_is_missing(phrase) { &phrase[0] } else { " " }.to_owned();
    let text = without_locations(text);
    HARMLESS.replace_all(&denial().replace_all(&text, replacement), " ").into_owned()
}

/// Whether the phrase is like "no injection check", which names a fault and denies none.
fn says_guard_is_missing(phrase: &Captures<'_>) -> bool {
    phrase.get(2).is_some()
}

/// Matches phrases such as "not a security problem". The second group is a word for a guard.
fn denial() -> &'static Regex {
    static_regex!(
        DENIAL,
        r"(?ix) (?:\b(?:no|not|cannot|non|never|nor|nothing)|n['’]t)
    (?:[\ -](?:a|an|any|the|to|be|of|or|risk|sign|evidence|really|real|very|new|other|further|obvious|see|find|found
              |appear|seem
        |sql|command|security|correctness|performance|style|critical|severe|serious|high|severity|priority))*
    [\ -](problem|issue|concern|risk|bug|vulnerab|injection|xss|csrf|violat|break|flaw|fault|finding|exploit
        |block|critical|severe|serious|high|security)\w*
    (\ (?:protection|check|guard|filter|prevention|defen[cs]e|handling|header|validation|control|token|measure))?"
    );
    &DENIAL
}
