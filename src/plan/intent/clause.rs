//! Cuts a sentence into clauses, and a clause into its verb and objects.

use regex::Captures;

use super::{Sentence, Term};
use crate::text::static_regex;

/// The kind of verb that a clause starts with.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Verb {
    Create,
    Change,
    Delete,
    Move,
    /// "In `file`", which only says where.
    In,
}

/// The words for `Verb::Create`, as alternatives of an expression.
const CREATE: &str = "add|added|create|created|new|write|implement|implemented|define|introduce|generate|generated|scaffold|extract|copy|author";
/// The words for `Verb::Change`.
const CHANGE: &str = "modify|modified|update|updated|edit|edited|change|changed|refactor|refactored|rewrite|rewritten|simplify|simplified|\
    extend|extended|fix|fixed|adjust|convert|replace|replaced|make|switch|migrate|use|give|enhance|enhanced";
/// The words for `Verb::Delete`.
const DELETE: &str = "delete|deleted|remove|removed|drop";
/// The words for `Verb::Move`.
const MOVE: &str = "rename|renamed|move|moved";
/// An expression for the articles and adjectives between a verb and its object.
pub(super) const FILLER: &str = "(?:(?:the|a|an|all|both|entire|whole|old|existing|unused|legacy|now-unused|deprecated|obsolete|dead|private|public|source|unit|stale|new) )*";
/// An expression for the nouns that mark a symbol as code.
pub(super) const KIND: &str = "(?:function|fn|method|struct|class|interface|type alias|type|enum|trait|const|constant|static|field|property|variant|helper|test)s?";
/// An expression for the words for a parameter.
pub(super) const PARAMETER: &str = "(?:parameter|param|argument|arg)s?";

/// Splits a sentence at its punctuation, and wherever "and", "then" or a comma leads to another verb.
pub(super) fn clauses(sentence: &Sentence) -> Vec<Sentence> {
    static_regex!(
        BREAK,
        &format!(
            r"(: |; |\. | -{{1,2}} | ?[—–] ?)|((?:,? and |,? then |, )(?:also )?)(?:{CREATE}|{CHANGE}|{DELETE}|{MOVE})\b"
        )
    );
    let mut clauses = Vec::new();
    let mut start = 0;
    for found in BREAK.captures_iter(&sentence.shape) {
        let Some(gap) = found.get(1).or(found.get(2)) else { continue };
        // "Delete the tests: `a`, `b`" is one clause.
        let introduces_list = gap.as_str() == ": "
            && sentence.terms_in(start..gap.start()).is_empty()
            && sentence.shape[gap.end()..].starts_with(['S', 'F']);
        if !introduces_list {
            clauses.push(sentence.part(start..gap.start()));
            start = gap.end();
        }
    }
    clauses.push(sentence.part(start..sentence.shape.trim_end_matches([':', '.']).len().max(start)));
    clauses
}

/// A clause as a verb, its direct objects and the rest.
pub(super) struct ClauseParts<'a> {
    pub clause: &'a Sentence,
    pub verb: Verb,
    /// The verb as it is written.
    pub word: &'a str,
    pub objects: &'a [Term],
    /// Whether the objects are called functions, types or the like.
    pub has_kind: bool,
    /// What follows the objects.
    pub rest: Sentence,
}

impl<'a> ClauseParts<'a> {
    /// Takes a clause apart. `None` where it starts with no verb that is known.
    pub fn of(clause: &'a Sentence) -> Option<Self> {
        static_regex!(
            OBJECTS,
            &format!(
                r"^(?:(?<create>{CREATE})|(?<change>{CHANGE})|(?<delete>{DELETE})|(?<move>{MOVE})|in|inside)\b:?(?: {FILLER}(?:(?<before>(?:test )?{KIND})|files?|directory|folder|module)?:? ?(?<objects>[FS](?:(?:,? and |, ?|/)[FS])*)(?<after> {KIND}\b(?: definitions?)?)?)?"
            )
        );
        let found = OBJECTS.captures(&clause.shape)?;
        let verbs =
            [("create", Verb::Create), ("change", Verb::Change), ("delete", Verb::Delete), ("move", Verb::Move)];
        let verb = verbs.iter().find(|(name, _)| found.name(name).is_some()).map_or(Verb::In, |(_, verb)| *verb);
        Some(Self {
            clause,
            verb,
            word: clause.shape.split([' ', ':']).next().unwrap_or_default(),
            objects: found.name("objects").map_or(&[], |objects| clause.terms_in(objects.range())),
            has_kind: found.name("before").or(found.name("after")).is_some(),
            rest: clause.part(found.get_match().end()..clause.shape.len()),
        })
    }
}

/// The terms of `clause` that a group of a match on its shape covers.
pub(super) fn terms<'a>(clause: &'a Sentence, found: &Captures<'_>, group: usize) -> &'a [Term] {
    found.get(group).map_or(&[], |group| clause.terms_in(group.range()))
}
