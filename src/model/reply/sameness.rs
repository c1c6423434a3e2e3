//! Whether two descriptions of one line are one claim in other words, or two claims.

use std::collections::BTreeSet;

use super::wording::{ALIKE, is_among, shared_words, words};
use crate::text::static_regex;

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

// What to do about a fault names no further one.
static_regex!(
    ADVICE,
    r"(?i)[.;] (?:log|use|add|consider|replace|return|raise|pass|wrap) (?:it|the|an?|\w+ing)\b[^.;]*"
);

#[derive(Clone, Copy, PartialEq)]
pub enum Sameness {
    Same,
    /// Nothing tells.
    Unknown,
    /// They are about different kinds of fault.
    Different,
}

/// `line` is the text that both are about, whose words they would share anyway. `is_named` says that the later one
/// gives the earlier one's ID, which alone decides nothing.
pub fn compare(earlier: &str, later: &str, line: &str, is_named: bool) -> Sameness {
    let (before, now) = (topics(earlier), topics(later));
    let wording = shared_words(earlier, later, line);
    if before.is_empty() || now.is_empty() {
        let needed = if is_named { ALIKE / 2 } else { ALIKE };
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

fn topics(text: &str) -> BTreeSet<usize> {
    (0..TOPICS.len()).filter(|&topic| words(text).any(|word| is_among(&word, TOPICS[topic]))).collect()
}
