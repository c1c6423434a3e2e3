//! Decides whether prose orders a command. A command that is only mentioned is never run.

mod hedges;
mod rest;
mod terms;

pub(super) use terms::Qualifier;

use super::code::{Code, is_checker};
use super::wording::{
    ends_in_preposition, grammar, has_word, is_mention, is_not_for_now, is_optional, is_prohibition, is_remedy,
    may_order, speaks_of_passing, subject_of,
};
use crate::markdown::Inline;
use crate::text::{self, static_regex};

/// How surely prose asks for a command to be run.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Force {
    /// "`make` must pass."
    Order,
    /// "Run `make`.", which may as well be advice.
    Imperative,
    /// It speaks of running or passing, in words that leave the meaning open.
    Doubt,
}

/// What a paragraph says of the fence or the list under it.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Intro {
    #[default]
    None,
    /// "These must pass:"
    Order,
    /// "Types must pass:", under which only what is surely a command is one.
    Requirement,
    /// "For example:", "To fix it, run:"
    Mention,
}

pub(super) struct Paragraph<'a> {
    /// In lower case, without their full stops.
    sentences: Vec<String>,
    codes: Vec<&'a str>,
}

impl<'a> Paragraph<'a> {
    pub fn new(inlines: &'a [Inline]) -> Self {
        let (mut prose, mut codes) = (String::new(), Vec::new());
        for inline in inlines {
            match inline {
                Inline::Text(text) => prose.push_str(&text.to_lowercase().replace('`', "").replace('’', "'")),
                Inline::Code(code) if code == "0" => prose.push('0'),
                Inline::Code(code) => {
                    prose.push_str(&format!("`{}`", codes.len()));
                    codes.push(code.strip_prefix("$ ").unwrap_or(code));
                }
            }
        }
        let prose = text::squeeze(&prose)
            .replace("e.g. ", "e.g, ")
            .replace("; so must ", " and so must ")
            .replace("; ", ". ")
            .replace("! ", ". ");
        let is_ornament = |sign: char| !sign.is_alphanumeric() && !"`❌✗✘🚫".contains(sign);
        let bare = |sentence: &str| sentence.trim_start_matches(is_ornament).trim_end_matches(['.', '!']).to_owned();
        let sentences = prose.split(". ").map(|sentence| terms::with_folder_last(bare(sentence), &codes)).collect();
        Self { sentences, codes }
    }

    /// Each code span that it may ask to have run.
    pub fn commands(&self, intro: Intro) -> Vec<(&'a str, Force)> {
        let mut forces: Vec<Option<Force>> = vec![None; self.codes.len()];
        if intro == Intro::Mention {
            return Vec::new();
        }
        for (index, sentence) in self.sentences.iter().enumerate().filter(|(_, sentence)| sentence.contains('`')) {
            let found =
                [self.doubted(sentence), self.told_to_run(index), self.required(sentence), self.silenced(sentence)];
            for (code, force) in found.into_iter().flatten() {
                if forces[code] != Some(Force::Order) {
                    forces[code] = Some(force);
                }
            }
        }
        // Beside one order, "`b` must be quiet" is likely another.
        if forces.contains(&Some(Force::Order)) {
            for span in self.sentences.iter().flat_map(|sentence| self.demanded(sentence)) {
                forces[span].get_or_insert(Force::Doubt);
            }
            self.add_further(&mut forces);
        }
        if matches!(intro, Intro::Order | Intro::Requirement) {
            for (code, force) in self.listed(intro) {
                forces[code] = Some(force);
            }
        }
        self.weaken(&mut forces);
        self.codes.iter().zip(forces).filter_map(|(code, force)| Some((*code, force?))).collect()
    }

    pub fn is_one_sentence(&self) -> bool {
        self.sentences.len() == 1
    }

    /// Its one code span, if it has no words beside that.
    pub fn lone_code(&self) -> Option<&'a str> {
        (self.sentences == ["`0`"]).then(|| self.codes[0])
    }

    /// Whether it tells how to mend or look into a failure.
    pub fn is_advice(&self) -> bool {
        self.sentences.iter().any(|sentence| is_remedy(sentence))
    }

    /// Whether it ends by saying that an illustration follows.
    pub fn illustrates(&self) -> bool {
        self.sentences.last().is_some_and(|last| is_mention(last))
    }

    pub fn codes(&self) -> &[&'a str] {
        &self.codes
    }

    pub fn intro(&self) -> Intro {
        let Some((last, earlier)) = self.sentences.split_last() else { return Intro::None };
        let (bare, has_colon) = (last.trim_end_matches(':'), last.ends_with(':'));
        if has_colon && (is_mention(bare) || is_remedy(bare) || is_prohibition(bare) && !speaks_of_passing(bare)) {
            return Intro::Mention;
        }
        if has_colon && !bare.contains('`') && !may_order(bare) && is_not_for_now(bare) {
            return Intro::Mention;
        }
        if bare.ends_with("like this") || bare.ends_with("like so") || (has_colon && has_word(bare, "output prints")) {
            return Intro::Mention;
        }
        if last.contains('`') || !self.sentences.iter().any(|sentence| may_order(sentence)) {
            return Intro::None;
        }
        static_regex!(
            RUN_THESE,
            &grammar(
                "^(?:please )?(?:run|execute)(?: (?:this|these|it with|the following))?(?: commands?| checks?)?\
                 (,? (?:and |then |to )VERIFYPLAINLY)?$"
            )
        );
        static_regex!(
            THESE,
            "^(?:.*, )?(?:(?:ensure|make sure|verify|check)(?: that)? )?(?:(?:all|each|both)(?: of)? )?\
             (?:these|this|the following|the commands?|all|both|each)(?: commands?| checks?| scripts?| steps?)?(?: below)? $"
        );
        if let Some(run) = RUN_THESE.captures(bare) {
            let is_required = run.get(1).is_some() || earlier.last().is_some_and(|above| subject_of(above).is_some());
            return if is_required { Intro::Order } else { Intro::None };
        }
        match subject_of(bare) {
            Some(subject) if is_optional(bare) || is_not_for_now(subject) => Intro::None,
            Some(subject) if subject.is_empty() || THESE.is_match(subject) => Intro::Order,
            Some(_) => Intro::Requirement,
            None => Intro::None,
        }
    }

    /// The numbers of the code spans in a part of a sentence.
    fn spans(&self, words: &str) -> Vec<usize> {
        words.split('`').skip(1).step_by(2).filter_map(|number| number.parse().ok()).collect()
    }

    /// The spans that could name a program, and of which a sentence says "must" or "should".
    fn demanded(&self, sentence: &str) -> Vec<usize> {
        let is_demanded = |span: &usize| {
            let forms = [format!("`{span}` must "), format!("`{span}` should "), format!("so must `{span}`")];
            Code::of(self.codes[*span]) <= Code::Name && forms.iter().any(|form| sentence.contains(form))
        };
        self.spans(sentence).into_iter().filter(is_demanded).collect()
    }

    /// Orders the spans that look at least as much like a command as `least` does, and doubts the others.
    fn ordered(&self, words: &str, least: Code) -> Vec<(usize, Force)> {
        let force = |span: usize| match Code::of(self.codes[span]) {
            Code::Source => None,
            code if code <= least => Some((span, Force::Order)),
            Code::Identifier if least != Code::Name => None,
            _ => Some((span, Force::Doubt)),
        };
        self.spans(words).into_iter().filter_map(force).collect()
    }

    /// "`a` must pass and `b` must report no errors", "All tests must pass: `a`".
    fn required(&self, sentence: &str) -> Vec<(usize, Force)> {
        if !may_order(sentence) && !has_word(sentence, "compile build typecheck check") {
            return Vec::new();
        }
        static_regex!(LIKEWISE, &grammar(",? (?:and so|as) (?:must|should) (LIST)|,? and (LIST),? (?:too|as well)\\b"));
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
        let sentence = LIKEWISE.replace_all(sentence, " and $1$2 must pass");
        let clauses: Vec<_> = CLAUSE.captures_iter(&sentence).collect();
        let (mut found, mut end, mut is_ordering) = (Vec::new(), 0, false);
        for (index, clause) in clauses.iter().enumerate() {
            let whole = clause.get_match();
            let before = &sentence[end..whole.start()];
            let next = clauses.get(index + 1).map(|next| next.get_match().start());
            let after = &sentence[whole.end()..next.unwrap_or(sentence.len())];
            let after = JOINT.find(after).filter(|_| next.is_some()).map_or(after, |joint| &after[..joint.start()]);
            let after = after.trim_end_matches(',');
            end = whole.end();
            if is_mention(before) {
                break;
            }
            let is_joined = index > 0 && is_ordering && JOINT.is_match(before);
            is_ordering = !is_prohibition(before) && (is_joined || OPENING.is_match(before));
            if is_ordering && (PLAIN_END.is_match(after) || after.trim_start_matches(',').starts_with(" and `")) {
                found.extend(self.ordered(&clause[1], Code::Name));
            } else if is_ordering && END.is_match(after) {
                found.extend(self.ordered(&clause[1], Code::Words));
            } else if PLAIN_END.is_match(after) && !ends_in_preposition(before) {
                found.extend(self.ordered(&clause[1], Code::Name).into_iter().map(|(span, _)| (span, Force::Doubt)));
            }
        }
        static_regex!(
            NAMED_AFTER,
            &grammar(
                r"^([^`]*?)(?:PASSES|(?:must|should) (?:still )?(?:compile|build|type[ -]?check)(?: cleanly)?)(?: ?[:—–(-] ?(?:run )?| (?:with|via|using|under) | )(LIST)\)?PLAINLY$"
            )
        );
        static_regex!(IN_BRACKETS, &grammar(r"^([^`]*)\((LIST)\) PASSESPLAINLY$"));
        if let Some(parts) = NAMED_AFTER.captures(&sentence).or_else(|| IN_BRACKETS.captures(&sentence))
            && has_word(&sentence, "must should")
            && !is_mention(&parts[1])
            && !is_prohibition(&parts[1])
        {
            // A name after "must pass" is more often an argument than a program.
            let are_programs = parts[1].is_empty() || has_word(&parts[1], "these following commands");
            let least = if are_programs && sentence.contains(':') { Code::Name } else { Code::Command };
            let is_argument = |span: usize| least == Code::Command && Code::of(self.codes[span]) > Code::Words;
            found.extend(self.ordered(&parts[2], least).into_iter().filter(|(span, _)| !is_argument(*span)));
        }
        found
    }

    /// "Run `a` and verify that it passes", "Types must pass. Run `a`."
    fn told_to_run(&self, index: usize) -> Vec<(usize, Force)> {
        let sentence = &self.sentences[index];
        if !has_word(sentence, "run execute") {
            return Vec::new();
        }
        static_regex!(
            RUN,
            &grammar("^([^`]*[,:] )?(?:(?:please|always|then|first|also) )?(?:run|execute):? (LIST)(.*)$")
        );
        static_regex!(THEN_VERIFY, &grammar("^(?:,? (?:and then|and|then|to)|,| ?[—–:-]) VERIFYPLAINLY$"));
        static_regex!(VERIFIES, &grammar("^(?:then )?VERIFYPLAINLY$"));
        let Some(parts) = RUN.captures(sentence) else { return Vec::new() };
        let (opening, list, rest) = (parts.get(1).map_or("", |opening| opening.as_str()), &parts[2], &parts[3]);
        if is_mention(opening) || is_remedy(opening) || is_prohibition(opening) {
            return Vec::new();
        }
        let is_verified_next = self.sentences.get(index + 1).is_some_and(|next| VERIFIES.is_match(next));
        let is_required_above = index > 0 && subject_of(&self.sentences[index - 1]).is_some();
        if THEN_VERIFY.is_match(rest) || (rest.is_empty() && (is_verified_next || is_required_above)) {
            return self.ordered(list, Code::Name);
        }
        static_regex!(PURPOSE, "^ to (?:check|verify|validate|lint|test|type-?check)(?: the| for)?(?: [a-z]+){0,2}$");
        let has_purpose =
            PURPOSE.is_match(rest) && self.spans(list).iter().all(|span| Code::of(self.codes[*span]) == Code::Command);
        let is_bare = opening.is_empty() && (rest.is_empty() || has_purpose);
        let is_qualified =
            self.is_one_sentence() && [" in `", " from `", " with `"].iter().any(|start| rest.starts_with(start));
        let is_checked = is_verified_next || (!is_bare && has_word(rest, "verify confirm ensure sure check"));
        let is_advice = is_remedy(rest) || self.sentences[..index].iter().any(|above| is_remedy(above));
        let force = |span: usize| match Code::of(self.codes[span]) {
            Code::Source => None,
            _ if is_checked => Some((span, Force::Doubt)),
            _ if is_advice => None,
            _ if is_bare => Some((span, Force::Imperative)),
            Code::Command if opening.is_empty() && is_qualified => Some((span, Force::Doubt)),
            _ => is_checker(self.codes[span]).then_some((span, Force::Doubt)),
        };
        self.spans(list).into_iter().filter_map(force).collect()
    }

    /// The commands in a sentence that speaks of passing, whatever its grammar.
    fn doubted(&self, sentence: &str) -> Vec<(usize, Force)> {
        let is_doubted = |span: &usize| {
            let (code, kind) = (self.codes[*span], Code::of(self.codes[*span]));
            let Some((before, after)) = sentence.split_once(&format!("`{span}`")).filter(|_| kind <= Code::Words)
            else {
                return false;
            };
            // Neither a title, such as `Release Notes`, nor a template, such as `make <target>`, can be run.
            if (kind == Code::Words && code.starts_with(char::is_uppercase))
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
                || (kind == Code::Command && is_run && has_word(before, "also") && !is_prohibition(before))
                || (kind == Code::Command && after.is_empty() && is_only_a_link(before))
                || (kind == Code::Command && (is_checked || (is_demanded && !is_prohibition(after))));
            is_meant && !is_mention(before) && !is_remedy(before) && !after.starts_with(" to fix")
        };
        self.spans(sentence).into_iter().filter(is_doubted).map(|span| (span, Force::Doubt)).collect()
    }

    /// An item under "These must pass:", such as "`a`", "`a` (lint)" or "Lint: `a`".
    fn listed(&self, intro: Intro) -> Vec<(usize, Force)> {
        static_regex!(ITEM, &grammar("^(?:[^`]*[:—–-] |run )?(LIST)(?: ?[(:—–].*| (?:-|for) .*|,|,? and)?$"));
        let least = if intro == Intro::Order { Code::Name } else { Code::Command };
        let first = &self.sentences[0];
        match ITEM.captures(first) {
            Some(item) => self.ordered(&item[1], least),
            None => self.ordered(first, least).into_iter().map(|(span, _)| (span, Force::Doubt)).collect(),
        }
    }
}

/// "Then", "and also".
fn is_only_a_link(words: &str) -> bool {
    let is_link = |word: &str| has_word(word, "and then also plus next finally afterwards after that followed by");
    !words.is_empty() && words.split_whitespace().all(is_link)
}
