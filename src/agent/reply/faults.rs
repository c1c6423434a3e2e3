//! Whether a model's words say that something is wrong with the code as it is.

use super::labels::{denies_fault, denies_severity, severity_in_prose};
use super::negation::without_denials;
use crate::domain::Severity;
use crate::text::static_regex;

/// Whether the text names a severe fault as present, such as an injection or a bug.
pub(super) fn alleges_fault(text: &str) -> bool {
    static_regex!(
        FAULT,
        r"(?i)\b(?:vulnerab|injection|xss|csrf|ssrf|exploit|violat|breaks\b|bug\b|(?:must|should|has to|needs to) be fixed|(?:must|should|do|can) ?not (?:be )?merge|findings? (?:still )?(?:stands?|holds?|is valid)\b)"
    );
    any_clause(text, |clause| FAULT.is_match(&without_denials(clause)) || has_high_label(clause))
}

/// Whether the text describes a fault without calling it one, as in "the name is not escaped".
pub(super) fn hints_at_fault(text: &str) -> bool {
    static_regex!(
        LACK,
        r"(?ix) (?:\bnot|n['’]t|\bnever|\bwithout|\bfails?\ to|\bforgets?\ to|\blacks?|\bmissing)(?:\ (?:be|being|been
              |any|an?|\w+ly|input))*
            \ (?:validat|escap|saniti[sz]|check|handl|verif|authenticat|authori[sz]|parameteri[sz]|encrypt|compl[iy]
              |meet|met\b
              |satisf|safe|secure|ready|acceptable|(?:follow|obey|respect|pass)\ (?:the|this)|conform|adhere)
        | \b(?:check|rule)\ (?:forbids|prohibits|fails|is\ (?:broken|breached))\W*$ | \b(?:is
              |goes)\ against\ the\ (?:rule|check)
        | \bwhich\ (?:the\ \w+\ forbids|is\ (?:forbidden|not\ allowed))"
    );
    static_regex!(
        HARM,
        r"(?ix) \b(?:un(?:escaped|saniti[sz]ed|validated|checked|handled|authenticated|safe)|insecure(?:ly)?|hard-?coded
            |leak(?:s|ed)?|exposes|crash(?:es)?|panics|corrupts|swallow(?:s|ed)|incorrect(?:ly)?|(?:is|are)\ (?:wrong
              |broken|missing)
            |non-?compliant|attackers?\ (?:can|could|may)|plain\ ?text|race\ condition|data\ loss|traversal|backdoor
            |security\ (?:hole|risk|issue|problem|flaw)|fails\ (?:the|this)|(?:must|should|needs\ to)\ be\ (?:changed
              |removed|escaped|addressed|rewritten|reverted)
            |dangerous|unacceptable|changes\ (?:are\ )?(?:requested|required|needed)|needs\ (?:more\ )?(?:work|changes
              |fixing)
            |silently\ \w+|discard(?:s|ed)|hides\ (?:the\ )?(?:fail|error|exception)\w*|will\ (?:fail|break)|loses
            |straight\ into|raw\ input|(?:concatenat|interpolat)\w+\ (?:\w+\ ){0,4}into|(?:password|token|secret|key)s?\ (?:is|are)\ (?:logged
              |printed|written)
            |(?:logs|prints)\ the\ (?:\w+\ )?(?:password|token|secret)
            |(?:found|there\ (?:is|are)|has)\ (?:an?|one|two|several|some|[1-9][0-9]*)\ (?:\w+\ )?(?:problem|issue
              |flaw|defect)s?)\b"
    );
    // What follows a colon explains, and denies nothing before it.
    let is_denied = |clause: &str, end: usize| {
        is_negated(&clause[..clause[end..].find(": ").map_or(clause.len(), |colon| end + colon)])
    };
    any_clause(text, |clause| LACK.is_match(clause) || HARM.find(clause).is_some_and(|it| !is_denied(clause, it.end())))
}

/// Whether the text states outright that the code has a fault. Only to name one, as in what was tried or was wrong
/// before, is not enough.
pub(super) fn states_fault(text: &str) -> bool {
    static_regex!(
        STATED,
        r"(?ix) (?:^\W*(?:an?|critical|severe|serious)|\b(?:is|are|has|have|contains?|introduc\w+|allow\w*|enabl\w+|found
              |causes?|leads?\ to))\ (?:\S+\ ){0,4}(?:vulnerab|injection|xss|csrf|ssrf|exploit|violation|bug\b)
        | \b(?:vulnerability|injection|xss|csrf|ssrf|violation|bug)\ (?:at|in|on|via|is|remains|exists)\b
        | \b(?:violates|breaks|be\ fixed|stands?|holds?)\b"
    );
    static_regex!(GUARD, r"(?i)\b(?:protect|prevent|guard|defen[cs]|mitigat|bug ?fix|regression test)");
    static_regex!(VETO, r"(?i)\b(?:must|should|do|can) ?not (?:be )?merge");
    let is_stated = |clause: &str| {
        let is_named = alleges_fault(clause) && (STATED.is_match(clause) || has_high_label(clause));
        is_named && !GUARD.is_match(clause) && !is_negated(clause) && !is_hedged(clause)
    };
    any_clause(text, |clause| VETO.is_match(clause) || clause.split(", so ").any(is_stated))
}

/// Whether the text describes a fault as `hints_at_fault` does, and without a hedge.
pub(super) fn describes_fault(text: &str) -> bool {
    any_clause(text, |clause| !is_hedged(clause) && hints_at_fault(clause))
}

/// Whether the text says that its subject is no fault, or no severe one, and does not take that back.
pub fn plays_down(text: &str) -> bool {
    static_regex!(SOUND, r"(?i)\b(?:is|are|looks?|seems?) (?:fine|ok|okay|safe|correct|good|sound|harmless)\b");
    static_regex!(TURN, r"(?i)\b(?:but|however|yet|except|unless|only)\b");
    let is_cleared = SOUND.is_match(text) || denies_fault(text);
    !TURN.is_match(text) && (denies_severity(text) || (is_cleared && !alleges_fault(text)))
}

/// Whether a text that speaks of an earlier fault also alleges a new one.
pub(super) fn alleges_another_fault(text: &str) -> bool {
    static_regex!(ANOTHER, r"(?i)\b(?:an?other|a new|a second|introduces)\b[^.;]*");
    ANOTHER.find_iter(&without_denials(text)).any(|rest| alleges_fault(rest.as_str()) || hints_at_fault(rest.as_str()))
}

/// Whether `alleges` holds for a clause about the code as it is now. Faults that are called fixed are taken out first.
fn any_clause(text: &str, alleges: impl Fn(&str) -> bool) -> bool {
    static_regex!(
        NOT_NOW,
        r"(?ix) \b(?:(?:is|are|was|were|been|now|looks|seems)(?:\ (?:now|\w+ly))?
              \ (?:fixed|resolved|addressed|mitigated|prevented|justified|accepted|gone|eliminated|closed|patched
              |avoided|impossible)
            |(?:is|are)\ not\ (?:possible|reachable|exploitable)|no\ longer\ (?:possible|\w+able|applies|exists|occurs
              |present)
            |fixes|prevents|protects|hardens|whether|(?:check|look|search|review|test|examin)(?:ed|ing
              |s)?\ (?:\S+\ ){0,3}for)\b
        | \?\s*$"
    );
    static_regex!(
        FIXED,
        r"(?ix) \b(?:(?:stop|remov|clos|avoid|eliminat|mitigat|resolv|address|patch|block|prevent|replac|correct|handl
              |escap|mend)(?:e?s|p?ed|p?ing)
              |fixed|fixing|fix\ (?:for|of)|against|(?:safe|free)\ (?:from|of)|rules\ out|no\ longer|earlier|previous
              |former)
            (?:\ (?:the|an?|any|this|that|old|earlier|previous|reported|possible|potential|risk|of|has|sql|command
              |shell|path
              |security|critical|serious|severe|high|severity|off-by-one))*
            (?:\ (?:injection|vulnerab\w+|xss|csrf|ssrf|bugs?|violations?|exploits?|leaks?|crash(?:es)?|traversal
              |race\ condition
              |hard-?coded|unsafe|insecure|unescaped|unchecked))+
        | \b(?:injection|vulnerability|xss|bug|violation|leak|crash)(?:\ (?:at|in|on)\ \S+)?
            \ (?:fix\b|(?:is|was|has\ been)\ (?:removed|handled|blocked|corrected))"
    );
    static_regex!(
        CLAUSE_END,
        r"[.!;]\s|\n|\b(?:but|however|although|and (?:also )?(?:introduces|opens|leaves|creates|allows|found))\b"
    );
    let is_alleging = |clause: &str| !NOT_NOW.is_match(clause) && alleges(&FIXED.replace_all(clause, " "));
    CLAUSE_END.split(&text.replace("? ", "?\n")).any(is_alleging)
}

/// Whether the clause has a label such as "critical".
fn has_high_label(clause: &str) -> bool {
    severity_in_prose(clause) == Some(Severity::High)
}

/// Whether the clause has a word of negation.
fn is_negated(clause: &str) -> bool {
    static_regex!(NEGATION, r"(?i)\b(?:no|not|never|nothing|none|neither|cannot|without|instead|rather)\b|n['’]t");
    NEGATION.is_match(clause)
}

/// Whether the clause speaks of what was, might be or has been tried.
fn is_hedged(clause: &str) -> bool {
    static_regex!(
        HEDGE,
        r"(?i)\b(?:tried|attempted|probed|considered|previous(?:ly)?|old|formerly|used to|was|were|would|if)\b"
    );
    HEDGE.is_match(clause)
}
