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

/// The clause without its opening adverb, and with the verb and the nouns that the rules know.
pub(super) fn simplified(clause: &Sentence) -> Sentence {
    static_regex!(
        OPENING,
        r"^[^\w]*(?:(?:first|second|third|fourth|then|next|finally|lastly|also|now|afterwards|after that|(?:we|i) (?:will|need to|must)|we'll|fully|completely|just|and),? )*"
    );
    static_regex!(
        KIND,
        r"\b(S) (?:react )?(?:component|hook|service|record|model|dto|protocol|controller|data class|composable)\b|\b(?:component|hook|record) (S)"
    );
    let shape = OPENING.replace(&clause.shape, "");
    let end = shape.find([' ', ':']).unwrap_or(shape.len());
    let known = SYNONYMS.iter().find(|(_, words)| words.split(' ').any(|word| word == &shape[..end]));
    let shape = format!("{}{}", known.map_or(&shape[..end], |(verb, _)| verb), &shape[end..]);
    let with_kind = |found: &Captures<'_>| if found.get(1).is_some() { "S class" } else { "class S" };
    Sentence { shape: KIND.replace_all(&shape, with_kind).into_owned(), terms: clause.terms.clone() }
}

/// Whether a text starts with a verb that orders work.
pub fn gives_an_order(text: &str) -> bool {
    ClauseParts::of(&simplified(&Sentence::read(text)))
        .is_some_and(|parts| parts.verb != Verb::In || parts.clause.names_a_file())
}

impl Reader<'_> {
    /// Reads the files that a clause happens in. Of several places, it is the last that "in" leads to.
    pub(super) fn read_places(&mut self, clause: &Sentence, parts: Option<&ClauseParts<'_>>) {
        static_regex!(
            WHERE,
            r"\b(?<lead>in|inside|from|to|into|at|under) (?:the |a )?(?<age>new |existing )?(?:file |module )?(F(?:(?:,? and |, )F)*)(?:$|[, ])"
        );
        static_regex!(
            ONLY_CITED,
            r"\b(?:as|like|pattern|patterns|defined|described|documented|specified|used|shown|listed|found|already|see|per|following|follow|using|use|mirror\w*|similar|matching|based|points?|links?|references?|reads?|writes?|saves?|stored?|outputs?|defaults?|results?|logs?)(?: \w+){0,3} $"
        );
        let places = WHERE.captures_iter(&clause.shape);
        let places: Vec<_> =
            places.filter(|it| !ONLY_CITED.is_match(&clause.shape[..it.get_match().start()])).collect();
        let Some(place) = places.iter().rfind(|place| &place["lead"] == "in").or(places.last()) else { return };
        let (verb, word) = parts.map_or((None, ""), |parts| (Some(parts.verb), parts.word));
        let operation = match (verb, &place["lead"], place.name("age").map(|age| age.as_str())) {
            (_, _, Some("new ")) => Operation::CreateFile,
            (Some(Verb::Create) | None, "in" | "to" | "into", Some(_)) => Operation::ChangeFile,
            (Some(Verb::Change), "in" | "inside", _) if matches!(word, "use" | "make") => Operation::ExtendFile,
            (Some(Verb::Change | Verb::Delete), "in" | "inside", _) | (Some(Verb::Delete), "from", _) => {
                Operation::ChangeFile
            }
            (Some(Verb::Move), "in" | "inside", _) if word.starts_with("rename") => Operation::ChangeFile,
            (Some(Verb::Move), "to" | "into" | "in", _) => Operation::NameFile,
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
        for path in paths {
            self.add(operation(path.into()));
        }
    }

    /// Reads the type that a clause adds something to, as in "add `email` to `User`".
    pub(super) fn read_extended_symbol(&mut self, ClauseParts { clause, word, .. }: &ClauseParts<'_>) {
        static_regex!(
            EXTENDED,
            r"^add [^,]*?\b(?:to|on|inside) (?:the )?(?:existing )?(S)(?:$|,| in F| class| method| function| interface| struct)"
        );
        if let Some(found) = EXTENDED.captures(&clause.shape).filter(|_| *word == "add") {
            for owner in terms(clause, &found, 1).iter().filter_map(Term::symbol) {
                self.add(Operation::Touch(owner.clone()));
            }
        }
    }

    /// Reads the marks beside the item's paths, such as "(new)", and notes the paths that nothing else has read.
    pub(super) fn read_remaining_files(&mut self) {
        static_regex!(
            MARKED,
            r"(?i)(?<before>\bnew(?: \w+)?:? )?`(?<code>[^`]+)`(?<after>\s*(?:[(\[—–←:-]\s*(?:new|create|to be created|neu|nuevo|新規|新建)(?:\s*[)\],;:—–-]| file\b|$)|（新))?"
        );
        for found in MARKED.captures_iter(&self.item.text) {
            let sentence = Sentence::read(&format!("`{}`", &found["code"]));
            let Some(path) = sentence.terms.first().and_then(Term::file).filter(|path| has_extension(path)) else {
                continue;
            };
            let is_about_it = |operation: &Operation| operation.files().any(|other| other == path);
            let is_called_new =
                found.name("before").is_some_and(|it| !it.as_str().ends_with(" in ") && !it.as_str().ends_with(" to "));
            if is_called_new || found.name("after").is_some() {
                self.actions
                    .retain(|it| !is_about_it(&it.operation) || matches!(it.operation, Operation::MoveFile(..)));
                self.add(Operation::CreateFile(path.into()));
            } else if !self.actions.iter().any(|action| is_about_it(&action.operation)) {
                self.add(Operation::MentionFile(path.into()));
            }
        }
    }
}
