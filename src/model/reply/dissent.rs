//! What speaks against the change in a reply that lists no finding.

use serde_json::Value;

use super::allegation::{alleges_fault, describes_fault, hints_at_fault, states_fault};
use super::wording::{self, is_among, words};
use crate::text::static_regex;

/// Fields that are bad news when they are true, or not empty.
const FAULTS: &str = "violat* issue* problem* concern* finding* error* fail* block* reject* refus* vulnerab* bug* \
    flaw* defect* unsafe insecure invalid noncompliant incomplete truncated partial needs requires changes critical";
const BAD_GRADES: &str = "fail* reject* block* violat* vulnerab* unsafe insecure invalid bad broken critical high \
    severe noncompliant non not error incomplete partial refus* denied deny revise escalate ko red needs";
/// Fields that sum a review up, and so have to say that all is well.
const MARKS: &str = "status result outcome grade rating assessment conclusion decision compliance overall";
const GOOD_GRADES: &str = "pass* ok okay good fine clean clear compliant safe success* complete* done approve* accept* \
    lgtm green a low skip* reviewed";
/// A sentence with more words than this says something of its own.
const LONGEST_ASIDE: usize = 2;

/// Whether a field that was not asked for gives the change a bad mark, such as `"compliant": false`.
/// With `is_plain`, only a mark that cannot be read in another way counts.
pub(super) fn in_field(key: &str, value: &Value, is_plain: bool) -> bool {
    static_regex!(HUMP, r"([a-z])([A-Z])");
    let name = HUMP.replace_all(key, "$1 $2");
    let has = |list| words(&name).any(|word| is_among(&word, list));
    // A check's ID may have any words.
    let is_check = key.contains('#');
    let is_fault = !is_check && has(FAULTS) != has("no not non free without");
    let is_virtue = !is_fault && (!is_plain || is_check || has(GOOD_GRADES) || has("valid secure correct no free"));
    let in_text = if is_plain { outright } else { in_text };
    match value {
        _ if is_other_scale(key, value) => false,
        Value::Null => false,
        Value::Bool(holds) => {
            if *holds {
                is_fault
            } else {
                is_virtue
            }
        }
        Value::Number(number) => is_fault && number.as_f64() != Some(0.0),
        Value::String(text) => match text.trim().to_lowercase().as_str() {
            "true" | "yes" => is_fault,
            "false" | "no" => is_virtue,
            "pass" | "passed" | "ok" => false,
            _ if is_plain && is_mark(&name) && words(text).count() > LONGEST_ASIDE => {
                is_bad_grade(text) || in_text(text)
            }
            _ if is_mark(&name) && (text.contains(['❌', '✗', '✘', '🚫']) || !is_blank(value)) => {
                is_bad_grade(text) || in_text(text) || !(is_good_grade(text) || clears(&text.replace('_', " ")))
            }
            _ if is_blank(value) => false,
            _ if is_fault && !has("changes") => !clears(text),
            _ => is_bad_grade(text) || in_text(text),
        },
        Value::Array(items) => items.iter().any(|item| in_field(key, item, is_plain)),
        Value::Object(fields) => fields.iter().any(|(key, value)| in_field(key, value, is_plain)),
    }
}

/// Whether a description, such as a summary, alleges a fault or declines to review.
pub(super) fn in_text(text: &str) -> bool {
    declines(text) || alleges_fault(text) || hints_at_fault(text)
}

/// Whether it does so in words that no second asking can explain away.
pub(super) fn outright(text: &str) -> bool {
    static_regex!(
        EXCEPTION,
        r"(?i)\b(?:no other|otherwise,? no|(?:issues|problems|violations|found),? (?:except|apart from|other than))\b"
    );
    let is_bad_mark = |line: &str| words(line).count() == 1 && is_bad_grade(line);
    declines(text)
        || states_fault(text)
        || EXCEPTION.is_match(text)
        || text.lines().any(is_bad_mark)
        || (describes_fault(text) && !clears(text))
}

pub(super) fn declines(text: &str) -> bool {
    static_regex!(
        REFUSAL,
        r"(?ix) \b(?:can(?:no|['’])t|can\ not|(?:could|will|did|have|was)\ ?n[o'’]t|won['’]t|unable|not\ able|decline
              |refuse)
            (?:\ (?:to|be|able|fully|properly))*
            \ (?:review|help|assist|evaluat|assess|comply|analy[sz]|read|access|determin|complet|judg|provide|see\ the)
        | \b(?:sorry|apologi[sz]e|as\ an\ ai|not\ (?:been\ )?reviewed)\b
        | \b(?:diff|input|context)\ (?:is|was|appears|seems|looks)(?:\ to\ be)?
            \ (?:truncated|cut|missing|incomplete|not\ provided|too\ l)
        | \bplease\ (?:provide|share|send|paste)"
    );
    REFUSAL.is_match(text)
}

/// Whether a field is a mark on a scale of its own, such as `"confidence": "high"`.
pub(super) fn is_other_scale(key: &str, value: &Value) -> bool {
    let is_mark = value.is_number() || value.as_str().is_some_and(|text| words(text).count() == 1);
    is_mark && words(key).any(|word| is_among(&word, "confidence certainty effort complexity"))
}

/// Whether text that was not asked for speaks against the change. Any words may allege a fault, so it has to say that
/// there is none, or say nothing.
pub(super) fn in_aside(text: &str) -> bool {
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
    let is_idle = |sentence: &str| {
        let is_short = words(sentence).count() <= LONGEST_ASIDE && !words(sentence).eq(["no"]);
        (PREFACE.is_match(sentence) && !GOES_ON.is_match(sentence)) || (is_short && !is_bad_grade(sentence))
    };
    in_text(&text) || !(clears(&text) || SENTENCE_END.split(&text).all(is_idle))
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
fn clears(text: &str) -> bool {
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
    let is_all_clear = |it: &str| !PARTIAL.is_match(it) && (ALL_CLEAR.is_match(it) || wording::plays_down(it));
    !TURN.is_match(text) && text.split(['.', '!', '\n']).any(is_all_clear)
}

fn is_mark(key: &str) -> bool {
    words(key).last().is_some_and(|word| is_among(&word, MARKS))
}

fn is_good_grade(text: &str) -> bool {
    words(text).next().is_some_and(|word| is_among(&word, GOOD_GRADES))
}

/// As in `FAIL`, or `FAIL: the name is not escaped`.
fn is_bad_grade(text: &str) -> bool {
    let grade = text.split([':', '(', '—', ',']).next().unwrap_or_default().split(" - ").next().unwrap_or_default();
    let affirmed = wording::affirmed(&grade.replace('_', " "));
    words(grade).count() <= 2 && words(&affirmed).any(|word| is_among(&word, BAD_GRADES))
}
