//! What a step says that it will do to files and symbols. Wording that leaves doubt yields nothing.

mod clause;
mod files;
mod sentence;
mod signatures;
mod symbols;

use clause::{Parts, clauses};
pub use sentence::{Sentence, Symbol, Term, has_extension, is_distinctive};

use super::document::{Item, List, Step};
use crate::text::static_regex;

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

/// What the words before a clause have said of where it happens.
#[derive(Clone, Default)]
struct Focus {
    file: Option<String>,
    symbol: Option<Symbol>,
}

pub fn actions(step: &Step) -> Vec<Action> {
    static_regex!(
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

struct Reader<'a> {
    item: &'a Item,
    focus: Focus,
    is_stated: bool,
    /// It holds from the clause that hedges to the end of the item.
    is_hedged: bool,
    actions: Vec<Action>,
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

    fn read(&mut self, clause: &Sentence, is_first: bool) {
        static_regex!(HEDGE, r"\b(?:if|unless|optionally|as needed|or (?:create|add)|(?:create|add) or|may|e\.g)\b");
        self.is_hedged |= HEDGE.is_match(&clause.shape);
        let parts = Parts::of(clause);
        self.place(clause, parts.as_ref().map(|parts| parts.verb));
        self.signatures(clause);
        self.type_replacements(clause);
        match &parts {
            Some(parts) => {
                self.files(parts);
                self.symbols(parts);
            }
            None => {
                self.changed_symbol(clause);
                self.without_verb(clause, is_first);
            }
        }
    }
}
