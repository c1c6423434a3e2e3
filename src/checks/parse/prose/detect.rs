//! Finds the code spans of a paragraph that it asks to have run, with a method for each form of sentence.

use super::wording::{
    ends_in_preposition, grammar, is_illustration, is_likewise, is_prohibition, is_remedy, may_require,
    only_says_to_verify, speaks_of_passing, speaks_of_silence, subject_of,
};
use super::{Certainty, Intro, Paragraph};
use crate::checks::parse::code::{CodeKind, is_checker};
use crate::checks::parse::exit_status;
use crate::checks::word_list::has_word;
use crate::text::static_regex;

impl<'a> Paragraph<'a> {
    /// Each code span that it may ask to have run, and how surely. `intro` is what the paragraph above says of it.
    pub fn commands(&self, intro: Intro) -> Vec<(&'a str, Certainty)> {
        if intro == Intro::Illustration {
            return Vec::new();
        }
        let mut certainties: Vec<Option<Certainty>> = vec![None; self.codes.len()];
        for (index, sentence) in self.sentences.iter().enumerate().filter(|(_, sentence)| sentence.contains('`')) {
            let found = [
                self.in_any_grammar(sentence),
                self.in_instruction(index),
                self.in_requirement(sentence),
                self.in_silence_requirement(sentence),
            ];
            for (code, certainty) in found.into_iter().flatten() {
                if certainties[code] != Some(Certainty::Required) {
                    certainties[code] = Some(certainty);
                }
            }
        }
        // Beside one required command, "`b` must be quiet" is likely another.
        if certainties.contains(&Some(Certainty::Required)) {
            for span in self.sentences.iter().flat_map(|sentence| self.spans_with_must(sentence)) {
                certainties[span].get_or_insert(Certainty::Ambiguous);
            }
            self.add_follow_ups(&mut certainties);
        }
        if intro.is_requirement() {
            for (code, certainty) in self.in_list_item(intro) {
                certainties[code] = Some(certainty);
            }
        }
        self.apply_caveats(&mut certainties);
        self.codes.iter().zip(certainties).filter_map(|(code, certainty)| Some((*code, certainty?))).collect()
    }

    /// The commands in "`a` must pass and `b` must report no errors", or in "All tests must pass: `a`".
    fn in_requirement(&self, sentence: &str) -> Vec<(usize, Certainty)> {
        if !may_require(sentence) && !has_word(sentence, "compile build typecheck check") {
            return Vec::new();
        }
        static_regex!(LIKEWISE, &grammar(",? (?:and so|as) (?:must|should) (LIST)|,? and (LIST),? (?:too|as well)\\b"));
        let sentence = LIKEWISE.replace_all(sentence, " and $1$2 must pass");
        [self.named_before_verb(&sentence), self.named_after_verb(&sentence)].concat()
    }

    /// The commands that are the subjects of clauses such as "`a` must pass".
    fn named_before_verb(&self, sentence: &str) -> Vec<(usize, Certainty)> {
        static_regex!(CLAUSE, &grammar(r"(LIST)(?: ?[,:—–-]| and| which)? (?:(?:it|this|they|which) )?PASSES\b"));
        static_regex!(
            OPENING,
            "^(?:[^`]*[,:—–] ?|[^`]* - )?(?:(?:please )?(?:ensure|make sure|verify|check|confirm)(?: that)? )?\
             (?:running |run |(?:both|all|each)(?: of)? |also )?$"
        );
        static_regex!(JOINT, "(?:^|,| and| but| then| while) (?:also )?$");
        static_regex!(PLAIN_END, &grammar("^PLAINLY$"));
        static_regex!(
            END,
            "^(?:,? (?:with|without|cleanly|clean|before|after|on|in|for|and|when|locally|too|as well|so|because|since|otherwise|to keep|or (?:else|the|ci|it|your))(?: .*)?)?$"
        );
        let clauses: Vec<_> = CLAUSE.captures_iter(sentence).collect();
        let mut found = Vec::new();
        let mut previous_end = 0;
        let mut is_requiring = false;
        for (index, clause) in clauses.iter().enumerate() {
            let whole = clause.get_match();
            let before = &sentence[previous_end..whole.start()];
            let after = match clauses.get(index + 1) {
                Some(next) => {
                    let between = &sentence[whole.end()..next.get_match().start()];
                    JOINT.find(between).map_or(between, |joint| &between[..joint.start()])
                }
                None => &sentence[whole.end()..],
            };
            let after = after.trim_end_matches(',');
            previous_end = whole.end();
            if is_illustration(before) {
                break;
            }
            let is_joined = is_requiring && JOINT.is_match(before);
            is_requiring = !is_prohibition(before) && (is_joined || OPENING.is_match(before));
            if is_requiring && (PLAIN_END.is_match(after) || after.trim_start_matches(',').starts_with(" and `")) {
                found.extend(self.require_spans(&clause[1], CodeKind::Name));
            } else if is_requiring && END.is_match(after) {
                found.extend(self.require_spans(&clause[1], CodeKind::Words));
            } else if PLAIN_END.is_match(after) && !ends_in_preposition(before) {
                found.extend(as_ambiguous(self.require_spans(&clause[1], CodeKind::Name)));
            }
        }
        found
    }

    /// The commands that explain a requirement: "All tests must pass: `a`", "The tests (`a`) must pass".
    fn named_after_verb(&self, sentence: &str) -> Vec<(usize, Certainty)> {
        static_regex!(
            NAMED_AFTER,
            &grammar(
                r"^([^`]*?)(?:PASSES|(?:must|should) (?:still )?(?:compile|build|type[ -]?check)(?: cleanly)?)(?: ?[:—–(-] ?(?:run )?| (?:with|via|using|under) | )(LIST)\)?PLAINLY$"
            )
        );
        static_regex!(IN_BRACKETS, &grammar(r"^([^`]*)\((LIST)\) PASSESPLAINLY$"));
        let Some(parts) = NAMED_AFTER.captures(sentence).or_else(|| IN_BRACKETS.captures(sentence)) else {
            return Vec::new();
        };
        let subject = &parts[1];
        if !has_word(sentence, "must should") || is_illustration(subject) || is_prohibition(subject) {
            return Vec::new();
        }
        // A name after "must pass" is more often an argument than a program.
        let are_programs = subject.is_empty() || has_word(subject, "these following commands");
        let least = if are_programs && sentence.contains(':') { CodeKind::Name } else { CodeKind::Command };
        let is_argument = |span: usize| least == CodeKind::Command && CodeKind::of(self.codes[span]) > CodeKind::Words;
        self.require_spans(&parts[2], least).into_iter().filter(|(span, _)| !is_argument(*span)).collect()
    }

    /// The commands in the sentence at `index`, if it is like "Run `a` and verify that it passes" or "Run `a`."
    fn in_instruction(&self, index: usize) -> Vec<(usize, Certainty)> {
        let sentence = &self.sentences[index];
        if !has_word(sentence, "run execute") {
            return Vec::new();
        }
        static_regex!(
            RUN,
            &grammar("^([^`]*[,:] )?(?:(?:please|always|then|first|also) )?(?:run|execute):? (LIST)(.*)$")
        );
        static_regex!(THEN_VERIFY, &grammar("^(?:,? (?:and then|and|then|to)|,| ?[—–:-]) VERIFYPLAINLY$"));

        let Some(parts) = RUN.captures(sentence) else { return Vec::new() };
        let opening = parts.get(1).map_or("", |opening| opening.as_str());
        let list = &parts[2];
        let rest = &parts[3];
        if is_illustration(opening) || is_remedy(opening) || is_prohibition(opening) {
            return Vec::new();
        }
        let is_verified_next = self.sentences.get(index + 1).is_some_and(|next| only_says_to_verify(next));
        let is_required_above = index > 0 && subject_of(&self.sentences[index - 1]).is_some();
        if THEN_VERIFY.is_match(rest) || (rest.is_empty() && (is_verified_next || is_required_above)) {
            return self.require_spans(list, CodeKind::Name);
        }
        static_regex!(PURPOSE, "^ to (?:check|verify|validate|lint|test|type-?check)(?: the| for)?(?: [a-z]+){0,2}$");
        let has_purpose = PURPOSE.is_match(rest)
            && self.spans(list).iter().all(|span| CodeKind::of(self.codes[*span]) == CodeKind::Command);
        let is_bare = opening.is_empty() && (rest.is_empty() || has_purpose);
        let is_qualified =
            self.is_one_sentence() && [" in `", " from `", " with `"].iter().any(|start| rest.starts_with(start));
        let is_checked = is_verified_next || (!is_bare && has_word(rest, "verify confirm ensure sure check"));
        let is_advice = is_remedy(rest) || self.sentences[..index].iter().any(|above| is_remedy(above));
        let certainty = |span: usize| {
            let code = self.codes[span];
            let kind = CodeKind::of(code);
            if kind == CodeKind::Source || (is_advice && !is_checked) {
                None
            } else if is_bare && !is_checked {
                Some((span, Certainty::Imperative))
            } else {
                let is_possible =
                    is_checked || (kind == CodeKind::Command && opening.is_empty() && is_qualified) || is_checker(code);
                is_possible.then_some((span, Certainty::Ambiguous))
            }
        };
        self.spans(list).into_iter().filter_map(certainty).collect()
    }

    /// The commands in a sentence that speaks of running or passing, whatever its grammar. All are ambiguous.
    fn in_any_grammar(&self, sentence: &str) -> Vec<(usize, Certainty)> {
        let is_possible = |span: &usize| {
            let code = self.codes[*span];
            let kind = CodeKind::of(code);
            if kind > CodeKind::Words {
                return false;
            }
            let Some((before, after)) = sentence.split_once(&format!("`{span}`")) else { return false };
            // Neither a title, such as `Release Notes`, nor a template, such as `make <target>`, can be run.
            if (kind == CodeKind::Words && code.starts_with(char::is_uppercase))
                || (code.contains(" <") && code.contains('>'))
            {
                return false;
            }
            let is_run = has_word(before, "run runs running execute command");
            let is_demanded =
                [" must ", " should ", " has to ", " needs to "].iter().any(|verb| after.starts_with(verb));
            let is_checked = is_checker(code)
                && (before.is_empty()
                    || is_demanded
                    || is_run
                    || has_word(sentence, "must verify verified enforced checked"))
                && !is_prohibition(sentence);
            let is_meant = speaks_of_passing(sentence)
                || before.ends_with("command: ")
                || (kind == CodeKind::Command && is_run && has_word(before, "also") && !is_prohibition(before))
                || (kind == CodeKind::Command && after.is_empty() && is_only_a_link(before))
                || (kind == CodeKind::Command && (is_checked || (is_demanded && !is_prohibition(after))));
            is_meant && !is_illustration(before) && !is_remedy(before) && !after.starts_with(" to fix")
        };
        self.spans(sentence).into_iter().filter(is_possible).map(|span| (span, Certainty::Ambiguous)).collect()
    }

    /// The commands in an item under "These must pass:", such as "`a`", "`a` (lint)" or "Lint: `a`".
    fn in_list_item(&self, intro: Intro) -> Vec<(usize, Certainty)> {
        static_regex!(ITEM, &grammar("^(?:[^`]*[:—–-] |run )?(LIST)(?: ?[(:—–].*| (?:-|for) .*|,|,? and)?$"));
        let least = if intro == Intro::CommandsFollow { CodeKind::Name } else { CodeKind::Command };
        let first = &self.sentences[0];
        match ITEM.captures(first) {
            Some(item) => self.require_spans(&item[1], least),
            None => as_ambiguous(self.require_spans(first, least)),
        }
    }

    /// The commands in "`gofmt -l .` must print nothing". Of a bare name, that is said of functions and values.
    fn in_silence_requirement(&self, sentence: &str) -> Vec<(usize, Certainty)> {
        if !speaks_of_silence(sentence) {
            return Vec::new();
        }
        static_regex!(
            SILENCED,
            &grammar(
                "^([^`]*[,:] |(?:ensure|make sure|verify|check)(?: that)? |)(?:the output of |running )?(LIST) SILENTPLAINLY$"
            )
        );
        let Some(parts) = SILENCED.captures(sentence) else { return Vec::new() };
        if is_illustration(&parts[1]) || is_prohibition(&parts[1]) || is_remedy(&parts[1]) {
            return Vec::new();
        }
        let certainty = |span: usize| match CodeKind::of(self.codes[span]) {
            code if code == CodeKind::Command || exit_status::is_listing(self.codes[span]) => {
                Some((span, Certainty::Required))
            }
            CodeKind::Words if has_word(sentence, "print prints output") => Some((span, Certainty::Ambiguous)),
            _ => None,
        };
        self.spans(&parts[2]).into_iter().filter_map(certainty).collect()
    }

    /// Adds the commands after a required one: "Same for `b`" is required too, and any other may be.
    fn add_follow_ups(&self, certainties: &mut [Option<Certainty>]) {
        let is_required = |span: &usize| certainties[*span] == Some(Certainty::Required);
        let first = self.sentences.iter().position(|sentence| self.spans(sentence).iter().any(is_required));
        for sentence in self.sentences.iter().skip(first.map_or(0, |first| first + 1)) {
            if !sentence.contains('`') || is_remedy(sentence) {
                continue;
            }
            let explains = ["it ", "this ", "that ", "they ", "see "].iter().any(|start| sentence.starts_with(start));
            if is_illustration(sentence) || is_prohibition(sentence) || explains {
                continue;
            }
            let is_likewise = is_likewise(sentence);
            let adds = has_word(sentence, "also too same likewise");
            for span in self.spans(sentence) {
                let is_possible = match CodeKind::of(self.codes[span]) {
                    kind if kind <= CodeKind::Name && is_likewise => {
                        certainties[span] = Some(Certainty::Required);
                        continue;
                    }
                    CodeKind::Identifier => is_likewise,
                    CodeKind::Words => adds || is_checker(self.codes[span]),
                    CodeKind::Command => adds || !self.is_advice(),
                    CodeKind::Name | CodeKind::Source => false,
                };
                if is_possible {
                    certainties[span].get_or_insert(Certainty::Ambiguous);
                }
            }
        }
    }

    /// The spans that could name a program, and of which a sentence says "must" or "should".
    fn spans_with_must(&self, sentence: &str) -> Vec<usize> {
        let is_demanded = |span: &usize| {
            let forms = [format!("`{span}` must "), format!("`{span}` should "), format!("so must `{span}`")];
            CodeKind::of(self.codes[*span]) <= CodeKind::Name && forms.iter().any(|form| sentence.contains(form))
        };
        self.spans(sentence).into_iter().filter(is_demanded).collect()
    }

    /// Requires the spans in `words` that look at least as much like a command as `least` does. Others that could be
    /// one are ambiguous.
    fn require_spans(&self, words: &str, least: CodeKind) -> Vec<(usize, Certainty)> {
        let certainty = |span: usize| match CodeKind::of(self.codes[span]) {
            CodeKind::Source => None,
            code if code <= least => Some((span, Certainty::Required)),
            CodeKind::Identifier if least != CodeKind::Name => None,
            _ => Some((span, Certainty::Ambiguous)),
        };
        self.spans(words).into_iter().filter_map(certainty).collect()
    }
}

/// The same spans, each as only possibly a command.
fn as_ambiguous(spans: Vec<(usize, Certainty)>) -> Vec<(usize, Certainty)> {
    spans.into_iter().map(|(span, _)| (span, Certainty::Ambiguous)).collect()
}

/// Whether `words` only link to the sentence before, as "Then" and "and also" do.
fn is_only_a_link(words: &str) -> bool {
    let is_link = |word: &str| has_word(word, "and then also plus next finally afterwards after that followed by");
    !words.is_empty() && words.split_whitespace().all(is_link)
}
