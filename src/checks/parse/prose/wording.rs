//! The English phrases by which prose requires, forbids, illustrates or advises.

use crate::checks::word_list::{has_word, is_among};
use crate::text::static_regex;

/// Expands the names in capitals, such as `PASSES`, that the expressions for requirements share. A code span stands in
/// a sentence as its number in ticks.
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
    static_regex!(REQUIREMENT, &grammar(r"^((?:[^`]*? )??)PASSESPLAINLY$"));
    let subject = REQUIREMENT.captures(sentence)?.get(1)?.as_str();
    (!is_illustration(subject) && !is_prohibition(subject) && !is_remedy(subject)).then_some(subject)
}

/// Whether a sentence has any word that a requirement needs, which spares compiling the expressions for most prose.
pub(super) fn may_require(sentence: &str) -> bool {
    speaks_of_passing(sentence)
        || has_word(sentence, "return complete completes finish runs issues problems violations")
}

/// Whether a sentence has words such as "pass", "exit" or "no errors".
pub(super) fn speaks_of_passing(sentence: &str) -> bool {
    const WORDS: &str = "pass passes passing succeed succeeds successfully exit exits green clean cleanly fail fails";
    has_word(sentence, WORDS)
        || (has_word(sentence, "errors failures warnings") && has_word(sentence, "no not zero 0 without"))
}

/// Whether `words` make what follows an illustration, as "for example" does.
pub(super) fn is_illustration(words: &str) -> bool {
    let bare = words.trim_end_matches([' ', ':']);
    has_word(words, "example examples say says assume suppose usage")
        || ["e.g", "such as", "for instance", "like this", "like so"].iter().any(|phrase| words.contains(phrase))
        || bare.ends_with(" like")
}

/// Whether `words` forbid something.
pub(super) fn is_prohibition(words: &str) -> bool {
    has_word(words, "never not don't avoid instead forbidden banned") || words.contains(['❌', '✗', '✘', '🚫'])
}

/// Whether `words` leave a step to the reader's choice.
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
        && !is_illustration(sentence)
        && !is_remedy(sentence)
        && !is_remark(sentence)
}

/// Whether a sentence is about the check itself, and asks nothing of the code: "No exceptions", "This should take a
/// minute".
pub(super) fn is_remark(sentence: &str) -> bool {
    static_regex!(
        REMARK,
        "^(?:no (?:exceptions?|excuses)(?: (?:allowed|are allowed|here))?$|\
         (?:it|this|they|that|(?:the|this) (?:run|check|command|suite|step)) (?:should|may|can|will) (?:[a-z]+ )?\
         (?:take|be (?:quick|fast)|(?:run|finish|complete) in)|\
         (?:please )?(?:don't|do not|never) (?:skip|ignore|bypass|disable|forget)(?: (?:it|them|this|these))?(?: checks?| steps?)?$|\
         (?:don't|do not|never) (?:merge (?:red|(?:if|until|unless|without|while) (?:it|this|they))|forget to)|always run (?:it|this|them)|\
         keep (?:it|this|them) (?:green|passing))"
    );
    REMARK.is_match(sentence)
}

/// Whether the `words` before a command put it at another time, or hold it up as wrong.
pub(super) fn is_not_for_now(words: &str) -> bool {
    const WORDS: &str = "future eventually someday previously formerly historically originally";
    static_regex!(
        PHRASE,
        "(?:^|[ (])(?:after|once|post|upon|during|at)[ -](?:(?:an?|the|each|every|this|it|it's|is|we|you|pr|change|has|been) )*\
         (?:merg|deploy|releas|rollout|publish|launch)|no longer|used to|in production|\
         ^(?:bad|wrong|incorrect|old|was|legacy|nightly|weekly|later|soon|planned|todo|deprecated|obsolete|outdated|disabled)\
         (?: (?:rule|check|way|on))? ?(?:$|[:,—–(])"
    );
    has_word(words, WORDS) || PHRASE.is_match(words)
}

/// Whether `words` withdraw a command from a review: "do not run it here", "release only, skip on PRs".
pub(super) fn retracts(words: &str) -> bool {
    static_regex!(
        NOT_HERE,
        "(?:not|n't|never|no need to) (?:to )?(?:be )?(?:run|execute|executed)(?: (?:it|this|them|these|that))?\
         (?:$|[,):]| [—–-]| (?:here|locally|yourself|automatically|(?:on|for|in|during) (?:a |the )?(?:prs?|pull|review)))|\
         (?:[,(:—–-] ?|^)(?:skip(?:ped)?|not) (?:it |this )?(?:here|locally|(?:on|for|in) (?:prs?|pull requests?|reviews?))|\
         not (?:yet )?(?:enforced|required)(?: yet)?(?:$|[,)])|no longer (?:applies|required|enforced|needed)|not by you|\
         (?:releases?|nightly|manual|production|deploys?|main|tags?)[ -]only|\
         only (?:(?:on|for|at|in|during|before|when) (?:a |the )?(?:releas|main|master|tag|production|deploy)|nightly|manually)"
    );
    has_word(words, "not don't never no skip skipped only shouldn't mustn't") && NOT_HERE.is_match(words)
}

/// Whether a heading's words tell not to run what is under it.
pub(in crate::checks::parse) fn forbids_running(name: &str) -> bool {
    static_regex!(
        FORBIDS,
        "(?:^| )(?:never|not|dont|avoid)(?: to| ever)? (?:run|running|execute|do)(?: (?:this|these|it|them|here|locally|commands?|in|on)(?: .*)?)?$|\
         ^(?:never|dont|do not|avoid|forbidden|banned|dangerous|deprecated)(?: use)?(?: this| these| commands?)?$"
    );
    FORBIDS.is_match(name)
}

/// Whether a heading's words announce instructions for a reader.
pub(in crate::checks::parse) fn heads_advice(name: &str) -> bool {
    const STARTS: &str =
        "how to if when after troubleshooting usage tip tips note notes faq optional manual deprecated";
    const WORDS: &str = "example examples setup set up setting install installation installing fix fixes fixing autofix \
        remedy remediation deploy deploying deployment release releasing publish publishing rollback cleanup reset \
        debugging getting started quick start quickstart reference background prerequisites recovery useful common \
        local locally dev development environment commands command steps instructions guide process it the and";
    let first = name.split(' ').next().unwrap_or_default();
    !name.is_empty() && (is_among(STARTS, first) || name.split(' ').all(|word| is_among(WORDS, word)))
}

/// Whether `words` tell how to fix or look into a failure.
pub(super) fn is_remedy(words: &str) -> bool {
    [
        "to fix",
        "fix it",
        "fix with",
        "fix by",
        "can be fixed",
        "fixed with",
        "fix them with",
        "fixable",
        "to auto-fix",
        "to autofix",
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

/// Whether `words` end as in "calls to `save`", where the code that follows is not what has to pass.
pub(super) fn ends_in_preposition(words: &str) -> bool {
    words.split_whitespace().next_back().is_some_and(|word| is_among("to of in on from with for by", word))
}

/// Whether a sentence requires the same of another command: "Same for `b`", "Lint too: `b`", "`b` as well".
pub(super) fn is_likewise(sentence: &str) -> bool {
    static_regex!(
        LIKEWISE,
        &grammar(
            "^(?:(?:and )?(?:(?:the )?same(?: goes| holds| applies)?(?: for| with| to)?|likewise(?: for)?|ditto(?: for)?|\
             also(?: run)?|(?:so|as) (?:must|should)|[a-z ]+ (?:too|as well))[:,]? LIST|(?:and )?LIST,? (?:too|as well))$"
        )
    );
    sentence.contains('`') && has_word(sentence, "same likewise ditto also so as too") && LIKEWISE.is_match(sentence)
}

/// Whether a sentence only asks to see that the command before it passes: "Then verify that it passes".
pub(super) fn only_says_to_verify(sentence: &str) -> bool {
    static_regex!(VERIFIES, &grammar("^(?:then )?VERIFYPLAINLY$"));
    VERIFIES.is_match(sentence)
}

/// Whether `words` have any word that "must print nothing" and its like need.
pub(super) fn speaks_of_silence(words: &str) -> bool {
    has_word(words, "nothing empty silent output matches results files hits anything")
}
