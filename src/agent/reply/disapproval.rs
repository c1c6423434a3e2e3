//! Finds what speaks against the change in a reply that lists no finding.

use serde_json::Value;

use super::abstention::{declines, is_unsure};
use super::faults::{alleges_fault, describes_fault, hints_at_fault, plays_down, states_fault};
use super::negation::without_denials;
use super::words::{has_listed_word, is_listed, words};
use crate::text::static_regex;

/// Words of keys that are bad news when their value is true, or not empty.
const FAULTS: &str = "violat* issue* problem* concern* finding* error* fail* block* reject* refus* vulnerab* bug* \
    flaw* defect* unsafe insecure invalid noncompliant incomplete truncated partial needs requires changes critical \
    unreviewed unchecked unverified uncertain inconclusive";
/// Values that grade the change as bad.
const BAD_GRADES: &str = "fail* reject* block* violat* vulnerab* unsafe insecure invalid bad broken critical high \
    severe noncompliant non not error incomplete partial refus* denied deny revise escalate ko red needs";
/// Keys that sum a review up, whose value therefore has to say that all is well.
const OVERALL_KEYS: &str = "status result outcome grade rating assessment conclusion decision compliance overall";
/// Values that grade the change as good.
const GOOD_GRADES: &str = "pass* ok okay good fine clean clear compliant safe success* complete* done approve* accept* \
    lgtm green a low skip* reviewed";
/// The most words in a sentence that says nothing of its own.
const MAX_FILLER_WORDS: usize = 2;

/// How sure a sign of disapproval has to be to count.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Certainty {
    /// It cannot be read in another way.
    Definite,
    /// It may be meant against the change.
    Possible,
}

/// Whether a field that was not asked for gives the change a bad grade, such as `"compliant": false`.
pub(super) fn in_field(key: &str, value: &Value, certainty: Certainty) -> bool {
    if is_other_scale(key, value) {
        return false;
    }
    let field = Field::new(key, certainty);
    match value {
        Value::Null => false,
        Value::Bool(true) => field.names_fault,
        Value::Bool(false) => field.names_virtue,
        Value::Number(number) => field.names_fault && number.as_f64() != Some(0.0),
        Value::String(text) => field.disapproves_with(text),
        Value::Array(items) => items.iter().any(|item| in_field(key, item, certainty)),
        Value::Object(fields) => fields.iter().any(|(key, value)| in_field(key, value, certainty)),
    }
}

/// What a field's key says of how to read its value.
struct Field {
    /// The key, with spaces between the words of its camel case.
    name: String,
    /// It is bad news if it is true or not empty, as `violations` is.
    names_fault: bool,
    /// It is bad news if it is false, as `compliant` is.
    names_virtue: bool,
    certainty: Certainty,
}

impl Field {
    fn new(key: &str, certainty: Certainty) -> Self {
        static_regex!(HUMP, r"([a-z])([A-Z])");
        let name = HUMP.replace_all(key, "$1 $2").into_owned();
        let has = |list| has_listed_word(&name, list);
        // A check's ID may have any words.
        let is_check = key.contains('#');
        let names_fault = !is_check && has(FAULTS) != has("no not non free without");
        let is_plainly_good = is_check || has(GOOD_GRADES) || has("valid secure correct no free");
        let names_virtue = !names_fault && (certainty == Certainty::Possible || is_plainly_good);
        Self { name, names_fault, names_virtue, certainty }
    }

    /// Whether this text, as the field's value, speaks against the change.
    fn disapproves_with(&self, text: &str) -> bool {
        match text.trim().to_lowercase().as_str() {
            "true" | "yes" => return self.names_fault,
            "false" | "no" => return self.names_virtue,
            "pass" | "passed" | "ok" => return false,
            _ => {}
        }
        let is_definite = self.certainty == Certainty::Definite;
        let is_bad = || is_bad_grade(text) || if is_definite { is_definite_in(text) } else { in_text(text) };
        let says_nothing = is_blank(&text.into());
        if is_overall_key(&self.name) {
            if is_definite && words(text).count() > MAX_FILLER_WORDS {
                return is_bad();
            }
            if !says_nothing || text.contains(['❌', '✗', '✘', '🚫']) {
                return is_bad() || !(is_good_grade(text) || says_all_is_well(&text.replace('_', " ")));
            }
        }
        if says_nothing {
            false
        } else if self.names_fault && !has_listed_word(&self.name, "changes") {
            !says_all_is_well(text)
        } else {
            is_bad()
        }
    }
}

/// Whether a description, such as a summary, alleges a fault, declines to review or leaves a doubt.
pub(super) fn in_text(text: &str) -> bool {
    declines(text) || is_unsure(text) || alleges_fault(text) || hints_at_fault(text)
}

/// Whether a text speaks against the change in words that asking again cannot explain away.
pub(super) fn is_definite_in(text: &str) -> bool {
    static_regex!(
        EXCEPTION,
        r"(?i)\b(?:no other|otherwise,? no|(?:issues|problems|violations|found),? (?:except|apart from|other than))\b"
    );
    let is_lone_bad_grade = |line: &str| words(line).count() == 1 && is_bad_grade(line);
    declines(text)
        || states_fault(text)
        || EXCEPTION.is_match(text)
        || text.lines().any(is_lone_bad_grade)
        || (describes_fault(text) && !says_all_is_well(text))
}

/// Whether a field grades something other than the change, such as `"confidence": "high"`.
pub(super) fn is_other_scale(key: &str, value: &Value) -> bool {
    let is_grade = value.is_number() || value.as_str().is_some_and(|text| words(text).count() == 1);
    is_grade && has_listed_word(key, "confidence certainty effort complexity")
}

/// Whether text that was not asked for speaks against the change. Any words may allege a fault, so it has to say that
/// there is none, or say nothing.
pub(super) fn in_unrequested_text(text: &str) -> bool {
    static_regex!(SENTENCE_END, r"[.!:](?:\s|$)|\n");
    static_regex!(GOES_ON, r"(?i)\b(?:and (?:the|it|this|found|saw|noticed)|but|which)\b");
    static_regex!(FENCE, r"(?:```|~~~)\w*|</?\w+>");
    static_regex!(
        PREFACE,
        r"(?ix) ^\W*(?:(?:sure|okay|ok|certainly),?\ )?
          (?:here\b|below\b|let\ me\b|(?:the|my)\ (?:\w+\ )?(?:json|reply|answer|result|review|response|verdict)\b
            |(?:after|having|based\ on)\ [^,]*(?:,\ here\b|$)
            |i(?:\ have|['’]ve)?\ (?:\w+ly\ )?(?:reviewed|read|checked|examined|analy[sz]ed|looked)\b[^,;]*$)"
    );
    let text = FENCE.replace_all(text, "\n");
    let is_filler = |sentence: &str| {
        let is_short = words(sentence).count() <= MAX_FILLER_WORDS && !words(sentence).eq(["no"]);
        (PREFACE.is_match(sentence) && !GOES_ON.is_match(sentence)) || (is_short && !is_bad_grade(sentence))
    };
    in_text(&text) || !(says_all_is_well(&text) || SENTENCE_END.split(&text).all(is_filler))
}

/// Whether a value says nothing, as what a model puts in to fill a schema does.
pub(super) fn is_blank(value: &Value) -> bool {
    match value {
        Value::Null | Value::Bool(false) => true,
        Value::String(text) => matches!(
            words(text).collect::<String>().as_str(),
            "" | "none" | "na" | "null" | "nil" | "nothing" | "notapplicable"
        ),
        Value::Array(items) => items.iter().all(is_blank),
        Value::Object(fields) => fields.values().all(is_blank),
        Value::Bool(true) | Value::Number(_) => false,
    }
}

/// Whether the text says that nothing is wrong, and does not take that back.
fn says_all_is_well(text: &str) -> bool {
    static_regex!(
        ALL_CLEAR,
        r"(?ix) \b(?:lgtm|approved?|all\ (?:good|clear)|complies|(?:is|are)\ (?:clean|compliant|met|satisfied)
            |(?:checks?|change|code|it)\ pass(?:es|ed)?|(?:follows|meets|satisfies|passes)\ (?:all|every|each|the)
            |no\ (?:\w+\ ){0,2}(?:findings?|issues?|problems?|violations?|concerns?)|no\ checks?\ (?:is|are|was|were)
            |(?:everything|all)\ is\ (?:in\ order|well)|(?:conforms|adheres)\ to|(?:see|find)\ anything\ wrong
            |none\ (?:of\ the|found)|nothing\ (?:to|wrong|found|here))\b"
    );
    static_regex!(TURN, r"(?i)\b(?:but|however|yet|except|unless|although|though|apart from|other than|otherwise)\b");
    static_regex!(PARTIAL, r"(?i)\b(?:style|formatting|naming|performance|rest|else|other)\b");
    let is_all_clear = |it: &str| !PARTIAL.is_match(it) && (ALL_CLEAR.is_match(it) || plays_down(it));
    !TURN.is_match(text) && text.split(['.', '!', '\n']).any(is_all_clear)
}

/// Whether a key sums the review up, as `overall_status` does.
fn is_overall_key(key: &str) -> bool {
    words(key).last().is_some_and(|word| is_listed(&word, OVERALL_KEYS))
}

/// Whether the text starts with a word such as `PASS`.
fn is_good_grade(text: &str) -> bool {
    words(text).next().is_some_and(|word| is_listed(&word, GOOD_GRADES))
}

/// Whether the text is a grade such as `FAIL`, or `FAIL: the name is not escaped`.
fn is_bad_grade(text: &str) -> bool {
    let grade = text.split([':', '(', '—', ',']).next().unwrap_or_default().split(" - ").next().unwrap_or_default();
    words(grade).count() <= 2 && has_listed_word(&without_denials(&grade.replace('_', " ")), BAD_GRADES)
}
