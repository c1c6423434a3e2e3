//! What a clause does to functions, types and the like.

use regex::Captures;

use super::clause::{ClauseParts, FILLER, KIND, Verb, terms};
use super::{Action, Operation, Reader, Sentence, Symbol, Term};
use crate::text::static_regex;

impl Reader<'_> {
    /// Reads the symbols that a clause works inside: "add a field to `Store`", "fix the loop in `parse`".
    pub(super) fn read_enclosing_symbols(&mut self, ClauseParts { clause, verb, word, .. }: &ClauseParts<'_>) {
        static_regex!(EXTENDED, &format!(r"^add .*\b{KIND} (?:to|on|in) (?:the )?(?:existing )?(S)"));
        static_regex!(PLACE, r"^[^F]*?\b(?:in|inside|from) (?:the )?(S)");
        if let Some(found) = EXTENDED.captures(&clause.shape) {
            for owner in terms(clause, &found, 1).iter().filter_map(Term::symbol) {
                self.add_on_code(Operation::Change(owner.clone()));
            }
        }
        let is_edit = matches!(verb, Verb::Change | Verb::Delete) && !matches!(*word, "use" | "make");
        if is_edit
            && let Some(found) = PLACE.captures(&clause.shape)
            && !found[0].contains(" to ")
            && !found[0].contains(" with ")
        {
            for place in terms(clause, &found, 1).iter().filter_map(Term::symbol) {
                self.add(Operation::Touch(place.clone()));
            }
        }
    }

    /// Reads what the verb does to the symbols that are its objects.
    pub(super) fn read_symbol_objects(&mut self, parts: &ClauseParts<'_>) {
        let symbols: Vec<_> = parts.objects.iter().filter_map(Term::symbol).collect();
        for &symbol in &symbols {
            if let Some(operation) = operation_on(symbol, parts) {
                let is_code = parts.has_kind || symbol.arguments.is_some();
                self.actions.push(Action { is_code, ..self.action(operation) });
            }
        }
        if let ([symbol], Verb::Change | Verb::In) = (&symbols[..], parts.verb) {
            // After "update `parse`:", the next clauses are about that symbol.
            let is_topic = parts.rest.shape.is_empty() || parts.rest.shape.starts_with("in F");
            self.context.symbol = is_topic.then(|| (*symbol).clone());
        }
    }

    /// Reads a change in the passive voice: "`parse` is rewritten".
    pub(super) fn read_passive_change(&mut self, clause: &Sentence) {
        static_regex!(
            IS_CHANGED,
            r"^S(?: \w+)? (?:is )?(?:rewritten|updated|modified|refactored|simplified|extended)\b"
        );
        if let Some(symbol) = clause.terms.first().and_then(Term::symbol)
            && IS_CHANGED.is_match(&clause.shape)
        {
            let is_code = symbol.arguments.is_some();
            self.actions.push(Action { is_code, ..self.action(Operation::Change(symbol.clone())) });
        }
    }

    /// Reads "replace `Old` with `New`" and its like, where both are spelt as types.
    pub(super) fn read_type_replacement(&mut self, clause: &Sentence) {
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
            self.add_on_code(Operation::ReplaceType { old: old.clone(), new: new.clone() });
        }
    }
}

/// What a clause does to a symbol that is its object. `None` if the symbol is new, or only used.
fn operation_on(symbol: &Symbol, ClauseParts { verb, word, rest, .. }: &ClauseParts<'_>) -> Option<Operation> {
    static_regex!(
        DEFINITION_GOES,
        r"^(?:$|,|(?:entirely|completely|altogether|itself|and (?:its|their|all)|along with|since|because|once|now|as)\b|(?:from|in) (?:the )?(?:F|the codebase)|(?<member>(?:from|on|of) (?:the )?S(?: struct| class| enum| interface| type| trait)?$))"
    );
    static_regex!(RENAMED, r"^(?:to|as|->|→) S");
    if *verb == Verb::Create || *word == "use" {
        return None;
    }
    if *verb == Verb::Delete
        && let Some(found) = DEFINITION_GOES.captures(&rest.shape)
    {
        if found.name("member").is_none() {
            return Some(Operation::Remove(symbol.clone()));
        }
        // "Remove `x` from `f`" takes a line out of a function, unless `f` is spelt as a type.
        if let Some(owner) = rest.terms.first().and_then(Term::symbol)
            && owner.name.starts_with(char::is_uppercase)
        {
            return Some(Operation::Remove(Symbol { owner: Some(owner.name.clone()), ..symbol.clone() }));
        }
    }
    let is_renamed = *verb == Verb::Move && word.starts_with("rename") && RENAMED.is_match(&rest.shape);
    Some(if is_renamed { Operation::Rename(symbol.clone()) } else { Operation::Change(symbol.clone()) })
}
