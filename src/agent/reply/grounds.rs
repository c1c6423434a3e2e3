//! Whether a model's reason for letting a finding go is a ground: something about the code that it has seen.

use std::borrow::Cow;

use super::abstention::is_unsure;
use crate::text::static_regex;

/// Whether it only calls the finding wrong, or the code fine.
pub fn is_bare_verdict(reason: &str) -> bool {
    static_regex!(
        BARE_VERDICT,
        r"(?ix) ^(?:\W|\b(?:it|this|that|the|finding|code|is|s|was|an?|no|not|non|false|positive|alarm|issue|bug|problem|real
        |invalid|wrong|incorrect|withdrawn|refuted|fine|ok|okay|safe|good|probably|likely|maybe|seems|looks)\b)*$"
    );
    BARE_VERDICT.is_match(reason)
}

/// Whether it rests on what its writer has not seen, or could not find out.
pub fn has_not_checked(reason: &str) -> bool {
    static_regex!(
        UNCHECKED,
        r"(?ix) \bran\ out\ of\ (?:tool|turns|lookups|budget) | \bbefore\ i\ could | \bi(?:['’]m|\ am)\ sorry
        | \b(?:cannot|can['’]t)\ (?:help|assist)\b | \b(?:presumably|i\ (?:assume|guess|suppose)|speculative)\b
        | \b(?:script|repro|lookup)\b[^.;]*\b(?:(?:could\ not|couldn['’]t|cannot)\ (?:be\ )?(?:run|start|execut)|failed\ with|an\ error)
        | \b(?:could\ not|couldn['’]t|unable\ to)\ (?:demonstrate|prove|verify|confirm|see)\b
        | \b(?:callers?|code|file|definition|function)\ (?:is|are|was|were)\ not\ (?:shown|visible|available|provided)
        | \b(?:not\ enough|insufficient)\ evidence | \bwithout\ seeing\b | \b(?:remains|is|stays)\ unverified
        | ^\W*(?:(?:it|this)\ is\ )?not\ in\ (?:this|the)\ (?:diff|part)\W*$"
    );
    UNCHECKED.is_match(reason) || is_unsure(reason)
}

/// Whether it only rates, files, moves, keeps or postpones the finding, or is a placeholder, or has not checked.
pub(super) fn is_beside_the_point(reason: &str) -> bool {
    static_regex!(
        BESIDE_THE_POINT,
        r"(?ix) \b(?:over-?rated|downgrad(?:ed?|ing)\ (?:it|to|this)|(?:should\ be|rather|at\ most)\ (?:rated\ )?(?:medium|low)\b(?:$|[^-]))
        | \bis\ an?\ (?:correctness|security|performance)\ \w+,?\ (?:rather\ than|not)\b
        | \bline\ number\ is\ (?:wrong|off) | \bwill\ be\ (?:fixed|addressed)\ (?:later|in\ a)
        | \b(?:kept|repeated|listed)\ (?:in|under)\ \W?findings | \b(?:no\ \w+|nothing)\ to\ (?:withdraw|retract)
        | \b(?:change|diff|patch)\ (?:introduces|causes)\ (?:this|the|an?)\ (?:\w+\ )?(?:fault|bug|regression|vulnerab)
        | ^\W*(?:tbd|todo|string|text|(?:your\ |the\ )?reason(?:\ here)?|placeholder)\W*$"
    );
    affirms(&BESIDE_THE_POINT, reason) || has_not_checked(reason)
}

/// The reason without what it grants on the way: that the base has the fault too, or that a part of the finding is
/// true.
pub(super) fn without_concessions(reason: &str) -> Cow<'_, str> {
    static_regex!(
        CONCESSION,
        r"(?ix) \bstill\ (?:exists?|there|present)\ (?:on|in)\ the\ base\b
        | \bnot\ fixed\ by\ this\ change,?\ but\ (?:it\ is\ )?not\ (?:caused|introduced)
        | \b(?:finding|claim|reviewer)\ is\ (?:correct|right)\ that\b[^;]*?\b(?:but|however)\b"
    );
    CONCESSION.replace_all(reason, "")
}

/// Whether `phrase` is in the text with no denial before it in its clause.
pub(super) fn affirms(phrase: &regex::Regex, text: &str) -> bool {
    static_regex!(DENIED, r"(?i)(?:\b(?:no|not|none|nothing|neither|never|if|whether)\b|n['’]t)[^.,;:!]*$");
    phrase.find_iter(text).any(|found| !DENIED.is_match(&text[..found.start()]))
}
