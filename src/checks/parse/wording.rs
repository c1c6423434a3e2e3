//! The English phrases by which prose orders, forbids, illustrates or advises.

use super::code::is_among;
use crate::text::constant;

/// Fills in the phrases that the expressions for orders share. A code span stands in a sentence as its number in ticks.
pub(super) fn grammar(expression: &str) -> String {
    const PHRASES: [(&str, &str); 10] = [
        ("LIST", "ITEM(?:(?:, |,? (?:and then|and|then|as well as|followed by|&) )ITEM)*"),
        ("ITEM", r"(?:(?:the )?commands? |the )?`[0-9]+`(?: commands?| script)?(?: \([^()`]*\))?"),
        (
            "VERIFY",
            "(?:(?:verify|confirm|check|ensure|make sure|expect)(?: that)? (?:there (?:are|is) CLEAN|CLEAN|(?:[a-z]+ ){0,3}?\
             PASSES)|(?:it|this|they|both|all|(?:all )?(?:the )?(?:tests|checks|command)) PASSES|there (?:must|should) be \
             CLEAN|fix (?:any|all)(?: reported)? (?:errors|failures))",
        ),
        (
            "PASSES",
            "(?:(?:must|should|shall|has to|have to|needs? to|(?:is|are) (?:required|expected) to) \
             (?:(?:always|still|both|all|also|each) )?(?:pass|succeed|exit ZERO|return ZERO|(?:not|never) fail|\
             (?:be|stay|remain) (?:clean|green)|(?:run|complete|finish) (?:cleanly|clean|successfully|without errors?|with CLEAN)|\
             (?:report|find|show|produce|give) CLEAN|not (?:report|find|show|produce) (?:any )?(?:errors|failures))|\
             pass(?:es)?|succeeds?|exits? ZERO|(?:is|are) (?:clean|green)|(?:runs|completes) (?:cleanly|successfully|without errors?)|\
             (?:reports|finds|shows) CLEAN)",
        ),
        (
            "SILENT",
            "(?:(?:(?:must|should|has to|needs to) )?(?:(?:print|output|list|find|return|show|report|produce|give|match)s? \
             (?:nothing|no (?:output|files|matches|results|hits))|(?:be|is|come back|comes back) (?:empty|silent)|\
             not (?:print|output|list|find|match) anything)|there (?:is|must be|should be) no output)",
        ),
        ("CLEAN", "(?:no|zero|0) (?:[a-z]+ )?(?:errors?|failures|issues|problems|violations)(?: (?:or|and) [a-z]+)?"),
        ("ZERO", "(?:(?:with )?(?:an? )?(?:(?:exit )?(?:code|status) (?:of )?)?(?:0|zero)|cleanly|successfully)"),
        // What may follow "must pass" and still leave no doubt that a program is meant.
        ("PLAINLY", "(?:HARMLESS)*(?: ?[(:—–].*| - .*)?"),
        (
            "HARMLESS",
            ",? (?:cleanly|clean|locally|too|as well|first|(?:with no|with zero|without|without any) \
             (?:[a-z]+ )?(?:errors?|warnings?|failures?)(?: or [a-z]+)?|(?:in|on) (?:ci|main|master|`[0-9]+`)|\
             (?:before|after|on|for) (?:[a-z]+ ){0,3}?(?:merg|commit|push|change|pr\\b|pull request|review|release)[a-z ]*)",
        ),
        ("\\b", "(?-u:\\b)"),
    ];
    PHRASES.iter().fold(expression.to_owned(), |expression, (name, phrase)| expression.replace(name, phrase))
}

/// What a sentence with no code says must pass.
pub(super) fn subject_of(sentence: &str) -> Option<&str> {
    constant!(REQUIREMENT, &grammar(r"^((?:[^`]*? )??)PASSESPLAINLY$"));
    let subject = REQUIREMENT.captures(sentence)?.get(1)?.as_str();
    (!is_mention(subject) && !is_prohibition(subject) && !is_remedy(subject)).then_some(subject)
}

/// Whether a sentence has any word that an order needs, which spares compiling the expressions for most prose.
pub(super) fn may_order(sentence: &str) -> bool {
    speaks_of_passing(sentence)
        || has_word(sentence, "return complete completes finish runs issues problems violations")
}

pub(super) fn speaks_of_passing(sentence: &str) -> bool {
    const WORDS: &str = "pass passes passing succeed succeeds successfully exit exits green clean cleanly fail fails";
    has_word(sentence, WORDS)
        || (has_word(sentence, "errors failures warnings") && has_word(sentence, "no not zero 0 without"))
}

pub(super) fn has_word(words: &str, list: &str) -> bool {
    words.split(|sign: char| !sign.is_alphanumeric() && sign != '\'').any(|word| is_among(list, word))
}

/// Words that make what follows an illustration.
pub(super) fn is_mention(words: &str) -> bool {
    let bare = words.trim_end_matches([' ', ':']);
    has_word(words, "example examples say says assume suppose usage")
        || ["e.g", "such as", "for instance", "like this", "like so"].iter().any(|phrase| words.contains(phrase))
        || bare.ends_with(" like")
}

pub(super) fn is_prohibition(words: &str) -> bool {
    has_word(words, "never not don't avoid instead forbidden banned") || words.contains(['❌', '✗', '✘', '🚫'])
}

/// Words that leave a step to the reader's choice.
pub(super) fn is_optional(words: &str) -> bool {
    has_word(words, "optional optionally ideally preferably")
        || [
            "if you like",
            "if you want",
            "if you wish",
            "if you can",
            "if you have time",
            "if possible",
            "if desired",
            "if needed",
            "if available",
            "if installed",
        ]
        .iter()
        .any(|phrase| words.contains(phrase))
}

/// Whether a sentence tells what code has to be like.
pub(super) fn is_rule(sentence: &str) -> bool {
    const STARTS: [&str; 13] = [
        "write ",
        "add ",
        "document ",
        "ensure ",
        "make sure ",
        "do not ",
        "don't ",
        "no ",
        "avoid ",
        "keep ",
        "use ",
        "prefer ",
        "every ",
    ];
    let sets_a_limit = ["at most", "at least", "no more than", "not allowed", "forbidden"]
        .iter()
        .any(|words| sentence.contains(words));
    (has_word(sentence, "must should never always")
        || sets_a_limit
        || STARTS.iter().any(|start| sentence.starts_with(start)))
        && !is_mention(sentence)
        && !is_remedy(sentence)
}

/// Words that tell how to mend or look into a failure.
pub(super) fn is_remedy(words: &str) -> bool {
    [
        "to fix",
        "fix it",
        "fix with",
        "fix by",
        "fix:",
        "to reproduce",
        "to debug",
        "to install",
        "to update",
        "to regenerate",
    ]
    .iter()
    .any(|phrase| words.contains(phrase))
        || (words.starts_with("if ") && has_word(words, "fails failed"))
}

/// As in "calls to `save`", where the code is not what has to pass.
pub(super) fn ends_in_preposition(words: &str) -> bool {
    words.split_whitespace().next_back().is_some_and(|word| is_among("to of in on from with for by", word))
}
