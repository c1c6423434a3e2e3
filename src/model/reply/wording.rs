//! What a model's words say of a fault. A word lowers a severity only where it plainly labels the finding.

use std::collections::HashSet;

use super::allegation::alleges_fault;
use crate::domain::{Category, Severity};
use crate::text::static_regex;

/// The percentage of the shorter text's telling words from which two texts say the same.
pub const ALIKE: usize = 50;

/// The gravest first. A word that ends in `*` stands for all that start so.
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
const SEVERITIES: [(Severity, &str); 3] = [
    (Severity::High, "high* critical severe serious block* major fatal urgent error p0 p1"),
    (Severity::Medium, "medium med moderate warning p2"),
    (Severity::Low, "low minor nit nitpick info informational trivial suggestion p3"),
];

// `src/a.rs:12`, or `Makefile:12`; a time of day has no letter.
static_regex!(PLACE, r"([\w./\\@+-]*(?:\.[A-Za-z]\w*|/[\w-]+|file))`?(?::|#L|,? \(?(?:at |on )?[Ll]ines? )([0-9]+)");
static_regex!(PLACE_BACKWARDS, r"\b[Ll]ines? ([0-9]+)(?:-[0-9]+)? (?:of|in) `?([\w./\\@+-]*\.[A-Za-z]\w*)");
// "Not a security problem". With the second group, as in "no injection check", it says that a guard is missing.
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

pub fn place_in(text: &str) -> Option<(String, u32)> {
    let forwards = PLACE.captures(text).map(|place| (place[1].to_owned(), place[2].parse().unwrap_or(0)));
    let backwards = || PLACE_BACKWARDS.captures(text).map(|place| (place[2].to_owned(), place[1].parse().unwrap_or(0)));
    forwards.or_else(backwards).map(|(path, line)| (path.trim_start_matches("./").to_owned(), line))
}

/// The gravest category that the text names and does not deny.
pub fn category_in(text: &str) -> Option<Category> {
    gravest(&affirmed(text), &CATEGORIES)
}

/// For a field that holds nothing but a severity, where every word counts.
pub fn severity_of_field(field: &str) -> Option<Severity> {
    let named = gravest(&affirmed(field), &SEVERITIES);
    let is_negated = words(field).any(|word| word == "not" || word == "non");
    if is_negated { denies_gravity(field).then_some(Severity::Medium) } else { named }
}

/// The gravest severity that prose gives as a label. "Low effort" and "high-level" are none.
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
    let affirmed = affirmed(text);
    let plain = OTHER_SCALE.replace_all(&affirmed, " ");
    let labels: Vec<_> = LABEL.find_iter(&plain).map(|label| label.as_str()).collect();
    gravest(&labels.join(" "), &SEVERITIES)
}

/// Whether the text says that what it speaks of is no fault, or no grave one, and does not take that back.
pub fn plays_down(text: &str) -> bool {
    static_regex!(SOUND, r"(?i)\b(?:is|are|looks?|seems?) (?:fine|ok|okay|safe|correct|good|sound|harmless)\b");
    static_regex!(TURN, r"(?i)\b(?:but|however|yet|except|unless|only)\b");
    // To deny a small fault is not to deny a grave one.
    let is_grave = |denial: regex::Captures<'_>| gravest(&denial[0], &CATEGORIES) <= Some(Category::Correctness);
    let is_cleared = SOUND.is_match(text) || denials(text).any(is_grave);
    !TURN.is_match(text) && (denies_gravity(text) || (is_cleared && !alleges_fault(text)))
}

/// The percentage of the shorter text's telling words that the other has too. Those of `context` tell nothing.
pub fn shared_words(one: &str, other: &str, context: &str) -> usize {
    const COMMON: &str = "the and that this with for from not can when which into are has its will does there than";
    let stems = |text: &str| -> HashSet<String> {
        let telling = words(text).filter(|word| word.len() > 2 && !is_among(word, COMMON));
        // The start of a word stands in for its stem.
        telling.map(|word| word.chars().take(6).collect()).collect()
    };
    if words(one).eq(words(other)) {
        return 100;
    }
    let context = stems(context);
    let (one, other) = (&stems(one) - &context, &stems(other) - &context);
    one.intersection(&other).count() * 100 / one.len().min(other.len()).max(1)
}

/// Whether a remark may be about the finding that has this message.
pub(super) fn is_about(remark: &str, message: &str) -> bool {
    shared_words(remark, message, "") >= ALIKE / 2
}

/// In lower case.
pub(super) fn words(text: &str) -> impl Iterator<Item = String> {
    text.split(|character: char| !character.is_alphanumeric()).filter(|word| !word.is_empty()).map(str::to_lowercase)
}

/// `list` has spaces between its words, and a `*` after one that is only the start of a word.
pub(super) fn is_among(word: &str, list: &str) -> bool {
    list.split(' ').any(|listed| listed.strip_suffix('*').map_or(word == listed, |start| word.starts_with(start)))
}

fn gravest<K: Copy>(text: &str, table: &[(K, &str)]) -> Option<K> {
    table.iter().find(|(_, list)| words(text).any(|word| is_among(&word, list))).map(|(meant, _)| *meant)
}

fn denials(text: &str) -> impl Iterator<Item = regex::Captures<'_>> {
    DENIAL.captures_iter(text).filter(|denial| denial.get(2).is_none())
}

fn denies_gravity(text: &str) -> bool {
    denials(text).any(|denial| is_among(&denial[1].to_lowercase(), "block critical severe serious high"))
}

/// The text without its places and what it denies.
pub(super) fn affirmed(text: &str) -> String {
    static_regex!(HARMLESS, r"(?i)\b(?:dependency|constructor) injection");
    let without_denial = |denial: &regex::Captures<'_>| denial.get(2).map_or(" ", |_| &denial[0]).to_owned();
    let text = PLACE.replace_all(text, " ");
    HARMLESS.replace_all(&DENIAL.replace_all(&text, without_denial), " ").into_owned()
}
