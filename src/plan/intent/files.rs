//! What a clause does to files.

use super::clause::{Parts, Verb, terms};
use super::{Deed, Reader, Sentence, Term, has_extension};
use crate::plan::document::List;
use crate::text::static_regex;

impl Reader<'_> {
    pub(super) fn moves_in_commands(&mut self) {
        static_regex!(MOVED, r"\b(?:git )?mv ([\w./-]+) ([\w./-]+)");
        for found in MOVED.captures_iter(&self.item.text) {
            self.add(Deed::MoveFile(found[1].into(), found[2].into()), false);
        }
    }

    /// "… in `src/a.rs`".
    pub(super) fn place(&mut self, clause: &Sentence, verb: Option<Verb>) {
        static_regex!(WHERE, r"\b(in|inside|from|to|into|of) (?:the )?(?:file )?(F)(?:$|[, ])");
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
    }

    /// "`src/a.rs` (modified)", or "`src/a.rs`: …".
    pub(super) fn without_verb(&mut self, clause: &Sentence, is_first: bool) {
        static_regex!(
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

    pub(super) fn files(&mut self, Parts { verb, word, objects, rest, has_kind, .. }: &Parts<'_>) {
        static_regex!(
            WHOLE,
            r"^(?:$|,|(?:files?|directory|folder|module|entirely|completely|and|since|because|once|now|as|after|if)\b)"
        );
        static_regex!(
            ONLY_MENTIONED,
            r"^(?:imports?|references?|links?|paths?|entry|entries|routes?|calls?|mentions?|usages?|->|→|(?:with|to|by) F)"
        );
        static_regex!(TO, r"^(?:files? |directory |folder )?(?:to|into|as|->|→) (?:the )?F");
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
}
