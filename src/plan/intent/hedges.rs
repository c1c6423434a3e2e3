//! Words that make an order conditional, or no order at all.

use crate::text::static_regex;

/// Whether a shape has such a word anywhere. In a tugplan, that hedges the clause.
pub(super) fn has_hedge(shape: &str) -> bool {
    static_regex!(HEDGE, r"\b(?:if|unless|optionally|as needed|or (?:create|add)|(?:create|add) or|may|e\.g)\b");
    HEDGE.is_match(shape)
}

/// Whether a loose clause's order is conditional: the word stands before its first file or name, or right after one.
/// Further on it is about the program, as in "create F that returns nothing if the key is missing".
pub(super) fn hedges_clause(shape: &str) -> bool {
    static_regex!(
        AFTER_OBJECT,
        r"^[^FS]*[FS](?:(?:,? and |, )[FS])*(?: class)?(?: (?:in|from|to) [FS])?,? (?:if|unless|or (?:create|add|F))\b"
    );
    has_hedge(&shape[..shape.find(['F', 'S']).unwrap_or(shape.len())]) || AFTER_OBJECT.is_match(shape)
}

/// Whether a whole loose item orders nothing for certain: it forbids, muses, or leaves the work for another day.
pub(super) fn hedges_item(text: &str) -> bool {
    static_regex!(
        HEDGED,
        r"(?ix) ^\W* (?: do\ not | don't | never | no | avoid | leave | consider | possibly | maybe | optional | when | should | expect
                | (?:test|ensure|verify|confirm|check|assert)\ (?:that|if|whether) ) \b
            | \( (?: if\ | unless\ | or\ | optional(?:ly\b|\)) | (?:in\ a\ )? (?:follow-up|later|separate\ PR|future) \b )
            | \b (?:if|as|where)\ (?:needed|necessary|required|applicable|appropriate) \b
            | \bif\ (?:it|they)\ (?:still\ )?exists? \b
            | ^[^`]{0,12} `[^`]+` \W* (?:is\ |stays\ |needs\ )? (?:unchanged|no\ changes?) \b"
    );
    HEDGED.is_match(text)
}

/// Whether an item opens with a look at something. It may still go on to give an order.
pub(super) fn opens_with_a_look(text: &str) -> bool {
    static_regex!(LOOKS, r"(?i)^\W*(?:keep|verify|confirm|check|assert|run|re-?run|see|read|inspect|review|look)\b");
    LOOKS.is_match(text)
}
