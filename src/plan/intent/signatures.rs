//! Whether a clause changes a signature, and how surely that breaks its callers.

use super::clause::{PARAMETER, terms};
use super::{Breakage, Deed, Reader, Sentence, Term};
use crate::text::static_regex;

impl Reader<'_> {
    pub(super) fn signatures(&mut self, clause: &Sentence) {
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
            OF_FOCUS,
            &format!(
                r"^(?:(?:add|remove|drop) .*\b{PARAMETER}(?:$|,)|(?:change|update) (?:the |its )?(?:signature|return type))"
            )
        );
        static_regex!(
            NOT_A_CHANGE,
            r"\bcalls?\b|\bcall sites?\b|\binvocation|\bunchanged\b|\bsame signature\b|\bpass(?:ing)?\b"
        );
        static_regex!(OPTIONAL, r"(?i)optional|default|variadic|keyword-only|\?:|\w ?= ?\S|\.\.\.|\*\*?\w");

        let found = NAMED.captures(&clause.shape);
        let head = found.as_ref().map_or(clause.shape.as_str(), |found| {
            &clause.shape[..clause.shape.floor_char_boundary(found.get_match().end() + 6)]
        });
        let symbols: Vec<_> = match &found {
            _ if NOT_A_CHANGE.is_match(head) => return,
            Some(found) => {
                (1..=3).flat_map(|group| terms(clause, found, group)).filter_map(Term::symbol).cloned().collect()
            }
            None => self.focus.symbol.iter().filter(|_| OF_FOCUS.is_match(&clause.shape)).cloned().collect(),
        };
        let has = |group: &str| found.as_ref().and_then(|found| found.name(group));
        let breakage = match has("respelt").and_then(|to| clause.terms_in(to.range()).first()?.symbol()) {
            Some(to)
                if !symbols
                    .iter()
                    .any(|from| from.name == to.name && to.arguments.is_some() && from.arguments != to.arguments) =>
            {
                return;
            }
            _ if has("returns").is_some()
                && !["instead of", "rather than"].iter().any(|words| clause.shape.contains(words)) =>
            {
                Breakage::Possible
            }
            _ if clause.shape.starts_with("rename") => Breakage::Possible,
            // "Accept" may be said of values as well as of parameters.
            _ if clause.shape.contains(" accept")
                && !["param", "arg", "signature", " S", " C"]
                    .iter()
                    .any(|word| clause.shape.rsplit(" accept").next().is_some_and(|rest| rest.contains(word))) =>
            {
                Breakage::Possible
            }
            _ if OPTIONAL.is_match(&self.item.text) => Breakage::UnlessOptional,
            _ => Breakage::Certain,
        };
        symbols.into_iter().for_each(|symbol| self.add(Deed::ChangeSignature(symbol, breakage), true));
    }
}
