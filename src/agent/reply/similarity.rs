//! Whether two descriptions of one line are the same claim in other words, or two claims.

use std::collections::{BTreeSet, HashSet};

use super::words::{has_listed_word, is_listed, words};
use crate::text::static_regex;

/// The value of `shared_words` from which two texts count as saying the same.
pub const MIN_SIMILARITY: usize = 50;

/// The words of each kind of fault. They name how it comes about, since many kinds lead to the same harm.
const TOPICS: [&str; 19] = [
    "sql sqli statement* parameteri* parametri* placeholder*",
    "shell subprocess popen",
    "xss html markup innerhtml",
    "traversal symlink*",
    "ssrf redirect*",
    "csrf cors",
    "log logs logged logging printed",
    "hardcod* plaintext cleartext",
    "authori* authenticat* unauthori* unauthenticat* permission* ownership idor",
    "md5 sha1 cipher* encrypt* tls certificate* random* timing",
    "deserial* pickle* eval",
    "race races concurren* deadlock* atomic*",
    "null nil undefined unwrap*",
    "overflow* underflow* bounds",
    "unbounded exhaust* denial dos redos",
    "rollback revert* irreversibl*",
    "caller* signature*",
    "swallow* discard* suppress*",
    "backup*",
];

/// What the wording of two descriptions shows.
#[derive(Clone, Copy, PartialEq)]
pub enum Sameness {
    Same,
    /// The words do not show either.
    Unknown,
    /// They are about different kinds of fault.
    Different,
}

/// Compares two descriptions of `line`, whose own words they would share anyway.
pub fn compare(earlier: &str, later: &str, line: &str) -> Sameness {
    compare_with_threshold(earlier, later, line, MIN_SIMILARITY)
}

/// Compares them where the later one gives the earlier one's ID. That halves the words that they have to share, but
/// alone decides nothing.
pub fn compare_under_same_id(earlier: &str, later: &str, line: &str) -> Sameness {
    compare_with_threshold(earlier, later, line, MIN_SIMILARITY / 2)
}

/// Compares them by their kinds of fault or, where one names none, by whether they share `needed` percent of words.
fn compare_with_threshold(earlier: &str, later: &str, line: &str, needed: usize) -> Sameness {
    // What to do about a fault names no further one.
    static_regex!(
        ADVICE,
        r"(?i)[.;] (?:log|use|add|consider|replace|return|raise|pass|wrap) (?:it|the|an?|\w+ing)\b[^.;]*"
    );
    let before = topics(earlier);
    let now = topics(later);
    let wording = shared_words(earlier, later, line);
    if before.is_empty() || now.is_empty() {
        return if wording >= needed { Sameness::Same } else { Sameness::Unknown };
    }
    if now.is_disjoint(&before) {
        Sameness::Different
    } else if topics(&ADVICE.replace_all(later, "")).is_subset(&before) {
        Sameness::Same
    } else {
        Sameness::Unknown
    }
}

/// The percentage of the shorter text's significant words that the other has too. Words of `context` do not count.
pub fn shared_words(one: &str, other: &str, context: &str) -> usize {
    if words(one).eq(words(other)) {
        return 100;
    }
    let context = stems(context);
    let one = &stems(one) - &context;
    let other = &stems(other) - &context;
    one.intersection(&other).count() * 100 / one.len().min(other.len()).max(1)
}

/// Whether a remark may be about the finding that has this message.
pub(super) fn is_about(remark: &str, message: &str) -> bool {
    shared_words(remark, message, "") >= MIN_SIMILARITY / 2
}

/// The start of each significant word, which stands in for its stem.
fn stems(text: &str) -> HashSet<String> {
    const COMMON: &str = "the and that this with for from not can when which into are has its will does there than";
    let significant = words(text).filter(|word| word.len() > 2 && !is_listed(word, COMMON));
    significant.map(|word| word.chars().take(6).collect()).collect()
}

/// The indices in `TOPICS` of the kinds of fault that the text speaks of.
fn topics(text: &str) -> BTreeSet<usize> {
    (0..TOPICS.len()).filter(|&topic| has_listed_word(text, TOPICS[topic])).collect()
}
