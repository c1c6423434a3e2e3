//! Finds where a model says that it has not reviewed something, or cannot tell.

use crate::text::static_regex;

/// Whether the model says that it cannot or will not review the change. What the code does "when it cannot read a
/// file" is no such thing.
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
    static_regex!(CONDITION, r"(?i)\b(?:when|whenever|if|where|unless)\b([^.,;:!?\n]*)$");
    static_regex!(OWN_WORK, r"(?i)\b(?:i|we|you|diff|patch|review\w*)\b");
    let is_about_the_code = |found: regex::Match<'_>| {
        let clause = CONDITION.captures(&text[..found.start()]);
        clause.is_some_and(|clause| !OWN_WORK.is_match(&clause[1]) && !OWN_WORK.is_match(found.as_str()))
    };
    !REFUSAL.find_iter(text).all(is_about_the_code) || has_not_reviewed(text)
}

/// Whether the model says that the review did not take place.
fn has_not_reviewed(text: &str) -> bool {
    static_regex!(
        NO_REVIEW,
        r"(?imx) \b(?:review|analysis|assessment)\ (?:(?:was|is|has\ been)\ )?
            (?:skipped|aborted|incomplete|inconclusive|not\ (?:performed|done|completed?|possible))\b
        | \b(?:skipp(?:ed|ing)|abort(?:ed|ing))\ (?:the\ |this\ )?review\b
        | \b(?:nothing|no\ (?:code|files?))\ (?:was|were|could\ be)\ (?:inspected|reviewed|examined|analy[sz]ed)
        | \b(?:all|every)\ (?:\w+\ )?(?:commands?|lookups?|tool\ calls?)\ (?:failed|(?:was|were)\ (?:denied|blocked))
        | (?:^|[.!?]\s)\W*(?:i\ )?(?:skipped|inconclusive|ran\ out\ of\ (?:tokens|time|context|budget)
              |(?:insufficient|not\ enough)\ (?:information|context)|rate\ limit\ (?:exceeded|reached))
            \s*(?:$|[.,;:!]|to\ (?:review|decide|judge|tell))
        | \bi\ (?:do\ ?n[o'’]t\ have|have\ no|had\ no|lack)\ access\ to\ the\ (?:diff|code|repo|change)"
    );
    NO_REVIEW.is_match(text)
}

/// Whether the model says that it has not checked something, or cannot tell. Only what it says of itself counts, since
/// "a caller cannot read it" may be a sound argument.
pub(super) fn is_unsure(text: &str) -> bool {
    static_regex!(
        UNSURE,
        r"(?ix) (?:^\W*|\b(?:i|we)(?:['’]m|['’]ve|\ am|\ are|\ was|\ have)?\ )
            (?:can(?:no|['’])t|can\ not|(?:could|did|do|have)\ ?n[o'’]t|not|unable\ to|not\ able\ to)
            \ (?:(?:\w+ly|be|yet)\ )?
            (?:determin|verif|confirm|decid|judg|assess|evaluat|check|say\b|tell\b|establish|review|inspect|examin
              |look(?:ed)?\ at|know\b|have\ access)
        | \b(?:cannot|can['’]t|could\ not)\ be\ (?:determined|verified|decided|judged|assessed)
        | \b(?:not\ enough|insufficient|needs?\ more|without\ more|lack\ of)\ (?:context|information)
        | ^\W*(?:unclear|unknown|undecided|undetermined)\s*(?:$|[^\w\s]|whether\b|if\b)"
    );
    UNSURE.is_match(text) || has_not_reviewed(text)
}
