//! The further wording of the formats whose templates prescribe none.

use regex::Captures;

use super::clause::{ClauseParts, Verb, terms};
use super::{Operation, Reader, Sentence, Term, has_extension};
use crate::text::static_regex;

/// Verbs, each line with the one that the rules know in their place.
const SYNONYMS: [(&str, &str); 5] = [
    ("add", "adds wire register hook expose export inject insert append include import mount declare"),
    (
        "update",
        "updates modifies patch amend revise expand tweak adapt rework bump improve teach wrap optimize optimise \
         restructure correct harden augment alter widen narrow tighten relax rewire",
    ),
    ("write", "build author draft develop document initialize initialise setup port"),
    ("remove", "removes deletes eliminate retire"),
    ("move", "relocate"),
];

/// The clause without its opening ID or adverb, and with a verb that the rules know.
pub(super) fn simplified(clause: &Sentence) -> Sentence {
    static_regex!(
        OPENING,
        r"^[^\w]*(?:[a-z]*-?[a-z]?[0-9][\w.-]* )?(?:(?:first|second|third|fourth|then|next|finally|lastly|also|now|afterwards|after that|(?:we|i) (?:will|need to|must)|we'll|fully|completely|just|and),? )*"
    );
    let shape = OPENING.replace(&clause.shape, "");
    let shape = without_file_noun(&shape);
    let end = shape.find([' ', ':']).unwrap_or(shape.len());
    let known = SYNONYMS.iter().find(|(_, words)| words.split(' ').any(|word| word == &shape[..end]));
    let shape = format!("{}{}", known.map_or(&shape[..end], |(verb, _)| verb), &shape[end..]);
    Sentence { shape, terms: clause.terms.clone() }
}

/// "create the robots fixture F" as "create F". In "create a test for module F" the file is another's.
fn without_file_noun(shape: &str) -> String {
    static_regex!(
        NAMED_FILE,
        r"^(create|write) ((?:[a-z-]+ ){1,4})(?:file|script|spec|fixture|module|test|helper|component|page|class|config|migration):? (?:at |named |called )?F"
    );
    static_regex!(
        LEADS_ON,
        r"\b(?:for|of|to|in|into|on|from|with|like|as|by|after|beside|around|against|and|that|which|using|covering|mirroring) "
    );
    match NAMED_FILE.captures(shape) {
        Some(found) if !LEADS_ON.is_match(&found[2]) => NAMED_FILE.replace(shape, "$1 F").into_owned(),
        _ => shape.to_owned(),
    }
}

/// The sentence with "class" for each other noun that marks a symbol as code, and a comma after an opening "in F".
/// In "`load()` in `Store`", the first gets the second for its owner. "F's S" becomes "S in F".
pub(super) fn with_known_nouns(sentence: &Sentence) -> Sentence {
    static_regex!(
        KIND,
        r"\b(S) (?:react |computed |helper |static )?(?:component|hook|service|record|model|dto|protocol|controller|data ?class|composable|schema|attribute|property|function|method)\b|\b(?:component|hook|record) (S)"
    );
    static_regex!(OPENS_WITH_PLACE, r"^in F (add|remove|delete|update|change|rename|replace)\b");
    static_regex!(OF_TYPE, r"S (?:class )?(?:in|on|of) S");
    static_regex!(ADJECTIVE, r"\b(remove|delete|rename|update|modify) the [a-z-]+(?:ed|ant|ary|ate|ous|al) S");
    static_regex!(
        FROM_SOMEWHERE,
        r"\b(remove|delete) (?:duplicate |redundant )?(S(?: class| function| method)?) from (?:the )?[a-z-]+(?:$|[.,;])"
    );
    static_regex!(NEW_FILE, r"\b(add|create|write) (?:the|an?) (?:failing|initial|empty|shared|small|minimal) F");
    static_regex!(
        DEAD_CODE,
        r"\b(?:remove|delete) (?:the )?(?:dead|unused|obsolete|legacy|old) (?:tool|file|module|component|script|page|hook|service|function|method|classe|helper)s(?::| like| such as) ([FS])"
    );
    let with_kind = |found: &Captures<'_>| if found.get(1).is_some() { "S class" } else { "class S" };
    let shape = OPENS_WITH_PLACE.replace(&sentence.shape, "in F, $1");
    let shape = ADJECTIVE.replace_all(&shape, "$1 the S");
    let shape = FROM_SOMEWHERE.replace_all(&shape, "$1 $2,");
    let shape = NEW_FILE.replace_all(&shape, "$1 F");
    let shape = DEAD_CODE.replace_all(&shape, "remove $1");
    let mut known = Sentence { shape: KIND.replace_all(&shape, with_kind).into_owned(), terms: sentence.terms.clone() };
    while let Some(offset) = known.shape.find("F's S") {
        let first = known.terms_in(0..offset).len();
        known.terms.swap(first, first + 1);
        known.shape.replace_range(offset..offset + "F's S".len(), "S in F");
    }
    for found in OF_TYPE.find_iter(&known.shape) {
        let first = known.terms_in(0..found.start()).len();
        if let [Term::Symbol(member), Term::Symbol(owner), ..] = &mut known.terms[first..]
            && owner.name.starts_with(char::is_uppercase)
            && member.arguments.is_some()
        {
            member.owner.get_or_insert_with(|| owner.name.clone());
        }
    }
    known
}

/// Whether a text starts with a verb that orders work.
pub fn gives_an_order(text: &str) -> bool {
    ClauseParts::of(&simplified(&Sentence::read(text)))
        .is_some_and(|parts| parts.verb != Verb::In || parts.clause.names_a_file())
}

impl Reader<'_> {
    /// Reads the files that a clause happens in. Those that "in" leads to come before any other.
    pub(super) fn read_places(&mut self, clause: &Sentence, parts: Option<&ClauseParts<'_>>) {
        static_regex!(
            WHERE,
            r"\b(?<lead>in|inside|from|to|into|at|under) (?:the |a )?(?<age>new |existing )?(?:file |module )?(F(?:(?:,? and |, )F)*)(?:$|[, ])"
        );
        static_regex!(
            ONLY_CITED,
            r"\b(?:(?:as|like|defined|described|documented|specified|used|shown|listed|found|already|see|per|following|follow|mirror\w*|similar|based|same)(?: \w+){0,3}|points?|links?|references?|reads?|writes?|saves?|stored?|defaults?|logs?) $"
        );
        let places = WHERE.captures_iter(&clause.shape);
        let places: Vec<_> =
            places.filter(|it| !ONLY_CITED.is_match(&clause.shape[..it.get_match().start()])).collect();
        let is_in = |place: &&Captures<'_>| &place["lead"] == "in";
        let chosen: Vec<_> = if places.iter().any(|it| is_in(&it)) {
            places.iter().filter(is_in).collect()
        } else {
            places.last().into_iter().collect()
        };
        for (position, place) in chosen.iter().enumerate() {
            // A further place may belong to a verb that is not known.
            self.read_place(clause, parts.filter(|_| position == 0), place);
        }
        if chosen.len() > 1 {
            self.state_file(None);
        }
    }

    /// Reads what happens to the files of one place.
    fn read_place(&mut self, clause: &Sentence, parts: Option<&ClauseParts<'_>>, place: &Captures<'_>) {
        let (verb, word) = parts.map_or((None, ""), |parts| (Some(parts.verb), parts.word));
        let moves_a_file = parts.is_some_and(|it| {
            it.objects.iter().any(|term| term.file().is_some()) && it.rest.shape.starts_with(['t', 'f', 'i'])
        });
        let operation = match (verb, &place["lead"], place.name("age").map(|age| age.as_str())) {
            (_, _, Some("new ")) => Operation::CreateFile,
            (Some(Verb::Create) | None, "in" | "to" | "into", Some(_)) => Operation::ChangeFile,
            (Some(Verb::Change), "in" | "inside", _) if matches!(word, "use" | "make") => Operation::ExtendFile,
            (Some(Verb::Change | Verb::Delete), "in" | "inside", _) | (Some(Verb::Delete), "from", _) => {
                Operation::ChangeFile
            }
            (Some(Verb::Move), "in" | "inside", _) if word.starts_with("rename") => Operation::ChangeFile,
            (Some(Verb::Move), "to" | "into" | "in", _) if !moves_a_file => Operation::NameFile,
            (Some(Verb::Create), "to" | "into", _) if word.starts_with("add") => Operation::ExtendFile,
            (Some(Verb::In), "in" | "inside", _) => Operation::ExtendFile,
            (Some(Verb::Create), "in" | "to" | "into" | "at", _) => Operation::AddToFile,
            (None, "in", _) => Operation::NameFile,
            _ => return,
        };
        let paths = terms(clause, place, 3).iter().filter_map(Term::file);
        let paths: Vec<_> = paths.filter(|path| has_extension(path)).collect();
        if !paths.is_empty() && verb != Some(Verb::Move) || word.starts_with("rename") {
            self.state_file(paths.first().copied().filter(|_| paths.len() == 1));
        }
        // "Create `a.py` after the pattern in `b.py`" works on the first alone.
        let own: Vec<_> = parts.iter().flat_map(|parts| parts.objects).filter_map(Term::file).collect();
        for path in
            paths.into_iter().filter(|path| own.is_empty() || own.contains(path) || word == "extract" || word == "move")
        {
            self.add(operation(path.into()));
        }
    }

    /// Reads the symbols that a clause creates or moves, and the type that it adds something to.
    pub(super) fn read_loose_symbols(
        &mut self,
        ClauseParts { clause, word, objects, rest, has_kind, .. }: &ClauseParts<'_>,
    ) {
        static_regex!(
            EXTENDED,
            r"^add [^,]*?\b(?:to|on|inside) (?:the )?(?:existing )?(S)(?:$|,| in F| class| interface| struct)"
        );
        static_regex!(TO_A_FILE, r"^(?:from (?:the )?[FS] )?(?:to|into) (?:the |a )?(?:new )?F");
        static_regex!(IS_WHOLE, r"^(?:$|,|(?:to|in|with|that|for)\b)");
        if let Some(found) = EXTENDED.captures(&clause.shape) {
            for owner in terms(clause, &found, 1).iter().filter_map(Term::symbol) {
                self.add(Operation::Touch(owner.clone()));
            }
        }
        for symbol in objects.iter().filter_map(Term::symbol) {
            let is_code = *has_kind || symbol.arguments.is_some();
            if matches!(*word, "create" | "add" | "implement" | "define") && is_code && IS_WHOLE.is_match(&rest.shape) {
                self.add_on_code(Operation::Create(symbol.clone()));
            } else if *word == "move" && TO_A_FILE.is_match(&rest.shape) {
                self.add(Operation::Move(symbol.clone()));
            }
        }
    }

    /// Takes what the item renames, moves or removes for merely changed, if it says that the old name lives on.
    pub(super) fn spare_aliases(&mut self) {
        static_regex!(
            KEEPS,
            r"(?i)\b(?:keep|leav|retain|add)\w* [^.;]*\b(?:alias|wrapper|shim|re-?export|forward|delegat)"
        );
        if KEEPS.is_match(&self.item.text) {
            for action in &mut self.actions {
                if let Operation::Rename(symbol) | Operation::Move(symbol) | Operation::Remove(symbol) =
                    &action.operation
                {
                    action.operation = Operation::Change(symbol.clone());
                }
            }
        }
    }

    /// Reads the marks beside the item's paths, such as "(new)", and notes the paths that nothing else has read.
    pub(super) fn read_remaining_files(&mut self) {
        static_regex!(
            MARKED,
            r"(?i)(?<before>\bnew(?: \w+)?:? )?`(?<code>[^`]+)`(?<after>\s*(?:[(\[—–←:-]\s*(?:new|create|to be created|neu|nuevo|新規|新建)(?:\s*[)\],;:—–-]| file\b|$)|（新))?(?<gone>\s*[(\[](?:delete|remove)d?[)\]])?"
        );
        for found in MARKED.captures_iter(&self.item.text) {
            let sentence = Sentence::read(&format!("`{}`", &found["code"]));
            let is_path = |path: &&str| has_extension(path) || (path.ends_with('/') && found.name("gone").is_some());
            let Some(path) = sentence.terms.first().and_then(Term::file).filter(is_path) else { continue };
            let is_about_it = |operation: &Operation| operation.files().any(|other| other == path);
            let is_called_new =
                found.name("before").is_some_and(|it| !it.as_str().ends_with(" in ") && !it.as_str().ends_with(" to "));
            // A bare `result.json` may be one that the program writes.
            let is_called_new = is_called_new && (path.contains('/') || found.get_match().start() < 10);
            if found.name("gone").is_some() {
                self.actions.retain(|action| !is_about_it(&action.operation));
                self.add(Operation::DeleteFile(path.into()));
            } else if is_called_new || found.name("after").is_some() {
                self.actions
                    .retain(|it| !is_about_it(&it.operation) || matches!(it.operation, Operation::MoveFile(..)));
                self.add(Operation::CreateFile(path.into()));
            } else if !self.actions.iter().any(|action| is_about_it(&action.operation)) {
                self.add(Operation::MentionFile(path.into()));
            }
        }
    }
}
