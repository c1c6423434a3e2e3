//! What a step says that it will do to files and symbols. Wording that leaves doubt yields nothing.

mod clause;
mod files;
mod free_wording;
mod hedges;
mod mid_sentence;
mod sentence;
mod signatures;
mod symbols;

use clause::{ClauseParts, clauses};
pub use free_wording::gives_an_order;
pub use sentence::{Sentence, Symbol, Term, has_extension, split_joined_files};

use super::document::{Item, List, Plan};
use crate::text::static_regex;

/// One thing that a task or an artifact of a step orders.
pub struct Action {
    pub operation: Operation,
    pub line: u32,
    /// The index of its item in the step.
    pub item: usize,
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
    /// Something is added to it, in words that expect it to be there.
    ExtendFile(String),
    /// It is named, and nothing is known to happen to it.
    MentionFile(String),
    ChangeFile(String),
    DeleteFile(String),
    /// From the first path to the second.
    MoveFile(String, String),
    /// The symbol is changed, in a way that is not said.
    Change(Symbol),
    /// Something in it is changed.
    Touch(Symbol),
    /// It is used, in words that may also be said of something new.
    Use(Symbol),
    ChangeSignature(Symbol, Breakage, SignatureEdit),
    Create(Symbol),
    /// To another file.
    Move(Symbol),
    Remove(Symbol),
    Rename(Symbol),
    ReplaceType {
        old: Symbol,
        new: Symbol,
    },
}

impl Operation {
    /// The paths that it names.
    pub fn files(&self) -> impl Iterator<Item = &str> {
        let (first, second) = match self {
            Self::MoveFile(from, to) => (Some(from.as_str()), Some(to.as_str())),
            Self::MentionFile(path) => (Some(path.as_str()), None),
            _ => (self.written_file(), None),
        };
        first.into_iter().chain(second)
    }

    /// The file that it writes to or deletes.
    pub fn written_file(&self) -> Option<&str> {
        match self {
            Self::CreateFile(path)
            | Self::NameFile(path)
            | Self::AddToFile(path)
            | Self::ExtendFile(path)
            | Self::ChangeFile(path)
            | Self::DeleteFile(path) => Some(path),
            _ => None,
        }
    }

    /// The symbol that it needs to be there.
    pub fn changed_symbol(&self) -> Option<&Symbol> {
        match self {
            Self::Change(symbol)
            | Self::Touch(symbol)
            | Self::Use(symbol)
            | Self::ChangeSignature(symbol, ..)
            | Self::Remove(symbol)
            | Self::Rename(symbol) => Some(symbol),
            Self::ReplaceType { old, .. } => Some(old),
            _ => None,
        }
    }
}

/// What changes in a signature, as far as that tells one call from another.
#[derive(Clone, Debug, PartialEq)]
pub enum SignatureEdit {
    /// The parameter of this name goes.
    RemoveParameter(String),
    /// Only what it returns.
    Result,
    Other,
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

/// Reads the actions in the tasks and artifacts of the step at `index`, in order.
pub fn actions(plan: &Plan, index: usize) -> Vec<Action> {
    static_regex!(
        HEDGED_ASIDE,
        r"(?i)\((?:if|unless|optional|or) |\bif (?:it |they )?(?:still )?(?:exists?|present|any)\b"
    );
    let mut actions = Vec::new();
    // The context at the end of each item, which its nested items start from.
    let mut contexts: Vec<Context> = Vec::new();
    for (position, item) in plan.steps[index].items.iter().enumerate() {
        let from_caption = || Context {
            file: Sentence::read(&item.caption).terms.iter().find_map(Term::file).map(str::to_owned),
            symbol: None,
        };
        let mut reader = Reader {
            item,
            position,
            is_free: !plan.is_tugplan(),
            context: item
                .parent
                .filter(|parent| plan.is_tugplan() || plan.steps[index].items[*parent].caption == item.caption)
                .map_or_else(from_caption, |parent| contexts[parent].clone()),
            is_stated: false,
            is_hedged: if plan.is_tugplan() {
                HEDGED_ASIDE.is_match(&item.text)
            } else {
                hedges::hedges_item(&item.text)
            },
            actions: Vec::new(),
        };
        if item.list.is_work() {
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
    /// The item's index in its step.
    position: usize,
    /// Whether its format prescribes no wording, so that more is read.
    is_free: bool,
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
            item: self.position,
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
        self.read_move_commands();
        if self.is_free {
            return self.read_free_item();
        }
        for (index, clause) in clauses(&Sentence::read(&self.item.text)).iter().enumerate() {
            self.is_hedged |= hedges::has_hedge(&clause.shape);
            self.read_clause(clause, index);
        }
    }

    /// Reads an item of a format that prescribes no wording: its clauses, and then what those have left.
    fn read_free_item(&mut self) {
        let is_hedged_throughout = self.is_hedged;
        let only_looks = hedges::opens_with_a_look(&self.item.text);
        let sentence = free_wording::with_known_nouns(&Sentence::read(&self.item.text));
        let mut is_conditional = is_hedged_throughout;
        for (index, clause) in clauses(&sentence).iter().map(free_wording::simplified).enumerate() {
            is_conditional |= hedges::hedges_clause(&clause.shape);
            self.is_hedged = is_conditional || (only_looks && (index == 0 || ClauseParts::of(&clause).is_none()));
            self.read_clause(&clause, index);
        }
        self.is_hedged = is_hedged_throughout || only_looks;
        self.read_mid_sentence();
        self.is_hedged |= hedges::has_hedge(&sentence.shape);
        self.read_remaining_files();
        self.spare_aliases();
    }

    /// Reads the clause at this position of the item.
    fn read_clause(&mut self, clause: &Sentence, index: usize) {
        let parts = ClauseParts::of(clause);
        if self.is_free {
            self.read_places(clause, parts.as_ref());
        } else {
            self.read_location(clause, parts.as_ref().map(|parts| parts.verb));
        }
        self.read_signature_changes(clause);
        self.read_type_replacement(clause);
        let Some(parts) = &parts else {
            self.read_passive_change(clause);
            if index == 0 {
                self.read_leading_file(clause);
            }
            return;
        };
        self.read_file_objects(parts);
        self.read_enclosing_symbols(parts);
        if self.is_free {
            self.read_loose_symbols(parts);
        }
        self.read_symbol_objects(parts);
    }
}
