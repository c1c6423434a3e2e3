//! Cuts a sentence into clauses, and a clause into its verb and objects.

use regex::Captures;

use super::{Sentence, Term};
use crate::text::static_regex;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Verb {
    Create,
    Change,
    Delete,
    Move,
    /// "In `file`", which only says where.
    In,
}

const CREATE: &str = "add|added|create|created|new|write|implement|implemented|define|introduce|generate|generated|scaffold|extract|copy";
const CHANGE: &str = "modify|modified|update|updated|edit|edited|change|changed|refactor|refactored|rewrite|rewritten|simplify|simplified|\
    extend|extended|fix|fixed|adjust|convert|replace|replaced|make|switch|migrate|use|give|enhance|enhanced";
const DELETE: &str = "delete|deleted|remove|removed|drop";
const MOVE: &str = "rename|renamed|move|moved";
pub(super) const FILLER: &str = "(?:(?:the|a|an|all|both|entire|whole|old|existing|unused|legacy|now-unused|deprecated|obsolete|dead|private|public|source|unit|stale|new) )*";
pub(super) const KIND: &str = "(?:function|fn|method|struct|class|interface|type alias|type|enum|trait|const|constant|static|field|property|variant|helper|test)s?";
pub(super) const PARAMETER: &str = "(?:parameter|param|argument|arg)s?";

pub(super) fn clauses(sentence: &Sentence) -> Vec<Sentence> {
    static_regex!(
        BREAK,
        &format!(
            r"(: |; |\. | -{{1,2}} | ?[—–] ?)|((?:,? and |,? then |, )(?:also )?)(?:{CREATE}|{CHANGE}|{DELETE}|{MOVE})\b"
        )
    );
    let (mut clauses, mut start) = (Vec::new(), 0);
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
pub(super) struct Parts<'a> {
    pub clause: &'a Sentence,
    pub verb: Verb,
    pub word: &'a str,
    pub objects: &'a [Term],
    /// Whether the objects are called functions, types or the like.
    pub has_kind: bool,
    pub rest: Sentence,
}

impl<'a> Parts<'a> {
    /// `None` where it starts with no verb that is known.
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

pub(super) fn terms<'a>(clause: &'a Sentence, found: &Captures<'_>, group: usize) -> &'a [Term] {
    found.get(group).map_or(&[], |group| clause.terms_in(group.range()))
}
