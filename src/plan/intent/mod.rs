//! What a step says that it will do to files and symbols. Wording that leaves doubt yields nothing.

mod clause;
mod files;
mod sentence;
mod signatures;
mod symbols;

use clause::{ClauseParts, clauses};
pub use sentence::{Sentence, Symbol, Term, has_extension};

use super::document::{Item, List, Step};
use crate::text::static_regex;

/// One thing that a task or an artifact of a step orders.
pub struct Action {
    pub operation: Operation,
    pub line: u32,
    /// The list that its item is in.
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

/// What is done, and to which file or symbol.
#[derive(Debug)]
pub enum Operation {
    CreateFile(String),
    /// The file may be new or old.
    NameFile(String),
    /// Something is added to it, which may bring it into being.
    AddToFile(String),
    ChangeFile(String),
    DeleteFile(String),
    /// From the first path to the second.
    MoveFile(String, String),
    /// The symbol is changed, in a way that is not said.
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

/// How surely a new signature breaks the callers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Breakage {
    Certain,
    /// Not where the language has optional parameters.
    UnlessOptional,
    Possible,
}

/// What the words before a clause have said of where it happens.
#[derive(Clone, Default)]
struct Context {
    file: Option<String>,
    symbol: Option<Symbol>,
}

/// Reads the actions in a step's tasks and artifacts, in order.
pub fn actions(step: &Step) -> Vec<Action> {
    static_regex!(
        HEDGED_ASIDE,
        r"(?i)\((?:if|unless|optional|or) |\bif (?:it |they )?(?:still )?(?:exists?|present|any)\b"
    );
    let mut actions = Vec::new();
    // The context at the end of each item, which its nested items start from.
    let mut contexts: Vec<Context> = Vec::new();
    for item in &step.items {
        let from_caption = || Context {
            file: Sentence::read(&item.caption).terms.iter().find_map(Term::file).map(str::to_owned),
            symbol: None,
        };
        let mut reader = Reader {
            item,
            context: item.parent.map_or_else(from_caption, |parent| contexts[parent].clone()),
            is_stated: false,
            is_hedged: HEDGED_ASIDE.is_match(&item.text),
            actions: Vec::new(),
        };
        if matches!(item.list, List::Tasks | List::Artifacts) {
            reader.read_item();
        }
        actions.extend(reader.actions);
        contexts.push(reader.context);
    }
    actions
}

/// Reads one item of a step, clause by clause.
struct Reader<'a> {
    item: &'a Item,
    context: Context,
    /// Whether the item itself has named the context's file.
    is_stated: bool,
    /// It holds from the clause that hedges to the end of the item.
    is_hedged: bool,
    actions: Vec<Action>,
}

impl Reader<'_> {
    /// Records an operation on a file, or on a symbol that nothing marks as code.
    fn add(&mut self, operation: Operation) {
        self.actions.push(self.action(operation));
    }

    /// Records an operation on a symbol that is surely code.
    fn add_on_code(&mut self, operation: Operation) {
        self.actions.push(Action { is_code: true, ..self.action(operation) });
    }

    /// The action for an operation at this point of the item.
    fn action(&self, operation: Operation) -> Action {
        Action {
            operation,
            line: self.item.line,
            list: self.item.list,
            file: self.context.file.clone(),
            file_is_stated: self.is_stated,
            is_hedged: self.is_hedged,
            is_code: false,
        }
    }

    /// Notes the file that the item says it is about. `None` where it names several.
    fn state_file(&mut self, path: Option<&str>) {
        self.context.file = path.map(str::to_owned);
        self.is_stated = true;
    }

    /// Reads the item's shell commands, and then each of its clauses.
    fn read_item(&mut self) {
        static_regex!(HEDGE, r"\b(?:if|unless|optionally|as needed|or (?:create|add)|(?:create|add) or|may|e\.g)\b");
        self.read_move_commands();
        for (index, clause) in clauses(&Sentence::read(&self.item.text)).iter().enumerate() {
            self.is_hedged |= HEDGE.is_match(&clause.shape);
            let parts = ClauseParts::of(clause);
            self.read_location(clause, parts.as_ref().map(|parts| parts.verb));
            self.read_signature_changes(clause);
            self.read_type_replacement(clause);
            if let Some(parts) = &parts {
                self.read_file_objects(parts);
                self.read_enclosing_symbols(parts);
                self.read_symbol_objects(parts);
            } else {
                self.read_passive_change(clause);
                if index == 0 {
                    self.read_leading_file(clause);
                }
            }
        }
    }
}
