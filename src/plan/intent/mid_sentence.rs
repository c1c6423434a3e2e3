//! Orders that do not open their clause: "…, starting by deleting `a.ts`", or "`load` takes a further argument".

use regex::Regex;

use super::clause::{FILLER, KIND, PARAMETER, terms};
use super::{Breakage, Operation, Reader, Sentence, SignatureEdit, Symbol, Term, free_wording, has_extension};
use crate::text::static_regex;

/// The most symbols of one sentence that are taken for used.
const MAX_USES: usize = 20;

impl Reader<'_> {
    /// Reads the whole item, asides included, for what its clauses have not given.
    pub(super) fn read_mid_sentence(&mut self) {
        static_regex!(ASIDE, r"(`[^`]*`)|[()]");
        static_regex!(
            DENIED,
            r"\b(?:not|never|without|no|don't|nor|whether|when|once|until|would|could|if|unless|may|optionally|or|e\.g)\b"
        );
        let flat = ASIDE.replace_all(&self.item.text, |found: &regex::Captures<'_>| {
            found.get(1).map_or(", ".to_owned(), |code| code.as_str().into())
        });
        let whole = free_wording::with_known_nouns(&Sentence::read(&flat));

        // What follows a denial or a condition is no order.
        let end = DENIED.find(&whole.shape).map_or(whole.shape.len(), |found| found.end());
        let sentence = whole.part(0..end);
        self.read_files_mid_sentence(&sentence);
        self.read_removals(&sentence);
        self.read_new_signatures(&sentence);
        self.read_existing_symbols(&whole);
    }

    /// Reads "by editing F", "the existing F" and "F is deleted".
    fn read_files_mid_sentence(&mut self, sentence: &Sentence) {
        static_regex!(
            EDITED,
            &format!(
                r"\b(?:(?:edit|updat|modify|chang|extend|patch)(?:e|ing)? {FILLER}|existing (?:file )?)(F)(?:$|[,.;:]| (?:to|with|so|and|by|file)\b)"
            )
        );
        static_regex!(
            DELETED,
            &format!(
                r"\b(?:delet|remov)(?:e|ing) {FILLER}(?:file )?(F)(?:$|[,.;]| (?:and|entirely|since|because)\b)|(?:^|, |; )(F) (?:is|will be|gets) (?:deleted|removed)"
            )
        );
        for (shape, operation) in
            [(&EDITED, Operation::ChangeFile as fn(String) -> Operation), (&DELETED, Operation::DeleteFile)]
        {
            for path in captured(shape, sentence).filter_map(Term::file).filter(|path| has_extension(path)) {
                if !self.actions.iter().any(|action| action.operation.files().any(|other| other == path)) {
                    self.add(operation(path.into()));
                }
            }
        }
    }

    /// Reads "and drop S", "S, which is deleted" and "rename its S in F to S".
    fn read_removals(&mut self, sentence: &Sentence) {
        static_regex!(
            REMOVED,
            &format!(
                r"(?:^|[,;:] |\band |\bthen |\bby |\balso )(?:remove|delete|drop|removing|deleting) (?:its )?{FILLER}(?:{KIND} )?(S)(?: {KIND})?(?:$|[,.;]| (?:entirely|since|because|as|which|in F|from F)\b)|(S)(?: {KIND})?(?: in F)?(?:, which| that)? (?:is|can be|will be|gets) (?:now |then )?(?:removed|deleted)(?:$|[,.;])"
            )
        );
        static_regex!(
            RENAMED,
            &format!(
                r"\brenam(?:e|ing) (?:its )?{FILLER}(?:{KIND} )?(S)(?: {KIND})?(?: (?:in|on|of) [FS])? (?:to|as|->|→) S|(S)(?: {KIND})? (?:is|will be|gets) renamed"
            )
        );
        for (shape, operation) in
            [(&REMOVED, Operation::Remove as fn(Symbol) -> Operation), (&RENAMED, Operation::Rename)]
        {
            for symbol in captured(shape, sentence).filter_map(Term::symbol) {
                let takes_it = |operation: &Operation| matches!(operation, Operation::Remove(it) | Operation::Rename(it) if it.name == symbol.name);
                if !self.actions.iter().any(|action| takes_it(&action.operation)) {
                    self.add_on_symbol(operation(symbol.clone()), symbol);
                }
            }
        }
    }

    /// Reads "`f(a)` becomes `f(a, b)`" and "S takes a further argument".
    fn read_new_signatures(&mut self, sentence: &Sentence) {
        static_regex!(RESPELT, r"(S)(?: in [FS])? (?:becomes|to|→|->) (S)");
        static_regex!(
            TAKES,
            &format!(
                r"(S)(?: {KIND})? (?:(?:now|will|must|should|also) )*(?:takes?|accepts?|requires?|gains?|gets?) (?:an?|one|two) (?:new|extra|additional|further|required|second|third|fourth|fifth)\b[^.;]*?(?:{PARAMETER}|S|C)|\bgive (S) [^.;]*\b(?:{PARAMETER}|required)|\badd an? (?:\w+ |[SC] ){{0,4}}{PARAMETER}(?: [SC])? to (?:the )?(S)|^in (S)[ ,]+(?:in F[ ,]+)?add an? (?:\w+ |[SC] ){{0,4}}{PARAMETER}\b"
            )
        );
        static_regex!(OPTIONAL, r"(?i)optional|(?:with a|by) default|defaults? to|defaulting|\?:|\w ?= ?\S");
        static_regex!(OF_CALLS, r"\b(?:calls?|callers?|call sites?|invocations?)\b");
        let respelt = RESPELT.captures_iter(&sentence.shape).filter_map(|found| {
            let [old, new] = [1, 2].map(|group| terms(sentence, &found, group).first().and_then(Term::symbol));
            let is_of_calls = OF_CALLS.is_match(&sentence.shape[..found.get_match().start()]);
            old.zip(new).filter(|(old, new)| {
                old.name == new.name && new.arguments.is_some() && old.arguments != new.arguments && !is_of_calls
            })
        });
        let breakage = if OPTIONAL.is_match(&self.item.text) { Breakage::UnlessOptional } else { Breakage::Certain };
        for symbol in respelt.map(|(old, _)| old).chain(captured(&TAKES, sentence).filter_map(Term::symbol)) {
            let is_known = |operation: &Operation| matches!(operation, Operation::ChangeSignature(it, ..) if it.name == symbol.name);
            if !self.actions.iter().any(|action| is_known(&action.operation)) {
                self.add_on_code(Operation::ChangeSignature(symbol.clone(), breakage, SignatureEdit::Other));
            }
        }
    }

    /// Reads the symbols that the item takes to be there: "the existing S", "modify S", and any that nothing before it makes.
    fn read_existing_symbols(&mut self, sentence: &Sentence) {
        static_regex!(
            EXISTING,
            &format!(r"\b(?:existing|current|modify|modifying|edit|editing|updating) (?:the )?(?:{KIND} )?(S)")
        );
        static_regex!(
            MAKES,
            r"\b(?:add|creat|new|defin|implement|introduc|writ|extract|declar|expos|return|nam|call(?:ed)? it|emit)\w*|→|->"
        );
        static_regex!(
            IN_PLACE,
            r"\b(?:in|inside|within|of|from|on|after|before|via|using|calls?|use|reuse) (?:the )?$"
        );
        let is_used = |(offset, _): &(usize, &str)| {
            !MAKES.is_match(&sentence.shape[..*offset]) || IN_PLACE.is_match(&sentence.shape[..*offset])
        };
        let used = sentence
            .shape
            .match_indices('S')
            .take(MAX_USES)
            .filter(is_used)
            .flat_map(|(at, _)| sentence.terms_in(at..at + 1));
        let existing =
            captured(&EXISTING, sentence).filter_map(Term::symbol).map(|it| (it, Operation::Touch(it.clone())));
        for (symbol, operation) in
            existing.chain(used.filter_map(Term::symbol).map(|it| (it, Operation::Use(it.clone()))))
        {
            if !self
                .actions
                .iter()
                .any(|action| action.operation.changed_symbol().is_some_and(|it| it.name == symbol.name))
            {
                // The item's file need not be the symbol's.
                let file = self.context.file.take();
                self.add_on_symbol(operation, symbol);
                self.context.file = file;
            }
        }
    }

    /// Records an operation on a symbol, which is surely code if it is written as a call.
    fn add_on_symbol(&mut self, operation: Operation, symbol: &Symbol) {
        if symbol.arguments.is_some() { self.add_on_code(operation) } else { self.add(operation) }
    }
}

/// The terms that the groups of each match capture.
fn captured<'a>(shape: &'a Regex, sentence: &'a Sentence) -> impl Iterator<Item = &'a Term> {
    let groups = move |found: regex::Captures<'_>| {
        (1..found.len()).flat_map(|group| terms(sentence, &found, group)).collect::<Vec<_>>()
    };
    shape.captures_iter(&sentence.shape).flat_map(groups)
}
