//! What a clause does to functions, types and the like.

use regex::Captures;

use super::clause::{FILLER, KIND, Parts, Verb, terms};
use super::{Deed, Reader, Sentence, Symbol, Term};
use crate::text::static_regex;

impl Reader<'_> {
    pub(super) fn symbols(&mut self, Parts { clause, verb, word, objects, has_kind, rest }: &Parts<'_>) {
        static_regex!(
            DEFINITION_GOES,
            r"^(?:$|,|(?:entirely|completely|altogether|itself|and (?:its|their|all)|along with|since|because|once|now|as)\b|(?:from|in) (?:the )?(?:F|the codebase)|(?<member>(?:from|on|of) (?:the )?S(?: struct| class| enum| interface| type| trait)?$))"
        );
        static_regex!(EXTENDED, &format!(r"^add .*\b{KIND} (?:to|on|in) (?:the )?(?:existing )?(S)"));
        static_regex!(RENAMED, r"^(?:to|as|->|→) S");
        if let Some(found) = EXTENDED.captures(&clause.shape) {
            terms(clause, &found, 1)
                .iter()
                .filter_map(Term::symbol)
                .for_each(|owner| self.add(Deed::Change(owner.clone()), true));
        }
        static_regex!(PLACE, r"^[^F]*?\b(?:in|inside|from) (?:the )?(S)");
        let is_edit = matches!(verb, Verb::Change | Verb::Delete) && !matches!(*word, "use" | "make");
        if let Some(found) = PLACE
            .captures(&clause.shape)
            .filter(|found| is_edit && !found[0].contains(" to ") && !found[0].contains(" with "))
        {
            terms(clause, &found, 1)
                .iter()
                .filter_map(Term::symbol)
                .for_each(|place| self.add(Deed::Touch(place.clone()), false));
        }
        let symbols: Vec<_> = objects.iter().filter_map(Term::symbol).collect();
        for &symbol in &symbols {
            let is_code = *has_kind || symbol.arguments.is_some();
            let goes = DEFINITION_GOES.captures(&rest.shape).filter(|_| *verb == Verb::Delete);
            let deed = match (verb, goes) {
                (Verb::Create, _) => continue,
                (_, _) if *word == "use" => continue,
                // "Remove `x` from `f`" takes a line out of a function, unless `x` is called a member.
                (_, Some(goes)) if goes.name("member").is_some() => match rest.terms.first().and_then(Term::symbol) {
                    Some(owner) if owner.name.starts_with(char::is_uppercase) => {
                        Deed::Remove(Symbol { owner: Some(owner.name.clone()), ..symbol.clone() })
                    }
                    _ => Deed::Change(symbol.clone()),
                },
                (_, Some(_)) => Deed::Remove(symbol.clone()),
                (Verb::Move, _) if word.starts_with("rename") && RENAMED.is_match(&rest.shape) => {
                    Deed::Rename(symbol.clone())
                }
                _ => Deed::Change(symbol.clone()),
            };
            self.add(deed, is_code);
        }
        if let ([symbol], Verb::Change | Verb::In) = (&symbols[..], verb) {
            self.focus.symbol =
                Some((*symbol).clone()).filter(|_| rest.shape.is_empty() || rest.shape.starts_with("in F"));
        }
    }

    /// "`parse` is rewritten".
    pub(super) fn changed_symbol(&mut self, clause: &Sentence) {
        static_regex!(
            IS_CHANGED,
            r"^S(?: \w+)? (?:is )?(?:rewritten|updated|modified|refactored|simplified|extended)\b"
        );
        if let Some(symbol) = clause.terms.first().and_then(Term::symbol).filter(|_| IS_CHANGED.is_match(&clause.shape))
        {
            self.add(Deed::Change(symbol.clone()), symbol.arguments.is_some());
        }
    }

    pub(super) fn type_replacements(&mut self, clause: &Sentence) {
        static_regex!(
            OLD_THEN_NEW,
            &format!(
                r"\b(?:replace[ds]?|swap) .*?(S)(?: {KIND})?(?: in F)? (?:with|by|for) {FILLER}(?:{KIND} )?(S)|\b(?:switch|migrate|change|convert|move)\w* .*?from (S) to (S)|(S) is replaced (?:with|by) (S)"
            )
        );
        static_regex!(
            NEW_THEN_OLD,
            &format!(
                r"(S)(?: {KIND})?,? (?:(?:which |that |to )?replac(?:es?|ing)|instead of|in place of) {FILLER}(S)"
            )
        );
        let named = |found: Captures<'_>| {
            (1..found.len())
                .flat_map(|group| terms(clause, &found, group))
                .filter_map(Term::symbol)
                .cloned()
                .collect::<Vec<_>>()
        };
        let reversed = || NEW_THEN_OLD.captures(&clause.shape).map(named).map(|pair| pair.into_iter().rev().collect());
        if let Some([old, new]) = OLD_THEN_NEW.captures(&clause.shape).map(named).or_else(reversed).as_deref()
            && [old, new].iter().all(|symbol| symbol.name.starts_with(char::is_uppercase) && symbol.arguments.is_none())
        {
            self.add(Deed::ReplaceType { old: old.clone(), new: new.clone() }, true);
        }
    }
}
