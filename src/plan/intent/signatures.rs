//! Whether a clause changes a signature, and how surely that breaks its callers.

use super::clause::{PARAMETER, terms};
use super::{Breakage, Operation, Reader, Sentence, SignatureEdit, Symbol, Term};
use crate::text::static_regex;

impl Reader<'_> {
    /// Reads a change to the signatures of the symbols that the clause names, or else of the context's symbol.
    pub(super) fn read_signature_changes(&mut self, clause: &Sentence) {
        static_regex!(
            NAMED,
            &format!(
                r"(?x) ^(?: (?:add|added|remove|removed|drop|rename|reorder|change)\ .*\b{PARAMETER}\b.*?\ (?:to|from|of|on|in)\ (?:the\ )?(?:signature\ of\ |function\ |method\ )?(S(?:(?:,?\ and\ |,\ )S)*)
                    | (?:change|update|modify|changed|updated)\ (?:the\ )?(?:signature|return\ type|{PARAMETER})\ (?:of|for|on)\ (?:the\ )?(?:function\ |method\ )?(S)
                    | (?:change|update|modify|refactor|extend|changed|updated|refactored|make|give)\ (?:the\ )?(?:function\ |method\ )?(S)(?:'s)?(?:\ function|\ method|\ constructor)?(?:\ in\ F)?
                      \ (?: signature\b | return\ type | (?:to\ |so\ (?:that\ )?it\ )?(?:also\ )?(?:take|accept|require|(?<returns>return))s?\b | (?:to\ be\ )?async\b | with\ (?:a\ )?new\ (?:signature|return\ type)
                          | (?:to\ add\ |to\ remove\ |to\ drop\ |an?\ ).*\b{PARAMETER}\b | (?<respelt>to\ S) ) )"
            )
        );
        static_regex!(
            OF_CONTEXT,
            &format!(
                r"^(?:(?:add|remove|drop) .*\b{PARAMETER}(?:$|,)|(?:change|update) (?:the |its )?(?:signature|return type))"
            )
        );
        static_regex!(
            NOT_A_CHANGE,
            r"\bcalls?\b|\bcall sites?\b|\binvocation|\bunchanged\b|\bsame signature\b|\bpass(?:ing)?\b"
        );

        let found = NAMED.captures(&clause.shape);
        let head = found.as_ref().map_or(clause.shape.as_str(), |found| {
            &clause.shape[..clause.shape.floor_char_boundary(found.get_match().end() + 6)]
        });
        if NOT_A_CHANGE.is_match(head) {
            return;
        }
        let symbols: Vec<_> = match &found {
            Some(found) => {
                (1..=3).flat_map(|group| terms(clause, found, group)).filter_map(Term::symbol).cloned().collect()
            }
            None if OF_CONTEXT.is_match(&clause.shape) => self.context.symbol.iter().cloned().collect(),
            None => return,
        };
        let group = |name: &str| found.as_ref().and_then(|found| found.name(name));
        // "Change `f` to `g`" is about a signature only if both have one name, and the second has other arguments.
        if let Some(to) = group("respelt").and_then(|to| clause.terms_in(to.range()).first()?.symbol()) {
            let differs = |from: &Symbol| from.name == to.name && from.arguments != to.arguments;
            if to.arguments.is_none() || !symbols.iter().any(differs) {
                return;
            }
        }
        let only_says_what_it_returns = group("returns").is_some()
            && !["instead of", "rather than"].iter().any(|words| clause.shape.contains(words));
        let breakage = if only_says_what_it_returns { Breakage::Possible } else { self.breakage(clause) };
        for symbol in symbols {
            self.add_on_code(Operation::ChangeSignature(symbol, breakage, edit_in(clause)));
        }
    }

    /// How surely the change of a signature that the clause describes breaks its callers.
    fn breakage(&self, clause: &Sentence) -> Breakage {
        static_regex!(OPTIONAL, r"(?i)optional|default|variadic|keyword-only|\?:|\w ?= ?\S|\.\.\.|\*\*?\w");
        // "Accept" may be said of values as well as of parameters.
        let may_accept_values = clause.shape.rsplit_once(" accept").is_some_and(|(_, accepted)| {
            !["param", "arg", "signature", " S", " C"].iter().any(|word| accepted.contains(word))
        });
        if clause.shape.starts_with("rename") || may_accept_values {
            Breakage::Possible
        } else if OPTIONAL.is_match(&self.item.text) {
            Breakage::UnlessOptional
        } else {
            Breakage::Certain
        }
    }
}

/// What a clause that changes a signature does to it.
fn edit_in(clause: &Sentence) -> SignatureEdit {
    static_regex!(
        REMOVES,
        &format!(r"\b(?:remove|drop)\w* (?:[a-z-]+ ){{0,2}}(?:(S) (?:\w+ )?{PARAMETER}|{PARAMETER} (S))")
    );
    static_regex!(OF_PARAMETERS, &format!(r"\b(?:{PARAMETER}|takes?|accepts?|requires?|async)\b"));
    let removed = REMOVES
        .captures(&clause.shape)
        .and_then(|found| [1, 2].into_iter().flat_map(|group| terms(clause, &found, group)).find_map(Term::symbol));
    match removed {
        Some(parameter) => SignatureEdit::RemoveParameter(parameter.name.clone()),
        None if clause.shape.contains("return") && !OF_PARAMETERS.is_match(&clause.shape) => SignatureEdit::Result,
        None => SignatureEdit::Other,
    }
}
