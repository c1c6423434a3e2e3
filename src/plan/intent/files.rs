//! What a clause does to files.

use super::clause::{ClauseParts, Verb, terms};
use super::{Operation, Reader, Sentence, Term, has_extension};
use crate::plan::document::List;
use crate::text::static_regex;

impl Reader<'_> {
    /// Reads each `mv a b` in the item.
    pub(super) fn read_move_commands(&mut self) {
        static_regex!(MOVED, r"\b(?:git )?mv ([\w./-]+) ([\w./-]+)");
        for found in MOVED.captures_iter(&self.item.text) {
            self.add(Operation::MoveFile(found[1].into(), found[2].into()));
        }
    }

    /// Reads where a clause happens, as in "… in `src/a.rs`", if it names just one such place.
    pub(super) fn read_location(&mut self, clause: &Sentence, verb: Option<Verb>) {
        static_regex!(WHERE, r"\b(in|inside|from|to|into|of) (?:the )?(?:file )?(F)(?:$|[, ])");
        let places: Vec<_> = WHERE.captures_iter(&clause.shape).collect();
        let [place] = &places[..] else { return };
        let path = terms(clause, place, 2).iter().find_map(Term::file);
        let Some(path) = path.filter(|path| has_extension(path)) else { return };
        let operation = match (verb, &place[1]) {
            (Some(Verb::Change | Verb::Delete | Verb::Move), "in" | "inside") | (Some(Verb::Delete), "from") => {
                Operation::ChangeFile
            }
            (Some(Verb::Create), "to" | "in" | "into") | (Some(Verb::In), "in" | "inside") => Operation::AddToFile,
            (None, "in") if self.item.list == List::Artifacts => Operation::AddToFile,
            _ => return,
        };
        self.state_file(Some(path));
        self.add(operation(path.into()));
    }

    /// Reads an item that starts with a file and no verb: "`src/a.rs` (modified)", or "`src/a.rs`: …".
    pub(super) fn read_leading_file(&mut self, clause: &Sentence) {
        static_regex!(
            MARK,
            r"(?i)^\W*[^\s`*]+(?:[`*]+|\s)[^\w;]*(?:(?<new>new(?: file| module|\)|$)|created\b)|(?<gone>(?:deleted?|removed?)\W*$)|(?:modif|updat|edit|chang|rewrit|remov|replac|refactor)\w*\b)"
        );
        if !clause.shape.starts_with('F') {
            return;
        }
        let Some(path) = clause.terms.first().and_then(Term::file) else { return };
        self.state_file(Some(path));
        let operation = match MARK.captures(&self.item.text) {
            Some(mark) if mark.name("new").is_some() => Operation::CreateFile,
            Some(mark) if mark.name("gone").is_some() => Operation::DeleteFile,
            Some(_) => Operation::ChangeFile,
            None => Operation::NameFile,
        };
        self.add(operation(path.into()));
    }

    /// Reads what the verb does to the files that are its objects.
    pub(super) fn read_file_objects(
        &mut self,
        ClauseParts { verb, word, objects, rest, has_kind, .. }: &ClauseParts<'_>,
    ) {
        static_regex!(
            WHOLE,
            r"^(?:$|,|(?:files?|directory|folder|module|entirely|completely|and|since|because|once|now|as|after|if)\b)"
        );
        static_regex!(
            ONLY_MENTIONED,
            r"^(?:imports?|references?|links?|paths?|entry|entries|routes?|calls?|mentions?|usages?|->|→|(?:with|to|by) F)"
        );
        static_regex!(TO, r"^(?:files? |directory |folder )?(?:to|into|as|->|→) (?:the )?F");
        static_regex!(MOVED_FROM, r"^from [^FS]*F[^FS]* to [^FS]*F$");
        let paths: Vec<_> = objects.iter().filter_map(Term::file).collect();
        for (position, path) in paths.iter().enumerate() {
            let operation = match verb {
                // In a loose list, "new" is said of the first alone.
                Verb::Create if self.is_free && *word == "new" && position > 0 => Operation::NameFile,
                Verb::Move if self.is_free && MOVED_FROM.is_match(&rest.shape) => {
                    if let Some(to) = rest.terms.iter().filter_map(Term::file).next_back() {
                        self.add(Operation::MoveFile((*path).into(), to.into()));
                    }
                    continue;
                }
                Verb::Create
                    if matches!(*word, "create" | "created" | "new") && WHOLE.is_match(&rest.shape)
                        || rest.shape.starts_with("with") =>
                {
                    Operation::CreateFile
                }
                Verb::Create => Operation::NameFile,
                Verb::Change
                    if *word != "use"
                        && (!ONLY_MENTIONED.is_match(&rest.shape)
                            || (self.is_free && rest.shape.starts_with("→ ") && !rest.shape.starts_with("→ F"))) =>
                {
                    Operation::ChangeFile
                }
                // "Delete the `a.rs` tests" leaves the file.
                Verb::Delete if WHOLE.is_match(&rest.shape) && (!has_kind || path.contains("test")) => {
                    Operation::DeleteFile
                }
                Verb::Move if TO.is_match(&rest.shape) => {
                    if let Some(to) = rest.terms.first().and_then(Term::file) {
                        self.add(Operation::MoveFile((*path).into(), to.into()));
                    }
                    continue;
                }
                _ => continue,
            };
            // In "update `load()`, `a.rs`" the two have nothing to do with each other.
            let count = if self.is_free { objects.len() } else { paths.len() };
            self.state_file((count == 1).then_some(*path));
            self.add(operation((*path).into()));
        }
    }
}
