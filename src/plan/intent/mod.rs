//! What a step says that it will do to files and symbols. Wording that leaves doubt yields nothing.

mod sentence;

use regex::Captures;
pub use sentence::{Sentence, Symbol, Term, has_extension, is_distinctive};

use super::document::{Item, List, Step};
use crate::text::constant;

pub struct Action {
    pub deed: Deed,
    pub line: u32,
    pub list: List,
    /// The file that the item, its parent or its caption says that it is in.
    pub file: Option<String>,
    /// Whether the item itself says so.
    pub file_is_stated: bool,
    /// "If it exists", and the like.
    pub is_hedged: bool,
    /// Whether it is called a function, a type or the like, and so is code.
    pub is_code: bool,
}

#[derive(Debug)]
pub enum Deed {
    CreateFile(String),
    /// The file may be new or old.
    NameFile(String),
    /// Something is added to it, which may bring it into being.
    AddToFile(String),
    ChangeFile(String),
    DeleteFile(String),
    MoveFile(String, String),
    Change(Symbol),
    /// Something in it is changed.
    Touch(Symbol),
    ChangeSignature(Symbol, Breakage),
    Remove(Symbol),
    Rename(Symbol),
    ReplaceType {
        old: Symbol,
        new: Symbol,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Breakage {
    Certain,
    /// Not where the language has optional parameters.
    UnlessOptional,
    Possible,
}

#[derive(Clone, Copy, PartialEq)]
enum Verb {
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
const FILLER: &str = "(?:(?:the|a|an|all|both|entire|whole|old|existing|unused|legacy|now-unused|deprecated|obsolete|dead|private|public|source|unit|stale|new) )*";
const KIND: &str = "(?:function|fn|method|struct|class|interface|type alias|type|enum|trait|const|constant|static|field|property|variant|helper|test)s?";
const PARAMETER: &str = "(?:parameter|param|argument|arg)s?";

/// What the words before a clause have said of where it happens.
#[derive(Clone, Default)]
struct Focus {
    file: Option<String>,
    symbol: Option<Symbol>,
}

pub fn actions(step: &Step) -> Vec<Action> {
    constant!(
        HEDGED_ASIDE,
        r"(?i)\((?:if|unless|optional|or) |\bif (?:it |they )?(?:still )?(?:exists?|present|any)\b"
    );
    let (mut actions, mut foci) = (Vec::new(), Vec::<Focus>::new());
    for item in &step.items {
        let from_caption = || Focus {
            file: Sentence::read(&item.caption).terms.iter().find_map(Term::file).map(str::to_owned),
            symbol: None,
        };
        let mut reader = Reader {
            item,
            focus: item.parent.map_or_else(from_caption, |parent| foci[parent].clone()),
            is_stated: false,
            is_hedged: HEDGED_ASIDE.is_match(&item.text),
            actions: Vec::new(),
        };
        if matches!(item.list, List::Tasks | List::Artifacts) {
            reader.moves_in_commands();
            clauses(&Sentence::read(&item.text))
                .iter()
                .enumerate()
                .for_each(|(index, clause)| reader.read(clause, index == 0));
        }
        actions.extend(reader.actions);
        foci.push(reader.focus);
    }
    actions
}

fn clauses(sentence: &Sentence) -> Vec<Sentence> {
    constant!(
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

struct Reader<'a> {
    item: &'a Item,
    focus: Focus,
    is_stated: bool,
    /// It holds from the clause that hedges to the end of the item.
    is_hedged: bool,
    actions: Vec<Action>,
}

/// A clause as a verb, its direct objects and the rest.
struct Parts<'a> {
    clause: &'a Sentence,
    verb: Verb,
    word: &'a str,
    objects: &'a [Term],
    /// Whether the objects are called functions, types or the like.
    has_kind: bool,
    rest: Sentence,
}

impl Reader<'_> {
    fn add(&mut self, deed: Deed, is_code: bool) {
        let (line, list, file) = (self.item.line, self.item.list, self.focus.file.clone());
        self.actions.push(Action {
            deed,
            line,
            list,
            file,
            file_is_stated: self.is_stated,
            is_hedged: self.is_hedged,
            is_code,
        });
    }

    fn moves_in_commands(&mut self) {
        constant!(MOVED, r"\b(?:git )?mv ([\w./-]+) ([\w./-]+)");
        for found in MOVED.captures_iter(&self.item.text) {
            self.add(Deed::MoveFile(found[1].into(), found[2].into()), false);
        }
    }

    fn read(&mut self, clause: &Sentence, is_first: bool) {
        constant!(
            OBJECTS,
            &format!(
                r"^(?:(?<create>{CREATE})|(?<change>{CHANGE})|(?<delete>{DELETE})|(?<move>{MOVE})|in|inside)\b:?(?: {FILLER}(?:(?<before>(?:test )?{KIND})|files?|directory|folder|module)?:? ?(?<objects>[FS](?:(?:,? and |, ?|/)[FS])*)(?<after> {KIND}\b(?: definitions?)?)?)?"
            )
        );
        constant!(WHERE, r"\b(in|inside|from|to|into|of) (?:the )?(?:file )?(F)(?:$|[, ])");
        constant!(HEDGE, r"\b(?:if|unless|optionally|as needed|or (?:create|add)|(?:create|add) or|may|e\.g)\b");
        self.is_hedged |= HEDGE.is_match(&clause.shape);
        let found = OBJECTS.captures(&clause.shape);
        let verbs =
            [("create", Verb::Create), ("change", Verb::Change), ("delete", Verb::Delete), ("move", Verb::Move)];
        let verb = found
            .as_ref()
            .map(|found| verbs.iter().find(|(name, _)| found.name(name).is_some()).map_or(Verb::In, |(_, verb)| *verb));

        let places: Vec<_> = WHERE.captures_iter(&clause.shape).collect();
        if let [place] = &places[..]
            && let Some(path) = terms(clause, place, 2).iter().find_map(Term::file).filter(|path| has_extension(path))
        {
            let is_edited = matches!(
                (verb, &place[1]),
                (Some(Verb::Change | Verb::Delete | Verb::Move), "in" | "inside") | (Some(Verb::Delete), "from")
            );
            let is_listed = self.item.list == List::Artifacts && verb.is_none() && &place[1] == "in";
            if is_edited
                || is_listed
                || matches!(
                    (verb, &place[1]),
                    (Some(Verb::Create), "to" | "in" | "into") | (Some(Verb::In), "in" | "inside")
                )
            {
                (self.focus.file, self.is_stated) = (Some(path.into()), true);
                self.add(if is_edited { Deed::ChangeFile(path.into()) } else { Deed::AddToFile(path.into()) }, false);
            }
        }

        self.signatures(clause);
        self.type_replacements(clause);
        let (Some(found), Some(verb)) = (&found, verb) else {
            constant!(
                IS_CHANGED,
                r"^S(?: \w+)? (?:is )?(?:rewritten|updated|modified|refactored|simplified|extended)\b"
            );
            if let Some(symbol) =
                clause.terms.first().and_then(Term::symbol).filter(|_| IS_CHANGED.is_match(&clause.shape))
            {
                self.add(Deed::Change(symbol.clone()), symbol.arguments.is_some());
            }
            return self.without_verb(clause, is_first);
        };
        let parts = Parts {
            clause,
            verb,
            word: clause.shape.split([' ', ':']).next().unwrap_or_default(),
            objects: found.name("objects").map_or(&[], |objects| clause.terms_in(objects.range())),
            has_kind: found.name("before").or(found.name("after")).is_some(),
            rest: clause.part(found.get_match().end()..clause.shape.len()),
        };
        self.files(&parts);
        self.symbols(&parts);
    }

    /// "`src/a.rs` (modified)", or "`src/a.rs`: …".
    fn without_verb(&mut self, clause: &Sentence, is_first: bool) {
        constant!(
            MARK,
            r"(?i)^\W*[\w.@/+-]+\W+(?:(?<new>new(?: file| module|\)|$)|created\b)|(?<gone>(?:deleted?|removed?)\W*$)|(?:modif|updat|edit|chang|rewrit|remov|replac|refactor)\w*\b)"
        );
        let Some(path) =
            clause.terms.first().and_then(Term::file).filter(|_| is_first && clause.shape.starts_with('F'))
        else {
            return;
        };
        (self.focus.file, self.is_stated) = (Some(path.into()), true);
        let deed = match MARK.captures(&self.item.text) {
            Some(mark) if mark.name("new").is_some() => Deed::CreateFile,
            Some(mark) if mark.name("gone").is_some() => Deed::DeleteFile,
            Some(_) => Deed::ChangeFile,
            None => Deed::NameFile,
        };
        self.add(deed(path.into()), false);
    }

    fn files(&mut self, Parts { verb, word, objects, rest, has_kind, .. }: &Parts<'_>) {
        constant!(
            WHOLE,
            r"^(?:$|,|(?:files?|directory|folder|module|entirely|completely|and|since|because|once|now|as|after|if)\b)"
        );
        constant!(
            ONLY_MENTIONED,
            r"^(?:imports?|references?|links?|paths?|entry|entries|routes?|calls?|mentions?|usages?|->|→|(?:with|to|by) F)"
        );
        constant!(TO, r"^(?:files? |directory |folder )?(?:to|into|as|->|→) (?:the )?F");
        let paths: Vec<_> = objects.iter().filter_map(Term::file).collect();
        for path in &paths {
            let deed = match verb {
                Verb::Create
                    if matches!(*word, "create" | "created" | "new") && WHOLE.is_match(&rest.shape)
                        || rest.shape.starts_with("with") =>
                {
                    Deed::CreateFile
                }
                Verb::Create => Deed::NameFile,
                Verb::Change if *word != "use" && !ONLY_MENTIONED.is_match(&rest.shape) => Deed::ChangeFile,
                // "Delete the `a.rs` tests" leaves the file.
                Verb::Delete if WHOLE.is_match(&rest.shape) && (!has_kind || path.contains("test")) => Deed::DeleteFile,
                Verb::Move
                    if let Some(to) = rest.terms.first().and_then(Term::file).filter(|_| TO.is_match(&rest.shape)) =>
                {
                    self.add(Deed::MoveFile((*path).into(), to.into()), false);
                    continue;
                }
                _ => continue,
            };
            (self.focus.file, self.is_stated) = (Some((*path).into()).filter(|_| paths.len() == 1), true);
            self.add(deed((*path).into()), false);
        }
    }

    fn symbols(&mut self, Parts { clause, verb, word, objects, has_kind, rest }: &Parts<'_>) {
        constant!(
            DEFINITION_GOES,
            r"^(?:$|,|(?:entirely|completely|altogether|itself|and (?:its|their|all)|along with|since|because|once|now|as)\b|(?:from|in) (?:the )?(?:F|the codebase)|(?<member>(?:from|on|of) (?:the )?S(?: struct| class| enum| interface| type| trait)?$))"
        );
        constant!(EXTENDED, &format!(r"^add .*\b{KIND} (?:to|on|in) (?:the )?(?:existing )?(S)"));
        constant!(RENAMED, r"^(?:to|as|->|→) S");
        if let Some(found) = EXTENDED.captures(&clause.shape) {
            terms(clause, &found, 1)
                .iter()
                .filter_map(Term::symbol)
                .for_each(|owner| self.add(Deed::Change(owner.clone()), true));
        }
        constant!(PLACE, r"^[^F]*?\b(?:in|inside|from) (?:the )?(S)");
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

    fn signatures(&mut self, clause: &Sentence) {
        constant!(
            NAMED,
            &format!(
                r"(?x) ^(?: (?:add|added|remove|removed|drop|rename|reorder|change)\ .*\b{PARAMETER}\b.*?\ (?:to|from|of|on|in)\ (?:the\ )?(?:signature\ of\ |function\ |method\ )?(S(?:(?:,?\ and\ |,\ )S)*)
                    | (?:change|update|modify|changed|updated)\ (?:the\ )?(?:signature|return\ type|{PARAMETER})\ (?:of|for|on)\ (?:the\ )?(?:function\ |method\ )?(S)
                    | (?:change|update|modify|refactor|extend|changed|updated|refactored|make|give)\ (?:the\ )?(?:function\ |method\ )?(S)(?:'s)?(?:\ function|\ method|\ constructor)?(?:\ in\ F)?
                      \ (?: signature\b | return\ type | (?:to\ |so\ (?:that\ )?it\ )?(?:also\ )?(?:take|accept|require|(?<returns>return))s?\b | (?:to\ be\ )?async\b | with\ (?:a\ )?new\ (?:signature|return\ type)
                          | (?:to\ add\ |to\ remove\ |to\ drop\ |an?\ ).*\b{PARAMETER}\b | (?<respelt>to\ S) ) )"
            )
        );
        constant!(
            OF_FOCUS,
            &format!(
                r"^(?:(?:add|remove|drop) .*\b{PARAMETER}(?:$|,)|(?:change|update) (?:the |its )?(?:signature|return type))"
            )
        );
        constant!(
            NOT_A_CHANGE,
            r"\bcalls?\b|\bcall sites?\b|\binvocation|\bunchanged\b|\bsame signature\b|\bpass(?:ing)?\b"
        );
        constant!(OPTIONAL, r"(?i)optional|default|variadic|keyword-only|\?:|\w ?= ?\S|\.\.\.|\*\*?\w");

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

    fn type_replacements(&mut self, clause: &Sentence) {
        constant!(
            OLD_THEN_NEW,
            &format!(
                r"\b(?:replace[ds]?|swap) .*?(S)(?: {KIND})?(?: in F)? (?:with|by|for) {FILLER}(?:{KIND} )?(S)|\b(?:switch|migrate|change|convert|move)\w* .*?from (S) to (S)|(S) is replaced (?:with|by) (S)"
            )
        );
        constant!(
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

fn terms<'a>(clause: &'a Sentence, found: &Captures<'_>, group: usize) -> &'a [Term] {
    found.get(group).map_or(&[], |group| clause.terms_in(group.range()))
}
